//! The formulas of all recordings. They have most of them in common, so each is simplified only once.

use rustc_hash::FxHashMap;

use super::Plan;
use crate::engine::fast::machine::Origin;
use crate::logic::{Gate, Graph, Term};

#[derive(Clone, Default)]
pub struct Formulas {
    /// It starts with the variables, in their order. A recording borrows it.
    pub graph: Graph<Origin>,
    /// For each gate so far, the selectors that it reads, as bits by their place in the plan's list.
    selectors: Vec<u64>,
}

impl Formulas {
    pub fn new(plan: &Plan) -> Self {
        let (mut graph, mut selectors) = (Graph::default(), vec![0; 1 + plan.data.len()]);
        for variable in 0..plan.data.len() {
            graph.add(Gate::Variable(Origin::Output(variable as u32)));
        }
        for (place, &selector) in plan.selectors.iter().enumerate() {
            selectors[at_root(selector).index()] = bit(place);
        }
        Self { graph, selectors }
    }

    /// Those that `term` may read, as their [bits](bit).
    pub fn selectors(&mut self, graph: &Graph<Origin>, term: Term) -> u64 {
        for gate in &graph.gates()[self.selectors.len()..] {
            let read = gate.operands().iter().fold(0, |all, it| all | self.selectors[it.index()]);
            self.selectors.push(read);
        }
        self.selectors[term.index()]
    }

    /// `term` with no selector in it. `known` has the value of each that it reads, and gets the gates on the way.
    pub fn given(
        &self,
        graph: &mut Graph<Origin>,
        term: Term,
        known: &mut FxHashMap<usize, Term>,
    ) -> Term {
        let find = |known: &FxHashMap<usize, Term>, term: Term| match self.selectors[term.index()] {
            0 => Some(term),
            _ => known.get(&term.index()).map(|&it| term.apply(it)),
        };
        let mut open = vec![term];
        while let Some(&next) = open.last() {
            let gate = graph.gates()[next.index()];
            if find(known, next).is_some() {
                open.pop();
            } else if let Some(&missing) =
                gate.operands().iter().find(|&&it| find(known, it).is_none())
            {
                open.push(missing);
            } else {
                let gate = gate.map(|it| find(known, it).expect("none is missing"));
                known.insert(next.index(), graph.add(gate));
            }
        }
        find(known, term).expect("it has been worked out")
    }
}

/// What a variable of the data is at the root.
pub fn at_root(variable: usize) -> Term {
    Term::of_gate(1 + variable)
}

/// Of the selector at this place. Several may share one, and are then guarded together.
pub fn bit(place: usize) -> u64 {
    1 << (place % u64::BITS as usize)
}
