//! The options of the commands that show a circuit live.

use std::sync::Arc;

use relayc_workbench::machine::{Jitter, Setup};

use crate::failure::Outcome;
use crate::jitter::JitterOptions;
use crate::options::{CircuitOptions, count};
use crate::simulation::RunOptions;

const USUAL_SPEED: u32 = 8;

#[derive(clap::Args)]
pub struct ShowOptions {
    #[command(flatten)]
    pub circuit: CircuitOptions,
    #[command(flatten)]
    run: RunOptions,
    /// What to show, and to draw as a waveform [default: the outputs and lamps]
    #[arg(long, value_name = "PATH")]
    watch: Vec<String>,
    /// Send the keys that are typed to this port, in the codes of the Hack computer
    #[arg(long, value_name = "PORT")]
    keys: Option<String>,
    /// Ticks a second, or 0 for as many as can be [default: 8]
    #[arg(long, value_name = "N", value_parser = count::<u32>)]
    speed: Option<u32>,
    #[command(flatten)]
    jitter: JitterOptions,
}

impl ShowOptions {
    pub fn setup(&self) -> Outcome<Setup> {
        let (CircuitOptions { file, top, limits }, options) = (&self.circuit, self.jitter.clone());
        let jitter = options.one_seed()?.map(|seed| -> Jitter {
            Arc::new(move |netlist| Ok(options.apply(seed, &options.rig(netlist)?)))
        });
        Ok(Setup {
            file: file.clone(),
            top: top.clone(),
            constants: limits.constants.clone(),
            limits: limits.limits(),
            cell: limits.cell.get(),
            run: self.run.plain(),
            watch: self.watch.clone(),
            keys: self.keys.clone(),
            jitter,
            speed: self.speed.unwrap_or(USUAL_SPEED),
        })
    }

    /// Whether they say anything of the run.
    pub fn has_run_options(&self) -> bool {
        let RunOptions { ticks, until, set, preset, load, .. } = &self.run;
        [set, preset, load, &self.watch, &self.circuit.limits.constants]
            .iter()
            .any(|it| !it.is_empty())
            || [until, &self.keys, &self.circuit.top].iter().any(|it| it.is_some())
            || ticks.is_some()
            || self.speed.is_some()
            || self.jitter.seeds().is_some()
    }
}
