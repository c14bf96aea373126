//! The user's files. What one command reads it never writes.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Output;
use std::sync::Mutex;

use itertools::Itertools;
use relayc_compiler::{Compiler, Files, error, listed};
use relayc_exchange::{Synthesis, Synthesizer};
use relayc_runtime::wave::WaveFormat;
use walkdir::{DirEntry, WalkDir};

use crate::failure::{Outcome, usage};
use crate::output_file::OutputFile;
use crate::watched::Watched;
use crate::{lock, memory, yosys};

pub use relayc_compiler::has_ending;

/// A place in a file is counted in 32 bits, and a device may never end.
const LARGEST_FILE: u64 = 2 << 30;
/// A circuit may lie at the top of a vast tree of folders.
const MOST_LISTED: usize = 100_000;

#[derive(Debug, Default)]
pub struct Disk {
    /// All that has been read.
    pub watched: Watched,
    used: Mutex<Used>,
    /// What stands in for the file at a path.
    text: Option<(PathBuf, String)>,
}

#[derive(Debug, Default)]
struct Used {
    inputs: BTreeSet<PathBuf>,
    outputs: BTreeSet<PathBuf>,
}

impl Disk {
    pub fn with_text(path: &Path, text: &str) -> Self {
        Self { text: Some((path.to_owned(), text.to_owned())), ..Self::default() }
    }

    /// One for every format, which refuses what would not fit in memory.
    pub fn compiler(&self) -> Compiler<'_> {
        relayc_runtime::memory::measure_with(memory::free);
        let mut compiler = relayc_exchange::compiler(self);
        compiler.session.limits = compiler.session.limits.within_memory();
        compiler
    }

    /// Starts an output file, unless it is an input or another output. Call it when all inputs have
    /// been read, and before any long work, so that a wrong path costs no time.
    pub fn create(&self, path: &Path) -> Outcome<OutputFile> {
        let refuse = |name, reason: &str| {
            usage(
                name,
                format!("cannot write `{}`: {reason}", path.display()),
                "choose another file",
            )
        };
        let mut used = lock(&self.used);
        let is_the_file = |other: &PathBuf| same_file::is_same_file(other, path).unwrap_or(false);
        if path.is_file() && used.inputs.iter().filter(|input| input.is_file()).any(is_the_file) {
            return refuse("output_is_input", "it is also an input");
        }
        let file = OutputFile::create(path)?;
        if let Some(target) = file.replaces()
            && (used.outputs.iter().any(is_the_file) || !used.outputs.insert(target.to_owned()))
        {
            return refuse("output_twice", "it is named for two outputs");
        }
        Ok(file)
    }

    /// Protects and watches a file that is read, here or by another program.
    fn note_input(&self, path: &Path) -> io::Result<()> {
        self.watched.watch(path);
        let (path, mut used) = (self.identity(path), lock(&self.used));
        if used.outputs.contains(&path) {
            return Err(io::Error::other("it is also an output"));
        }
        used.inputs.insert(path);
        Ok(())
    }
}

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if let Some((_, text)) = self.text.as_ref().filter(|(name, _)| name == path) {
            return Ok(text.clone().into_bytes());
        }
        let too_large =
            || io::Error::other(format!("a file may have at most {} GiB", LARGEST_FILE >> 30));
        self.note_input(path)?;
        let file = File::open(path)?;
        let length = file.metadata()?.len();
        if length > LARGEST_FILE {
            return Err(too_large());
        }
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(length as usize)?;
        let mut file = file.take(LARGEST_FILE);
        file.read_to_end(&mut bytes)?;
        if file.into_inner().read(&mut [0])? == 0 { Ok(bytes) } else { Err(too_large()) }
    }

    fn identity(&self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| path.to_owned())
    }

    fn below(&self, folder: &Path, ending: &str) -> Vec<PathBuf> {
        let walk = WalkDir::new(Path::new(".").join(folder)).follow_links(true).sort_by_file_name();
        let walk = walk.into_iter().filter_entry(|it| it.depth() == 0 || !is_hidden_or_built(it));
        let paths = walk.take(MOST_LISTED).flatten().map(DirEntry::into_path);
        let files = paths.filter(|path| has_ending(path, ending) && path.is_file());
        files.map(|path| path.strip_prefix(".").unwrap_or(&path).to_owned()).collect()
    }
}

impl Synthesizer for Disk {
    fn synthesize(&self, job: Synthesis) -> io::Result<Output> {
        let mut clash = None;
        let output = yosys::run(job, |path| clash = self.note_input(path).err().or(clash.take()));
        clash.map_or(output, Err)
    }
}

/// The files among `paths`, and those with one of these `endings` in and below the folders among
/// them, each once and in the order of their names. No paths at all mean the current folder.
pub fn find_files(paths: &[PathBuf], endings: &[&str]) -> Outcome<Vec<PathBuf>> {
    let here = [PathBuf::from(".")];
    let mut files = Vec::new();
    for path in if paths.is_empty() { &here } else { paths } {
        if path.extension().is_none() && path != Path::new("-") && !path.exists() {
            return Err(error!(
                "unreadable_file",
                "there is no file or folder `{}`",
                path.display()
            )
            .into());
        } else if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let walk = WalkDir::new(path).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden_or_built(entry)) {
            let path = entry.map_err(|error| io::Error::other(error.to_string()))?.into_path();
            if endings.iter().any(|ending| has_ending(&path, ending)) && path.is_file() {
                files.push(path.strip_prefix(".").unwrap_or(&path).to_owned());
            }
        }
    }
    let disk = Disk::default();
    Ok(files.into_iter().unique_by(|file| disk.identity(file)).collect())
}

pub const WAVE_FORMS: [(&str, WaveFormat); 2] =
    [("vcd", WaveFormat::Vcd), ("fst", WaveFormat::Fst)];

/// The one of `forms` that the ending of an output file asks for.
pub fn form_of<Form: Copy>(output: &Path, forms: &[(&str, Form)]) -> Outcome<Form> {
    if let Some(&(_, form)) = forms.iter().find(|(ending, _)| has_ending(output, ending)) {
        return Ok(form);
    }
    let message = format!("the ending of `{}` does not say what to write", output.display());
    let endings = listed(forms.iter().map(|(ending, _)| format!(".{ending}")));
    usage("unknown_ending", message, format!("end it in one of {endings}"))
}

/// Cargo and other build tools mark their folders with `CACHEDIR.TAG`.
fn is_hidden_or_built(entry: &DirEntry) -> bool {
    entry.file_name().as_encoded_bytes().starts_with(b".")
        || entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists()
}
