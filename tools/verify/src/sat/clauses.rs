//! Handing gates to the SAT solver, by Tseitin's encoding.

use std::ops::Not;
use std::time::Instant;

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, lbool};
use relayc_runtime::logic::{Gate, Term};
use rustc_hash::FxHashMap;

use super::{Answer, Model, Name};

/// A solver that learns a gate when a question first needs it. Every question must be about the
/// same list of gates, which may grow.
pub(crate) struct Clauses {
    solver: Solver<Patience>,
    literals: FxHashMap<usize, Lit>,
    variables: Vec<(Name, Lit)>,
    /// How many gates read each, if it is to merge them.
    readers: Option<Vec<u8>>,
}

struct Patience {
    conflicts: u64,
    deadline: Option<Instant>,
}

impl Callbacks for Patience {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        if kind == ClauseKind::Learnt {
            let is_late = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
            self.conflicts = if is_late { 0 } else { self.conflicts.saturating_sub(1) };
        }
    }

    fn stop(&self) -> bool {
        self.conflicts == 0
    }
}

impl Clauses {
    pub fn new(deadline: Option<Instant>) -> Self {
        let solver = Solver::new(SolverOpts::default(), Patience { conflicts: 0, deadline });
        Self { solver, literals: FxHashMap::default(), variables: Vec::new(), readers: None }
    }

    /// One that takes a tree of ANDs for one gate, where nothing else reads its branches. That spares
    /// most variables of a long unrolling, but it has to look at every gate of the list.
    pub fn merging(deadline: Instant) -> Self {
        Self { readers: Some(Vec::new()), ..Self::new(Some(deadline)) }
    }

    /// Whether all of `terms` can be true. It gives up after so many conflicts.
    pub fn solve(&mut self, gates: &[Gate<Name>], terms: &[Term], conflicts: u64) -> Answer {
        match self.decide(gates, terms, conflicts) {
            Some(false) => Answer::Never,
            Some(true) => {
                let ones =
                    self.variables.iter().filter(|it| self.solver.value_lit(it.1) == lbool::TRUE);
                Answer::When(Model(ones.map(|&(name, _)| name).collect()))
            }
            None => Answer::Unknown,
        }
    }

    /// The same without a model. `None` if it gave up.
    pub fn decide(&mut self, gates: &[Gate<Name>], terms: &[Term], conflicts: u64) -> Option<bool> {
        let assumed = self.load(gates, terms);
        self.solver.cb_mut().conflicts = conflicts;
        let result = self.solver.solve_limited(&assumed);
        (result != lbool::UNDEF).then_some(result == lbool::TRUE)
    }

    /// From now on, one of `terms` is true.
    pub fn require(&mut self, gates: &[Gate<Name>], terms: &[Term]) {
        let mut clause = self.load(gates, terms);
        self.solver.add_clause_reuse(&mut clause);
    }

    /// After a yes: each variable that it knows, inverted if it is false.
    pub fn assignment(&self) -> impl Iterator<Item = Term> {
        self.variables.iter().map(|&(name, literal)| {
            name.term().inverted_if(self.solver.value_lit(literal) != lbool::TRUE)
        })
    }

    /// A measure of the time spent that is the same on every machine.
    pub fn work(&self) -> u64 {
        self.solver.num_propagations() + 10 * u64::from(self.solver.num_vars())
    }

    fn load(&mut self, gates: &[Gate<Name>], terms: &[Term]) -> Vec<Lit> {
        if let Some(readers) = &mut self.readers {
            for gate in &gates[readers.len()..] {
                readers.push(0);
                for operand in gate.operands() {
                    readers[operand.index()] = readers[operand.index()].saturating_add(1);
                }
            }
        }
        let mut unknown = Vec::new();
        let literals = terms.iter().map(|&term| self.literal(term, &mut unknown)).collect();
        while let Some((index, literal)) = unknown.pop() {
            match gates[index] {
                Gate::And(both) if self.readers.is_some() => {
                    let factors = self.factors(gates, both).into_iter();
                    let mut any = Vec::from_iter(factors.map(|it| !self.literal(it, &mut unknown)));
                    for &factor in &any {
                        self.solver.add_clause_reuse(&mut vec![!literal, !factor]);
                    }
                    any.push(literal);
                    self.solver.add_clause_reuse(&mut any);
                }
                gate => self.define(gate, literal, &mut unknown),
            }
        }
        literals
    }

    /// The leaves of a tree of ANDs.
    fn factors(&self, gates: &[Gate<Name>], both: [Term; 2]) -> Vec<Term> {
        let is_private = |index| {
            self.readers.as_ref().is_some_and(|readers: &Vec<u8>| readers[index] == 1)
                && !self.literals.contains_key(&index)
        };
        let (mut open, mut factors) = (Vec::from(both), Vec::new());
        while let Some(term) = open.pop() {
            match gates[term.index()] {
                Gate::And(both) if !term.is_inverted() && is_private(term.index()) => {
                    open.extend(both)
                }
                _ => factors.push(term),
            }
        }
        factors
    }

    fn literal(&mut self, term: Term, unknown: &mut Vec<(usize, Lit)>) -> Lit {
        term.apply(*self.literals.entry(term.index()).or_insert_with(|| {
            let literal = Lit::new(self.solver.new_var_default(), true);
            unknown.push((term.index(), literal));
            literal
        }))
    }

    fn define(&mut self, gate: Gate<Name>, y: Lit, unknown: &mut Vec<(usize, Lit)>) {
        self.variables.extend(gate.variable().map(|name| (name, y)));
        gate.operands().iter().for_each(|&operand| _ = self.literal(operand, unknown));
        let literal = |term: Term| term.apply(self.literals[&term.index()]);
        tseitin(gate, y, literal, |clause| _ = self.solver.add_clause_reuse(&mut clause.to_vec()));
    }
}

/// Hands `add` the clauses which say that `y` is the value of `gate`.
pub(super) fn tseitin<L: Copy + Not<Output = L>>(
    gate: Gate<Name>,
    y: L,
    literal: impl Fn(Term) -> L,
    mut add: impl FnMut(&[L]),
) {
    let mut add = |clauses: &[&[L]]| clauses.iter().for_each(|clause| add(clause));
    match gate {
        Gate::False => add(&[&[!y]]),
        Gate::Variable(_) => {}
        Gate::And(operands) => {
            let [a, b] = operands.map(literal);
            add(&[&[!y, a], &[!y, b], &[y, !a, !b]]);
        }
        Gate::Xor(operands) => {
            let [a, b] = operands.map(literal);
            add(&[&[!y, a, b], &[!y, !a, !b], &[y, !a, b], &[y, a, !b]]);
        }
        Gate::Mux(operands) => {
            let [test, a, b] = operands.map(literal);
            add(&[&[!test, !a, y], &[!test, a, !y], &[test, !b, y], &[test, b, !y]]);
            // These follow from the others, and spare a decision when both sides agree.
            add(&[&[!a, !b, y], &[a, b, !y]]);
        }
    }
}
