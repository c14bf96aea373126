//! `relayc prove --jitter` of files that have no specs: their tests, under every choice of times.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use itertools::Itertools;
use rayon::prelude::*;
use relayc_compiler::{Compiler, plural};
use relayc_hardware::jitter::{Delays, Jitter, Rig, STEPS, Times};
use relayc_runtime::lasting::Pace;
use relayc_verify::prove::Obstacle;
use relayc_verify::testing::{Settings, Test, Verdict};
use serde_json::json;

use super::Arguments;
use super::report::{Judgement, Kind, Report};
use crate::failure::Outcome;
use crate::{console, suite};

/// Most races show under some seed, long before their turn would come.
const SEEDS: u64 = 2_000;
/// Those of five parts. More would take hours.
const MOST_CHOICES: u64 = 10_000_000;
const BATCH: u64 = 256;

/// `None` if there are no tests either.
pub fn run(
    arguments: &Arguments,
    mut compiler: Compiler,
    files: &[PathBuf],
) -> Outcome<Option<()>> {
    let mut tests = Vec::new();
    for file in files {
        let all = compiler.open(file).map(|it| Test::all_in(&mut compiler, it, |_| true));
        let is_asked = |test: &Test| arguments.top.as_ref().is_none_or(|top| *top == test.top);
        tests.extend(all.into_iter().flatten().filter(is_asked).map(|test| (file, test)));
    }
    console::report(&mut compiler.session)?;
    if tests.is_empty() {
        return Ok(None);
    }
    let (relays, workers) = (&arguments.any_times.relays, suite::workers()?);
    let mut report = Report::new(&arguments.proof, &compiler.session.sources);
    for (file, test) in &tests {
        let rig = relays.rig(&test.netlist)?;
        let judgement = match workers
            .install(|| search(test, &rig, relays.spread, arguments.proof.deadline()))
        {
            Ok(None) => Judgement::proved(),
            Ok(Some(times)) => {
                let (file, only, options) = (
                    file.to_string_lossy(),
                    format!("--only={}", test.title),
                    relays.words(&times),
                );
                let constants = arguments.limits.constants.iter().flat_map(|it| ["--const", it]);
                let words = ["relayc", "test", &file, &only]
                    .into_iter()
                    .chain(constants)
                    .chain(options.iter().map(String::as_str));
                let command = shlex::try_join(words).unwrap_or_default();
                let fields = json!({"jitter": times.to_string(), "command": command});
                let names = relayc_hardware::machine::Names::new(&test.netlist, &rig.machine);
                let parts = times.parts(&rig).into_iter().map(|(part, it)| {
                    format!("    {} `{}` {it}\n", part.designator(), names.part(part))
                });
                let details = format!(
                    "  it fails with 8/8 for every part but those named here:\n{}  to see it:\n    {command}\n",
                    String::from_iter(parts)
                );
                Judgement { kind: Kind::False, details, fields }
            }
            Err(tried) => {
                let parts = plural(rig.moving_parts().count() as u64, "part");
                let details = format!(
                    "  it passes under {} of times, but {parts} have too many to try; a `spec always` can be proved\n",
                    plural(tried, "choice")
                );
                Judgement {
                    kind: Kind::Unknown,
                    details,
                    fields: json!({"reason": Obstacle::Time.to_string()}),
                }
            }
        };
        report.tell(&test.top, &format!("test \"{}\"", test.title), test.place, judgement)?;
    }
    report.finish().map(Some)
}

/// Times under which `test` fails, if there are any, or else how many choices it was given up after.
fn search(
    test: &Test,
    rig: &Arc<Rig>,
    spread: u8,
    deadline: Instant,
) -> Result<Option<Times>, u64> {
    let parts = rig.moving_parts().map(|part| part.designator()).collect_vec();
    let base = u64::from(spread) + 1;
    let all = base.checked_pow(2 * parts.len() as u32).filter(|&it| it <= MOST_CHOICES);
    let choice = |index: u64| {
        let mut digits = index.checked_sub(SEEDS);
        let mut time =
            || digits.as_mut().map(|it| STEPS - (std::mem::replace(it, *it / base) % base) as u8);
        let mut counted = || Some(Delays { pull_in: time()?, drop_out: time()? });
        let seeded = |part: &String| Jitter { seed: index, spread }.delays(part);
        parts.iter().map(|part| counted().unwrap_or_else(|| seeded(part))).collect_vec()
    };
    let named = |delays: &[Delays]| {
        Times::from_iter(
            parts.iter().cloned().zip(delays.iter().copied()).filter(|it| it.1 != Delays::SLOWEST),
        )
    };
    let verdict = |delays: &[Delays]| {
        let mut pace = Pace::new(|_| Instant::now() < deadline);
        test.run(Box::new(named(delays).apply(rig).start()), Settings::default(), &mut pace).verdict
    };
    let end = SEEDS + all.unwrap_or(0);
    for first in (0..end).step_by(BATCH as usize) {
        let batch = (first..end.min(first + BATCH)).into_par_iter().map(choice);
        match batch.map(|it| (verdict(&it), it)).find_first(|it| !matches!(it.0, Verdict::Passed)) {
            Some((Verdict::Failed(..), mut delays)) => {
                for part in 0..delays.len() {
                    let own = std::mem::replace(&mut delays[part], Delays::SLOWEST);
                    if Instant::now() >= deadline
                        || !matches!(verdict(&delays), Verdict::Failed(..))
                    {
                        delays[part] = own;
                    }
                }
                return Ok(Some(named(&delays)));
            }
            None if Instant::now() < deadline => {}
            _ => return Err(first),
        }
    }
    all.map(|_| None).ok_or(SEEDS)
}
