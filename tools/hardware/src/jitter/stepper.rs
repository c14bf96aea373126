//! The machine as built, step by step. It is event-driven, and looks only at what is moving.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use relayc_runtime::Segment;
use relayc_runtime::engine::{Log, StepChange};
use relayc_runtime::rails::{Hazard, Moment, Wiring};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Delays;
use super::armatures::{Armature, Layout};
use super::mechanisms::{Mechanisms, Step, TICK};
use super::network::Network;

#[derive(Clone)]
pub struct Stepper {
    pub(super) layout: Arc<Layout>,
    pub(super) network: Network,
    wiring: Option<Wiring>,
    /// What the [rules of ground](relayc_runtime::rails) add to the network's power.
    also_powered: FxHashSet<Segment>,
    /// The first in the steps of the last tick.
    pub(super) hazard: Option<Hazard>,
    pub(super) armatures: Vec<Armature>,
    pub(super) mechanisms: Mechanisms,
    /// The armatures that are on their way, and those of external chips that wait for a tick.
    moving: [Vec<u32>; 2],
    /// The next step.
    pub(super) now: Step,
    /// Until a step has run, the network is ahead, and only these count as powered.
    at_power_on: Option<Arc<FixedBitSet>>,
    sources: FxHashSet<Segment>,
    high_clocks: FixedBitSet,
    /// The first step in which a clock may change.
    pub(super) clocks_due: Step,
    /// These wait for the step of the next tick.
    pub(super) sets: FxHashMap<Segment, bool>,
    pub(super) presets: FxHashMap<Segment, bool>,
    /// The segments whose armatures may not have their level.
    stale: Vec<Segment>,
    /// Those that the last step changed.
    pub(super) changed: Vec<Segment>,
    pub(super) watch: Watch,
}

#[derive(Clone, Default)]
pub(super) struct Watch {
    pub segments: Vec<Segment>,
    pub is_watched: FixedBitSet,
    /// Those that count a wait, which changes them in no step.
    pub counters: Vec<Segment>,
    pub steps: Option<Vec<StepChange>>,
    pub log: Log,
    pub logged_counters: Vec<Segment>,
    /// The log has to look at all its segments after the next step.
    pub is_log_behind: bool,
}

impl Stepper {
    pub(super) fn new(layout: &Arc<Layout>) -> Self {
        let circuit = &layout.circuit;
        let mut preset = FixedBitSet::with_capacity(circuit.segment_count as usize);
        preset.extend(circuit.presets.iter().chain([&Segment::POWER]).map(|it| it.index()));
        let armatures =
            Vec::from_iter(layout.movers.iter().map(|it| Armature::new(preset[it.index()])));
        let mut network = Network::new(circuit);
        for (index, contact) in circuit.contacts.iter().enumerate() {
            network.switch(index, preset[contact.coil.index()] != contact.normally_closed);
        }
        network.spread(&mut Vec::new());
        let differs = |it: &Segment| network.is_powered(*it) != preset[it.index()];
        Self {
            layout: layout.clone(),
            stale: circuit.coils.iter().copied().filter(differs).collect(),
            network,
            wiring: Wiring::new(circuit),
            also_powered: FxHashSet::default(),
            hazard: None,
            armatures,
            mechanisms: Mechanisms::new(circuit, |it| preset[it.index()]),
            moving: Default::default(),
            now: 0,
            at_power_on: Some(Arc::new(preset)),
            sources: FxHashSet::default(),
            high_clocks: FixedBitSet::with_capacity(circuit.clocks.len()),
            clocks_due: 0,
            sets: FxHashMap::default(),
            presets: FxHashMap::default(),
            changed: Vec::new(),
            watch: Default::default(),
        }
    }

    pub(super) fn with_delays(&self, delays: &[Option<Delays>]) -> Self {
        let mut copy = self.clone();
        for (index, delays) in delays.iter().enumerate() {
            delays.inspect(|&it| copy.armatures[index].delay(it, self.layout.makes_first[index]));
        }
        copy
    }

    /// How many steps have run.
    pub fn steps(&self) -> u128 {
        self.now as u128
    }

    /// In the last step, or as it has been preset since.
    #[inline]
    pub fn is_powered(&self, segment: Segment) -> bool {
        self.presets.get(&segment).copied().unwrap_or_else(|| self.level(segment))
    }

    /// In the last step. `contact` counts those of the flat circuit.
    pub fn is_closed(&self, contact: usize) -> bool {
        self.network.is_closed(contact)
    }

    #[inline]
    pub(super) fn level(&self, segment: Segment) -> bool {
        if let Some(preset) = &self.at_power_on {
            return preset[segment.index()];
        }
        let Some(index) = self.mechanism_of(segment) else {
            return self.network.is_powered(segment) || self.also_powered.contains(&segment);
        };
        match (segment.0 - self.layout.circuit.mechanisms[index].armature().0).checked_sub(1) {
            None => self.mechanisms.is_in(index),
            Some(bit) => {
                self.mechanisms.waited(index, self.now).div_ceil(TICK as u64) >> bit & 1 == 1
            }
        }
    }

    pub(super) fn is_before_first_step(&self) -> bool {
        self.at_power_on.is_some()
    }

    /// Whether only a clock or the end of a wait can change anything.
    pub(super) fn is_quiet(&self) -> bool {
        self.moving.iter().all(Vec::is_empty)
    }

    /// Whether only a clock or an input can change anything.
    pub fn has_settled(&self) -> bool {
        self.is_quiet() && self.mechanisms.next_due().is_none()
    }

