//! A walker for leaps that are built before any other method.
//!
//! Leaps walk only a few periods unless they are disturbed, and for a large memory those cost far
//! less as floods than a model of the whole circuit does. So this floods at first, and changes to
//! events once it has flooded for about as long as building them takes. It is exact because both
//! are, and it hands the state over as the engine does.

use std::sync::{Arc, Mutex};

use fixedbitset::FixedBitSet;

use super::events::Events;
use super::method::{Method, Stop};
use super::model::LazyModel;
use super::ticks::Ticks;
use crate::Segment;

const MOST_FLOODS: u64 = 200;

#[derive(Clone)]
pub struct Walker {
    model: Arc<LazyModel>,
    method: Box<dyn Method>,
    /// `None` once it has had them all.
    floods_left: Option<u64>,
    /// They are built once for all copies of the walker.
    events: Arc<Mutex<Option<Ticks>>>,
    tick: u64,
    sources: FixedBitSet,
    watched: Vec<Segment>,
}

impl Walker {
    /// The `flood` is about to run `tick`, with these `sources` set.
    pub fn new(
        model: &Arc<LazyModel>,
        flood: Box<dyn Method>,
        tick: u64,
        sources: &FixedBitSet,
    ) -> Self {
        Self {
            model: model.clone(),
            method: flood,
            floods_left: Some(MOST_FLOODS),
            events: Arc::default(),
            tick,
            sources: sources.clone(),
            watched: Vec::new(),
        }
    }

    /// `None` if they cannot be built.
    fn change_to_events(&mut self) -> Option<()> {
        let (model, mut events) = (self.model.get(), self.events.lock().ok()?);
        if events.is_none() {
            *events = Some(Ticks::new(model, Box::new(Events::new(&model.machine)?)));
        }
        let mut events = events.clone()?;
        events.seek(self.tick);
        model.sources.iter().for_each(|&source| events.set(source, self.sources[source.index()]));
        events.watch(&self.watched);
        for &output in &model.outputs {
            events.preset(output, self.method.powered(output)?);
        }
        self.method = Box::new(events);
        Some(())
    }
}

impl Method for Walker {
    fn seek(&mut self, tick: u64) {
        self.tick = tick;
        self.method.seek(tick);
    }

    fn set(&mut self, segment: Segment, source: bool) {
        self.sources.set(segment.index(), source);
        self.method.set(segment, source);
    }

    fn preset(&mut self, segment: Segment, powered: bool) {
        self.method.preset(segment, powered);
    }

    fn watch(&mut self, segments: &[Segment]) {
        self.watched = segments.to_vec();
        self.method.watch(segments);
    }

    fn run(&mut self, ticks: u64, stop: Stop) -> Option<u64> {
        if let Some(left) = self.floods_left {
            self.floods_left = left.checked_sub(ticks);
            if self.floods_left.is_none() {
                self.change_to_events();
            }
        }
        let stopped_after = self.method.run(ticks, stop);
        self.tick += stopped_after.unwrap_or(ticks);
        stopped_after
    }

    fn idle_for(&self) -> u64 {
        self.method.idle_for()
    }

    fn powered(&mut self, segment: Segment) -> Option<bool> {
        self.method.powered(segment)
    }

    fn coils(&mut self) -> FixedBitSet {
        self.method.coils()
    }

    fn pulled_in(&mut self) -> usize {
        self.method.pulled_in()
    }

    fn earlier_coils(&mut self) -> FixedBitSet {
        self.method.earlier_coils()
    }
}
