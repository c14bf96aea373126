//! Lines of text from cells, some of which hold a whole word.

use std::iter::repeat_n;

use unicode_width::UnicodeWidthStr;

use super::{Glyph, Position, Side};

pub(super) struct Piece {
    pub position: Position,
    pub content: Content,
    /// What carries it on to the next column, should this one be widened.
    pub filler: char,
}

pub(super) enum Content {
    Character(char),
    Word(String, Anchor),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Anchor {
    /// It starts in its cell, and touches nothing at its ends.
    Free,
    /// It starts in its cell, where it is joined.
    Left,
    /// It starts right after the outline in the cell before.
    AfterOutline,
    /// It ends where the next cell starts.
    Right,
}

/// Words run over the empty cells beside them, and columns are widened only where that is not enough.
pub(super) fn lay_out(mut pieces: Vec<Piece>) -> Vec<String> {
    pieces.sort_by_key(|piece| piece.position);
    pieces.dedup_by_key(|piece| piece.position);
    let starts = column_starts(&pieces);
    let margin = pieces.iter().map(|piece| piece.start(&starts)).min().unwrap_or(0);
    let mut lines = Vec::new();
    for row in pieces.chunk_by(|a, b| a.position.row == b.position.row) {
        let (mut line, mut end, mut before) = (String::new(), margin, None::<&Piece>);
        for piece in row {
            let start = piece.start(&starts);
            if let Some(before) = before {
                let filled = before.filled_to(&starts).clamp(end, start);
                line.extend(repeat_n(before.filler, filled - end));
                end = filled;
            }
            line.extend(repeat_n(' ', start - end));
            match &piece.content {
                Content::Character(character) => line.push(*character),
                Content::Word(text, _) => line.push_str(text),
            }
            (end, before) = (start + piece.width(), Some(piece));
        }
        if let Some(last) = before.filter(|last| last.filler == '=') {
            line.extend(repeat_n(last.filler, last.filled_to(&starts) - end));
        }
        lines.resize(row[0].position.row as usize, String::new());
        lines.push(line);
    }
    lines
}

/// The column of text at which each column of cells starts, and one more for the end.
fn column_starts(pieces: &[Piece]) -> Vec<usize> {
    // Each says that the first column starts at least so far to the right of the second.
    let mut distances: Vec<(usize, usize, usize)> = Vec::new();
    for [left, right] in pieces.array_windows().filter(|[a, b]| a.position.row == b.position.row) {
        let are_joined = left.anchor() == Some(Anchor::Right)
            || left.filler != ' '
            || matches!(right.anchor(), Some(Anchor::Left | Anchor::AfterOutline));
        let words = [left, right].iter().filter(|piece| piece.anchor().is_some()).count();
        let mut room = left.width() + if are_joined { 0 } else { words };
        if left.anchor() == Some(Anchor::Right) {
            continue;
        }
        let mut column = right.column();
        if right.anchor() == Some(Anchor::Right) {
            (column, room) = (column + 1, room + right.width());
        }
        distances.push((column, left.column(), room));
    }
    for word in pieces.iter().filter(|piece| piece.anchor() == Some(Anchor::Free)) {
        let blockers = [Side::North, Side::South].map(|side| reaching(pieces, word, side));
        distances
            .extend(blockers.into_iter().flatten().map(|at| (at, word.column(), word.width())));
    }
    distances.sort_unstable();
    let mut distances = distances.into_iter().peekable();
    // A word at the left edge may run into the margin.
    let mut starts = vec![pieces.iter().map(Piece::width).max().unwrap_or(0)];
    for column in 1..=pieces.iter().map(|piece| piece.column() + 1).max().unwrap_or(0) {
        let mut start = starts[column - 1] + 1;
        while let Some((_, from, room)) = distances.next_if(|distance| distance.0 == column) {
            start = start.max(starts[from] + room);
        }
        starts.push(start);
    }
    starts
}

/// The first column, after its own, in which something to this side would touch `word`.
fn reaching(pieces: &[Piece], word: &Piece, side: Side) -> Option<usize> {
    let beside = word.position.step(side);
    let after = pieces[pieces.partition_point(|piece| piece.position <= beside)..].iter();
    let mut near = after.take_while(|piece| {
        piece.position.row == beside.row && piece.column() < word.column() + word.width()
    });
    let reaches = |piece: &&Piece| match piece.content {
        Content::Character(character) => Glyph::of(character).reach().has(side.opposite()),
        Content::Word(..) => false,
    };
    near.find(reaches).map(Piece::column)
}

impl Piece {
    fn column(&self) -> usize {
        self.position.column as usize
    }

    fn anchor(&self) -> Option<Anchor> {
        match self.content {
            Content::Character(_) => None,
            Content::Word(_, anchor) => Some(anchor),
        }
    }

    fn width(&self) -> usize {
        match &self.content {
            Content::Character(_) => 1,
            Content::Word(text, _) => text.width(),
        }
    }

    fn start(&self, starts: &[usize]) -> usize {
        match self.anchor() {
            Some(Anchor::Right) => starts[self.column() + 1] - self.width(),
            Some(Anchor::AfterOutline) => starts[self.column() - 1] + 1,
            _ => starts[self.column()],
        }
    }

    /// A label in the run of a wire may have covered several columns.
    fn filled_to(&self, starts: &[usize]) -> usize {
        if self.anchor().is_some() { usize::MAX } else { starts[self.column() + 1] }
    }
}
