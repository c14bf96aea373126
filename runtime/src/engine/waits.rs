//! Skipping the wait for a slow relay, while nothing else moves.
//!
//! Say that a tick changes no coil but the counters of timed relays. The next tick has the same
//! contacts, so with the same sources it powers the same wires, and again only the counters move.
//! That goes on until a clock changes or a wait ends. So those ticks are one addition to each counter.
//!
//! Looking for such a tick reads every coil, so the looks grow rarer for as long as they fail.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::{Engine, MethodKind, Stop, Usage};
use crate::{Circuit, Segment};

/// A shorter wait is run sooner than it is found.
const LONG: u32 = 256;
const FIRST_GAP: u64 = 16;
const WIDEST_GAP: u64 = 1 << 16;

pub(super) struct Skipping {
    engine: Box<dyn Engine>,
    circuit: Arc<Circuit>,
    /// Among the coils.
    counters: Arc<FixedBitSet>,
    watches_counter: bool,
    logs_counter: bool,
    /// The ticks between two looks, and until the next.
    gap: u64,
    left: u64,
}

impl Skipping {
    /// A circuit with no long wait pays nothing.
    pub fn around(engine: Box<dyn Engine>, circuit: &Arc<Circuit>) -> Box<dyn Engine> {
        if circuit.timed().all(|it| it.times.operate.max(it.times.release) < LONG) {
            return engine;
        }
        let bits = circuit.timed().flat_map(|timed| timed.counter());
        let counters =
            Arc::new(bits.filter_map(|it| circuit.coils.binary_search(&it).ok()).collect());
        let circuit = circuit.clone();
        Box::new(Self {
            engine,
            circuit,
            counters,
            watches_counter: false,
            logs_counter: false,
            gap: FIRST_GAP,
            left: FIRST_GAP,
        })
    }

    fn has_counter(&self, segments: &[Segment]) -> bool {
        let mut coils = segments.iter().filter_map(|it| self.circuit.coils.binary_search(it).ok());
        coils.any(|coil| self.counters.contains(coil))
    }

    /// After a tick that started with the coils `before`: skips what it can of the ticks up to
    /// `end`, but for one, which shows the wires. Says whether that was worth the look.
    fn skip(&mut self, before: &FixedBitSet, end: u64) -> bool {
        let Self { engine, circuit, counters, .. } = self;
        let (coils, now) = (engine.coils(), engine.ticks());
        if !coils.symmetric_difference(before).all(|coil| counters.contains(coil)) {
            return false;
        }
        let level = |segment| circuit.coils.binary_search(&segment).ok().is_none_or(|it| coils[it]);
        let running = circuit.timed().filter(|it| level(it.coil) != level(it.armature));
        let running = Vec::from_iter(running.map(|timed| (timed, timed.waited(level))));
        let waits =
            running.iter().map(|(it, waited)| it.times.to_follow(level(it.coil)) - 1 - waited);
        let clocks = circuit.clocks.iter().map(|clock| clock.pattern.steady_for(now - 1) - 1);
        let ticks = clocks.chain(waits.map(u64::from)).fold(end - now, u64::min).saturating_sub(1);
        if ticks > 0 {
            engine.jump(now + ticks);
            let counted =
                running.iter().flat_map(|(it, waited)| it.counting(waited + ticks as u32));
            counted.for_each(|(bit, level)| engine.preset(bit, level));
            engine.run(1);
        }
        ticks >= FIRST_GAP || engine.ticks() + 1 >= end
    }
}

impl Engine for Skipping {
    fn run_until(&mut self, ticks: u64, stop: Stop) -> bool {
        let end = self.ticks().saturating_add(ticks);
        while let ticks @ 1.. = end - self.ticks() {
            if self.logs_counter || self.watches_counter && stop == Stop::AtChange {
                return self.engine.run_until(ticks, stop);
            } else if self.left > 0 || ticks <= FIRST_GAP {
                let (start, ticks) =
                    (self.ticks(), if self.left > 0 { ticks.min(self.left) } else { ticks });
                let stopped = self.engine.run_until(ticks, stop);
                self.left = self.left.saturating_sub(self.ticks() - start);
                if stopped {
                    return true;
                }
                continue;
            }
            let before = self.engine.coils();
            if self.engine.run_until(1, stop) {
                self.left = self.gap;
                return true;
            }
            let widest = WIDEST_GAP + 64 * self.circuit.coils.len() as u64;
            self.gap = if self.skip(&before, end) { FIRST_GAP } else { widest.min(2 * self.gap) };
            self.left = self.gap;
        }
        false
    }

    fn set(&mut self, segment: Segment, source: bool) {
        (self.gap, self.left) = (FIRST_GAP, FIRST_GAP);
        self.engine.set(segment, source);
    }

    fn preset(&mut self, segment: Segment, powered: bool) {
        (self.gap, self.left) = (FIRST_GAP, FIRST_GAP);
        self.engine.preset(segment, powered);
    }

    fn watch(&mut self, segments: &[Segment]) {
        self.watches_counter = self.has_counter(segments);
        self.engine.watch(segments);
    }

    fn log(&mut self, segments: &[Segment]) {
        self.logs_counter = self.has_counter(segments);
        self.engine.log(segments);
    }

    fn fork(&self) -> Box<dyn Engine> {
        let (circuit, counters) = (self.circuit.clone(), self.counters.clone());
        Box::new(Self {
            engine: self.engine.fork(),
            circuit,
            counters,
            logs_counter: false,
            ..*self
        })
    }

    forward_to_engine!();
}
