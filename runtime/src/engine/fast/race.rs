//! Choosing a method by the clock on the wall. The choice can change the speed, never the result.
//!
//! A run is cut into slices. The leader runs most of them. A rival is built, or tried again, once
//! the leader has used several times what that will cost, so a trial is a small part of any run.

use std::time::Duration;

use super::MethodKind;
use crate::Circuit;

/// Long enough to time, and for a method's tables to come into the cache.
const SLICE_SECONDS: f64 = 300e-6;

/// Without a limit, an idle circuit would earn a slice that lasts for ever once it is busy.
const MOST_TICKS: u64 = 1 << 18;

/// Reading the clock would slow a caller that steps, so the leader is timed for one slice in eight.
const UNTIMED_SLICES: u64 = 7;

/// A loser waits for so many times the cost of its trial, and twice as long after each loss.
const PATIENCE: f64 = 12.0;
const MOST_DOUBLINGS: i32 = 5;

/// A rival that is so many times slower in its first full slice gets no second.
const HOPELESS: f64 = 8.0;

#[derive(Clone, Copy, Default)]
pub struct Slice {
    pub kind: MethodKind,
    pub ticks: u64,
    pub timed: bool,
}

#[derive(Clone)]
pub struct Race {
    /// If there are any, they are taken in turn and nothing is timed.
    turns: Vec<(MethodKind, u64)>,
    parts: f64,
    runners: [Runner; MethodKind::ALL.len()],
    leader: MethodKind,
    trial: Option<Trial>,
    /// What has been recorded in this slice.
    ticks: u64,
    seconds: f64,
    /// How long the leaders have run, and how long floods for missing segments have taken.
    spent: f64,
    spent_on_probes: f64,
}

#[derive(Clone, Copy)]
struct Runner {
    /// Seconds a tick in its last two full slices. The better counts: the system may have
    /// interrupted the other.
    paces: [f64; 2],
    slice_ticks: u64,
    losses: i32,
    /// Its next trial comes when the leaders have run for so long.
    due: f64,
}

#[derive(Clone, Copy)]
struct Trial {
    rival: MethodKind,
    seconds: f64,
}

impl Runner {
    fn pace(&self) -> f64 {
        self.paces[0].min(self.paces[1])
    }
}

impl Race {
    pub fn new(circuit: &Circuit) -> Self {
        Self::fixed(circuit, &[])
    }

    pub fn fixed(circuit: &Circuit, turns: &[(MethodKind, u64)]) -> Self {
        let parts = circuit.contacts.len() + circuit.diodes.len() + circuit.segment_count as usize;
        Self::with_parts(parts as f64, turns.to_vec())
    }

    fn with_parts(parts: f64, turns: Vec<(MethodKind, u64)>) -> Self {
        let runners = MethodKind::ALL.map(|kind| Runner {
            paces: [f64::INFINITY; 2],
            slice_ticks: kind.least_ticks(),
            losses: 0,
            due: kind.first_trial_after(parts),
        });
        let (leader, trial) = (MethodKind::Flood, None);
        let (ticks, seconds, spent, spent_on_probes) = (0, 0.0, 0.0, 0.0);
        Self { turns, parts, runners, leader, trial, ticks, seconds, spent, spent_on_probes }
    }

    /// Forgets everything, because the methods have to be built again.
    pub fn restart(&mut self) {
        *self = Self::with_parts(self.parts, std::mem::take(&mut self.turns));
    }

    pub fn record(&mut self, ticks: u64, time: Duration) {
        self.ticks += ticks;
        self.seconds += time.as_secs_f64();
    }

    /// Adds the time of handing the state over to the cost of the trial.
    pub fn charge(&mut self, time: Duration) {
        if let Some(trial) = &mut self.trial {
            trial.seconds += 2.0 * time.as_secs_f64();
        }
    }

