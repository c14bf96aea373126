//! `relayc why`.

use relayc_compiler::Diagnostic;
use relayc_hardware::jitter::{Jittered, STEPS, Stepper};
use relayc_runtime::{Engine, Segment};
use relayc_simulation::{Design, Teller};
use relayc_verify::why::{self, Explanation, History, Stepping, Tracer};
use serde_json::json;

use crate::console;
use crate::disk::Disk;
use crate::failure::Outcome;
use crate::jitter::JitterOptions;
use crate::options::{CircuitOptions, ReportFormat, count};
use crate::progress::Progress;
use crate::simulation::{RunOptions, Simulation};

/// Explain why a wire is powered in the last tick, or is not
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    circuit: CircuitOptions,
    /// A path, such as 'cpu.carry[3]'
    wire: String,
    #[command(flatten)]
    run: RunOptions,
    /// Follow the coils back through so many earlier ticks
    #[arg(long, value_name = "TICKS", default_value_t = 0, value_parser = count::<u64>)]
    back: u64,
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: ReportFormat,
    #[command(flatten)]
    jitter: JitterOptions,
}

pub fn run(arguments: Arguments) -> Outcome {
    let disk = Disk::default();
    let mut circuit = arguments.circuit.open(&disk)?;
    crate::memory::room_to_analyse(&circuit.netlist)?;
    let asked = circuit.read_wires("WIRE", &arguments.wire);
    let (mut simulation, asked) = (arguments.run.read(circuit)?, asked?);
    simulation.jitter(&arguments.jitter)?;
    let Design { compiler, netlist, .. } = &simulation.circuit;
    if asked.width() > why::MOST_ANSWERS {
        let message = format!("`{}` has {} wires", asked.name, asked.width());
        let help = format!("ask about at most {} at once", why::MOST_ANSWERS);
        return Err(Diagnostic::error("too_wide", message).help(help).into());
    }

    let (circuit, back, built) = (netlist.circuit(), arguments.back, simulation.jittered.as_ref());
    let (targets, asked) = (asked.segments, asked.signal);
    let explanation = match built {
        Some(built) => explain(&simulation, AsBuilt::new(&simulation, built), &targets, back)?,
        None => explain(&simulation, simulation.start(), &targets, back)?,
    };
    let mut teller = Teller::new(netlist, &compiler.session.sources, &explanation.answers);
    built.inspect(|it| teller.as_built(&it.rig.machine, AsBuilt::STEPS));
    for (bit, &segment) in
        targets.iter().enumerate().rev().filter(|it| circuit.timed_of(*it.1).is_none())
    {
        let own = netlist.wire_path(asked.wires.at(bit as u32)).filter(|_| targets.len() > 1);
        teller
            .names
            .rename(segment, own.unwrap_or_else(|| asked.bit_name(&arguments.wire, bit as u32)));
    }
    let answers = explanation.answers.iter();
    match arguments.format {
        ReportFormat::Json => {
            let answers: Vec<_> = answers.map(|answer| teller.json(answer)).collect();
            let whole =
                json!({"version": 1, "answers": answers, "cut_short": explanation.is_cut_short});
            console::print(format!("{whole}\n"))
        }
        ReportFormat::Text => {
            let mut texts: Vec<_> = answers.map(|answer| teller.text(answer)).collect();
            if explanation.is_cut_short {
                texts.push("There is more to tell: ask about one of these coils.\n".to_owned());
            }
            console::print(texts.join("\n"))
        }
    }
}

fn explain<E: Stepping>(
    simulation: &Simulation,
    origin: E,
    targets: &[Segment],
    back: u64,
) -> Outcome<Explanation> {
    let (netlist, progress) = (&simulation.circuit.netlist, Progress::new());
    let mut pace = progress.pace("");
    let last = simulation.length(&mut pace)?.0 - 1;
    let inputs =
        Vec::from_iter(simulation.inputs.iter().map(|it| (it.tick, it.segment, it.source)));
    let settable = Vec::from_iter(inputs.iter().map(|it| it.1));
    let mut history = History::new(netlist.circuit(), origin, inputs, &mut pace);
    Ok(why::explain(&mut history, &Tracer::of(netlist, &settable), targets, last, back)?)
}

/// The machine as built, with the presets of a simulation.
struct AsBuilt(Stepper);

impl AsBuilt {
    fn new(simulation: &Simulation, jittered: &Jittered) -> Self {
        let (mut stepper, presets) = (jittered.start(), simulation.start().coils());
        for index in stepper.coils().symmetric_difference(&presets) {
            stepper.preset(simulation.circuit.netlist.circuit().coils[index], presets[index]);
        }
        Self(stepper)
    }
}

impl Stepping for AsBuilt {
    const STEPS: u64 = STEPS as u64;

    fn engine(&mut self) -> &mut dyn Engine {
        &mut self.0
    }

    fn copy(&self) -> Self {
        Self(self.0.clone())
    }

    fn run_step(&mut self) {
        self.0.run_step();
    }
}
