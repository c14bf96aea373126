//! Ending a run at a hazard. Its alarms are segments, so this is a matter of watching them.

use fixedbitset::FixedBitSet;

use super::{Engine, MethodKind, Stop, Usage};
use crate::{Circuit, Segment};

pub(super) struct Guarded {
    engine: Box<dyn Engine>,
    alarms: [Segment; 2],
}

impl Guarded {
    pub fn around(engine: Box<dyn Engine>, circuit: &Circuit) -> Box<dyn Engine> {
        let Some(rails) = &circuit.rails else { return engine };
        let mut guarded = Self { engine, alarms: rails.alarms() };
        guarded.watch(&[]);
        Box::new(guarded)
    }

    fn is_alarmed(&mut self) -> bool {
        self.alarms.iter().any(|&alarm| self.engine.powered(alarm))
    }
}

impl Engine for Guarded {
    fn run_until(&mut self, ticks: u64, stop: Stop) -> bool {
        let end = self.ticks().saturating_add(ticks);
        while let ticks @ 1.. = end - self.ticks() {
            // An alarm that stays on is no change, and an engine waits for one thing at a time.
            let (ticks, waited) = match stop {
                Stop::WhenSettled => (1, stop),
                _ if self.is_alarmed() => (1, Stop::AtChange),
                _ => (ticks, Stop::AtChange),
            };
            let stopped = self.engine.run_until(ticks, waited);
            if self.is_alarmed() || stopped && waited == stop {
                return true;
            }
        }
        false
    }

    fn set(&mut self, segment: Segment, source: bool) {
        self.engine.set(segment, source);
    }

    fn preset(&mut self, segment: Segment, powered: bool) {
        if !self.alarms.contains(&segment) {
            self.engine.preset(segment, powered);
        }
    }

    fn watch(&mut self, segments: &[Segment]) {
        self.engine.watch(&[segments, &self.alarms].concat());
    }

    fn log(&mut self, segments: &[Segment]) {
        self.engine.log(segments);
    }

    fn fork(&self) -> Box<dyn Engine> {
        Box::new(Self { engine: self.engine.fork(), alarms: self.alarms })
    }

    forward_to_engine!();
}
