//! Expressions in a test's loops, with their names looked up once, on [small](Small) values.
//!
//! This is only a short cut. Where a value is not small or anything is wrong, it gives no answer and
//! leaves no trace, and the one evaluator takes the expression from its start. A variable keeps its
//! place in the scope from turn to turn, as the same steps declare those before it.

use relayc_compiler::value::{self, Context, Outcome, Small, Value};
use relayc_runtime::Segment;
use relayc_syntax::ast::{Expr, ExprKind, Ident, Operator};
use relayc_syntax::vocabulary::{FALSE, RANDOM, TRUE};

use super::steps::Runner;
use crate::probe::Probe;

/// The most bits that a small value is sure to hold.
const WIDEST: u32 = i64::BITS - 1;

pub(super) enum Resolved {
    Constant(Small),
    Variable(usize),
    Wires(Box<[Segment]>),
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
    Other(Box<Expr>),
}

impl Runner<'_, '_> {
    /// As [`value::evaluate`].
    #[inline]
    pub(super) fn evaluate(&mut self, expr: &Expr) -> Outcome<Value> {
        match self.quickly(expr, Resolved::value, |_| true) {
            Some(small) => Ok(small.into()),
            None => value::evaluate(&mut self.probe(), expr),
        }
    }

    /// As [`value::truth`].
    pub(super) fn truth(&mut self, expr: &Expr) -> Outcome<bool> {
        match self.quickly(expr, Resolved::truth, |_| true) {
            Some(small) => Ok(small.number != 0),
            None => value::truth(&mut self.probe(), expr),
        }
    }

    /// If not, it is as if nothing had been evaluated.
    pub(super) fn surely_holds(&mut self, expr: &Expr) -> bool {
        self.quickly(expr, Resolved::truth, |small| small.number != 0).is_some()
    }

    /// An expression that once has no answer that `is_wanted` is not tried again.
    #[inline]
    fn quickly(
        &mut self,
        expr: &Expr,
        resolve: fn(&mut Probe, &Expr) -> Resolved,
        is_wanted: impl Fn(&Small) -> bool,
    ) -> Option<Small> {
        if self.loops == 0 {
            return None;
        }
        let start = self.scope.progress.clone();
        let probe = &mut self.scope.probe(Some(self.engine.as_mut()));
        let resolved = self.resolved.entry(expr.place).or_insert_with(|| {
            let resolved = resolve(probe, expr);
            probe.scope.progress = start.clone();
            Some(resolved).filter(|it| !matches!(it, Resolved::Other(_)))
        });
        let mut steps = 0;
        let small = resolved.as_ref()?.evaluate(probe, &mut steps).filter(is_wanted);
        if small.is_none() || probe.spend(steps, expr.place).is_err() {
            (*resolved, probe.scope.progress) = (None, start);
            return None;
        }
        small
    }
}

impl Resolved {
    /// As for [`value::evaluate`].
    fn value(probe: &mut Probe, expr: &Expr) -> Self {
        Self::known(probe, expr).unwrap_or_else(|| Self::Other(expr.clone().into()))
    }

    /// As for [`value::truth`].
    fn truth(probe: &mut Probe, expr: &Expr) -> Self {
        let ExprKind::Not(inner) = &expr.without_parentheses().kind else {
            return Self::value(probe, expr);
        };
        let is_zero = (Operator::Equal, Self::Constant(Small::bit(false)));
        Self::Chain(Self::truth(probe, inner).into(), [is_zero].into())
    }

