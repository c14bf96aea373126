//! Boolean logic that is applied over and over, and what it takes to run it.

use fixedbitset::FixedBitSet;

use super::dense::{self, Dense};
use super::events::Events;
use super::method::{Stop, bits};
use crate::logic::{Gate, Tangle, Term};

/// One step gives each output a new value. A step is one tick, or a leap over many.
///
/// Here the number in a [`Gate::Coil`] is that of an output, whose value from the step before it
/// reads, and the number in a [`Gate::Source`] is that of an input. Those past the inputs stand for
/// the members of tangles.
pub struct Machine {
    pub gates: Vec<Gate>,
    pub outputs: Vec<Term>,
    /// The first so many outputs count for [`Stop::WhenSettled`].
    pub coils: usize,
    pub inputs: usize,
    pub tangles: Vec<Tangle>,
}

impl Machine {
    /// What a gate reads, counting the outputs and then the inputs.
    pub fn variable(&self, gate: usize) -> Option<usize> {
        match self.gates[gate] {
            Gate::Coil(output) => Some(output.index()),
            Gate::Source(input) if input.index() < self.inputs => {
                Some(self.outputs.len() + input.index())
            }
            _ => None,
        }
    }

    pub fn variable_count(&self) -> usize {
        self.outputs.len() + self.inputs
    }

    /// How often each gate is an operand, an output or an input of a tangle.
    pub fn reader_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.gates.len()];
        let operands = self.gates.iter().flat_map(Gate::operands).chain(&self.outputs).copied();
        let tangled = self.tangles.iter().flat_map(Tangle::inputs);
        operands.chain(tangled).for_each(|term| counts[term.index()] += 1);
        counts
    }
}

/// The ways to run a machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepperKind {
    /// Looks only at what changes.
    Events,
    /// Works out everything, a truth table at a time.
    Sweep,
    /// Works out everything, with like gates side by side in vectors.
    Packed,
}

impl StepperKind {
    /// `None` if it does not suit the machine.
    pub(super) fn build(self, machine: &Machine) -> Option<Box<dyn Stepper>> {
        Some(match self {
            Self::Events => Box::new(Events::new(machine)?),
            _ if !machine.tangles.is_empty() => return None,
            Self::Sweep => Box::new(Dense::new(machine, dense::sweep(machine)?)),
            Self::Packed => Box::new(Dense::new(machine, dense::packed(machine)?)),
        })
    }
}

/// A running machine. Everything starts off, and its past is only read straight after it has run.
pub trait Stepper: Send {
    /// Sets an input, or overwrites what an output was in the last step.
    fn put(&mut self, variable: usize, on: bool);

    fn get(&self, output: usize) -> bool;

    /// The outputs one or two steps before the last.
    fn earlier(&self, steps: usize) -> FixedBitSet;

    fn watch(&mut self, outputs: &[usize]);

    /// Runs `steps`, at least one, unless it has to stop. Then it tells how many it ran.
    fn run(&mut self, steps: u64, stop: Stop) -> Option<u64>;

    /// Whether it is sure that nothing will change.
    fn is_idle(&self) -> bool {
        false
    }

    /// How many of the first so many outputs are on, which are the machine's coils.
    fn count_on(&self, coils: usize) -> usize {
        bits(coils, |coil| self.get(coil)).count_ones(..)
    }

    fn fork(&self) -> Box<dyn Stepper>;
}

impl Clone for Box<dyn Stepper> {
    fn clone(&self) -> Self {
        self.fork()
    }
}
