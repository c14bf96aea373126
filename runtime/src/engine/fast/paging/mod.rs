//! Paging: a memory of relays as an array of numbers, and a few words that stand in for the rest.
//!
//! A word that has not been addressed lately provably does nothing. So all words are cut out of the
//! circuit, and each stage of addressing gets one spare word. Before a tick, a spare is given the
//! cells of the word that its stage names, and afterwards they are stored again.

mod selectors;
mod spares;
mod stages;
mod words;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::method::Method;
use crate::logic::Formula;
use crate::{Circuit, Segment};
use selectors::Wiring;
use spares::Spare;
use words::End;
use words::Word;

#[derive(Default)]
pub struct Paging {
    pub memories: Vec<Memory>,
    /// How many numbers they take together.
    pub size: usize,
}

pub struct Memory {
    /// The place of its address 0 among the numbers.
    pub base: usize,
    words: Vec<Word>,
    /// Whether an address has a word.
    pub exists: Formula,
    /// Places among a word's segments, from the lowest bit up.
    cells: Vec<usize>,
    pub spares: Vec<Spare>,
}

impl Paging {
    /// Gives the circuit without its words too. Words with a `pinned` segment stay as they are.
    pub fn new(circuit: &Circuit, mut pinned: FixedBitSet) -> Option<(Self, Circuit)> {
        pinned.grow(circuit.segment_count as usize);
        let arrays = words::arrays(Wiring::new(circuit, pinned)).into_iter();
        let arrays =
            arrays.filter_map(|array| Some((stages::stages(&array)?, array))).collect_vec();
        if arrays.is_empty() {
            return None;
        }
        let mut cut = FixedBitSet::with_capacity(circuit.segment_count as usize);
        cut.extend(arrays.iter().flat_map(|(_, array)| array.segments()).map(Segment::index));
        let stays = |segments: &[Segment]| !segments.iter().any(|segment| cut[segment.index()]);
        let mut rest = Circuit {
            segment_count: circuit.segment_count,
            contacts: circuit
                .contacts
                .iter()
                .copied()
                .filter(|it| stays(&[it.a, it.b, it.coil]))
                .collect(),
            diodes: circuit.diodes.iter().copied().filter(|it| stays(&[it.from, it.to])).collect(),
            clocks: circuit.clocks.clone(),
            presets: Vec::new(),
            coils: circuit.coils.iter().copied().filter(|&coil| stays(&[coil])).collect(),
        };
        let mut paging = Self::default();
        for ((stages, cells), array) in arrays {
            let spares = spares::add(&mut rest, &array, &stages, &cells);
            let (base, cells) = (paging.size, cells.into_iter().filter_map(End::own).collect());
            paging.size += 1 << array.buses[0].len();
            paging.memories.push(Memory {
                base,
                exists: array.exists(),
                words: array.words,
                cells,
                spares,
            });
        }
        rest.coils.sort_unstable();
        Some((paging, rest))
    }

    /// About how many ticks the whole circuit could run in the time of reading or writing all cells.
    pub fn handing_over(&self) -> u64 {
        const CELLS_A_TICK: usize = 256;
        let cells = self.memories.iter().map(|memory| memory.words.len() * memory.cells.len());
        (cells.sum::<usize>() / CELLS_A_TICK) as u64
    }

    /// The added relays that carry a state from tick to tick.
    pub fn relays(&self) -> impl Iterator<Item = Segment> {
        let spares = self.memories.iter().flat_map(|memory| &memory.spares);
        let spares = spares.filter(|spare| spare.relays().next().is_some());
        spares
            .flat_map(|spare| spare.relays().map(|(_, it)| it).chain(spare.address.iter().copied()))
    }

    /// The state of the added relays. `None` if a preset has turned a stage on in two words.
    pub fn read_relays(&self, whole: &mut dyn Method) -> Option<FxHashMap<Segment, bool>> {
        let mut state = FxHashMap::default();
        for memory in &self.memories {
            for spare in memory.spares.iter().filter(|spare| spare.relays().next().is_some()) {
                let mut is_on =
                    |word: &Word, own: usize| whole.powered(word.segments[own]) == Some(true);
                let named = memory
                    .words
                    .iter()
                    .filter(|word| spare.relays().any(|(own, _)| is_on(word, own)));
                let word = named.at_most_one().ok()?.unwrap_or(&memory.words[0]);
                state.extend(spare.relays().map(|(own, relay)| (relay, is_on(word, own))));
                let bits = spare.address.iter().enumerate();
                state.extend(bits.map(|(bit, &coil)| (coil, word.address >> bit & 1 == 1)));
            }
        }
        Some(state)
    }

    pub fn read_cells(&self, whole: &mut dyn Method, numbers: &mut [u64]) {
        for Memory { base, words, cells, .. } in &self.memories {
            for word in words {
                let bits = cells.iter().map(|&own| whole.powered(word.segments[own]) == Some(true));
                numbers[base + word.address] = bits.rfold(0, |sum, bit| sum << 1 | u64::from(bit));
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
        let is_on = |relay| added[&relay];
        for Memory { base, words, cells, spares, .. } in &self.memories {
            for spare in spares {
                for (own, relay) in spare.relays() {
                    let address =
                        spare.address.iter().rfold(0, |sum, &it| 2 * sum + usize::from(is_on(it)));
                    let named = is_on(relay).then_some(address);
                    words
                        .iter()
                        .for_each(|it| whole.preset(it.segments[own], named == Some(it.address)));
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
        let coils = contacts.iter().map(|contact| contact.coil).sorted().dedup().collect();
        Circuit {
            segment_count: 300,
            contacts,
            diodes,
            clocks: Vec::new(),
            presets: Vec::new(),
            coils,
        }
    }

    #[test]
    fn words_are_paged_only_if_they_rest() {
        let (paging, _) = Paging::new(&memory(false), FixedBitSet::new()).unwrap();
        assert_eq!(paging.memories.iter().map(|it| it.words.len()).collect_vec(), [32]);
        assert!(Paging::new(&memory(true), FixedBitSet::new()).is_none());
    }
}
