//! Editions of chips: copies that never change, named as in `And.0123456789abcdef.board`.
//!
//! A level's board names editions in its `use` lines, and so does each edition. All that a solution
//! is made of is thus fixed, whatever becomes of the earlier levels, and it is still a plain board.

use std::collections::BTreeMap;

/// The file of each, by the name of its chip.
pub type Editions = BTreeMap<String, String>;

/// The chip and the file of a line such as `use "And.board" as And;`, with or without an edition.
fn parse(line: &str) -> Option<(&str, &str)> {
    let (file, chip) =
        line.trim().strip_prefix("use \"")?.strip_suffix(';')?.split_once("\" as ")?;
    let edition = file.strip_prefix(chip)?.strip_suffix(".board")?;
    let is_digest = |text: &str| text.bytes().all(|byte| byte.is_ascii_hexdigit());
    (edition.is_empty() || edition.strip_prefix('.').is_some_and(is_digest)).then_some((chip, file))
}

/// The file that always holds the best of a chip.
pub fn best_file(chip: &str) -> String {
    format!("{chip}.board")
}

/// The chips of a board, each with its file.
pub fn used(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines().filter_map(parse)
}

/// The chips for which a board names no edition.
pub fn loose(text: &str) -> impl Iterator<Item = &str> {
    used(text).filter(|&(chip, file)| file == best_file(chip)).map(|(chip, _)| chip)
}

/// The same board, made of these editions.
pub fn with(text: &str, editions: &Editions) -> String {
    rewritten(text, |chip| editions.get(chip).cloned())
}

/// The same board, naming no editions.
pub fn without(text: &str) -> String {
    rewritten(text, |chip| Some(best_file(chip)))
}

fn rewritten(text: &str, file_of: impl Fn(&str) -> Option<String>) -> String {
    let rewrite = |line: &str| {
        let (chip, file) = parse(line)?;
        Some(line.replacen(file, &file_of(chip)?, 1))
    };
    text.split_inclusive('\n').map(|line| rewrite(line).unwrap_or(line.to_owned())).collect()
}
