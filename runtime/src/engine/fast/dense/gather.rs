//! Bringing each lane of a group the bit that it reads.
//!
//! In a regular circuit, like parts find their inputs at like distances, so a few shifts and masks
//! serve nearly all of them.

use std::collections::BTreeMap;

/// The words of one vector, and its bits.
pub const WORDS: usize = 8;
pub const LANES: usize = 64 * WORDS;
pub type Block = [u8; 8 * WORDS];

#[derive(Default)]
pub struct Gather {
    blocks: Vec<Move<Vec<[u64; WORDS]>>>,
    /// For the few lanes that go their own way, as at the edges of an array.
    words: Vec<Move<u64>>,
}

/// Brings the bits from `source` on to the lanes that `masks` select, from the `first` block or word on.
struct Move<Masks> {
    source: usize,
    /// All lanes take the very same bit.
    is_broadcast: bool,
    first: usize,
    masks: Masks,
}

impl Gather {
    /// `sources` has the bit that each lane needs. None lies in the first block of the signals.
    pub fn new(sources: &[usize]) -> Self {
        let (mut lanes_by_way, mut start) = (BTreeMap::<(bool, isize), Vec<usize>>::new(), 0);
        for run in sources.chunk_by(|a, b| a == b) {
            let is_broadcast = run.len() > 2;
            for lane in start..start + run.len() {
                let way = run[0] as isize - if is_broadcast { 0 } else { lane as isize };
                lanes_by_way.entry((is_broadcast, way)).or_default().push(lane);
            }
            start += run.len();
        }
        let mut gather = Self::default();
        for ((is_broadcast, way), lanes) in lanes_by_way {
            let source =
                |lane: usize| (way + if is_broadcast { 0 } else { lane as isize }) as usize;
            for lanes in lanes.chunk_by(|a, b| b / LANES - a / LANES <= 1) {
                let words = lanes.chunk_by(|a, b| a / 64 == b / 64);
                let words = words.map(|lanes| {
                    (lanes[0] / 64, lanes.iter().fold(0, |mask, lane| mask | 1 << (lane % 64)))
                });
                let first = lanes[0] / LANES;
                let mut masks = vec![[0; WORDS]; lanes[lanes.len() - 1] / LANES + 1 - first];
                if words.clone().count() <= masks.len() + 2 {
                    gather.words.extend(words.map(|(first, masks)| Move {
                        source: source(64 * first),
                        is_broadcast,
                        first,
                        masks,
                    }));
                } else {
                    words.for_each(|(word, mask)| masks[word / WORDS - first][word % WORDS] = mask);
                    gather.blocks.push(Move {
                        source: source(LANES * first),
                        is_broadcast,
                        first,
                        masks,
                    });
                }
            }
        }
        gather
    }

    /// In operations.
    pub fn cost(&self) -> usize {
        self.words.len() + self.blocks.iter().map(|it| 2 + it.masks.len()).sum::<usize>()
    }

    #[inline(always)]
    pub fn run(&self, signals: &[u8], out: &mut [Block]) {
        let bit = |source: usize| u64::from(signals[source / 8] >> (source % 8) & 1).wrapping_neg();
        out.iter_mut().for_each(|block| *block = [0; _]);
        for &Move { source, is_broadcast, first, ref masks } in &self.blocks {
            let blocks = out[first..].iter_mut().zip(masks);
            if is_broadcast {
                let bits = bit(source);
                for (out, masks) in blocks {
                    let old = load(out);
                    store(out, |word| old[word] | bits & masks[word]);
                }
                continue;
            }
            let (bytes, shift) = (&signals[source / 64 * 8..], source % 64);
            for ((out, masks), (low, high)) in
                blocks.zip(bytes.as_chunks().0.iter().zip(bytes[8..].as_chunks().0))
            {
                let (old, low, high) = (load(out), load(low), load(high));
                store(out, |word| {
                    old[word] | (low[word] >> shift | high[word] << 1 << (63 - shift)) & masks[word]
                });
            }
        }
        let (words, out) =
            (signals.as_chunks::<8>().0, out.as_flattened_mut().as_chunks_mut::<8>().0);
        for &Move { source, is_broadcast, first, masks } in &self.words {
            let [low, high] = [words[source / 64], words[source / 64 + 1]].map(u64::from_le_bytes);
            let bits = low >> (source % 64) | high << 1 << (63 - source % 64);
            let bits = if is_broadcast { (bits & 1).wrapping_neg() } else { bits };
            out[first] = (u64::from_le_bytes(out[first]) | bits & masks).to_le_bytes();
        }
    }
}

#[inline(always)]
pub fn load(block: &Block) -> [u64; WORDS] {
    let mut words = [0; WORDS];
    words
        .iter_mut()
        .zip(block.as_chunks().0)
        .for_each(|(word, bytes)| *word = u64::from_le_bytes(*bytes));
    words
}

#[inline(always)]
pub fn store(block: &mut Block, word: impl Fn(usize) -> u64) {
    // With every load before the first store, the compiler is free to use vectors.
    let mut words = [[0; 8]; WORDS];
    words.iter_mut().enumerate().for_each(|(index, bytes)| *bytes = word(index).to_le_bytes());
    block.copy_from_slice(words.as_flattened());
}
