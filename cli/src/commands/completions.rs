//! `relayc completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::failure::Outcome;
use crate::{CommandLine, console};

/// Print a script that completes relayc's commands and options in a shell
#[derive(clap::Args)]
pub struct Arguments {
    /// The shell that will read the script
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(Arguments { shell }: Arguments) -> Outcome {
    // The generator panics if a write fails, so it is kept away from the pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut CommandLine::command(), "relayc", &mut script);
    console::print(script)
}
