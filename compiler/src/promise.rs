//! A chip's promises and assumptions, with every name resolved.

use relayc_runtime::{Bus, Place};
use relayc_syntax::ast::{ClaimKind, Operator};

use crate::value::Value;

/// `spec equation after delay if premise;`
#[derive(Clone, Debug)]
pub struct Spec {
    pub equation: Term,
    pub delay: u64,
    pub premise: Option<Term>,
    pub place: Place,
}

/// `spec always condition;`, `spec reachable condition;` or `assume condition;`
#[derive(Clone, Debug)]
pub struct Claim {
    pub kind: ClaimKind,
    pub condition: Term,
    pub place: Place,
}

/// An expression over a chip's wires. It means what it would in a test's `expect`.
#[derive(Clone, Debug)]
pub enum Term {
    Constant(Value),
    Wires(Reading),
    /// Side by side, the first lowest.
    List(Vec<Term>),
    /// `base[index]`, where `base` is no plain wire or `index` is not constant. An array is a
    /// `List` of its rows.
    Index(Box<[Term; 2]>),
    /// `base[low..high]`, where `base` is no plain wire.
    Slice(Box<Term>, u64, Option<u64>),
    Any(Box<Term>),
    All(Box<Term>),
    Not(Box<Term>),
    Negate(Box<Term>),
    Chain(Box<Term>, Vec<(Operator, Term)>),
    Choice(Box<[Term; 3]>),
    /// Whether `condition` was true in so many `ticks` in a row, of which the last was `ago`. Only a
    /// [`Claim`] has this: in a [`Spec`] it is spelt out.
    Held {
        condition: Box<Term>,
        ticks: u64,
        ago: u64,
    },
}

/// Some wires, and what is asked of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    pub bus: Bus,
    pub aspect: Aspect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Aspect {
    /// Whether they were powered so many ticks ago.
    Powered { ago: u64 },
    /// Whether they were set from outside. They are wires of `in` and `inout` ports.
    Driven { ago: u64 },
}

impl Aspect {
    pub const NOW: Self = Self::Powered { ago: 0 };

    pub fn ago(self) -> u64 {
        let (Self::Powered { ago } | Self::Driven { ago }) = self;
        ago
    }

    pub fn at(self, ago: u64) -> Self {
        match self {
            Self::Powered { .. } => Self::Powered { ago },
            Self::Driven { .. } => Self::Driven { ago },
        }
    }
}

impl Spec {
    /// Those of the equation, and then of the premise.
    pub fn readings(&self) -> impl Iterator<Item = &Reading> {
        [&self.equation].into_iter().chain(&self.premise).flat_map(Term::readings)
    }

    /// How many ticks back it looks. What is driven is the same in all of them.
    pub fn reach(&self) -> u64 {
        let powered = self.readings().filter(|it| matches!(it.aspect, Aspect::Powered { .. }));
        powered.map(|it| it.aspect.ago()).max().unwrap_or(0)
    }

    /// What it says of the runs from power-on, for a chip whose `in` and `inout` ports are `inputs`.
    pub fn as_claim(&self, inputs: &Bus) -> Claim {
        let is_idle = Box::new(Term::Not(Box::new(self.is_due(inputs))));
        let condition = Term::Chain(is_idle, vec![(Operator::LogicalOr, self.equation.clone())]);
        Claim { kind: ClaimKind::Always, condition, place: self.place }
    }

    /// That this is not vacuous.
    pub fn as_reachable(&self, inputs: &Bus) -> Claim {
        Claim { kind: ClaimKind::Reachable, condition: self.is_due(inputs), place: self.place }
    }

    fn is_due(&self, inputs: &Bus) -> Term {
        let [now, before] = [0, 1].map(|ago| {
            Term::Wires(Reading { bus: inputs.clone(), aspect: Aspect::Driven { ago } })
        });
        let held = |condition, ticks| Term::Held { condition: Box::new(condition), ticks, ago: 0 };
        let is_steady =
            held(Term::Chain(Box::new(now), vec![(Operator::Equal, before)]), self.delay);
        let is_due = held(Term::Constant(Value::bit(true)), self.delay.saturating_add(1));
        is_steady.and(is_due).and_all(self.premise.clone())
    }
}

impl Term {
    pub fn and(self, other: Self) -> Self {
        self.and_all([other])
    }

    pub fn and_all(self, others: impl IntoIterator<Item = Self>) -> Self {
        let rest = Vec::from_iter(others.into_iter().map(|it| (Operator::LogicalAnd, it)));
        if rest.is_empty() { self } else { Self::Chain(Box::new(self), rest) }
    }

    /// From left to right.
    pub fn readings(&self) -> Vec<&Reading> {
        self.parts()
            .filter_map(|(term, _)| if let Self::Wires(it) = term { Some(it) } else { None })
            .collect()
    }

    /// How many ticks back it looks.
    pub fn reach(&self) -> u64 {
        let age = |(term, outer): (&Self, u64)| outer.saturating_add(term.own_reach());
        self.parts().map(age).max().unwrap_or(0)
    }

    /// Whether it follows from what is powered now.
    pub fn is_of_the_present(&self) -> bool {
        self.parts().all(|(term, _)| match term {
            Self::Wires(reading) => reading.aspect == Aspect::NOW,
            _ => !matches!(term, Self::Held { .. }),
        })
    }

    fn own_reach(&self) -> u64 {
        match *self {
            Self::Wires(Reading { aspect, .. }) => aspect.ago(),
            Self::Held { ticks, ago, .. } => ago.saturating_add(ticks.saturating_sub(1)),
            _ => 0,
        }
    }

    /// Itself and all within it, each with the reach of the terms around it.
    fn parts(&self) -> impl Iterator<Item = (&Self, u64)> {
        let mut unvisited = vec![(self, 0u64)];
        std::iter::from_fn(move || {
            let (term, outer) = unvisited.pop()?;
            let inner: Vec<&Self> = match term {
                Self::Constant(_) | Self::Wires(_) => Vec::new(),
                Self::List(items) => items.iter().collect(),
                Self::Index(pair) => pair.iter().collect(),
                Self::Choice(three) => three.iter().collect(),
                Self::Slice(inner, ..) | Self::Any(inner) | Self::All(inner) => vec![inner],
                Self::Not(inner) | Self::Negate(inner) | Self::Held { condition: inner, .. } => {
                    vec![inner]
                }
                Self::Chain(first, rest) => {
                    [&**first].into_iter().chain(rest.iter().map(|it| &it.1)).collect()
                }
            };
            let reach = outer.saturating_add(term.own_reach());
            unvisited.extend(inner.into_iter().rev().map(|it| (it, reach)));
            Some((term, outer))
        })
    }
}
