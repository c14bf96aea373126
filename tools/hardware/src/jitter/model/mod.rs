//! The machine as built, under every choice of times, as a [`System`] whose step is a step of a tick.

mod contacts;
mod gates;
mod mechanisms;

use std::collections::BTreeMap;
use std::sync::Arc;

use relayc_runtime::logic::{Logic, Term, TooTangled, Variable};
use relayc_runtime::{Circuit, Mechanism, Netlist, Segment, SignalKind, Wire};
use relayc_verify::safety::{Stimulus, System, Ticking, Trace};
use relayc_verify::sat;
use rustc_hash::{FxHashMap, FxHashSet};

use super::armatures::Layout;
use super::{Delays, Jittered, Rig, STEPS};
use contacts::{Past, Time};
use gates::{Counter, all, delayed, feed, latch, sampled};

/// How closely a model follows the machine.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fit {
    Exact,
    /// It has every run of the machine, and others too, but needs no latches for times or for long
    /// waits. What it can never do, the machine cannot.
    Loose,
}

/// A machine within a system, from power-on, with each `in` and `inout` port free in every tick.
pub struct Stepping {
    /// Whether each wire of those ports is set. It changes only in the step of a tick.
    pub driven: BTreeMap<Wire, Term>,
    /// The wanted segments, and those that move a contact.
    pub powered: FxHashMap<Segment, Term>,
    pub is_tick: Term,
    /// As [`Stepper::has_settled`](super::Stepper::has_settled) is after the step.
    pub is_quiet: Term,
    rig: Arc<Rig>,
    /// The variable that each wire of `driven` takes in the step of a tick.
    choices: BTreeMap<Wire, Term>,
    /// To pull in and to drop out, for each moving part.
    times: Vec<[Time; 2]>,
}

impl Stepping {
    /// `rig` is made from `netlist`.
    pub fn new(
        system: &mut System,
        machine: (&Netlist, &Arc<Rig>),
        spread: u8,
        wanted: &[Segment],
    ) -> Result<Self, TooTangled> {
        Self::fitted(system, machine, (spread, Fit::Exact), wanted)
    }

    pub(super) fn fitted(
        system: &mut System,
        (netlist, rig): (&Netlist, &Arc<Rig>),
        (spread, fit): (u8, Fit),
        wanted: &[Segment],
    ) -> Result<Self, TooTangled> {
        let (layout, circuit) = (&*rig.layout, &*rig.layout.circuit);
        let ends_tick = phase(system);
        let is_tick = delayed(system, ends_tick, true);
        let ports = netlist.top_chip().ports().filter(|(_, port)| port.kind != SignalKind::Out);
        let wires = ports.flat_map(|(_, port)| port.wires.iter());
        let choices = BTreeMap::from_iter(wires.map(|it| (it, sat::variable(&mut system.graph))));
        let driven = choices.iter().map(|(&wire, &it)| (wire, sampled(system, it, is_tick, false)));
        let driven = BTreeMap::from_iter(driven);
        let inputs = Vec::from_iter(driven.keys().map(|&wire| netlist.segment(wire)));
        let mut sources = FxHashMap::<Segment, Term>::default();
        let clocks = clocks(system, circuit, ends_tick);
        for (segment, is_source) in inputs.iter().zip(driven.values()).chain(&clocks) {
            let any = sources.entry(*segment).or_default();
            *any = system.graph.or(*any, *is_source);
        }

        let presets = FxHashSet::from_iter(circuit.presets.iter().chain([&Segment::POWER]));
        let (mut times, mut pulled) = (Vec::new(), Vec::new());
        let mut pasts = FxHashMap::default();
        for (index, mover) in layout.movers.iter().enumerate() {
            let start = presets.contains(mover);
            let (last, past) = &*pasts.entry(mover).or_insert_with(|| {
                let last = latch(system, Some(start));
                (last, Past::new(system, last, start))
            });
            pulled.extend(if let Some(&makes_first) = layout.makes_first.get(index) {
                let mut pulled = if fit == Fit::Exact {
                    times.push([(); 2].map(|()| Time::chosen(system, spread)));
                    past.pulled(&mut system.graph, &times[index])
                } else {
                    past.loosely_pulled(&mut system.graph, spread)
                };
                pulled.rotate_left(makes_first.into());
                pulled
            } else if index < layout.first_external {
                [past.ideal(); 2]
            } else {
                [sampled(system, *last, is_tick, start); 2]
            });
        }

        let coils = circuit.mechanisms.iter().flat_map(Mechanism::coils);
        let wanted = Vec::from_iter(coils.chain([wanted, &layout.movers].concat()));
        let logic = Logic::new(&network(layout), &inputs, &wanted)?;
        let copies = system.graph.copy(&logic.gates, |_, variable| match variable {
            Variable::Coil(side) => pulled[(side.0 - circuit.segment_count) as usize],
            Variable::Source(segment) => sources[&segment],
            Variable::Member => unreachable!("the logic has no tangles"),
        });
        let levels = logic.outputs.iter().map(|it| it.among(&copies));
        let mut powered = FxHashMap::from_iter(wanted.into_iter().zip(levels));
        let mut at_rest = Vec::new();
        for mechanism in &circuit.mechanisms {
            let start = presets.contains(&mechanism.armature());
            at_rest.push(!mechanisms::follow(system, (mechanism, start), fit, &mut powered));
        }
        for (index, mover) in layout.movers.iter().enumerate() {
            let ((last, past), drive) = (&pasts[mover], powered[mover]);
            feed(system, *last, drive);
            at_rest.push(match index < layout.first_external {
                true => past.is_steady(&mut system.graph, drive),
                false => !is_unread(system, [*last, drive], is_tick),
            });
        }
        let is_quiet = all(&mut system.graph, at_rest);
        Ok(Self { driven, powered, is_tick, is_quiet, rig: rig.clone(), choices, times })
    }

