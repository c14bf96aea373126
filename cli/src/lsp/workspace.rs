//! The open documents, which stand in for their files, and what is known of each.

use relayc_compiler::import::Synthesis;
use std::cell::OnceCell;
use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::rc::Rc;
use std::sync::{Mutex, PoisonError};

use gen_lsp_types::{
    Location, Range, TextDocumentContentChangeEvent as Change, TextDocumentItem,
    TextDocumentPositionParams, Uri, VersionedTextDocumentIdentifier,
};
use relayc_compiler::ide::{Analysis, SymbolId};
use relayc_compiler::{Files, STANDARD_FOLDER, decode_text};
use relayc_runtime::Place;
use serde_json::Value;

use super::lines::Lines;
use super::{Answer, uri};
use crate::disk::{self, Disk};
use crate::watched::{self, Stamp, Watched};

pub struct Workspace {
    folders: Vec<PathBuf>,
    /// The one that was changed last comes last.
    documents: Vec<Document>,
    checks: HashMap<Uri, Check>,
    synthesized: Synthesized,
}

/// What Yosys made of each file and top module. It is too slow to run for each key.
type Synthesized = Mutex<HashMap<(PathBuf, String), (Stamp, Output)>>;

struct Document {
    uri: Uri,
    path: PathBuf,
    identity: PathBuf,
    version: i32,
    text: String,
}

struct Check {
    analysis: Rc<Analysis>,
    disk: Watched,
    /// The identities of all the files that it asked for.
    asked: Vec<PathBuf>,
    is_published: bool,
}

impl Workspace {
    pub fn new(client: &Value) -> Self {
        let listed = client["workspaceFolders"].as_array().into_iter().flatten();
        let uris = listed.map(|folder| &folder["uri"]).chain([&client["rootUri"]]);
        let mut folders: Vec<_> = uris.filter_map(|it| uri::to_path(it.as_str()?)).collect();
        folders.dedup();
        let (documents, checks, synthesized) = Default::default();
        Self { folders, documents, checks, synthesized }
    }

    pub fn open(&mut self, TextDocumentItem { uri, version, text, language_id }: TextDocumentItem) {
        let ending = if language_id.to_string().contains("board") { "board" } else { "relay" };
        let path = uri::to_path(&uri.0).unwrap_or_else(|| format!("{uri}.{ending}").into());
        self.close(&uri);
        let identity = Disk::default().identity(&path);
        self.put(Document { uri, path, identity, version, text });
    }

    pub fn change(&mut self, changed: VersionedTextDocumentIdentifier, changes: Vec<Change>) {
        let Some(mut document) = self.take(&changed.text_document_identifier.uri) else { return };
        for change in changes {
            match change {
                Change::TextDocumentContentChangeWholeDocument(whole) => document.text = whole.text,
                Change::TextDocumentContentChangePartial(part) => {
                    let place = Lines::of(&document.text).place(0, part.range);
                    document.text.replace_range(place.range(), &part.text);
                }
            }
        }
        self.put(Document { version: changed.version, ..document });
    }

    pub fn close(&mut self, uri: &Uri) {
        self.take(uri);
    }

    fn put(&mut self, document: Document) {
        self.checks.retain(|_, check| !check.asked.contains(&document.identity));
        self.documents.push(document);
    }

    fn take(&mut self, uri: &Uri) -> Option<Document> {
        let document = self.documents.remove(self.documents.iter().position(|it| it.uri == *uri)?);
        self.checks.retain(|of, check| of != uri && !check.asked.contains(&document.identity));
        Some(document)
    }

    /// A document whose diagnostics the editor has not been sent, with its version.
    pub fn unpublished(&mut self) -> Option<(Uri, i32, View)> {
        self.checks.retain(|_, check| !check.disk.has_changed());
        let is_new = |it: &&Document| !self.checks.get(&it.uri).is_some_and(|it| it.is_published);
        let (uri, version) =
            self.documents.iter().rfind(is_new).map(|it| (it.uri.clone(), it.version))?;
        let view = self.view(&uri).ok()?;
        self.checks.get_mut(&uri)?.is_published = true;
        Some((uri, version, view))
    }

    /// The document as it is now, checked.
    pub fn view(&mut self, uri: &Uri) -> Answer<View> {
        let document = self.documents.iter().find(|document| document.uri == *uri);
        let path = &document.ok_or_else(|| format!("`{uri}` is not open"))?.path;
        if self.checks.get(uri).is_none_or(|check| check.disk.has_changed()) {
            let files = self.files();
            let analysis = Rc::new(Analysis::check(&files, path));
            let asked = files.asked.into_inner().unwrap_or_else(PoisonError::into_inner);
            self.checks.insert(
                uri.clone(),
                Check { analysis, disk: files.disk, asked, is_published: false },
            );
        }
        Ok(View { analysis: self.checks[uri].analysis.clone() })
    }

