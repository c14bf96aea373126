//! One word by itself, as formulas.
//!
//! Its shared segments may be fed from outside, and all its coils are free, so what is proved of it
//! holds for every word in every state. Formulas are equal if they are written alike, or if a small
//! truth table shows it. That may miss a memory, and never admits a wrong one.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::words::{End, Parts};
use crate::logic::{Gate, Graph, Logic, Term, Variable};
use crate::{Circuit, Segment};

pub struct LoneWord<'a> {
    parts: &'a Parts,
    ends: IndexSet<End, FxBuildHasher>,
    pub shared: Vec<End>,
    /// Those of its own.
    pub coils: Vec<End>,
    graph: Graph<Variable>,
    variables: FxHashMap<Variable, Term>,
}

impl<'a> LoneWord<'a> {
    pub fn new(parts: &'a Parts) -> Self {
        let mut ends = IndexSet::from_iter([End::Shared(Segment::POWER)]);
        ends.extend(parts.ends());
        let shared = ends.iter().skip(1).filter(|end| matches!(end, End::Shared(_)));
        let coils = parts.contacts.iter().map(|contact| contact.coil).unique();
        let (shared, coils) =
            (shared.copied().collect(), coils.filter(|coil| coil.own().is_some()).collect());
        Self {
            parts,
            ends,
            shared,
            coils,
            graph: Graph::default(),
            variables: FxHashMap::default(),
        }
    }

    /// What the `wanted` are in a tick, if in the one before some coils were `off`, and the second
    /// of each of the `twins` was as the first.
    pub fn next(&mut self, off: &[End], twins: &[[End; 2]], wanted: &[End]) -> Option<Vec<Term>> {
        let contacts = self.parts.contacts.iter().map(|&(mut contact)| {
            contact.coil = first_of(twins, contact.coil);
            // A coil that is off is the opposite of the supply.
            if off.contains(&contact.coil) {
                contact.coil = End::Shared(Segment::POWER);
                contact.normally_closed ^= true;
            }
            contact.map(|end| self.segment(end))
        });
        let circuit = Circuit {
            segment_count: self.ends.len() as u32,
            contacts: contacts.collect(),
            diodes: self.parts.diodes.iter().map(|it| it.map(|end| self.segment(end))).collect(),
            ..Circuit::default()
        };
        let segments = |ends: &[End]| ends.iter().map(|&end| self.segment(end)).collect_vec();
        let (logic, tangles) =
            Logic::with_tangles(&circuit, &segments(&self.shared), &segments(wanted));
        let copies = self.graph.copy(&logic.gates, |graph, variable| {
            *self.variables.entry(variable).or_insert_with(|| graph.add(Gate::Variable(variable)))
        });
        tangles.is_empty().then(|| logic.outputs.iter().map(|it| it.among(&copies)).collect())
    }

    pub fn are_equal(&self, a: Term, b: Term) -> bool {
        self.graph.surely_equal(a, b)
    }

    /// Whether `term` is `end` left alone: a coil as it was, or a shared segment as it is fed.
    pub fn is_at_rest(&self, term: Term, end: End) -> bool {
        let kind = if end.own().is_some() { Variable::Coil } else { Variable::Source };
        self.variables.get(&kind(self.segment(end))).is_some_and(|&it| self.are_equal(term, it))
    }

    fn segment(&self, end: End) -> Segment {
        Segment(self.ends.get_index_of(&end).expect("all ends are listed") as u32)
    }
}

pub fn first_of(twins: &[[End; 2]], coil: End) -> End {
    twins.iter().find(|[_, second]| *second == coil).map_or(coil, |&[first, _]| first)
}
