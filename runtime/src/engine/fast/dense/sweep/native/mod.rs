//! The sweep as machine code: its [`listing`] with like gates in [`lanes`], which updates the state
//! [`in_place`], and [`shortcuts`] for a long run.

mod cases;
mod control;
mod hunches;
mod in_place;
mod lanes;
mod listing;
mod samples;
mod shortcuts;
mod speculation;

use std::iter::once;
use std::sync::Arc;

use crate::engine::fast::aligned::LINE;
use crate::engine::fast::dense::{Evaluate, Program};
use crate::engine::fast::machine::Machine;
use crate::engine::fast::native::{Layout, Operand, Operands, Routine, assemble, can_assemble};
use in_place::in_place;
use lanes::widen;
use listing::listing;
use shortcuts::{IS_HASTY, Shortcuts};

/// A smaller machine has less to gain from a shortcut than it costs to choose one.
const FEWEST_GATES_FOR_SHORTCUTS: usize = 150;

/// `None` if the processor or the system cannot run it.
pub fn compile(machine: &Machine) -> Option<Program> {
    let mut machine = can_assemble().then(|| machine.shrunk())?;
    let places = (0..machine.variable_count() as u32).map(|variable| 8 * variable).collect();
    // Speculation tells of a failure in the place of one more input.
    machine.inputs += 1;
    let (whole, layout) = (Arc::new(assembled(&machine)?), Layout::of(&machine));
    let state = machine.outputs.len().next_multiple_of(LINE);
    // A shortcut may need more slots than the whole.
    let memory = 2 * whole.bytes.max(layout.slots);
    let is_small = machine.gates.len() < FEWEST_GATES_FOR_SHORTCUTS;
    let evaluate: Box<dyn Evaluate> = if is_small && !IS_HASTY {
        Box::new(move |memory: &mut [u8], numbers: &[u64]| whole.call(0, memory, numbers))
    } else {
        Box::new(Shortcuts::new(machine, whole))
    };
    Some(Program { places, state, next: None, memory, evaluate })
}

fn assembled(machine: &Machine) -> Option<Routine> {
    let mut operands = operands(machine);
    let lines = widen(listing(machine), &mut operands);
    let lines = in_place(lines, &mut operands, variable_bytes(machine));
    assemble(&lines, &operands, Layout::of(machine))
}

fn operands(machine: &Machine) -> Operands {
    let variables = (1..machine.gates.len()).map(|gate| machine.variable(gate));
    let bytes = once(Some(machine.variable_count())).chain(variables);
    Operands(bytes.map(|byte| Operand { byte, lanes: 1 }).collect())
}

/// Those of the variables, and of a word of zeros after them.
fn variable_bytes(machine: &Machine) -> usize {
    (machine.variable_count() + size_of::<u64>()).next_multiple_of(LINE)
}

impl Layout {
    /// The memory holds the variables, their shadows, as many flags, the numbers read, and the slots.
    fn of(machine: &Machine) -> Self {
        let numbers = 3 * variable_bytes(machine);
        Self { numbers, slots: numbers + size_of::<u64>() * machine.ports.reads.len() }
    }
}
