//! A tree as machine code, which works out the ways that had been recorded when it was made.
//!
//! It branches only on the guards that tell those ways apart. The other guards are ANDed into one
//! flag, which says at the end whether the data really took that way. Only the slots that a leaf reads
//! are written, and no variable, so a way that was wrong has done no harm.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::forest::{End, Forest, Memory, Node, Operation, Slot, ZERO};
use crate::engine::fast::machine::Origin;
use crate::engine::fast::native::{Layout, Line, Operands, Routine, assemble, can_assemble};
use crate::logic::{Gate, Term, VARIABLES};

/// The bytes of the flag and of the last node's number, and the first that are free.
const IS_RIGHT: usize = ZERO as usize + 8;
const LAST_NODE: usize = IS_RIGHT + 8;
const FREE: usize = LAST_NODE + 8;

pub struct Code(Routine);

struct Listing<'a> {
    forest: &'a Forest,
    lines: Vec<Line>,
    operands: Operands,
    /// What each slot holds on the way under way.
    terms: FxHashMap<Slot, Term>,
}

impl Code {
    /// `None` if the processor or the system cannot run it.
    pub fn new(forest: &Forest, node: usize) -> Option<Self> {
        let mut operands = Operands::default();
        let terms = [(ZERO, operands.add(Some(ZERO.into()), 1))].into_iter().collect();
        let mut listing = Listing { forest, lines: Vec::new(), operands, terms };
        can_assemble().then(|| listing.add_node(node, Term::TRUE))?;
        let layout = Layout { numbers: FREE, slots: FREE };
        let function = assemble(&listing.lines, &listing.operands, layout)?;
        (function.bytes <= size_of::<Memory>()).then_some(Self(function))
    }

    /// Gives the last node of the way, if it has that.
    #[inline]
    pub fn run(&self, memory: &mut Memory) -> Option<usize> {
        self.0.call(0, memory, &[]);
        let node = u32::from_le_bytes(*memory[LAST_NODE..].first_chunk()?);
        (memory[IS_RIGHT] & 1 == 1).then_some(node as usize)
    }
}

impl Listing<'_> {
    fn add_node(&mut self, node: usize, is_right: Term) {
        let Node { operations, end } = &self.forest.nodes[node];
        let mut wanted = match end {
            End::Leaf(leaf) => leaf.writes.iter().map(|it| it.source).chain([leaf.alarm]).collect(),
            _ => Vec::new(),
        };
        wanted.retain(|&slot| slot != ZERO);
        let mut wanted = wanted.into_iter().sorted_unstable().dedup().peekable();
        // Slots are given out in rising order, so each is written while a register still has it.
        for operation in self.forest.operations[operations.clone()].iter().map(Some).chain([None]) {
            operation.inspect(|it| self.add_operation(it));
            let done = operation.map_or(ZERO, |it| it.result);
            for slot in wanted.peeking_take_while(|&slot| slot <= done) {
                let term = self.term(slot);
                self.lines.push(Line::Output(slot.into(), term));
            }
        }
        match end {
            End::Branch { guards, exits } => {
                let guards = guards.iter().rev().map(|&guard| self.term(guard)).collect_vec();
                self.add_exits(&guards, exits, is_right);
            }
            End::Leaf(_) => self
                .lines
                .extend([Line::Output(IS_RIGHT, is_right), Line::Number(LAST_NODE, node as u32)]),
            End::Unrecorded => self.lines.push(Line::Output(IS_RIGHT, Term::FALSE)),
        }
    }

    /// `guards` are those for the lowest bits of the outcomes, which agree in all higher ones.
    fn add_exits(&mut self, mut guards: &[Term], exits: &[(u64, usize)], mut is_right: Term) {
        while let Some((&guard, lower)) = guards.split_last() {
            guards = lower;
            let (off, on) =
                exits.split_at(exits.partition_point(|it| it.0 >> lower.len() & 1 == 0));
            if off.is_empty() || on.is_empty() {
                is_right = self.add(Gate::And([is_right, guard.inverted_if(on.is_empty())]));
                continue;
            }
            for (condition, exits) in [(guard, on), (!guard, off)] {
                self.lines.push(Line::If(condition));
                self.add_exits(lower, exits, is_right);
                self.lines.push(Line::End);
            }
            return;
        }
        self.add_node(exits[0].1, is_right);
    }

    /// Its truth table is that of a copy or of one gate, with some operands inverted.
    fn add_operation(&mut self, &Operation { inputs, result, rows }: &Operation) {
        let operands = inputs.map(|slot| self.term(slot));
        let term = if inputs[1] == ZERO {
            operands[0].inverted_if(rows & 1 == 1)
        } else {
            let gates = (0..8).flat_map(|inverted| {
                let [a, b, c] =
                    [0, 1, 2].map(|it| Term::of_gate(it).inverted_if(inverted >> it & 1 == 1));
                [Gate::And([a, b]), Gate::Xor([a, b]), Gate::Mux([a, b, c])]
            });
            let gate = { gates }
                .find(|gate| gate.evaluate(|it| VARIABLES[it]).is_some_and(|it| it as u8 == rows));
            self.add(gate.expect("it was made from one").map(|it| it.among(&operands)))
        };
        self.terms.insert(result, term);
    }

    fn add(&mut self, gate: Gate<Origin>) -> Term {
        let term = self.operands.add(None, 1);
        self.lines.push(Line::Gate(term.index(), gate));
        term
    }

    /// A slot that no operation has written is a variable.
    fn term(&mut self, slot: Slot) -> Term {
        *self.terms.entry(slot).or_insert_with(|| self.operands.add(Some(slot.into()), 1))
    }
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use super::super::forest::{Leaf, Write};
    use super::*;

    /// It guards `a` and `a & !b`, and has recorded two of the three outcomes.
    #[test]
    fn code_knows_the_ways_that_it_has() {
        let rows = (VARIABLES[0] & !VARIABLES[1]) as u8;
        let leaf = || {
            let writes = [Write { variable: 1, source: 2, inverts: 0 }].into();
            let (next, is_at_rest, may_settle) = (None, false, false);
            let leaf = Leaf { ticks: 1, writes, next, is_at_rest, alarm: ZERO, may_settle };
            Node { operations: 0..0, end: End::Leaf(leaf) }
        };
        let end = End::Branch { guards: [0, 2].into(), exits: vec![(0b10, 1), (0b11, 2)] };
        let forest = Forest {
            nodes: vec![Node { operations: 0..1, end }, leaf(), leaf()],
            operations: vec![Operation { inputs: [0, 1, ZERO], result: 2, rows }],
            ..Forest::default()
        };
        let (code, mut memory) = (Code::new(&forest, 0).unwrap(), Box::new([0; _]));
        for (a, b, node) in [(1, 0, Some(2)), (0, 1, None), (1, 1, Some(1)), (0, 0, None)] {
            memory[..2].copy_from_slice(&[a, b]);
            assert_eq!((code.run(&mut memory), memory[2] & 1), (node, a & !b));
        }
    }
}
