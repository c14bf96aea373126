//! A file a command. Its `Arguments` say what it takes, and its `run` does it.

mod completions;

use crate::failure::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    Completions(completions::Arguments),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Completions(arguments) => completions::run(arguments),
        }
    }
}
