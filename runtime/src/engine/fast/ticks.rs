//! Running a model tick by tick, on any stepper.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::machine::Stepper;
use super::method::{Method, Stop, bits};
use super::model::Model;
use super::sources::Sources;
use crate::engine::Log;
use crate::{Levels, Segment};

#[derive(Clone)]
pub struct Ticks {
    model: Arc<Model>,
    stepper: Box<dyn Stepper>,
    sources: Sources,
    tick: u64,
}

impl Ticks {
    pub fn new(model: &Arc<Model>, stepper: Box<dyn Stepper>) -> Self {
        Self { model: model.clone(), stepper, sources: Sources::new(model), tick: 0 }
    }

    /// Sets sources that have no clock, by their numbers, as [`Stepper::put_word`] does.
    pub fn set_word(&mut self, first: usize, mask: u64, levels: u64) {
        self.stepper.put_word(self.model.outputs.len() + first, mask, levels);
    }
}

impl Method for Ticks {
    fn seek(&mut self, tick: u64) {
        self.tick = tick;
        self.sources.seek(tick);
    }

    fn set(&mut self, segment: Segment, source: bool) {
        if let Some(index) = self.model.source(segment) {
            self.sources.set(index, source);
            self.stepper.put(self.model.outputs.len() + index, self.sources.is_on(index));
        }
    }

    /// Only a source that has a clock needs to remember whether it is set.
    fn set_all(&mut self, sources: Levels) {
        let Some(([low, high], mask, levels)) = sources.span() else { return };
        // The model's sources are in rising order, so it then has all those between.
        if let Some((first, last)) = self.model.source(low).zip(self.model.source(high))
            && last - first == high.index() - low.index()
            && !self.sources.has_clock(first..=last)
        {
            return self.set_word(first, mask, levels);
        }
        sources.iter().for_each(|(segment, source)| self.set(segment, source));
    }

    fn preset(&mut self, segment: Segment, powered: bool) {
        if let Some(output) = self.model.output(segment) {
            self.stepper.put(output, powered);
        }
    }

    fn watch(&mut self, segments: &[Segment]) {
        self.stepper
            .watch(&Vec::from_iter(segments.iter().filter_map(|&it| self.model.output(it))));
    }

    fn run(&mut self, ticks: u64, stop: Stop) -> Option<u64> {
        let (start, end, first_input) = (self.tick, self.tick + ticks, self.model.outputs.len());
        while self.tick < end {
            if self.tick == self.sources.next_edge {
                self.sources.pass_edge(|source, on| self.stepper.put(first_input + source, on));
            }
            let steps = end.min(self.sources.next_edge) - self.tick;
            let stopped_after = self.stepper.run(steps, stop);
            self.tick += stopped_after.unwrap_or(steps);
            if stopped_after.is_some() {
                return Some(self.tick - start);
            }
        }
        None
    }

    fn idle_for(&self) -> u64 {
        if self.stepper.is_idle() { self.sources.next_edge - self.tick } else { 0 }
    }

    fn powered(&mut self, segment: Segment) -> Option<bool> {
        Some(self.stepper.get(self.model.output(segment)?))
    }

    fn word(&mut self, segments: &[Segment]) -> Option<u64> {
        self.stepper.word(&self.model, segments)
    }

    fn tell(&mut self, log: &mut Log) {
        match self.stepper.changed() {
            Some(outputs) => {
                outputs.iter().for_each(|&it| log.turn(self.model.outputs[it as usize]))
            }
            None => log.poll(|segment| self.powered(segment) == Some(true)),
        }
    }

    fn coils(&mut self) -> FixedBitSet {
        bits(self.model.machine.coils, |coil| self.stepper.get(coil))
    }

    fn pulled_in(&mut self) -> usize {
        self.stepper.count_on(self.model.machine.coils)
    }

    fn earlier_coils(&mut self) -> FixedBitSet {
        self.stepper.earlier(1)
    }
}
