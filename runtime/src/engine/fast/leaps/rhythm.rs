//! Guessing the periods worth leaping over. A wrong guess costs time, and never exactness.
//!
//! Any multiple of the clocks' period will do. Where relays divide the clock or make their own, a
//! copy of the run is traced for a while to find theirs.

use std::cmp::Reverse;

use itertools::Itertools;
use num_integer::Integer;

use super::accesses::Accesses;
use super::plan::Situation;
use crate::Circuit;
use crate::engine::clock_period;
use crate::engine::fast::machine::Origin;
use crate::engine::fast::memories::Memories;
use crate::engine::fast::method::Stop;
use crate::engine::fast::symbolic::{Symbolic, X};
use crate::logic::Term;

/// A sequencer or an oscillator of relays shows in the coils with the most contacts.
const COILS_OBSERVED: usize = 12;
const LONGEST_OBSERVED: usize = 256;
const LONGEST: u64 = 1 << 16;
const MOST_PHASES: usize = 4;

pub struct Rhythm {
    pub period: u64,
    /// Ticks of the period with which a leap may best start: those in which a clock turns over.
    pub phases: Vec<u64>,
}

/// The joint period of the clocks, unless it is too long, or much longer than any one's.
pub fn short_period(circuit: &Circuit) -> Option<u64> {
    let longest = circuit.clocks.iter().map(|it| it.pattern.period()).max().unwrap_or(1);
    let most = longest.saturating_mul(4).clamp(LONGEST_OBSERVED as u64, LONGEST);
    Some(clock_period(circuit)).filter(|&period| period <= most)
}

/// The first few ticks of their `period` in which clocks turn over.
pub fn edges(circuit: &Circuit, period: u64) -> Vec<u64> {
    let edges = circuit.clocks.iter().flat_map(|clock| {
        let is_high = |tick| clock.pattern.is_high(tick);
        (0..period).filter(move |&tick| is_high(tick) != is_high(tick + period - 1)).take(2)
    });
    edges.unique().take(MOST_PHASES).collect()
}

/// That of the clocks, and a slower one if relays keep it.
pub fn rhythms(symbolic: &mut Symbolic, memories: &Memories, situation: &Situation) -> Vec<Rhythm> {
    let circuit = &symbolic.model.circuit;
    let Some(clocked) = short_period(circuit) else { return Vec::new() };
    let phases = edges(circuit, clocked);
    let of_clocks = (!phases.is_empty()).then_some(Rhythm { period: clocked, phases });
    let has_room = clocked as usize <= LONGEST_OBSERVED / 2;
    let slower = has_room.then(|| observe(symbolic, memories, situation, clocked));
    of_clocks.into_iter().chain(slower.filter(|it| it.period > clocked)).collect()
}

/// The joint period of the clocks and of those busy coils that are seen to repeat.
fn observe(
    symbolic: &mut Symbolic,
    memories: &Memories,
    situation: &Situation,
    clocked: u64,
) -> Rhythm {
    let model = symbolic.model;
    let gates = model.machine.gates.iter().zip(model.machine.reader_counts());
    let coils = gates.filter_map(|(gate, readers)| match gate.variable()? {
        Origin::Output(output) => Some((Reverse(readers), model.outputs[output as usize])),
        _ => None,
    });
    let coils = coils.filter(|&(_, coil)| situation.is_real(coil)).k_smallest(COILS_OBSERVED);
    let mut traces = coils.map(|(_, coil)| (coil, Vec::new())).collect_vec();
    let mut scout = dyn_clone::clone_box(situation.method);
    let known = |value: Option<bool>| value.map_or(X, Term::from);
    if memories.size == 0 {
        for _ in 0..3 * LONGEST_OBSERVED {
            scout.run(1, Stop::Never);
            traces.iter_mut().for_each(|(coil, trace)| trace.push(known(scout.powered(*coil))));
        }
    } else {
        // The whole circuit may be slow, and a rhythm that depends on a memory could not be proved.
        scout.run(1, Stop::Never);
        let outputs =
            model.outputs.iter().map(|&it| situation.is_real(it).then(|| scout.powered(it))?);
        let start = outputs.chain(situation.set.iter().copied()).map(known).collect();
        symbolic.start(situation.tick % clocked + 1, start, None);
        for _ in 0..3 * LONGEST_OBSERVED {
            traces.iter_mut().for_each(|(coil, trace)| trace.push(symbolic.term(*coil)));
            Accesses::new(memories).tick(symbolic);
        }
        symbolic.work = 0;
    }
    let mut slower = Rhythm { period: clocked, phases: Vec::new() };
    for (_, trace) in traces {
        let repeats = |&period: &usize| trace[period..] == trace[..trace.len() - period];
        let Some(period) = (1..=LONGEST_OBSERVED).find(repeats) else { continue };
        let joint = slower.period.lcm(&(period as u64));
        if joint > slower.period && joint <= LONGEST_OBSERVED as u64 {
            let edges = (1..=period).filter(|&at| trace[at] != trace[at - 1]).take(2);
            let phases = edges.map(|at| (situation.tick + at as u64) % joint).collect();
            slower = Rhythm { period: joint, phases };
        }
    }
    slower
}
