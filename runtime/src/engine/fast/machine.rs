//! A synchronous state machine: Boolean logic that is applied over and over.
//!
//! Each output is a register. A step works all of them out from the inputs and from the outputs of
//! the step before, and only then do they change. A machine knows nothing of relays or clocks, so
//! the same steppers run a tick and a leap.

use fixedbitset::FixedBitSet;

use super::method::{Stop, bits, number};
use super::model::Model;
use super::store::{Ports, Read, Store};
use crate::Segment;
use crate::lists::Lists;
use crate::logic::{Gate, Graph, Tangle, Term, prune, reader_counts, used};
use crate::ones;

/// Where a variable of a machine gets its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// What the output with this number was in the step before.
    Output(u32),
    /// The input with this number.
    Input(u32),
    /// The flood of the tangle that has this gate as a member.
    Member,
    /// A bit of the number that one of the [reads](Ports::reads) finds in the store.
    Stored { read: u32, bit: u8 },
}

impl Origin {
    /// The read, and its bit, for which `gate` stands.
    pub fn stored(gate: &Gate<Self>) -> Option<(usize, u8)> {
        let Self::Stored { read, bit } = gate.variable()? else { return None };
        Some((read as usize, bit))
    }
}

/// One step gives each output a new value. A step is one tick, or a leap over many.
#[derive(Clone)]
pub struct Machine {
    pub gates: Vec<Gate<Origin>>,
    pub outputs: Vec<Term>,
    /// The first so many outputs count for [`Stop::WhenSettled`].
    pub coils: usize,
    pub inputs: usize,
    pub tangles: Vec<Tangle>,
    pub ports: Ports,
}

impl Machine {
    /// Which output or input a gate reads, numbered as for [`Stepper::put`]: the outputs first.
    pub fn variable(&self, gate: usize) -> Option<usize> {
        match self.gates[gate].variable()? {
            Origin::Output(output) => Some(output as usize),
            Origin::Input(input) => Some(self.outputs.len() + input as usize),
            Origin::Member | Origin::Stored { .. } => None,
        }
    }

    pub fn variable_count(&self) -> usize {
        self.outputs.len() + self.inputs
    }

    /// The gate of each variable, or 0, the constant, for one that nothing reads.
    pub fn gates_of_variables(&self) -> Vec<u32> {
        let mut gates = vec![0; self.variable_count()];
        for gate in 0..self.gates.len() {
            self.variable(gate).inspect(|&variable| gates[variable] = gate as u32);
        }
        gates
    }

    /// For each gate, the gates that read it and, numbered after those, the outputs.
    pub fn readers(&self) -> Lists<u32> {
        let operands = self.gates.iter().map(Gate::operands).chain(self.outputs.chunks(1)).zip(0..);
        let links = operands.flat_map(|(terms, to)| terms.iter().map(move |it| (it.index(), to)));
        Lists::new(self.gates.len(), links)
    }

    /// Whether an output's own contact is among the gates nearest to it.
    pub fn holds_itself(&self, output: usize) -> bool {
        const NEAREST: usize = 64;
        let mut gates = vec![self.outputs[output].index()];
        for next in 0..NEAREST {
            let Some(&gate) = gates.get(next) else { break };
            gates.extend(self.gates[gate].operands().iter().map(|it| it.index()));
        }
        gates.into_iter().any(|gate| self.variable(gate) == Some(output))
    }

    pub fn never_changes(&self, output: usize) -> bool {
        let term = self.outputs[output];
        !term.is_inverted() && self.variable(term.index()) == Some(output)
    }

    /// The machine for a step that starts with these `values`, where a variable has one.
    pub fn given(&self, values: &[Option<bool>]) -> Self {
        let (mut machine, mut graph) = (self.clone(), Graph::default());
        machine.move_to(&mut graph, |graph, index, gate, moved| {
            match self.variable(index).and_then(|variable| values[variable]) {
                Some(value) => value.into(),
                None => graph.add(gate.map(|operand| operand.among(moved))),
            }
        });
        for (output, term) in machine.outputs.iter_mut().enumerate() {
            if values[output].map(Term::from) == Some(*term) {
                *term = graph.add(Gate::Variable(Origin::Output(output as u32)));
            }
        }
        machine.adopt(graph);
        machine
    }

    /// Makes the gates anew in `graph`, which it then has to [adopt](Self::adopt), and gives their
    /// terms. `copy` gives that of each gate and its index, from the terms of those before it.
    pub fn move_to(
        &mut self,
        graph: &mut Graph<Origin>,
        mut copy: impl FnMut(&mut Graph<Origin>, usize, Gate<Origin>, &[Term]) -> Term,
    ) -> Vec<Term> {
        let mut moved = Vec::with_capacity(self.gates.len());
        for (index, &gate) in self.gates.iter().enumerate() {
            moved.push(copy(graph, index, gate, &moved));
        }
        let addresses = self.ports.reads.iter_mut().flat_map(|read| &mut read.address);
        addresses.chain(&mut self.outputs).for_each(|term| *term = term.among(&moved));
        moved
    }

