//! Proofs under every choice of times.
//!
//! A run with ideal relays is far easier to find, and real ones mostly follow it, so that comes first.
//! What should never happen is next sought in a [loose](Fit::Loose) model, where most proofs are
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
use relayc_verify::safety::{
    Safety, Stimulus, System, Ticking, check_briefly, check_guess, check_in_strides,
    prove_in_strides,
};

use super::model::{Fit, Stepping};
use super::witness::Witness;
use super::{Delays, Jitter, Jittered, Rig, STEPS};

/// An induction first covers what a claim looks back on, and so many ticks before that. In the exact
/// model, a length that is not needed costs far more.
const LOOSE_CAUSES: u64 = 6;
const EXACT_CAUSES: u64 = 1;
const LONGEST_REACH: u64 = 32;
/// The work for a short induction in the exact model, which proves what rests on the last few ticks.
const GLANCE: u64 = 30_000_000;
/// The inputs of an ideal run are tried with the slowest parts, and then with so many seeds.
const SEEDS: u64 = 16;

/// Answers for a monitor's checks, on the machine as built.
pub struct Prover<'a> {
    netlist: &'a Netlist,
    monitor: &'a Monitor,
    ideal: Option<Model>,
    loose: Model,
    exact: Model,
    /// That of `exact`.
    stepping: Stepping,
    rig: Arc<Rig>,
    spread: u8,
}

struct Model {
    system: System,
    ticking: Ticking,
    /// One for each check.
    goals: Vec<Term>,
    hazard: Term,
}

impl Model {
    fn new(
        mut system: System,
        ticking: Ticking,
        netlist: &Netlist,
        monitor: &Monitor,
    ) -> Result<Self, Obstacle> {
        let goals = monitor.attach(&mut system, &ticking)?.checks;
        let (graph, rails) = (&mut system.graph, &netlist.circuit().rails);
        let alarms = rails.iter().flat_map(|it| it.alarms());
        let hazard = alarms.fold(Term::FALSE, |any, it| graph.or(any, ticking.powered(it)));
        // In the step of a hazard, the other wires mean nothing.
        let goals = goals.into_iter().map(|it| graph.and(it, !hazard)).collect();
        Ok(Self { system, ticking, goals, hazard })
    }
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
            Ok((Model::new(system, stepping.ticking(), netlist, monitor)?, stepping))
        };
        let ((loose, _), (exact, stepping)) = (model(Fit::Loose)?, model(Fit::Exact)?);
        let mut system = System::default();
        let ticking = Ticking::new(&mut system, netlist, &monitor.segments()).ok();
        let ideal = ticking.and_then(|it| Model::new(system, it, netlist, monitor).ok());
        Ok(Self { netlist, monitor, ideal, loose, exact, stepping, rig: rig.clone(), spread })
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
        let witness = Witness::new(&self.stepping, (&exact.system, &trace), is_wanted, gets_there);
        let start = || Box::new(witness.jittered.start()) as Box<dyn Engine>;
        let run = Run::new((netlist, monitor, check), witness.stimulus.clone(), is_shortest, start);
        let run = run.expect("the stepper agrees with the model");

        let (mut trace, goal) =
            (self.stepping.trace(&witness.jittered, &run.stimulus), exact.goals[check]);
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
        let witness = Witness::new(&self.stepping, (&exact.system, &trace), false, gets_there);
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
        if let Some(reached) = self.follow_ideal(&goal, began + time) {
            return reached;
        }
        let stride = |causes| [STEPS.into(), (reach.min(LONGEST_REACH) + causes) as usize];
        let mut good = 0;
        let tries = [(&self.exact, EXACT_CAUSES, GLANCE), (&self.loose, LOOSE_CAUSES, u64::MAX)];
        for (model, causes, work) in tries.into_iter().filter(|_| !is_wanted) {
            let limits = (work, began + time * 2 / 3);
            match prove_in_strides(&model.system, goal(model), stride(causes), limits) {
                Ok(()) => return Safety::Proved,
                Err(steps) => good = steps.max(good),
            }
        }
        let exact = &self.exact;
        match check_in_strides(&exact.system, goal(exact), stride(EXACT_CAUSES), began + time) {
            Safety::Unknown { steps } => Safety::Unknown { steps: steps.max(good) },
            answer => answer,
        }
    }

    /// A run of the exact model, if the inputs that reach the goal with ideal relays lead to one.
    fn follow_ideal(&self, goal: impl Fn(&Model) -> Term, deadline: Instant) -> Option<Safety> {
        let (ideal, exact) = (self.ideal.as_ref()?, &self.exact);
        let Safety::Reached { trace, .. } = check_briefly(&ideal.system, goal(ideal), deadline)
        else {
            return None;
        };
        let mut stimulus = ideal.ticking.stimulus(&trace);
        // Real parts may be later, as a switch is.
        stimulus.0.extend(vec![stimulus.0.last()?.clone(); stimulus.0.len()]);
        let seeded = (0..SEEDS).map(|seed| Jitter { seed, spread: self.spread }.apply(&self.rig));
        let slowest = self.rig.alike(Some(Delays::SLOWEST));
        let times = std::iter::once(slowest.clone()).chain(seeded);
        // What follows a switch comes a tick late, so the inputs after it may have to wait.
        let changes = (1..stimulus.0.len()).filter(|&it| stimulus.0[it] != stimulus.0[it - 1]);
        let paused = changes.map(|tick| {
            let mut paused = stimulus.clone();
            paused.0.insert(tick, stimulus.0[tick - 1].clone());
            self.stepping.trace(&slowest, &paused)
        });
        let guesses = times.map(|it| self.stepping.trace(&it, &stimulus)).chain(paused);
        guesses
            .take_while(|_| Instant::now() < deadline)
            .find_map(|it| check_guess(&exact.system, goal(exact), it, deadline))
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
