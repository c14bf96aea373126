//! Places and faults as the page shows them, and the files that it brings along.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::sync::Mutex;

use itertools::Itertools;
use relayc_compiler::{Files, Severity, Sources};
use relayc_exchange::{Synthesis, Synthesizer};
use relayc_runtime::Place;
use relayc_simulation::Report;

use super::protocol::{Location, Problem, Reply};

/// So many lines of a source are sent on each side of one, and so many characters of each.
const AROUND: usize = 400;
const WIDEST: usize = 500;

/// `None` in an option, or a file whose text is not known.
pub fn location(sources: &Sources, place: Place) -> Option<Location> {
    let source = sources.get(place.file).filter(|it| is_file(&it.name) && !it.text.is_empty())?;
    Some(Location { file: source.name.to_string(), line: source.line(place.start) })
}

pub fn is_file(name: &str) -> bool {
    !name.starts_with("--")
}

pub fn excerpt(sources: &Sources, at: Location) -> Option<Reply> {
    let file = sources.names().iter().rposition(|name| *name == at.file.as_str())?;
    let first = at.line.saturating_sub(AROUND).max(1);
    let lines = sources.get(file as u32)?.text.lines().skip(first - 1).take(2 * AROUND);
    let text = lines.map(|line| String::from_iter(line.chars().take(WIDEST))).join("\n");
    Some(Reply::Source { at, first, text })
}

/// The errors first.
pub fn problems(Report { diagnostics, sources }: &Report) -> Vec<Problem> {
    let problems = diagnostics.iter().map(|fault| Problem {
        text: fault.render(sources, false).trim_end().to_owned(),
        error: fault.severity == Severity::Error,
        at: fault.place().and_then(|place| location(sources, place)),
    });
    problems.sorted_by_key(|it| !it.error).collect()
}

/// The host's files, and over them those that were brought along, which are never written.
pub struct Overlay {
    pub host: &'static dyn Synthesizer,
    brought: Mutex<HashMap<PathBuf, Vec<u8>>>,
}

impl Overlay {
    pub fn new(host: &'static dyn Synthesizer) -> Self {
        Self { host, brought: Mutex::default() }
    }

    /// Without bytes, the host's file counts again.
    pub fn put(&self, path: &Path, bytes: Option<Vec<u8>>) {
        let mut brought = self.brought.lock().expect("nothing panics under it");
        brought.remove(path);
        brought.extend(bytes.map(|bytes| (path.to_owned(), bytes)));
    }
}

impl Files for Overlay {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let brought = self.brought.lock().expect("nothing panics under it").get(path).cloned();
        brought.map_or_else(|| self.host.read(path), Ok)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        self.host.identity(path)
    }

    fn below(&self, folder: &Path, ending: &str) -> Vec<PathBuf> {
        self.host.below(folder, ending)
    }
}

impl Synthesizer for Overlay {
    fn synthesize(&self, job: Synthesis) -> io::Result<Output> {
        self.host.synthesize(job)
    }
}
