//! The stepper as an engine, which runs by whole ticks.

use fixedbitset::{Block, FixedBitSet};
use relayc_runtime::engine::{Changes, Log, MethodKind, StepChange, Stop, Usage};
use relayc_runtime::rails::Hazard;
use relayc_runtime::{Engine, Segment};
use rustc_hash::FxHashMap;

use super::Stepper;
use super::mechanisms::{Step, TICK};
use super::stepper::Watch;

impl Stepper {
    /// Runs through the step of the next tick, and says whether a watched segment changed.
    fn run_tick(&mut self) -> bool {
        let mut watch = std::mem::take(&mut self.watch);
        let is_first = self.is_before_first_step();
        let polled = if is_first { &watch.segments } else { &watch.counters };
        let mut before = FxHashMap::from_iter(polled.iter().map(|&it| (it, self.level(it))));
        let presets = self.presets.iter().filter(|it| watch.is_watched.contains(it.0.index()));
        before.extend(presets);
        watch.is_log_behind |= !self.presets.is_empty();
        loop {
            self.run_step();
            if watch.log.is_on() {
                self.log_step(&mut watch);
            }
            for &segment in self.changed.iter().filter(|it| watch.is_watched.contains(it.index())) {
                let (step, powered) = (self.now as u64 - 1, self.level(segment));
                before.entry(segment).or_insert(!powered);
                watch
                    .steps
                    .iter_mut()
                    .for_each(|it| it.push(StepChange { step, segment, powered }));
            }
            if self.now % TICK == 1 {
                break;
            }
        }
        let has_changed = before.into_iter().any(|(it, before)| self.level(it) != before);
        let has_steps = watch.steps.as_ref().is_some_and(|steps| !steps.is_empty());
        self.watch = watch;
        has_changed || has_steps || self.watch.log.changes.is_full()
    }

    fn log_step(&self, Watch { log, logged_counters, is_log_behind, .. }: &mut Watch) {
        self.changed.iter().for_each(|&segment| log.note(segment, self.level(segment)));
        if self.now % TICK == 1 {
            logged_counters.iter().for_each(|&segment| log.note(segment, self.level(segment)));
            if std::mem::take(is_log_behind) {
                log.poll(|segment| self.level(segment));
            }
        }
        log.end_moment(self.now as u64 - 1);
    }

    fn counters_among(&self, segments: &[Segment]) -> Vec<Segment> {
        let is_counter = |&it: &Segment| {
            self.layout.circuit.mechanism_of(it).is_some_and(|relay| relay.armature() != it)
        };
        segments.iter().copied().filter(is_counter).collect()
    }

    /// Passes over the ticks before `end` in which nothing can happen.
    fn skip(&mut self, end: u64) {
        let due = self.mechanisms.next_due();
        let Watch { counters, logged_counters, .. } = &self.watch;
        if self.is_quiet() && (due.is_none() || counters.is_empty() && logged_counters.is_empty()) {
            let due = due.unwrap_or(Step::MAX).min(self.clocks_due).min(TICK * Step::from(end));
            self.now = self.now.max((due - 1) / TICK * TICK + 1);
        }
    }
}

impl Engine for Stepper {
    fn ticks(&self) -> u64 {
        ((self.now + TICK - 1) / TICK) as u64
    }

    fn jump(&mut self, tick: u64) {
        let now = (TICK * Step::from(tick) - TICK + 1).max(0);
        self.mechanisms.shift(&self.layout.circuit, now - self.now);
        (self.now, self.clocks_due) = (now, 0);
    }

    fn set(&mut self, segment: Segment, source: bool) {
        self.sets.insert(segment, source);
    }

    fn preset(&mut self, segment: Segment, powered: bool) {
        self.presets.insert(segment, powered || segment == Segment::POWER);
    }

    fn powered(&mut self, segment: Segment) -> bool {
        self.is_powered(segment)
    }

    fn is_closed(&self, contact: usize) -> Option<bool> {
        Some(self.is_closed(contact))
    }

    fn hazard(&mut self) -> Option<Hazard> {
        self.hazard.clone()
    }

    fn coils(&mut self) -> FixedBitSet {
        let circuit = &self.layout.circuit;
        let (real, external) = self.armatures.split_at(self.layout.first_external);
        let waits =
            (0..circuit.mechanisms.len()).map(|it| self.mechanisms.waited(it, self.now) as u8);
        let bytes = Vec::from_iter(
            real.iter().map(|it| it.past).chain(waits.map(|steps| steps % super::STEPS)),
        );
        let mut blocks =
            Vec::from_iter(packed(&circuit.coils, 1, |&coil| self.is_powered(coil).into()));
        blocks.extend(packed(&bytes, 8, |&byte| byte));
        blocks.extend(packed(external, 1, |it| it.pulled[0].into()));
        FixedBitSet::with_capacity_and_blocks(blocks.len() * Block::BITS as usize, blocks)
    }

    fn earlier_coils(&mut self) -> Option<FixedBitSet> {
        None
    }

    fn pulled_in(&mut self) -> usize {
        self.layout.circuit.coils.iter().filter(|&&coil| self.is_powered(coil)).count()
    }

    fn watch(&mut self, segments: &[Segment]) {
        self.watch.counters = self.counters_among(segments);
        self.watch.is_watched = segments.iter().map(|it| it.index()).collect();
        self.watch.segments = segments.to_vec();
    }

    fn log(&mut self, segments: &[Segment]) {
        self.watch.log = Log::new(segments, self.layout.circuit.segment_count);
        self.watch.logged_counters = self.counters_among(segments);
        self.watch.is_log_behind = true;
    }

    fn changes(&mut self) -> &mut Changes {
        &mut self.watch.log.changes
    }

    fn take_steps(&mut self) -> Vec<StepChange> {
        self.watch.steps.replace(Vec::new()).unwrap_or_default()
    }

    /// It has not settled while an armature is on its way.
    fn run_until(&mut self, ticks: u64, stop: Stop) -> bool {
        let end = self.ticks().saturating_add(ticks);
        while self.ticks() < end {
            let has_changed = self.run_tick();
            match stop {
                _ if self.hazard.is_some() => return true,
                Stop::AtChange if has_changed => return true,
                Stop::WhenSettled if self.has_settled() => return true,
                _ => self.skip(end),
            }
        }
        false
    }

    fn usage(&self) -> Vec<(MethodKind, Usage)> {
        Vec::new()
    }

    fn fork(&self) -> Box<dyn Engine> {
        Box::new(self.clone())
    }
}

/// So many `bits` for each item, the first lowest.
fn packed<T>(items: &[T], bits: usize, value: impl Fn(&T) -> u8) -> impl Iterator<Item = Block> {
    let blocks = items.chunks(Block::BITS as usize / bits);
    blocks.map(move |items| {
        items.iter().rev().fold(0, |higher, it| higher << bits | Block::from(value(it)))
    })
}