    pub fn adopt(&mut self, graph: Graph<Origin>) {
        self.gates = graph.into_gates();
        self.prune();
    }

    /// What the steppers count on: all that a gate needs comes before it, and all that it names exists.
    pub fn is_well_formed(&self) -> bool {
        self.gates.iter().enumerate().all(|(index, gate)| {
            let are_earlier = |terms: &[Term]| terms.iter().all(|term| term.index() < index);
            match gate.variable() {
                Some(Origin::Output(output)) => (output as usize) < self.outputs.len(),
                Some(Origin::Input(input)) => (input as usize) < self.inputs,
                Some(Origin::Stored { read, .. }) => {
                    are_earlier(&self.ports.reads[read as usize].address)
                }
                Some(Origin::Member) | None => are_earlier(gate.operands()),
            }
        })
    }

    /// Drops the gates, and the addresses of the reads, on which no output depends.
    pub fn prune(&mut self) {
        let read = |gate| Origin::stored(gate).map(|(read, _)| read);
        let used = used(&self.gates, self.outputs.iter().copied(), |gate| {
            read(gate).map_or(gate.operands(), |read| &self.ports.reads[read].address)
        });
        let needed = self.gates.iter().zip(used).filter(|&(_, used)| used);
        let needed: FixedBitSet = needed.filter_map(|(gate, _)| read(gate)).collect();
        let mut roots = Vec::from_iter(&mut self.outputs);
        for (index, Read { address, .. }) in self.ports.reads.iter_mut().enumerate() {
            address.retain(|_| needed.contains(index));
            roots.extend(address);
        }
        self.gates = prune(std::mem::take(&mut self.gates), &mut roots);
    }

    /// How often each gate is an operand, an output, an input of a tangle or part of an address.
    pub fn reader_counts(&self) -> Vec<u32> {
        let tangled = self.tangles.iter().flat_map(Tangle::inputs);
        let roots = self.outputs.iter().copied().chain(tangled).chain(self.ports.addresses());
        reader_counts(&self.gates, roots)
    }
}

/// A running machine. Everything starts off, and its past is only read straight after it has run.
pub trait Stepper: Send + dyn_clone::DynClone {
    /// Sets an input, or overwrites what an output was in the last step.
    fn put(&mut self, variable: usize, on: bool);

    /// The same for variables from the `first` on, for which `mask` and `levels` have a bit each.
    fn put_word(&mut self, first: usize, mask: u64, levels: u64) {
        ones(mask).for_each(|bit| self.put(first + bit, levels >> bit & 1 == 1));
    }

    fn get(&self, output: usize) -> bool;

    /// So many outputs, from one to 64. The `first` is the lowest bit.
    fn get_word(&self, first: usize, count: usize) -> u64 {
        number((first..first + count).map(|output| self.get(output)))
    }

    /// The outputs that at most 64 segments are in `model`, if they all are. The first is lowest.
    fn word(&self, model: &Model, segments: &[Segment]) -> Option<u64> {
        if let Some(first) = model.row_of_outputs(segments) {
            return Some(self.get_word(first, segments.len()));
        }
        let mut outputs = segments.iter().map(|&segment| model.output(segment));
        outputs.try_rfold(0, |word, output| Some(word << 1 | u64::from(self.get(output?))))
    }

    /// The outputs one or two steps before the last.
    fn earlier(&self, steps: usize) -> FixedBitSet;

    /// The outputs that changed in the last step, if it keeps a list of them.
    fn changed(&self) -> Option<&[u32]> {
        None
    }

    fn store(&self) -> &Store;

    /// For overwriting.
    fn numbers(&mut self) -> &mut [u64];

    fn watch(&mut self, outputs: &[usize]);

    /// Runs `steps`, at least one, unless it has to stop. Then it tells how many it ran.
    fn run(&mut self, steps: u64, stop: Stop) -> Option<u64>;

    /// The same, but it need not keep the past: two steps of [`Stepper::run`] follow before that is read.
    fn run_on(&mut self, steps: u64, stop: Stop) -> Option<u64> {
        self.run(steps, stop)
    }

    /// The shortest run that shows its pace.
    fn least_steps(&self) -> u64 {
        8
    }

    /// As [`Method::is_cold`](super::method::Method::is_cold).
    fn is_cold(&self) -> bool {
        false
    }

    /// Whether it is sure that nothing will change.
    fn is_idle(&self) -> bool {
        false
    }

    /// How many of the first so many outputs are on, which are the machine's coils.
    fn count_on(&self, coils: usize) -> usize {
        bits(coils, |coil| self.get(coil)).count_ones(..)
    }
}

dyn_clone::clone_trait_object!(Stepper);
