//! Finding the *offbeat* coils, which keep a domain from leaping, so that they can have one of their own.
//!
//! A leap must read all its crossings before it changes a wire that others read. Flip-flops on one edge
//! do: they read while the clock is at one level, the *beat*, and their outputs hold for so long. Of the
//! coils that remember anything, these are offbeat:
//!
//! 1. One that a crossing gets to outside the beat, such as a seal-in relay that one clock sets and
//!    another clears, or the first latch of a flip-flop on the other edge.
//! 2. One that other domains read, and that does not hold during the beat, as in a ripple counter.
//! 3. One that a crossing gets to although it holds at every level, as a latch does that a pulse loads.
//! 4. If that adds few, the second latches of the flip-flops of rule 1. Their domain can then leap too.
//!
//! An offbeat coil is a crossing to those that stay, and what it reads is read by another domain.

use fixedbitset::FixedBitSet;
use itertools::{Itertools, chain};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::cut::holders;
use super::domain::Domain;
use crate::Segment;
use crate::engine::clock_period;
use crate::engine::fast::leaps::{LONGEST_IN_A_DOMAIN, edges};
use crate::engine::fast::machine::Machine;
use crate::engine::fast::model::Model;
use crate::lists::Lists;
use crate::logic::Gate;

/// The most relays that a clock is followed through.
const DEEPEST: usize = 8;

/// Rule 4 may find up to so many times as many coils. A latch alone makes it take all that follows.
const GAIN_OF_A_LEAP: usize = 3;

/// The domain when its clocks have long been as they are in `tick`.
struct Level {
    tick: u64,
    machine: Machine,
}

/// Finds the coils that remember, and that others get to through no such coil. Each is found once.
struct Search<'a> {
    links: Lists<u32>,
    remembers: &'a [bool],
    seen: FixedBitSet,
}

/// For the beat that leaves the fewest.
pub fn offbeat(domain: &Domain) -> Vec<Segment> {
    let (model, period) = (&domain.model, clock_period(&domain.model.circuit));
    if period > LONGEST_IN_A_DOMAIN {
        return Vec::new();
    }
    let levels = edges(&model.circuit, period).into_iter().map(|tick| Level::new(model, tick));
    let (levels, remembers) = (levels.collect_vec(), remembering(&model.machine));
    let beats = model.circuit.clocks.iter().cartesian_product([false, true]);
    let choices = beats.cartesian_product([true, false]).map(|((clock, is_high), takes_pairs)| {
        let (beat, rest) = levels.iter().partition(|it| clock.pattern.is_high(it.tick) == is_high);
        let found = outside([beat, rest], takes_pairs, &remembers, domain);
        (found.count_ones(..) * if takes_pairs { 1 } else { GAIN_OF_A_LEAP }, found)
    });
    let (_, fewest) = choices.min_by_key(|it| it.0).unwrap_or_default();
    fewest.ones().map(|output| model.outputs[output]).collect()
}

/// By the rules above, the last only if it `takes_pairs`.
fn outside(
    [beat, rest]: [Vec<&Level>; 2],
    takes_pairs: bool,
    remembers: &[bool],
    domain: &Domain,
) -> FixedBitSet {
    let machine = &domain.model.machine;
    let holds = |levels: &[&Level], output| levels.iter().all(|level| level.holds(output, machine));
    let forwards = |machine| Search::new(links(machine), remembers);
    let [mut in_beat, mut in_rest] =
        [&beat, &rest].map(|levels| levels.iter().map(|it| forwards(&it.machine)).collect_vec());
    let mut ever = forwards(machine);
    let mut backwards = Search::new(links(machine).map(|(from, to)| (to, from)), remembers);
    let exports = domain.exports.iter().filter_map(|wire| domain.model.output(wire.segment));
    let (mut read, passed_on): (Vec<_>, Vec<_>) = exports.partition(|&output| remembers[output]);
    read.extend(backwards.from(&passed_on));
    let mut crossings =
        Vec::from_iter((0..machine.variable_count()).rev().take(domain.crossings.len()));
    let mut found = FixedBitSet::with_capacity(remembers.len());
    loop {
        let open = in_rest.iter_mut().flat_map(|search| search.from(&crossings)).collect_vec();
        let moving = read.into_iter().filter(|&it| !holds(&beat, it));
        let pulsed =
            ever.from(&crossings).into_iter().filter(|&it| holds(&beat, it) && holds(&rest, it));
        let first =
            open.iter().copied().filter(|&it| takes_pairs && holds(&beat, it)).collect_vec();
        let second = in_beat.iter_mut().flat_map(|search| search.from(&first));
        crossings = chain!(open, moving, pulsed, second).filter(|&it| !found.put(it)).collect();
        if crossings.is_empty() {
            return found;
        }
        read = backwards.from(&crossings);
    }
}

