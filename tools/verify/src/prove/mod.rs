//! Proving specs, that no short circuit closes, and that two circuits are equivalent.

mod clocks;
mod equation;
mod equivalence;
mod flow;
mod hazards;
mod ports;
mod promises;
mod starts;
mod symbolic;
pub mod temporal;
mod test_text;
mod warnings;

use std::collections::BTreeMap;
use std::time::Instant;

use itertools::Itertools;
use relayc_compiler::value::Integer;
use relayc_compiler::{Aspect, Reading, Spec};
use relayc_runtime::logic::{Term, TooTangled};
use relayc_runtime::{Bus, Engine, EngineKind, Name, Netlist, Segment, SignalKind, Wire, memory};
use rustc_hash::{FxHashMap, FxHashSet};

use super::sat::{self, Answer, Formula, Graph};
use super::unroll::{Leaf, Unroller};
use clocks::Clocks;
use starts::Starts;
use test_text::reading_text;

pub use equivalence::{Comparison, compare};
pub use hazards::{Incident, Soundness, find_hazard, find_hazard_under};
pub use ports::{OneWay, Pairing, Port};
pub use promises::{has_ground, outer_chips, promising_chips};
pub use warnings::hazard_warnings;

pub const MOST_GATES: usize = 4_000_000;
/// Once the solver has it.
const BYTES_A_GATE: u64 = 512;
/// With timed relays, the longest delay that is tried before the spec's own.
const LONGEST_TRIAL: u64 = 1_024;

#[derive(Clone, Debug)]
pub enum Verdict {
    Proved,
    Refuted(Counterexample),
    /// The premise can never hold, so the spec promises nothing.
    Vacuous,
    Unknown(Obstacle),
}

/// Why there is no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Obstacle {
    #[error("the time ran out")]
    Time,
    #[error("its formula would pass the limit of {MOST_GATES} gates")]
    TooLarge,
    #[error(transparent)]
    Memory(#[from] memory::Shortage),
    #[error(transparent)]
    TooTangled(#[from] TooTangled),
    #[error(
        "a value has no fixed width where it needs one; give it one with a slice, as in `(a + b)[0..8]`"
    )]
    NoWidth,
}

/// A start from which the equation is false after the spec's delay.
#[derive(Clone, Debug)]
pub struct Counterexample {
    /// The tick from which the inputs are applied. It is 0 unless a clock's phase matters.
    pub tick: u64,
    /// The coils to preset just before that tick. It is empty if the state at power-on will do.
    /// A timed relay's state is there whole or not at all.
    pub coils: Vec<(Segment, bool)>,
    /// What each `in` and `inout` port is set to.
    pub inputs: Vec<(String, Integer)>,
    /// What the wires of the spec then hold, each as the spec has it.
    pub readings: Vec<(String, Integer)>,
    /// The wires of the ports that are set.
    driven: FxHashSet<Wire>,
}

impl Counterexample {
    /// An engine that stands where the inputs have just been applied.
    pub fn start(&self, netlist: &Netlist) -> Box<dyn Engine> {
        let mut engine = EngineKind::Fast.start(netlist.circuit(), &netlist.inputs());
        engine.run(self.tick);
        self.coils.iter().for_each(|&(coil, level)| engine.preset(coil, level));
        self.driven.iter().for_each(|&wire| engine.set(netlist.segment(wire), true));
        engine
    }
}

/// Checks a spec of the top chip, for all start states and clock phases, and for all that can be
/// set through its `in` and `inout` ports.
pub fn prove(netlist: &Netlist, spec: &Spec, deadline: Instant) -> Verdict {
    let verdict = Prover::new(netlist, spec, deadline).and_then(|mut prover| {
        if let Some(counterexample) = prover.find(Goal::Breach)? {
            return Ok(Verdict::Refuted(counterexample));
        }
        let is_vacuous = spec.premise.is_some() && prover.find(Goal::Premise)?.is_none();
        Ok(if is_vacuous { Verdict::Vacuous } else { Verdict::Proved })
    });
    verdict.unwrap_or_else(Verdict::Unknown)
}

