//! Values that fit a machine word, as nearly all do.

use relayc_syntax::ast::Operator;

use super::Value;

/// A [`Value`] that is no list, and needs no more than a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Small {
    pub number: i64,
    pub width: Option<u32>,
}

impl Small {
    #[inline]
    pub fn of(value: &Value) -> Option<Self> {
        let (Value::Integer(integer) | Value::Bits(integer, _)) = value else { return None };
        Some(Self { number: integer.small()?, width: value.width() })
    }

    #[inline]
    pub fn bit(bit: bool) -> Self {
        Self { number: bit.into(), width: Some(1) }
    }

    /// As [`apply`](super::apply), unless the result is an error or may not be small.
    #[inline(always)]
    pub fn apply(self, operator: Operator, right: Self) -> Option<Self> {
        let (a, b) = (self.number, right.number);
        let number = match operator {
            Operator::Add => a.checked_add(b)?,
            Operator::Subtract => a.checked_sub(b)?,
            Operator::Multiply => a.checked_mul(b)?,
            Operator::Divide => a.checked_div(b)?,
            Operator::Remainder => a.checked_rem(b)?,
            Operator::ShiftLeft => a.checked_mul((0..63).contains(&b).then(|| 1 << b)?)?,
            Operator::ShiftRight => a >> u64::try_from(b).ok()?.min(63),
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
        let fits = |width: &u32| number >> width.min(&63) == 0;
        Some(Self { number, width: kept_width(operator, self.width, right.width).filter(fits) })
    }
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
        width.map_or(number.into(), |width| Self::Bits(number.into(), width))
    }
}
