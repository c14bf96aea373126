//! What a leap is, and what it is made for.

use std::ops::Range;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::Segment;
use crate::engine::fast::machine::{Machine, Origin, Stepper};
use crate::engine::fast::memories::Memories;
use crate::engine::fast::method::Method;
use crate::engine::fast::model::LazyModel;
use crate::logic::{Gate, Graph};
use crate::time::Instant;

/// After a plan's assumptions have failed, they are checked again when so many periods have gone.
const STALE_PERIODS: u64 = 256;

pub struct Plan {
    pub period: u64,
    /// Each leap starts with a tick that leaves this remainder.
    pub phase: u64,
    /// What it assumes was seen from this tick on, and may not be so earlier, as just after power-on.
    pub seen_from: u64,
    /// Its outputs are the `live` segments, then the alarm, then any others that the timelines, the
    /// flags and its writes name. Its inputs say whether each source is set, and then give the `samples`.
    pub machine: Machine,
    pub memories: Arc<Memories>,
    /// In rising order, each with whether it is set, if the leap counts on that.
    pub sources: Vec<(Segment, Option<bool>)>,
    /// The [crossings](Situation::crossings) that it reads: the tick of the leap, and the source.
    pub samples: Vec<(u64, usize)>,
    /// The segments that are proved to be the same after a leap, if they are so before it.
    pub assumed: Vec<(Segment, bool)>,
    /// The coils that it counts on being [at rest](super::resting).
    pub resting: FixedBitSet,
    /// The other segments on which the state after a leap depends.
    pub live: Vec<Segment>,
    /// Those that it takes for equal to a live one, each with the place of that.
    pub twins: Vec<(Segment, usize)>,
    /// For each segment that is watched, the ticks of a leap from which on it is another of the
    /// machine's outputs. The first is 0, for its value before the leap, which the plan of a domain
    /// does not show.
    pub timelines: FxHashMap<Segment, Vec<(u64, usize)>>,
    /// In the plan of a domain, for each later entry of those: an output that is on if it is a change.
    pub flags: FxHashMap<(Segment, u64), usize>,
}

/// What a plan is made for.
pub struct Situation<'a> {
    pub whole: &'a LazyModel,
    /// It is about to run `tick`.
    pub method: &'a dyn Method,
    pub tick: u64,
    /// Whether each source is set, unless the user keeps changing that.
    pub set: Vec<Option<bool>>,
    /// The last so many sources are coils of other clocks, which may change in any tick of a leap.
    pub crossings: usize,
    pub watched: &'a [Segment],
    /// Planning is given up at this time.
    pub deadline: Option<Instant>,
}

/// Why leaps cannot start from a state.
pub enum Refusal {
    /// Something has yet to come to rest.
    Early,
    /// What the plan assumes is not so.
    Stale,
}

impl Situation<'_> {
    pub fn crossing_sources(&self) -> Range<usize> {
        self.set.len() - self.crossings..self.set.len()
    }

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

    /// So many of these leaps as one. It has no timelines, samples or memories.
    pub fn repeated(mut self, times: u64) -> Self {
        let (machine, mut graph) = (&mut self.machine, Graph::default());
        let origins = (0..machine.outputs.len() as u32).map(Origin::Output);
        let origins = origins.chain((0..machine.inputs as u32).map(Origin::Input));
        let mut state = Vec::from_iter(origins.map(|it| graph.add(Gate::Variable(it))));
        let inputs = state.split_off(machine.outputs.len());
        for _ in 0..times {
            let copies = graph.copy(&machine.gates, |_, origin| match origin {
                Origin::Output(output) => state[output as usize],
                Origin::Input(input) => inputs[input as usize],
                Origin::Member | Origin::Stored { .. } => unreachable!("it has no tangle or store"),
            });
            state = machine.outputs.iter().map(|output| output.among(&copies)).collect();
        }
        (machine.gates, machine.outputs) = (graph.into_gates(), state);
        machine.prune();
        Self { period: times * self.period, ..self }
    }

    /// The last tick of a leap in which it reads a crossing.
    pub fn lookahead(&self) -> u64 {
        self.samples.iter().map(|&(tick, _)| tick).max().unwrap_or(0)
    }

    /// Hands the state from `walker`, which stands at the phase, to `leaper`, if it is as assumed.
    /// `set` says whether each source is.
    pub fn take_off(
        &self,
        walker: &mut dyn Method,
        leaper: &mut dyn Stepper,
        set: &[bool],
    ) -> Result<(), Refusal> {
        let is_at_rest = self.resting.is_clear()
            || self.resting.is_disjoint(&(&walker.coils() ^ &walker.earlier_coils()));
        let added =
            self.memories.read_relays(walker).filter(|_| is_at_rest).ok_or(Refusal::Early)?;
        let mut value = |segment| {
            added.get(&segment).copied().or_else(|| walker.powered(segment)) == Some(true)
        };
        if self.assumed.iter().any(|&(segment, on)| value(segment) != on)
            || self.sources.iter().zip(set).any(|(&(_, assumed), on)| assumed == Some(!on))
        {
            return Err(Refusal::Stale);
        }
        for (output, &segment) in self.live.iter().enumerate() {
            leaper.put(output, value(segment));
        }
        for (input, &on) in set.iter().enumerate() {
            leaper.put(self.machine.outputs.len() + input, on);
        }
        self.memories.read_cells(walker, leaper.numbers());
        Ok(())
    }

    /// Gives `walker` the live and the assumed coils of two leaps ago, which was at `tick`. After
    /// one period from those, all its other coils are right as well.
    pub fn rewind(&self, leaper: &dyn Stepper, walker: &mut dyn Method, tick: u64) {
        let earlier = leaper.earlier(2);
        let live = self.live.iter().enumerate().map(|(index, &it)| (it, earlier[index]));
        walker.seek(tick);
        let twins = self.twins.iter().map(|&(twin, index)| (twin, earlier[index]));
        let state = live.chain(twins).chain(self.assumed.iter().copied());
        self.memories.write(walker, state, &leaper.store().two_steps_ago());
    }

    /// When to try again to take off, after a refusal in `tick`.
    pub fn retry(&self, tick: u64, refusal: &Refusal) -> u64 {
        tick.saturating_add(match refusal {
            Refusal::Early => 1,
            Refusal::Stale => STALE_PERIODS * self.period,
        })
    }

    /// The first tick from `tick` on with which a leap can start.
    pub fn next_start(&self, tick: u64) -> u64 {
        tick.saturating_add(ticks_until(tick, self.period, self.phase))
    }

    /// That in which to take off at the earliest, after a hand-over in `tick`. Only coils are handed
    /// over, so the other outputs are not right until a tick has run.
    pub fn ready(&self, tick: u64) -> u64 {
        self.seen_from.min(tick.saturating_add(self.period)).max(tick.saturating_add(1))
    }
}

/// How many ticks come, from `tick` on, before one that has this `phase` in the `period`.
pub fn ticks_until(tick: u64, period: u64, phase: u64) -> u64 {
    (phase + period - tick % period) % period
}
