//! Gates and flip-flops, as Yosys and AIGER describe them, and their translation into relays.

mod builder;
mod direct;
mod gate;
mod layout;
mod memory;
mod merge;
mod network;
mod stepped;
mod storage;
mod timing;

use std::ops::{Index, IndexMut, Not};
use std::sync::Arc;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use relayc_compiler::Timing;
use relayc_runtime::{Chip, Place, SignalKind, TooLarge};

pub use gate::Gate;
use memory::Array;
pub use memory::{Access, Memory, Read};
pub use storage::{Edge, Load, Storage};

/// One flat module of logic.
pub struct Design {
    pub name: String,
    pub ports: Vec<Port>,
    /// Named nets. Those made of flip-flops and latches keep their names.
    pub registers: Vec<(String, Vec<Net>)>,
    pub memories: Vec<Memory>,
    /// What the memories become, once storage is replaced.
    arrays: Vec<Array>,
    /// The clock of those flip-flops that name none, once there is one.
    implied_clock: Option<Net>,
    nodes: Vec<Node>,
    outputs: Vec<Output>,
}

pub struct Port {
    pub name: String,
    pub kind: SignalKind,
    /// Lowest first. Each is a [`Node::Pin`].
    pub pins: Vec<Net>,
    /// Whether it takes an index, even if it has one bit.
    pub is_bus: bool,
}

#[derive(Clone)]
pub enum Node {
    /// One bit of a port.
    Pin,
    Gate(Gate),
    Storage(Box<Storage>),
    /// One bit of a memory's read port. Like a gate, it is a relay and takes a tick.
    Read(Box<Read>),
}

/// A gate that feeds a pin, and that nothing else reads.
#[derive(Clone, Copy)]
struct Output {
    pin: Net,
    gate: Net,
}

/// The value of a node, or its inverse. Relays have contacts of both senses, so inverting is free.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Net(u32);

