//! A stretch of the run, and how the coils behave in it.

use std::collections::hash_map::Entry;
use std::hash::BuildHasher;

use fixedbitset::FixedBitSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::engine::clock_period;
use crate::engine::fast::symbolic::Symbolic;
use crate::logic::Term;

/// The sample has so many busy ticks for each coil, within these bounds.
const TICKS_A_COIL: usize = 96;
const FEWEST_TICKS: usize = 1 << 9;
const MOST_TICKS: usize = 1 << 14;
const MOST_CHANGES: usize = 1 << 18;
const MOST_IDLE_TICKS: u64 = 1 << 22;

/// What a state and a branch cost to record. One that first comes in the last quarter of the sample
/// stands for many that are yet to come.
const STATE: u64 = 8;
const LATE_STATE: u64 = 100;
const BRANCH: u64 = 50;

#[derive(Clone, Copy, Default)]
pub struct Habit {
    pub moves: u64,
    /// The lesser of its longest times on and off, in busy ticks.
    pub pulse: usize,
    /// The lesser of its whole times on and off.
    pub time: usize,
}

/// The ticks in which a coil changed, and those just after them.
pub struct Sample {
    pub first: u64,
    period: u64,
    /// It is twice as long, and states count double, for each time that there were too many traces.
    caution: u32,
    /// Each with where its changes end.
    ticks: Vec<(u64, usize)>,
    changes: Vec<u32>,
}

impl Sample {
    pub fn take(symbolic: &mut Symbolic, start: &[Term], first: u64, caution: u32) -> Self {
        let (coils, period) = (symbolic.model.machine.coils, clock_period(&symbolic.model.circuit));
        let wanted = (TICKS_A_COIL * coils).clamp(FEWEST_TICKS, MOST_TICKS) << caution;
        let (mut ticks, mut changes, mut idle) = (Vec::new(), Vec::new(), 0);
        symbolic.start(first, start.to_vec(), None);
        for tick in first..first + MOST_IDLE_TICKS {
            symbolic.tick();
            changes.extend(symbolic.changed.iter().filter(|&&it| it < coils).map(|&it| it as u32));
            idle = if symbolic.changed.is_empty() { idle + 1 } else { 0 };
            ticks.extend((idle <= 1).then_some((tick, changes.len())));
            if ticks.len() >= wanted || changes.len() >= MOST_CHANGES << caution || idle > period {
                break;
            }
        }
        Self { first, period, caution, ticks, changes }
    }

    pub fn span(&self) -> u64 {
        self.ticks.last().map_or(1, |last| last.0 + 1 - self.first)
    }

    pub fn len(&self) -> usize {
        self.ticks.len()
    }

    pub fn rows(&self) -> impl Iterator<Item = (u64, &[u32])> {
        let starts = [0].into_iter().chain(self.ticks.iter().map(|it| it.1));
        starts.zip(&self.ticks).map(|(start, &(tick, end))| (tick, &self.changes[start..end]))
    }

    pub fn habits(&self, coils: usize) -> Vec<Habit> {
        let mut records = vec![(0usize, 0, [0; 2], [0; 2]); coils];
        let moves = self
            .rows()
            .enumerate()
            .flat_map(|(row, it)| it.1.iter().map(move |&it| (row, it as usize)));
        for (row, coil) in moves.chain((0..coils).map(|coil| (self.ticks.len(), coil))) {
            let (count, since, longest, whole) = &mut records[coil];
            whole[*count % 2] += row - *since;
            longest[*count % 2] = (row - *since).max(longest[*count % 2]);
            (*count, *since) = (*count + 1, row);
        }
        let least = |[on, off]: [usize; 2]| on.min(off);
        let habit = |(count, _, longest, whole)| Habit {
            moves: count as u64 - 1,
            pulse: least(longest),
            time: least(whole),
        };
        records.into_iter().map(habit).collect()
    }

    /// How often each coil is where a state has a new successor, and what all states and branches cost.
    pub fn branches(&self, control: &FixedBitSet, coils: usize) -> (Vec<u64>, u64) {
        let scrambled =
            |it: u64| FxBuildHasher.hash_one(FxBuildHasher.hash_one(it + 1).swap_bytes());
        let codes = Vec::from_iter(
            (0..coils).map(|it| if control.contains(it) { scrambled(2 * it as u64) } else { 0 }),
        );
        let (mut usual, mut others) = (FxHashMap::default(), FxHashSet::default());
        let (mut state, mut branches, mut cost) = (0, vec![0; coils], 0);
        for (row, (tick, changes)) in self.rows().enumerate() {
            let step = changes.iter().fold(0, |all, &coil| all ^ codes[coil as usize]);
            let timed = state ^ scrambled(2 * (tick % self.period) + 1);
            match usual.entry(timed) {
                Entry::Vacant(entry) => {
                    entry.insert((step, changes, false));
                    cost += if 4 * row > 3 * self.ticks.len() { LATE_STATE } else { STATE };
                }
                Entry::Occupied(entry) if entry.get().0 != step && others.insert((timed, step)) => {
                    let (_, first, has_branched) = entry.into_mut();
                    let own = changes.iter().filter(|it| first.binary_search(it).is_err());
                    let missing = first
                        .iter()
                        .filter(|it| !*has_branched && changes.binary_search(it).is_err());
                    own.chain(missing).for_each(|&coil| branches[coil as usize] += 1);
                    *has_branched = true;
                }
                Entry::Occupied(_) => {}
            }
            state ^= step;
        }
        (branches, (cost + BRANCH * others.len() as u64) << self.caution)
    }
}
