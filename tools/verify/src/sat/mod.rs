//! Whether a Boolean formula can be true, and how.

mod clauses;
mod focused;
mod patterns;
mod split;
mod sweep;

use std::time::Instant;

use relayc_runtime::logic::{self, Gate, Term, prune, simulate};
use rustc_hash::FxHashSet;

pub(crate) use clauses::Clauses;
pub(crate) use focused::{ClauseId, Focused};
use patterns::Patterns;

/// Settles most questions, in well under a second.
const QUICK_CONFLICTS: u64 = 3_000;
/// How many gates may be worked out, 64 inputs at a time, to try every input. It takes seconds, and
/// decides small multipliers, on which a SAT solver takes hours.
const MOST_EVALUATIONS: u64 = 1 << 30;

pub enum Answer {
    Never,
    When(Model),
    Unknown,
}

/// The [variables](variable) that are true.
#[derive(Clone, Debug, Default)]
pub struct Model(FxHashSet<Name>);

/// A variable's index in the graph that it was made in. It keeps this when gates are copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(u32);

impl Name {
    pub fn term(self) -> Term {
        Term::of_gate(self.0 as usize)
    }
}

/// Formulas whose variables the solver may choose.
pub type Graph = logic::Graph<Name>;

/// A new variable.
pub fn variable(graph: &mut Graph) -> Term {
    graph.add(Gate::Variable(Name(graph.gates().len() as u32)))
}

/// A term, with only the gates that it rests on.
pub struct Formula {
    gates: Vec<Gate<Name>>,
    goal: Term,
}

impl Formula {
    pub fn new(graph: &Graph, mut goal: Term) -> Self {
        Self { gates: prune(graph.gates().to_vec(), &mut [&mut goal]), goal }
    }

    pub fn size(&self) -> usize {
        self.gates.len()
    }

    /// Tries ever costlier methods. Only whether there is an answer depends on the time.
    pub fn solve(&self, deadline: Instant) -> Answer {
        if let Some(answer) = split::solve(self, deadline) {
            return answer;
        }
        let mut patterns = Patterns::new(self);
        if let Some(model) = patterns.try_random() {
            return Answer::When(model);
        }
        let mut clauses = Clauses::new(Some(deadline));
        match clauses.solve(&self.gates, &[self.goal], QUICK_CONFLICTS) {
            Answer::Unknown if patterns.cost_of_all() <= MOST_EVALUATIONS => {
                patterns.try_all(deadline)
            }
            Answer::Unknown => sweep::solve(self, patterns, deadline),
            answer => answer,
        }
    }

    /// Gives up after a fixed amount of work, so the answer is the same on every machine.
    pub fn solve_briefly(&self) -> Answer {
        Clauses::new(None).solve(&self.gates, &[self.goal], QUICK_CONFLICTS)
    }

    /// Gives as many variables as it can their `usual` values, with the goal still true. It tries
    /// each list whole, and then its halves.
    pub fn simplify(&self, model: &mut Model, usual: &[(Term, bool)]) {
        let mut tries = (MOST_EVALUATIONS as usize / 16 / self.gates.len()).max(1);
        let odd = usual.iter().filter(|&&(variable, value)| model.has(variable) != value);
        let odd: Vec<_> = odd.map(|&(variable, _)| variable).collect();
        let (mut groups, mut patterns) = (vec![&odd[..]], Patterns::new(self));
        while let Some(group) = groups.pop().filter(|_| tries > 0) {
            tries -= 1;
            group.iter().for_each(|&variable| model.flip(variable));
            if !patterns.satisfies(model) {
                group.iter().for_each(|&variable| model.flip(variable));
                if group.len() > 1 {
                    groups.extend(group.chunks(group.len().div_ceil(2)));
                }
            }
        }
    }

    /// Whether the goal could depend on a variable.
    pub fn reads(&self) -> impl Fn(Term) -> bool + use<> {
        let read = Model(self.variables().collect());
        move |variable| read.has(variable)
    }

    fn variables(&self) -> impl Iterator<Item = Name> {
        self.gates.iter().filter_map(|gate| gate.variable())
    }
}

impl Model {
    /// `variable` is one that [`variable`] gave.
    pub fn has(&self, variable: Term) -> bool {
        self.0.contains(&Name(variable.index() as u32))
    }

    /// The value of any term of `graph`.
    pub fn values(&self, graph: &Graph) -> impl Fn(Term) -> bool + use<> {
        let values = simulate(graph.gates(), |name| self.0.contains(&name));
        move |term| term.among(&values)
    }

    fn flip(&mut self, variable: Term) {
        let name = Name(variable.index() as u32);
        if !self.0.remove(&name) {
            self.0.insert(name);
        }
    }
}
