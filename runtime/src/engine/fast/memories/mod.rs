//! Memory inference: a memory of relays becomes an array of numbers, with a few ports.
//!
//! A synthesis tool infers a RAM from the way that it is written. This finds one in the flat
//! circuit, and proves it. All its words are cut out, and a few copies of a word, the *ports*, are
//! put in. Before each tick a port is loaded with the cells of the word that it names, and
//! afterwards they are stored again. So a tick costs the same however many words there are.
//!
//! # Example
//!
//! Each of 1,024 words has a relay `select` on a leaf of the decoder, which joins its cells to the
//! bus. `select` and the shared `write` feed a relay `erase`, which breaks the cells' holding path.
//!
//! | Stage | Coil | Can be on only in the word that | Port |
//! |---|---|---|---|
//! | 0 | the decoder path | is addressed | idle: it only feeds `select` |
//! | 1 | `select` | was addressed a tick ago | active |
//! | 2 | `erase` | was addressed two ticks ago | active |
//!
//! Three ports do the work of all the words.
//!
//! # What it assumes
//!
//! That no segment of a word is set, clocked or watched: such a word stays as relays, as does one
//! that is wired differently. And that each stage is on in one word at most, and each decoder of a
//! grid in one line. The circuit keeps that so, but a preset can break it, so
//! [`Memories::read_relays`] checks it before the leaps take off.
//!
//! # Why it is exact
//!
//! 1. A leaf is joined to its root while the address is its own, and else to nothing
//!    ([`decoders`]). A row and a column relay act as one such leaf ([`grids`]).
//! 2. The words are the same circuit, and touch the rest only at shared segments ([`words`]).
//! 3. A word that no active stage names keeps its cells, and neither feeds nor joins shared
//!    segments ([`stages`]). So leaving it out changes nothing.
//! 4. Each other word is named by a port, which has its parts and its coils ([`ports`]). Two ports
//!    that name one word are the same switches in parallel, which conduct as one of them does.

mod decoders;
mod grids;
mod lone;
mod ports;
mod stages;
mod words;

use std::sync::OnceLock;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::method::{Method, number};
use crate::logic::{Formula, zone};
use crate::{Circuit, Segment};
use decoders::Wiring;
pub use grids::width;
use ports::Port;
use words::{Array, End, Word};

#[derive(Default)]
pub struct Memories {
    pub all: Vec<Memory>,
    /// How many numbers they take together.
    pub size: usize,
    /// By segment. See [`Memories::place_of`].
    places: OnceLock<Vec<Option<(u32, u8)>>>,
}

pub struct Memory {
    /// The place of its address 0 among the numbers.
    pub base: usize,
    words: Vec<Word>,
    /// Whether an address has a word.
    pub exists: Formula,
    /// Places among a word's segments, from the lowest bit up.
    cells: Vec<usize>,
    pub ports: Vec<Port>,
    /// Of a grid, each decoder's lines. A leap puts their numbers on the first port's address.
    pub lines: Vec<Vec<Segment>>,
}