    pub fn cursor(&mut self, at: &TextDocumentPositionParams) -> Answer<(View, Place)> {
        let view = self.view(&at.text_document.uri)?;
        let place = view.lines().place(View::FILE, Range { start: at.position, end: at.position });
        Ok((view, place))
    }

    /// The document of `view` together with every file that spells the name of `symbol`.
    pub fn widened(&self, view: &View, symbol: SymbolId) -> Answer<View> {
        let (analysis, files) = (&view.analysis, self.files());
        let symbol = &analysis.index[symbol];
        let mut paths: Vec<_> = self.documents.iter().map(|it| it.path.clone()).collect();
        let homes = [View::FILE, symbol.place.file].map(|file| analysis.path(file)?.parent());
        for folder in homes.into_iter().flatten() {
            paths.extend(folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()));
        }
        if !self.folders.is_empty() {
            let found = disk::find_files(&self.folders, &ENDINGS);
            paths.extend(found.map_err(|_| "a folder of the workspace cannot be read")?);
        }
        paths.retain(|path| {
            ENDINGS.iter().any(|ending| disk::has_ending(path, ending))
                && files.read(path).is_ok_and(|it| decode_text(&it).contains(symbol.name.as_str()))
        });
        paths.sort();
        paths.splice(..0, analysis.path(View::FILE).map(Path::to_owned));
        Ok(View { analysis: Rc::new(Analysis::read(&files, &paths)) })
    }

    /// Turns places of `view` into what the editor can open.
    pub fn locator<'a>(&'a self, view: &'a View) -> impl Fn(Place) -> Option<Location> {
        let known: Vec<_> = view.analysis.sources.names().iter().map(|_| OnceCell::new()).collect();
        move |place| {
            let (path, text) = (view.analysis.path(place.file)?, view.analysis.text(place.file));
            let file =
                known[place.file as usize].get_or_init(|| (self.uri(path, text), Lines::of(text)));
            Some(Location { uri: file.0.clone()?, range: file.1.range(place) })
        }
    }

    fn uri(&self, path: &Path, text: &str) -> Option<Uri> {
        let identity = Disk::default().identity(path);
        match self.documents.iter().find(|document| document.identity == identity) {
            Some(document) => Some(document.uri.clone()),
            None => match path.strip_prefix(STANDARD_FOLDER) {
                Ok(name) => uri::of_standard_file(name, text).ok(),
                Err(_) => Some(uri::from_path(&identity)),
            },
        }
    }

    fn files(&self) -> Overlay<'_> {
        let (disk, asked) = Default::default();
        Overlay { documents: &self.documents, synthesized: &self.synthesized, disk, asked }
    }
}

const ENDINGS: [&str; 2] = ["relay", "board"];

/// An analysis that starts from one document.
pub struct View {
    pub analysis: Rc<Analysis>,
}

impl View {
    /// The document is the first file that is read.
    pub const FILE: u32 = 0;

    pub fn text(&self) -> &str {
        self.analysis.text(Self::FILE)
    }

    pub fn lines(&self) -> Lines<'_> {
        Lines::of(self.text())
    }
}

/// The open documents, and behind them the disk.
struct Overlay<'w> {
    documents: &'w [Document],
    synthesized: &'w Synthesized,
    disk: Watched,
    asked: Mutex<Vec<PathBuf>>,
}

impl Files for Overlay<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let identity = self.identity(path);
        let document = self.documents.iter().find(|document| document.identity == identity);
        self.asked.lock().unwrap_or_else(PoisonError::into_inner).push(identity);
        match document {
            // Decoding takes one mark away, and the editor's positions count this one.
            Some(Document { text, .. }) if text.starts_with('\u{feff}') => {
                Ok(format!("\u{feff}{text}").into_bytes())
            }
            Some(document) => Ok(document.text.clone().into_bytes()),
            None => self.disk.read(path),
        }
    }

    fn identity(&self, path: &Path) -> PathBuf {
        self.disk.identity(path)
    }

    fn synthesize(&self, job: Synthesis) -> io::Result<Output> {
        let mut known = self.synthesized.lock().unwrap_or_else(PoisonError::into_inner);
        let (key, now) =
            ((self.identity(job.path), job.script.to_owned()), watched::stamp(job.path));
        if known.get(&key).is_none_or(|(then, _)| *then != now) {
            known.insert(key.clone(), (now, self.disk.synthesize(job)?));
        }
        Ok(known[&key].1.clone())
    }
}
