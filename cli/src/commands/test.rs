//! `relayc test`.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anstyle::{AnsiColor, Style};
use itertools::Itertools;
use relayc_compiler::{Fault, Sources, error, plural};
use relayc_hardware::jitter::{Jittered, Rig};
use relayc_runtime::Engine;
use relayc_verify::testing::{Replay, Report, Settings, Test, Verdict};

use crate::disk::{self, Disk};
use crate::failure::{Failure, Outcome};
use crate::jitter::{self, JitterOptions, Seeds};
use crate::options::{LimitOptions, count};
use crate::progress::Progress;
use crate::simulation::EngineOptions;
use crate::{console, interrupt, lock, suite};

/// Run the tests in files and folders
#[derive(clap::Args)]
pub struct Arguments {
    /// [default: the current folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Run only the tests whose titles contain this
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// The seed of `random`
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = count::<u64>)]
    seed: u64,
    #[command(flatten)]
    jitter: JitterOptions,
    #[command(flatten)]
    engine: EngineOptions,
    #[command(flatten)]
    limits: LimitOptions,
    /// The files in which `--const` replaced something.
    #[arg(skip)]
    changed: Vec<PathBuf>,
}

/// What the tests of one chip run on.
enum Subject<'a> {
    Ideal(Mutex<Box<dyn Engine>>),
    Built(Result<Arc<Rig>, Fault>, &'a Seeds),
}

/// Under jitter, the report is of the first seed that fails, or else of the first.
struct Tried {
    report: Report,
    failing: Vec<u64>,
}

pub fn run(mut arguments: Arguments) -> Outcome {
    let disk = Disk::default();
    let mut compiler = arguments.limits.compiler(&disk);
    let is_wanted = |title: &str| arguments.only.as_ref().is_none_or(|text| title.contains(text));
    let (mut tests, mut files) = (Vec::new(), Vec::new());
    let found = disk::find_files(&arguments.paths, &["relay", "dig"])?;
    arguments.changed = arguments.limits.replace_constants(&mut compiler, &found)?;
    for file in found {
        let Ok(module) = compiler.open(&file) else { continue };
        tests.extend(Test::all_in(&mut compiler, module, is_wanted));
        files.resize(tests.len(), file);
    }
    let compiled = console::report(&mut compiler.session);
    if tests.is_empty() {
        compiled?;
        let help = match arguments.only {
            Some(_) => "no title contains the text of `--only`",
            None => "a test is `test \"title\" for Chip { ... }` in a `.relay` file",
        };
        return Err(error!("no_tests", "there are no tests here").help(help).into());
    }

    let sources = &compiler.session.sources;
    let settings =
        Settings { seed: arguments.seed, wait_limit: arguments.engine.max_wait, is_eager: false };
    let (progress, mut passed, mut failed) = (Progress::new(), 0, 0);
    let (kind, jitter) = (arguments.engine.kind(), &arguments.jitter);
    let prepare = |test: &Test, inputs: &_| match jitter.seeds() {
        Some(seeds) => Subject::Built(jitter.rig(&test.netlist), seeds),
        None => Subject::Ideal(Mutex::new(kind.start(test.netlist.circuit(), inputs))),
    };
    let run_one = |test: &Test, subject: &Subject| {
        let task = format!("of \"{}\"", test.title.escape_debug());
        let run = |engine, last| test.run(engine, settings, &mut progress.pace_within(&task, last));
        match subject {
            Subject::Ideal(engine) => {
                let engine = lock(engine).fork();
                Tried { report: run(engine, u64::MAX), failing: Vec::new() }
            }
            Subject::Built(Ok(rig), seeds) => {
                try_seeds(test, seeds, (jitter, rig), |it, last| run(Box::new(it.start()), last))
            }
            Subject::Built(Err(fault), _) => {
                let verdict = Verdict::Failed(fault.clone(), None);
                Tried {
                    report: Report { verdict, printed: Vec::new(), ticks: 0, batched: 0 },
                    failing: Vec::new(),
                }
            }
        }
    };
    suite::run_all(&tests, prepare, run_one, interrupt::is_pressed, |index, tried| {
        passed += u64::from(matches!(tried.report.verdict, Verdict::Passed));
        failed += u64::from(matches!(tried.report.verdict, Verdict::Failed(..)));
        progress.aside(|| arguments.show(&files[index], &tests[index], tried, sources))
    })?;
    drop(progress);
    console::print(format!("\n{passed} passed, {failed} failed\n"))?;
    match failed {
        _ if interrupt::is_pressed() => Err(Failure::Interrupted),
        0 => compiled,
        _ => Err(Failure::Reported),
    }
}

