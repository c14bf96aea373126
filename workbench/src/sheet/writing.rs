//! From parts to a file's text. Only the lines that an edit touched are written anew.

use relayc_compiler::board::{Position, spell_row};

use super::reading::BYTE_ORDER_MARK;
use super::statements::Statement;
use super::{Item, Sheet};
use crate::geometry::{Area, Point};

/// Where the cells of a sheet stand in its text. The statements that take no rows count as
/// standing above the sheet.
#[derive(Clone, Copy)]
pub struct Origin {
    corner: Point,
    /// The line at which those statements start, and their number.
    first: i64,
    count: i64,
}

impl Origin {
    pub fn point(self, Position { row, column }: Position) -> Point {
        let y = match i64::from(row) {
            row if row < self.first => row,
            row if row < self.first + self.count => row - self.first - self.count,
            row => row - self.count,
        };
        self.corner + Point::new(column.into(), y)
    }

    pub fn position(self, point: Point) -> Option<Position> {
        let Point { x, y } = point - self.corner;
        let row = match y {
            _ if y < -self.count => return None,
            ..0 => y + self.first + self.count,
            _ if y < self.first => y,
            _ => y + self.count,
        };
        Some(Position { row: row.try_into().ok()?, column: x.try_into().ok()? })
    }
}

impl Sheet {
    /// The whole board. It keeps its margins, and so its lamps their names, unless it grew past them.
    pub fn text(&self) -> (String, Origin) {
        let (source, zero) = (&self.source, Area::at(Point::default()));
        let corner = self.bounds().map_or(zero, |bounds| bounds.with(zero)).corner();

        // A statement needs a line to itself, and must not cut a drawing in two. If one has to give
        // way, all do, which keeps their order.
        let own_row = |it: &Statement| it.line.filter(|it| source.shown.contains(it));
        let mut rows = self.statements.0.iter().filter_map(own_row);
        let have_room = rows.all(|line| self.parts.row(source.row_of(line)).is_empty());
        let (scattered, block): (Vec<_>, Vec<_>) =
            self.statements.0.iter().partition(|it| have_room && own_row(it).is_some());
        let is_drawn = |y| self.parts.row(y).iter().any(|it| !matches!(it.item, Item::Note(_)));
        let first = match source.hidden.start as i64 {
            y if y == 0 || is_drawn(y - 1) && is_drawn(y) => corner.y,
            y => y,
        };

        let mut text = Lines::new(self);
        let end = self.end().max(first);
        for y in corner.y..=end {
            if y == first {
                block.iter().for_each(|it| text.statement(it));
            }
            let line = source.line_of(y);
            match scattered.iter().find(|it| it.line == line) {
                _ if y == end => {}
                Some(statement) => text.statement(statement),
                None => text.push(&self.row_text(y, corner.x), line),
            }
        }
        (text.text, Origin { corner, first: first - corner.y, count: block.len() as i64 })
    }

    /// The row after the last. Rows at the end that an edit has emptied are left out.
    fn end(&self) -> i64 {
        let source = &self.source;
        let count = (source.lines.len() - source.hidden.len()) as i64;
        let kept = Some(count - 1).filter(|&y| source.parts.row(y).is_empty());
        let last_statement = source.shown.last().map(|&line| source.row_of(line));
        let rows = [self.bounds().map(|it| it.bottom), kept, last_statement];
        rows.into_iter().flatten().max().map_or(0, |y| y + 1)
    }

    /// From the column `left` on.
    fn row_text(&self, y: i64, left: i64) -> String {
        let source = &self.source;
        let line = source.line_of(y).filter(|line| !source.shown.contains(line));
        if let Some(line) = line.filter(|_| self.parts.row(y) == source.parts.row(y)) {
            let text = split_end(&source.lines[line]).0;
            return " ".repeat(if text.is_empty() { 0 } else { -left as usize }) + text;
        }
        let blank = |x| String::from(if source.dots.contains(&(y, x)) { '.' } else { ' ' });
        let (mut pieces, mut x) = (Vec::new(), left);
        for part in self.parts.written_row(y) {
            pieces.extend((x..part.at.x).map(blank).chain([part.item.text()]));
            x = part.area().right + 1;
        }
        if let Some(&(_, last)) = source.dots.range((y, x)..(y + 1, 0)).next_back() {
            pieces.extend((x..=last).map(blank));
        }
        spell_row(pieces)
    }
}

/// A text in which each line ends as it did, and a new one as the first did.
struct Lines<'a> {
    text: String,
    old: &'a [String],
    usual_end: &'a str,
    /// The last line had no end, and gets one only if another follows.
    is_open: bool,
}

impl<'a> Lines<'a> {
    fn new(Sheet { source, .. }: &'a Sheet) -> Self {
        let usual_end =
            source.lines.first().map(|line| split_end(line).1).filter(|it| !it.is_empty());
        let text = source.is_marked.then_some(BYTE_ORDER_MARK).into_iter().collect();
        Self { text, old: &source.lines, usual_end: usual_end.unwrap_or("\n"), is_open: false }
    }

    fn statement(&mut self, Statement { text, line, .. }: &Statement) {
        let old = line.map(|line| split_end(&self.old[line]).0).filter(|old| old.trim() == text);
        self.push(old.unwrap_or(text), *line);
    }

    fn push(&mut self, text: &str, line: Option<usize>) {
        let end = line.map_or(self.usual_end, |line| split_end(&self.old[line]).1);
        if std::mem::replace(&mut self.is_open, end.is_empty()) {
            self.text.push_str(self.usual_end);
        }
        // The two would be one line end.
        if text.is_empty() && end == "\n" && self.text.ends_with('\r') {
            self.text.push('\r');
        }
        self.text.extend([text, end]);
    }
}

fn split_end(line: &str) -> (&str, &str) {
    line.split_at(line.trim_end_matches(['\r', '\n']).len())
}
