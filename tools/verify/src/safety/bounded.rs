//! Laying the steps out one after another: bounded model checking, and k-induction.
//!
//! From the start, the first step that can be bad gives a shortest trace. From any state at all, if
//! `k` good steps cannot be followed by a bad one, then a machine whose first `k` steps are good is
//! good for ever (Sheeran, Singh and Stålmarck).

use std::time::Instant;

use relayc_runtime::logic::Term;
use rustc_hash::FxHashMap;

use super::system::Cone;
use super::{News, Trace};
use crate::sat::{self, Clauses, Graph};

/// A turn is no longer. The solver keeps what it has learnt for the next.
const CONFLICTS_A_TURN: u64 = 500;
/// What needs a longer induction is left to IC3.
const LONGEST_INDUCTION: u64 = 64;
/// Enough for the waits that specs usually speak of.
const SHORT_INDUCTION: u64 = 20;

struct Unrolling<'a> {
    cone: &'a Cone,
    graph: Graph,
    solver: Clauses,
    /// Each latch in the step after the last.
    state: FxHashMap<Term, Term>,
    /// For each variable, its step and what it stands for.
    choices: FxHashMap<Term, (usize, Term)>,
    /// Whether the last step is bad.
    bad: Term,
    steps: u64,
    turns: u64,
}

impl<'a> Unrolling<'a> {
    fn new(cone: &'a Cone, is_from_start: bool, deadline: Instant) -> Self {
        let known = cone.latches.iter().filter(|_| is_from_start);
        let state = known.filter_map(|latch| Some((latch.now, latch.start?.into()))).collect();
        let (graph, choices, bad, steps, turns) = Default::default();
        Self { cone, graph, solver: Clauses::merging(deadline), state, choices, bad, steps, turns }
    }

    /// Takes the last step to be good, and adds another.
    fn extend(&mut self) {
        let Self { cone, graph, solver, state, choices, .. } = self;
        solver.require(graph.gates(), &[!self.bad]);
        let copies = graph.copy(&cone.gates, |graph, name| {
            state.get(&name.term()).copied().unwrap_or_else(|| {
                let variable = sat::variable(graph);
                choices.insert(variable, (self.steps as usize, name.term()));
                variable
            })
        });
        state.extend(cone.latches.iter().map(|latch| (latch.now, latch.next.among(&copies))));
        solver.require(graph.gates(), &[cone.constraint.among(&copies)]);
        (self.bad, self.steps) = (cone.bad.among(&copies), self.steps + 1);
    }

    fn can_be_bad(&mut self, conflicts: u64) -> Option<bool> {
        self.turns += 1;
        self.solver.decide(self.graph.gates(), &[self.bad], conflicts)
    }

    fn work(&self) -> u64 {
        self.solver.work() + self.steps * self.cone.gates.len() as u64 + 100 * self.turns
    }

    fn has_room(&self, most_gates: usize) -> bool {
        self.graph.gates().len() + self.cone.gates.len() < most_gates
    }
}

pub(super) struct Search<'a> {
    unrolling: Unrolling<'a>,
    /// None of so many is bad.
    pub safe_steps: u64,
}

impl<'a> Search<'a> {
    pub fn new(cone: &'a Cone, deadline: Instant) -> Self {
        Self { unrolling: Unrolling::new(cone, true, deadline), safe_steps: 0 }
    }

    /// Another method may have shown that the first `known` steps are good.
    pub fn advance(&mut self, known: u64) -> News {
        let unrolling = &mut self.unrolling;
        if unrolling.steps == self.safe_steps {
            unrolling.extend();
        }
        match if unrolling.steps <= known {
            Some(false)
        } else {
            unrolling.can_be_bad(CONFLICTS_A_TURN)
        } {
            Some(true) => {
                let mut trace = Trace(vec![Default::default(); unrolling.steps as usize]);
                for (step, variable) in
                    unrolling.solver.assignment().filter_map(|it| unrolling.choices.get(&it))
                {
                    trace.0[*step].insert(*variable);
                }
                return News::Trace(trace);
            }
            Some(false) => self.safe_steps += 1,
            None => {}
        }
        News::None
    }

    pub fn work(&self) -> u64 {
        self.unrolling.work()
    }

    pub fn has_room(&self, most_gates: usize) -> bool {
        self.unrolling.has_room(most_gates)
    }
}

pub(super) struct Induction<'a> {
    unrolling: Unrolling<'a>,
    needs_a_step: bool,
    /// Of its work, what it did while it was [short](SHORT_INDUCTION).
    pub short_work: u64,
}

impl<'a> Induction<'a> {
    pub fn new(cone: &'a Cone, deadline: Instant) -> Self {
        Self { unrolling: Unrolling::new(cone, false, deadline), needs_a_step: true, short_work: 0 }
    }

    pub fn advance(&mut self) -> News {
        if self.needs_a_step {
            self.unrolling.extend();
        }
        let can_be_bad = self.unrolling.can_be_bad(CONFLICTS_A_TURN);
        if self.unrolling.steps <= SHORT_INDUCTION {
            self.short_work = self.work();
        }
        self.needs_a_step = can_be_bad == Some(true);
        if can_be_bad == Some(false) {
            News::Inductive(self.unrolling.steps - 1)
        } else {
            News::None
        }
    }

    pub fn work(&self) -> u64 {
        self.unrolling.work()
    }

    pub fn has_room(&self, most_gates: usize) -> bool {
        self.unrolling.steps <= LONGEST_INDUCTION && self.unrolling.has_room(most_gates)
    }
}

/// Checks both halves of an induction over `length` steps afresh. `None` if the time runs out.
pub(super) fn is_proof(cone: &Cone, length: u64, deadline: Instant) -> Option<bool> {
    let [mut base, mut step] = [true, false].map(|it| Unrolling::new(cone, it, deadline));
    for _ in 0..length {
        base.extend();
        step.extend();
        if base.can_be_bad(u64::MAX)? {
            return Some(false);
        }
    }
    step.extend();
    step.can_be_bad(u64::MAX).map(|can_be_bad| !can_be_bad)
}
