//! Events: levelized event-driven simulation. Only the nodes whose inputs change are looked at.
//!
//! `mapping` covers the machine's gates with nodes. A node is a truth table (a LUT), a count of the
//! false operands of a wide AND, or one of the `special` kinds. It hears of each change in its inputs
//! but one, its hub: a signal with many readers, such as a clock or a bus. It listens to its hub
//! only while the other inputs let the hub matter, much as a SAT solver watches a literal. So a clock
//! edge wakes only the latches that will change, and a memory costs the same at any size.
//!
//! Take the latch `q = clock ? d : q`, whose hub is the clock. While `d` equals `q`, it does not
//! listen. When `d` changes it joins the clock's listeners, and the next edge wakes and dismisses it.
//!
//! It is exact because of two invariants. Between steps:
//!
//! - Each node's state sums up what its inputs show, but for the variables that have just changed
//!   and are on a list to be told.
//! - Each node whose value depends on its hub, in its present state, is among the hub's listeners.
//!
//! So a node that is not woken already has the right value. Within a step, nodes pass changes on in
//! the order of their levels, so each does so once, and with its final value.

mod cover;
mod decoders;
mod mapping;
mod net;
mod node;
mod special;
mod wave;

use fixedbitset::FixedBitSet;

use super::machine::{Machine, Stepper};
use super::method::{Stop, bits};
use super::store::Store;
use net::Net;
use node::{COIL, WATCHED};

/// The net's first nodes are the machine's [variables](Machine::variable).
#[derive(Clone)]
pub struct Events {
    net: Net,
    outputs: usize,
    coils_on: usize,
    watched: Vec<usize>,
    /// The outputs that changed in the step before the last.
    changed_before: Vec<u32>,
    store: Store,
    reads: Vec<u32>,
    has_store_changed: bool,
}

impl Events {
    pub fn new(machine: &Machine) -> Option<Self> {
        debug_assert!(machine.is_well_formed());
        let net = mapping::map(machine)?;
        Some(Self {
            outputs: machine.outputs.len(),
            coils_on: 0,
            watched: Vec::new(),
            changed_before: Vec::new(),
            store: Store::new(&machine.ports),
            reads: net.reads(),
            has_store_changed: false,
            net,
        })
    }
}

impl Stepper for Events {
    fn put(&mut self, variable: usize, on: bool) {
        if self.get(variable) != on {
            let coil = isize::from(self.net.nodes[variable].marks & COIL);
            self.coils_on = self.coils_on.wrapping_add_signed(if on { coil } else { -coil });
            self.net.turn(variable);
        }
    }

    fn get(&self, output: usize) -> bool {
        self.net.nodes[output].value != 0
    }

    fn earlier(&self, steps: usize) -> FixedBitSet {
        let mut outputs = bits(self.outputs, |output| self.get(output));
        let changes = [self.net.changed(), &self.changed_before].into_iter().take(steps);
        changes.flatten().for_each(|&output| outputs.toggle(output as usize));
        outputs
    }

    fn changed(&self) -> Option<&[u32]> {
        Some(self.net.changed())
    }

    fn store(&self) -> &Store {
        &self.store
    }

    fn numbers(&mut self) -> &mut [u64] {
        self.has_store_changed = true;
        &mut self.store.numbers
    }

    fn watch(&mut self, outputs: &[usize]) {
        self.watched.iter().for_each(|&node| self.net.nodes[node].marks &= !WATCHED);
        self.watched = outputs.to_vec();
        self.watched.iter().for_each(|&node| self.net.nodes[node].marks |= WATCHED);
    }

    fn run(&mut self, steps: u64, stop: Stop) -> Option<u64> {
        for step in 1..=steps {
            if self.is_idle() {
                // All further steps are alike. This one is only noted, as the past that can be read.
                self.changed_before.clear();
                self.store.write(|output| self.net.nodes[output].value != 0);
                return (stop == Stop::WhenSettled).then_some(step);
            }
            if step == steps || stop != Stop::Never {
                self.changed_before.clear();
                self.changed_before.extend(self.net.changed());
            }
            let woken = if self.has_store_changed { &self.reads[..] } else { &[] };
            let (changed, growth) = self.net.step(&self.store.numbers, woken);
            self.has_store_changed = self.store.write(|output| self.net.nodes[output].value != 0);
            self.coils_on = self.coils_on.wrapping_add_signed(growth);
            match stop {
                Stop::AtChange if changed & WATCHED != 0 => return Some(step),
                Stop::WhenSettled if changed & COIL == 0 => return Some(step),
                _ => {}
            }
        }
        None
    }

    fn is_idle(&self) -> bool {
        self.net.is_idle() && !self.has_store_changed
    }

    fn count_on(&self, _: usize) -> usize {
        self.coils_on
    }
}
