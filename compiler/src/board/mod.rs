//! Circuits drawn on a grid, as text or as a picture.
//!
//! A picture is first turned into text. Text becomes a [`Board`]: cells whose joins are resolved,
//! words, and the outlines of chips. A [`Drawing`] is a board with the chip that it compiles to.
//! Neither step stops at a mistake, so an editor can run a board that is still being drawn.

mod compile;
mod digit;
mod fingerprint;
mod geometry;
mod glyph;
mod grid;
mod outline;
pub mod palette;
mod picture;
mod scan;
mod traps;
mod wiring;
mod words;
mod write;

use std::path::Path;
use std::sync::Arc;

use relayc_runtime::{Place, memory};

use crate::{Fault, Limits, error, has_ending, out_of_memory};

pub(crate) use compile::Draft;
pub use compile::Drawing;
pub use digit::{Bar, Digit};
pub use fingerprint::Fingerprint;
pub use geometry::{Bounds, Position, Side, Sides, Turn};
pub use glyph::{Cell, Glyph, box_drawing};
pub use grid::Grid;
pub use outline::Outline;
pub use scan::is_quote;
pub use words::{Word, WordKind};
pub use write::spell_row;

pub(crate) const ENDINGS: [&str; 2] = ["board", "png"];

/// Whether a file holds a board, by its ending.
pub fn is_board(path: &Path) -> bool {
    ENDINGS.iter().any(|ending| has_ending(path, ending))
}

#[derive(Clone, Debug)]
pub struct Board {
    pub grid: Grid,
    /// In reading order.
    pub words: Vec<Word>,
    /// In the reading order of their first cells.
    pub outlines: Vec<Outline>,
    /// What is wrong with the drawing itself.
    pub faults: Faults,
    text: Arc<str>,
    file: u32,
}

impl Board {
    /// `file` is the number that places will bear. Only a board that is too large is refused.
    pub fn read(text: Arc<str>, file: u32) -> Result<Self, Fault> {
        if text.len() as u64 > Limits::CELLS {
            let cells = text.chars().filter(|character| !matches!(character, '\n' | '\r')).count();
            // Places count bytes in 32 bits, which line ends alone could fill.
            check_size(if text.len() > u32::MAX as usize { text.len() } else { cells } as u64)?;
        }
        let mut board = scan::scan(text, file);
        let are_outlines_closed = outline::find(&mut board);
        words::resolve(&mut board);
        board.grid.join();
        words::keep_untouched_as_notes(&mut board);
        // What stands inside an outline with a gap reads as nonsense, which would bury the cause.
        if are_outlines_closed {
            let faults = std::mem::take(&mut board.faults);
            board.faults = traps::find(&board, faults);
        }
        Ok(board)
    }

    /// The text of a word, or of any other place in this board.
    pub fn text(&self, place: Place) -> &str {
        &self.text[place.range()]
    }

    /// The character of a cell that is not empty.
    pub fn place(&self, position: Position) -> Place {
        let start = self.grid.offset(position);
        let length = self.text[start..].chars().next().map_or(0, char::len_utf8);
        Place { file: self.file, start: start as u32, end: (start + length) as u32 }
    }

    /// The cell at which a place starts, if it lies in this board.
    pub fn position(&self, place: Place) -> Option<Position> {
        (place.file == self.file).then(|| self.grid.position(place.start))
    }

    /// The number that its places bear.
    pub fn file(&self) -> u32 {
        self.file
    }

    /// The index of the outline that a cell lies on or in.
    pub fn outline_at(&self, position: Position) -> Option<usize> {
        let is_chip = |glyph: Glyph| glyph.is_outline() || glyph == Glyph::Inside;
        let holds = |it: &Outline| it.bounds.with(position) == it.bounds;
        is_chip(self.grid.glyph(position)).then(|| self.outlines.iter().position(holds))?
    }

    /// The word that covers a cell.
    pub fn word_at(&self, position: Position) -> Option<&Word> {
        self.word_index(position).map(|index| &self.words[index])
    }

    /// The lines that start with `use` or `clock`.
    pub fn statements(&self) -> impl Iterator<Item = &Word> {
        self.words.iter().filter(|word| word.kind == WordKind::Statement)
    }

    /// The side of the coil of a switch that is sound.
    pub fn coil(&self, position: Position) -> Option<Side> {
        let faces_switch =
            |side| matches!(self.grid.glyph(position.step(side)), Glyph::Switch { .. });
        self.grid.cell(position).coil().filter(|&side| !faces_switch(side))
    }

    fn word_index(&self, position: Position) -> Option<usize> {
        let index = self.words.partition_point(|word| word.position <= position).checked_sub(1)?;
        (position <= self.words[index].last()).then_some(index)
    }
}

/// A board's errors and warnings. Past a bound they are not even made, since a large file that is
/// no board at all would have one in every cell.
#[derive(Clone, Debug, Default)]
pub struct Faults {
    errors: Vec<Fault>,
    warnings: Vec<Fault>,
}

impl Faults {
    const MOST: usize = 1_000;

    pub fn iter(&self) -> impl Iterator<Item = &Fault> {
        self.errors.iter().chain(&self.warnings)
    }

    /// Whether there may be more than were made.
    pub fn is_cut_short(&self) -> bool {
        self.errors.len().max(self.warnings.len()) == Self::MOST
    }

    fn error(&mut self, fault: impl FnOnce() -> Fault) {
        self.errors.extend((self.errors.len() < Self::MOST).then(fault));
    }

    fn warning(&mut self, fault: impl FnOnce() -> Fault) {
        self.warnings.extend((self.warnings.len() < Self::MOST).then(fault));
    }
}

fn check_size(cells: u64) -> Result<(), Fault> {
    const BYTES_A_CELL: u64 = 24;
    if cells <= Limits::CELLS {
        return memory::room_for(cells, BYTES_A_CELL).map_err(out_of_memory);
    }
    Err(error!("cell_limit", "the board has {cells} cells, and the limit is {}", Limits::CELLS)
        .help("split it into boards that use each other as chips"))
}

/// The end of the help for anything that may be prose.
const QUOTE_PROSE: &str = "if this is prose, put it in quotes";
