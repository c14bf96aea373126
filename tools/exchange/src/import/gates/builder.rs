//! Adding gates to a design, each with its value before tick 0.

use rustc_hash::FxHashMap;

use super::memory::Array;
use super::storage::holding;
use super::{Design, Gate, Load, Memory, Net, Node, Storage};

pub struct Builder<'a> {
    pub design: &'a mut Design,
    /// The state to which the initial values settle while all pins are 0, so that there is no
    /// power-on glitch.
    pub initial: Vec<bool>,
    shared: FxHashMap<(Gate, bool), Net>,
}

impl<'a> Builder<'a> {
    pub fn new(design: &'a mut Design) -> Self {
        let mut initial = vec![false; design.node_count()];
        for net in design.in_order(design.gate_inputs()).concat() {
            initial[net.node()] = match &design[net] {
                Node::Pin => false,
                Node::Gate(gate) => gate.evaluate(|input| initial[input.node()]),
                Node::Storage(storage) => storage.initial,
                Node::Read(read) => design.memories[read.access.memory]
                    .initially(read, |input| initial[input.node()] != input.is_inverted()),
            };
        }
        Self { design, initial, shared: FxHashMap::default() }
    }

    /// Makes a relay of each flip-flop, latch and cell. `loads` gives what it takes, and when.
    pub fn replace_storage(&mut self, mut loads: impl FnMut(&mut Self, Storage) -> Vec<Load>) {
        let all: Vec<_> = self.design.storage().map(|(net, it)| (net, it.clone())).collect();
        for memory in std::mem::take(&mut self.design.memories) {
            self.add_array(&memory);
        }
        for (net, mut storage) in all {
            let access = storage.access.take();
            let mut loads = loads(self, storage);
            if let Some(access) = access {
                self.design.arrays[access.memory].writes.push((access, loads[0]));
                // Its own relay turns over with each write, in case a sequencer looks for changes.
                loads[0].value = !net;
            }
            self.define(net, holding(net, &loads));
        }
        for net in self.design.nets() {
            if let Node::Read(read) = &mut self.design[net] {
                read.writers.clear();
            }
        }
    }

    /// Its cells have no gates: the layout feeds them.
    fn add_array(&mut self, Memory { name, first, width, initial }: &Memory) {
        let mut words = Vec::new();
        for (address, bits) in (*first..).zip(initial.chunks(*width)) {
            let word: Vec<_> = bits.iter().map(|&bit| self.declare(bit)).collect();
            let named = name.as_ref().map(|name| (format!("{name}[{address}]"), word.clone()));
            self.design.registers.extend(named);
            words.push(word);
        }
        self.design.arrays.push(Array { first: *first, words, writes: Vec::new() });
    }

    /// `net` as it was so many ticks ago.
    pub fn delayed(&mut self, net: Net, ticks: u32) -> Net {
        let initial = self.starts_high(net.upright());
        let late = (0..ticks).fold(net.upright(), |net, _| self.share(Gate::buffer(net), initial));
        late.inverted_if(net.is_inverted())
    }

    /// Rises in tick 0, as a pin would.
    pub fn power_on(&mut self) -> Net {
        self.share(Gate::buffer(Net::ONE), false)
    }

    pub fn starts_high(&self, net: Net) -> bool {
        self.initial[net.node()] != net.is_inverted()
    }

    /// Equal gates are one relay.
    pub fn share(&mut self, gate: Gate, initial: bool) -> Net {
        let key = (gate.clone(), initial);
        let net = self.shared.get(&key).copied().unwrap_or_else(|| self.declare(initial));
        self.define(net, gate);
        *self.shared.entry(key).or_insert(net)
    }

    /// A relay whose gate is yet to be [defined](Self::define), so that it can read itself.
    pub fn declare(&mut self, initial: bool) -> Net {
        self.initial.push(initial);
        self.design.add_undriven()
    }

    pub fn define(&mut self, net: Net, gate: Gate) {
        self.design[net] = Node::Gate(gate);
    }
}
