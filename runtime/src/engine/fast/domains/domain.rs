//! One clock's part of the circuit, which leaps where it has a plan, and else walks tick by tick.

use std::sync::Arc;

use itertools::Itertools;

use super::border::{Border, Span, Tap, Wire, spans};
use super::cut::with_wires;
use super::napping::Napping;
use super::timeline::Timeline;
use crate::Segment;
use crate::engine::Unfit;
use crate::engine::fast::kind::StepperKind;
use crate::engine::fast::leaps::{Plan, Refusal};
use crate::engine::fast::machine::Stepper;
use crate::engine::fast::method::{Method, Stop};
use crate::engine::fast::model::Model;
use crate::engine::fast::ticks::Ticks;

#[derive(Clone)]
pub struct Domain {
    pub model: Arc<Model>,
    /// For each of the model's last sources: the domain that it comes from, and its wire there.
    pub crossings: Vec<(usize, usize)>,
    /// A bit for each of those domains.
    pub waits_for: u32,
    /// The walker's model, which also has an output for each early wire.
    pub walked: Arc<Model>,
    /// What other domains read.
    pub exports: Vec<Wire>,
    /// The walker's outputs for the wires on its border: the exports, and then those that are watched.
    pub wires: Vec<Segment>,
    /// Those, named by their places there.
    spans: Vec<Span>,
    /// Its next step needs the other borders up to this tick, and its own is complete up to there.
    pub due: u64,
    /// The first tick of that step.
    tick: u64,
    walker: Ticks,
    walker_taps: Vec<Tap>,
    walker_tick: u64,
    pub leaper: Option<Leaper>,
    is_leaping: bool,
    /// It does not take off before this tick.
    calm_from: u64,
    /// Whether each source is set.
    set: Vec<bool>,
    /// How many ticks the walker has been spared since the last seek.
    skipped: u64,
    pub is_stale: bool,
}

#[derive(Clone)]
pub struct Leaper {
    pub plan: Arc<Plan>,
    pub stepper: Box<dyn Stepper>,
    lookahead: u64,
    /// Each with the tick of the leap in which it is read.
    taps: Vec<(u64, Tap)>,
    /// `None` if the plan does not show one of the wires.
    timeline: Option<Timeline>,
}

impl Domain {
    pub fn new(
        model: Model,
        crossings: Vec<(usize, usize)>,
        exports: Vec<Wire>,
    ) -> Result<Self, Unfit> {
        let (model, first) =
            (Arc::new(model), |model: &Model| model.sources.len() - crossings.len());
        let names = crossings.iter().zip(first(&model)..);
        let names = names.map(|(&(domain, wire), source)| (domain, (wire, source)));
        let taps = names.into_group_map().into_iter().map(|(domain, it)| Tap::new(domain, it));
        let (walked, wires) = with_wires(&model, &exports);
        Ok(Self {
            walker: Ticks::new(&walked, StepperKind::Events.build(&walked.machine)?),
            walker_taps: taps.collect(),
            set: vec![false; model.sources.len()],
            waits_for: crossings.iter().fold(0, |bits, &(domain, _)| bits | 1 << domain),
            model,
            walked,
            crossings,
            exports,
            wires,
            spans: Vec::new(),
            due: 0,
            tick: 0,
            walker_tick: 0,
            leaper: None,
            is_leaping: false,
            calm_from: 0,
            skipped: 0,
            is_stale: false,
        })
    }

    pub fn adopt(&mut self, plan: Plan, mut stepper: Box<dyn Stepper>) {
        let first_crossing = self.model.sources.len() - self.crossings.len();
        let inputs = plan.machine.outputs.len() + self.model.sources.len()..;
        let names = plan.samples.iter().zip(inputs).map(|(&(tick, source), input)| {
            let (domain, wire) = self.crossings[source - first_crossing];
            ((tick, domain), (wire, input))
        });
        let taps = names.into_group_map().into_iter();
        let taps = taps.map(|((tick, domain), names)| (tick, Tap::new(domain, names))).collect();
        stepper.watch(&[plan.alarm()]);
        let (lookahead, plan) = (plan.lookahead(), Arc::new(plan));
        self.leaper = Some(Leaper { plan, stepper, lookahead, taps, timeline: None });
    }

    /// Gives it the walker that suits a domain with no plan, which then has to be loaded.
    pub fn walk_for_good(&mut self) {
        if let Some(stepper) = Napping::new(&self.walked.machine) {
            self.walker = Ticks::new(&self.walked, Box::new(stepper));
        }
    }

    /// All the wires on its border.
    pub fn border(&self) -> Vec<Wire> {
        let watched = self.wires[self.exports.len()..].iter();
        let watched = watched.map(|&segment| Wire { segment, is_early: false });
        self.exports.iter().copied().chain(watched).collect()
    }

    pub fn seek(&mut self, tick: u64) {
        (self.due, self.tick, self.walker_tick) = (tick, tick, tick);
        (self.is_leaping, self.skipped) = (false, 0);
        self.calm_from = self.leaper.as_ref().map_or(0, |it| it.plan.ready(tick));
        self.walker.seek(tick);
    }

    /// The walker, brought to `tick`. The last step must have been due before it, and the next not.
    pub fn walker(&mut self, tick: u64, borders: &[Border]) -> &mut Ticks {
        if let Some(Leaper { plan, stepper, .. }) = self.leaper.as_ref().filter(|_| self.is_leaping)
            && let Some(start) = self.tick.checked_sub(2 * plan.period)
            && start > self.walker_tick
        {
            plan.rewind(stepper.as_ref(), &mut self.walker, start);
            self.skipped += start - std::mem::replace(&mut self.walker_tick, start);
        }
        while self.walker_tick < tick {
            self.walk(tick, borders, Stop::Never);
        }
        &mut self.walker
    }

