//! Running the `test` blocks of a file, for other programs and for `relayc test`.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::{Arc, Mutex, mpsc};

use itertools::Itertools;
use rayon::prelude::*;
use relayc_compiler::{Diagnostic, Fault};
use relayc_runtime::lasting::Pace;
use relayc_runtime::{Engine, EngineKind, Segment};
use relayc_verify::testing::{Report, Settings, Test, Verdict};

use crate::disk::Disk;
use crate::{Error, Result, lock};

/// Enough for blocks and expressions that are nested to their limit.
pub(crate) const STACK: usize = 16 << 20;

/// How one `test` block went.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TestResult {
    pub title: String,
    /// How many ticks it ran.
    pub ticks: u64,
    /// A line for each `print`.
    pub printed: Vec<String>,
    /// Why it failed, if it did.
    pub outcome: Result,
}

/// Runs the tests of a `.relay` or `.dig` file on all cores, and gives their results in the order
/// written. A test that fails is a result: the error is for a file that does not compile.
pub fn run_tests(path: impl AsRef<Path>) -> Result<Vec<TestResult>> {
    run_tests_on(&Disk::default(), path.as_ref())
}

/// The same for `text`, as if it were the file `name`.
pub fn run_tests_in_text(name: impl AsRef<Path>, text: &str) -> Result<Vec<TestResult>> {
    run_tests_on(&Disk::with_text(name.as_ref(), text), name.as_ref())
}

fn run_tests_on(disk: &Disk, path: &Path) -> Result<Vec<TestResult>> {
    let mut compiler = disk.compiler();
    let tests = compiler.open(path).map(|module| Test::all_in(&mut compiler, module, |_| true));
    let sound = tests.ok().filter(|_| compiler.session.diagnostics.error_count() == 0);
    let tests = sound.ok_or_else(|| Error::of(&compiler.session))?;
    let error = |fault| Error::of_fault(fault, &compiler.session.sources);
    let start = |test: &Test, inputs: &_| {
        Mutex::new(EngineKind::Fast.start(test.netlist.circuit(), inputs))
    };
    let run = |test: &Test, engine: &Mutex<Box<dyn Engine>>| {
        let engine = lock(engine).fork();
        test.run(engine, Settings::default(), &mut Pace::default())
    };
    let mut results = Vec::new();
    let take = |index: usize, Report { verdict, printed, ticks, .. }| {
        let outcome =
            if let Verdict::Failed(fault, _) = verdict { Err(error(fault)) } else { Ok(()) };
        results.push(TestResult { title: tests[index].title.clone(), ticks, printed, outcome });
        Ok(())
    };
    run_all(&tests, start, run, || false, take).map_err(error).map(|()| results)
}

/// Runs `tests` on all cores, and lets `take` have each one's index and result, in order. The tests
/// of one netlist share what `prepare` makes of the first, and of the inputs of all. No further test
/// begins once `is_stopped`.
pub(crate) fn run_all<Shared: Sync, Ran: Send, E: From<Fault>>(
    tests: &[Test],
    prepare: impl Fn(&Test, &[Segment]) -> Shared,
    run: impl Fn(&Test, &Shared) -> Ran + Sync,
    is_stopped: fn() -> bool,
    mut take: impl FnMut(usize, Ran) -> Result<(), E>,
) -> Result<(), E> {
    let key = |test: &Test| Arc::as_ptr(&test.netlist).addr();
    let mut shared = HashMap::new();
    for (key, tests) in tests.iter().into_group_map_by(|test| key(test)) {
        let inputs = tests.iter().flat_map(|test| &test.inputs).copied().collect_vec();
        shared.insert(key, prepare(tests[0], &inputs));
    }
    let (sender, reports) = mpsc::channel();
    let run_one = |sender: &mut mpsc::Sender<_>, (index, test)| {
        sender.send((index, run(test, &shared[&key(test)]))).ok().filter(|()| !is_stopped())
    };
    workers()?.in_place_scope(|workers| {
        workers.spawn(|_| {
            _ = tests.iter().enumerate().par_bridge().try_for_each_with(sender, run_one)
        });
        let (mut early, mut next) = (BTreeMap::new(), 0);
        for (index, report) in reports {
            early.insert(index, report);
            while let Some(report) = early.remove(&next) {
                take(next, report)?;
                next += 1;
            }
        }
        Ok(())
    })
}

/// A thread for each core.
pub(crate) fn workers() -> Result<rayon::ThreadPool, Fault> {
    let workers = rayon::ThreadPoolBuilder::new().stack_size(STACK).build();
    workers.map_err(|error| Diagnostic::error("input_output", error.to_string()))
}
