//! The autotuner: it chooses a method by timing the candidates on the run itself.
//!
//! A run is cut into slices. The *incumbent*, the quickest method so far, runs most of them. Now
//! and then a *candidate* gets a trial: it is built, handed the state, and timed for two full
//! slices, and then the quicker of the two is the incumbent. The ticks of a trial are part of the
//! run, so none is run twice.
//!
//! When to pay for a trial is the ski rental problem, and gets the usual answer: a method is built
//! once the run has taken as long as building it will. The *budget* is that time, plus a share of
//! the time that the caller has promised. A loser backs off exponentially, so trials are a small
//! part of any run, yet a circuit that changes its habits gets another method in the end.
//!
//! Say that a tick floods in 10 µs and events take 1 ms to build. A caller that steps gets events
//! after 100 ticks. One that asks for 400 ticks at once gets them as soon as the flood is timed.
//!
//! It assumes only that every method is exact, and can take over between any two ticks. It never
//! sees the circuit's state, so the clock on the wall can change the speed and never the result.

#[cfg(test)]
mod tests;

use std::time::Duration;

use itertools::Itertools;

use super::kind::{MethodKind, StepperKind};
use crate::engine::Unfit;
use crate::time::Instant;

/// Long enough to time, and for a method's tables to come into the cache.
const SLICE_SECONDS: f64 = 300e-6;

/// Without a limit, an idle circuit would earn a slice that lasts for ever once it is busy.
const MOST_TICKS: u64 = 1 << 20;

/// Reading the clock would slow a caller that steps, so only one slice in eight is timed.
const UNTIMED_SLICES: u64 = 7;

/// What a method learns in a slice is taken to serve for so many.
const PAYBACK: u32 = 32;

/// So many times as quick as events, a method leaves too little for another to learn for.
const GOOD: f64 = 4.0;

/// A loser waits for so many times the cost of its trial, and four times as long after each loss.
const PATIENCE: f64 = 40.0;
const MOST_LOSSES: i32 = 3;

/// A candidate that is so many times slower in its first full slice gets no second.
const HOPELESS: f64 = 8.0;

/// A method that has yet to specialise itself on the run counts with this share of its pace. It
/// would never get there if it lost a near tie.
const COLD_SHARE: f64 = 0.6;

/// Few circuits give packed ticks their best pace. Unless that is so many times the incumbent's, their
/// first trial waits for so many times its cost.
const LONG_SHOT: f64 = 16.0;

/// The share of the time that a run is sure to take, which may be spent on building a method.
const PROMISED_SHARE: f64 = 0.25;

/// Where the end of a run is known, no method is built that costs more than this share of what is left.
const LAST_SHARE: f64 = 0.5;

/// A method with a plan gets several times quicker as it warms up, so its first pace makes a promise
/// look far too large. One counts for at most so many times the time that the method has run.
const TRUST: f64 = 4.0;

/// A candidate that ran out of time is tried again with so many times the budget.
const LARGER_BUDGET: f64 = 4.0;

/// The share of its estimated cost, for which a stale plan is put off like a loser.
const STALE_SHARE: f64 = 1.0 / 8.0;

/// A circuit of more parts is likely to be mostly memory. Leaps then need no model of the whole,
/// so they are tried first.
const LARGE_PARTS: f64 = 200_000.0;

#[derive(Clone, Copy, Default)]
pub struct Slice {
    pub kind: MethodKind,
    pub ticks: u64,
    pub timed: bool,
}

/// How many more ticks are going to be run, at least and at most.
#[derive(Clone, Copy)]
pub struct Outlook {
    pub promised: u64,
    pub most: u64,
}

/// When building a candidate should be given up, and the seconds a tick that it has to beat.
#[derive(Clone, Copy)]
pub struct Terms {
    pub deadline: Instant,
    pub pace: f64,
}

impl Terms {
    pub fn is_over(&self) -> bool {
        Instant::now() > self.deadline
    }
}

#[derive(Clone, Default)]
pub struct Autotuner {
    /// If there are any, they are taken in turn and nothing is timed.
    turns: Vec<(MethodKind, u64)>,
    parts: f64,
    records: [Record; MethodKind::ALL.len()],
    incumbent: MethodKind,
    trial: Option<Trial>,
    /// What has been timed in this slice.
    ticks: u64,
    seconds: f64,
    /// How long the incumbents have run, and how long floods for missing segments have taken.
    spent: f64,
    spent_on_probes: f64,
    /// What had been spent when the incumbent won.
    won_at: f64,
    /// In this slice, and in the last that was timed.
    habits: [Habits; 2],
}

