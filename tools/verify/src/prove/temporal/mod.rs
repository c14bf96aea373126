//! What holds for all time: `spec always`, `spec reachable` and `assume`.
//!
//! A [`Monitor`] has a netlist's claims as gates. For a proof they join the circuit in one
//! [`System`], and for a test a [`Watcher`] works them out beside the engine. The two look back by
//! different means, so each checks the other whenever a counterexample is replayed.

mod assumptions;
mod equivalence;
mod latches;
mod monitor;
mod story;
mod watcher;

use std::time::{Duration, Instant};

use relayc_compiler::Spec;
use relayc_compiler::path::Wires;
use relayc_runtime::logic::Term;
use relayc_runtime::{Engine, EngineKind, Netlist};
use relayc_syntax::ast::ClaimKind;

use super::{Obstacle, free_wires};
use crate::chart::Chart;
use crate::safety::{self, Safety, Stimulus, System, Ticking, Trace};
pub use assumptions::{check_assumptions, dead_end};
pub use equivalence::{Agreement, Divergence, Likeness, compare_runs};
pub use latches::Goals;
pub use monitor::{Case, Check, Monitor, is_standard};
pub use watcher::{Breach, Watcher};

/// Whether a check is ever broken, or reached if it is to be reachable.
#[derive(Clone, Debug)]
pub enum Finding {
    Never,
    Found(Run),
    /// Not in so many ticks.
    Unknown {
        ticks: u64,
        obstacle: Obstacle,
    },
}

/// The way from power-on to a breach, or to what was to be reached.
#[derive(Clone, Debug)]
pub struct Run {
    pub stimulus: Stimulus,
    /// Unless the search for a shorter one was given up.
    pub is_shortest: bool,
    /// The path of the instance in which it happens, which is empty for the top chip.
    pub instance: String,
    /// See [`Breach::is_passing`].
    pub is_passing: bool,
    /// A line for each tick in which something happens that leads there.
    pub story: Vec<String>,
    /// The wires of the claim in the last ticks.
    pub chart: Chart,
    /// It goes the same way.
    pub test: String,
}

impl Run {
    /// Plays `stimulus` on the engines that `start` gives. `None` if that does not lead to the check.
    pub fn new(
        (netlist, monitor, check): (&Netlist, &Monitor, usize),
        mut stimulus: Stimulus,
        is_shortest: bool,
        start: impl Fn() -> Box<dyn Engine>,
    ) -> Option<Self> {
        let breach = Watcher::new(monitor, netlist, start()).seeking(check).play(&stimulus);
        let Breach { check, case, tick, is_passing } =
            breach.filter(|it| !it.check.is_assumed())?;
        stimulus.0.truncate(tick as usize + 1);
        let wires = case.wires(netlist).into_iter().map(|(name, bus)| (name, Wires::from(bus)));
        let mut chart = Chart::new(wires, tick + 1);
        stimulus.replay(netlist, start().as_mut(), |engine| chart.record(netlist, engine));
        let title =
            if check.kind == ClaimKind::Reachable { "the way there" } else { "counterexample" };
        let is_plain = check.inner.is_none() && case.is_of_the_present && !is_passing;
        let test = stimulus.test(netlist, title, is_plain.then_some(&case.claim.condition));
        let story = story::tell(netlist, &stimulus, &[]);
        Some(Self {
            stimulus,
            is_shortest,
            instance: case.instance.clone(),
            is_passing,
            story,
            chart,
            test,
        })
    }

    /// Adds to the story the relays that lead to `goal` in `trace`, which is this run.
    #[must_use]
    pub fn told(
        self,
        netlist: &Netlist,
        system: &System,
        ticking: &Ticking,
        trace: &Trace,
        goal: Term,
    ) -> Self {
        let events = story::events(netlist, system, ticking, trace, goal);
        Self { story: story::tell(netlist, &self.stimulus, &events), ..self }
    }
}

/// With ideal relays, a finding for each check of `monitor` that is not assumed. Each has so much `time`.
pub fn decide(netlist: &Netlist, monitor: &Monitor, time: Duration) -> Vec<(usize, Finding)> {
    let wanted = (0..monitor.checks.len()).filter(|&it| !monitor.checks[it].is_assumed());
    if wanted.clone().next().is_none() {
        return Vec::new();
    }
    let mut system = System::default();
    let ticking = Ticking::new(&mut system, netlist, &monitor.segments()).map_err(Obstacle::from);
    let (goals, ticking) = match ticking.and_then(|it| Ok((monitor.attach(&mut system, &it)?, it)))
    {
        Ok(both) => both,
        Err(obstacle) => {
            return wanted.map(|it| (it, Finding::Unknown { ticks: 0, obstacle })).collect();
        }
    };
    let (reachable, safe) = wanted.partition(|&it| monitor.checks[it].kind == ClaimKind::Reachable);
    let answers = search(&mut system, &goals.checks, safe, reachable, time);
    let finding = |(check, safety): (usize, Safety)| match safety {
        Safety::Proved => (check, Finding::Never),
        Safety::Unknown { steps } => {
            (check, Finding::Unknown { ticks: steps, obstacle: Obstacle::Time })
        }
        Safety::Reached { trace, is_shortest } => {
            let start = || EngineKind::Reference.start(netlist.circuit(), &[]);
            let run =
                Run::new((netlist, monitor, check), ticking.stimulus(&trace), is_shortest, start);
            let run = run.expect("the reference engine agrees with the formulas");
            (
                check,
                Finding::Found(run.told(netlist, &system, &ticking, &trace, goals.checks[check])),
            )
        }
    };
    answers.into_iter().map(finding).collect()
}

/// Whether it is shown that no run from power-on, with ideal relays, meets the premise of a `spec`.
pub fn is_vacuous(netlist: &Netlist, spec: &Spec, time: Duration) -> bool {
    let never = |monitor| matches!(decide(netlist, &monitor, time)[..], [(_, Finding::Never)]);
    spec.premise.is_some()
        && Monitor::own(netlist, &[spec.as_reachable(&free_wires(netlist)).into()]).is_ok_and(never)
}

/// Whether each of the `goals` in two lists can be reached, in rising order.
///
/// Those of the first list are sought together for as long as that gives answers, since they are
/// meant to be out of reach, and one is often the reason for another. A shortest way to any of them
/// is a shortest way to each that it ends in.
pub fn search(
    system: &mut System,
    goals: &[Term],
    mut together: Vec<usize>,
    apart: Vec<usize>,
    time: Duration,
) -> Vec<(usize, Safety)> {
    let mut answers = Vec::new();
    while together.len() > 1 {
        let any = together.iter().fold(Term::FALSE, |any, &it| system.graph.or(any, goals[it]));
        let safety = safety::check(system, any, Instant::now() + time);
        let last = match &safety {
            Safety::Proved => None,
            Safety::Reached { trace, is_shortest: true } => system.run(trace).last(),
            _ => break,
        };
        let is_answered =
            |it: &mut usize| last.as_ref().is_none_or(|values| goals[*it].among(values));
        answers.extend(together.extract_if(.., is_answered).map(|it| (it, safety.clone())));
    }
    let alone = |it: usize| (it, safety::check(system, goals[it], Instant::now() + time));
    answers.extend(together.into_iter().chain(apart).map(alone));
    answers.sort_by_key(|answer| answer.0);
    answers
}
