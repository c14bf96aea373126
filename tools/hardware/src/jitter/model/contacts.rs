//! How the contacts of an armature follow its drive.

use relayc_runtime::logic::Term;
use relayc_verify::safety::System;
use relayc_verify::sat::Graph;

use super::gates::{all, delayed, latch};
use crate::jitter::STEPS;

/// A number of steps that is the same throughout a run: for each from 0 on, whether it is at least
/// that.
#[derive(Clone)]
pub struct Time(Vec<Term>);

impl Time {
    /// Any within the spread.
    pub fn chosen(system: &mut System, spread: u8) -> Self {
        let mut time = Self(vec![Term::TRUE; usize::from(STEPS) + 1]);
        for steps in usize::from(STEPS - spread) + 1..=STEPS.into() {
            let is_longer = latch(system, None);
            time.0[steps] = system.graph.and(time.0[steps - 1], is_longer);
        }
        time
    }

    /// `values` has one for each gate.
    pub fn among(&self, values: &[bool]) -> u8 {
        self.0[1..].iter().filter(|it| it.among(values)).count() as u8
    }

    fn a_step_less(&self) -> Self {
        Self(self.0[1..].to_vec())
    }

    fn is_at_least(&self, steps: usize) -> Term {
        self.0.get(steps).copied().unwrap_or(Term::FALSE)
    }
}

/// The drive of the last [`STEPS`] steps, the latest first.
pub struct Past(Vec<Term>);

impl Past {
    /// `last` is the drive of a step ago.
    pub fn new(system: &mut System, last: Term, start: bool) -> Self {
        let mut past = vec![last];
        for later in 0..usize::from(STEPS) - 1 {
            past.push(delayed(system, past[later], start));
        }
        Self(past)
    }

    pub fn ideal(&self) -> Term {
        self.0[usize::from(STEPS) - 1]
    }

    /// Whether the contacts that are the later to count as pulled do so, and the others.
    pub fn pulled(&self, graph: &mut Graph, [pull_in, drop_out]: &[Time; 2]) -> [Term; 2] {
        [
            self.window(graph, pull_in, &drop_out.a_step_less()),
            self.window(graph, &pull_in.a_step_less(), drop_out),
        ]
    }

    /// Whether it has all been `level`.
    pub fn is_steady(&self, graph: &mut Graph, level: Term) -> Term {
        let same = Vec::from_iter(self.0.iter().map(|&it| !graph.xor(it, level)));
        all(graph, same)
    }

    /// Some step from `rise` ago to the longer of the two is on, and all from `fall` to `rise` ago.
    fn window(&self, graph: &mut Graph, rise: &Time, fall: &Time) -> Term {
        let (mut any, mut all) = (Term::FALSE, Term::TRUE);
        for (ago, &drive) in (1..).zip(&self.0) {
            let [from_rise, from_fall] = [rise, fall].map(|it| !it.is_at_least(ago + 1));
            let is_within = graph.or(rise.is_at_least(ago), fall.is_at_least(ago));
            let counts = graph.and(from_rise, is_within);
            let pulls = graph.and(counts, drive);
            any = graph.or(any, pulls);
            let is_needed = graph.and(from_fall, rise.is_at_least(ago));
            let is_met = graph.or(!is_needed, drive);
            all = graph.and(all, is_met);
        }
        graph.and(any, all)
    }
}