/// What the caller has done in so many ticks, which costs some methods more than others.
#[derive(Clone, Copy, Default)]
struct Habits {
    ticks: u64,
    /// The segments that a log would have read.
    reads: u64,
    /// The ticks before which something was set or preset.
    upsets: u64,
}

/// What is known of a method. A pace is in seconds a tick, and infinite until it is measured.
#[derive(Clone, Copy, Default)]
struct Record {
    /// In its last full slice, and in the one before.
    paces: [f64; 2],
    slice_ticks: u64,
    losses: i32,
    /// Its next trial comes when the budget is so many seconds.
    due: f64,
    /// About what building it will take. That is nothing once it has been built.
    cost: f64,
    is_cold: bool,
}

#[derive(Clone, Copy)]
struct Trial {
    candidate: MethodKind,
    /// The seconds that the run so far, and its sure future, justify for building the candidate.
    budget: f64,
    /// What its slices have taken, and its hand-overs.
    seconds: f64,
    hand_overs: f64,
}

impl Record {
    /// The better of the two counts: the system may have interrupted the other.
    fn pace(&self) -> f64 {
        self.paces[0].min(self.paces[1])
    }

    /// The pace with which it counts in a trial.
    fn prospect(&self) -> f64 {
        self.pace() * if self.is_cold { COLD_SHARE } else { 1.0 }
    }

    fn is_timed_twice(&self) -> bool {
        self.paces[1].is_finite()
    }
}

impl Autotuner {
    /// For a circuit of so many parts.
    pub fn new(parts: f64, turns: Vec<(MethodKind, u64)>) -> Self {
        let paces = [f64::INFINITY; 2];
        let untried = |cost| Record { paces, slice_ticks: 1, due: cost, cost, ..Record::default() };
        let records = MethodKind::ALL.map(|kind| untried(kind.build_seconds(parts)));
        Self { turns, parts, records, ..Self::default() }
    }

    /// Forgets everything, because the methods have to be built again.
    pub fn restart(&mut self) {
        *self = Self::new(self.parts, std::mem::take(&mut self.turns));
    }

    /// A method has to be planned again, and events run until then.
    pub fn drop_plan(&mut self, stale: MethodKind) {
        (self.incumbent, self.trial, self.ticks, self.seconds) = (MethodKind::EVENTS, None, 0, 0.0);
        for kind in stale.kin() {
            let (cost, record) = (kind.build_seconds(self.parts), &mut self.records[kind.index()]);
            record.cost = cost;
            // Traces are planned with more care the second time, and then seldom fail.
            let is_retried = kind == MethodKind::Traces && record.losses == 0;
            self.back_off(kind, if is_retried { 0.0 } else { STALE_SHARE * cost });
        }
    }

    /// Notes a part of a timed slice. Little of what went on `learning` counts against the pace, but
    /// all of it is spent, so that a method that never stops learning does not hold up the others.
    ///
    /// Beside another plan that is far quicker than events, there is too little to gain, and it all counts.
    pub fn record(&mut self, ticks: u64, time: Duration, learning: Duration) {
        let invested = match learning.is_zero() || self.has_good_rival() {
            true => Duration::ZERO,
            false => learning - learning / PAYBACK,
        };
        self.ticks += ticks;
        self.seconds += time.saturating_sub(invested).as_secs_f64();
        self.spent += invested.as_secs_f64();
    }

    /// Notes whether a method [is cold](super::method::Method::is_cold).
    pub fn note_cold(&mut self, kind: MethodKind, is_cold: bool) {
        self.records[kind.index()].is_cold = is_cold;
    }

    /// Notes a look at so many logged segments.
    pub fn note_reads(&mut self, segments: usize) {
        self.habits[0].reads = self.habits[0].reads.saturating_add(segments as u64);
    }

    /// Notes that something was set or preset before this tick.
    pub fn note_upset(&mut self) {
        self.habits[0].upsets += 1;
    }

    /// Adds the time of handing the state over, and back again, to the cost of the trial.
    pub fn charge(&mut self, time: Duration) {
        if let Some(trial) = &mut self.trial {
            trial.hand_overs += 2.0 * time.as_secs_f64();
        }
    }

