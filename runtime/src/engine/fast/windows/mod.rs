//! Windows: bit-parallel simulation over time. A vector holds 256 ticks of one signal, and a relay's
//! delay is a shift.
//!
//! The sources of a whole window are known when it opens, as they are clocks or stay as they are
//! set. Setting or presetting anything closes the window, and drops the ticks that have not passed.
//! Where that keeps happening early in the window, as in a test, a window has only 64 ticks.
//!
//! Logic without feedback is worked out once a window, however much it glitches, and so is a latch
//! that only holds itself. Any other loop is swept until nothing changes. Every loop goes through a
//! relay's delay, so a tick depends only on those before it. The equations thus have one solution,
//! which is the run, and each sweep gets at least one more tick right, from whatever it started.
//!
//! `latches` makes every gate and output a choice, `order` sorts those, and `program` works them out,
//! in the machine code of `native` where it can. `window` hands out the steps. Here they are ticks,
//! with the clocks laid out over them.

mod latches;
mod native;
mod order;
mod program;
#[cfg(test)]
mod tests;
mod window;

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::machine::Stepper;
use super::method::{Method, Stop, bits};
use super::model::Model;
use super::sources::Sources;
use crate::Segment;
use crate::engine::Unfit;
use order::is_mostly_loops;
pub use program::{Program, Signals};
pub use window::Window;

#[derive(Clone)]
pub struct Windows {
    model: Arc<Model>,
    window: Window,
    sources: Sources,
    /// The next tick.
    tick: u64,
}

impl Windows {
    pub fn new(model: &Arc<Model>) -> Result<Self, Unfit> {
        if model.machine.tangles.is_empty() && is_mostly_loops(&model.machine) {
            return Err(Unfit::Feedback);
        }
        let window = Window::new(&model.machine)?;
        window.compile();
        Ok(Self { model: model.clone(), window, sources: Sources::new(model), tick: 0 })
    }

    fn close(&mut self) {
        // The clocks had been taken to the window's end.
        if self.window.close() {
            self.sources.seek(self.tick);
        }
    }
}

/// Gives each source's signal its value in each tick of a window that starts at `tick`.
fn lay_out(sources: &mut Sources, tick: u64, signals: &mut [u64], words: usize) {
    debug_assert!(sources.next_edge >= tick);
    let all = |on: bool| u64::from(on).wrapping_neg();
    for word in 0..words {
        let start = tick.saturating_add(64 * word as u64);
        for (source, signal) in signals.chunks_mut(words).enumerate() {
            signal[word] = all(sources.is_on(source));
        }
        while sources.next_edge < start.saturating_add(64) {
            let later = u64::MAX << (sources.next_edge - start);
            sources.pass_edge(|source, on| {
                let bits = &mut signals[source * words + word];
                *bits = *bits & !later | all(on) & later;
            });
        }
    }
}

impl Method for Windows {
    fn seek(&mut self, tick: u64) {
        self.window.close();
        self.tick = tick;
        self.sources.seek(tick);
    }

    fn set(&mut self, segment: Segment, source: bool) {
        if let Some(index) = self.model.source(segment) {
            self.close();
            self.sources.set(index, source);
        }
    }

    fn preset(&mut self, segment: Segment, powered: bool) {
        if let Some(output) = self.model.output(segment) {
            self.close();
            self.window.put(output, powered);
        }
    }

    fn watch(&mut self, segments: &[Segment]) {
        self.window.watch(&Vec::from_iter(segments.iter().filter_map(|&it| self.model.output(it))));
    }

    fn run(&mut self, ticks: u64, stop: Stop) -> Option<u64> {
        let stopped_after = self.window.run_with(ticks, stop, |ran, signals, words| {
            lay_out(&mut self.sources, self.tick + ran, signals, words)
        });
        self.tick += stopped_after.unwrap_or(ticks);
        stopped_after
    }

    fn least_ticks(&self) -> u64 {
        self.window.least_steps()
    }

    fn powered(&mut self, segment: Segment) -> Option<bool> {
        Some(self.window.get(self.model.output(segment)?))
    }

    fn word(&mut self, segments: &[Segment]) -> Option<u64> {
        self.window.word(&self.model, segments)
    }

    fn coils(&mut self) -> FixedBitSet {
        bits(self.model.machine.coils, |coil| self.window.get(coil))
    }

    fn earlier_coils(&mut self) -> FixedBitSet {
        self.window.earlier(1)
    }
}
