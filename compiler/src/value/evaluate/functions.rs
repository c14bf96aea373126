//! The built-in functions.

use relayc_runtime::Place;
use relayc_syntax::ast::{Call, Expr, ExprKind, Ident};
use relayc_syntax::vocabulary::{FUNCTIONS, SPEC_FUNCTIONS, is_reduction};

use super::{
    Context, Integer, Outcome, Path, Steps, Value, check_size, count, evaluate, integer, split,
};
use crate::{Fault, error};

/// The argument of a call to one of the [`FUNCTIONS`], all of which take one.
pub(crate) fn single_argument(call: &Call, place: Place) -> Result<&Expr, Fault> {
    let Ident { name, place: name_place } = call.function;
    if SPEC_FUNCTIONS.contains(&name.as_str()) {
        return Err(error!("only_in_spec", "only a spec can use `{name}`")
            .label(name_place, "this is no part of a spec or an assumption")
            .help("in a test, keep the value in a variable with `let`"));
    } else if !FUNCTIONS.contains(&name.as_str()) {
        return Err(error!("unknown_function", "there is no function `{name}`")
            .label(name_place, "not a function")
            .help(format!(
                "the functions are {}; a chip is used as a statement of its own",
                FUNCTIONS.join(", ")
            ))
            .suggest(name_place, &name, FUNCTIONS));
    }
    match &call.arguments[..] {
        [argument] => Ok(argument),
        others => {
            let error = error!("argument_count", "`{name}` takes one argument")
                .label(place, format!("this has {}", others.len()));
            let takes_wires = others.len() > 1 && is_reduction(&name);
            Err(if takes_wires {
                error.help(format!("list them: `{name}([a, b])`"))
            } else {
                error
            })
        }
    }
}

pub(super) fn call<C: Context + ?Sized>(
    context: &mut C,
    call: &Call,
    place: Place,
) -> Outcome<Value> {
    let argument = single_argument(call, place)?;
    let unfit = |wanted: &str, found: String| {
        error!("argument_kind", "`{}` takes {wanted}", call.function.name)
            .label(argument.place, found)
            .into()
    };
    match call.function.name.as_str() {
        "any" => {
            let value = evaluate(context, argument)?;
            Ok(Value::bit(!value.to_integer(argument.place)?.is_zero()))
        }
        "all" => {
            let value = evaluate(context, argument)?;
            let width =
                value.width().ok_or_else(|| unfit("wires", format!("{value} has no width")))?;
            Ok(Value::bit(value.to_integer(argument.place)? == Integer::ones(width)))
        }
        "clog2" => match integer(context, argument)? {
            number if number.is_negative() => {
                Err(unfit("no negative number", format!("this is {number}")))
            }
            number if number.is_zero() => Ok(0.into()),
            number => {
                let below = number.combine(&Integer::ONE, i64::checked_sub, |a, b| a - b);
                Ok(Value::Integer(below.bit_length().into()))
            }
        },
        "len" => match length(context, argument)? {
            Some(length) => Ok(Value::Integer(length.into())),
            None => Err(unfit("a list or wires", "this is an integer".to_owned())),
        },
        "load" => match &argument.kind {
            ExprKind::Text(file) => context.load(file),
            _ => Err(unfit("a file's name in quotes", "this is not text".to_owned())),
        },
        _ => {
            let bits = count(context, argument)?;
            check_size(bits, place)?;
            context.spend(bits / 64, place)?;
            Ok(Value::Integer(context.random(bits as u32, place)?))
        }
    }
}

/// Wires have a length even where they have no value.
fn length<C: Context + ?Sized>(context: &mut C, expr: &Expr) -> Outcome<Option<u64>> {
    let mut steps = Steps::new();
    let base = split(context, expr, &mut steps)?;
    let mut value = match base.name() {
        Some(root) => {
            let Some(value) = context.constant(root)? else {
                let shape = context.shape(&Path { root, steps })?;
                return Ok(Some(shape.first().map_or(1, |&rows| rows.into())));
            };
            value
        }
        None => evaluate(context, base)?,
    };
    for step in &steps {
        value = value.step(step)?;
    }
    Ok(value.items().map(|items| items.len() as u64).or(value.width().map(u64::from)))
}
