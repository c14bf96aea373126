//! The requests that only the game has.

use crate::Outcome;
use crate::levels::{Level, editions};
use crate::protocol::Reply;
use crate::session::Session;

impl Session {
    /// Without a level, the free board. A board that cannot be saved is not left.
    pub(crate) fn open_level(&mut self, level: Option<&'static Level>) -> Outcome<Option<Reply>> {
        self.is_ungraded |= !self.is_saved();
        if let Err(error) = self.settle_up() {
            return Ok(Some(error.into()));
        }
        let Some(progress) = self.progress.clone() else { return Ok(None) };
        let session = Self::open(self.file.host, &progress.draft(level), Some(progress), level)?;
        *self = Self { opened: self.opened + 1, ..session };
        Ok(None)
    }

    /// In a level, it can still be undone on the next visit.
    pub(crate) fn start_from(&mut self, text: &str) -> Outcome {
        if let Some((progress, level)) = self.progress.as_ref().zip(self.level) {
            progress.put_aside(level, &self.circuit.text).map_err(|error| error.to_string())?;
        }
        self.replace_sheet(text);
        Ok(())
    }

    /// The chips on the board of which the player has since made a better one.
    pub(crate) fn older_chips(&self) -> Vec<String> {
        let is_older = |&(chip, file): &(&str, &str)| {
            let best = self.toolbox.editions.get(chip);
            best.is_some_and(|best| best != file) && file != editions::best_file(chip)
        };
        editions::used(&self.circuit.text).filter(is_older).map(|it| it.0.to_owned()).collect()
    }

    pub(crate) fn renew_chips(&mut self) {
        self.replace_sheet(&editions::with(&self.circuit.text, &self.toolbox.editions));
    }
}
