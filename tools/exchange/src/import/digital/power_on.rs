//! How a circuit starts. Digital moves its gates and relays one by one until all rest, which breaks
//! every tie. Here all move at once, so a latch may buzz or catch a glitch, and contacts may
//! short the rails. Presets mend that.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use relayc_runtime::logic::{Gate, Logic, Term, Variable, simulate};
use relayc_runtime::{Netlist, Segment};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::chip::{Chip, driven, segments};

/// After so many, Digital takes a circuit to oscillate.
const ROUNDS: usize = 1_100;

/// The wires to preset to 1. There are none if the circuit comes to the same rest without and meets
/// no hazard on the way, or if it has no rest.
pub fn presets(netlist: &Netlist, top: &Chip) -> Vec<String> {
    let on = top.settable().flat_map(|port| {
        let bits = segments(netlist, &netlist.top(), &port.name).into_iter().enumerate();
        bits.filter(|(bit, _)| port.start() >> bit & 1 == 1).map(|(_, segment)| segment)
    });
    let twins = top.inputs.iter().filter(|port| top.has_ground && port.default.is_some());
    let twins = twins.flat_map(|port| segments(netlist, &netlist.top(), &driven(&port.name)));
    let (circuit, on) = (netlist.circuit(), on.chain(twins).collect_vec());
    let alarms = circuit.rails.iter().flat_map(|rails| rails.alarms());
    let wanted = circuit.coils.iter().copied().chain(alarms).collect_vec();
    let Ok(mut logic) = Logic::new(circuit, &on, &wanted) else { return Vec::new() };
    let alarms = logic.outputs.split_off(circuit.coils.len());
    let feeds: FxHashMap<_, _> = circuit.coils.iter().copied().zip(logic.outputs).collect();
    let coils = logic.gates.iter().enumerate().filter_map(|(gate, it)| match it.variable()? {
        Variable::Coil(segment) => Some(Coil { segment, gate, feed: feeds[&segment] }),
        _ => None,
    });
    let mut coils = coils.collect_vec();

    let mut graph = DiGraph::<(), (), usize>::default();
    logic.gates.iter().for_each(|_| _ = graph.add_node(()));
    let mut readers = vec![Vec::new(); logic.gates.len()];
    for (index, gate) in logic.gates.iter().enumerate() {
        gate.operands().iter().for_each(|operand| readers[operand.index()].push(index));
        graph.extend_with_edges(gate.operands().iter().map(|operand| (index, operand.index())));
    }
    graph.extend_with_edges(coils.iter().map(|coil| (coil.gate, coil.feed.index())));
    let components = kosaraju_scc(&graph);
    if components.len() == logic.gates.len() && alarms.is_empty() {
        return Vec::new();
    }
    // Of Digital's orders, the one that moves a coil after all that feed it makes no glitches.
    let ranks: FxHashMap<_, _> =
        components.iter().flatten().map(|it| it.index()).zip(0..).collect();
    coils.sort_by_key(|coil| ranks[&coil.gate]);

    let values = simulate(&logic.gates, |variable| matches!(variable, Variable::Source(_)));
    let start = State { gates: &logic.gates, readers: &readers, values };
    match start.clone().one_by_one(&coils) {
        Some(rest) if start.all_at_once(&coils, &alarms).as_ref() != Some(&rest) => {
            let pulled = coils.iter().filter(|coil| rest[coil.gate]).map(|coil| coil.segment);
            let pulled =
                pulled.filter(|&segment| segment != Segment::POWER).sorted_unstable().collect_vec();
            netlist.segment_paths(&pulled).into_iter().flatten().collect()
        }
        _ => Vec::new(),
    }
}

struct Coil {
    segment: Segment,
    /// The one that says whether it is pulled in.
    gate: usize,
    feed: Term,
}

#[derive(Clone)]
struct State<'a> {
    gates: &'a [Gate<Variable>],
    readers: &'a [Vec<usize>],
    values: Vec<bool>,
}

impl State<'_> {
    /// The values at rest. After the first round the order is shuffled, lest a cycle go on for ever.
    fn one_by_one(mut self, coils: &[Coil]) -> Option<Vec<bool>> {
        let mut due = coils.iter().collect_vec();
        for round in 0..ROUNDS {
            for coil in due {
                if self.is_due(coil) {
                    self.flip([coil.gate]);
                }
            }
            due = coils.iter().filter(|coil| self.is_due(coil)).collect();
            if due.is_empty() {
                return Some(self.values);
            }
            due.sort_by_key(|coil| FxBuildHasher.hash_one((round, coil.gate)));
        }
        None
    }

    fn all_at_once(mut self, coils: &[Coil], alarms: &[Term]) -> Option<Vec<bool>> {
        let mut seen = FxHashSet::default();
        while seen.len() < ROUNDS && seen.insert(FxBuildHasher.hash_one(&self.values)) {
            if alarms.iter().any(|alarm| alarm.apply(self.values[alarm.index()])) {
                return None;
            }
            let due = coils.iter().filter(|coil| self.is_due(coil)).map(|coil| coil.gate);
            match due.collect_vec() {
                due if due.is_empty() => return Some(self.values),
                due => self.flip(due),
            }
        }
        None
    }

    fn is_due(&self, coil: &Coil) -> bool {
        self.values[coil.gate] != coil.feed.apply(self.values[coil.feed.index()])
    }

    fn flip(&mut self, coils: impl IntoIterator<Item = usize>) {
        let mut stale = BTreeSet::from_iter(coils);
        while let Some(gate) = stale.pop_first() {
            let value = self.gates[gate].evaluate(|operand| self.values[operand]);
            if value != Some(self.values[gate]) {
                self.values[gate] ^= true;
                stale.extend(&self.readers[gate]);
            }
        }
    }
}
