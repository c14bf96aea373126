//! Choosing what to leap over: which period, where it starts, and what it takes as constant.
//!
//! Every plan is exact, so all of this is heuristic. It unrolls a few, and keeps the smallest.

use std::iter::once;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::plan::{Plan, Situation};
use super::rhythm::{Rhythm, edges, rhythms};
use super::unrolling::{Shown, unroll};
use crate::Segment;
use crate::engine::fast::memories::Memories;
use crate::engine::fast::model::Model;
use crate::engine::fast::symbolic::Symbolic;
use crate::engine::{Unfit, clock_period};

const MOST_GATES: usize = 500_000;

/// Of the size of its ticks taken one by one. A leap that is larger gains nothing.
const LARGEST_SHARE: f64 = 0.4;

/// The domain of a slower clock is mostly at rest, which costs nothing tick by tick.
pub const LONGEST_IN_A_DOMAIN: u64 = 2_048;

/// These bound a lengthened leap, which takes longer to land.
const MOST_PERIODS: usize = 8;
const LONGEST_LENGTHENED: u64 = 256;

/// How far ahead of an edge the leap of a domain may start.
const LEADS: [u64; 7] = [0, 1, 3, 5, 9, 17, 40];

/// Each lead is tried in a period up to this, as it costs little.
const SHORT_PERIOD: u64 = 12;

/// Of the leads that will do, so many are compared.
const TIMELY_PLANS: usize = 3;

/// The ticks from a clock's edge until a register that is loaded by a strobe has changed.
const REGISTER_DELAY: u64 = 3;

/// One with inferred memories if it can, and else one for the whole circuit.
pub fn choose_plan(situation: &Situation) -> Result<Plan, Unfit> {
    let whole = || best(situation.whole.get(), Memories::default(), situation);
    let plan = with_memories(situation).map_or_else(|| whole().map(lengthened), Ok);
    // One that was chosen in haste would be kept for ever.
    if situation.is_late() { Err(Unfit::OutOfTime) } else { plan }
}

/// One in which no watched segment changes until the leap has read its last crossing, and those
/// that are `early` not until a tick later.
///
/// A flip-flop reads just before its edge, and changes just after. So a leap will do that starts
/// far enough ahead of the edge for a crossing to get through the logic before the flip-flop.
pub fn choose_domain_plan(
    model: &Model,
    memories: Memories,
    situation: &Situation,
    early: &[Segment],
) -> Option<Plan> {
    let (period, gates) = (clock_period(&model.circuit), model.machine.gates.len());
    if period > LONGEST_IN_A_DOMAIN || gates > MOST_GATES {
        return None;
    }
    let (mut symbolic, memories) = (Symbolic::new(model), Arc::new(memories));
    let of_clocks = Rhythm { period, phases: edges(&model.circuit, period) };
    timely_plan(of_clocks, &mut symbolic, &memories, situation, early).or_else(|| {
        // Relays may divide the clock.
        let slower = rhythms(&mut symbolic, &memories, situation).pop()?;
        (slower.period > period).then_some(())?;
        timely_plan(slower, &mut symbolic, &memories, situation, early)
    })
}

fn timely_plan(
    Rhythm { period, phases }: Rhythm,
    symbolic: &mut Symbolic,
    memories: &Arc<Memories>,
    situation: &Situation,
    early: &[Segment],
) -> Option<Plan> {
    let model = symbolic.model;
    let tick_size = model.machine.gates.len() + model.outputs.len();
    let share = if memories.size > 0 { f64::INFINITY } else { LARGEST_SHARE };
    let (mut to_beat, mut best) = ((share * (tick_size as u64 * period) as f64) as usize, None);
    let rises = |&tick: &u64| model.circuit.clocks.iter().any(|it| it.pattern.is_high(tick));
    for edge in phases.into_iter().sorted_by_key(|it| !rises(it)) {
        let leads = LEADS.into_iter().filter(|&lead| lead < period);
        let phases = once(edge + REGISTER_DELAY).chain(leads.map(|lead| edge + period - lead));
        let plans = phases.map_while(|phase| {
            unroll(situation, memories, symbolic, period, phase % period, Shown::Changes)
        });
        let is_timely = |plan: &Plan| {
            let due = plan.lookahead();
            let holds = |segment, to| plan.timelines[segment].get(1).is_none_or(|it| it.0 > to);
            plan.timelines.keys().all(|it| holds(it, due))
                && early.iter().all(|it| holds(it, due + 1))
        };
        // A relay that is always open to a crossing is so wherever the leap starts.
        let is_hopeless = |plan: &Plan| {
            let reading = plan.samples.iter().map(|&(tick, _)| tick).unique().count();
            reading as u64 == period && period > SHORT_PERIOD && !is_timely(plan)
        };
        let plans = plans.take_while(|plan| plan.size() / 2 < to_beat && !is_hopeless(plan));
        let timely = plans.filter(is_timely);
        // A longer lead takes in the logic before the registers, whose coils then need not be kept.
        let plan = timely.take(TIMELY_PLANS).min_by_key(Plan::size);
        if let Some(plan) = plan.filter(|plan| plan.size() < to_beat) {
            (to_beat, best) = (plan.size(), Some(plan));
            if to_beat <= tick_size {
                break;
            }
        }
    }
    best
}

