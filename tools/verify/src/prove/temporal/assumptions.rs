//! Whether any run can keep to the assumptions for ever.
//!
//! A machine has only so many states, so an endless run comes back to one. To find that is a
//! question of safety again (Biere, Artho and Schuppan): the state is copied in a step that is
//! freely chosen, and the goal is to meet the copy later.

use std::time::{Duration, Instant};

use relayc_compiler::{Fault, error};
use relayc_runtime::Netlist;
use relayc_runtime::logic::Term;
use rustc_hash::FxHashMap;

use super::Monitor;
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
    let when = if safety::check(&system, Term::TRUE, deadline) == Safety::Proved {
        "no inputs satisfy them in tick 0"
    } else {
        let comes_round = comes_round(&mut system);
        if safety::check(&system, comes_round, deadline.min(Instant::now() + PATIENCE))
            != Safety::Proved
        {
            return Ok(());
        }
        "every run breaks them sooner or later"
    };
    let error = error!(
        "impossible_assumptions",
        "nothing satisfies the assumptions of `{}`",
        netlist.top_chip().name
    );
    let error = assumed().fold(error, |error, check| error.label(check.place, "this is assumed"));
    Err(error
        .note(when)
        .help("assume only what the outside can see to, in every tick from power-on"))
}

/// Whether the latches that the constraint rests on are as they were in an earlier step.
fn comes_round(system: &mut System) -> Term {
    let mut others = FxHashMap::from_iter(system.latches.iter().map(|it| (it.now.index(), *it)));
    let (mut open, mut is_seen) =
        (vec![system.constraint], vec![false; system.graph.gates().len()]);
    let mut state = Vec::new();
    while let Some(index) = open.pop().map(Term::index) {
        if !std::mem::replace(&mut is_seen[index], true) {
            open.extend(system.graph.gates()[index].operands());
            open.extend(others.remove(&index).inspect(|it| state.push(it.now)).map(|it| it.next));
        }
    }
    let is_chosen = sat::variable(&mut system.graph);
    let is_copied = system.ever_before(is_chosen);
    state.into_iter().fold(is_copied, |all, latch| {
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
