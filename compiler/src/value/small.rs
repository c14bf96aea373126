//! Values that fit two machine words, as nearly all do.

use relayc_syntax::ast::Operator;

use super::number::Number;
use super::{Integer, Value};

/// A [`Value`] that is no list, and needs no more than 128 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Small {
    pub number: i128,
    pub width: Option<u32>,
}

impl Small {
    /// The most bits that one is sure to hold.
    pub const WIDEST: u32 = i128::BITS - 1;

    #[inline]
    pub fn of(value: &Value) -> Option<Self> {
        let (Value::Integer(integer) | Value::Bits(integer, _)) = value else { return None };
        Some(Self { number: integer.wide()?, width: value.width() })
    }

    #[inline]
    pub fn bit(bit: bool) -> Self {
        Self { number: bit.into(), width: Some(1) }
    }

    /// The bits from `low` up to `high`, if it has them and they are few enough.
    #[inline]
    pub fn slice(self, low: u64, high: u64) -> Option<Self> {
        let width = u32::try_from(high.checked_sub(low)?).ok()?;
        let number = self.number >> low.min(Self::WIDEST.into()) & Self::ones(width)?.number;
        self.width
            .is_none_or(|all| high <= all.into())
            .then_some(Self { number, width: Some(width) })
    }

    #[inline]
    pub fn ones(width: u32) -> Option<Self> {
        Some(Self { number: i128::MAX >> Self::WIDEST.checked_sub(width)?, width: Some(width) })
    }

    /// As [`apply`](super::apply), unless the result is an error or may not be small.
    #[inline(always)]
    pub fn apply(self, operator: Operator, right: Self) -> Option<Self> {
        let number = self.number.apply(operator, right.number)?;
        if is_comparison(operator) {
            return Some(Self { number, width: Some(1) });
        }
        let width = kept_width(operator, self.width, right.width);
        Some(Self { number, width: width.filter(|&width| number.fits(width)) })
    }
}

/// Whether it gives one bit, as `&&` and `||` do too.
#[inline]
pub fn is_comparison(operator: Operator) -> bool {
    use Operator::*;
    matches!(
        operator,
        Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual | LogicalAnd | LogicalOr
    )
}

/// The width that a result has from its operands, if it fits that.
#[inline]
pub fn kept_width(operator: Operator, left: Option<u32>, right: Option<u32>) -> Option<u32> {
    match operator {
        Operator::And | Operator::Xor | Operator::Or => left.max(right),
        Operator::ShiftRight => left,
        _ => None,
    }
}

impl From<Small> for Value {
    #[inline]
    fn from(Small { number, width }: Small) -> Self {
        match width {
            Some(width) => Self::Bits(Integer::from_wide(number), width),
            None => Self::Integer(Integer::from_wide(number)),
        }
    }
}
