//! Adding the ports: a copy of the word for each stage, which stands in for the word that it names.
//!
//! The port of a first stage names the address on its bus. That of a later stage has relays that
//! delay the address of the stage before by a tick. A port's contacts are moved by coils that
//! nothing feeds: a leap overwrites them before each tick with those of the word named.
//!
//! The port of an idle stage stands behind diodes. Its word either rests, or is named by an active
//! port too, so it has only to work out the coils of the next stage.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::stages::Stage;
use super::words::{Array, End};
use crate::{Circuit, Contact, Diode, Segment};

pub struct Port {
    /// The coils that name the word for which it stands.
    pub address: Vec<Segment>,
    /// Whether it is that of a later stage, and not of a bus.
    pub is_delayed: bool,
    /// It sees no other port's flags, and none sees its own.
    pub is_independent: bool,
    pub flags: Vec<Flag>,
    /// Places among a word's segments, of cells that differ only in the word named.
    pub twins: Vec<[usize; 2]>,
    /// The coils that its contacts take for the cells, and the segments that give their next
    /// values. The port of an idle or independent stage changes no cell, and has none of the latter.
    pub cells: Vec<Segment>,
    pub next_cells: Vec<Segment>,
}

/// One of the coils of a stage.
pub struct Flag {
    /// Its place among a word's segments, and the relay that says whether it is on in the word
    /// named. A bus has neither: it is on in any word that exists.
    pub relay: Option<(usize, Segment)>,
    /// The coil that each port's contacts take for it.
    pub copies: Vec<Segment>,
}

impl Port {
    /// Those of its flags, each with its place among a word's segments.
    pub fn relays(&self) -> impl Iterator<Item = (usize, Segment)> {
        self.flags.iter().filter_map(|flag| flag.relay)
    }
}

/// One for each stage.
pub fn add(circuit: &mut Circuit, array: &Array, stages: &[Stage], cells: &[End]) -> Vec<Port> {
    let copies = stages.iter().map(|it| WordCopy::new(circuit, array, !it.is_idle)).collect_vec();
    let mut ports = Vec::<Port>::new();
    for (index, (stage, copy)) in stages.iter().zip(&copies).enumerate() {
        let mut delay = |&coil: &Segment| {
            let (a, b) = (Segment::POWER, circuit.add_coil());
            circuit.contacts.push(Contact { a, b, coil, normally_closed: false });
            b
        };
        let address = match stage.earlier {
            Some(earlier) => ports[earlier].address.iter().map(&mut delay).collect(),
            None => array.buses[index].clone(),
        };
        let flags = stage.coils.iter().map(|coil| Flag {
            relay: coil.own().zip(stage.earlier.map(|earlier| copies[earlier].wires[coil])),
            copies: copies.iter().map(|copy| copy.coils[coil]).collect(),
        });
        let stored = if stage.is_idle || stage.is_independent { &[] } else { cells };
        let port = Port {
            address,
            is_delayed: stage.earlier.is_some(),
            is_independent: stage.is_independent,
            flags: flags.collect(),
            twins: stage
                .twins
                .iter()
                .map(|it| it.map(|cell| cell.own().expect("it is a cell")))
                .collect(),
            cells: cells.iter().map(|cell| copy.coils[cell]).collect(),
            next_cells: stored.iter().map(|cell| copy.wires[cell]).collect(),
        };
        circuit.coils.extend(port.relays().map(|(_, relay)| relay));
        circuit.coils.extend(&port.next_cells);
        ports.push(port);
    }
    ports
}

/// A word's parts, added to the circuit. Nothing feeds the coils that move its own contacts.
struct WordCopy {
    wires: FxHashMap<End, Segment>,
    coils: FxHashMap<End, Segment>,
}

impl WordCopy {
    /// Unless it `is_active`, power cannot leave it.
    fn new(circuit: &mut Circuit, array: &Array, is_active: bool) -> Self {
        let mut add_wire = |end| match end {
            End::Shared(shared) if is_active || shared == Segment::POWER => shared,
            End::Shared(from) => {
                let to = circuit.add_segment();
                circuit.diodes.push(Diode { from, to });
                to
            }
            _ => circuit.add_segment(),
        };
        let ends = array.parts.ends().unique();
        let wires = FxHashMap::from_iter(ends.map(|end| (end, add_wire(end))));
        let mut coils = FxHashMap::default();
        for &Contact { a, b, coil, normally_closed } in &array.parts.contacts {
            let coil = match coil {
                End::Shared(shared) => shared,
                _ => *coils.entry(coil).or_insert_with(|| circuit.add_coil()),
            };
            circuit.contacts.push(Contact { a: wires[&a], b: wires[&b], coil, normally_closed });
        }
        circuit.diodes.extend(array.parts.diodes.iter().map(|diode| diode.map(|end| wires[&end])));
        Self { wires, coils }
    }
}
