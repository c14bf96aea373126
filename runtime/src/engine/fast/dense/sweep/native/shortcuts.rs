//! The sweep of a long run: it samples the run, and takes the *shortcut* that promises the most.
//!
//! A shortcut may turn any step down, which the whole sweep then makes. If those become many, it is
//! chosen again.

use std::sync::Arc;

use super::cases::Cases;
use super::control::control;
use super::hunches::hunches;
use super::samples::Samples;
use super::speculation::{Speculation, assume};
use crate::engine::fast::dense::steps::Step;
use crate::engine::fast::machine::Machine;
use crate::engine::fast::native::Routine;

/// A build for tests speculates on any machine, soon and from few samples, so that the short runs
/// that are held to the reference engine do.
pub const IS_HASTY: bool = cfg!(debug_assertions);

const SAMPLES: usize = if IS_HASTY { 64 } else { 1024 };

/// A run pays for a choice with about so many steps for each variable, and for the code of a
/// shortcut with so many gates in all its steps.
const STEPS_FOR_A_VARIABLE: u64 = 100;
const FEWEST_GATES_RUN: u64 = 50_000_000;

/// Each choice waits for so many times as many steps of the whole sweep as the one before.
const BACK_OFF: u64 = 8;

/// Of the lines of the whole sweep. The code of many cases is slower to fetch than one sweep.
const LARGEST_SHARE: f64 = if IS_HASTY { 2.0 } else { 0.85 };
const LARGEST_SHARE_FOR_CASES: f64 = 0.7;

/// A smaller machine has less to gain from cases than it costs to choose one.
const FEWEST_GATES_FOR_CASES: usize = 1000;

/// Cases that leave no more than this are not compared with hunches, which seldom do as well.
const SMALL_SHARE: f64 = 0.35;

#[derive(Clone)]
enum Shortcut {
    Cases(Cases),
    Speculation(Speculation),
}

#[derive(Clone)]
pub struct Shortcuts {
    machine: Arc<Machine>,
    whole: Arc<Routine>,
    shortcut: Option<Shortcut>,
    /// The steps of the whole sweep, and from which of them on the next samples are taken.
    steps: u64,
    due: u64,
    states: Vec<Box<[bool]>>,
    has_chosen: bool,
}

impl Shortcuts {
    /// Nothing may read the last input of the `machine`.
    pub fn new(machine: Machine, whole: Arc<Routine>) -> Self {
        let due = STEPS_FOR_A_VARIABLE * machine.variable_count() as u64;
        let due = if IS_HASTY { 0 } else { due.max(FEWEST_GATES_RUN / machine.gates.len() as u64) };
        let (machine, states) = (machine.into(), Vec::new());
        Self { machine, whole, shortcut: None, steps: 0, due, states, has_chosen: false }
    }

    #[cold]
    fn sample(&mut self, memory: &[u8], numbers: &[u64]) {
        self.shortcut = None;
        // About one step in eight, and in no rhythm that the circuit could share.
        if IS_HASTY || self.steps.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 61 == 0 {
            let variables = &memory[..self.machine.variable_count()];
            self.states.push(variables.iter().map(|byte| byte & 1 == 1).collect());
        }
        if self.states.len() == SAMPLES {
            let states = &std::mem::take(&mut self.states);
            self.shortcut = self.choose(&Samples { states, numbers }, memory.len());
            (self.due, self.has_chosen) = (BACK_OFF * self.steps, true);
        }
    }

    /// A shortcut has to make do with so many `bytes` of memory.
    fn choose(&self, samples: &Samples, bytes: usize) -> Option<Shortcut> {
        let (machine, whole) = (&self.machine, samples.lines_run(&self.machine));
        let cases = (machine.gates.len() >= FEWEST_GATES_FOR_CASES)
            .then(|| control(machine, samples))
            .filter(|(control, work)| {
                !control.is_empty() && *work < LARGEST_SHARE_FOR_CASES * whole
            });
        let to_beat = cases.as_ref().map_or(LARGEST_SHARE * whole, |&(_, work)| work);
        if to_beat > SMALL_SHARE * whole {
            let (hunches, failures) = hunches(machine, samples);
            let smaller = assume(machine, hunches.into_iter()).0.shrunk();
            if samples.lines_run(&smaller) + failures * whole < to_beat {
                return Speculation::new(&smaller, bytes).map(Shortcut::Speculation);
            }
        }
        cases.map(|(control, _)| Shortcut::Cases(Cases::new(machine.clone(), control)))
    }
}

