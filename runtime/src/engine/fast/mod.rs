//! The fast engine: several exact methods, which hand the circuit's state to one another.
//!
//! It starts by flooding, which needs no preparation, and meanwhile learns which segments are set
//! and read. The other methods run a [`Model`] that is compiled for just those.

mod building;
mod dense;
mod events;
mod flood;
mod leaps;
mod machine;
mod method;
mod model;
mod paging;
mod race;
mod sources;
mod store;
mod ticks;
mod windows;

use std::sync::Arc;
use std::time::Instant;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::Engine;
use super::reference::Reference;
use crate::{Circuit, Segment};
use leaps::Plan;
pub use machine::StepperKind;
pub use method::MethodKind;
use method::{Method, Stop};
use model::Model;
use race::{Race, Slice};

pub fn start(circuit: &Arc<Circuit>, inputs: &[Segment]) -> Box<dyn Engine> {
    Box::new(Fast::new(circuit, inputs, Race::new(circuit, &[])))
}

/// Starts the fast engine with its choices made for it: each method runs its number of ticks in
/// turn, round and round, or floods if it cannot run the circuit. For tests and measurements.
pub fn start_in_turns(
    circuit: &Arc<Circuit>,
    inputs: &[Segment],
    turns: &[(MethodKind, u64)],
) -> Box<dyn Engine> {
    Box::new(Fast::new(circuit, inputs, Race::new(circuit, turns)))
}

#[derive(Clone)]
struct Fast {
    circuit: Arc<Circuit>,
    ticks: u64,
    /// It holds the circuit's state, and has run the last tick.
    method: Box<dyn Method>,
    kind: MethodKind,
    /// The other methods that have been built. The flood is always here, or running.
    resting: [Option<Box<dyn Method>>; MethodKind::ALL.len()],
    /// Those that could not be built.
    unfit: Vec<MethodKind>,
    model: Option<Arc<Model>>,
    /// What the leaps share, with the tick in which planning was last tried.
    plan: Option<(Option<Arc<Plan>>, u64)>,
    race: Race,
    slice: Slice,
    /// The run is sure to go on until so many ticks have run.
    foreseen: u64,
    /// What has ever been set, and read. The next model is compiled for these.
    inputs: FixedBitSet,
    probes: FixedBitSet,
    /// The model lacks a segment that is needed.
    outgrown: bool,
    watched: Vec<Segment>,
    /// The segments that were set in the last tick.
    sources: FixedBitSet,
    /// Those that have been set or released after tick 0, which no plan takes as constant.
    restless: FixedBitSet,
    /// These wait for the next tick, so that the last can still be flooded again.
    new_sources: Vec<(Segment, bool)>,
    new_presets: FxHashMap<Segment, bool>,
    /// The resting flood holds every segment as it was after so many ticks.
    flooded_at: Option<u64>,
}

impl Fast {
    fn new(circuit: &Arc<Circuit>, inputs: &[Segment], race: Race) -> Self {
        let none = FixedBitSet::with_capacity(circuit.segment_count as usize);
        let mut fast = Self {
            circuit: circuit.clone(),
            ticks: 0,
            method: Box::new(Reference::new(circuit)),
            kind: MethodKind::Flood,
            resting: Default::default(),
            unfit: Vec::new(),
            model: None,
            plan: None,
            foreseen: 0,
            restless: none.clone(),
            race,
            slice: Slice::default(),
            inputs: none.clone(),
            probes: none.clone(),
            outgrown: false,
            watched: Vec::new(),
            sources: none,
            new_sources: Vec::new(),
            new_presets: FxHashMap::default(),
            flooded_at: None,
        };
        fast.inputs.extend(inputs.iter().map(|input| input.index()));
        fast
    }

    fn advance(&mut self, ticks: u64, stop: Stop) -> bool {
        let end = self.ticks.saturating_add(ticks);
        while self.ticks < end {
            if self.slice.ticks == 0 || self.outgrown {
                let sure_end =
                    if stop == Stop::Never { end.max(self.foreseen) } else { self.foreseen };
                self.start_slice(sure_end.saturating_sub(self.ticks));
            }
            if !self.new_sources.is_empty() || !self.new_presets.is_empty() {
                self.apply_changes();
            }
            let started = self.slice.timed.then(Instant::now);
            let ticks = self.slice.ticks.max(self.method.idle_for()).min(end - self.ticks);
            let stopped_after = self.method.run(ticks, stop);
            let ran = stopped_after.unwrap_or(ticks);
            self.ticks += ran;
            self.slice.ticks = self.slice.ticks.saturating_sub(ran);
            if let Some(started) = started {
                self.race.record(ran, started.elapsed());
            }
            if stopped_after.is_some() {
                return true;
            }
        }
        false
    }

