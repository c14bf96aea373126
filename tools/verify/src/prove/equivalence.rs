//! Whether two circuits without memory settle to the same outputs.
//!
//! With ground, a run from power-on may stop at a hazard. Both must then stop for the same steady
//! inputs, and for the same kind of reason. Outputs are compared for the others.

use std::time::Instant;

use itertools::Itertools;
use relayc_compiler::Fault;
use relayc_compiler::value::Integer;
use relayc_runtime::engine::Stop;
use relayc_runtime::logic::Term;
use relayc_runtime::{EngineKind, Name, Netlist, Segment};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{LONGEST_TRIAL, MOST_GATES, Obstacle, Pairing, Port, Soundness, decide, find_hazard};
use crate::hazard;
use crate::loops::{Dependencies, latching};
use crate::sat::{self, Formula, Graph};
use crate::unroll::{Leaf, Unroller};

/// A loop in the wiring need not be memory: its contacts may never be closed together. It has so
/// many ticks to forget how it started, beyond those that the rest of the circuit takes.
const TICKS_TO_FORGET: u64 = 256;
/// The longest way from power-on to rest that is laid out, to see whether it has a hazard.
const MOST_TICKS: u64 = 100_000;

#[derive(Clone, Debug)]
pub enum Comparison {
    Equivalent,
    Different {
        inputs: Vec<(Name, Integer)>,
        /// Those that differ, with the value in each circuit.
        outputs: Vec<(Name, [Integer; 2])>,
    },
    /// With these inputs from power-on, a circuit stops at a hazard.
    Stops {
        inputs: Vec<(Name, Integer)>,
        faults: [Option<Fault>; 2],
        /// The two do so alike for all inputs, and are equivalent for those that stop neither.
        is_alike: bool,
    },
    /// The first circuit (0) or the second (1) has an output that does not follow from the inputs
    /// alone, or may have. [`compare_runs`](super::temporal::compare_runs) is for those.
    HasMemory(usize),
    Unknown(Obstacle),
}

pub fn compare(netlists: [&Netlist; 2], pairing: &Pairing, deadline: Instant) -> Comparison {
    let mut graph = Graph::default();
    let inputs =
        Pairing::segments(&pairing.inputs, 0).iter().map(|_| sat::variable(&mut graph)).collect();
    Comparer { graph, pairing, inputs, deadline }
        .compare(netlists)
        .unwrap_or_else(Comparison::Unknown)
}

struct Comparer<'a> {
    graph: Graph,
    pairing: &'a Pairing,
    /// A variable for each bit of the inputs.
    inputs: Vec<Term>,
    deadline: Instant,
}

/// What a circuit comes to.
struct Settled {
    /// Each bit of the outputs.
    outputs: Vec<Term>,
    /// Whether a run from power-on stops at a short circuit, and whether at an undecidable tick.
    stops: [Term; 2],
    /// It does so within so many.
    ticks: u64,
}

/// Inputs for which two lists of outputs differ.
struct Difference {
    model: sat::Model,
    inputs: Vec<(Name, Integer)>,
    outputs: Vec<(Name, [Integer; 2])>,
}

