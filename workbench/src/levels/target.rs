//! A level's cases, played on the running board so that the player sees what is wanted.
//!
//! A board with a flaw is taken through the very cases that led to it, and stays in the last. Any
//! other goes round the first test. A case is held for longer than the exam held it, which changes
//! nothing, as the relays were at rest. The case depends on the tick alone, so stepping back works.

use std::iter::zip;

use itertools::Itertools;

use super::exam::{Exam, Flaw};
use super::plan::{Case, Plan};
use crate::circuit::Circuit;
use crate::protocol::Playing;

/// The ticks for which a case is held at least, and those for which it is shown at rest at least.
const CASE_TICKS: u64 = 16;
const REST_TICKS: u64 = 8;
/// How many cases before the one with the flaw are played again when the player asks.
const LEAD_UP: usize = 2;
/// After an edit, a board with no case to show is run again for at most so many ticks.
const MOST_REPLAYED: u64 = 20_000;
/// More would not fit a command line.
const MOST_SETS: usize = 24;

pub struct Target {
    pub(super) plan: &'static Plan,
    slots: Vec<Slot>,
    /// After how many ticks the slots come round again, unless the last one stays.
    round: Option<u64>,
    phase: u64,
    /// The first tick that shows what the verdict says.
    telling: u64,
    /// The player has set a label, and the inputs are theirs.
    pub(crate) is_stopped: bool,
    /// The board could not be tested since.
    pub(crate) is_outdated: bool,
}

struct Slot {
    case: &'static Case,
    start: u64,
    /// From this tick on, a stray lamp counts as wrong.
    due: u64,
}

impl Target {
    pub(crate) fn new(plan: &'static Plan, exam: &Exam) -> Self {
        let stays = exam.flaw.is_some() && !plan.is_pattern;
        let cases = &plan.trials[exam.trial].cases;
        let mut waits = exam.waits.clone();
        if !stays {
            waits.resize(cases.len(), if plan.is_pattern { 1 } else { REST_TICKS });
        } else if let Some(last) = waits.last_mut()
            && matches!(exam.flaw, Some(Flaw::Restless { .. } | Flaw::Endless))
        {
            *last = REST_TICKS;
        }
        let (mut slots, mut start) = (Vec::new(), 0);
        for (case, wait) in zip(cases, waits) {
            slots.push(Slot { case, start, due: start + wait.max(1) - 1 });
            start += if plan.is_pattern { 1 } else { CASE_TICKS.max(wait + REST_TICKS) };
        }
        let telling = match (stays, plan.is_pattern) {
            (true, _) => slots.last().map_or(0, |slot| slot.due),
            (_, true) => exam.ticks.saturating_sub(1),
            _ => 0,
        };
        let (round, phase) = ((!stays).then_some(start), exam.phase as u64);
        Self { plan, slots, round, phase, telling, is_stopped: false, is_outdated: false }
    }

    /// The case of a tick, and whether the lamps have had the time to show it.
    pub(super) fn case(&self, tick: u64) -> (&'static Case, bool) {
        let (index, within) = self.slot(tick);
        (self.slots[index].case, within >= self.slots[index].due)
    }

    pub(crate) fn playing(&self, tick: u64) -> Option<Playing> {
        match self.round {
            _ if self.is_stopped => Some(Playing::Stopped),
            None if self.is_outdated => None,
            None if tick < self.telling => Some(Playing::LeadUp),
            None => Some(Playing::Case),
            Some(_) => None,
        }
    }

    /// Where a board that was in tick `now` goes on from, once it has been graded.
    pub(crate) fn telling_tick(&self, now: u64) -> u64 {
        self.telling.max(self.round.map_or(0, |_| now.min(MOST_REPLAYED)))
    }

    /// Where to start watching.
    pub(crate) fn lead_up_tick(&self) -> u64 {
        let first = self.slots.len().saturating_sub(1 + LEAD_UP);
        self.round.map_or(self.slots[first].start, |_| 0)
    }

    /// Sets the inputs of the next tick, and gives for how many ticks they stay. Each round starts
    /// from power-on, as the test does.
    pub(crate) fn drive(&self, circuit: &mut Circuit) -> u64 {
        if self.is_stopped || self.plan.is_pattern {
            return u64::MAX;
        }
        let (index, within) = self.slot(circuit.live.engine.ticks());
        if within == 0 {
            circuit.live.power_cycle();
        }
        for (port, value) in zip(&self.plan.inputs, &self.slots[index].case.inputs) {
            for (bit, segment) in zip(0..port.width, circuit.port(port.name)) {
                circuit.live.set(segment, value >> bit & 1 == 1);
            }
        }
        let end = self.slots.get(index + 1).map(|next| next.start).or(self.round);
        end.map_or(u64::MAX, |end| end - within)
    }

    /// The options with which `relayc run` goes to the case with the flaw, if they are few.
    pub fn options(&self) -> Option<String> {
        let mut now = vec![0; self.plan.inputs.len()];
        let mut sets = Vec::new();
        for Slot { case, start, .. } in self.slots.iter().filter(|_| self.round.is_none()) {
            for ((port, old), &new) in zip(zip(&self.plan.inputs, &mut now), &case.inputs) {
                if std::mem::replace(old, new) != new {
                    sets.push(format!(" --set {}={new}@{start}", port.name));
                }
            }
        }
        let ticks = match self.round {
            None => format!("--ticks {}", self.telling + 1),
            Some(round) => format!("--ticks {} --trace", self.telling + 1 + round),
        };
        let watches =
            self.plan.outputs.iter().map(|port| format!(" --watch {}", port.name)).join("");
        (sets.len() <= MOST_SETS).then(|| ticks + &sets.concat() + &watches)
    }

    /// The number of a tick's slot, and the tick within its round.
    fn slot(&self, tick: u64) -> (usize, u64) {
        let within = self.round.map_or(tick, |round| (tick + self.phase) % round);
        (self.slots.partition_point(|slot| slot.start <= within) - 1, within)
    }
}
