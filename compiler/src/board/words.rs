//! Words, and what their surroundings make of them.

use relayc_runtime::Place;

use super::{Board, Glyph, Grid, Position, Side, Sides};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word {
    pub kind: WordKind,
    /// Of its first column.
    pub position: Position,
    pub width: u32,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordKind {
    Label,
    /// Text in quotes, or a line after `//`. The marks are part of the word.
    Note,
    /// A bare word that touches nothing, and so is a note too.
    Untouched,
    /// A whole line: `use` or `clock`.
    Statement,
    /// Inside an outline, with its arguments.
    ChipName,
    /// Inside an outline.
    Port,
}

impl Word {
    pub fn last(&self) -> Position {
        Position { column: self.position.column + self.width - 1, ..self.position }
    }

    pub fn positions(&self) -> impl Iterator<Item = Position> + Clone + use<> {
        let Position { row, column } = self.position;
        (column..column + self.width).map(move |column| Position { row, column })
    }

    /// Its left and right end, each with the side that faces away from the word.
    pub fn ends(&self) -> [(Position, Side); 2] {
        [(self.position, Side::West), (self.last(), Side::East)]
    }

    /// Each cell and side at which a label joins something.
    pub fn joins(&self, grid: &Grid) -> impl Iterator<Item = (Position, Side)> {
        self.positions().flat_map(|at| grid.cell(at).joins.iter().map(move |side| (at, side)))
    }
}

/// Turns words of `v` into diodes, and settles to which sides each label reaches.
pub(super) fn resolve(board: &mut Board) {
    let Board { grid, words, text, .. } = board;
    words.retain(|word| {
        let is_diodes = word.kind == WordKind::Label
            && text[word.place.range()].bytes().all(|letter| letter == b'v');
        if is_diodes {
            word.positions().for_each(|at| grid.set(at, Glyph::Diode(Side::South)));
        }
        !is_diodes
    });
    for word in words.iter().filter(|word| word.kind == WordKind::Label) {
        let is_met =
            |(end, side): (Position, Side)| grid.glyph(end).joins(side, grid.glyph(end.step(side)));
        if word.ends().into_iter().any(is_met) {
            word.positions().for_each(|at| grid.set(at, Glyph::Label(Sides::HORIZONTAL)));
        }
    }
}

pub(super) fn keep_untouched_as_notes(board: &mut Board) {
    for word in board.words.iter_mut().filter(|word| word.kind == WordKind::Label) {
        if word.joins(&board.grid).next().is_none() {
            word.kind = WordKind::Untouched;
            word.positions().for_each(|at| board.grid.set(at, Glyph::Note));
        }
    }
}

/// `d[3][1]` as `d` and its indices. One too large to read comes out as the largest there is.
pub(super) fn name_and_indices(word: &str) -> (&str, Vec<u32>) {
    let mut parts = word.split('[');
    let name = parts.next().unwrap_or(word);
    (name, parts.map(|index| index.trim_end_matches(']').parse().unwrap_or(u32::MAX)).collect())
}

pub(super) fn is_number(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_digit())
}