/// The case that is looked for.
#[derive(Clone, Copy, PartialEq)]
enum Goal {
    /// The premise holds.
    Premise,
    /// The premise holds, and the equation does not.
    Breach,
}

struct Prover<'a> {
    netlist: &'a Netlist,
    spec: &'a Spec,
    deadline: Instant,
    graph: Graph,
    clocks: Clocks<'a>,
    unroller: Unroller,
    /// A variable for each wire of a port that can be set.
    driven: BTreeMap<Wire, Term>,
    /// Whether a segment is set, through any of its wires.
    sets: FxHashMap<Segment, Term>,
}

impl<'a> Prover<'a> {
    fn new(netlist: &'a Netlist, spec: &'a Spec, deadline: Instant) -> Result<Self, Obstacle> {
        let mut graph = Graph::default();
        let clocks = Clocks::new(&mut graph, netlist.circuit());
        let (mut driven, mut sets) = (BTreeMap::new(), FxHashMap::default());
        for wire in free_ports(netlist).flat_map(|(_, wires)| wires.iter()) {
            let variable = *driven.entry(wire).or_insert_with(|| sat::variable(&mut graph));
            let set = sets.entry(netlist.segment(wire)).or_default();
            *set = graph.or(*set, variable);
        }
        let read = powered(netlist, spec.readings()).into_iter().map(|it| it.0).collect_vec();
        let mut unroller = Unroller::new(netlist.circuit(), &netlist.inputs(), &read)?;
        let mut steady = sets.clone();
        steady.retain(|&segment, _| !clocks.drives(segment));
        unroller.hold(&mut graph, &steady);
        Ok(Self { netlist, spec, deadline, graph, clocks, unroller, driven, sets })
    }

    /// A case after the spec's delay. As the start is any state, what cannot happen after some
    /// delay cannot after any longer one. A long delay round a loop is costly to lay out, so
    /// shorter ones are tried first.
    fn find(&mut self, goal: Goal) -> Result<Option<Counterexample>, Obstacle> {
        let spec = self.spec;
        let equation = (goal == Goal::Breach).then_some(&spec.equation);
        let readings = equation.into_iter().chain(&spec.premise).flat_map(|it| it.readings());
        let readings = readings.collect_vec();
        let read = powered(self.netlist, readings.iter().copied());
        let has_timers = self.netlist.circuit().timed().next().is_some();
        let settles = read.iter().all(|&(it, _)| {
            self.unroller.settling_tick(it).is_some_and(|tick| tick <= spec.delay || !has_timers)
        });
        let mut delay = if settles { spec.delay } else { spec.delay.min(64).max(spec.reach()) };
        loop {
            match self.find_after(delay, goal, &readings)? {
                // A timed relay is cheap to lay out for all of its wait, or else for little of it.
                Some(_) if delay < spec.delay && has_timers && delay >= LONGEST_TRIAL => {
                    delay = spec.delay
                }
                Some(_) if delay < spec.delay => delay = spec.delay.min(delay.saturating_mul(4)),
                found => return Ok(found),
            }
        }
    }

