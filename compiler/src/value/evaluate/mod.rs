//! The one evaluator, for constants, tests and `--until`.

mod functions;

use relayc_runtime::Place;
use relayc_syntax::ast::{Assert, Chain, Expr, ExprKind, Ident, Operator};
use relayc_syntax::vocabulary::{FALSE, TRUE};

use super::path::{Path, Step, Steps};
use super::{Context, Failure, Integer, Outcome, Small, Value, apply, check_list, check_size};
use crate::{Diagnostic, Fault, error};

pub(crate) use functions::single_argument;

/// Most expressions are a number or a name, and those are spared the call that the others take.
#[inline]
pub fn evaluate<C: Context + ?Sized>(context: &mut C, expr: &Expr) -> Outcome<Value> {
    context.spend(1, expr.place)?;
    match expr.kind {
        ExprKind::Integer(word) => Ok(Value::Integer(word.into())),
        ExprKind::Name(name) => named(context, Ident { name, place: expr.place }, &[]),
        ExprKind::Chain(ref chain) => fold(context, chain),
        ExprKind::Index(_) | ExprKind::Slice(_) | ExprKind::Field(_) => select(context, expr),
        _ => compound(context, expr),
    }
}

fn compound<C: Context + ?Sized>(context: &mut C, expr: &Expr) -> Outcome<Value> {
    let place = expr.place;
    Ok(match &expr.kind {
        ExprKind::BigInteger(big) => {
            context.spend(big.bits() / 64, place)?;
            Value::Integer((**big).clone().into())
        }
        ExprKind::List(list) => {
            let items = list.items.iter().map(|item| evaluate(context, item));
            Value::list(items.collect::<Outcome<_>>()?, place)?
        }
        ExprKind::Repeat(pair) => {
            let (item, times) = (evaluate(context, &pair[0])?, count(context, &pair[1])?);
            check_size(item.size().saturating_mul(times), place)?;
            context.spend(times, place)?;
            super::room_for_items(times, place)?;
            Value::list(vec![item; times as usize], place)?
        }
        ExprKind::Call(call) => return functions::call(context, call, place),
        ExprKind::Not(inner) => {
            let value = evaluate(context, inner)?;
            let mask =
                value.width().map_or((-1).into(), |width| Value::Bits(Integer::ones(width), width));
            apply(context, Operator::Xor, (&value, inner.place), (&mask, place))?
        }
        ExprKind::Negate(inner) => {
            let value = evaluate(context, inner)?;
            apply(context, Operator::Subtract, (&0.into(), place), (&value, inner.place))?
        }
        ExprKind::Choice(three) => {
            let chosen = if truth(context, &three[0])? { &three[1] } else { &three[2] };
            return evaluate(context, chosen);
        }
        ExprKind::Parenthesized(inner) => return evaluate(context, inner),
        ExprKind::Text(_) => {
            return Err(error!("misplaced_text", "text has no value")
                .label(place, "a number or a wire belongs here")
                .help("to read a memory image, write `load(\"file\")`")
                .into());
        }
        ExprKind::Error => return Err(Failure::Reported),
        _ => unreachable!("`evaluate` takes the others"),
    })
}

/// Anything but 0 is true. Here `!` is logical, where on a plain integer it would flip every bit.
pub fn truth<C: Context + ?Sized>(context: &mut C, expr: &Expr) -> Outcome<bool> {
    match &expr.without_parentheses().kind {
        ExprKind::Not(inner) => Ok(!truth(context, inner)?),
        _ => Ok(!integer(context, expr)?.is_zero()),
    }
}

pub fn integer<C: Context + ?Sized>(context: &mut C, expr: &Expr) -> Outcome<Integer> {
    Ok(evaluate(context, expr)?.to_integer(expr.place)?)
}

/// An integer that is not negative. One beyond `u64` comes out as `u64::MAX`, which meets any limit.
pub fn count<C: Context + ?Sized>(context: &mut C, expr: &Expr) -> Outcome<u64> {
    let count = integer(context, expr)?;
    if count.is_negative() {
        return Err(error!("negative_count", "a count cannot be negative")
            .label(expr.place, format!("this is {count}"))
            .into());
    }
    Ok(count
        .small()
        .map_or_else(|| u64::try_from(&*count.big()).unwrap_or(u64::MAX), |it| it as u64))
}

fn fold<C: Context + ?Sized>(context: &mut C, chain: &Chain) -> Outcome<Value> {
    if let operator @ (Operator::LogicalAnd | Operator::LogicalOr) = chain.first_operator() {
        let deciding = operator == Operator::LogicalOr;
        for operand in chain.operands() {
            if truth(context, operand)? == deciding {
                return Ok(Value::bit(deciding));
            }
        }
        return Ok(Value::bit(!deciding));
    }
    let (mut value, mut place) = (evaluate(context, &chain.first)?, chain.first.place);
    for (operator, operand) in &chain.rest {
        let right = evaluate(context, operand)?;
        value = apply(context, *operator, (&value, place), (&right, operand.place))?;
        place = place.to(operand.place);
    }
    Ok(value)
}

