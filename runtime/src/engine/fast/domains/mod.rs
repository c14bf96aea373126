//! Domains: the circuit is [cut](cut) by its clocks, and each part leaps over its own clock's period.
//!
//! This is conservative discrete-event simulation, after Chandy and Misra. A domain logs the changes
//! in those of its coils that others read, and a leap takes what such a *crossing* was in each of its
//! ticks as an input. Only the few that a flip-flop catches are left after unrolling. Coils that are
//! [`offbeat`](mod@offbeat) get a further domain.
//!
//! # Example
//!
//! A flip-flop's clock rises in tick 2 of its leap. It reads a crossing in tick 1, and its output
//! changes in tick 3. The leap that starts with tick 100 is then *due* in tick 101: it needs the other
//! domains up to there, and until it has run, they may count on its output up to there.
//!
//! # Why it is exact
//!
//! - A domain has all that its coils read, but for the crossings. So given those, it is the circuit.
//! - No logged wire changes in a leap until after the tick in which that is due, or the plan is not
//!   taken. A domain that walks is due in its next tick. So every log is complete up to its domain's
//!   due tick, and the domain that is due first has all that it needs.
//! - When the run stops, every domain has made just the steps that were due before then. So the tick
//!   lies past the start of its last leap, and its walker finds that as it does for leaps.

mod border;
mod cut;
mod domain;
mod napping;
mod offbeat;
mod planning;
mod timeline;

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::autotuner::Terms;
use super::building::Run;
use super::method::{Method, Stop};
use super::model::{LazyModel, Model};
use super::ticks::Ticks;
use crate::Segment;
use crate::engine::{Unfit, Usage};
use crate::ones;
use border::{Border, Tap, Wire, singly};
use domain::Domain;
use offbeat::offbeat;

const MOST_GROUPS: usize = 8;
/// A run goes on in stretches of so many ticks, which bounds the logs.
const STRETCH: u64 = 1 << 14;

#[derive(Clone)]
pub struct Domains {
    model: Arc<Model>,
    domains: Vec<Domain>,
    borders: Vec<Border>,
    /// The next tick, and that in which the logs were last cut down.
    tick: u64,
    trimmed: u64,
    /// The walkers hold the state, and the borders are out of date.
    has_landed: bool,
    /// In rising order, each with its level in the last tick. The taps read those.
    watched: Vec<(Segment, bool)>,
    taps: Vec<Tap>,
}

impl Domains {
    pub fn new(model: &LazyModel, run: &Run, trial: Option<Terms>) -> Result<Self, Unfit> {
        let groups = cut::clock_groups(&model.circuit);
        if !(2..=MOST_GROUPS).contains(&groups.len()) {
            return Err(Unfit::OneClock);
        } else if !model.get().machine.tangles.is_empty() {
            return Err(Unfit::Tangle);
        }
        let mut this = Self::on_foot(model.get(), &groups, &[])?.loaded(run);
        let coils = this.plan_or_find_offbeat(run, trial);
        if !coils.is_empty() && trial.is_none_or(|it| !it.is_over()) {
            this = Self::on_foot(model.get(), &groups, &coils)?.loaded(run);
            (0..this.domains.len()).for_each(|index| _ = this.plan(index, run, trial));
        }
        this.domains.iter_mut().filter(|it| it.leaper.is_none()).for_each(Domain::walk_for_good);
        match this.domains.iter().any(|domain| domain.leaper.is_some()) {
            _ if trial.is_some_and(|it| it.is_over()) => Err(Unfit::OutOfTime),
            true => Ok(this),
            false => Err(Unfit::NoGain),
        }
    }

    fn loaded(mut self, run: &Run) -> Self {
        run.load(&mut self, run.ticks, &run.method.clone().coils());
        self.watch(&run.watched);
        self
    }

    /// Gives whether the domain with this `index` has got a plan.
    fn plan(&mut self, index: usize, run: &Run, trial: Option<Terms>) -> bool {
        let mut scout = self.domains[index].walker(run.ticks, &[]).clone();
        let planned = planning::plan(&self.domains, index, &mut scout, run, trial);
        planned.map(|(plan, stepper)| self.domains[index].adopt(plan, stepper)).is_some()
    }

