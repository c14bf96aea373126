//! Flooding a mesh that was too dense to become formulas, whenever one of its inputs changes.

use super::net::{Edge, Node};
use crate::lists::Lists;
use crate::logic::{Tangle, Term};

pub struct Flooder {
    /// Each member's node, which copies its one input, and whether power enters there.
    members: Vec<(u32, Reading)>,
    /// From each member to others.
    paths: Lists<(u32, Reading)>,
}

#[derive(Clone, Copy)]
struct Reading {
    node: u32,
    inverted: bool,
}

impl Flooder {
    pub fn new(tangle: &Tangle, node_of: impl Fn(Term) -> u32) -> Self {
        let reading = |term: Term| Reading { node: node_of(term), inverted: term.is_inverted() };
        let members = tangle.members.iter().map(|it| (node_of(it.powered), reading(it.feed)));
        let paths =
            tangle.paths.iter().map(|&(from, to, term)| (from as usize, (to, reading(term))));
        Self { members: members.collect(), paths: Lists::new(tangle.members.len(), paths) }
    }

    /// Writes an edge to each member that changes, and tells how many do.
    #[inline(never)]
    pub fn flood(&self, nodes: &[Node], news: &mut [Edge]) -> usize {
        let is_on = |it: Reading| (nodes[it.node as usize].shown != 0) != it.inverted;
        let mut powered: Vec<_> = self.members.iter().map(|&(_, feed)| is_on(feed)).collect();
        let mut reached: Vec<_> = (0..powered.len()).filter(|&member| powered[member]).collect();
        while let Some(member) = reached.pop() {
            for &(to, conducts) in &self.paths[member] {
                if !powered[to as usize] && is_on(conducts) {
                    powered[to as usize] = true;
                    reached.push(to as usize);
                }
            }
        }
        let mut count = 0;
        for (&(node, _), powered) in self.members.iter().zip(powered) {
            news[count] = Edge::new(node, 0, !powered);
            count += usize::from(nodes[node as usize].value != u8::from(powered));
        }
        count
    }
}
