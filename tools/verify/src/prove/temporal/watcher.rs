//! Holding a running circuit to a monitor.
//!
//! It keeps the times at which things changed, so it costs nothing in a tick in which no wire of a
//! claim moves, however far back the claim looks.

use std::collections::VecDeque;

use relayc_runtime::lasting::{Pace, Stop, Stopped};
use relayc_runtime::logic::Gate;
use relayc_runtime::{Engine, Netlist, Segment, Switches, Wire};
use relayc_syntax::ast::ClaimKind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::monitor::{Case, Check, Monitor, Tap};
use crate::safety::Stimulus;

pub struct Watcher<'a> {
    pub engine: Box<dyn Engine>,
    monitor: &'a Monitor,
    netlist: &'a Netlist,
    switches: Switches,
    set: FxHashSet<Wire>,
    /// Of each gate, when it was last looked at.
    values: Vec<bool>,
    /// The gates that are segments.
    taps: FxHashMap<Segment, usize>,
    /// For each gate that looks back, the ticks in which it is to change.
    changes: FxHashMap<usize, VecDeque<u64>>,
    /// For the same, what the term was that it looks at.
    seen: Vec<bool>,
    /// The next tick that must be looked at, even if no wire changes.
    due: u64,
    /// The first tick after the last preset. What came before tells nothing of what follows.
    since: Option<u64>,
    /// The index of the check to be reached, where that is what is watched for.
    sought: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Breach<'a> {
    pub check: &'a Check,
    pub case: &'a Case,
    pub tick: u64,
    /// It came and went while relays were moving, on the way to that tick.
    pub is_passing: bool,
}

impl<'a> Watcher<'a> {
    /// `engine` stands before tick 0.
    pub fn new(monitor: &'a Monitor, netlist: &'a Netlist, mut engine: Box<dyn Engine>) -> Self {
        engine.watch(&monitor.segments());
        engine.take_steps();
        let (mut taps, mut seen) = (FxHashMap::default(), vec![false; monitor.gates.len()]);
        for (index, gate) in monitor.gates.iter().enumerate() {
            match gate.variable() {
                Some(Tap::Powered(segment)) => _ = taps.insert(segment, index),
                Some(Tap::Past(..)) => seen[index] = monitor.before[index],
                _ => {}
            }
        }
        let (switches, set, changes, due, since, sought) = Default::default();
        let values = monitor.before.clone();
        Self {
            engine,
            monitor,
            netlist,
            switches,
            set,
            values,
            taps,
            changes,
            seen,
            due,
            since,
            sought,
        }
    }

    /// Makes it watch for just one check, and for the top chip's assumptions. To reach what should be
    /// reachable then counts as a breach.
    #[must_use]
    pub fn seeking(self, check: usize) -> Self {
        Self { sought: Some(check), ..self }
    }

    pub fn set(&mut self, wire: Wire, on: bool) {
        _ = if on { self.set.insert(wire) } else { self.set.remove(&wire) };
        if let Some(segment) = self.switches.set(self.netlist, wire, on) {
            self.engine.set(segment, on);
        }
        self.due = self.engine.ticks();
    }

    pub fn preset(&mut self, segment: Segment, powered: bool) {
        self.engine.preset(segment, powered);
        if let Some(&tap) = self.taps.get(&segment) {
            self.values[tap] = self.engine.powered(segment);
        }
        (self.due, self.since) = (self.engine.ticks(), Some(self.engine.ticks()));
    }

    /// Runs until so many `ticks` have run in all, or to the first breach or hazard.
    pub fn run_to(&mut self, ticks: u64, pace: &mut Pace) -> Result<Option<Breach<'a>>, Stopped> {
        while self.engine.ticks() < ticks {
            let span = ticks.min(self.due.saturating_add(1)) - self.engine.ticks();
            let ran = pace.run(self.engine.as_mut(), span, Stop::AtChange);
            if ran == Err(Stopped::Interrupted) {
                return Err(Stopped::Interrupted);
            } else if let Some(breach) = self.look() {
                return Ok(Some(breach));
            }
            ran?;
        }
        Ok(None)
    }

    /// The first breach in a run from power-on.
    pub fn play(&mut self, stimulus: &Stimulus) -> Option<Breach<'a>> {
        stimulus.0.iter().zip(1..).find_map(|(wires, ticks)| {
            Vec::from_iter(self.set.iter().copied()).into_iter().for_each(|it| self.set(it, false));
            wires.iter().for_each(|&wire| self.set(wire, true));
            self.run_to(ticks, &mut Pace::default()).ok()?
        })
    }

    /// At the last tick, and at the steps that led to it.
    fn look(&mut self) -> Option<Breach<'a>> {
        let (tick, mut passing) = (self.engine.ticks() - 1, None);
        for changes in self.engine.take_steps().chunk_by(|a, b| a.step == b.step) {
            for change in changes {
                self.taps
                    .get(&change.segment)
                    .into_iter()
                    .for_each(|&it| self.values[it] = change.powered);
            }
            for (index, gate) in self.monitor.gates.iter().enumerate() {
                self.values[index] =
                    gate.evaluate(|it| self.values[it]).unwrap_or(self.values[index]);
            }
            passing = passing.or(self.breach(tick, true));
        }
        self.due = u64::MAX;
        for (index, &gate) in self.monitor.gates.iter().enumerate() {
            self.values[index] = self.value(index, gate, tick);
        }
        let lasting = self.breach(tick, false);
        passing
            .filter(|it| lasting.is_none_or(|lasting| !std::ptr::eq(it.check, lasting.check)))
            .or(lasting)
    }

    fn value(&mut self, index: usize, gate: Gate<Tap>, tick: u64) -> bool {
        let (term, delay, is_held) = match gate.variable() {
            None => return gate.evaluate(|it| self.values[it]).unwrap_or(false),
            Some(Tap::Powered(segment)) => return self.engine.powered(segment),
            Some(Tap::Driven(wire)) => return self.set.contains(&wire),
            Some(Tap::Past(term, ticks)) => (term, ticks, false),
            Some(Tap::Held(term, ticks)) => (term, ticks - 1, true),
        };
        let (now, changes) = (term.among(&self.values), self.changes.entry(index).or_default());
        let has_changed = std::mem::replace(&mut self.seen[index], now) != now;
        if is_held && !now {
            changes.clear();
            return false;
        }
        changes.extend(has_changed.then(|| tick.saturating_add(delay)));
        let flips = changes.pop_front_if(|due| *due == tick).is_some();
        self.due = changes.front().map_or(self.due, |&due| due.min(self.due));
        self.values[index] != flips
    }

    fn breach(&mut self, tick: u64, is_passing: bool) -> Option<Breach<'a>> {
        for (index, check) in self.monitor.checks.iter().enumerate() {
            let is_reachable = check.kind == ClaimKind::Reachable;
            if !self.sought.map_or(!is_reachable, |it| it == index || check.is_assumed()) {
                continue;
            }
            for case in check.cases.iter().filter(|it| it.is_of_the_present || !is_passing) {
                let first = self.since.map_or(0, |since| since.saturating_add(case.reach));
                if tick < first {
                    self.due = self.due.min(first);
                } else if case.holds.among(&self.values) == is_reachable {
                    return Some(Breach { check, case, tick, is_passing });
                }
            }
        }
        None
    }
}