    fn find_after(
        &mut self,
        delay: u64,
        goal: Goal,
        readings: &[&Reading],
    ) -> Result<Option<Counterexample>, Obstacle> {
        let Self { netlist, spec, graph, clocks, driven, .. } = self;
        let read = powered(netlist, readings.iter().copied());
        let wanted = read.iter().map(|&(segment, ago)| (segment, delay - ago));
        let plan = self.unroller.plan(wanted, MOST_GATES).ok_or(Obstacle::TooLarge)?;
        let (mut starts, mut is_too_large) = (Starts::default(), false);
        let values = plan.build(graph, |graph, leaf| match leaf {
            Leaf::Start(coil) => starts.of(graph, coil),
            Leaf::Source(..) if graph.gates().len() > MOST_GATES => {
                is_too_large = true;
                Term::FALSE
            }
            Leaf::Source(segment, tick) => {
                let is_high = clocks.is_high(graph, segment, tick);
                graph.or(is_high, self.sets.get(&segment).copied().unwrap_or_default())
            }
        });
        if is_too_large {
            return Err(Obstacle::TooLarge);
        }
        let values: FxHashMap<_, _> = read.into_iter().zip(values).collect();
        let bits = |Reading { bus, aspect }: &Reading| {
            let bits = bus.iter().map(|wire| match *aspect {
                Aspect::Powered { ago } => values[&(netlist.segment(wire), ago)],
                Aspect::Driven { .. } => driven[&wire],
            });
            bits.collect_vec()
        };
        let premise =
            spec.premise.as_ref().map(|premise| equation::holds(graph, premise, &mut &bits));
        let mut case = premise.unwrap_or(Ok(Term::TRUE))?;
        if goal == Goal::Breach {
            let holds = equation::holds(graph, &spec.equation, &mut &bits)?;
            case = graph.and(case, !holds);
        }
        let is_possible = starts.are_possible(graph, netlist.circuit());
        case = graph.and(case, is_possible);
        let formula = Formula::new(graph, case);
        let Some(mut model) = decide(&formula, self.deadline)? else { return Ok(None) };

        // The most telling failure is one from power-on, with few inputs set.
        let presets: FxHashSet<_> = netlist.circuit().presets.iter().collect();
        let at_power_on = starts.iter().map(|(coil, variable)| (variable, presets.contains(&coil)));
        let zeros = |bits: &[Term]| bits.iter().map(|&bit| (bit, false)).collect_vec();
        let inputs = driven.values().copied().collect_vec();
        for usual in [at_power_on.collect(), zeros(&clocks.start), zeros(&inputs)] {
            formula.simplify(&mut model, &usual);
        }
        let (tick, is_read, value) =
            (clocks.start_in(&model), formula.reads(), model.values(graph));
        let starts = starts.to_preset(netlist.circuit(), |coil, it| {
            is_read(it) && (tick > 0 || model.has(it) != presets.contains(&coil))
        });
        let number = |it: &Reading| Integer::from_bits(bits(it).into_iter().map(&value));
        let inputs = free_ports(netlist).map(|(name, wires)| {
            (
                name.to_string(),
                number(&Reading { bus: wires.clone(), aspect: Aspect::Driven { ago: 0 } }),
            )
        });
        let readings = readings.iter().map(|it| (reading_text(netlist, it), number(it)));
        Ok(Some(Counterexample {
            tick,
            coils: starts.iter().map(|&(coil, variable)| (coil, model.has(variable))).collect(),
            inputs: inputs.collect(),
            readings: readings.unique_by(|(name, _)| name.clone()).collect(),
            driven: driven.iter().filter(|it| model.has(*it.1)).map(|it| *it.0).collect(),
        }))
    }
}

/// The ports that the outside may feed.
pub fn free_ports(netlist: &Netlist) -> impl Iterator<Item = (Name, &Bus)> {
    let ports = netlist.top_chip().ports().filter(|(_, port)| port.kind != SignalKind::Out);
    ports.map(|(name, port)| (name, &port.wires))
}

fn free_wires(netlist: &Netlist) -> Bus {
    free_ports(netlist).flat_map(|(_, wires)| wires.iter()).collect()
}

/// The segments whose power is read, each with how many ticks ago.
fn powered<'a>(netlist: &Netlist, all: impl Iterator<Item = &'a Reading>) -> Vec<(Segment, u64)> {
    let mut read = Vec::new();
    for Reading { bus, aspect } in all {
        if let Aspect::Powered { ago } = *aspect {
            read.extend(bus.iter().map(|wire| (netlist.segment(wire), ago)));
        }
    }
    read
}

fn decide(formula: &Formula, deadline: Instant) -> Result<Option<sat::Model>, Obstacle> {
    memory::room_for(formula.size() as u64, BYTES_A_GATE)?;
    match formula.solve(deadline) {
        Answer::Never => Ok(None),
        Answer::When(model) => Ok(Some(model)),
        Answer::Unknown => Err(Obstacle::Time),
    }
}
