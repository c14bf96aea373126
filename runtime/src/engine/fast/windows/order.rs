//! An order of operations that needs few sweeps.
//!
//! The loops are the strongly connected components of what reads what, through delays too. Taken in
//! topological order, each finds all that it reads from outside worked out for the whole window.
//! Within a loop, a gate comes after the gates that it reads. The rest is only for speed.

use std::ops::Range;

use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

use crate::engine::fast::machine::Machine;

/// In gates and outputs.
const SMALL_LOOP: usize = 400;

/// A small loop settles in a few sweeps, and a large one may take a sweep for every tick.
pub fn is_mostly_loops(machine: &Machine) -> bool {
    let (gates, readers) = (machine.gates.len(), machine.readers());
    let reads = (0..gates).flat_map(|gate| readers[gate].iter().map(move |&to| (gate as u32, to)));
    let variables = machine.gates_of_variables().into_iter().take(machine.outputs.len());
    let delays = (gates as u32..).zip(variables).filter(|&(_, gate)| gate != 0);
    let loops = kosaraju_scc(&DiGraph::<(), ()>::from_edges(reads.chain(delays)));
    let looped: usize = loops.iter().map(Vec::len).filter(|&size| size > SMALL_LOOP).sum();
    2 * looped > gates + machine.outputs.len()
}

/// The nodes in order, and the blocks of that order, each with whether it is a loop.
///
/// `reads` has the nodes that each node reads, or `None` to leave it out. The first so many are
/// `gates`, which come after the gates that they read. The others are read a tick late.
pub fn blocks<Kind: Ord>(
    reads: &[Option<[Option<usize>; 3]>],
    gates: usize,
    kind: impl Fn(usize) -> Kind,
) -> (Vec<usize>, Vec<(Range<usize>, bool)>) {
    let read_by = |node: usize| reads[node].into_iter().flatten().flatten();
    let mut graph = DiGraph::<(), ()>::new();
    reads.iter().for_each(|_| _ = graph.add_node(()));
    let edges = |node| read_by(node).map(move |read| (node as u32, read as u32));
    graph.extend_with_edges((0..reads.len()).flat_map(edges));

    // Within a loop, an output follows those that it reads where it can, and its gates go with it.
    let (mut ranks, mut search, mut rank) =
        (vec![usize::MAX; reads.len()], DfsPostOrder::empty(&graph), 0);
    for output in gates..reads.len() {
        search.move_to(NodeIndex::new(output));
        while let Some(node) = search.next(&graph) {
            ranks[node.index()] = if node.index() < gates { usize::MAX } else { rank };
            rank += 1;
        }
    }
    for node in (0..reads.len()).rev() {
        let read_gates = read_by(node).filter(|&read| read < gates);
        read_gates.for_each(|gate| ranks[gate] = ranks[gate].min(ranks[node]));
    }

    // Nodes of one level do not wait for one another.
    let mut places = vec![(0, None); reads.len()];
    for (number, members) in kosaraju_scc(&graph).into_iter().enumerate() {
        let members = members.into_iter().map(NodeIndex::index).collect_vec();
        let below = members.iter().flat_map(|&node| read_by(node));
        let level = below.map(|read| places[read].0 + 1).max().unwrap_or(0);
        let is_loop = members.len() > 1 || read_by(members[0]).contains(&members[0]);
        members.iter().for_each(|&node| places[node] = (level, is_loop.then_some(number)));
    }
    let mut order = (0..reads.len()).filter(|&node| reads[node].is_some()).collect_vec();
    order.sort_unstable_by_key(|&node| (places[node], ranks[node], node));
    // Like nodes go together as far as each still follows all that it followed and reads.
    let mut depths = vec![0; reads.len()];
    for &node in &order {
        let inside = read_by(node).filter(|&read| places[read] == places[node]);
        depths[node] = 1 + inside.map(|read| depths[read]).max().unwrap_or(0);
    }
    order.sort_by_key(|&node| (places[node], depths[node], kind(node)));
    let mut start = 0;
    let blocks = order.chunk_by(|&a, &b| places[a].1 == places[b].1).map(|nodes| {
        start += nodes.len();
        (start - nodes.len()..start, places[nodes[0]].1.is_some())
    });
    let blocks = blocks.collect();
    (order, blocks)
}
