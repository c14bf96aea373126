//! Between byte offsets and the protocol's positions, which count UTF-16 units in a line.

use gen_lsp_types::{Position, Range};
use relayc_runtime::Place;

pub struct Lines<'t> {
    text: &'t str,
    starts: Vec<usize>,
    /// For each letter beyond ASCII: where it ends, and how many more bytes than units lie before
    /// that. With this, a long line is not counted again for each of its tokens.
    surplus: Vec<(usize, usize)>,
}

impl<'t> Lines<'t> {
    pub fn of(text: &'t str) -> Self {
        let (mut starts, mut surplus, mut total) = (vec![0], Vec::new(), 0);
        for (start, letter) in text.char_indices() {
            let end = start + letter.len_utf8();
            if letter == '\n' || letter == '\r' && !text[end..].starts_with('\n') {
                starts.push(end);
            } else if !letter.is_ascii() {
                total += letter.len_utf8() - letter.len_utf16();
                surplus.push((end, total));
            }
        }
        Self { text, starts, surplus }
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let character = self.units_before(offset) - self.units_before(self.starts[line]);
        Position { line: line as u32, character: character as u32 }
    }

    pub fn range(&self, place: Place) -> Range {
        Range { start: self.position(place.start as usize), end: self.position(place.end as usize) }
    }

    /// A position past the end of its line, or of the text, means that end.
    pub fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.starts.get(position.line as usize) else { return self.text.len() };
        let mut units = 0;
        let fits = |letter: &char| {
            units += letter.len_utf16();
            units <= position.character as usize && !matches!(letter, '\r' | '\n')
        };
        start + self.text[start..].chars().take_while(fits).map(char::len_utf8).sum::<usize>()
    }

    pub fn place(&self, file: u32, range: Range) -> Place {
        let [start, end] = [range.start, range.end].map(|position| self.offset(position) as u32);
        Place { file, start, end: end.max(start) }
    }

    fn units_before(&self, offset: usize) -> usize {
        let before = &self.surplus[..self.surplus.partition_point(|&(end, _)| end <= offset)];
        offset - before.last().map_or(0, |&(_, total)| total)
    }
}
