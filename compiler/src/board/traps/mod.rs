//! The ways in which a drawing can mean something other than it shows.

mod cells;
mod words;

use super::{Board, Faults, Glyph, Position, Side, WordKind};

/// Adds to `faults` all that the cells and words show by themselves.
pub(super) fn find(board: &Board, mut faults: Faults) -> Faults {
    board
        .grid
        .cells()
        .for_each(|(position, cell)| cells::check(board, position, cell, &mut faults));
    for (index, word) in board.words.iter().enumerate() {
        words::check(board, word, board.words.get(index + 1), &mut faults);
    }
    faults
}

/// `help`, and the advice to use quotes if the cell stands among words.
fn or_quote(board: &Board, position: Position, help: &str) -> String {
    let steps = |side| [position.step(side), position.step(side).step(side)];
    let is_bare_word = |at| match board.grid.glyph(at) {
        Glyph::Label(_) => true,
        _ => board.word_at(at).is_some_and(|word| word.kind == WordKind::Untouched),
    };
    if [Side::West, Side::East].into_iter().flat_map(steps).any(is_bare_word) {
        format!("{help}; {}", super::QUOTE_PROSE)
    } else {
        help.to_owned()
    }
}
