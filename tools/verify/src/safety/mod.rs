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
mod strides;
mod system;

use std::time::Instant;

use relayc_runtime::logic::Term;
use relayc_runtime::memory;

use bounded::{Induction, Search};
pub use circuit::{Stimulus, Ticking};
use explicit::{Explorer, States};
use facts::Facts;
use pdr::Pdr;
pub use strides::check_in_strides;
pub use system::{Latch, System, Trace};

/// Once the solver has it.
const BYTES_A_GATE: u64 = 512;
/// No method takes more, however much is free.
const MOST_BYTES: u64 = 1 << 30;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Safety {
    Proved,
    /// No way is shorter, unless the time ran out in the search for one.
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
    /// Finds what is always true of pairs of latches, and tells IC3.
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
    mut credit: impl FnMut(Method),
) -> Safety {
    let cone = system.cone(bad);
    let (mut search, mut explorer) = (Search::new(&cone, deadline), Explorer::new(&cone));
    let (mut induction, mut pdr) = (Induction::new(&cone, deadline), Pdr::new(&cone, deadline));
    let mut facts = Facts::suits(&cone).then(|| Facts::new(&cone, deadline));
    let bytes = (memory::free() / Method::ALL.len() as u64).min(MOST_BYTES);
    let most_gates = (bytes / BYTES_A_GATE) as usize;
    let (mut longer, mut inductive) = (None::<Trace>, None);
    let mut steps = 0;
    while Instant::now() < deadline {
        let needs_proof = inductive.is_none() && longer.is_none();
        // IC3 has over half of the time. Once there is a trace, bounded search has as much.
        let cost = |method| match method {
            Method::Bounded => search
                .has_room(most_gates)
                .then(|| search.work() * if needs_proof { 50 } else { 12 }),
            Method::Induction => {
                (needs_proof && induction.has_room(most_gates)).then(|| induction.work() * 200)
            }
            Method::Ic3 => (pdr.bytes() < bytes).then(|| pdr.work()),
            Method::Explicit => {
                explorer.as_ref().filter(|it| it.bytes() < bytes).map(|it| it.work * 4)
            }
            Method::Facts => facts.as_ref().map(|it| it.work() * 2),
        };
        let Some((_, method)) = methods.iter().filter_map(|&it| Some((cost(it)?, it))).min() else {
            break;
        };
        let news = match method {
            Method::Bounded => search.advance(steps),
            Method::Induction => induction.advance(),
            Method::Ic3 => pdr.advance(),
            Method::Explicit => explorer.as_mut().map_or(News::None, Explorer::advance),
            Method::Facts => facts.as_mut().map_or(News::None, Facts::advance),
        };
        let explored = explorer.as_ref().map_or(0, |it| it.safe_steps);
        steps = search.safe_steps.max(pdr.safe_steps()).max(explored);
        if !matches!(news, News::None) {
            credit(method);
        }
        match news {
            News::None => {}
            News::Trace(trace) => {
                longer = longer.filter(|it| it.steps() <= trace.steps()).or(Some(trace))
            }
            News::Facts(cubes) => {
                facts = None;
                pdr.take_for_granted(cubes);
            }
            News::Inductive(length) => inductive = Some(length),
            News::Invariant(clauses) => {
                return proved(audit::is_invariant(&cone, &clauses, deadline), steps);
            }
            News::Closed(states) => {
                return proved(audit::is_closed(&cone, &states, deadline), steps);
            }
        }
        if let Some(length) = inductive.filter(|&length| length <= steps) {
            return proved(bounded::is_proof(&cone, length, deadline), steps);
        } else if longer.as_ref().is_some_and(|trace| trace.steps() <= steps + 1) {
            break;
        }
    }
    let Some(trace) = longer.map(|trace| cone.simplified(trace)) else {
        return Safety::Unknown { steps };
    };
    let trace = cone.in_whole(&trace);
    assert!(system.leads_to(bad, &trace), "a trace leads to what is bad");
    Safety::Reached { is_shortest: trace.steps() <= steps + 1, trace }
}

fn proved(is_sound: Option<bool>, steps: u64) -> Safety {
    assert_ne!(is_sound, Some(false), "a proof holds when it is checked afresh");
    is_sound.map_or(Safety::Unknown { steps }, |_| Safety::Proved)
}
