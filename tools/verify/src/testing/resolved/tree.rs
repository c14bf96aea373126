//! An expression whose names have been looked up, and whose constant parts have been worked out.

use relayc_compiler::value::{self, Context, Small};
use relayc_syntax::ast::{Expr, ExprKind, Ident, Operator};
use relayc_syntax::vocabulary::{FALSE, RANDOM, TRUE};

use super::path::ResolvedPath;
use crate::probe::Probe;

pub(super) enum Tree {
    Constant(Small),
    Variable(usize),
    Wires(ResolvedPath),
    Random(u32),
    Not(Box<Self>),
    /// The first operand, and each operator with the next.
    Chain(Box<Self>, Box<[(Operator, Self)]>),
    /// Whether any operand is true, or whether all are.
    Logic {
        is_any: bool,
        operands: Box<[Self]>,
    },
    Choice(Box<[Self; 3]>),
    /// An index, and the items that it picks from.
    Pick(Box<Self>, Box<[Self]>),
    /// An index, and what it picks a bit from.
    Bit(Box<[Self; 2]>),
    /// Both ends, and what it is a slice of.
    Slice(Box<[Self; 3]>),
    Other(Box<Expr>),
}

impl Tree {
    /// As for [`value::evaluate`]. A part that is not small for now is left to that, with as little
    /// around it as makes it small, as in `wide >> 100 & 7`. `None` if there is no such part.
    pub fn value(probe: &mut Probe, expr: &Expr) -> Option<Self> {
        Self::known(probe, expr).or_else(|| {
            let is_large = value::evaluate(probe, expr).is_ok_and(|it| Small::of(&it).is_none());
            (!is_large).then(|| Self::Other(expr.clone().into()))
        })
    }

    /// As for [`value::truth`].
    pub fn truth(probe: &mut Probe, expr: &Expr) -> Option<Self> {
        let ExprKind::Not(inner) = &expr.without_parentheses().kind else {
            return Self::value(probe, expr);
        };
        let is_zero = (Operator::Equal, Self::Constant(Small::bit(false)));
        Some(Self::Chain(Self::truth(probe, inner)?.into(), [is_zero].into()))
    }

    fn known(probe: &mut Probe, expr: &Expr) -> Option<Self> {
        if is_constant(probe, expr) {
            return Small::of(&value::evaluate(probe, expr).ok()?).map(Self::Constant);
        } else if let Some(path) = ResolvedPath::new(probe, expr) {
            return Some(Self::Wires(path));
        }
        Some(match &expr.kind {
            ExprKind::Name(name) => {
                let place = probe.scope.variable(*name)?;
                Small::of(&probe.scope.variables[place].1).map(|_| Self::Variable(place))?
            }
            ExprKind::Call(call) if call.function.name == RANDOM => {
                let [bits] = &call.arguments[..] else { return None };
                let Self::Constant(bits) = Self::known(probe, bits)? else { return None };
                Self::Random(bits.number.try_into().ok().filter(|it| (1..=u64::BITS).contains(it))?)
            }
            ExprKind::Parenthesized(inner) => Self::known(probe, inner)?,
            ExprKind::Not(inner) => Self::Not(Self::value(probe, inner)?.into()),
            ExprKind::Chain(chain) => match chain.first_operator() {
                operator @ (Operator::LogicalAnd | Operator::LogicalOr) => Self::Logic {
                    is_any: operator == Operator::LogicalOr,
                    operands: chain
                        .operands()
                        .map(|it| Self::truth(probe, it))
                        .collect::<Option<_>>()?,
                },
                _ => {
                    let first = Self::value(probe, &chain.first)?;
                    let rest = chain.rest.iter().map(|it| Some((it.0, Self::value(probe, &it.1)?)));
                    Self::Chain(first.into(), rest.collect::<Option<_>>()?)
                }
            },
            ExprKind::Choice(three) => {
                let [yes, no] = [&three[1], &three[2]].map(|it| Self::value(probe, it));
                Self::Choice([Self::truth(probe, &three[0])?, yes?, no?].into())
            }
            ExprKind::Index(pair) if let ExprKind::List(list) = &pair[0].kind => Self::Pick(
                Self::value(probe, &pair[1])?.into(),
                list.items.iter().map(|item| Self::value(probe, item)).collect::<Option<_>>()?,
            ),
            ExprKind::Index(pair) => {
                let number = Self::number(probe, &pair[0])?;
                Self::Bit([Self::value(probe, &pair[1])?, number].into())
            }
            ExprKind::Slice(slice) => {
                let (number, zero) = (Self::number(probe, &slice.base)?, Small::bit(false));
                let low = slice
                    .low
                    .as_ref()
                    .map_or(Some(Self::Constant(zero)), |it| Self::value(probe, it));
                Self::Slice([low?, Self::value(probe, slice.high.as_ref()?)?, number].into())
            }
            _ => return None,
        })
    }

