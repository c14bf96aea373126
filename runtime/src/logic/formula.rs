//! Small functions that stand apart from any graph, and going between them and truth tables.
//!
//! A table becomes gates by Shannon expansion: `f` is `f₁` while `x` is true and `f₀` otherwise,
//! where `f₁` and `f₀` are its cofactors. That holds for any `x`, so the choice of `x` changes only
//! the size. The graph folds each choice: `a ? b : 0` is `a & b`, and `a ? !b : b` is `a ^ b`.

use smallvec::SmallVec;

use super::table::variable_word;
use super::{Cone, Gate, Graph, MOST_VARIABLES, Term, TruthTable, cofactors, simulate, used};

/// A variable of a [`Formula`]: the argument in this place, from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Argument(pub usize);

/// A function as gates. Its arguments are the first, in their order, after [`Gate::False`].
#[derive(Clone)]
pub(crate) struct Formula {
    pub gates: Vec<Gate<Argument>>,
    pub result: Term,
}

impl Formula {
    pub fn new(table: &[u64], variables: usize) -> Self {
        debug_assert_eq!(table.len(), 1 << variables.saturating_sub(MOST_VARIABLES));
        let mut graph = Graph::default();
        (0..variables).for_each(|place| _ = graph.add(Gate::Variable(Argument(place))));
        // The variables past those of one word choose between the words.
        let mut terms: Vec<_> = table.iter().map(|&word| expand(&mut graph, word)).collect();
        for variable in MOST_VARIABLES..variables {
            let choose = |pair: &[Term]| graph.mux(Term::of_gate(1 + variable), pair[1], pair[0]);
            terms = terms.chunks(2).map(choose).collect();
        }
        Self { gates: graph.into_gates(), result: terms[0] }
    }

    /// The gates of `cone` as they are, with its leaves for arguments.
    pub fn of_cone<V: Copy>(cone: &Cone<V>, tip: Term) -> Self {
        let local = |term: Term| term.apply(Term::of_gate(cone.place(term.index())));
        let leaves = (0..cone.leaves.len()).map(|leaf| Gate::Variable(Argument(leaf)));
        let inner = cone.inner.iter().flat_map(|&gate| cone.gates[gate as usize].rewire(local));
        let gates = [Gate::False].into_iter().chain(leaves).chain(inner).collect();
        Self { gates, result: local(tip) }
    }

    /// The gates that it takes to work it out.
    pub fn size(&self) -> usize {
        let used = used(&self.gates, [self.result].into_iter(), Gate::operands);
        self.gates
            .iter()
            .zip(used)
            .filter(|(gate, used)| *used && !gate.operands().is_empty())
            .count()
    }

    pub fn table(&self, variables: usize) -> TruthTable {
        let values = |word| simulate(&self.gates, |Argument(place)| variable_word(place, word));
        let words = 0..1 << variables.saturating_sub(MOST_VARIABLES);
        words.map(|word| self.result.among(&values(word))).collect()
    }

    /// Builds it on other terms. Arguments past those given are false.
    pub fn of<V>(&self, arguments: &[Term], mut add: impl FnMut(Gate<V>) -> Term) -> Term {
        let mut terms = SmallVec::<[Term; 32]>::from_elem(Term::FALSE, 1);
        for gate in &self.gates[1..] {
            terms.push(match gate.rewire(|operand| operand.among(&terms)) {
                Ok(gate) => add(gate),
                Err(Argument(place)) => arguments.get(place).copied().unwrap_or_default(),
            });
        }
        self.result.among(&terms)
    }
}

/// Expands by the variable whose cofactors depend on the fewest others.
fn expand(graph: &mut Graph<Argument>, table: u64) -> Term {
    let left_over = |&variable: &usize| match cofactors(&[table], variable, 0) {
        [on, off] if on == !off => support(on).count(),
        [on, off] => support(on).count() + support(off).count(),
    };
    let Some(variable) = support(table).min_by_key(left_over) else {
        return Term::from(table != 0);
    };
    let [on, off] = cofactors(&[table], variable, 0);
    let then = expand(graph, on);
    let otherwise = if on == !off { !then } else { expand(graph, off) };
    graph.mux(Term::of_gate(1 + variable), then, otherwise)
}

/// The variables on which a function depends.
fn support(table: u64) -> impl Iterator<Item = usize> {
    (0..MOST_VARIABLES).filter(move |&variable| cofactors(&[table], variable, 0)[0] != table)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn a_formula_has_the_table_that_it_was_made_from() {
        let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(0);
        for variables in (6..10).cycle().take(40) {
            let table: TruthTable = (0..1 << (variables - 6)).map(|_| random.random()).collect();
            assert_eq!(Formula::new(&table, variables).table(variables), table);
        }
    }
}
