//! Running a circuit, tick by tick.
//!
//! The reference engine defines the result, and the fast engine gets the same result sooner.
//! `docs/engine.md` explains how, and how to add a method.

/// The methods of [`Engine`] that a wrapper leaves to its field `engine`.
macro_rules! forward_to_engine {
    () => {
        fn ticks(&self) -> u64 {
            self.engine.ticks()
        }

        fn jump(&mut self, tick: u64) {
            self.engine.jump(tick);
        }

        fn powered(&mut self, segment: Segment) -> bool {
            self.engine.powered(segment)
        }

        fn word(&mut self, segments: &[Segment]) -> u64 {
            self.engine.word(segments)
        }

        fn coils(&mut self) -> FixedBitSet {
            self.engine.coils()
        }

        fn pulled_in(&mut self) -> usize {
            self.engine.pulled_in()
        }

        fn earlier_coils(&mut self) -> Option<FixedBitSet> {
            self.engine.earlier_coils()
        }

        fn ticks_to_quick_reading(&self) -> u64 {
            self.engine.ticks_to_quick_reading()
        }

        fn takes_short_cuts(&self) -> bool {
            self.engine.takes_short_cuts()
        }

        fn changes(&mut self) -> &mut super::Changes {
            self.engine.changes()
        }

        fn foresee(&mut self, ticks: u64) {
            self.engine.foresee(ticks);
        }

        fn foresee_end(&mut self, ticks: u64) {
            self.engine.foresee_end(ticks);
        }

        fn foresee_changes(&mut self, inputs: &[Segment]) {
            self.engine.foresee_changes(inputs);
        }

        fn usage(&self) -> Vec<(MethodKind, Usage)> {
            self.engine.usage()
        }

        fn hazard(&mut self) -> Option<crate::rails::Hazard> {
            self.engine.hazard()
        }
    };
}

mod fast;
mod guard;
mod log;
mod reference;
mod usage;
mod waits;

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use num_integer::Integer;

use crate::rails::Hazard;
use crate::{Circuit, Levels, Segment};
pub use fast::{MethodKind, Parallel, StepperKind, start_in_turns};
pub use log::{Changes, Log};
pub use usage::{Unfit, Usage};

/// Every engine gives the same result, for every segment in every tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EngineKind {
    #[default]
    Fast,
    /// Floods the whole circuit from its sources in every tick. It defines the result.
    Reference,
}

impl EngineKind {
    /// Starts `circuit` before tick 0. `inputs` are the segments that you expect to
    /// [set](Engine::set): others work too, but the first use of each may take a while.
    pub fn start(self, circuit: &Arc<Circuit>, inputs: &[Segment]) -> Box<dyn Engine> {
        let guarded = |engine| guard::Guarded::around(engine, circuit);
        match self {
            Self::Fast => {
                waits::Skipping::around(guarded(start_in_turns(circuit, inputs, &[])), circuit)
            }
            Self::Reference => guarded(Box::new(reference::Reference::new(circuit))),
        }
    }
}

/// What ends a run early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Never,
    /// After a tick in which a watched segment changes.
    AtChange,
    /// After a tick in which no coil changes.
    WhenSettled,
}

/// What a segment became in a step of a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StepChange {
    /// Counted from the start of the run.
    pub step: u64,
    pub segment: Segment,
    pub powered: bool,
}

/// A running circuit. "The last tick" is, before tick 0, the presets.
pub trait Engine: Send {
    /// How many ticks have run, which is the number of the next.
    fn ticks(&self) -> u64;

    /// Makes `tick` the next, with the coils as they are. Run it before reading any other wire.
    fn jump(&mut self, tick: u64);

    /// From the next tick on, `segment` is a source, or is not.
    fn set(&mut self, segment: Segment, source: bool);

    /// As [`Engine::set`] for each.
    fn set_all(&mut self, sources: Levels) {
        sources.iter().for_each(|(segment, source)| self.set(segment, source));
    }

    /// Overwrites what `segment` was in the last tick. The supply stays powered.
    fn preset(&mut self, segment: Segment, powered: bool);

    /// Whether `segment` was powered in the last tick.
    fn powered(&mut self, segment: Segment) -> bool;

    /// As [`Engine::powered`] for at most 64 segments, the first in the lowest bit.
    fn word(&mut self, segments: &[Segment]) -> u64 {
        segments.iter().rfold(0, |word, &segment| word << 1 | u64::from(self.powered(segment)))
    }

