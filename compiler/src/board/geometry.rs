//! Positions, sides, and the eight ways to turn a board.

use std::ops::{BitAnd, BitOr, Sub};

/// A cell, counted from 0. Rows are the lines of the file, and columns follow Unicode's widths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub row: u32,
    pub column: u32,
}

impl Position {
    /// The neighbour. A step off the top or left edge wraps round to a cell that no board has.
    #[must_use]
    pub fn step(self, side: Side) -> Self {
        let (down, right) = side.offset();
        Self {
            row: self.row.wrapping_add_signed(down),
            column: self.column.wrapping_add_signed(right),
        }
    }

    /// The eight cells around this one, clockwise from the north.
    pub(super) fn around(self) -> impl Iterator<Item = Self> + Clone {
        let pair = move |side| [self.step(side), self.step(side).step(side.clockwise())];
        Side::ALL.into_iter().flat_map(pair)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    North,
    East,
    South,
    West,
}

impl Side {
    pub const ALL: [Self; 4] = [Self::North, Self::East, Self::South, Self::West];

    #[must_use]
    pub fn clockwise(self) -> Self {
        Self::ALL[(self as usize + 1) % 4]
    }

    #[must_use]
    pub fn opposite(self) -> Self {
        Self::ALL[(self as usize + 2) % 4]
    }

    /// This side and the opposite one.
    pub fn axis(self) -> Sides {
        Sides::of(self) | Sides::of(self.opposite())
    }

    /// Rows down, and columns to the right.
    pub fn offset(self) -> (i32, i32) {
        [(-1, 0), (0, 1), (1, 0), (0, -1)][self as usize]
    }

    /// As a message puts it.
    pub(super) fn words(self) -> &'static str {
        ["above", "to the right", "below", "to the left"][self as usize]
    }
}

/// A set of sides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sides(u8);

impl Sides {
    pub const NONE: Self = Self(0);
    pub const VERTICAL: Self = Self(0b0101);
    pub const HORIZONTAL: Self = Self(0b1010);
    pub const ALL: Self = Self(0b1111);

    pub const fn of(side: Side) -> Self {
        Self(1 << side as u8)
    }

    /// North is 1, east 2, south 4 and west 8.
    pub const fn from_bits(bits: u8) -> Self {
        Self(bits & Self::ALL.0)
    }

    pub fn bits(self) -> u8 {
        self.0
    }

    pub fn has(self, side: Side) -> bool {
        !(self & Self::of(side)).is_empty()
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    pub fn iter(self) -> impl Iterator<Item = Side> + Clone {
        Side::ALL.into_iter().filter(move |&side| self.has(side))
    }

    /// How many of these sides come before `side`, clockwise from the north.
    pub(super) fn rank(self, side: Side) -> u32 {
        (self.0 & (Self::of(side).0 - 1)).count_ones()
    }
}

impl BitOr for Sides {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Sides {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Sides {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl FromIterator<Side> for Sides {
    fn from_iter<Each: IntoIterator<Item = Side>>(sides: Each) -> Self {
        sides.into_iter().fold(Self::NONE, |all, side| all | Self::of(side))
    }
}

/// Left and right change places if `mirrored`; then come so many quarter turns clockwise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Turn {
    pub mirrored: bool,
    pub quarters: u8,
}

impl Turn {
    pub fn all() -> [Self; 8] {
        std::array::from_fn(|index| Self { mirrored: index >= 4, quarters: index as u8 % 4 })
    }

    pub fn side(self, side: Side) -> Side {
        let mirrored = if self.mirrored { 4 - side as usize } else { side as usize };
        Side::ALL[(mirrored + usize::from(self.quarters)) % 4]
    }

    pub fn sides(self, sides: Sides) -> Sides {
        sides.iter().map(|side| self.side(side)).collect()
    }

    /// Where a cell goes, in a rectangle from the origin to `last`.
    pub fn position(self, Position { row, column }: Position, last: Position) -> Position {
        let column = if self.mirrored { last.column - column } else { column };
        let (row, column) = match self.quarters % 4 {
            0 => (row, column),
            1 => (column, last.row - row),
            2 => (last.row - row, last.column - column),
            _ => (last.column - column, row),
        };
        Position { row, column }
    }
}

/// A rectangle of cells, with both its corners.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bounds {
    pub first: Position,
    pub last: Position,
}

impl Bounds {
    /// The smallest that holds all of `positions`.
    pub fn of(positions: impl IntoIterator<Item = Position>) -> Option<Self> {
        let mut positions = positions.into_iter();
        let first = positions.next()?;
        Some(positions.fold(Self { first, last: first }, Self::with))
    }

    #[must_use]
    pub fn with(self, Position { row, column }: Position) -> Self {
        let Self { first, last } = self;
        Self {
            first: Position { row: first.row.min(row), column: first.column.min(column) },
            last: Position { row: last.row.max(row), column: last.column.max(column) },
        }
    }

    /// `position` as counted from the first corner.
    pub fn within(self, Position { row, column }: Position) -> Position {
        Position { row: row - self.first.row, column: column - self.first.column }
    }

    /// Where a cell goes when this rectangle is turned and moved to the origin.
    pub fn turned(self, position: Position, turn: Turn) -> Position {
        turn.position(self.within(position), self.within(self.last))
    }
}
