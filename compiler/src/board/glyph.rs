//! What each character of a drawing means.

use super::{Side, Sides, Turn};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Glyph {
    #[default]
    Empty,
    /// With the sides to which it is drawn.
    Wire(Sides),
    Bridge,
    Power,
    Lamp,
    /// A port that has no label, as a picture has no letters.
    Input,
    Switch {
        normally_closed: bool,
    },
    /// With the side to which it conducts.
    Diode(Side),
    /// One column of a label, with the sides to which it reaches.
    Label(Sides),
    /// One column of a note.
    Note,
    Outline,
    /// A cell of an outline through which a port reaches out to this side.
    Pin(Side),
    /// Whatever an outline encloses.
    Inside,
    /// A character that means nothing on a board.
    Stray,
}

/// Wires by the bits of their [`Sides`].
const LIGHT_LINES: [char; 16] =
    [' ', '╵', '╶', '└', '╷', '│', '┌', '├', '╴', '┘', '─', '┴', '┐', '┤', '┬', '┼'];
const HEAVY_LINES: [char; 16] =
    [' ', '╹', '╺', '┗', '╻', '┃', '┏', '┣', '╸', '┛', '━', '┻', '┓', '┫', '┳', '╋'];
const ROUNDED_LINES: [char; 16] =
    [' ', ' ', ' ', '╰', ' ', '┆', '╭', ' ', ' ', '╯', '┄', ' ', '╮', ' ', ' ', ' '];

impl Glyph {
    /// What a character means outside a word or a note. `v` is a diode here.
    pub fn of(character: char) -> Self {
        match character {
            ' ' | '.' => Self::Empty,
            '#' | '+' => Self::Wire(Sides::ALL),
            '-' | '┈' | '╌' => Self::Wire(Sides::HORIZONTAL),
            '|' | '┊' | '╎' => Self::Wire(Sides::VERTICAL),
            '%' => Self::Bridge,
            '*' => Self::Power,
            '@' => Self::Lamp,
            '◉' => Self::Input,
            '/' => Self::Switch { normally_closed: false },
            '!' => Self::Switch { normally_closed: true },
            '^' => Self::Diode(Side::North),
            '>' => Self::Diode(Side::East),
            'v' => Self::Diode(Side::South),
            '<' => Self::Diode(Side::West),
            '=' | ':' | '═'..='╬' => Self::Outline,
            // Web pages and word processors swap these in for spaces.
            '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{3000}' => Self::Empty,
            _ => [LIGHT_LINES, HEAVY_LINES, ROUNDED_LINES]
                .iter()
                .find_map(|lines| lines.iter().position(|&line| line == character))
                .map_or(Self::Stray, |bits| Self::Wire(Sides::from_bits(bits as u8))),
        }
    }

    /// The plainest character that means this. What belongs to a word has none, and gets a space.
    pub fn character(self) -> char {
        match self {
            Self::Wire(Sides::ALL) => '+',
            Self::Wire(Sides::HORIZONTAL) => '-',
            Self::Wire(Sides::VERTICAL) => '|',
            Self::Wire(sides) => box_drawing(sides),
            Self::Bridge => '%',
            Self::Power => '*',
            Self::Lamp => '@',
            Self::Input => '◉',
            Self::Switch { normally_closed: false } => '/',
            Self::Switch { normally_closed: true } => '!',
            Self::Diode(side) => ['^', '>', 'v', '<'][side as usize],
            Self::Outline | Self::Pin(Side::North | Side::South) => '=',
            Self::Pin(_) => ':',
            Self::Empty | Self::Label(_) | Self::Note | Self::Inside | Self::Stray => ' ',
        }
    }

    /// The sides on which it joins a neighbour that reaches back.
    pub fn reach(self) -> Sides {
        match self {
            Self::Wire(sides) | Self::Label(sides) => sides,
            Self::Bridge | Self::Power | Self::Lamp | Self::Input | Self::Switch { .. } => {
                Sides::ALL
            }
            Self::Diode(side) => side.axis(),
            Self::Pin(side) => Sides::of(side),
            Self::Empty | Self::Note | Self::Outline | Self::Inside | Self::Stray => Sides::NONE,
        }
    }

    /// Whether it joins `neighbour`, which stands to this `side` of it.
    pub fn joins(self, side: Side, neighbour: Self) -> bool {
        let shun_each_other = matches!(
            (self, neighbour),
            (Self::Lamp, Self::Lamp)
                | (Self::Input, Self::Input)
                | (Self::Label(_), Self::Label(_))
        );
        self.reach().has(side) && neighbour.reach().has(side.opposite()) && !shun_each_other
    }

    pub fn is_outline(self) -> bool {
        matches!(self, Self::Outline | Self::Pin(_))
    }

    #[must_use]
    pub fn turned(self, turn: Turn) -> Self {
        match self {
            Self::Wire(sides) => Self::Wire(turn.sides(sides)),
            Self::Label(sides) => Self::Label(turn.sides(sides)),
            Self::Diode(side) => Self::Diode(turn.side(side)),
            Self::Pin(side) => Self::Pin(turn.side(side)),
            other => other,
        }
    }
}

/// The character for a wire that is drawn to exactly these sides.
pub fn box_drawing(sides: Sides) -> char {
    LIGHT_LINES[usize::from(sides.bits())]
}

/// A glyph, and the sides on which it does join its neighbours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cell {
    pub glyph: Glyph,
    pub joins: Sides,
}

impl Cell {
    /// The side of a switch's coil, if it has three neighbours. Its contact lies across that.
    pub fn coil(self) -> Option<Side> {
        let is_whole = matches!(self.glyph, Glyph::Switch { .. }) && self.joins.count() == 3;
        self.joins.iter().find(|side| is_whole && !self.joins.has(side.opposite()))
    }
}
