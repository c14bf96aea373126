//! Carrying out a test's steps.

use itertools::Itertools;
use relayc_compiler::path::Wires;
use relayc_compiler::value::{self, Context, Failure, Integer, Value};
use relayc_compiler::{Diagnostic, Fault};
use relayc_runtime::history::{Change, History};
use relayc_runtime::lasting::{Pace, Stop, Stopped};
use relayc_runtime::{Bus, Engine, Place, Switches};
use relayc_syntax::ast::{Assignment, Block, Expr, ExprKind, For, Step, StepKind, Table};

use super::batch::Batches;
use super::resolved::Resolved;
use super::{Replay, Set};
use crate::probe::{Probe, Scope, check_settable};
use crate::prove::temporal::{Monitor, Watcher};

/// More lines than this are not kept, as they are shown only when the test has ended.
const MOST_PRINTED: usize = 1_000_000;
/// More would not fit a command line.
const MOST_SETS: usize = 16;

pub(super) struct Runner<'a, 'p> {
    pub scope: Scope<'a>,
    pub engine: Box<dyn Engine>,
    pub history: History,
    /// The engine before tick 0, from which the ticks before a failure are run again.
    pub origin: Box<dyn Engine>,
    pub pace: &'a mut Pace<'p>,
    pub wait_limit: u64,
    pub printed: Vec<String>,
    pub replay: Option<Replay>,
    /// How many ticks had run at the last `set`.
    pub last_set: Option<u64>,
    pub watcher: Option<Watcher<'a>>,
    /// The wires of the spec or assumption that was broken.
    pub claimed: Option<Vec<(String, Wires)>>,
    pub resolved: Resolved,
    pub batches: Option<Batches>,
    pub switches: Switches,
}

pub(super) enum Halt {
    Fault(Fault),
    Interrupted,
}

pub(super) type Done<T = ()> = Result<T, Halt>;

impl<'a, 'p> Runner<'a, 'p> {
    pub fn new(
        scope: Scope<'a>,
        mut engine: Box<dyn Engine>,
        monitor: Option<&'a Monitor>,
        wait_limit: u64,
        pace: &'a mut Pace<'p>,
    ) -> Self {
        Self {
            history: History::new(scope.netlist.circuit(), engine.as_mut()),
            watcher: monitor.map(|it| Watcher::new(it, scope.netlist, engine.fork())),
            claimed: None,
            scope,
            origin: engine.fork(),
            engine,
            pace,
            wait_limit,
            printed: Vec::new(),
            replay: Some(Replay::default()),
            last_set: None,
            resolved: Resolved::default(),
            batches: None,
            switches: Switches::default(),
        }
    }

    /// After a fault, the variables stay as they were there.
    pub fn block(&mut self, block: &Block<Step>) -> Done {
        let outer = self.scope.variables.len();
        for step in &block.lines {
            let before = self.engine.ticks();
            self.scope.readings.clear();
            match self.step(step) {
                Err(Halt::Interrupted) => return Err(Halt::Interrupted),
                done => self.catch_up().and(done)?,
            }
            if self.engine.ticks() > before {
                self.scope.renew_steps();
            }
        }
        self.scope.variables.truncate(outer);
        Ok(())
    }

    pub fn probe(&mut self) -> Probe<'_, 'a> {
        self.scope.probe(Some(self.engine.as_mut()))
    }

    fn step(&mut self, &Step { ref kind, place }: &Step) -> Done {
        match kind {
            StepKind::Set(all) => all.iter().try_for_each(|it| self.set(&it.target, &it.value)),
            StepKind::Preset(all) => self.preset(all),
            StepKind::Tick(count) => {
                let ticks =
                    count.as_ref().map_or(Ok(1), |it| value::count(&mut self.probe(), it))?;
                Ok(self.pace.run(self.engine.as_mut(), ticks, Stop::Never).map(drop)?)
            }
            StepKind::Settle => self.settle(place),
            StepKind::Pulse(target) => self.pulse(target, place),
            StepKind::Until { condition, within } => self.until(condition, within.as_ref()),
            StepKind::Expect(conditions) => conditions.iter().try_for_each(|it| self.expect(it)),
            StepKind::Repeat { wires, patterns } => self.expect_patterns(wires, patterns, place),
            StepKind::Period { wires, period } => self.expect_period(wires, period, place),
            StepKind::Table(table) => self.table(table),
            StepKind::Let(binding) => {
                let value = self.evaluate(&binding.value)?;
                self.scope.variables.push((binding.name.name, value));
                Ok(())
            }
            StepKind::For(turns) => self.repeat(turns),
            StepKind::If(choice) => {
                for (condition, block) in &choice.branches {
                    if self.truth(condition)? {
                        return self.block(block);
                    }
                }
                choice.otherwise.as_ref().map_or(Ok(()), |block| self.block(block))
            }
            StepKind::Print(values) => self.print(values),
            StepKind::Error => unreachable!("a test with errors is not run"),
        }
    }

    fn set(&mut self, target: &Expr, value: &Expr) -> Done {
        let given = self.evaluate(value)?;
        if let Value::Integer(levels) | Value::Bits(levels, _) = &given
            && let Some(found) = self.settable(target, |width| levels.fits(width))
        {
            return self.switch(target, &found.bus, levels);
        }
        let (wires, levels) = self.probe().assign(target, &given, value.place)?;
        check_settable(self.scope.netlist, &wires.bus, target.place)?;
        self.switch(target, &wires.bus, &levels)
    }

