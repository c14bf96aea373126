//! The seven-segment digit: an outline whose name is `8`, which no chip can bear.

use super::{Board, Bounds, Outline, Position, Side, Word};

/// An outline that is a digit.
#[derive(Clone, Copy, Debug)]
pub struct Digit<'a> {
    pub outline: &'a Outline,
    pub name: Word,
    board: &'a Board,
}

/// A rectangle, in cells from the top left corner of a digit's outline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bar {
    pub left: f32,
    pub top: f32,
    pub width: f32,
    pub height: f32,
}

impl Board {
    /// In the order of [`Board::outlines`].
    pub fn digits(&self) -> impl Iterator<Item = Digit<'_>> {
        self.outlines.iter().filter_map(|outline| self.digit(outline))
    }

    pub fn digit<'a>(&'a self, outline: &'a Outline) -> Option<Digit<'a>> {
        let name = outline.name.filter(|name| Digit::is_name(self.text(name.place)))?;
        Some(Digit { outline, name, board: self })
    }
}

impl<'a> Digit<'a> {
    /// The pins of the bars: clockwise from the top, and then the middle.
    pub const PINS: [&'static str; 7] = ["a", "b", "c", "d", "e", "f", "g"];

    /// Whether this name inside an outline makes it a digit.
    pub fn is_name(name: &str) -> bool {
        name.split('<').next().is_some_and(|stem| stem.trim_end() == "8")
    }

    /// The `tens` of `8<tens>`.
    pub fn bus(self) -> Option<&'a str> {
        let (_, argument) = self.board.text(self.name.place).split_once('<')?;
        Some(argument.strip_suffix('>').map_or("", str::trim))
    }

    /// Those inside the outline.
    pub fn words(self) -> impl Iterator<Item = Word> {
        self.outline.ports.iter().map(|(word, _)| *word).chain([self.name])
    }

    /// How a picture shows the words: on the outline, so that the bars have the inside.
    pub fn captions(self) -> impl Iterator<Item = (Word, &'a str)> {
        let Self { outline, name, board } = self;
        let pins = outline.ports.iter().map(move |(word, pins)| {
            let sides = [Side::West, Side::East, Side::North, Side::South];
            let mut beside = sides.into_iter().map(|side| word.position.step(side));
            let wall = beside.find(|&at| board.grid.glyph(at).is_outline());
            let position = pins.first().copied().or(wall).unwrap_or(word.position);
            (Word { position, ..*word }, board.text(word.place))
        });
        let Bounds { first, last } = outline.bounds;
        let position = Position { row: last.row, column: first.column };
        let foot = Word { position, width: last.column - first.column + 1, ..name };
        pins.chain(self.bus().map(|bus| (foot, bus)))
    }

    /// In the order of [`Self::PINS`], upright, and as large as the outline allows.
    pub fn bars(self) -> [Bar; 7] {
        // In units of a bar's thickness: its length, and the size of the whole figure.
        const LENGTH: f32 = 4.0;
        const FIGURE: (f32, f32) = (LENGTH + 2.0, 2.0 * LENGTH + 3.0);
        let bounds = self.outline.bounds;
        let Position { row, column } = bounds.within(bounds.last);
        let (width, height) = ((column + 1) as f32, (row + 1) as f32);
        let unit = ((width - 2.0) / (FIGURE.0 + 1.0)).min((height - 2.0) / (FIGURE.1 + 1.0));
        let (left, top) = ((width - FIGURE.0 * unit) / 2.0, (height - FIGURE.1 * unit) / 2.0);
        let bar = |x: f32, y: f32, width: f32, height: f32| Bar {
            left: left + x * unit,
            top: top + y * unit,
            width: width * unit,
            height: height * unit,
        };
        let pitch = LENGTH + 1.0;
        let lying = |row: f32| bar(0.85, row * pitch, LENGTH + 0.3, 1.0);
        let standing =
            |column: f32, row: f32| bar(column * pitch, 0.85 + row * pitch, 1.0, LENGTH + 0.3);
        [
            lying(0.0),
            standing(1.0, 0.0),
            standing(1.0, 1.0),
            lying(2.0),
            standing(0.0, 1.0),
            standing(0.0, 0.0),
            lying(1.0),
        ]
    }
}
