//! A machine of latches and gates, and the part of it that one question needs.

use relayc_runtime::logic::{Gate, Term, simulate};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::sat::{self, Graph, Name};

/// Each variable of `graph` is a latch, or else an input that is free in every step.
pub struct System {
    pub graph: Graph,
    pub latches: Vec<Latch>,
    /// Only runs in whose every step this is true count.
    pub constraint: Term,
}

#[derive(Clone, Copy, Debug)]
pub struct Latch {
    /// A variable.
    pub now: Term,
    pub next: Term,
    /// `None` leaves it to be chosen.
    pub start: Option<bool>,
}

/// For each step the inputs that are true, and in the first also the latches that are chosen to be.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trace(pub Vec<FxHashSet<Term>>);

impl Trace {
    pub fn steps(&self) -> u64 {
        self.0.len() as u64
    }
}

impl Default for System {
    fn default() -> Self {
        Self { graph: Graph::default(), latches: Vec::new(), constraint: Term::TRUE }
    }
}

impl System {
    /// The value of every gate, in each step of `trace`.
    pub fn run<'a>(&'a self, trace: &'a Trace) -> impl Iterator<Item = Vec<bool>> + 'a {
        run(self.graph.gates(), &self.latches, trace)
    }

    /// As much of `trace` as leads to its first bad step, if it keeps the constraint until then.
    pub(super) fn up_to(&self, bad: Term, mut trace: Trace) -> Option<Trace> {
        let allowed = self.run(&trace).take_while(|values| self.constraint.among(values));
        let last = { allowed }.position(|values| bad.among(&values))?;
        trace.0.truncate(last + 1);
        Some(trace)
    }

    /// The cone of influence of `bad` and of the constraint.
    pub(super) fn cone(&self, bad: Term) -> Cone {
        let gates = self.graph.gates();
        let latches: FxHashMap<_, _> = self.latches.iter().map(|it| (it.now.index(), it)).collect();
        let (mut is_needed, mut open) = (vec![false; gates.len()], vec![bad, self.constraint]);
        while let Some(index) = open.pop().map(Term::index) {
            if !std::mem::replace(&mut is_needed[index], true) {
                open.extend(gates[index].operands());
                open.extend(latches.get(&index).map(|latch| latch.next));
            }
        }
        let (mut graph, mut copies, mut origins) =
            (Graph::default(), Vec::new(), FxHashMap::default());
        for (index, gate) in gates.iter().enumerate() {
            copies.push(match gate.rewire(|operand| operand.among(&copies)) {
                _ if !is_needed[index] => Term::FALSE,
                Ok(gate) => graph.add(gate),
                Err(_) => {
                    let variable = sat::variable(&mut graph);
                    origins.insert(variable, Term::of_gate(index));
                    variable
                }
            });
        }
        let copy = |term: Term| term.among(&copies);
        let latches = self.latches.iter().filter(|latch| is_needed[latch.now.index()]);
        let latches = Vec::from_iter(latches.map(|it| Latch {
            now: copy(it.now),
            next: copy(it.next),
            ..*it
        }));
        let mut places = vec![None; graph.gates().len()];
        (0..).zip(&latches).for_each(|(place, latch)| places[latch.now.index()] = Some(place));
        let (constraint, bad) = (copy(self.constraint), copy(bad));
        Cone { gates: graph.into_gates(), latches, constraint, bad, places, origins }
    }
}

pub(super) struct Cone {
    pub gates: Vec<Gate<Name>>,
    pub latches: Vec<Latch>,
    pub constraint: Term,
    pub bad: Term,
    /// For each gate that is a latch, its place among them.
    places: Vec<Option<u32>>,
    /// Each variable as the whole system has it.
    origins: FxHashMap<Term, Term>,
}

impl Cone {
    /// That of a variable, or of its opposite.
    pub fn latch(&self, term: Term) -> Option<&Latch> {
        self.places[term.index()].map(|place| &self.latches[place as usize])
    }

    /// `term` is a latch, or its opposite.
    pub fn next(&self, term: Term) -> Term {
        term.apply(self.latch(term).expect("it is a latch").next)
    }

