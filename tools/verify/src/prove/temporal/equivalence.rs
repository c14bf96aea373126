//! Whether two circuits with memory give the same outputs, from power-on and under the same inputs.
//!
//! A circuit has *settled* in a tick in which no coil changes that its outputs depend on. To agree
//! whenever both have settled would say nothing of one that never does. So they must also agree once
//! steady inputs have left them restless for some time, which is made longer for as long as a run
//! shows that they do settle later. A circuit that has stopped at a hazard counts as settled, and
//! the kind of hazard as its only output.
//!
//! A strobe that is too short to settle would not be seen either. So where a clock moves before both
//! have settled, it is a difference if the outputs of one circuit move, and those of the other do not.

use std::time::Instant;

use itertools::Itertools;
use relayc_compiler::Fault;
use relayc_compiler::value::Integer;
use relayc_runtime::logic::Term;
use relayc_runtime::{EngineKind, Name, Netlist};
use rustc_hash::FxHashSet;

use super::Monitor;
use super::assumptions::{dead_end, impossible};
use super::latches::Memory;
use crate::hazard;
use crate::prove::equivalence::any_differ;
use crate::prove::{Obstacle, Pairing, Port};
use crate::safety::{self, Latch, Safety, System, Ticking, Trace};
use crate::sat;

/// The first time for which circuits may be restless, in ticks.
const FIRST_PATIENCE: u64 = 8;

/// When the outputs are the same. Each implies the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agreement {
    EveryTick,
    /// Whenever both have settled.
    Settled,
    /// The same, if the inputs change only after such a tick: what is called fundamental mode.
    InputsWait,
}

#[derive(Clone, Debug)]
pub enum Likeness {
    Equivalent(Agreement),
    Different(Divergence),
    /// There is no difference in so many ticks.
    Unknown {
        ticks: u64,
        obstacle: Obstacle,
    },
}

/// A run from power-on, in whose last tick the circuits differ.
#[derive(Clone, Debug)]
pub struct Divergence {
    /// For each tick, what each input is set to.
    pub inputs: Vec<Vec<(Name, Integer)>>,
    /// Those that differ, with the value in each circuit.
    pub outputs: Vec<(Name, [Integer; 2])>,
    /// The hazard at which each has stopped, if any.
    pub faults: [Option<Fault>; 2],
    /// Whether each has settled.
    pub at_rest: [bool; 2],
    /// They do agree if [the inputs wait](Agreement::InputsWait).
    pub is_hasty: bool,
}

/// Finds the strongest agreement that holds, if that is at least `wanted`. `monitors` have what each
/// circuit assumes, and it is an error if nothing satisfies both.
pub fn compare_runs(
    netlists: [&Netlist; 2],
    monitors: [&Monitor; 2],
    pairing: &Pairing,
    wanted: Agreement,
    deadline: Instant,
) -> Result<Likeness, Fault> {
    let mut miter = match Miter::new(netlists, monitors, pairing) {
        Ok(miter) => miter,
        Err(obstacle) => return Ok(Likeness::Unknown { ticks: 0, obstacle }),
    };
    if let Some(cause) = dead_end(&mut miter.system, deadline) {
        return Err(impossible(
            "both circuits",
            cause,
            monitors.into_iter().flat_map(|it| &it.checks),
        ));
    }
    // What is more than was wanted must leave time for the rest.
    let share = |agreement| {
        let now = Instant::now();
        if agreement == wanted {
            deadline
        } else {
            now + deadline.saturating_duration_since(now) / 2
        }
    };
    let mut safety = Safety::Proved;
    for agreement in [Agreement::EveryTick, Agreement::Settled, Agreement::InputsWait] {
        if agreement <= wanted {
            safety = miter.check(agreement, share(agreement));
            if safety == Safety::Proved {
                return Ok(Likeness::Equivalent(agreement));
            }
        }
    }
    let mut trace = match safety {
        Safety::Reached { trace, .. } => trace,
        Safety::Unknown { steps } => {
            return Ok(Likeness::Unknown { ticks: steps, obstacle: Obstacle::Time });
        }
        Safety::Proved => unreachable!("that was returned"),
    };
    // A difference that needs no haste is the more telling.
    let mut is_hasty = false;
    if wanted == Agreement::Settled {
        match miter.check(Agreement::InputsWait, share(Agreement::InputsWait)) {
            Safety::Reached { trace: patient, .. } => trace = patient,
            other => is_hasty = other == Safety::Proved,
        }
    }
    let last = miter.system.run(&trace).positions(|values| miter.differs.among(&values)).last();
    trace.0.truncate(last.expect("the outputs differ in some tick") + 1);
    Ok(Likeness::Different(miter.replay(&trace, is_hasty)))
}

/// Two circuits side by side, on the same inputs.
struct Miter<'a> {
    netlists: [&'a Netlist; 2],
    pairing: &'a Pairing,
    system: System,
    inputs: Vec<Term>,
    differs: Term,
    at_rest: [Term; 2],
    /// Both have just settled, after a pulse that only one of them gave.
    missed_pulse: Term,
    /// The inputs are as they were a tick ago.
    is_steady: Term,
}

