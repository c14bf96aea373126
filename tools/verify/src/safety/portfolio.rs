//! Sharing the work on one question among the methods.
//!
//! Work is counted in IC3's units, of which a second has some fifty million.

use std::time::Instant;

use itertools::Itertools;
use relayc_runtime::memory;

use super::bounded::{self, Induction, Search};
use super::explicit::Explorer;
use super::facts::Facts;
use super::pdr::Pdr;
use super::system::Cone;
use super::{BYTES_A_GATE, Method, News, Safety, Trace, audit};

/// No method takes more, however much is free.
const MOST_BYTES: u64 = 1 << 30;
/// A unit of the solver that unrolls takes as long as so many of IC3's.
pub(super) const UNROLLED: u64 = 12;
/// A short induction comes first for so many of that solver's units, which take under a second.
const MOST_EARLY_WORK: u64 = 3_000_000;

/// The work at which the search for a shorter trace ends, if the first took so much to find.
pub(super) fn patience(work: u64) -> u64 {
    const LEAST: u64 = 200_000_000;
    LEAST + 4 * work
}

pub(super) struct Portfolio<'a> {
    cone: &'a Cone,
    methods: &'a [Method],
    deadline: Instant,
    /// For each method.
    bytes: u64,
    search: Search<'a>,
    induction: Induction<'a>,
    pdr: Pdr<'a>,
    explorer: Option<Explorer<'a>>,
    /// The searches that have not ended, and the work of all.
    facts: Vec<Facts<'a>>,
    facts_work: u64,
    /// The shortest trace so far, and the work at which it is good enough.
    found: Option<(Trace, u64)>,
    inductive: Option<u64>,
    /// So many are known to be good.
    pub steps: u64,
    /// Whether it goes on after the first trace.
    pub shortens: bool,
    work: u64,
}

impl<'a> Portfolio<'a> {
    pub fn new(methods: &'a [Method], cone: &'a Cone, deadline: Instant) -> Self {
        Self {
            cone,
            methods,
            deadline,
            bytes: (memory::free() / Method::ALL.len() as u64).min(MOST_BYTES),
            search: Search::new(cone, deadline),
            induction: Induction::new(cone, deadline),
            pdr: Pdr::new(cone, deadline),
            explorer: Explorer::new(cone),
            facts: Facts::searches(cone, deadline),
            facts_work: 0,
            found: None,
            inductive: None,
            steps: 0,
            shortens: true,
            work: 0,
        }
    }

    /// Goes on until there is an answer, or it has done so much work in all and has no trace. A trace
    /// is one of the cone.
    pub fn run(&mut self, most_work: u64, mut credit: impl FnMut(Method)) -> Safety {
        while Instant::now() < self.deadline
            && self.work < self.found.as_ref().map_or(most_work, |it| it.1)
            && self.found.as_ref().is_none_or(|it| self.shortens && it.0.steps() > self.steps + 1)
            && let Some((_, method)) =
                self.methods.iter().filter_map(|&it| Some((self.cost(it)?, it))).min()
        {
            let news = self.advance(method);
            if !matches!(news, News::None) {
                credit(method);
            }
            let (cone, deadline) = (self.cone, self.deadline);
            match news {
                News::None => {}
                News::Trace(trace) => self.take(trace),
                News::Facts(cubes) => self.pdr.take_for_granted(cubes),
                News::Inductive(length) => self.inductive = Some(length),
                News::Invariant(it) => {
                    return self.proved(audit::is_invariant(cone, &it, deadline));
                }
                News::Closed(it) => return self.proved(audit::is_closed(cone, &it, deadline)),
            }
            if let Some(length) = self.inductive.filter(|&length| length <= self.steps) {
                return self.proved(bounded::is_proof(cone, length, deadline));
            }
        }
        match self.found.clone() {
            Some((trace, _)) => {
                Safety::Reached { is_shortest: trace.steps() <= self.steps + 1, trace }
            }
            None => Safety::Unknown { steps: self.steps },
        }
    }

    /// From now on it seeks only a shorter one.
    pub fn take(&mut self, trace: Trace) {
        match &mut self.found {
            Some((known, _)) if trace.steps() < known.steps() => *known = trace,
            Some(_) => {}
            None => self.found = Some((trace, patience(self.work))),
        }
    }

    /// The method with the least goes next. `None` if it cannot go on, or is no longer needed.
    ///
    /// IC3 has over half of the time. Once there is a trace, bounded search has as much. Induction
    /// comes first while it is short, which is when it proves registers and arithmetic.
    fn cost(&self, method: Method) -> Option<u64> {
        let Self { search, induction, pdr, bytes, .. } = self;
        let most_gates = (bytes / BYTES_A_GATE) as usize;
        let needs_proof = self.inductive.is_none() && self.found.is_none();
        match method {
            Method::Bounded => search
                .has_room(most_gates)
                .then(|| search.work() * if needs_proof { 50 } else { UNROLLED }),
            Method::Induction => (needs_proof && induction.has_room(most_gates)).then(|| {
                let early = induction.short_work.min(MOST_EARLY_WORK);
                early * 6 + (induction.work() - early) * 200
            }),
            Method::Ic3 => (pdr.bytes() < *bytes).then(|| pdr.work()),
            Method::Explicit => {
                self.explorer.as_ref().filter(|it| it.bytes() < *bytes).map(|it| it.work * 4)
            }
            Method::Facts => self.facts.iter().map(Facts::cost).min(),
        }
    }

    fn advance(&mut self, method: Method) -> News {
        let before = self.work_of(method);
        let news = match method {
            Method::Bounded => self.search.advance(self.steps),
            Method::Induction => self.induction.advance(),
            Method::Ic3 => self.pdr.advance(),
            Method::Explicit => self.explorer.as_mut().map_or(News::None, Explorer::advance),
            Method::Facts => self.seek_facts(),
        };
        self.work += self.work_of(method) - before;
        let explored = self.explorer.as_ref().map_or(0, |it| it.safe_steps);
        self.steps = self.search.safe_steps.max(self.pdr.safe_steps()).max(explored);
        news
    }

    fn seek_facts(&mut self) -> News {
        let Some(next) = self.facts.iter().position_min_by_key(|it| it.cost()) else {
            return News::None;
        };
        let search = &mut self.facts[next];
        let before = search.work();
        let news = search.advance();
        self.facts_work += search.work() - before;
        if matches!(news, News::Facts(_)) {
            self.facts.remove(next);
        }
        news
    }

    fn work_of(&self, method: Method) -> u64 {
        match method {
            Method::Bounded => self.search.work() * UNROLLED,
            Method::Induction => self.induction.work() * UNROLLED,
            Method::Ic3 => self.pdr.work(),
            Method::Explicit => self.explorer.as_ref().map_or(0, |it| it.work),
            Method::Facts => self.facts_work,
        }
    }

    fn proved(&self, is_sound: Option<bool>) -> Safety {
        assert_ne!(is_sound, Some(false), "a proof holds when it is checked afresh");
        is_sound.map_or(Safety::Unknown { steps: self.steps }, |_| Safety::Proved)
    }
}
