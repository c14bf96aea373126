//! Building each method when it is first wanted, from what the others have built.
//!
//! All but the flood start from one [`Model`], and the leaps share one [`Plan`] on top of that.

use std::sync::Arc;
use std::time::Instant;

use fixedbitset::FixedBitSet;

use super::dense::{self, Dense};
use super::events::Events;
use super::kind::{MethodKind, StepperKind};
use super::leaps::{Leaps, Plan, Situation, choose_plan};
use super::machine::{Machine, Stepper};
use super::method::Method;
use super::model::Model;
use super::ticks::Ticks;
use super::windows::{Window, Windows};
use crate::engine::Unfit;
use crate::{Circuit, Segment, memory};

/// The most that building one method was measured to take. Without it, the run goes on as it is.
const BYTES_A_PART: u64 = 320;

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
    /// Those that have been set or released after tick 0, which no plan takes as constant.
    pub restless: FixedBitSet,
}

#[derive(Clone, Default)]
pub struct Builder {
    /// The methods that are built and not running. The flood is always here, or running.
    pub resting: [Option<Box<dyn Method>>; MethodKind::ALL.len()],
    pub model: Option<Arc<Model>>,
    /// With the tick in which planning was last tried.
    plan: Option<(Result<Arc<Plan>, Unfit>, u64)>,
    /// The methods that their stepper has refused. They are not tried again.
    refused: [Option<Unfit>; MethodKind::ALL.len()],
}

impl Builder {
    /// Sees to it that a method of this kind is running or resting. Planning ends at the
    /// `deadline`.
    pub fn build(
        &mut self,
        kind: MethodKind,
        run: &Run,
        deadline: Option<Instant>,
    ) -> Result<(), Unfit> {
        if kind == run.kind || self.resting[kind.index()].is_some() {
            return Ok(());
        }
        self.refused[kind.index()].map_or(Ok(()), Err)?;
        memory::room_for(run.circuit.parts(), BYTES_A_PART)?;
        let compile = || Arc::new(Model::new(&run.circuit, &run.inputs, &run.probes));
        let model = self.model.get_or_insert_with(compile).clone();
        self.resting[kind.index()] = Some(match kind {
            MethodKind::Flood => unreachable!("it is there from the start"),
            MethodKind::Ticks(stepper) => {
                let stepper = build_stepper(stepper, &model.machine).map_err(self.refuse(kind))?;
                Box::new(Ticks::new(&model, stepper))
            }
            MethodKind::Windows => Box::new(Windows::new(&model)?),
            MethodKind::Leaps(stepper) => {
                let plan = self.plan(&model, run, deadline)?;
                let leaper = build_stepper(stepper, &plan.machine).map_err(self.refuse(kind))?;
                self.build(MethodKind::EVENTS, run, deadline)?;
                // If it is not resting, it is running.
                let walker = self.resting[MethodKind::EVENTS.index()].as_ref();
                Box::new(Leaps::new(&plan, leaper, walker.unwrap_or(&run.method).clone()))
            }
        });
        Ok(())
    }

    /// Forgets the model, and all that was built from it. The flood must be running.
    pub fn drop_model(&mut self) {
        *self = Self { refused: self.refused, ..Self::default() };
    }

    /// Forgets the plan, and the leaps. None of them may be running.
    pub fn drop_plan(&mut self) {
        MethodKind::leaps().for_each(|kind| self.resting[kind.index()] = None);
        self.plan = None;
    }

    fn refuse(&mut self, kind: MethodKind) -> impl FnOnce(Unfit) -> Unfit {
        move |why| *self.refused[kind.index()].insert(why)
    }

    /// After a failure, it tries again once the run is twice as old.
    fn plan(
        &mut self,
        whole: &Model,
        run: &Run,
        deadline: Option<Instant>,
    ) -> Result<Arc<Plan>, Unfit> {
        self.plan.take_if(|(plan, tried)| plan.is_err() && run.ticks / 2 > *tried);
        let (plan, _) = self.plan.get_or_insert_with(|| {
            let sources = whole.sources.iter().map(|source| source.index());
            let set = sources.map(|it| (!run.restless[it]).then(|| run.sources[it])).collect();
            let (method, tick, watched) = (run.method.as_ref(), run.ticks, &run.watched);
            let situation = Situation { whole, method, tick, set, watched, deadline };
            (choose_plan(&situation).map(Arc::new), tick)
        });
        plan.clone()
    }
}

fn build_stepper(kind: StepperKind, machine: &Machine) -> Result<Box<dyn Stepper>, Unfit> {
    match kind {
        StepperKind::Events => Ok(Box::new(Events::new(machine).ok_or(Unfit::TooLarge)?)),
        _ if !machine.tangles.is_empty() => Err(Unfit::Tangle),
        StepperKind::Sweep => {
            Ok(Box::new(Dense::new(machine, dense::sweep(machine).ok_or(Unfit::TooLarge)?)))
        }
        StepperKind::Window => Ok(Box::new(Window::new(machine)?)),
        StepperKind::Packed if machine.ports.size > 0 => Err(Unfit::InferredMemory),
        StepperKind::Packed => {
            Ok(Box::new(Dense::new(machine, dense::packed(machine).ok_or(Unfit::Irregular)?)))
        }
    }
}
