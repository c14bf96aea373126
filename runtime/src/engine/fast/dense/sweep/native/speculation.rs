//! Speculation: a shorter sweep for the steps in which nothing rare happens.
//!
//! Some gates are nearly always constant, or equal to an earlier gate: a load line that seldom rises,
//! or the clock of a slow stage. Such a *hunch* puts the earlier term in the gate's place, and all that
//! hung on the difference folds away. Unlike a case, it may concern any moment of a long leap.
//!
//! # Why it is exact
//!
//! The gate is still worked out, and one more output says whether any differs from its hunch. If the
//! hunches before a gate hold, its operands are right, and so is its check. So that output is on in
//! just those steps in which some hunch fails, and in all others each gate has its true value. In a
//! step that fails, all other outputs hold.

use std::sync::Arc;

use super::super::guards::load;
use super::assembled;
use crate::engine::fast::machine::{Machine, Origin};
use crate::engine::fast::native::Routine;
use crate::logic::{Gate, Graph, Term};

/// A failure uses up the credit of so many steps that went well.
const COST_OF_A_FAILURE: u64 = 2;
const MOST_CREDIT: u64 = 1 << 12;

#[derive(Clone, Copy)]
pub struct Hunch {
    pub gate: usize,
    /// It comes before the gate.
    pub term: Term,
}

#[derive(Clone)]
pub struct Speculation {
    routine: Arc<Routine>,
    /// The byte that tells of a failure.
    failure: usize,
    /// The steps since the last failure, and the credit that was left then.
    steps: u64,
    credit: u64,
}

impl Speculation {
    /// For a machine that [`assume`] has made. It has to make do with so many `bytes` of memory.
    pub fn new(machine: &Machine, bytes: usize) -> Option<Self> {
        let routine = assembled(&held_on_failure(machine)).filter(|it| it.bytes <= bytes)?.into();
        let failure = machine.variable_count() - 1;
        Some(Self { routine, failure, steps: 0, credit: MOST_CREDIT })
    }

    /// Gives whether it has made the step.
    #[inline(always)]
    pub fn step(&mut self, memory: &mut [u8], numbers: &[u64]) -> bool {
        self.routine.call(0, memory, numbers);
        if memory[self.failure] & 1 == 0 {
            self.steps += 1;
            return true;
        }
        memory[self.failure] = 0;
        let credit = MOST_CREDIT.min(self.credit + std::mem::take(&mut self.steps));
        self.credit = credit.saturating_sub(COST_OF_A_FAILURE);
        false
    }

    /// Whether it fails too often to gain anything.
    pub fn is_spent(&self) -> bool {
        self.credit == 0
    }
}

/// The machine with these `hunches`, which are in the order of their gates. Its variables lie where
/// they did, but all are outputs. The last, which nothing may read, says that the step has failed.
///
/// For each hunch it gives how many gates have folded, or `None` if it follows from earlier ones.
pub fn assume(
    machine: &Machine,
    hunches: impl Iterator<Item = Hunch>,
) -> (Machine, Vec<Option<u32>>) {
    let (mut graph, mut hunches) = (Graph::default(), hunches.peekable());
    let (mut gains, mut fails) = (Vec::<Option<u32>>::new(), Term::FALSE);
    let variable = |number: usize| Gate::Variable(Origin::Output(number as u32));
    // For each gate that has folded, the hunch to thank for that.
    let mut causes = Vec::<Option<usize>>::new();
    let mut smaller = Machine { inputs: 0, ..machine.clone() };
    smaller.move_to(&mut graph, |graph, index, gate, moved| {
        let count = graph.gates().len();
        let copy = machine.variable(index).map_or_else(|| gate.map(|it| it.among(moved)), variable);
        let mut term = graph.add(copy);
        let cause = gate.operands().iter().find_map(|it| causes[it.index()]);
        let mut cause = cause.filter(|_| term.index() < count);
        cause.inspect(|&it| gains[it] = gains[it].map(|gain| gain + 1));
        if let Some(hunch) = hunches.next_if(|it| it.gate == index) {
            let usual = hunch.term.among(moved);
            let differs = graph.xor(term, usual);
            (term, fails) = (usual, graph.or(fails, differs));
            let is_checked = differs != Term::FALSE;
            cause = is_checked.then_some(gains.len()).or(cause);
            gains.push(is_checked.then_some(0));
        }
        causes.push(cause);
        term
    });
    let inputs = machine.outputs.len()..machine.variable_count() - 1;
    smaller.outputs.extend(inputs.map(|input| graph.add(variable(input))).chain([fails]));
    smaller.adopt(graph);
    (smaller, gains)
}

/// The sweep then passes over all that the checks do not need, once one has failed.
fn held_on_failure(machine: &Machine) -> Machine {
    let (mut graph, mut held) = (Graph::default(), machine.clone());
    let olds =
        (0..machine.outputs.len() as u32).map(|it| graph.add(Gate::Variable(Origin::Output(it))));
    let olds = Vec::from_iter(olds);
    let moved = held.move_to(&mut graph, |graph, _, gate, moved| match gate.variable() {
        Some(Origin::Output(output)) => olds[output as usize],
        _ => graph.add(gate.map(|operand| operand.among(moved))),
    });
    let (&mut fails, others) = held.outputs.split_last_mut().expect("one tells of a failure");
    for (output, term) in others.iter_mut().enumerate() {
        let load = load(machine, output).map(|terms| terms.map(|it| it.among(&moved)));
        let [enable, new] = load.unwrap_or([Term::TRUE, *term]);
        let enable = graph.and(enable, !fails);
        *term = graph.mux(enable, new, olds[output]);
    }
    held.adopt(graph);
    held
}