/// A name or other base, with its indices and fields.
fn select<C: Context + ?Sized>(context: &mut C, expr: &Expr) -> Outcome<Value> {
    let mut steps = Steps::new();
    let base = split(context, expr, &mut steps)?;
    let (value, steps) = match (&base.kind, &steps[..]) {
        (&ExprKind::Name(name), steps) => {
            return named(context, Ident { name, place: base.place }, steps);
        }
        (ExprKind::List(list), [step @ Step::Index(..), rest @ ..]) => {
            (item(context, &list.items, base.place, step)?, rest)
        }
        (_, steps) => (evaluate(context, base)?, steps),
    };
    follow(context, value, steps)
}

#[inline]
fn named<C: Context + ?Sized>(context: &mut C, root: Ident, steps: &[Step]) -> Outcome<Value> {
    let value = match context.constant(root)? {
        Some(value) => value,
        None if root.name == TRUE || root.name == FALSE => Value::bit(root.name == TRUE),
        None => return context.read(&Path { root, steps: Steps::from_slice(steps) }),
    };
    if steps.is_empty() { Ok(value) } else { follow(context, value, steps) }
}

/// As in `[a, b, c][i]`. All items are worked out and held to the limits, but no list is made.
fn item<C: Context + ?Sized>(
    context: &mut C,
    items: &[Expr],
    place: Place,
    index: &Step,
) -> Outcome<Value> {
    context.spend(1, place)?;
    let wanted = index.range(items.len() as u64, "the list", "item").map(|range| range.start);
    let (mut found, mut size, mut depth) = (None, 0, 0);
    for (at, item) in (0..).zip(items) {
        let item = evaluate(context, item)?;
        (size, depth) = (size + item.size(), depth.max(item.depth()));
        if matches!(wanted, Ok(wanted) if wanted == at) {
            found = Some(item);
        }
    }
    check_list(size, depth + 1, place)?;
    Ok(wanted.map(|_| found.expect("the index is in range"))?)
}

fn follow<C: Context + ?Sized>(
    context: &mut C,
    mut value: Value,
    steps: &[Step],
) -> Outcome<Value> {
    for step in steps {
        value = value.step(step)?;
        if let Step::Slice { place, .. } = step {
            context.spend(
                value.items().map_or(value.size() / 8, |items| items.len() as u64),
                *place,
            )?;
        }
    }
    Ok(value)
}

impl Value {
    /// A list's items, or an integer's bits.
    pub fn step(&self, step: &Step) -> Result<Self, Fault> {
        let (Step::Index(_, place) | Step::Slice { place, .. }) = *step else {
            return Err(step.no_instance("a constant"));
        };
        let is_index = matches!(step, Step::Index(..));
        match self {
            Self::List(list) => {
                let range = step.range(list.items.len() as u64, "the list", "item")?;
                let items = &list.items[range.start as usize..range.end as usize];
                if is_index { Ok(items[0].clone()) } else { Self::list(items.to_vec(), place) }
            }
            Self::Integer(integer) | Self::Bits(integer, _) => {
                // A plain integer goes on with zeros, so only an open slice needs its length.
                let open = matches!(step, Step::Slice { high: None, .. });
                let plain = if open { integer.bit_length() } else { i64::MAX as u64 };
                let range =
                    step.range(self.width().map_or(plain, u64::from), "the integer", "bit")?;
                let width = range.end - range.start;
                check_size(width, place)?;
                let bits = || Integer::from_bits(range.clone().map(|bit| integer.bit(bit)));
                let small = Small::of(self).and_then(|it| it.slice(range.start, range.end));
                Ok(small.map_or_else(|| Self::Bits(bits(), width as u32), Self::from))
            }
        }
    }
}

pub(crate) fn check_assertion(context: &mut impl Context, assert: &Assert) -> Outcome<()> {
    if truth(context, &assert.condition)? {
        return Ok(());
    }
    let message = assert.message.as_ref().map_or("an assertion is false", |message| &message.value);
    Err(Diagnostic::error("false_assertion", message)
        .label(assert.condition.place, "this is false")
        .into())
}

impl Path {
    /// `None` if the expression does not start with a name.
    pub fn of<C: Context + ?Sized>(context: &mut C, expr: &Expr) -> Outcome<Option<Self>> {
        let mut steps = Steps::new();
        Ok(split(context, expr, &mut steps)?.name().map(|root| Self { root, steps }))
    }
}

/// Works out the indices and fields at the end of `expr`, and gives what stands before them.
pub fn split<'e, C: Context + ?Sized>(
    context: &mut C,
    expr: &'e Expr,
    steps: &mut Steps,
) -> Outcome<&'e Expr> {
    let Some(inner) = expr.base() else { return Ok(expr) };
    let base = split(context, inner, steps)?;
    let mut index = |expr: &Expr| -> Outcome<i64> {
        let index = integer(context, expr)?;
        Ok(index.small().unwrap_or(if index.is_negative() { i64::MIN } else { i64::MAX }))
    };
    let place = Place { start: inner.place.end, ..expr.place };
    steps.push(match &expr.kind {
        ExprKind::Index(pair) => Step::Index(index(&pair[1])?, place),
        ExprKind::Slice(slice) => Step::Slice {
            low: slice.low.as_ref().map_or(Ok(0), &mut index)?,
            high: slice.high.as_ref().map(&mut index).transpose()?,
            place,
        },
        ExprKind::Field(field) => Step::Field(field.1),
        _ => unreachable!("anything else is the base"),
    });
    Ok(base)
}
