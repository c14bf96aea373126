//! Expressions in a test's loops, with their names looked up once, on [small](Small) values.
//!
//! This is only a short cut. Where a value is not small or anything is wrong, it gives no answer and
//! draws no random number, and the one evaluator takes the expression from its start. A variable keeps
//! its place in the scope from turn to turn, as the same steps declare those before it.

mod path;
mod tree;

use std::rc::Rc;

use relayc_compiler::value::{self, Context, Outcome, Small, Value};
use relayc_runtime::Place;
use relayc_syntax::ast::Expr;
use rustc_hash::FxHashMap;

use super::steps::Runner;
use crate::probe::Probe;
use path::{Found, ResolvedPath};
use tree::Tree;
pub(super) use tree::{is_random, is_wire};

/// Each by the place of its expression. One that has once had no answer is not tried again.
#[derive(Default)]
pub(super) struct Resolved {
    /// How many loops the step is in. Outside them, resolving would not pay.
    pub loops: u32,
    values: Cache<Tree>,
    targets: Cache<ResolvedPath>,
}

/// With each, whether it may draw a random number.
type Cache<T> = FxHashMap<Place, Option<(T, bool)>>;

impl Runner<'_, '_> {
    /// As [`value::evaluate`].
    #[inline(always)]
    pub(super) fn evaluate(&mut self, expr: &Expr) -> Outcome<Value> {
        match self.quickly(expr, Tree::value, |_| true) {
            Some(small) => Ok(small.into()),
            None => value::evaluate(&mut self.probe(), expr),
        }
    }

    /// As [`value::truth`].
    pub(super) fn truth(&mut self, expr: &Expr) -> Outcome<bool> {
        match self.quickly(expr, Tree::truth, |_| true) {
            Some(small) => Ok(small.number != 0),
            None => value::truth(&mut self.probe(), expr),
        }
    }

    /// If not, it is as if nothing had been evaluated.
    pub(super) fn surely_holds(&mut self, expr: &Expr) -> bool {
        self.quickly(expr, Tree::truth, |small| small.number != 0).is_some()
    }

    /// The wires of `target`, if they can be set and `fit`. A replay needs their path as well.
    #[inline]
    pub(super) fn settable(
        &mut self,
        target: &Expr,
        fit: impl Fn(u32) -> bool,
    ) -> Option<Rc<Found>> {
        (self.resolved.loops > 0 && self.replay.is_none()).then_some(())?;
        let probe = &mut self.scope.probe(Some(self.engine.as_mut()));
        attempt(
            &mut self.resolved.targets,
            probe,
            target,
            ResolvedPath::new,
            |path, probe, steps| {
                path.find(probe, steps).filter(|it| it.is_settable && fit(it.bus.width())).cloned()
            },
        )
    }

    #[inline(always)]
    fn quickly(
        &mut self,
        expr: &Expr,
        resolve: fn(&mut Probe, &Expr) -> Option<Tree>,
        is_wanted: impl Fn(&Small) -> bool,
    ) -> Option<Small> {
        (self.resolved.loops > 0).then_some(())?;
        let probe = &mut self.scope.probe(Some(self.engine.as_mut()));
        let resolve = |probe: &mut Probe, expr: &Expr| {
            resolve(probe, expr).filter(|it| !matches!(it, Tree::Other(_)))
        };
        attempt(&mut self.resolved.values, probe, expr, resolve, |tree, probe, steps| {
            tree.evaluate(probe, steps).filter(is_wanted)
        })
    }
}

/// `evaluate` counts its steps.
#[inline(always)]
fn attempt<T, Answer>(
    cache: &mut Cache<T>,
    probe: &mut Probe,
    expr: &Expr,
    resolve: impl FnOnce(&mut Probe, &Expr) -> Option<T>,
    evaluate: impl FnOnce(&mut T, &mut Probe, &mut u64) -> Option<Answer>,
) -> Option<Answer> {
    let entry = cache.entry(expr.place).or_insert_with(|| {
        let start = probe.scope.progress.clone();
        let resolved = resolve(probe, expr);
        probe.scope.progress = start;
        Some((resolved?, is_random(expr)))
    });
    let (resolved, is_random) = entry.as_mut()?;
    let (start, mut steps) = (is_random.then(|| probe.scope.progress.clone()), 0);
    let answer = evaluate(resolved, probe, &mut steps);
    if answer.is_none() || probe.spend(steps, expr.place).is_err() {
        *entry = None;
        start.into_iter().for_each(|start| probe.scope.progress = start);
        return None;
    }
    answer
}
