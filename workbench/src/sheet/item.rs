//! The kinds of thing that stand on a board.

use std::sync::Arc;

use relayc_compiler::board::{Glyph, is_quote};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::Chip;
use crate::geometry::{Area, Point};

/// Each fills a rectangle of cells, and is placed, moved and erased whole.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    /// A piece of wire, a switch or the like, by the character that it was drawn with.
    Cell(char),
    Label(Arc<str>),
    /// With its quotes.
    Note(Arc<str>),
    Chip(Arc<Chip>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placed {
    /// Its top left cell.
    pub at: Point,
    pub item: Item,
}

impl Item {
    pub fn note(prose: &str) -> Self {
        let prose = prose.replace(is_quote, "'").replace(char::is_control, " ");
        Self::Note(format!("\"{prose}\"").into())
    }

    pub fn at(self, at: Point) -> Placed {
        Placed { at, item: self }
    }

    pub fn width(&self) -> i64 {
        match self {
            Self::Cell(character) => 1 + i64::from(character.width() == Some(2)),
            Self::Label(text) | Self::Note(text) => text.width().max(1) as i64,
            Self::Chip(chip) => chip.area.width(),
        }
    }

    /// Of a single cell.
    pub fn glyph(&self) -> Option<Glyph> {
        if let Self::Cell(character) = self { Some(Glyph::of(*character)) } else { None }
    }

    /// As it is written. A chip is written as the parts of its body.
    pub fn text(&self) -> String {
        match self {
            Self::Cell(character) => character.to_string(),
            Self::Label(text) | Self::Note(text) => text.to_string(),
            Self::Chip(_) => String::new(),
        }
    }

    pub fn name(&self) -> Option<&str> {
        if let Self::Label(name) = self { Some(name) } else { None }
    }
}

impl From<Glyph> for Item {
    fn from(glyph: Glyph) -> Self {
        Self::Cell(glyph.character())
    }
}

impl Placed {
    pub fn area(&self) -> Area {
        match &self.item {
            Item::Chip(chip) => chip.area.shifted(self.at),
            item => Area::sized(self.at, item.width(), 1),
        }
    }

    pub fn shifted(self, by: Point) -> Self {
        Self { at: self.at + by, ..self }
    }
}
