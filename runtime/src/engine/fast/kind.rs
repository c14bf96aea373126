//! The list of the methods, with what the autotuner knows of each before it has been built.

use StepperKind::{Events, Packed, Sweep, Window};

/// The estimates of time are for native code.
const SLOWNESS: f64 = if cfg!(target_family = "wasm") { 2.0 } else { 1.0 };

/// The seconds that it takes to compile. A browser is slow to compile one long function.
const SWEEP_A_PART: f64 = if cfg!(target_family = "wasm") { 10e-6 } else { 2.5e-6 };

/// The same to pack. In a browser that takes far longer, as its code runs only once and is not optimised.
const PACKED_A_PART: f64 = if cfg!(target_family = "wasm") { 1.5e-6 } else { 150e-9 };

/// Most relay computers have fewer.
const FEW_PARTS: f64 = 8_000.0;

/// The ways to run a machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepperKind {
    /// Looks only at what changes.
    Events,
    /// Works out all that can matter, a truth table at a time.
    Sweep,
    /// Works out everything, with like gates side by side in vectors.
    Packed,
    /// Works out everything, with many steps side by side in vectors.
    Window,
}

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
    /// Leaps for each of several clocks, over its own period.
    Domains,
    /// What a stretch of ticks does to the data, for each state of the control.
    Traces,
}

impl MethodKind {
    pub const ALL: [Self; 11] = [
        Self::Flood,
        Self::Ticks(Events),
        Self::Ticks(Packed),
        Self::Windows,
        Self::Domains,
        Self::Leaps(Events),
        Self::Leaps(Packed),
        Self::Leaps(Sweep),
        Self::Leaps(Window),
        Self::Traces,
        Self::Ticks(Sweep),
    ];

    /// It suits nearly every circuit and is quick to build, so the others fall back on it.
    pub(super) const EVENTS: Self = Self::Ticks(Events);

    /// In the order of their trials. A small circuit that is slow is likely a relay computer, on which
    /// leaps take long to fail. A larger one is likely to have memories, on which traces do. Few leaps
    /// are regular, and finding that out is dear.
    pub(super) fn candidates(parts: f64) -> [Self; Self::ALL.len()] {
        let mut all = Self::ALL;
        all.sort_by_key(|&kind| match kind {
            Self::Leaps(Packed) => 2,
            Self::Leaps(_) => 1,
            Self::Traces if parts >= FEW_PARTS => 3,
            Self::Ticks(Sweep) => 4,
            _ => 0,
        });
        all
    }

    pub(super) fn index(self) -> usize {
        Self::ALL.iter().position(|&kind| kind == self).expect("all are listed")
    }

    pub(super) fn is_leaps(self) -> bool {
        matches!(self, Self::Leaps(_))
    }

    /// Whether it is built for the state that the run is in, and so may fit at another time.
    pub(super) fn is_planned(self) -> bool {
        self.is_leaps() || matches!(self, Self::Traces | Self::Domains)
    }

    /// Itself, and those that share its plan.
    pub(super) fn kin(self) -> impl Iterator<Item = Self> {
        Self::ALL
            .into_iter()
            .filter(move |&kind| kind == self || kind.is_leaps() && self.is_leaps())
    }

    /// About how many seconds it takes to build, for a circuit of so many parts.
    pub(super) fn build_seconds(self, parts: f64) -> f64 {
        SLOWNESS
            * match self {
                Self::Flood => 0.0,
                Self::Ticks(Events) => 10e-6 + 60e-9 * parts,
                Self::Ticks(Sweep) => 1e-3 + SWEEP_A_PART * parts,
                Self::Ticks(_) => 100e-6 + PACKED_A_PART * parts,
                Self::Windows => 200e-6 + 500e-9 * parts,
                // Its first windows may take a sweep for every leap.
                Self::Leaps(Window) => 2e-3 + 4e-6 * parts,
                // Most of a large circuit is memory, which is not unrolled.
                Self::Leaps(_) | Self::Domains => 500e-6 + 600e-9 * parts + 1e-6 * parts.min(50e3),
                Self::Traces => 20e-3 + 10e-6 * parts,
            }
    }

    /// Building it may take so many times its budget, before it is given up for now. A plan's cost is
    /// hard to foresee, and worth running over for unless another plan has left little to gain.
    pub(super) fn overrun(self, incumbent: Self, parts: f64) -> f64 {
        match (self, incumbent) {
            (_, Self::Traces) => 0.25,
            (Self::Traces, Self::Leaps(_) | Self::Domains) => 0.2,
            (Self::Traces, _) => 2.0,
            // Such leaps are quick to plan, or else seldom come to anything.
            (Self::Leaps(_), _) if parts < FEW_PARTS => 1.0,
            _ => 6.0,
        }
    }

    /// The same as [`MethodKind::build_seconds`] for leaps, once there is a plan of this size.
    pub(super) fn stepper_seconds(size: usize) -> f64 {
        SLOWNESS * (200e-6 + 2e-6 * size as f64)
    }

    /// The seconds that a tick takes at the very least. A quicker incumbent needs no trial.
    pub(super) fn best_pace(self, parts: f64) -> f64 {
        SLOWNESS
            * match self {
                Self::Flood => 50e-12 * parts,
                Self::Ticks(Sweep) => 10e-9 + 5e-12 * parts,
                Self::Ticks(Packed) => 20e-9 + 2e-12 * parts,
                Self::Windows | Self::Ticks(Window) => 1e-9 + 2e-12 * parts,
                Self::Traces => 4e-9 + 1e-12 * parts,
                Self::Ticks(Events) | Self::Leaps(_) | Self::Domains => 0.0,
            }
    }

    /// The seconds that it loses in each tick, in which a log `reads` so many segments and the inputs
    /// are changed so many times.
    pub(super) fn handicap(self, parts: f64, reads: f64, upsets: f64) -> f64 {
        const READ: f64 = 8e-9;
        READ * reads
            + match self {
                // It knows what changed, and so reads nothing.
                Self::Ticks(Events) => return 0.0,
                Self::Flood | Self::Ticks(_) => 0.0,
                // The rest of the window is dropped. A short one costs a quarter of one of 256 ticks.
                Self::Windows => (64.0 * upsets - 1.0).max(0.0) * self.best_pace(parts),
                // The others go tick by tick for a while after each change.
                _ if upsets > 1.0 / 64.0 => f64::INFINITY,
                _ => 0.0,
            }
    }
}
