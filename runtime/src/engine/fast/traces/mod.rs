//! Traces: the circuit is specialised on the state of its control, as a tracing compiler does.
//!
//! In a relay computer, the clock, the sequencer and the control lines go through the same few
//! states again and again. With those as constants, dozens of ticks come down to what they do to
//! the data, such as eight copies for a register transfer. No period is needed, so the clock may be
//! made of relays, and instructions may be of any length.
//!
//! # Example
//!
//! A sequencer has the steps `s1` and `s2`. In `s1` the line `load` is `ir0 & ir1`, and while that is
//! on `a` follows `b`. The root "`s1` has just come on" then has this tree:
//!
//! ```text
//! guard ir0 & ir1
//!   0: s1 = 0, s2 = 1          go to the root "s2 has just come on"
//!   1: s1 = 0, s2 = 1, a = b   the same
//! ```
//!
//! A branch is recorded when the run first takes it. [`control`] chooses which coils are constants, and
//! a tree that is much used becomes machine [`code`].
//!
//! Some control stays put for long, as the line that selects a word of a memory does. As part of a root
//! it would multiply the roots, so such a *selector* is data there, and is guarded where it has a say.
//!
//! # Why it is exact
//!
//! - A trace is the composition of its ticks' formulas, simplified by Boolean identities alone, and
//!   by replacing a guarded formula with the value that it had. So it is right for all data that
//!   passes its guards, glitches and races included.
//! - It writes all data that changes, and a root has the control. So the whole state is known at each root, and any tick
//!   after that is found by the *walker*, which goes on from there tick by tick.
//! - A root takes its control as constants, and leaves the outputs that are not moving as they are.
//!   The trace that leads there has proved both, of its own last tick and of the next.
//! - A trace is applied only if no watched segment changes in it and, where that is asked, the
//!   circuit cannot settle in it. Else it is walked.

mod code;
mod control;
mod forest;
mod formulas;
mod recorder;
mod sample;
mod timers;

use std::sync::Arc;
use std::time::Duration;

use fixedbitset::FixedBitSet;

use super::autotuner::Terms;
use super::leaps::short_period;
use super::method::{Method, Stop, bits};
use super::model::Model;
use crate::Segment;
use crate::engine::{Unfit, Usage};
use crate::logic::Term;
use crate::time::Instant;
use control::Roles;
use forest::{Forest, Memory, Root, ZERO};
use formulas::Formulas;
use timers::Timer;

pub const MOST_PARTS: u64 = 200_000;
/// After a change from outside, so many ticks are walked, in case another follows.
const CALM_TICKS: u64 = 64;
/// Recording a trace takes about as long as walking so many ticks.
const TICKS_A_RECORDING: u64 = 2_048;
/// And so many for each gate of its formulas beyond the usual.
const TICKS_A_GATE: u64 = 8;
const USUAL_GATES: u64 = 6_000;
/// With more to a node, a plan has failed by the length of its traces, and not by their number.
const USUAL_OPERATIONS: usize = 250;
/// With more to a node, some control may have been taken for data, in a close decision.
const MANY_OPERATIONS: usize = 100;
/// It gives up when it has made so many recordings more than its ticks have paid for. Each failure
/// doubles that.
const MOST_UNPAID: u64 = 600;
/// The same outside a trial, where no deadline bounds the recording.
const MOST_UNPAID_UNTIMED: u64 = 30;
/// Twice the seconds that it takes if the data moves one contact: a lesser gain is not worth recording.
const CONTACT: f64 = 2.5e-9;
/// This bounds the memory of the operations, and of the formulas.
const MOST_OPERATIONS: usize = 1 << 22;

pub struct Plan {
    model: Arc<Model>,
    /// That of the clocks.
    period: u64,
    /// Among the machine's variables. The others are the control.
    data: FixedBitSet,
    /// Data at a root, and control from the tick in which they change or have a say.
    selectors: Vec<usize>,
    /// The control and the selectors.
    guarded: FixedBitSet,
    watched: FixedBitSet,
    /// Those whose count is data, and is not watched.
    timers: Vec<Timer>,
}