impl Comparer<'_> {
    fn compare(&mut self, netlists: [&Netlist; 2]) -> Result<Comparison, Obstacle> {
        let mut sides = Vec::new();
        for (side, netlist) in netlists.into_iter().enumerate() {
            match self.settle(netlist, side)? {
                Some(settled) => sides.push(settled),
                None => return Ok(Comparison::HasMemory(side)),
            }
        }
        let (a, b, pairing) = (&sides[0], &sides[1], self.pairing);
        let stops = |Difference { model, inputs, .. }, variables: &[Term], is_alike| {
            let faults = [0, 1].map(|side| {
                let mut engine = EngineKind::Reference.start(netlists[side].circuit(), &[]);
                let bits = Pairing::segments(&pairing.inputs, side).into_iter().zip(variables);
                bits.filter(|it| model.has(*it.1)).for_each(|it| engine.set(it.0, true));
                engine.run_until(sides[side].ticks, Stop::Never);
                hazard::of_last_tick(netlists[side], engine.as_mut())
            });
            Comparison::Stops { inputs, faults, is_alike }
        };
        if let Some(difference) = self.difference(&a.stops, &b.stops)? {
            return Ok(stops(difference, &self.inputs, false));
        }
        let [first, second] = [a, b].map(|it| unless(&mut self.graph, &it.outputs, a.stops));
        if let Some(Difference { inputs, outputs, .. }) = self.difference(&first, &second)? {
            return Ok(Comparison::Different { inputs, outputs });
        }
        let both = self.difference(&a.stops, &[Term::FALSE; 2])?;
        Ok(both.map_or(Comparison::Equivalent, |it| stops(it, &self.inputs, true)))
    }

    /// `None` if it has memory.
    fn settle(&mut self, netlist: &Netlist, side: usize) -> Result<Option<Settled>, Obstacle> {
        let circuit = netlist.circuit();
        let [inputs, mut outputs] =
            [&self.pairing.inputs, &self.pairing.outputs].map(|it| Pairing::segments(it, side));
        let width = outputs.len();
        outputs.extend(circuit.rails.iter().flat_map(|rails| rails.alarms()));
        let mut steady = FxHashMap::<Segment, Term>::default();
        for (&segment, &variable) in inputs.iter().zip(&self.inputs) {
            let set = steady.entry(segment).or_default();
            *set = self.graph.or(*set, variable);
        }
        circuit.clocks.iter().for_each(|clock| _ = steady.remove(&clock.output));
        let mut unroller = Unroller::new(circuit, &inputs, &outputs)?;
        unroller.hold(&mut self.graph, &steady);
        if circuit.timed().next().is_some() {
            unroller.start_at_rest();
        }

        // A timed relay that lies behind a loop adds its wait to the time that the loop is given.
        let waiting = circuit.timed().filter(|it| unroller.settling_tick(it.coil).is_none());
        let waits: u64 = waiting.map(|it| circuit.ticks_to_move(it.armature)).sum();
        let settling = circuit.coils.iter().chain(&outputs).map(|&it| unroller.settling_tick(it));
        let settled = settling.clone().flatten().max().unwrap_or(0);
        let unsettled = settling.filter(Option::is_none).count() as u64;
        let last = settled + (2 * unsettled).min(TICKS_TO_FORGET) + 2 * waits;
        let mut tick = last.min(settled + 2);
        let has_loops = || {
            !Dependencies::new(circuit, &inputs).loops().is_empty()
                || latching(circuit).next().is_some()
        };
        let plan_for = |tick| unroller.plan(outputs.iter().map(|&it| (it, tick)), MOST_GATES / 4);
        let is_in_reach = waits > 0 && plan_for(last).is_some();
        loop {
            let Some(plan) = plan_for(tick) else {
                let may_remember = !circuit.clocks.is_empty() || has_loops();
                return if may_remember { Ok(None) } else { Err(Obstacle::TooLarge) };
            };
            if plan.leaves().any(|it| matches!(it, Leaf::Source(..))) {
                return Ok(None);
            }
            let mut from_rest = plan.build(&mut self.graph, |_, _| Term::FALSE);
            let mut from_anywhere = plan.build(&mut self.graph, |graph, _| sat::variable(graph));
            for bits in [&mut from_rest, &mut from_anywhere] {
                if let [short, unsure] = bits[width..] {
                    let decided = unless(&mut self.graph, &bits[..width], [short, unsure]);
                    bits[..width].copy_from_slice(&decided);
                }
            }
            if self.difference(&from_rest, &from_anywhere)?.is_none() {
                from_rest.truncate(width);
                let (stops, ticks) = self.stops(netlist, &inputs, &steady, tick)?;
                return Ok(Some(Settled { outputs: from_rest, stops, ticks }));
            }
            let next = last.min(tick.saturating_mul(4));
            let is_worth_it = waits == 0 || is_in_reach || next <= LONGEST_TRIAL;
            if next <= tick || !is_worth_it || plan_for(next).is_none() {
                return Ok(None);
            }
            tick = next;
        }
    }

    /// See [`Settled`]. From `last` on, with its timed relays at rest, a hazard comes and goes no more.
    fn stops(
        &mut self,
        netlist: &Netlist,
        inputs: &[Segment],
        steady: &FxHashMap<Segment, Term>,
        mut last: u64,
    ) -> Result<([Term; 2], u64), Obstacle> {
        let (circuit, graph, never) = (netlist.circuit(), &mut self.graph, ([Term::FALSE; 2], 0));
        let Some(alarms) = circuit.rails.as_ref().map(|it| it.alarms()) else { return Ok(never) };
        let mut unroller = Unroller::new(circuit, inputs, &alarms)?;
        unroller.hold(graph, steady);
        if circuit.timed().next().is_some() {
            last += circuit
                .coils
                .iter()
                .filter_map(|&it| unroller.settling_tick(it))
                .max()
                .unwrap_or(0);
        }
        if let [Some(short), Some(unsure)] = alarms.map(|it| unroller.settling_tick(it)) {
            last = short.max(unsure);
        }
        let wanted = (0..=last).flat_map(|tick| alarms.map(|it| (it, tick)));
        let Some(plan) =
            (last < MOST_TICKS).then(|| unroller.plan(wanted, MOST_GATES / 4)).flatten()
        else {
            let is_sound = matches!(find_hazard(netlist, self.deadline), Soundness::Proved);
            return if is_sound { Ok(never) } else { Err(Obstacle::TooLarge) };
        };
        let presets: FxHashSet<_> = circuit.presets.iter().chain([&Segment::POWER]).collect();
        let levels = plan.build(graph, |graph, leaf| match leaf {
            Leaf::Start(coil) => presets.contains(&coil).into(),
            Leaf::Source(segment, tick) => {
                let mut clocks = circuit.clocks.iter().filter(|it| it.output == segment);
                let is_high = clocks.any(|it| it.pattern.is_high(tick));
                graph.or(is_high.into(), steady.get(&segment).copied().unwrap_or_default())
            }
        });
        let mut stops = never.0;
        for (short, unsure) in levels.into_iter().tuples() {
            let first = unless(graph, &[short, unsure], stops);
            stops = [0, 1].map(|kind| graph.or(stops[kind], first[kind]));
        }
        Ok((stops, last + 1))
    }

    /// As few as can be of the inputs are 1 in it.
    fn difference(&mut self, a: &[Term], b: &[Term]) -> Result<Option<Difference>, Obstacle> {
        let graph = &mut self.graph;
        let differs = any_differ(graph, a.iter().copied().zip(b.iter().copied()));
        let formula = Formula::new(graph, differs);
        let Some(mut model) = decide(&formula, self.deadline)? else { return Ok(None) };
        formula.simplify(&mut model, &Vec::from_iter(self.inputs.iter().map(|&it| (it, false))));
        let value = model.values(graph);
        let numbers = |ports: &[Port], bits: &[Term]| {
            Port::numbers(ports, bits.iter().map(|&bit| value(bit)))
        };
        let pairs =
            numbers(&self.pairing.outputs, a).into_iter().zip(numbers(&self.pairing.outputs, b));
        let outputs =
            pairs.filter(|(a, b)| a != b).map(|((name, a), (_, b))| (name, [a, b])).collect();
        Ok(Some(Difference { inputs: numbers(&self.pairing.inputs, &self.inputs), outputs, model }))
    }
}

/// `bits`, or zeros where either alarm is on.
fn unless(graph: &mut Graph, bits: &[Term], [short, unsure]: [Term; 2]) -> Vec<Term> {
    let is_fine = graph.and(!short, !unsure);
    bits.iter().map(|&bit| graph.and(bit, is_fine)).collect()
}

pub(super) fn any_differ(graph: &mut Graph, pairs: impl Iterator<Item = (Term, Term)>) -> Term {
    pairs.fold(Term::FALSE, |any, (a, b)| {
        let differs = graph.xor(a, b);
        graph.or(any, differs)
    })
}
