//! The flat circuit as a graph that can be walked with the flow of power, or against it.

use relayc_runtime::lists::Lists;
use relayc_runtime::rails::Link;
use relayc_runtime::{Circuit, Contact, Instance, Netlist, Place, Segment};

/// An index into the flat circuit's contacts, diodes or loads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    Contact(u32),
    Diode(u32),
    /// A resistor, or a placed coil or lamp.
    Load(u32),
}

impl From<Link> for Part {
    fn from(link: Link) -> Self {
        match link {
            Link::Contact(index) => Self::Contact(index),
            Link::Diode(index) => Self::Diode(index),
            Link::Load(index) => Self::Load(index),
        }
    }
}

impl Part {
    /// The chip that it stands in, and its index there.
    pub fn owner(self, netlist: &Netlist) -> (Instance<'_>, usize) {
        match self {
            Self::Contact(contact) => netlist.top().owner_of_contact(contact as usize),
            Self::Diode(diode) => netlist.top().owner_of_diode(diode as usize),
            Self::Load(load) => netlist.top().owner_of_load(load as usize),
        }
    }

    pub fn place(self, netlist: &Netlist) -> Place {
        let (Instance { chip, .. }, local) = self.owner(netlist);
        match self {
            Self::Contact(_) => chip.contacts[local].1,
            Self::Diode(_) => chip.diodes[local].1,
            Self::Load(_) => chip.loads[local].1,
        }
    }

    pub fn ends(self, circuit: &Circuit) -> [Segment; 2] {
        match self {
            Self::Contact(index) => {
                let contact = circuit.contacts[index as usize];
                [contact.a, contact.b]
            }
            Self::Diode(index) => {
                let diode = circuit.diodes[index as usize];
                [diode.from, diode.to]
            }
            Self::Load(index) => {
                let load = circuit.loads()[index as usize];
                [load.a, load.b]
            }
        }
    }

    pub fn contact(self, circuit: &Circuit) -> Option<Contact> {
        match self {
            Self::Contact(index) => Some(circuit.contacts[index as usize]),
            Self::Diode(_) | Self::Load(_) => None,
        }
    }

    /// The coil or lamp, if it is a placed one.
    pub fn placed(self, circuit: &Circuit) -> Option<Segment> {
        let Self::Load(index) = self else { return None };
        circuit.loads()[index as usize].on
    }

    /// The coil that moves it, or that it is.
    pub fn coil(self, circuit: &Circuit) -> Option<Segment> {
        self.contact(circuit).map(|it| it.coil).or(self.placed(circuit))
    }

    pub fn other_end(self, circuit: &Circuit, end: Segment) -> Segment {
        let [a, b] = self.ends(circuit);
        if a == end { b } else { a }
    }

    /// The other end, if power can come from there to `end`.
    pub fn upstream_of(self, circuit: &Circuit, end: Segment) -> Option<Segment> {
        let other = self.other_end(circuit, end);
        self.passes(circuit, other).then_some(other)
    }

    /// The other end, if power can go there from `end`.
    pub fn downstream_of(self, circuit: &Circuit, end: Segment) -> Option<Segment> {
        self.passes(circuit, end).then(|| self.other_end(circuit, end))
    }

    fn passes(self, circuit: &Circuit, from: Segment) -> bool {
        match self {
            Self::Diode(index) => circuit.diodes[index as usize].from == from,
            _ => self.placed(circuit).is_none(),
        }
    }
}

/// For each segment, the parts that end on it, in rising order. No search passes through the
/// supply or ground, so they have none.
pub fn parts_by_segment(circuit: &Circuit) -> Lists<Part> {
    let contacts = (0..circuit.contacts.len() as u32).map(Part::Contact);
    let parts = contacts.chain((0..circuit.diodes.len() as u32).map(Part::Diode));
    let parts = parts.chain((0..circuit.loads().len() as u32).map(Part::Load));
    let ground = circuit.ground().map(Segment::index);
    let entries = parts.flat_map(|part| part.ends(circuit).map(|end| (end.index(), part)));
    Lists::new(
        circuit.segment_count as usize,
        entries.filter(|&(end, _)| end != 0 && Some(end) != ground),
    )
}
