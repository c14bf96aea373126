//! Values that fit two machine words, as nearly all do.

use relayc_syntax::ast::Operator;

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
        let (a, b) = (self.number, right.number);
        let number = match operator {
            Operator::Add => a.checked_add(b)?,
            Operator::Subtract => a.checked_sub(b)?,
            Operator::Multiply => a.checked_mul(b)?,
            Operator::Divide => divide(a, b, i64::checked_div, i128::checked_div)?,
            Operator::Remainder => divide(a, b, i64::checked_rem, i128::checked_rem)?,
            Operator::ShiftLeft => a.checked_shl(b.try_into().ok()?).filter(|it| it >> b == a)?,
            Operator::ShiftRight => a >> u128::try_from(b).ok()?.min(Self::WIDEST.into()),
            Operator::And => a & b,
            Operator::Xor => a ^ b,
            Operator::Or => a | b,
            Operator::Equal => return Some(Self::bit(a == b)),
            Operator::NotEqual => return Some(Self::bit(a != b)),
            Operator::Less => return Some(Self::bit(a < b)),
            Operator::LessOrEqual => return Some(Self::bit(a <= b)),
            Operator::Greater => return Some(Self::bit(a > b)),
            Operator::GreaterOrEqual => return Some(Self::bit(a >= b)),
            Operator::LogicalAnd => return Some(Self::bit(a != 0 && b != 0)),
            Operator::LogicalOr => return Some(Self::bit(a != 0 || b != 0)),
        };
        let fits = |width: &u32| number >> width.min(&Self::WIDEST) == 0;
        Some(Self { number, width: kept_width(operator, self.width, right.width).filter(fits) })
    }
}

/// One word is divided several times as fast as two.
#[inline(always)]
fn divide(
    a: i128,
    b: i128,
    narrow: impl Fn(i64, i64) -> Option<i64>,
    wide: impl Fn(i128, i128) -> Option<i128>,
) -> Option<i128> {
    let words = i64::try_from(a).ok().zip(i64::try_from(b).ok());
    words.and_then(|(a, b)| narrow(a, b)).map(i128::from).or_else(|| wide(a, b))
}

/// The width that a result has from its operands, if it fits that.
#[inline]
pub(super) fn kept_width(operator: Operator, left: Option<u32>, right: Option<u32>) -> Option<u32> {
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
