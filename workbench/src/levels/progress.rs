//! What the player has done, as ordinary boards in one folder.
//!
//! There is no index that could disagree with them: a solution's score is in its name, and every
//! file is replaced whole. A kill between two files leaves at worst a chip that is out of date,
//! which the next start mends.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use relayc_compiler::decode_text;

use super::editions::{self, Editions};
use super::{LEVELS, Level};
use crate::board_file::digest;
use crate::sheet::Sheet;
use crate::{Host, Score, Solution};

/// What the file `format` in the folder says, and what it said before there were editions.
const FORMAT: &str = "relayc-progress 2";
const FIRST_FORMAT: &str = "relayc-progress 1";

/// For each level.
const KEPT_SOLUTIONS: usize = 5;

#[derive(Clone)]
pub struct Progress {
    pub(super) host: &'static dyn Host,
    folder: PathBuf,
    /// Each level's, the best first.
    solutions: Vec<Vec<Solution>>,
    /// The numbers of the levels whose boards are neither the start nor a kept solution.
    drafts: BTreeSet<usize>,
}

impl Progress {
    pub fn open(host: &'static dyn Host, folder: &Path) -> io::Result<Self> {
        let (solutions, drafts) = Default::default();
        let mut progress = Self { host, folder: folder.to_owned(), solutions, drafts };
        progress.load().map_err(|error| {
            io::Error::other(format!("cannot keep progress in `{}`: {error}", folder.display()))
        })?;
        Ok(progress)
    }

    fn load(&mut self) -> io::Result<()> {
        self.host.create_folder(&self.folder)?;
        let format = self.folder.join("format");
        if self.text(&format).is_ok_and(|found| ![FORMAT, FIRST_FORMAT].contains(&found.trim())) {
            return Err(io::Error::other("a later version of relayc wrote it"));
        }
        self.write(&format, &format!("{FORMAT}\n"))?;
        self.find_solutions(&self.host.list(&self.folder)?);
        for level in LEVELS.iter() {
            self.migrate(level)?;
            self.write_chip(level)?;
            if let Ok(text) = self.text(&self.draft(Some(level))) {
                self.note_draft(level, &text);
            }
        }
        Ok(())
    }

    /// `paths` are those in the folder.
    pub fn find_solutions(&mut self, paths: &[PathBuf]) {
        self.solutions = vec![Vec::new(); LEVELS.len()];
        for (level, solution) in paths.iter().filter_map(|path| read_name(path)) {
            self.solutions[level.number - 1].push(solution);
        }
        self.solutions.iter_mut().for_each(|solutions| solutions.sort_unstable());
    }

    /// The board that is being worked on, for a level or for none.
    pub fn draft(&self, level: Option<&Level>) -> PathBuf {
        self.folder.join(draft_name(level))
    }

    pub fn has_draft(&self, level: &Level) -> bool {
        self.drafts.contains(&level.number)
    }

    pub fn note_draft(&mut self, level: &Level, text: &str) {
        if self.is_start_or_solution(level, text) {
            self.drafts.remove(&level.number);
        } else {
            self.drafts.insert(level.number);
        }
    }

    /// Keeps the text of a draft that is about to be replaced whole, as by starting over.
    pub fn put_aside(&self, level: &Level, text: &str) -> io::Result<()> {
        let is_draft = !self.is_start_or_solution(level, text);
        if is_draft { self.write(&self.aside(level), text) } else { Ok(()) }
    }

    /// What was [put aside](Self::put_aside), until there is another draft.
    pub fn earlier_draft(&self, level: &Level) -> Option<Arc<str>> {
        self.text(&self.aside(level)).ok().filter(|_| !self.has_draft(level))
    }

    fn aside(&self, level: &Level) -> PathBuf {
        self.draft(Some(level)).with_extension("before.board")
    }

    fn is_start_or_solution(&self, level: &Level, text: &str) -> bool {
        let is_it = |solution| self.read(level, solution).is_ok_and(|kept| *kept == *text);
        level.is_start(text) || self.solutions(level).iter().any(is_it)
    }

