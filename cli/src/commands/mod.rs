//! A file a command. Its `Arguments` say what it takes, and its `run` does it.

mod check;
mod completions;
mod fmt;
mod run;
mod test;

use crate::failure::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    Check(check::Arguments),
    Run(run::Arguments),
    Test(test::Arguments),
    Fmt(fmt::Arguments),
    Completions(completions::Arguments),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Fmt(arguments) => fmt::run(arguments),
            Self::Check(arguments) => check::run(arguments),
            Self::Run(arguments) => run::run(arguments),
            Self::Test(arguments) => test::run(arguments),
            Self::Completions(arguments) => completions::run(arguments),
        }
    }
}
