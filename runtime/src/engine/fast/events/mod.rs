//! Events: only the nodes whose inputs change are looked at.
//!
//! A node is a truth table, or a count of the inputs that are on. It hears of each change in its
//! inputs but one, its hub: a signal with many readers, such as a clock, an address line or a bus.
//! It listens to its hub only while the other inputs let the hub matter. So a clock edge wakes only
//! the latches that will change, and a memory costs the same at any size.

mod mapping;
mod net;
mod tangle;

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::method::{Method, Stop, bits};
use super::model::Model;
use super::sources::Sources;
use crate::Segment;
use net::{COIL, Net, WATCHED};

/// The net's first nodes are the model's [variables](Model::variable).
#[derive(Clone)]
pub struct Events {
    model: Arc<Model>,
    net: Net,
    sources: Sources,
    watched: Vec<usize>,
    tick: u64,
}

impl Events {
    pub fn new(model: &Arc<Model>) -> Option<Self> {
        let net = mapping::map(model)?;
        let sources = Sources::new(model);
        Some(Self { model: model.clone(), net, sources, watched: Vec::new(), tick: 0 })
    }
}

impl Method for Events {
    fn seek(&mut self, tick: u64) {
        self.tick = tick;
        self.sources.seek(tick);
    }

    fn set(&mut self, segment: Segment, source: bool) {
        if let Some(index) = self.model.source(segment) {
            self.sources.set(index, source);
            self.net.drive(self.model.outputs.len() + index, self.sources.is_on(index));
        }
    }

    fn preset(&mut self, segment: Segment, powered: bool) {
        if let Some(output) = self.model.output(segment) {
            self.net.overwrite(output, powered);
        }
    }

    fn watch(&mut self, segments: &[Segment]) {
        self.watched.iter().for_each(|&node| self.net.nodes[node].marks &= !WATCHED);
        self.watched = segments.iter().filter_map(|&it| self.model.output(it)).collect();
        self.watched.iter().for_each(|&node| self.net.nodes[node].marks |= WATCHED);
    }

    fn run(&mut self, ticks: u64, stop: Stop) -> Option<u64> {
        let (start, end) = (self.tick, self.tick + ticks);
        let first_source = self.model.outputs.len();
        while self.tick < end {
            if self.tick == self.sources.next_edge {
                self.sources.pass_edge(|source, on| self.net.drive(first_source + source, on));
            }
            if self.net.is_idle() && stop != Stop::WhenSettled {
                self.tick = end.min(self.sources.next_edge);
                continue;
            }
            let changed = self.net.tick();
            self.tick += 1;
            match stop {
                Stop::AtChange if changed & WATCHED != 0 => return Some(self.tick - start),
                Stop::WhenSettled if changed & COIL == 0 => return Some(self.tick - start),
                _ => {}
            }
        }
        None
    }

    fn idle_for(&self) -> u64 {
        if self.net.is_idle() { self.sources.next_edge - self.tick } else { 0 }
    }

    fn powered(&mut self, segment: Segment) -> Option<bool> {
        Some(self.net.nodes[self.model.output(segment)?].value != 0)
    }

    fn coils(&mut self) -> FixedBitSet {
        bits(self.model.coil_count(), |coil| self.net.nodes[coil].value != 0)
    }

    fn earlier_coils(&mut self) -> FixedBitSet {
        bits(self.model.coil_count(), |coil| self.net.nodes[coil].shown != 0)
    }

    fn fork(&self) -> Box<dyn Method> {
        Box::new(self.clone())
    }
}
