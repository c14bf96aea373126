//! The drives of timed and latching relays.

use relayc_runtime::logic::Term;
use relayc_runtime::{Mechanism, Segment};
use relayc_verify::safety::System;
use relayc_verify::sat;
use rustc_hash::FxHashMap;

use super::Fit;
use super::gates::{Counter, delayed, feed, latch, sampled};
use crate::jitter::STEPS;

/// A wait of up to so many steps has a latch for each. Those follow from the coil's last steps
/// alone, whatever came before, which a counter does not.
const LONGEST_TALLY: u64 = 16 * STEPS as u64;

/// Puts the state of `mechanism` after the step among `powered`, and gives whether it is waiting.
pub fn follow(
    system: &mut System,
    (mechanism, start): (&Mechanism, bool),
    fit: Fit,
    powered: &mut FxHashMap<Segment, Term>,
) -> Term {
    let timed = match *mechanism {
        Mechanism::Timed(timed) => timed,
        Mechanism::Latching { set, reset, armature } => {
            let is_driven = system.graph.xor(powered[&set], powered[&reset]);
            powered.insert(armature, sampled(system, powered[&set], is_driven, start));
            return Term::FALSE;
        }
    };
    let wait = |level| u64::from(STEPS) * u64::from(timed.times.to_follow(level) - 1);
    // It counts steps from one short of a tick, so that its upper bits count the ticks begun.
    let first = u64::from(STEPS) - 1;
    let waited = Counter::new(system, first, first + wait(false).max(wait(true)));
    let (was_in, coil) = (latch(system, Some(start)), powered[&timed.coil]);
    let [drops, pulls] = [false, true].map(|level| {
        let has_level = coil.inverted_if(!level);
        let mut tally = |steps| has_held(system, has_level, steps, start == level);
        let (has_level, is_due) = match fit {
            _ if wait(level) <= LONGEST_TALLY => (tally(wait(level)), Term::TRUE),
            // It may end in any later step, and so also in the right one.
            Fit::Loose => (tally(LONGEST_TALLY), sat::variable(&mut system.graph)),
            Fit::Exact => {
                let is_over = waited.is_at_least(&mut system.graph, first + wait(level));
                (has_level, system.graph.and(is_over, was_in.inverted_if(level)))
            }
        };
        system.graph.and(has_level, is_due)
    });
    // One that drops at once has no memory but its tally.
    let is_in = if wait(false) == 0 && wait(true) <= LONGEST_TALLY {
        pulls
    } else {
        system.graph.mux(was_in, !drops, pulls)
    };
    let waits = system.graph.xor(coil, is_in);
    feed(system, was_in, is_in);
    let bits = waited.count(system, Term::TRUE, !waits);
    powered.insert(timed.armature, is_in);
    powered.extend(timed.counter().zip(bits.into_iter().skip(STEPS.ilog2() as usize)));
    waits
}

/// Whether `term` is true, and was in so many `steps` before. Before the first it was `start`.
fn has_held(system: &mut System, term: Term, steps: u64, start: bool) -> Term {
    (0..steps).fold(term, |shorter, _| {
        let before = delayed(system, shorter, start);
        system.graph.and(term, before)
    })
}
