//! The workbench's only ways to the outside.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use relayc_exchange::Synthesizer;

pub trait WallClock {
    /// The time since some fixed moment. It never goes back.
    fn now(&self) -> Duration;
}

/// Puts a [staged](Host::stage) file in its place, whole or not at all.
pub type Commit = Box<dyn FnOnce() -> io::Result<()>>;

/// Time, and the place where boards are kept.
pub trait Host: WallClock {
    /// For reading, by the workbench and by the compiler.
    fn files(&self) -> &dyn Synthesizer;

    /// What lies directly in `folder`.
    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>>;

    /// With the folders above it. It may be there already.
    fn create_folder(&self, folder: &Path) -> io::Result<()>;

    /// Does the slow part of writing a file. Nothing changes until the result is called.
    fn stage(&self, path: &Path, text: &str) -> io::Result<Commit>;

    fn remove(&self, path: &Path) -> io::Result<()>;

    fn exists(&self, path: &Path) -> bool;

    /// Writes a whole file, which no other user may read.
    fn write_private(&self, path: &Path, text: &str) -> io::Result<()> {
        self.stage(path, text)?()
    }

    /// Does a long job beside the frames, where there are threads.
    fn spawn(&self, job: Box<dyn FnOnce() + Send>) {
        job();
    }

    /// Of all files that were ever read or looked for, those that have changed since this was last
    /// called, by the paths that were used.
    fn take_changed(&self) -> Vec<PathBuf> {
        Vec::new()
    }
}