#[derive(Clone)]
pub struct Traces {
    plan: Arc<Plan>,
    forest: Forest,
    memory: Box<Memory>,
    /// While the data is in `memory`: the tree whose root it fits, and the tick that it stands before.
    /// That is at most a trace before `tick`.
    root: Option<(usize, u64)>,
    /// Runs the ticks between traces, and may lag behind.
    walker: Box<dyn Method>,
    /// The next tick, and that of the walker.
    tick: u64,
    walker_tick: u64,
    /// It walks up to this tick.
    calm_from: u64,
    /// The tick of the last seek, and how many ticks the walker has been spared since.
    sought: u64,
    skipped: u64,
    /// The ticks that its recordings have cost, less those that it has run since.
    debt: u64,
    /// In recordings.
    most_unpaid: u64,
    is_watch_planned: bool,
}

/// What traces are planned for.
pub struct Situation<'a> {
    pub tick: u64,
    pub sources: &'a [Source],
    pub watched: &'a [Segment],
    pub failures: Failures,
    /// It takes more coils for control than usual, and has one attempt.
    pub is_bold: bool,
    pub trial: Option<Terms>,
}

/// How often earlier plans have had too many traces, and how often too long ones.
#[derive(Clone, Copy, Default)]
pub struct Failures {
    pub too_many: u32,
    pub too_long: u32,
}

#[derive(Clone, Copy)]
pub struct Source {
    pub is_set: bool,
    /// The user keeps changing it.
    pub is_restless: bool,
}

impl Plan {
    fn root(
        &self,
        tick: u64,
        is_on: impl Fn(usize) -> bool,
        moving: impl Iterator<Item = usize>,
    ) -> Root {
        let mut root = Root {
            phase: tick % self.period,
            control: bits(self.data.len(), is_on),
            moving: FixedBitSet::with_capacity(self.data.len()),
        };
        root.control.difference_with(&self.data);
        root.moving.extend(moving.chain(self.timers.iter().flat_map(|it| it.count.clone())));
        root
    }
}

impl Traces {
    /// `walker` has the state of the run.
    pub fn new(
        model: &Arc<Model>,
        mut walker: Box<dyn Method>,
        situation: &Situation,
    ) -> Result<Self, Unfit> {
        let (machine, period) =
            (&model.machine, short_period(&model.circuit).ok_or(Unfit::SlowClock)?);
        if !machine.tangles.is_empty() {
            return Err(Unfit::Tangle);
        } else if machine.variable_count() > usize::from(ZERO) / 2 {
            return Err(Unfit::TooLarge);
        } else if situation.tick > u64::MAX / 2 {
            return Err(Unfit::SlowClock);
        } else if situation
            .trial
            .is_some_and(|it| CONTACT / 2.0 * changes_a_tick(walker.clone()) > it.pace)
        {
            return Err(Unfit::NoControl);
        }
        let outputs = model.outputs.iter().map(|&it| walker.powered(it) == Some(true));
        let start = Vec::from_iter(
            outputs.chain(situation.sources.iter().map(|it| it.is_set)).map(Term::from),
        );
        let Roles { mut data, selectors, contacts } = control::roles(model, &start, situation);
        if situation.trial.is_some_and(|trial| CONTACT * contacts > trial.pace) {
            return Err(Unfit::NoControl);
        }
        let watched: FixedBitSet =
            situation.watched.iter().filter_map(|&it| model.output(it)).collect();
        let is_plain = |&bit: &usize| data[bit] && !watched.contains(bit);
        let timers = Timer::all(model).filter(|it| it.count.iter().all(is_plain)).collect();
        let mut memory = Box::new([0; _]);
        memory
            .iter_mut()
            .zip(start)
            .for_each(|(byte, value)| *byte = u8::from(value == Term::TRUE));
        let (tick, guarded) = (situation.tick, bits(data.len(), |it| !data[it]));
        data.extend(selectors.iter().copied());
        let plan = Plan { model: model.clone(), period, data, selectors, guarded, watched, timers };
        let mut traces = Self {
            forest: Forest { formulas: Formulas::new(&plan), ..Forest::default() },
            plan: Arc::new(plan),
            memory,
            root: None,
            walker,
            tick,
            walker_tick: tick,
            calm_from: tick + 1,
            sought: tick,
            skipped: 0,
            debt: 0,
            most_unpaid: match situation.trial {
                Some(_) => MOST_UNPAID << situation.failures.too_many,
                None => MOST_UNPAID_UNTIMED,
            },
            is_watch_planned: true,
        };
        let failed = situation.failures.too_many + situation.failures.too_long;
        match situation.trial.map_or(Ok(()), |trial| traces.warm_up(trial)) {
            // The start of a program says little of the rest, and it has now run on for a while.
            Err(Unfit::NoControl) if failed < 2 && !situation.is_bold => {
                let (tick, mut failures) = (traces.tick, situation.failures);
                match traces.operations_a_node() > USUAL_OPERATIONS {
                    true => failures.too_long += 1,
                    false => failures.too_many += 1,
                }
                traces.walker();
                Self::new(model, traces.walker, &Situation { tick, failures, ..*situation })
            }
            Ok(())
                if failed == 0
                    && !situation.is_bold
                    && traces.operations_a_node() > MANY_OPERATIONS =>
            {
                traces.walker();
                let situation = Situation { tick: traces.tick, is_bold: true, ..*situation };
                let bold = Self::new(model, traces.walker.clone(), &situation).ok();
                Ok(bold
                    .filter(|it| 2 * it.operations_a_node() < traces.operations_a_node())
                    .unwrap_or(traces))
            }
            warmed => warmed.map(|()| traces),
        }
    }

