//! `relayc play`.

use std::path::{Path, PathBuf};

use relayc_compiler::{decode_text, error, plural};
use relayc_workbench::levels::{LEVELS, Level};
use relayc_workbench::{Host, Score, Session, Solution, Workbench};

use crate::console;
use crate::failure::{Failure, Outcome};
use crate::workbench::{ServerOptions, System, cannot_open};

/// Learn relays in the browser, from one lamp to a watch
#[derive(clap::Args)]
pub struct Arguments {
    /// Grade a board for the level of this number, and open no page
    #[arg(long, num_args = 2, value_names = ["LEVEL", "BOARD"])]
    check: Vec<String>,
    /// Print the starting board of this level, and open no page
    #[arg(long, value_name = "LEVEL", conflicts_with = "check")]
    start: Option<String>,
    /// Where progress is kept [default: relayc/levels in your data folder]
    #[arg(long, value_name = "FOLDER")]
    progress: Option<PathBuf>,
    #[command(flatten)]
    server: ServerOptions,
}

pub fn run(arguments: Arguments) -> Outcome {
    if !arguments.check.is_empty() {
        let mut are_solved = true;
        for [number, board] in arguments.check.as_chunks().0 {
            are_solved &= check(level(number)?, Path::new(board))?;
        }
        return if are_solved { Ok(()) } else { Err(Failure::Reported) };
    }
    if let Some(number) = &arguments.start {
        return console::print(level(number)?.start);
    }
    let folder = arguments.progress.or_else(|| Some(dirs::data_dir()?.join("relayc/levels")));
    let folder = folder.ok_or_else(|| {
        error!("no_data_folder", "you have no data folder").help("name one with `--progress`")
    })?;
    let session = Session::play(&System, &folder).map_err(cannot_open)?;
    arguments.server.serve(&folder, Workbench::new(session))
}

fn level(number: &str) -> Outcome<&'static Level> {
    number.parse().ok().and_then(Level::numbered).ok_or_else(|| {
        let error = error!("unknown_level", "there is no level `{number}`");
        Failure::Usage(error.help(format!("give a number from 1 to {}", LEVELS.len())))
    })
}

/// Gives whether the board is a solution.
fn check(level: &Level, board: &Path) -> Outcome<bool> {
    let bytes = System
        .files()
        .read(board)
        .map_err(|cause| error!("unreadable_file", "cannot read `{}`: {cause}", board.display()))?;
    let (grade, target) = level.judge(System.files(), board, &decode_text(&bytes));
    let verdict = match &grade {
        Ok(Solution { score: Score { relays, ticks }, fingerprint }) => {
            let (relays, ticks) = (plural(*relays as u64, "relay"), plural(*ticks, "tick"));
            format!("solved with {relays} in {ticks}, fingerprint {fingerprint}")
        }
        Err(reason) => format!("not solved: {reason}"),
    };
    console::print(format!("level {}, {}: {verdict}\n", level.number, level.title))?;
    if let Some(options) = target.filter(|_| grade.is_err()).and_then(|it| it.options()) {
        let file = board.to_string_lossy();
        let file = shlex::try_quote(&file).unwrap_or_default();
        console::print(format!("To see it:\n  relayc run {file} {options}\n"))?;
    }
    Ok(grade.is_ok())
}