    /// A list for each domain that has some, and no plan. Two may have a loop of relays in common.
    fn plan_or_find_offbeat(&mut self, run: &Run, trial: Option<Terms>) -> Vec<Vec<Segment>> {
        let (mut lists, mut taken) = (Vec::new(), FxHashSet::default());
        for index in 0..self.domains.len() {
            // Once it is sure to be cut again, a plan only shows that further coils may stay.
            let found = (!lists.is_empty()).then(|| offbeat(&self.domains[index]));
            if found.as_ref().is_none_or(|it| !it.is_empty()) && !self.plan(index, run, trial) {
                let mut coils = found.unwrap_or_else(|| offbeat(&self.domains[index]));
                coils.retain(|&coil| taken.insert(coil));
                lists.extend((!coils.is_empty()).then_some(coils));
            }
        }
        lists
    }

    /// With no plans yet.
    fn on_foot(
        model: &Arc<Model>,
        groups: &[Vec<Segment>],
        offbeat: &[Vec<Segment>],
    ) -> Result<Self, Unfit> {
        let pieces = cut::cut(model, groups, offbeat);
        let mut wires = vec![IndexSet::<Wire>::new(); pieces.len()];
        let pieces = pieces.into_iter().map(|piece| {
            let crossings = piece.crossings.iter();
            let crossings = crossings.map(|&(from, wire)| (from, wires[from].insert_full(wire).0));
            (piece.model, crossings.collect())
        });
        let domains =
            pieces.collect_vec().into_iter().zip(&wires).map(|((model, crossings), own)| {
                Domain::new(model, crossings, own.iter().copied().collect())
            });
        Ok(Self {
            model: model.clone(),
            domains: domains.try_collect()?,
            borders: vec![Border::default(); wires.len()],
            tick: 0,
            trimmed: 0,
            has_landed: true,
            watched: Vec::new(),
            taps: Vec::new(),
        })
    }

    /// The first domain that has `segment`.
    fn home(&self, segment: Segment) -> Option<usize> {
        self.domains.iter().position(|domain| domain.model.output(segment).is_some())
    }

    fn land(&mut self) -> &mut [Domain] {
        if !std::mem::replace(&mut self.has_landed, true) {
            self.domains.iter_mut().for_each(|domain| domain.land(self.tick, &self.borders));
        }
        &mut self.domains
    }

    /// Makes every step that is due before `end`. If it `is_watching`, that is brought forward to the
    /// first change in a watched segment. Gives whether there was one.
    fn advance(&mut self, mut end: u64, is_watching: bool) -> bool {
        let mut change = if is_watching { self.read_watched() } else { u64::MAX };
        loop {
            end = end.min(change);
            let (mut next, mut due) = (0, end);
            for (index, domain) in self.domains.iter().enumerate() {
                if domain.due < due {
                    (next, due) = (index, domain.due);
                }
            }
            if due == end {
                break;
            }
            // While the run may stop at any tick, none may get ahead.
            let all = (1 << self.domains.len()) - 1;
            let others = if is_watching { all ^ 1 << next } else { self.domains[next].waits_for };
            let limits = ones(others.into()).map(|it| self.domains[it].due.saturating_add(1));
            let limit = limits.fold(end, u64::min);
            self.domains[next].advance(
                limit,
                (!is_watching).then_some(end),
                &mut self.borders,
                next,
            );
            if is_watching {
                change = self.read_watched();
            }
        }
        self.tick = end;
        self.read_watched();
        if end - self.trimmed >= STRETCH {
            // A walker may have to go back over two leaps, and what the next one looks ahead.
            let periods =
                self.domains.iter().filter_map(|it| Some(it.leaper.as_ref()?.plan.period));
            let oldest = end.saturating_sub(3 * periods.max().unwrap_or(0));
            self.borders.iter_mut().for_each(|border| border.forget_before(oldest));
            self.trimmed = end;
        }
        is_watching && change == end
    }

    /// Brings their levels up to date, and gives the tick of the next change that is known.
    fn read_watched(&mut self) -> u64 {
        let changes = self.taps.iter_mut().map(|tap| {
            tap.read(&self.borders[tap.domain], self.tick, singly(|it, on| self.watched[it].1 = on))
        });
        changes.min().unwrap_or(u64::MAX)
    }

