//! The `use` and `clock` lines of a board, which follow its chips and labels.

use std::collections::HashSet;

use itertools::Itertools;
use relayc_runtime::Place;
use relayc_syntax::ast::{Imports, ItemKind, Origin};
use relayc_syntax::{Diagnostics, parse_clock_at, parse_file};

use super::{Parts, words};
use crate::Outcome;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Statements(pub(super) Vec<Statement>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Statement {
    pub text: String,
    /// Of the file that it was read from.
    pub line: Option<usize>,
    /// The name, and what stands between the brackets.
    clock: Option<(String, String)>,
    imports: Vec<Import>,
}

/// One name that a `use` line brings in.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Import {
    name: String,
    /// `std`, or a path in quotes.
    origin: String,
    /// What it is called there, unless it is the whole file.
    item: Option<String>,
}

impl Statements {
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|it| it.text.as_str())
    }

    /// Each name with its timing, such as `low: 4, high: 4`.
    pub fn clocks(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().flat_map(|it| &it.clock).map(|(name, timing)| (&**name, &**timing))
    }

    pub fn timing(&self, clock: &str) -> Option<&str> {
        self.clocks().find(|it| it.0 == clock).map(|it| it.1)
    }

    pub fn imports(&self, name: &str) -> bool {
        self.import(name).is_some()
    }

    pub fn add(&mut self, text: &str) {
        self.0.push(Statement::new(text, None));
    }

    /// It takes the place of the clock `old`, if there is one.
    pub fn set_clock(&mut self, old: &str, name: &str, timing: &str) {
        let text = format!("clock {name}({timing});");
        match self.0.iter_mut().find(|it| it.clock.as_ref().is_some_and(|it| it.0 == old)) {
            Some(found) if found.clock == Some((name.into(), timing.into())) => {}
            Some(found) => *found = Statement::new(&text, found.line),
            None => self.add(&text),
        }
    }

    pub fn remove_clocks(&mut self, is_gone: impl Fn(&str) -> bool) {
        self.0.retain(|it| !it.clock.as_ref().is_some_and(|it| is_gone(&it.0)));
    }

    /// Drops each clock and import whose last label or chip has gone.
    pub fn follow(&mut self, before: &Parts, after: &Parts) {
        if !self.0.is_empty() {
            let [before, after] = [before, after].map(Needs::of);
            self.remove_clocks(|name| before.labels.contains(name) && !after.labels.contains(name));
            self.remove_imports(|name| before.chips.contains(name) && !after.chips.contains(name));
        }
    }

    pub(super) fn needed_by(&self, parts: &Parts) -> Self {
        let (mut needed, needs) = (Self::default(), Needs::of(parts));
        let sound = self.0.iter().filter(|it| it.clock.is_some() || !it.imports.is_empty());
        sound.for_each(|it| needed.add(&it.text));
        needed.remove_clocks(|name| !needs.labels.contains(name));
        needed.remove_imports(|name| !needs.chips.contains(name));
        needed
    }

    /// Adds what `other` has and these lack. A clock that both have keeps its timing.
    pub fn merge(&mut self, other: &Self) -> Outcome {
        for import in other.0.iter().flat_map(|it| &it.imports) {
            match self.import(&import.name) {
                None => self.add(&use_line(std::slice::from_ref(import))),
                Some(own) if own == import => {}
                Some(Import { name, origin, .. }) => {
                    let advice = "Erase those chips first, or rename one of the two.";
                    return Err(format!("On this board, `{name}` comes from {origin}. {advice}"));
                }
            }
        }
        for (name, timing) in other.clocks() {
            if self.timing(name).is_none() {
                self.set_clock(name, name, timing);
            }
        }
        Ok(())
    }

    fn import(&self, name: &str) -> Option<&Import> {
        self.0.iter().flat_map(|it| &it.imports).find(|it| it.name == name)
    }

    fn remove_imports(&mut self, is_gone: impl Fn(&str) -> bool) {
        self.0.retain_mut(|statement| {
            if statement.imports.extract_if(.., |it| is_gone(&it.name)).count() == 0 {
                return true;
            }
            let groups = statement
                .imports
                .chunk_by(|a, b| a.origin == b.origin && a.item.is_some() && b.item.is_some());
            statement.text = groups.map(use_line).join(" ");
            !statement.imports.is_empty()
        });
    }
}

impl Statement {
    /// One with a mistake declares nothing, and stays as it is written.
    pub fn new(text: &str, line: Option<usize>) -> Self {
        let mut statement = Self { text: text.to_owned(), line, clock: None, imports: Vec::new() };
        let diagnostics = &mut Diagnostics::default();
        if text.starts_with("clock") {
            let whole = Place { file: 0, start: 0, end: text.len() as u32 };
            let name = parse_clock_at(text, whole, diagnostics).ok().map(|it| it.name.name);
            let code = text.split(';').next().and_then(|code| code.split_once('('));
            let timing = code.and_then(|it| it.1.rsplit_once(')')).map(|it| it.0.trim().to_owned());
            statement.clock = name.map(|name| name.to_string()).zip(timing);
            return statement;
        }
        for item in parse_file(text, 0, diagnostics).items {
            let ItemKind::Use(found) = item.kind else { continue };
            let origin = match &found.origin {
                Origin::Std(place) => &text[place.range()],
                Origin::File(path) => &text[path.place.range()],
            };
            let names = match found.imports {
                Imports::Whole(name) => vec![(name, None)],
                Imports::Names(names) => {
                    names.iter().map(|it| (it.alias.unwrap_or(it.name), Some(it.name))).collect()
                }
            };
            statement.imports.extend(names.into_iter().map(|(name, item)| Import {
                name: name.name.to_string(),
                origin: origin.to_owned(),
                item: item.map(|it| it.name.to_string()),
            }));
        }
        statement
    }
}

/// For one whole file, or for names from one origin.
fn use_line(imports: &[Import]) -> String {
    let Import { name, origin, item } = &imports[0];
    if item.is_none() {
        return format!("use {origin} as {name};");
    }
    let mut names = imports.iter().map(|it| it.item.iter().chain([&it.name]).dedup().join(" as "));
    format!("use {origin}::{{{}}};", names.join(", "))
}

/// The names that some parts mention.
struct Needs<'a> {
    labels: HashSet<&'a str>,
    /// With the constants among their arguments.
    chips: HashSet<&'a str>,
}

impl<'a> Needs<'a> {
    fn of(parts: &'a Parts) -> Self {
        Self {
            labels: parts.iter().filter_map(|part| part.item.name()).collect(),
            chips: parts.titles().into_iter().flat_map(words).collect(),
        }
    }
}
