//! Reading a number whose bits have a byte each, eight bytes at a time where they lie side by side.

/// Bit 0 of byte `n`, times this, is bit `56 + n`. No other product reaches the top byte.
const GATHER: u64 = 0x0102_0408_1020_4080;

/// Stretches of bytes: the first of each, its bits, and which bit of the number it starts with.
pub struct Number(Vec<(usize, u64, usize)>);

impl Number {
    /// `bytes` has that of each bit, from the lowest up.
    pub fn new(bytes: &[usize]) -> Self {
        let mut bit = 0;
        let stretches = bytes.chunk_by(|&a, &b| a + 1 == b).flat_map(|run| run.chunks(8));
        let stretches = stretches.map(|bytes| {
            bit += bytes.len();
            (bytes[0], 0x0101_0101_0101_0101 >> (64 - 8 * bytes.len()), bit - bytes.len())
        });
        Self(stretches.collect())
    }

    #[inline]
    pub fn read(&self, memory: &[u8]) -> u64 {
        self.0.iter().fold(0, |number, &(first, mask, bit)| {
            let bytes = memory[first..].first_chunk().expect("the state does not end the memory");
            number | (u64::from_le_bytes(*bytes) & mask).wrapping_mul(GATHER) >> 56 << bit
        })
    }
}

#[cfg(test)]
mod tests {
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
}
