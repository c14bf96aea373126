//! Recording a trace: symbolic simulation, with the control as constants and the data as variables.
//!
//! Where a coil of the control gets a formula, that is worked out on the real data, and becomes a
//! guard. A way through a tree is always recorded from its root. Up to the first new outcome that
//! repeats what was done before, gate for gate, so the new part can use the old one's results.
//!
//! A selector starts as a variable. It is guarded as soon as any output's formula reads it, and is a
//! constant from then on. So a trace forks only on the selectors that have a say in it.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Plan;
use super::forest::{End, Forest, Leaf, Memory, Node, Operation, Root, Slot, Write, ZERO, outcome};
use super::formulas::{at_root, bit};
use super::timers::{REACH, Timer};
use crate::engine::fast::machine::Origin;
use crate::engine::fast::symbolic::Symbolic;
use crate::logic::{Gate, Graph, Term, VARIABLES};

/// After so many busy ticks, a trace ends at any root that there is. After twice as many it makes
/// one where the data rests, and after three times as many wherever it is.
const SHORTEST: u64 = 24;
/// The ways through a tree multiply at each fork, so after so many it makes a root as soon as it can.
const MOST_FORKS: usize = 2;
const MOST_TICKS: u64 = 1 << 16;
const MOST_GATES: usize = 1 << 15;

/// Adds the way that the state in `memory` takes through `tree`, whose root it fits before `tick`. Gives
/// the number of new gates that that took.
pub fn record(
    plan: &Plan,
    forest: &mut Forest,
    memory: &mut Memory,
    tree: usize,
    tick: u64,
) -> u64 {
    let (model, graph) = (&*plan.model, std::mem::take(&mut forest.formulas.graph));
    let (root, node, old) = (forest.root(tree), forest.trees[tree].node, graph.gates().len());
    let variable = |it: usize| match plan.data[it] {
        true => at_root(it),
        false => Term::from(root.control[it]),
    };
    let start = (0..plan.data.len()).map(variable).collect_vec();
    let mut symbolic = Symbolic::new(model);
    symbolic.start(tick, start.clone(), Some(graph));
    let (operations, slots, facts) = Default::default();
    let mut recorder = Recorder {
        forest,
        memory,
        symbolic,
        node,
        forks: 0,
        operations,
        slots,
        free: start.len(),
        facts,
    };
    let (mut terms, mut alarm, mut may_settle) = (start.clone(), Term::FALSE, false);
    let far = Vec::from_iter(plan.timers.iter().filter(|timer| recorder.is_far(timer, &start)));
    let Recorder { forest, symbolic, .. } = &mut recorder;
    for &bit in far.iter().flat_map(|timer| &timer.count) {
        terms[bit] = Term::FALSE;
        symbolic.put(bit, Term::FALSE);
    }
    let most_ticks = if far.is_empty() { MOST_TICKS } else { u64::from(REACH) - 1 };
    symbolic.tick();
    let moving = &forest.root(tree).moving;
    for output in symbolic.changed.extract_if(.., |it| !moving[*it]).collect_vec() {
        symbolic.restate(output, start[output]);
    }
    let (mut ticks, mut busy) = (0, 0);
    loop {
        recorder.guard_selectors(&plan.selectors);
        recorder.guard(&plan.guarded);
        let (symbolic, mut is_sure_to_move) = (&mut recorder.symbolic, false);
        busy += u64::from(!symbolic.changed.is_empty());
        for place in 0..symbolic.changed.len() {
            let output = symbolic.changed[place];
            let now = symbolic.variables()[output];
            let before = std::mem::replace(&mut terms[output], now);
            is_sure_to_move |= output < model.machine.coils && now == !before;
            if plan.watched.contains(output) {
                let changes = symbolic.add(Gate::Xor([before, now]));
                alarm = !symbolic.add(Gate::And([!alarm, !changes]));
            }
        }
        (ticks, may_settle) = (ticks + 1, may_settle || !is_sure_to_move);
        // One more tick shows which outputs are about to move.
        symbolic.tick();
        let Recorder { forest, symbolic, node, forks, .. } = &recorder;
        let shortest = if *forks < MOST_FORKS { SHORTEST } else { SHORTEST / 3 };
        let is_at_rest = symbolic.changed.is_empty() && plan.period == 1;
        let gates = symbolic.graph.as_ref().map_or(0, |it| it.gates().len()) - old;
        let is_full = ticks >= most_ticks || gates.max(recorder.free - start.len()) > MOST_GATES;
        let may_end = is_at_rest || is_full || busy >= shortest && !symbolic.changed.is_empty();
        if !may_end || !matches!(forest.nodes[*node].end, End::Unrecorded) {
            continue;
        }
        let next =
            plan.root(tick + ticks, |it| terms[it] == Term::TRUE, symbolic.changed.iter().copied());
        let data_rests = symbolic.changed.iter().all(|&it| !plan.data[it]);
        if is_at_rest
            || is_full
            || busy >= shortest * (3 - u64::from(data_rests))
            || forest.trees.contains_key(&next)
        {
            far.iter()
                .for_each(|it| it.add_start(recorder.graph(), &start, &mut terms, ticks as u32));
            let changed = terms.iter().zip(&start).positions(|(now, before)| now != before);
            let writes = changed
                .filter(|&it| plan.data[it])
                .map(|it| recorder.write(it, terms[it]))
                .collect();
            let alarm = recorder.own_slot(alarm);
            recorder
                .finish(Leaf { ticks, writes, next: None, is_at_rest, alarm, may_settle }, next);
            return gates as u64;
        }
    }
}

