//! Resolving the names in specs and assumptions.

use std::sync::Arc;

use relayc_runtime::{Bus, Place, SignalKind};
use relayc_syntax::ast::{self, Call, ClaimKind, Expr, ExprKind};
use relayc_syntax::vocabulary::{SPEC_FUNCTIONS, is_reduction};

use super::Elaborator;
use super::wires::Operand;
use crate::value::{self, Context, Outcome, Value};
use crate::{Aspect, Claim, Diagnostic, Reading, Spec, Term, error};

/// A term takes memory, which the limit on parts does not cover.
const STEPS_A_TERM: u64 = 8;

/// How the wires of an expression are read.
#[derive(Clone, Copy)]
struct View {
    /// What the calls around it ask of them.
    aspect: Aspect,
    /// `None` in a spec with `after`.
    claim: Option<ClaimKind>,
}

impl Elaborator<'_, '_> {
    pub(super) fn add_spec(&mut self, spec: &ast::Spec, place: Place) -> Outcome<()> {
        const NOW: View = View { aspect: Aspect::NOW, claim: None };
        let (equation, delay) = (self.term(&spec.equation, NOW)?, value::count(self, &spec.delay)?);
        let premise = spec.premise.as_ref().map(|premise| self.term(premise, NOW)).transpose()?;
        let built = Spec { equation, delay, premise, place };
        if built.reach() > delay {
            let message = "this spec looks back to before the inputs were steady";
            return Err(Diagnostic::error("past_too_far", message)
                .label(spec.delay.place, format!("this is {delay}"))
                .help(format!(
                    "make it at least {}, as far as `past` and `held` look",
                    built.reach()
                ))
                .into());
        }
        self.specs.push(built);
        Ok(())
    }

    pub(super) fn add_claim(
        &mut self,
        kind: ClaimKind,
        condition: &Expr,
        place: Place,
    ) -> Outcome<()> {
        let condition = self.term(condition, View { aspect: Aspect::NOW, claim: Some(kind) })?;
        self.claims.push(Arc::new(Claim { kind, condition, place }));
        Ok(())
    }

    /// A spec with `after` starts from any state, so only what is assumed of the present bears on it.
    pub(super) fn assume_in_specs(&mut self) {
        let assumed = self
            .claims
            .iter()
            .filter(|it| it.kind == ClaimKind::Assume && it.condition.is_of_the_present());
        for spec in &mut self.specs {
            let mut premises = spec
                .premise
                .take()
                .into_iter()
                .chain(assumed.clone().map(|it| it.condition.clone()));
            spec.premise = premises.next().map(|first| first.and_all(premises));
        }
    }

