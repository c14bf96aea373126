//! Going back in time: snapshots of an engine, and a replay of what was done to it since.

use std::collections::VecDeque;

use crate::{Engine, Segment};

/// Bounds the memory of the replay. Beyond it, the oldest snapshots go.
const MOST_CHANGES: usize = 1 << 20;

/// Something done to an engine between two ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// See [`Engine::set`].
    Set(Segment, bool),
    /// See [`Engine::preset`].
    Preset(Segment, bool),
}

impl Change {
    fn apply(self, engine: &mut dyn Engine) {
        match self {
            Self::Set(segment, source) => engine.set(segment, source),
            Self::Preset(segment, powered) => engine.preset(segment, powered),
        }
    }
}

/// The past of one engine, in bounded memory. Every change to it must go through here.
pub struct History {
    /// Oldest first, and never empty.
    epochs: VecDeque<Epoch>,
    most_snapshots: usize,
}

struct Epoch {
    snapshot: Box<dyn Engine>,
    /// Each with the number of ticks that had run.
    changes: Vec<(u64, Change)>,
}

impl History {
    /// Keeps at most so many snapshots, of which it needs three.
    pub fn new(engine: &dyn Engine, most_snapshots: usize) -> Self {
        let epochs = [Epoch { snapshot: engine.fork(), changes: Vec::new() }].into();
        Self { epochs, most_snapshots: most_snapshots.max(3) }
    }

    pub fn change(&mut self, engine: &mut dyn Engine, change: Change) {
        if self.latest().changes.len() >= MOST_CHANGES / 2 {
            self.snapshot(engine);
        }
        self.latest().changes.push((engine.ticks(), change));
        change.apply(engine);
    }

    /// Makes it quick to come back here. Older snapshots are thinned out, the oldest most.
    pub fn snapshot(&mut self, engine: &dyn Engine) {
        while self.epochs.iter().map(|epoch| epoch.changes.len()).sum::<usize>() > MOST_CHANGES {
            self.epochs.pop_front();
        }
        self.epochs.push_back(Epoch { snapshot: engine.fork(), changes: Vec::new() });
        if self.epochs.len() > self.most_snapshots {
            let start = |index: usize| self.epochs[index].snapshot.ticks();
            let gap_for_age = |&index: &usize| {
                let (gap, age) =
                    (start(index + 1) - start(index - 1), engine.ticks() - start(index));
                (u128::from(gap) << 32) / (u128::from(age) + 1)
            };
            let spare = (1..self.epochs.len() - 1).min_by_key(gap_for_age).unwrap_or(1);
            let changes = self.epochs.remove(spare).into_iter().flat_map(|epoch| epoch.changes);
            self.epochs[spare - 1].changes.extend(changes);
        }
    }

    /// The fewest [ticks](Engine::ticks) that can be gone back to.
    pub fn earliest(&self) -> u64 {
        self.epochs[0].snapshot.ticks()
    }

    /// The engine as it was when so many ticks had just run, or at the [earliest](Self::earliest).
    pub fn at(&self, ticks: u64) -> Box<dyn Engine> {
        let mut engine = self.epochs[self.epoch_before(ticks)].snapshot.fork();
        self.replay(engine.as_mut(), ticks);
        engine
    }

    /// Takes an engine that [`History::at`] gave further along the same past.
    pub fn replay(&self, engine: &mut dyn Engine, ticks: u64) {
        let start = engine.ticks();
        for epoch in self.epochs.range(self.epoch_before(start)..) {
            let changes = &epoch.changes[epoch.changes.partition_point(|&(at, _)| at < start)..];
            for &(at, change) in changes.iter().take_while(|&&(at, _)| at < ticks) {
                engine.run(at - engine.ticks());
                change.apply(engine);
            }
        }
        engine.run(ticks.saturating_sub(engine.ticks()));
    }

    /// Goes back for good: gives the engine [at](Self::at) that moment, and forgets what came after.
    pub fn rewind(&mut self, ticks: u64) -> Box<dyn Engine> {
        let engine = self.at(ticks);
        self.epochs.truncate(self.epoch_before(ticks) + 1);
        self.latest().changes.retain(|&(at, _)| at < ticks);
        engine
    }

    fn epoch_before(&self, ticks: u64) -> usize {
        self.epochs.partition_point(|epoch| epoch.snapshot.ticks() < ticks).saturating_sub(1)
    }

    fn latest(&mut self) -> &mut Epoch {
        self.epochs.back_mut().expect("there is always a snapshot")
    }
}
