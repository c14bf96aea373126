//! How the contacts of an armature follow its drive.

use relayc_runtime::logic::Term;
use relayc_verify::safety::System;
use relayc_verify::sat::{self, Graph};

use super::gates::{all, delayed, latch};
use crate::jitter::STEPS;

/// A number of steps that is the same throughout a run.
pub struct Time {
    /// For each number from 0 on, whether it is at least that.
    at_least: Vec<Term>,
    /// A latch for each number that it need not reach, which keeps it below that.
    cuts: Vec<(u8, Term)>,
}

impl Time {
    /// Any within the spread, and the longest if all that is chosen is false.
    pub fn chosen(system: &mut System, spread: u8) -> Self {
        let cuts = Vec::from_iter((STEPS - spread + 1..=STEPS).map(|it| (it, latch(system, None))));
        let mut at_least = vec![Term::TRUE; usize::from(STEPS - spread) + 1];
        for &(steps, is_cut) in &cuts {
            at_least.push(system.graph.and(at_least[usize::from(steps) - 1], !is_cut));
        }
        Self { at_least, cuts }
    }

    /// The latches that are true if it is so many `steps`.
    pub fn choices(&self, steps: u8) -> impl Iterator<Item = Term> {
        self.cuts.iter().filter(move |it| it.0 > steps).map(|it| it.1)
    }

    /// `values` has one for each gate.
    pub fn among(&self, values: &[bool]) -> u8 {
        self.at_least[1..].iter().filter(|it| it.among(values)).count() as u8
    }

    fn a_step_less(&self) -> Self {
        Self { at_least: self.at_least[1..].to_vec(), cuts: Vec::new() }
    }

    fn is_at_least(&self, steps: usize) -> Term {
        self.at_least.get(steps).copied().unwrap_or(Term::FALSE)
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

    /// As [`pulled`](Self::pulled) with any times, and more: they may be other ones in each step.
    ///
    /// That is sound, since a contact looks at some steps from `STEPS - spread - 1` to `STEPS` ago,
    /// and so has their level wherever they all agree. And the later contact's window needs all
    /// that the other's does, so it never counts as pulled alone.
    pub fn loosely_pulled(&self, graph: &mut Graph, spread: u8) -> [Term; 2] {
        let seen = &self.0[usize::from(STEPS - spread) - 2..];
        let must = all(graph, seen.iter().copied());
        let may = !all(graph, seen.iter().map(|&it| !it));
        let [later, sooner] = [(); 2].map(|()| sat::variable(graph));
        [graph.and(later, sooner), sooner].map(|choice| {
            let wants = graph.or(must, choice);
            graph.and(may, wants)
        })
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

#[cfg(test)]
mod tests {
    use relayc_runtime::logic::simulate;

    use super::*;
    use crate::jitter::armatures::Armature;
    use crate::jitter::{Delays, Jitter};

    #[test]
    fn loose_contacts_can_do_whatever_real_ones_do() {
        for (spread, bits) in itertools::iproduct!(0..=Jitter::WIDEST_SPREAD, 0..=u8::MAX) {
            let past = Past((0..STEPS).map(|ago| (bits >> ago & 1 == 1).into()).collect());
            let mut graph = Graph::default();
            let loose = past.loosely_pulled(&mut graph, spread);
            let possible = [0, 1, 2, 3].map(|choices: usize| {
                let values =
                    simulate(graph.gates(), |it| choices >> (it.term().index() - 1) & 1 == 1);
                loose.map(|it| it.among(&values))
            });
            for (pull_in, drop_out) in
                itertools::iproduct!(STEPS - spread..=STEPS, STEPS - spread..=STEPS)
            {
                let mut real = Armature::new(bits & 1 == 1);
                real.past = bits >> 1;
                real.delay(Delays { pull_in, drop_out }, false);
                assert!(possible.contains(&real.advance()), "{pull_in}/{drop_out} after {bits:b}");
            }
        }
    }
}
