//! A solver for the millions of small questions that IC3 asks of one list of gates, after Su, Yang,
//! Ci, Li, Bu and Huang, "Deeply Optimizing the SAT Solver for the IC3 Algorithm".
//!
//! It is conflict-driven clause learning, with two differences:
//!
//! - It looks only at the gates *in focus*, which are the cone of the question. Whatever values
//!   those have, the other gates can be worked out to suit them.
//! - Each clause holds up to some *frame*, and a question in a later frame does not see it. What is
//!   learnt in a frame holds up to that frame, since earlier ones have all of its clauses.
//!
//! A no is exact. A yes meets every clause over variables in focus. Other clauses are propagated,
//! but their variables are never decided, so they may hide a contradiction.

mod learning;
mod order;
mod store;

use std::time::Instant;

use relayc_runtime::logic::{Gate, Term};

use super::Name;
use order::Order;
pub(crate) use store::ClauseId;
use store::Store;

/// The spell between restarts, and the room for learnt clauses, grow with a question's conflicts, so
/// that a hard one is answered too.
const FIRST_RESTART: usize = 128;
const LEAST_ROOM: usize = 500;

pub(crate) struct Focused<'a> {
    gates: &'a [Gate<Name>],
    deadline: Instant,
    store: Store,
    /// For each term, the last frame in which it is a clause by itself.
    units: Vec<Option<u32>>,
    /// A variable beyond the gates. It is assumed for a question's own clause, and so shows in all
    /// that is learnt from that.
    switch: Term,

    roots: Vec<Term>,
    focus: Vec<usize>,
    is_in_focus: Vec<bool>,
    /// The variables among `focus`.
    leaves: Vec<Term>,
    units_in_focus: Vec<Term>,

    /// For each term. A gate out of focus is true both ways, which meets all of its clauses.
    is_true: Vec<bool>,
    assignments: Vec<Assignment>,
    trail: Vec<Term>,
    /// Where in the trail each decision is.
    decisions: Vec<usize>,
    propagated: usize,
    order: Order,
    is_seen: Vec<bool>,
    core: Vec<Term>,
    work: u64,
}

/// A gate's latest value, and where it came from.
#[derive(Clone, Copy, Default)]
struct Assignment {
    value: bool,
    level: u32,
    reason: Reason,
}

#[derive(Clone, Copy, Default)]
enum Reason {
    #[default]
    Given,
    /// The rest of one of a gate's clauses.
    Gate([Term; 2]),
    Clause(ClauseId),
}

/// A term that is false, and a reason for it to be true.
type Conflict = (Term, Reason);

/// A term's place in a table of terms.
fn slot(term: Term) -> usize {
    2 * term.index() + usize::from(term.is_inverted())
}

impl<'a> Focused<'a> {
    pub fn new(gates: &'a [Gate<Name>], deadline: Instant) -> Self {
        let count = gates.len() + 1;
        let has_operands = gates.iter().map(|gate| !gate.operands().is_empty()).chain([false]);
        Self {
            gates,
            deadline,
            store: Store::new(gates),
            units: vec![None; 2 * count],
            switch: Term::of_gate(gates.len()),
            roots: Vec::new(),
            focus: Vec::new(),
            is_in_focus: vec![false; count],
            leaves: Vec::new(),
            units_in_focus: Vec::new(),
            is_true: has_operands.flat_map(|it| [it; 2]).collect(),
            assignments: vec![Assignment::default(); count],
            trail: Vec::new(),
            decisions: Vec::new(),
            propagated: 0,
            order: Order::new(count),
            is_seen: vec![false; count],
            core: Vec::new(),
            work: 0,
        }
    }

    /// One of `terms`, which all differ, is true in each frame up to `last`.
    pub fn require(&mut self, terms: &[Term], last: u32) -> Option<ClauseId> {
        let &[unit] = terms else { return Some(self.store.add(terms, last)) };
        let known = &mut self.units[slot(unit)];
        if known.is_none() && self.is_in_focus[unit.index()] {
            self.units_in_focus.push(unit);
        }
        *known = Some(last).max(*known);
        None
    }

    /// The other clauses must imply it.
    pub fn forget(&mut self, clause: ClauseId) {
        self.store.remove(clause);
    }

