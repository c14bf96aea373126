//! Runs under jitter that go wrong: which seeds, and which relays.

use relayc_compiler::{Fault, error, listed, plural};
use relayc_hardware::jitter::Jittered;
use relayc_runtime::Engine;
use relayc_simulation::Wires;

use super::printer::{Format, Printer};
use crate::failure::{Failure, Outcome};
use crate::jitter::{self, JitterOptions, Seeds};
use crate::progress::Progress;
use crate::simulation::{Ending, Script, Simulation};
use crate::{console, interrupt, suite};

/// Prints the run with ideal relays. A seed fails if its run does, or ends with other values.
pub fn try_all(
    simulation: &Simulation,
    options: &JitterOptions,
    seeds: &Seeds,
    watches: Vec<Wires>,
    format: Format,
) -> Outcome {
    let (script, rig, progress): (&Script, _, _) =
        (simulation, simulation.rig(options)?, Progress::new());
    let mut ideal = script.start();
    let ending = script.run(&mut ideal, &mut [], &mut progress.pace(""))?;
    Printer::new(watches.clone(), format, false, &progress).finish(ideal.as_mut())?;
    let has_settled = matches!(ending, Ending::Repeated(1));
    simulation.report(ending, ideal.ticks())?;
    let right = Vec::from_iter(watches.iter().map(|it| it.read(ideal.as_mut())));
    let differing = |engine: &mut dyn Engine| {
        let wrong = watches.iter().zip(&right).filter(|(it, right)| it.read(engine) != **right);
        Vec::from_iter(wrong.map(|(it, _)| &it.name))
    };
    let fault_of = |ending, engine: &mut dyn Engine| match (ending, differing(engine)) {
        (Ending::Failed(fault), _) => Some(fault),
        (Ending::Interrupted, _) => None,
        (Ending::Repeated(2..), _) if has_settled => {
            Some(error!("oscillates", "the circuit does not settle, as it does with ideal relays"))
        }
        (_, wrong) if wrong.is_empty() => None,
        (_, wrong) => Some(error!(
            "race",
            "the run ends with another value of {} than with ideal relays",
            listed(wrong)
        )),
    };
    let attempt = |seed| {
        let (mut engine, task) =
            (script.start_with(Some(&options.apply(seed, &rig))), format!("of seed {seed}"));
        let ending = script.run(&mut engine, &mut [], &mut progress.pace(&task)).ok()?;
        Some((fault_of(ending, engine.as_mut())?, engine.ticks()))
    };
    let failing = suite::workers()?.install(|| seeds.failing(|seed| attempt(seed).is_some()));
    let first = failing.first().and_then(|&seed| Some((seed, attempt(seed)?)));
    let Some((seed, (mut fault, ticks))) = first else {
        if interrupt::is_pressed() {
            return Err(Failure::Interrupted);
        }
        progress
            .aside(|| console::say(format!("the same under {}", plural(seeds.span().1, "seed"))));
        return Ok(());
    };
    blame(
        &mut fault,
        simulation,
        (&options.apply(seed, &rig), &options.title(seed)),
        ticks,
        &progress,
        |ending, engine| fault_of(ending, engine).is_some(),
    );
    drop(progress);
    console::say(seeds.verdict(&failing));
    simulation.report(Ending::Failed(fault), ticks)
}

/// `failed` went wrong after `ticks`, and `is_wrong` judges the end of another run.
pub fn blame(
    fault: &mut Fault,
    simulation: &Simulation,
    (failed, title): (&Jittered, &str),
    ticks: u64,
    progress: &Progress,
    is_wrong: impl Fn(Ending, &mut dyn Engine) -> bool,
) {
    if fault.name == "undecided" {
        return;
    }
    jitter::blame(fault, (&simulation.circuit.netlist, failed, title), ticks, |tried, _| {
        let mut engine = simulation.start_with(Some(tried));
        let mut pace = progress.pace("in search of the race");
        let ending = simulation.run(&mut engine, &mut [], &mut pace);
        ending.is_ok_and(|it| is_wrong(it, engine.as_mut()))
    });
}
