//! The clauses. Those of gates have three terms at most and never change, so each is listed under
//! all of its terms. The others are watched in their first two.

use std::ops::Range;

use relayc_runtime::logic::{Gate, Term};
use smallvec::SmallVec;

use super::slot;
use crate::sat::Name;
use crate::sat::clauses::tseitin;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ClauseId(u32);

#[derive(Default)]
pub(super) struct Store {
    /// Term by term, what is left of the gates' clauses without it, filled up with false.
    pub rests: Vec<[Term; 2]>,
    starts: Vec<u32>,
    clauses: Vec<Clause>,
    watches: Vec<Vec<Watch>>,
    vacant: Vec<ClauseId>,
    learnt: Vec<ClauseId>,
    passing: Vec<ClauseId>,
    clock: u64,
}

#[derive(Default)]
struct Clause {
    terms: SmallVec<[Term; 12]>,
    last_use: u64,
}

#[derive(Clone, Copy)]
struct Watch {
    clause: ClauseId,
    /// Another of its terms. While that is true, the clause need not be read.
    blocker: Term,
    last_frame: u32,
}

impl Store {
    pub fn new(gates: &[Gate<Name>]) -> Self {
        let each_clause = |visit: &mut dyn FnMut(&[Term])| {
            for (index, &gate) in gates.iter().enumerate().skip(1) {
                tseitin(gate, Term::of_gate(index), |it| it, &mut *visit);
            }
        };
        let slots = 2 * (gates.len() + 1);
        let mut starts = vec![0; slots + 1];
        each_clause(&mut |clause| clause.iter().for_each(|&it| starts[slot(it)] += 1));
        (0..slots).for_each(|slot| starts[slot + 1] += starts[slot]);
        let mut rests = vec![[Term::FALSE; 2]; starts[slots] as usize];
        each_clause(&mut |clause| {
            for (place, &term) in clause.iter().enumerate() {
                starts[slot(term)] -= 1;
                let others = clause[..place].iter().chain(&clause[place + 1..]);
                let rest = &mut rests[starts[slot(term)] as usize];
                rest.iter_mut().zip(others).for_each(|(it, &other)| *it = other);
            }
        });
        Self { rests, starts, watches: vec![Vec::new(); slots], ..Self::default() }
    }

    /// Those of `term` among the rests.
    pub fn places(&self, term: Term) -> Range<usize> {
        self.starts[slot(term)] as usize..self.starts[slot(term) + 1] as usize
    }

    pub fn watches(&self, term: Term) -> usize {
        self.watches[slot(term)].len()
    }

    /// A clause that has implied a term has it first.
    pub fn terms(&self, clause: ClauseId) -> &[Term] {
        &self.clauses[clause.0 as usize].terms
    }

    pub fn note_use(&mut self, clause: ClauseId) {
        self.clock += 1;
        self.clauses[clause.0 as usize].last_use = self.clock;
    }

    pub fn add(&mut self, terms: &[Term], last_frame: u32) -> ClauseId {
        let clause = self.vacant.pop().unwrap_or_else(|| {
            self.clauses.push(Clause::default());
            ClauseId(self.clauses.len() as u32 - 1)
        });
        self.clauses[clause.0 as usize].terms = SmallVec::from_slice(terms);
        self.note_use(clause);
        for (term, blocker) in [(terms[0], terms[1]), (terms[1], terms[0])] {
            self.watches[slot(term)].push(Watch { clause, blocker, last_frame });
        }
        clause
    }

    pub fn add_learnt(&mut self, terms: &[Term], last_frame: u32) -> ClauseId {
        let clause = self.add(terms, last_frame);
        self.learnt.push(clause);
        clause
    }

    /// It holds for one question only.
    pub fn add_passing(&mut self, terms: &[Term], last_frame: u32) -> ClauseId {
        let clause = self.add(terms, last_frame);
        self.passing.push(clause);
        clause
    }

    pub fn remove(&mut self, clause: ClauseId) {
        for &term in &self.clauses[clause.0 as usize].terms[..2] {
            let watches = &mut self.watches[slot(term)];
            let place = watches.iter().rposition(|it| it.clause == clause);
            watches.swap_remove(place.expect("its first two terms are watched"));
        }
        self.vacant.push(clause);
    }

    pub fn remove_passing(&mut self) {
        while let Some(clause) = self.passing.pop() {
            self.remove(clause);
        }
    }

    /// Once learnt clauses fill the `room`, drops the half that has been idle longest. No clause may
    /// be the reason for a value.
    pub fn reduce(&mut self, room: usize) {
        let mut idle = Vec::new();
        // The first passing clause is the question's own.
        for (list, own) in [(&mut self.learnt, 0), (&mut self.passing, 1)] {
            if list.len() > room {
                list[own..].sort_by_key(|it| !self.clauses[it.0 as usize].last_use);
                idle.extend(list.drain(room / 2..));
            }
        }
        idle.into_iter().for_each(|clause| self.remove(clause));
    }

    /// Goes through the watches of a term that has become false, from `place` on, and moves them to
    /// other terms. It stops at a clause that has only one term left, or none, and gives its first.
    #[inline]
    pub fn next_unit(
        &mut self,
        fallen: Term,
        place: &mut usize,
        frame: u32,
        is_true: &[bool],
    ) -> Option<(Term, ClauseId)> {
        loop {
            let watches = &mut self.watches[slot(fallen)];
            let is_open = |it: &Watch| (it.last_frame >= frame) & !is_true[slot(it.blocker)];
            *place += watches[*place..].iter().position(is_open)?;
            let watch = &mut watches[*place];
            let terms = &mut self.clauses[watch.clause.0 as usize].terms[..];
            if terms[0] == fallen {
                terms.swap(0, 1);
            }
            watch.blocker = terms[0];
            if is_true[slot(terms[0])] {
                *place += 1;
            } else if let Some(other) =
                terms[2..].iter().position(|&it| is_true[slot(it)] | !is_true[slot(!it)])
            {
                terms.swap(1, other + 2);
                let watch = watches.swap_remove(*place);
                self.watches[slot(terms[1])].push(watch);
            } else {
                *place += 1;
                return Some((terms[0], watch.clause));
            }
        }
    }
}
