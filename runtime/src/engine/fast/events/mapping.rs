//! Covering a model's gates with nodes, from the outputs down.

use std::cmp::Reverse;

use itertools::Itertools;
use smallvec::SmallVec;

use super::net::{COIL, Edge, Net, Node, TANGLE};
use super::tangle::Flooder;
use crate::engine::fast::model::Model;
use crate::logic::{Cone, Gate, MOST_VARIABLES, Tangle, Term, VARIABLES};

const NO_NODE: u32 = u32::MAX;

/// With fewer readers, telling them all is cheaper than keeping a list.
const HUB_READERS: u32 = 6;

/// A node has one hub, so two signals with so many readers are kept in separate nodes.
const GREAT_HUB_READERS: u32 = 128;

/// A gate with so few readers is worked out in each of them, if that saves a level.
const MOST_COPIES: u32 = 4;

/// A cone may narrow again after it has grown too wide for a table.
const MOST_LEAVES: usize = MOST_VARIABLES + 2;
const MOST_GATES: usize = 24;

/// `None` if there are too many nodes to number.
pub fn map(model: &Model) -> Option<Net> {
    let most_nodes = model.variable_count() + model.gates.len() + model.tangles.len() + 1;
    if most_nodes > Edge::MOST_NODES {
        return None;
    }
    let mut mapper = Mapper {
        model,
        readers: model.reader_counts(),
        node_of: vec![NO_NODE; model.gates.len()],
        nodes: vec![Node { hub: NO_NODE, ..Node::default() }; model.variable_count()],
        links: Vec::new(),
        order: Vec::new(),
    };
    for (output, &term) in model.outputs.iter().enumerate() {
        mapper.define(output as u32, term, mapper.readers[term.index()] == 1);
    }
    let mut tangles = model.tangles.iter().enumerate().rev().peekable();
    for gate in (1..model.gates.len()).rev() {
        let term = Term::of_gate(gate);
        if let Some((index, tangle)) = tangles.next_if(|(_, it)| it.members[0].powered == term) {
            mapper.define_tangle(index, tangle);
        } else if mapper.node_of[gate] != NO_NODE && !model.gates[gate].operands().is_empty() {
            mapper.define(mapper.node_of[gate], term, true);
        }
    }
    Some(mapper.finish())
}

struct Mapper<'a> {
    model: &'a Model,
    readers: Vec<u32>,
    node_of: Vec<u32>,
    nodes: Vec<Node>,
    links: Vec<(u32, Edge)>,
    /// Nodes and what they read within a tick. Each comes before those that it reads.
    order: Vec<(u32, u32)>,
}

impl<'a> Mapper<'a> {
    /// Makes `node` work out `term`. Unless the gate is its `own`, it may just copy another node.
    fn define(&mut self, node: u32, term: Term, own: bool) {
        let conjuncts = if own { self.conjuncts(term) } else { SmallVec::new() };
        if conjuncts.len() > MOST_VARIABLES {
            // The state counts the conjuncts that are false.
            self.nodes[node as usize].table = term.apply(1);
            for conjunct in conjuncts {
                self.nodes[node as usize].state += u32::from(!conjunct.is_inverted());
                self.link(conjunct.index() as u32, Edge::new(node, 0, !conjunct.is_inverted()));
            }
        } else {
            self.define_table(node, term, own);
        }
    }

    fn define_table(&mut self, node: u32, term: Term, own: bool) {
        let mut cone = self.cone(term, own);
        cone.leaves.sort_unstable_by_key(|&leaf| (Reverse(self.readers[leaf as usize]), leaf));
        // The first leaf is the likeliest hub, and so takes the upper half of the table.
        let has_hub = cone.leaves.len() > 1 && self.readers[cone.leaves[0] as usize] >= HUB_READERS;
        let weights = [5, 0, 1, 2, 3, 4];
        let [table] = cone.tables([term], weights.map(|weight| VARIABLES[weight]));
        self.nodes[node as usize].table = table;
        for (&leaf, weight) in cone.leaves.iter().zip(weights) {
            let matters = (table ^ table >> (1 << weight)) & !VARIABLES[weight];
            if has_hub && weight == 5 && matters != 0 && matters != !VARIABLES[weight] {
                self.nodes[node as usize].hub = self.read(node, leaf);
            } else if matters != 0 {
                self.link(leaf, Edge::new(node, weight as u32, false));
            }
        }
    }

