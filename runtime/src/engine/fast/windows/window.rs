//! Handing out the steps of a window one by one, which makes a stepper of it.
//!
//! As a stepper its inputs stay as they are put. That is how a leap has them, so a vector then
//! holds 256 periods of the clock, and a datapath is worked out once for all of those.

use std::iter::repeat_n;
use std::ops::Range;
use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::program::{Program, Signals};
use crate::engine::Unfit;
use crate::engine::fast::machine::{Machine, Stepper};
use crate::engine::fast::method::{Stop, bits};
use crate::engine::fast::store::Store;

/// The words of a signal in a window that is likely to be run through, and in one that is not.
const LONG: usize = 4;
const SHORT: usize = 1;

/// A long window costs about as much as four short ones, so it gains only on a run of more steps.
const CALM: u64 = 3 * 64;

#[derive(Clone)]
pub struct Window {
    program: Arc<Program>,
    /// So many `words` for each.
    signals: Signals,
    /// Each output before the window, as 0 or 1, and padding.
    states: Vec<u64>,
    words: usize,
    /// The steps since a window was last cut short, and between that and the time before.
    calm: [u64; 2],
    /// How many of its steps have passed. With none, it is closed.
    passed: u64,
    /// The outputs a step before those with which it opened.
    before: Vec<u64>,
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
        let program = Program::new(&machine.shrunk());
        Ok(Self {
            signals: Signals::new(&[], LONG * program.size),
            states: vec![0; machine.outputs.len() + LONG],
            words: LONG,
            calm: [u64::MAX; 2],
            program: Arc::new(program),
            passed: 0,
            before: vec![0; machine.outputs.len()],
            coils: machine.coils,
            watched: Vec::new(),
            store: Store::new(&machine.ports),
        })
    }

    /// Compiles now what it would when first needed, where the autotuner would take that for its pace.
    pub fn compile(&self) {
        for words in [SHORT, LONG] {
            self.program.function(words);
        }
    }

    /// Drops the steps that have not passed, and gives whether there were any. Until two more have
    /// run, [`Stepper::earlier`] can then go back only one.
    #[inline]
    pub fn close(&mut self) -> bool {
        let passed = std::mem::take(&mut self.passed);
        if let Some(last) = passed.checked_sub(1) {
            take_step(&self.signals[self.results()], self.words, last, &mut self.states);
        }
        let is_cut_short = (1..self.steps()).contains(&passed);
        if is_cut_short {
            self.calm = [0, self.calm[0]];
        }
        is_cut_short
    }

    fn close_keeping_past(&mut self) {
        match self.passed {
            0 => return,
            1 => self.before.copy_from_slice(&self.states[..self.program.results.len()]),
            passed => {
                take_step(&self.signals[self.results()], self.words, passed - 2, &mut self.before)
            }
        }
        self.close();
    }

    fn steps(&self) -> u64 {
        64 * self.words as u64
    }

    /// The words of the outputs' results.
    fn results(&self) -> Range<usize> {
        self.program.results.start * self.words..self.program.results.end * self.words
    }

    /// Chooses the length of the next window. Until it opens, only an input's lowest bit counts.
    fn fit(&mut self) {
        let words = if self.calm.iter().all(|&steps| steps < CALM) { SHORT } else { LONG };
        if words != self.words {
            let inputs = &self.signals[..self.results().start];
            let bits = inputs.iter().step_by(self.words).map(|it| (it & 1).wrapping_neg());
            let inputs = Vec::from_iter(bits.flat_map(|bits| repeat_n(bits, words)));
            self.signals[..inputs.len()].copy_from_slice(&inputs);
            self.words = words;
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
                self.close_keeping_past();
                self.fit();
                let Self { program, signals, states, words, .. } = self;
                let inputs = Program::FIRST_SOURCE * *words..program.results.start * *words;
                lay_out(done, &mut signals[inputs], *words);
                match *words {
                    SHORT => program.evaluate::<SHORT>(signals, states),
                    _ => program.evaluate::<LONG>(signals, states),
                }
            }
            let stops = match self.words {
                SHORT => self.stops::<SHORT>(stop),
                _ => self.stops::<LONG>(stop),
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
        let Some(step) = passed.checked_sub(1) else { return self.states[output] == 1 };
        let word = (self.program.results.start + output) * self.words + step as usize / 64;
        self.signals[word] >> (step % 64) & 1 == 1
    }

    /// A bit for each step after which to stop, in the word that has the next step.
    fn stops<const WORDS: usize>(&self, stop: Stop) -> u64 {
        let (results, _) = self.signals[self.results()].as_chunks::<WORDS>();
        let word = self.passed as usize / 64;
        match stop {
            Stop::Never => 0,
            Stop::AtChange => {
                let changes = |&it: &usize| changes(&results[it], self.states[it], word);
                self.watched.iter().map(changes).fold(0, |any, changes| any | changes)
            }
            Stop::WhenSettled => !any_changes(&results[..self.coils], &self.states, word),
        }
    }
}

/// Notes what each output was in one step, as 0 or 1.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn take_step(results: &[u64], words: usize, step: u64, states: &mut [u64]) {
    let (word, shift) = (step as usize / 64, step % 64);
    let take = |(state, result): (&mut u64, &u64)| *state = result >> shift & 1;
    match words {
        SHORT => states.iter_mut().zip(results).for_each(take),
        _ => states
            .iter_mut()
            .zip(results.as_chunks::<LONG>().0.iter().map(|it| &it[word % LONG]))
            .for_each(take),
    }
}

/// A bit for each step of a word in which an output changes.
#[inline(always)]
fn changes<const WORDS: usize>(result: &[u64; WORDS], state: u64, word: usize) -> u64 {
    let word = word % WORDS;
    let before = if word == 0 { state } else { result[word - 1] >> 63 };
    result[word] ^ (result[word] << 1 | before)
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn any_changes<const WORDS: usize>(results: &[[u64; WORDS]], states: &[u64], word: usize) -> u64 {
    let mut any = 0;
    for (result, &state) in results.iter().zip(states) {
        any |= changes(result, state, word);
    }
    any
}

impl Stepper for Window {
    fn put(&mut self, variable: usize, on: bool) {
        self.close_keeping_past();
        match variable.checked_sub(self.program.results.len()) {
            Some(input) => {
                let first = (Program::FIRST_SOURCE + input) * self.words;
                self.signals[first..][..self.words].fill(u64::from(on).wrapping_neg());
            }
            None => self.states[variable] = u64::from(on),
        }
    }

    fn get(&self, output: usize) -> bool {
        self.after(self.passed, output)
    }

    fn earlier(&self, steps: usize) -> FixedBitSet {
        match self.passed.checked_sub(steps as u64) {
            Some(passed) => bits(self.before.len(), |output| self.after(passed, output)),
            None => bits(self.before.len(), |output| self.before[output] == 1),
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
