//! What a domain tells the others: a log of the changes in its *wires*, which each reads at its own pace.

use itertools::Itertools;

use crate::Segment;
use crate::engine::fast::method::number;
use crate::ones;

const WORD: usize = u64::BITS as usize;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Wire {
    pub segment: Segment,
    /// It has the level that the segment will have a tick later. The domain's own coils decide that.
    pub is_early: bool,
}

/// From when so many ticks have run, a word of 64 wires is at these levels.
#[derive(Clone, Copy)]
struct Change {
    tick: u64,
    word: usize,
    levels: u64,
    /// The wires that differ from before.
    turned: u64,
}

#[derive(Clone, Default)]
pub struct Border {
    /// In the order of their ticks.
    changes: Vec<Change>,
    /// The number of the first. A tap that is further back starts again from `first_levels`.
    first: usize,
    /// Of the words before those changes, and after them.
    first_levels: Vec<u64>,
    last_levels: Vec<u64>,
}

/// Wires in a row within one word, which a writer or a reader also numbers in a row, from `name` on.
#[derive(Clone, Copy)]
pub struct Span {
    pub name: usize,
    pub count: usize,
    word: usize,
    shift: usize,
    /// Its wires in that word.
    mask: u64,
}

/// A reader's place in a border.
#[derive(Clone)]
pub struct Tap {
    /// The domain whose border it reads.
    pub domain: usize,
    /// What it reads of each word, as a mask and as spans.
    words: Vec<(u64, Vec<Span>)>,
    next: usize,
}

/// `names` has some wires, each with another number for it.
pub fn spans(names: impl IntoIterator<Item = (usize, usize)>) -> Vec<Span> {
    let names = names.into_iter().sorted_unstable().collect_vec();
    let rows = names.chunk_by(|a, b| (a.0 + 1, a.1 + 1) == *b && b.0 % WORD != 0);
    let spans = rows.map(|row| {
        let ((wire, name), count) = (row[0], row.len());
        let (word, shift) = (wire / WORD, wire % WORD);
        Span { name, count, word, shift, mask: u64::MAX >> (WORD - count) << shift }
    });
    spans.collect()
}

impl Border {
    /// Drops every change, and makes all taps start again.
    pub fn restart(&mut self, levels: &[bool]) {
        self.first += self.changes.len() + 1;
        self.changes.clear();
        self.first_levels = levels.chunks(WORD).map(|it| number(it.iter().copied())).collect();
        self.last_levels = self.first_levels.clone();
    }

    /// The first wire of the `span` is the lowest of the `levels`.
    #[inline]
    pub fn note(&mut self, tick: u64, &Span { word, shift, mask, .. }: &Span, levels: u64) {
        debug_assert!(self.changes.last().is_none_or(|last| last.tick <= tick));
        let turned = (self.last_levels[word] ^ levels << shift) & mask;
        self.last_levels[word] ^= turned;
        // Whether data has changed is hard to foresee, so there is no branch on it.
        let count = self.changes.len() + usize::from(turned != 0);
        self.changes.push(Change { tick, word, levels: self.last_levels[word], turned });
        self.changes.truncate(count);
    }

    /// No tap will ask for a tick before this one.
    pub fn forget_before(&mut self, tick: u64) {
        let count = self.changes.partition_point(|change| change.tick < tick);
        self.first += count;
        self.changes.drain(..count).for_each(|it| self.first_levels[it.word] = it.levels);
    }
}

impl Tap {
    /// `names` has each wire that is read, with the reader's name for it.
    pub fn new(domain: usize, names: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut words = Vec::<(u64, Vec<Span>)>::new();
        for span in spans(names) {
            words.resize(span.word + 1, Default::default());
            words[span.word].0 |= span.mask;
            words[span.word].1.push(span);
        }
        Self { domain, words, next: 0 }
    }

    /// Reports all that is new up to `tick`, and gives the tick of the next change that is known.
    /// A report is a name, a mask of the names from there on that are new, and their levels.
    #[inline]
    pub fn read(
        &mut self,
        border: &Border,
        tick: u64,
        mut report: impl FnMut(usize, u64, u64),
    ) -> u64 {
        let mut tell = |spans: &[Span], new: u64, levels: u64| {
            for span in spans.iter().filter(|span| span.mask & new != 0) {
                report(span.name, (span.mask & new) >> span.shift, levels >> span.shift);
            }
        };
        if self.next < border.first {
            let levels = self.words.iter().zip(&border.first_levels);
            levels.for_each(|((_, spans), &levels)| tell(spans, u64::MAX, levels));
            self.next = border.first;
        }
        for change in &border.changes[self.next - border.first..] {
            if let Some((_, spans)) =
                self.words.get(change.word).filter(|it| it.0 & change.turned != 0)
            {
                if change.tick > tick {
                    return change.tick;
                }
                tell(spans, change.turned, change.levels);
            }
            self.next += 1;
        }
        u64::MAX
    }
}

/// Passes a tap's reports on, a name at a time.
pub fn singly(mut report: impl FnMut(usize, bool)) -> impl FnMut(usize, u64, u64) {
    move |first, new, levels| ones(new).for_each(|bit| report(first + bit, levels >> bit & 1 == 1))
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    const WIRES: usize = 200;

    /// The reader skips some wires, and lags behind by any number of ticks.
    #[test]
    fn a_tap_follows_wires_of_several_words() {
        let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(0);
        let read = (0..WIRES).filter(|_| random.random_bool(0.95)).collect_vec();
        let (mut border, mut tap) = (Border::default(), Tap::new(0, read.iter().copied().zip(0..)));
        let mut past = vec![Vec::from_iter((0..WIRES).map(|_| random.random::<bool>()))];
        border.restart(&past[0]);
        for tick in 1..2_000 {
            let (mut levels, first) = (past[tick - 1].clone(), random.random_range(0..WIRES));
            let wires = first..WIRES.min(first + random.random_range(0..90));
            levels[wires.clone()].fill_with(|| random.random());
            for span in spans(wires.map(|wire| (wire, wire))) {
                let bits = levels[span.name..][..span.count].iter().copied();
                border.note(tick as u64, &span, number(bits));
            }
            past.push(levels);
        }
        let (mut seen, mut tick) = (vec![false; read.len()], 0);
        let wanted = |tick: usize| read.iter().map(|&wire| past[tick][wire]).collect_vec();
        while tick < past.len() {
            if random.random_bool(0.2) {
                border.forget_before(tick as u64);
            }
            let next = tap.read(&border, tick as u64, singly(|name, on| seen[name] = on));
            assert_eq!(seen, wanted(tick));
            let change = (tick..past.len()).find(|&later| wanted(later) != seen);
            assert_eq!(next, change.map_or(u64::MAX, |tick| tick as u64));
            tick += random.random_range(0..9);
        }
    }
}
