//! One board that is open, and everything around it.

use std::collections::HashSet;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use relayc_verify::hazard;

use crate::board_file::BoardFile;
use crate::circuit::Circuit;
use crate::edits::Editor;
use crate::geometry::Point;
use crate::keeping::Keeper;
use crate::levels::{Attempt, Exam, LEVELS, Level, Progress, Target};
use crate::live::Metronome;
use crate::protocol::{Clock, Lesson, LevelEntry, Part, Problem, Setting, Status, Verdict};
use crate::shapes::Wishes;
use crate::sheet::Sheet;
use crate::toolbox::Toolbox;
use crate::{Host, Outcome};

/// A slow circuit runs slower than asked, and leaves the rest of the time to the editor.
const RUNNING_TIME: Duration = Duration::from_millis(20);

pub struct Session {
    pub(crate) file: BoardFile,
    pub(crate) sheet: Sheet,
    pub(crate) circuit: Circuit,
    /// The sheet has changed since it was compiled, and since it was graded.
    pub(crate) is_stale: bool,
    pub(crate) is_ungraded: bool,
    pub(crate) saved_text: Arc<str>,
    pub(crate) editor: Editor,
    pub(crate) toolbox: Toolbox,
    pub(crate) metronome: Metronome,
    pub(crate) picked: Option<Point>,
    /// How many boards were opened before this one.
    pub(crate) opened: u32,
    /// In the game. Without a level, it is the free board.
    pub(crate) progress: Option<Progress>,
    pub(crate) level: Option<&'static Level>,
    pub(crate) locked: HashSet<Point>,
    pub(crate) target: Option<Target>,
    pub(crate) verdict: Verdict,
    pub(crate) attempt: Attempt,
    pub(crate) keeper: Keeper,
}

impl Session {
    pub fn edit(host: &'static dyn Host, path: &Path) -> Outcome<Self> {
        let session = Self::open(host, path, None, None)?;
        session.file.check_folder()?;
        Ok(session)
    }

    /// At the level that was open last.
    pub fn play(host: &'static dyn Host, folder: &Path) -> Outcome<Self> {
        let progress = Progress::open(host, folder).map_err(|error| error.to_string())?;
        let level = progress.last_level();
        Self::open(host, &progress.draft(level), Some(progress), level)
    }

    pub(crate) fn open(
        host: &'static dyn Host,
        path: &Path,
        progress: Option<Progress>,
        level: Option<&'static Level>,
    ) -> Outcome<Self> {
        progress.iter().for_each(|progress| progress.note_last_level(level));
        // All is about to be read afresh.
        host.take_changed();
        let (file, text) = BoardFile::open(host, path).map_err(|error| error.to_string())?;
        let sheet = Sheet::read(text.as_deref().unwrap_or(level.map_or("", |level| level.start)));
        let circuit = Circuit::compile(&sheet, &file, None)?;
        let toolbox = match progress.as_ref().zip(level) {
            Some((done, level)) => {
                let boards = done.earned_before(level);
                let editions = done.best_editions(boards.iter().map(String::as_str));
                Toolbox {
                    editions: editions.map_err(|it| it.to_string())?,
                    boards,
                    standard: vec![],
                }
            }
            None => Toolbox::beside(&file),
        };
        let earlier = progress.as_ref().zip(level).and_then(|it| it.0.earlier_draft(it.1));
        let mut session = Self {
            saved_text: circuit.text.clone(),
            locked: HashSet::new(),
            target: level.map(|level| Target::new(level.plan(), &Exam::default())),
            metronome: Metronome::new(8.0, host),
            verdict: Verdict::None,
            is_stale: false,
            is_ungraded: level.is_some(),
            editor: Editor::after(earlier.map(|text| Sheet::read(&text))),
            picked: None,
            opened: 0,
            attempt: Attempt::default(),
            keeper: Keeper::new(&file, &circuit.text),
            file,
            sheet,
            circuit,
            toolbox,
            progress,
            level,
        };
        session.find_locked();
        session.pause_at_hazard();
        Ok(session)
    }

    pub(crate) fn find_locked(&mut self) {
        self.locked =
            self.level.and_then(|level| level.locked_cells(&self.sheet)).unwrap_or_default();
    }

