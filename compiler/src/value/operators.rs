//! The binary operators, as Rust has them, on integers of any size.

use relayc_runtime::Place;
use relayc_syntax::ast::Operator;

use super::{Context, Integer, Outcome, Value, check_size};
use crate::{Fault, error};

/// Each operand comes with its place.
pub fn apply<C: Context + ?Sized>(
    context: &mut C,
    operator: Operator,
    (left, left_place): (&Value, Place),
    (right, right_place): (&Value, Place),
) -> Outcome<Value> {
    let place = left_place.to(right_place);
    context.spend(cost(operator, left, right), place)?;
    if matches!(operator, Operator::Equal | Operator::NotEqual) {
        let equal = equal((left, left_place), (right, right_place))?;
        return Ok(Value::bit(equal == (operator == Operator::Equal)));
    }
    let (a, b) = (left.to_integer(left_place)?, right.to_integer(right_place)?);
    let result = match operator {
        Operator::Add => a.combine(&b, i64::checked_add, |a, b| a + b),
        Operator::Subtract => a.combine(&b, i64::checked_sub, |a, b| a - b),
        Operator::Multiply => {
            check_size((a.bit_length() + b.bit_length()).saturating_sub(1), place)?;
            a.combine(&b, i64::checked_mul, |a, b| a * b)
        }
        Operator::Divide | Operator::Remainder if b.is_zero() => {
            let error = error!("division_by_zero", "division by zero");
            return Err(error.label(right_place, "this is 0").into());
        }
        Operator::Divide => a.combine(&b, i64::checked_div, |a, b| a / b),
        Operator::Remainder => a.combine(&b, i64::checked_rem, |a, b| a % b),
        Operator::ShiftLeft if a.is_zero() => shift_distance(&b, right_place).map(|_| a)?,
        Operator::ShiftLeft => {
            let distance = shift_distance(&b, right_place)?;
            let length = a.bit_length() + distance;
            check_size(length, place)?;
            context.spend(length / 64, place)?;
            a.combine(&b, |a, _| (length < 64).then(|| a << distance), |a, _| a << distance)
        }
        Operator::ShiftRight => {
            let distance = shift_distance(&b, right_place)?;
            a.combine(&b, |a, _| Some(a >> distance.min(63)), |a, _| a >> distance)
        }
        Operator::And => a.combine(&b, |a, b| Some(a & b), |a, b| a & b),
        Operator::Xor => a.combine(&b, |a, b| Some(a ^ b), |a, b| a ^ b),
        Operator::Or => a.combine(&b, |a, b| Some(a | b), |a, b| a | b),
        Operator::Less => return Ok(Value::bit(a < b)),
        Operator::LessOrEqual => return Ok(Value::bit(a <= b)),
        Operator::Greater => return Ok(Value::bit(a > b)),
        Operator::GreaterOrEqual => return Ok(Value::bit(a >= b)),
        Operator::LogicalAnd => return Ok(Value::bit(!a.is_zero() && !b.is_zero())),
        Operator::LogicalOr => return Ok(Value::bit(!a.is_zero() || !b.is_zero())),
        Operator::Equal | Operator::NotEqual => unreachable!("they are compared above"),
    };
    check_size(result.bit_length(), place)?;
    let width = match operator {
        Operator::And | Operator::Xor | Operator::Or => left.width().max(right.width()),
        Operator::ShiftRight => left.width(),
        _ => None,
    };
    Ok(match width.filter(|&width| result.fits(width)) {
        Some(width) => Value::Bits(result, width),
        None => Value::Integer(result),
    })
}

/// Two lists are compared item by item, unless both are wires, which may be grouped differently.
fn equal(
    (left, left_place): (&Value, Place),
    (right, right_place): (&Value, Place),
) -> Result<bool, Fault> {
    let all_wires = |items: &[Value]| items.iter().all(|item| item.width().is_some());
    match left.items().zip(right.items()) {
        Some((a, b)) if !(all_wires(a) && all_wires(b)) => {
            let mut pairs = a.iter().zip(b);
            pairs.try_fold(a.len() == b.len(), |same, (a, b)| {
                Ok(same && equal((a, left_place), (b, right_place))?)
            })
        }
        _ => Ok(left.to_integer(left_place)? == right.to_integer(right_place)?),
    }
}

fn shift_distance(distance: &Integer, place: Place) -> Result<u64, Fault> {
    if distance.is_negative() {
        return Err(error!("negative_shift", "a shift cannot be negative")
            .label(place, format!("this is {distance}"))
            .help("shift the other way"));
    }
    Ok(distance.small().unwrap_or(i64::MAX) as u64)
}

/// Rough steps beyond those of small integers, so that a loop over vast numbers is refused too.
#[inline]
fn cost(operator: Operator, left: &Value, right: &Value) -> u64 {
    let words = |value: &Value| value.size() / if value.items().is_some() { 4 } else { 64 };
    let (a, b) = (words(left), words(right));
    match operator {
        Operator::Multiply => a.max(b) * (a.min(b).isqrt() / 2 + 1),
        Operator::Divide | Operator::Remainder => a + a.saturating_sub(b) * b / 8,
        _ => a.max(b),
    }
}
