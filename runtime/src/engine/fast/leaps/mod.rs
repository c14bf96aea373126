//! Leaps: the circuit is unrolled over a clock period, and a whole period is run in one step.
//!
//! This is how a cycle-based simulator runs a clocked design, but here nobody has said which relays
//! are registers. The ticks of a period are put into one another with the clocks as constants. A
//! latch that is shut then drops out, and so does every glitch that no latch catches, which leaves
//! each gate about once.
//!
//! # Example
//!
//! A flip-flop toggles: its master `m` follows `!q` while the clock's coil `c` is off, and `q`
//! follows `m` while it is on. The clock is low for two ticks and high for two.
//!
//! | After     | `c` | `m`  | `q`  |
//! |-----------|-----|------|------|
//! | the start | 1   | `m`  | `q`  |
//! | tick 0    | 0   | `m`  | `m`  |
//! | tick 1    | 0   | `!m` | `m`  |
//! | tick 2    | 1   | `!m` | `m`  |
//! | tick 3    | 1   | `!m` | `!m` |
//!
//! `c` is *assumed*: a period that starts with it on ends with it on. `m` is *live*: the last row
//! depends on it. `q` is dead. So the leap is `m = !m`, on a state of one bit.
//!
//! # What it assumes
//!
//! That the assumed coils have their values at the start of the first leap, and that the inputs
//! which the plan takes as constant are so. [`Plan::take_off`] checks both. Any change from
//! outside makes it land, and check again.
//!
//! # Why it is exact
//!
//! - The step is the composition of the ticks' formulas, simplified by Boolean identities alone
//!   ([`unrolling`]). It does not count on the logic having settled, so a race comes out as it does
//!   tick by tick.
//! - The assumed coils keep their values from leap to leap, by induction ([`ternary`]).
//! - A watched segment has an output for each formula that it takes in the period, so it is known
//!   in every tick.
//! - Any other segment is found by the *walker*, a method that goes tick by tick. It is given the
//!   live and the assumed coils of two periods ago. Its dead coils are wrong then, but a period
//!   later nothing depends on them, so it gets every tick of the last period right.

mod accesses;
mod alarm;
mod demand;
mod plan;
mod planner;
mod resting;
mod rhythm;
mod ternary;
mod unrolling;

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::machine::Stepper;
use super::method::{Method, Stop};
use crate::Segment;
use crate::engine::Usage;
pub use plan::{Plan, Refusal, Situation};
pub use planner::{LONGEST_IN_A_DOMAIN, choose_domain_plan, choose_plan};
pub use rhythm::{edges, short_period};

/// After a change from outside, so many periods go tick by tick, in case another follows.
const CALM_PERIODS: u64 = 4;
/// One that comes so many times as long after the last is taken to come alone.
const RARE: u64 = 4;

#[derive(Clone)]
pub struct Leaps {
    plan: Arc<Plan>,
    /// Runs the plan's machine.
    leaper: Box<dyn Stepper>,
    /// Runs the ticks between leaps, and may lag behind.
    walker: Box<dyn Method>,
    /// The next tick, and that of the walker.
    tick: u64,
    walker_tick: u64,
    /// The next tick of the leaper while it holds the state: less than a period after `tick`.
    leaper_tick: Option<u64>,
    /// How many ticks the walker has been spared since the last seek.
    skipped: u64,
    /// It does not take off before this tick.
    calm_from: u64,
    /// The tick of the last seek. Changes made then are the hand-over, and need no calm.
    sought: u64,
    /// That of the last change from outside.
    upset: u64,
    /// Whether each of the plan's sources is set.
    set: Vec<bool>,
    watched: Vec<Segment>,
    /// Each watched segment has a timeline.
    is_watch_planned: bool,
    is_stale: bool,
}

impl Leaps {
    pub fn new(plan: &Arc<Plan>, mut leaper: Box<dyn Stepper>, walker: Box<dyn Method>) -> Self {
        leaper.watch(&[plan.alarm()]);
        Self {
            plan: plan.clone(),
            leaper,
            walker,
            tick: 0,
            walker_tick: 0,
            leaper_tick: None,
            skipped: 0,
            calm_from: 0,
            sought: 0,
            upset: 0,
            set: vec![false; plan.sources.len()],
            watched: Vec::new(),
            is_watch_planned: true,
            is_stale: false,
        }
    }

