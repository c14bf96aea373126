//! Which two latches have been seen in which positions at once.
//!
//! Two positions that were never seen together suggest a fact: that they exclude each other. That
//! covers "never both", "one implies the other" and "always equal", and a position that is never seen
//! at all is a constant.

use fixedbitset::FixedBitSet;

use super::{Evidence, Guess};

/// The work grows with the square of their number.
pub(super) const MOST_LATCHES: usize = 4_000;

pub(super) struct Pairs {
    /// For each position, those that it has not been seen with.
    apart: Vec<FixedBitSet>,
    work: u64,
}

impl Pairs {
    /// It has seen every start.
    pub fn new(starts: &[Option<bool>]) -> Self {
        let count = 2 * starts.len();
        let is_start = |position: usize| starts[position / 2] != Some(position % 2 == 1);
        let mut unlike = FixedBitSet::with_capacity(count);
        unlike.extend((0..count).filter(|&it| !is_start(it)));
        let mut apart = vec![unlike; count];
        for (position, row) in apart.iter_mut().enumerate() {
            row.insert(position ^ 1);
            if !is_start(position) {
                row.insert_range(..);
            }
        }
        Self { apart, work: (count * count / 4) as u64 }
    }

    fn are_apart(&self, [a, b]: [usize; 2]) -> bool {
        self.apart[a].contains(b)
    }
}

impl Evidence for Pairs {
    fn see(&mut self, latches: &[u64]) -> bool {
        let words = Vec::from_iter(latches.iter().flat_map(|&word| [word, !word]));
        let mut present = FixedBitSet::with_capacity(words.len());
        present.extend((0..words.len()).filter(|&it| words[it] != 0));
        let (mut open, mut is_news) = (present.clone(), false);
        for a in present.ones() {
            open.clone_from(&present);
            open.intersect_with(&self.apart[a]);
            for b in open.ones().inspect(|_| self.work += 1).filter(|&b| words[a] & words[b] != 0) {
                self.apart[a].remove(b);
                is_news = true;
            }
            self.work += 4 + words.len() as u64 / 128;
        }
        is_news
    }

    fn stands(&self, [a, b, _]: Guess) -> bool {
        self.are_apart([a, b])
    }

    fn is_seldom_refuted(&self) -> bool {
        false
    }

    fn work(&self) -> u64 {
        self.work
    }

    /// Pairs that were never seen, and from which all other such pairs follow.
    fn guesses(&mut self) -> Vec<Guess> {
        let (mut pairs, mut leaders) = (Vec::new(), FixedBitSet::with_capacity(self.apart.len()));
        for (a, apart) in self.apart.iter().enumerate() {
            let is_opposite = |&b: &usize| b / 2 != a / 2 && self.are_apart([a ^ 1, b ^ 1]);
            if apart.contains(a) {
                pairs.push([a; 3]);
            } else if !self.are_apart([a ^ 1; 2]) {
                match apart.intersection(&leaders).find(is_opposite) {
                    Some(b) => pairs.push([a, b, b]),
                    None => leaders.insert(a),
                }
            }
        }
        for a in leaders.ones() {
            let mut direct = &self.apart[a] & &leaders;
            direct.remove(a ^ 1);
            // `a` implies the opposite of `b`, and so excludes all which that does.
            for b in direct.clone().ones() {
                if direct.contains(b) {
                    direct.difference_with(&self.apart[b ^ 1]);
                    direct.insert(b);
                    self.work += 4 + self.apart.len() as u64 / 128;
                }
            }
            pairs.extend(direct.ones().filter(|&b| b < a).map(|b| [a, b, b]));
        }
        self.work += (self.apart.len() * self.apart.len() / 32) as u64;
        pairs
    }
}