impl Step for Shortcuts {
    #[inline(always)]
    fn step(&mut self, memory: &mut [u8], numbers: &[u64]) {
        let is_made = match &mut self.shortcut {
            Some(Shortcut::Cases(cases)) => cases.step(memory, numbers),
            Some(Shortcut::Speculation(speculation)) => speculation.step(memory, numbers),
            None => false,
        };
        if !is_made {
            if matches!(&self.shortcut, Some(Shortcut::Speculation(it)) if it.is_spent()) {
                self.shortcut = None;
            }
            self.steps += 1;
            if self.steps >= self.due {
                self.sample(memory, numbers);
            }
            self.whole.call(0, memory, numbers);
        }
    }

    fn is_cold(&self) -> bool {
        !self.has_chosen
    }
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus as Random;

    use super::super::assembled;
    use super::*;
    use crate::engine::fast::dense::sweep::tests::{datapath, step};

    /// The inputs have a few common values and many rare ones, so a shortcut and the whole take turns.
    /// Gives how many of the steps that it has checked were made by each.
    fn check(seed: u64, choose: impl Fn(&Machine, &Samples) -> Option<Shortcut>) -> [usize; 2] {
        let random = &mut Random::seed_from_u64(seed);
        let mut machine = datapath(random);
        let (state, inputs) = (machine.outputs.len(), machine.inputs);
        machine.inputs += 1;
        let whole = assembled(&machine).unwrap();
        let numbers = &Vec::from_iter((0..machine.ports.size).map(|_| random.random()));
        let (mut memory, mut states, mut made) = (vec![0; 4096], Vec::new(), [0; 2]);
        let common = [random.random::<u8>(); 2].map(|it| it ^ 1 << random.random_range(0..inputs));
        let mut shortcuts =
            Shortcuts { due: u64::MAX, ..Shortcuts::new(machine.clone(), whole.into()) };
        for count in 0..4_000 {
            if count % 8 == 0 {
                random.fill(&mut memory[..state]);
            }
            let levels = if random.random_bool(0.1) { random.random() } else { common[count % 2] };
            (0..inputs).for_each(|input| memory[state + input] = levels >> input);
            let bits = |bytes: &[u8]| Box::from_iter(bytes.iter().map(|it| it & 1 == 1));
            states.push(bits(&memory[..machine.variable_count()]));
            if states.len() == 1024 {
                shortcuts.shortcut = choose(&machine, &Samples { states: &states, numbers });
            }
            let steps = shortcuts.steps;
            shortcuts.step(&mut memory, numbers);
            if count > 3_800 && shortcuts.shortcut.is_some() {
                assert_eq!(
                    *bits(&memory[..state]),
                    step(&machine, &states[count], numbers),
                    "{seed}"
                );
                made[(shortcuts.steps - steps) as usize] += 1;
            }
        }
        made
    }

    fn check_all(choose: impl Fn(&Machine, &Samples) -> Option<Shortcut>) {
        let made = Vec::from_iter((0..40).map(|seed| check(seed, &choose)));
        let [quick, whole] = [0, 1].map(|by| made.iter().map(|it| it[by]).sum::<usize>());
        assert!(quick > 2_000 && whole > 100, "{quick} and {whole}");
    }

    #[test]
    fn cases_are_exact() {
        check_all(|machine, samples| {
            let control = Some(control(machine, samples).0).filter(|it| !it.is_empty())?;
            Some(Shortcut::Cases(Cases::new(machine.clone().into(), control)))
        });
    }

    #[test]
    fn speculation_is_exact() {
        check_all(|machine, samples| {
            let (smaller, _) = assume(machine, hunches(machine, samples).0.into_iter());
            Speculation::new(&smaller.shrunk(), 4096).map(Shortcut::Speculation)
        });
    }
}