    /// The circuit's coils, from those that `of` gives for each walker.
    fn gather(&mut self, of: fn(&mut Ticks) -> FixedBitSet) -> FixedBitSet {
        let mut coils = FixedBitSet::with_capacity(self.model.machine.coils);
        for domain in &mut self.domains {
            let own = of(domain.walker(self.tick, &self.borders));
            let segments = own.ones().filter_map(|it| domain.model.circuit.coils.get(it));
            coils.extend(segments.filter_map(|&segment| self.model.output(segment)));
        }
        coils
    }
}

impl Method for Domains {
    fn seek(&mut self, tick: u64) {
        (self.tick, self.trimmed, self.has_landed) = (tick, tick, true);
        self.domains.iter_mut().for_each(|domain| domain.seek(tick));
    }

    fn set(&mut self, segment: Segment, source: bool) {
        self.land().iter_mut().for_each(|domain| domain.set(segment, source));
    }

    fn preset(&mut self, segment: Segment, powered: bool) {
        let tick = self.tick;
        self.land().iter_mut().for_each(|it| it.walker(tick, &[]).preset(segment, powered));
    }

    fn watch(&mut self, segments: &[Segment]) {
        let watched = segments.iter().copied().filter(|&it| self.model.output(it).is_some());
        let watched = watched.sorted_unstable().dedup().collect_vec();
        if watched.iter().eq(self.watched.iter().map(|(segment, _)| segment)) {
            return;
        }
        self.land();
        let homes = watched.iter().enumerate().into_group_map_by(|it| self.home(*it.1));
        self.taps.clear();
        for (index, domain) in self.domains.iter_mut().enumerate() {
            domain.wires.truncate(domain.exports.len());
            let Some(own) = homes.get(&Some(index)) else { continue };
            self.taps.push(Tap::new(index, (domain.wires.len()..).zip(own.iter().map(|it| it.0))));
            domain.wires.extend(own.iter().map(|it| it.1));
        }
        self.watched = watched.into_iter().map(|segment| (segment, false)).collect();
    }

    fn run(&mut self, ticks: u64, stop: Stop) -> Option<u64> {
        if std::mem::take(&mut self.has_landed) {
            self.domains
                .iter_mut()
                .zip(&mut self.borders)
                .for_each(|(it, border)| it.restart(border));
        }
        let (start, end) = (self.tick, self.tick + ticks);
        let is_watching = stop == Stop::AtChange && !self.watched.is_empty();
        // Settling is a matter of every coil in every tick, which only the walkers show.
        let stretch = if stop == Stop::WhenSettled { 1 } else { STRETCH };
        while self.tick < end {
            if self.advance(end.min(self.tick.saturating_add(stretch)), is_watching)
                || stop == Stop::WhenSettled && self.coils() == self.earlier_coils()
            {
                return Some(self.tick - start);
            }
        }
        None
    }

    fn least_ticks(&self) -> u64 {
        let leapers = self.domains.iter().filter_map(|domain| domain.leaper.as_ref());
        leapers.map(|it| it.stepper.least_steps() * it.plan.period).max().unwrap_or(1)
    }

    fn is_stale(&self) -> bool {
        self.domains.iter().any(|domain| domain.is_stale)
    }

    /// Those of the domain that has leapt the fewest, of all that have a plan.
    fn count_leapt(&self, usage: &mut Usage) {
        let plans = self.domains.iter().filter_map(|it| Some((it, &it.leaper.as_ref()?.plan)));
        let leapt = plans.clone().map(|(domain, _)| domain.leapt(self.tick)).min().unwrap_or(0);
        usage.leapt += leapt;
        usage.inferred += if { plans }.any(|(_, plan)| plan.memories.size > 0) { leapt } else { 0 };
    }

    fn powered(&mut self, segment: Segment) -> Option<bool> {
        match self.watched.binary_search_by_key(&segment, |it| it.0) {
            Ok(index) if !self.has_landed => Some(self.watched[index].1),
            _ => {
                let home = self.home(segment)?;
                self.domains[home].walker(self.tick, &self.borders).powered(segment)
            }
        }
    }

    fn coils(&mut self) -> FixedBitSet {
        self.gather(Ticks::coils)
    }

    fn earlier_coils(&mut self) -> FixedBitSet {
        self.gather(Ticks::earlier_coils)
    }
}
