//! Bounded search and k-induction in long strides, for systems that are mostly shift registers.
//!
//! There a few ticks are hundreds of steps. IC3 needs a frame for each, and to lengthen an induction
//! step by step takes as many questions, all but the last in vain. So this asks just two for each
//! length, and then makes it half as long again: whether a run from any state can first be bad in
//! its last tick, and whether a run from the start can be bad at all. Two noes are a proof, since
//! every longer run ends in one of the first kind. Each length has a fresh solver.
//!
//! Lengths are whole ticks, so "any state" is one at the start of a tick. That makes constants of
//! the latches that count its steps, and spares the solver all that hangs on them.
//!
//! What rests on the distant past takes [`check`], which is given a turn now and then.

use std::ops::Range;
use std::time::{Duration, Instant};

use relayc_runtime::logic::{Gate, Term};
use relayc_runtime::memory;
use rustc_hash::FxHashMap;

use super::system::Cone;
use super::{BYTES_A_GATE, Safety, System, Trace, check};
use crate::prove::MOST_GATES;
use crate::sat::{self, Clauses, Graph};

/// Of the ways in which a step can be bad, so many at most are asked about one by one.
const MOST_WAYS: usize = 64;
const LONGEST: usize = 1_000;
const CONFLICTS_A_TURN: u64 = 500;
/// To find a trace again whose length is known.
const CONFLICTS_TO_RETRACE: u64 = 50_000;
const FIRST_TURN: Duration = Duration::from_millis(100);

/// For a system whose tick has `period` steps, from a length of so many `ticks` on.
/// As [`check`], but the inputs of a trace are not simplified.
pub fn check_in_strides(
    system: &System,
    bad: Term,
    [period, ticks]: [usize; 2],
    deadline: Instant,
) -> Safety {
    let (cone, began) = (system.cone(bad), Instant::now());
    let mut rival = Rival { system, bad, deadline, began, turn: FIRST_TURN, steps: 0 };
    let mut unrolling = Unrolling::new(&cone, period);
    let safety = match unrolling.search(period, ticks, &mut rival) {
        Ok(Some(safety)) | Err(safety) => safety,
        Ok(None) => rival.run(deadline),
    };
    let Safety::Reached { trace, is_shortest } = safety else { return safety };
    // Which method came first depends on the machine, and the trace that is shown must not.
    let mut trace = unrolling.retrace(trace.0.len(), deadline).unwrap_or(trace);
    let first = system.run(&trace).position(|values| bad.among(&values));
    trace.0.truncate(first.map_or(0, |step| step + 1));
    assert!(system.leads_to(bad, &trace), "a trace leads to what is bad");
    Safety::Reached { trace, is_shortest }
}

/// The turns of [`check`], each four times as long as the last.
struct Rival<'a> {
    system: &'a System,
    bad: Term,
    began: Instant,
    deadline: Instant,
    turn: Duration,
    /// So many are known to be good.
    steps: u64,
}

impl Rival<'_> {
    fn run(&mut self, until: Instant) -> Safety {
        match check(self.system, self.bad, until.min(self.deadline)) {
            Safety::Unknown { steps } => {
                self.steps = self.steps.max(steps);
                Safety::Unknown { steps: self.steps }
            }
            answer => answer,
        }
    }

    /// Takes a turn if one is due, and all that is left once two thirds of the time are gone. An error is
    /// the final answer.
    fn interrupt(&mut self) -> Result<(), Safety> {
        let (now, spent) = (Instant::now(), self.began.elapsed());
        if now + spent / 2 >= self.deadline {
            return Err(self.run(self.deadline));
        } else if spent >= 5 * self.turn {
            match self.run(now + self.turn) {
                Safety::Unknown { .. } | Safety::Reached { is_shortest: false, .. } => {
                    self.turn *= 4
                }
                answer => return Err(answer),
            }
        }
        Ok(())
    }
}

