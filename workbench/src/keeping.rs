//! Keeping the board and the disk in step: unsaved work goes into a draft, and what changes on disk
//! comes onto the board. Whatever replaces the board is an edit, and so can be undone.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;
use relayc_compiler::has_ending;

use crate::Outcome;
use crate::board_file::{BoardFile, OnDisk};
use crate::drafts::{Drafts, is_draft};
use crate::protocol::{DraftAnswer, Keeping, Offer, Reply};
use crate::session::Session;
use crate::toolbox::Toolbox;

/// Between two looks at the disk, and the longest that a draft waits for a pause in the drawing.
const INTERVAL: Duration = Duration::from_millis(500);

pub struct Keeper {
    drafts: Drafts,
    /// The unsaved board that was last written, or that failed to be.
    written: Option<Arc<str>>,
    failure: Option<String>,
    /// Those in the folder, at the last look.
    boards: Vec<PathBuf>,
    next_look: Duration,
}

impl Keeper {
    pub fn new(file: &BoardFile, text: &str) -> Self {
        let mut drafts = Drafts::beside(file);
        // A kill just after a save leaves such a one.
        drafts.left.retain(|draft| draft.text != text || file.host.remove(&draft.path).is_err());
        let (boards, next_look) = (boards_beside(file), file.host.now() + INTERVAL);
        Self { drafts, written: None, failure: None, boards, next_look }
    }
}

impl Session {
    pub(crate) fn is_saved(&self) -> bool {
        self.saved_text == self.circuit.text && self.file.on_disk != OnDisk::Gone
    }

    pub(crate) fn is_look_due(&self) -> bool {
        self.file.host.now() >= self.keeper.next_look
    }

    /// In the game, the file itself is the draft. Gives whether the page has anything to learn.
    pub(crate) fn keep_draft(&mut self) -> bool {
        let unsaved = (!self.is_saved()).then(|| self.circuit.text.clone());
        if unsaved == self.keeper.written {
            return false;
        }
        let kept = match &unsaved {
            Some(_) if self.progress.is_some() => self.save(),
            Some(text) => self.keeper.drafts.write(&self.file, text),
            None => self.keeper.drafts.remove_own(&self.file),
        };
        let before = self.keeper.failure.take();
        self.keeper.failure = kept.err().filter(|_| unsaved.is_some()).map(|it| it.to_string());
        self.keeper.written = unsaved.filter(|_| !self.is_saved());
        self.progress.is_some() || before != self.keeper.failure
    }

    pub(crate) fn answer_draft(&mut self, answer: DraftAnswer) -> Outcome {
        let Some(draft) = self.keeper.drafts.left.pop() else { return Ok(()) };
        if answer != DraftAnswer::Discard {
            // Any others wait for the next start.
            self.keeper.drafts.left.clear();
        }
        match answer {
            DraftAnswer::Later => return Ok(()),
            DraftAnswer::Discard => {}
            DraftAnswer::Restore => {
                self.replace_sheet(&draft.text);
                self.refresh()?;
                // The page then brings all of it into view.
                self.opened += 1;
                if draft.digest != self.file.digest() {
                    self.file.disown();
                }
                self.keep_draft();
                if self.keeper.failure.is_some() {
                    return Ok(());
                }
            }
        }
        self.file.host.remove(&draft.path).map_err(|error| error.to_string())
    }

    /// Takes in what has changed on disk: the board, the files that it uses, and the boards beside
    /// it. Gives whether there was anything, and what to say of it.
    pub(crate) fn follow_disk(&mut self) -> (bool, Option<Reply>) {
        let host = self.file.host;
        self.keeper.next_look = host.now() + INTERVAL;
        let (changed, boards) = (host.take_changed(), boards_beside(&self.file));
        let has_other_boards = boards != self.keeper.boards;
        if has_other_boards {
            self.progress.iter_mut().for_each(|progress| progress.find_solutions(&boards));
            if self.level.is_none() {
                self.toolbox = Toolbox::beside(&self.file);
            }
            self.keeper.boards = boards;
        }
        let has_failed = self.keeper.failure.is_some() && self.file.on_disk != OnDisk::Changed;
        if has_failed || !changed.is_empty() && self.keeper.drafts.is_own_lost(&self.file) {
            self.keeper.written = self.keeper.written.as_ref().map(|_| "".into());
        }
        // The chips of a level are editions, which never change.
        let is_used = |path: &PathBuf| *path != self.file.path && !is_draft(&self.file, path);
        self.is_stale |= self.level.is_none() && changed.iter().any(is_used);
        let is_touched = changed.contains(&self.file.path);
        let text = if is_touched { self.follow_board().unwrap_or_else(Some) } else { None };
        let has_news = has_other_boards || self.is_stale || is_touched;
        (has_news, text.map(|text| Reply::Notice { text }))
    }

    fn follow_board(&mut self) -> Outcome<Option<String>> {
        self.refresh()?;
        self.file.look().map_err(|error| error.to_string())?;
        if self.file.on_disk != OnDisk::Changed || self.saved_text != self.circuit.text {
            return Ok(None);
        }
        self.reload()?;
        Ok(Some(format!("`{}` has changed on disk, and the board with it.", self.file.name())))
    }

    pub(crate) fn reload(&mut self) -> Outcome {
        let opened = BoardFile::open(self.file.host, &self.file.path);
        let (file, text) = opened.map_err(|error| error.to_string())?;
        self.replace_sheet(text.as_deref().unwrap_or(self.level.map_or("", |level| level.start)));
        self.refresh()?;
        (self.file, self.saved_text) = (file, self.circuit.text.clone());
        Ok(())
    }

    pub(crate) fn keeping(&self) -> Keeping {
        let (file, name) = (&self.file, self.file.name());
        let warning = match (&file.on_disk, &self.keeper.failure) {
            (OnDisk::Changed, _) if self.is_saved() => {
                Some(format!("`{name}` has changed on disk."))
            }
            (OnDisk::Changed, _) => Some(format!("`{name}` has changed on disk, and here too.")),
            (OnDisk::Gone, _) => Some(format!("`{name}` is gone from its folder.")),
            (_, Some(cause)) => Some(format!("No draft of your work can be kept: {cause}.")),
            (OnDisk::Same, None) => None,
        };
        let offer = self.keeper.drafts.left.last().map(|draft| Offer {
            name,
            is_outdated: draft.digest != file.digest(),
            others: self.keeper.drafts.left.len() - 1,
        });
        Keeping { offer, warning }
    }

    /// Writes what is still to be written. Gives what the user should know of unsaved work.
    pub(crate) fn close(&mut self) -> Option<String> {
        let compiled = self.refresh().map_err(io::Error::other);
        self.keep_draft();
        let failure = compiled.and_then(|()| self.settle_up()).err().map(|it| it.to_string());
        let path = self.file.path.display();
        match self.keeper.failure.clone().or(failure) {
            Some(cause) => Some(format!("The last changes to `{path}` are not kept: {cause}.")),
            None if self.is_saved() => None,
            None => Some(format!("`{path}` is not saved. Edit it again to restore your draft.")),
        }
    }
}

fn boards_beside(file: &BoardFile) -> Vec<PathBuf> {
    let paths = file.host.list(file.folder()).into_iter().flatten();
    paths.filter(|path| has_ending(path, "board")).sorted_unstable().collect()
}
