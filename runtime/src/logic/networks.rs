//! Cutting a circuit into networks: sets of segments that can feed one another.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;

use crate::lists::Lists;
use crate::{Circuit, Segment};

/// In an order in which power only flows forwards. The supply belongs to none.
pub(super) struct Networks {
    segments: Lists<Segment>,
    contacts: Lists<u32>,
    diodes: Lists<u32>,
}

pub(super) struct Network<'a> {
    pub segments: &'a [Segment],
    /// Indices of the contacts that touch it.
    pub contacts: &'a [u32],
    /// Indices of the diodes that lead into it, or from one of its segments to another.
    pub diodes: &'a [u32],
}

impl Networks {
    pub fn new(circuit: &Circuit) -> Self {
        let (network_of, count) = number_networks(circuit);
        let entry = |(index, segment): (usize, Segment)| {
            (segment != Segment::POWER)
                .then(|| (network_of[segment.index()] as usize, index as u32))
        };
        let segments = (1..circuit.segment_count).map(Segment);
        let contacts = circuit.contacts.iter().map(|contact| contact.a.max(contact.b));
        let diodes = circuit.diodes.iter().map(|diode| diode.to);
        Self {
            segments: Lists::new(count, segments.map(|it| (network_of[it.index()] as usize, it))),
            contacts: Lists::new(count, contacts.enumerate().filter_map(entry)),
            diodes: Lists::new(count, diodes.enumerate().filter_map(entry)),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Network<'_>> {
        self.segments.keys().map(|network| Network {
            segments: &self.segments[network],
            contacts: &self.contacts[network],
            diodes: &self.diodes[network],
        })
    }
}

/// Each segment's network, and how many there are.
fn number_networks(circuit: &Circuit) -> (Vec<u32>, usize) {
    const UNNUMBERED: u32 = u32::MAX;
    let segment_count = circuit.segment_count as usize;
    let mut joined = UnionFind::<u32>::new(segment_count);
    for contact in circuit.contacts.iter().filter(|it| it.a.min(it.b) != Segment::POWER) {
        joined.union(contact.a.0, contact.b.0);
    }
    let islands = joined.into_labeling();

    // Diodes give the order. Islands that they join in a loop are one network.
    let mut flow = DiGraph::<u32, ()>::new();
    let mut nodes = vec![NodeIndex::end(); segment_count];
    for diode in circuit.diodes.iter().filter(|it| it.from.min(it.to) != Segment::POWER) {
        let [from, to] = [diode.from, diode.to].map(|end| {
            let island = islands[end.index()];
            let node = &mut nodes[island as usize];
            if *node == NodeIndex::end() {
                *node = flow.add_node(island);
            }
            *node
        });
        flow.add_edge(from, to, ());
    }
    let mut numbers = vec![UNNUMBERED; segment_count];
    let mut count = 0;
    for network in kosaraju_scc(&flow).into_iter().rev() {
        network.into_iter().for_each(|node| numbers[flow[node] as usize] = count);
        count += 1;
    }
    let network_of = islands.into_iter().map(|island| {
        let number = &mut numbers[island as usize];
        if *number == UNNUMBERED {
            *number = count;
            count += 1;
        }
        *number
    });
    (network_of.collect(), count as usize)
}
