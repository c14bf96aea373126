//! A long wait of a timed relay, as one addition in a trace.
//!
//! The count is read only to see whether the wait ends. If it is far from that, any count gives the
//! same answers, so a trace counts from 0, which costs next to no gates. If it then comes to its
//! number of ticks, the count was never reset, and is what it was plus those. Otherwise it is right.

use crate::Times;
use crate::engine::fast::machine::Origin;
use crate::engine::fast::model::Model;
use crate::logic::{Graph, Term, at_least};

/// A trace that counts from 0 has fewer ticks, with the one that it looks ahead.
pub const REACH: u32 = 80;

/// Its parts are outputs of the model.
pub struct Timer {
    armature: usize,
    pub count: Vec<usize>,
    times: Times,
}

impl Timer {
    /// Those that wait for long enough.
    pub fn all(model: &Model) -> impl Iterator<Item = Self> {
        let long =
            model.circuit.timed().filter(|it| it.times.operate.max(it.times.release) > 2 * REACH);
        long.filter_map(|timed| {
            let count = timed.counter().map(|bit| model.output(bit)).collect::<Option<_>>()?;
            Some(Self { armature: model.output(timed.armature)?, count, times: timed.times })
        })
    }

    /// Whether, from the state `start`, it acts as it would with a count of 0.
    pub fn is_far(&self, graph: &mut Graph<Origin>, start: &[Term]) -> Term {
        let count = Vec::from_iter(self.count.iter().map(|&bit| start[bit]));
        let [operating, releasing] = [true, false].map(|on| match self.times.to_follow(on) {
            1 => Term::TRUE,
            ticks => !at_least(graph, &count, ticks.saturating_sub(REACH + 1).max(1)),
        });
        graph.mux(start[self.armature], releasing, operating)
    }

    /// Turns the count in `now`, which began at 0 so many `ticks` ago, into the real one.
    pub fn add_start(
        &self,
        graph: &mut Graph<Origin>,
        start: &[Term],
        now: &mut [Term],
        ticks: u32,
    ) {
        let count = Vec::from_iter(self.count.iter().map(|&bit| now[bit]));
        let (has_run_on, mut carry) = (at_least(graph, &count, ticks), Term::FALSE);
        for (place, &bit) in self.count.iter().enumerate() {
            let differ = start[bit].inverted_if(ticks >> place & 1 == 1);
            let sum = graph.xor(differ, carry);
            carry = graph.mux(differ, carry, start[bit]);
            now[bit] = graph.mux(has_run_on, sum, now[bit]);
        }
    }
}