    /// Questions from now on are about these terms, or gates that they rest on.
    pub fn focus_on(&mut self, roots: Vec<Term>) {
        if roots == self.roots {
            return;
        }
        self.clear_trail();
        for index in self.focus.drain(..) {
            self.is_in_focus[index] = false;
            self.is_true[2 * index..][..2].fill(!self.gates[index].operands().is_empty());
        }
        self.leaves.clear();
        self.units_in_focus.clear();
        roots.iter().for_each(|&root| self.take_in(root));
        let mut done = 0;
        while let Some(&index) = self.focus.get(done) {
            let (gate, term) = (&self.gates[index], Term::of_gate(index));
            gate.operands().iter().for_each(|&operand| self.take_in(operand));
            if gate.variable().is_some() {
                self.leaves.push(term);
            }
            for unit in [term, !term].into_iter().filter(|&it| self.units[slot(it)].is_some()) {
                self.units_in_focus.push(unit);
            }
            done += 1;
        }
        self.order.restrict(&self.leaves);
        self.work += 2 * done as u64;
        self.roots = roots;
    }

    /// Whether all of `terms` can be true in `frame`, and with them one of `any`. `None` if the time
    /// runs out.
    pub fn decide(&mut self, frame: u32, terms: &[Term], any: Option<&[Term]>) -> Option<bool> {
        self.clear_trail();
        self.core.clear();
        self.work += 50;
        let Some(any) = any else { return self.search(frame, terms) };
        let mut clause = [any, &[Term::FALSE, !self.switch]].concat();
        clause.sort_unstable();
        clause.dedup();
        self.store.add_passing(&clause, frame);
        let answer = self.search(frame, &[&[self.switch], terms].concat());
        self.store.remove_passing();
        answer
    }

    /// After a yes: each variable in focus, inverted if it is false.
    pub fn assignment(&self) -> impl Iterator<Item = Term> {
        self.leaves.iter().map(|&leaf| leaf.inverted_if(!self.holds(leaf)))
    }

    /// After a no: whether that rests on `term`, which is one of those asked for.
    pub fn needed(&self, term: Term) -> bool {
        self.core.binary_search(&term).is_ok()
    }

    /// A measure of the time spent that is the same on every machine.
    pub fn work(&self) -> u64 {
        self.work
    }

    fn take_in(&mut self, term: Term) {
        if !std::mem::replace(&mut self.is_in_focus[term.index()], true) {
            self.is_true[2 * term.index()..][..2].fill(false);
            self.focus.push(term.index());
        }
    }

    fn holds(&self, term: Term) -> bool {
        self.is_true[slot(term)]
    }

