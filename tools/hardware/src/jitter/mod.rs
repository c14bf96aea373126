//! Relays as they are sold: no two equally quick, and changeovers that break before they make.
//!
//! # The model
//!
//! A tick is cut into [`STEPS`] steps, and stands for the time that the slowest relay takes. Tick
//! `t` is step `STEPS * t`: inputs, presets and clocks change in that step, and wires are read after
//! it. In each step the contacts move, and then power spreads.
//!
//! Each relay and switch of the [`Machine`](crate::machine::Machine) has a *drive* in each step:
//!
//! - For a plain relay or a switch, it is whether its wire is powered.
//! - A timed relay's drive takes its coil's level once that has differed from it for
//!   `STEPS * (time - 1) + 1` steps in a row.
//! - A latching relay's follows a step in which one coil alone is powered.
//!
//! A contact follows the drive `rise` steps after that comes on, and `fall` steps after it goes off.
//! Exactly: it looks at the drive of all steps from `rise` to `fall` ago, and counts as pulled if all
//! are on where `rise > fall`, and else if any is. With the part's [`Delays`], `(rise, fall)` is
//! `(pull_in, drop_out - 1)` for an open contact and `(pull_in - 1, drop_out)` for a closed one. A
//! make-before-break relay has them the other way round. An ideal part has `(STEPS, STEPS)`.
//!
//! The contacts of an external chip move only in the step of a tick, as the step before had it.

mod armatures;
mod blame;
mod engine;
mod mechanisms;
mod model;
mod network;
mod proof;
mod stepper;
mod times;
mod witness;

use std::fmt;
use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256StarStar};

use crate::machine::{Machine, Part};
use armatures::Layout;
pub use blame::{Blame, blame};
pub use model::Stepping;
pub use proof::Prover;
pub use stepper::Stepper;
pub use times::Times;
pub use witness::Witness;

/// Enough for a choice of delays, and few enough that a relay's past fits in a byte.
pub const STEPS: u8 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Jitter {
    pub seed: u64,
    /// By how many steps a relay may be quicker than a tick. At most [`Jitter::WIDEST_SPREAD`].
    pub spread: u8,
}

/// After how many steps the last of a relay's contacts have moved. The others do so a step sooner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Delays {
    pub pull_in: u8,
    pub drop_out: u8,
}

/// A machine made ready to run. That is the same for every seed, so it is done once.
pub struct Rig {
    pub machine: Machine,
    layout: Arc<Layout>,
    at_power_on: Stepper,
}

/// A machine whose parts have been given their times.
#[derive(Clone)]
pub struct Jittered {
    pub rig: Arc<Rig>,
    /// One for each of [`Rig::moving_parts`]. A part with none is ideal.
    pub delays: Vec<Option<Delays>>,
}

impl Rig {
    pub fn new(machine: Machine) -> Arc<Self> {
        let layout = Arc::new(Layout::of(&machine));
        Arc::new(Self { at_power_on: Stepper::new(&layout), layout, machine })
    }

    /// The relays and switches that have contacts.
    pub fn moving_parts(&self) -> impl Iterator<Item = &Part> {
        self.layout.parts.iter().map(|&part| &self.machine.parts[part])
    }

    pub fn ideal(self: &Arc<Self>) -> Jittered {
        self.alike(None)
    }

    fn alike(self: &Arc<Self>, delays: Option<Delays>) -> Jittered {
        Jittered { rig: self.clone(), delays: vec![delays; self.layout.parts.len()] }
    }
}

impl Delays {
    /// It is within every spread.
    pub const SLOWEST: Self = Self { pull_in: STEPS, drop_out: STEPS };
}

impl Jittered {
    /// It stands before tick 0. As an [`Engine`](relayc_runtime::Engine) it counts in ticks, and
    /// its coils are the circuit's, followed by what is under way in the relays.
    pub fn start(&self) -> Stepper {
        self.rig.at_power_on.with_delays(&self.delays)
    }
}

impl Jitter {
    /// The quickest relays are twice as quick as the slowest.
    pub const USUAL_SPREAD: u8 = 4;
    pub const WIDEST_SPREAD: u8 = 5;

    pub fn apply(self, rig: &Arc<Rig>) -> Jittered {
        let delays = rig.moving_parts().map(|part| Some(self.delays(&part.designator())));
        Jittered { rig: rig.clone(), delays: delays.collect() }
    }

    /// A part keeps its times, under one seed, while other cards are changed.
    pub fn delays(self, designator: &str) -> Delays {
        let mix = |key: u64, byte| SplitMix64::seed_from_u64(key).random::<u64>() ^ u64::from(byte);
        let mut random = Xoshiro256StarStar::seed_from_u64(designator.bytes().fold(self.seed, mix));
        let mut delay = || STEPS - random.random_range(0..=self.spread.min(Self::WIDEST_SPREAD));
        Delays { pull_in: delay(), drop_out: delay() }
    }
}

impl fmt::Display for Delays {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { pull_in, drop_out } = self;
        write!(
            out,
            "pulls in after {pull_in}/{STEPS} of a tick, drops out after {drop_out}/{STEPS}"
        )
    }
}