impl Design {
    pub fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            ports: Vec::new(),
            registers: Vec::new(),
            memories: Vec::new(),
            arrays: Vec::new(),
            implied_clock: None,
            nodes: vec![Node::Gate(Gate::buffer(Net::ZERO))],
            outputs: Vec::new(),
        }
    }

    /// Gives every gate, flip-flop and latch one relay, after merging as many gates as will.
    pub fn into_relays(
        mut self,
        place: Place,
        limit: u32,
    ) -> Result<(Arc<Chip>, Timing), TooLarge> {
        if let Some(clock) = self.implied_clock {
            let (name, pins) = ("clk".to_owned(), vec![clock]);
            self.ports.push(Port { name, kind: SignalKind::In, pins, is_bus: false });
        }
        merge::merge_gates(&mut self);
        let (timing, initial) = if direct::suits(&self) {
            (timing::measure(&self), direct::replace_storage(&mut self))
        } else {
            stepped::replace_storage(&mut self)
        };
        Ok((layout::lay_out(&self, &initial, place, limit)?, timing))
    }

    pub fn add(&mut self, node: Node) -> Net {
        self.nodes.push(node);
        Net::of(self.nodes.len() - 1)
    }

    pub fn add_gate(&mut self, gate: Gate) -> Net {
        self.add(Node::Gate(gate))
    }

    /// A net that is 0 until it is given another node.
    pub fn add_undriven(&mut self) -> Net {
        self.add_gate(Gate::buffer(Net::ZERO))
    }

    pub fn feed_pin(&mut self, pin: Net, value: Net) {
        let gate = self.add_gate(Gate::buffer(value));
        self.outputs.push(Output { pin, gate });
    }

    /// An input `clk`, which follows the other ports.
    pub fn implied_clock(&mut self) -> Net {
        let clock = self.implied_clock.unwrap_or_else(|| self.add(Node::Pin));
        *self.implied_clock.insert(clock)
    }

    /// A gate that reads its own result, with no storage between.
    pub fn first_loop(&self) -> Option<Net> {
        let own = self.gate_inputs().find(|(gate, input)| gate == input).map(|(gate, _)| gate);
        let groups = self.in_order(self.gate_inputs()).into_iter();
        own.or(groups.filter(|group| group.len() > 1).flatten().min())
    }

    fn node_count(&self) -> usize {
        self.nodes.len()
    }

    fn nets(&self) -> impl Iterator<Item = Net> + use<> {
        (0..self.nodes.len()).map(Net::of)
    }

    fn gate(&self, net: Net) -> Option<&Gate> {
        match &self[net] {
            Node::Gate(gate) => Some(gate),
            _ => None,
        }
    }

    fn storage(&self) -> impl Iterator<Item = (Net, &Storage)> {
        self.nets().filter_map(|net| match &self[net] {
            Node::Storage(storage) => Some((net, &**storage)),
            _ => None,
        })
    }

    fn reads(&self) -> impl Iterator<Item = (Net, &Read)> {
        self.nets().filter_map(|net| match &self[net] {
            Node::Read(read) => Some((net, &**read)),
            _ => None,
        })
    }

    /// Whether it follows its [inputs](Self::inputs) a tick later.
    fn is_logic(&self, net: Net) -> bool {
        matches!(self[net], Node::Gate(_) | Node::Read(_))
    }

    /// The nodes that a gate or a read follows.
    fn inputs(&self, net: Net) -> impl Iterator<Item = Net> {
        let read = if let Node::Read(read) = &self[net] { Some(read.inputs()) } else { None };
        let read = read.into_iter().flatten().filter(|it| !it.is_constant()).map(Net::upright);
        self.gate(net).into_iter().flat_map(Gate::inputs).copied().chain(read)
    }

    /// Each node that logic reads, as the reader and that node.
    fn gate_inputs(&self) -> impl Iterator<Item = (Net, Net)> {
        self.nets().flat_map(|net| self.inputs(net).map(move |input| (net, input)))
    }

    /// All nodes, each after those it `reads`. Nodes that read each other share a group.
    fn in_order(&self, reads: impl Iterator<Item = (Net, Net)>) -> Vec<Vec<Net>> {
        let mut graph = DiGraph::<(), ()>::new();
        for _ in &self.nodes {
            graph.add_node(());
        }
        graph.extend_with_edges(reads.map(|(a, b)| (a.node() as u32, b.node() as u32)));
        let groups = kosaraju_scc(&graph).into_iter();
        groups.map(|group| group.into_iter().map(|node| Net::of(node.index())).collect()).collect()
    }

    fn is_pin(&self, net: Net) -> bool {
        matches!(self[net], Node::Pin)
    }

    /// The pins and storage that `roots` depend on.
    fn sources(&self, roots: impl Iterator<Item = Net>) -> Vec<Net> {
        let readers = self.readers_within(roots);
        self.nets().filter(|&net| readers[net.node()] > 0 && !self.is_logic(net)).collect()
    }

    /// How often each node is read, leaving out readers that nothing needs.
    fn readers(&self, roots: impl Iterator<Item = Net>) -> Vec<u32> {
        self.readers_within(roots.chain(self.outputs.iter().map(|it| it.gate)))
    }

    /// How often each node is read by `roots` and the gates that they need.
    fn readers_within(&self, roots: impl Iterator<Item = Net>) -> Vec<u32> {
        let mut readers = vec![0; self.nodes.len()];
        let mut read: Vec<Net> = roots.collect();
        while let Some(net) = read.pop() {
            readers[net.node()] += 1;
            if readers[net.node()] == 1 {
                read.extend(self.inputs(net));
            }
        }
        readers
    }
}

impl Index<Net> for Design {
    type Output = Node;

    fn index(&self, net: Net) -> &Node {
        &self.nodes[net.node()]
    }
}

impl IndexMut<Net> for Design {
    fn index_mut(&mut self, net: Net) -> &mut Node {
        &mut self.nodes[net.node()]
    }
}

impl Net {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1);

    fn of(node: usize) -> Self {
        Self(node as u32 * 2)
    }

    pub fn node(self) -> usize {
        self.0 as usize / 2
    }

    pub fn is_constant(self) -> bool {
        self.node() == 0
    }

    pub fn inverted_if(self, invert: bool) -> Self {
        Self(self.0 ^ u32::from(invert))
    }

    fn is_inverted(self) -> bool {
        self.0 % 2 == 1
    }

    fn upright(self) -> Self {
        Self::of(self.node())
    }
}

impl Not for Net {
    type Output = Self;

    fn not(self) -> Self {
        self.inverted_if(true)
    }
}
