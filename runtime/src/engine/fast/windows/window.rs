//! Handing out the steps of a window one by one, which makes a stepper of it.
//!
//! As a stepper its inputs stay as they are put. That is how a leap has them, so a vector then
//! holds 256 periods of the clock, and a datapath is worked out once for all of those.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::program::{Program, Signal, WORDS};
use crate::engine::Unfit;
use crate::engine::fast::machine::{Machine, Stepper};
use crate::engine::fast::method::{Stop, bits};
use crate::engine::fast::store::Store;

const STEPS: u64 = 64 * WORDS as u64;

#[derive(Clone)]
pub struct Window {
    program: Arc<Program>,
    signals: Vec<Signal>,
    /// How many of its steps have passed. With none, it is closed.
    passed: u64,
    /// The outputs a step before those with which it opened.
    before: FixedBitSet,
    coils: usize,
    watched: Vec<usize>,
    store: Store,
}

impl Window {
    pub fn new(machine: &Machine) -> Result<Self, Unfit> {
        if !machine.tangles.is_empty() {
            return Err(Unfit::Tangle);
        } else if machine.ports.size > 0 {
            return Err(Unfit::InferredMemory);
        }
        let program = Program::new(machine);
        Ok(Self {
            signals: vec![[0; WORDS]; program.size],
            program: Arc::new(program),
            passed: 0,
            before: FixedBitSet::new(),
            coils: machine.coils,
            watched: Vec::new(),
            store: Store::new(&machine.ports),
        })
    }

    pub fn is_mostly_loops(&self) -> bool {
        self.program.is_mostly_loops()
    }

    /// Drops the steps that have not passed, and gives whether there were any.
    pub fn close(&mut self) -> bool {
        let passed = self.passed;
        if passed > 0 {
            self.before = self.earlier(1);
            for (output, &place) in self.program.outputs.iter().enumerate() {
                self.signals[place as usize + 1][0] = self.get(output).into();
            }
            self.passed = 0;
        }
        (1..STEPS).contains(&passed)
    }

    /// As [`Stepper::run`]. Whenever a window opens, `lay_out` is told how many steps have run,
    /// and may give the inputs a value for each of the next.
    pub fn run_with(
        &mut self,
        steps: u64,
        stop: Stop,
        mut lay_out: impl FnMut(u64, &mut [Signal]),
    ) -> Option<u64> {
        let mut done = 0;
        while done < steps {
            if self.passed.is_multiple_of(STEPS) {
                self.close();
                lay_out(done, &mut self.signals[Program::FIRST_SOURCE..self.program.first_result]);
                self.program.evaluate(&mut self.signals);
            }
            // A bit for each step of this word after which to stop.
            let stops = match stop {
                Stop::Never => 0,
                Stop::AtChange => self.changes(self.watched.iter().copied()),
                Stop::WhenSettled => !self.changes(0..self.coils),
            };
            let until_stop = u64::from((stops >> (self.passed % 64)).trailing_zeros()) + 1;
            let ran = until_stop.min(64 - self.passed % 64).min(steps - done);
            (done, self.passed) = (done + ran, self.passed + ran);
            if ran == until_stop {
                return Some(done);
            }
        }
        None
    }

    /// What an output was when so many steps of the window had passed.
    fn after(&self, passed: u64, output: usize) -> bool {
        let place = self.program.outputs[output] as usize;
        // Before the first step, it is the lowest bit of the delayed signal.
        let (signal, step) = passed.checked_sub(1).map_or((place + 1, 0), |step| (place, step));
        self.signals[signal][step as usize / 64] >> (step % 64) & 1 == 1
    }

    /// A bit for each step in which one of `outputs` changes, in the word that has the next step.
    fn changes(&self, outputs: impl Iterator<Item = usize>) -> u64 {
        let word = |place: usize| self.signals[place][self.passed as usize / 64];
        let places = outputs.map(|output| self.program.outputs[output] as usize);
        places.fold(0, |any, place| any | word(place) ^ word(place + 1))
    }
}

impl Stepper for Window {
    fn put(&mut self, variable: usize, on: bool) {
        self.close();
        let outputs = &self.program.outputs;
        let input = || Program::FIRST_SOURCE + variable - outputs.len();
        let place = outputs.get(variable).map_or_else(input, |&place| place as usize + 1);
        self.signals[place] = [u64::from(on).wrapping_neg(); WORDS];
    }

    fn get(&self, output: usize) -> bool {
        self.after(self.passed, output)
    }

    fn earlier(&self, steps: usize) -> FixedBitSet {
        match self.passed.checked_sub(steps as u64) {
            Some(passed) => bits(self.program.outputs.len(), |output| self.after(passed, output)),
            None => self.before.clone(),
        }
    }

    fn store(&self) -> &Store {
        &self.store
    }

    fn numbers(&mut self) -> &mut [u64] {
        &mut self.store.numbers
    }

    fn watch(&mut self, outputs: &[usize]) {
        self.watched = outputs.to_vec();
    }

    fn run(&mut self, steps: u64, stop: Stop) -> Option<u64> {
        self.run_with(steps, stop, |_, _| {})
    }

    fn least_steps(&self) -> u64 {
        STEPS
    }
}
