//! Building each method when it is first wanted, from what the others have built.
//!
//! All but the flood start from one [model](LazyModel), and the leaps share one [`Plan`].

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::autotuner::Terms;
use super::dense::{self, Dense};
use super::domains::Domains;
use super::events::Events;
use super::kind::{MethodKind, StepperKind};
use super::leaps::{Leaps, Plan, Situation, choose_plan};
use super::machine::{Machine, Stepper};
use super::method::{Method, Stop};
use super::model::LazyModel;
use super::slow_clocks::{self, SlowClocks};
use super::ticks::Ticks;
use super::traces::{self, Traces};
use super::walker::Walker;
use super::windows::{Window, Windows};
use crate::engine::Unfit;
use crate::time::Instant;
use crate::{Circuit, Segment, memory};

/// The most that building one method was measured to take. Without it, the run goes on as it is.
pub const BYTES_A_PART: u64 = 320;

/// The run so far, to which methods are specialised. Each set has a bit for each segment.
#[derive(Clone)]
pub struct Run {
    pub circuit: Arc<Circuit>,
    pub ticks: u64,
    /// It holds the circuit's state, and has run the last tick.
    pub method: Box<dyn Method>,
    pub kind: MethodKind,
    /// What has ever been set, and read. The next model is compiled for these.
    pub inputs: FixedBitSet,
    pub probes: FixedBitSet,
    pub watched: Vec<Segment>,
    /// The segments that were set in the last tick.
    pub sources: FixedBitSet,
    /// Those that change after tick 0, or are going to, which no plan takes as constant.
    pub restless: FixedBitSet,
}

impl Run {
    /// Gives `method` these `coils`, and what is set, with so many `ticks` run.
    pub fn load(&self, method: &mut dyn Method, ticks: u64, coils: &FixedBitSet) {
        method.seek(ticks);
        for input in self.inputs.ones() {
            method.set(Segment(input as u32), self.sources[input]);
        }
        for (index, &coil) in self.circuit.coils.iter().enumerate() {
            method.preset(coil, coils[index]);
        }
    }

    /// Makes a run that is only there to be planned for go on with another method.
    pub fn hand_to(&mut self, kind: MethodKind, mut method: Box<dyn Method>) {
        let coils = self.method.coils();
        self.load(&mut *method, self.ticks, &coils);
        (self.kind, self.method) = (kind, method);
    }

    /// Whether each is set, unless the user keeps changing that.
    pub fn steady_levels(&self, sources: &[Segment]) -> Vec<Option<bool>> {
        let sources = sources.iter().map(|source| source.index());
        sources.map(|it| (!self.restless.contains(it)).then(|| self.sources.contains(it))).collect()
    }
}

#[derive(Clone, Default)]
pub struct Builder {
    /// The methods that are built and not running. The flood is always here, or running.
    pub resting: [Option<Box<dyn Method>>; MethodKind::ALL.len()],
    pub model: Option<Arc<LazyModel>>,
    /// With the tick in which planning was last tried.
    plan: Option<(Result<Arc<Plan>, Unfit>, u64)>,
    /// The size of one that has just been made.
    pub new_plan: Option<usize>,
    /// How often traces have been planned.
    traced: u32,
    /// The methods that have been refused, each with the tick up to which that holds.
    refused: [Option<(Unfit, u64)>; MethodKind::ALL.len()],
    /// It builds leaps and traces for a circuit that has [slow clocks](slow_clocks).
    without_slow_clocks: Option<Box<Self>>,
}

impl Builder {
    /// Sees to it that a method of this kind is running or resting. A `trial` limits
    /// the planning.
    pub fn build(
        &mut self,
        kind: MethodKind,
        run: &Run,
        trial: Option<Terms>,
    ) -> Result<(), Unfit> {
        if kind == run.kind || self.resting[kind.index()].is_some() {
            return Ok(());
        }
        if let Some((why, _)) = self.refused[kind.index()].filter(|it| run.ticks <= it.1) {
            return Err(why);
        }
        memory::room_for(run.circuit.parts(), BYTES_A_PART)?;
        let compile = || Arc::new(LazyModel::new(&run.circuit, &run.inputs, &run.probes));
        let model = self.model.get_or_insert_with(compile).clone();
        self.resting[kind.index()] = Some(match kind {
            MethodKind::Flood => unreachable!("it is there from the start"),
            MethodKind::Leaps(_) | MethodKind::Traces
                if let Some((clocks, rest)) = slow_clocks::split(run) =>
            {
                Box::new(SlowClocks::new(self.for_quick_clocks(kind, run, rest, trial)?, clocks))
            }
            MethodKind::Ticks(stepper) => {
                let stepper = stepper.build(&model.get().machine).map_err(self.refuse(kind))?;
                Box::new(Ticks::new(model.get(), stepper))
            }
            MethodKind::Windows => Box::new(Windows::new(model.get()).map_err(self.refuse(kind))?),
            MethodKind::Domains => {
                Box::new(Domains::new(&model, run, trial).map_err(self.put_off(kind, run))?)
            }
            MethodKind::Traces => {
                Box::new(self.traces(&model, run, trial).map_err(self.put_off(kind, run))?)
            }
            MethodKind::Leaps(stepper) => {
                let walker = self.walker(&model, run);
                let scout = if run.kind == MethodKind::Flood && !self.has_events(run) {
                    &walker
                } else {
                    &run.method
                };
                let plan = self.plan(&model, run, scout.as_ref(), trial.map(|it| it.deadline))?;
                let leaper = stepper.build(&plan.machine).map_err(self.refuse(kind))?;
                Box::new(Leaps::new(&plan, leaper, walker))
            }
        });
        Ok(())
    }

