//! A run told by the changes that its end rests on.
//!
//! Going back from the goal, a gate is explained by as few operands as decide it, and a latch by the
//! step before. A wire that explains something is in turn explained where it last changed.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use relayc_runtime::logic::{Gate, Term};
use relayc_runtime::{Netlist, Segment};
use rustc_hash::FxHashSet;

use crate::Names;
use crate::prove::test_text::changed_inputs;
use crate::safety::{Stimulus, System, Ticking, Trace};

/// The values of all gates in all steps are kept. With more, only the inputs are told.
const MOST_VALUES: usize = 1 << 30;
const MOST_NAMES: usize = 8;
const FIRST_LINES: usize = 15;
const LAST_LINES: usize = 45;

/// A segment changes in a tick, or on the way to it.
#[derive(Clone, Copy, Debug)]
pub struct Event {
    tick: usize,
    segment: Segment,
    is_on: bool,
}

/// In order. `goal` is true in the last step of `trace`.
pub fn events(
    netlist: &Netlist,
    system: &System,
    ticking: &Ticking,
    trace: &Trace,
    goal: Term,
) -> Vec<Event> {
    let gates = system.graph.gates();
    if gates.len().saturating_mul(trace.0.len()) > MOST_VALUES {
        return Vec::new();
    }
    let steps = Vec::from_iter(
        system.run(trace).map(|it| it.into_iter().positions(|on| on).collect::<FixedBitSet>()),
    );
    let value = |term: Term, step: usize| term.apply(steps[step].contains(term.index()));
    let presets = FxHashSet::from_iter(&netlist.circuit().presets);
    let wires =
        ticking.powered.iter().filter(|it| !it.1.is_constant()).sorted_unstable().collect_vec();
    let (mut matters, mut events) = (FixedBitSet::with_capacity(wires.len()), Vec::new());
    let mut needed = FixedBitSet::with_capacity(gates.len());
    needed.insert(goal.index());
    let mut tick = (0..steps.len() - 1).filter(|&step| value(ticking.is_tick, step)).count();
    for step in (0..steps.len()).rev() {
        let changes = |&wire: &usize| {
            let (segment, &term) = wires[wire];
            value(term, step)
                != step.checked_sub(1).map_or(presets.contains(segment), |it| value(term, it))
        };
        needed.extend(matters.ones().filter(changes).map(|wire| wires[wire].1.index()));
        for index in (0..gates.len()).rev() {
            if needed[index] {
                let reasons =
                    reasons(gates[index], |term| value(term, step), |it| needed[it.index()]);
                needed.extend(reasons.into_iter().flatten().map(Term::index));
            }
        }
        matters.extend(wires.iter().positions(|(_, term)| needed[term.index()]));
        for wire in matters.ones().rev().filter(changes).collect_vec() {
            matters.remove(wire);
            events.push(Event {
                tick,
                segment: *wires[wire].0,
                is_on: value(*wires[wire].1, step),
            });
        }
        let latches = system.latches.iter().filter(|latch| needed[latch.now.index()]);
        needed = latches.map(|latch| latch.next.index()).collect();
        needed.grow(gates.len());
        tick -= usize::from(step > 0 && value(ticking.is_tick, step - 1));
    }
    events.reverse();
    events
}

/// The operands that decide a gate.
fn reasons<V>(
    gate: Gate<V>,
    value: impl Fn(Term) -> bool,
    is_told: impl Fn(Term) -> bool,
) -> [Option<Term>; 2] {
    match gate {
        Gate::False | Gate::Variable(_) => [None, None],
        Gate::And([a, b]) if !value(a) && (value(b) || !is_told(b)) => [Some(a), None],
        Gate::And([_, b]) if !value(b) => [Some(b), None],
        Gate::And(both) | Gate::Xor(both) => both.map(Some),
        Gate::Mux([test, yes, no]) => [Some(test), Some(if value(test) { yes } else { no })],
    }
}

/// A line for each tick in which something happens, such as `tick 3: set a = 1; on: b, c; off: d`.
pub fn tell(netlist: &Netlist, stimulus: &Stimulus, events: &[Event]) -> Vec<String> {
    let (circuit, inputs) = (netlist.circuit(), FxHashSet::from_iter(netlist.inputs()));
    let is_told =
        |it: &&Event| !inputs.contains(&it.segment) && circuit.relay_of(it.segment) == it.segment;
    let events = events.iter().filter(is_told).into_group_map_by(|event| event.tick);
    let names = Names::new(netlist, events.values().flatten().map(|it| it.segment).unique());
    let name = |event: &&Event| {
        let state = if circuit.timed_of(event.segment).is_some() { ".armature" } else { "" };
        Some(format!("{}{state}", names.path(event.segment)?))
    };
    // An armature that moves with its coil goes without saying.
    let is_prompt = |event: &Event| {
        let coil = circuit.timed_of(event.segment).map(|timed| timed.coil);
        events[&event.tick].iter().any(|it| Some(it.segment) == coil && it.is_on == event.is_on)
    };
    let line = |(tick, set): (usize, &Vec<_>)| {
        let before = tick.checked_sub(1).map_or(&[][..], |it| &stimulus.0[it]);
        let changed = changed_inputs(netlist, before, set);
        let mut parts =
            Vec::from_iter((!changed.is_empty()).then(|| format!("set {}", changed.join(", "))));
        for (word, is_on) in [("on", true), ("off", false)] {
            let events = events
                .get(&tick)
                .into_iter()
                .flatten()
                .filter(|it| it.is_on == is_on && !is_prompt(it));
            let mut names = events.filter_map(name).unique().collect_vec();
            if names.len() > MOST_NAMES + 1 {
                let rest = names.drain(MOST_NAMES..).count();
                names.push(format!("and {rest} more"));
            }
            parts.extend((!names.is_empty()).then(|| format!("{word}: {}", names.join(", "))));
        }
        (!parts.is_empty()).then(|| format!("tick {tick}: {}", parts.join("; ")))
    };
    let mut lines = stimulus.0.iter().enumerate().filter_map(line).collect_vec();
    if lines.len() > FIRST_LINES + LAST_LINES + 1 {
        lines.splice(FIRST_LINES..lines.len() - LAST_LINES, ["…".to_owned()]);
    }
    lines
}
