//! The files that the assembler may ask for.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use customasm::diagn::{Report, Span};
use customasm::util::FileServer;
use relayc_runtime::Place;

use crate::{Files, Sources, decode_text};

/// A file that ends assembly after every address is known and before any output is made: that is
/// when customasm notices that banks overlap.
pub const STOP: &str = "<stop>";
const STOP_TEXT: &str = "#bankdef __stop_a { size = 1, outp = 0 }\n\
                         #bankdef __stop_b { size = 1, outp = 0 }\n";

/// customasm will not follow `..` out of the path that it was given, so it is told that the program
/// lies this deep in folders of this name.
const DEPTH: usize = 32;
const FOLDER: &str = "~/";

pub struct Server<'a> {
    files: &'a dyn Files,
    sources: &'a mut Sources,
    folder: PathBuf,
    root: String,
    opened: Vec<Opened>,
    /// After so many more reads, every text is empty.
    pub reads_left: Cell<usize>,
}

pub struct Opened {
    name: String,
    bytes: Vec<u8>,
    pub text: Arc<str>,
    pub file: u32,
}

impl<'a> Server<'a> {
    pub fn new(files: &'a dyn Files, sources: &'a mut Sources, program: &Path) -> Self {
        let stop = Opened {
            name: STOP.to_owned(),
            bytes: Vec::new(),
            text: STOP_TEXT.into(),
            file: Place::NOWHERE.file,
        };
        Self {
            files,
            sources,
            folder: program.parent().unwrap_or(Path::new("")).to_owned(),
            root: FOLDER.repeat(DEPTH) + &program.file_name().unwrap_or_default().to_string_lossy(),
            opened: vec![stop],
            reads_left: Cell::new(usize::MAX),
        }
    }

    /// The program's name, as the assembler knows it.
    pub fn root(&self) -> &str {
        &self.root
    }

    pub fn named(&self, name: &str) -> Option<&Opened> {
        self.opened.iter().find(|opened| opened.name == name)
    }

    pub fn place(&self, span: Span) -> Place {
        let file = self.opened[span.file_handle].file;
        let place = |(start, end)| Place { file, start: start as u32, end: end as u32 };
        span.location().map_or(Place::NOWHERE, place)
    }

    fn real_path(&self, name: &str) -> PathBuf {
        let rest = name.trim_start_matches(FOLDER);
        match (name.len() - rest.len()) / FOLDER.len() {
            0 => Path::new("/").join(rest),
            depth => self.folder.join("../".repeat(DEPTH.saturating_sub(depth)) + rest),
        }
    }
}

impl FileServer for Server<'_> {
    fn get_handle(
        &mut self,
        report: &mut Report,
        at: Option<Span>,
        name: &str,
    ) -> Result<usize, ()> {
        if let Some(handle) = self.opened.iter().position(|opened| opened.name == name) {
            return Ok(handle);
        }
        let path = self.real_path(name);
        let bytes = self.files.read(&path).map_err(|cause| {
            let message = format!("cannot read `{}`: {cause}", path.display());
            match at {
                Some(span) => report.error_span(message, span),
                None => report.error(message),
            }
        })?;
        let text = decode_text(&bytes);
        let file = self.sources.add(&path.to_string_lossy(), text.clone());
        self.opened.push(Opened { name: name.to_owned(), bytes, text, file });
        Ok(self.opened.len() - 1)
    }

    fn get_filename(&self, handle: usize) -> &str {
        &self.opened[handle].name
    }

    fn get_bytes(&self, _: &mut Report, _: Option<Span>, handle: usize) -> Result<Vec<u8>, ()> {
        Ok(self.opened[handle].bytes.clone())
    }

    fn get_str(&self, _: &mut Report, _: Option<Span>, handle: usize) -> Result<String, ()> {
        let left = self.reads_left.replace(self.reads_left.get().saturating_sub(1));
        Ok(if left > 0 { self.opened[handle].text.to_string() } else { String::new() })
    }

    fn write_bytes(
        &mut self,
        _: &mut Report,
        _: Option<Span>,
        _: &str,
        _: &Vec<u8>,
    ) -> Result<(), ()> {
        Err(())
    }
}
