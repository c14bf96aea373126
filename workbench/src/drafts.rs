//! Unsaved work, kept beside its board as `.NAME.board.draft-1`.
//!
//! Each editor takes a number that is free, so neither a second editor nor a new stroke overwrites
//! a draft that nobody has answered for. A draft's first line gives the format, and the digest of
//! the file that the work began from. The rest is the board.

use std::io;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::board_file::BoardFile;

const FORMAT: &str = "relayc-draft 1";

#[derive(Default)]
pub struct Drafts {
    /// This editor's, with all that it holds.
    own: Option<(PathBuf, String)>,
    /// Those that were there at the start. The last is offered first.
    pub left: Vec<Draft>,
}

pub struct Draft {
    pub path: PathBuf,
    pub text: String,
    /// Of the file that it was made from.
    pub digest: String,
}

impl Drafts {
    /// One that cannot be read, or is of a later format, is left alone.
    pub fn beside(file: &BoardFile) -> Self {
        let (prefix, paths) = (prefix(file), file.host.list(file.folder()).unwrap_or_default());
        let number =
            |path: &PathBuf| path.file_name()?.to_str()?.strip_prefix(&prefix)?.parse().ok();
        let read = |number| {
            let path = path(file, number);
            let contents = String::from_utf8(file.host.files().read(&path).ok()?).ok()?;
            let (head, text) = contents.split_once('\n')?;
            let digest = head.strip_prefix(FORMAT)?.strip_prefix(' ')?.to_owned();
            Some(Draft { path, text: text.to_owned(), digest })
        };
        Self {
            own: None,
            left: paths.iter().filter_map(number).sorted_unstable().filter_map(read).collect(),
        }
    }

    pub fn write(&mut self, file: &BoardFile, text: &str) -> io::Result<()> {
        let free = || (1..).map(|number| path(file, number)).find(|path| !file.host.exists(path));
        let path = self.intact(file).or_else(free).unwrap_or_default();
        let contents = format!("{FORMAT} {}\n{text}", file.digest());
        file.host.write_private(&path, &contents)?;
        self.own = Some((path, contents));
        Ok(())
    }

    pub fn remove_own(&mut self, file: &BoardFile) -> io::Result<()> {
        self.intact(file).map_or(Ok(()), |path| file.host.remove(&path))?;
        self.own = None;
        Ok(())
    }

    /// Another editor was offered this one's draft, and has taken it or thrown it away.
    pub fn is_own_lost(&self, file: &BoardFile) -> bool {
        self.own.is_some() && self.intact(file).is_none()
    }

    fn intact(&self, file: &BoardFile) -> Option<PathBuf> {
        let (path, contents) = self.own.as_ref()?;
        (file.host.files().read(path).ok()? == contents.as_bytes()).then(|| path.clone())
    }
}

/// Whether a file is a draft of this board.
pub fn is_draft(file: &BoardFile, path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&prefix(file)))
}

fn prefix(file: &BoardFile) -> String {
    format!(".{}.draft-", file.name())
}

fn path(file: &BoardFile, number: u64) -> PathBuf {
    file.path.with_file_name(format!("{}{number}", prefix(file)))
}
