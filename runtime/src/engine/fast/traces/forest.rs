//! The traces that have been recorded, as trees that branch on the data.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

/// A byte for each variable of the machine, and then for each operation on the way through a tree.
/// Sixteen bits number them all, so no index needs a check.
pub type Memory = [u8; 1 << Slot::BITS];
pub type Slot = u16;
/// It is never written.
pub const ZERO: Slot = Slot::MAX;

#[derive(Clone, Default)]
pub struct Forest {
    roots: FxHashMap<Root, usize>,
    pub nodes: Vec<Node>,
    pub operations: Vec<Operation>,
    /// For each node that is a root, its [`Root::moving`].
    pub moving: FxHashMap<usize, FixedBitSet>,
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
    /// The new state. No source is a variable.
    pub writes: Box<[Write]>,
    /// The root that the state then fits, unless the circuit has come to rest or the trace was too large.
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
    pub fn has_root(&self, root: &Root) -> bool {
        self.roots.contains_key(root)
    }

    pub fn root(&mut self, root: Root) -> usize {
        *self.roots.entry(root).or_insert_with_key(|root| {
            self.moving.insert(self.nodes.len(), root.moving.clone());
            self.nodes.push(Node::default());
            self.nodes.len() - 1
        })
    }

    /// Works out the way from `node` on, and changes no variable. `None` if it has not been recorded.
    #[inline]
    pub fn follow(&self, mut node: usize, memory: &mut Memory) -> Option<&Leaf> {
        loop {
            let Node { operations, end } = &self.nodes[node];
            self.operations[operations.clone()].iter().for_each(|it| it.run(memory));
            match end {
                End::Unrecorded => return None,
                End::Leaf(leaf) => return Some(leaf),
                End::Branch { guards, exits } => {
                    let outcome = outcome(guards, memory);
                    node = exits[exits.binary_search_by_key(&outcome, |it| it.0).ok()?].1;
                }
            }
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
            memory[usize::from(variable)] = memory[usize::from(source)] ^ inverts;
        }
    }
}

/// There are at most 64 `guards`.
#[inline]
pub fn outcome(guards: &[Slot], memory: &Memory) -> u64 {
    guards.iter().fold(0, |sum, &guard| 2 * sum + u64::from(memory[usize::from(guard)]))
}
