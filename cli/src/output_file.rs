//! Files that are replaced whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::failure::cannot_write;
use crate::interrupt;

/// A buffered stream into a temporary file, which takes the place of the real one on
/// [`finish`](Self::finish) and is removed if dropped before. Commands get one from
/// [`Disk::create`](crate::disk::Disk::create), which protects their inputs.
pub struct OutputFile {
    /// The path as the user gave it, in quotes.
    name: String,
    file: BufWriter<File>,
    /// The temporary file and its target. A device or a pipe has none, as it cannot be replaced.
    replacement: Option<(TempPath, PathBuf)>,
}

impl OutputFile {
    pub fn create(path: &Path) -> io::Result<Self> {
        let name = format!("`{}`", path.display());
        let (file, replacement) = open(path).map_err(|error| cannot_write(&name, error))?;
        Ok(Self { name, file: BufWriter::with_capacity(1 << 16, file), replacement })
    }

    /// Writes `contents`, and finishes.
    pub fn fill(mut self, contents: impl AsRef<[u8]>) -> io::Result<()> {
        self.write_all(contents.as_ref())?;
        self.finish()
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.flush()?;
        let Some((temporary, target)) = self.replacement else { return Ok(()) };
        // Some file systems own up to a full disk only here.
        let synced = self.file.get_ref().sync_data();
        synced
            .and_then(|()| Ok(temporary.persist(target)?))
            .map_err(|error| cannot_write(&self.name, error))
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(|error| cannot_write(&self.name, error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush().map_err(|error| cannot_write(&self.name, error))
    }
}

impl Seek for OutputFile {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file.seek(position).map_err(|error| cannot_write(&self.name, error))
    }
}

fn open(path: &Path) -> io::Result<(File, Option<(TempPath, PathBuf)>)> {
    // Opening what is there refuses folders, loops of links and files that may not be written.
    let permissions = match File::options().write(true).open(path) {
        Ok(file) if !file.metadata()?.is_file() => return Ok((file, None)),
        Ok(file) => Some(file.metadata()?.permissions()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let target = target(path)?;
    let folder = target.parent().unwrap_or(&target);
    let mut doomed = interrupt::temporary_files();
    // `create_new` gives the permissions of any new file, where `tempfile` would make it private.
    let (file, temporary) = tempfile::Builder::new()
        .prefix(".relayc-")
        .suffix(".tmp")
        .make_in(folder, |path| File::create_new(path))?
        .into_parts();
    doomed.push(temporary.to_path_buf());
    if let Some(permissions) = permissions {
        file.set_permissions(permissions)?;
    }
    Ok((file, Some((temporary, target))))
}

/// The file that writing to `path` makes or changes. Links are followed even to a file that is not
/// there yet, so that they stay links.
pub fn target(path: &Path) -> io::Result<PathBuf> {
    /// As many as Linux follows.
    const MOST_LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let links = std::iter::successors(Some(std::path::absolute(path)?), follow);
    let end = links.take(MOST_LINKS + 1).last().unwrap_or_default();
    match (end.parent(), end.file_name()) {
        (Some(folder), Some(name)) => Ok(folder.canonicalize()?.join(name)),
        _ => Err(io::ErrorKind::IsADirectory.into()),
    }
}
