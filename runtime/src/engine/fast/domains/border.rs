//! What a domain tells the others: a log of the changes in its *wires*, which each reads at its own pace.

use crate::Segment;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Wire {
    pub segment: Segment,
    /// It has the level that the segment will have a tick later. The domain's own coils decide that.
    pub is_early: bool,
}

/// From when so many ticks have run, the wire is at this level.
#[derive(Clone, Copy)]
struct Change {
    tick: u64,
    wire: u32,
    on: bool,
}

#[derive(Clone, Default)]
pub struct Border {
    /// In the order of their ticks.
    changes: Vec<Change>,
    /// The number of the first. A tap that is further back starts again from `first_levels`.
    first: usize,
    /// Of the wires before those changes, and after them.
    first_levels: Vec<bool>,
    last_levels: Vec<bool>,
}

/// A reader's place in a border.
#[derive(Clone)]
pub struct Tap {
    /// The domain whose border it reads.
    pub domain: usize,
    /// What the reader calls each wire, if it reads it.
    names: Vec<Option<usize>>,
    next: usize,
}

impl Border {
    /// Drops every change, and makes all taps start again.
    pub fn restart(&mut self, levels: Vec<bool>) {
        self.first += self.changes.len() + 1;
        self.changes.clear();
        (self.first_levels, self.last_levels) = (levels.clone(), levels);
    }

    #[inline]
    pub fn note(&mut self, tick: u64, wire: usize, on: bool) {
        debug_assert!(self.changes.last().is_none_or(|last| last.tick <= tick));
        // Whether a bit of data has changed is hard to foresee, so there is no branch on it.
        let is_new = std::mem::replace(&mut self.last_levels[wire], on) != on;
        let count = self.changes.len() + usize::from(is_new);
        self.changes.push(Change { tick, wire: wire as u32, on });
        self.changes.truncate(count);
    }

    /// No tap will ask for a tick before this one.
    pub fn forget_before(&mut self, tick: u64) {
        let count = self.changes.partition_point(|change| change.tick < tick);
        self.first += count;
        self.changes.drain(..count).for_each(|it| self.first_levels[it.wire as usize] = it.on);
    }
}

impl Tap {
    /// `names` has each wire that is read, with the reader's name for it.
    pub fn new(domain: usize, names: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut tap = Self { domain, names: Vec::new(), next: 0 };
        for (wire, name) in names {
            tap.names.resize(tap.names.len().max(wire + 1), None);
            tap.names[wire] = Some(name);
        }
        tap
    }

    /// Reports all that is new up to `tick`, and gives the tick of the next change that is known.
    #[inline]
    pub fn read(&mut self, border: &Border, tick: u64, mut report: impl FnMut(usize, bool)) -> u64 {
        if self.next < border.first {
            let levels = self.names.iter().zip(&border.first_levels);
            levels.for_each(|(name, &on)| name.iter().for_each(|&name| report(name, on)));
            self.next = border.first;
        }
        for change in &border.changes[self.next - border.first..] {
            if let Some(&Some(name)) = self.names.get(change.wire as usize) {
                if change.tick > tick {
                    return change.tick;
                }
                report(name, change.on);
            }
            self.next += 1;
        }
        u64::MAX
    }
}
