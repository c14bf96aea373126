//! How long the relays take to settle, by the longest path.

use itertools::Itertools;
use relayc_compiler::{SafeClock, Timing};

use super::{Design, Net};

/// The most gates between each node and a pin or storage.
pub fn depths(design: &Design) -> Vec<u32> {
    let delay = |net| u32::from(design.inputs(net).next().is_some());
    longest_paths(design, design.gate_inputs().collect(), summed(delay))
}

/// For a design whose storage is [direct](super::direct).
pub fn measure(design: &Design) -> Timing {
    let clocks = design.storage().filter_map(|(_, storage)| Some(storage.edge?.clock));
    let clocks = clocks.sorted_unstable().dedup().collect_vec();
    let has_storage = design.storage().next().is_some();

    // With the edge in tick 0, other inputs change in tick 1 at the earliest.
    let mut delays = design.nets().map(|net| u32::from(design.is_logic(net))).collect_vec();
    for pin in design.ports.iter().flat_map(|port| &port.pins).filter(|_| has_storage) {
        delays[pin.node()] = 1;
    }
    for clock in &clocks {
        delays[clock.node()] = 0;
    }
    let mut reads = design.gate_inputs().collect_vec();
    for output in &design.outputs {
        reads.push((output.pin, output.gate));
        if design.gate(output.gate).and_then(|it| it.as_net()).is_some_and(|it| !it.is_inverted()) {
            delays[output.gate.node()] = 0;
        }
    }
    for (net, storage) in design.storage() {
        delays[net.node()] = 2;
        reads.extend(storage.triggers().map(|input| (net, input)));
    }
    delays[Net::ZERO.node()] = 0;
    let settled = longest_paths(design, reads, summed(|net| delays[net.node()]));

    let outputs = design.outputs.iter().map(|output| settled[output.gate.node()]);
    if !has_storage {
        return Timing::Combinational { delay: outputs.max().unwrap_or(0) };
    }
    let needs = design.storage().flat_map(|(net, storage)| {
        // Data is read a tick later than the enable, beside the strobe.
        let data = storage.edge.map(|edge| settled[edge.data.node()].saturating_sub(1));
        storage.conditions().chain([net]).map(|net| settled[net.node()]).chain(data)
    });
    let ticks = needs.chain(outputs).max().unwrap_or(0);

    let has_latches = design.storage().any(|(_, storage)| storage.edge.is_none());
    let has_both_edges = !clocks.iter().map(|clock| clock.is_inverted()).all_equal();
    Timing::Clocked(if has_latches || has_both_edges {
        SafeClock { low: ticks, high: ticks }
    } else {
        SafeClock { low: ticks - 1, high: 1 }
    })
}

/// The delay of a loop that a path goes round at most once.
pub fn summed(delay: impl Fn(Net) -> u32) -> impl Fn(&[Net]) -> u32 {
    move |group| group.iter().map(|&net| delay(net)).sum()
}

/// The greatest sum of delays along a path to each node. `delay` is asked about one node, or about
/// all those of a loop.
pub fn longest_paths(
    design: &Design,
    reads: Vec<(Net, Net)>,
    delay: impl Fn(&[Net]) -> u32,
) -> Vec<u32> {
    let groups = design.in_order(reads.iter().copied());
    let mut inputs = vec![Vec::new(); design.node_count()];
    reads.into_iter().for_each(|(reader, input)| inputs[reader.node()].push(input));
    let mut lengths = vec![0; design.node_count()];
    for group in groups {
        let before = group.iter().flat_map(|net| &inputs[net.node()]);
        let start = before.map(|input| lengths[input.node()]).max().unwrap_or(0);
        let length = start + delay(&group);
        group.iter().for_each(|net| lengths[net.node()] = length);
    }
    lengths
}
