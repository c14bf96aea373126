//! Which presets are on a wire that only shows a latch, as a register's output does.

use fixedbitset::FixedBitSet;
use relayc_runtime::lists::Lists;
use relayc_runtime::{Circuit, Segment};

/// The segments that are preset to 1, among the `presets` or in the circuit, although diodes alone
/// feed them from a relay that holds itself and starts dropped out.
pub fn followers(circuit: &Circuit, presets: &[(Segment, bool)]) -> FixedBitSet {
    let count = circuit.segment_count as usize;
    let [mut ones, mut fed, mut fed_otherwise, mut latches, mut found] =
        [(); 5].map(|()| FixedBitSet::with_capacity(count));
    ones.extend(circuit.presets.iter().chain([&Segment::POWER]).map(|it| it.index()));
    presets.iter().for_each(|&(segment, on)| ones.set(segment.index(), on));
    if !circuit.diodes.iter().any(|diode| ones[diode.to.index()]) {
        return found;
    }
    for contact in &circuit.contacts {
        fed_otherwise.extend([contact.a.index(), contact.b.index()]);
        if [contact.a, contact.b].contains(&contact.coil) && !contact.normally_closed {
            latches.insert(contact.coil.index());
        }
    }
    let ends = circuit.diodes.iter().map(|diode| diode.to.index());
    fed_otherwise.extend(ends.filter(|&end| fed.put(end)));
    let links = circuit.diodes.iter().filter(|diode| !fed_otherwise[diode.to.index()]);
    let links = Lists::new(count, links.map(|it| (it.from.index(), it.to)));
    // Each link ends at a segment of its own, and none at a latch, so no segment comes twice.
    let mut unvisited = Vec::from_iter(latches.difference(&ones));
    while let Some(segment) = unvisited.pop() {
        unvisited.extend(links[segment].iter().map(|it| it.index()));
        found.set(segment, ones[segment]);
    }
    found
}
