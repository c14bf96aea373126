//! Unrolling: composing the ticks of one period into a single step.
//!
//! Each coil starts as its constant, if [`invariant`] has proved one, and else as a variable. After
//! a period of symbolic simulation, it is a formula over those variables. The variables that some
//! formula still has are live, and they alone are the leap's state: a cone-of-influence reduction.

use std::iter::once;
use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::accesses::Accesses;
use super::alarm::{Alarm, alarm};
use super::demand::demand;
use super::plan::{Plan, Situation};
use super::resting::{Resting, resting};
use super::ternary::invariant;
use crate::engine::fast::machine::{Machine, Origin};
use crate::engine::fast::memories::Memories;
use crate::engine::fast::model::Model;
use crate::engine::fast::store::{Ports, Write};
use crate::engine::fast::symbolic::Symbolic;
use crate::logic::{Gate, Graph, Term};

/// Each later read has to look at each of them.
const MOST_WRITES: usize = 32;

/// What a plan shows of the watched segments.
#[derive(Clone, Copy, PartialEq)]
pub enum Shown {
    /// Their levels in every tick of a leap.
    Levels,
    /// What a log needs: the [flags](Plan::flags), and no levels from before the leap.
    Changes,
}

/// `None` if it takes too long.
pub fn unroll(
    situation: &Situation,
    memories: &Arc<Memories>,
    symbolic: &mut Symbolic,
    period: u64,
    phase: u64,
    shows: Shown,
) -> Option<Plan> {
    let Resting { coils: resting, outputs } = resting(situation, symbolic);
    symbolic.frozen = outputs;
    let start = invariant(situation, memories, symbolic, period, phase)?;
    // The ports of a memory read what no gate shows.
    let has_gain = situation.crossings > 0 && memories.size == 0;
    let needed =
        has_gain.then(|| demand(symbolic, &start, situation.watched, period, phase)).flatten();
    let (model, mut graph) = (symbolic.model, Graph::default());
    let outputs = model.outputs.len();
    let origins = (0..outputs as u32).map(Origin::Output).chain((0..).map(Origin::Input));
    let twins = twins(situation, model, &start);
    let variables = start.iter().zip(origins).map(|(&term, origin)| {
        if term.is_constant() { term } else { graph.add(Gate::Variable(origin)) }
    });
    let mut variables = variables.collect_vec();
    twins.iter().for_each(|&(twin, first)| variables[twin] = variables[first]);
    let watched = situation.watched.iter().filter_map(|&segment| model.output(segment));
    let mut timelines: FxHashMap<_, _> =
        watched.clone().map(|it| (it, vec![(0, variables[it])])).collect();
    let mut accesses = Accesses::new(memories);
    symbolic.start(phase, variables, Some(graph));
    let mut samples = Vec::new();
    for tick in 1..=period {
        for source in situation.crossing_sources() {
            if needed.as_ref().is_some_and(|it| !it[tick as usize - 1][outputs + source]) {
                symbolic.set(source, Term::FALSE);
                continue;
            }
            let input = Origin::Input((model.sources.len() + samples.len()) as u32);
            let sample = symbolic.add(Gate::Variable(input));
            symbolic.set(source, sample);
            samples.push((tick - 1, source));
        }
        accesses.tick(symbolic);
        for &output in &symbolic.changed {
            if let Some(timeline) = timelines.get_mut(&output) {
                timeline.push((tick, symbolic.variables()[output]));
            }
        }
        if symbolic.is_exhausted() || situation.is_late() || accesses.writes.len() > MOST_WRITES {
            return None;
        }
    }

    // Besides the state, the machine shows the alarm, the timelines and what it writes.
    let mut graph = symbolic.graph.take()?;
    let mut shown = IndexSet::<Term, FxBuildHasher>::default();
    let Alarm { term, mut flags } = alarm(&mut graph, outputs, &timelines);
    match shows {
        Shown::Levels => flags.clear(),
        Shown::Changes => timelines.values_mut().for_each(|timeline| timeline[0].1 = term),
    }
    shown.insert(term);
    let ranks: FxHashMap<_, _> = watched.zip(0_u32..).collect();
    let order = |&(&(output, tick), _): &(&(usize, u64), &Term)| (tick, ranks[&output]);
    shown.extend(flags.iter().sorted_unstable_by_key(order).map(|it| it.1));
    // The bits of a register then lie side by side.
    let entries =
        timelines.iter().flat_map(|(output, it)| it.iter().map(move |it| (it.0, output, it.1)));
    shown.extend(entries.sorted_unstable().map(|(.., term)| term));
    shown.extend(accesses.writes.iter().flat_map(|(place, data)| place.address.iter().chain(data)));
    let reads = accesses.reads.into_keys().collect();
    let mut machine = Machine {
        gates: graph.into_gates(),
        outputs: symbolic.variables()[..outputs].iter().chain(&shown).copied().collect(),
        coils: 0,
        inputs: model.sources.len() + samples.len(),
        tangles: Vec::new(),
        ports: Ports { size: memories.size, reads, ..Ports::default() },
    };
    // The walker needs these to tell which words are busy, even where the leap does not.
    let added = memories.selectors().filter_map(|relay| model.output(relay));
    let live = keep_live(&mut machine, outputs, added.filter(|&it| !start[it].is_constant()));
    let samples = keep_samples(&mut machine, &samples);

    let places = match shows {
        Shown::Levels => (live.len()..machine.outputs.len()).collect(),
        Shown::Changes => share_outputs(&mut machine, live.len()),
    };
    let number = |term: &Term| places[shown.get_index_of(term).expect("it was added")];
    let numbers = |terms: &[Term]| terms.iter().map(|term| number(term) as u32).collect();
    let writes = accesses.writes.iter().map(|(place, data)| Write {
        base: place.base,
        address: numbers(&place.address),
        data: numbers(data),
    });
    machine.ports.writes = writes.collect();
    let timelines = timelines.into_iter().map(|(output, timeline)| {
        (model.outputs[output], timeline.iter().map(|(tick, term)| (*tick, number(term))).collect())
    });
    let flags = flags.iter().map(|(&(it, tick), flag)| ((model.outputs[it], tick), number(flag)));
    let assumed = model.outputs.iter().zip(&start).filter(|(_, term)| term.is_constant());
    let twins = twins
        .iter()
        .filter_map(|(twin, first)| Some((model.outputs[*twin], live.binary_search(first).ok()?)));
    Some(Plan {
        period,
        phase,
        resting,
        samples,
        seen_from: situation.tick.saturating_add(period),
        memories: memories.clone(),
        sources: model.sources.iter().copied().zip(situation.set.iter().copied()).collect(),
        assumed: assumed.map(|(&segment, &term)| (segment, term == Term::TRUE)).collect(),
        timelines: timelines.collect(),
        flags: flags.collect(),
        live: live.iter().map(|&output| model.outputs[output]).collect(),
        twins: twins.collect(),
        machine,
    })
}

