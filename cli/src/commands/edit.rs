//! `relayc edit`.

use relayc_compiler::error;
use relayc_workbench::{Host, Inspector, Session, Workbench};

use crate::console;
use crate::disk::has_ending;
use crate::failure::Outcome;
use crate::showing::ShowOptions;
use crate::workbench::{ServerOptions, System, cannot_open};

/// Draw a board in the browser, or look into any other circuit there while it runs
#[derive(clap::Args)]
#[command(mut_arg("file", |file| file
    .required(false)
    .default_value("untitled.board")
    .help("Any circuit. A board need not exist yet, and is drawn on unless it has options of a run")
))]
pub struct Arguments {
    #[command(flatten)]
    show: ShowOptions,
    #[command(flatten)]
    server: ServerOptions,
}

pub fn run(Arguments { show, server }: Arguments) -> Outcome {
    let (setup, file) = (show.setup()?, &show.circuit.file);
    if has_ending(file, "board") && !show.has_run_options() {
        return server
            .serve(file, Workbench::new(Session::edit(&System, file).map_err(cannot_open)?));
    }
    setup.compiler(System.files()).check_ending(file)?;
    System.files().read(file).map_err(|cause| {
        error!("unreadable_file", "cannot read `{}`: {cause}", file.display())
            .help("only a `.board` can be begun in the browser; write any other file first")
    })?;
    let inspector = Inspector::new(&System, setup);
    inspector.problems().for_each(console::say);
    server.serve(file, inspector)
}
