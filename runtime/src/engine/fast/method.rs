//! What the fast engine asks of each of its methods.

use std::time::Duration;

use fixedbitset::FixedBitSet;

pub use crate::engine::Stop;
use crate::engine::{Log, Usage};
use crate::{Levels, Segment};

/// An exact way to run a circuit: as [`Engine`](crate::Engine), but with less to promise.
///
/// - It passes over segments that its model lacks, and [`Method::powered`] gives `None` for them.
/// - It is read only after it has run a tick, and before the next `seek`, `set` or `preset`.
/// - It may be handed the state between any two ticks: `seek`, `set` for every input, `preset` for
///   every coil, `watch`, and `preset` for every watched segment. Nothing that it held before may
///   show after that.
pub trait Method: Send + dyn_clone::DynClone {
    /// Makes `tick` the next. Every coil is preset afterwards.
    fn seek(&mut self, tick: u64);

    fn set(&mut self, segment: Segment, source: bool);

    /// As [`Method::set`] for each.
    fn set_all(&mut self, sources: Levels) {
        sources.iter().for_each(|(segment, source)| self.set(segment, source));
    }

    fn preset(&mut self, segment: Segment, powered: bool);

    fn watch(&mut self, segments: &[Segment]);

    /// Runs `ticks`, at least one, unless it has to stop. Then it tells how many it ran.
    fn run(&mut self, ticks: u64, stop: Stop) -> Option<u64>;

    /// How many ticks are sure to cost nothing.
    fn idle_for(&self) -> u64 {
        0
    }

    /// As [`Engine::ticks_to_quick_reading`](crate::Engine::ticks_to_quick_reading).
    fn ticks_to_quick_reading(&self) -> u64 {
        0
    }

    /// The shortest run that shows its pace.
    fn least_ticks(&self) -> u64 {
        32
    }

    /// The time since the last call that it has spent on becoming quicker, and not on its ticks.
    fn take_learning_time(&mut self) -> Duration {
        Duration::ZERO
    }

    /// Whether it is going to specialise itself on the run, once it has had enough of that.
    fn is_cold(&self) -> bool {
        false
    }

    /// Whether it was built on assumptions that no longer hold. It is still exact, but slow.
    fn is_stale(&self) -> bool {
        false
    }

    /// Adds the ticks that it has leapt since the last [`Method::seek`].
    fn count_leapt(&self, _usage: &mut Usage) {}

    fn powered(&mut self, segment: Segment) -> Option<bool>;

    /// As [`Engine::word`](crate::Engine::word), unless it lacks one of them.
    fn word(&mut self, segments: &[Segment]) -> Option<u64> {
        segments.iter().try_rfold(0, |word, &it| Some(word << 1 | u64::from(self.powered(it)?)))
    }

    /// Tells `log`, whose segments it watches, of the last tick. The log knows the tick before.
    fn tell(&mut self, log: &mut Log) {
        log.poll(|segment| self.powered(segment) == Some(true));
    }

    fn coils(&mut self) -> FixedBitSet;

    fn pulled_in(&mut self) -> usize {
        self.coils().count_ones(..)
    }

    /// The coils of the tick before the last. Other bits may follow them.
    fn earlier_coils(&mut self) -> FixedBitSet;
}

dyn_clone::clone_trait_object!(Method);

/// The number that has these bits, from the lowest up.
pub fn number(bits: impl DoubleEndedIterator<Item = bool>) -> u64 {
    bits.rfold(0, |sum, bit| sum << 1 | u64::from(bit))
}

/// Packs `count` truth values, without a branch on each.
pub fn bits(count: usize, bit: impl Fn(usize) -> bool) -> FixedBitSet {
    const BLOCK: usize = usize::BITS as usize;
    let blocks = (0..count).step_by(BLOCK).map(|start| {
        let indices = start..count.min(start + BLOCK);
        indices.fold(0, |block, index| block | usize::from(bit(index)) << (index - start))
    });
    FixedBitSet::with_capacity_and_blocks(count, blocks)
}