/// Each unknown output that has the formula of an earlier one, with that one. They are equal once a
/// tick has run, as one always has before a leap.
fn twins(situation: &Situation, model: &Model, start: &[Term]) -> Vec<(usize, usize)> {
    let mut first = FxHashMap::default();
    let unknown = (0..model.outputs.len())
        .filter(|&it| !start[it].is_constant() && situation.is_real(model.outputs[it]));
    let pairs = unknown.map(|it| (it, *first.entry(model.machine.outputs[it]).or_insert(it)));
    pairs.filter(|(twin, first)| twin != first).collect()
}

/// Drops each output after the alarm that has the formula of a live one. Gives the number that the
/// alarm and each of those has then.
fn share_outputs(machine: &mut Machine, live: usize) -> Vec<usize> {
    let shown = machine.outputs.split_off(live + 1);
    let number: FxHashMap<_, _> = machine.outputs[..live].iter().copied().zip(0..).collect();
    let numbers = shown.into_iter().map(|term| {
        number.get(&term).copied().unwrap_or_else(|| {
            machine.outputs.push(term);
            machine.outputs.len() - 1
        })
    });
    once(live).chain(numbers).collect()
}

/// Of the `samples`, which are the last inputs, keeps and gives those that are read.
fn keep_samples(machine: &mut Machine, samples: &[(u64, usize)]) -> Vec<(u64, usize)> {
    let (first, mut kept) = (machine.inputs - samples.len(), Vec::new());
    for gate in &mut machine.gates {
        if let Gate::Variable(Origin::Input(input)) = gate
            && let Some(sample) = (*input as usize).checked_sub(first)
        {
            *input = (first + kept.len()) as u32;
            kept.push(samples[sample]);
        }
    }
    machine.inputs = first + kept.len();
    kept
}

/// Of the first so many `outputs`, keeps and gives those that are read or `wanted`. What counts is
/// that any output reads them, a dead one too, so that the live ones determine them all.
fn keep_live(
    machine: &mut Machine,
    outputs: usize,
    wanted: impl Iterator<Item = usize>,
) -> Vec<usize> {
    machine.prune();

    let read = machine.gates.iter().filter_map(|gate| match gate.variable()? {
        Origin::Output(output) if (output as usize) < outputs => Some(output as usize),
        _ => None,
    });
    let live = read.chain(wanted).sorted_unstable().dedup().collect_vec();
    let kept = live.iter().copied().chain(outputs..machine.outputs.len());
    machine.outputs = kept.map(|output| machine.outputs[output]).collect();
    machine.prune();
    machine.merge_twins();
    // The alarm is numbered after all other outputs, and so comes to stand after the live ones.
    for gate in &mut machine.gates {
        if let Gate::Variable(Origin::Output(output)) = gate {
            *output = live.partition_point(|&other| other < *output as usize) as u32;
        }
    }
    live
}