/// For each output, whether it holds itself, or is in a loop of outputs that do not.
fn remembering(machine: &Machine) -> Vec<bool> {
    let mut remembers = holders(machine);
    let links = links(machine).filter(|&(from, _)| remembers.get(from as usize) != Some(&true));
    let loops = kosaraju_scc(&DiGraph::<(), ()>::from_edges(links));
    for node in loops.into_iter().filter(|members| members.len() > 1).flatten() {
        remembers.get_mut(node.index()).into_iter().for_each(|it| *it = true);
    }
    remembers
}

/// From each variable or gate to all that read it. The gates are numbered after the variables.
fn links(machine: &Machine) -> impl Iterator<Item = (u32, u32)> + Clone {
    let node = |gate: usize| machine.variable(gate).unwrap_or(machine.variable_count() + gate);
    let gates = machine.gates.iter().map(Gate::operands).zip(machine.variable_count() as u32..);
    let readers = gates.chain(machine.outputs.chunks(1).zip(0..));
    readers.flat_map(move |(terms, to)| terms.iter().map(move |it| (node(it.index()) as u32, to)))
}

impl Level {
    fn new(model: &Model, tick: u64) -> Self {
        let mut values = vec![None; model.machine.variable_count()];
        for clock in &model.circuit.clocks {
            let source = model.source(clock.output).expect("a domain reads its clocks");
            values[model.outputs.len() + source] = Some(clock.pattern.is_high(tick));
        }
        let mut machine = model.machine.given(&values);
        for _ in 0..DEEPEST {
            let known = values.clone();
            let constants = values.iter_mut().zip(&machine.outputs).filter(|it| it.1.is_constant());
            constants.for_each(|(value, term)| *value = Some(term.is_inverted()));
            if values == known {
                break;
            }
            machine = machine.given(&values);
        }
        Self { tick, machine }
    }

    /// Whether the output keeps its value, or takes that of its twin in the `whole` machine.
    fn holds(&self, output: usize, whole: &Machine) -> bool {
        let term = self.machine.outputs[output];
        let copied = self.machine.variable(term.index()).filter(|_| !term.is_inverted());
        copied.is_some_and(|it| whole.outputs.get(it) == Some(&whole.outputs[output]))
    }
}

impl<'a> Search<'a> {
    fn new(links: impl Iterator<Item = (u32, u32)> + Clone, remembers: &'a [bool]) -> Self {
        let nodes = links.clone().map(|(from, to)| from.max(to) as usize + 1).max().unwrap_or(0);
        let links = Lists::new(nodes, links.map(|(from, to)| (from as usize, to)));
        Self { links, remembers, seen: FixedBitSet::with_capacity(nodes) }
    }

    fn from(&mut self, variables: &[usize]) -> Vec<usize> {
        let linked = variables.iter().filter(|it| self.links.keys().contains(it));
        let (mut unvisited, mut found) = (linked.copied().collect_vec(), Vec::new());
        while let Some(node) = unvisited.pop() {
            let next = self.links[node].iter().map(|&it| it as usize);
            for next in next.filter(|&it| !self.seen.put(it)) {
                let remembers = self.remembers.get(next) == Some(&true);
                if remembers { &mut found } else { &mut unvisited }.push(next);
            }
        }
        found
    }
}
