//! Giving a domain its plan, and the stepper that runs it quickest.

use std::time::Instant;

use super::domain::Domain;
use crate::engine::fast::autotuner::Terms;
use crate::engine::fast::building::Run;
use crate::engine::fast::kind::StepperKind::{Events, Packed, Sweep, Window};
use crate::engine::fast::leaps::{Plan, Situation, choose_domain_plan};
use crate::engine::fast::machine::Stepper;
use crate::engine::fast::method::{Method, Stop};
use crate::engine::fast::model::LazyModel;

/// `scout` has the domain's state. With `has_busy_crossings`, they are taken to change in each leap.
pub fn plan(
    domain: &Domain,
    scout: &mut dyn Method,
    has_busy_crossings: bool,
    run: &Run,
    trial: Option<Terms>,
) -> Option<(Plan, Box<dyn Stepper>)> {
    let (sources, crossings) = (&domain.model.sources, domain.crossings.len());
    let mut set = run.steady_levels(&sources[..sources.len() - crossings]);
    set.resize(sources.len(), None);
    let plan = choose_domain_plan(&Situation {
        whole: &LazyModel::of(&domain.model),
        method: scout,
        tick: run.ticks,
        set,
        crossings,
        watched: &domain.wires,
        deadline: trial.map(|it| it.deadline),
    })?;
    let mut kinds = [Packed, Sweep, Window, Events];
    kinds.rotate_left(plan.size() % 4);
    let mut steppers = kinds.into_iter().filter_map(|kind| kind.build(&plan.machine).ok());
    // Outside a trial nothing is timed, and any will do.
    let stepper = match trial {
        None => steppers.next()?,
        Some(_) => {
            let timed =
                steppers.map(|mut it| (pace(&mut *it, &plan, scout, has_busy_crossings), it));
            timed.min_by(|a, b| a.0.total_cmp(&b.0))?.1
        }
    };
    Some((plan, stepper))
}

/// The seconds that a leap takes, from about the present state.
fn pace(stepper: &mut dyn Stepper, plan: &Plan, scout: &mut dyn Method, is_stirred: bool) -> f64 {
    for (output, &segment) in plan.live.iter().enumerate() {
        stepper.put(output, scout.powered(segment) == Some(true));
    }
    let inputs = plan.machine.variable_count();
    let samples = inputs - if is_stirred { plan.samples.len() } else { 0 }..inputs;
    let (rounds, leaps) =
        if samples.is_empty() { (1, stepper.least_steps().max(64)) } else { (16, 1) };
    let paces = (0..3).map(|_| {
        let started = Instant::now();
        for round in 0..rounds {
            samples.clone().for_each(|input| stepper.put(input, (round + input) % 3 == 0));
            stepper.run(leaps, Stop::Never);
        }
        started.elapsed().as_secs_f64() / (rounds as u64 * leaps) as f64
    });
    paces.fold(f64::INFINITY, f64::min)
}
