//! A host that has no disk and whose clock the test moves, and a page on it.

#![allow(dead_code, reason = "each test program uses a part")]

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use relayc_compiler::Files;
use relayc_exchange::Synthesizer;
use relayc_workbench::{Commit, Event, Host, Served, WallClock};
use serde_json::Value;

#[derive(Default)]
pub struct Memory {
    files: Arc<Mutex<BTreeMap<PathBuf, String>>>,
    /// As they were when changes were last asked for.
    seen: Mutex<BTreeMap<PathBuf, String>>,
    pub is_full: Mutex<bool>,
    pub time: Mutex<Duration>,
}

impl Memory {
    pub fn with(path: &str, text: &str) -> &'static Self {
        let memory = Box::leak(Box::<Self>::default());
        memory.write(path, text);
        memory
    }

    pub fn write(&self, path: &str, text: &str) {
        self.stage(path.as_ref(), text).unwrap()().unwrap();
    }

    pub fn text(&self, path: &str) -> String {
        self.files.lock().unwrap()[Path::new(path)].clone()
    }
}

impl Files for Memory {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        Ok(self.files.lock().unwrap().get(path).ok_or(io::ErrorKind::NotFound)?.clone().into())
    }
}

impl Synthesizer for Memory {}

impl WallClock for Memory {
    fn now(&self) -> Duration {
        *self.time.lock().unwrap()
    }
}

impl Host for Memory {
    fn files(&self) -> &dyn Synthesizer {
        self
    }

    fn list(&self, _: &Path) -> io::Result<Vec<PathBuf>> {
        Ok(self.files.lock().unwrap().keys().cloned().collect())
    }

    fn create_folder(&self, _: &Path) -> io::Result<()> {
        Ok(())
    }

    fn stage(&self, path: &Path, text: &str) -> io::Result<Commit> {
        if *self.is_full.lock().unwrap() {
            return Err(io::ErrorKind::StorageFull.into());
        }
        let (files, path, text) = (self.files.clone(), path.to_owned(), text.to_owned());
        Ok(Box::new(move || {
            files.lock().unwrap().insert(path, text);
            Ok(())
        }))
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.files.lock().unwrap().remove(path);
        Ok(())
    }

    fn exists(&self, path: &Path) -> bool {
        self.read(path).is_ok()
    }

    fn take_changed(&self) -> Vec<PathBuf> {
        let now = self.files.lock().unwrap().clone();
        let before = std::mem::replace(&mut *self.seen.lock().unwrap(), now.clone());
        let all = now.keys().chain(before.keys());
        all.filter(|&path| now.get(path) != before.get(path)).cloned().collect()
    }
}

pub struct Page(u64, pub Receiver<String>);

impl Page {
    pub fn open(id: u64, workbench: &mut impl Served) -> Self {
        let (outbox, updates) = sync_channel(1);
        workbench.frame([Event::Joined(id, outbox)]);
        Self(id, updates)
    }

    pub fn update(&self) -> Value {
        serde_json::from_str(&self.1.try_recv().unwrap()).unwrap()
    }

    pub fn ask(&self, workbench: &mut impl Served, request: Value) -> Value {
        workbench.frame([Event::Asked(self.0, request.to_string())]);
        self.update()
    }
}
