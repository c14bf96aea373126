//! The wires that a user holds at 1.

use super::{Bus, Levels, Netlist, Segment, Wire, ones};

/// Several wires may share a segment, which is a source for as long as any of them is set.
#[derive(Clone, Debug, Default)]
pub struct Switches {
    /// A bit for each wire. Both lists are as long as they have had to be.
    is_set: Vec<u64>,
    set_on_segment: Vec<u32>,
    /// The answer of the last call, whose room is used again.
    turned: Vec<Levels>,
}

impl Switches {
    /// Gives the wire's segment if this makes it a source, or ends that.
    pub fn set(&mut self, netlist: &Netlist, wire: Wire, on: bool) -> Option<Segment> {
        let turned = self.set_bus(netlist, &wire.into(), |_| on.into());
        turned.first()?.iter().next().map(|(segment, _)| segment)
    }

    /// Those that are set.
    pub fn wires(&self) -> impl Iterator<Item = Wire> {
        let words = self.is_set.iter().enumerate();
        words.flat_map(|(index, &word)| ones(word).map(move |bit| Wire((64 * index + bit) as u32)))
    }

    /// Sets each wire of `bus` in turn, where `word_at` gives the levels from a bit on. Gives the
    /// segments that this makes sources, or for which it ends that.
    pub fn set_bus(
        &mut self,
        netlist: &Netlist,
        bus: &Bus,
        word_at: impl Fn(u64) -> u64,
    ) -> &[Levels] {
        self.turned.clear();
        let mut bit = 0;
        for (Wire(mut wire), width) in bus.runs() {
            let end = wire + width;
            while wire < end {
                let count = (end - wire).min(64 - wire % 64);
                self.set_word(netlist, Wire(wire), count, word_at(bit));
                (wire, bit) = (wire + count, bit + u64::from(count));
            }
        }
        &self.turned
    }

    /// The wires lie in one word of `is_set`, so only those that change are visited.
    fn set_word(&mut self, netlist: &Netlist, first: Wire, count: u32, levels: u64) {
        let (word, shift) = (entry(&mut self.is_set, first.index() / 64), first.0 % 64);
        let changed = (*word >> shift ^ levels) & u64::MAX >> (64 - count);
        *word ^= changed << shift;
        let segments = netlist.segments_from(first, count);
        let turned = ones(changed).filter_map(|bit| {
            let (segment, on) = (segments[bit], levels >> bit & 1 == 1);
            let set = entry(&mut self.set_on_segment, segment.index());
            let others = *set - u32::from(!on);
            *set = others + u32::from(on);
            (others == 0).then(|| Levels::of(segment, on))
        });
        Levels::joined(turned).for_each(|row| self.turned.push(row));
    }
}

#[inline]
fn entry<T: Clone + Default>(list: &mut Vec<T>, index: usize) -> &mut T {
    if list.len() <= index {
        list.resize(index + 1, T::default());
    }
    &mut list[index]
}