    fn known(probe: &mut Probe, expr: &Expr) -> Option<Self> {
        Some(match &expr.kind {
            _ if is_constant(probe, expr) => {
                Self::Constant(Small::of(&value::evaluate(probe, expr).ok()?)?)
            }
            ExprKind::Name(name) if let Some(place) = probe.scope.variable(*name) => {
                Self::Variable(place)
            }
            _ if is_fixed_path(probe, expr) => {
                let wires = probe.wires(expr).ok()?;
                let is_small = wires.shape.len() < 2 && (1..=WIDEST).contains(&wires.bus.width());
                is_small.then(|| Self::Wires(probe.scope.netlist.segments(&wires.bus).into()))?
            }
            ExprKind::Call(call) if call.function.name == RANDOM => {
                let [bits] = &call.arguments[..] else { return None };
                let Self::Constant(bits) = Self::known(probe, bits)? else { return None };
                Self::Random(u32::try_from(bits.number).ok().filter(|&bits| bits <= WIDEST)?)
            }
            ExprKind::Parenthesized(inner) => Self::value(probe, inner),
            ExprKind::Not(inner) => Self::Not(Self::value(probe, inner).into()),
            ExprKind::Chain(chain) => match chain.first_operator() {
                operator @ (Operator::LogicalAnd | Operator::LogicalOr) => Self::Logic {
                    is_any: operator == Operator::LogicalOr,
                    operands: chain.operands().map(|it| Self::truth(probe, it)).collect(),
                },
                _ => Self::Chain(
                    Self::value(probe, &chain.first).into(),
                    chain
                        .rest
                        .iter()
                        .map(|(operator, it)| (*operator, Self::value(probe, it)))
                        .collect(),
                ),
            },
            ExprKind::Choice(three) => {
                let [test, yes, no] = &**three;
                Self::Choice(
                    [Self::truth(probe, test), Self::value(probe, yes), Self::value(probe, no)]
                        .into(),
                )
            }
            ExprKind::Index(pair) if let ExprKind::List(list) = &pair[0].kind => Self::Pick(
                Self::value(probe, &pair[1]).into(),
                list.items.iter().map(|item| Self::value(probe, item)).collect(),
            ),
            _ => return None,
        })
    }

    /// It counts its `steps`. Most are a leaf, and those are spared a call.
    #[inline(always)]
    fn evaluate(&self, probe: &mut Probe, steps: &mut u64) -> Option<Small> {
        *steps += 1;
        match *self {
            Self::Constant(small) => Some(small),
            Self::Variable(place) => Small::of(&probe.scope.variables[place].1),
            _ => self.compound(probe, steps),
        }
    }

    fn compound(&self, probe: &mut Probe, steps: &mut u64) -> Option<Small> {
        match self {
            Self::Constant(_) | Self::Variable(_) => unreachable!("`evaluate` takes those"),
            Self::Wires(segments) => {
                let number = probe.engine.as_deref_mut()?.word(segments) as i64;
                Some(Small { number, width: Some(segments.len() as u32) })
            }
            Self::Random(bits) => {
                Some(Small { number: probe.scope.random(*bits).small()?, width: None })
            }
            Self::Not(inner) => {
                let small = inner.evaluate(probe, steps)?;
                let ones = small
                    .width
                    .map_or(Some(-1), |width| i64::MAX.checked_shr(WIDEST.checked_sub(width)?))?;
                small.apply(Operator::Xor, Small { number: ones, ..small })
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
                Some(Small::bit(!is_any))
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
            Self::Other(expr) => Small::of(&value::evaluate(probe, expr).ok()?),
        }
    }
}

/// Whether it is the same in every turn.
fn is_constant(probe: &mut Probe, expr: &Expr) -> bool {
    match (expr.name(), &expr.kind) {
        (Some(name), _) => probe.scope.variable(name.name).is_none() && !is_wire(probe, name),
        (_, ExprKind::Call(call)) if call.function.name == RANDOM => false,
        _ => expr.parts().into_iter().all(|part| is_constant(probe, part)),
    }
}

/// Whether it names the same wires in every turn, if any.
fn is_fixed_path(probe: &mut Probe, expr: &Expr) -> bool {
    match expr.base() {
        Some(base) => {
            is_fixed_path(probe, base) && expr.parts()[1..].iter().all(|it| is_constant(probe, it))
        }
        None => expr.name().is_some_and(|name| is_wire(probe, name)),
    }
}

fn is_wire(probe: &mut Probe, name: Ident) -> bool {
    name.name != TRUE && name.name != FALSE && matches!(probe.constant(name), Ok(None))
}
