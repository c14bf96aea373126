//! The sweep as machine code: its [`listing`] with like gates in [`lanes`], and [`cases`] of that for a long run.

mod cases;
mod control;
mod lanes;
mod listing;

use std::iter::once;
use std::sync::Arc;

use crate::engine::fast::aligned::LINE;
use crate::engine::fast::dense::{Evaluate, Program};
use crate::engine::fast::machine::Machine;
use crate::engine::fast::native::{Layout, Routine, assemble, can_assemble};
use cases::Cases;
use lanes::widen;
use listing::listing;

/// A smaller machine has less to gain from cases than it costs to choose one.
const FEWEST_GATES_FOR_CASES: usize = 1000;

/// `None` if the processor or the system cannot run it.
pub fn compile(machine: &Machine) -> Option<Program> {
    let whole = Arc::new(function(machine)?);
    // A case may need more slots than the whole.
    let memory = 2 * whole.bytes.max(Layout::of(machine).slots);
    let evaluate: Box<dyn Evaluate> = if machine.gates.len() < FEWEST_GATES_FOR_CASES {
        Box::new(move |memory: &mut [u8], numbers: &[u64]| whole.call(0, memory, numbers))
    } else {
        let mut cases = Cases::new(machine.clone(), whole);
        Box::new(move |memory: &mut [u8], numbers: &[u64]| cases.step(memory, numbers))
    };
    let places = (0..machine.variable_count() as u32).map(|variable| 8 * variable).collect();
    let (state, next) = (machine.outputs.len().next_multiple_of(LINE), Layout::of(machine).next);
    Some(Program { places, state, next, memory, evaluate })
}

fn function(machine: &Machine) -> Option<Routine> {
    let machine = &can_assemble().then(|| machine.shrunk())?;
    let mut bytes = variable_bytes(machine);
    let lines = widen(listing(machine), &mut bytes);
    assemble(&lines, bytes.into_iter(), machine.gates.len(), Layout::of(machine))
}

/// For each gate that is the constant or a variable, where it lies.
fn variable_bytes(machine: &Machine) -> Vec<Option<usize>> {
    let variables = (1..machine.gates.len()).map(|gate| machine.variable(gate));
    once(Some(machine.variable_count())).chain(variables).collect()
}

impl Layout {
    /// The memory holds the variables, a word of zeros, as much again for the next values, the numbers
    /// read, and the slots.
    fn of(machine: &Machine) -> Self {
        let next = (machine.variable_count() + size_of::<u64>()).next_multiple_of(LINE);
        let numbers = 2 * next;
        Self { next, numbers, slots: numbers + size_of::<u64>() * machine.ports.reads.len() }
    }
}
