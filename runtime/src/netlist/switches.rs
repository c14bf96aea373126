//! The wires that a user holds at 1.

use super::{Netlist, Segment, Wire};

/// Several wires may share a segment, which is a source for as long as any of them is set.
#[derive(Clone, Debug, Default)]
pub struct Switches {
    /// Each is as long as it has had to be.
    is_set: Vec<bool>,
    set_on_segment: Vec<u32>,
}

impl Switches {
    /// Gives the wire's segment if this makes it a source, or ends that.
    #[inline]
    pub fn set(&mut self, netlist: &Netlist, wire: Wire, on: bool) -> Option<Segment> {
        let was_on = std::mem::replace(entry(&mut self.is_set, wire.index()), on);
        let segment = netlist.segment(wire);
        let count = entry(&mut self.set_on_segment, segment.index());
        let before = std::mem::replace(count, *count + u32::from(on) - u32::from(was_on));
        ((before == 0) != (*count == 0)).then_some(segment)
    }
}

#[inline]
fn entry<T: Clone + Default>(list: &mut Vec<T>, index: usize) -> &mut T {
    if list.len() <= index {
        list.resize(index + 1, T::default());
    }
    &mut list[index]
}