    /// Leaves the state with the walker, for a change from outside.
    pub fn land(&mut self, tick: u64, borders: &[Border]) {
        self.walker(tick, borders);
        (self.due, self.tick, self.is_leaping) = (tick, tick, false);
        self.calm_from = self.calm_from.max(tick.saturating_add(1));
    }

    /// It must have landed.
    pub fn set(&mut self, segment: Segment, source: bool) {
        self.walker.set(segment, source);
        self.model.source(segment).inspect(|&index| self.set[index] = source);
    }

    /// Starts its border afresh, after a landing.
    pub fn restart(&mut self, border: &mut Border) {
        let wires = self.border();
        // A preset leaves the early wires out of date.
        if wires.iter().any(|wire| wire.is_early) {
            let mut scout = self.walker.clone();
            scout.run(1, Stop::Never);
            for (wire, &output) in wires.iter().zip(&self.wires).filter(|it| it.0.is_early) {
                self.walker.preset(output, scout.powered(wire.segment) == Some(true));
            }
        }
        self.walker.watch(&self.wires);
        self.spans = spans((0..wires.len()).map(|wire| (wire, wire)));
        border.restart(&Vec::from_iter(
            self.wires.iter().map(|&it| self.walker.powered(it) == Some(true)),
        ));
        if let Some(Leaper { plan, timeline, .. }) = &mut self.leaper {
            *timeline = Timeline::new(plan, &wires, &self.wires);
            self.is_stale |= timeline.is_none();
        }
    }

    pub fn leapt(&self, tick: u64) -> u64 {
        self.skipped + tick.saturating_sub(self.walker_tick)
    }

    /// Makes some steps that are due before `limit`. Unless the run is sure to go on to an `end`, it
    /// makes none after one in which a wire changes. Its border is that with the number `own`.
    #[inline]
    pub fn advance(&mut self, limit: u64, end: Option<u64>, borders: &mut [Border], own: usize) {
        let Some(Leaper { plan, stepper, lookahead, taps, timeline: Some(timeline) }) =
            self.leaper.as_mut().filter(|_| self.is_leaping)
        else {
            return self.advance_on_foot(limit, end.is_none(), borders, own);
        };
        let period = plan.period;
        let stop = if timeline.is_empty() { Stop::Never } else { Stop::AtChange };
        // The walker starts from before the last two leaps, so no others have to be remembered.
        let last_two = end.map_or(0, |end| end.saturating_sub(2 * period));
        let is_far = self.due < last_two;
        let limit = if is_far { limit.min(last_two) } else { limit };
        while self.due < limit {
            let mut steady = limit - self.due;
            for (offset, tap) in taps.iter_mut() {
                let tick = self.tick + *offset;
                let put = |input, new, levels| stepper.put_word(input, new, levels);
                steady = steady.min(tap.read(&borders[tap.domain], tick, put) - tick);
            }
            let mut leaps = if steady <= period { 1 } else { steady.div_ceil(period) };
            while leaps > 0 {
                let stopped_after =
                    if is_far { stepper.run_on(leaps, stop) } else { stepper.run(leaps, stop) };
                let ran = stopped_after.unwrap_or(leaps);
                (self.tick, leaps) = (self.tick + period * ran, leaps - ran);
                self.due = self.tick + *lookahead;
                if stopped_after.is_some() {
                    timeline.log(stepper.as_ref(), self.tick - period, &mut borders[own]);
                    if end.is_none() {
                        return;
                    }
                }
            }
        }
    }

    #[inline(never)]
    fn advance_on_foot(
        &mut self,
        mut limit: u64,
        may_stop: bool,
        borders: &mut [Border],
        own: usize,
    ) {
        if let Some(Leaper { plan, stepper, lookahead, timeline: Some(_), .. }) = &mut self.leaper
            && self.tick < u64::MAX / 2
        {
            limit = limit.min(plan.next_start(self.calm_from.max(self.tick)));
            if limit == self.tick {
                match plan.take_off(&mut self.walker, stepper.as_mut(), &self.set) {
                    Ok(()) => (self.is_leaping, self.due) = (true, self.tick + *lookahead),
                    Err(refusal) => {
                        self.is_stale |= matches!(refusal, Refusal::Stale);
                        self.calm_from = plan.retry(self.tick, &refusal);
                    }
                }
                return;
            }
        }
        while self.walker_tick < limit {
            if self.walk(limit, borders, Stop::AtChange) {
                for span in &self.spans {
                    let levels = self.walker.word(&self.wires[span.name..][..span.count]);
                    borders[own].note(self.walker_tick, span, levels.expect("it has its wires"));
                }
                limit = if may_stop { 0 } else { limit };
            }
        }
        (self.tick, self.due) = (self.walker_tick, self.walker_tick);
    }

    /// Runs the walker towards `end` for as long as no crossing changes, and gives whether it stopped.
    #[inline]
    fn walk(&mut self, mut end: u64, borders: &[Border], stop: Stop) -> bool {
        for tap in &mut self.walker_taps {
            let set = |source, new, levels| self.walker.set_word(source, new, levels);
            end = end.min(tap.read(&borders[tap.domain], self.walker_tick, set));
        }
        let stopped_after = self.walker.run(end - self.walker_tick, stop);
        self.walker_tick = stopped_after.map_or(end, |ticks| self.walker_tick + ticks);
        stopped_after.is_some()
    }
}
