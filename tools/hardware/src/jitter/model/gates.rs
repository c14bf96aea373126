//! Latches and counters, as the model needs them.

use relayc_runtime::logic::Term;
use relayc_verify::safety::{Latch, System};
use relayc_verify::sat::{self, Graph};

/// A latch that keeps its value, unless it is [fed](feed) later.
pub fn latch(system: &mut System, start: Option<bool>) -> Term {
    let now = sat::variable(&mut system.graph);
    system.latches.push(Latch { now, next: now, start });
    now
}

pub fn feed(system: &mut System, latch: Term, next: Term) {
    // Each latch is a later variable than the one before it.
    let place = system.latches.binary_search_by_key(&latch, |it| it.now);
    system.latches[place.expect("it is a latch")].next = next;
}

/// What `term` was a step ago.
pub fn delayed(system: &mut System, term: Term, start: bool) -> Term {
    let before = latch(system, Some(start));
    feed(system, before, term);
    before
}

/// What `term` was in the last step in which `takes` was true, this one included.
pub fn sampled(system: &mut System, term: Term, takes: Term, start: bool) -> Term {
    let before = latch(system, Some(start));
    let now = system.graph.mux(takes, term, before);
    feed(system, before, now);
    now
}

pub fn all(graph: &mut Graph, terms: impl IntoIterator<Item = Term>) -> Term {
    terms.into_iter().fold(Term::TRUE, |all, term| graph.and(all, term))
}

pub struct Counter {
    /// The lowest first.
    bits: Vec<Term>,
    first: u64,
}

impl Counter {
    pub fn new(system: &mut System, first: u64, last: u64) -> Self {
        let places = 0..u64::BITS - last.leading_zeros();
        Self { bits: places.map(|it| latch(system, Some(first >> it & 1 == 1))).collect(), first }
    }

    pub fn is_at_least(&self, graph: &mut Graph, least: u64) -> Term {
        (0..u64::BITS).fold(Term::TRUE, |lower, place| {
            let bit = self.bits.get(place as usize).copied().unwrap_or(Term::FALSE);
            if least >> place & 1 == 1 { graph.and(bit, lower) } else { graph.or(bit, lower) }
        })
    }

    /// Gives its bits in the next step.
    pub fn count(&self, system: &mut System, goes_on: Term, restarts: Term) -> Vec<Term> {
        let mut carry = goes_on;
        let next = self.bits.iter().enumerate().map(|(place, &bit)| {
            let sum = system.graph.xor(bit, carry);
            carry = system.graph.and(bit, carry);
            let next = system.graph.mux(restarts, (self.first >> place & 1 == 1).into(), sum);
            feed(system, bit, next);
            next
        });
        next.collect()
    }
}
