//! From a file's text to parts.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use relayc_compiler::board::{Board, Glyph, Position, Word, WordKind, is_quote};

use super::statements::Statement;
use super::{Chip, Item, Parts, Sheet, Statements, board};
use crate::geometry::{Area, Point};

pub(super) const BYTE_ORDER_MARK: char = '\u{feff}';

/// The text that a sheet was read from. A row whose parts are still the same is saved as it was.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Source {
    pub is_marked: bool,
    /// Each with its line end.
    pub lines: Vec<String>,
    /// The first run of statements takes no rows on the sheet. Any other takes a blank one, and so
    /// does this one if it keeps two drawings apart.
    pub hidden: Range<usize>,
    /// The lines of those others.
    pub shown: BTreeSet<usize>,
    pub parts: Parts,
    /// The row and column of each `.`, and the area that holds them all.
    pub dots: BTreeSet<(i64, i64)>,
    pub dotted: Option<Area>,
}

impl Source {
    pub fn row_of(&self, line: usize) -> i64 {
        (if line < self.hidden.end { line } else { line - self.hidden.len() }) as i64
    }

    pub fn line_of(&self, y: i64) -> Option<usize> {
        let y = usize::try_from(y).ok()?;
        let line = if y < self.hidden.start { y } else { y + self.hidden.len() };
        (line < self.lines.len()).then_some(line)
    }

    fn point(&self, Position { row, column }: Position) -> Point {
        Point::new(column.into(), self.row_of(row as usize))
    }

    fn read_drawing(&mut self, board: &Board) {
        for word in board.words.iter().filter(|word| word.kind != WordKind::Statement) {
            self.parts.insert(word_item(board, word).at(self.point(word.position)));
        }
        for row in 0..board.grid.height() {
            for (column, cell) in (0..).zip(board.grid.row(row)) {
                let (position, is_note) = (Position { row, column }, cell.glyph == Glyph::Note);
                let at = self.point(position);
                match board.text(board.place(position)).chars().next().unwrap_or(' ') {
                    other if is_note || other.is_whitespace() || self.parts.get(at).is_some() => {}
                    '.' => drop(self.dots.insert((at.y, at.x))),
                    character => self.parts.insert(Item::Cell(character).at(at)),
                }
            }
        }
        self.dotted = Area::around(self.dots.iter().map(|&(y, x)| Point::new(x, y)));
        for outline in &board.outlines {
            let corners = [outline.bounds.first, outline.bounds.last].map(|it| self.point(it));
            let title = outline.name.map(|word| self.point(word.position));
            self.gather_chip(Area::at(corners[0]).with(Area::at(corners[1])), title);
        }
    }

    /// All in the rectangle around an outline becomes one part, so two that share a wall stay together.
    fn gather_chip(&mut self, mut area: Area, title: Option<Point>) {
        let mut body = Vec::new();
        while let taken = self.parts.take(area)
            && !taken.is_empty()
        {
            area = taken.iter().map(|part| part.area()).fold(area, Area::with);
            body.extend(taken);
        }
        let (corner, back) = (area.corner(), Point::default() - area.corner());
        let body = body.into_iter().map(|part| part.shifted(back)).collect();
        let chip = Chip { area: area.shifted(back), body, title: title.map(|at| at + back) };
        self.parts.insert(Item::Chip(chip.into()).at(corner));
    }
}

impl Sheet {
    /// A text that is too large for a board gives no parts, and is kept as it is.
    pub fn read(text: &str) -> Self {
        let body = text.strip_prefix(BYTE_ORDER_MARK);
        let (is_marked, lines) = (body.is_some(), lines(body.unwrap_or(text)));
        let (mut source, mut statements) =
            (Source { is_marked, lines, ..Source::default() }, Vec::new());
        if let Ok(board) = board(text) {
            let statement =
                |it: &Word| Statement::new(board.text(it.place), Some(it.position.row as usize));
            statements = board.statements().map(statement).collect();
            let lines = statements.iter().filter_map(|it| it.line).collect_vec();
            source.hidden = hidden_lines(&board, &lines);
            source.shown = lines.into_iter().filter(|it| !source.hidden.contains(it)).collect();
            source.read_drawing(&board);
        }
        Self {
            parts: source.parts.clone(),
            statements: Statements(statements),
            source: Arc::new(source),
        }
    }
}

fn hidden_lines(board: &Board, statements: &[usize]) -> Range<usize> {
    let Some(run) = statements.chunk_by(|a, b| a + 1 == *b).next() else { return 0..0 };
    let run = run[0]..run[0] + run.len();
    let is_drawn = |line: usize| {
        let is_note = |word: &Word| matches!(word.kind, WordKind::Note | WordKind::Statement);
        let (row, cells) = (line as u32, board.grid.row(line as u32));
        (0..).zip(cells).any(|(column, cell)| {
            cell.glyph != Glyph::Empty
                && !board.word_at(Position { row, column }).is_some_and(is_note)
        })
    };
    if run.start > 0 && is_drawn(run.start - 1) && is_drawn(run.end) { 0..0 } else { run }
}

/// A comment, or a note that lacks its closing quote, would swallow whatever is put after it.
fn word_item(board: &Board, word: &Word) -> Item {
    let text = board.text(word.place);
    match word.kind {
        WordKind::Note if text.starts_with('/') => Item::note(text.trim_start_matches('/').trim()),
        WordKind::Note if text.matches(is_quote).count() < 2 => {
            Item::note(text.trim_start_matches(is_quote))
        }
        WordKind::Note => Item::Note(text.replace('\t', " ").into()),
        _ => Item::Label(text.into()),
    }
}

/// A carriage return alone ends a line too.
fn lines(mut text: &str) -> Vec<String> {
    let mut lines = Vec::new();
    while !text.is_empty() {
        let end = |at: usize| at + 1 + usize::from(text[at..].starts_with("\r\n"));
        let (line, rest) = text.split_at(text.find(['\r', '\n']).map_or(text.len(), end));
        lines.push(line.to_owned());
        text = rest;
    }
    lines
}