    fn define_tangle(&mut self, index: usize, tangle: &Tangle) {
        let node = self.add_node(Node { table: index as u64, marks: TANGLE, ..Node::default() });
        for member in &tangle.members {
            let member = self.node_for(member.powered.index() as u32);
            self.nodes[member as usize].table = VARIABLES[0];
            self.order.push((member, node));
        }
        for gate in tangle.inputs().map(Term::index).sorted_unstable().dedup() {
            self.link(gate as u32, Edge::new(node, Edge::NO_WEIGHT, false));
        }
    }

    /// The operands of a tree of ANDs that nothing else reads.
    fn conjuncts(&self, term: Term) -> SmallVec<[Term; 8]> {
        let mut conjuncts = SmallVec::new();
        let Gate::And(operands) = self.model.gates[term.index()] else { return conjuncts };
        let mut unseen = SmallVec::<[Term; 8]>::from_slice(&operands);
        while let Some(term) = unseen.pop() {
            match self.model.gates[term.index()] {
                Gate::And(operands) if !term.is_inverted() && self.readers[term.index()] == 1 => {
                    unseen.extend(operands);
                }
                _ => conjuncts.push(term),
            }
        }
        conjuncts
    }

    /// As much of the logic under `term` as fits in one table.
    fn cone(&self, term: Term, own: bool) -> Cone<'a> {
        let gates = &self.model.gates;
        let mut cone = Cone::new(gates, &[term]);
        if own && !gates[term.index()].operands().is_empty() {
            cone.open(term.index() as u32);
        }
        let is_great = |gate: u32| self.readers[gate as usize] >= GREAT_HUB_READERS;
        let mut fitting = None;
        loop {
            let great = cone.leaves.iter().copied().find(|&leaf| is_great(leaf));
            let allowed = |leaf: u32| {
                let mut operands =
                    gates[leaf as usize].operands().iter().map(|it| it.index() as u32);
                self.may_absorb(leaf as usize)
                    && great.is_none_or(|great| operands.all(|it| it == great || !is_great(it)))
            };
            let next = cone.cheapest_leaf(allowed).filter(|_| cone.inner.len() < MOST_GATES);
            let Some((leaf, width @ ..=MOST_LEAVES)) = next else {
                return fitting.unwrap_or(cone);
            };
            if width <= MOST_VARIABLES {
                fitting = None;
            } else if fitting.is_none() {
                fitting = Some(cone.clone());
            }
            cone.open(leaf);
        }
    }

    fn may_absorb(&self, gate: usize) -> bool {
        let is_plain = |operand: &Term| {
            self.model.gates[operand.index()].operands().is_empty()
                && self.readers[operand.index()] < GREAT_HUB_READERS
        };
        match self.readers[gate] {
            1 => true,
            ..=MOST_COPIES => self.model.gates[gate].operands().iter().all(is_plain),
            _ => false,
        }
    }

    fn link(&mut self, gate: u32, edge: Edge) {
        let node = self.read(edge.reader() as u32, gate);
        self.links.push((node, edge));
    }

    fn read(&mut self, reader: u32, gate: u32) -> u32 {
        let node = self.node_for(gate);
        if node as usize >= self.model.variable_count() {
            self.order.push((reader, node));
        }
        node
    }

    fn node_for(&mut self, gate: u32) -> u32 {
        if self.node_of[gate as usize] == NO_NODE {
            self.node_of[gate as usize] = match self.model.variable(gate as usize) {
                Some(variable) => variable as u32,
                None => self.add_node(Node::default()),
            };
        }
        self.node_of[gate as usize]
    }

    fn add_node(&mut self, node: Node) -> u32 {
        self.nodes.push(Node { hub: NO_NODE, level: 1, ..node });
        self.nodes.len() as u32 - 1
    }

    fn finish(self) -> Net {
        let Self { model, node_of, mut nodes, links, order, readers } = self;
        let mut top_level = 1;
        for (reader, node) in order.into_iter().rev() {
            let level = nodes[node as usize].level + 1;
            nodes[reader as usize].level = level.max(nodes[reader as usize].level);
            top_level = top_level.max(level);
        }
        top_level = nodes.iter().fold(top_level, |top, node| top.max(node.level)) + 1;
        nodes[..model.outputs.len()].iter_mut().for_each(|node| node.level = top_level);
        nodes[..model.coil_count()].iter_mut().for_each(|node| node.marks = COIL);
        let no_hub = nodes.len() as u32;
        nodes.push(Node { hub: no_hub, ..Node::default() });
        nodes.iter_mut().for_each(|node| node.hub = node.hub.min(no_hub));
        let tangles = model.tangles.iter().map(|it| Flooder::new(it, |term| node_of[term.index()]));
        let tangles = tangles.collect();
        drop((node_of, readers));
        Net::new(nodes, links, tangles)
    }
}
