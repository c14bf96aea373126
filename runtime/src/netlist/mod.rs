//! A circuit in two forms: a tree of shared [`Chip`]s that holds the names and places, and the
//! flat [`Circuit`] that engines run. A [`Netlist`] ties the two together.

mod actuator;
mod builder;
mod bus;
mod cable;
mod chip;
mod circuit;
mod flatten;
mod instance;
mod levels;
mod mechanism;
mod names;
mod relays;
mod switches;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use actuator::{Actuator, Drive, Role, Times};
pub use builder::{ChipBuilder, NameTaken, TooLarge};
pub use bus::{Bus, Wire};
pub use cable::{BadField, Cable, Field};
pub use chip::{
    Child, Chip, Family, Item, Member, Place, Preset, Signal, SignalKind, Size, indexed_name,
};
pub use circuit::{Circuit, Clock, Contact, Diode, Load, Pattern, Rails, Segment};
pub use instance::{Instance, Instances};
pub use levels::{Levels, ones};
pub use mechanism::{Mechanism, Timed};
pub use switches::Switches;
/// An interned name: eight bytes, copied and compared at no cost.
pub use ustr::Ustr as Name;

/// A flattened circuit that still knows every wire's path and every part's place.
#[derive(Clone, Debug)]
pub struct Netlist {
    circuit: Arc<Circuit>,
    top: Arc<Chip>,
    /// The segment of each wire of the top chip, those of its instances included.
    segments: Vec<Segment>,
    /// See [`Self::relay_named`].
    relays: FxHashMap<Wire, Wire>,
    movers: FxHashMap<Wire, Segment>,
    files: Vec<Name>,
}

impl Netlist {
    pub fn circuit(&self) -> &Arc<Circuit> {
        &self.circuit
    }

    pub fn top_chip(&self) -> &Arc<Chip> {
        &self.top
    }

    /// The names of the files that [`Place::file`] counts.
    pub fn files(&self) -> &[Name] {
        &self.files
    }

    pub fn top(&self) -> Instance<'_> {
        Instance::top(&self.top)
    }

    /// The segment of one of the top chip's wires. [`Instance::wire`] gives these for inner chips.
    pub fn segment(&self, wire: Wire) -> Segment {
        self.segments[wire.index()]
    }

    pub fn segments(&self, wires: &Bus) -> Vec<Segment> {
        wires.iter().map(|wire| self.segment(wire)).collect()
    }

    /// The segments of so many consecutive wires.
    pub fn segments_from(&self, first: Wire, count: u32) -> &[Segment] {
        &self.segments[first.index()..][..count as usize]
    }

    /// The wire of the declared relay whose contacts a condition gets by naming `wire`: its own, or
    /// one that it is given through `in` ports. Any other wire of the segment has a quick coil.
    pub fn relay_named(&self, wire: Wire) -> Option<Wire> {
        self.relays.get(&wire).copied()
    }

    /// The segment that moves the contacts of a [declared relay](Self::relay_named).
    pub fn mover(&self, relay: Wire) -> Option<Segment> {
        self.movers.get(&relay).copied()
    }

    /// The same netlist with a fault: one of its contacts never conducts.
    #[must_use]
    pub fn with_open_contact(&self, contact: usize) -> Self {
        let mut faulty = self.clone();
        let contact = &mut Arc::make_mut(&mut faulty.circuit).contacts[contact];
        (contact.coil, contact.normally_closed) = (Segment::POWER, true);
        faulty
    }

    /// The segments of the top chip's `in` and `inout` ports.
    pub fn inputs(&self) -> Vec<Segment> {
        let ports = self.top.ports().filter(|(_, port)| port.kind != SignalKind::Out);
        ports.flat_map(|(_, port)| self.segments(&port.wires)).collect()
    }
}
