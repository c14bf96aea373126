//! Cutting a model into clock domains. Every cut is exact, so where it goes is heuristic.
//!
//! A coil is a register of the clock that reaches it soonest, if it holds itself or copies one that
//! does, or if the clock feeds it or moves one of its contacts and it reads no coil of another clock.
//!
//! A domain is the registers of a clock, and all that they read as far back as the
//! registers of other clocks, which are its *crossings*. Logic that two domains read is in both.
//!
//! A register may also feed another domain through contacts alone, as a word does through a
//! multiplexer. That domain would read both of its latches and its clock, which change all through a
//! period. So it ends at the register's formula instead, which is an [early](Wire::is_early) wire.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use num_integer::Integer;

use super::MOST_GROUPS;
use super::border::Wire;
use crate::engine::fast::machine::{Machine, Origin};
use crate::engine::fast::model::Model;
use crate::logic::{Gate, Graph, Term, prune};
use crate::{Circuit, Segment};

/// A way through a register counts as so many relays, so a gated clock is nearer than any data.
const THROUGH_A_REGISTER: u64 = 1 << 16;

/// The bit after those of the domains. A group has at most two.
const SOURCES: u32 = 1 << (2 * MOST_GROUPS);

pub struct Piece {
    /// Its last sources are the crossings, under numbers that no segment has.
    pub model: Model,
    /// For each of those, the piece that has the wire, and the wire.
    pub crossings: Vec<(usize, Wire)>,
}

/// The outputs of the clocks, in groups that soon repeat together.
pub fn clock_groups(circuit: &Circuit) -> Vec<Vec<Segment>> {
    let mut groups = Vec::<(u64, u64, Vec<Segment>)>::new();
    for clock in circuit.clocks.iter().sorted_by_key(|it| it.pattern.period()) {
        let period = clock.pattern.period();
        let joint = |of: u64| (of / of.gcd(&period)).saturating_mul(period);
        match groups.iter_mut().find(|(quickest, all, _)| joint(*all) / 4 <= *quickest) {
            Some((_, all, outputs)) => {
                *all = joint(*all);
                outputs.push(clock.output);
            }
            None if period > 1 => groups.push((period, period, vec![clock.output])),
            None => {}
        }
    }
    groups.into_iter().map(|(.., outputs)| outputs).collect()
}

/// For each output, whether it holds itself, or has the formula of one that does.
pub fn holders(machine: &Machine) -> Vec<bool> {
    let held = (0..machine.outputs.len()).filter(|&it| machine.holds_itself(it));
    let held: FixedBitSet = held.map(|it| machine.outputs[it].index()).collect();
    machine.outputs.iter().map(|it| held.contains(it.index())).collect()
}

/// A piece for each of the `groups`, and then for each list of [`offbeat`](super::offbeat) coils, which
/// have none in common. Every output of the model is in one at least.
pub fn cut(model: &Model, groups: &[Vec<Segment>], offbeat: &[Vec<Segment>]) -> Vec<Piece> {
    let (machine, count) = (&model.machine, groups.len() + offbeat.len());
    let mut holds = holders(machine);
    let mut nearest = nearest_clocks(model, groups, &holds);
    for (domain, coils) in (groups.len()..).zip(offbeat) {
        for output in coils.iter().filter_map(|&coil| model.output(coil)) {
            (holds[output], nearest[output]) = (true, Some((THROUGH_A_REGISTER, domain)));
        }
    }
    let reads = groups_read(machine, &nearest);
    let owners = nearest.iter().enumerate().map(|(output, &near)| {
        let (length, group) = near?;
        let mixes = reads[machine.outputs[output].index()] & !(SOURCES | 1 << group) != 0;
        (holds[output] || length <= 1 && !mixes).then_some(group)
    });
    let owners = owners.collect_vec();
    let crossing_at = crossings(model, &owners, &holds, &reads);
    // Offbeat coils have clock relays of their own, whose changes no leap could log in time.
    let end_of = |domain: usize, gate: usize| {
        let is_clock = |output: usize| domain >= groups.len() && !holds[output];
        let is_own = machine.variable(gate).is_some_and(|it| it < holds.len() && is_clock(it));
        crossing_at[gate].filter(|it| it.0 != domain && !is_own)
    };
    let mut members = vec![FixedBitSet::with_capacity(machine.outputs.len()); count];
    let mut seen = vec![FixedBitSet::with_capacity(machine.gates.len()); count];
    // After the registers come the outputs that none of them reads.
    for root in (0..machine.outputs.len()).sorted_by_key(|&it| owners[it].is_none()) {
        if owners[root].is_none() && members.iter().any(|it| it.contains(root)) {
            continue;
        }
        let domain = nearest[root].map_or(0, |(_, group)| group);
        members[domain].insert(root);
        let mut gates = vec![machine.outputs[root].index()];
        while let Some(gate) = gates.pop() {
            if seen[domain].put(gate) || end_of(domain, gate).is_some() {
                continue;
            }
            gates.extend(machine.gates[gate].operands().iter().map(|it| it.index()));
            if let Gate::Variable(Origin::Output(output)) = machine.gates[gate] {
                members[domain].insert(output as usize);
                gates.push(machine.outputs[output as usize].index());
            }
        }
    }
    let pieces = members.iter().zip(&seen).enumerate().map(|(domain, (members, seen))| {
        let crossings = seen.ones().filter_map(|gate| end_of(domain, gate));
        let crossings = crossings.sorted_by_key(|it| it.1);
        piece(model, &members.ones().collect_vec(), seen, crossings.collect())
    });
    pieces.collect()
}

