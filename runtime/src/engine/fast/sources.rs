//! Which sources are on, as time goes by.
//!
//! A source is on while it is set, or any clock on it is high. A clock depends on the tick alone, so
//! a method can take over at any tick. Its owner must call [`Sources::pass_edge`] whenever it comes
//! to `next_edge`, as nothing else moves the clocks.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::model::Model;

/// What drives a source is one number, so that "is it on" is one comparison.
const SET: u32 = 1;
const HIGH_CLOCK: u32 = 2;

/// Follows the clocks from edge to edge, so that a tick between two edges costs one comparison.
#[derive(Clone)]
pub struct Sources {
    /// For each of the model's sources: [`SET`] if it is, plus [`HIGH_CLOCK`] for each on it.
    drives: Vec<u32>,
    hands: Vec<Hand>,
    /// The first tick in which some clock may have another level.
    pub next_edge: u64,
}

/// A clock's place in its pattern.
#[derive(Clone)]
struct Hand {
    source: usize,
    runs: Arc<[(bool, u64)]>,
    period: u64,
    run: usize,
    high: bool,
    run_ends: u64,
}

impl Sources {
    /// Nothing is on until the first [`Sources::pass_edge`].
    pub fn new(model: &Model) -> Self {
        let hands = model.circuit.clocks.iter().map(|clock| Hand {
            source: model.source(clock.output).expect("a clock is a source"),
            runs: clock.pattern.runs().collect(),
            period: clock.pattern.period(),
            run: 0,
            high: false,
            run_ends: 0,
        });
        Self { drives: vec![0; model.sources.len()], hands: hands.collect(), next_edge: 0 }
    }

    /// Goes to any tick, which then counts as an edge.
    pub fn seek(&mut self, tick: u64) {
        // Each hand is put at the end of the period before, and the edge then moves it on.
        for hand in &mut self.hands {
            hand.run = hand.runs.len() - 1;
            hand.run_ends = tick - tick % hand.period;
        }
        self.next_edge = tick;
    }

    pub fn set(&mut self, source: usize, set: bool) {
        self.drives[source] = self.drives[source] & !SET | (SET * u32::from(set));
    }

    pub fn has_clock(&self, sources: RangeInclusive<usize>) -> bool {
        self.hands.iter().any(|hand| sources.contains(&hand.source))
    }

    pub fn is_on(&self, source: usize) -> bool {
        self.drives[source] != 0
    }

    /// Enters the tick `next_edge`, and reports the sources that may have changed with it.
    #[inline]
    pub fn pass_edge(&mut self, mut report: impl FnMut(usize, bool)) {
        let tick = std::mem::replace(&mut self.next_edge, u64::MAX);
        for hand in &mut self.hands {
            if hand.run_ends <= tick {
                let drive = &mut self.drives[hand.source];
                *drive -= HIGH_CLOCK * u32::from(hand.high);
                while hand.run_ends <= tick {
                    hand.run = if hand.run + 1 == hand.runs.len() { 0 } else { hand.run + 1 };
                    let (high, ticks) = hand.runs[hand.run];
                    let ticks = if hand.runs.len() == 1 { u64::MAX } else { ticks };
                    (hand.high, hand.run_ends) = (high, hand.run_ends.saturating_add(ticks));
                }
                *drive += HIGH_CLOCK * u32::from(hand.high);
                report(hand.source, *drive != 0);
            }
            self.next_edge = self.next_edge.min(hand.run_ends);
        }
    }
}
