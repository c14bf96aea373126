//! The commands of a worker. It serves one page, or else answers an editor.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::Duration;

use relayc_compiler::{Files, decode_text};
use relayc_workbench::machine::Setup;
use relayc_workbench::{Event, Inspector, Served, Session, Workbench};
use serde::Deserialize;
use serde_json::json;

use crate::host::Browser;
use crate::language::{self, Question};

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Command {
    Play,
    Edit {
        file: PathBuf,
    },
    Inspect {
        file: PathBuf,
        top: Option<String>,
        load: Vec<String>,
        keys: Option<String>,
        speed: u32,
    },
    /// With what the page has asked, and whether it has dealt with the last update.
    Frame {
        requests: Vec<String>,
        is_ready: bool,
    },
    Read {
        file: PathBuf,
    },
    Ask {
        file: PathBuf,
        question: Question,
    },
}

type Frame = Box<dyn FnMut(Vec<Event>) -> Duration>;

pub struct Worker {
    pub host: &'static Browser,
    served: Option<(Frame, Receiver<String>)>,
}

impl Worker {
    pub fn new(host: &'static Browser) -> Self {
        Self { host, served: None }
    }

    pub fn obey(&mut self, command: Command) {
        let (host, tell) = (self.host, self.host.tell);
        match command {
            Command::Play => self.serve(Session::play(host, ".".as_ref()).map(Workbench::new)),
            Command::Edit { file } => self.serve(Session::edit(host, &file).map(Workbench::new)),
            Command::Inspect { file, top, load, keys, speed } => {
                let mut setup = Setup { file, top, keys, speed, ..Setup::default() };
                setup.run.load = load;
                self.serve(Ok(Inspector::new(host, setup)));
            }
            Command::Frame { requests, is_ready } => {
                let Some((frame, updates)) = &mut self.served else { return };
                let pause = frame(requests.into_iter().map(|text| Event::Asked(0, text)).collect());
                let update = updates.try_iter().take(is_ready.into()).next();
                tell(
                    json!({"type": "frame", "update": update, "pause": pause.as_millis().min(1000)}),
                );
            }
            Command::Read { file } => {
                let text = host.read(&file).ok().map(|bytes| decode_text(&bytes).to_string());
                tell(json!({"type": "answer", "answer": text}));
            }
            Command::Ask { file, question } => {
                tell(json!({"type": "answer", "answer": language::answer(host, &file, question)}));
            }
        }
    }

    fn serve(&mut self, served: Result<impl Served + 'static, String>) {
        let mut served = match served {
            Ok(served) => served,
            Err(text) => return (self.host.tell)(json!({"type": "stopped", "text": text})),
        };
        let (outbox, updates) = sync_channel(1);
        served.frame([Event::Joined(0, outbox)]);
        let frame = move |events| {
            served.frame(events);
            served.pause()
        };
        self.served = Some((Box::new(frame), updates));
    }
}
