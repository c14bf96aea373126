//! From the tree of chips to segments.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use petgraph::unionfind::UnionFind;

use super::{Chip, Circuit, Clock, Instance, Name, Netlist, Segment, SignalKind, Wire};

impl Netlist {
    /// Lays out `top` and every chip inside it. `files` names the files that its places count.
    pub fn flatten(top: Arc<Chip>, files: Vec<Name>) -> Self {
        let (segments, segment_count) = number_segments(&top);
        let mut circuit = Circuit {
            segment_count,
            contacts: Vec::with_capacity(top.size.contacts as usize),
            diodes: Vec::with_capacity(top.size.diodes as usize),
            clocks: Vec::new(),
            presets: Vec::new(),
            coils: Vec::new(),
        };
        let mut coils = FixedBitSet::with_capacity(segment_count as usize);
        for instance in Instance::top(&top).descendants() {
            let segment = |wire: Wire| segments[instance.wire(wire).index()];
            let chip = instance.chip;
            circuit.contacts.extend(chip.contacts.iter().map(|(contact, _)| contact.map(segment)));
            circuit.diodes.extend(chip.diodes.iter().map(|(diode, _)| diode.map(segment)));
            for (Clock { output, pattern }, _) in &chip.clocks {
                circuit.clocks.push(Clock { output: segment(*output), pattern: pattern.clone() });
            }
            for preset in &chip.presets {
                circuit
                    .presets
                    .extend(preset.ones.iter().map(|&bit| segment(preset.wires.at(bit))));
            }
            for (.., relay) in chip.signals().filter(|(.., it)| it.kind == SignalKind::Relay) {
                relay.wires.iter().for_each(|wire| coils.insert(segment(wire).index()));
            }
        }
        circuit.contacts.iter().for_each(|contact| coils.insert(contact.coil.index()));
        coils.remove(Segment::POWER.index());
        circuit.coils = coils.ones().map(|coil| Segment(coil as u32)).collect();
        Self { circuit: Arc::new(circuit), top, segments, files }
    }
}

/// Numbers segments in the order of their first wires, which keeps each chip's close together.
fn number_segments(top: &Chip) -> (Vec<Segment>, u32) {
    const UNNUMBERED: Segment = Segment(u32::MAX);
    let mut joined = UnionFind::<u32>::new(top.size.wires as usize);
    for instance in Instance::top(top).descendants() {
        joined.union(Wire::POWER.0, instance.offset.wires);
        for &(a, b) in &instance.chip.joins {
            joined.union(instance.wire(a).0, instance.wire(b).0);
        }
    }
    let mut segments = vec![UNNUMBERED; top.size.wires as usize];
    let mut count = 0;
    for wire in 0..top.size.wires {
        let root = joined.find_mut(wire) as usize;
        if segments[root] == UNNUMBERED {
            segments[root] = Segment(count);
            count += 1;
        }
        segments[wire as usize] = segments[root];
    }
    (segments, count)
}
