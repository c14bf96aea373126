//! Integers of any size that cost no more than a machine word while they fit in one.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use num_bigint::{BigInt, BigUint, Sign};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Integer(Form);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Form {
    Small(i64),
    /// Never one that would fit in `Small`.
    Big(Arc<BigInt>),
}

impl Integer {
    pub const ZERO: Self = Self(Form::Small(0));
    pub const ONE: Self = Self(Form::Small(1));

    /// Lowest first.
    pub fn from_bits(bits: impl IntoIterator<Item = bool>) -> Self {
        let mut bits = bits.into_iter().fuse();
        Self::from_words(std::iter::from_fn(|| {
            let shifted = (0..u64::BITS).zip(&mut bits).map(|(at, bit)| u64::from(bit) << at);
            shifted.reduce(|word, bit| word | bit)
        }))
    }

    /// Lowest first.
    pub fn from_words(words: impl IntoIterator<Item = u64>) -> Self {
        let mut words = words.into_iter().fuse();
        let (lowest, second) = (words.next().unwrap_or(0), words.next());
        if second.is_none() {
            return lowest.into();
        }
        let words = [lowest].into_iter().chain(second).chain(words);
        BigUint::new(words.flat_map(|word| [word as u32, (word >> 32) as u32]).collect()).into()
    }

    /// The number whose lowest `width` bits are 1.
    pub fn ones(width: u32) -> Self {
        if width < 63 {
            ((1i64 << width) - 1).into()
        } else {
            Self::from((BigInt::from(1) << width) - 1)
        }
    }

    #[inline]
    pub fn small(&self) -> Option<i64> {
        match self.0 {
            Form::Small(small) => Some(small),
            Form::Big(_) => None,
        }
    }

    #[inline]
    pub(super) fn wide(&self) -> Option<i128> {
        match &self.0 {
            Form::Small(small) => Some((*small).into()),
            Form::Big(big) => i128::try_from(&**big).ok(),
        }
    }

    #[inline]
    pub fn from_wide(wide: i128) -> Self {
        i64::try_from(wide).map_or_else(|_| BigInt::from(wide).into(), Self::from)
    }

    pub fn big(&self) -> Cow<'_, BigInt> {
        match &self.0 {
            Form::Small(small) => Cow::Owned((*small).into()),
            Form::Big(big) => Cow::Borrowed(big),
        }
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        self.small() == Some(0)
    }

    #[inline]
    pub fn is_negative(&self) -> bool {
        match &self.0 {
            Form::Small(small) => *small < 0,
            Form::Big(big) => big.sign() == Sign::Minus,
        }
    }

    /// How many bits its magnitude needs.
    #[inline]
    pub fn bit_length(&self) -> u64 {
        match &self.0 {
            Form::Small(small) => u64::from(u64::BITS - small.unsigned_abs().leading_zeros()),
            Form::Big(big) => big.bits(),
        }
    }

    #[inline]
    pub fn fits(&self, width: u32) -> bool {
        !self.is_negative() && self.bit_length() <= u64::from(width)
    }

    /// In two's complement.
    #[inline]
    pub fn bit(&self, bit: u64) -> bool {
        match &self.0 {
            Form::Small(small) => small >> bit.min(63) & 1 == 1,
            Form::Big(big) => big.bit(bit),
        }
    }

    /// All its [bits](Self::bit) from the lowest, without end.
    pub fn bits(&self) -> impl Iterator<Item = bool> {
        (0..).map(|bit| self.bit(bit))
    }

    /// The 64 bits from `bit` on, of one that is not negative.
    #[inline]
    pub fn word_at(&self, bit: u64) -> u64 {
        debug_assert!(!self.is_negative());
        match &self.0 {
            Form::Small(small) => (small >> bit.min(63)) as u64,
            Form::Big(big) => {
                let mut words = big.iter_u64_digits().skip((bit / 64) as usize);
                let [low, high] = [(); 2].map(|()| u128::from(words.next().unwrap_or(0)));
                ((high << 64 | low) >> (bit % 64)) as u64
            }
        }
    }

    /// Applies `small` where both fit in a word and it has an answer, and `big` otherwise.
    #[inline]
    pub fn combine(
        &self,
        other: &Self,
        small: impl FnOnce(i64, i64) -> Option<i64>,
        big: impl FnOnce(&BigInt, &BigInt) -> BigInt,
    ) -> Self {
        match self.small().zip(other.small()).and_then(|(a, b)| small(a, b)) {
            Some(result) => result.into(),
            None => self.combine_big(other, big),
        }
    }

    #[cold]
    fn combine_big(&self, other: &Self, big: impl FnOnce(&BigInt, &BigInt) -> BigInt) -> Self {
        big(&self.big(), &other.big()).into()
    }
}

impl From<i64> for Integer {
    #[inline]
    fn from(small: i64) -> Self {
        Self(Form::Small(small))
    }
}

impl From<u64> for Integer {
    #[inline]
    fn from(word: u64) -> Self {
        i64::try_from(word).map_or_else(|_| BigInt::from(word).into(), Self::from)
    }
}

impl From<BigInt> for Integer {
    fn from(big: BigInt) -> Self {
        i64::try_from(&big).map_or_else(|_| Self(Form::Big(Arc::new(big))), Self::from)
    }
}

impl From<BigUint> for Integer {
    fn from(big: BigUint) -> Self {
        BigInt::from(big).into()
    }
}

impl Ord for Integer {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match self.small().zip(other.small()) {
            Some((a, b)) => a.cmp(&b),
            None => self.big().cmp(&other.big()),
        }
    }
}

impl PartialOrd for Integer {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// In decimal. One too long for anyone to read is described instead.
impl fmt::Display for Integer {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const LONGEST: u64 = 1024;
        match self.bit_length() {
            ..=LONGEST => self.big().fmt(out),
            bits => write!(out, "(a number of {bits} bits)"),
        }
    }
}

impl fmt::LowerHex for Integer {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Form::Small(small @ 0..) => small.fmt(out),
            _ => self.big().fmt(out),
        }
    }
}
