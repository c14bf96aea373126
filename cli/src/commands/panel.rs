//! `relayc panel`.

use std::io::{self, IsTerminal};

use relayc_compiler::Diagnostic;

use crate::failure::{Failure, Outcome};
use crate::options::{CircuitOptions, count};
use crate::panel;
use crate::simulation::RunOptions;

/// Work a circuit's switches and watch its lamps, live in the terminal
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    pub circuit: CircuitOptions,
    #[command(flatten)]
    pub run: RunOptions,
    /// What to show, and to draw as a waveform [default: the outputs and lamps]
    #[arg(long, value_name = "PATH")]
    pub watch: Vec<String>,
    /// Send the keys that are typed to this port, in the codes of the Hack computer
    #[arg(long, value_name = "PORT")]
    pub keys: Option<String>,
    /// Ticks a second, or 0 for as many as can be
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = count::<u32>)]
    pub speed: u32,
}

pub fn run(arguments: Arguments) -> Outcome {
    if !io::stdout().is_terminal() {
        let error = Diagnostic::error("no_terminal", "the panel needs a terminal");
        return Err(Failure::Usage(
            error.help("for output that can be piped, use `relayc run --trace`"),
        ));
    }
    panel::show(&arguments)
}
