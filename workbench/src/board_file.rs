//! The file behind the editor. A change that someone else made to it is never overwritten.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use relayc_compiler::decode_text;

use crate::{Host, Outcome};

pub struct BoardFile {
    pub host: &'static dyn Host,
    pub path: PathBuf,
    /// What it held when it was last read or written, if it was there.
    known: Option<Vec<u8>>,
    pub on_disk: OnDisk,
}

/// How the file stood to what is known of it, at the last [look](BoardFile::look).
#[derive(PartialEq)]
pub enum OnDisk {
    Same,
    Changed,
    Gone,
}

/// The kind of error with which a save refuses to overwrite what it has not seen.
pub const CONFLICT: io::ErrorKind = io::ErrorKind::AlreadyExists;

impl BoardFile {
    /// Gives its text too, unless there is no such file yet.
    pub fn open(host: &'static dyn Host, path: &Path) -> io::Result<(Self, Option<Arc<str>>)> {
        let known = read(host, path)?;
        // Line ends and a byte-order mark are kept, to be saved again.
        let decode = |bytes| str::from_utf8(bytes).map_or_else(|_| decode_text(bytes), Arc::from);
        let text = known.as_deref().map(decode);
        if text.as_ref().is_some_and(|text| text.contains([char::REPLACEMENT_CHARACTER, '\0'])) {
            let reason = "is not UTF-8 text, and saving it would lose characters: convert it first";
            return Err(io::Error::other(format!("`{}` {reason}", path.display())));
        }
        Ok((Self { host, path: path.to_owned(), known, on_disk: OnDisk::Same }, text))
    }

    /// One that can be saved only while no file has its name.
    pub fn new(host: &'static dyn Host, path: PathBuf) -> Self {
        Self { host, path, known: None, on_disk: OnDisk::Same }
    }

    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    /// Fails unless its folder is there, which it would be too late to learn at the first save.
    pub fn check_folder(&self) -> Outcome {
        if self.host.list(self.folder()).is_err_and(|it| it.kind() == io::ErrorKind::NotFound) {
            let (folder, name) = (self.folder().display(), self.name());
            return Err(format!("there is no folder `{folder}` for `{name}`: make it first"));
        }
        Ok(())
    }

    /// Of what it held when it was last read or written.
    pub fn digest(&self) -> String {
        digest(self.known.as_deref().unwrap_or_default())
    }

    /// Takes what is on disk for someone else's change.
    pub fn disown(&mut self) {
        if self.known.take().is_some() {
            self.on_disk = OnDisk::Changed;
        }
    }

    pub fn look(&mut self) -> io::Result<()> {
        self.on_disk = match read(self.host, &self.path)? {
            found if found == self.known => OnDisk::Same,
            Some(_) => OnDisk::Changed,
            None => OnDisk::Gone,
        };
        Ok(())
    }

    pub fn save(&mut self, text: &str) -> io::Result<()> {
        // It may have been removed since the start.
        self.host.create_folder(self.folder())?;
        let commit = self.host.stage(&self.path, text)?;
        // As late as can be, to leave another writer the least time.
        self.look()?;
        if self.on_disk == OnDisk::Changed {
            let text = format!("`{}` has changed on disk since it was opened here", self.name());
            return Err(io::Error::new(CONFLICT, text));
        }
        commit()?;
        (self.known, self.on_disk) = (Some(text.into()), OnDisk::Same);
        Ok(())
    }

    /// Saves beside this file, as `name-2.board` or the first such name that is free.
    pub fn save_copy(&self, text: &str) -> io::Result<Self> {
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        let path = |number| self.path.with_file_name(format!("{stem}-{number}.board"));
        let free = (2..).map(path).find(|path| !self.host.exists(path));
        let mut copy = Self::new(self.host, free.unwrap_or_default());
        copy.save(text)?;
        Ok(copy)
    }
}

/// FNV-1a. It is the same on every machine and in every version, so it may be stored.
pub fn digest(bytes: &[u8]) -> String {
    let step = |hash: u64, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", bytes.iter().fold(0xcbf2_9ce4_8422_2325, step))
}

fn read(host: &dyn Host, path: &Path) -> io::Result<Option<Vec<u8>>> {
    match host.files().read(path) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(io::Error::other(format!("cannot read `{}`: {error}", path.display()))),
    }
}
