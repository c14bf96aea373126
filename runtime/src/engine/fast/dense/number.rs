//! Numbers whose bits have a byte each, read and written eight bytes at a time where they lie side by side.

/// Bit 0 of byte `n`, times this, is bit `56 + n`. No other product reaches the top byte.
const GATHER: u64 = 0x0102_0408_1020_4080;

/// Bit 0 of each byte.
const LOWEST: u64 = 0x0101_0101_0101_0101;

/// Stretches of bytes: the first of each, its bits, and which bit of the number it starts with.
#[derive(Clone)]
pub struct Number(Vec<(usize, u64, usize)>);

impl Number {
    /// `bytes` has that of each bit, from the lowest up.
    pub fn new(bytes: &[usize]) -> Self {
        let mut bit = 0;
        let stretches = bytes.chunk_by(|&a, &b| a + 1 == b).flat_map(|run| run.chunks(8));
        let stretches = stretches.map(|bytes| {
            bit += bytes.len();
            (bytes[0], LOWEST >> (64 - 8 * bytes.len()), bit - bytes.len())
        });
        Self(stretches.collect())
    }

    #[inline]
    pub fn read(&self, memory: &[u8]) -> u64 {
        let gathered = |&(first, mask, bit)| gather(&memory[first..], mask) << bit;
        self.0.iter().map(gathered).fold(0, |number, bits| number | bits)
    }
}

/// The bytes of the widest number.
type Row = [u8; u64::BITS as usize];

/// The number in the first so many bytes, from one to 64.
#[inline]
pub fn read_bytes(bytes: &Row, count: usize) -> u64 {
    let mut number = 0;
    for (bit, eight) in (0..).step_by(8).zip(bytes.as_chunks::<8>().0) {
        number |= gather(eight, LOWEST) << bit;
        if count <= bit + 8 {
            break;
        }
    }
    number & u64::MAX >> (64 - count)
}

/// Writes the bits of the `mask`.
#[inline]
pub fn write_bytes(bytes: &mut Row, mut mask: u64, levels: u64) {
    let words = bytes.as_chunks_mut::<8>().0;
    while mask != 0 {
        let eight = mask.trailing_zeros() as usize / 8;
        let [kept, new] =
            [!mask, mask & levels].map(|bits| SPREAD[usize::from((bits >> (8 * eight)) as u8)]);
        words[eight] = (word(&words[eight]) & kept | new).to_le_bytes();
        mask &= !(0xff << (8 * eight));
    }
}

#[inline]
fn word(bytes: &[u8]) -> u64 {
    u64::from_le_bytes(*bytes.first_chunk().expect("the variables do not end the memory"))
}

#[inline]
fn gather(bytes: &[u8], mask: u64) -> u64 {
    (word(bytes) & mask).wrapping_mul(GATHER) >> 56
}

/// For each eight bits, a word with a byte for each.
static SPREAD: [u64; 256] = {
    let (mut words, mut bits) = ([0; 256], 1);
    while bits < words.len() {
        words[bits] = words[bits / 2] << 8 | bits as u64 & 1;
        bits += 1;
    }
    words
};

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn only_the_lowest_bit_of_each_byte_counts() {
        let bytes = [20, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 1];
        for number in 0..1 << bytes.len() {
            let mut memory = [0xff; 28];
            (0..).zip(bytes).for_each(|(bit, byte)| memory[byte] = 0xfe | (number >> bit) as u8);
            assert_eq!(Number::new(&bytes).read(&memory), number);
        }
    }

    #[test]
    fn a_mask_chooses_the_bytes_that_are_written() {
        let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(0);
        for _ in 0..1000 {
            let [old, mask, levels] = random.random::<[u64; 3]>();
            let mask = mask >> random.random_range(0..64) << random.random_range(0..64);
            let mut bytes = std::array::from_fn(|bit| (old >> bit) as u8 | 0xfe);
            write_bytes(&mut bytes, mask, levels);
            let (new, count) = (old & !mask | levels & mask, random.random_range(1..=64));
            assert!((0..64).all(|bit| bytes[bit] & 1 == (new >> bit) as u8 & 1));
            assert_eq!(read_bytes(&bytes, count), new << (64 - count) >> (64 - count));
        }
    }
}