/// The latches that are as at the start after every `period` steps. By ternary simulation, it drops
/// those that may not be, for as long as there are any.
fn recurring(cone: &Cone, period: usize) -> impl Iterator<Item = (Term, bool)> {
    let mut known = Vec::from_iter(cone.latches.iter().map(|it| it.start));
    let mut values = vec![None::<bool>; cone.gates.len()];
    let value = |values: &[Option<bool>], it: Term| values[it.index()].map(|level| it.apply(level));
    loop {
        let mut state = known.clone();
        for _ in 0..period {
            cone.latches.iter().zip(&state).for_each(|(it, &level)| values[it.now.index()] = level);
            for (index, gate) in cone.gates.iter().enumerate() {
                let is_known = |it: &Term| value(&values, *it).is_some();
                values[index] = match *gate {
                    Gate::Variable(_) => continue,
                    Gate::And(both) if both.iter().any(|&it| value(&values, it) == Some(false)) => {
                        Some(false)
                    }
                    _ if gate.operands().iter().all(is_known) => {
                        gate.evaluate(|it| values[it] == Some(true))
                    }
                    _ => None,
                };
            }
            state = cone.latches.iter().map(|it| value(&values, it.next)).collect();
        }
        let kept =
            Vec::from_iter(known.iter().zip(state).map(|(&it, after)| it.filter(|_| it == after)));
        if std::mem::replace(&mut known, kept) == known {
            return cone.latches.iter().zip(known).filter_map(|(it, level)| Some((it.now, level?)));
        }
    }
}

/// The steps from any state at the start of a tick.
struct Unrolling<'a> {
    cone: &'a Cone,
    graph: Graph,
    /// Each latch in the step after the last.
    state: FxHashMap<Term, Term>,
    /// For each variable, its step and what it stands for.
    choices: FxHashMap<Term, (usize, Term)>,
    /// Whether the constraint has held so far.
    counts: Term,
    /// For each step, whether it counts and whether it is bad.
    bads: Vec<[Term; 2]>,
    /// For each number of steps, whether one of them is bad.
    reached: Vec<Term>,
}

impl<'a> Unrolling<'a> {
    fn new(cone: &'a Cone, period: usize) -> Self {
        let (graph, choices) = Default::default();
        let state = recurring(cone, period).map(|(latch, level)| (latch, level.into())).collect();
        Self {
            cone,
            graph,
            state,
            choices,
            counts: Term::TRUE,
            bads: Vec::new(),
            reached: vec![Term::FALSE],
        }
    }

    /// `None` if it has no room to go on.
    fn search(
        &mut self,
        period: usize,
        ticks: usize,
        rival: &mut Rival,
    ) -> Result<Option<Safety>, Safety> {
        let (mut good, mut length) = (0, ticks.max(2) * period);
        while self.extend(length, rival.deadline) {
            let mut solver = Clauses::new(Some(rival.deadline));
            let is_inductive = self.is_inductive(&mut solver, length - period..length, rival)?;
            self.start(&mut solver);
            if self.ask(&mut solver, &[self.reached[length]], rival)? {
                return Ok(Some(self.shortest(&mut solver, good, length)));
            } else if is_inductive {
                return Ok(Some(Safety::Proved));
            }
            (good, length) = (length, (length + length / 2).next_multiple_of(period));
            rival.steps = rival.steps.max(good as u64);
        }
        Ok(None)
    }

