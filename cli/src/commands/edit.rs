//! `relayc edit`.

use std::path::PathBuf;

use clap::ValueHint;
use relayc_workbench::Session;

use crate::disk::has_ending;
use crate::failure::{Outcome, usage};
use crate::workbench::{ServerOptions, System};

/// Draw a board in the browser while it runs
#[derive(clap::Args)]
pub struct Arguments {
    /// It need not exist yet
    #[arg(default_value = "untitled.board", value_hint = ValueHint::FilePath)]
    board: PathBuf,
    #[command(flatten)]
    server: ServerOptions,
}

pub fn run(Arguments { board, server }: Arguments) -> Outcome {
    if !has_ending(&board, "board") {
        let message = format!("`{}` does not end in `.board`", board.display());
        let help =
            "the editor works on boards; `relayc build x.png -o x.board` makes one of a picture";
        return usage("not_a_board", message, help);
    }
    server.serve(&board, Session::edit(&System, &board))
}