    /// `target` is the last thing that was read.
    fn switch(&mut self, target: &Expr, bus: &Bus, levels: &Integer) -> Done {
        self.catch_up()?;
        let tick = self.engine.ticks();
        if self.replay.is_some()
            && let Some(mut replay) = self.replay.take()
            && let Some((path, _)) = self.scope.readings.last()
            && !matches!(target.kind, ExprKind::List(_))
            && levels.fits(256)
            && replay.sets.len() < MOST_SETS
        {
            replay.sets.push(Set { path: path.to_string(), value: levels.clone(), tick });
            self.replay = Some(replay);
        }
        if let Some(watcher) = &mut self.watcher {
            bus.iter().zip(levels.bits()).for_each(|(wire, on)| watcher.set(wire, on));
        }
        let turned = self.switches.set_bus(self.scope.netlist, bus, |bit| levels.word_at(bit));
        turned.iter().for_each(|&it| self.history.change(self.engine.as_mut(), Change::Set(it)));
        self.last_set = Some(tick);
        self.pace.wake();
        Ok(())
    }

    /// What a step says of a timed relay's state holds, wherever it names the coil.
    fn preset(&mut self, all: &[Assignment]) -> Done {
        let (netlist, mut presets) = (self.scope.netlist, Vec::new());
        for Assignment { target, value } in all {
            let (wires, levels) = self.probe().assignment(target, value)?;
            let segments = netlist.segments(&wires.bus);
            presets.retain(|&(earlier, _)| netlist.circuit().timed_of(earlier).is_some());
            presets.extend(segments.into_iter().zip(levels.bits()));
            for (segment, on) in netlist.circuit().with_armatures(&presets) {
                self.history.change(self.engine.as_mut(), Change::Preset(segment, on));
                self.watcher.iter_mut().for_each(|watcher| watcher.preset(segment, on));
            }
        }
        self.replay = None;
        self.pace.wake();
        Ok(())
    }

    fn pulse(&mut self, target: &Expr, place: Place) -> Done {
        let bus = &self.probe().wires(target)?.bus;
        check_settable(self.scope.netlist, bus, target.place)?;
        for levels in [Integer::ones(bus.width()), Integer::ZERO] {
            self.settle(place)?;
            self.switch(target, bus, &levels)?;
        }
        self.settle(place)
    }

    fn table(&mut self, Table { heading, rows }: &Table) -> Done {
        for row in &rows.lines {
            self.scope.readings.clear();
            for (target, value) in heading.inputs.iter().zip(&row.inputs) {
                if !value.is_blank() {
                    self.set(target, value)?;
                }
            }
            self.settle(row.place)?;
            for (output, wanted) in heading.outputs.iter().zip(&row.outputs) {
                if !wanted.is_blank() {
                    self.expect_cell(output, wanted)?;
                }
            }
        }
        Ok(())
    }

    fn repeat(&mut self, whole @ For { low, high, .. }: &For<Step>) -> Done {
        let add = |a: &Integer, b: &Integer| a.combine(b, i64::checked_add, |a, b| a + b);
        let mut turn = value::integer(&mut self.probe(), low)?;
        let end = value::integer(&mut self.probe(), high)?;
        // A loop that could never finish is refused at once.
        let turns = end.combine(&turn, i64::checked_sub, |a, b| a - b).max(Integer::ZERO);
        self.probe()
            .spend(turns.small().map_or(u64::MAX, |it| it as u64), low.place.to(high.place))?;
        self.resolved.loops += 1;
        if let Some((first, end)) = turn.small().zip(end.small()) {
            turn = self.hurry(whole, first, end)?.into();
        }
        while turn < end {
            self.turn(whole, turn.clone())?;
            turn = add(&turn, &Integer::ONE);
        }
        self.resolved.loops -= 1;
        Ok(())
    }

    pub fn turn(&mut self, For { variable, body, .. }: &For<Step>, turn: Integer) -> Done {
        self.scope.variables.push((variable.name, Value::Integer(turn)));
        self.block(body)?;
        self.scope.variables.pop();
        Ok(())
    }

    fn print(&mut self, values: &[Expr]) -> Done {
        let words = values.iter().map(|expr| match &expr.kind {
            ExprKind::Text(text) => Ok(text.value.clone()),
            _ => value::evaluate(&mut self.probe(), expr).map(|value| value.to_string()),
        });
        let line = words.process_results(|mut words| words.join(" "))?;
        match self.printed.len() {
            ..MOST_PRINTED => self.printed.push(line),
            MOST_PRINTED => self.printed.push(format!("(only {MOST_PRINTED} lines are shown)")),
            _ => {}
        }
        Ok(())
    }
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl From<Failure> for Halt {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Fault(fault) => Self::Fault(fault),
            Failure::Reported => unreachable!("a test with errors is not run"),
        }
    }
}

impl From<Stopped> for Halt {
    fn from(stopped: Stopped) -> Self {
        match stopped {
            Stopped::Interrupted => Self::Interrupted,
            Stopped::Undecided | Stopped::Hazard => {
                Self::Fault(Diagnostic::error("undecided", stopped.to_string()))
            }
        }
    }
}
