//! Finding address decoders: the contacts by which an address picks one segment out of many.
//!
//! A decoder is a tree of changeovers, or a chain of contacts for each address. Go up from a leaf.
//! At each segment on the way there is one contact onwards, and at most one more: the other side of
//! the changeover just crossed, which is open whenever that is closed. So power has only one way
//! to or from the leaf, its *decoder path*. The leaf is joined to the root while the path's coils
//! have one value, and else to nothing.
//!
//! ```text
//! root ─┬─ !a ─┬─ !b ─ leaf 0
//!       │      └─  b ─ leaf 1     the path of leaf 1 is b, !a
//!       └─  a ─┬─ !b ─ leaf 2
//!              └─  b ─ leaf 3
//! ```
//!
//! This holds only if nothing else feeds or reads the segments on the way, so a path ends at one
//! that is pinned or moves a contact.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::engine::fast::method::number;
use crate::lists::Lists;
use crate::{Circuit, Contact, Segment};

/// A smaller memory is as quick when it is left as logic.
pub const FEWEST_WORDS: usize = 32;
/// Of a grid, along each side.
const FEWEST_LINES: usize = 4;
const LONGEST_PATH: usize = 32;

/// A part's number counts the contacts, and then the diodes.
pub struct Wiring<'a> {
    pub circuit: &'a Circuit,
    /// The parts that end at each segment but the supply, and the contacts that it moves.
    pub ends: Lists<u32>,
    pub moved: Lists<u32>,
    /// The segments that cannot be part of a word or of a path, and those that lie within paths.
    pub pinned: FixedBitSet,
    pub within: FixedBitSet,
}

/// Many paths with one root and the same coils.
pub struct Decoder {
    pub root: Segment,
    pub coils: Coils,
    pub paths: Vec<Path>,
    /// How many different values they have.
    pub values: usize,
}

type Coils = SmallVec<[Segment; 16]>;

#[derive(Clone, Copy)]
pub struct Path {
    pub leaf: Segment,
    /// The contact at the leaf.
    pub contact: u32,
    /// A bit for each coil: what it has to be for the path to be closed.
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
        let within = FixedBitSet::with_capacity(count);
        Self { circuit, ends, moved: Lists::new(count, moved), pinned, within }
    }

    /// How many end at a segment, or are moved by it.
    pub fn parts_at(&self, segment: Segment) -> usize {
        self.ends[segment.index()].len() + self.moved[segment.index()].len()
    }

    pub fn contact(&self, part: u32) -> Option<Contact> {
        self.circuit.contacts.get(part as usize).copied()
    }

    /// Also notes the segments that lie within paths.
    pub fn decoders(&mut self) -> Vec<Decoder> {
        let mut found = IndexMap::<_, Vec<Path>, FxBuildHasher>::default();
        let mut within = FixedBitSet::with_capacity(self.pinned.len());
        // An address bit moves a contact for each of many words.
        let is_common = |part: u32| {
            self.contact(part).is_some_and(|it| self.moved[it.coil.index()].len() >= FEWEST_WORDS)
        };
        for leaf in (1..self.circuit.segment_count).map(Segment) {
            let parts = &self.ends[leaf.index()];
            // This one is inside a decoder.
            if self.moved[leaf.index()].is_empty() && parts.iter().all(|&part| is_common(part)) {
                continue;
            }
            for &contact in parts.iter().filter(|&&part| is_common(part)) {
                let path: SmallVec<[_; 16]> = self.path(leaf, contact).collect();
                if let [inner @ .., (_, root)] = &path[..]
                    && path.len() >= FEWEST_WORDS.ilog2() as usize
                {
                    within.extend(inner.iter().map(|(_, segment)| segment.index()));
                    let (coils, value) = address(&path);
                    found.entry((*root, coils)).or_default().push(Path { leaf, contact, value });
                }
            }
        }
        self.within = within;
        let decoders = found.into_iter().map(|((root, coils), paths)| {
            let values = paths.iter().map(|path| path.value).sorted_unstable().dedup().count();
            Decoder { root, coils, paths, values }
        });
        decoders.filter(|it| it.values >= FEWEST_WORDS && !self.within[it.root.index()]).collect()
    }

    /// Of each decoder, relays that it alone feeds, and each at another address.
    pub fn lines(&self) -> Vec<Vec<Segment>> {
        let mut found = IndexMap::<_, BTreeMap<_, _>, FxBuildHasher>::default();
        for leaf in self.circuit.coils.iter().copied().filter(|it| !self.pinned[it.index()]) {
            if let [contact] = self.ends[leaf.index()]
                && self.moved[leaf.index()].len() >= FEWEST_LINES
                && let path = self.path(leaf, contact).collect_vec()
                && let Some(&(_, root)) = path.last()
            {
                let (coils, value) = address(&path);
                found.entry((root, coils)).or_default().insert(value, leaf);
            }
        }
        let decoders = found.into_values().filter(|lines| lines.len() >= FEWEST_LINES);
        decoders.map(|lines| lines.into_values().collect()).collect()
    }

    /// The contacts from `leaf` on for as long as there is no choice, each with its far end.
    fn path(&self, leaf: Segment, first: u32) -> impl Iterator<Item = (Contact, Segment)> {
        let cross = |from: Segment, part: u32| {
            self.contact(part).map(|it| (part, it, if it.a == from { it.b } else { it.a }))
        };
        let onwards = move |&(part, contact, end): &(u32, Contact, Segment)| {
            let other_side = (contact.coil, !contact.normally_closed);
            let is_other_side = |it: Contact| (it.coil, it.normally_closed) == other_side;
            let parts = &self.ends[end.index()];
            if parts.len() > 3 || self.pinned[end.index()] || !self.moved[end.index()].is_empty() {
                return None;
            }
            let others = parts.iter().filter(|&&other| other != part);
            let ways = others.filter(|&&other| !self.contact(other).is_some_and(is_other_side));
            cross(end, *ways.exactly_one().ok()?)
        };
        let steps = std::iter::successors(cross(leaf, first), onwards);
        steps.take(LONGEST_PATH).map(|(_, contact, end)| (contact, end))
    }
}

/// The coils of a path, and the value at which it is closed.
fn address(path: &[(Contact, Segment)]) -> (Coils, u32) {
    let value = number(path.iter().map(|(it, _)| !it.normally_closed)) as u32;
    (path.iter().map(|(it, _)| it.coil).collect(), value)
}