impl Memories {
    /// Gives the circuit without its words too. Words with a `pinned` segment stay as they are.
    pub fn infer(circuit: &Circuit, mut pinned: FixedBitSet) -> Option<(Self, Circuit)> {
        pinned.grow(circuit.segment_count as usize);
        let driven = circuit.mechanisms.iter().flat_map(|it| it.coils().chain(it.state()));
        pinned.extend(driven.map(Segment::index));
        // A word that meets the zone is part of it, so all of it is pinned.
        if let Some(rails) = &circuit.rails {
            let placed = rails.loads.iter().filter_map(|load| load.on);
            pinned
                .extend(zone(circuit, rails).into_iter().skip(1).chain(placed).map(Segment::index));
        }
        let mut wiring = Wiring::new(circuit, pinned);
        let mut rest = Circuit { segment_count: circuit.segment_count, ..Circuit::default() };
        let prove = |arrays: Vec<Array>| {
            arrays.into_iter().filter_map(|it| Some((stages::stages(&it)?, it))).collect_vec()
        };
        let owned = |proved: &[(_, Array)]| {
            let segments = proved.iter().flat_map(|(_, array)| array.segments());
            let mut owned = FixedBitSet::with_capacity(circuit.segment_count as usize);
            for segment in segments.map(Segment::index) {
                debug_assert!(!owned[segment], "a segment belongs to one word at most");
                owned.insert(segment);
            }
            owned
        };
        let mut proved = prove(words::arrays(&mut wiring));
        wiring.pinned.union_with(&owned(&proved));
        proved.extend(prove(grids::grids(&wiring, &mut rest)));
        // A segment that one word takes as shared must not be cut out with another.
        let all = owned(&proved);
        proved.retain(|(_, array)| !array.shared().any(|segment| all.contains(segment.index())));
        if proved.is_empty() {
            return None;
        }
        let cut = owned(&proved);
        let stays = |segments: &[Segment]| !segments.iter().any(|segment| cut[segment.index()]);
        rest.contacts.extend(circuit.contacts.iter().filter(|it| stays(&[it.a, it.b, it.coil])));
        rest.diodes.extend(circuit.diodes.iter().filter(|it| stays(&[it.from, it.to])));
        rest.coils.extend(circuit.coils.iter().filter(|&&coil| stays(&[coil])));
        rest.clocks.clone_from(&circuit.clocks);
        rest.mechanisms.clone_from(&circuit.mechanisms);
        rest.rails.clone_from(&circuit.rails);
        let mut memories = Self::default();
        for ((stages, cells), array) in proved {
            let (ports, exists) = (ports::add(&mut rest, &array, &stages, &cells), array.exists());
            let (base, cells) = (memories.size, cells.into_iter().filter_map(End::own).collect());
            memories.size += 1 << array.buses[0].len();
            let Array { words, lines, .. } = array;
            memories.all.push(Memory { base, words, exists, cells, ports, lines });
        }
        rest.coils.sort_unstable();
        Some((memories, rest))
    }

    /// About how many ticks the whole circuit could run in the time of reading or writing all
    /// cells.
    pub fn hand_over_ticks(&self) -> u64 {
        const CELLS_A_TICK: usize = 256;
        let cells = self.all.iter().map(|memory| memory.words.len() * memory.cells.len());
        (cells.sum::<usize>() / CELLS_A_TICK) as u64
    }

    /// The number and the bit that stand for `segment`, if it is a cell.
    pub fn place_of(&self, segment: Segment) -> Option<(u32, u8)> {
        let places = self.places.get_or_init(|| {
            let mut places = Vec::new();
            for Memory { base, words, cells, .. } in &self.all {
                for (word, (bit, &own)) in words.iter().cartesian_product((0..).zip(cells)) {
                    let cell = word.segments[own].index();
                    places.resize(places.len().max(cell + 1), None);
                    places[cell] = Some(((base + word.address) as u32, bit));
                }
            }
            places
        });
        *places.get(segment.index())?
    }

    pub fn ports(&self) -> impl Iterator<Item = &Port> {
        self.all.iter().flat_map(|memory| &memory.ports)
    }

    /// The added relays that carry a state from tick to tick: the delayed flags and addresses.
    pub fn relays(&self) -> impl Iterator<Item = Segment> {
        let delayed = self.ports().filter(|port| port.is_delayed);
        delayed.flat_map(|it| it.relays().map(|(_, relay)| relay).chain(it.address.clone()))
    }

    /// The coils from which it can be told which words are busy.
    pub fn selectors(&self) -> impl Iterator<Item = Segment> {
        self.relays().chain(self.all.iter().flat_map(|memory| memory.lines.concat()))
    }

