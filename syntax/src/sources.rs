//! The texts that places point into.

use std::sync::{Arc, OnceLock};

use relayc_runtime::{Name, Place};

/// Reads UTF-8, or what a byte-order mark says. Bytes that are neither become U+FFFD.
/// A lone carriage return becomes a line feed, the one line end that all parsers know.
pub fn decode_text(bytes: &[u8]) -> Arc<str> {
    let mut text = encoding_rs::UTF_8.decode(bytes).0;
    let returns = text.match_indices('\r').map(|(at, _)| at);
    let lone: Vec<_> = returns.filter(|&at| !text[at..].starts_with("\r\n")).collect();
    lone.into_iter().for_each(|at| text.to_mut().replace_range(at..=at, "\n"));
    text.into()
}

/// Every text that a [`Place`] can point into.
#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<Source>);

#[derive(Clone, Debug)]
pub struct Source {
    /// The path as the user gave it, or a name such as `--until`.
    pub name: Name,
    /// Empty where only the name is known, as for the sources of a compiled netlist.
    pub text: Arc<str>,
    line_ends: OnceLock<Vec<u32>>,
}

impl Source {
    /// That of a byte, from 1 on.
    pub fn line(&self, byte: u32) -> usize {
        let ends = || self.text.match_indices('\n').map(|(at, _)| at as u32).collect();
        self.line_ends.get_or_init(ends).partition_point(|&end| end < byte) + 1
    }
}

impl Sources {
    /// The code at `place` on one line, without the comments that end its lines.
    pub fn one_line(&self, place: Place) -> String {
        let code =
            self.text(place).lines().map(|line| line.split_once("//").map_or(line, |it| it.0));
        Vec::from_iter(code.flat_map(str::split_whitespace)).join(" ")
    }

    /// Gives the number for [`Place::file`].
    pub fn add(&mut self, name: &str, text: impl Into<Arc<str>>) -> u32 {
        self.0.push(Source { name: name.into(), text: text.into(), line_ends: OnceLock::new() });
        self.0.len() as u32 - 1
    }

    pub fn get(&self, file: u32) -> Option<&Source> {
        self.0.get(file as usize)
    }

    pub fn names(&self) -> Vec<Name> {
        self.0.iter().map(|source| source.name).collect()
    }

    /// The text at `place`, or nothing if it is not known.
    pub fn text(&self, place: Place) -> &str {
        self.get(place.file).and_then(|source| source.text.get(place.range())).unwrap_or("")
    }

    /// Where `place` starts, as `file:line:column`, or the file alone if its text is not known.
    pub fn location(&self, place: Place) -> Option<String> {
        let source @ Source { name, text, .. } = self.get(place.file)?;
        let Some(before) = text.get(..place.start as usize).filter(|_| !text.is_empty()) else {
            return Some(name.to_string());
        };
        let line = source.line(place.start);
        let column = before.chars().rev().take_while(|&letter| letter != '\n').count() + 1;
        Some(format!("{name}:{line}:{column}"))
    }
}
