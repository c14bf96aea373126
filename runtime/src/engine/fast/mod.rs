//! The fast engine: several exact methods, which hand the circuit's state to one another.
//!
//! It works like a tiered just-in-time compiler. It starts by flooding, which needs no preparation,
//! and meanwhile learns which segments are set and read. The other methods run a model that is
//! compiled for just those. The [`autotuner`] says which runs next, and [`building`] makes it.
//!
//! A hand-over is exact because a tick is a function of three things: its number, which gives the
//! clocks; the segments that are set; and the coils of the tick before. All three are copied. For
//! the same reason, a segment that the model lacks can be had by flooding the last tick again.

mod aligned;
mod autotuner;
mod building;
mod dense;
mod domains;
mod events;
mod flood;
mod kind;
mod leaps;
mod machine;
mod memories;
mod method;
mod model;
mod native;
mod parallel;
mod shrinking;
mod slow_clocks;
mod sources;
mod store;
mod symbolic;
mod ticks;
mod traces;
mod walker;
mod windows;

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::reference::Reference;
use super::{Changes, Engine, Log, Stop, Usage};
use crate::rails::Hazard;
use crate::time::Instant;
use crate::{Circuit, Levels, Segment};
use autotuner::{Autotuner, Outlook, Slice};
use building::{Builder, Run};
pub use kind::{MethodKind, StepperKind};
pub use parallel::Parallel;

/// Starts the fast engine with its choices made for it: each method runs its number of ticks in
/// turn, round and round. One that cannot run the circuit leaves its turn to the flood, which
/// [`Engine::usage`] shows. With no turns, the autotuner chooses.
pub fn start_in_turns(
    circuit: &Arc<Circuit>,
    inputs: &[Segment],
    turns: &[(MethodKind, u64)],
) -> Box<dyn Engine> {
    let none = FixedBitSet::with_capacity(circuit.segment_count as usize);
    let mut run = Run {
        circuit: circuit.clone(),
        ticks: 0,
        method: Box::new(Reference::new(circuit)),
        kind: MethodKind::Flood,
        inputs: none.clone(),
        probes: none.clone(),
        watched: Vec::new(),
        sources: none.clone(),
        restless: none,
    };
    run.inputs.extend(inputs.iter().map(|input| input.index()));
    Box::new(Fast {
        run,
        builder: Builder::default(),
        tuner: Autotuner::new(circuit.parts() as f64, turns.to_vec()),
        slice: Slice::default(),
        foreseen: 0,
        foreseen_end: 0,
        outgrown: false,
        new_sources: Vec::new(),
        new_presets: FxHashMap::default(),
        flooded_at: None,
        watched: Vec::new(),
        log: Log::default(),
        is_log_behind: false,
        usage: Default::default(),
        counted_at: 0,
    })
}

#[derive(Clone)]
struct Fast {
    run: Run,
    builder: Builder,
    tuner: Autotuner,
    /// What is left of the current one.
    slice: Slice,
    /// The run is sure to go on until so many ticks have run.
    foreseen: u64,
    /// It will not go on past so many, unless that is in the past.
    foreseen_end: u64,
    /// The model lacks a segment that is needed.
    outgrown: bool,
    /// These wait for the next tick, so that the last can still be flooded again.
    new_sources: Vec<Levels>,
    new_presets: FxHashMap<Segment, bool>,
    /// The resting flood holds every segment as it was after so many ticks.
    flooded_at: Option<u64>,
    /// What the caller watches. The methods watch what is logged too.
    watched: Vec<Segment>,
    log: Log,
    /// It may differ from what the method takes for the last tick.
    is_log_behind: bool,
    /// As it was at the last hand-over or jump, and the tick of that. So a step counts nothing.
    usage: [Usage; MethodKind::ALL.len()],
    counted_at: u64,
}

