//! The cells of a board, and where each stands in its text.

use std::ops::Range;

use super::{Cell, Glyph, Position, Side, Sides};

/// Each row is only as long as its line, so a board costs no more than its text.
#[derive(Clone, Debug)]
pub struct Grid {
    cells: Vec<Cell>,
    /// The index of each row's first cell, and one more for the end.
    row_starts: Vec<u32>,
    /// A cell's index and byte offset, wherever it does not follow the last cell by one byte.
    anchors: Vec<(u32, u32)>,
}

impl Grid {
    pub(super) fn with_capacity(cells: usize) -> Self {
        Self { cells: Vec::with_capacity(cells), row_starts: vec![0], anchors: Vec::new() }
    }

    /// Beyond the drawing, every cell is empty.
    pub fn cell(&self, position: Position) -> Cell {
        self.index(position).map_or(Cell::default(), |index| self.cells[index])
    }

    pub fn glyph(&self, position: Position) -> Glyph {
        self.cell(position).glyph
    }

    pub fn height(&self) -> u32 {
        self.row_starts.len() as u32 - 1
    }

    pub fn row(&self, row: u32) -> &[Cell] {
        &self.cells[self.row_range(row)]
    }

    /// The cells that are not empty, in reading order.
    pub fn cells(&self) -> impl Iterator<Item = (Position, Cell)> {
        (0..self.height()).flat_map(move |row| {
            let cells = (0..).zip(self.row(row)).filter(|(_, cell)| cell.glyph != Glyph::Empty);
            cells.map(move |(column, &cell)| (Position { row, column }, cell))
        })
    }

    /// The number of cells that are stored, which bounds every [index](Self::index).
    pub(super) fn len(&self) -> usize {
        self.cells.len()
    }

    pub(super) fn index(&self, Position { row, column }: Position) -> Option<usize> {
        let row = self.row_range(row);
        ((column as usize) < row.len()).then(|| row.start + column as usize)
    }

    /// The byte at which the character of a stored cell starts.
    pub(super) fn offset(&self, position: Position) -> usize {
        let index = self.row_starts[position.row as usize] + position.column;
        let (anchor, offset) = self.anchors[self.anchors.partition_point(|it| it.0 <= index) - 1];
        (offset + index - anchor) as usize
    }

    /// The cell of the character at this byte, or else the nearest one before it.
    pub(super) fn position(&self, offset: u32) -> Position {
        let after = self.anchors.partition_point(|it| it.1 <= offset);
        let Some(&(anchor, start)) = after.checked_sub(1).map(|last| &self.anchors[last]) else {
            return Position::default();
        };
        let end = self.anchors.get(after).map_or(self.cells.len() as u32, |next| next.0);
        let mut index = (anchor + (offset - start)).min(end - 1);
        // Both columns of a wide character have its offset.
        let before = after.checked_sub(2).map(|before| self.anchors[before]);
        if index == anchor && before.is_some_and(|it| it.1 + (anchor - 1 - it.0) == start) {
            index -= 1;
        }
        let row = self.row_starts.partition_point(|&start| start <= index) - 1;
        Position { row: row as u32, column: index - self.row_starts[row] }
    }

    /// Where the next cell will stand.
    pub(super) fn end(&self) -> Position {
        let row = self.height();
        Position { row, column: self.cells.len() as u32 - self.row_starts[row as usize] }
    }

    #[inline]
    pub(super) fn push(&mut self, glyph: Glyph, offset: usize) {
        let (index, offset) = (self.cells.len() as u32, offset as u32);
        if self.anchors.last().is_none_or(|last| last.1 + (index - last.0) != offset) {
            self.anchors.push((index, offset));
        }
        self.cells.push(Cell { glyph, joins: Sides::NONE });
    }

    pub(super) fn end_row(&mut self) {
        self.row_starts.push(self.cells.len() as u32);
    }

    pub(super) fn set(&mut self, position: Position, glyph: Glyph) {
        let index = self.index(position).expect("only stored cells are changed");
        self.cells[index].glyph = glyph;
    }

    /// Works out the joins of every cell from the glyphs.
    pub(super) fn join(&mut self) {
        for row in 0..self.height() {
            let (this, below) = (self.row_range(row), self.row_range(row + 1));
            for index in this.start + 1..this.end {
                self.join_pair(index - 1, Side::East, index);
            }
            for (upper, lower) in this.zip(below) {
                self.join_pair(upper, Side::South, lower);
            }
        }
    }

    #[inline]
    fn join_pair(&mut self, first: usize, side: Side, second: usize) {
        if self.cells[first].glyph.joins(side, self.cells[second].glyph) {
            for (index, side) in [(first, side), (second, side.opposite())] {
                self.cells[index].joins = self.cells[index].joins | Sides::of(side);
            }
        }
    }

    fn row_range(&self, row: u32) -> Range<usize> {
        match self.row_starts.get(row as usize..) {
            Some([start, end, ..]) => *start as usize..*end as usize,
            _ => 0..0,
        }
    }
}