    /// Notes the time of a flood for a segment that the model lacks.
    pub fn is_worth_compiling_after(&mut self, flood: Duration) -> bool {
        self.spent_on_probes += flood.as_secs_f64();
        let compiling = 4.0 * MethodKind::EVENTS.build_seconds(self.parts);
        self.turns.is_empty() && self.spent_on_probes > compiling + self.spent / 8.0
    }

    pub fn next_slice(&mut self, outlook: Outlook) -> Slice {
        if let Some(&(kind, ticks)) = self.turns.first() {
            self.turns.rotate_left(1);
            return Slice { kind, ticks: ticks.max(1), timed: false };
        }
        let (was_timed, habits) = (self.ticks > 0, std::mem::take(&mut self.habits[0]));
        if was_timed {
            self.habits[1] = Habits { ticks: self.ticks, ..habits };
            self.finish_timed_slice();
        }
        self.trial = self.trial.or_else(|| self.start_trial(outlook));
        let (kind, record) = (self.running(), self.records[self.running().index()]);
        if self.trial.is_none() && was_timed && record.is_timed_twice() {
            let ticks = UNTIMED_SLICES * record.slice_ticks;
            self.spent += ticks as f64 * record.pace();
            return Slice { kind, ticks, timed: false };
        }
        Slice { kind, ticks: record.slice_ticks, timed: true }
    }

    /// The method of the last slice could not be built, which took `time`. Gives another slice.
    pub fn withdraw(&mut self, time: Duration) -> Slice {
        if let Some(Trial { candidate, budget, .. }) = self.trial.take() {
            let (seconds, record) = (time.as_secs_f64(), &mut self.records[candidate.index()]);
            if !candidate.is_planned() {
                record.due = f64::INFINITY;
            } else if seconds > candidate.overrun(self.incumbent, self.parts) * budget {
                // It ran out of time, which a longer run will afford.
                for kind in candidate.kin() {
                    let Record { due, cost, .. } = &mut self.records[kind.index()];
                    (*due, *cost) = (due.max(LARGER_BUDGET * budget), cost.max(2.0 * seconds));
                }
            } else {
                // The circuit may yet fall into a rhythm.
                self.back_off(candidate, seconds.max(candidate.build_seconds(self.parts)));
            }
            return Slice { kind: self.incumbent, ticks: 1, timed: false };
        }
        Slice { kind: MethodKind::Flood, ticks: 1, timed: false }
    }

    /// Leaps now have a plan of this size. It serves them all, so only a stepper is left to pay for.
    pub fn note_plan(&mut self, size: usize) {
        for kind in MethodKind::ALL.into_iter().filter(|kind| kind.is_leaps()) {
            let record = &mut self.records[kind.index()];
            if record.losses == 0 {
                record.cost = MethodKind::stepper_seconds(size);
                record.due = self.spent + record.cost;
            }
        }
    }

    /// For building the method of the last slice, if that is on trial.
    pub fn terms(&self) -> Option<Terms> {
        let Trial { candidate, budget, .. } = self.trial?;
        let time =
            Duration::try_from_secs_f64(candidate.overrun(self.incumbent, self.parts) * budget)
                .ok()?;
        Some(Terms { deadline: Instant::now().checked_add(time)?, pace: self.pace() })
    }

    /// Why a method has had no trial, if it has had none.
    pub fn why_untried(&self, kind: MethodKind) -> Unfit {
        if self.could_win(kind) { Unfit::ShortRun } else { Unfit::Outpaced }
    }

    fn has_good_rival(&self) -> bool {
        let pace = |kind: MethodKind| self.records[kind.index()].pace();
        let mut rivals = MethodKind::ALL.into_iter().filter(|&it| it != self.running());
        rivals.any(|it| it.is_planned() && GOOD * pace(it) < pace(MethodKind::EVENTS))
    }

    fn running(&self) -> MethodKind {
        self.trial.map_or(self.incumbent, |trial| trial.candidate)
    }

    /// The incumbent's pace, or a guess at a flood's until that is measured.
    fn pace(&self) -> f64 {
        let pace = self.records[self.incumbent.index()].pace();
        if pace.is_finite() { pace } else { 1e-9 * self.parts }
    }

    /// The least that a tick could take with this caller.
    fn best_pace(&self, kind: MethodKind) -> f64 {
        let Habits { ticks, reads, upsets } = self.habits[1];
        let [reads, upsets] = [reads, upsets].map(|count| count as f64 / ticks.max(1) as f64);
        kind.best_pace(self.parts) + kind.handicap(self.parts, reads, upsets)
    }

