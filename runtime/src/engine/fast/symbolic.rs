//! Symbolic simulation: running a model on formulas in place of values.
//!
//! With a graph, each new gate is hashed into it, and simplified on the way. Without one, there are
//! only 0, 1 and [`X`], which makes it ternary simulation. Either way it is driven by events: a
//! gate is looked at only when the formula of an operand changes, so the ticks in which the logic
//! has settled cost nothing.

use fixedbitset::FixedBitSet;

use super::machine::Origin;
use super::model::Model;
use super::sources::Sources;
use crate::Segment;
use crate::lists::Lists;
use crate::logic::{Gate, Graph, Term};

/// Without a graph, every term but the two constants is this one.
pub const X: Term = Term::of_gate(1);

/// These bound the time and the memory of planning, to about a second and 200 MB.
const MOST_NEW_GATES: usize = 3_000_000;
const MOST_WORK: usize = 20_000_000;

pub struct Symbolic<'a> {
    pub model: &'a Model,
    readers: Lists<u32>,
    gate_of_variable: Vec<u32>,
    /// Where new formulas go.
    pub graph: Option<Graph<Origin>>,
    /// Each output in the last tick, and then whether each source is set.
    variables: Vec<Term>,
    /// The formula of each of the model's gates.
    gates: Vec<Term>,
    /// The gates, and then the outputs, that have to be worked out again.
    stale: FixedBitSet,
    /// The outputs that changed in the last tick, or were put since.
    pub changed: Vec<usize>,
    /// The outputs that stay as they start.
    pub frozen: FixedBitSet,
    clocks: Sources,
    tick: u64,
    /// How many gates have been looked at.
    pub work: usize,
}

impl<'a> Symbolic<'a> {
    pub fn new(model: &'a Model) -> Self {
        let machine = &model.machine;
        Self {
            model,
            readers: machine.readers(),
            gate_of_variable: machine.gates_of_variables(),
            graph: None,
            variables: Vec::new(),
            gates: vec![Term::FALSE; machine.gates.len()],
            stale: FixedBitSet::with_capacity(machine.gates.len() + machine.outputs.len()),
            changed: Vec::new(),
            frozen: FixedBitSet::new(),
            clocks: Sources::new(model),
            tick: 0,
            work: 0,
        }
    }

    /// Starts afresh, just before `tick`.
    pub fn start(&mut self, tick: u64, variables: Vec<Term>, graph: Option<Graph<Origin>>) {
        (self.tick, self.variables, self.graph) = (tick, variables, graph);
        self.clocks.seek(tick);
        self.stale.insert_range(..);
        // The first tick must not be passed over as one in which nothing has changed.
        self.changed.push(0);
    }

    pub fn is_exhausted(&self) -> bool {
        self.work > MOST_WORK
            || self.graph.as_ref().is_some_and(|it| it.gates().len() > MOST_NEW_GATES)
    }

    pub fn variables(&self) -> &[Term] {
        &self.variables
    }

    /// Those of the last tick.
    pub fn gates(&self) -> &[Term] {
        &self.gates
    }

    /// Whether the next tick is sure to be like the last.
    pub fn is_at_rest(&self) -> bool {
        self.changed.is_empty() && self.tick != self.clocks.next_edge
    }

    /// What a coil was in the last tick.
    pub fn term(&self, coil: Segment) -> Term {
        self.model.output(coil).map_or(Term::from(coil == Segment::POWER), |it| self.variables[it])
    }

    pub fn terms(&self, coils: &[Segment]) -> Vec<Term> {
        coils.iter().map(|&coil| self.term(coil)).collect()
    }

    /// Overwrites what an output was in the last tick.
    pub fn put(&mut self, output: usize, term: Term) {
        self.variables[output] = term;
        self.changed.push(output);
        self.stale.insert(self.gates.len() + output);
    }

    /// Says whether a source is set, from the next tick on.
    pub fn set(&mut self, source: usize, term: Term) {
        let variable = self.model.outputs.len() + source;
        self.variables[variable] = term;
        self.changed.push(variable);
    }

