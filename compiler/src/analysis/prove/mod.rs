//! Proving specs, and that two circuits are equivalent.

mod clocks;
mod equation;
mod equivalence;
mod ports;
mod promises;
mod symbolic;
mod test_text;
mod word;

use std::time::Instant;

use relayc_runtime::logic::{Graph, Term, TooTangled};
use relayc_runtime::{Netlist, Segment, SignalKind};
use rustc_hash::{FxHashMap, FxHashSet};

pub use equivalence::{Comparison, Memory, Witness, compare};
pub use ports::{Pairing, Port};
pub use promises::promising_chips;

use super::sat::{self, Answer, Formula};
use super::unroll::{Leaf, Unroller};
use crate::Spec;
use crate::value::Integer;
use clocks::Clocks;
use test_text::wires_text;

/// About a gigabyte, once the solver has them.
pub const MOST_GATES: usize = 4_000_000;

#[derive(Clone, Debug)]
pub enum Verdict {
    Proved,
    Refuted(Counterexample),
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
    pub coils: Vec<(Segment, bool)>,
    /// The value of each `in` port.
    pub inputs: Vec<(String, Integer)>,
    /// What the wires of the equation then hold, each as the equation has it.
    pub readings: Vec<(String, Integer)>,
}

/// Checks a spec of the top chip, for all inputs, start states and clock phases. As the start is
/// any state, what holds after some delay holds after every longer one.
pub fn prove(netlist: &Netlist, spec: &Spec, deadline: Instant) -> Verdict {
    let verdict = Prover::new(netlist, spec).and_then(|mut prover| {
        // A long delay round a loop is costly to lay out, and a shorter one often holds as well.
        let settles = prover.read.iter().all(|&it| prover.unroller.settling_tick(it).is_some());
        let mut delay = if settles { spec.delay } else { spec.delay.min(64) };
        loop {
            match prover.refute(delay, deadline)? {
                None => return Ok(Verdict::Proved),
                Some(counterexample) if delay == spec.delay => {
                    return Ok(Verdict::Refuted(counterexample));
                }
                Some(_) => delay = spec.delay.min(delay.saturating_mul(4)),
            }
        }
    });
    verdict.unwrap_or_else(Verdict::Unknown)
}

struct Prover<'a> {
    netlist: &'a Netlist,
    spec: &'a Spec,
    graph: Graph,
    clocks: Clocks<'a>,
    unroller: Unroller,
    /// The segments in the equation.
    read: Vec<Segment>,
    /// Each `in` port, with the variables of its bits.
    ports: Vec<(String, Vec<Term>)>,
    /// Whether a segment is set.
    sets: FxHashMap<Segment, Term>,
}

impl<'a> Prover<'a> {
    fn new(netlist: &'a Netlist, spec: &'a Spec) -> Result<Self, Obstacle> {
        let mut graph = Graph::default();
        let clocks = Clocks::new(&mut graph, netlist.circuit());
        let (mut ports, mut sets, mut inputs) = (Vec::new(), FxHashMap::default(), Vec::new());
        for (name, port) in netlist.top_chip().ports().filter(|(_, it)| it.kind == SignalKind::In) {
            let segments = netlist.segments(&port.wires);
            let bits = segments
                .iter()
                .map(|&it| *sets.entry(it).or_insert_with(|| sat::variable(&mut graph)));
            ports.push((name.to_string(), bits.collect()));
            inputs.extend(segments);
        }
        let read: Vec<_> =
            equation::buses(&spec.equation).iter().flat_map(|bus| netlist.segments(bus)).collect();
        let mut unroller = Unroller::new(netlist.circuit(), &inputs, &read)?;
        let mut steady = sets.clone();
        steady.retain(|&segment, _| !clocks.drives(segment));
        unroller.hold(&mut graph, &steady);
        Ok(Self { netlist, spec, graph, clocks, unroller, read, ports, sets })
    }

    fn refute(
        &mut self,
        delay: u64,
        deadline: Instant,
    ) -> Result<Option<Counterexample>, Obstacle> {
        let Self { netlist, spec, graph, clocks, .. } = self;
        let plan = self.unroller.plan(&self.read, delay, MOST_GATES).ok_or(Obstacle::TooLarge)?;
        let (mut starts, mut is_too_large) = (Vec::new(), false);
        let values = plan.build(graph, |graph, leaf| match leaf {
            Leaf::Start(coil) => {
                starts.push((coil, sat::variable(graph)));
                starts[starts.len() - 1].1
            }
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
        let values: FxHashMap<_, _> = self.read.iter().copied().zip(values).collect();
        let wire = |wire| values[&netlist.segment(wire)];
        let holds = equation::holds(graph, &spec.equation, &wire)?;
        let formula = Formula::new(graph, !holds);
        let Some(mut model) = decide(&formula, deadline)? else { return Ok(None) };

        // The most telling failure is one from power-on, with few inputs set.
        let presets: FxHashSet<_> = netlist.circuit().presets.iter().collect();
        let at_power_on = starts.iter().map(|(coil, variable)| (*variable, presets.contains(coil)));
        let zeros = |bits: &[Term]| bits.iter().map(|&bit| (bit, false)).collect::<Vec<_>>();
        let inputs: Vec<_> = self.sets.values().copied().collect();
        for usual in [at_power_on.collect(), zeros(&clocks.start), zeros(&inputs)] {
            formula.simplify(&mut model, &usual);
        }
        let (tick, is_read, value) =
            (clocks.start_in(&model), formula.reads(), model.values(graph));
        starts.retain(|&(coil, it)| {
            is_read(it) && (tick > 0 || model.has(it) != presets.contains(&coil))
        });
        starts.sort_unstable();
        let number = |bits: &[Term]| Integer::from_bits(bits.iter().map(|&bit| value(bit)));
        let mut seen = FxHashSet::default();
        let readings = equation::buses(&spec.equation).into_iter().map(|bus| {
            (wires_text(netlist, bus), number(&bus.iter().map(wire).collect::<Vec<_>>()))
        });
        Ok(Some(Counterexample {
            tick,
            coils: starts.iter().map(|&(coil, variable)| (coil, model.has(variable))).collect(),
            inputs: self.ports.iter().map(|(name, bits)| (name.clone(), number(bits))).collect(),
            readings: readings.filter(|(name, _)| seen.insert(name.clone())).collect(),
        }))
    }
}

fn decide(formula: &Formula, deadline: Instant) -> Result<Option<sat::Model>, Obstacle> {
    match formula.solve(deadline) {
        Answer::Never => Ok(None),
        Answer::When(model) => Ok(Some(model)),
        Answer::Unknown => Err(Obstacle::Time),
    }
}
