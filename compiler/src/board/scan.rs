//! From text to cells and words.

use std::sync::Arc;

use relayc_runtime::Place;
use unicode_ident::{is_xid_continue, is_xid_start};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::{Board, Faults, Glyph, Grid, Sides, Word, WordKind};
use crate::error;

/// A zero-width space, which keeps apart what would be read as one. It takes no cell.
pub(super) const DIVIDER: char = '\u{200b}';

/// Every bare word is a label for now, and no cell has joins yet.
pub(super) fn scan(text: Arc<str>, file: u32) -> Board {
    let mut board = Board {
        grid: Grid::with_capacity(text.len()),
        words: Vec::new(),
        outlines: Vec::new(),
        faults: Faults::default(),
        text: text.clone(),
        file,
    };
    for line in lines(text.strip_prefix('\u{feff}').unwrap_or(&text)) {
        scan_line(&mut board, line.trim_end(), line.as_ptr().addr() - text.as_ptr().addr());
        board.grid.end_row();
    }
    board
}

/// A carriage return alone ends a line too.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}

fn scan_line(board: &mut Board, line: &str, start: usize) {
    let content = line.trim_start();
    let whole_line = kind_of_line(content);
    let mut first_tab = None;
    let mut rest = line;
    while let Some(character) = rest.chars().next() {
        let offset = start + line.len() - rest.len();
        let word = match whole_line {
            Some(kind) if rest.len() == content.len() => Some((kind, rest.len())),
            _ => word_starting(rest, character),
        };
        let (token, after) = rest.split_at(word.map_or(character.len_utf8(), |word| word.1));
        let is_drawn = match word {
            Some((kind, _)) => {
                push_word(board, kind, token, offset);
                kind == WordKind::Label
            }
            None if character == DIVIDER => false,
            None => push_character(board, character, offset),
        };
        if is_drawn && let Some(tab) = first_tab.take() {
            report_tab(board, tab);
        }
        if character == '\t' || word.is_some() {
            first_tab = first_tab.or_else(|| token.find('\t').map(|tab| offset + tab));
        }
        rest = after;
    }
}

/// Gives whether the character is part of the drawing.
#[inline]
fn push_character(board: &mut Board, character: char, offset: usize) -> bool {
    let glyph = if character == '\t' { Glyph::Empty } else { Glyph::of(character) };
    board.grid.push(glyph, offset);
    if !character.is_ascii() && character.width() == Some(2) {
        board.grid.push(Glyph::Empty, offset);
    }
    glyph != Glyph::Empty
}

fn push_word(board: &mut Board, kind: WordKind, text: &str, start: usize) {
    let glyph = if kind == WordKind::Label { Glyph::Label(Sides::ALL) } else { Glyph::Note };
    let (position, width) = (board.grid.end(), text.width().max(1));
    // A joined emoji is narrower than its characters, so the whole decides the width.
    let offsets = text.char_indices().flat_map(|(offset, character)| {
        std::iter::repeat_n(offset, character.width().unwrap_or(1))
    });
    let last = text.char_indices().next_back().map_or(0, |(offset, _)| offset);
    for offset in offsets.chain(std::iter::repeat(last)).take(width) {
        board.grid.push(glyph, start + offset);
    }
    let place = Place { file: board.file, start: start as u32, end: (start + text.len()) as u32 };
    board.words.push(Word { kind, position, width: width as u32, place });
}

/// For a line that is a comment or a statement.
pub(super) fn kind_of_line(content: &str) -> Option<WordKind> {
    let after_slashes = content.trim_start_matches('/');
    if matches!(content.len() - after_slashes.len(), 2 | 3)
        && after_slashes.chars().next().is_none_or(char::is_whitespace)
    {
        return Some(WordKind::Note);
    }
    let rest = content.strip_prefix("use").or_else(|| content.strip_prefix("clock"))?;
    let operand = rest.trim_start();
    // One that lacks its `;` goes to the parser too, which says so.
    let after_name = operand.trim_start_matches(is_xid_continue);
    let is_begun = operand.starts_with('"') || after_name.starts_with(['(', ':']);
    let is_statement = is_begun || (after_name.len() < operand.len() && operand.ends_with(';'));
    (is_statement && !rest.starts_with(is_xid_continue)).then_some(WordKind::Statement)
}

/// The kind and length of the word or quoted note with which `rest` starts.
#[inline]
pub(super) fn word_starting(rest: &str, first: char) -> Option<(WordKind, usize)> {
    if is_quote(first) {
        let closing = rest.char_indices().skip(1).find(|&(_, character)| is_quote(character));
        return Some((WordKind::Note, closing.map_or(rest.len(), |(at, it)| at + it.len_utf8())));
    }
    if !(is_xid_start(first) || first == '_' || first.is_ascii_digit()) {
        return None;
    }
    let mut after = rest.trim_start_matches(is_xid_continue);
    while let Some(index) = after.strip_prefix('[')
        && index.starts_with(|digit: char| digit.is_ascii_digit())
        && let Some(closed) =
            index.trim_start_matches(|digit: char| digit.is_ascii_digit()).strip_prefix(']')
    {
        after = closed;
    }
    Some((WordKind::Label, rest.len() - after.len()))
}

pub fn is_quote(character: char) -> bool {
    matches!(character, '"' | '“' | '”' | '„')
}

fn report_tab(board: &mut Board, offset: usize) {
    let place = Place { file: board.file, start: offset as u32, end: offset as u32 + 1 };
    board.faults.error(|| {
        error!("tab", "a tab inside a drawing is ambiguous")
            .label(place, "editors differ on the column that comes after this")
            .help("replace each tab with spaces")
    });
}
