//! Tracing a conflict back: to a clause that forbids it, or to the assumptions that it rests on.

use relayc_runtime::logic::Term;

use super::store::Store;
use super::{Conflict, Focused, Reason};

impl Reason {
    /// The false terms that force a value.
    fn causes<'a>(&'a self, store: &'a Store) -> &'a [Term] {
        match self {
            Self::Given => &[],
            Self::Gate(rest) => rest,
            Self::Clause(clause) => &store.terms(*clause)[1..],
        }
    }
}

impl Focused<'_> {
    /// Goes back to where the new clause implies a term, and sets that.
    pub(super) fn learn(&mut self, conflict: Conflict, frame: u32) {
        let mut clause = self.analyse(conflict);
        let latest = (1..clause.len()).max_by_key(|&place| self.level(clause[place]));
        self.backtrack(latest.map_or(0, |place| self.level(clause[place])));
        let is_passing = clause.contains(&!self.switch);
        let Some(latest) = latest else {
            // The switch alone ends the question at once.
            if !is_passing {
                self.require(&clause, frame);
            }
            return self.assign(clause[0], Reason::Given);
        };
        clause.swap(1, latest);
        let add = if is_passing { Store::add_passing } else { Store::add_learnt };
        let reason = Reason::Clause(add(&mut self.store, &clause, frame));
        self.assign(clause[0], reason);
    }

    /// Finds the assumptions that have made `failed` false.
    pub(super) fn find_core(&mut self, failed: Term) {
        self.core.push(failed);
        self.is_seen[failed.index()] = true;
        for &term in self.trail.iter().rev() {
            let assignment = &self.assignments[term.index()];
            if std::mem::take(&mut self.is_seen[term.index()]) && assignment.level > 0 {
                let causes = assignment.reason.causes(&self.store);
                causes.iter().for_each(|cause| self.is_seen[cause.index()] = true);
                self.core.extend(causes.is_empty().then_some(term));
            }
        }
        self.core.sort_unstable();
    }

    fn level(&self, term: Term) -> usize {
        self.assignments[term.index()].level as usize
    }

    /// Resolves until one term of the latest level is left (the first unique implication point),
    /// which comes first in the clause.
    fn analyse(&mut self, (term, mut reason): Conflict) -> Vec<Term> {
        let (mut clause, mut seen) = (Vec::with_capacity(32), Vec::with_capacity(64));
        let (mut first, mut open, mut trail) = (Some(term), 0, self.trail.iter().rev());
        let last = loop {
            for &cause in first.take().iter().chain(reason.causes(&self.store)) {
                let level = self.level(cause);
                if level > 0 && !std::mem::replace(&mut self.is_seen[cause.index()], true) {
                    seen.push(cause.index());
                    if level == self.decisions.len() { open += 1 } else { clause.push(cause) }
                }
            }
            if let Reason::Clause(clause) = reason {
                self.store.note_use(clause);
            }
            let &next = trail.find(|it| self.is_seen[it.index()]).expect("a term is open");
            open -= 1;
            if open == 0 {
                break next;
            }
            reason = self.assignments[next.index()].reason;
        };
        clause.retain(|term| {
            let causes = self.assignments[term.index()].reason.causes(&self.store);
            let is_new = |&it: &Term| !self.is_seen[it.index()] && self.level(it) > 0;
            causes.is_empty() || causes.iter().any(is_new)
        });
        clause.insert(0, !last);
        self.work += 50 + 8 * seen.len() as u64;
        seen.iter().for_each(|&gate| self.is_seen[gate] = false);
        seen.retain(|&gate| self.is_in_focus[gate]);
        self.order.move_to_front(&mut seen);
        clause
    }
}