    /// As a monitor reads it.
    pub fn ticking(&self) -> Ticking {
        Ticking {
            driven: self.driven.clone(),
            powered: self.powered.clone(),
            is_tick: self.is_tick,
        }
    }

    /// The run with these times and inputs, up to the step of the last tick.
    pub(super) fn trace(&self, jittered: &Jittered, stimulus: &Stimulus) -> Trace {
        let steps = stimulus.0.iter().flat_map(|wires| {
            std::iter::repeat_n(wires.iter().map(|it| self.choices[it]).collect(), STEPS.into())
        });
        let mut trace = Trace(steps.collect());
        trace.0.truncate(trace.0.len() + 1 - usize::from(STEPS));
        for ([pull_in, drop_out], it) in self.times.iter().zip(jittered.delays.iter().flatten()) {
            trace.0[0].extend(pull_in.choices(it.pull_in).chain(drop_out.choices(it.drop_out)));
        }
        trace
    }

    /// The times that `trace` chooses.
    pub fn jittered(&self, system: &System, trace: &Trace) -> Jittered {
        let values = system.run(trace).next().expect("a trace has a step");
        let delays = self.times.iter().map(|times| {
            let [pull_in, drop_out] = times.each_ref().map(|it| it.among(&values));
            Some(Delays { pull_in, drop_out })
        });
        Jittered { rig: self.rig.clone(), delays: delays.collect() }
    }

    /// The inputs of each tick whose step `trace` has. If it ends on the way to another, they stay.
    pub fn stimulus(&self, system: &System, trace: &Trace) -> Stimulus {
        let ticks = system.run(trace).filter(|values| self.is_tick.among(values));
        let set = |values: Vec<bool>| {
            self.driven.iter().filter(|it| it.1.among(&values)).map(|it| *it.0).collect()
        };
        let mut ticks = Vec::from_iter(ticks.map(set));
        if trace.0.len() % usize::from(STEPS) != 1 {
            ticks.extend(ticks.last().cloned());
        }
        Stimulus(ticks)
    }
}

/// Whether the next step is that of a tick.
fn phase(system: &mut System) -> Term {
    let last = u64::from(STEPS) - 1;
    let step = Counter::new(system, 0, last);
    step.count(system, Term::TRUE, Term::FALSE);
    step.is_at_least(&mut system.graph, last)
}

/// Whether each clock is high. Those of one period share a counter.
fn clocks(system: &mut System, circuit: &Circuit, ends_tick: Term) -> FxHashMap<Segment, Term> {
    let mut phases = FxHashMap::default();
    let mut levels = FxHashMap::<Segment, Term>::default();
    for clock in &circuit.clocks {
        let last = clock.pattern.period() - 1;
        let phase = phases.entry(last).or_insert_with(|| {
            let phase = Counter::new(system, 0, last);
            let is_last = phase.is_at_least(&mut system.graph, last);
            let restarts = system.graph.and(ends_tick, is_last);
            phase.count(system, ends_tick, restarts);
            phase
        });
        let (graph, mut start, mut is_high) = (&mut system.graph, 0, Term::FALSE);
        for (high, length) in clock.pattern.runs() {
            let has_begun = phase.is_at_least(graph, start);
            is_high = graph.mux(has_begun, high.into(), is_high);
            start += length;
        }
        let any = levels.entry(clock.output).or_default();
        *any = graph.or(*any, is_high);
    }
    levels
}

/// The wiring alone, with a coil of its own after the last segment for each side of each armature.
fn network(layout: &Layout) -> Circuit {
    let mut network = Circuit { mechanisms: Vec::new(), ..(*layout.circuit).clone() };
    for side in layout.contacts.keys() {
        let coil = network.add_segment();
        layout.contacts[side].iter().for_each(|&it| network.contacts[it as usize].coil = coil);
    }
    network
}

/// Whether a drive has changed since an external chip last read it.
fn is_unread(system: &mut System, [last, drive]: [Term; 2], is_tick: Term) -> Term {
    let before = latch(system, Some(false));
    let (changes, stays) = (system.graph.xor(last, drive), system.graph.and(before, !is_tick));
    let now = system.graph.or(changes, stays);
    feed(system, before, now);
    now
}