    /// Which of [`Circuit::coils`] were powered in the last tick: all the circuit's memory.
    fn coils(&mut self) -> FixedBitSet;

    /// How many of the [coils](Engine::coils) were powered in the last tick.
    fn pulled_in(&mut self) -> usize {
        self.coils().count_ones(..)
    }

    /// The [coils](Engine::coils) with which the last tick started, once one has run. An engine that
    /// answers [`Engine::is_closed`] has none.
    fn earlier_coils(&mut self) -> Option<FixedBitSet>;

    /// A hint for whoever may stop in any tick: after so many more, memories are quickest to read.
    fn ticks_to_quick_reading(&self) -> u64 {
        0
    }

    /// Whether its ticks may be worked out elsewhere, as [vectors](crate::vectors) side by side are.
    /// The reference engine runs each tick itself, and so must one that has more state than the coils.
    fn takes_short_cuts(&self) -> bool {
        false
    }

    /// Whether a contact of the flat circuit was closed in the last tick, if it is not the coils of
    /// the tick before that say so. Relays of unequal speed are such a case.
    fn is_closed(&self, _contact: usize) -> Option<bool> {
        None
    }

    /// That of the last tick. One ends [`Engine::run_until`], whatever it waits for.
    fn hazard(&mut self) -> Option<Hazard>;

    /// Where a tick has several steps: how the watched segments changed in them since the last
    /// call. From the first call on, any such change [stops](Stop::AtChange) a run.
    fn take_steps(&mut self) -> Vec<StepChange> {
        Vec::new()
    }

    /// Chooses the segments that [`Engine::run_until_change`] looks at, in place of any before.
    fn watch(&mut self, segments: &[Segment]);

    /// Starts a log of how `segments` change, without stopping at each change. The next tick is its
    /// first moment. From then on, a run that [waits for a change](Stop::AtChange) stops when the log
    /// is [full](Changes::is_full), and may stop after any tick that follows a call other than a run.
    /// A [fork](Engine::fork) logs nothing.
    fn log(&mut self, segments: &[Segment]);

    /// What has been logged and not yet [taken](Changes::take).
    fn changes(&mut self) -> &mut Changes;

    /// A hint that at least so many more ticks will be run, which may be worth preparing for.
    fn foresee(&mut self, _ticks: u64) {}

    /// A hint that the run ends once so many ticks have run in all, so that nothing is prepared too late.
    fn foresee_end(&mut self, _ticks: u64) {}

    /// A hint that these will be set and released now and then, so that nothing counts on their levels.
    fn foresee_changes(&mut self, _inputs: &[Segment]) {}

    /// Runs at most `ticks`, and says whether `stop` ended the run.
    fn run_until(&mut self, ticks: u64, stop: Stop) -> bool;

    /// Runs exactly so many, through any hazard.
    fn run(&mut self, ticks: u64) {
        let end = self.ticks().saturating_add(ticks);
        while self.run_until(end - self.ticks(), Stop::Never) {}
    }

    /// Runs at most `ticks`, and stops with `true` after the first in which a watched segment
    /// differs from the tick before.
    fn run_until_change(&mut self, ticks: u64) -> bool {
        self.run_until(ticks, Stop::AtChange)
    }

    /// Runs at most `ticks`, and stops with `true` after the first whose coils equal those of the
    /// tick before.
    fn run_until_settled(&mut self, ticks: u64) -> bool {
        self.run_until(ticks, Stop::WhenSettled)
    }

    /// The part that each of its methods had in the run, which for a copy includes the run of the
    /// original. An engine that has no choice floods.
    fn usage(&self) -> Vec<(MethodKind, Usage)> {
        vec![(MethodKind::Flood, Usage { ticks: self.ticks(), ..Usage::default() })]
    }

    /// A copy that runs on by itself.
    fn fork(&self) -> Box<dyn Engine>;

    fn step(&mut self) {
        self.run(1);
    }
}

/// After how many ticks all clocks are in the same phase again: 1 with none, and at most
/// `u64::MAX`.
pub fn clock_period(circuit: &Circuit) -> u64 {
    let periods = circuit.clocks.iter().map(|clock| clock.pattern.period());
    periods.fold(1, |all, period| (all / all.gcd(&period)).saturating_mul(period))
}
