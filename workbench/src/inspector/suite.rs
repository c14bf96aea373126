//! The tests of a file. They run one after another, beside the circuit where the host has threads.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};

use itertools::Itertools;
use relayc_compiler::{Compiler, ModuleId, has_ending, is_source};
use relayc_exchange::Synthesizer;
use relayc_runtime::Size;
use relayc_runtime::history::Change;
use relayc_runtime::lasting::Pace;
use relayc_simulation::Report;
use relayc_syntax::ast::ItemKind;
use relayc_verify::testing::{Settings, Test, Verdict};

use super::protocol::{self, TestState};
use super::sources::location;
use crate::Host;
use crate::machine::Setup;

/// Of a longer print, only the end is shown.
const MOST_LINES: usize = 200;

#[derive(Default)]
pub struct Suite {
    pub shown: Vec<Rc<protocol::Test>>,
    /// For each of them, if it has failed.
    pub failures: Vec<Option<Failure>>,
    /// The chips of the file that need no arguments, and then those that its tests name.
    pub chips: Vec<String>,
    running: Option<Running>,
    /// The page has yet to hear that they wait. In a browser, it hears nothing while one runs.
    is_news: bool,
}

/// All that it takes to go through a failed test again.
pub struct Failure {
    pub top: String,
    pub size: Size,
    pub changes: Vec<(u64, Change)>,
    pub ticks: u64,
    pub watches: Vec<String>,
}

struct Running {
    test: usize,
    ending: Receiver<Ending>,
    is_wanted: Arc<AtomicBool>,
}

struct Ending {
    state: TestState,
    ticks: u64,
    text: String,
    failure: Option<Failure>,
}

impl Suite {
    /// It builds no chip.
    pub fn read(setup: &Setup, files: &dyn Synthesizer) -> Self {
        let (mut compiler, mut suite) = (setup.compiler(files), Self::default());
        let Some(module) = open(setup, &mut compiler) else { return suite };
        let (module, sources) = (&compiler.modules[module], &compiler.session.sources);
        let mut tested = Vec::new();
        for item in &module.syntax.items {
            match &item.kind {
                ItemKind::Chip(chip) if chip.parameters.is_empty() => {
                    suite.chips.push(chip.name.name.to_string())
                }
                ItemKind::Test(test) => {
                    let (title, at) =
                        (test.title.value.clone(), location(sources, test.title.place));
                    let (state, text) = (TestState::Idle, String::new());
                    suite.shown.push(Rc::new(protocol::Test {
                        title,
                        at,
                        state,
                        ticks: 0,
                        text,
                        can_replay: false,
                    }));
                    suite.failures.push(None);
                    tested.push(sources.text(test.chip.place).to_owned());
                }
                _ => {}
            }
        }
        // What is declared last is most likely made of the others.
        let chips = std::mem::take(&mut suite.chips).into_iter().rev().chain(tested);
        suite.chips = chips.filter(|_| module.whole.is_none()).unique().collect();
        suite
    }

    pub fn start(&mut self) {
        self.stop();
        self.is_news = true;
        self.shown.iter_mut().for_each(|it| Rc::make_mut(it).state = TestState::Waiting);
    }

    pub fn stop(&mut self) {
        self.running = None;
        for test in self.shown.iter_mut().filter(|it| it.state == TestState::Waiting) {
            let test = Rc::make_mut(test);
            (test.state, test.text, test.can_replay) = (TestState::Idle, String::new(), false);
        }
    }

    /// Takes in a result or starts the next test, and gives whether there is news.
    pub fn advance(
        &mut self,
        setup: &Setup,
        files: &'static dyn Synthesizer,
        host: &dyn Host,
    ) -> bool {
        if std::mem::take(&mut self.is_news) {
            return true;
        }
        if let Some(Running { test, ending, .. }) = &self.running {
            let Ok(Ending { state, ticks, text, failure }) = ending.try_recv() else {
                return false;
            };
            let shown = Rc::make_mut(&mut self.shown[*test]);
            (shown.state, shown.ticks, shown.text, shown.can_replay) =
                (state, ticks, text, failure.is_some());
            self.failures[*test] = failure;
            self.running = None;
            return true;
        }
        if let Some(test) = self.shown.iter().position(|it| it.state == TestState::Waiting) {
            let (setup, title, is_wanted) =
                (setup.clone(), self.shown[test].title.clone(), Arc::new(AtomicBool::new(true)));
            let namesakes = self.shown[..test].iter().filter(|it| it.title == title).count();
            let (sender, ending) = channel();
            self.running = Some(Running { test, ending, is_wanted: is_wanted.clone() });
            host.spawn(Box::new(move || {
                let pace = &mut Pace::new(|_| is_wanted.load(Ordering::Relaxed));
                _ = sender.send(run(&setup, files, (&title, namesakes), pace));
            }));
        }
        false
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.is_wanted.store(false, Ordering::Relaxed);
    }
}

/// Only these two kinds of file have tests, and others may take long to read.
fn open(setup: &Setup, compiler: &mut Compiler) -> Option<ModuleId> {
    (is_source(&setup.file) || has_ending(&setup.file, "dig")).then_some(())?;
    compiler.replace_constants(std::slice::from_ref(&setup.file), &setup.constants).ok()?;
    compiler.open(&setup.file).ok()
}

/// The test that has this title, after so many others that have it too.
fn run(
    setup: &Setup,
    files: &dyn Synthesizer,
    (title, namesakes): (&str, usize),
    pace: &mut Pace,
) -> Ending {
    let mut compiler = setup.compiler(files);
    let tests =
        open(setup, &mut compiler).map(|it| Test::all_in(&mut compiler, it, |it| it == title));
    let tests =
        tests.filter(|_| compiler.session.diagnostics.error_count() == 0).unwrap_or_default();
    let Some(test) = tests.get(namesakes) else {
        let text = Report::of(&compiler.session).render(false);
        return Ending { state: TestState::Failed, ticks: 0, text, failure: None };
    };
    let engine = setup.run.engine.start(test.netlist.circuit(), &test.inputs);
    let settings = Settings { seed: 0, wait_limit: setup.run.max_wait, is_eager: false };
    let (report, history) = test.run_recorded(engine, settings, pace);
    let (ticks, mut lines) =
        (report.ticks, report.printed.into_iter().tail(MOST_LINES).collect_vec());
    let (state, failure) = match report.verdict {
        Verdict::Passed => (TestState::Passed, None),
        Verdict::Interrupted => (TestState::Idle, None),
        Verdict::Failed(fault, replay) => {
            lines.push(fault.render(&compiler.session.sources, false).trim_end().to_owned());
            let failure = (history.earliest() == 1 && ticks > 0).then(|| Failure {
                top: test.top.clone(),
                size: test.netlist.top_chip().size,
                changes: history.changes().collect(),
                ticks,
                watches: replay.unwrap_or_default().watches,
            });
            (TestState::Failed, failure)
        }
    };
    Ending { state, ticks, text: lines.join("\n"), failure }
}
