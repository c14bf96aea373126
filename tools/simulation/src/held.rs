//! Telling a relay that remembers from an input, for `--set`.

use std::cell::LazyCell;
use std::collections::HashSet;

use relayc_runtime::lists::Lists;
use relayc_runtime::{Circuit, Contact, Netlist, Segment};
use relayc_verify::{Part, parts_by_segment};

/// A seal-in lies close to its coil. Beyond so many segments, or parts on one, lies a bus.
const NEAR: usize = 64;

/// Whether a segment is a latch: no input, and fed through a contact that its own coil closes.
pub fn latches(netlist: &Netlist) -> impl Fn(Segment) -> bool {
    let inputs = LazyCell::new(|| netlist.inputs().into_iter().collect::<HashSet<_>>());
    let parts = LazyCell::new(|| parts_by_segment(netlist.circuit()));
    move |segment| {
        netlist.circuit().coils.binary_search(&segment).is_ok()
            && !inputs.contains(&segment)
            && seals_in(segment, netlist.circuit(), &parts)
    }
}

fn seals_in(coil: Segment, circuit: &Circuit, parts: &Lists<Part>) -> bool {
    let driver = |mover| circuit.timed_of(mover).map_or(mover, |timed| timed.coil);
    let is_own = |contact: Contact| driver(contact.coil) == coil && !contact.normally_closed;
    let placed = circuit.loads().iter().filter(|load| load.on == Some(coil));
    let mut reached = Vec::from_iter(placed.flat_map(|load| [load.a, load.b]).chain([coil]));
    for next in 0..NEAR {
        let Some(&segment) = reached.get(next) else { break };
        for part in parts[segment.index()].iter().take(NEAR) {
            if part.contact(circuit).is_some_and(is_own) {
                return true;
            }
            reached.extend(part.upstream_of(circuit, segment).filter(|it| !reached.contains(it)));
        }
    }
    false
}
