//! Telling a machine's control from its data. Any answer is exact, so all of this is heuristic.
//!
//! Control is what has few states and decides much: the clock, the sequencer, and the lines that
//! gate whole words. It is found in a sample of the run, in five steps.
//!
//! 1. Control comes in pulses, where a register stays on and off for long. So the coils are tried in
//!    the order of their pulses' lengths. Each that is added saves work on the data, and may bring
//!    more states to be recorded. The cheapest set wins.
//! 2. Data on a bus comes in pulses too, but then one state has many successors. So each set is also
//!    tried without the coils in which those differ.
//! 3. A line that gates a word is added even if it seldom moves, unless it branches as a bus does. As
//!    data it might be on at any root, and so would stir up all that it gates.
//! 4. A coil that never moved may be the top bit of a register. It is data if data can reach it,
//!    which ternary simulation shows. A wide one that gets there only now and then is the line of
//!    an instruction that has not been used yet.
//! 5. Of the control, what stays put for long is set apart as the selectors.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::Situation;
use super::sample::Sample;
use super::timers::Timer;
use crate::Segment;
use crate::engine::fast::model::Model;
use crate::engine::fast::symbolic::{Symbolic, X};
use crate::logic::Term;

const MOST_ROUNDS: usize = 4;
/// Beside the cost of [states](Sample::branches), what it costs if the data moves one contact in every tick.
const CONTACT_A_TICK: u64 = 14_000;
/// A bold plan counts that so many times.
const BOLDNESS: u64 = 3;
/// A coil that moved fewer contacts in all says too little of itself.
const FEWEST_MOVES: u64 = 50;
/// No coil is dropped for so few branches.
const FEW_BRANCHES: u64 = 4;
/// A line, which gates a word, has so many contacts, and is on for at most one tick in so many.
const WIDE: u64 = 4;
const SELDOM: usize = 3;
/// Pulses up to this length are tried together.
const SHORT_PULSE: usize = 16;
/// Control whose pulses are longer is a selector.
const LONG_PULSE: usize = 64;

/// The variables that are neither data nor selectors are the control.
pub struct Roles {
    pub data: FixedBitSet,
    pub selectors: Vec<usize>,
    /// How many the data moves in a tick.
    pub contacts: f64,
}

/// `start` has the value of each variable.
pub fn roles(model: &Model, start: &[Term], situation: &Situation) -> Roles {
    let (mut symbolic, coils) = (Symbolic::new(model), model.machine.coils);
    let sample = Sample::take(&mut symbolic, start, situation.tick, situation.failures.too_many);
    let (habits, mut contacts) = (sample.habits(coils), vec![0; coils]);
    let outputs = model.circuit.contacts.iter().filter_map(|it| model.output(it.coil));
    outputs.filter(|&it| it < coils).for_each(|it| contacts[it] += 1);
    let moves = Vec::from_iter((0..coils).map(|it| habits[it].moves * contacts[it].max(1)));
    let those = |is_one: &dyn Fn(usize) -> bool| {
        FixedBitSet::from_iter((0..coils).filter(|&it| is_one(it)))
    };
    let (latches, moved) =
        (those(&|it| model.machine.holds_itself(it)), those(&|it| habits[it].moves > 0));

    // The low bits of a long count pulse as a clock does, but gate nothing.
    let timers = FixedBitSet::from_iter(Timer::all(model).flat_map(|timer| timer.count));
    let known =
        moved.difference(&timers).filter(|&it| habits[it].moves > 1 && moves[it] >= FEWEST_MOVES);
    let weights =
        moves.iter().map(|it| if situation.is_bold { BOLDNESS * it } else { *it }).collect_vec();
    let (chosen, pulse) = choose(&sample, known.map(|it| (habits[it].pulse, it)), &weights);
    let gates = two_way_gates(model, &latches);
    let sure = &chosen | &gates;
    let longest = pulse << (1 + 2 * situation.failures.too_long);
    let lines = those(&|it| {
        let is_brief = habits[it].moves != 1
            && habits[it].pulse <= longest
            && SELDOM * habits[it].time <= sample.len();
        contacts[it] >= WIDE && is_brief && !latches.contains(it) && !sure.contains(it)
    });
    let kept = with_lines(&sample, &sure, lines, coils);

    let mut data = FixedBitSet::with_capacity(start.len());
    data.extend(moved.difference(&kept).chain(coils..model.outputs.len()));
    data.extend(latches.difference(&moved).filter(|&it| contacts[it] < WIDE));
    let sources = (model.outputs.len()..).zip(situation.sources);
    data.extend(sources.filter(|it| it.1.is_restless).map(|it| it.0));
    for _ in 0..MOST_ROUNDS {
        let before = data.intersection_count(&kept);
        spread(&sample, &mut symbolic, start, &mut data, &kept, &sure);
        if data.intersection_count(&kept) == before {
            break;
        }
    }
    let work: u64 = moved.intersection(&data).map(|it| moves[it]).sum();
    let stays_put = |it: usize| {
        habits[it].moves > 0 && habits[it].pulse > LONG_PULSE
            || habits[it].moves < 2 && gates.contains(it)
    };
    let selectors = (0..coils).filter(|&it| !data[it] && stays_put(it)).collect();
    Roles { data, selectors, contacts: work as f64 / sample.span() as f64 }
}

