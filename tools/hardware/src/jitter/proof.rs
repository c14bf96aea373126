//! Proofs under every choice of times.
//!
//! What should never happen is first sought in a [loose](Fit::Loose) model, where most proofs are
//! quicker. A run of that model may be none of the machine's, so then the exact model decides.

use std::sync::Arc;
use std::time::{Duration, Instant};

use relayc_compiler::Fault;
use relayc_runtime::logic::Term;
use relayc_runtime::{Engine, Netlist};
use relayc_syntax::ast::ClaimKind;
use relayc_verify::hazard;
use relayc_verify::prove::temporal::{Finding, Monitor, Run, Watcher};
use relayc_verify::prove::{Incident, Obstacle, Soundness};
use relayc_verify::safety::{Safety, Stimulus, System, Ticking, check_in_strides};

use super::model::{Fit, Stepping};
use super::witness::Witness;
use super::{Jittered, Rig, STEPS};

/// An induction first covers what a claim looks back on, and so many ticks before that. In the exact
/// model, a length that is not needed costs far more.
const LOOSE_CAUSES: u64 = 6;
const EXACT_CAUSES: u64 = 1;
const LONGEST_REACH: u64 = 32;

/// Answers for a monitor's checks, on the machine as built.
pub struct Prover<'a> {
    netlist: &'a Netlist,
    monitor: &'a Monitor,
    loose: Model,
    exact: Model,
}

struct Model {
    system: System,
    stepping: Stepping,
    ticking: Ticking,
    /// One for each check.
    goals: Vec<Term>,
    hazard: Term,
}

