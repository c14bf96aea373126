//! Finding the contacts by which an address picks one segment out of many.
//!
//! From a leaf of a tree of changeovers, or the end of a chain, only one path can be closed: its
//! stalk. So a leaf is joined to the root while the stalk's coils have one value, and else to nothing.

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::lists::Lists;
use crate::{Circuit, Contact, Segment};

/// A smaller memory is as quick when it is left as logic.
pub const FEWEST_WORDS: usize = 32;
const LONGEST_STALK: usize = 32;

/// A part's number counts the contacts, and then the diodes.
pub struct Wiring<'a> {
    pub circuit: &'a Circuit,
    /// The parts that end at each segment but the supply, and the contacts that it moves.
    pub ends: Lists<u32>,
    pub moved: Lists<u32>,
    /// The segments that cannot be part of a word.
    pub pinned: FixedBitSet,
}

/// Many stalks with one root and the same coils.
pub struct Selector {
    pub root: Segment,
    pub coils: Coils,
    pub stalks: Vec<Stalk>,
    /// How many different values they have.
    pub values: usize,
}

type Coils = SmallVec<[Segment; 16]>;

#[derive(Clone, Copy)]
pub struct Stalk {
    pub leaf: Segment,
    /// The contact at the leaf.
    pub contact: u32,
    /// A bit for each coil.
    pub value: u32,
}

impl<'a> Wiring<'a> {
    pub fn new(circuit: &'a Circuit, pinned: FixedBitSet) -> Self {
        let ends = circuit.contacts.iter().map(|contact| [contact.a, contact.b]);
        let ends = ends.chain(circuit.diodes.iter().map(|diode| [diode.from, diode.to])).zip(0..);
        let ends = ends.filter(|([a, b], _)| a != b);
        let ends = ends.flat_map(|(ends, part)| ends.map(|end| (end.index(), part)));
        let moved = circuit.contacts.iter().map(|contact| contact.coil.index()).zip(0..);
        let count = circuit.segment_count as usize;
        let ends = Lists::new(count, ends.filter(|&(end, _)| end != Segment::POWER.index()));
        Self { circuit, ends, moved: Lists::new(count, moved), pinned }
    }

    pub fn contact(&self, part: u32) -> Option<Contact> {
        self.circuit.contacts.get(part as usize).copied()
    }

    /// Also pins the segments that lie within stalks.
    pub fn selectors(&mut self) -> Vec<Selector> {
        let mut found = IndexMap::<_, Vec<Stalk>, FxBuildHasher>::default();
        let mut within = FixedBitSet::with_capacity(self.pinned.len());
        let is_common = |part: u32| {
            self.contact(part).is_some_and(|it| self.moved[it.coil.index()].len() >= FEWEST_WORDS)
        };
        for leaf in (1..self.circuit.segment_count).map(Segment) {
            let parts = &self.ends[leaf.index()];
            if self.moved[leaf.index()].is_empty() && parts.iter().all(|&part| is_common(part)) {
                continue;
            }
            for &contact in parts.iter().filter(|&&part| is_common(part)) {
                let path: SmallVec<[_; 16]> = self.path(leaf, contact).collect();
                if let [inner @ .., (_, root)] = &path[..]
                    && path.len() >= FEWEST_WORDS.ilog2() as usize
                {
                    within.extend(inner.iter().map(|(_, segment)| segment.index()));
                    let coils: Coils = path.iter().map(|(it, _)| it.coil).collect();
                    let bits = path.iter().map(|(it, _)| u32::from(!it.normally_closed));
                    let value = bits.rfold(0, |value, bit| value << 1 | bit);
                    found.entry((*root, coils)).or_default().push(Stalk { leaf, contact, value });
                }
            }
        }
        self.pinned.union_with(&within);
        let selectors = found.into_iter().map(|((root, coils), stalks)| {
            let values = stalks.iter().map(|stalk| stalk.value).sorted_unstable().dedup().count();
            Selector { root, coils, stalks, values }
        });
        selectors.filter(|it| it.values >= FEWEST_WORDS && !within[it.root.index()]).collect()
    }

    /// The contacts from `leaf` on for as long as there is no choice, each with its far end.
    fn path(&self, leaf: Segment, first: u32) -> impl Iterator<Item = (Contact, Segment)> {
        let cross = |from: Segment, part: u32| {
            self.contact(part).map(|it| (part, it, if it.a == from { it.b } else { it.a }))
        };
        let onwards = move |&(part, contact, end): &(u32, Contact, Segment)| {
            let is_other_side = |part: u32| {
                self.contact(part).is_some_and(|it| {
                    it.coil == contact.coil && it.normally_closed != contact.normally_closed
                })
            };
            let parts = &self.ends[end.index()];
            if parts.len() > 3 || self.pinned[end.index()] || !self.moved[end.index()].is_empty() {
                return None;
            }
            let ways = parts.iter().filter(|&&other| other != part && !is_other_side(other));
            cross(end, *ways.exactly_one().ok()?)
        };
        let steps = std::iter::successors(cross(leaf, first), onwards);
        steps.take(LONGEST_STALK).map(|(_, contact, end)| (contact, end))
    }
}
