//! Whether any run can keep to the assumptions for ever.
//!
//! A machine has only so many states, so an endless run comes back to one. To find that is a
//! question of safety again (Biere, Artho and Schuppan): the state is copied in a step that is
//! freely chosen, and the goal is to meet the copy later.

use std::time::{Duration, Instant};

use relayc_compiler::{Fault, error};
use relayc_runtime::Netlist;
use relayc_runtime::logic::Term;

use super::{Check, Monitor};
use crate::safety::{self, Latch, Safety, System, Ticking};
use crate::sat;

/// A way round may be as long as a counter's, and it is only its absence that matters.
const PATIENCE: Duration = Duration::from_secs(2);

/// An error if every run breaks the assumptions sooner or later, for then all else would be proved
/// of nothing.
pub fn check_assumptions(
    netlist: &Netlist,
    monitor: &Monitor,
    deadline: Instant,
) -> Result<(), Fault> {
    let assumed = || monitor.checks.iter().filter(|check| check.is_assumed());
    let mut system = System::default();
    let ticking =
        assumed().next().and_then(|_| Ticking::new(&mut system, netlist, &monitor.segments()).ok());
    if ticking.is_none_or(|it| monitor.attach(&mut system, &it).is_err()) {
        return Ok(());
    }
    let Some(cause) = dead_end(&mut system, deadline) else { return Ok(()) };
    Err(impossible(&format!("`{}`", netlist.top_chip().name), cause, assumed()))
}

pub(super) fn impossible<'a>(
    owner: &str,
    cause: &str,
    assumed: impl Iterator<Item = &'a Check>,
) -> Fault {
    let error = error!("impossible_assumptions", "nothing satisfies the assumptions of {owner}");
    let error = assumed.fold(error, |error, check| error.label(check.place, "this is assumed"));
    error.note(cause).help("assume only what the outside can see to, in every tick from power-on")
}

/// Why no run keeps to the constraint for ever, if that can be shown.
pub fn dead_end(system: &mut System, deadline: Instant) -> Option<&'static str> {
    if system.constraint == Term::TRUE {
        return None;
    } else if safety::check(system, Term::TRUE, deadline) == Safety::Proved {
        return Some("no inputs satisfy them in tick 0");
    }
    let comes_round = comes_round(system);
    let endless = safety::check(system, comes_round, deadline.min(Instant::now() + PATIENCE));
    (endless == Safety::Proved).then_some("every run breaks them sooner or later")
}

/// Whether the latches that the constraint rests on are as they were in an earlier step.
fn comes_round(system: &mut System) -> Term {
    let state = system.latches_behind([system.constraint]);
    let is_chosen = sat::variable(&mut system.graph);
    let is_copied = system.ever_before(is_chosen);
    state.into_iter().fold(is_copied, |all, Latch { now: latch, .. }| {
        let (now, graph) = (sat::variable(&mut system.graph), &mut system.graph);
        system.latches.push(Latch {
            now,
            next: graph.mux(is_copied, now, latch),
            start: Some(false),
        });
        let differs = graph.xor(now, latch);
        graph.and(all, !differs)
    })
}
