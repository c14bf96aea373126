//! What the workbench needs around it on this machine: a server, a browser, the disk and the clock.

mod browser;
mod handover;
mod host;
mod server;

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use relayc_compiler::{Diagnostic, Fault, error};
use relayc_workbench::Served;

use crate::failure::{Failure, Outcome};
use crate::{console, interrupt};
use handover::Handover;

pub use host::System;

/// The longest that an idle workbench takes to notice it.
const CTRL_C_DELAY: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct ServerOptions {
    /// The port on this machine, or 0 for any that is free
    #[arg(long, value_name = "N", default_value_t = 0)]
    port: u16,
    /// Print the address, but do not open a browser
    #[arg(long)]
    no_open: bool,
}

impl ServerOptions {
    /// Serves until the program is stopped. `subject` is the file or folder that is worked on.
    pub fn serve<S: Served>(&self, subject: &Path, mut workbench: S) -> Outcome {
        let handover = Handover::listen(subject, self.port).map_err(|cause| {
            error!("port", "cannot listen on port {}: {cause}", self.port)
                .help("choose another with `--port`, or any free one with `--port 0`")
        })?;
        let (sender, events) = mpsc::channel();
        interrupt::catch();
        let address = server::start(handover, S::PAGE, sender)?;
        console::print(format!("{address}\n"))?;
        console::say("Press Ctrl-C to stop.");
        let signpost = (!self.no_open).then(|| browser::open(&address));
        if let Some(Err(_)) = signpost {
            console::say("Open that address in a browser.");
        }
        let ending = loop {
            let pause = workbench.pause();
            match events.recv_timeout(pause.min(CTRL_C_DELAY)) {
                Err(RecvTimeoutError::Disconnected) => {
                    break error!("server_stopped", "the server has stopped").into();
                }
                Err(RecvTimeoutError::Timeout) if pause > CTRL_C_DELAY => {}
                first => workbench.frame(first.into_iter().chain(events.try_iter())),
            }
            if interrupt::is_pressed() {
                break Failure::Interrupted;
            }
        };
        workbench.frame(events.try_iter());
        workbench.close().into_iter().for_each(console::say);
        Err(ending)
    }
}

pub fn cannot_open(reason: String) -> Fault {
    Diagnostic::error("cannot_open", reason)
}