    pub fn at_start(&self, term: Term) -> Option<bool> {
        self.latch(term)?.start.map(|start| term.apply(start))
    }

    /// Whether some start has all of these latches, or opposites of latches, true.
    pub fn meets_start(&self, cube: &[Term]) -> bool {
        cube.iter().all(|&it| self.at_start(it) != Some(false))
    }

    /// The variables that are not latches.
    pub fn inputs(&self) -> impl Iterator<Item = Term> {
        let variables = self.gates.iter().filter_map(|gate| Some(gate.variable()?.term()));
        variables.filter(|&it| self.latch(it).is_none())
    }

    pub fn in_whole(&self, trace: &Trace) -> Trace {
        Trace(trace.0.iter().map(|ones| ones.iter().map(|it| self.origins[it]).collect()).collect())
    }

    /// What a trace of the whole system says of these variables.
    pub fn part_of(&self, trace: &Trace) -> Trace {
        let own = |ones: &FxHashSet<Term>| {
            self.origins.iter().filter(|it| ones.contains(it.1)).map(|it| *it.0).collect()
        };
        Trace(trace.0.iter().map(own).collect())
    }

    /// The same length of trace, with inputs that are set seldom and change seldom: each input is
    /// left off altogether if it can be, and else as it was a step ago wherever it can be.
    pub fn simplified(&self, mut trace: Trace) -> Trace {
        const MOST_EVALUATIONS: usize = 200_000_000;
        /// An input that has to change so often is a clock, and the rest of it is left as it is.
        const MOST_CHANGES: usize = 32;
        let steps = trace.0.len();
        let mut tries = MOST_EVALUATIONS / (steps * (self.gates.len() + 100));
        let mut attempt =
            |trace: &mut Trace, input: Term, span: std::ops::Range<usize>, level: bool| {
                let changed =
                    Vec::from_iter(span.filter(|&step| trace.0[step].contains(&input) != level));
                let flip = |trace: &mut Trace| {
                    changed.iter().for_each(|&it| {
                        _ = trace.0[it].remove(&input) || trace.0[it].insert(input)
                    });
                };
                if !changed.is_empty()
                    && let Some(left) = tries.checked_sub(1)
                {
                    tries = left;
                    flip(trace);
                    if !leads_to(run(&self.gates, &self.latches, trace), self.constraint, self.bad)
                    {
                        flip(trace);
                    }
                }
            };
        let mut inputs =
            Vec::from_iter(trace.0.iter().flatten().copied().collect::<FxHashSet<_>>());
        inputs.sort_unstable();
        inputs.iter().for_each(|&input| attempt(&mut trace, input, 0..steps, false));
        for &input in inputs.iter().filter(|&&it| self.latch(it).is_none()) {
            let mut changes = 0;
            for step in 0..steps {
                let before = step > 0 && trace.0[step - 1].contains(&input);
                if changes < MOST_CHANGES && trace.0[step].contains(&input) != before {
                    attempt(&mut trace, input, step..steps, before);
                    attempt(&mut trace, input, step..step + 1, before);
                    changes += usize::from(trace.0[step].contains(&input) != before);
                }
            }
        }
        trace
    }
}

fn run<'a>(
    gates: &'a [Gate<Name>],
    latches: &'a [Latch],
    trace: &'a Trace,
) -> impl Iterator<Item = Vec<bool>> + 'a {
    let mut state = vec![None; gates.len()];
    latches.iter().for_each(|latch| state[latch.now.index()] = latch.start);
    trace.0.iter().map(move |ones| {
        let level =
            |name: Name| state[name.term().index()].unwrap_or_else(|| ones.contains(&name.term()));
        let values = simulate(gates, level);
        latches.iter().for_each(|it| state[it.now.index()] = Some(it.next.among(&values)));
        values
    })
}

fn leads_to(mut steps: impl Iterator<Item = Vec<bool>>, constraint: Term, bad: Term) -> bool {
    let is_bad = |_, values: Vec<bool>| constraint.among(&values).then(|| bad.among(&values));
    steps.try_fold(false, is_bad) == Some(true)
}
