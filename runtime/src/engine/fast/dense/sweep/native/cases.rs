//! A sweep of its own for each common value of the machine's [control](super::control).
//!
//! With the control as constants, most of a processor folds away, and most registers hold. A case
//! is exact because it runs only in a step that starts with just those values. All cases keep the
//! state in the same bytes, and nothing else lasts from step to step, so any may follow any other.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::control::control;
use super::function;
use crate::engine::fast::dense::number::Number;
use crate::engine::fast::machine::Machine;
use crate::engine::fast::native::Routine;

const SAMPLES: usize = 1024;

/// A run pays for a guess at the control with about so many steps for each variable, and for the
/// code of a case with so many steps in that case.
const STEPS_FOR_A_VARIABLE: u64 = 200;
const STEPS_FOR_A_CASE: u32 = 1000;

/// Each guess waits for so many times as many steps without a case as the one before.
const BACK_OFF: u64 = 8;

const MOST_COMPILED: usize = 128;
const MOST_COUNTED: usize = 4096;

#[derive(Clone)]
pub struct Cases {
    machine: Arc<Machine>,
    whole: Arc<Routine>,
    control: Vec<usize>,
    key: Number,
    compiled: FxHashMap<u64, Arc<Routine>>,
    /// The steps that other values of the control have had.
    counts: FxHashMap<u64, u32>,
    /// The steps of the whole sweep, and from which of them on the next samples are taken.
    steps: u64,
    due: u64,
    samples: Vec<Arc<[bool]>>,
}

impl Cases {
    pub fn new(machine: Machine, whole: Arc<Routine>) -> Self {
        let due = STEPS_FOR_A_VARIABLE * machine.variable_count() as u64;
        let (control, compiled, counts, samples) = Default::default();
        let (machine, key) = (machine.into(), Number::new(&[]));
        Self { machine, whole, control, key, compiled, counts, steps: 0, due, samples }
    }

    #[inline]
    pub fn step(&mut self, memory: &mut [u8], numbers: &[u64]) {
        let key = self.key.read(memory);
        match self.compiled.get(&key) {
            Some(case) => case.call(0, memory, numbers),
            None => self.step_whole(key, memory, numbers),
        }
    }

    #[inline(never)]
    fn step_whole(&mut self, key: u64, memory: &mut [u8], numbers: &[u64]) {
        self.steps += 1;
        if self.steps >= self.due {
            self.sample(memory);
        } else if !self.control.is_empty() {
            self.count(key, memory.len());
        }
        self.whole.call(0, memory, numbers);
    }

    fn sample(&mut self, memory: &[u8]) {
        self.compiled.clear();
        // About one step in eight, and in no rhythm that the circuit could share.
        if self.steps.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 61 == 0 {
            let variables = &memory[..self.machine.variable_count()];
            self.samples.push(variables.iter().map(|byte| byte & 1 == 1).collect());
        }
        if self.samples.len() == SAMPLES {
            self.control = control(&self.machine, &std::mem::take(&mut self.samples));
            (self.key, self.due) = (Number::new(&self.control), BACK_OFF * self.steps);
            self.counts.clear();
        }
    }

    /// A case has to make do with the `bytes` of memory that there are.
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
            let case = function(&self.machine.given(&values)).filter(|it| it.bytes <= bytes);
            self.compiled.extend(case.map(|case| (key, case.into())));
        }
    }
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus as Random;

    use super::super::Layout;
    use super::*;
    use crate::engine::fast::dense::sweep::tests::{datapath, step};

    /// The inputs have a few common values and many rare ones, so cases and the whole take turns.
    #[test]
    fn cases_are_exact() {
        let mut checked_cases = 0;
        for seed in 0..20 {
            let random = &mut Random::seed_from_u64(seed);
            let machine = datapath(random);
            let Some(whole) = function(&machine) else { return };
            let (state, next) = (machine.outputs.len(), Layout::of(&machine).next);
            let numbers = Vec::from_iter((0..machine.ports.size).map(|_| random.random()));
            let (mut memory, common) = (vec![0; 4096], random.random::<[u8; 4]>());
            let mut cases = Cases::new(machine.clone(), whole.into());
            for count in 0..30_000 {
                if count % 8 == 0 {
                    random.fill(&mut memory[..state]);
                    memory.copy_within(..state, next);
                }
                let inputs = common.get(random.random_range(0..5)).copied();
                let inputs = inputs.unwrap_or_else(|| random.random());
                (0..machine.inputs).for_each(|input| memory[state + input] = inputs >> input);
                let bits = |bytes: &[u8]| Vec::from_iter(bytes.iter().map(|it| it & 1 == 1));
                let before = (count > 29_700).then(|| bits(&memory[..machine.variable_count()]));
                let steps = cases.steps;
                cases.step(&mut memory, &numbers);
                memory.copy_within(next..next + state, 0);
                if let Some(before) = before {
                    assert_eq!(bits(&memory[..state]), step(&machine, &before, &numbers), "{seed}");
                    checked_cases += usize::from(cases.steps == steps);
                }
            }
        }
        assert!(checked_cases > 1000, "{checked_cases}");
    }
}
