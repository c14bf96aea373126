//! A monitor within a system: what it looks back on becomes latches.

use relayc_runtime::logic::Term;
use relayc_runtime::memory;
use relayc_syntax::ast::ClaimKind;
use rustc_hash::FxHashMap;

use super::monitor::{Monitor, Tap};
use crate::prove::{BYTES_A_GATE, MOST_GATES, Obstacle};
use crate::safety::{Latch, System, Ticking};
use crate::sat;
use crate::word::Word;

/// Up to so many ticks are counted with a latch for each, which makes for the simplest invariants.
const LONGEST_TALLY: u64 = 32;

/// What a monitor looks for.
pub struct Goals {
    /// For each check and each of its cases: that it is broken, or reached if it is to be reachable.
    pub cases: Vec<Vec<Term>>,
    /// For each check, any of those. What is [assumed](super::Check::is_assumed) has none.
    pub checks: Vec<Term>,
}

impl Monitor {
    /// Adds the top chip's assumptions to the constraint. `ticking` has the [segments](Self::segments).
    pub fn attach(&self, system: &mut System, ticking: &Ticking) -> Result<Goals, Obstacle> {
        let mut longest = FxHashMap::<Term, u64>::default();
        for gate in &self.gates {
            if let Some(Tap::Past(term, ticks)) = gate.variable() {
                longest.entry(term).and_modify(|it| *it = ticks.max(*it)).or_insert(ticks);
            }
        }
        match longest.into_values().fold(0, u64::saturating_add) {
            latches if latches > MOST_GATES as u64 => return Err(Obstacle::TooLarge),
            latches => memory::room_for(latches, BYTES_A_GATE)?,
        }
        let mut memory = Memory::new(system, ticking.is_tick);
        let mut copies = Vec::<Term>::with_capacity(self.gates.len());
        for gate in &self.gates {
            copies.push(match gate.rewire(|operand| operand.among(&copies)) {
                Ok(gate) => memory.system.graph.add(gate),
                Err(Tap::Powered(segment)) => ticking.powered(segment),
                Err(Tap::Driven(wire)) => ticking.driven[&wire],
                Err(Tap::Past(term, ticks)) => (0..ticks).fold(term.among(&copies), |it, _| {
                    memory.delayed(it, term.among(&self.before))
                }),
                Err(Tap::Held(term, ticks)) => memory.held(term.among(&copies), ticks),
            });
        }
        let alarms = self.alarms.iter().map(|&it| ticking.powered(it));
        let is_alarmed = alarms.fold(Term::FALSE, |any, it| system.graph.or(any, it));
        let has_stopped = system.ever_before(is_alarmed);
        let (graph, mut goals) =
            (&mut system.graph, Goals { cases: Vec::new(), checks: Vec::new() });
        for check in &self.checks {
            let cases = Vec::from_iter(check.cases.iter().map(|case| {
                let is_due = if case.is_of_the_present { Term::TRUE } else { ticking.is_tick };
                let is_met =
                    case.holds.among(&copies).inverted_if(check.kind != ClaimKind::Reachable);
                let is_due =
                    if check.is_assumed() { is_due } else { graph.and(is_due, !has_stopped) };
                graph.and(is_due, is_met)
            }));
            let any = cases.iter().fold(Term::FALSE, |any, &it| graph.or(any, it));
            if check.is_assumed() {
                system.constraint = graph.and(system.constraint, !any);
            }
            goals.checks.push(if check.is_assumed() { Term::FALSE } else { any });
            goals.cases.push(cases);
        }
        Ok(goals)
    }
}

impl System {
    /// Those that `terms` depend on, in any later step.
    pub(super) fn latches_behind(&self, terms: impl IntoIterator<Item = Term>) -> Vec<Latch> {
        let mut others = FxHashMap::from_iter(self.latches.iter().map(|it| (it.now.index(), *it)));
        let (mut open, mut behind) = (Vec::from_iter(terms), Vec::new());
        let mut is_seen = vec![false; self.graph.gates().len()];
        while let Some(index) = open.pop().map(Term::index) {
            if !std::mem::replace(&mut is_seen[index], true) {
                open.extend(self.graph.gates()[index].operands());
                open.extend(others.remove(&index).inspect(|&it| behind.push(it)).map(|it| it.next));
            }
        }
        behind
    }

    /// Whether `term` was true in any step before this one.
    pub fn ever_before(&mut self, term: Term) -> Term {
        if term == Term::FALSE {
            return term;
        }
        let now = sat::variable(&mut self.graph);
        self.latches.push(Latch { now, next: self.graph.or(now, term), start: Some(false) });
        now
    }
}

/// Makes latches that move once a tick.
pub(super) struct Memory<'a> {
    system: &'a mut System,
    is_tick: Term,
    /// By what they take, and how they start. A coil is its own wire of a tick ago, and a second
    /// latch for that would be one more thing to learn.
    known: FxHashMap<(Term, bool), Term>,
}

impl<'a> Memory<'a> {
    pub fn new(system: &'a mut System, is_tick: Term) -> Self {
        let coils = system.latches.iter().filter(|_| is_tick == Term::TRUE);
        let known = coils.filter_map(|it| Some(((it.next, it.start?), it.now))).collect();
        Self { system, is_tick, known }
    }

    fn add(&mut self, now: Term, next: Term, start: bool) {
        let next = self.system.graph.mux(self.is_tick, next, now);
        self.system.latches.push(Latch { now, next, start: Some(start) });
    }

    pub fn delayed(&mut self, term: Term, start: bool) -> Term {
        let opposite = || self.known.get(&(!term, !start)).map(|&it| !it);
        if let Some(known) = self.known.get(&(term, start)).copied().or_else(opposite) {
            return known;
        }
        let now = sat::variable(&mut self.system.graph);
        self.add(now, term, start);
        self.known.insert((term, start), now);
        now
    }

    pub fn held(&mut self, term: Term, ticks: u64) -> Term {
        if ticks <= LONGEST_TALLY {
            return (1..ticks).fold(term, |shorter, _| {
                let before = self.delayed(shorter, false);
                self.system.graph.and(term, before)
            });
        }
        let graph = &mut self.system.graph;
        let bits = Vec::from_iter((0..=(ticks - 1).ilog2()).map(|_| sat::variable(graph)));
        let count = Word::unsigned(bits.iter().copied());
        let is_short = count.is_less(graph, &Word::constant(ticks - 1));
        let more = count.plus(graph, &Word::unsigned([is_short]));
        for (bit, now) in bits.into_iter().enumerate() {
            let next = self.system.graph.and(term, more.bit(bit));
            self.add(now, next, false);
        }
        self.system.graph.and(term, !is_short)
    }
}
