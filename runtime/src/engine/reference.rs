//! The model, written as plainly as it is stated.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::{Changes, Engine, Log, Stop};
use crate::lists::Lists;
use crate::rails::{Hazard, Moment, Wiring};
use crate::{Circuit, Clock, Contact, Diode, Mechanism, Segment};

#[derive(Clone)]
pub struct Reference {
    pub(super) circuit: Arc<Circuit>,
    /// The ways out of each segment.
    passages: Arc<Lists<Passage>>,
    wiring: Option<Wiring>,
    hazard: Option<Hazard>,
    sources: FixedBitSet,
    powered: Vec<bool>,
    pub(super) previous: Vec<bool>,
    watched: Vec<Segment>,
    log: Log,
    pub(super) ticks: u64,
}

/// A contact is a passage each way. A diode is one passage, held closed by the supply.
#[derive(Clone, Copy)]
struct Passage {
    to: Segment,
    coil: Segment,
    normally_closed: bool,
}

impl Reference {
    pub fn new(circuit: &Arc<Circuit>) -> Self {
        let count = circuit.segment_count as usize;
        let contacts =
            circuit.contacts.iter().flat_map(|&Contact { a, b, coil, normally_closed }| {
                [(a, b), (b, a)]
                    .map(|(from, to)| (from.index(), Passage { to, coil, normally_closed }))
            });
        let diodes = circuit.diodes.iter().map(|&Diode { from, to }| {
            (from.index(), Passage { to, coil: Segment::POWER, normally_closed: false })
        });
        let passages = contacts.chain(diodes);
        let ground = circuit.ground().map(Segment::index);
        let passages =
            passages.filter(|(from, it)| it.to != Segment::POWER && Some(*from) != ground);
        let mut powered = vec![false; count];
        for segment in circuit.presets.iter().chain([&Segment::POWER]) {
            powered[segment.index()] = true;
        }
        Self {
            circuit: circuit.clone(),
            passages: Arc::new(Lists::new(count, passages)),
            wiring: Wiring::new(circuit),
            hazard: None,
            sources: FixedBitSet::with_capacity(count),
            previous: powered.clone(),
            powered,
            watched: Vec::new(),
            log: Log::default(),
            ticks: 0,
        }
    }

    fn tick(&mut self) {
        std::mem::swap(&mut self.previous, &mut self.powered);
        self.powered.fill(false);
        let high = self.circuit.clocks.iter().filter(|clock| clock.pattern.is_high(self.ticks));
        let mut reached = vec![Segment::POWER.index()];
        reached.extend(self.sources.ones().chain(high.map(|clock| clock.output.index())));
        while let Some(segment) = reached.pop() {
            if std::mem::replace(&mut self.powered[segment], true) {
                continue;
            }
            for &Passage { to, coil, normally_closed } in &self.passages[segment] {
                if self.previous[coil.index()] != normally_closed && !self.powered[to.index()] {
                    reached.push(to.index());
                }
            }
        }
        self.apply_rails();
        self.move_armatures();
        self.log.poll(|segment| self.powered[segment.index()]);
        self.log.end_moment(self.ticks);
        self.ticks += 1;
    }

    fn apply_rails(&mut self) {
        let Self { wiring: Some(wiring), circuit, previous, powered, .. } = self else { return };
        let is_high = |clock: &Clock| clock.pattern.is_high(self.ticks);
        let clocked =
            Vec::from_iter(circuit.clocks.iter().filter(|it| is_high(it)).map(|it| it.output));
        let potentials = wiring.potentials(&Moment {
            is_closed: &|index| {
                previous[circuit.contacts[index].coil.index()]
                    != circuit.contacts[index].normally_closed
            },
            is_source: &|segment| self.sources[segment.index()] || clocked.contains(&segment),
            is_strongly_fed: &|segment| powered[segment.index()],
        });
        potentials.powered.iter().for_each(|segment| powered[segment.index()] = true);
        self.hazard = potentials.hazard;
    }

    fn move_armatures(&mut self) {
        let Self { circuit, powered, previous, .. } = self;
        for mechanism in &circuit.mechanisms {
            let was_in = previous[mechanism.armature().index()];
            powered[mechanism.armature().index()] = match mechanism {
                Mechanism::Latching { set, reset, .. } => {
                    let (set, reset) = (powered[set.index()], powered[reset.index()]);
                    if set == reset { was_in } else { set }
                }
                Mechanism::Timed(timed) => {
                    let coil = powered[timed.coil.index()];
                    let waited = timed.waited(|bit| previous[bit.index()]).saturating_add(1);
                    let waits = coil != was_in && waited < timed.times.to_follow(coil);
                    for (bit, level) in timed.counting(if waits { waited } else { 0 }) {
                        powered[bit.index()] = level;
                    }
                    if waits { was_in } else { coil }
                }
            };
        }
    }

    fn coils_among(&self, levels: &[bool]) -> FixedBitSet {
        let mut coils = FixedBitSet::with_capacity(self.circuit.coils.len());
        for (index, coil) in self.circuit.coils.iter().enumerate() {
            coils.set(index, levels[coil.index()]);
        }
        coils
    }

    fn any_changed(&self, segments: &[Segment]) -> bool {
        segments.iter().any(|it| self.powered[it.index()] != self.previous[it.index()])
    }
}

impl Engine for Reference {
    fn ticks(&self) -> u64 {
        self.ticks
    }

    fn jump(&mut self, tick: u64) {
        self.ticks = tick;
    }

    fn set(&mut self, segment: Segment, source: bool) {
        self.sources.set(segment.index(), source);
    }

    fn preset(&mut self, segment: Segment, powered: bool) {
        self.powered[segment.index()] = powered || segment == Segment::POWER;
    }

    fn powered(&mut self, segment: Segment) -> bool {
        self.powered[segment.index()]
    }

    fn coils(&mut self) -> FixedBitSet {
        self.coils_among(&self.powered)
    }

    fn earlier_coils(&mut self) -> Option<FixedBitSet> {
        Some(self.coils_among(&self.previous))
    }

    fn hazard(&mut self) -> Option<Hazard> {
        self.hazard.clone()
    }

    fn watch(&mut self, segments: &[Segment]) {
        self.watched = segments.to_vec();
    }

    fn log(&mut self, segments: &[Segment]) {
        self.log = Log::new(segments, self.circuit.segment_count);
    }

    fn changes(&mut self) -> &mut Changes {
        &mut self.log.changes
    }

    fn run_until(&mut self, ticks: u64, stop: Stop) -> bool {
        (0..ticks).any(|_| {
            self.tick();
            match stop {
                Stop::Never => false,
                Stop::AtChange => self.any_changed(&self.watched) || self.log.changes.is_full(),
                Stop::WhenSettled => !self.any_changed(&self.circuit.coils),
            }
        })
    }

    fn fork(&self) -> Box<dyn Engine> {
        Box::new(self.clone())
    }
}
