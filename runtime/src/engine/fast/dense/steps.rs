//! The loop over the steps. On a small machine it costs as much as the gates do, so each kind of
//! program gets a copy of it, and it moves the state a line of the cache at a time.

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
    /// The byte from which the next values lie.
    pub next: usize,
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
    /// As [`Stepper::run`](super::Stepper::run).
    fn run(&mut self, state: &mut State, steps: u64, stop: Stop) -> Option<u64>;
}

dyn_clone::clone_trait_object!(Evaluate);

impl<S: Step + Send + Clone> Evaluate for S {
    fn run(&mut self, state: &mut State, steps: u64, stop: Stop) -> Option<u64> {
        run(self, state, steps, stop)
    }
}

#[multiversion::multiversion(targets("x86_64+avx512bw", "x86_64+avx2"))]
fn run(
    evaluate: &mut impl Step,
    State { memory, next, store, writes, past, latest, coils, watched }: &mut State,
    steps: u64,
    stop: Stop,
) -> Option<u64> {
    let steps = Steps { evaluate, memory, next: *next, store, writes, past, latest, count: steps };
    match (stop, &*watched) {
        (Stop::Never, _) => steps.run::<false>(|_, _| false),
        (Stop::AtChange, &Mask::Bit(byte, bit)) => {
            steps.run::<true>(|now, next| (now[byte] ^ next[byte]) & bit != 0)
        }
        (Stop::AtChange, mask) => steps.run::<true>(|now, next| mask.differs(now, next)),
        (Stop::WhenSettled, _) => steps.run::<true>(|now, next| !coils.differs(now, next)),
    }
}

struct Steps<'a, F> {
    evaluate: &'a mut F,
    memory: &'a mut [u8],
    next: usize,
    store: &'a mut Store,
    writes: &'a [[Number; 2]],
    past: &'a mut [Aligned<u8>; 2],
    latest: &'a mut usize,
    count: u64,
}

impl<F: Step> Steps<'_, F> {
    /// `stops` is given the state and its next values.
    #[inline(always)]
    fn run<const MAY_STOP: bool>(self, stops: impl Fn(&[u8], &[u8]) -> bool) -> Option<u64> {
        let Self { evaluate, memory, next, store, writes, past, latest, count } = self;
        let bytes = past[0].len();
        let past = past.each_mut().map(|past| past[..bytes].as_chunks_mut::<LINE>().0);
        assert!(bytes <= next && next <= memory.len() && bytes <= memory.len() - next);
        for left in (0..count).rev() {
            evaluate.step(memory, &store.numbers);
            let (now, next) = memory.split_at_mut(next);
            let (now, next) = (&mut now[..bytes], &next[..bytes]);
            let stops = stops(now, next);
            // The past is kept only where it may be read.
            if MAY_STOP || left < 2 {
                *latest = !*latest & 1;
                let written = past[*latest].iter_mut().zip(now.as_chunks_mut::<LINE>().0);
                for ((past, now), next) in written.zip(lines(next)) {
                    past.copy_from_slice(now);
                    now.copy_from_slice(next);
                }
            } else {
                now.copy_from_slice(next);
            }
            if !writes.is_empty() {
                write(store, writes, memory);
            }
            if stops {
                return Some(count - left);
            }
        }
        None
    }
}

#[inline(never)]
fn write(store: &mut Store, writes: &[[Number; 2]], memory: &[u8]) {
    store.write_numbers(|port, _| {
        let [address, data] = &writes[port];
        [address.read(memory), data.read(memory)]
    });
}

impl Mask {
    #[inline(always)]
    fn differs(&self, now: &[u8], next: &[u8]) -> bool {
        match self {
            Self::Bit(byte, bit) => (now[*byte] ^ next[*byte]) & bit != 0,
            Self::Lines(mask) => {
                let mut changes = [0; LINE / 8];
                for ((now, next), mask) in lines(now).zip(lines(next)).zip(lines(mask)) {
                    let word = |line: &Line, at: usize| u64::from_ne_bytes(line.as_chunks().0[at]);
                    for (at, change) in changes.iter_mut().enumerate() {
                        *change |= (word(now, at) ^ word(next, at)) & word(mask, at);
                    }
                }
                changes.iter().fold(0, |any, change| any | change) != 0
            }
        }
    }
}

#[inline(always)]
fn lines(bytes: &[u8]) -> std::slice::Iter<'_, Line> {
    bytes.as_chunks().0.iter()
}
