//! `relayc run`.

mod outputs;
mod printer;
mod seeds;
mod timing;
mod wave;

use std::time::Instant;

use relayc_hardware::jitter::STEPS;

use crate::disk::Disk;
use crate::failure::{Outcome, usage};
use crate::jitter::{JitterOptions, Seeds};
use crate::options::CircuitOptions;
use crate::progress::Progress;
use crate::simulation::{Ending, Recorder, RunOptions};
use outputs::OutputOptions;
use printer::{Format, Printer};

/// Compile a circuit and simulate it
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    circuit: CircuitOptions,
    #[command(flatten)]
    run: RunOptions,
    /// What to print [default: the top chip's out and inout ports, and its lamps]
    #[arg(long, value_name = "PATH")]
    watch: Vec<String>,
    /// Print tick 0 and every tick in which a watched value changed, not just the last
    #[arg(long)]
    trace: bool,
    /// How to print
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    #[command(flatten)]
    outputs: OutputOptions,
    #[command(flatten)]
    jitter: JitterOptions,
    /// Report the time to the first tick, the ticks a second, and the methods that ran
    #[arg(long)]
    timing: bool,
}

pub fn run(arguments: Arguments) -> Outcome {
    let (began, disk) = (Instant::now(), Disk::default());
    let mut circuit = arguments.circuit.open(&disk)?;
    let watches = circuit.watches(&arguments.watch);
    let dumped = arguments.outputs.dumped(&mut circuit);
    let mut simulation = arguments.run.read(circuit)?;
    if let Some(range @ Seeds::Range(_)) = arguments.jitter.seeds() {
        if arguments.trace || arguments.timing || arguments.outputs.has_files() {
            let help = "find a seed that fails without `--trace`, `--timing`, `--wave` and `--dump`, and then give that one";
            return usage(
                "range_of_seeds",
                "a record is of one run, and `--jitter` gives a range of seeds",
                help,
            );
        }
        return seeds::try_all(&simulation, &arguments.jitter, range, watches, arguments.format);
    }
    simulation.jitter(&arguments.jitter)?;
    let steps = if simulation.jittered.is_some() { STEPS.into() } else { 1 };
    let mut outputs =
        arguments.outputs.create(&disk, &simulation.circuit.netlist, dumped, steps)?;

    let mut engine = simulation.start();
    let (started, progress) = (Instant::now(), Progress::new());
    let mut printer = Printer::new(watches, arguments.format, arguments.trace, &progress);
    let mut recorders: Vec<&mut dyn Recorder> = Vec::new();
    if arguments.trace {
        recorders.push(&mut printer);
    }
    if let Some(wave) = &mut outputs.wave {
        recorders.push(wave);
    }
    let ending = simulation.run(&mut engine, &mut recorders, &mut progress.pace(""));
    let mut ending = ending.map_err(|failure| arguments.outputs.abandoned(failure))?;
    let ran_for = started.elapsed();
    // A dump may go where the trace goes, and is written even if the trace's reader has left.
    let traced = printer.flush();
    outputs.finish(engine.as_mut()).and(traced)?;
    printer.finish(engine.as_mut())?;
    if let (Ending::Failed(fault), Some(failed), Some(seed)) =
        (&mut ending, &simulation.jittered, arguments.jitter.one_seed()?)
    {
        seeds::blame(
            fault,
            &simulation,
            (failed, &arguments.jitter.title(seed)),
            engine.ticks(),
            &progress,
            |ending, _| matches!(ending, Ending::Failed(_)),
        );
    }
    drop(progress);

    if arguments.timing {
        timing::report(started - began, ran_for, engine.as_ref());
    }
    simulation.report(ending, engine.ticks())
}
