//! Checking a proof afresh, by other means than found it. `None` means that the time ran out.

use std::time::Instant;

use relayc_runtime::logic::{Term, VARIABLES, simulate};

use super::explicit::{State, States};
use super::system::Cone;
use crate::sat::Clauses;

/// Whether `clauses` hold at the start, are kept by each step, and rule out what is bad.
pub(super) fn is_invariant(cone: &Cone, clauses: &[Vec<Term>], deadline: Instant) -> Option<bool> {
    let (gates, mut solver) = (&cone.gates[..], Clauses::new(Some(deadline)));
    solver.require(gates, &[cone.constraint]);
    clauses.iter().for_each(|clause| solver.require(gates, clause));
    let mut is_sound = !solver.decide(gates, &[cone.bad], u64::MAX)?;
    for clause in clauses {
        let broken = Vec::from_iter(clause.iter().map(|&it| !cone.next(it)));
        is_sound &= clause.iter().any(|&it| cone.at_start(it) == Some(true));
        is_sound &= !solver.decide(gates, &broken, u64::MAX)?;
    }
    Some(is_sound)
}

/// Whether every start is among `states`, no step leaves them, and none is bad.
pub(super) fn is_closed(cone: &Cone, states: &States, deadline: Instant) -> Option<bool> {
    let is_on = |state: &State, place: usize| state[place / 64] >> (place % 64) & 1 == 1;
    let latches = || cone.latches.iter().enumerate();
    let is_start =
        |state: &&State| latches().all(|(place, it)| it.start != Some(!is_on(state, place)));
    let chosen = cone.latches.iter().filter(|it| it.start.is_none()).count();
    let mut is_sound = states.iter().filter(is_start).count() == 1 << chosen;
    // The first inputs differ from lane to lane, and the others from round to round.
    let (inputs, mut words) = (Vec::from_iter(cone.inputs()), vec![0; cone.gates.len()]);
    let (narrow, wide) = inputs.split_at(inputs.len().min(VARIABLES.len()));
    narrow.iter().zip(VARIABLES).for_each(|(input, word)| words[input.index()] = word);
    let spread = |bit: bool| if bit { u64::MAX } else { 0 };
    for (state, round) in
        states.iter().flat_map(|it| (0..1 << wide.len()).map(move |round| (it, round)))
    {
        if Instant::now() >= deadline {
            return None;
        }
        latches().for_each(|(place, it)| words[it.now.index()] = spread(is_on(state, place)));
        (0..).zip(wide).for_each(|(bit, it)| words[it.index()] = spread(round >> bit & 1 == 1));
        let values = simulate(&cone.gates, |name| words[name.term().index()]);
        let mut lanes = cone.constraint.among(&values);
        is_sound &= lanes & cone.bad.among(&values) == 0;
        while lanes != 0 {
            let (lane, mut alike, mut next) =
                (lanes.trailing_zeros(), lanes, State::from_elem(0, state.len()));
            for (place, latch) in latches() {
                let word = latch.next.among(&values);
                next[place / 64] |= (word >> lane & 1) << (place % 64);
                alike &= !(word ^ spread(word >> lane & 1 == 1));
            }
            is_sound &= states.contains(&next);
            lanes &= !alike;
        }
    }
    Some(is_sound)
}
