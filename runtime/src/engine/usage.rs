//! What each method did in a run, and why it did no more.

use crate::memory::Shortage;

/// One method's part in a run. It depends on the machine's speed, as the choice of method does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// The ticks for which it held the circuit's state.
    pub ticks: u64,
    /// Those of them that a leap passed over. It walked the others, one by one.
    pub leapt: u64,
    /// Those of the leapt ticks in which an inferred memory stood in for its relays.
    pub inferred: u64,
    /// Why the last attempt to build it failed, or why there was none.
    pub unfit: Option<Unfit>,
}

/// Why a method did not run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unfit {
    #[error("not tried: the run was too short to pay for building it")]
    ShortRun,
    #[error("not tried: it could not beat the method in use")]
    Outpaced,
    #[error("too little memory: {0}")]
    Memory(#[from] Shortage),
    #[error("unfit: the circuit has a tangle, a switch network too dense for formulas")]
    Tangle,
    #[error("unfit: the circuit is too large")]
    TooLarge,
    #[error("unfit: the logic is not a regular array")]
    Irregular,
    #[error("unfit: it cannot read an inferred memory")]
    InferredMemory,
    #[error("unfit: most of the logic is in feedback loops")]
    Feedback,
    #[error("unfit: there is no clock, or its period is too long")]
    NoClock,
    #[error("unfit: it is for clocks of two to eight unlike periods")]
    OneClock,
    #[error("unfit: too little drops out when a clock period is unrolled")]
    NoGain,
    #[error("unfit: a clock period takes too much work to unroll")]
    TooMuchWork,
    #[error("unfit: the clocks have too long a period")]
    SlowClock,
    #[error("unfit: no control was found that comes back to a few states")]
    NoControl,
    #[error("given up: the run was too short to pay for planning it")]
    OutOfTime,
}
