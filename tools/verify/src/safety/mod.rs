//! Model checking: whether something bad can ever happen, from the start on and under any inputs.
//!
//! The [methods](Method) take turns, by the work that each has done, so that only whether there is
//! an answer depends on the machine.
//!
//! No answer rests on the search that found it: a trace is run again, and a proof is checked afresh.

mod audit;
mod bounded;
mod circuit;
mod explicit;
mod facts;
mod pdr;
mod portfolio;
mod strides;
mod system;

use std::time::Instant;

use relayc_runtime::logic::Term;

pub use circuit::{Stimulus, Ticking};
use explicit::States;
use portfolio::Portfolio;
pub use strides::{check_in_strides, prove_in_strides};
pub use system::{Latch, System, Trace};

/// Once the solver has it.
const BYTES_A_GATE: u64 = 512;
/// Some ten seconds.
const BRIEF_WORK: u64 = 400_000_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Safety {
    Proved,
    /// No way is shorter, unless the search for one was given up.
    Reached {
        trace: Trace,
        is_shortest: bool,
    },
    /// Nothing bad happens in so many steps.
    Unknown {
        steps: u64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Method {
    /// Finds the shortest way to a bad state.
    Bounded,
    /// Proves what a few good steps imply, once another method has shown that the first are good.
    Induction,
    /// Finds both ways and proofs, and learns what else must be so.
    Ic3,
    /// Visits every state, where the inputs are few.
    Explicit,
    /// Finds what is always true of two or three latches, and tells IC3.
    Facts,
}

impl Method {
    pub const ALL: [Self; 5] =
        [Self::Bounded, Self::Induction, Self::Ic3, Self::Explicit, Self::Facts];
}

/// What a method has to tell after a turn.
enum News {
    None,
    Trace(Trace),
    /// Clauses over the latches.
    Invariant(Vec<Vec<Term>>),
    /// So many good steps in a row are followed by a good one.
    Inductive(u64),
    /// All the states that can be reached.
    Closed(States),
    /// Cubes that can never be reached.
    Facts(Vec<Vec<Term>>),
}

/// Whether `bad` can be true in some step, with the system's constraint true up to there.
pub fn check(system: &System, bad: Term, deadline: Instant) -> Safety {
    check_by(&Method::ALL, system, bad, deadline, |_| {})
}

/// The same by some of the methods. `credit` is told of each that finds something.
pub fn check_by(
    methods: &[Method],
    system: &System,
    bad: Term,
    deadline: Instant,
    credit: impl FnMut(Method),
) -> Safety {
    let cone = system.cone(bad);
    let safety = Portfolio::new(methods, &cone, deadline).run(u64::MAX, credit);
    system.answer(bad, safety, |trace| cone.in_whole(&cone.simplified(trace)))
}

/// As [`check`], but it gives up after a fixed amount of work.
pub fn check_briefly(system: &System, bad: Term, deadline: Instant) -> Safety {
    let cone = system.cone(bad);
    let safety = Portfolio::new(&Method::ALL, &cone, deadline).run(BRIEF_WORK, |_| {});
    system.answer(bad, safety, |trace| cone.in_whole(&cone.simplified(trace)))
}

/// If `guess` comes to a bad step: the way there, or a shorter one.
pub fn check_guess(system: &System, bad: Term, guess: Trace, deadline: Instant) -> Option<Safety> {
    let guess = system.up_to(bad, guess)?;
    let cone = system.cone(bad);
    let mut portfolio = Portfolio::new(&Method::ALL, &cone, deadline);
    portfolio.take(cone.part_of(&guess));
    Some(system.answer(bad, portfolio.run(u64::MAX, |_| {}), |trace| cone.in_whole(&trace)))
}

impl System {
    /// Turns a trace of a cone into one of the whole, and runs it again.
    fn answer(&self, bad: Term, safety: Safety, in_whole: impl FnOnce(Trace) -> Trace) -> Safety {
        let Safety::Reached { trace, is_shortest } = safety else { return safety };
        let trace = self.up_to(bad, in_whole(trace)).expect("a trace leads to what is bad");
        Safety::Reached { trace, is_shortest }
    }
}