struct Recorder<'a> {
    forest: &'a mut Forest,
    memory: &'a mut Memory,
    symbolic: Symbolic<'a>,
    /// The one under way, and its operations so far.
    node: usize,
    operations: Vec<Operation>,
    /// How many branches on the way have several exits.
    forks: usize,
    /// Of the gates that have been worked out, and the next that is free.
    slots: FxHashMap<usize, Slot>,
    free: usize,
    /// The gates that have been guarded, with their values.
    facts: FxHashMap<usize, bool>,
}

impl Recorder<'_> {
    /// Makes a constant of each coil of the control that has just got a formula.
    fn guard(&mut self, guarded: &FixedBitSet) {
        let mut guards = Vec::new();
        for place in 0..self.symbolic.changed.len() {
            let output = self.symbolic.changed[place];
            let term = self.symbolic.variables()[output];
            if guarded[output] && !term.is_constant() {
                let slot = self.slot(term);
                let value = self.memory[usize::from(slot)] == 1;
                guards.extend(self.facts.insert(term.index(), value).is_none().then_some(slot));
                self.symbolic.restate(output, term.apply(value).into());
            }
        }
        self.branch(&guards);
    }

    /// Makes a constant of each selector that has just got into the formula of an output.
    fn guard_selectors(&mut self, selectors: &[usize]) {
        let (formulas, symbolic) = (&mut self.forest.formulas, &mut self.symbolic);
        let graph = symbolic.graph.as_ref().expect("it was started with one");
        let terms = symbolic.changed.iter().map(|&it| symbolic.variables()[it]);
        let read = terms.fold(0, |all, term| all | formulas.selectors(graph, term));
        if read == 0 {
            return;
        }
        let places = (0..selectors.len()).filter(|&place| read & bit(place) != 0);
        let read = places.map(|place| selectors[place]).collect_vec();
        let value = |selector: usize| Term::from(self.memory[selector] == 1);
        let mut known = read.iter().map(|&it| (at_root(it).index(), value(it))).collect();
        for output in symbolic.changed.clone() {
            let term = symbolic.variables()[output];
            let graph = symbolic.graph.as_mut().expect("it was started with one");
            let term = formulas.given(graph, term, &mut known);
            symbolic.restate(output, term);
        }
        for &selector in &read {
            if symbolic.variables()[selector] == at_root(selector) {
                symbolic.restate(selector, value(selector));
                symbolic.changed.push(selector);
            }
        }
        self.branch(&Vec::from_iter(read.into_iter().map(|it| it as Slot)));
    }

    /// Guards the answer.
    fn is_far(&mut self, timer: &Timer, start: &[Term]) -> bool {
        let term = timer.is_far(self.graph(), start);
        let slot = self.own_slot(term);
        self.branch(&[slot]);
        self.memory[usize::from(slot)] == 1
    }

    fn graph(&mut self) -> &mut Graph<Origin> {
        self.symbolic.graph.as_mut().expect("it was started with one")
    }

    fn branch(&mut self, guards: &[Slot]) {
        for guards in guards.chunks(u64::BITS as usize) {
            self.close(|| End::Branch { guards: guards.into(), exits: Vec::new() });
            let branch = self.node;
            self.node = self.forest.exit(branch, outcome(guards, self.memory));
            self.forks += usize::from(
                matches!(&self.forest.nodes[branch].end, End::Branch { exits, .. } if exits.len() > 1),
            );
        }
    }

    fn finish(mut self, mut leaf: Leaf, next: Root) {
        let has_room = self.free < usize::from(ZERO);
        leaf.next = (has_room && !leaf.is_at_rest).then(|| self.forest.tree(next));
        leaf.is_at_rest &= has_room;
        self.close(|| End::Leaf(leaf));
        self.forest.formulas.graph = std::mem::take(self.graph());
    }

    /// Ends the node under way, which may have been recorded before.
    fn close(&mut self, end: impl FnOnce() -> End) {
        let Forest { nodes, operations, .. } = self.forest;
        let (node, first) = (&mut nodes[self.node], operations.len());
        if let End::Unrecorded = node.end {
            operations.extend(&self.operations);
            *node = Node { operations: first..operations.len(), end: end() };
        }
        debug_assert_eq!(operations[node.operations.clone()], self.operations);
        self.operations.clear();
    }

    fn write(&mut self, variable: usize, term: Term) -> Write {
        let source = match self.gate(term.index()) {
            Gate::Variable(_) => self.own_slot(Term::of_gate(term.index())),
            _ => self.slot(term),
        };
        Write { variable: variable as Slot, source, inverts: term.is_inverted().into() }
    }

    /// A new one with the value of `term`.
    fn own_slot(&mut self, term: Term) -> Slot {
        let inputs = [self.slot(term), ZERO, ZERO];
        self.add(inputs, term.apply(VARIABLES[0]))
    }

    /// Works out the gate of `term`, and all that it needs. The value is that of the gate itself.
    fn slot(&mut self, term: Term) -> Slot {
        let mut open = vec![term.index()];
        while let Some(&index) = open.last() {
            let gate = self.gate(index);
            let missing = gate
                .operands()
                .iter()
                .map(|it| it.index())
                .find(|&it| self.known_slot(it).is_none());
            if self.known_slot(index).is_some() {
                open.pop();
            } else if let Some(missing) = missing {
                open.push(missing);
            } else {
                let operands = gate.operands();
                let inputs = [0, 1, 2].map(|it| {
                    operands.get(it).and_then(|it| self.known_slot(it.index())).unwrap_or(ZERO)
                });
                let rows = gate.evaluate(|index| {
                    VARIABLES[operands.iter().position(|it| it.index() == index).unwrap_or(0)]
                });
                let slot = self.add(inputs, rows.unwrap_or(0));
                self.slots.insert(index, slot);
            }
        }
        self.known_slot(term.index()).expect("it has been worked out")
    }

    fn known_slot(&self, index: usize) -> Option<Slot> {
        match self.gate(index) {
            Gate::False => Some(ZERO),
            Gate::Variable(Origin::Output(variable)) => Some(variable as Slot),
            _ => self.slots.get(&index).copied(),
        }
    }

    fn gate(&self, index: usize) -> Gate<Origin> {
        self.symbolic.graph.as_ref().expect("it was started with one").gates()[index]
    }

    /// Once the slots have run out, the last is used again. The leaf then says that it is of no use.
    fn add(&mut self, inputs: [Slot; 3], rows: u64) -> Slot {
        let operation = Operation {
            inputs,
            result: self.free.min(usize::from(ZERO) - 1) as Slot,
            rows: rows as u8,
        };
        operation.run(self.memory);
        self.operations.push(operation);
        self.free += 1;
        operation.result
    }
}
