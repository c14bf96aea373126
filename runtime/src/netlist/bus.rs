//! Wires, and lists of them.

use std::ops::Range;

use smallvec::SmallVec;

/// One wire of a chip. A chip numbers its own wires and those of all its instances in one range,
/// so an inner wire is the instance's offset plus its number there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Wire(pub u32);

impl Wire {
    /// The supply, in every chip.
    pub const POWER: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// This wire as seen from outside an instance whose wires start at `offset`.
    pub fn shifted(self, offset: u32) -> Self {
        if self == Self::POWER { self } else { Self(self.0 + offset) }
    }
}

/// Wires in order, lowest bit first. Consecutive ones share a run, so an array costs no memory.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bus {
    runs: SmallVec<[Run; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Run {
    first: Wire,
    /// The width of the bus up to the end of this run, by which a bit is found.
    end: u32,
}

impl Bus {
    pub fn consecutive(first: Wire, width: u32) -> Self {
        let mut bus = Self::default();
        bus.push_run(first, width);
        bus
    }

    #[inline]
    pub fn width(&self) -> u32 {
        self.runs.last().map_or(0, |run| run.end)
    }

    pub fn at(&self, bit: u32) -> Wire {
        let run = self.run_holding(bit);
        Wire(self.runs[run].first.0 + (bit - self.start_of(run)))
    }

    pub fn iter(&self) -> impl Iterator<Item = Wire> + Clone {
        self.runs().flat_map(|(first, width)| (first.0..first.0 + width).map(Wire))
    }

    /// Each run of consecutive wires, as its first wire and its width.
    pub fn runs(&self) -> impl Iterator<Item = (Wire, u32)> + Clone {
        let runs = self.runs.iter().enumerate();
        runs.map(|(index, run)| (run.first, run.end - self.start_of(index)))
    }

    pub fn run_count(&self) -> usize {
        self.runs.len()
    }

    /// The lowest bit that is `wire`.
    pub fn position(&self, wire: Wire) -> Option<u32> {
        self.runs.iter().enumerate().find_map(|(index, run)| {
            let bit = wire.0.checked_sub(run.first.0)? + self.start_of(index);
            (bit < run.end).then_some(bit)
        })
    }

    pub fn slice(&self, bits: Range<u32>) -> Self {
        let mut slice = Self::default();
        let (mut bit, mut run) = (bits.start, self.run_holding(bits.start));
        while bit < bits.end {
            let Run { first, end } = self.runs[run];
            let end = end.min(bits.end);
            slice.push_run(Wire(first.0 + (bit - self.start_of(run))), end - bit);
            (bit, run) = (end, run + 1);
        }
        slice
    }

    /// See [`Wire::shifted`].
    pub fn shifted(&self, offset: u32) -> Self {
        let mut bus = Self::default();
        self.runs().for_each(|(first, width)| bus.push_run(first.shifted(offset), width));
        bus
    }

    pub fn push(&mut self, wire: Wire) {
        self.push_run(wire, 1);
    }

    pub fn append(&mut self, higher: &Self) {
        higher.runs().for_each(|(first, width)| self.push_run(first, width));
    }

    fn push_run(&mut self, first: Wire, width: u32) {
        if width == 0 {
            return;
        }
        let start = self.width();
        // The supply keeps a run to itself, as it stays put when its neighbours are shifted.
        let continues = start > 0 && first.0 > 1 && self.at(start - 1).0 + 1 == first.0;
        match self.runs.last_mut() {
            Some(last) if continues => last.end += width,
            _ => self.runs.push(Run { first, end: start + width }),
        }
    }

    fn run_holding(&self, bit: u32) -> usize {
        self.runs.partition_point(|run| run.end <= bit)
    }

    #[inline]
    fn start_of(&self, run: usize) -> u32 {
        run.checked_sub(1).map_or(0, |before| self.runs[before].end)
    }
}

impl From<Wire> for Bus {
    fn from(wire: Wire) -> Self {
        Self::consecutive(wire, 1)
    }
}

impl FromIterator<Wire> for Bus {
    fn from_iter<Wires: IntoIterator<Item = Wire>>(wires: Wires) -> Self {
        let mut bus = Self::default();
        wires.into_iter().for_each(|wire| bus.push(wire));
        bus
    }
}

#[cfg(test)]
mod tests {
    use super::{Bus, Wire};

    #[test]
    fn a_bus_acts_as_the_list_of_its_wires() {
        let wires = [5, 6, 7, 0, 1, 2, 9, 9, 10].map(Wire);
        let bus: Bus = wires.into_iter().collect();
        for start in 0..=wires.len() {
            for end in start..=wires.len() {
                let slice = bus.slice(start as u32..end as u32);
                assert_eq!(slice.iter().collect::<Vec<_>>(), wires[start..end]);
            }
        }
        assert!(bus.shifted(20).iter().eq(wires.map(|wire| wire.shifted(20))));
        assert_eq!([9, 10, 3].map(|wire| bus.position(Wire(wire))), [Some(6), Some(8), None]);
    }
}
