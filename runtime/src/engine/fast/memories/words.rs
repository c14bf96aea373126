//! Finding arrays: equal circuits, the words, that hang on the leaves of decoders.
//!
//! A word is all that a leaf leads to, by contacts, diodes and coils, short of decoder paths and of
//! segments so busy that they must be shared, such as a bus. Its segments are numbered in the order
//! in which they are met. Two words with the same list of parts are then the same circuit, so
//! hashing the lists finds the arrays. Equal words that are met in another order are missed, which
//! costs only speed.
//!
//! Every part at one of a word's own segments is in its list, so a word touches the rest of the
//! circuit at its shared segments alone. In that list, each decoder path is then replaced by one
//! contact that is closed while the word is [addressed](End::Addressed).

use fixedbitset::FixedBitSet;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::decoders::{Decoder, FEWEST_WORDS, Wiring};
use crate::engine::fast::method::number;
use crate::logic::{Formula, MOST_VARIABLES};
use crate::{Circuit, Contact, Diode, Segment};

/// A segment with so many parts is taken as shared, however many words there are.
const SURELY_SHARED: usize = 100;
/// But a leaf may have a changeover for each cell of its word.
const SURELY_SHARED_LEAF: usize = 200;
const MOST_SEGMENTS: usize = 600;
const MOST_ADDRESS_BITS: usize = 24;
/// There is room for all addresses, of which at least one in so many must have a word.
const SPARSEST: usize = 16;

const UNSEEN: u32 = u32::MAX;

/// A segment as any word sees it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum End {
    /// By its place among the word's segments.
    Own(u32),
    Shared(Segment),
    /// The coil that is on while this bus holds the word's address.
    Addressed(usize),
    /// Between the contacts of a decoder path.
    Joint(usize),
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Parts {
    pub contacts: Vec<Contact<End>>,
    pub diodes: Vec<Diode<End>>,
}

pub struct Array {
    pub parts: Parts,
    /// The coils of each address, from the lowest bit up.
    pub buses: IndexSet<Vec<Segment>, FxBuildHasher>,
    /// Of a [grid](super::grids), the lines whose numbers make up its one bus.
    pub lines: Vec<Vec<Segment>>,
    /// By rising address.
    pub words: Vec<Word>,
}

#[derive(Default)]
pub struct Word {
    pub address: usize,
    pub segments: Vec<Segment>,
    /// That of each of its decoder paths, or the number of each of its lines.
    pub values: SmallVec<[u32; 4]>,
}

/// What the words of an array have in common. A path is its leaf and its decoder.
#[derive(Default, PartialEq, Eq, Hash)]
pub struct Shape {
    pub parts: Parts,
    paths: Vec<(u32, usize)>,
    /// Those of its lines, which its parts have for buses.
    pub decoders: Vec<usize>,
}

impl End {
    pub fn own(self) -> Option<usize> {
        if let Self::Own(place) = self { Some(place as usize) } else { None }
    }
}

impl Parts {
    pub fn ends(&self) -> impl Iterator<Item = End> {
        let contacts = self.contacts.iter().flat_map(|it| [it.a, it.b, it.coil]);
        contacts.chain(self.diodes.iter().flat_map(|it| [it.from, it.to]))
    }
}

pub fn arrays(wiring: &mut Wiring) -> Vec<Array> {
    let decoders = wiring.decoders();
    let mut tracer = Tracer::new(wiring);
    for (decoder, Decoder { paths, .. }) in decoders.iter().enumerate() {
        tracer.paths.extend(paths.iter().map(|it| ((it.leaf, it.contact), (decoder, it.value))));
        tracer.leaves.extend(paths.iter().map(|it| it.leaf.index()));
    }
    let mut alike = IndexMap::<Shape, Vec<Word>, FxBuildHasher>::default();
    for decoder in &decoders {
        let shared_from = shared_from(decoder.values);
        let words = decoder.paths.iter().filter_map(|it| tracer.trace(it.leaf, shared_from));
        words.for_each(|(shape, word)| alike.entry(shape).or_default().push(word));
    }
    alike.into_iter().filter_map(|(shape, words)| array(shape, words, &decoders)).collect()
}

