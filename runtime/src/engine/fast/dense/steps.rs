//! The loop over the steps. On a small machine it costs as much as the gates do, so each kind of
//! program gets a copy of it.

use std::sync::Arc;

use super::number::Number;
use crate::engine::fast::aligned::{Aligned, LINE};
use crate::engine::fast::method::Stop;
use crate::engine::fast::store::Store;

type Line = [u8; LINE];

/// All that a step reads and writes.
#[derive(Clone)]
pub struct State {
    pub memory: Aligned<u8>,
    /// The byte from which the next values lie, unless they are written in place.
    pub next: Option<usize>,
    pub store: Store,
    /// The address and the data of each write port.
    pub writes: Arc<[[Number; 2]]>,
    /// The outputs before the last step, which has the place `latest`, and before the one before.
    pub past: [Aligned<u8>; 2],
    pub latest: usize,
    pub coils: Arc<Mask>,
    pub watched: Mask,
}

/// Some of the outputs.
#[derive(Clone)]
pub enum Mask {
    /// A byte, and one of its bits. A leap watches only its alarm.
    Bit(usize, u8),
    Lines(Aligned<u8>),
}

/// Works out the next values, from the memory and the numbers of the store.
pub trait Step {
    fn step(&mut self, memory: &mut [u8], numbers: &[u64]);

    /// As [`Stepper::is_cold`](super::Stepper::is_cold).
    fn is_cold(&self) -> bool {
        false
    }
}

impl<F: FnMut(&mut [u8], &[u64])> Step for F {
    #[inline(always)]
    fn step(&mut self, memory: &mut [u8], numbers: &[u64]) {
        self(memory, numbers);
    }
}

/// A step with its own copy of the loop.
pub trait Evaluate: Step + Send + dyn_clone::DynClone {
    /// As [`Stepper::run`](super::Stepper::run) if it `keeps_past`, and else as `run_on`.
    fn run(&mut self, state: &mut State, steps: u64, stop: Stop, keeps_past: bool) -> Option<u64>;
}

dyn_clone::clone_trait_object!(Evaluate);

impl<S: Step + Send + Clone> Evaluate for S {
    fn run(&mut self, state: &mut State, steps: u64, stop: Stop, keeps_past: bool) -> Option<u64> {
        let kept = |steps| if keeps_past { steps } else { 0 };
        match (stop, &state.watched) {
            (Stop::Never, _) => state.run(self, steps, kept(2), |_| false),
            (Stop::AtChange, &Mask::Bit(byte, bit)) => {
                let before = state.memory[byte];
                state.run(self, steps, kept(steps), |it| (it.memory[byte] ^ before) & bit != 0)
            }
            (Stop::AtChange, _) => state.run(self, steps, steps, |it| it.has_changed(&it.watched)),
            (Stop::WhenSettled, _) => {
                state.run(self, steps, steps, |it| !it.has_changed(&it.coils))
            }
        }
    }
}

impl State {
    /// The last so many steps are `kept` as the past.
    #[inline(always)]
    fn run(
        &mut self,
        program: &mut impl Step,
        steps: u64,
        kept: u64,
        stops: impl Fn(&Self) -> bool,
    ) -> Option<u64> {
        for left in (0..steps).rev() {
            if left < kept {
                self.keep_past();
            }
            program.step(&mut self.memory, &self.store.numbers);
            if let Some(next) = self.next {
                self.memory.copy_within(next..next + self.past[0].len(), 0);
            }
            if !self.writes.is_empty() {
                write(&mut self.store, &self.writes, &self.memory);
            }
            if stops(self) {
                return Some(steps - left);
            }
        }
        None
    }

    #[inline(never)]
    fn keep_past(&mut self) {
        self.latest = !self.latest & 1;
        let past = &mut *self.past[self.latest];
        past.copy_from_slice(&self.memory[..past.len()]);
    }

    /// In the last step, which was kept.
    fn has_changed(&self, mask: &Mask) -> bool {
        let (before, now) = (&self.past[self.latest], &self.memory);
        match mask {
            &Mask::Bit(byte, bit) => (before[byte] ^ now[byte]) & bit != 0,
            Mask::Lines(mask) => differ(before, now, mask),
        }
    }
}

#[inline(never)]
fn write(store: &mut Store, writes: &[[Number; 2]], memory: &[u8]) {
    store.write_numbers(|port, _| {
        let [address, data] = &writes[port];
        [address.read(memory), data.read(memory)]
    });
}

#[multiversion::multiversion(targets("x86_64+avx512bw", "x86_64+avx2"))]
fn differ(a: &[u8], b: &[u8], mask: &[u8]) -> bool {
    let mut changes = [0; LINE / 8];
    for ((a, b), mask) in lines(a).zip(lines(b)).zip(lines(mask)) {
        let word = |line: &Line, at: usize| u64::from_ne_bytes(line.as_chunks().0[at]);
        for (at, change) in changes.iter_mut().enumerate() {
            *change |= (word(a, at) ^ word(b, at)) & word(mask, at);
        }
        // Else the compiler puts like words of several lines in one vector, which takes shuffles.
        std::hint::black_box(());
    }
    changes.iter().fold(0, |any, change| any | change) != 0
}

#[inline(always)]
fn lines(bytes: &[u8]) -> std::slice::Iter<'_, Line> {
    bytes.as_chunks().0.iter()
}