    /// The level that was open last, or else the first that is not solved. `None` is the free board.
    pub fn last_level(&self) -> Option<&'static Level> {
        let last = self.text(&self.folder.join("last")).unwrap_or_default();
        let mut all = LEVELS.iter().map(Some).chain([None]);
        all.find(|&level| draft_name(level) == last.trim())
            .unwrap_or_else(|| LEVELS.iter().find(|level| self.solutions(level).is_empty()))
    }

    pub fn note_last_level(&self, level: Option<&Level>) {
        // It is only a convenience, and no reason to keep a level shut.
        _ = self.write(&self.folder.join("last"), &(draft_name(level) + "\n"));
    }

    pub fn solutions(&self, level: &Level) -> &[Solution] {
        &self.solutions[level.number - 1]
    }

    /// The chips of the solved levels before this one.
    pub fn earned_before(&self, level: &Level) -> Vec<String> {
        let solved = LEVELS[..level.number - 1].iter().filter(|it| !self.solutions(it).is_empty());
        solved.map(|level| level.chip().to_owned()).collect()
    }

    /// Of each of these chips that has been earned.
    pub fn best_editions<'a>(&self, chips: impl Iterator<Item = &'a str>) -> io::Result<Editions> {
        let best = chips.filter_map(Level::of_chip).filter_map(|level| {
            let edition = self.edition(level, self.solutions(level).first()?);
            Some(edition.map(|file| (level.chip().to_owned(), file)))
        });
        best.collect()
    }

    /// The board, with the best edition of each chip for which it names none.
    pub(super) fn with_editions(&self, text: &str) -> io::Result<String> {
        Ok(editions::with(text, &self.best_editions(editions::loose(text))?))
    }

    /// The file that holds this solution as a chip, for good.
    pub(super) fn edition(&self, level: &Level, solution: &Solution) -> io::Result<String> {
        let text = self.read(level, solution)?;
        let file = format!("{}.{}.board", level.chip(), digest(text.as_bytes()));
        if !self.host.exists(&self.folder.join(&file)) {
            self.write(&self.folder.join(&file), &as_chip(&text))?;
        }
        Ok(file)
    }

    /// Keeps a solution, in place of `replaced`, and gives whether it is among the best.
    pub(super) fn record(
        &mut self,
        level: &Level,
        solution: &Solution,
        text: &str,
        replaced: Option<&Solution>,
    ) -> io::Result<bool> {
        self.write(&self.path(level, solution), &self.with_editions(text)?)?;
        let kept = &mut self.solutions[level.number - 1];
        kept.retain(|it| it != solution && Some(it) != replaced);
        kept.push(solution.clone());
        kept.sort_unstable();
        let worst = kept.split_off(kept.len().min(KEPT_SOLUTIONS));
        for dropped in worst.iter().chain(replaced.filter(|&it| it != solution)) {
            let path = self.path(level, dropped);
            if self.host.exists(&path) {
                self.host.remove(&path)?;
            }
        }
        self.write_chip(level)?;
        Ok(!worst.contains(solution))
    }

    pub fn read(&self, level: &Level, solution: &Solution) -> io::Result<Arc<str>> {
        self.text(&self.path(level, solution))
    }

    fn path(&self, level: &Level, Solution { score, fingerprint }: &Solution) -> PathBuf {
        let (number, Score { relays, ticks }) = (level.number, score);
        let name = format!("level-{number:02}.{relays}-relays.{ticks}-ticks.{fingerprint}.board");
        self.folder.join(name)
    }

    /// The best solution under its chip's own name, for the free board and for other commands.
    fn write_chip(&self, level: &Level) -> io::Result<()> {
        let Some(best) = self.solutions(level).first() else { return Ok(()) };
        let path = self.folder.join(editions::best_file(level.chip()));
        self.write(&path, &as_chip(&self.read(level, best)?))
    }

    pub(super) fn text(&self, path: &Path) -> io::Result<Arc<str>> {
        Ok(decode_text(&self.host.files().read(path)?))
    }

    /// A file that says so already is not touched.
    pub(super) fn write(&self, path: &Path, text: &str) -> io::Result<()> {
        if self.host.files().read(path).is_ok_and(|found| found == text.as_bytes()) {
            return Ok(());
        }
        self.host.stage(path, text)?()
    }
}

/// With the level's clocks as plain ports.
fn as_chip(solution: &str) -> String {
    Sheet::read(solution).without_clocks()
}

fn draft_name(level: Option<&Level>) -> String {
    level.map_or("free.board".to_owned(), |level| format!("level-{:02}.board", level.number))
}

fn read_name(path: &Path) -> Option<(&'static Level, Solution)> {
    let parts: Vec<_> = path.file_name()?.to_str()?.split('.').collect();
    let [level, relays, ticks, fingerprint, "board"] = parts[..] else { return None };
    let level = Level::numbered(level.strip_prefix("level-")?.parse().ok()?)?;
    let relays = relays.strip_suffix("-relays")?.parse().ok()?;
    let ticks = ticks.strip_suffix("-ticks")?.parse().ok()?;
    Some((level, Solution { score: Score { relays, ticks }, fingerprint: fingerprint.to_owned() }))
}
