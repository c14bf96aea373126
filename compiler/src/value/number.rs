//! The binary operators on integers of a fixed size.

use std::ops::BitOr;

use ethnum::I256;
use relayc_syntax::ast::Operator;

pub(super) trait Number: Copy + BitOr<Output = Self> {
    const ZERO: Self;

    /// As [`apply`](super::apply), unless the result is an error or may not fit.
    fn apply(self, operator: Operator, right: Self) -> Option<Self>;

    /// The 64 bits from `bit` on, in two's complement.
    fn word_at(self, bit: u32) -> u64;

    fn fits(self, width: u32) -> bool;
}

macro_rules! number {
    ($type:ty, $zero:expr, $low_word:expr) => {
        impl Number for $type {
            const ZERO: Self = $zero;

            #[inline(always)]
            fn apply(self, operator: Operator, b: Self) -> Option<Self> {
                let (a, zero, bit) = (self, $zero, |bit: bool| Self::from(bit));
                let distance = || u32::try_from(b).ok();
                // One word is divided several times as fast as more.
                let words = || i64::try_from(a).ok().zip(i64::try_from(b).ok());
                Some(match operator {
                    Operator::Add => a.checked_add(b)?,
                    Operator::Subtract => a.checked_sub(b)?,
                    Operator::Multiply => a.checked_mul(b)?,
                    Operator::Divide => match words().and_then(|(a, b)| a.checked_div(b)) {
                        Some(word) => word.into(),
                        None => a.checked_div(b)?,
                    },
                    Operator::Remainder => match words().and_then(|(a, b)| a.checked_rem(b)) {
                        Some(word) => word.into(),
                        None => a.checked_rem(b)?,
                    },
                    Operator::ShiftLeft => {
                        let distance = distance()?;
                        a.checked_shl(distance).filter(|&it| it >> distance == a)?
                    }
                    Operator::ShiftRight => a >> distance()?.min(Self::BITS - 1),
                    Operator::And => a & b,
                    Operator::Xor => a ^ b,
                    Operator::Or => a | b,
                    Operator::Equal => bit(a == b),
                    Operator::NotEqual => bit(a != b),
                    Operator::Less => bit(a < b),
                    Operator::LessOrEqual => bit(a <= b),
                    Operator::Greater => bit(a > b),
                    Operator::GreaterOrEqual => bit(a >= b),
                    Operator::LogicalAnd => bit(a != zero && b != zero),
                    Operator::LogicalOr => bit(a != zero || b != zero),
                })
            }

            #[inline(always)]
            fn word_at(self, bit: u32) -> u64 {
                $low_word(self >> bit.min(Self::BITS - 1))
            }

            #[inline(always)]
            fn fits(self, width: u32) -> bool {
                self >> width.min(Self::BITS - 1) == $zero
            }
        }
    };
}

number!(i64, 0_i64, i64::cast_unsigned);
number!(i128, 0_i128, |it| it as u64);
number!(I256, I256::ZERO, I256::as_u64);
