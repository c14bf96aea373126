//! What a board must keep of a level's start, and what it may add.

use std::collections::HashSet;

use itertools::Itertools;
use relayc_compiler::board::{Board, Glyph, WordKind};

use super::{LEVELS, Level, editions};
use crate::Outcome;
use crate::geometry::Point;
use crate::protocol::Part;
use crate::sheet::{self, Sheet};

impl Level {
    /// Where the start's cells are on `sheet`, which may have been moved. `None` if one is missing.
    pub(crate) fn locked_cells(&self, sheet: &Sheet) -> Option<HashSet<Point>> {
        self.starts().find_map(|start| Self::cells_of(start, sheet))
    }

    fn cells_of(start: &str, sheet: &Sheet) -> Option<HashSet<Point>> {
        let start = Sheet::read(start);
        let is_wire = |character| matches!(Glyph::of(character), Glyph::Wire(_));
        let (anchor, mark) = start.cells().find(|(_, mark)| matches!(mark, '@' | '8'))?;
        let mut shifts =
            sheet.cells().filter(|&(_, other)| other == mark).map(|(at, _)| at - anchor);
        let shift = shifts.find(|&shift| {
            start.cells().all(|(at, _)| match (start.character(at), sheet.character(at + shift)) {
                ('.', found) => matches!(found, '.' | ' '),
                (wanted, found) => wanted == found || is_wire(wanted) && is_wire(found),
            })
        })?;
        Some(start.cells().map(|(at, _)| at + shift).collect())
    }

    pub(super) fn check_rules(&self, text: &str) -> Outcome {
        let sheet = Sheet::read(text);
        let drawn_on = self.starts().find(|start| Self::cells_of(start, &sheet).is_some());
        let start = Sheet::read(drawn_on.unwrap_or(self.start));
        let has_header = start.statements.lines().all(|it| sheet.statements.lines().contains(&it));
        if !has_header || drawn_on.is_none() {
            let advice = format!("`relayc play --start {}` shows it", self.number);
            return Err(format!("A part of the starting board is missing or changed: {advice}."));
        }
        let earlier = LEVELS[..self.number - 1].iter();
        let uses = earlier.map(|it| format!("use \"{0}.board\" as {0};", it.chip()));
        let allowed = uses.chain(start.statements.lines().map(str::to_owned)).collect_vec();
        if let Some(line) =
            sheet.statements.lines().find(|line| !allowed.contains(&editions::without(line)))
        {
            return Err(format!("`{line}` is not allowed: only the chips of earlier levels are."));
        }
        let count = |text| sheet::board(text).map(|it| parts(&it).counts()).unwrap_or_default();
        let (found, given) = (count(text), count(drawn_on.unwrap_or(self.start)));
        let is_added = |it: &Part| !self.parts.contains(it) && found.get(it) > given.get(it);
        let added = Part::ALL.into_iter().find(is_added);
        added.map_or(Ok(()), |part| Err(format!("This level allows no further {}.", part.name())))
    }
}

fn parts(board: &Board) -> impl Iterator<Item = Part> {
    let cells = board.grid.cells().filter_map(|(_, cell)| Part::of(cell.glyph));
    let kinds = board.words.iter().map(|word| word.kind);
    let labels = kinds.filter(|kind| matches!(kind, WordKind::Label | WordKind::Untouched));
    let outlines =
        board.outlines.iter().map(|it| board.digit(it).map_or(Part::Chip, |_| Part::Lamp));
    cells.chain(labels.map(|_| Part::Label)).chain(outlines)
}