    /// Whether there is room and time for so many steps.
    fn extend(&mut self, length: usize, deadline: Instant) -> bool {
        let Self { cone, graph, state, choices, counts, bads, reached } = self;
        let room = (memory::free() / BYTES_A_GATE).min(MOST_GATES as u64) as usize;
        if length > LONGEST || length.saturating_mul(cone.gates.len()) > room {
            return false;
        }
        for step in (reached.len() - 1..length).take_while(|_| Instant::now() < deadline) {
            let copies = graph.copy(&cone.gates, |graph, name| {
                state.get(&name.term()).copied().unwrap_or_else(|| {
                    let variable = sat::variable(graph);
                    choices.insert(variable, (step, name.term()));
                    variable
                })
            });
            state.extend(cone.latches.iter().map(|it| (it.now, it.next.among(&copies))));
            *counts = graph.and(*counts, cone.constraint.among(&copies));
            bads.push([*counts, cone.bad.among(&copies)]);
            let is_bad = graph.and(*counts, bads[step][1]);
            reached.push(graph.or(reached[step], is_bad));
        }
        reached.len() > length
    }

    /// Whether none of `steps` can be the first that is bad. The solver gets much further from one
    /// way of being bad than from a choice of many.
    fn is_inductive(
        &self,
        solver: &mut Clauses,
        steps: Range<usize>,
        rival: &mut Rival,
    ) -> Result<bool, Safety> {
        for step in steps {
            let [counts, bad] = self.bads[step];
            let (mut ways, mut splits) = (vec![bad], 1..MOST_WAYS);
            while let Some(way) = ways.pop() {
                if let Gate::And(both) = self.graph.gates()[way.index()]
                    && way.is_inverted()
                    && splits.next().is_some()
                {
                    ways.extend(both.map(|it| !it));
                } else if self.ask(solver, &[!self.reached[step], counts, way], rival)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn ask(&self, solver: &mut Clauses, terms: &[Term], rival: &mut Rival) -> Result<bool, Safety> {
        loop {
            rival.interrupt()?;
            if let Some(answer) = solver.decide(self.graph.gates(), terms, CONFLICTS_A_TURN) {
                return Ok(answer);
            }
        }
    }

    /// From now on, `solver` knows only the runs from the start.
    fn start(&self, solver: &mut Clauses) {
        let firsts = self.choices.iter().filter(|(_, (step, _))| *step == 0);
        let mut start = Vec::from_iter(
            firsts
                .filter_map(|(it, &(_, latch))| Some(it.inverted_if(!self.cone.at_start(latch)?))),
        );
        start.sort_unstable();
        start.into_iter().for_each(|term| solver.require(self.graph.gates(), &[term]));
    }

    /// After a yes for `bad` steps, where `good` are too few: halves the gap.
    fn shortest(&self, solver: &mut Clauses, mut good: usize, mut bad: usize) -> Safety {
        let mut trace = self.trace(solver, bad);
        while good + 1 < bad {
            let middle = good.midpoint(bad);
            match solver.decide(self.graph.gates(), &[self.reached[middle]], u64::MAX) {
                Some(true) => (trace, bad) = (self.trace(solver, middle), middle),
                Some(false) => good = middle,
                None => break,
            }
        }
        Safety::Reached { is_shortest: good + 1 == bad, trace: self.cone.in_whole(&trace) }
    }

    /// A trace of so many steps, by a search that has no past.
    fn retrace(&mut self, steps: usize, deadline: Instant) -> Option<Trace> {
        self.extend(steps, deadline).then_some(())?;
        let mut solver = Clauses::new(Some(deadline));
        self.start(&mut solver);
        let (gates, goal) = (self.graph.gates(), [self.reached[steps]]);
        solver.decide(gates, &goal, CONFLICTS_TO_RETRACE)?.then_some(())?;
        Some(self.cone.in_whole(&self.trace(&solver, steps)))
    }

    /// After a yes for so many steps. Unless no fewer will do, it may go on past the bad one.
    fn trace(&self, solver: &Clauses, steps: usize) -> Trace {
        let mut trace = Trace(vec![Default::default(); steps]);
        for &(step, variable) in solver.assignment().filter_map(|it| self.choices.get(&it)) {
            if step < steps && self.cone.at_start(variable).is_none() {
                trace.0[step].insert(variable);
            }
        }
        trace
    }
}
