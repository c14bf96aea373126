//! Guessing from samples of a run which [hunches](super::speculation) pay.
//!
//! All that nearly always hold are tried together. Each is credited with the gates that it folds, and
//! charged for its check and its failures. Those that do not pay are dropped, and the rest tried again.

use itertools::Itertools;

use super::samples::Samples;
use super::speculation::{Hunch, assume};
use crate::engine::fast::machine::Machine;
use crate::logic::Term;
use crate::ones;

/// A gate with fewer readers is taken for data, of which too little hangs on a hunch.
const FEWEST_READERS: u32 = 4;

/// Of the samples in which one hunch may fail.
const LARGEST_SHARE: f64 = 0.16;

/// In gates.
const COST_OF_A_CHECK: f64 = 4.0;

const ROUNDS: usize = 6;

/// In the order of their gates, and the share of the samples in which any fails.
pub fn hunches(machine: &Machine, samples: &Samples) -> (Vec<Hunch>, f64) {
    let (mut hunches, count) = (candidates(machine, samples), samples.states.len());
    let price = machine.gates.len() as f64 / count as f64;
    for _ in 0..ROUNDS {
        let (_, gains) = assume(machine, hunches.iter().map(|it| it.0));
        // A failure costs the whole machine, which the hunches that fail in that step share.
        let checked = hunches.iter().zip(&gains).filter(|it| it.1.is_some());
        let mut sharers = vec![0.0; count];
        checked.flat_map(|((_, misses), _)| misses).for_each(|&sample| sharers[sample] += 1.0);
        let mut gains = gains.into_iter();
        let before = hunches.len();
        hunches.retain(|(_, misses)| {
            let failures: f64 = misses.iter().map(|&sample| 1.0 / sharers[sample]).sum();
            let cost = COST_OF_A_CHECK + price * failures;
            gains.next().flatten().is_none_or(|gain| f64::from(gain) > cost)
        });
        if hunches.len() == before {
            break;
        }
    }
    let (hunches, misses): (Vec<_>, Vec<_>) = hunches.into_iter().unzip();
    (hunches, misses.iter().flatten().unique().count() as f64 / count as f64)
}

/// Each with the samples in which it fails. Its term is the earliest that the gate's operands lead to.
fn candidates(machine: &Machine, samples: &Samples) -> Vec<(Hunch, Vec<usize>)> {
    let parts = (0..samples.parts()).map(|part| samples.values(machine, part)).collect_vec();
    let misses = |gate: usize, term: Term| parts.iter().map(move |it| it[gate] ^ term.among(it));
    let (most, readers) = (LARGEST_SHARE * samples.states.len() as f64, machine.reader_counts());
    let (mut usual, mut found) = (Vec::<Term>::new(), Vec::new());
    for (gate, formula) in machine.gates.iter().enumerate() {
        let operands = formula.operands().iter().flat_map(|&it| [it, it.among(&usual)]);
        let terms = operands.chain([Term::FALSE]).flat_map(|it| [it, !it]);
        let is_near =
            |&it: &Term| misses(gate, it).map(u64::count_ones).sum::<u32>() <= most as u32;
        let term = terms.filter(is_near).min().unwrap_or(Term::of_gate(gate));
        usual.push(term);
        if term.index() < gate && readers[gate] >= FEWEST_READERS {
            let misses = misses(gate, term).enumerate();
            let misses = misses.flat_map(|(part, bits)| ones(bits).map(move |it| 64 * part + it));
            found.push((Hunch { gate, term }, misses.collect()));
        }
    }
    found
}
