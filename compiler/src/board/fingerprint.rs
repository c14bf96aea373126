//! One number for a drawing, however it is turned, mirrored or moved.

use std::fmt;

use itertools::Itertools;

use super::{Board, Bounds, Cell, Glyph, Position, Side, Sides, Turn, Word, WordKind};

/// The same on every machine, so it may be stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fingerprint(pub u64);

impl fmt::Display for Fingerprint {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:016x}", self.0)
    }
}

/// What one cell adds to the fingerprint.
#[derive(Clone, Copy)]
struct Mark {
    position: Position,
    /// All that turning leaves alone.
    content: u64,
    sides: Sides,
}

impl Board {
    /// Each orientation gets the sum of its cells' hashes, and the least is the canonical one. A
    /// sum needs no order, so no turned copy of the board is ever made.
    pub fn fingerprint(&self) -> Fingerprint {
        let dropped = self.columns_inside_labels();
        let marks = || self.marks().filter_map(|mark| without_columns(mark, &dropped));
        let bounds = Bounds::of(marks().map(|mark| mark.position)).unwrap_or_default();
        let mut sums = [0_u64; 8];
        for Mark { position, content, sides } in marks() {
            for (sum, turn) in sums.iter_mut().zip(Turn::all()) {
                let Position { row, column } = bounds.turned(position, turn);
                let content = content ^ u64::from(turn.sides(sides).bits());
                *sum = sum.wrapping_add(mix(content, u64::from(row) << 32 | u64::from(column)));
            }
        }
        let clocks = self.statements().filter(|line| self.text(line.place).starts_with("clock"));
        let clocks = clocks.fold(0_u64, |sum, line| sum.wrapping_add(self.hash(line)));
        Fingerprint(mix(sums.into_iter().min().unwrap_or_default(), clocks))
    }

    fn marks(&self) -> impl Iterator<Item = Mark> {
        let cells = self.grid.cells().filter_map(|(position, Cell { glyph, joins })| {
            let (character, sides) = match glyph {
                Glyph::Label(_) | Glyph::Note | Glyph::Inside | Glyph::Stray => return None,
                Glyph::Wire(_) => ('+', joins),
                Glyph::Diode(side) => ('>', Sides::of(side)),
                Glyph::Pin(_) => ('=', joins),
                _ => (glyph.character(), joins),
            };
            Some(Mark { position, content: u64::from(character) << 8, sides })
        });
        // A label stands where it is joined, whichever way its letters run from there.
        let labels = self.words.iter().filter(|word| word.kind == WordKind::Label);
        let labels = labels.flat_map(|word| {
            let content = self.hash(word);
            let joins = word.joins(&self.grid);
            joins.map(move |(position, side)| Mark { position, content, sides: Sides::of(side) })
        });
        let pins = self.outlines.iter().flat_map(move |outline| {
            let chip = outline.name.map_or(0, |name| self.hash(&name));
            outline.ports.iter().flat_map(move |(port, pins)| {
                let content = mix(chip, self.hash(port));
                pins.iter().map(move |&position| Mark { position, content, sides: Sides::NONE })
            })
        });
        // A digit that shows a bus may have no pin to tell which.
        let digits = self.digits().flat_map(|digit| {
            let (content, Bounds { first, last }) = (self.hash(&digit.name), digit.outline.bounds);
            let columns = [first.column, last.column];
            let corners = [first.row, last.row].into_iter().cartesian_product(columns);
            corners.map(move |(row, column)| Mark {
                position: Position { row, column },
                content,
                sides: Sides::NONE,
            })
        });
        cells.chain(labels).chain(pins).chain(digits)
    }

    /// In rising order, the columns that are there only because a label in the run of a wire is
    /// longer than one letter.
    fn columns_inside_labels(&self) -> Vec<u32> {
        let is_in_run = |word: &&Word| {
            word.ends().iter().all(|&(end, side)| self.grid.cell(end).joins.has(side))
        };
        let inner = self.words.iter().filter(is_in_run).flat_map(|word| word.positions().skip(1));
        let columns = inner.map(|position| position.column).sorted_unstable().dedup().collect_vec();
        let mut is_needed = vec![false; columns.len()];
        for (position, Cell { glyph, joins }) in self.grid.cells() {
            let only_passes = match glyph {
                Glyph::Wire(_) => joins == Sides::HORIZONTAL,
                Glyph::Label(_) => (joins & Sides::VERTICAL).is_empty(),
                _ => glyph == Glyph::Note,
            };
            if !only_passes && let Ok(index) = columns.binary_search(&position.column) {
                is_needed[index] = true;
            }
        }
        columns.into_iter().zip(is_needed).filter(|it| !it.1).map(|it| it.0).collect()
    }

    /// Of a word's text, without its spaces or a comment after it.
    fn hash(&self, word: &Word) -> u64 {
        let text = self.text(word.place).split(';').next().unwrap_or_default();
        let characters = text.chars().filter(|character| !character.is_whitespace());
        characters.fold(0, |hash, character| mix(hash, character.into()))
    }
}

/// Moves a mark left past the `dropped` columns. One that stands in such a column goes with it,
/// unless it is the end of a label.
fn without_columns(mut mark: Mark, dropped: &[u32]) -> Option<Mark> {
    let column = mark.position.column;
    let before = dropped.partition_point(|&other| other <= column);
    let is_dropped = before > 0 && dropped[before - 1] == column;
    let stays_right = is_dropped && mark.sides == Sides::of(Side::West);
    mark.position.column = column + u32::from(stays_right) - before as u32;
    (!is_dropped || mark.sides != Sides::HORIZONTAL).then_some(mark)
}

/// Two rounds of SplitMix64's finaliser, which spreads every bit of each word over the result.
fn mix(first: u64, second: u64) -> u64 {
    let spread = |word: u64| {
        let word = word.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        word ^ word >> 31
    };
    spread(spread(first) ^ second)
}