impl<'a> Prover<'a> {
    /// `rig` and `monitor` are made from `netlist`.
    pub fn new(
        (netlist, rig): (&'a Netlist, &Arc<Rig>),
        spread: u8,
        monitor: &'a Monitor,
    ) -> Result<Self, Obstacle> {
        const BYTES_A_PART: u64 = 20_000;
        relayc_runtime::memory::room_for(rig.layout.movers.len() as u64, BYTES_A_PART)?;
        let model = |fit| -> Result<_, Obstacle> {
            let mut system = System::default();
            let stepping =
                Stepping::fitted(&mut system, (netlist, rig), (spread, fit), &monitor.segments())?;
            let ticking = stepping.ticking();
            let goals = monitor.attach(&mut system, &ticking)?.checks;
            let (graph, rails) = (&mut system.graph, &netlist.circuit().rails);
            let alarms = rails.iter().flat_map(|it| it.alarms());
            let hazard = alarms.fold(Term::FALSE, |any, it| graph.or(any, ticking.powered(it)));
            // In the step of a hazard, the other wires mean nothing.
            let goals = goals.into_iter().map(|it| graph.and(it, !hazard)).collect();
            Ok(Model { system, stepping, ticking, goals, hazard })
        };
        Ok(Self { netlist, monitor, loose: model(Fit::Loose)?, exact: model(Fit::Exact)? })
    }

    /// Whether some times and inputs break a check, or reach what it says is reachable.
    pub fn decide(&self, check: usize, time: Duration) -> (Finding, Option<Witness>) {
        let Self { netlist, monitor, ref exact, .. } = *self;
        let reach = monitor.checks[check].cases.iter().map(|it| it.claim.condition.reach()).max();
        let is_wanted = monitor.checks[check].kind == ClaimKind::Reachable;
        let (trace, is_shortest) =
            match self.search(|it| it.goals[check], reach.unwrap_or(0), is_wanted, time) {
                Safety::Proved => return (Finding::Never, None),
                Safety::Unknown { steps } => {
                    return (
                        Finding::Unknown { ticks: ticks(steps), obstacle: Obstacle::Time },
                        None,
                    );
                }
                Safety::Reached { trace, is_shortest } => (trace, is_shortest),
            };
        let gets_there = |jittered: &Jittered, stimulus: &Stimulus| {
            let watcher = Watcher::new(monitor, netlist, Box::new(jittered.start()));
            watcher.seeking(check).play(stimulus).is_some_and(|breach| {
                let stop = || self.first_hazard(jittered, stimulus);
                !breach.check.is_assumed() && stop().is_none_or(|it| it.1 > breach.tick + 1)
            })
        };
        let witness = Witness::new(&exact.stepping, (&exact.system, &trace), is_wanted, gets_there);
        let start = || Box::new(witness.jittered.start()) as Box<dyn Engine>;
        let run = Run::new((netlist, monitor, check), witness.stimulus.clone(), is_shortest, start);
        let run = run.expect("the stepper agrees with the model");

        let (mut trace, goal) =
            (exact.stepping.trace(&witness.jittered, &run.stimulus), exact.goals[check]);
        let last = exact.system.run(&trace).position(|values| goal.among(&values));
        trace.0.truncate(last.expect("the model agrees with the stepper") + 1);
        let run = run.told(netlist, &exact.system, &exact.ticking, &trace, goal);
        (Finding::Found(run), Some(witness))
    }

    /// Whether a short circuit can close in any step, or a step be undecidable.
    pub fn find_hazard(&self, time: Duration) -> (Soundness, Option<Witness>) {
        let Self { netlist, monitor, ref exact, .. } = *self;
        let (trace, is_shortest) = match self.search(|it| it.hazard, 0, false, time) {
            Safety::Proved => return (Soundness::Proved, None),
            Safety::Unknown { steps } => {
                return (
                    Soundness::Unknown { ticks: ticks(steps), obstacle: Obstacle::Time },
                    None,
                );
            }
            Safety::Reached { trace, is_shortest } => (trace, is_shortest),
        };
        let gets_there = |jittered: &Jittered, stimulus: &Stimulus| {
            self.first_hazard(jittered, stimulus).is_some_and(|(_, ticks)| {
                let watcher = Watcher::new(monitor, netlist, Box::new(jittered.start()));
                let breach = watcher.seeking(usize::MAX).play(stimulus);
                breach.is_none_or(|it| it.tick >= ticks)
            })
        };
        let witness = Witness::new(&exact.stepping, (&exact.system, &trace), false, gets_there);
        let first = self.first_hazard(&witness.jittered, &witness.stimulus);
        let (fault, ticks) = first.expect("the stepper agrees with the model");
        let stimulus = Stimulus(witness.stimulus.0[..ticks as usize].to_vec());
        (Soundness::Refuted(Incident { stimulus, fault, is_shortest }), Some(witness))
    }

    /// The goal looks back so many ticks as its `reach`. A trace is one of the exact model.
    fn search(
        &self,
        goal: impl Fn(&Model) -> Term,
        reach: u64,
        is_wanted: bool,
        time: Duration,
    ) -> Safety {
        let began = Instant::now();
        let ask = |model: &Model, causes: u64, time| {
            let stride = [STEPS.into(), (reach.min(LONGEST_REACH) + causes) as usize];
            check_in_strides(&model.system, goal(model), stride, began + time)
        };
        let good = match (!is_wanted).then(|| ask(&self.loose, LOOSE_CAUSES, time * 2 / 3)) {
            Some(Safety::Proved) => return Safety::Proved,
            Some(Safety::Unknown { steps }) => steps,
            _ => 0,
        };
        match ask(&self.exact, EXACT_CAUSES, time) {
            Safety::Unknown { steps } => Safety::Unknown { steps: steps.max(good) },
            answer => answer,
        }
    }

    /// With the number of ticks that have then run.
    fn first_hazard(&self, jittered: &Jittered, stimulus: &Stimulus) -> Option<(Fault, u64)> {
        self.netlist.circuit().rails.as_ref()?;
        let mut first = None;
        stimulus.replay(self.netlist, &mut jittered.start(), |engine| {
            if first.is_none() {
                first = hazard::of_last_tick(self.netlist, engine).map(|it| (it, engine.ticks()));
            }
        });
        first
    }
}

/// How many have their own step among the first `steps`.
fn ticks(steps: u64) -> u64 {
    steps.div_ceil(STEPS.into())
}
