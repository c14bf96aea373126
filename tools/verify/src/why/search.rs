//! The ways to a segment, those with the fewest gaps first.
//!
//! This is a 0-1 breadth-first search from the target backwards, in which a segment may be reached
//! several times: once for each set of gaps that holds no set by which it was reached before. To go
//! on with a larger set could only lead to ways that need all that another needs, and more. So the
//! rail is reached once for each least set of gaps, and no way passes a segment twice.
//!
//! There can be exponentially many such sets. Once comparing them has used up its budget, a segment
//! is passed only the first time, which still finds a way with the fewest gaps.

use std::collections::VecDeque;
use std::iter::successors;

use relayc_runtime::Segment;
use rustc_hash::FxHashMap;

use crate::Part;

/// Of one gap with another, in one search.
const MOST_COMPARISONS: usize = 1 << 18;

/// One move of the search. A source counts as being fed from the supply, by no part.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Link {
    pub from: Segment,
    pub to: Segment,
    pub part: Option<Part>,
    pub conducts: bool,
}

/// A way from the start of its link to the target. Indices count the settled trails.
#[derive(Clone, Copy)]
struct Trail {
    link: Link,
    rest: Option<usize>,
    /// The nearest trail in the rest that starts with a gap.
    next_gap: Option<usize>,
    gaps: usize,
}

/// Gives each way as its links from the rail on. The target is not the rail itself.
pub struct Search<F> {
    root: Segment,
    target: Segment,
    links_into: F,
    settled: Vec<Trail>,
    settled_at: FxHashMap<Segment, Vec<usize>>,
    /// The trails with as many gaps as the last that was settled, and those with one more.
    level: VecDeque<Trail>,
    beyond: VecDeque<Trail>,
    comparisons: usize,
    /// Some ways may have been passed over.
    pub is_cut_short: bool,
}

impl<F: Fn(Segment) -> I, I: Iterator<Item = Link>> Search<F> {
    pub fn new(root: Segment, target: Segment, links_into: F) -> Self {
        let mut search = Self {
            root,
            target,
            links_into,
            settled: Vec::new(),
            settled_at: FxHashMap::default(),
            level: VecDeque::new(),
            beyond: VecDeque::new(),
            comparisons: 0,
            is_cut_short: false,
        };
        search.extend(None);
        search
    }

    /// Queues every trail that is one link longer than `rest`.
    fn extend(&mut self, rest: Option<usize>) {
        let trail = rest.map(|index| self.settled[index]);
        let next_gap = trail.and_then(|it| if it.link.conducts { it.next_gap } else { rest });
        for link in (self.links_into)(trail.map_or(self.target, |it| it.link.from)) {
            let turns_back = trail.is_some_and(|it| it.link.part == link.part);
            if turns_back || link.from == self.target {
                continue;
            }
            let gaps = trail.map_or(0, |it| it.gaps) + usize::from(!link.conducts);
            let longer = Trail { link, rest, next_gap, gaps };
            match link {
                Link { conducts: false, .. } => self.beyond.push_back(longer),
                Link { part: None, .. } => self.level.push_front(longer),
                _ => self.level.push_back(longer),
            }
        }
    }

    /// A part is the same gap from either side.
    fn gaps(&self, trail: Trail) -> impl Iterator<Item = Result<Part, Segment>> {
        let trails = successors(Some(trail), |it| Some(self.settled[it.next_gap?]));
        trails.filter(|it| !it.link.conducts).map(|it| it.link.part.ok_or(it.link.to))
    }

    fn is_needless(&mut self, trail: Trail) -> bool {
        for &earlier in self.settled_at.get(&trail.link.from).into_iter().flatten() {
            let earlier = self.settled[earlier];
            self.comparisons = self.comparisons.saturating_add(earlier.gaps * trail.gaps);
            if earlier.gaps > 0 && self.comparisons > MOST_COMPARISONS {
                self.is_cut_short = true;
                return trail.link.from != self.root;
            }
            if self.gaps(earlier).all(|gap| self.gaps(trail).any(|it| it == gap)) {
                return true;
            }
        }
        false
    }
}

impl<F: Fn(Segment) -> I, I: Iterator<Item = Link>> Iterator for Search<F> {
    type Item = Vec<Link>;

    fn next(&mut self) -> Option<Vec<Link>> {
        loop {
            if self.level.is_empty() {
                std::mem::swap(&mut self.level, &mut self.beyond);
            }
            let trail = self.level.pop_front()?;
            if self.is_needless(trail) {
                continue;
            }
            let index = self.settled.len();
            self.settled.push(trail);
            self.settled_at.entry(trail.link.from).or_default().push(index);
            if trail.link.from == self.root {
                let trails = successors(Some(trail), |it| Some(self.settled[it.rest?]));
                return Some(trails.map(|it| it.link).collect());
            }
            self.extend(Some(index));
        }
    }
}
