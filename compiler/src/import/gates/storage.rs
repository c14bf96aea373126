//! Flip-flops and latches as relays that hold themselves.
//!
//! A flip-flop is the single relay `q = strobe ? d : q`. All those with one clock and enable share
//! the strobe `clock & !clock_before & enable`, which lasts one tick whatever the clock's period,
//! so nothing races through and no second latch is needed.
//!
//! If a clock pin rises in tick t, the strobe is in t + 1, and no storage changes before t + 2.
//! Pins that storage reads directly get a buffer, so they too are taken as they were in tick t.

use rustc_hash::FxHashMap;

use super::gate::choose;
use super::{Design, Gate, Net, Node};

#[derive(Clone)]
pub struct Storage {
    pub initial: bool,
    /// Asynchronous resets and sets, and a latch's data. The first that is active wins, over the
    /// edge too. With an edge there are at most two, both with constant values, or else one.
    pub loads: Vec<Load>,
    pub edge: Option<Edge>,
}

/// Takes `value` for as long as `active` is 1.
#[derive(Clone, Copy)]
pub struct Load {
    pub active: Net,
    pub value: Net,
}

/// Takes `data` when `clock` rises while `enable` is 1.
#[derive(Clone, Copy)]
pub struct Edge {
    pub clock: Net,
    pub enable: Net,
    pub data: Net,
}

impl Storage {
    pub(super) fn inputs(&self) -> impl Iterator<Item = Net> {
        let loads = self.loads.iter().flat_map(|load| [load.active, load.value]);
        loads.chain(self.edge.iter().flat_map(|edge| [edge.clock, edge.enable, edge.data]))
    }

    pub(super) fn inputs_mut(&mut self) -> impl Iterator<Item = &mut Net> {
        let loads = self.loads.iter_mut().flat_map(|load| [&mut load.active, &mut load.value]);
        let edge = self.edge.iter_mut();
        loads.chain(edge.flat_map(|edge| [&mut edge.clock, &mut edge.enable, &mut edge.data]))
    }

    /// The enables that open it as a latch, as against those that reset it.
    pub(super) fn latch_enables(&self) -> impl Iterator<Item = Net> {
        self.loads.iter().filter(|load| !load.value.is_constant()).map(|load| load.active)
    }
}

/// By how many ticks a clock that passes through gates can lag. All storage shows its new value
/// so much later, so that what such a clock samples is still the old one.
pub fn skew(design: &Design, depths: &[u32]) -> u32 {
    let lags = design.storage().flat_map(|(_, storage)| {
        let enables = storage.latch_enables().map(|net| depths[net.node()].saturating_sub(1));
        enables.chain(storage.edge.map(|edge| depths[edge.clock.node()]))
    });
    lags.max().unwrap_or(0)
}

/// Leaves only pins and gates. Gives each node's value before tick 0: the state to which the
/// initial values settle while all pins are 0, so that there is no power-on glitch.
pub fn replace_with_gates(design: &mut Design, depths: &[u32]) -> Vec<bool> {
    let mut initial = vec![false; design.node_count()];
    for net in design.in_order(design.gate_inputs()).concat() {
        initial[net.node()] = match &design[net] {
            Node::Pin => false,
            Node::Gate(gate) => gate.evaluate(|input| initial[input.node()]),
            Node::Storage(storage) => storage.initial,
        };
    }
    let skew = skew(design, depths);
    let all: Vec<_> = design.storage().map(|(net, storage)| (net, storage.clone())).collect();
    let mut builder = Builder { design, initial, shared: FxHashMap::default() };
    let mut cells = FxHashMap::default();
    for (net, storage) in all {
        let mut loads = Vec::new();
        for Load { active, value } in storage.loads {
            let active = builder.after_start(active, depths[active.node()]);
            loads.push(Load { active, value: builder.sampled(value) });
        }
        loads.extend(storage.edge.map(|edge| builder.strobed(edge)));
        let mut cell = net;
        for _ in 0..skew {
            let earlier = builder.add(Gate::buffer(Net::ZERO), storage.initial);
            builder.design[cell] = Node::Gate(Gate::buffer(earlier));
            cell = earlier;
        }
        builder.design[cell] = Node::Gate(holding(cell, &loads));
        cells.insert(net, cell);
    }
    // A register's name belongs to the relay that remembers, which is the one to preset.
    for bit in builder.design.registers.iter_mut().flat_map(|(_, bits)| bits) {
        *bit = cells.get(bit).copied().unwrap_or(*bit);
    }
    builder.initial
}

fn holding(cell: Net, loads: &[Load]) -> Gate {
    let never = Load { active: Net::ZERO, value: Net::ZERO };
    let [a, b, c] = [0, 1, 2].map(|rank| loads.get(rank).copied().unwrap_or(never));
    let nets = [a.active, a.value, b.active, b.value, c.active, c.value, cell];
    Gate::new(nets, |[if_a, a, if_b, b, if_c, c, held]| {
        choose(if_a, a, choose(if_b, b, choose(if_c, c, held)))
    })
}

struct Builder<'a> {
    design: &'a mut Design,
    initial: Vec<bool>,
    shared: FxHashMap<(Gate, bool), Net>,
}

impl Builder<'_> {
    fn strobed(&mut self, Edge { clock, enable, data }: Edge) -> Load {
        let before = self.delayed(clock);
        let strobe = Gate::new([clock, before, enable], |[now, before, on]| now & !before & on);
        Load { active: self.share(strobe, false), value: self.sampled(data) }
    }

    /// All pins are 0 before tick 0, which would be a reset to every `reset_n`. So a load that
    /// is active then waits until the pins of tick 0 have come through its `depth` of gates.
    fn after_start(&mut self, active: Net, depth: u32) -> Net {
        if !self.starts_high(active) {
            return self.sampled(active);
        }
        let started = (0..=depth).fold(Net::ONE, |net, _| self.share(Gate::buffer(net), false));
        self.share(Gate::and(active, started), false)
    }

    fn sampled(&mut self, net: Net) -> Net {
        if matches!(self.design[net], Node::Pin) { self.delayed(net) } else { net }
    }

    fn delayed(&mut self, net: Net) -> Net {
        let source = net.upright();
        self.share(Gate::buffer(source), self.starts_high(source)).inverted_if(net.is_inverted())
    }

    fn starts_high(&self, net: Net) -> bool {
        self.initial[net.node()] != net.is_inverted()
    }

    fn share(&mut self, gate: Gate, initial: bool) -> Net {
        let key = (gate.clone(), initial);
        let net = self.shared.get(&key).copied().unwrap_or_else(|| self.add(gate, initial));
        *self.shared.entry(key).or_insert(net)
    }

    fn add(&mut self, gate: Gate, initial: bool) -> Net {
        self.initial.push(initial);
        self.design.add_gate(gate)
    }
}
