//! Giving a domain its plan, and the stepper that runs it quickest.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::cut::restrict;
use super::domain::Domain;
use crate::Segment;
use crate::engine::clock_period;
use crate::engine::fast::autotuner::Terms;
use crate::engine::fast::building::Run;
use crate::engine::fast::kind::StepperKind::{Events, Packed, Sweep, Window};
use crate::engine::fast::leaps::{Plan, Situation, choose_domain_plan};
use crate::engine::fast::machine::Stepper;
use crate::engine::fast::memories::Memories;
use crate::engine::fast::method::{Method, Stop};
use crate::engine::fast::model::{LazyModel, Model};
use crate::time::Instant;

/// A clock with so many times a domain's period seldom changes its crossings.
const SELDOM: u64 = 64;

/// For the domain with this `index`, whose state the `scout` has.
pub fn plan(
    domains: &[Domain],
    index: usize,
    scout: &mut dyn Method,
    run: &Run,
    trial: Option<Terms>,
) -> Option<(Plan, Box<dyn Stepper>)> {
    let domain = &domains[index];
    let (sources, crossings) = (&domain.model.sources, domain.crossings.len());
    let mut set = run.steady_levels(&sources[..sources.len() - crossings]);
    set.resize(sources.len(), None);
    // Their flags then lie in the order in which they are logged, and are read as one word.
    let (soon, late): (Vec<_>, Vec<_>) = domain.border().into_iter().partition(|it| it.is_early);
    let watched = soon.iter().chain(&late).map(|wire| wire.segment).collect_vec();
    let early = &watched[..soon.len()];
    let situation = Situation {
        whole: &LazyModel::of(&domain.model),
        method: scout,
        tick: run.ticks,
        set,
        crossings,
        watched: &watched,
        deadline: trial.map(|it| it.deadline),
    };
    let plan = with_memories(domains, index, &watched, run)
        .and_then(|(model, memories)| choose_domain_plan(&model, memories, &situation, early))
        .or_else(|| choose_domain_plan(&domain.model, Memories::default(), &situation, early))
        .or_else(|| {
            // A latch that is open as a leap starts may change in its first tick. The leap before has
            // to log that, which it can with the walker's outputs, though it is larger.
            early.first()?;
            let whole = &LazyModel::of(&domain.walked);
            let situation = Situation { whole, watched: &domain.wires, ..situation };
            choose_domain_plan(&domain.walked, Memories::default(), &situation, &[])
        })?;
    let period = |domain: usize| clock_period(&domains[domain].model.circuit);
    let has_busy_crossings = domain.crossings.iter().any(|it| period(it.0) / SELDOM < plan.period);
    let mut kinds = [Packed, Sweep, Window, Events];
    kinds.rotate_left(plan.size() % 4);
    let steppers = kinds.into_iter().filter_map(|kind| kind.build(&plan.machine).ok());
    // Outside a trial the time must not count, and any will do.
    let steppers = steppers.take(if trial.is_some() { kinds.len() } else { 1 });
    let timed = steppers.map(|mut it| (pace(&mut *it, &plan, scout, has_busy_crossings), it));
    let (_, stepper) = timed.min_by(|a, b| a.0.total_cmp(&b.0))?;
    Some((plan, stepper))
}

/// The domain with ports in place of the memories that it alone has, and addresses.
fn with_memories(
    domains: &[Domain],
    index: usize,
    wires: &[Segment],
    run: &Run,
) -> Option<(Model, Memories)> {
    let (domain, circuit) = (&domains[index], &run.circuit);
    let set = |segments: &[Segment]| FixedBitSet::from_iter(segments.iter().map(|it| it.index()));
    let clocks = circuit.clocks.iter().map(|clock| clock.output.index());
    let (inputs, wires) = (&run.inputs | &clocks.collect(), set(wires));
    let others = domains.iter().enumerate().filter(|it| it.0 != index);
    let pinned = others.fold(&inputs | &wires, |all, (_, it)| &all | &set(&it.model.outputs));
    let (memories, rest) = Memories::infer(circuit, pinned)?;
    let rest = Model::new(&Arc::new(rest), &inputs, &wires);
    let is_own = |it: &Segment| it.0 >= circuit.segment_count || domain.model.output(*it).is_some();
    let addresses = memories.ports().flat_map(|port| port.address.clone());
    addresses.chain(memories.selectors()).all(|it| is_own(&it)).then_some(())?;
    let crossings = domain.crossings.iter().map(|&(from, wire)| domains[from].exports[wire]);
    let members = rest.outputs.iter().positions(is_own).collect_vec();
    let model = restrict(&rest, &members, domain.model.sources.clone(), &crossings.collect_vec())?;
    Some((model, memories))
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
