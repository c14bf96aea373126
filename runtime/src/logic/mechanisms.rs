//! Timed and latching relays as gates.

use std::hash::Hash;

use super::{Graph, Term, Variable};
use crate::{Mechanism, Segment};

/// The state of `mechanism` after a tick, given the levels of its coils in it, and its state
/// `before`.
pub(super) fn next_state(
    graph: &mut Graph<Variable>,
    mechanism: &Mechanism,
    powered: impl Fn(Segment) -> Term,
    before: &[Term],
) -> Vec<Term> {
    let (&was_in, counter) = before.split_first().expect("it has an armature");
    match mechanism {
        &Mechanism::Latching { set, reset, .. } => {
            let is_driven = graph.xor(powered(set), powered(reset));
            vec![graph.mux(is_driven, powered(set), was_in)]
        }
        Mechanism::Timed(timed) => {
            let coil = powered(timed.coil);
            let [operated, released] =
                [true, false].map(|it| at_least(graph, counter, timed.times.to_follow(it) - 1));
            let (differs, is_due) =
                (graph.xor(coil, was_in), graph.mux(was_in, released, operated));
            let waits = graph.and(differs, !is_due);
            let (mut state, mut carry) = (vec![graph.mux(is_due, coil, was_in)], Term::TRUE);
            for &bit in counter {
                let sum = graph.xor(bit, carry);
                state.push(graph.and(waits, sum));
                carry = graph.and(bit, carry);
            }
            state
        }
    }
}

pub(crate) fn at_least<V: Copy + Eq + Hash>(
    graph: &mut Graph<V>,
    bits: &[Term],
    least: u32,
) -> Term {
    bits.iter().enumerate().fold(Term::TRUE, |lower, (place, &bit)| match least >> place & 1 {
        1 => graph.and(bit, lower),
        _ => graph.or(bit, lower),
    })
}
