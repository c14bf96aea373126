//! Which latches have always been the exclusive or of two others, or its opposite.
//!
//! Each latch has a *digest* of when it differed from its start. That is linear in the history, so
//! where three histories cancel, the digests do. Where they cancel by chance, a guess is wrong, and
//! is refuted like any other.

use relayc_runtime::logic::Term;
use rustc_hash::FxHashMap;

/// The work of each round grows with the square of their number.
const MOST_HISTORIES: usize = 512;

pub(super) struct Parities {
    starts: Vec<Option<bool>>,
    /// Zero for a latch whose start is free.
    digests: Vec<u64>,
    pub work: u64,
}

impl Parities {
    pub fn new(starts: Vec<Option<bool>>) -> Self {
        Self { digests: vec![0; starts.len()], starts, work: 0 }
    }

    /// Takes in 64 states, as a word for each latch.
    pub fn see(&mut self, latches: &[u64]) {
        for ((digest, start), word) in self.digests.iter_mut().zip(&self.starts).zip(latches) {
            let Some(start) = *start else { continue };
            // Marsaglia's xorshift, which is linear and loses nothing.
            *digest ^= *digest << 13;
            *digest ^= *digest >> 7;
            *digest ^= *digest << 17;
            *digest ^= word ^ Term::from(start).apply(0);
        }
    }

    /// Whether the latches of these positions have kept their parity.
    pub fn is_kept(&self, positions: [usize; 3]) -> bool {
        positions.iter().fold(0, |all, it| all ^ self.digests[it / 2]) == 0
    }

    /// Positions of three latches that would break their parity. Constants and repeaters are left
    /// out, since pairs cover them.
    pub fn unseen(&mut self) -> Vec<[usize; 3]> {
        let (mut leaders, mut by_digest) = (Vec::new(), FxHashMap::default());
        for (latch, &digest) in self.digests.iter().enumerate().filter(|it| *it.1 != 0) {
            if *by_digest.entry(digest).or_insert(latch) == latch {
                leaders.push(latch);
            }
        }
        let mut triples = Vec::new();
        if leaders.len() > MOST_HISTORIES {
            return triples;
        }
        self.work += (leaders.len() * leaders.len() / 4) as u64;
        let position = |latch: usize, has_moved: bool| {
            2 * latch + usize::from(self.starts[latch] == Some(has_moved))
        };
        for (rank, &a) in leaders.iter().enumerate() {
            for &b in &leaders[..rank] {
                let third = by_digest.get(&(self.digests[a] ^ self.digests[b]));
                let Some(&c) = third.filter(|&&c| c < b) else { continue };
                for [x, y] in [[false, false], [false, true], [true, false], [true, true]] {
                    triples.push([position(a, x), position(b, y), position(c, x == y)]);
                }
            }
        }
        triples
    }
}