    fn term(&mut self, expr: &Expr, view: View) -> Outcome<Term> {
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
                    if matches!(view.aspect, Aspect::Driven { .. }) {
                        self.check_drivable(&wires.bus, expr.place)?;
                    }
                    rows(&wires.bus, &wires.shape, view.aspect)
                }
            },
            ExprKind::Index(pair) => {
                Term::Index(Box::new([self.term(&pair[0], view)?, self.term(&pair[1], view)?]))
            }
            ExprKind::Slice(slice) => {
                let mut bound = |bound: &Option<Expr>| {
                    bound.as_ref().map(|it| value::count(self, it)).transpose()
                };
                let (low, high) = (bound(&slice.low)?.unwrap_or(0), bound(&slice.high)?);
                Term::Slice(Box::new(self.term(&slice.base, view)?), low, high)
            }
            ExprKind::List(list) => Term::List(
                list.items.iter().map(|item| self.term(item, view)).collect::<Outcome<_>>()?,
            ),
            ExprKind::Repeat(pair) => {
                let times = value::count(self, &pair[1])?;
                self.file.session.foresee(times.saturating_mul(STEPS_A_TERM), expr.place)?;
                Term::List((0..times).map(|_| self.term(&pair[0], view)).collect::<Outcome<_>>()?)
            }
            ExprKind::Call(call) => self.call_term(call, expr.place, view)?,
            ExprKind::Not(inner) => Term::Not(Box::new(self.term(inner, view)?)),
            ExprKind::Negate(inner) => Term::Negate(Box::new(self.term(inner, view)?)),
            ExprKind::Parenthesized(inner) => self.term(inner, view)?,
            ExprKind::Chain(chain) => {
                let first = Box::new(self.term(&chain.first, view)?);
                let rest = chain
                    .rest
                    .iter()
                    .map(|(operator, operand)| Ok((*operator, self.term(operand, view)?)));
                Term::Chain(first, rest.collect::<Outcome<_>>()?)
            }
            ExprKind::Choice(three) if self.is_fixed(&three[0]) => {
                let chosen = if value::truth(self, &three[0])? { &three[1] } else { &three[2] };
                self.term(chosen, view)?
            }
            ExprKind::Choice(three) => Term::Choice(Box::new([
                self.term(&three[0], view)?,
                self.term(&three[1], view)?,
                self.term(&three[2], view)?,
            ])),
            _ => Term::Constant(value::evaluate(self, expr)?),
        })
    }

    fn call_term(&mut self, call: &Call, place: Place, view: View) -> Outcome<Term> {
        let ago = view.aspect.ago();
        let earlier =
            |ticks: u64| View { aspect: view.aspect.at(ago.saturating_add(ticks)), ..view };
        match (call.function.name.as_str(), &call.arguments[..]) {
            ("driven", [_]) if view.claim == Some(ClaimKind::Assume) => {
                Err(error!("driven_in_assumption", "an assumption cannot use `driven`")
                    .label(place, "where the chip is used, a wire is just powered or not")
                    .help("name the port itself")
                    .into())
            }
            ("driven", [ports]) => {
                self.term(ports, View { aspect: Aspect::Driven { ago }, ..view })
            }
            ("past", [value, ticks]) => {
                let ticks = value::count(self, ticks)?;
                self.term(value, earlier(ticks))
            }
            ("held", [condition, ticks]) => {
                let ticks = value::count(self, ticks)?;
                if view.claim.is_some() {
                    let condition =
                        self.term(condition, View { aspect: view.aspect.at(0), ..view })?;
                    return Ok(Term::Held { condition: Box::new(condition), ticks, ago });
                }
                self.file.session.foresee(ticks.saturating_mul(STEPS_A_TERM), place)?;
                let each = (0..ticks).map(|ticks| self.term(condition, earlier(ticks)));
                Ok(Term::Constant(Value::bit(true)).and_all(each.collect::<Outcome<Vec<_>>>()?))
            }
            (name @ ("driven" | "held" | "past"), given) => {
                Err(error!("argument_count", "`{name}` has other arguments")
                    .label(place, format!("this has {}", given.len()))
                    .help("write `driven(PORT)`, `past(VALUE, TICKS)` or `held(CONDITION, TICKS)`")
                    .into())
            }
            (name, _) => {
                let inner = Box::new(self.term(value::single_argument(call, place)?, view)?);
                Ok(if name == "any" { Term::Any(inner) } else { Term::All(inner) })
            }
        }
    }

    fn check_drivable(&self, bus: &Bus, place: Place) -> Outcome<()> {
        let ports = self.builder.chip().ports().filter(|(_, port)| port.kind != SignalKind::Out);
        let ports: Vec<_> = ports.map(|(_, port)| &port.wires).collect();
        if bus.iter().all(|wire| ports.iter().any(|port| port.position(wire).is_some())) {
            return Ok(());
        }
        Err(error!("not_drivable", "`driven` takes this chip's `in` and `inout` ports")
            .label(place, "nothing outside feeds this in a proof")
            .help("if others may feed it, declare it as an `inout` port")
            .into())
    }

    /// Unlike a circuit, a spec may index by wires, so the indices count too.
    fn is_fixed(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Call(call) if !is_reduction(&call.function.name) => {
                !SPEC_FUNCTIONS.contains(&call.function.name.as_str())
            }
            _ => self.is_constant(expr) && expr.parts().into_iter().all(|part| self.is_fixed(part)),
        }
    }

    fn is_plain_path(&self, expr: &Expr) -> bool {
        let Some(base) = expr.base() else { return expr.name().is_some() };
        self.is_plain_path(base) && expr.parts()[1..].iter().all(|index| self.is_fixed(index))
    }
}

fn rows(bus: &Bus, shape: &[u32], aspect: Aspect) -> Term {
    match shape {
        [count, row @ ..] if !row.is_empty() => {
            let width: u32 = row.iter().product();
            let slices = (0..*count).map(|index| bus.slice(index * width..(index + 1) * width));
            Term::List(slices.map(|slice| rows(&slice, row, aspect)).collect())
        }
        _ => Term::Wires(Reading { bus: bus.clone(), aspect }),
    }
}