/// A leap that mostly moves its state along, as in a shift register, costs no more over several periods.
fn lengthened(plan: Plan) -> Plan {
    let gates = plan.machine.gates.iter().filter(|gate| !gate.operands().is_empty()).count();
    let times = (plan.live.len() / (4 * gates.max(1))).min(MOST_PERIODS) as u64;
    let may = plan.timelines.is_empty() && times * plan.period <= LONGEST_LENGTHENED;
    if times > 1 && may { plan.repeated(times) } else { plan }
}

fn with_memories(situation: &Situation) -> Option<Plan> {
    let set = |segments: &[Segment]| FixedBitSet::from_iter(segments.iter().map(|it| it.index()));
    let (inputs, watched) = (set(&situation.whole.sources), set(situation.watched));
    let (memories, rest) = Memories::infer(&situation.whole.circuit, &inputs | &watched)?;
    best(&Model::new(&Arc::new(rest), &inputs, &watched), memories, situation).ok()
}

/// The best of a few, unless none is much smaller than its ticks taken one by one.
fn best(model: &Model, memories: Memories, situation: &Situation) -> Result<Plan, Unfit> {
    let gates = model.machine.gates.len();
    if !model.machine.tangles.is_empty() {
        return Err(Unfit::Tangle);
    } else if gates > MOST_GATES {
        return Err(Unfit::TooLarge);
    }
    let (mut symbolic, memories) = (Symbolic::new(model), Arc::new(memories));
    let mut rhythms = rhythms(&mut symbolic, &memories, situation);
    let mut at = |situation, period, phase| {
        unroll(situation, &memories, &mut symbolic, period, phase, Shown::Levels)
    };
    let (tick_size, mut to_beat) = (gates + model.outputs.len(), LARGEST_SHARE);
    let mut best = Err(Unfit::NoClock);
    // An inferred memory pays by itself, even a tick at a time.
    if memories.size > 0 {
        to_beat = f64::INFINITY;
        if rhythms.is_empty() && clock_period(&model.circuit) == 1 {
            rhythms.push(Rhythm { period: 1, phases: vec![0] });
        }
    }
    for Rhythm { period, phases } in rhythms {
        for phase in phases {
            let Some(plan) = at(situation, period, phase) else {
                best = best.or(Err(Unfit::TooMuchWork));
                break;
            };
            let size = plan.size();
            let share = size as f64 / (tick_size as f64 * period as f64);
            if share < to_beat {
                // A later one has to be clearly better.
                (to_beat, best) = (0.8 * share, Ok(plan));
            }
            best = best.or(Err(Unfit::NoGain));
            // No phase does better than each gate once, or helps where nothing drops out.
            if size <= tick_size || share > 1.25 * LARGEST_SHARE {
                break;
            }
        }
    }
    let mut best: Plan = best?;
    // Just after a clock's edge, what the registers were about to take need not be kept.
    if 8 * best.live.len() > best.size() {
        let later = at(situation, best.period, (best.phase + REGISTER_DELAY) % best.period);
        best = later.filter(|later| later.size() < best.size()).unwrap_or(best);
    }
    // One that counts on no input need not be made again when a key is pressed, so it may be
    // larger.
    let open = situation.with_open_inputs();
    let open = (open.set != situation.set).then(|| at(&open, best.period, best.phase));
    Ok(open.flatten().filter(|open| 7 * open.size() < 8 * best.size()).unwrap_or(best))
}