/// How many parts make a segment shared, among so many words.
pub fn shared_from(words: usize) -> usize {
    SURELY_SHARED.min(words * 3 / 4)
}

impl Array {
    /// Whether an address has a word.
    pub fn exists(&self) -> Formula {
        let variables = self.buses[0].len().max(MOST_VARIABLES);
        let mut table = vec![0; 1 << (variables - MOST_VARIABLES)];
        self.words.iter().for_each(|word| table[word.address / 64] |= 1 << (word.address % 64));
        Formula::new(&table, variables)
    }

    /// `None` unless each word has an address of its own, and few enough have none.
    pub fn sorted(mut self) -> Option<Self> {
        let bits = self.buses[0].len();
        let is_dense = bits <= MOST_ADDRESS_BITS && self.words.len() >= (1 << bits) / SPARSEST;
        self.words.sort_unstable_by_key(|word| word.address);
        (is_dense && self.words.is_sorted_by(|a, b| a.address < b.address)).then_some(self)
    }

    /// The segments of the rest of the circuit that it touches.
    pub fn shared(&self) -> impl Iterator<Item = Segment> {
        let shared = |end| if let End::Shared(segment) = end { Some(segment) } else { None };
        self.parts.ends().filter_map(shared).chain(self.buses.iter().flatten().copied())
    }

    pub fn segments(&self) -> impl Iterator<Item = Segment> {
        self.words.iter().flat_map(|word| word.segments.iter().copied())
    }
}

/// `None` unless the paths agree on a different address for each word.
fn array(shape: Shape, mut words: Vec<Word>, decoders: &[Decoder]) -> Option<Array> {
    let (Shape { mut parts, paths, .. }, mut buses) = (shape, IndexSet::default());
    let bit = |word: &Word, path: usize, coil: usize| word.values[path] >> coil & 1 == 1;
    let varying = |path: usize| {
        let coils = 0..decoders[paths[path].1].coils.len();
        let varies = |&coil: &usize| !words.iter().map(|it| bit(it, path, coil)).all_equal();
        coils.filter(varies).collect_vec()
    };
    if words.len() < FEWEST_WORDS || paths.is_empty() {
        return None;
    }
    // In the order of their coils, words that are used together are likely to lie together.
    let mut address = varying(0);
    address.sort_by_key(|&coil| decoders[paths[0].1].coils[coil]);
    for (path, &(leaf, decoder)) in paths.iter().enumerate() {
        let (Decoder { root, coils, .. }, varying) = (&decoders[decoder], varying(path));
        // Each further path must have the same address bits, in any order, on coils of its own.
        let same_as = |&first: &usize| {
            let agrees = |coil, word| bit(word, 0, first) == bit(word, path, coil);
            varying.iter().copied().find(|&coil| words.iter().all(|word| agrees(coil, word)))
        };
        let order: Vec<_> = address.iter().map(same_as).collect::<Option<_>>()?;
        if order.iter().sorted_unstable().ne(&varying) {
            return None;
        }
        let bus = buses.insert_full(order.into_iter().map(|coil| coils[coil]).collect_vec()).0;
        // Coils that are the same for all words, such as a chip select, stay as contacts.
        let mut end = End::Shared(*root);
        for fixed in (0..coils.len()).filter(|coil| !varying.contains(coil)) {
            let (a, b) = (end, End::Joint(parts.contacts.len()));
            let (coil, is_on) = (End::Shared(coils[fixed]), bit(&words[0], path, fixed));
            parts.contacts.push(Contact { a, b, coil, normally_closed: !is_on });
            end = b;
        }
        let coil = End::Addressed(bus);
        parts.contacts.push(Contact { a: end, b: End::Own(leaf), coil, normally_closed: false });
    }
    for word in &mut words {
        word.address = number(address.iter().map(|&coil| bit(word, 0, coil))) as usize;
    }
    Array { parts, buses, lines: Vec::new(), words }.sorted()
}