    fn operations_a_node(&self) -> usize {
        self.forest.operations.len() / self.forest.nodes.len().max(1)
    }

    /// Runs ahead until it is clear that new traces are dying out. It may then spend several times as much again.
    fn warm_up(&mut self, trial: Terms) -> Result<(), Unfit> {
        const FEWEST_STRETCHES: usize = 8;
        let mut sizes = Vec::new();
        loop {
            self.run(TICKS_A_RECORDING, Stop::Never);
            sizes.push(self.forest.nodes.len());
            // The share of the nodes that came in the later half of the ticks.
            let late = 1.0 - sizes[(sizes.len() - 1) / 2] as f64 / self.forest.nodes.len() as f64;
            let must_decide = self.is_stale() || trial.is_over();
            if sizes.len() >= FEWEST_STRETCHES && late < if must_decide { 0.42 } else { 0.25 } {
                self.most_unpaid = self.most_unpaid.max(6 * self.debt / TICKS_A_RECORDING);
                return Ok(());
            } else if must_decide {
                return Err(if self.is_stale() { Unfit::NoControl } else { Unfit::OutOfTime });
            }
        }
    }

    /// Brings the walker up to date.
    fn walker(&mut self) -> &mut dyn Method {
        if let Some((tree, tick)) = self.root.filter(|root| root.1 > self.walker_tick) {
            self.walker.seek(tick);
            let (Plan { model, data, .. }, Root { control, .. }) =
                (&*self.plan, self.forest.root(tree));
            for (it, &segment) in model.outputs.iter().enumerate() {
                self.walker
                    .preset(segment, if data[it] { self.memory[it] == 1 } else { control[it] });
            }
            self.skipped += tick - std::mem::replace(&mut self.walker_tick, tick);
        }
        if self.walker_tick < self.tick {
            self.walker
                .run(self.tick - std::mem::replace(&mut self.walker_tick, self.tick), Stop::Never);
        }
        self.walker.as_mut()
    }

    /// Leaves the state with the walker, up to some tick.
    fn land(&mut self, until: u64) -> &mut dyn Method {
        self.walker();
        (self.root, self.calm_from) = (None, until);
        self.walker.as_mut()
    }

    fn land_for_change(&mut self) -> &mut dyn Method {
        self.land(self.tick.saturating_add(if self.tick == self.sought { 1 } else { CALM_TICKS }))
    }

    fn take_off(&mut self) {
        let outputs = &self.plan.model.outputs;
        for (&segment, byte) in outputs.iter().zip(&mut *self.memory) {
            *byte = u8::from(self.walker.powered(segment) == Some(true));
        }
        let root = self.plan.root(self.tick, |it| self.memory[it] == 1, 0..outputs.len());
        self.root = Some((self.forest.tree(root), self.tick));
    }