    /// Forgets the model, and all that was built from it. The flood must be running.
    pub fn drop_model(&mut self) {
        *self = Self { refused: self.refused, ..Self::default() };
    }

    /// Forgets the plan of a method, and all that share it. None of them may be running.
    pub fn drop_plan(&mut self, kind: MethodKind) {
        kind.kin().for_each(|kind| self.resting[kind.index()] = None);
        self.plan.take_if(|_| kind.is_leaps());
        self.without_slow_clocks.iter_mut().for_each(|builder| builder.drop_plan(kind));
    }

    fn for_quick_clocks(
        &mut self,
        kind: MethodKind,
        run: &Run,
        mut rest: Run,
        trial: Option<Terms>,
    ) -> Result<Box<dyn Method>, Unfit> {
        let has_events = self.has_events(run);
        let builder = self.without_slow_clocks.get_or_insert_default();
        if has_events {
            builder.build(MethodKind::EVENTS, &rest, None)?;
            let events = builder.resting[MethodKind::EVENTS.index()].clone();
            rest.hand_to(MethodKind::EVENTS, events.expect("it is built"));
        }
        let built = builder.build(kind, &rest, trial);
        self.new_plan = builder.new_plan.take();
        built?;
        Ok(builder.resting[kind.index()].take().expect("it is built"))
    }

    fn traces(
        &mut self,
        model: &Arc<LazyModel>,
        run: &Run,
        trial: Option<Terms>,
    ) -> Result<Traces, Unfit> {
        if run.circuit.parts() > traces::MOST_PARTS {
            return Err(Unfit::TooLarge);
        }
        // Recording the words of a memory takes seconds, and does not beat leaping over its clock.
        let has_clocked_memory = |plan: &Arc<Plan>| plan.memories.size > 0 && plan.period > 1;
        if trial.is_some()
            && self.plan.as_ref().is_some_and(|it| it.0.as_ref().is_ok_and(has_clocked_memory))
        {
            return Err(Unfit::Outpaced);
        }
        self.build(MethodKind::EVENTS, run, None)?;
        let (mut walker, model) = (self.walker(model, run), model.get());
        run.load(&mut *walker, run.ticks, &run.method.clone().coils());
        walker.run(1, Stop::Never);
        let source = |it: &Segment| traces::Source {
            is_set: run.sources[it.index()],
            is_restless: run.restless[it.index()],
        };
        let (tick, sources) =
            (run.ticks.saturating_add(1), &Vec::from_iter(model.sources.iter().map(source)));
        let failures = traces::Failures { too_many: self.traced.min(3), too_long: 0 };
        self.traced += 1;
        Traces::new(
            model,
            walker,
            &traces::Situation {
                tick,
                sources,
                watched: &run.watched,
                failures,
                is_bold: false,
                trial,
            },
        )
    }

    fn has_events(&self, run: &Run) -> bool {
        run.kind == MethodKind::EVENTS || self.resting[MethodKind::EVENTS.index()].is_some()
    }

    /// A copy of the events, or else one of the flood that builds them if it comes to need them.
    fn walker(&self, model: &Arc<LazyModel>, run: &Run) -> Box<dyn Method> {
        // If it is not resting, it is running.
        let copy =
            |kind: MethodKind| self.resting[kind.index()].as_ref().unwrap_or(&run.method).clone();
        if self.has_events(run) {
            return copy(MethodKind::EVENTS);
        }
        Box::new(Walker::new(model, copy(MethodKind::Flood), run.ticks, &run.sources))
    }

    fn refuse(&mut self, kind: MethodKind) -> impl FnOnce(Unfit) -> Unfit {
        move |why| self.refused[kind.index()].insert((why, u64::MAX)).0
    }

    /// Refuses it until the run is twice as old.
    fn put_off(&mut self, kind: MethodKind, run: &Run) -> impl FnOnce(Unfit) -> Unfit {
        let until = run.ticks.saturating_mul(2);
        move |why| self.refused[kind.index()].insert((why, until)).0
    }

    /// After a failure, it tries again once the run is twice as old.
    fn plan(
        &mut self,
        whole: &LazyModel,
        run: &Run,
        method: &dyn Method,
        deadline: Option<Instant>,
    ) -> Result<Arc<Plan>, Unfit> {
        self.plan.take_if(|(plan, tried)| plan.is_err() && run.ticks / 2 > *tried);
        let (plan, _) = self.plan.get_or_insert_with(|| {
            let (tick, set, watched) = (run.ticks, run.steady_levels(&whole.sources), &run.watched);
            let situation = Situation { whole, method, tick, set, crossings: 0, watched, deadline };
            let plan = choose_plan(&situation);
            self.new_plan = plan.as_ref().ok().map(Plan::size);
            (plan.map(Arc::new), tick)
        });
        plan.clone()
    }
}

impl StepperKind {
    pub(super) fn build(self, machine: &Machine) -> Result<Box<dyn Stepper>, Unfit> {
        match self {
            Self::Events => Ok(Box::new(Events::new(machine).ok_or(Unfit::TooLarge)?)),
            _ if !machine.tangles.is_empty() => Err(Unfit::Tangle),
            Self::Sweep => {
                Ok(Box::new(Dense::new(machine, dense::sweep(machine).ok_or(Unfit::TooLarge)?)))
            }
            Self::Window => Ok(Box::new(Window::new(machine)?)),
            Self::Packed if machine.ports.size > 0 => Err(Unfit::InferredMemory),
            Self::Packed => {
                Ok(Box::new(Dense::new(machine, dense::packed(machine).ok_or(Unfit::Irregular)?)))
            }
        }
    }
}