    /// Lets the race choose who runs next. At least `promised` more ticks are going to be run.
    #[cold]
    fn start_slice(&mut self, promised: u64) {
        if std::mem::take(&mut self.outgrown) {
            self.switch_to(MethodKind::Flood);
            self.resting = Default::default();
            (self.model, self.plan) = (None, None);
            self.race.restart();
        } else if self.method.is_stale() {
            self.switch_to(MethodKind::Ticks(StepperKind::Events));
            for (kind, method) in MethodKind::ALL.iter().zip(&mut self.resting) {
                method.take_if(|_| kind.is_leaps());
            }
            self.plan = None;
            self.race.drop_leaps();
        }
        self.slice = self.race.next_slice(promised);
        let started = Instant::now();
        if self.built(self.slice.kind).is_none() {
            self.slice = self.race.withdraw(started.elapsed());
        }
        let started = Instant::now();
        self.switch_to(self.slice.kind);
        self.race.charge(started.elapsed());
        if self.slice.timed {
            self.slice.ticks = self.slice.ticks.max(self.method.least_ticks());
        }
    }

    fn switch_to(&mut self, kind: MethodKind) {
        if kind == self.kind {
            return;
        }
        let watched = self.watched.clone().into_iter();
        let watched: Vec<_> = watched.map(|segment| (segment, self.powered(segment))).collect();
        let mut next = self.resting[kind.index()].take().expect("the method has been built");
        let coils = self.method.coils();
        self.load(&mut *next, self.ticks, &coils);
        next.watch(&self.watched);
        watched.into_iter().for_each(|(segment, powered)| next.preset(segment, powered));
        self.resting[self.kind.index()] = Some(std::mem::replace(&mut self.method, next));
        self.kind = kind;
        self.flooded_at = None;
    }

    fn load(&self, method: &mut dyn Method, ticks: u64, coils: &FixedBitSet) {
        method.seek(ticks);
        for input in self.inputs.ones() {
            method.set(Segment(input as u32), self.sources[input]);
        }
        for (index, &coil) in self.circuit.coils.iter().enumerate() {
            method.preset(coil, coils[index]);
        }
    }

    fn apply_changes(&mut self) {
        for (segment, source) in self.new_sources.drain(..) {
            if self.sources[segment.index()] != source {
                self.sources.set(segment.index(), source);
                self.restless.set(segment.index(), self.ticks > 0);
                self.method.set(segment, source);
            }
        }
        for (segment, powered) in std::mem::take(&mut self.new_presets) {
            self.method.preset(segment, powered);
        }
    }

    /// Works out a segment that the model leaves out, by running the last tick again.
    #[cold]
    fn flood_last_tick(&mut self, segment: Segment) -> bool {
        let mut flood = self.resting[MethodKind::Flood.index()].take().expect("it is not running");
        if self.flooded_at.replace(self.ticks) != Some(self.ticks) {
            let started = Instant::now();
            let coils = self.method.earlier_coils();
            self.load(&mut *flood, self.ticks - 1, &coils);
            flood.run(1, Stop::Never);
            self.outgrown |= self.race.is_worth_compiling_after(started.elapsed());
        }
        let powered = flood.powered(segment) == Some(true);
        self.resting[MethodKind::Flood.index()] = Some(flood);
        powered
    }
}

impl Engine for Fast {
    fn ticks(&self) -> u64 {
        self.ticks
    }

    fn jump(&mut self, tick: u64) {
        // A method that works coils out on demand must do so while it knows its tick.
        self.method.coils();
        self.method.seek(tick);
        (self.ticks, self.flooded_at) = (tick, None);
    }

    fn set(&mut self, segment: Segment, source: bool) {
        if source && !self.inputs.put(segment.index()) {
            self.outgrown |= self.model.is_some();
        }
        self.new_sources.push((segment, source));
    }

    fn preset(&mut self, segment: Segment, powered: bool) {
        if segment != Segment::POWER {
            self.new_presets.insert(segment, powered);
        }
    }

    fn powered(&mut self, segment: Segment) -> bool {
        self.probes.insert(segment.index());
        let known = self.new_presets.get(&segment).copied();
        known
            .or_else(|| self.method.powered(segment))
            .unwrap_or_else(|| self.flood_last_tick(segment))
    }

    fn coils(&mut self) -> FixedBitSet {
        let mut coils = self.method.coils();
        for (segment, &powered) in &self.new_presets {
            if let Ok(index) = self.circuit.coils.binary_search(segment) {
                coils.set(index, powered);
            }
        }
        coils
    }

    fn pulled_in(&mut self) -> usize {
        if self.new_presets.is_empty() {
            self.method.pulled_in()
        } else {
            self.coils().count_ones(..)
        }
    }

    fn foresee(&mut self, ticks: u64) {
        self.foreseen = self.foreseen.max(self.ticks.saturating_add(ticks));
    }

    fn watch(&mut self, segments: &[Segment]) {
        self.watched = segments.to_vec();
        self.probes.extend(segments.iter().map(|segment| segment.index()));
        if let Some(model) = &self.model {
            self.outgrown |= segments.iter().any(|&segment| model.output(segment).is_none());
        }
        self.method.watch(segments);
    }

    fn run(&mut self, ticks: u64) {
        self.advance(ticks, Stop::Never);
    }

    fn run_until_change(&mut self, ticks: u64) -> bool {
        self.advance(ticks, Stop::AtChange)
    }

    fn run_until_settled(&mut self, ticks: u64) -> bool {
        self.advance(ticks, Stop::WhenSettled)
    }

    fn fork(&self) -> Box<dyn Engine> {
        Box::new(self.clone())
    }
}
