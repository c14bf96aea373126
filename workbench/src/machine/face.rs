//! What an array of lamps looks like.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Face {
    /// Of seven segments. Digit 0 of each row is on the right, as in a number.
    Digits { rows: usize, columns: usize },
    /// Dot 0 is at the top left.
    Dots { rows: usize, columns: usize },
}

impl Face {
    pub const SEGMENTS: usize = 7;

    /// `None` if lamps of this shape are no display.
    pub fn of(shape: &[u32]) -> Option<Self> {
        match Vec::from_iter(shape.iter().map(|&length| length as usize))[..] {
            _ if shape.contains(&0) => None,
            [Self::SEGMENTS] => Some(Self::Digits { rows: 1, columns: 1 }),
            [ref outer @ .., columns, Self::SEGMENTS] => {
                Some(Self::Digits { rows: outer.iter().product(), columns })
            }
            [rows, columns] => Some(Self::Dots { rows, columns }),
            _ => None,
        }
    }
}