impl Fast {
    /// Lets the autotuner choose who runs next. At least `promised` more ticks are going to be run.
    #[cold]
    fn start_slice(&mut self, promised: u64) {
        // Events take over from a stale method, which may have done without them.
        if self.run.method.is_stale() && !self.outgrown {
            self.outgrown = self.builder.build(MethodKind::EVENTS, &self.run, None).is_err();
        }
        if std::mem::take(&mut self.outgrown) {
            self.switch_to(MethodKind::Flood);
            self.builder.drop_model();
            self.tuner.restart();
        } else if self.run.method.is_stale() {
            let stale = self.run.kind;
            self.switch_to(MethodKind::EVENTS);
            self.builder.drop_plan(stale);
            self.tuner.drop_plan(stale);
        }
        self.tuner.note_cold(self.run.kind, self.run.method.is_cold());
        let most = self.foreseen_end.checked_sub(self.run.ticks + 1).unwrap_or(u64::MAX);
        self.slice = self.tuner.next_slice(Outlook { promised, most: most.max(promised) });
        let started = Instant::now();
        let unfit = self.builder.build(self.slice.kind, &self.run, self.tuner.terms()).err();
        self.usage[self.slice.kind.index()].unfit = unfit;
        if let Some(size) = self.builder.new_plan.take() {
            self.tuner.note_plan(size);
        }
        if unfit.is_some() {
            self.slice = self.tuner.withdraw(started.elapsed());
        }
        let started = Instant::now();
        self.switch_to(self.slice.kind);
        self.tuner.charge(started.elapsed());
        if self.slice.timed {
            self.slice.ticks = self.slice.ticks.max(self.run.method.least_ticks());
        }
    }

    /// The hand-over. A watched segment is copied as well, so that its next change is noticed.
    fn switch_to(&mut self, kind: MethodKind) {
        if kind == self.run.kind {
            return;
        }
        let watched = self.run.watched.clone().into_iter();
        let watched: Vec<_> = watched.map(|segment| (segment, self.powered(segment))).collect();
        let mut next = self.builder.resting[kind.index()].take().expect("it is built");
        let coils = self.run.method.coils();
        (self.usage, self.counted_at) = (self.counted(), self.run.ticks);
        self.run.load(&mut *next, self.run.ticks, &coils);
        next.watch(&self.run.watched);
        watched.into_iter().for_each(|(segment, powered)| next.preset(segment, powered));
        let previous = std::mem::replace(&mut self.run.method, next);
        self.builder.resting[self.run.kind.index()] = Some(previous);
        (self.run.kind, self.flooded_at) = (kind, None);
    }

    /// The usage up to now.
    fn counted(&self) -> [Usage; MethodKind::ALL.len()] {
        let mut all = self.usage;
        let usage = &mut all[self.run.kind.index()];
        usage.ticks = usage.ticks.saturating_add(self.run.ticks - self.counted_at);
        self.run.method.count_leapt(usage);
        all
    }

    fn apply_changes(&mut self) {
        let Run { sources, restless, method, ticks, .. } = &mut self.run;
        for levels in self.new_sources.drain(..) {
            let turned = levels.write(sources);
            if *ticks > 0 {
                turned.raised().write(restless);
            }
            method.set_all(turned);
        }
        if self.new_presets.is_empty() {
            return;
        }
        for (segment, powered) in std::mem::take(&mut self.new_presets) {
            self.run.method.preset(segment, powered);
            self.is_log_behind = true;
        }
    }

