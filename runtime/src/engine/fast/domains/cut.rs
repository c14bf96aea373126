//! Cutting a model into clock domains. Every cut is exact, so where it goes is heuristic.
//!
//! A coil is a register of the clock that reaches it soonest, if it holds itself or copies one that
//! does, or if the clock feeds it or moves one of its contacts.
//!
//! A domain is the registers of a clock, and all that they read as far back as the
//! registers of other clocks, which are its *crossings*. Logic that two domains read is in both.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use num_integer::Integer;

use crate::engine::fast::machine::{Machine, Origin};
use crate::engine::fast::model::Model;
use crate::logic::{Gate, prune, used};
use crate::{Circuit, Segment};

/// A way through a register counts as so many relays, so a gated clock is nearer than any data.
const THROUGH_A_REGISTER: u64 = 1 << 16;

pub struct Piece {
    /// Its last sources are the crossings, under numbers that no segment has.
    pub model: Model,
    /// For each of those, the piece that has the coil, and the coil.
    pub crossings: Vec<(usize, Segment)>,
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

/// A piece for each of the `groups`. Every output of the model is in one at least.
pub fn cut(model: &Model, groups: &[Vec<Segment>]) -> Vec<Piece> {
    let machine = &model.machine;
    let held = (0..machine.outputs.len()).filter(|&it| machine.holds_itself(it));
    let held: FixedBitSet = held.map(|it| machine.outputs[it].index()).collect();
    let holds = machine.outputs.iter().map(|it| held.contains(it.index())).collect_vec();
    let nearest = nearest_clocks(model, groups, &holds);
    let owners = nearest.iter().zip(&holds);
    let owners = owners.map(|(near, &holds)| near.filter(|it| holds || it.0 <= 1).map(|it| it.1));
    let owners = owners.collect_vec();
    let mut members = vec![FixedBitSet::with_capacity(machine.outputs.len()); groups.len()];
    let mut seen = vec![FixedBitSet::with_capacity(machine.gates.len()); groups.len()];
    // After the registers come the outputs that none of them reads.
    for root in (0..machine.outputs.len()).sorted_by_key(|&it| owners[it].is_none()) {
        if members.iter().any(|it| it.contains(root)) {
            continue;
        }
        let domain = nearest[root].map_or(0, |(_, group)| group);
        members[domain].insert(root);
        let mut gates = vec![machine.outputs[root].index()];
        while let Some(gate) = gates.pop() {
            if seen[domain].put(gate) {
                continue;
            }
            gates.extend(machine.gates[gate].operands().iter().map(|it| it.index()));
            if let Gate::Variable(Origin::Output(output)) = machine.gates[gate]
                && owners[output as usize].is_none_or(|owner| owner == domain)
            {
                members[domain].insert(output as usize);
                gates.push(machine.outputs[output as usize].index());
            }
        }
    }
    members.iter().map(|members| piece(model, &members.ones().collect_vec(), &owners)).collect()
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

fn piece(whole: &Model, members: &[usize], owners: &[Option<usize>]) -> Piece {
    let machine = &whole.machine;
    let is_used =
        used(&machine.gates, members.iter().map(|&it| machine.outputs[it]), Gate::operands);
    let read =
        is_used.iter().positions(|&it| it).filter_map(|gate| machine.variable(gate)).sorted();
    let (mut sources, mut crossings) = (Vec::new(), Vec::new());
    for variable in read.dedup().filter(|it| members.binary_search(it).is_err()) {
        match owners.get(variable) {
            Some(owner) => {
                crossings.push((owner.expect("a cone ends at registers"), whole.outputs[variable]))
            }
            None => sources.push(whole.sources[variable - owners.len()]),
        }
    }
    sources.extend((whole.circuit.segment_count..).take(crossings.len()).map(Segment));
    let coils = crossings.iter().map(|&(_, coil)| coil).collect_vec();
    Piece {
        model: restrict(whole, members, sources, &coils).expect("it has all that it reads"),
        crossings,
    }
}

/// The model of the outputs that are `members`, with these `sources`, of which the last stand for the
/// `crossings`. All are in rising order. `None` if it would read anything else.
pub fn restrict(
    whole: &Model,
    members: &[usize],
    sources: Vec<Segment>,
    crossings: &[Segment],
) -> Option<Model> {
    let mut outputs = members.iter().map(|&it| whole.machine.outputs[it]).collect_vec();
    let mut gates = prune(whole.machine.gates.clone(), &mut outputs.iter_mut().collect_vec());
    let real = &sources[..sources.len() - crossings.len()];
    let input = |place: Result<usize, _>| Some(Origin::Input(place.ok()? as u32));
    for gate in &mut gates {
        let Gate::Variable(origin) = gate else { continue };
        *origin = match *origin {
            Origin::Input(it) => input(real.binary_search(&whole.sources[it as usize]))?,
            Origin::Output(it) => match members.binary_search(&(it as usize)) {
                Ok(member) => Origin::Output(member as u32),
                Err(_) => input(
                    crossings.binary_search(&whole.outputs[it as usize]).map(|it| real.len() + it),
                )?,
            },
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
