//! What the fast engine asks of each of its methods.

use fixedbitset::FixedBitSet;

use super::machine::StepperKind::{self, Events, Packed, Sweep};
use crate::Segment;

/// A way to run a circuit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MethodKind {
    /// The reference engine, for short runs and dense meshes.
    #[default]
    Flood,
    /// A tick in each step.
    Ticks(StepperKind),
    /// A whole period of the clock in each step.
    Leaps(StepperKind),
    /// Many ticks side by side in a vector.
    Windows,
}

impl MethodKind {
    /// In the order in which they are tried.
    pub const ALL: [Self; 8] = [
        Self::Flood,
        Self::Ticks(Events),
        Self::Ticks(Packed),
        Self::Windows,
        Self::Leaps(Events),
        Self::Leaps(Packed),
        Self::Leaps(Sweep),
        Self::Ticks(Sweep),
    ];

    pub(super) fn index(self) -> usize {
        Self::ALL.iter().position(|&kind| kind == self).expect("all are listed")
    }

    pub(super) fn is_leaps(self) -> bool {
        matches!(self, Self::Leaps(_))
    }

    /// About how many seconds it takes to build, for a circuit of so many parts.
    pub(super) fn cost(self, parts: f64) -> f64 {
        match self {
            Self::Flood => 0.0,
            Self::Ticks(Events) => 10e-6 + 60e-9 * parts,
            Self::Ticks(_) | Self::Windows => 100e-6 + 150e-9 * parts,
            Self::Leaps(_) => 500e-6 + 600e-9 * parts,
        }
    }

    /// The seconds that a tick takes at the very least. A quicker leader needs no trial against it.
    pub(super) fn best_pace(self, parts: f64) -> f64 {
        match self {
            Self::Flood => 50e-12 * parts,
            Self::Ticks(Sweep) => 30e-12 * parts,
            Self::Ticks(Packed) => 20e-9 + 2e-12 * parts,
            Self::Windows => 1e-9 + 2e-12 * parts,
            Self::Ticks(Events) | Self::Leaps(_) => 0.0,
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

    /// The shortest run that shows its pace.
    fn least_ticks(&self) -> u64 {
        32
    }

    /// Whether it was built on assumptions that no longer hold. It is still exact, but slow.
    fn is_stale(&self) -> bool {
        false
    }

    fn powered(&mut self, segment: Segment) -> Option<bool>;

    fn coils(&mut self) -> FixedBitSet;

    fn pulled_in(&mut self) -> usize {
        self.coils().count_ones(..)
    }

    /// The coils of the tick before the last. Other bits may follow them.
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
