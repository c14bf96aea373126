//! The binary operators, as Rust has them, on integers of any size.

use relayc_runtime::Place;
use relayc_syntax::ast::Operator;

use super::small::kept_width;
use super::{Context, Integer, Outcome, Small, Value, check_size};
use crate::{Fault, error};

/// Each operand comes with its place.
pub fn apply<C: Context + ?Sized>(
    context: &mut C,
    operator: Operator,
    (left, left_place): (&Value, Place),
    (right, right_place): (&Value, Place),
) -> Outcome<Value> {
    context.spend(cost(operator, left, right), left_place.to(right_place))?;
    match Small::of(left).zip(Small::of(right)).and_then(|(a, b)| a.apply(operator, b)) {
        Some(small) => Ok(small.into()),
        None => apply_to_any(context, operator, (left, left_place), (right, right_place)),
    }
}

fn apply_to_any<C: Context + ?Sized>(
    context: &mut C,
    operator: Operator,
    (left, left_place): (&Value, Place),
    (right, right_place): (&Value, Place),
) -> Outcome<Value> {
    let place = left_place.to(right_place);
    if matches!(operator, Operator::Equal | Operator::NotEqual) {
        let equal = equal((left, left_place), (right, right_place))?;
        return Ok(Value::bit(equal == (operator == Operator::Equal)));
    }
    let (a, b) = (left.to_integer(left_place)?, right.to_integer(right_place)?);
    let (x, y) = (&*a.big(), &*b.big());
    let result = Integer::from(match operator {
        Operator::Add => x + y,
        Operator::Subtract => x - y,
        Operator::Multiply => {
            check_size((x.bits() + y.bits()).saturating_sub(1), place)?;
            x * y
        }
        Operator::Divide | Operator::Remainder if b.is_zero() => {
            let error = error!("division_by_zero", "division by zero");
            return Err(error.label(right_place, "this is 0").into());
        }
        Operator::Divide => x / y,
        Operator::Remainder => x % y,
        Operator::ShiftLeft if a.is_zero() => shift_distance(&b, right_place).map(|_| x.clone())?,
        Operator::ShiftLeft => {
            let distance = shift_distance(&b, right_place)?;
            check_size(x.bits() + distance, place)?;
            context.spend((x.bits() + distance) / 64, place)?;
            x << distance
        }
        Operator::ShiftRight => x >> shift_distance(&b, right_place)?,
        Operator::And => x & y,
        Operator::Xor => x ^ y,
        Operator::Or => x | y,
        Operator::Less => return Ok(Value::bit(a < b)),
        Operator::LessOrEqual => return Ok(Value::bit(a <= b)),
        Operator::Greater => return Ok(Value::bit(a > b)),
        Operator::GreaterOrEqual => return Ok(Value::bit(a >= b)),
        Operator::LogicalAnd => return Ok(Value::bit(!a.is_zero() && !b.is_zero())),
        Operator::LogicalOr => return Ok(Value::bit(!a.is_zero() || !b.is_zero())),
        Operator::Equal | Operator::NotEqual => unreachable!("they are compared above"),
    });
    check_size(result.bit_length(), place)?;
    let width = kept_width(operator, left.width(), right.width());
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

#[cfg(test)]
mod tests {
    use itertools::iproduct;
    use num_bigint::BigInt;
    use relayc_syntax::ast::{Ident, Text};

    use super::*;
    use crate::path::{Path, Shape};
    use crate::value::Column;

    struct Free;

    impl Context for Free {
        fn constant(&mut self, _: Ident) -> Outcome<Option<Value>> {
            unreachable!()
        }

        fn read(&mut self, _: &Path) -> Outcome<Value> {
            unreachable!()
        }

        fn shape(&mut self, _: &Path) -> Outcome<Shape> {
            unreachable!()
        }

        fn load(&mut self, _: &Text) -> Outcome<Value> {
            unreachable!()
        }

        fn random(&mut self, _: u32, _: Place) -> Outcome<Integer> {
            unreachable!()
        }

        fn spend(&mut self, _: u64, _: Place) -> Outcome<()> {
            Ok(())
        }
    }

    /// Those around each power of two at which something may overflow, with and without a width.
    fn edges() -> Vec<Value> {
        let numbers = iproduct!([0, 2, 6, 7, 63, 64, 126, 127], [-1, 0, 1], [1, -1]);
        let numbers = numbers.map(|(power, step, sign)| ((BigInt::from(1) << power) + step) * sign);
        let values = numbers.map(|number: BigInt| Integer::from(number)).flat_map(|number| {
            let widths = [1, 64, 127, 200].into_iter().filter(|&width| number.fits(width));
            let bits = Vec::from_iter(widths.map(|width| Value::Bits(number.clone(), width)));
            bits.into_iter().chain([Value::Integer(number)])
        });
        values.collect()
    }

    fn all_operators() -> Vec<Operator> {
        use Operator::*;
        let arithmetic = [Add, Subtract, Multiply, Divide, Remainder, ShiftLeft, ShiftRight];
        let logic = [And, Or, Xor, LogicalAnd, LogicalOr, Equal, NotEqual];
        let order = [Less, LessOrEqual, Greater, GreaterOrEqual];
        [&arithmetic[..], &logic, &order].concat()
    }

    #[test]
    fn small_values_give_what_big_integers_do() {
        let (values, place, mut checked) = (edges(), Place::NOWHERE, 0);
        for (operator, a, b) in iproduct!(all_operators(), &values, &values) {
            let small = Small::of(a).zip(Small::of(b)).and_then(|(a, b)| a.apply(operator, b));
            let Some(small) = small else { continue };
            let big = apply_to_any(&mut Free, operator, (a, place), (b, place));
            assert_eq!(big.ok(), Some(small.into()), "{a:?} {operator:?} {b:?}");
            checked += 1;
        }
        assert!(checked > 100_000, "{checked}");
    }

    /// The second row is not live, and would overflow or divide by zero.
    #[test]
    fn columns_give_what_big_integers_do() {
        let powers = iproduct!([0, 2, 6, 7, 8, 63, 64, 127, 128, 254, 255], [-1, 0, 1], [1, -1]);
        let numbers = powers.map(|(power, step, sign)| ((BigInt::from(1) << power) + step) * sign);
        let numbers = Vec::from_iter(numbers.map(|number: BigInt| Integer::from(number)));
        let column =
            |it: &Integer, other: i64| Column::of_integers(&[it.clone(), other.into()], &[0, 1]);
        let (live, place, mut checked) = (Column::from_iter([1, 0]), Place::NOWHERE, 0);
        for (operator, a, b) in iproduct!(all_operators(), &numbers, &numbers) {
            let columns = column(a, i64::MIN).zip(column(b, -i64::from(a.bit(0))));
            let Some(found) = columns.and_then(|(a, b)| a.apply(operator, &b, &live)) else {
                continue;
            };
            let [a, b] = [a, b].map(|it| Value::Integer(it.clone()));
            let big = apply_to_any(&mut Free, operator, (&a, place), (&b, place)).ok().unwrap();
            let expected = Column::of_integers(&[big.to_integer(place).unwrap()], &[0]).unwrap();
            let words = |column: &Column| [0, 64, 128, 192].map(|bit| column.word_at(0, bit));
            assert_eq!(words(&found), words(&expected), "{a:?} {operator:?} {b:?}");
            checked += 1;
        }
        assert!(checked > 50_000, "{checked}");
    }

    #[test]
    fn a_slice_of_a_small_value_has_its_bits() {
        for (value, low, width) in iproduct!(edges(), [0, 1, 63, 126, 127, 300], [0, 1, 64, 127]) {
            let Some(small) = Small::of(&value) else { continue };
            let number = value.to_integer(Place::NOWHERE).unwrap();
            let bits = Integer::from_bits((low..low + width).map(|bit| number.bit(bit)));
            let is_inside = value.width().is_none_or(|all| low + width <= all.into());
            let expected = is_inside.then_some(Value::Bits(bits, width as u32));
            assert_eq!(small.slice(low, low + width).map(Value::from), expected);
        }
    }
}
