//! Adding the words that stand in for an array's own.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::stages::Stage;
use super::words::{Array, End};
use crate::{Circuit, Contact, Diode, Segment};

pub struct Spare {
    /// The coils that name the word for which it stands.
    pub address: Vec<Segment>,
    pub flags: Vec<Flag>,
    /// The coils that its contacts take for the cells, and the segments that give their next values.
    /// The spare of an idle stage only works out the flags of the next, and has none of the latter.
    pub cells: Vec<Segment>,
    pub next_cells: Vec<Segment>,
}

/// One of the coils of a stage.
pub struct Flag {
    /// Its place among a word's segments, and the relay that says whether it is on in the word
    /// named. A bus has neither: it is on in any word that exists.
    pub relay: Option<(usize, Segment)>,
    /// The coil that each spare's contacts take for it.
    pub copies: Vec<Segment>,
}

impl Spare {
    pub fn relays(&self) -> impl Iterator<Item = (usize, Segment)> {
        self.flags.iter().filter_map(|flag| flag.relay)
    }
}

/// One for each stage.
pub fn add(circuit: &mut Circuit, array: &Array, stages: &[Stage], cells: &[End]) -> Vec<Spare> {
    let copies = stages.iter().map(|it| WordCopy::new(circuit, array, it.is_active)).collect_vec();
    let mut spares = Vec::<Spare>::new();
    for (index, (stage, copy)) in stages.iter().zip(&copies).enumerate() {
        let mut delay = |&coil: &Segment| {
            let later = circuit.add_coil();
            circuit.contacts.push(Contact {
                a: Segment::POWER,
                b: later,
                coil,
                normally_closed: false,
            });
            later
        };
        let address = match stage.earlier {
            Some(earlier) => spares[earlier].address.iter().map(&mut delay).collect(),
            None => array.buses[index].clone(),
        };
        let flags = stage.coils.iter().map(|coil| Flag {
            relay: coil.own().zip(stage.earlier.map(|earlier| copies[earlier].wires[coil])),
            copies: copies.iter().map(|copy| copy.coils[coil]).collect(),
        });
        let stored = if stage.is_active { cells } else { &[] };
        let spare = Spare {
            address,
            flags: flags.collect(),
            cells: cells.iter().map(|cell| copy.coils[cell]).collect(),
            next_cells: stored.iter().map(|cell| copy.wires[cell]).collect(),
        };
        circuit.coils.extend(spare.relays().map(|(_, relay)| relay));
        circuit.coils.extend(&spare.next_cells);
        spares.push(spare);
    }
    spares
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
        let wires: FxHashMap<_, _> =
            array.parts.ends().unique().map(|it| (it, add_wire(it))).collect();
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
