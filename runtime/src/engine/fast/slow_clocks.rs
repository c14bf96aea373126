//! A slow clock, as an input that seldom changes.
//!
//! Leaps and traces need the clocks to repeat soon, which a slow one beside a quick one spoils. A
//! clock is only a source that is on in certain ticks. So they are built for the circuit without its
//! slow clocks, which are set and released at their edges. That gives every tick the same sources.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::building::Run;
use super::kind::MethodKind;
use super::method::{Method, Stop};
use crate::engine::Usage;
use crate::engine::reference::Reference;
use crate::{Circuit, Clock, Segment};

/// A slow clock stays at each level for so many ticks on average, and so many periods of the quickest.
const LEAST_TICKS: u64 = 128;
const LEAST_PERIODS: u64 = 16;
/// No method lays out a longer period.
const LONGEST_PERIOD: u64 = 1 << 16;

#[derive(Clone)]
pub struct SlowClocks {
    method: Box<dyn Method>,
    clocks: Arc<[Clock]>,
    /// One for each segment that has such a clock, in rising order.
    outputs: Vec<Output>,
    /// The next tick, and those for which the outputs are right.
    tick: u64,
    steady: Range<u64>,
}

#[derive(Clone)]
struct Output {
    segment: Segment,
    /// By the caller, and on the method.
    is_set: bool,
    is_source: Option<bool>,
}

/// The slow clocks, if there are any, and the same run of the circuit that lacks them.
pub fn split(run: &Run) -> Option<(Vec<Clock>, Run)> {
    let periods = run.circuit.clocks.iter().map(|it| it.pattern.period());
    let quickest = periods.filter(|&it| it > 1).min()?;
    let (slow, clocks): (Vec<_>, _) =
        run.circuit.clocks.iter().cloned().partition(|Clock { pattern, .. }| {
            let level = pattern.period() / pattern.runs().count() as u64;
            level >= LEAST_TICKS
                && (level / LEAST_PERIODS >= quickest || pattern.period() > LONGEST_PERIOD)
        });
    if slow.is_empty() {
        return None;
    }
    let circuit = Arc::new(Circuit { clocks, ..Circuit::clone(&run.circuit) });
    let mut rest = Run { circuit, kind: MethodKind::Flood, ..run.clone() };
    for Clock { output, pattern } in &slow {
        rest.inputs.insert(output.index());
        rest.restless.insert(output.index());
        rest.sources.extend(pattern.is_high(run.ticks).then_some(output.index()));
    }
    let flood = Box::new(Reference::new(&rest.circuit));
    rest.hand_to(MethodKind::Flood, flood);
    Some((slow, rest))
}

impl SlowClocks {
    pub fn new(method: Box<dyn Method>, clocks: Vec<Clock>) -> Self {
        let segments = clocks.iter().map(|clock| clock.output).sorted_unstable().dedup();
        let outputs = segments.map(|segment| Output { segment, is_set: false, is_source: None });
        Self { method, outputs: outputs.collect(), clocks: clocks.into(), tick: 0, steady: 0..0 }
    }

    fn pass_edge(&mut self) {
        let tick = self.tick;
        for Output { segment, is_set, is_source } in &mut self.outputs {
            let is_on = *is_set
                || self.clocks.iter().any(|it| it.output == *segment && it.pattern.is_high(tick));
            if is_source.replace(is_on) != Some(is_on) {
                self.method.set(*segment, is_on);
            }
        }
        let ticks = self.clocks.iter().map(|it| it.pattern.steady_for(tick)).min();
        self.steady = tick..tick.saturating_add(ticks.unwrap_or(u64::MAX));
    }
}

impl Method for SlowClocks {
    fn seek(&mut self, tick: u64) {
        (self.tick, self.steady) = (tick, 0..0);
        self.outputs.iter_mut().for_each(|output| output.is_source = None);
        self.method.seek(tick);
    }

    fn set(&mut self, segment: Segment, source: bool) {
        match self.outputs.binary_search_by_key(&segment, |it| it.segment) {
            Ok(index) => (self.outputs[index].is_set, self.steady) = (source, 0..0),
            Err(_) => self.method.set(segment, source),
        }
    }

    fn preset(&mut self, segment: Segment, powered: bool) {
        self.method.preset(segment, powered);
    }

    fn watch(&mut self, segments: &[Segment]) {
        self.method.watch(segments);
    }

    fn run(&mut self, ticks: u64, stop: Stop) -> Option<u64> {
        let (start, end) = (self.tick, self.tick + ticks);
        while self.tick < end {
            if !self.steady.contains(&self.tick) {
                self.pass_edge();
            }
            let ticks = self.steady.end.min(end) - self.tick;
            let stopped_after = self.method.run(ticks, stop);
            self.tick += stopped_after.unwrap_or(ticks);
            if stopped_after.is_some() {
                return Some(self.tick - start);
            }
        }
        None
    }

    fn idle_for(&self) -> u64 {
        self.method.idle_for().min(self.steady.end.saturating_sub(self.tick))
    }

    fn ticks_to_quick_reading(&self) -> u64 {
        self.method.ticks_to_quick_reading()
    }

    /// The edges are part of its pace.
    fn least_ticks(&self) -> u64 {
        let periods = self.clocks.iter().map(|it| it.pattern.period().min(LONGEST_PERIOD));
        self.method.least_ticks().max(periods.min().unwrap_or(0))
    }

    fn take_learning_time(&mut self) -> Duration {
        self.method.take_learning_time()
    }

    fn is_cold(&self) -> bool {
        self.method.is_cold()
    }

    fn is_stale(&self) -> bool {
        self.method.is_stale()
    }

    fn count_leapt(&self, usage: &mut Usage) {
        self.method.count_leapt(usage);
    }

    fn powered(&mut self, segment: Segment) -> Option<bool> {
        self.method.powered(segment)
    }

    fn coils(&mut self) -> FixedBitSet {
        self.method.coils()
    }

    fn earlier_coils(&mut self) -> FixedBitSet {
        self.method.earlier_coils()
    }
}
