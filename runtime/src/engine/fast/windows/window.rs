//! Handing out the steps of a window one by one, which makes a stepper of it.
//!
//! As a stepper its inputs stay as they are put. That is how a leap has them, so a vector then
//! holds 256 periods of the clock, and a datapath is worked out once for all of those.

use std::iter::repeat_n;
use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::program::Program;
use crate::engine::Unfit;
use crate::engine::fast::machine::{Machine, Stepper};
use crate::engine::fast::method::{Stop, bits};
use crate::engine::fast::store::Store;

/// The words of a signal in a window that is likely to be run through, and in one that is not.
const LONG: usize = 4;
const SHORT: usize = 1;

#[derive(Clone)]
pub struct Window {
    program: Arc<Program>,
    /// So many `words` for each.
    signals: Vec<u64>,
    words: usize,
    /// The steps since a window was last cut short, and between that and the time before.
    calm: [u64; 2],
    /// How many of its steps have passed. With none, it is closed.
    passed: u64,
    /// The outputs a step before those with which it opened.
    before: Vec<bool>,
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
            signals: vec![0; LONG * program.size],
            words: LONG,
            calm: [u64::MAX; 2],
            program: Arc::new(program),
            passed: 0,
            before: vec![false; machine.outputs.len()],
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
        let (passed, words) = (std::mem::take(&mut self.passed), self.words);
        if let Some(last) = passed.checked_sub(1) {
            let (word, shift) = (last as usize / 64, last % 64);
            for (&place, before) in self.program.outputs.iter().zip(&mut self.before) {
                let both = &mut self.signals[place as usize * words..];
                *before = both[words + word] >> shift & 1 == 1;
                both[words] = both[word] >> shift & 1;
            }
        }
        let is_cut_short = (1..self.steps()).contains(&passed);
        if is_cut_short {
            self.calm = [0, self.calm[0]];
        }
        is_cut_short
    }

    fn steps(&self) -> u64 {
        64 * self.words as u64
    }

    /// Chooses the length of the next window. Until it opens, only a signal's lowest bit counts.
    fn fit(&mut self) {
        let words = if self.calm.iter().all(|&steps| steps < 64) { SHORT } else { LONG };
        if words != self.words {
            let bits = self.signals.iter().step_by(std::mem::replace(&mut self.words, words));
            self.signals = bits.flat_map(|it| repeat_n((it & 1).wrapping_neg(), words)).collect();
        }
    }

    /// As [`Stepper::run`]. Whenever a window opens, `lay_out` is told how many steps have run,
    /// and may give the inputs a value for each of the next, in so many words for each input.
    pub fn run_with(
        &mut self,
        steps: u64,
        stop: Stop,
        mut lay_out: impl FnMut(u64, &mut [u64], usize),
    ) -> Option<u64> {
        let mut done = 0;
        while done < steps {
            if self.passed.is_multiple_of(self.steps()) {
                self.close();
                self.fit();
                let Self { program, signals, words, .. } = self;
                let inputs = Program::FIRST_SOURCE * *words..program.first_result * *words;
                lay_out(done, &mut signals[inputs], *words);
                match *words {
                    SHORT => program.evaluate::<SHORT>(signals.as_chunks_mut().0),
                    _ => program.evaluate::<LONG>(signals.as_chunks_mut().0),
                }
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
            self.calm[0] = self.calm[0].saturating_add(ran);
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
        self.signals[signal * self.words + step as usize / 64] >> (step % 64) & 1 == 1
    }

    /// A bit for each step in which one of `outputs` changes, in the word that has the next step.
    fn changes(&self, outputs: impl Iterator<Item = usize>) -> u64 {
        let word = |place: usize| self.signals[place * self.words + self.passed as usize / 64];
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
        self.signals[place * self.words..][..self.words].fill(u64::from(on).wrapping_neg());
    }

    fn get(&self, output: usize) -> bool {
        self.after(self.passed, output)
    }

    fn earlier(&self, steps: usize) -> FixedBitSet {
        match self.passed.checked_sub(steps as u64) {
            Some(passed) => bits(self.program.outputs.len(), |output| self.after(passed, output)),
            None => bits(self.before.len(), |output| self.before[output]),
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
        self.run_with(steps, stop, |_, _, _| {})
    }

    fn least_steps(&self) -> u64 {
        64 * LONG as u64
    }
}
