//! Laying the blocks of a sweep out as one list, in an order that keeps values in registers.
//!
//! Between two tests, gates go depth first, so most are read as soon as they are worked out. A gate
//! that its guard decides is dropped: wherever `c ? a : b` matters under the guard `c`, it is `a`.

use smallvec::SmallVec;

use super::super::guards::guards;
use super::super::order::{Block, blocks};
use super::super::tables::Table;
use crate::engine::fast::machine::{Machine, Origin};
use crate::engine::fast::native::Line;
use crate::logic::{Gate, Term};

/// A smaller block is quicker to run than to branch over.
const FEWEST_GATES: usize = 32;

pub fn listing(machine: &Machine) -> Vec<Line> {
    let gates = machine.gates.len();
    let tables = guards(machine).into_iter().enumerate().filter_map(|(owner, guard)| {
        let read = machine.gates.get(owner).and_then(Origin::stored).map(|(read, _)| read);
        let operands = match (read, owner.checked_sub(gates)) {
            (Some(read), _) => &machine.ports.reads[read].address,
            (_, Some(output)) if machine.never_changes(output) => return None,
            (_, Some(output)) => &machine.outputs[output..=output],
            _ => Some(machine.gates[owner].operands()).filter(|it| !it.is_empty())?,
        };
        let inputs = operands.iter().map(|term| term.index() as u32).collect();
        Some(Table { owner, inputs, rows: 0, read, guard })
    });
    let tables = Vec::from_iter(tables);
    let mut listing = Listing {
        machine,
        lines: Vec::new(),
        stretch: Vec::new(),
        stand_ins: (0..gates).map(Term::of_gate).collect(),
        waiting: vec![None; gates + machine.outputs.len()],
    };
    listing.add_blocks(&blocks(&tables, gates));
    listing.end_stretch();
    listing.lines
}

struct Listing<'a> {
    machine: &'a Machine,
    lines: Vec<Line>,
    /// For each gate, itself or the operand that its guard has chosen.
    stand_ins: Vec<Term>,
    /// The tables since the last branch or join, and by their owners those that have no line yet.
    stretch: Vec<&'a Table>,
    waiting: Vec<Option<&'a Table>>,
}

impl<'a> Listing<'a> {
    fn add_blocks(&mut self, blocks: &[Block<'a>]) {
        for block in blocks {
            match block {
                Block::Batch { tables, .. } => self.stretch.extend(tables),
                Block::Guarded(_, inner) if self.worth(inner) < FEWEST_GATES => {
                    self.add_blocks(inner)
                }
                Block::Guarded(term, inner) => {
                    self.end_stretch();
                    self.lines.push(Line::If(term.among(&self.stand_ins)));
                    self.add_blocks(inner);
                    self.end_stretch();
                    self.lines.push(Line::End);
                }
            }
        }
    }

    /// How many gates a test of these blocks saves. An output that holds cannot do without it.
    fn worth(&self, blocks: &[Block]) -> usize {
        let worths = blocks.iter().map(|block| match block {
            Block::Batch { tables, .. } if tables[0].owner < self.stand_ins.len() => tables.len(),
            Block::Batch { .. } => FEWEST_GATES,
            Block::Guarded(_, inner) => self.worth(inner),
        });
        worths.sum()
    }

    fn end_stretch(&mut self) {
        let tables = std::mem::take(&mut self.stretch);
        tables.iter().for_each(|&table| self.waiting[table.owner] = Some(table));
        let mut stack = Vec::from_iter(tables.iter().map(|table| table.owner));
        stack.sort_unstable();
        let mut fetched = SmallVec::<[usize; 4]>::new();
        while let Some(&owner) = stack.last() {
            let inputs = self.waiting[owner].iter().flat_map(|table| &table.inputs);
            // The latest gate tends to be the deepest, and to need the most registers.
            let input = inputs.map(|&it| it as usize).filter(|&it| self.waiting[it].is_some());
            if let Some(input) = input.max() {
                stack.push(input);
                continue;
            }
            stack.pop();
            let Some(table) = self.waiting[owner].take() else { continue };
            if let Some(read) = table.read.filter(|read| !fetched.contains(read)) {
                let mut port = self.machine.ports.reads[read].clone();
                port.address.iter_mut().for_each(|term| *term = term.among(&self.stand_ins));
                self.lines.push(Line::Read(read, port));
                fetched.push(read);
            }
            self.add(table);
        }
    }

    fn add(&mut self, Table { owner, guard, .. }: &Table) {
        let stand_in = |term: Term| term.among(&self.stand_ins);
        if let Some(output) = owner.checked_sub(self.machine.gates.len()) {
            return self.lines.push(Line::Output(output, stand_in(self.machine.outputs[output])));
        }
        let chosen = match self.machine.gates[*owner] {
            Gate::Mux([condition, then, _]) if guard.contains(&condition) => then,
            Gate::Mux([condition, _, otherwise]) if guard.contains(&!condition) => otherwise,
            Gate::And([a, b]) if guard.contains(&a) => b,
            Gate::And([a, b]) if guard.contains(&b) => a,
            gate => return self.lines.push(Line::Gate(*owner, gate.map(stand_in))),
        };
        self.stand_ins[*owner] = stand_in(chosen);
    }
}