    /// A constant or a variable.
    fn number(probe: &mut Probe, expr: &Expr) -> Option<Self> {
        expr.name()?;
        Self::known(probe, expr).filter(|it| matches!(it, Self::Constant(_) | Self::Variable(_)))
    }

    /// It counts its `steps`. Most are a leaf, and those are spared a call.
    #[inline(always)]
    pub fn evaluate(&mut self, probe: &mut Probe, steps: &mut u64) -> Option<Small> {
        *steps += 1;
        match *self {
            Self::Constant(small) => Some(small),
            Self::Variable(place) => Small::of(&probe.scope.variables[place].1),
            _ => self.compound(probe, steps),
        }
    }

    fn compound(&mut self, probe: &mut Probe, steps: &mut u64) -> Option<Small> {
        match self {
            Self::Constant(_) | Self::Variable(_) => unreachable!("`evaluate` takes those"),
            Self::Wires(path) => {
                let segments = &path.find(probe, steps)?.segments;
                let engine = probe.engine.as_deref_mut()?;
                let (low, high) = segments.split_at(segments.len().min(64));
                let high = if high.is_empty() { 0 } else { engine.word(high) };
                let number = i128::from(high) << 64 | i128::from(engine.word(low));
                Some(Small { number, width: Some(segments.len() as u32) })
            }
            Self::Random(bits) => {
                Some(Small { number: probe.scope.random_word(*bits).into(), width: None })
            }
            Self::Not(inner) => {
                let small = inner.evaluate(probe, steps)?;
                small.apply(
                    Operator::Xor,
                    small.width.map_or(Some(Small { number: -1, width: None }), Small::ones)?,
                )
            }
            Self::Chain(first, rest) => {
                let mut left = first.evaluate(probe, steps)?;
                for (operator, right) in rest {
                    left = left.apply(*operator, right.evaluate(probe, steps)?)?;
                }
                Some(left)
            }
            Self::Logic { is_any, operands } => {
                for operand in operands {
                    if (operand.evaluate(probe, steps)?.number != 0) == *is_any {
                        return Some(Small::bit(*is_any));
                    }
                }
                Some(Small::bit(!*is_any))
            }
            Self::Choice(three) => {
                let is_true = three[0].evaluate(probe, steps)?.number != 0;
                three[if is_true { 1 } else { 2 }].evaluate(probe, steps)
            }
            Self::Pick(index, items) => {
                let (index, mut picked) = (index.evaluate(probe, steps)?.number, None);
                for (at, item) in (0..).zip(items) {
                    picked = Some(item.evaluate(probe, steps)?).filter(|_| at == index).or(picked);
                }
                picked
            }
            Self::Bit(pair) => {
                let index = pair[0].index(probe, steps)?;
                pair[1].evaluate(probe, steps)?.slice(index, index + 1)
            }
            Self::Slice(three) => {
                let (low, high) = (three[0].index(probe, steps)?, three[1].index(probe, steps)?);
                three[2].evaluate(probe, steps)?.slice(low, high)
            }
            Self::Other(expr) => Small::of(&value::evaluate(probe, expr).ok()?),
        }
    }

    fn index(&mut self, probe: &mut Probe, steps: &mut u64) -> Option<u64> {
        u32::try_from(self.evaluate(probe, steps)?.number).ok().map(u64::from)
    }
}

/// Whether it is the same in every turn.
pub(super) fn is_constant(probe: &mut Probe, expr: &Expr) -> bool {
    let is_fixed = |name: Ident| probe.scope.variable(name.name).is_none() && !is_wire(probe, name);
    expr.every_name(&mut { is_fixed }) && !is_random(expr)
}

pub(in crate::testing) fn is_random(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Call(call) if call.function.name == RANDOM)
        || expr.parts().into_iter().any(is_random)
}

pub(in crate::testing) fn is_wire(probe: &mut Probe, name: Ident) -> bool {
    name.name != TRUE && name.name != FALSE && matches!(probe.constant(name), Ok(None))
}
