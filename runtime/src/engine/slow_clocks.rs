//! A slow clock, as an input that seldom changes.
//!
//! Leaps and traces need the clocks to repeat soon, which a slow one beside a quick one spoils. A
//! clock is only a source that is on in certain ticks. So the slow ones are taken out of the circuit,
//! and are set and released at their edges, which gives every tick the same sources.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::{Engine, MethodKind, Stop, Usage};
use crate::{Circuit, Clock, Segment};

/// A slow clock stays at each level for so many ticks on average, and so many periods of the quickest.
const LEAST_TICKS: u64 = 128;
const LEAST_PERIODS: u64 = 16;
/// No method lays out a longer period.
const LONGEST_PERIOD: u64 = 1 << 16;

pub(super) struct SlowClocks {
    engine: Box<dyn Engine>,
    clocks: Arc<[Clock]>,
    /// One for each segment that has such a clock.
    outputs: Vec<Output>,
    /// The ticks for which the outputs are right.
    steady: std::ops::Range<u64>,
}

#[derive(Clone)]
struct Output {
    segment: Segment,
    /// By the caller, and on the engine.
    is_set: bool,
    is_source: bool,
}

impl SlowClocks {
    /// `start` gets the circuit without its slow clocks, and the inputs with them.
    pub fn around(
        circuit: &Arc<Circuit>,
        inputs: &[Segment],
        start: impl FnOnce(&Arc<Circuit>, &[Segment]) -> Box<dyn Engine>,
    ) -> Box<dyn Engine> {
        let quickest = circuit
            .clocks
            .iter()
            .map(|it| it.pattern.period())
            .filter(|&it| it > 1)
            .min()
            .unwrap_or(1);
        let (slow, clocks): (Vec<_>, _) =
            circuit.clocks.iter().cloned().partition(|Clock { pattern, .. }| {
                let level = pattern.period() / pattern.runs().count() as u64;
                level >= LEAST_TICKS
                    && (level / LEAST_PERIODS >= quickest || pattern.period() > LONGEST_PERIOD)
            });
        if slow.is_empty() {
            return start(circuit, inputs);
        }
        let segments =
            slow.iter().map(|clock| clock.output).collect::<std::collections::BTreeSet<_>>();
        let rest = Arc::new(Circuit { clocks, ..Circuit::clone(circuit) });
        let engine = start(&rest, &Vec::from_iter(inputs.iter().chain(&segments).copied()));
        let outputs =
            segments.into_iter().map(|segment| Output { segment, is_set: false, is_source: false });
        Box::new(Self { engine, clocks: slow.into(), outputs: outputs.collect(), steady: 0..0 })
    }

    fn pass_edge(&mut self, tick: u64) {
        for Output { segment, is_set, is_source } in &mut self.outputs {
            let is_on = *is_set
                || self.clocks.iter().any(|it| it.output == *segment && it.pattern.is_high(tick));
            if std::mem::replace(is_source, is_on) != is_on {
                self.engine.set(*segment, is_on);
            }
        }
        let ticks = self.clocks.iter().map(|it| it.pattern.steady_for(tick)).min();
        self.steady = tick..tick.saturating_add(ticks.unwrap_or(u64::MAX));
    }
}

impl Engine for SlowClocks {
    fn run_until(&mut self, ticks: u64, stop: Stop) -> bool {
        let end = self.ticks().saturating_add(ticks);
        if stop == Stop::Never {
            self.engine.foresee(ticks);
        }
        while self.ticks() < end {
            let now = self.ticks();
            if !self.steady.contains(&now) {
                self.pass_edge(now);
            }
            if self.engine.run_until(self.steady.end.min(end) - now, stop) {
                return true;
            }
        }
        false
    }

    fn set(&mut self, segment: Segment, source: bool) {
        match self.outputs.binary_search_by_key(&segment, |it| it.segment) {
            Ok(index) => (self.outputs[index].is_set, self.steady) = (source, 0..0),
            Err(_) => self.engine.set(segment, source),
        }
    }

    fn preset(&mut self, segment: Segment, powered: bool) {
        self.engine.preset(segment, powered);
    }

    fn watch(&mut self, segments: &[Segment]) {
        self.engine.watch(segments);
    }

    fn log(&mut self, segments: &[Segment]) {
        self.engine.log(segments);
    }

    fn fork(&self) -> Box<dyn Engine> {
        let (clocks, outputs, steady) =
            (self.clocks.clone(), self.outputs.clone(), self.steady.clone());
        Box::new(Self { engine: self.engine.fork(), clocks, outputs, steady })
    }

    forward_to_engine!();
}