    pub(crate) fn parts(&self) -> &'static [Part] {
        self.level.map_or(&Part::ALL, |level| &level.parts)
    }

    /// Whether the level's tests read this port, and do not set it.
    pub(crate) fn is_output(&self, port: &str) -> bool {
        self.level.and_then(|level| level.is_output(port)) == Some(true)
    }

    pub(crate) fn refresh(&mut self) -> Outcome {
        if std::mem::take(&mut self.is_stale) {
            self.circuit.recompile(&self.sheet, &self.file)?;
            self.pause_at_hazard();
        }
        Ok(())
    }

    pub(crate) fn save(&mut self) -> io::Result<()> {
        self.file.save(&self.circuit.text)?;
        self.saved_text = self.circuit.text.clone();
        Ok(())
    }

    /// In the game, saves the draft, grades it, and keeps it if it is a solution.
    pub(crate) fn settle_up(&mut self) -> io::Result<()> {
        if !std::mem::take(&mut self.is_ungraded) || self.progress.is_none() {
            return Ok(());
        }
        let saved = if self.is_saved() { Ok(()) } else { self.save() };
        if let Some((progress, level)) = self.progress.as_mut().zip(self.level) {
            let (file, text) = (&self.file, &self.circuit.text);
            let (grade, target) = level.judge(file.host.files(), &file.path, text);
            self.verdict = match grade {
                Err(reason) => Verdict::Failed { reason },
                Ok(it) => {
                    let is_new = self.attempt.pass(progress, level, &it, text)?;
                    Verdict::Solved { is_new, score: it.score }
                }
            };
            if !matches!(self.verdict, Verdict::Solved { .. }) {
                self.attempt.fail(level, text);
            }
            progress.note_draft(level, text);
            self.show(target);
        }
        saved
    }

    pub(crate) fn step(&mut self) {
        if let Some(target) = &self.target {
            target.drive(&mut self.circuit);
        }
        self.circuit.live.step();
        self.pause_at_hazard();
    }

    pub(crate) fn pause_at_hazard(&mut self) {
        self.metronome.is_running &= self.circuit.live.hazard.is_none();
    }

    /// Runs the ticks that are due, and gives whether there were any.
    pub(crate) fn advance(&mut self) -> bool {
        let (due, clock) = (self.metronome.due(), self.file.host);
        let end = clock.now() + RUNNING_TIME;
        for _ in (0..due).take_while(|_| clock.now() < end) {
            if !self.metronome.is_running {
                break;
            }
            self.step();
        }
        due > 0
    }

    pub(crate) fn wishes(&self) -> Wishes {
        self.target.as_ref().map(|it| it.wishes(&self.circuit, &self.locked)).unwrap_or_default()
    }

    pub(crate) fn status(&self) -> Status {
        let (problems, marks, unlisted) = self.circuit.problems.shown(&self.locked);
        let hazard = self.circuit.live.hazard.iter().map(|fault| Problem {
            at: None,
            message: hazard::in_one_line(fault),
            help: fault.help.clone(),
            error: true,
        });
        Status {
            bounds: self.circuit.bounds,
            opened: self.opened,
            saved: self.is_saved(),
            playing: self.target.as_ref().and_then(|it| it.playing(self.circuit.live.tick())),
            can_undo: self.editor.can_undo(),
            can_redo: self.editor.can_redo(),
            selection: self.editor.shown_selection(),
            clocks: self.sheet.statements.clocks().map(|it| (it.0.into(), it.1.into())).collect(),
            relays: self.circuit.live.netlist.circuit().contacts.len(),
            problems: hazard.chain(problems).collect(),
            marks,
            unlisted,
        }
    }

    pub(crate) fn clock(&self) -> Clock {
        let (live, running) = (&self.circuit.live, self.metronome.is_running);
        let speed = self.metronome.ticks_a_second as u32;
        Clock { tick: live.tick(), running, speed, can_back: self.circuit.can_step_back() }
    }

    pub(crate) fn verdict(&self) -> Verdict {
        let is_waiting = self.is_ungraded && self.level.is_some();
        if is_waiting { Verdict::Waiting } else { self.verdict.clone() }
    }

    pub(crate) fn setting(&self) -> Setting {
        let title = |level: Option<&Level>| level.map_or("Free board", |it| it.title).to_owned();
        let levels = self.progress.iter().flat_map(|progress| {
            let best = |level: Option<&Level>| Some(progress.solutions(level?).first()?.score);
            let levels = LEVELS.iter().map(Some).chain([None]);
            levels.map(move |level| LevelEntry {
                title: title(level),
                best: best(level),
                has_draft: level.is_some_and(|level| progress.has_draft(level)),
            })
        });
        Setting {
            title: if self.progress.is_some() { title(self.level) } else { self.file.name() },
            lesson: self.level.zip(self.progress.as_ref()).map(|(level, progress)| Lesson {
                number: level.number,
                paragraphs: level.paragraphs.clone(),
                goal: level.first_test.title.value.clone(),
                chip: level.chip().to_owned(),
                solutions: progress.solutions(level).to_vec(),
                older_chips: self.older_chips(),
            }),
            levels: levels.collect(),
            parts: self.parts().to_vec(),
            chips: self.toolbox.boards.iter().chain(&self.toolbox.standard).cloned().collect(),
            saves_itself: self.progress.is_some(),
        }
    }
}
