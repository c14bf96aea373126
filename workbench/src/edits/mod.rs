//! Changing a sheet, and taking changes back.

mod cells;
mod selection;
#[cfg(test)]
mod tests;
mod words;

use std::collections::HashSet;
use std::rc::Rc;

use crate::Outcome;
use crate::geometry::{Area, Point};
use crate::protocol::{self, Edit, Part};
use crate::sheet::Sheet;

use selection::{Piece, Selection};

/// Each edit writes the whole board out as text, blank cells too.
const MOST_CELLS: u64 = 1 << 26;
const MOST_UNDOS: usize = 1_000;

/// What may be done to a sheet.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub locked: &'a HashSet<Point>,
    pub allowed: &'a [Part],
    /// A level has only the clocks that it starts with.
    pub allows_clocks: bool,
}

/// The selection on a sheet, and the sheet's past.
#[derive(Default)]
pub struct Editor {
    undo: Vec<Sheet>,
    redo: Vec<Sheet>,
    /// The gesture under way has made the last entry in `undo`.
    is_recorded: bool,
    selection: Option<Selection>,
    /// What was selected before. If it is selected again, turns go on from its first shape.
    last_piece: Option<Piece>,
}

/// One use of a tool, on a copy of the sheet.
struct Stroke<'a> {
    sheet: Sheet,
    rules: Rules<'a>,
}

impl Editor {
    /// With one step to undo, if there is an `earlier` sheet.
    pub fn after(earlier: Option<Sheet>) -> Self {
        Self { undo: Vec::from_iter(earlier), ..Self::default() }
    }

    /// An edit that fails changes nothing. One that `continues` a gesture is undone with it.
    pub fn apply(
        &mut self,
        sheet: &mut Sheet,
        rules: Rules,
        edit: Edit,
        continues: bool,
    ) -> Outcome {
        self.is_recorded &= continues;
        // Only these leave every label and chip alone, and a drag sends many.
        let is_drawing = matches!(edit, Edit::Draw { .. });
        let mut edited = match edit {
            Edit::Move { by } => self.move_selection(sheet, rules, by)?,
            Edit::Drop { at } => {
                let centre = self.selection.as_ref().map_or(at, |it| it.centre);
                self.move_selection(sheet, rules, at - centre)?
            }
            Edit::Turn { turn } => self.turn_selection(sheet, rules, turn)?,
            Edit::Clear => self.clear_selection(sheet),
            edit => {
                self.let_go();
                let mut stroke = Stroke { sheet: sheet.clone(), rules };
                stroke.apply(edit)?;
                check_size(sheet, &stroke.sheet)?;
                stroke.sheet
            }
        };
        if !is_drawing {
            edited.statements.follow(&sheet.parts, &edited.parts);
        }
        self.record(sheet, edited);
        Ok(())
    }

    /// Locks or none.
    pub fn replace(&mut self, sheet: &mut Sheet, new: Sheet) {
        self.let_go();
        self.is_recorded = false;
        self.record(sheet, new);
    }

    /// Undo or redo. What floats is put back first, as that was the last thing done.
    pub fn travel(&mut self, sheet: &mut Sheet, forwards: bool) {
        let floats = self.selection.as_ref().is_some_and(Selection::floats);
        self.let_go();
        self.is_recorded = false;
        let Self { undo, redo, .. } = self;
        let (from, to) = if forwards { (redo, undo) } else { (undo, redo) };
        if forwards || !floats {
            to.extend(from.pop().map(|other| std::mem::replace(sheet, other)));
        }
    }

    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty() || self.selection.as_ref().is_some_and(Selection::floats)
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    pub fn shown_selection(&self) -> Option<Rc<protocol::Selection>> {
        self.selection.as_ref().map(Selection::shown)
    }

    fn record(&mut self, sheet: &mut Sheet, edited: Sheet) {
        if edited == *sheet {
            return;
        }
        let before = std::mem::replace(sheet, edited);
        if !std::mem::replace(&mut self.is_recorded, true) {
            self.undo.push(before);
            self.undo.drain(..self.undo.len().saturating_sub(MOST_UNDOS));
        }
        self.redo.clear();
    }
}

impl Stroke<'_> {
    fn apply(&mut self, edit: Edit) -> Outcome {
        match edit {
            Edit::Draw { cells } => cells.into_iter().for_each(|at| self.draw(at)),
            Edit::Erase { cells } => cells.into_iter().for_each(|at| self.erase(at)),
            Edit::Click { at } => self.click(at)?,
            Edit::Place { at, part } => self.place(at, part)?,
            Edit::Label { at, text } => self.label(at, &text)?,
            Edit::Note { at, text } => self.note(at, &text)?,
            Edit::Clock { at, name, timing } => self.clock(at, &name, &timing)?,
            Edit::RemoveClock { name } => self.remove_clock(&name)?,
            Edit::Move { .. }
            | Edit::Drop { .. }
            | Edit::Turn { .. }
            | Edit::Clear
            | Edit::StartOver => {
                unreachable!("no tool does that")
            }
        }
        Ok(())
    }
}

impl Rules<'_> {
    fn allow(self, part: Part) -> Outcome {
        let refusal = || format!("This level has no {}.", part.name());
        self.allowed.contains(&part).then_some(()).ok_or_else(refusal)
    }

    fn locks(self, area: Area) -> bool {
        !self.locked.is_empty() && area.points().any(|at| self.locked.contains(&at))
    }

    fn check_unlocked(self, area: Area) -> Outcome {
        if self.locks(area) { Err("That cell belongs to the level.".to_owned()) } else { Ok(()) }
    }
}

fn check_size(before: &Sheet, after: &Sheet) -> Outcome {
    let size = |it: &Sheet| it.bounds().map_or(0, |it| it.with(Area::at(Point::default())).size());
    if size(after) <= MOST_CELLS || size(after) <= size(before) {
        return Ok(());
    }
    Err(format!("That is too far out: the editor's board may span {MOST_CELLS} cells."))
}
