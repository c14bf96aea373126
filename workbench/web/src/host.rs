//! Files in memory, of which the page keeps a copy, and the page's clock.

#![allow(clippy::disallowed_types, reason = "this is the host that lends the clock")]

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use relayc_compiler::{Files, has_ending};
use relayc_exchange::Synthesizer;
use relayc_runtime::time::Instant;
use relayc_workbench::{Commit, Host, WallClock};
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Browser {
    /// Sends a message to the page.
    pub tell: fn(Value),
    folder: Arc<Mutex<Folder>>,
    started: Instant,
}

#[derive(Default)]
struct Folder {
    /// By their identities.
    files: BTreeMap<PathBuf, Vec<u8>>,
    /// The paths that were read or looked for, as they were given, and those of them that have changed.
    read: BTreeSet<PathBuf>,
    changed: BTreeSet<PathBuf>,
}

impl Browser {
    pub fn new(tell: fn(Value)) -> Self {
        Self { tell, folder: Arc::default(), started: Instant::now() }
    }

    /// Without contents, the file is gone.
    pub fn put(&self, path: &Path, contents: Option<Vec<u8>>) {
        let (path, mut folder) = (self.identity(path), self.folder());
        let Folder { files, read, changed } = &mut *folder;
        if files.remove(&path) != contents {
            changed.extend(read.iter().filter(|it| self.identity(it) == path).cloned());
        }
        files.extend(contents.map(|contents| (path, contents)));
    }

    fn write(&self, path: &Path, text: Option<&str>) {
        self.put(path, text.map(Vec::from));
        (self.tell)(json!({"type": "wrote", "path": self.identity(path), "text": text}));
    }

    fn folder(&self) -> MutexGuard<'_, Folder> {
        self.folder.lock().expect("a panic ends the worker")
    }

    /// Each as it is reached through `folder`.
    fn all_below(&self, folder: &Path) -> Vec<PathBuf> {
        let (start, files) = (self.identity(folder), &self.folder().files);
        files.keys().filter_map(|it| Some(folder.join(it.strip_prefix(&start).ok()?))).collect()
    }
}

impl Files for Browser {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let mut folder = self.folder();
        folder.read.insert(path.to_owned());
        let missing = || io::Error::new(io::ErrorKind::NotFound, "it is not among your files");
        folder.files.get(&self.identity(path)).cloned().ok_or_else(missing)
    }

    fn below(&self, folder: &Path, ending: &str) -> Vec<PathBuf> {
        self.all_below(folder).into_iter().filter(|path| has_ending(path, ending)).collect()
    }
}

impl Synthesizer for Browser {}

impl WallClock for Browser {
    fn now(&self) -> Duration {
        self.started.elapsed()
    }
}

impl Host for Browser {
    fn files(&self) -> &dyn Synthesizer {
        self
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let depth = self.identity(folder).components().count() + 1;
        let is_in_it = |path: &PathBuf| self.identity(path).components().count() == depth;
        Ok(self.all_below(folder).into_iter().filter(is_in_it).collect())
    }

    fn create_folder(&self, _: &Path) -> io::Result<()> {
        Ok(())
    }

    fn stage(&self, path: &Path, text: &str) -> io::Result<Commit> {
        let (host, path, text) = (self.clone(), path.to_owned(), text.to_owned());
        Ok(Box::new(move || {
            host.write(&path, Some(&text));
            Ok(())
        }))
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.write(path, None);
        Ok(())
    }

    fn exists(&self, path: &Path) -> bool {
        self.folder().files.contains_key(&self.identity(path))
    }

    fn take_changed(&self) -> Vec<PathBuf> {
        std::mem::take(&mut self.folder().changed).into_iter().collect()
    }
}

#[test]
fn files_are_found_by_any_path_and_their_changes_by_those_that_were_used() {
    let host = Browser::new(drop);
    for path in ["a.board", "in/b.board", "in/deep/c.hex", "inner.board"] {
        host.put(path.as_ref(), Some(path.into()));
    }
    let paths = |all: &[&str]| Vec::from_iter(all.iter().map(PathBuf::from));
    assert_eq!(host.list(".".as_ref()).unwrap(), paths(&["./a.board", "./inner.board"]));
    assert_eq!(host.list("in/.".as_ref()).unwrap(), paths(&["in/b.board"]));
    assert_eq!(host.below("".as_ref(), "hex"), paths(&["in/deep/c.hex"]));
    assert_eq!(host.read("in/../a.board".as_ref()).unwrap(), b"a.board");
    assert!(host.read("new.board".as_ref()).is_err());
    for (path, contents) in [("a.board", None), ("new.board", Some("")), ("inner.board", None)] {
        host.put(path.as_ref(), contents.map(Vec::from));
    }
    assert_eq!(host.take_changed(), paths(&["in/../a.board", "new.board"]));
}
