//! How power reaches one segment in one tick, or could.

use relayc_runtime::{Circuit, Contact, Segment};

use crate::Part;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rail {
    Supply,
    Ground,
}

/// A path from a source to a segment, or from a segment to ground.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Way {
    pub rail: Rail,
    /// The supply, a clock's output, or a wire that is set. Of a way to ground, where it starts.
    pub source: Segment,
    /// If not, it is a clock that is low or an input that is not set.
    pub source_is_on: bool,
    pub hops: Vec<Hop>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hop {
    pub part: Part,
    pub conducts: bool,
    /// Where power is after the part.
    pub to: Segment,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Feed {
    /// By the fewest contacts and diodes.
    Powered(Way),
    Unpowered {
        /// One for each least set of gaps whose closing would feed the segment, the smallest first.
        /// There are none if no source could ever reach it.
        nearest: Vec<Way>,
        /// Those that a diode bars, as it points the other way.
        blocked: Vec<Way>,
        has_more: bool,
        /// Those by which the other rail holds the segment, or a wire behind a resistor on the way.
        opposed: Vec<Way>,
    },
    /// Of a placed coil or lamp: both ends if it is on, and else those that lack their rail.
    Placed(Vec<End>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct End {
    pub segment: Segment,
    pub rail: Rail,
    pub feed: Feed,
}

impl Hop {
    pub fn is_blocking_diode(&self) -> bool {
        matches!(self.part, Part::Diode(_)) && !self.conducts
    }
}

impl Way {
    pub fn is_whole(&self) -> bool {
        self.source_is_on && self.hops.iter().all(|hop| hop.conducts)
    }

    /// The hops that are its reason: all of them if it conducts, and else those that break it.
    pub fn deciding(&self) -> impl Iterator<Item = &Hop> {
        let is_whole = self.is_whole();
        self.hops.iter().filter(move |hop| is_whole || !hop.conducts)
    }

    /// How many contacts, diodes, resistors and sources break it.
    pub fn gaps(&self) -> usize {
        self.hops.iter().filter(|hop| !hop.conducts).count() + usize::from(!self.source_is_on)
    }

    pub(super) fn is_blocked(&self) -> bool {
        self.hops.iter().any(Hop::is_blocking_diode)
    }

    /// Every segment that it passes, and every coil that it depends on.
    pub fn segments(&self, circuit: &Circuit) -> impl Iterator<Item = Segment> {
        let coils = self.hops.iter().filter_map(|hop| hop.part.coil(circuit));
        self.hops.iter().map(|hop| hop.to).chain(coils).chain([self.source])
    }

    /// The segment that it is a way for.
    pub fn target(&self) -> Segment {
        let last = self.hops.last().filter(|_| self.rail == Rail::Supply);
        last.map_or(self.source, |hop| hop.to)
    }
}

impl Feed {
    pub fn is_powered(&self) -> bool {
        self.gaps() == 0
    }

    /// Those of the segment itself, which a placed coil has none of.
    pub fn ways(&self) -> &[Way] {
        match self {
            Self::Powered(way) => std::slice::from_ref(way),
            Self::Unpowered { nearest, .. } => nearest,
            Self::Placed(_) => &[],
        }
    }

    pub fn blocked(&self) -> &[Way] {
        if let Self::Unpowered { blocked, .. } = self { blocked } else { &[] }
    }

    pub fn ends(&self) -> &[End] {
        if let Self::Placed(ends) = self { ends } else { &[] }
    }

    /// With those that are blocked or oppose them, and those of a placed coil's ends.
    pub fn all_ways(&self) -> Vec<&Way> {
        match self {
            Self::Powered(way) => vec![way],
            Self::Unpowered { nearest, blocked, opposed, .. } => {
                nearest.iter().chain(blocked).chain(opposed).collect()
            }
            Self::Placed(ends) => ends.iter().flat_map(|end| end.feed.all_ways()).collect(),
        }
    }

    /// How many contacts, resistors and sources are in the way. It is huge where there is no way.
    pub(super) fn gaps(&self) -> u64 {
        match self {
            Self::Powered(_) => 0,
            Self::Unpowered { nearest, .. } => {
                nearest.first().map_or(u32::MAX.into(), |way| way.gaps() as u64)
            }
            Self::Placed(ends) => ends.iter().map(|end| end.feed.gaps()).sum(),
        }
    }
}

/// All that decides one tick.
pub trait Moment {
    /// Whether `coil` was powered in the tick before. It is never asked of the supply.
    fn is_pulled_in(&self, coil: Segment) -> bool;

    /// `index` counts the contacts of the flat circuit.
    fn is_closed(&self, _index: u32, contact: Contact) -> bool {
        self.is_pulled_in(contact.coil) != contact.normally_closed
    }

    /// Whether `segment` is set, or has a clock that is high.
    fn is_source(&self, segment: Segment) -> bool;
}

impl Rail {
    pub(super) fn other(self) -> Self {
        if self == Self::Supply { Self::Ground } else { Self::Supply }
    }
}
