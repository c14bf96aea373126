//! `test` blocks. The compiler prepares them, and they then run without it, on any thread.

mod batch;
mod checks;
mod failure;
mod resolved;
mod steps;
mod waiting;
mod watching;

use std::fmt;
use std::sync::Arc;

use relayc_compiler::value::Integer;
use relayc_compiler::{Compiler, Constants, Fault, Limits, ModuleId, Reported};
use relayc_runtime::history::History;
use relayc_runtime::lasting::{self, Pace};
use relayc_runtime::{Chip, Engine, Netlist, Place, Segment};
use relayc_syntax::ast::{self, ClaimKind, ItemKind};
use rustc_hash::FxHashMap;

use crate::prove::temporal::{Monitor, is_standard};
pub use waiting::{does_not_hold_within, never_holds, undecided};

pub struct Test {
    pub title: String,
    /// Of the title.
    pub place: Place,
    /// The chip as the test names it.
    pub top: String,
    /// Tests of one chip share it.
    pub netlist: Arc<Netlist>,
    /// What the test may set, for [`EngineKind::start`](relayc_runtime::EngineKind::start).
    pub inputs: Vec<Segment>,
    /// If it has anything to watch.
    monitor: Option<Arc<Monitor>>,
    constants: Constants,
    limits: Limits,
    file: Arc<ast::File>,
    index: usize,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// For `random`.
    pub seed: u64,
    /// The ticks to wait for a circuit to settle or repeat, in place of [`lasting::wait_limit`].
    pub wait_limit: Option<u64>,
    /// Runs turns of loops in batches wherever it can, and not just where that is quicker.
    pub is_eager: bool,
}

#[derive(Debug)]
pub struct Report {
    pub verdict: Verdict,
    /// A line for each `print`.
    pub printed: Vec<String>,
    pub ticks: u64,
    /// The turns of loops that were run in batches.
    pub batched: u64,
}

#[derive(Debug)]
pub enum Verdict {
    Passed,
    /// With the inputs that led there, if they are few enough for a command line.
    Failed(Fault, Option<Replay>),
    Interrupted,
}

/// The options with which `relayc run` goes the way that a test went.
#[derive(Clone, Debug, Default)]
pub struct Replay {
    /// In the test's order.
    pub sets: Vec<Set>,
    pub watches: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Set {
    pub path: String,
    pub value: Integer,
    pub tick: u64,
}

/// As `--set` takes it, such as `a=200@40`.
impl fmt::Display for Set {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let from = if self.tick == 0 { String::new() } else { format!("@{}", self.tick) };
        write!(out, "{}={}{from}", self.path, self.value)
    }
}

impl Test {
    /// The tests of a file whose titles are `wanted`, but for those with errors, which are reported.
    pub fn all_in(
        compiler: &mut Compiler,
        module: ModuleId,
        wanted: impl Fn(&str) -> bool,
    ) -> Vec<Self> {
        let file = compiler.modules[module].syntax.clone();
        let (mut tests, mut netlists) = (Vec::new(), FxHashMap::default());
        for (index, item) in file.items.iter().enumerate() {
            let ItemKind::Test(test) = &item.kind else { continue };
            let plan = wanted(&test.title.value).then(|| compiler.plan_test(module, test));
            let Some(Ok(plan)) = plan else { continue };
            let netlist = netlists.entry(Arc::as_ptr(&plan.chip));
            let netlist = netlist.or_insert_with(|| watched_netlist(compiler, plan.chip));
            let Ok((netlist, monitor)) = netlist.clone() else { continue };
            let set = plan.inputs.iter().flat_map(|bus| netlist.segments(bus));
            tests.push(Self {
                title: test.title.value.clone(),
                place: test.title.place,
                top: compiler.session.sources.text(test.chip.place).to_owned(),
                inputs: set.collect(),
                netlist,
                monitor,
                constants: plan.constants,
                limits: compiler.session.limits,
                file: file.clone(),
                index,
            });
        }
        tests
    }

    /// `engine` runs this test's netlist, and stands before tick 0.
    pub fn run(&self, engine: Box<dyn Engine>, settings: Settings, pace: &mut Pace) -> Report {
        self.run_recorded(engine, settings, pace).0
    }

    /// The same. If it failed, the history has all that it did to the engine.
    pub fn run_recorded(
        &self,
        engine: Box<dyn Engine>,
        settings: Settings,
        pace: &mut Pace,
    ) -> (Report, History) {
        let has_batches = engine.takes_short_cuts() && self.monitor.is_none();
        self.attempt(engine, has_batches, settings, pace)
    }

    fn attempt(
        &self,
        engine: Box<dyn Engine>,
        has_batches: bool,
        settings: Settings,
        pace: &mut Pace,
    ) -> (Report, History) {
        let ItemKind::Test(test) = &self.file.items[self.index].kind else {
            unreachable!("it was made from one")
        };
        let wait_limit = settings.wait_limit.unwrap_or(lasting::wait_limit(self.netlist.circuit()));
        let scope =
            crate::probe::Scope::new(&self.netlist, &self.constants, self.limits, settings.seed);
        let mut runner =
            steps::Runner::new(scope, engine, self.monitor.as_deref(), wait_limit, pace);
        runner.batches = has_batches.then(|| batch::Batches::new(&self.netlist, settings.is_eager));
        let ran = runner.block(&test.body);
        let hazard = crate::hazard::of_last_tick(&self.netlist, runner.engine.as_mut());
        let batched = runner.batches.take().map_or(0, |batches| batches.turns_run);
        let verdict = match hazard.map_or(ran, |fault| Err(fault.into())) {
            Ok(()) => Verdict::Passed,
            Err(steps::Halt::Fault(_)) if batched > 0 => {
                let origin = runner.origin.fork();
                drop(runner);
                pace.wake();
                return self.attempt(origin, false, settings, pace);
            }
            Err(steps::Halt::Fault(fault)) => {
                let (fault, replay) = runner.explain(fault);
                Verdict::Failed(fault, replay)
            }
            Err(steps::Halt::Interrupted) => Verdict::Interrupted,
        };
        let steps::Runner { printed, engine, history, .. } = runner;
        (Report { verdict, printed, ticks: engine.ticks(), batched }, history)
    }
}

fn watched_netlist(
    compiler: &mut Compiler,
    chip: Arc<Chip>,
) -> Result<(Arc<Netlist>, Option<Arc<Monitor>>), Reported> {
    let netlist = compiler.netlist(chip)?;
    let own =
        compiler.claims(netlist.top_chip()).iter().filter(|it| it.kind != ClaimKind::Reachable);
    let own = Vec::from_iter(own.filter(|_| !is_standard(&netlist, netlist.top_chip())).cloned());
    let monitor = Monitor::with(compiler, &netlist, &own)
        .map_err(|fault| compiler.session.diagnostics.report(fault))?;
    Ok((Arc::new(netlist), (!monitor.checks.is_empty()).then(|| Arc::new(monitor))))
}