    /// As [`Method::run`](method::Method::run), with the method stopped for the log at each change.
    fn run_logging(&mut self, ticks: u64, stop: Stop) -> Option<u64> {
        let Self { run: Run { method, ticks: start, .. }, log, tuner, .. } = self;
        let (waited, mut ran) = (if stop == Stop::WhenSettled { stop } else { Stop::AtChange }, 0);
        while ran < ticks {
            let is_behind = std::mem::take(&mut self.is_log_behind);
            let most = if is_behind || stop == Stop::WhenSettled { 1 } else { ticks - ran };
            let stopped_after = method.run(most, waited);
            ran += stopped_after.unwrap_or(most);
            if is_behind {
                log.poll(|segment| method.powered(segment) == Some(true));
            } else if stopped_after.is_some() || stop == Stop::WhenSettled {
                method.tell(log);
            }
            tuner.note_reads(log.segments().len());
            let is_news = log.end_moment(*start + ran - 1) || is_behind && stopped_after.is_some();
            match stop {
                Stop::AtChange if is_news => return Some(ran),
                Stop::WhenSettled if stopped_after.is_some() => return Some(ran),
                _ => {}
            }
        }
        None
    }

    /// Works out a segment that the model leaves out, by running the last tick again.
    #[cold]
    fn flood_last_tick(&mut self, segment: Segment) -> bool {
        let place = MethodKind::Flood.index();
        let mut flood = self.builder.resting[place].take().expect("it is not running");
        if self.flooded_at.replace(self.run.ticks) != Some(self.run.ticks) {
            let started = Instant::now();
            let coils = self.run.method.earlier_coils();
            self.run.load(&mut *flood, self.run.ticks - 1, &coils);
            flood.run(1, Stop::Never);
            self.outgrown |= self.tuner.is_worth_compiling_after(started.elapsed());
        }
        let powered = flood.powered(segment) == Some(true);
        self.builder.resting[place] = Some(flood);
        powered
    }
}

impl Engine for Fast {
    fn ticks(&self) -> u64 {
        self.run.ticks
    }

    fn jump(&mut self, tick: u64) {
        // A method that works coils out on demand must do so while it knows its tick.
        self.run.method.coils();
        (self.usage, self.counted_at) = (self.counted(), tick);
        self.run.method.seek(tick);
        (self.run.ticks, self.flooded_at) = (tick, None);
    }

    fn set(&mut self, segment: Segment, source: bool) {
        self.set_all(Levels::of(segment, source));
    }

    fn set_all(&mut self, sources: Levels) {
        let new_inputs = sources.ones().write(&mut self.run.inputs);
        self.outgrown |= !new_inputs.is_empty() && self.builder.model.is_some();
        self.new_sources.push(sources);
    }

    fn preset(&mut self, segment: Segment, powered: bool) {
        if segment != Segment::POWER {
            self.new_presets.insert(segment, powered);
        }
    }

    fn powered(&mut self, segment: Segment) -> bool {
        self.run.probes.insert(segment.index());
        let preset = self.new_presets.get(&segment).copied();
        let known = preset.or_else(|| self.run.method.powered(segment));
        known.unwrap_or_else(|| self.flood_last_tick(segment))
    }

    fn word(&mut self, segments: &[Segment]) -> u64 {
        // These two know only their model's outputs, which the next model will have too.
        let is_usual = self.new_presets.is_empty()
            && (matches!(self.run.kind, MethodKind::Ticks(_) | MethodKind::Windows)
                || segments.iter().all(|segment| self.run.probes.contains(segment.index())));
        let known = if is_usual { self.run.method.word(segments) } else { None };
        known.unwrap_or_else(|| method::number(segments.iter().map(|&it| self.powered(it))))
    }

    fn coils(&mut self) -> FixedBitSet {
        let mut coils = self.run.method.coils();
        for (segment, &powered) in &self.new_presets {
            if let Ok(index) = self.run.circuit.coils.binary_search(segment) {
                coils.set(index, powered);
            }
        }
        coils
    }

    fn earlier_coils(&mut self) -> Option<FixedBitSet> {
        let earlier = self.run.method.earlier_coils();
        Some(method::bits(self.run.circuit.coils.len(), |coil| earlier[coil]))
    }

    fn ticks_to_quick_reading(&self) -> u64 {
        self.run.method.ticks_to_quick_reading()
    }

    fn takes_short_cuts(&self) -> bool {
        true
    }

