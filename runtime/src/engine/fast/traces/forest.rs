//! The traces that have been recorded, as trees that branch on the data.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::code::Code;
use super::formulas::Formulas;
use crate::time::Instant;

/// A tree is compiled when it has been interpreted so many times, and again after so many times as
/// many. So one that keeps on growing is not compiled whole for each few new ways.
const MISSES: u64 = 4;

/// A byte for each variable of the machine, and then for each operation on the way through a tree.
/// Sixteen bits number them all, so no index needs a check. Past those, machine code has its own.
pub type Memory = [u8; 2 << Slot::BITS];
pub type Slot = u16;
/// It is never written.
pub const ZERO: Slot = Slot::MAX;

#[derive(Clone, Default)]
pub struct Forest {
    pub trees: IndexMap<Root, Tree, FxBuildHasher>,
    pub nodes: Vec<Node>,
    pub operations: Vec<Operation>,
    pub formulas: Formulas,
    /// Spent on recording and compiling.
    pub learning_time: Duration,
}

#[derive(Clone)]
pub struct Tree {
    pub node: usize,
    /// It may lack the latest ways.
    code: Option<Arc<Code>>,
    /// How often one of those has been followed without it.
    misses: u64,
    compilations: u32,
}

/// What a tree is recorded for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Root {
    /// The tick, within the clocks' period.
    pub phase: u64,
    /// The variables of the control that are on.
    pub control: FixedBitSet,
    /// No other output changes in the first tick.
    pub moving: FixedBitSet,
}

#[derive(Clone, Default)]
pub struct Node {
    pub operations: Range<usize>,
    pub end: End,
}

/// A truth table of three bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operation {
    pub inputs: [Slot; 3],
    pub result: Slot,
    pub rows: u8,
}

#[derive(Clone, Default)]
pub enum End {
    #[default]
    Unrecorded,
    /// Each value of the guards that has been met, in rising order, with the node that follows.
    Branch {
        guards: Box<[Slot]>,
        exits: Vec<(u64, usize)>,
    },
    Leaf(Leaf),
}

#[derive(Clone)]
pub struct Leaf {
    /// From the root.
    pub ticks: u64,
    /// The new state of the data. No source is a variable.
    pub writes: Box<[Write]>,
    /// The tree whose root the state then fits, unless the circuit has come to rest or the trace was too large.
    pub next: Option<usize>,
    pub is_at_rest: bool,
    /// Whether a watched segment changes on the way.
    pub alarm: Slot,
    /// Some tick on the way changes no coil of the control.
    pub may_settle: bool,
}

#[derive(Clone, Copy)]
pub struct Write {
    pub variable: Slot,
    pub source: Slot,
    pub inverts: u8,
}

impl Forest {
    /// The number of the tree that grows from `root`.
    pub fn tree(&mut self, root: Root) -> usize {
        let entry = self.trees.entry(root);
        let index = entry.index();
        entry.or_insert_with(|| {
            self.nodes.push(Node::default());
            Tree { node: self.nodes.len() - 1, code: None, misses: 0, compilations: 0 }
        });
        index
    }

    pub fn root(&self, tree: usize) -> &Root {
        self.trees.get_index(tree).expect("it has been planted").0
    }

    /// Works out the way through a tree, and changes no variable. `None` if it has not been recorded.
    #[inline]
    pub fn follow(&mut self, tree: usize, memory: &mut Memory) -> Option<&Leaf> {
        let compiled = self.trees[tree].code.as_ref().and_then(|code| code.run(memory));
        let node = compiled.or_else(|| self.interpret(tree, memory))?;
        match &self.nodes[node].end {
            End::Leaf(leaf) => Some(leaf),
            _ => None,
        }
    }

    /// Gives the last node of the way.
    fn interpret(&mut self, tree: usize, memory: &mut Memory) -> Option<usize> {
        let Tree { mut node, misses, compilations, .. } = self.trees[tree];
        self.trees[tree].misses += 1;
        if misses == MISSES.saturating_pow(compilations + 1) {
            let started = Instant::now();
            let code = Code::new(self, node).map(Arc::new);
            self.learning_time += started.elapsed();
            self.trees[tree] = Tree { node, code, misses: 0, compilations: compilations + 1 };
        }
        loop {
            let Node { operations, end } = &self.nodes[node];
            self.operations[operations.clone()].iter().for_each(|it| it.run(memory));
            let End::Branch { guards, exits } = end else { return Some(node) };
            let outcome = outcome(guards, memory);
            node = exits[exits.binary_search_by_key(&outcome, |it| it.0).ok()?].1;
        }
    }

    /// The node after the branch `node`, which is new if it has had no such `outcome` yet.
    pub fn exit(&mut self, node: usize, outcome: u64) -> usize {
        let new = self.nodes.len();
        let End::Branch { exits, .. } = &mut self.nodes[node].end else {
            unreachable!("the same way has the same branches")
        };
        match exits.binary_search_by_key(&outcome, |it| it.0) {
            Ok(place) => return exits[place].1,
            Err(place) => exits.insert(place, (outcome, new)),
        }
        self.nodes.push(Node::default());
        new
    }
}

impl Operation {
    #[inline(always)]
    pub fn run(&self, memory: &mut Memory) {
        let [a, b, c] = self.inputs.map(|input| u32::from(memory[usize::from(input)]));
        memory[usize::from(self.result)] =
            u32::from(self.rows).wrapping_shr(a + 2 * b + 4 * c) as u8 & 1;
    }
}

impl Leaf {
    #[inline]
    pub fn write(&self, memory: &mut Memory) {
        for &Write { variable, source, inverts } in &self.writes {
            memory[usize::from(variable)] = memory[usize::from(source)] & 1 ^ inverts;
        }
    }
}

/// There are at most 64 `guards`.
#[inline]
pub fn outcome(guards: &[Slot], memory: &Memory) -> u64 {
    guards.iter().fold(0, |sum, &guard| 2 * sum + u64::from(memory[usize::from(guard)]))
}
