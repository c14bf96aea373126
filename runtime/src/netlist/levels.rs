//! New levels for a row of segments, so that setting a bus costs little more than setting one wire.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::Segment;

/// Each word has a bit for each of 32 segments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Levels {
    /// The segment of the lowest bit, which is a multiple of 32.
    first: u32,
    /// The segments that are meant, and those of them that are on.
    mask: u32,
    on: u32,
}

const BLOCK: u32 = usize::BITS;

impl Levels {
    #[inline]
    pub fn of(Segment(segment): Segment, on: bool) -> Self {
        let bit = segment % u32::BITS;
        Self { first: segment - bit, mask: 1 << bit, on: u32::from(on) << bit }
    }

    /// These and then the `later` ones, if they are in one row.
    #[inline]
    pub fn followed_by(self, later: Self) -> Option<Self> {
        let (mask, on) = (self.mask | later.mask, self.on & !later.mask | later.on);
        (self.first == later.first).then_some(Self { mask, on, ..self })
    }

    /// The same changes in turn, with neighbours that are in one row as one.
    #[inline]
    pub(crate) fn joined(all: impl Iterator<Item = Self>) -> impl Iterator<Item = Self> {
        all.coalesce(|row, next| row.followed_by(next).ok_or((row, next)))
    }

    /// In rising order.
    pub fn iter(self) -> impl Iterator<Item = (Segment, bool)> {
        ones(self.mask.into())
            .map(move |bit| (Segment(self.first + bit as u32), self.on >> bit & 1 == 1))
    }

    /// Its lowest segment and its highest, with the mask and the levels from the lowest on.
    #[inline]
    pub(crate) fn span(self) -> Option<([Segment; 2], u64, u64)> {
        let (low, high) = (self.mask.trailing_zeros(), self.mask.checked_ilog2()?);
        let ends = [low, high].map(|bit| Segment(self.first + bit));
        Some((ends, (self.mask >> low).into(), (self.on >> low).into()))
    }

    /// Writes them to a set of segments, and gives those that were different there.
    #[inline]
    pub(crate) fn write(self, set: &mut FixedBitSet) -> Self {
        let (block, shift) =
            (&mut set.as_mut_slice()[(self.first / BLOCK) as usize], self.first % BLOCK);
        let turned = ((*block >> shift) as u32 ^ self.on) & self.mask;
        *block ^= (turned as usize) << shift;
        Self { mask: turned, on: self.on & turned, ..self }
    }

    /// Only those that are on.
    #[inline]
    pub(crate) fn ones(self) -> Self {
        Self { mask: self.on, ..self }
    }

    /// The same segments, all on.
    #[inline]
    pub(crate) fn raised(self) -> Self {
        Self { on: self.mask, ..self }
    }

    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self.mask == 0
    }
}

/// The bits that are on in `word`, from the lowest up.
#[inline]
pub fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then_some(word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn a_row_does_what_its_segments_would_do_in_turn() {
        let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(0);
        let mut set = FixedBitSet::with_capacity(128);
        for _ in 0..500 {
            let first = 32 * random.random_range(0..4);
            let all =
                [(); 12].map(|()| (Segment(first + random.random_range(0..32)), random.random()));
            let rows = all.into_iter().map(|(segment, on)| Levels::of(segment, on));
            let row = rows.reduce(|row, next| row.followed_by(next).unwrap()).unwrap();
            assert_eq!(row.followed_by(Levels::of(Segment(first + 32), true)), None);
            let mut last = BTreeMap::from(all);
            assert!(row.iter().eq(last.clone()));
            last.retain(|segment, on| set[segment.index()] != *on);
            let mut expected = set.clone();
            last.keys().for_each(|segment| expected.toggle(segment.index()));
            assert!(row.write(&mut set).iter().eq(last));
            assert_eq!(set, expected);
        }
    }
}
