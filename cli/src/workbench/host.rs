//! The disk and the clock, as the workbench sees them.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use relayc_exchange::Synthesizer;
use relayc_workbench::{Commit, Host, WallClock};

use crate::disk::Disk;
use crate::failure::cannot_write;
use crate::output_file::OutputFile;

pub struct System;

static DISK: LazyLock<Disk> = LazyLock::new(Disk::default);

impl WallClock for System {
    fn now(&self) -> Duration {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed()
    }
}

impl Host for System {
    fn files(&self) -> &dyn Synthesizer {
        &*DISK
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        folder.read_dir()?.map(|entry| Ok(entry?.path())).collect()
    }

    fn create_folder(&self, folder: &Path) -> io::Result<()> {
        std::fs::create_dir_all(folder)
    }

    fn stage(&self, path: &Path, text: &str) -> io::Result<Commit> {
        let mut file = OutputFile::create(path)?;
        file.write_all(text.as_bytes())?;
        Ok(Box::new(|| file.finish()))
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        std::fs::remove_file(path)
    }

    fn exists(&self, path: &Path) -> bool {
        path.exists()
    }

    fn write_private(&self, path: &Path, text: &str) -> io::Result<()> {
        let write = || {
            let mut builder = tempfile::Builder::new();
            let mut file = builder.prefix(".relayc-").tempfile_in(path.with_file_name("."))?;
            file.write_all(text.as_bytes())?;
            file.persist(path)?;
            Ok(())
        };
        // The cause is given by its kind, as its text would name the temporary file.
        write().map_err(|cause: io::Error| {
            cannot_write(format!("`{}`", path.display()), cause.kind().into())
        })
    }

    fn spawn(&self, job: Box<dyn FnOnce() + Send>) {
        let thread = std::thread::Builder::new().stack_size(crate::suite::STACK).spawn(job);
        thread.expect("there is room for one more thread");
    }

    fn take_changed(&self) -> Vec<PathBuf> {
        DISK.watched.take_changed()
    }
}