/// For each gate, a bit for the group of each coil that it reads, and one for any [source](SOURCES).
fn groups_read(machine: &Machine, nearest: &[Option<(u64, usize)>]) -> Vec<u32> {
    let mut reads = Vec::with_capacity(machine.gates.len());
    for gate in &machine.gates {
        reads.push(match gate.variable() {
            Some(Origin::Output(coil)) => nearest[coil as usize].map_or(0, |it| 1 << it.1),
            Some(_) => SOURCES,
            None => gate.operands().iter().fold(0, |all, it| all | reads[it.index()]),
        });
    }
    reads
}

/// For each gate at which other domains end, the domain that has it and the wire that they read.
fn crossings(
    model: &Model,
    owners: &[Option<usize>],
    holds: &[bool],
    reads: &[u32],
) -> Vec<Option<(usize, Wire)>> {
    let (machine, gate_of) = (&model.machine, model.machine.gates_of_variables());
    let mut crossings = vec![None; machine.gates.len()];
    for (output, &segment) in model.outputs.iter().enumerate() {
        let Some(owner) = owners[output] else { continue };
        if gate_of[output] != 0 {
            crossings[gate_of[output] as usize] = Some((owner, Wire { segment, is_early: false }));
        }
        let gate = machine.outputs[output].index();
        if holds[output] && reads[gate] == 1 << owner && machine.variable(gate).is_none() {
            crossings[gate].get_or_insert((owner, Wire { segment, is_early: true }));
        }
    }
    crossings
}

/// For each output that a clock reaches, the length of the shortest way and its group: Dijkstra's search.
fn nearest_clocks(
    model: &Model,
    groups: &[Vec<Segment>],
    holds: &[bool],
) -> Vec<Option<(u64, usize)>> {
    let machine = &model.machine;
    let (readers, gate_of) = (machine.readers(), machine.gates_of_variables());
    let mut queue = BinaryHeap::new();
    for (group, outputs) in groups.iter().enumerate() {
        let sources = outputs.iter().filter_map(|&output| model.source(output));
        queue.extend(sources.map(|it| Reverse((0, group, gate_of[machine.outputs.len() + it]))));
    }
    let mut nearest = vec![None; machine.gates.len() + machine.outputs.len()];
    while let Some(Reverse((length, group, node))) = queue.pop() {
        if node == 0 || nearest[node as usize].is_some() {
            continue;
        }
        nearest[node as usize] = Some((length, group));
        match (node as usize).checked_sub(machine.gates.len()) {
            Some(output) => {
                let step = if holds[output] { THROUGH_A_REGISTER } else { 1 };
                queue.push(Reverse((length + step, group, gate_of[output])));
            }
            None => {
                queue.extend(readers[node as usize].iter().map(|&it| Reverse((length, group, it))))
            }
        }
    }
    nearest.split_off(machine.gates.len())
}

/// That of the outputs that are `members`, which need these `gates`.
fn piece(
    whole: &Model,
    members: &[usize],
    gates: &FixedBitSet,
    crossings: Vec<(usize, Wire)>,
) -> Piece {
    let variables = gates.ones().filter_map(|gate| whole.machine.variable(gate));
    let inputs =
        variables.filter_map(|it| it.checked_sub(whole.outputs.len())).sorted_unstable().dedup();
    let unused = (whole.circuit.segment_count..).take(crossings.len()).map(Segment);
    let sources = inputs.map(|input| whole.sources[input]).chain(unused).collect();
    let wires = crossings.iter().map(|&(_, wire)| wire).collect_vec();
    let model = restrict(whole, members, sources, &wires).expect("it has all that it reads");
    Piece { model, crossings }
}

