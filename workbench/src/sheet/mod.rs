//! The board that is being edited, as parts. Text is only how it is saved.

mod chip;
mod item;
mod parts;
mod reading;
mod statements;
mod turning;
mod writing;

use std::sync::Arc;

use itertools::Itertools;
use relayc_compiler::board::Board;

use crate::Outcome;
use crate::geometry::{Area, Point};

pub use chip::Chip;
pub use item::{Item, Placed};
pub use parts::Parts;
use reading::Source;
pub use statements::Statements;
pub use writing::Origin;

/// A copy shares its rows with the original, so it costs little.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sheet {
    pub parts: Parts,
    pub statements: Statements,
    source: Arc<Source>,
}

impl Sheet {
    /// Some of its parts by themselves, at the origin, with the statements that they need.
    pub fn excerpt(&self, parts: Parts) -> Self {
        let statements = self.statements.needed_by(&parts);
        Self { parts: parts.at_origin(), statements, source: Arc::default() }
    }

    /// With the dots that stand for blank cells.
    pub fn bounds(&self) -> Option<Area> {
        self.parts.bounds().into_iter().chain(self.source.dotted).reduce(Area::with)
    }

    /// What is written in a cell.
    pub fn character(&self, at: Point) -> char {
        let blank = || if self.source.dots.contains(&(at.y, at.x)) { '.' } else { ' ' };
        self.parts.character(at).unwrap_or_else(blank)
    }

    /// Those in which something is written.
    pub fn cells(&self) -> impl Iterator<Item = (Point, char)> {
        let dots = self.source.dots.iter().map(|&(y, x)| Point::new(x, y));
        let points = self.parts.iter().flat_map(|part| part.area().points()).chain(dots);
        points.unique().map(|at| (at, self.character(at))).filter(|it| it.1 != ' ')
    }

    /// As a chip, whose clocks are plain ports.
    pub fn without_clocks(mut self) -> String {
        self.statements.remove_clocks(|_| true);
        self.text().0
    }
}

impl From<Chip> for Sheet {
    fn from(chip: Chip) -> Self {
        Self { parts: chip.into(), ..Self::default() }
    }
}

/// A drawing that belongs to no file.
pub fn board(text: &str) -> Outcome<Board> {
    Board::read(text.into(), 0).map_err(|fault| fault.message)
}

/// The runs of letters, digits and `_`.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_')
}