    /// What has been set or preset waits for the step of a tick.
    pub fn run_step(&mut self) {
        if self.now % TICK == 1 {
            self.hazard = None;
        }
        let may_change = self.now % TICK == 0 || !self.moving[0].is_empty();
        if self.now % TICK == 0 {
            self.take_inputs();
            self.move_armatures(true);
        }
        self.move_armatures(false);
        self.at_power_on = None;
        self.changed.clear();
        self.network.spread(&mut self.changed);
        if may_change {
            self.apply_rails();
        }
        let Self { layout, network, mechanisms, changed, now, also_powered, .. } = self;
        if !layout.circuit.mechanisms.is_empty() {
            mechanisms
                .stirred
                .extend(changed.iter().flat_map(|it| &layout.mechanisms_on[it.index()]));
            mechanisms.follow(
                &layout.circuit,
                *now,
                |it| network.is_powered(it) || also_powered.contains(&it),
                changed,
            );
        }
        self.now += 1;
        self.stale.extend(&self.changed);
        while let Some(segment) = self.stale.pop() {
            if let Some(&first) = self.layout.moved_by[segment.index()].first()
                && self.level(segment) != self.armatures[first as usize].drive
            {
                self.stir(segment, |armature| armature.drive ^= true);
            }
        }
    }

    /// Turns `changed` from the network's changes into those of the levels.
    fn apply_rails(&mut self) {
        let Self { wiring: Some(wiring), network, also_powered, changed, .. } = self else {
            return;
        };
        let clocks = &self.layout.circuit.clocks;
        let potentials = wiring.potentials(&Moment {
            is_closed: &|contact| network.is_closed(contact),
            is_source: &|it| {
                self.sources.contains(&it)
                    || self.high_clocks.ones().any(|at| clocks[at].output == it)
            },
            is_strongly_fed: &|segment| network.is_powered(segment),
        });
        let before = std::mem::replace(also_powered, potentials.powered.into_iter().collect());
        let turned = FxHashSet::from_iter(changed.drain(..));
        let others = before.symmetric_difference(also_powered).filter(|it| !turned.contains(it));
        changed.extend(turned.iter().chain(others).filter(|it| {
            let is_fed = network.is_powered(**it);
            (is_fed != turned.contains(it) || before.contains(it))
                != (is_fed || also_powered.contains(it))
        }));
        self.hazard = self.hazard.take().or(potentials.hazard);
    }

    fn stir(&mut self, mover: Segment, mut change: impl FnMut(&mut Armature)) {
        for &index in &self.layout.moved_by[mover.index()] {
            let armature = &mut self.armatures[index as usize];
            change(armature);
            if !std::mem::replace(&mut armature.is_moving, true) {
                self.moving[usize::from(index as usize >= self.layout.first_external)].push(index);
            }
        }
    }

    fn move_armatures(&mut self, are_external: bool) {
        let Self { layout, network, armatures, moving, .. } = self;
        moving[usize::from(are_external)].retain(|&index| {
            let armature = &mut armatures[index as usize];
            if are_external {
                armature.preset(armature.drive);
            }
            for (side, pulled) in armature.advance().into_iter().enumerate() {
                if std::mem::replace(&mut armature.pulled[side], pulled) != pulled {
                    let contacts = &layout.contacts[2 * index as usize + side];
                    contacts
                        .iter()
                        .for_each(|&it| network.switch(it as usize, pulled != (side == 1)));
                }
            }
            armature.is_moving
        });
    }

    fn take_inputs(&mut self) {
        for (segment, on) in self.sets.drain() {
            if if on { self.sources.insert(segment) } else { self.sources.remove(&segment) } {
                self.network.supply(segment, on);
            }
        }
        if !self.presets.is_empty() {
            self.take_presets();
        }
        if self.clocks_due <= self.now {
            let tick = (self.now / TICK) as u64;
            self.clocks_due = Step::MAX;
            for (index, clock) in self.layout.circuit.clocks.iter().enumerate() {
                if clock.pattern.is_high(tick) != self.high_clocks[index] {
                    self.high_clocks.toggle(index);
                    self.network.supply(clock.output, self.high_clocks[index]);
                }
                let steady = Step::from(clock.pattern.steady_for(tick));
                self.clocks_due = self.clocks_due.min(self.now + TICK * steady);
            }
        }
    }

    fn take_presets(&mut self) {
        let circuit = &*self.layout.circuit.clone();
        let preset: FxHashSet<_> =
            self.presets.keys().filter_map(|&it| self.mechanism_of(it)).collect();
        for index in preset {
            let mechanism = &circuit.mechanisms[index];
            let waited = mechanism.timed().map_or(0, |it| it.waited(|bit| self.is_powered(bit)));
            let (is_in, since) =
                (self.is_powered(mechanism.armature()), self.now - TICK * Step::from(waited));
            self.presets.insert(mechanism.armature(), is_in);
            self.mechanisms.put(circuit, index, is_in, Some(since));
            self.mechanisms.stirred.push(index as u32);
        }
        for (segment, level) in std::mem::take(&mut self.presets) {
            self.stir(segment, |armature| armature.preset(level));
            self.stale.push(segment);
        }
    }

    pub(super) fn mechanism_of(&self, segment: Segment) -> Option<usize> {
        let circuit = &self.layout.circuit;
        circuit.mechanisms.element_offset(circuit.mechanism_of(segment)?)
    }
}
