//! A log of how some segments change, so that a run need not stop at each change.
//!
//! It keeps the level that it last noted for each segment, and notes only what differs from that.
//! So an engine may tell it of any segment that might have changed, and must tell it of all that did.

use crate::Segment;

/// So many changes are worth handing on, and still fit the cache.
const FULL: usize = 1 << 14;

/// A segment's marks.
const ON: u8 = 1;
const LOGGED: u8 = 2;
const WATCHED: u8 = 4;

/// What has been [logged](crate::Engine::log). Before the first moment, every segment counts as off.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// Each a tick, or a step of one, with the number of segments that had turned over by its end.
    moments: Vec<(u64, usize)>,
    turned: Vec<Segment>,
}

impl Changes {
    /// In the order of time: each tick, or step, and the segments that turned over in it.
    pub fn moments(&self) -> impl Iterator<Item = (u64, &[Segment])> {
        let mut start = 0;
        self.moments
            .iter()
            .map(move |&(time, end)| (time, &self.turned[std::mem::replace(&mut start, end)..end]))
    }

    /// Whether it is time to take them.
    pub fn is_full(&self) -> bool {
        self.turned.len() >= FULL
    }

    /// Leaves room for as many again.
    pub fn take(&mut self) -> Self {
        let moments = Vec::with_capacity(self.moments.capacity());
        let turned = Vec::with_capacity(self.turned.capacity());
        std::mem::replace(self, Self { moments, turned })
    }
}

/// What an engine keeps. A clone logs nothing, as nobody would take the changes of a fork.
#[derive(Debug, Default)]
pub struct Log {
    pub changes: Changes,
    /// The logged segments, and then those that are only watched.
    segments: Vec<Segment>,
    logged: usize,
    marks: Vec<u8>,
    /// The marks of all that has changed in this moment.
    news: u8,
    is_first: bool,
}

impl Clone for Log {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Log {
    pub fn new(segments: &[Segment], segment_count: u32) -> Self {
        let mut marks = vec![0; segment_count as usize];
        segments.iter().for_each(|segment| marks[segment.index()] = LOGGED);
        let (segments, logged) = (segments.into(), segments.len());
        Self { segments, logged, marks, is_first: true, ..Self::default() }
    }

    pub fn is_on(&self) -> bool {
        self.logged > 0
    }

    /// All that it has to be told of.
    pub fn segments(&self) -> &[Segment] {
        &self.segments
    }

    /// Makes it follow these too, in place of any before, for [`Log::end_moment`] to tell of.
    pub(super) fn watch(&mut self, watched: &[Segment]) {
        self.segments.iter().for_each(|segment| self.marks[segment.index()] &= !WATCHED);
        watched.iter().for_each(|segment| self.marks[segment.index()] |= WATCHED);
        self.segments = [&self.segments[..self.logged], watched].concat();
    }

    /// Tells it what any segment is now.
    #[inline]
    pub fn note(&mut self, segment: Segment, powered: bool) {
        if (self.marks[segment.index()] & ON != 0) != powered {
            self.turn(segment);
        }
    }

    /// Tells it of a segment that is no longer what it was last told.
    #[inline]
    pub(super) fn turn(&mut self, segment: Segment) {
        let marks = &mut self.marks[segment.index()];
        *marks ^= ON;
        self.news |= *marks;
        if *marks & LOGGED != 0 {
            self.changes.turned.push(segment);
        }
    }

    /// Looks at all its segments.
    pub fn poll(&mut self, mut powered: impl FnMut(Segment) -> bool) {
        for index in 0..self.segments.len() {
            let segment = self.segments[index];
            self.note(segment, powered(segment));
        }
    }

    /// What it was told since the last call happened at `time`. Gives whether a run has to stop.
    #[inline]
    pub fn end_moment(&mut self, time: u64) -> bool {
        let news = std::mem::take(&mut self.news);
        if std::mem::take(&mut self.is_first) || news & LOGGED != 0 {
            self.changes.moments.push((time, self.changes.turned.len()));
        }
        news & WATCHED != 0 || self.changes.is_full()
    }
}
