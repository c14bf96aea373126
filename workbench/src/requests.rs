//! Doing what the page asks.

use std::io;

use relayc_syntax::is_identifier;

use crate::Outcome;
use crate::board_file::{BoardFile, CONFLICT};
use crate::circuit::Circuit;
use crate::levels::Level;
use crate::protocol::{Edit, Reply, Request};
use crate::session::Session;

impl From<io::Error> for Reply {
    fn from(error: io::Error) -> Self {
        let text = error.to_string();
        if error.kind() == CONFLICT { Self::Conflict { text } } else { Self::Notice { text } }
    }
}

impl Session {
    pub(crate) fn handle(&mut self, request: Request) -> Outcome<Option<Reply>> {
        // A drag sends many of these, and none of them needs to know what the last one did.
        if !matches!(request, Request::Edit { edit: Edit::Draw { .. }, .. }) {
            self.refresh()?;
        }
        match request {
            Request::View { .. } | Request::Gesture { .. } => {}
            Request::Overview => {
                return Ok(Some(Reply::Overview { overview: self.circuit.overview() }));
            }
            Request::Edit { edit: Edit::StartOver, .. } => {
                self.start_from(self.level.map_or("", |level| level.start))?;
            }
            Request::Edit { edit, continues } => self.edit_sheet(edit, continues)?,
            Request::Undo => self.travel(false),
            Request::Redo => self.travel(true),
            Request::Run { running } => self.metronome.is_running = running,
            Request::Speed { speed } => self.metronome.ticks_a_second = speed.max(1).into(),
            Request::Step => {
                self.metronome.is_running = false;
                self.step();
            }
            Request::Back => {
                self.metronome.is_running = false;
                self.circuit.step_back(self.file.host);
            }
            Request::Rewind => {
                self.circuit = Circuit::compile(&self.sheet, &self.file, None)?;
                self.play_test_to(0);
                self.pause_at_hazard();
            }
            Request::Replay => self.replay_test(),
            Request::Toggle { port, bit } => {
                if let Some(&segment) = self.circuit.port(&port).get(bit as usize) {
                    self.circuit.live.set(segment, !self.circuit.live.is_set(segment));
                    return Ok(self.stop_test());
                }
            }
            Request::ClickLabel { at } => {
                match self.circuit.port_at(at).filter(|it| !self.is_output(&it.0)) {
                    Some((port, bit)) => return self.handle(Request::Toggle { port, bit }),
                    None => self.picked = Some(at),
                }
            }
            Request::Pick { at } => self.picked = at,
            Request::Select { frame } => self.select(frame),
            Request::Copy => {
                return Ok(Some(Reply::Copied { text: self.editor.excerpt()?.text().0 }));
            }
            Request::Paste { text } => self.paste(&text)?,
            Request::Purposes => return Ok(Some(Reply::Purposes { purposes: self.purposes() })),
            Request::TakeChip { name } => self.take_chip(&name)?,
            Request::SaveChip { name } => return self.save_chip(&name).map(Some),
            Request::Save => return Ok(self.save().err().map(Reply::from)),
            Request::SaveCopy => {
                self.file = self.file.save_copy(&self.circuit.text).map_err(|it| it.to_string())?;
                self.saved_text = self.circuit.text.clone();
                let text = format!("Saved as `{}`.", self.file.name());
                return Ok(Some(Reply::Notice { text }));
            }
            Request::Reload => self.reload()?,
            Request::AnswerDraft { answer } => self.answer_draft(answer)?,
            Request::RenewChips => self.renew_chips(),
            Request::OpenLevel { number } => return self.open_level(Level::numbered(number)),
            Request::OpenSolution { fingerprint } => self.open_solution(&fingerprint)?,
        }
        Ok(None)
    }

    fn save_chip(&mut self, name: &str) -> Outcome<Reply> {
        let is_the_games = name == "free" || Level::of_chip(name).is_some();
        if !is_identifier(name) || is_the_games && self.progress.is_some() {
            let advice = "Use another word of letters, digits and `_`.";
            return Err(format!("`{name}` cannot name a chip. {advice}"));
        }
        let chip = self.editor.excerpt()?;
        let path = self.file.path.with_file_name(format!("{name}.board"));
        let saved = BoardFile::new(self.file.host, path).save(&chip.without_clocks());
        saved.map_err(|error| match error.kind() {
            CONFLICT => format!("There is a `{name}.board` already. Choose another name."),
            _ => error.to_string(),
        })?;
        self.toolbox.boards.insert(0, name.to_owned());
        Ok(Reply::Notice { text: format!("`{name}` is in your toolbox.") })
    }

    fn open_solution(&mut self, fingerprint: &str) -> Outcome {
        let Some((progress, level)) = self.progress.as_ref().zip(self.level) else { return Ok(()) };
        let solution = progress.solutions(level).iter().find(|it| it.fingerprint == fingerprint);
        let text = progress.read(level, solution.ok_or("That solution is no longer kept.")?);
        self.start_from(&text.map_err(|error| error.to_string())?)
    }
}
