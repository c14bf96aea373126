//! From format 1 of the progress folder, whose boards name no editions, to format 2.
//!
//! There, a better chip took the place of the old one in every solution. But the old one is mostly
//! still among its level's solutions, and the score in a solution's name tells which it was. Only
//! `use` lines change, a file at a time, so a migration that is cut short goes on at the next start.
//! A solution counts whether or not it passes today.

use std::io;

use itertools::Itertools;

use super::editions::{self, Editions};
use super::{Level, Progress};
use crate::Solution;

/// For one solution. Each costs a grading.
const MOST_TRIALS: usize = 32;

impl Progress {
    /// The earlier levels must have been migrated.
    pub(super) fn migrate(&mut self, level: &Level) -> io::Result<()> {
        for solution in self.solutions(level).to_vec() {
            // A kill may have left one too many, which the first to be recorded drops.
            if !self.solutions(level).contains(&solution) {
                continue;
            }
            let text = self.read(level, &solution)?;
            if editions::loose(&text).next().is_some() {
                let (text, graded) = self.as_it_was_made(level, &solution, &text)?;
                self.record(level, &graded, &text, Some(&solution))?;
            }
        }
        let path = self.draft(Some(level));
        let Some(draft) = self.text(&path).ok().filter(|it| editions::loose(it).next().is_some())
        else {
            return Ok(());
        };
        let kept = self.solutions(level).iter().filter_map(|it| self.read(level, it).ok());
        let text = match kept.into_iter().find(|text| editions::without(text) == *draft) {
            Some(text) => text.to_string(),
            None => self.with_editions(&draft)?,
        };
        self.write(&path, &text)
    }

    /// With the editions that give its score, or else with those that pass and come nearest.
    fn as_it_was_made(
        &self,
        level: &Level,
        solution: &Solution,
        text: &str,
    ) -> io::Result<(String, Solution)> {
        let mut choices = Vec::new();
        for earlier in editions::loose(text).filter_map(Level::of_chip) {
            let edition = |it| io::Result::Ok((earlier.chip().into(), self.edition(earlier, it)?));
            let kept: Vec<_> = self.solutions(earlier).iter().map(edition).try_collect()?;
            choices.extend(Some(kept).filter(|kept| !kept.is_empty()));
        }
        let mut passing = Vec::new();
        if choices.iter().any(|kept| kept.len() > 1) {
            for choice in choices.into_iter().multi_cartesian_product().take(MOST_TRIALS) {
                let text = editions::with(text, &Editions::from_iter(choice));
                match level.grade(self.host.files(), &self.draft(Some(level)), &text) {
                    Ok(graded) if graded == *solution => return Ok((text, graded)),
                    Ok(graded) => passing.push((text, graded)),
                    Err(_) => {}
                }
            }
        }
        let distance = |it: &Solution| it.score.relays.abs_diff(solution.score.relays);
        let nearest = passing.into_iter().min_by_key(|(_, graded)| distance(graded));
        nearest.map_or_else(|| Ok((self.with_editions(text)?, solution.clone())), Ok)
    }
}
