//! Composing the ticks of one period into a single step.

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::rhythm::{Rhythm, rhythms};
use super::symbolic::{Symbolic, UNKNOWN};
use crate::Segment;
use crate::engine::fast::machine::Machine;
use crate::engine::fast::method::{Method, Stop};
use crate::engine::fast::model::Model;
use crate::logic::{Gate, Graph, Term, prune};

/// These bound the time and the memory of planning, to about a second and 200 MB.
const MOST_GATES: usize = 500_000;
const MOST_NEW_GATES: usize = 3_000_000;
const MOST_WORK: usize = 20_000_000;

/// Of the size of its ticks taken one by one. A leap that is larger gains nothing.
const LARGEST_SHARE: f64 = 0.4;

/// The ticks from a clock's edge until a register that is loaded by a strobe has changed.
const REGISTER_DELAY: u64 = 3;

const PATIENT_ROUNDS: usize = 48;

pub struct Plan {
    pub period: u64,
    /// Each leap starts with a tick that leaves this remainder.
    pub phase: u64,
    /// Its outputs are the `live` ones, then the alarm, then those that the timelines name. Its
    /// inputs say whether each source is set.
    pub machine: Machine,
    /// The model's variables that are proved to be the same after a leap, if they are so before it.
    pub assumed: Vec<(usize, bool)>,
    /// The model's other outputs on which the state after a leap depends.
    pub live: Vec<usize>,
    /// For each output that is watched, the ticks of a leap from which on it is another of the
    /// machine's outputs. The first is 0, for its value before the leap.
    pub timelines: FxHashMap<usize, Vec<(u64, usize)>>,
}

/// What a plan is made for.
pub struct Situation<'a> {
    /// It is about to run `tick`.
    pub method: &'a dyn Method,
    pub tick: u64,
    /// Whether each source is set, unless the user keeps changing that.
    pub set: Vec<Option<bool>>,
    pub watched: Vec<usize>,
}

impl Plan {
    /// The best of a few, unless none is much smaller than its ticks taken one by one.
    pub fn new(model: &Model, situation: &Situation) -> Option<Self> {
        let gates = model.machine.gates.len();
        if !model.machine.tangles.is_empty() || gates > MOST_GATES {
            return None;
        }
        let (mut symbolic, mut best) = (Symbolic::new(model), None::<Self>);
        let (tick_size, mut to_beat) = (gates + model.outputs.len(), LARGEST_SHARE);
        for Rhythm { period, phases } in rhythms(model, situation.method.fork(), situation.tick) {
            for phase in phases {
                let Some(plan) = Self::at(model, situation, &mut symbolic, period, phase) else {
                    break;
                };
                let size = plan.size();
                let share = size as f64 / (tick_size as f64 * period as f64);
                if share < to_beat {
                    (to_beat, best) = (0.8 * share, Some(plan));
                }
                // No phase does better than each gate once, or helps where nothing drops out.
                if size <= tick_size || share > 1.25 * LARGEST_SHARE {
                    break;
                }
            }
        }
        // Just after a clock's edge, what the registers were about to take need not be kept.
        let best = best?;
        let is_state_large = 8 * best.live.len() > best.size();
        let phase = (best.phase + REGISTER_DELAY) % best.period;
        let later =
            is_state_large.then(|| Self::at(model, situation, &mut symbolic, best.period, phase));
        Some(later.flatten().filter(|later| later.size() < best.size()).unwrap_or(best))
    }

    fn size(&self) -> usize {
        self.machine.gates.len() + self.machine.outputs.len()
    }

    /// It turns over in each leap in which a watched output changes.
    pub fn alarm(&self) -> usize {
        self.live.len()
    }

