//! A file a command. Its `Arguments` say what it takes, and its `run` does it.

mod build;
mod check;
mod completions;
mod draw;
mod edit;
mod equiv;
mod fmt;
mod lsp;
pub mod panel;
mod play;
mod prove;
pub mod run;
mod stats;
mod test;
mod why;

use crate::failure::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    Check(check::Arguments),
    Run(run::Arguments),
    Test(test::Arguments),
    Build(build::Arguments),
    Stats(stats::Arguments),
    Why(why::Arguments),
    Prove(prove::Arguments),
    Equiv(equiv::Arguments),
    Draw(draw::Arguments),
    Panel(panel::Arguments),
    Edit(edit::Arguments),
    Play(play::Arguments),
    Fmt(fmt::Arguments),
    Lsp(lsp::Arguments),
    Completions(completions::Arguments),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Check(arguments) => check::run(arguments),
            Self::Run(arguments) => run::run(arguments),
            Self::Test(arguments) => test::run(arguments),
            Self::Build(arguments) => build::run(arguments),
            Self::Stats(arguments) => stats::run(arguments),
            Self::Why(arguments) => why::run(arguments),
            Self::Prove(arguments) => prove::run(arguments),
            Self::Equiv(arguments) => equiv::run(arguments),
            Self::Draw(arguments) => draw::run(arguments),
            Self::Panel(arguments) => panel::run(arguments),
            Self::Edit(arguments) => edit::run(arguments),
            Self::Play(arguments) => play::run(arguments),
            Self::Fmt(arguments) => fmt::run(arguments),
            Self::Lsp(arguments) => lsp::run(arguments),
            Self::Completions(arguments) => completions::run(arguments),
        }
    }
}
