//! Running a chip's statements: loops, branches and assertions.

use std::ops::Range;

use relayc_syntax::ast::{Assert, Binding, Block, Expr, For, If, Statement, StatementKind};

use super::{Elaborator, declared_twice};
use crate::error;
use crate::value::{self, Context, Failure, Outcome, check_assertion};

/// A turn of a loop costs about as much as so many operations.
const STEPS_A_TURN: u64 = 4;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pass {
    Declare,
    Connect,
}

impl<'a> Elaborator<'a, '_> {
    pub(super) fn walk(&mut self, block: &'a Block<Statement>, pass: Pass) {
        for statement in &block.lines {
            if self.file.session.budget.exhausted {
                return;
            }
            if self.broken_statements.contains(&statement.place.start) {
                continue;
            }
            if let Err(failure) = self.run(statement, pass) {
                self.fail(failure);
                self.broken_statements.insert(statement.place.start);
                self.broken_names.extend(
                    statement.declared_names().map(|it| it.name).filter(|_| pass == Pass::Declare),
                );
                for inner in statement.blocks() {
                    self.broken_names.extend(self.outline.block(inner).declared.keys());
                }
                // What follows a false assertion would only fail in ways that it has explained.
                if let StatementKind::Assert(_) = statement.kind {
                    self.broken_statements.extend(block.lines.iter().map(|line| line.place.start));
                    self.broken_names.extend(self.outline.block(block).declared.keys());
                }
            }
        }
    }

    fn run(&mut self, statement: &'a Statement, pass: Pass) -> Outcome<()> {
        let place = statement.place;
        self.spend(1, place)?;
        let is_needed = |block| pass == Pass::Connect || self.outline.block(block).declares;
        match (&statement.kind, pass) {
            (StatementKind::For(turns), _) if is_needed(&turns.body) => self.run_loop(turns, pass),
            (StatementKind::If(choice), _) if choice.blocks().any(is_needed) => {
                self.run_branch(choice, pass)
            }
            (StatementKind::Assert(assert), _) => self.run_assertion(assert, pass),
            (StatementKind::Declare(wires), Pass::Declare) => {
                for wire in wires {
                    let declared = self.declare_wires(wire);
                    self.settle_declaration(wire.name.name, declared);
                }
                Ok(())
            }
            (StatementKind::Declare(wires), Pass::Connect) => {
                wires.iter().try_for_each(|wire| self.add_actuator(wire))
            }
            (StatementKind::Clock(clock), Pass::Declare) => self.declare_clock(clock, place),
            (StatementKind::Alias(alias), Pass::Declare) => self.postpone_alias(alias),
            (StatementKind::Instance(instance), Pass::Declare) => {
                self.declare_instance(instance, place)
            }
            (StatementKind::Instance(instance), Pass::Connect) => {
                self.connect_instance(instance, place)
            }
            (StatementKind::Const(constant), Pass::Connect) => self.check_constant(constant),
            (StatementKind::Links(links), Pass::Connect) => self.connect_links(links),
            (StatementKind::Assign(assignment), Pass::Connect) => self.assign(assignment, place),
            (StatementKind::Preset(presets), Pass::Connect) => {
                presets.iter().try_for_each(|it| self.preset(it))
            }
            (StatementKind::Spec(spec), Pass::Connect) => self.add_spec(spec, place),
            (StatementKind::Claim(kind, condition), Pass::Connect) => {
                self.add_claim(*kind, condition, place)
            }
            (StatementKind::Error, _) => Err(Failure::Reported),
            _ => Ok(()),
        }
    }

    fn run_loop(&mut self, turns: &'a For<Statement>, pass: Pass) -> Outcome<()> {
        let (range, heading) = (self.range(turns)?, turns.low.place.to(turns.high.place));
        let least = self.least_turns(turns, &range);
        self.file.session.foresee(least, heading)?;
        let block = self.outline.block(&turns.body);
        for value in range {
            self.spend(STEPS_A_TURN, heading)?;
            let scope = self.scope.inner(block, Some(value));
            self.within(scope, |this| this.walk(&turns.body, pass));
            if self.file.session.budget.exhausted {
                break;
            }
        }
        Ok(())
    }

    /// How many turns a nest of loops makes at least, as far as their bounds are known outside it.
    fn least_turns(&mut self, turns: &For<Statement>, range: &Range<i64>) -> u64 {
        /// A shorter loop does no harm before the loops inside it are looked at in their turn.
        const LONG: u64 = 16;
        let own = if range.is_empty() { 0 } else { range.end.abs_diff(range.start) };
        let mut most = 1;
        for statement in turns.body.lines.iter().filter(|_| own >= LONG) {
            if let StatementKind::For(inner) = &statement.kind
                && [&inner.low, &inner.high].into_iter().all(|bound| self.is_known_now(bound))
                && let Ok(range) = self.range(inner)
            {
                most = most.max(self.least_turns(inner, &range));
            }
        }
        own.saturating_mul(most)
    }

    /// Whether a bound further in needs neither a wire nor a local of a block that has yet to run.
    fn is_known_now(&self, bound: &Expr) -> bool {
        bound.every_name(&mut |name| match self.outline.locals.find(name) {
            Some(local) => self.scope.holding(local).is_some(),
            None => self.is_constant_name(name),
        })
    }

    fn range(&mut self, turns: &For<Statement>) -> Outcome<Range<i64>> {
        let mut bound = |expr: &Expr| -> Outcome<i64> {
            let bound = value::integer(self, expr)?;
            bound.small().ok_or_else(|| {
                error!("loop_bound", "the bounds of a loop must fit in 64 bits")
                    .label(expr.place, format!("this is {bound}"))
                    .into()
            })
        };
        Ok(bound(&turns.low)?..bound(&turns.high)?)
    }

    fn run_branch(&mut self, choice: &'a If<Statement>, pass: Pass) -> Outcome<()> {
        let mut chosen = choice.otherwise.as_ref();
        for (condition, block) in &choice.branches {
            if value::truth(self, condition)? {
                chosen = Some(block);
                break;
            }
        }
        if let Some(block) = chosen {
            let scope = self.scope.inner(self.outline.block(block), None);
            self.within(scope, |this| this.walk(block, pass));
        }
        Ok(())
    }

    /// An assertion guards the declarations after it, unless it asks about wires, which may be among them.
    fn run_assertion(&mut self, assert: &Assert, pass: Pass) -> Outcome<()> {
        let is_early = assert.condition.every_name(&mut |name| self.is_constant_name(name));
        if pass == Pass::Connect || is_early { check_assertion(self, assert) } else { Ok(()) }
    }

    /// A constant is worked out when it is needed, so one that nothing needs would hide its errors.
    fn check_constant(&mut self, constant: &Binding) -> Outcome<()> {
        match self.outline.locals.declaration(constant.name) {
            Some(first) if first != constant.name.place => {
                Err(declared_twice(constant.name, first).into())
            }
            _ => self.constant(constant.name).map(drop),
        }
    }
}
