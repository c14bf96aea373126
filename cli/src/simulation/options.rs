//! The options that say how a circuit is run, shared by every command that needs a tick.

use relayc_runtime::EngineKind;
use relayc_simulation::{Design, Options};

use super::{Script, Simulation};
use crate::console;
use crate::failure::Outcome;
use crate::options::count;

#[derive(Clone, clap::Args)]
pub struct RunOptions {
    /// Run ticks 0 to N-1 [default: until the circuit settles or repeats]
    #[arg(long, value_name = "N", value_parser = positive)]
    pub ticks: Option<u64>,
    /// Stop after the first tick in which this holds, such as 'halted == 1'
    #[arg(long, value_name = "CONDITION")]
    pub until: Option<String>,
    /// Make the 1 bits of VALUE sources, from tick 0 or from TICK on
    #[arg(long, value_name = "PATH=VALUE[@TICK]", value_parser = equation)]
    pub set: Vec<String>,
    /// Give relays the value that they had before tick 0, which the circuit may change
    #[arg(long, value_name = "PATH=VALUE", value_parser = equation)]
    pub preset: Vec<String>,
    /// Preset an array from a memory image
    #[arg(long, value_name = "PATH=FILE", value_parser = equation)]
    pub load: Vec<String>,
    #[command(flatten)]
    pub engine: EngineOptions,
}

#[derive(Clone, Copy, clap::Args)]
pub struct EngineOptions {
    /// Both give the same result
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    engine: EngineName,
    /// The most ticks to wait for a circuit to settle or repeat [default: by its size]
    #[arg(long, value_name = "N", help_heading = "Limits", value_parser = positive)]
    pub max_wait: Option<u64>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum EngineName {
    #[default]
    Fast,
    Reference,
}

impl EngineOptions {
    pub fn kind(self) -> EngineKind {
        match self.engine {
            EngineName::Fast => EngineKind::Fast,
            EngineName::Reference => EngineKind::Reference,
        }
    }
}

impl RunOptions {
    /// Shows the errors of these options, and of any that `circuit` has read before.
    pub fn read<'f>(&self, mut circuit: Design<'f>) -> Outcome<Simulation<'f>> {
        let script = Script(self.plain().resolve(&mut circuit));
        console::report(&mut circuit.compiler.session).map(|()| Simulation { circuit, script })
    }

    pub fn plain(&self) -> Options {
        let Self { ticks, until, set, preset, load, engine } = self.clone();
        Options {
            ticks,
            until,
            set,
            preset,
            load,
            engine: engine.kind(),
            max_wait: engine.max_wait,
        }
    }
}

/// Checks that an argument has a `=`, at which [`sides`](relayc_simulation::sides) parts it.
pub fn equation(text: &str) -> Result<String, &'static str> {
    text.contains('=').then(|| text.to_owned()).ok_or("it needs a `=`, with no space around it")
}

fn positive(text: &str) -> Result<u64, String> {
    match count(text) {
        Ok(0) => Err("it must be at least 1".to_owned()),
        number => number.map_err(|error| format!("{error}; write a whole number, such as 100_000")),
    }
}