    /// The state of the added relays. `None` if a preset has turned on two lines of a decoder, or a
    /// stage in two words.
    pub fn read_relays(&self, whole: &mut dyn Method) -> Option<FxHashMap<Segment, bool>> {
        let mut state = FxHashMap::default();
        for lines in self.all.iter().flat_map(|memory| &memory.lines) {
            lines.iter().filter(|&&line| whole.powered(line) == Some(true)).at_most_one().ok()?;
        }
        let mut is_on = |word: &Word, own: usize| whole.powered(word.segments[own]) == Some(true);
        for Memory { words, ports, .. } in &self.all {
            for port in ports.iter().filter(|port| port.is_delayed) {
                let busy = words.iter().filter(|word| {
                    port.relays().any(|(own, _)| is_on(word, own))
                        || port.twins.iter().any(|&[a, b]| is_on(word, a) != is_on(word, b))
                });
                // While its flags are off, a port may name any word.
                let word = busy.at_most_one().ok()?.unwrap_or(&words[0]);
                state.extend(port.relays().map(|(own, relay)| (relay, is_on(word, own))));
                let bits = port.address.iter().enumerate();
                state.extend(bits.map(|(bit, &coil)| (coil, word.address >> bit & 1 == 1)));
            }
        }
        Some(state)
    }

    /// Copies every word of the whole circuit into its number.
    pub fn read_cells(&self, whole: &mut dyn Method, numbers: &mut [u64]) {
        debug_assert_eq!(numbers.len(), self.size);
        for Memory { base, words, cells, .. } in &self.all {
            for word in words {
                let bits = cells.iter().map(|&own| whole.powered(word.segments[own]) == Some(true));
                numbers[base + word.address] = number(bits);
            }
        }
    }

    /// Presets the whole circuit from a `state` of the cut one, which includes the added relays.
    pub fn write(
        &self,
        whole: &mut dyn Method,
        state: impl Iterator<Item = (Segment, bool)>,
        numbers: &[u64],
    ) {
        let mut added: FxHashMap<_, _> = self.relays().map(|relay| (relay, false)).collect();
        for (segment, on) in state {
            match added.get_mut(&segment) {
                Some(relay) => *relay = on,
                None => whole.preset(segment, on),
            }
        }
        for Memory { base, words, cells, ports, .. } in &self.all {
            for port in ports.iter().filter(|port| port.is_delayed) {
                let address = number(port.address.iter().map(|coil| added[coil])) as usize;
                for ((own, relay), word) in port.relays().cartesian_product(words) {
                    whole.preset(word.segments[own], word.address == address && added[&relay]);
                }
            }
            for (word, (bit, &own)) in words.iter().cartesian_product(cells.iter().enumerate()) {
                whole.preset(word.segments[own], numbers[base + word.address] >> bit & 1 == 1);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Contact, Diode};

    /// 32 words of one cell, behind a tree. The address is 1 to 5, and the bus is 6.
    fn memory(leaks: bool) -> Circuit {
        let (bus, node) = (Segment(6), |index| Segment(if index == 1 { 0 } else { 5 + index }));
        let contact = |a, b, coil, normally_closed| Contact { a, b, coil, normally_closed };
        let tree =
            (2..64u32).map(|it| contact(node(it / 2), node(it), Segment(it.ilog2()), it % 2 == 0));
        let (mut contacts, mut diodes) = (tree.collect_vec(), Vec::new());
        for word in 0..32 {
            let (cell, held) = (Segment(100 + word), Segment(200 + word));
            contacts.push(contact(Segment::POWER, held, cell, false));
            contacts.push(contact(cell, bus, node(32 + word), leaks));
            diodes.push(Diode { from: held, to: cell });
        }
        let coils = contacts.iter().map(|contact| contact.coil).sorted_unstable().dedup().collect();
        Circuit { segment_count: 300, contacts, diodes, coils, ..Circuit::default() }
    }

    #[test]
    fn a_memory_is_inferred_only_if_its_words_rest() {
        let (memories, _) = Memories::infer(&memory(false), FixedBitSet::new()).unwrap();
        assert_eq!(memories.all.iter().map(|it| it.words.len()).collect_vec(), [32]);
        assert!(Memories::infer(&memory(true), FixedBitSet::new()).is_none());
    }
}
