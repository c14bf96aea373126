//! A file a command. Its `Arguments` say what it takes, and its `run` does it.

mod completions;
mod fmt;

use crate::failure::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    Fmt(fmt::Arguments),
    Completions(completions::Arguments),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Fmt(arguments) => fmt::run(arguments),
            Self::Completions(arguments) => completions::run(arguments),
        }
    }
}