    fn at(
        model: &Model,
        situation: &Situation,
        symbolic: &mut Symbolic,
        period: u64,
        phase: u64,
    ) -> Option<Self> {
        let start = steady_values(model, situation, symbolic, period, phase)?;
        let (outputs, mut graph) = (model.outputs.len(), Graph::default());
        let constants = start.iter().enumerate().filter(|(_, term)| term.is_constant());
        let assumed = constants.map(|(variable, &term)| (variable, term == Term::TRUE)).collect();
        let variables =
            start.iter().enumerate().map(|(variable, &term)| match variable.checked_sub(outputs) {
                _ if term.is_constant() => term,
                Some(source) => graph.add(Gate::Source(Segment(source as u32))),
                None => graph.add(Gate::Coil(Segment(variable as u32))),
            });
        let variables = variables.collect_vec();
        let watched =
            situation.watched.iter().map(|&output| (output, vec![(0, variables[output])]));
        let mut timelines: FxHashMap<_, _> = watched.collect();
        symbolic.start(phase, variables, Some(graph));
        for tick in 1..=period {
            let changed = symbolic
                .tick()
                .iter()
                .copied()
                .filter(|it| timelines.contains_key(it))
                .collect_vec();
            for output in changed {
                timelines.entry(output).or_default().push((tick, symbolic.variables()[output]));
            }
            if symbolic.work > MOST_WORK || symbolic.graph.as_ref()?.gates().len() > MOST_NEW_GATES
            {
                return None;
            }
        }

        let mut graph = symbolic.graph.take()?;
        let mut alarm = graph.add(Gate::Coil(Segment(outputs as u32)));
        let steps = timelines.values().flat_map(|timeline| timeline.iter().tuple_windows());
        let any_change = steps.fold(Term::FALSE, |any, (&(_, before), &(_, after))| {
            let change = graph.xor(before, after);
            graph.or(any, change)
        });
        alarm = graph.xor(alarm, any_change);
        let mut shown = IndexSet::<Term, FxBuildHasher>::from_iter([alarm]);
        shown.extend(timelines.values().flatten().map(|&(_, term)| term));
        let mut ends = symbolic.variables()[..outputs].iter().chain(&shown).copied().collect_vec();
        let gates = prune(graph.into_gates(), &mut ends.iter_mut().collect_vec());

        let live = gates.iter().filter_map(|gate| match gate {
            Gate::Coil(output) if output.index() < outputs => Some(output.index()),
            _ => None,
        });
        let live = live.collect_vec();
        let mut ends = live
            .iter()
            .map(|&output| ends[output])
            .chain(ends[outputs..].iter().copied())
            .collect_vec();
        let mut gates = prune(gates, &mut ends.iter_mut().collect_vec());
        for gate in &mut gates {
            if let Gate::Coil(output) = gate {
                output.0 = live.partition_point(|&other| other < output.index()) as u32;
            }
        }
        let number =
            |(tick, term)| (tick, live.len() + shown.get_index_of(&term).expect("it was added"));
        let timelines = timelines
            .into_iter()
            .map(|(output, it)| (output, it.into_iter().map(number).collect()));
        let timelines = timelines.collect();
        let machine = Machine {
            gates,
            outputs: ends,
            coils: 0,
            inputs: model.sources.len(),
            tangles: Vec::new(),
        };
        Some(Self { period, phase, machine, assumed, live, timelines })
    }
}

/// The variables that are the same at the start of every period, by induction: it starts from the
/// real state, and forgets each value that a period fails to bring back.
fn steady_values(
    model: &Model,
    situation: &Situation,
    symbolic: &mut Symbolic,
    period: u64,
    phase: u64,
) -> Option<Vec<Term>> {
    let mut scout = situation.method.fork();
    scout.run(period + (phase + period - situation.tick % period) % period, Stop::Never);
    let outputs = model.outputs.iter().map(|&output| scout.powered(output));
    let known = outputs.chain(situation.set.iter().copied());
    let mut start = known.map(|value| value.map_or(UNKNOWN, Term::from)).collect_vec();
    symbolic.start(phase, start.clone(), None);
    for round in 1.. {
        let mut moved = FixedBitSet::with_capacity(model.outputs.len());
        (0..period).for_each(|_| moved.extend(symbolic.tick().iter().copied()));
        let mut is_proved = true;
        // Doubt creeps along a shift register one stage a period, so in time it is taken as a whole.
        if round == PATIENT_ROUNDS {
            for output in symbolic.outputs_in_doubt().difference(&moved) {
                (start[output], is_proved) = (UNKNOWN, false);
                symbolic.forget(output);
            }
        }
        for (output, value) in start[..model.outputs.len()].iter_mut().enumerate() {
            if *value != symbolic.variables()[output] {
                is_proved &= *value == UNKNOWN;
                *value = UNKNOWN;
                symbolic.forget(output);
            }
        }
        if is_proved {
            return Some(start);
        }
        symbolic.work += start.len() / 8;
        if symbolic.work > MOST_WORK {
            break;
        }
    }
    None
}