    fn pulled_in(&mut self) -> usize {
        let is_current = self.new_presets.is_empty();
        if is_current { self.run.method.pulled_in() } else { self.coils().count_ones(..) }
    }

    fn hazard(&mut self) -> Option<Hazard> {
        let alarms = self.run.circuit.rails.as_ref().filter(|_| self.run.ticks > 0)?.alarms();
        alarms.into_iter().find(|&alarm| self.powered(alarm))?;
        let (mut flood, coils) =
            (Reference::new(&self.run.circuit), self.run.method.earlier_coils());
        self.run.load(&mut flood, self.run.ticks - 1, &coils);
        flood.step();
        flood.hazard()
    }

    fn foresee(&mut self, ticks: u64) {
        self.foreseen = self.foreseen.max(self.run.ticks.saturating_add(ticks));
    }

    fn foresee_end(&mut self, ticks: u64) {
        self.foreseen_end = ticks;
    }

    fn foresee_changes(&mut self, inputs: &[Segment]) {
        self.run.restless.extend(inputs.iter().map(|input| input.index()));
    }

    fn watch(&mut self, segments: &[Segment]) {
        segments.clone_into(&mut self.watched);
        let segments = if self.log.is_on() {
            self.log.watch(segments);
            self.is_log_behind = true;
            self.log.segments()
        } else {
            segments
        };
        segments.clone_into(&mut self.run.watched);
        self.run.probes.extend(segments.iter().map(|segment| segment.index()));
        if let Some(model) = &self.builder.model {
            self.outgrown |= segments.iter().any(|&segment| model.lacks(segment));
        }
        self.run.method.watch(segments);
    }

    fn log(&mut self, segments: &[Segment]) {
        self.log = Log::new(segments, self.run.circuit.segment_count);
        self.watch(&self.watched.clone());
    }

    fn changes(&mut self) -> &mut Changes {
        &mut self.log.changes
    }

    fn run_until(&mut self, ticks: u64, stop: Stop) -> bool {
        let end = self.run.ticks.saturating_add(ticks);
        while self.run.ticks < end {
            if self.slice.ticks == 0 || self.outgrown {
                let sure_end = if stop == Stop::Never { end } else { 0 }.max(self.foreseen);
                self.start_slice(sure_end.saturating_sub(self.run.ticks));
            }
            let started = self.slice.timed.then(|| {
                self.run.method.take_learning_time();
                Instant::now()
            });
            if !self.new_sources.is_empty() || !self.new_presets.is_empty() {
                self.apply_changes();
                self.tuner.note_upset();
            }
            let ticks = self.slice.ticks.max(self.run.method.idle_for()).min(end - self.run.ticks);
            let stopped_after = match self.log.is_on() {
                true => self.run_logging(ticks, stop),
                false => self.run.method.run(ticks, stop),
            };
            let ran = stopped_after.unwrap_or(ticks);
            debug_assert!((1..=ticks).contains(&ran), "a method ran {ran} of {ticks} ticks");
            self.run.ticks += ran;
            self.slice.ticks = self.slice.ticks.saturating_sub(ran);
            if let Some(started) = started {
                let learning = self.run.method.take_learning_time();
                self.tuner.record(ran, started.elapsed(), learning);
            }
            if stopped_after.is_some() {
                return true;
            }
        }
        false
    }

    fn usage(&self) -> Vec<(MethodKind, Usage)> {
        let mut all = Vec::from_iter(MethodKind::ALL.into_iter().zip(self.counted()));
        for (kind, usage) in all.iter_mut().filter(|(_, usage)| usage.ticks == 0) {
            usage.unfit.get_or_insert(self.tuner.why_untried(*kind));
        }
        all
    }

    fn fork(&self) -> Box<dyn Engine> {
        let mut fork = self.clone();
        if self.log.is_on() {
            fork.watch(&self.watched);
        }
        Box::new(fork)
    }
}
