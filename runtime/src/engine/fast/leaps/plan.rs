//! What a leap is, and what it is made for.

use std::sync::Arc;
use std::time::Instant;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::Segment;
use crate::engine::fast::machine::Machine;
use crate::engine::fast::memories::Memories;
use crate::engine::fast::method::Method;
use crate::engine::fast::model::LazyModel;

pub struct Plan {
    pub period: u64,
    /// Each leap starts with a tick that leaves this remainder.
    pub phase: u64,
    /// What it assumes was seen from this tick on, and may not be so earlier, as just after power-on.
    pub seen_from: u64,
    /// Its outputs are the `live` segments, then the alarm, then those that the timelines and its
    /// writes name. Its inputs say whether each source is set.
    pub machine: Machine,
    pub memories: Arc<Memories>,
    /// In rising order, each with whether it is set, if the leap counts on that.
    pub sources: Vec<(Segment, Option<bool>)>,
    /// The segments that are proved to be the same after a leap, if they are so before it.
    pub assumed: Vec<(Segment, bool)>,
    /// The coils that it counts on being [at rest](super::resting).
    pub resting: FixedBitSet,
    /// The other segments on which the state after a leap depends.
    pub live: Vec<Segment>,
    /// For each segment that is watched, the ticks of a leap from which on it is another of the
    /// machine's outputs. The first is 0, for its value before the leap.
    pub timelines: FxHashMap<Segment, Vec<(u64, usize)>>,
}

/// What a plan is made for.
pub struct Situation<'a> {
    pub whole: &'a LazyModel,
    /// It is about to run `tick`.
    pub method: &'a dyn Method,
    pub tick: u64,
    /// Whether each source is set, unless the user keeps changing that.
    pub set: Vec<Option<bool>>,
    pub watched: &'a [Segment],
    /// Planning is given up at this time.
    pub deadline: Option<Instant>,
}

impl Situation<'_> {
    /// Whether the whole circuit has it, and not just the one with ports in place of its memories.
    pub fn is_real(&self, segment: Segment) -> bool {
        segment.0 < self.whole.circuit.segment_count
    }

    pub fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() > deadline)
    }

    /// The same, counting on no input but those that share a segment with a clock.
    pub fn with_open_inputs(&self) -> Self {
        let mut set = vec![None; self.set.len()];
        let LazyModel { circuit, sources, .. } = self.whole;
        let clocks = circuit.clocks.iter().filter_map(|it| sources.binary_search(&it.output).ok());
        clocks.for_each(|source| set[source] = self.set[source]);
        Self { set, ..*self }
    }
}

impl Plan {
    pub fn size(&self) -> usize {
        self.machine.gates.len() + self.machine.outputs.len()
    }

    /// That of `segment`, from the entry that holds when so many ticks of a leap have run.
    pub fn timeline(&self, segment: Segment, ticks: u64) -> Option<&[(u64, usize)]> {
        let timeline = self.timelines.get(&segment)?;
        Some(&timeline[timeline.partition_point(|&(at, _)| at <= ticks) - 1..])
    }

    /// The output that turns over in each leap in which a watched segment changes. Watching it
    /// alone lets the stepper run on through all other leaps.
    pub fn alarm(&self) -> usize {
        self.live.len()
    }
}

/// How many ticks come, from `tick` on, before one that has this `phase` in the `period`.
pub fn ticks_until(tick: u64, period: u64, phase: u64) -> u64 {
    (phase + period - tick % period) % period
}
