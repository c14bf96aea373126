//! Which of the boards that pass are worth keeping.
//!
//! A solution must count at once, as the program may be stopped at any time. But the player may not
//! have finished: each stroke that tidies it, and each stray one, passes too. So boards that pass
//! one after another are one solution, of which the best is kept. One that only redraws a kept
//! solution, for the same score, is not different, unless it was drawn anew from the start.

use std::io;

use super::{Level, Progress};
use crate::Solution;

/// One visit to a level.
#[derive(Default)]
pub struct Attempt {
    /// What this visit kept last and may yet improve, with the size of its drawing.
    unfinished: Option<(Solution, usize)>,
    /// Since the last board that passed.
    has_failed: bool,
    has_started_over: bool,
}

impl Attempt {
    pub fn fail(&mut self, level: &Level, text: &str) {
        self.has_failed = true;
        if level.is_start(text) {
            (self.unfinished, self.has_started_over) = (None, true);
        }
    }

    /// Gives whether the board was kept.
    pub fn pass(
        &mut self,
        progress: &mut Progress,
        level: &Level,
        solution: &Solution,
        text: &str,
    ) -> io::Result<bool> {
        let Self { unfinished, has_failed, has_started_over } = std::mem::take(self);
        let (score, size) = (solution.score, text.split_whitespace().map(str::len).sum());
        self.unfinished = unfinished.filter(|(earlier, _)| !has_failed || earlier.score == score);
        let kept = progress.solutions(level);
        let twin = kept.iter().find(|it| it.fingerprint == solution.fingerprint);
        let (is_worth_it, replaced) = match (twin, &self.unfinished) {
            // The same drawing has another score with other editions of its chips.
            (Some(twin), _) => (score < twin.score, Some(twin.clone())),
            (_, Some((earlier, earlier_size))) => {
                ((score, size) <= (earlier.score, *earlier_size), Some(earlier.clone()))
            }
            _ if has_started_over => (true, None),
            _ if has_failed => (kept.iter().all(|it| it.score != score), None),
            _ => (kept.iter().all(|it| score < it.score), None),
        };
        if twin.is_some_and(|twin| self.unfinished.as_ref().is_some_and(|it| it.0 != *twin)) {
            self.unfinished = None;
        }
        let is_kept = is_worth_it && progress.record(level, solution, text, replaced.as_ref())?;
        if is_kept {
            self.unfinished = Some((solution.clone(), size));
        }
        Ok(is_kept)
    }
}