/// `run` may give up after the tick that it is given.
fn try_seeds(
    test: &Test,
    seeds: &Seeds,
    (options, rig): (&JitterOptions, &Arc<Rig>),
    run: impl Fn(&Jittered, u64) -> Report + Sync,
) -> Tried {
    let built = |seed| options.apply(seed, rig);
    let is_failure = |report: &Report| matches!(report.verdict, Verdict::Failed(..));
    let mut failing = match seeds {
        Seeds::One(_) => Vec::new(),
        Seeds::Range(_) => seeds.failing(|seed| is_failure(&run(&built(seed), u64::MAX))),
    };
    let seed = failing.first().copied().unwrap_or(seeds.span().0);
    let jittered = built(seed);
    let mut report = run(&jittered, u64::MAX);
    match &mut report.verdict {
        Verdict::Failed(fault, _) => {
            failing.extend(failing.is_empty().then_some(seed));
            jitter::blame(
                fault,
                (&test.netlist, &jittered, &options.title(seed)),
                report.ticks,
                |tried, patience| {
                    // The search for a repeat runs ahead of the tick that it ends in.
                    let report = run(tried, patience.saturating_mul(16).saturating_add(100_000));
                    is_failure(&report) && report.ticks <= patience
                },
            );
        }
        verdict if interrupt::is_pressed() => *verdict = Verdict::Interrupted,
        _ => {}
    }
    Tried { report, failing }
}

impl Arguments {
    fn show(&self, file: &Path, test: &Test, tried: Tried, sources: &Sources) -> Outcome {
        let Tried { report, failing } = tried;
        let (word, colour) = match report.verdict {
            Verdict::Passed => ("ok  ", AnsiColor::Green),
            Verdict::Failed(..) => ("FAIL", AnsiColor::Red),
            Verdict::Interrupted => ("STOP", AnsiColor::Yellow),
        };
        let has_colour = console::has_colour(&std::io::stdout());
        let style = if has_colour { colour.on_default() } else { Style::new() };
        let printed: String = report.printed.iter().map(|line| format!("     {line}\n")).collect();
        let title = &test.title;
        let extent = match self.jitter.seeds() {
            Some(seeds @ Seeds::Range(_)) if failing.is_empty() => plural(seeds.span().1, "seed"),
            Some(seeds @ Seeds::Range(_)) => seeds.verdict(&failing),
            _ => plural(report.ticks, "tick"),
        };
        let line =
            format!("{style}{word}{style:#} {}: {title} ({extent})\n{printed}", file.display());
        console::print(line)?;
        if let Verdict::Failed(fault, replay) = report.verdict {
            let commands =
                self.commands(&file.to_string_lossy(), test, replay, report.ticks, failing.first());
            console::show(&fault, sources);
            console::say(format!("To see it again:\n{commands}"));
        }
        Ok(())
    }

    fn commands(
        &self,
        file: &str,
        test: &Test,
        replay: Option<Replay>,
        ticks: u64,
        jitter_seed: Option<&u64>,
    ) -> String {
        let (seed, ticks) = (self.seed.to_string(), ticks.to_string());
        let only = format!("--only={}", test.title);
        let mut again = match test.title.starts_with('-') {
            true => vec!["test", file, &only],
            false => vec!["test", file, "--only", &test.title],
        };
        if self.seed != 0 {
            again.extend(["--seed", &seed]);
        }
        // This file may use another whose constant was replaced, and `run` can name only one.
        let others = self.changed.iter().map(|it| it.to_string_lossy()).filter(|it| it != file);
        let others = others.collect_vec();
        again.splice(2..2, others.iter().map(|it| &**it));
        let replay = replay.filter(|_| others.is_empty());
        let sets = replay.iter().flat_map(|it| &it.sets).map(|it| it.to_string()).collect_vec();
        let run = replay.as_ref().map(|Replay { watches, .. }| {
            let mut words = vec!["run", file, "--top", &test.top, "--ticks", &ticks, "--trace"];
            words.extend(sets.iter().flat_map(|set| ["--set", set]));
            words.extend(watches.iter().flat_map(|path| ["--watch", path]));
            words
        });
        let jitter = jitter_seed
            .or(self.jitter.seeds().map(|it| it.span().0).as_ref())
            .map_or(Vec::new(), |&seed| self.jitter.words(seed));
        let constants = self.limits.constants.iter().flat_map(|it| ["--const", it]);
        let lines = [again].into_iter().chain(run).flat_map(|words| {
            shlex::try_join(
                words.into_iter().chain(constants.clone()).chain(jitter.iter().map(String::as_str)),
            )
        });
        lines.map(|line| format!("  relayc {line}\n")).join("")
    }
}