    /// Brings the walker up to date.
    fn walker(&mut self) -> &mut dyn Method {
        let Self { plan, leaper, walker, .. } = self;
        if let Some(start) = self.leaper_tick.and_then(|tick| tick.checked_sub(2 * plan.period))
            && start.saturating_sub(self.walker_tick) > plan.memories.hand_over_ticks()
        {
            plan.rewind(leaper.as_ref(), walker.as_mut(), start);
            self.skipped += start - std::mem::replace(&mut self.walker_tick, start);
        }
        if self.walker_tick < self.tick {
            self.walker.run(self.tick - self.walker_tick, Stop::Never);
            for &segment in self.watched.iter().filter(|_| cfg!(debug_assertions)) {
                let (leapt, walked) = (self.shown(segment), self.walker.powered(segment));
                assert!(leapt.is_none() || leapt == walked, "a leap and a walk differ");
            }
            self.walker_tick = self.tick;
        }
        self.walker.as_mut()
    }

    /// What `segment` was in the last tick, if that was leapt and the segment has a timeline.
    fn shown(&self, segment: Segment) -> Option<bool> {
        let ahead = self.leaper_tick.filter(|_| self.walker_tick < self.tick)?;
        let timeline = self.plan.timeline(segment, self.tick + self.plan.period - ahead)?;
        Some(self.leaper.get(timeline[0].1))
    }

    /// The same for a cell of a memory. At the end of a leap, the store has them all.
    fn stored(&self, segment: Segment) -> Option<bool> {
        self.leaper_tick.filter(|&ahead| ahead == self.tick && self.walker_tick < ahead)?;
        let (number, bit) = self.plan.memories.place_of(segment)?;
        Some(self.leaper.store().numbers[number as usize] >> bit & 1 == 1)
    }

    /// Leaves the state with the walker, for a change from outside.
    fn land(&mut self) -> &mut dyn Method {
        self.walker();
        self.leaper_tick = None;
        if self.tick != self.sought {
            let calm = CALM_PERIODS * self.plan.period + self.plan.memories.hand_over_ticks();
            if self.tick != self.upset {
                let is_rare = self.tick.saturating_sub(self.upset) / RARE > calm;
                (self.upset, self.calm_from) =
                    (self.tick, self.tick.saturating_add(if is_rare { 1 } else { calm }));
            }
        }
        self.walker.as_mut()
    }

    /// Hands the state from the walker to the leaper, if it is as the plan assumes.
    fn take_off(&mut self) {
        debug_assert!(
            self.tick == self.walker_tick && self.tick % self.plan.period == self.plan.phase
        );
        match self.plan.take_off(self.walker.as_mut(), self.leaper.as_mut(), &self.set) {
            Ok(()) => (self.leaper_tick, self.is_stale) = (Some(self.tick), false),
            Err(refusal) => {
                self.is_stale |= matches!(refusal, Refusal::Stale);
                self.calm_from = self.plan.retry(self.tick, &refusal);
            }
        }
    }

    /// Runs towards `end` tick by tick, and gives whether it had to stop.
    fn walk(&mut self, end: u64, stop: Stop) -> bool {
        let stopped_after = self.walker.run(end - self.tick, stop);
        self.tick = stopped_after.map_or(end, |ticks| self.tick + ticks);
        self.walker_tick = self.tick;
        stopped_after.is_some()
    }

