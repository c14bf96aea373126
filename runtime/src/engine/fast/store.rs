//! The numbers that stand for paged memories, and a machine's ways to read and write them.

use std::sync::Arc;

use crate::logic::Term;

#[derive(Default)]
pub struct Ports {
    /// How many numbers there are.
    pub size: usize,
    /// They see the numbers as they are before the step.
    pub reads: Vec<Read>,
    /// They are done after the step, in this order.
    pub writes: Arc<[Write]>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Read {
    pub base: usize,
    /// From the lowest bit up.
    pub address: Vec<Term>,
}

impl Read {
    /// The address while all its gates are off.
    pub fn inverted_bits(&self) -> usize {
        self.address.iter().rfold(0, |sum, term| 2 * sum + usize::from(term.is_inverted()))
    }
}

/// Its bits are outputs of the machine.
pub struct Write {
    pub base: usize,
    pub address: Vec<u32>,
    pub data: Vec<u32>,
}

#[derive(Clone)]
pub struct Store {
    pub numbers: Vec<u64>,
    writes: Arc<[Write]>,
    /// What the last step overwrote and where, and the same for the one before.
    overwritten: [Vec<(usize, u64)>; 2],
}

impl Store {
    pub fn new(ports: &Ports) -> Self {
        let (numbers, writes) = (vec![0; ports.size], ports.writes.clone());
        Self { numbers, writes, overwritten: Default::default() }
    }

    /// Ends a step, and gives whether that may have changed a number.
    #[inline]
    pub fn write(&mut self, output: impl Fn(usize) -> bool) -> bool {
        if self.writes.is_empty() {
            return false;
        }
        self.overwritten.swap(0, 1);
        self.overwritten[0].clear();
        let number = |bits: &[u32]| {
            bits.iter().rfold(0, |sum, &bit| 2 * sum + u64::from(output(bit as usize)))
        };
        self.writes.iter().fold(false, |has_changed, Write { base, address, data }| {
            let (place, new) = (base + number(address) as usize, number(data));
            let old = std::mem::replace(&mut self.numbers[place], new);
            self.overwritten[0].push((place, old));
            has_changed | (old != new)
        })
    }

    pub fn two_steps_ago(&self) -> Vec<u64> {
        let mut numbers = self.numbers.clone();
        let overwritten = self.overwritten.iter().flat_map(|step| step.iter().rev());
        overwritten.for_each(|&(place, old)| numbers[place] = old);
        numbers
    }
}