    /// Gives an output that has just changed another formula of the same value, or X. It keeps that until
    /// the formula of its gate changes.
    pub fn restate(&mut self, output: usize, term: Term) {
        self.variables[output] = term;
    }

    pub fn put_coil(&mut self, coil: Segment, term: Term) {
        self.put(self.model.output(coil).expect("a coil is an output"), term);
    }

    pub fn add(&mut self, gate: Gate<Origin>) -> Term {
        self.work += 1;
        self.graph.as_mut().map_or_else(|| ternary(gate), |graph| graph.add(gate))
    }

    /// The outputs that some chain of gates leads to from one of these variables.
    pub fn outputs_behind(&self, variables: impl Iterator<Item = usize>) -> FixedBitSet {
        let mut reached = Vec::from_iter(variables.map(|it| self.gate_of_variable[it]));
        let mut gates = FixedBitSet::with_capacity(self.gates.len());
        let mut outputs = FixedBitSet::with_capacity(self.model.outputs.len());
        while let Some(index) = reached.pop().map(|index| index as usize) {
            match index.checked_sub(self.gates.len()) {
                Some(output) if !outputs.put(output) => reached.push(self.gate_of_variable[output]),
                None if index > 0 && !gates.put(index) => reached.extend(&self.readers[index]),
                _ => {}
            }
        }
        outputs
    }

    pub fn tick(&mut self) {
        let first_source = self.model.outputs.len();
        if self.tick == self.clocks.next_edge {
            self.clocks.pass_edge(|source, _| self.changed.push(first_source + source));
        }
        self.tick += 1;
        self.work += 1;
        if self.changed.is_empty() {
            return;
        }
        let changed = self.changed.drain(..).filter_map(|it| self.gate_of_variable.get(it));
        self.stale.extend(changed.map(|&gate| gate as usize));
        self.work += self.stale.len() / 1024;
        // A gate comes after its operands, so one pass upwards meets all that it makes stale.
        for block in 0..self.stale.as_slice().len() {
            while let bits @ 1.. = self.stale.as_slice()[block] {
                let index = block * usize::BITS as usize + bits.trailing_zeros() as usize;
                self.stale.remove(index);
                self.refresh(index);
            }
        }
    }

    /// `index` is that of a gate, or past the gates that of an output.
    fn refresh(&mut self, index: usize) {
        let machine = &self.model.machine;
        let value = |term: Term| term.apply(self.gates[term.index()]);
        if let Some(output) = index.checked_sub(self.gates.len()) {
            self.work += 1;
            let term = value(machine.outputs[output]);
            let term = if self.graph.is_some() || term.is_constant() { term } else { X };
            if !self.frozen.contains(output)
                && std::mem::replace(&mut self.variables[output], term) != term
            {
                self.changed.push(output);
            }
            return;
        }
        let term = match (machine.gates[index], machine.variable(index)) {
            (Gate::Variable(Origin::Input(it)), _) if self.clocks.is_on(it as usize) => Term::TRUE,
            (_, Some(variable)) => self.variables[variable],
            (gate, None) => self.add(gate.map(value)),
        };
        if std::mem::replace(&mut self.gates[index], term) != term {
            self.stale.extend(self.readers[index].iter().map(|&reader| reader as usize));
        }
    }
}

/// A gate on 0, 1 and X. As terms they are in that order, and the opposite of X is above it.
fn ternary(gate: Gate<Origin>) -> Term {
    let term = match gate {
        Gate::And([a, b]) if a.min(b) == Term::FALSE => Term::FALSE,
        Gate::And([a, b]) => a.max(b),
        Gate::Xor([a, b]) if a.max(b).is_constant() => Term::from(a != b),
        Gate::Mux([Term::TRUE, chosen, _] | [Term::FALSE, _, chosen]) => chosen,
        Gate::Mux([_, then, otherwise]) if then == otherwise => then,
        Gate::False => Term::FALSE,
        _ => X,
    };
    if term.is_constant() { term } else { X }
}
