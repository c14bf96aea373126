//! Telling whether a watched segment changes in a leap, without a look at each.
//!
//! The bits of a register change only while it is loaded. So those with one enable get a *flag*,
//! `enable & (any bit differs from what it is offered)`, which a sweep passes over while the register
//! holds. All other changes share a flag, and the alarm turns over if any flag is on.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::engine::fast::machine::Origin;
use crate::logic::{Gate, Graph, Term};

/// Fewer bits are not worth a flag of their own.
const FEWEST_BITS: usize = 8;

pub struct Alarm {
    /// The next value of its output.
    pub term: Term,
    /// For each output and each tick in which its formula changes, a term that is on if its value does.
    pub flags: FxHashMap<(usize, u64), Term>,
}

/// A formula that takes the place of another.
struct Step {
    /// The output, and the tick.
    place: (usize, u64),
    before: Term,
    after: Term,
}

/// That which is the output with this `number`.
pub fn alarm(
    graph: &mut Graph<Origin>,
    number: usize,
    timelines: &FxHashMap<usize, Vec<(u64, Term)>>,
) -> Alarm {
    let steps = timelines.iter().sorted_unstable().flat_map(|(&output, timeline)| {
        let pairs = timeline.iter().tuple_windows();
        pairs.map(move |(&(_, before), &(tick, after))| Step {
            place: (output, tick),
            before,
            after,
        })
    });
    let steps = steps.collect_vec();
    let widths = steps.iter().filter_map(|step| Some(step.load(graph)?.0)).counts();
    let loads = steps.iter().map(|step| {
        let load = step.load(graph).filter(|(enable, _)| widths[enable] >= FEWEST_BITS);
        let (enable, offered) = load.unwrap_or((Term::TRUE, step.after));
        (enable, (step, offered))
    });
    let (mut any_flag, mut flags) = (Term::FALSE, FxHashMap::default());
    for (enable, bits) in loads.into_group_map().into_iter().sorted_by_key(|it| it.0) {
        let differs = bits.iter().fold(Term::FALSE, |any, &(step, offered)| {
            let change = graph.xor(step.before, offered);
            graph.or(any, change)
        });
        let flag = graph.and(enable, differs);
        flags.extend(bits.iter().map(|(step, _)| (step.place, flag)));
        any_flag = graph.or(any_flag, flag);
    }
    let alarm = graph.add(Gate::Variable(Origin::Output(number as u32)));
    Alarm { term: graph.xor(alarm, any_flag), flags }
}

impl Step {
    /// The enable and what is offered, if it chooses between that and the formula before.
    fn load(&self, graph: &Graph<Origin>) -> Option<(Term, Term)> {
        let Gate::Mux([condition, then, otherwise]) = graph.gates()[self.after.index()] else {
            return None;
        };
        let [then, otherwise] =
            [then, otherwise].map(|it| it.inverted_if(self.after.is_inverted()));
        let sides = [(condition, then, otherwise), (!condition, otherwise, then)];
        sides.into_iter().find(|it| it.2 == self.before).map(|it| (it.0, it.1))
    }
}