    fn could_win(&self, kind: MethodKind) -> bool {
        self.best_pace(kind) < self.pace()
    }

    /// The budget at which a method gets its next trial.
    fn due(&self, kind: MethodKind) -> f64 {
        let Record { due, losses, .. } = self.records[kind.index()];
        let is_packed = kind == MethodKind::Ticks(StepperKind::Packed);
        let is_long_shot = is_packed && LONG_SHOT * self.best_pace(kind) > self.pace();
        // Against the leaps of a large circuit, even a hand-over is dear.
        let is_dear = self.parts > LARGE_PARTS && self.incumbent.is_leaps();
        if (is_long_shot || is_dear) && losses == 0 { LONG_SHOT * due } else { due }
    }

    /// Starts that of the first method that is due, if there is one.
    fn start_trial(&mut self, Outlook { promised, most }: Outlook) -> Option<Trial> {
        let foreseen = PROMISED_SHARE * promised as f64 * self.pace();
        let most = LAST_SHARE * most as f64 * self.pace();
        let trusted = TRUST * (self.spent - self.won_at);
        let is_large = self.parts > LARGE_PARTS;
        // A plan needs to see what is set in the first tick.
        if is_large && self.spent == 0.0 {
            return None;
        }
        let first = is_large.then_some(MethodKind::Leaps(StepperKind::Sweep));
        let trial =
            first.into_iter().chain(MethodKind::candidates(self.parts)).find_map(|candidate| {
                let record = &self.records[candidate.index()];
                // A promise pays only for a first trial, or a long run would be nothing but trials.
                let foreseen = match self.incumbent {
                    _ if record.losses > 0 => 0.0,
                    it if it.is_planned() && !it.kin().contains(&candidate) => {
                        foreseen.min(trusted)
                    }
                    _ => foreseen,
                };
                let budget = self.spent + foreseen;
                let is_due = candidate != self.incumbent
                    && self.due(candidate) <= budget
                    && record.cost <= most;
                (is_due && self.could_win(candidate)).then_some(Trial {
                    candidate,
                    budget: budget.min(most),
                    seconds: 0.0,
                    hand_overs: 0.0,
                })
            })?;
        self.records[trial.candidate.index()].paces = [f64::INFINITY; 2];
        Some(trial)
    }

    fn finish_timed_slice(&mut self) {
        let (ticks, seconds) = (std::mem::take(&mut self.ticks), std::mem::take(&mut self.seconds));
        let to_beat = self.records[self.incumbent.index()].prospect();
        let (record, pace) = (&mut self.records[self.running().index()], seconds / ticks as f64);
        let is_full = seconds > SLICE_SECONDS / 3.0 || ticks >= MOST_TICKS;
        if is_full {
            record.paces = [pace, record.paces[0]];
        }
        // Slices grow by steps, because a short one says little about the pace.
        let longest = ticks.saturating_mul(8).min(MOST_TICKS);
        record.slice_ticks = ((SLICE_SECONDS / pace) as u64).clamp(1, longest);
        let Some(trial) = &mut self.trial else {
            self.spent += seconds;
            return;
        };
        trial.seconds += seconds;
        // In a first trial, the first slice may go on warming up.
        let is_far_behind = record.pace().is_finite() && record.pace() > HOPELESS * to_beat;
        if record.is_timed_twice() || (record.losses > 0 && is_far_behind) {
            record.cost = 0.0;
            let Trial { candidate: mut loser, mut seconds, hand_overs, .. } = *trial;
            if record.prospect() < to_beat {
                std::mem::swap(&mut self.incumbent, &mut loser);
                self.won_at = self.spent;
                // The winner's slices may have been dear, and lucky. The loser's will be as usual.
                seconds = 2.0 * SLICE_SECONDS;
            } else if record.losses == 0 {
                // A browser compiles code when it first runs, which a second trial is spared.
                seconds = seconds.min(4.0 * SLICE_SECONDS);
            }
            self.back_off(loser, seconds + hand_overs);
            self.trial = None;
        }
    }

    /// Puts off the next trial of a method whose last has cost so many `seconds`.
    fn back_off(&mut self, kind: MethodKind, seconds: f64) {
        let loser = &mut self.records[kind.index()];
        loser.due = self.spent + seconds * PATIENCE * 4f64.powi(loser.losses.min(MOST_LOSSES));
        loser.losses += 1;
    }
}
