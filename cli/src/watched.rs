//! Files as they were when they were read, for commands that stay running and must notice a change.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use crate::lock;

/// A file that could not be read is watched too, as it may yet appear.
#[derive(Debug, Default)]
pub struct Watched(Mutex<BTreeSet<(PathBuf, Stamp)>>);

/// The time of the last write, the length, and what else tells one state of a file from another.
type Stamp = Option<(SystemTime, u64, [i64; 3])>;

fn stamp(path: &Path) -> Stamp {
    let file = path.metadata().ok()?;
    // Copies and archives keep the time of the last write, but cannot keep these.
    #[cfg(unix)]
    let inode = {
        use std::os::unix::fs::MetadataExt;
        [file.ino() as i64, file.ctime(), file.ctime_nsec()]
    };
    #[cfg(not(unix))]
    let inode = [0; 3];
    Some((file.modified().ok()?, file.len(), inode))
}

impl Watched {
    pub fn has_changed(&self) -> bool {
        lock(&self.0).iter().any(|(path, before)| stamp(path) != *before)
    }

    /// Gives the files that have changed, and watches them as they are now.
    pub fn take_changed(&self) -> Vec<PathBuf> {
        let mut watched = lock(&self.0);
        let now: BTreeSet<_> =
            watched.iter().map(|(path, _)| (path.clone(), stamp(path))).collect();
        let changed = watched.difference(&now).map(|(path, _)| path.clone()).collect();
        *watched = now;
        changed
    }

    /// Call it before reading, so that a change in between is not missed.
    pub fn watch(&self, path: &Path) {
        lock(&self.0).insert((path.to_owned(), stamp(path)));
    }

    /// Watches what `other` does, as it was then.
    pub fn watch_all(&self, other: &Self) {
        lock(&self.0).extend(lock(&other.0).iter().cloned());
    }

    pub fn watches(&self, is_it: impl Fn(&Path) -> bool) -> bool {
        lock(&self.0).iter().any(|(path, _)| is_it(path))
    }
}
