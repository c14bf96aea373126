//! A circuit as a [`System`], in which a step is a tick.

use std::collections::BTreeMap;

use relayc_runtime::logic::{Logic, Term, TooTangled, Variable};
use relayc_runtime::{Circuit, Engine, Netlist, Pattern, Segment, SignalKind, Wire};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Latch, System, Trace};
use crate::sat;
use crate::word::Word;

/// A circuit within a system, from power-on, with each `in` and `inout` port free in every tick.
pub struct Ticking {
    /// Whether each wire of those ports is set.
    pub driven: BTreeMap<Wire, Term>,
    pub powered: FxHashMap<Segment, Term>,
    /// Where a tick has several steps, whether this is the one in which inputs change and wires are read.
    pub is_tick: Term,
}

/// For each tick, the wires that are set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stimulus(pub Vec<Vec<Wire>>);

impl Ticking {
    /// Only `wanted` segments and coils can be asked about.
    pub fn new(
        system: &mut System,
        netlist: &Netlist,
        wanted: &[Segment],
    ) -> Result<Self, TooTangled> {
        let ports = netlist.top_chip().ports().filter(|(_, port)| port.kind != SignalKind::Out);
        let wires = ports.flat_map(|(_, port)| port.wires.iter());
        let driven =
            BTreeMap::from_iter(wires.map(|wire| (wire, sat::variable(&mut system.graph))));
        let sets = Vec::from_iter(driven.iter().map(|(&wire, &set)| (netlist.segment(wire), set)));
        Ok(Self { driven, ..Self::driven_by(system, netlist.circuit(), &sets, wanted)? })
    }

    /// With no ports of its own: each of `sets` says when a segment is set.
    pub fn driven_by(
        system: &mut System,
        circuit: &Circuit,
        sets: &[(Segment, Term)],
        wanted: &[Segment],
    ) -> Result<Self, TooTangled> {
        let inputs = Vec::from_iter(sets.iter().map(|it| it.0));
        let wanted = [&circuit.coils, wanted].concat();
        let logic = Logic::new(circuit, &inputs, &wanted)?;
        let mut sources = FxHashMap::<Segment, Term>::default();
        for (segment, is_source) in sets.iter().copied().chain(clocks(system, circuit)) {
            let any = sources.entry(segment).or_default();
            *any = system.graph.or(*any, is_source);
        }
        let coils = circuit.coils.iter().map(|&coil| (coil, sat::variable(&mut system.graph)));
        let coils: FxHashMap<_, _> = coils.collect();
        let copies = system.graph.copy(&logic.gates, |_, variable| match variable {
            Variable::Coil(coil) => coils[&coil],
            Variable::Source(segment) => sources[&segment],
            Variable::Member => unreachable!("the logic has no tangles"),
        });
        let powered: FxHashMap<_, _> =
            wanted.into_iter().zip(logic.outputs.iter().map(|it| it.among(&copies))).collect();
        let presets = FxHashSet::from_iter(&circuit.presets);
        let latch = |coil| Latch {
            now: coils[coil],
            next: powered[coil],
            start: Some(presets.contains(coil)),
        };
        system.latches.extend(circuit.coils.iter().map(latch));
        Ok(Self { driven: BTreeMap::new(), powered, is_tick: Term::TRUE })
    }

    pub fn powered(&self, segment: Segment) -> Term {
        self.powered[&segment]
    }

    pub fn stimulus(&self, trace: &Trace) -> Stimulus {
        let set = |ones: &FxHashSet<_>| {
            self.driven.iter().filter(|it| ones.contains(it.1)).map(|it| *it.0).collect()
        };
        Stimulus(trace.0.iter().map(set).collect())
    }
}

impl Stimulus {
    /// Runs it on an `engine` that stands before tick 0, and calls `look` after each tick.
    pub fn replay(
        &self,
        netlist: &Netlist,
        engine: &mut dyn Engine,
        mut look: impl FnMut(&mut dyn Engine),
    ) {
        let ports = netlist.inputs();
        for wires in &self.0 {
            ports.iter().for_each(|&port| engine.set(port, false));
            wires.iter().for_each(|&wire| engine.set(netlist.segment(wire), true));
            engine.step();
            look(engine);
        }
    }
}

/// Whether each clock is high. Those of one period share a counter.
fn clocks(system: &mut System, circuit: &Circuit) -> Vec<(Segment, Term)> {
    let mut phases = FxHashMap::default();
    let mut is_high = |pattern: &Pattern| {
        let phase =
            phases.entry(pattern.period()).or_insert_with(|| counter(system, pattern.period()));
        let (graph, mut is_high) = (&mut system.graph, Term::FALSE);
        let (mut end, mut has_begun) = (0, Term::TRUE);
        for (high, length) in pattern.runs() {
            end += length;
            let is_over = !phase.is_less(graph, &Word::constant(end));
            let is_within = graph.and(has_begun, !is_over);
            is_high = if high { graph.or(is_high, is_within) } else { is_high };
            has_begun = is_over;
        }
        is_high
    };
    circuit.clocks.iter().map(|clock| (clock.output, is_high(&clock.pattern))).collect()
}

/// Counts the steps from 0, round and round.
fn counter(system: &mut System, period: u64) -> Word {
    let graph = &mut system.graph;
    let bits =
        Vec::from_iter((0..u64::BITS - (period - 1).leading_zeros()).map(|_| sat::variable(graph)));
    let count = Word::unsigned(bits.iter().copied());
    let (goes_on, more) = (
        count.is_less(graph, &Word::constant(period - 1)),
        count.plus(graph, &Word::constant(1u64)),
    );
    for (bit, &now) in bits.iter().enumerate() {
        system.latches.push(Latch {
            now,
            next: graph.and(goes_on, more.bit(bit)),
            start: Some(false),
        });
    }
    count
}
