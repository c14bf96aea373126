//! A machine as operations on words of ticks, all of one form.

use std::ops::Range;

use itertools::Itertools;

use super::order::blocks;
use crate::engine::fast::machine::Machine;
use crate::logic::{Gate, Graph, Term, prune};

/// How far below its last gate a coil's own contacts are looked for.
const LATCH_DEPTH: usize = 3;

/// Its words are a zero, one for each source, and two for each operation: its result, and that a
/// tick later. The lowest bit of the latter is the state from before the window.
pub struct Program {
    operations: Vec<Operation>,
    /// Each with whether it is a loop.
    blocks: Vec<(Range<usize>, bool)>,
    /// The word of each output's result.
    pub outputs: Vec<u32>,
    pub first_result: usize,
    pub size: usize,
}

/// The second operand where the first is on, and otherwise the third. All masks are 0 or -1.
struct Operation {
    operands: [u32; 3],
    inverted: [i8; 3],
    /// The first operand stands for its own result of the tick before.
    is_latch: i8,
}

impl Program {
    pub const FIRST_SOURCE: usize = 1;

    pub fn new(machine: &Machine) -> Self {
        let (gates, outputs) = as_choices(machine);
        // Nodes are the gates, and then the outputs.
        let operands = |node: usize| match node.checked_sub(gates.len()) {
            Some(output) => Some(outputs[output].0),
            None => as_choice(gates[node]),
        };
        let node_read = |term: Term| match gates[term.index()] {
            Gate::False | Gate::Source(_) => None,
            Gate::Coil(output) => Some(gates.len() + output.index()),
            _ => Some(term.index()),
        };
        let reads =
            (0..gates.len() + outputs.len()).map(|node| Some(operands(node)?.map(node_read)));
        let (order, blocks) = blocks(&reads.collect_vec(), gates.len());

        let first_result = Self::FIRST_SOURCE + machine.inputs;
        let mut results = vec![0; gates.len() + outputs.len()];
        order
            .iter()
            .enumerate()
            .for_each(|(place, &node)| results[node] = (first_result + 2 * place) as u32);
        let word = |term: Term| match gates[term.index()] {
            Gate::Source(source) => Self::FIRST_SOURCE as u32 + source.0,
            Gate::Coil(output) => results[gates.len() + output.index()] + 1,
            _ => results[term.index()],
        };
        let operations = order.iter().filter_map(|&node| {
            let (terms, output) = (operands(node)?, node.checked_sub(gates.len()));
            Some(Operation {
                operands: terms.map(word),
                inverted: terms.map(|term| -i8::from(term.is_inverted())),
                is_latch: -i8::from(output.is_some_and(|output| outputs[output].1)),
            })
        });
        let (operations, size) = (operations.collect(), first_result + 2 * order.len());
        Self { operations, blocks, outputs: results.split_off(gates.len()), first_result, size }
    }

    pub fn evaluate(&self, words: &mut [u64]) {
        for (block, is_loop) in &self.blocks {
            let (operations, first) =
                (&self.operations[block.clone()], self.first_result + 2 * block.start);
            if *is_loop {
                while sweep(operations, first, words) {}
            } else {
                sweep(operations, first, words);
            }
        }
    }
}

/// Gives whether a result changed.
#[inline(always)]
fn sweep(operations: &[Operation], first: usize, words: &mut [u64]) -> bool {
    let mut changes = 0;
    for (place, Operation { operands, inverted, is_latch }) in (first..).step_by(2).zip(operations)
    {
        let [choice, then, otherwise] =
            [0, 1, 2].map(|it| words[operands[it] as usize] ^ inverted[it] as u64);
        let holds = then & !otherwise & *is_latch as u64;
        let sets = (otherwise ^ choice & (then ^ otherwise)) & !holds;
        let [now, before] = &mut words[place..place + 2] else { unreachable!("there are two") };
        // A latch hands its state on through the ticks in which it holds, as an adder does a carry.
        let delayed = sets.wrapping_add(sets | holds).wrapping_add(*before & 1) ^ holds;
        let result = sets | holds & delayed;
        changes |= (*now ^ result) | (*before ^ delayed);
        (*now, *before) = (result, delayed);
    }
    changes != 0
}

fn as_choice(gate: Gate) -> Option<[Term; 3]> {
    match gate {
        Gate::And([a, b]) => Some([a, b, Term::FALSE]),
        Gate::Xor([a, b]) => Some([a, !b, b]),
        Gate::Mux(operands) => Some(operands),
        _ => None,
    }
}

/// Other gates, and each output as a choice between them, with whether it is a latch.
fn as_choices(machine: &Machine) -> (Vec<Gate>, Vec<([Term; 3], bool)>) {
    let (mut graph, mut moved) = (Graph::default(), Vec::<Term>::new());
    let mut coils = vec![None; machine.outputs.len()];
    for gate in &machine.gates {
        moved.push(graph.add(gate.map(|operand| operand.apply(moved[operand.index()]))));
        if let Gate::Coil(output) = gate {
            coils[output.index()] = moved.last().copied();
        }
    }
    let outputs = machine.outputs.iter().zip(coils).map(|(output, coil)| {
        let term = output.apply(moved[output.index()]);
        let cases =
            coil.map(|coil| [coil, !coil].map(|fact| given(&mut graph, fact, term, LATCH_DEPTH)));
        match (coil, cases, as_choice(graph.gates()[term.index()])) {
            (Some(coil), Some([on, off]), _) if on != off => {
                // Only a coil that can turn itself over needs to be read.
                let turns = graph.and(off, !on) != Term::FALSE;
                ([if turns { coil } else { Term::FALSE }, on, off], true)
            }
            (.., Some([choice, then, otherwise])) => {
                ([choice, term.apply(then), term.apply(otherwise)], false)
            }
            _ => ([term, Term::TRUE, Term::FALSE], false),
        }
    });
    let mut outputs = outputs.collect_vec();
    let mut roots = outputs.iter_mut().flat_map(|(terms, _)| terms).collect_vec();
    (prune(graph.into_gates(), &mut roots), outputs)
}

/// A term that equals `term` while `fact` is true.
fn given(graph: &mut Graph, fact: Term, term: Term, depth: usize) -> Term {
    let gate = graph.gates()[term.index()];
    if term.index() == fact.index() {
        Term::from(term == fact)
    } else if depth == 0 || gate.operands().is_empty() {
        term
    } else {
        let gate = gate.map(|operand| given(graph, fact, operand, depth - 1));
        term.apply(graph.add(gate))
    }
}
