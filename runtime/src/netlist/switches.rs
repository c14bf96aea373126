//! The wires that a user holds at 1.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Netlist, Segment, Wire};

/// Several wires may share a segment, which is a source for as long as any of them is set.
#[derive(Clone, Debug, Default)]
pub struct Switches {
    set: FxHashSet<Wire>,
    set_on_segment: FxHashMap<Segment, u32>,
}

impl Switches {
    /// Gives the wire's segment if this makes it a source, or ends that.
    pub fn set(&mut self, netlist: &Netlist, wire: Wire, on: bool) -> Option<Segment> {
        let changed = if on { self.set.insert(wire) } else { self.set.remove(&wire) };
        let segment = changed.then(|| netlist.segment(wire))?;
        let count = self.set_on_segment.entry(segment).or_default();
        *count = if on { *count + 1 } else { *count - 1 };
        (*count == u32::from(on)).then_some(segment)
    }
}
