//! What the fast engine asks of each of its methods.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::events::Events;
use super::model::Model;
use crate::Segment;
use crate::engine::reference::Reference;

/// A way to run a circuit. They are tried in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MethodKind {
    /// The reference engine, for short runs and dense meshes.
    #[default]
    Flood,
    /// Looks only at what changes.
    Events,
}

impl MethodKind {
    pub const ALL: [Self; 2] = [Self::Flood, Self::Events];

    /// `None` if the method does not suit the model.
    pub(super) fn build(self, model: &Arc<Model>) -> Option<Box<dyn Method>> {
        Some(match self {
            Self::Flood => Box::new(Reference::new(&model.circuit)),
            Self::Events => Box::new(Events::new(model)?),
        })
    }

    /// After how many seconds of running it is worth building, for a circuit of so many parts.
    pub(super) fn first_trial_after(self, parts: f64) -> f64 {
        match self {
            Self::Flood => 0.0,
            Self::Events => 10e-6 + 60e-9 * parts,
        }
    }

    /// The shortest slice that shows its pace.
    pub(super) fn least_ticks(self) -> u64 {
        match self {
            Self::Flood => 2,
            Self::Events => 32,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Never,
    /// After a tick in which a watched segment changes.
    AtChange,
    /// After a tick in which no coil changes.
    WhenSettled,
}

/// As [`Engine`](crate::Engine), but segments that the model lacks are passed over, and a method is
/// only read straight after it has run.
pub trait Method: Send {
    /// Makes `tick` the next. Every coil is preset afterwards.
    fn seek(&mut self, tick: u64);

    fn set(&mut self, segment: Segment, source: bool);

    fn preset(&mut self, segment: Segment, powered: bool);

    fn watch(&mut self, segments: &[Segment]);

    /// Runs `ticks`, at least one, unless it has to stop. Then it tells how many it ran.
    fn run(&mut self, ticks: u64, stop: Stop) -> Option<u64>;

    /// How many ticks are sure to cost nothing.
    fn idle_for(&self) -> u64 {
        0
    }

    fn powered(&mut self, segment: Segment) -> Option<bool>;

    fn coils(&mut self) -> FixedBitSet;

    /// The coils of the tick before the last.
    fn earlier_coils(&mut self) -> FixedBitSet;

    fn fork(&self) -> Box<dyn Method>;
}

impl Clone for Box<dyn Method> {
    fn clone(&self) -> Self {
        self.fork()
    }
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
