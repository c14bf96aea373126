//! A sweep of its own for each common value of the machine's [control](super::control).
//!
//! With the control as constants, most of a processor folds away, and most registers hold. A case
//! is exact because it runs only in a step that starts with just those values. All cases keep the
//! state in the same bytes, and nothing else lasts from step to step, so any may follow any other.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::assembled;
use crate::engine::fast::dense::number::Number;
use crate::engine::fast::machine::Machine;
use crate::engine::fast::native::Routine;

/// A run pays for the code of a case with so many steps in that case.
const STEPS_FOR_A_CASE: u32 = 1000;

const MOST_COMPILED: usize = 128;
const MOST_COUNTED: usize = 4096;

#[derive(Clone)]
pub struct Cases {
    machine: Arc<Machine>,
    control: Vec<usize>,
    key: Number,
    compiled: FxHashMap<u64, Arc<Routine>>,
    /// The steps that other values of the control have had.
    counts: FxHashMap<u64, u32>,
}

impl Cases {
    pub fn new(machine: Arc<Machine>, control: Vec<usize>) -> Self {
        let (compiled, counts) = Default::default();
        Self { machine, key: Number::new(&control), control, compiled, counts }
    }

    /// Gives whether it has made the step.
    #[inline(always)]
    pub fn step(&mut self, memory: &mut [u8], numbers: &[u64]) -> bool {
        let key = self.key.read(memory);
        let Some(case) = self.compiled.get(&key) else {
            self.count(key, memory.len());
            return false;
        };
        case.call(0, memory, numbers);
        true
    }

    /// A case has to make do with the `bytes` of memory that there are.
    #[inline(never)]
    fn count(&mut self, key: u64, bytes: usize) {
        if self.counts.len() == MOST_COUNTED {
            self.counts.clear();
        }
        let count = self.counts.entry(key).or_default();
        *count = count.saturating_add(1);
        if *count == STEPS_FOR_A_CASE && self.compiled.len() < MOST_COMPILED {
            let mut values = vec![None; self.machine.variable_count()];
            for (bit, &variable) in self.control.iter().enumerate() {
                values[variable] = Some(key >> bit & 1 == 1);
            }
            let case = assembled(&self.machine.given(&values).shrunk());
            self.compiled.extend(case.filter(|it| it.bytes <= bytes).map(|it| (key, it.into())));
        }
    }
}
