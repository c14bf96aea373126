//! Bringing each lane of a group the bit that it reads.
//!
//! In a regular circuit, like parts find their inputs at like distances, so a few shifts and masks
//! serve nearly all of them. In a ring of eight cells that each read the one before, one move shifts
//! seven lanes by a bit, and another brings the first lane the last cell. Each lane is in the mask
//! of just one move, so ORing the moves together gives each its own bit, however irregular they are.

use std::collections::BTreeMap;

/// The words of one vector, and its bits.
pub const WORDS: usize = 8;
pub const LANES: usize = 64 * WORDS;
pub type Block = [u8; 8 * WORDS];

/// What each block of lanes needs. A block is put together in a register, and stored once.
#[derive(Default)]
pub struct Gather(Vec<Moves>);

#[derive(Clone, Default)]
struct Moves {
    /// Each brings the bits from a source on to the lanes of its mask.
    shifts: Vec<(usize, [u64; WORDS])>,
    /// All lanes of the mask take the very same bit.
    broadcasts: Vec<(usize, [u64; WORDS])>,
    /// Shifts for the lanes of one word, which go their own way, as at the edges of an array.
    words: Vec<(usize, [u64; WORDS])>,
}

impl Gather {
    /// `sources` has the bit that each lane needs. None lies in the first block of the signals, so
    /// a shift of a whole block never starts before them.
    pub fn new(sources: &[usize]) -> Self {
        debug_assert!(sources.iter().all(|&source| source >= LANES));
        // Lanes go the same way if they take the same bit, or else bits at the same distance.
        let mut ways = BTreeMap::<(bool, isize), Vec<usize>>::new();
        let runs = sources.chunk_by(|a, b| a == b);
        let broadcasts = runs.flat_map(|run| run.iter().map(|_| run.len() > 2));
        for (lane, is_broadcast) in broadcasts.enumerate() {
            let offset = sources[lane] as isize - if is_broadcast { 0 } else { lane as isize };
            ways.entry((is_broadcast, offset)).or_default().push(lane);
        }
        let mut blocks = vec![Moves::default(); sources.len().div_ceil(LANES)];
        for ((is_broadcast, offset), lanes) in ways {
            for lanes in lanes.chunk_by(|a, b| a / LANES == b / LANES) {
                let (first, mut masks) = (lanes[0], [0; WORDS]);
                lanes.iter().for_each(|lane| masks[lane % LANES / 64] |= 1 << (lane % 64));
                let Moves { shifts, broadcasts, words } = &mut blocks[first / LANES];
                let (moves, start) = match lanes.len() {
                    _ if is_broadcast => (broadcasts, 0),
                    1 => (broadcasts, first),
                    count if lanes[count - 1] / 64 == first / 64 => (words, first / 64 * 64),
                    _ => (shifts, first / LANES * LANES),
                };
                moves.push(((offset + start as isize) as usize, masks));
            }
        }
        Self(blocks)
    }

    /// In operations.
    pub fn cost(&self) -> usize {
        self.0.iter().map(|it| 2 * it.shifts.len() + it.broadcasts.len() + it.words.len()).sum()
    }

    #[inline(always)]
    pub fn run(&self, signals: &[u8], out: &mut [Block]) {
        let words = signals.as_chunks::<8>().0;
        let word = |index: usize| u64::from_le_bytes(words[index]);
        let block = |index: usize| load(signals[8 * index..].first_chunk().expect("one is spare"));
        for (out, moves) in out.iter_mut().zip(&self.0) {
            let mut sum = [0; WORDS];
            for &(source, ref masks) in &moves.shifts {
                let (low, high) = (block(source / 64), block(source / 64 + 1));
                (0..WORDS)
                    .for_each(|it| sum[it] |= funnel(low[it], high[it], source % 64) & masks[it]);
            }
            for &(source, ref masks) in &moves.broadcasts {
                let bits = (word(source / 64) >> (source % 64) & 1).wrapping_neg();
                (0..WORDS).for_each(|it| sum[it] |= bits & masks[it]);
            }
            for &(source, ref masks) in &moves.words {
                let bits = funnel(word(source / 64), word(source / 64 + 1), source % 64);
                (0..WORDS).for_each(|it| sum[it] |= bits & masks[it]);
            }
            store(out, |it| sum[it]);
        }
    }
}

/// The 64 bits from bit `shift` of `low` on. It shifts `high` twice, as no one shift goes by 64.
#[inline(always)]
fn funnel(low: u64, high: u64, shift: usize) -> u64 {
    low >> shift | high << 1 << (63 - shift)
}

#[inline(always)]
pub fn load(block: &Block) -> [u64; WORDS] {
    let mut words = [0; WORDS];
    words
        .iter_mut()
        .zip(block.as_chunks().0)
        .for_each(|(word, it)| *word = u64::from_le_bytes(*it));
    words
}

#[inline(always)]
pub fn store(block: &mut Block, word: impl Fn(usize) -> u64) {
    // With every load before the first store, the compiler is free to use vectors.
    let mut words = [[0; 8]; WORDS];
    words.iter_mut().enumerate().for_each(|(index, bytes)| *bytes = word(index).to_le_bytes());
    block.copy_from_slice(words.as_flattened());
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn each_lane_gets_its_bit() {
        let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(0);
        let signals: Vec<u8> = (0..6 * size_of::<Block>()).map(|_| random.random()).collect();
        let bit = |bytes: &[u8], place: usize| bytes[place / 8] >> (place % 8) & 1;
        for _ in 0..50 {
            // Shifts and broadcasts, long and short.
            let mut sources = Vec::new();
            while sources.len() < 2 * LANES {
                let (start, stride) =
                    (random.random_range(LANES..3 * LANES), random.random_range(0..2));
                let length = 1 << random.random_range(0..10);
                sources.extend((0..length).map(|lane| start + stride * lane));
            }
            let mut out = [[!0; _]; 3];
            Gather::new(&sources).run(&signals, &mut out);
            for (lane, &source) in sources.iter().enumerate() {
                assert_eq!(bit(out.as_flattened(), lane), bit(&signals, source));
            }
        }
    }
}
