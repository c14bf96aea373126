//! A chip's promises, with every name resolved.

use relayc_runtime::{Bus, Place};

use super::Elaborator;
use super::wires::Operand;
use crate::syntax::ast::{self, Expr, ExprKind, Operator};
use crate::value::{self, Context, Outcome, Value};

/// `spec equation after delay;`
#[derive(Clone, Debug)]
pub struct Spec {
    pub equation: Term,
    pub delay: u64,
    pub place: Place,
}

/// An expression over a chip's wires. It means what it would in a test's `expect`.
#[derive(Clone, Debug)]
pub enum Term {
    Constant(Value),
    Wires(Bus),
    /// Side by side, the first lowest.
    List(Vec<Term>),
    /// `base[index]`, where `base` is no plain wire or `index` is not constant. An array is a
    /// `List` of its rows.
    Index(Box<[Term; 2]>),
    /// `base[low..high]`, where `base` is no plain wire.
    Slice(Box<Term>, u64, Option<u64>),
    Any(Box<Term>),
    All(Box<Term>),
    Not(Box<Term>),
    Negate(Box<Term>),
    Chain(Box<Term>, Vec<(Operator, Term)>),
    Choice(Box<[Term; 3]>),
}

impl Elaborator<'_, '_> {
    pub(super) fn add_spec(&mut self, spec: &ast::Spec, place: Place) -> Outcome<()> {
        let (equation, delay) = (self.term(&spec.equation)?, value::count(self, &spec.delay)?);
        self.specs.push(Spec { equation, delay, place });
        Ok(())
    }

    fn term(&mut self, expr: &Expr) -> Outcome<Term> {
        /// A term takes memory, which the limit on parts does not cover.
        const STEPS_A_TERM: u64 = 8;
        self.spend(STEPS_A_TERM, expr.place)?;
        // What `!` makes of a plain integer depends on whether a truth value is wanted of it.
        let is_not = matches!(expr.without_parentheses().kind, ExprKind::Not(_));
        if self.is_fixed(expr) && !is_not {
            return value::evaluate(self, expr).map(Term::Constant);
        }
        Ok(match &expr.kind {
            _ if self.is_plain_path(expr) => match self.operand(expr)? {
                Operand::Constant(value) => Term::Constant(value),
                Operand::Wires(wires) => {
                    self.spend(
                        STEPS_A_TERM * u64::from(wires.shape.iter().rev().skip(1).product::<u32>()),
                        expr.place,
                    )?;
                    rows(&wires.bus, &wires.shape)
                }
            },
            ExprKind::Index(pair) => {
                Term::Index(Box::new([self.term(&pair[0])?, self.term(&pair[1])?]))
            }
            ExprKind::Slice(slice) => {
                let mut bound = |bound: &Option<Expr>| {
                    bound.as_ref().map(|it| value::count(self, it)).transpose()
                };
                let (low, high) = (bound(&slice.low)?.unwrap_or(0), bound(&slice.high)?);
                Term::Slice(Box::new(self.term(&slice.base)?), low, high)
            }
            ExprKind::List(list) => {
                Term::List(list.items.iter().map(|item| self.term(item)).collect::<Outcome<_>>()?)
            }
            ExprKind::Repeat(pair) => {
                let times = value::count(self, &pair[1])?;
                self.compiler.foresee(times.saturating_mul(STEPS_A_TERM), expr.place)?;
                Term::List((0..times).map(|_| self.term(&pair[0])).collect::<Outcome<_>>()?)
            }
            ExprKind::Call(call) => {
                let inner = Box::new(self.term(value::single_argument(call, expr.place)?)?);
                if call.function.name == "any" { Term::Any(inner) } else { Term::All(inner) }
            }
            ExprKind::Not(inner) => Term::Not(Box::new(self.term(inner)?)),
            ExprKind::Negate(inner) => Term::Negate(Box::new(self.term(inner)?)),
            ExprKind::Parenthesized(inner) => self.term(inner)?,
            ExprKind::Chain(chain) => {
                let first = Box::new(self.term(&chain.first)?);
                let rest = chain
                    .rest
                    .iter()
                    .map(|(operator, operand)| Ok((*operator, self.term(operand)?)));
                Term::Chain(first, rest.collect::<Outcome<_>>()?)
            }
            ExprKind::Choice(three) if self.is_fixed(&three[0]) => {
                let chosen = if value::truth(self, &three[0])? { &three[1] } else { &three[2] };
                self.term(chosen)?
            }
            ExprKind::Choice(three) => Term::Choice(Box::new([
                self.term(&three[0])?,
                self.term(&three[1])?,
                self.term(&three[2])?,
            ])),
            _ => Term::Constant(value::evaluate(self, expr)?),
        })
    }

    /// Unlike a circuit, a spec may index by wires, so the indices count too.
    fn is_fixed(&self, expr: &Expr) -> bool {
        let is_call = matches!(expr.kind, ExprKind::Call(_));
        self.is_constant(expr)
            && (is_call || expr.parts().into_iter().all(|part| self.is_fixed(part)))
    }

    fn is_plain_path(&self, expr: &Expr) -> bool {
        match (&expr.kind, &expr.parts()[..]) {
            (ExprKind::Name(_), _) => true,
            (
                ExprKind::Index(_) | ExprKind::Slice(_) | ExprKind::Field(_),
                [base, indices @ ..],
            ) => self.is_plain_path(base) && indices.iter().all(|index| self.is_fixed(index)),
            _ => false,
        }
    }
}

fn rows(bus: &Bus, shape: &[u32]) -> Term {
    let [count, row @ ..] = shape else { return Term::Wires(bus.clone()) };
    if row.is_empty() {
        return Term::Wires(bus.clone());
    }
    let width: u32 = row.iter().product();
    Term::List(
        (0..*count)
            .map(|index| rows(&bus.slice(index * width..(index + 1) * width), row))
            .collect(),
    )
}
