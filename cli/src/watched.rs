//! The disk, for commands that stay running and must notice when what they read has changed.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use relayc_compiler::Files;
use relayc_compiler::import::Synthesis;

use crate::disk::Disk;

/// A file that could not be read is watched too, as it may yet appear.
#[derive(Default)]
pub struct Watched {
    disk: Disk,
    read: Mutex<Vec<(PathBuf, Stamp)>>,
}

pub type Stamp = Option<(SystemTime, u64)>;

pub fn stamp(path: &Path) -> Stamp {
    let file = path.metadata().ok()?;
    Some((file.modified().ok()?, file.len()))
}

impl Watched {
    pub fn has_changed(&self) -> bool {
        self.stamps().iter().any(|(path, before)| stamp(path) != *before)
    }

    /// Call it before reading, so that a change in between is not missed.
    pub fn watch(&self, path: &Path) {
        self.stamps().push((path.to_owned(), stamp(path)));
    }

    fn stamps(&self) -> MutexGuard<'_, Vec<(PathBuf, Stamp)>> {
        self.read.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Files for Watched {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.watch(path);
        self.disk.read(path)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        self.disk.identity(path)
    }

    fn synthesize(&self, job: Synthesis) -> io::Result<Output> {
        self.disk.synthesize(job)
    }
}