/// The model of the outputs that are `members`, with these `sources`, of which the last stand for the
/// `crossings`. The first two are in rising order. `None` if it would read anything else.
pub fn restrict(
    whole: &Model,
    members: &[usize],
    sources: Vec<Segment>,
    crossings: &[Wire],
) -> Option<Model> {
    let (machine, gate_of) = (&whole.machine, whole.machine.gates_of_variables());
    let (mut gates, mut inverted) = (machine.gates.clone(), FixedBitSet::new());
    // Each crossing becomes a further input, in place of the gate at which it is read.
    for (input, wire) in (machine.inputs as u32..).zip(crossings) {
        let Some(output) = whole.output(wire.segment) else { continue };
        let coil = Term::of_gate(gate_of[output] as usize);
        let term = if wire.is_early { machine.outputs[output] } else { coil };
        if !term.is_constant() {
            gates[term.index()] = Gate::Variable(Origin::Input(input));
            inverted.grow(term.index() + 1);
            inverted.set(term.index(), term.is_inverted());
        }
    }
    let upright = |term: Term| term.inverted_if(inverted.contains(term.index()));
    let gates = gates.into_iter().map(|gate| gate.map(upright)).collect();
    let mut outputs = members.iter().map(|&it| upright(machine.outputs[it])).collect_vec();
    let mut gates = prune(gates, &mut outputs.iter_mut().collect_vec());
    let real = &sources[..sources.len() - crossings.len()];
    for gate in &mut gates {
        let Gate::Variable(origin) = gate else { continue };
        *origin = match *origin {
            Origin::Input(it) => Origin::Input(match whole.sources.get(it as usize) {
                Some(source) => real.binary_search(source).ok()?,
                None => real.len() + it as usize - machine.inputs,
            } as u32),
            Origin::Output(it) => {
                Origin::Output(members.binary_search(&(it as usize)).ok()? as u32)
            }
            Origin::Member | Origin::Stored { .. } => return None,
        };
    }
    let clocks = whole.circuit.clocks.iter().filter(|it| real.binary_search(&it.output).is_ok());
    let segments = members.iter().map(|&it| whole.outputs[it]).collect_vec();
    let coils = members.partition_point(|&it| it < whole.machine.coils);
    let outline = Circuit {
        segment_count: whole.circuit.segment_count,
        clocks: clocks.cloned().collect(),
        coils: segments[..coils].to_vec(),
        ..Circuit::default()
    };
    let (inputs, (tangles, ports)) = (sources.len(), Default::default());
    let machine = Machine { gates, outputs, coils, inputs, tangles, ports };
    Some(Model::of_machine(outline, machine, segments, sources))
}

/// The `model` of a piece with an output for each of its early `wires`, under a number that no
/// segment has. Gives the output that shows each wire, too.
pub fn with_wires(model: &Arc<Model>, wires: &[Wire]) -> (Arc<Model>, Vec<Segment>) {
    if !wires.iter().any(|wire| wire.is_early) {
        return (model.clone(), wires.iter().map(|wire| wire.segment).collect());
    }
    let (mut machine, mut outputs) = (model.machine.clone(), model.outputs.clone());
    let mut graph = Graph::default();
    let now = graph.copy(&machine.gates, |graph, origin| graph.add(Gate::Variable(origin)));
    let next = graph.copy(&machine.gates, |_, origin| match origin {
        Origin::Output(output) => machine.outputs[output as usize].among(&now),
        // No early wire reads a source.
        _ => Term::FALSE,
    });
    machine.outputs.iter_mut().for_each(|term| *term = term.among(&now));
    let shown = wires.iter().zip(model.circuit.segment_count..).map(|(wire, unused)| {
        if !wire.is_early {
            return wire.segment;
        }
        let output = model.output(wire.segment).expect("a domain has its wires");
        machine.outputs.push(model.machine.outputs[output].among(&next));
        outputs.push(Segment(unused));
        Segment(unused)
    });
    let (shown, outline) = (shown.collect(), Circuit::clone(&model.circuit));
    machine.gates = graph.into_gates();
    machine.prune();
    (Arc::new(Model::of_machine(outline, machine, outputs, model.sources.clone())), shown)
}
