//! Logic optimisation: the same machine with fewer gates, for steppers that pay for each in every step.
//!
//! Eliminating two-way contacts leaves several times the gates that a function needs. Each pass
//! replaces a gate only by a term with the same truth table over some gates below it, so every output
//! stays the same function. The machine must have no tangles.

mod resubstitution;

use rustc_hash::FxHashMap;

use super::machine::{Machine, Origin};
use crate::logic::{
    Cone, Formula, Gate, Graph, Limits, MOST_VARIABLES, Term, VARIABLES, surely_equal_nearby,
};

/// A cone may widen past a table, since it often narrows again.
const CONE: Limits = Limits { leaves: MOST_VARIABLES + 2, gates: 24 };

impl Machine {
    pub fn shrunk(&self) -> Self {
        let mut machine = self.clone();
        machine.merge_twins();
        machine.resubstitute();
        machine.refactor();
        machine
    }

    /// Replaces each gate by an earlier one that surely has the same value, or the opposite. That
    /// finds what a circuit works out twice, such as the two carries of an adder.
    /// Gates with the same samples are candidates, and a truth table has to prove it.
    pub fn merge_twins(&mut self) {
        let mut first = FxHashMap::default();
        self.rebuild(|graph, _, gate, moved| {
            let term = graph.add(gate.map(|operand| operand.among(moved)));
            let is_inverted = graph.samples(term) & 1 == 1;
            let plain = term.inverted_if(is_inverted);
            let twin = *first.entry(graph.samples(plain)).or_insert(plain);
            if graph.surely_equal(plain, twin) || surely_equal_nearby(graph.gates(), plain, twin) {
                twin.inverted_if(is_inverted)
            } else {
                term
            }
        });
    }

    fn resubstitute(&mut self) {
        let gates = resubstitution::resubstitute(&self.gates, self.reader_counts());
        self.rebuild(|graph, index, _, moved| {
            let (gate, is_inverted) = gates[index];
            let operand = |it: Term| it.inverted_if(gates[it.index()].1).among(moved);
            graph.add(gate.map(operand)).inverted_if(is_inverted)
        });
    }

    /// Refactoring, as in ABC: where nothing else reads the gates of a cone, the formula of its table
    /// takes their place if that is smaller.
    fn refactor(&mut self) {
        let (gates, readers) = (&self.gates, self.reader_counts());
        let (mut formulas, mut cuts) = (FxHashMap::default(), FxHashMap::default());
        let mut is_replaced = vec![false; gates.len()];
        for tip in (0..gates.len()).rev().filter(|&it| !gates[it].operands().is_empty()) {
            if is_replaced[tip] {
                continue;
            }
            let is_its_own = |cone: &Cone<Origin>, leaf: usize| {
                let operands = cone.inner.iter().flat_map(|&it| gates[it as usize].operands());
                leaf == tip
                    || operands.filter(|it| it.index() == leaf).count() == readers[leaf] as usize
            };
            let mut cone = Cone::new(gates, &[Term::of_gate(tip)]).grown(CONE, is_its_own);
            // A formula needs a gate for every two leaves.
            if cone.inner.len() < cone.leaves.len().max(3) {
                continue;
            }
            cone.leaves.sort_unstable();
            let [table] = cone.tables([Term::of_gate(tip)], &VARIABLES);
            let formula =
                formulas.entry(table).or_insert_with(|| Formula::new(&[table], MOST_VARIABLES));
            if formula.size() < cone.inner.len() {
                cone.inner.iter().for_each(|&it| is_replaced[it as usize] = true);
                cuts.insert(tip, (table, cone.leaves));
            }
        }
        self.rebuild(|graph, index, gate, moved| match cuts.get(&index) {
            Some((table, leaves)) => {
                let leaves = Vec::from_iter(leaves.iter().map(|&leaf| moved[leaf as usize]));
                formulas[table].of(&leaves, |gate| graph.add(gate))
            }
            None if is_replaced[index] => Term::FALSE,
            None => graph.add(gate.map(|operand| operand.among(moved))),
        });
    }

    /// With `copy` as for [`Machine::move_to`].
    fn rebuild(
        &mut self,
        copy: impl FnMut(&mut Graph<Origin>, usize, Gate<Origin>, &[Term]) -> Term,
    ) {
        let mut graph = Graph::default();
        self.move_to(&mut graph, copy);
        self.adopt(graph);
    }
}