    fn search(&mut self, frame: u32, assumed: &[Term]) -> Option<bool> {
        let mut conflicts = 0;
        'restart: while Instant::now() < self.deadline {
            let restart = FIRST_RESTART + conflicts + conflicts / 128;
            if !self.start(frame, LEAST_ROOM + conflicts / 8) {
                return Some(false);
            }
            loop {
                if let Err(conflict) = self.propagate(frame) {
                    if self.decisions.is_empty() {
                        return Some(false);
                    }
                    self.learn(conflict, frame);
                    conflicts += 1;
                    if conflicts == restart {
                        continue 'restart;
                    }
                    continue;
                }
                let choice = match assumed.get(self.decisions.len()) {
                    Some(&term) if self.holds(!term) => {
                        self.find_core(term);
                        return Some(false);
                    }
                    Some(&term) => term,
                    None => match self
                        .order
                        .first(|it| !self.is_true[2 * it] && !self.is_true[2 * it + 1])
                    {
                        Some(gate) => {
                            Term::of_gate(gate).inverted_if(!self.assignments[gate].value)
                        }
                        None => return Some(true),
                    },
                };
                self.decisions.push(self.trail.len());
                if !self.holds(choice) {
                    self.assign(choice, Reason::Given);
                }
            }
        }
        None
    }

    /// Begins with the frame's unit clauses. False if they contradict each other.
    fn start(&mut self, frame: u32, room: usize) -> bool {
        self.clear_trail();
        self.store.reduce(room);
        self.order.compact();
        self.assign(Term::TRUE, Reason::Given);
        (0..self.units_in_focus.len()).all(|place| {
            let unit = self.units_in_focus[place];
            self.units[slot(unit)] < Some(frame) || self.imply(unit, Reason::Given).is_ok()
        })
    }

    fn assign(&mut self, term: Term, reason: Reason) {
        let level = self.decisions.len() as u32;
        self.is_true[slot(term)] = true;
        self.assignments[term.index()] = Assignment { value: !term.is_inverted(), level, reason };
        self.trail.push(term);
    }

    fn imply(&mut self, term: Term, reason: Reason) -> Result<(), Conflict> {
        match (self.holds(term), self.holds(!term)) {
            (true, _) => {}
            (false, true) => return Err((term, reason)),
            (false, false) => self.assign(term, reason),
        }
        Ok(())
    }

    fn clear_trail(&mut self) {
        self.trail.drain(..).for_each(|term| self.is_true[slot(term)] = false);
        self.decisions.clear();
        self.order.rewind();
        self.propagated = 0;
    }

    /// Keeps so many decisions, and what follows from them.
    fn backtrack(&mut self, level: usize) {
        self.propagated = self.decisions[level];
        self.decisions.truncate(level);
        for term in self.trail.drain(self.propagated..) {
            self.is_true[slot(term)] = false;
            self.order.free(term.index());
        }
    }

    fn propagate(&mut self, frame: u32) -> Result<(), Conflict> {
        while let Some(&term) = self.trail.get(self.propagated) {
            self.propagated += 1;
            let (fallen, places) = (!term, self.store.places(!term));
            self.work += 4 + places.len() as u64 / 2;
            for place in places {
                let [a, b] = self.store.rests[place];
                if self.holds(a) | self.holds(b) {
                } else if self.holds(!b) {
                    self.imply(a, Reason::Gate([fallen, b]))?;
                } else if self.holds(!a) {
                    self.assign(b, Reason::Gate([fallen, a]));
                }
            }
            self.work += self.store.watches(fallen) as u64 / 2;
            let mut place = 0;
            while let Some((unit, clause)) =
                self.store.next_unit(fallen, &mut place, frame, &self.is_true)
            {
                self.imply(unit, Reason::Clause(clause))?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use rand::seq::IndexedRandom;
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256StarStar;
    use relayc_runtime::logic::simulate;

    use super::*;
    use crate::sat::{Clauses, Graph, variable};

    /// Three different ones.
    fn some(terms: &[Term], random: &mut Xoshiro256StarStar) -> [Term; 3] {
        terms.sample_array(random).unwrap().map(|it| it.inverted_if(random.random()))
    }

    /// There are so many clauses that some questions need restarts, and learnt clauses are dropped.
    #[test]
    fn it_agrees_with_another_solver_in_every_frame() {
        let (mut random, mut answers) = (Xoshiro256StarStar::seed_from_u64(0), [0; 2]);
        for _ in 0..6 {
            let mut graph = Graph::default();
            let variables = Vec::from_iter((0..130).map(|_| variable(&mut graph)));
            let mut terms = variables.clone();
            for _ in 0..200 {
                let [a, b, c] = some(&terms, &mut random);
                let gates = [Gate::And([a, b]), Gate::Xor([a, b]), Gate::Mux([a, b, c])];
                terms.push(graph.add(*gates.choose(&mut random).unwrap()));
            }
            let gates = graph.gates();
            let clauses =
                Vec::from_iter((0..540).map(|it| (some(&variables, &mut random), it / 30)));
            let mut solver = Focused::new(gates, Instant::now() + Duration::from_secs(600));
            clauses.iter().for_each(|(clause, last)| _ = solver.require(clause, *last));
            for _ in 0..40 {
                let ([all, any], frame) =
                    ([(); 2].map(|()| some(&terms, &mut random)), random.random_range(0..4));
                let held = clauses.iter().filter(|it| it.1 >= frame).map(|it| &it.0).chain([&any]);
                solver.focus_on([&variables[..], &all, &any].concat());
                let is_yes = solver.decide(frame, &all, Some(&any)).unwrap();
                answers[usize::from(is_yes)] += 1;
                if is_yes {
                    let ones = Vec::from_iter(solver.assignment());
                    let values = simulate(gates, |name| ones.contains(&name.term()));
                    assert!(all.iter().all(|it| it.among(&values)));
                    assert!(held.clone().all(|clause| clause.iter().any(|it| it.among(&values))));
                } else {
                    let mut other = Clauses::new(None);
                    held.for_each(|clause| other.require(gates, clause));
                    let core = Vec::from_iter(all.into_iter().filter(|&it| solver.needed(it)));
                    assert_eq!(other.decide(gates, &core, u64::MAX), Some(false));
                }
            }
        }
        assert!(answers.iter().all(|&it| it > 40), "{answers:?}");
    }
}
