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
//! What rests on the distant past takes the other methods, whose share of the work grows to a half.

use std::ops::Range;
use std::time::Instant;

use relayc_runtime::logic::{Gate, Term};
use relayc_runtime::memory;
use rustc_hash::FxHashMap;

use super::portfolio::{Portfolio, UNROLLED, patience};
use super::system::Cone;
use super::{BYTES_A_GATE, Method, Safety, System, Trace};
use crate::prove::MOST_GATES;
use crate::sat::{self, Clauses, Graph};

/// Of the ways in which a step can be bad, so many at most are asked about one by one.
const MOST_WAYS: usize = 64;
const LONGEST: usize = 1_000;
const CONFLICTS_A_TURN: u64 = 500;
/// At least, to ask about a gate of the unrolling.
const WORK_A_GATE: u64 = 40;
/// Once the strides have done so much work, the other methods have done half as much.
const HEAD_START: u64 = 2_000_000_000;

/// For a system whose tick has `period` steps, from a length of so many `ticks` on.
/// As [`check`](super::check), but the inputs of a trace are not simplified.
pub fn check_in_strides(
    system: &System,
    bad: Term,
    [period, ticks]: [usize; 2],
    deadline: Instant,
) -> Safety {
    let cone = system.cone(bad);
    let mut rival = Rival::new(&cone, u64::MAX, deadline);
    let mut unrolling = Unrolling::new(&cone, period);
    let safety = match unrolling.search(period, ticks, &mut rival) {
        Ok(Outcome::Proved) => Safety::Proved,
        Ok(Outcome::Bad(mut solver, length)) => unrolling.shortest(&mut solver, length, &mut rival),
        Ok(Outcome::NoRoom) => rival.run(u64::MAX),
        Err(safety) => safety,
    };
    system.answer(bad, safety, |trace| cone.in_whole(&trace))
}

/// The same where only a proof is of use, and within so much work. An error is how many steps are
/// known to be good.
pub fn prove_in_strides(
    system: &System,
    bad: Term,
    [period, ticks]: [usize; 2],
    (most_work, deadline): (u64, Instant),
) -> Result<(), u64> {
    let cone = system.cone(bad);
    let mut rival = Rival::new(&cone, most_work, deadline);
    rival.portfolio.shortens = false;
    let is_proved = match Unrolling::new(&cone, period).search(period, ticks, &mut rival) {
        Ok(Outcome::Proved) => true,
        Ok(Outcome::Bad(..)) => false,
        Ok(Outcome::NoRoom) => most_work == u64::MAX && rival.run(most_work) == Safety::Proved,
        Err(safety) => safety == Safety::Proved,
    };
    if is_proved { Ok(()) } else { Err(rival.steps.max(rival.portfolio.steps)) }
}

enum Outcome {
    Proved,
    /// The solver has just found a run of so many steps.
    Bad(Box<Clauses>, usize),
    NoRoom,
}

struct Rival<'a> {
    portfolio: Portfolio<'a>,
    deadline: Instant,
    /// That of the strides.
    work: u64,
    most_work: u64,
    /// So many are known to be good.
    steps: u64,
}

impl<'a> Rival<'a> {
    fn new(cone: &'a Cone, most_work: u64, deadline: Instant) -> Self {
        let portfolio = Portfolio::new(&Method::ALL, cone, deadline);
        Self { portfolio, deadline, work: 0, most_work, steps: 0 }
    }

    fn run(&mut self, most_work: u64) -> Safety {
        match self.portfolio.run(most_work, |_| {}) {
            Safety::Unknown { steps } => Safety::Unknown { steps: steps.max(self.steps) },
            Safety::Reached { trace, is_shortest } => Safety::Reached {
                is_shortest: is_shortest || trace.steps() <= self.steps + 1,
                trace,
            },
            Safety::Proved => Safety::Proved,
        }
    }

    /// Catches up with its share. An error is the final answer.
    fn interrupt(&mut self) -> Result<(), Safety> {
        let share = u128::from(self.work).pow(2) / u128::from(self.work + HEAD_START);
        match self.run(share as u64) {
            Safety::Unknown { .. }
                if self.work < self.most_work && Instant::now() < self.deadline =>
            {
                Ok(())
            }
            answer => Err(answer),
        }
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

    fn search(
        &mut self,
        period: usize,
        ticks: usize,
        rival: &mut Rival,
    ) -> Result<Outcome, Safety> {
        let mut length = ticks.max(2) * period;
        while self.extend(length, rival) {
            let mut solver = Clauses::merging(rival.deadline);
            let is_inductive = self.is_inductive(&mut solver, length - period..length, rival)?;
            self.start(&mut solver);
            if self.ask(&mut solver, &[self.reached[length]], rival)? {
                return Ok(Outcome::Bad(Box::new(solver), length));
            } else if is_inductive {
                return Ok(Outcome::Proved);
            }
            rival.steps = length as u64;
            length = (length + length / 2).next_multiple_of(period);
        }
        Ok(Outcome::NoRoom)
    }

    /// Whether there is room and time for so many steps.
    fn extend(&mut self, length: usize, rival: &Rival) -> bool {
        let Self { cone, graph, state, choices, counts, bads, reached } = self;
        let room = (memory::free() / BYTES_A_GATE).min(MOST_GATES as u64);
        let room = room.min(rival.most_work.saturating_sub(rival.work) / WORK_A_GATE) as usize;
        if length > LONGEST || length.saturating_mul(cone.gates.len()) > room {
            return false;
        }
        for step in (reached.len() - 1..length).take_while(|_| Instant::now() < rival.deadline) {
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
            if let Some(answer) = self.turn(solver, terms, &mut rival.work) {
                return Ok(answer);
            }
        }
    }

    fn turn(&self, solver: &mut Clauses, terms: &[Term], work: &mut u64) -> Option<bool> {
        let before = solver.work();
        let answer = solver.decide(self.graph.gates(), terms, CONFLICTS_A_TURN);
        *work += (solver.work() - before) * UNROLLED;
        answer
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

    /// After a yes for `bad` steps: halves the gap to those that are known to be good.
    fn shortest(&self, solver: &mut Clauses, mut bad: usize, rival: &mut Rival) -> Safety {
        let (mut trace, most_work) = (self.trace(solver, bad), patience(rival.work));
        let mut good = rival.steps.max(rival.portfolio.steps) as usize;
        while good + 1 < bad && rival.work < most_work && Instant::now() < rival.deadline {
            let middle = good.midpoint(bad);
            match self.turn(solver, &[self.reached[middle]], &mut rival.work) {
                Some(true) => (trace, bad) = (self.trace(solver, middle), middle),
                Some(false) => good = middle,
                None => {}
            }
        }
        Safety::Reached { is_shortest: good + 1 == bad, trace }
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
