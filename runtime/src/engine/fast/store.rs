//! The arrays that stand for inferred memories, and a machine's read and write ports on them.
//!
//! All memories share one list of numbers, a word each. Within a step, every read sees the numbers
//! as they were before it, and the writes come after. So the order in which a stepper works its
//! gates out cannot matter. Forwarding a write to a later read of the same leap is done by gates.

use std::sync::Arc;

use crate::logic::Term;

#[derive(Clone, Default)]
pub struct Ports {
    /// How many numbers there are.
    pub size: usize,
    /// They see the numbers as they are before the step.
    pub reads: Vec<Read>,
    /// They are done after the step, in this order.
    pub writes: Arc<[Write]>,
}

impl Ports {
    /// The bits of all reads' addresses.
    pub fn addresses(&self) -> impl Iterator<Item = Term> {
        self.reads.iter().flat_map(|read| read.address.iter().copied())
    }
}

/// A read port. The variables for its bits lie side by side among the gates, after its address.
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

/// A write port. Its bits are outputs of the machine, from the lowest up. It writes in every step,
/// so to keep a word its data must be that word.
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
        let number = |bits: &[u32]| {
            bits.iter().rfold(0, |sum, &bit| 2 * sum + u64::from(output(bit as usize)))
        };
        self.write_numbers(|_, write| [number(&write.address), number(&write.data)])
    }

    /// The same, given the address and the data of each write port.
    #[inline]
    pub fn write_numbers(&mut self, numbers: impl Fn(usize, &Write) -> [u64; 2]) -> bool {
        if self.writes.is_empty() {
            return false;
        }
        self.overwritten.swap(0, 1);
        self.overwritten[0].clear();
        self.writes.iter().enumerate().fold(false, |has_changed, (port, write)| {
            let [address, new] = numbers(port, write);
            let place = write.base + address as usize;
            let old = std::mem::replace(&mut self.numbers[place], new);
            self.overwritten[0].push((place, old));
            has_changed | (old != new)
        })
    }

    /// Undoes the writes of the last two steps, the latest first.
    pub fn two_steps_ago(&self) -> Vec<u64> {
        let mut numbers = self.numbers.clone();
        let overwritten = self.overwritten.iter().flat_map(|step| step.iter().rev());
        overwritten.for_each(|&(place, old)| numbers[place] = old);
        numbers
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_write_wins_and_two_steps_can_be_undone() {
        let write = |data| Write { base: 1, address: vec![0], data };
        let writes = [write(vec![1]), write(vec![1, 2])].into();
        let mut store = Store::new(&Ports { size: 3, reads: Vec::new(), writes });
        for outputs in [[true, true, true], [true, false, true], [false, true, false]] {
            assert!(store.write(|output| outputs[output]));
        }
        assert_eq!(store.numbers, [0, 1, 2]);
        assert_eq!(store.two_steps_ago(), [0, 0, 3]);
    }
}
