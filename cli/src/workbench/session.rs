//! One board that is open, and everything around it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::board_file::{BoardFile, SaveError};
use super::circuit::Circuit;
use super::edits::{Edited, Undo};
use super::geometry::Point;
use super::levels::{self, LEVELS, Level, Progress, Target};
use super::protocol::{
    Clock, Lesson, LevelEntry, Part, Port, Setting, Status, Surroundings, Verdict,
};
use super::shapes::Wishes;
use super::sheet::Sheet;
use super::toolbox::Toolbox;
use crate::live::Metronome;

/// A slow circuit runs slower than asked, and leaves the rest of the time to the editor.
const RUNNING_TIME: Duration = Duration::from_millis(20);
const MOST_PORTS: usize = 64;

pub struct Session {
    pub file: BoardFile,
    pub sheet: Sheet,
    pub circuit: Circuit,
    /// The sheet has changed since it was compiled, and since it was graded.
    pub is_stale: bool,
    pub is_ungraded: bool,
    pub saved_text: Arc<str>,
    pub undo: Vec<Undo>,
    pub redo: Vec<Undo>,
    pub toolbox: Toolbox,
    pub metronome: Metronome,
    pub picked: Option<Point>,
    /// How many boards were opened before this one.
    pub opened: u32,
    /// In the game. Without a level, it is the free board.
    pub progress: Option<Progress>,
    pub level: Option<&'static Level>,
    pub locked: HashSet<Point>,
    pub target: Option<Target>,
    pub verdict: Verdict,
}

impl Session {
    pub fn edit(path: &Path) -> Edited<Self> {
        Self::open(path.to_owned(), None, None)
    }

    /// At the first level that has not been solved.
    pub fn play(folder: &Path) -> Edited<Self> {
        let progress = Progress::open(folder).map_err(|error| error.to_string())?;
        let level = LEVELS.iter().find(|level| progress.solutions(level).is_empty());
        Self::open(progress.draft(level), Some(progress), level)
    }

    pub fn open(
        path: PathBuf,
        progress: Option<Progress>,
        level: Option<&'static Level>,
    ) -> Edited<Self> {
        let (file, text) = BoardFile::open(&path).map_err(|error| error.to_string())?;
        let sheet =
            Sheet::read(text.as_deref().or(level.map(|level| level.start)).unwrap_or_default());
        let circuit = Circuit::compile(&sheet, &path, None)?;
        let toolbox = match progress.as_ref().zip(level) {
            Some((progress, level)) => {
                Toolbox { boards: progress.earned_before(level), ..Toolbox::default() }
            }
            None => Toolbox::beside(&path),
        };
        let mut session = Self {
            saved_text: circuit.text.clone(),
            locked: HashSet::new(),
            target: level.map(Target::new),
            metronome: Metronome::new(true, 8.0),
            verdict: Verdict::None,
            is_stale: false,
            is_ungraded: level.is_some(),
            undo: Vec::new(),
            redo: Vec::new(),
            picked: None,
            opened: 0,
            file,
            sheet,
            circuit,
            toolbox,
            progress,
            level,
        };
        session.find_locked();
        Ok(session)
    }

    pub fn find_locked(&mut self) {
        self.locked =
            self.level.and_then(|level| level.locked_cells(&self.sheet)).unwrap_or_default();
    }