    /// The same while the leaper, whose next tick is `ahead`, holds the state.
    fn leap(&mut self, mut ahead: u64, end: u64, stop: Stop) -> bool {
        let period = self.plan.period;
        debug_assert!(self.tick <= ahead && ahead - self.tick < period);
        if self.tick == ahead {
            // Up to the leap that has the last tick wanted, or that raises the alarm.
            let leaps = (end - ahead).div_ceil(period);
            ahead += period * self.leaper.run(leaps, stop).unwrap_or(leaps);
            (self.tick, self.leaper_tick) = (ahead - period, Some(ahead));
        }
        // The ticks of the last leap are given out up to the next change in a timeline.
        let start = ahead - period;
        let watched = if stop == Stop::AtChange { &self.watched[..] } else { &[] };
        let changes = watched.iter().filter_map(|&segment| {
            let (&(_, now), later) =
                self.plan.timeline(segment, self.tick - start)?.split_first()?;
            let (at, _) = later.iter().find(|it| self.leaper.get(it.1) != self.leaper.get(now))?;
            Some(start + at)
        });
        let change = changes.min().filter(|&tick| tick <= end);
        self.tick = change.unwrap_or(ahead.min(end));
        change.is_some()
    }
}

impl Method for Leaps {
    fn seek(&mut self, tick: u64) {
        (self.tick, self.walker_tick, self.leaper_tick) = (tick, tick, None);
        (self.sought, self.calm_from, self.skipped) = (tick, self.plan.ready(tick), 0);
        self.upset = tick;
        self.walker.seek(tick);
    }

    fn set(&mut self, segment: Segment, source: bool) {
        self.land().set(segment, source);
        if let Ok(index) = self.plan.sources.binary_search_by_key(&segment, |&(source, _)| source) {
            self.set[index] = source;
        }
    }

    fn preset(&mut self, segment: Segment, powered: bool) {
        self.land().preset(segment, powered);
    }

    fn watch(&mut self, segments: &[Segment]) {
        self.walker.watch(segments);
        self.watched = segments.to_vec();
        self.is_watch_planned = self.watched.iter().all(|it| self.plan.timelines.contains_key(it));
    }

    fn run(&mut self, ticks: u64, stop: Stop) -> Option<u64> {
        let (start, end) = (self.tick, self.tick + ticks);
        let is_unplanned = stop == Stop::AtChange && !self.is_watch_planned;
        // Settling is a matter of every coil in every tick, which a leap does not show.
        if is_unplanned || stop == Stop::WhenSettled || end > u64::MAX - 2 * self.plan.period {
            self.is_stale |= is_unplanned;
            self.land();
            return self.walk(end, stop).then_some(self.tick - start);
        }
        while self.tick < end {
            let stopped = if let Some(ahead) = self.leaper_tick {
                self.leap(ahead, end, stop)
            } else {
                let ready = self.plan.next_start(self.calm_from.clamp(self.tick, end));
                if ready == self.tick {
                    self.take_off();
                    continue;
                }
                self.walk(ready.min(end), stop)
            };
            if stopped {
                return Some(self.tick - start);
            }
        }
        None
    }

    fn idle_for(&self) -> u64 {
        match self.leaper_tick {
            Some(_) if self.leaper.is_idle() => (u64::MAX - self.tick) / 2,
            Some(_) => 0,
            None => self.walker.idle_for(),
        }
    }

    fn ticks_to_quick_reading(&self) -> u64 {
        self.leaper_tick.map_or(0, |ahead| ahead - self.tick)
    }

    fn least_ticks(&self) -> u64 {
        self.leaper.least_steps() * self.plan.period
    }

    fn is_cold(&self) -> bool {
        self.leaper.is_cold()
    }

    fn is_stale(&self) -> bool {
        self.is_stale
    }

    fn count_leapt(&self, usage: &mut Usage) {
        let leapt = self.skipped + (self.tick - self.walker_tick);
        usage.leapt = usage.leapt.saturating_add(leapt);
        if self.plan.memories.size > 0 {
            usage.inferred = usage.inferred.saturating_add(leapt);
        }
    }

    fn powered(&mut self, segment: Segment) -> Option<bool> {
        let known = self.stored(segment).or_else(|| self.shown(segment));
        known.or_else(|| self.walker().powered(segment))
    }

    fn coils(&mut self) -> FixedBitSet {
        self.walker().coils()
    }

    fn pulled_in(&mut self) -> usize {
        self.walker().pulled_in()
    }

    fn earlier_coils(&mut self) -> FixedBitSet {
        self.walker().earlier_coils()
    }
}
