//! A session's edits: under its level's rules, and with chips from its toolbox.

use crate::Outcome;
use crate::edits::{Editor, Rules};
use crate::geometry::Area;
use crate::levels::Level;
use crate::protocol::Edit;
use crate::session::Session;
use crate::sheet::{Sheet, Statements};

impl Session {
    pub(crate) fn edit_sheet(&mut self, edit: Edit, continues: bool) -> Outcome {
        self.change(|editor, sheet, rules| editor.apply(sheet, rules, edit, continues))
    }

    /// It can be undone.
    pub(crate) fn replace_sheet(&mut self, text: &str) {
        self.change(|editor, sheet, _| editor.replace(sheet, Sheet::read(text)));
        self.find_locked();
    }

    pub(crate) fn travel(&mut self, forwards: bool) {
        self.change(|editor, sheet, _| editor.travel(sheet, forwards));
        self.find_locked();
    }

    pub(crate) fn select(&mut self, frame: Option<Area>) {
        match frame {
            Some(frame) => self.change(|editor, sheet, rules| editor.select(sheet, rules, frame)),
            None => self.editor.let_go(),
        }
    }

    pub(crate) fn paste(&mut self, text: &str) -> Outcome {
        self.hold(Sheet::read(text))
    }

    pub(crate) fn take_chip(&mut self, name: &str) -> Outcome {
        let level = self.progress.as_ref().and_then(|_| Level::of_chip(name));
        self.hold(self.toolbox.chip(&self.file, name, level)?)
    }

    fn hold(&mut self, mut piece: Sheet) -> Outcome {
        // A level has only its own clocks, and the editions of chips that it or its toolbox has.
        if self.level.is_some() {
            piece.statements = Statements::default();
        }
        self.toolbox.provide(&mut piece, &self.sheet.statements);
        self.change(|editor, sheet, rules| editor.hold(sheet, rules, &piece))
    }

    fn change<T>(&mut self, change: impl FnOnce(&mut Editor, &mut Sheet, Rules) -> T) -> T {
        let (before, allows_clocks) = (self.sheet.clone(), self.level.is_none());
        let rules = Rules { locked: &self.locked, allowed: self.parts(), allows_clocks };
        let result = change(&mut self.editor, &mut self.sheet, rules);
        if self.sheet != before {
            (self.is_stale, self.is_ungraded) = (true, true);
        }
        result
    }
}