    /// Notes the time of a flood for a segment that the model lacks.
    pub fn is_worth_compiling_after(&mut self, flood: Duration) -> bool {
        self.spent_on_probes += flood.as_secs_f64();
        let compiling = 4.0 * MethodKind::Events.first_trial_after(self.parts);
        self.turns.is_empty() && self.spent_on_probes > compiling + self.spent / 8.0
    }

    /// At least `promised` more ticks are going to be run.
    pub fn next_slice(&mut self, promised: u64) -> Slice {
        if let Some(&(kind, ticks)) = self.turns.first() {
            self.turns.rotate_left(1);
            return Slice { kind, ticks: ticks.max(1), timed: false };
        }
        let was_timed = self.ticks > 0;
        if was_timed {
            self.finish_timed_slice();
        }
        if self.trial.is_none() {
            let leader = self.runners[self.leader as usize];
            // Flooding on is never a good bet if a long run is certain.
            let foreseen = match self.leader {
                MethodKind::Flood if leader.losses == 0 => promised as f64 * 1e-9 * self.parts,
                _ => 0.0,
            };
            let is_due = |&kind: &MethodKind| {
                let runner = self.runners[kind as usize];
                let first = kind == MethodKind::Events && runner.losses == 0;
                kind != self.leader && runner.due <= self.spent + if first { foreseen } else { 0.0 }
            };
            if let Some(rival) = MethodKind::ALL.into_iter().find(is_due) {
                self.runners[rival as usize].paces = [f64::INFINITY; 2];
                self.trial = Some(Trial { rival, seconds: 0.0 });
            } else if was_timed && leader.paces[1].is_finite() {
                let ticks = UNTIMED_SLICES * leader.slice_ticks;
                self.spent += ticks as f64 * leader.pace();
                return Slice { kind: self.leader, ticks, timed: false };
            }
        }
        let kind = self.trial.map_or(self.leader, |trial| trial.rival);
        Slice { kind, ticks: self.runners[kind as usize].slice_ticks, timed: true }
    }

    /// The method of the last slice cannot run this circuit. Gives another slice in its place.
    pub fn withdraw(&mut self) -> Slice {
        let Some(Trial { rival, .. }) = self.trial.take() else {
            return Slice { kind: MethodKind::Flood, ticks: 1, timed: false };
        };
        self.runners[rival as usize].due = f64::INFINITY;
        Slice { kind: self.leader, ticks: 1, timed: false }
    }

    fn finish_timed_slice(&mut self) {
        let (ticks, seconds) = (std::mem::take(&mut self.ticks), std::mem::take(&mut self.seconds));
        let kind = self.trial.map_or(self.leader, |trial| trial.rival);
        let runner = &mut self.runners[kind as usize];
        let pace = seconds / ticks as f64;
        if seconds > SLICE_SECONDS / 3.0 || ticks >= MOST_TICKS {
            runner.paces = [pace, runner.paces[0]];
        }
        let fitting = (SLICE_SECONDS / pace) as u64;
        runner.slice_ticks =
            fitting.clamp(kind.least_ticks(), (8 * runner.slice_ticks).min(MOST_TICKS));
        let runner = *runner;
        let Some(trial) = &mut self.trial else {
            self.spent += seconds;
            return;
        };
        trial.seconds += seconds;
        let to_beat = self.runners[self.leader as usize].pace();
        let hopeless = runner.pace().is_finite() && runner.pace() > HOPELESS * to_beat;
        if runner.paces[1].is_finite() || hopeless && kind != MethodKind::Events {
            let cost = trial.seconds;
            let loser = if runner.pace() < to_beat {
                self.runners[kind as usize].losses = 0;
                std::mem::replace(&mut self.leader, kind)
            } else {
                kind
            };
            let loser = &mut self.runners[loser as usize];
            loser.due = self.spent + cost * PATIENCE * 2f64.powi(loser.losses.min(MOST_DOUBLINGS));
            loser.losses += 1;
            self.trial = None;
        }
    }
}