impl<'a> Miter<'a> {
    fn new(
        netlists: [&'a Netlist; 2],
        monitors: [&Monitor; 2],
        pairing: &'a Pairing,
    ) -> Result<Self, Obstacle> {
        let mut system = System::default();
        let inputs = Vec::from_iter(
            Pairing::segments(&pairing.inputs, 0).iter().map(|_| sat::variable(&mut system.graph)),
        );
        let (mut shown, mut at_rest) = ([Vec::new(), Vec::new()], [Term::TRUE; 2]);
        let mut clocks = Vec::new();
        for (side, netlist) in netlists.into_iter().enumerate() {
            let (circuit, outputs) = (netlist.circuit(), Pairing::segments(&pairing.outputs, side));
            let sets = Pairing::segments(&pairing.inputs, side)
                .into_iter()
                .zip(inputs.iter().copied())
                .collect_vec();
            let alarms = Vec::from_iter(circuit.rails.iter().flat_map(|rails| rails.alarms()));
            let clocked = circuit.clocks.iter().map(|it| it.output).collect_vec();
            let wanted = [&outputs[..], &alarms, &clocked, &monitors[side].segments()].concat();
            let ticking = Ticking::driven_by(&mut system, circuit, &sets, &wanted)?;
            let coils = FxHashSet::from_iter(
                system.latches.iter().rev().take(circuit.coils.len()).map(|it| it.now),
            );
            let alarms =
                [0, 1].map(|kind| alarms.get(kind).map_or(Term::FALSE, |&it| ticking.powered(it)));
            let outputs = outputs.iter().map(|&it| ticking.powered(it)).collect_vec();
            let behind = system.latches_behind(outputs.iter().copied().chain(alarms));
            let read = FxHashSet::from_iter(behind.iter().map(|it| it.now));
            let is_read = |&clock: &Term| {
                system.latches_behind([clock]).iter().any(|it| read.contains(&it.now))
            };
            clocks.extend(clocked.iter().map(|&it| ticking.powered(it)).filter(is_read));
            let (stops, has_stopped) = stops(&mut system, alarms);
            let graph = &mut system.graph;
            let moves = any_differ(
                graph,
                behind.iter().filter(|it| coils.contains(&it.now)).map(|it| (it.now, it.next)),
            );
            at_rest[side] = graph.or(has_stopped, !moves);
            shown[side] =
                outputs.into_iter().map(|it| graph.and(it, !has_stopped)).chain(stops).collect();
            monitors[side].attach(&mut system, &ticking)?;
        }
        let both_rest = system.graph.and(at_rest[0], at_rest[1]);
        let missed_pulse = missed_pulse(&mut system, &clocks, &shown, both_rest);
        let [first, second] = shown;
        let differs = any_differ(&mut system.graph, first.into_iter().zip(second));
        let is_steady = !any_moves(&mut system, &inputs);
        Ok(Self { netlists, pairing, system, inputs, differs, at_rest, missed_pulse, is_steady })
    }

    fn check(&mut self, agreement: Agreement, deadline: Instant) -> Safety {
        if agreement == Agreement::EveryTick {
            return safety::check(&self.system, self.differs, deadline);
        }
        let (assumed, system) = (self.system.constraint, &mut self.system);
        let both_rest = system.graph.and(self.at_rest[0], self.at_rest[1]);
        if agreement == Agreement::InputsWait {
            let may_change = Memory::new(system, Term::TRUE).delayed(both_rest, true);
            let waits = system.graph.or(may_change, self.is_steady);
            system.constraint = system.graph.and(assumed, waits);
        }
        let rests_apart = system.graph.and(both_rest, self.differs);
        let rests_apart = system.graph.or(rests_apart, self.missed_pulse);
        let mut safety = safety::check(system, rests_apart, deadline);
        let (is_restless, mut patience) =
            (system.graph.and(self.is_steady, !both_rest), FIRST_PATIENCE);
        while safety == Safety::Proved {
            let is_overdue = Memory::new(&mut self.system, Term::TRUE).held(is_restless, patience);
            let strays = self.system.graph.and(is_overdue, self.differs);
            safety = safety::check(&self.system, strays, deadline);
            let Safety::Reached { trace, .. } = &safety else { break };
            match self.ticks_to_rest(trace, both_rest, deadline) {
                Ok(Some(ticks)) => {
                    (patience, safety) = ((patience + ticks).max(2 * patience), Safety::Proved)
                }
                Ok(None) => {}
                Err(_) => safety = Safety::Unknown { steps: trace.steps() - 1 },
            }
        }
        self.system.constraint = assumed;
        safety
    }

    /// How long after `trace` its last inputs bring both to rest, or `None` if they never do. That is
    /// so once a state comes back (Brent).
    fn ticks_to_rest(
        &self,
        trace: &Trace,
        both_rest: Term,
        deadline: Instant,
    ) -> Result<Option<u64>, Obstacle> {
        let (latches, mut longer) = (self.system.latches_behind([both_rest]), trace.clone());
        while Instant::now() < deadline {
            let last = longer.0.last().cloned().unwrap_or_default();
            longer.0.resize(2 * longer.0.len(), last);
            let mut kept = None;
            for (values, ticks) in self.system.run(&longer).skip(trace.0.len()).zip(1u64..) {
                let state = Some(latches.iter().map(|it| it.now.among(&values)).collect_vec());
                if both_rest.among(&values) {
                    return Ok(Some(ticks));
                } else if state == kept {
                    return Ok(None);
                } else if ticks.is_power_of_two() {
                    kept = state;
                }
            }
            relayc_runtime::memory::room_for(
                2 * longer.steps(),
                64 + 8 * self.inputs.len() as u64,
            )?;
        }
        Err(Obstacle::Time)
    }

    /// On the reference engine.
    fn replay(&self, trace: &Trace, is_hasty: bool) -> Divergence {
        let Self { pairing, netlists, .. } = self;
        let levels = Vec::from_iter(
            trace.0.iter().map(|ones| self.inputs.iter().map(|it| ones.contains(it)).collect_vec()),
        );
        let [(first, first_fault), (second, second_fault)] = [0, 1].map(|side| {
            let mut engine = EngineKind::Reference.start(netlists[side].circuit(), &[]);
            let inputs = Pairing::segments(&pairing.inputs, side);
            let fault = levels.iter().find_map(|levels| {
                inputs.iter().for_each(|&it| engine.set(it, false));
                inputs.iter().zip(levels).filter(|it| *it.1).for_each(|it| engine.set(*it.0, true));
                engine.step();
                hazard::of_last_tick(netlists[side], engine.as_mut())
            });
            let outputs = Pairing::segments(&pairing.outputs, side).into_iter();
            (Port::numbers(&pairing.outputs, outputs.map(|it| engine.powered(it))), fault)
        });
        let faults = [first_fault, second_fault];
        let pairs = first
            .into_iter()
            .zip(second)
            .filter(|(a, b)| a != b && faults.iter().all(Option::is_none));
        let outputs = pairs.map(|((name, a), (_, b))| (name, [a, b])).collect_vec();
        assert!(
            !outputs.is_empty() || faults.iter().any(Option::is_some),
            "the reference engine agrees with the formulas"
        );
        let last = self.system.run(trace).last().unwrap_or_default();
        let inputs =
            levels.into_iter().map(|it| Port::numbers(&pairing.inputs, it.into_iter())).collect();
        Divergence {
            inputs,
            outputs,
            faults,
            at_rest: self.at_rest.map(|it| it.among(&last)),
            is_hasty,
        }
    }
}

/// Whether any of `terms` differs from the tick before. They start off.
fn any_moves(system: &mut System, terms: &[Term]) -> Term {
    let mut memory = Memory::new(system, Term::TRUE);
    let pairs = terms.iter().map(|&it| (it, memory.delayed(it, false))).collect_vec();
    any_differ(&mut system.graph, pairs.into_iter())
}

/// See [`Miter::missed_pulse`]. It counts from the first time that both have settled.
fn missed_pulse(
    system: &mut System,
    clocks: &[Term],
    shown: &[Vec<Term>; 2],
    both_rest: Term,
) -> Term {
    if clocks.is_empty() {
        return Term::FALSE;
    }
    let [ticks, first, second] = [clocks, &shown[0], &shown[1]].map(|it| any_moves(system, it));
    let had_rested = Memory::new(system, Term::TRUE).delayed(both_rest, true);
    let (is_hurried, has_begun) =
        (system.graph.and(ticks, !had_rested), system.ever_before(both_rest));
    let [is_hurried, first, second] = [is_hurried, first, second].map(|event| {
        let (now, graph) = (sat::variable(&mut system.graph), &mut system.graph);
        let since_rest = graph.or(now, event);
        system.latches.push(Latch {
            now,
            next: graph.and(since_rest, !both_rest),
            start: Some(false),
        });
        since_rest
    });
    let only_one = system.graph.xor(first, second);
    [is_hurried, has_begun, only_one]
        .into_iter()
        .fold(both_rest, |all, it| system.graph.and(all, it))
}

/// Whether a run has stopped at a short circuit, whether at an undecidable tick, and whether at all.
fn stops(system: &mut System, [short, unsure]: [Term; 2]) -> ([Term; 2], Term) {
    let is_alarmed = system.graph.or(short, unsure);
    let had_stopped = system.ever_before(is_alarmed);
    let shorts_now = system.graph.and(short, !had_stopped);
    let had_shorted = system.ever_before(shorts_now);
    let graph = &mut system.graph;
    let (has_stopped, has_shorted) =
        (graph.or(had_stopped, is_alarmed), graph.or(had_shorted, shorts_now));
    ([has_shorted, graph.and(has_stopped, !has_shorted)], has_stopped)
}
