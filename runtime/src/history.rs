//! Going back in time: snapshots of the coils, and a replay of the inputs since.
//!
//! The coils, the set segments and the tick are all that a run depends on, so a replay from a
//! snapshot goes just as the run did. An engine that keeps more than the circuit's coils, as one
//! with jitter does, is forked instead. A snapshot and the changes up to the next make an epoch.

use std::collections::VecDeque;
use std::sync::Arc;

use fixedbitset::FixedBitSet;

use crate::{Circuit, Engine, Levels, Segment};

/// These bound the memory. Beyond them, snapshots are thinned out and the oldest go.
const MOST_CHANGES: usize = 1 << 20;
const MOST_SNAPSHOTS: usize = 64;
const NEAR: u64 = 256;

/// The past of one engine, in bounded memory. Every input must go through here.
pub struct History {
    circuit: Arc<Circuit>,
    /// Oldest first, and never empty.
    epochs: VecDeque<Epoch>,
    set: FixedBitSet,
}

struct Epoch {
    ticks: u64,
    snapshot: Snapshot,
    set: FixedBitSet,
    /// Each with the number of ticks that had run.
    changes: Vec<(u64, Change)>,
}

enum Snapshot {
    Coils(FixedBitSet),
    Fork(Box<dyn Engine>),
}

/// Something done to an engine between two ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// See [`Engine::set_all`].
    Set(Levels),
    /// See [`Engine::preset`].
    Preset(Segment, bool),
}

impl History {
    /// Nothing has been set on `engine` yet.
    pub fn new(circuit: &Arc<Circuit>, engine: &mut dyn Engine) -> Self {
        let set = FixedBitSet::with_capacity(circuit.segment_count as usize);
        let (circuit, epochs) = (circuit.clone(), VecDeque::new());
        let mut history = Self { circuit, epochs, set };
        history.snapshot(engine);
        history
    }

    pub fn change(&mut self, engine: &mut dyn Engine, change: Change) {
        if self.latest().changes.len() >= MOST_CHANGES / 2 {
            self.snapshot(engine);
        }
        self.latest().changes.push((engine.ticks(), change));
        if let Change::Set(sources) = change {
            sources.write(&mut self.set);
        }
        change.apply(engine);
    }

    pub fn is_set(&self, segment: Segment) -> bool {
        self.set.contains(segment.index())
    }

    /// Makes it quick to come back here. Older snapshots are thinned out, the oldest most.
    pub fn snapshot(&mut self, engine: &mut dyn Engine) {
        // Fresh memory would cost more than the changes that are written to it.
        let mut changes = Vec::new();
        while self.epochs.iter().map(|epoch| epoch.changes.len()).sum::<usize>() > MOST_CHANGES {
            changes = self.epochs.pop_front().expect("it has changes").changes;
        }
        changes.clear();
        let (ticks, coils, set) = (engine.ticks(), engine.coils(), self.set.clone());
        let snapshot = match coils.len() == self.circuit.coils.len() {
            true => Snapshot::Coils(coils),
            false => Snapshot::Fork(engine.fork()),
        };
        self.epochs.push_back(Epoch { ticks, snapshot, set, changes });
        if self.epochs.len() > MOST_SNAPSHOTS {
            let start = |index: usize| self.epochs[index].ticks;
            // The gap that would be left without a snapshot, as a fixed-point share of its age.
            let gap_for_age = |&index: &usize| {
                let (gap, age) = (start(index + 1) - start(index - 1), ticks - start(index));
                (u128::from(gap) << 32) / (u128::from(age) + 1)
            };
            let thinned = (1..self.epochs.len() - 1).min_by_key(gap_for_age).unwrap_or(1);
            let changes = self.epochs.remove(thinned).into_iter().flat_map(|epoch| epoch.changes);
            self.epochs[thinned - 1].changes.extend(changes);
        }
    }

    /// The fewest [ticks](Engine::ticks) that can be gone back to. At least one has to be run
    /// again, because a snapshot holds no wires but the coils.
    pub fn earliest(&self) -> u64 {
        self.epochs[0].ticks + 1
    }

    /// Takes `engine` back to when so many ticks had just run, and forgets what came after. Gives
    /// the coils with which the last of them started.
    pub fn rewind(&mut self, engine: &mut Box<dyn Engine>, ticks: u64) -> FixedBitSet {
        let last = ticks.max(self.earliest()) - 1;
        self.epochs.truncate(self.epochs.partition_point(|epoch| epoch.ticks <= last));
        let epoch = self.epochs.back_mut().expect("the first is early enough");
        epoch.changes.retain(|&(at, ..)| at <= last);
        match &epoch.snapshot {
            Snapshot::Fork(fork) => *engine = fork.fork(),
            Snapshot::Coils(coils) => {
                for coil in engine.coils().symmetric_difference(coils) {
                    engine.preset(self.circuit.coils[coil], coils[coil]);
                }
                for index in self.set.symmetric_difference(&epoch.set) {
                    engine.set(Segment(index as u32), epoch.set[index]);
                }
                engine.jump(epoch.ticks);
            }
        }
        self.set.clone_from(&epoch.set);
        // After a long way, a snapshot near its end makes the next steps back quick.
        let mut near =
            last.checked_sub(NEAR).filter(|&near| near > epoch.ticks.saturating_add(NEAR));
        let changes = std::mem::take(&mut epoch.changes).into_iter();
        for (at, change) in changes.map(|(at, change)| (at, Some(change))).chain([(last, None)]) {
            if let Some(near) = near.take_if(|near| *near <= at) {
                engine.run(near - engine.ticks());
                self.snapshot(engine.as_mut());
            }
            engine.run(at - engine.ticks());
            change.into_iter().for_each(|change| self.change(engine.as_mut(), change));
        }
        let earlier = engine.coils();
        engine.step();
        earlier
    }

    /// Takes a copy of the engine as it was earlier along the same past, until `ticks` have run.
    pub fn replay(&self, copy: &mut dyn Engine, ticks: u64) {
        let span = copy.ticks()..ticks;
        for (at, change) in self.changes().filter(|(at, _)| span.contains(at)) {
            copy.run(at - copy.ticks());
            change.apply(copy);
        }
        copy.run(ticks.saturating_sub(copy.ticks()));
    }

    /// Each with the number of ticks that had run, from the [earliest](Self::earliest) on.
    pub fn changes(&self) -> impl Iterator<Item = (u64, Change)> {
        self.epochs.iter().flat_map(|epoch| epoch.changes.iter().copied())
    }

    fn latest(&mut self) -> &mut Epoch {
        self.epochs.back_mut().expect("there is always a snapshot")
    }
}

impl Change {
    fn apply(self, engine: &mut dyn Engine) {
        match self {
            Self::Preset(segment, powered) => engine.preset(segment, powered),
            Self::Set(sources) => engine.set_all(sources),
        }
    }
}
