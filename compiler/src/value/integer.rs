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
        let (mut full, mut word, mut filled) = (Vec::new(), 0u32, 0);
        for bit in bits {
            if filled == u32::BITS {
                full.push(word);
                (word, filled) = (0, 0);
            }
            word |= u32::from(bit) << filled;
            filled += 1;
        }
        if full.is_empty() {
            return i64::from(word).into();
        }
        full.push(word);
        BigUint::new(full).into()
    }

    /// The number whose lowest `width` bits are 1.
    pub fn ones(width: u32) -> Self {
        if width < 63 {
            ((1i64 << width) - 1).into()
        } else {
            Self::from((BigInt::from(1) << width) - 1)
        }
    }

    pub fn small(&self) -> Option<i64> {
        match self.0 {
            Form::Small(small) => Some(small),
            Form::Big(_) => None,
        }
    }

    pub fn big(&self) -> Cow<'_, BigInt> {
        match &self.0 {
            Form::Small(small) => Cow::Owned((*small).into()),
            Form::Big(big) => Cow::Borrowed(big),
        }
    }

    pub fn is_zero(&self) -> bool {
        self.small() == Some(0)
    }

    pub fn is_negative(&self) -> bool {
        match &self.0 {
            Form::Small(small) => *small < 0,
            Form::Big(big) => big.sign() == Sign::Minus,
        }
    }

    /// How many bits its magnitude needs.
    pub fn bit_length(&self) -> u64 {
        match &self.0 {
            Form::Small(small) => u64::from(u64::BITS - small.unsigned_abs().leading_zeros()),
            Form::Big(big) => big.bits(),
        }
    }

    pub fn fits(&self, width: u32) -> bool {
        !self.is_negative() && self.bit_length() <= u64::from(width)
    }

    /// In two's complement.
    pub fn bit(&self, bit: u64) -> bool {
        match &self.0 {
            Form::Small(small) => small >> bit.min(63) & 1 == 1,
            Form::Big(big) => big.bit(bit),
        }
    }

    /// Applies `small` where both fit in a word and it has an answer, and `big` otherwise.
    pub fn combine(
        &self,
        other: &Self,
        small: impl FnOnce(i64, i64) -> Option<i64>,
        big: impl FnOnce(&BigInt, &BigInt) -> BigInt,
    ) -> Self {
        match self.small().zip(other.small()).and_then(|(a, b)| small(a, b)) {
            Some(result) => result.into(),
            None => big(&self.big(), &other.big()).into(),
        }
    }
}

impl From<i64> for Integer {
    fn from(small: i64) -> Self {
        Self(Form::Small(small))
    }
}

impl From<u64> for Integer {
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