/// The control, among some coils that each come after the length of their pulse, and the longest
/// pulse that was tried for it.
fn choose(
    sample: &Sample,
    coils: impl Iterator<Item = (usize, usize)>,
    moves: &[u64],
) -> (FixedBitSet, usize) {
    let bands = coils
        .map(|(pulse, coil)| (pulse.max(SHORT_PULSE).next_power_of_two(), coil))
        .into_group_map();
    let mut tried = FixedBitSet::with_capacity(moves.len());
    let (mut best, mut has_failed) = (pare(sample, tried.clone(), moves), false);
    let mut longest = SHORT_PULSE;
    for (pulse, band) in bands.into_iter().sorted_unstable() {
        tried.extend(band);
        let pared = pare(sample, tried.clone(), moves);
        if pared.1 < best.1 {
            (best, longest, has_failed) = (pared, pulse, false);
        } else if std::mem::replace(&mut has_failed, true) {
            break;
        }
    }
    (best.0, longest)
}

/// Drops the coils with the most branches, again and again, and gives the cheapest set on the way.
fn pare(sample: &Sample, mut control: FixedBitSet, moves: &[u64]) -> (FixedBitSet, u64) {
    let mut best = (FixedBitSet::new(), u64::MAX);
    loop {
        let (branches, cost) = sample.branches(&control, moves.len());
        let work =
            CONTACT_A_TICK * control.zeroes().map(|it| moves[it]).sum::<u64>() / sample.span();
        if cost + work < best.1 {
            best = (control.clone(), cost + work);
        }
        let most = control.ones().map(|it| branches[it]).max().unwrap_or(0);
        if most <= FEW_BRANCHES || work > best.1 {
            return best;
        }
        control
            .ones()
            .filter(|&it| 2 * branches[it] > most)
            .collect_vec()
            .into_iter()
            .for_each(|it| control.remove(it));
    }
}

/// `control`, and those of `lines` that do not branch as the bits of a bus do.
fn with_lines(
    sample: &Sample,
    control: &FixedBitSet,
    mut lines: FixedBitSet,
    coils: usize,
) -> FixedBitSet {
    loop {
        let both = control | &lines;
        let (branches, _) = sample.branches(&both, coils);
        let most = lines.ones().map(|it| branches[it]).max().unwrap_or(0);
        if most <= 2 * FEW_BRANCHES {
            return both;
        }
        lines = lines.ones().filter(|&it| 2 * branches[it] <= most).collect();
    }
}

/// Adds to `data` what it reaches in the first part of the sample. It does not pass through the
/// coils that are `kept`, but for those that are not `sure`, and that it reaches more often than not.
fn spread(
    sample: &Sample,
    symbolic: &mut Symbolic,
    start: &[Term],
    data: &mut FixedBitSet,
    kept: &FixedBitSet,
    sure: &FixedBitSet,
) {
    let (mut real, outputs, rows) =
        (start.to_vec(), symbolic.model.outputs.len(), sample.len() / 16);
    let (mut reached, often) = (vec![0; outputs], sample.span() / 16 / 2);
    let unknown = start.iter().enumerate().map(|(it, &value)| if data[it] { X } else { value });
    symbolic.start(sample.first, unknown.collect(), None);
    let mut next = sample.first;
    for (tick, changes) in sample.rows().take(rows) {
        changes.iter().for_each(|&coil| real[coil as usize] = !real[coil as usize]);
        for now in next..=tick {
            symbolic.tick();
            for coil in symbolic.changed.clone() {
                let is_reached = symbolic.variables()[coil] == X;
                reached[coil] += u64::from(is_reached);
                let stays = reached[coil] > often && !sure.contains(coil);
                if data[coil] || is_reached && (stays || !kept.contains(coil)) {
                    data.insert(coil);
                    symbolic.restate(coil, X);
                } else if is_reached {
                    let is_due = now < tick && changes.binary_search(&(coil as u32)).is_ok();
                    symbolic.put(coil, real[coil].inverted_if(is_due));
                }
            }
        }
        next = tick + 1;
    }
}

/// The coils that join a word of latches straight to a bus that others share. Power goes round and
/// round through such contacts, so on formulas they would never come to rest.
fn two_way_gates(model: &Model, latches: &FixedBitSet) -> FixedBitSet {
    let is_latch = |segment| model.output(segment).is_some_and(|it| latches.contains(it));
    let ends =
        model.circuit.contacts.iter().flat_map(|it| [(it.a, it.b, it.coil), (it.b, it.a, it.coil)]);
    let joins = ends
        .filter(|&(latch, bus, coil)| is_latch(latch) && bus != Segment::POWER && !is_latch(coil))
        .collect_vec();
    let sharers = joins.iter().map(|it| (it.0, it.1)).unique().counts_by(|it| it.1);
    let widths = joins
        .iter()
        .filter(|it| sharers[&it.1] > 1)
        .map(|it| (it.1, it.2))
        .unique()
        .counts_by(|it| it.1);
    widths
        .into_iter()
        .filter(|it| it.1 as u64 >= WIDE)
        .filter_map(|it| model.output(it.0))
        .collect()
}
