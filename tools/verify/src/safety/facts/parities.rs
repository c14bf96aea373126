//! Which latches have always been constant, or followed another, or the exclusive or of two others.
//!
//! Each latch has a *digest* of when it differed from its start. That is linear in the history, so
//! where histories cancel, the digests do. Where they cancel by chance, a guess is wrong, and is
//! refuted like any other. Each refutation adds a dimension to the space that the states span, so
//! there are no more of them than latches.

use itertools::Itertools;
use relayc_runtime::logic::Term;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Evidence, Guess};

/// The work of each round grows with the square of their number.
pub(super) const MOST_LATCHES: usize = 512;

pub(super) struct Parities {
    /// A latch whose start is free is left out of all guesses.
    starts: Vec<Option<bool>>,
    digests: Vec<u64>,
    /// How many digests differ.
    histories: usize,
    work: u64,
}

impl Parities {
    pub fn new(starts: Vec<Option<bool>>) -> Self {
        Self { digests: vec![0; starts.len()], starts, histories: 1, work: 0 }
    }
}

impl Evidence for Parities {
    fn see(&mut self, latches: &[u64]) -> bool {
        for ((digest, start), word) in self.digests.iter_mut().zip(&self.starts).zip(latches) {
            let Some(start) = *start else { continue };
            // Marsaglia's xorshift, which is linear and loses nothing.
            *digest ^= *digest << 13;
            *digest ^= *digest >> 7;
            *digest ^= *digest << 17;
            *digest ^= word ^ Term::from(start).apply(0);
        }
        self.work += latches.len() as u64;
        let histories = FxHashSet::from_iter(&self.digests).len();
        std::mem::replace(&mut self.histories, histories) < histories
    }

    /// Of latches with one history, only the first is in any parity of three.
    fn guesses(&mut self) -> Vec<Guess> {
        let position = |latch: usize, has_moved: bool| {
            2 * latch + usize::from(self.starts[latch] == Some(has_moved))
        };
        let (mut guesses, mut leaders, mut by_digest) =
            (Vec::new(), Vec::new(), FxHashMap::default());
        for a in self.starts.iter().positions(Option::is_some) {
            let digest = self.digests[a];
            if digest == 0 {
                guesses.push([position(a, true); 3]);
            } else if let Some(&b) = by_digest.get(&digest) {
                guesses.extend(
                    [false, true].map(|x| [position(a, x), position(b, !x), position(b, !x)]),
                );
            } else {
                for &b in &leaders {
                    let third = by_digest.get(&(digest ^ self.digests[b]));
                    let Some(&c) = third.filter(|&&c| c < b) else { continue };
                    for [x, y] in [[false, false], [false, true], [true, false], [true, true]] {
                        guesses.push([position(a, x), position(b, y), position(c, x == y)]);
                    }
                }
                by_digest.insert(digest, a);
                leaders.push(a);
            }
        }
        self.work += (leaders.len() * leaders.len() / 4) as u64;
        // Short guesses are the likeliest to be wrong, and the quickest to check.
        guesses.sort_by_key(|it| it.iter().dedup().count());
        guesses
    }

    fn stands(&self, guess: Guess) -> bool {
        guess.iter().dedup().fold(0, |all, it| all ^ self.digests[it / 2]) == 0
    }

    fn is_seldom_refuted(&self) -> bool {
        true
    }

    fn work(&self) -> u64 {
        self.work
    }
}