    pub fn parts(&self) -> &'static [Part] {
        self.level.map_or(&Part::ALL, |level| &level.parts)
    }

    pub fn refresh(&mut self) -> Edited {
        if std::mem::take(&mut self.is_stale) {
            self.circuit = Circuit::compile(&self.sheet, self.file.path(), Some(&self.circuit))?;
        }
        Ok(())
    }

    pub fn save(&mut self) -> Result<(), SaveError> {
        self.file.save(&self.circuit.text)?;
        self.saved_text = self.circuit.text.clone();
        Ok(())
    }

    /// In the game, saves the draft, grades it, and keeps it if it is a solution.
    pub fn settle_up(&mut self) -> Result<(), SaveError> {
        if !std::mem::take(&mut self.is_ungraded) || self.progress.is_none() {
            return Ok(());
        }
        let saved = if self.saved_text == self.circuit.text { Ok(()) } else { self.save() };
        if let Some((progress, level)) = self.progress.as_mut().zip(self.level) {
            self.verdict = match levels::grade(level, self.file.path(), &self.circuit.text) {
                Err(reason) => Verdict::Failed { reason },
                Ok(solution) => {
                    let is_new = progress.record(level, &solution, &self.circuit.text);
                    Verdict::Solved { score: solution.score, is_new: is_new? }
                }
            };
        }
        saved
    }

    pub fn step(&mut self) {
        if let Some(target) = &mut self.target {
            target.drive(&mut self.circuit);
        }
        self.circuit.live.step();
        if let Some(target) = &mut self.target {
            target.observe(&mut self.circuit);
        }
    }

    /// Runs the ticks that are due, and gives whether there were any.
    pub fn advance(&mut self) -> bool {
        let (due, started) = (self.metronome.due(), Instant::now());
        (0..due).take_while(|_| started.elapsed() < RUNNING_TIME).for_each(|_| self.step());
        due > 0
    }

    pub fn wishes(&self) -> Wishes {
        self.target.as_ref().map_or_else(Wishes::new, |target| target.wishes(&self.circuit))
    }

    pub fn surroundings(&mut self) -> Surroundings {
        let (wishes, circuit) = (self.wishes(), &mut self.circuit);
        let ports =
            circuit.ports().into_iter().filter(|(_, bits)| bits.len() <= 64).take(MOST_PORTS);
        let ports = ports.map(|(name, bits)| Port {
            name: name.to_string(),
            lit: bits.iter().map(|&bit| circuit.live.engine.powered(bit)).collect(),
            set: bits.iter().map(|&bit| circuit.live.is_set(bit)).collect(),
            wanted: bits.iter().map(|bit| Some(wishes.get(bit)?.0)).collect(),
        });
        Surroundings {
            ports: ports.collect(),
            status: Status {
                bounds: circuit.bounds,
                opened: self.opened,
                saved: self.saved_text == circuit.text,
                can_undo: !self.undo.is_empty(),
                can_redo: !self.redo.is_empty(),
                relays: circuit.live.netlist.circuit().contacts.len(),
                problems: circuit
                    .problems
                    .iter()
                    .filter(|it| it.error || self.level.is_none())
                    .cloned()
                    .collect(),
            },
            clock: Clock {
                tick: circuit.live.tick(),
                running: self.metronome.is_running,
                speed: self.metronome.ticks_a_second as u32,
                can_back: circuit.live.can_go_back(),
            },
            trace: self.picked.and_then(|at| circuit.trace(at)),
            verdict: if self.is_ungraded && self.level.is_some() {
                Verdict::Waiting
            } else {
                self.verdict.clone()
            },
            setting: self.setting(),
        }
    }

    fn setting(&self) -> Setting {
        let free = LevelEntry { title: "Free board".to_owned(), best: None };
        let levels = self.progress.as_ref().map(|progress| {
            let best = |level| progress.solutions(level).first().map(|solution| solution.score);
            LEVELS
                .iter()
                .map(|level| LevelEntry { title: level.title.to_owned(), best: best(level) })
                .chain([free])
                .collect()
        });
        Setting {
            title: match (self.level, &self.progress) {
                (Some(level), _) => level.title.to_owned(),
                (None, Some(_)) => "Free board".to_owned(),
                (None, None) => self.file.name(),
            },
            lesson: self.level.zip(self.progress.as_ref()).map(|(level, progress)| Lesson {
                number: level.number,
                paragraphs: level.paragraphs.clone(),
                goal: level.goal().to_owned(),
                chip: level.chip().to_owned(),
                solutions: progress.solutions(level).to_vec(),
            }),
            levels: levels.unwrap_or_default(),
            parts: self.parts().to_vec(),
            chips: self.toolbox.boards.iter().chain(&self.toolbox.standard).cloned().collect(),
            saves_itself: self.progress.is_some(),
        }
    }
}