    /// Follows traces from `root`, which stands before the tick `at`, up to `end` or until it has to walk.
    fn follow(&mut self, mut root: usize, mut at: u64, end: u64, stop: Stop) {
        let first = at;
        let walks_until = loop {
            let Some(leaf) = self.forest.follow(root, &mut self.memory) else {
                if self.is_stale() {
                    // The ticks so far may yet pay for it, so it does not land for good.
                    break Some(end);
                }
                let started = Instant::now();
                let gates =
                    recorder::record(&self.plan, &mut self.forest, &mut self.memory, root, at);
                self.forest.learning_time += started.elapsed();
                self.debt += TICKS_A_RECORDING + TICKS_A_GATE * gates.saturating_sub(USUAL_GATES);
                continue;
            };
            let may_stop = match stop {
                Stop::Never => false,
                Stop::AtChange => self.memory[usize::from(leaf.alarm)] & 1 == 1,
                Stop::WhenSettled => leaf.may_settle,
            };
            match leaf.next {
                _ if leaf.is_at_rest => break Some(u64::MAX),
                // The last tick is always left to the walker, which then knows the one before it too.
                Some(_) if !may_stop && at + leaf.ticks >= end => break None,
                Some(next) if !may_stop => (root, at) = (next, at + leaf.ticks),
                _ => break Some(at + leaf.ticks),
            }
            leaf.write(&mut self.memory);
        };
        (self.root, self.debt) = (Some((root, at)), self.debt.saturating_sub(at - first));
        self.tick = walks_until.map_or(end, |_| at.max(self.tick));
        walks_until.into_iter().for_each(|until| _ = self.land(until));
    }
}

/// A glance, which spares a busy circuit the sample.
fn changes_a_tick(mut scout: Box<dyn Method>) -> f64 {
    const TICKS: usize = 64;
    let changes = (0..TICKS).map(|_| {
        let before = scout.coils();
        scout.run(1, Stop::Never);
        scout.coils().symmetric_difference_count(&before)
    });
    changes.sum::<usize>() as f64 / TICKS as f64
}

impl Method for Traces {
    fn seek(&mut self, tick: u64) {
        (self.tick, self.walker_tick, self.root) = (tick, tick, None);
        (self.sought, self.calm_from, self.skipped) = (tick, tick + 1, 0);
        self.walker.seek(tick);
    }

    fn set(&mut self, segment: Segment, source: bool) {
        self.land_for_change().set(segment, source);
        if let Some(index) = self.plan.model.source(segment) {
            self.memory[self.plan.model.outputs.len() + index] = source.into();
        }
    }

    fn preset(&mut self, segment: Segment, powered: bool) {
        self.land_for_change().preset(segment, powered);
    }

    fn watch(&mut self, segments: &[Segment]) {
        self.walker.watch(segments);
        let mut outputs = segments.iter().filter_map(|&it| self.plan.model.output(it));
        self.is_watch_planned = outputs.all(|it| self.plan.watched.contains(it));
    }

    fn run(&mut self, ticks: u64, stop: Stop) -> Option<u64> {
        let (start, end) = (self.tick, self.tick + ticks);
        if stop == Stop::AtChange && !self.is_watch_planned || end > u64::MAX / 2 {
            self.debt = u64::MAX / 2;
            self.land(end);
        }
        while self.tick < end {
            match self.root {
                Some((root, at)) => self.follow(root, at, end, stop),
                None if self.tick >= self.calm_from => self.take_off(),
                None => {
                    let ticks = self.calm_from.min(end) - self.tick;
                    let stopped_after = self.walker.run(ticks, stop);
                    self.tick += stopped_after.unwrap_or(ticks);
                    self.walker_tick = self.tick;
                    if stopped_after.is_some() {
                        return Some(self.tick - start);
                    }
                }
            }
        }
        None
    }

    fn idle_for(&self) -> u64 {
        if self.root.is_none() { self.walker.idle_for() } else { 0 }
    }

    fn least_ticks(&self) -> u64 {
        16 * TICKS_A_RECORDING
    }

    fn take_learning_time(&mut self) -> Duration {
        std::mem::take(&mut self.forest.learning_time)
    }

    fn is_stale(&self) -> bool {
        self.debt > self.most_unpaid * TICKS_A_RECORDING
            || self.forest.operations.len().max(self.forest.formulas.graph.gates().len())
                > MOST_OPERATIONS
    }

    fn count_leapt(&self, usage: &mut Usage) {
        usage.leapt = usage.leapt.saturating_add(self.skipped + (self.tick - self.walker_tick));
    }

    fn powered(&mut self, segment: Segment) -> Option<bool> {
        self.walker().powered(segment)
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
