//! From cells and words to text.

use unicode_ident::is_xid_continue;

use super::scan::{DIVIDER, kind_of_line, word_starting};
use super::{Board, Cell, Glyph, Sides, WordKind};

/// A row of a drawing that reads back as these very cells and words. Blank cells are among them.
///
/// The reader takes as much as it can for a word, and looks at the start of a line for a comment
/// or a statement. A divider stops both, and moves nothing, since it takes no column.
pub fn spell_row(pieces: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let (mut row, mut last) = (String::new(), 0);
    for piece in pieces {
        let (before, piece) = (&row[last..], piece.as_ref());
        let word = before.chars().next().and_then(|first| word_starting(before, first));
        let runs_on = matches!(word, Some((WordKind::Label, _)))
            && piece.starts_with(|first| is_xid_continue(first) || first == '[');
        if runs_on && (before, piece) != ("v", "v") {
            row.push(DIVIDER);
        }
        last = row.len();
        row.push_str(piece);
    }
    if kind_of_line(row.trim()).is_some() {
        row.insert(row.len() - row.trim_start().len(), DIVIDER);
    }
    row
}

impl Board {
    /// The text of a picture's board, with `-` and `|` for its straight wires. Every cell stays in
    /// its row and column, so lamps keep their names.
    pub fn transcript(&self) -> String {
        let character = |&Cell { glyph, joins }: &Cell| match (glyph, joins) {
            (Glyph::Wire(_), Sides::HORIZONTAL | Sides::VERTICAL) => Glyph::Wire(joins).character(),
            _ => glyph.character(),
        };
        let line = |row| self.grid.row(row).iter().map(character).chain(['\n']);
        (0..self.grid.height()).flat_map(line).collect()
    }
}