pub struct Tracer<'a> {
    wiring: &'a Wiring<'a>,
    /// From a leaf and its contact to the decoder and the value.
    paths: FxHashMap<(Segment, u32), (usize, u32)>,
    leaves: FixedBitSet,
    /// From a line to its decoder and its number.
    pub lines: FxHashMap<Segment, (usize, u32)>,
    /// Each segment's place in its word.
    numbers: Vec<u32>,
}

impl<'a> Tracer<'a> {
    pub fn new(wiring: &'a Wiring<'a>) -> Self {
        let count = wiring.circuit.segment_count as usize;
        let (leaves, numbers) = (FixedBitSet::with_capacity(count), vec![UNSEEN; count]);
        Self { wiring, paths: FxHashMap::default(), leaves, lines: FxHashMap::default(), numbers }
    }

    /// All that `leaf` leads to, up to paths, lines and segments with at least `shared_from` parts.
    pub fn trace(&mut self, leaf: Segment, shared_from: usize) -> Option<(Shape, Word)> {
        let (wiring, mut shape, mut word) = (self.wiring, Shape::default(), Word::default());
        let (Circuit { contacts, diodes, .. }, mut seen) = (wiring.circuit, FxHashSet::default());
        self.end(leaf, usize::MAX, &mut word)?;
        for own in 0.. {
            let Some(&segment) = word.segments.get(own as usize) else { break };
            for &part in wiring.ends[segment.index()].iter().chain(&wiring.moved[segment.index()]) {
                if let Some(&(decoder, value)) = self.paths.get(&(segment, part)) {
                    shape.paths.push((own, decoder));
                    word.values.push(value);
                } else if seen.insert(part) {
                    let mut end = |segment| self.end(segment, shared_from, &mut word);
                    if let Some(Contact { a, b, coil, normally_closed }) = wiring.contact(part) {
                        let (a, b) = (end(a)?, end(b)?);
                        let coil = match self.lines.get(&coil) {
                            Some(&line) => on_line(line, &mut shape, &mut word)?,
                            None => self.end(coil, shared_from, &mut word)?,
                        };
                        shape.parts.contacts.push(Contact { a, b, coil, normally_closed });
                    } else {
                        let Diode { from, to } = diodes[part as usize - contacts.len()];
                        shape.parts.diodes.push(Diode { from: end(from)?, to: end(to)? });
                    }
                }
            }
        }
        Some((shape, word))
    }

    /// `None` if the segment can be neither shared nor the word's own.
    fn end(&mut self, segment: Segment, shared_from: usize, word: &mut Word) -> Option<End> {
        let (wiring, index) = (self.wiring, segment.index());
        let number = &mut self.numbers[index];
        let shared_from = shared_from.max(if self.leaves[index] { SURELY_SHARED_LEAF } else { 0 });
        let is_taken =
            || wiring.pinned[index] || wiring.within[index] || self.lines.contains_key(&segment);
        if word.segments.get(*number as usize) == Some(&segment) {
            return Some(End::Own(*number));
        } else if segment == Segment::POWER || wiring.parts_at(segment) >= shared_from {
            return Some(End::Shared(segment));
        } else if *number != UNSEEN || is_taken() || word.segments.len() == MOST_SEGMENTS {
            return None;
        }
        *number = word.segments.len() as u32;
        word.segments.push(segment);
        Some(End::Own(*number))
    }
}

/// `None` if the word has another line of this decoder.
fn on_line((decoder, number): (usize, u32), shape: &mut Shape, word: &mut Word) -> Option<End> {
    let bus = shape.decoders.iter().position(|&it| it == decoder).unwrap_or_else(|| {
        shape.decoders.push(decoder);
        word.values.push(number);
        shape.decoders.len() - 1
    });
    (word.values[bus] == number).then_some(End::Addressed(bus))
}
