//! Observability don't-cares: finding when a gate can matter.
//!
//! Nothing depends on the side that a multiplexer has not chosen, on one operand of an AND while
//! the other is false, nor on what a register is offered while it holds. Going back from the
//! outputs, each reading of a gate has the guard of its reader, and perhaps one such condition more.
//! The gate's guard is what all of its readings have in common. In
//!
//! ```text
//! q = load ? (add ? sum : other) : q
//! ```
//!
//! `sum` has the guard `load, add`, unless something else reads it. A gate that is passed over keeps
//! a stale value, which reaches no output. Two things make that so. Only one operand of an AND is
//! guarded by the other, so they are never both stale. And dropping a term from a guard only lets
//! the gate run more often, so the limits here are all safe.

use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::engine::fast::machine::{Machine, Origin};
use crate::logic::{Gate, Term};

/// A gate matters only while all these are true. None of them depends on it, and while they are
/// all true, they matter too.
pub type Guard = SmallVec<[Term; MOST_TERMS]>;

const MOST_TERMS: usize = 8;

/// A signal with fewer readers is taken for data, not for control.
const CONTROL_READERS: u32 = 3;

/// A test may cost a wrong guess of the processor, so it has to save so many gates.
const FEWEST_GATES: usize = 10;

/// One for each gate, and then for each output. The terms that guard the most come first.
pub fn guards(machine: &Machine) -> Vec<Guard> {
    let mut guards = all_conditions(machine);
    let counts = guards.iter().flatten().copied().counts();
    let mut saved = FxHashMap::<Guard, usize>::default();
    for guard in &mut guards {
        guard.sort_unstable_by_key(|term| (Reverse(counts[term]), *term));
        (1..=guard.len()).for_each(|terms| *saved.entry(guard[..terms].into()).or_default() += 1);
    }
    for guard in &mut guards {
        while !guard.is_empty() && saved[guard] < FEWEST_GATES {
            guard.pop();
        }
    }
    guards
}

fn all_conditions(machine: &Machine) -> Vec<Guard> {
    let (readers, mut found) = (machine.reader_counts(), Found(vec![None; machine.gates.len()]));
    let mut outputs = Vec::new();
    for (output, &term) in machine.outputs.iter().enumerate() {
        let enable = load(machine, output).map(|[enable, _]| enable);
        outputs.push(Guard::from_iter(enable));
        found.read(term, &[], enable);
        enable.into_iter().for_each(|enable| found.read(enable, &[], None));
    }
    let control = |term: Term| (readers[term.index()] >= CONTROL_READERS).then_some(term);
    for (index, gate) in machine.gates.iter().enumerate().rev() {
        let Some(guard) = found.0[index].clone() else { continue };
        let mut read = |term, condition| found.read(term, &guard, condition);
        match *gate {
            Gate::Mux([condition, then, otherwise]) => {
                read(condition, None);
                read(then, control(condition));
                read(otherwise, control(!condition));
            }
            Gate::And(mut operands) => {
                operands.sort_by_key(|term| readers[term.index()]);
                read(operands[0], control(operands[1]));
                read(operands[1], None);
            }
            Gate::Variable(Origin::Stored { read: port, .. }) => {
                machine.ports.reads[port as usize]
                    .address
                    .iter()
                    .for_each(|&term| read(term, None));
            }
            _ => gate.operands().iter().for_each(|&term| read(term, None)),
        }
    }
    let is_work = |gate: usize| gate > 0 && machine.variable(gate).is_none();
    let gates = found.0.into_iter().enumerate();
    let gates = gates.map(|(gate, guard)| guard.filter(|_| is_work(gate)).unwrap_or_default());
    gates.chain(outputs).collect()
}

/// The term without which an output stays as it is, and what it takes with that.
pub fn load(machine: &Machine, output: usize) -> Option<[Term; 2]> {
    let term = machine.outputs[output];
    let Gate::Mux([condition, then, otherwise]) = machine.gates[term.index()] else { return None };
    let sides = [(condition, then, otherwise), (!condition, otherwise, then)];
    sides.into_iter().find_map(|(enable, new, kept)| {
        let is_own = machine.variable(kept.index()) == Some(output);
        (is_own && kept.is_inverted() == term.is_inverted()).then(|| [enable, term.apply(new)])
    })
}

/// For each gate, what holds wherever it has been read so far.
struct Found(Vec<Option<Guard>>);

impl Found {
    fn read(&mut self, term: Term, reader: &[Term], condition: Option<Term>) {
        let condition = condition.filter(|it| reader.len() < MOST_TERMS && !reader.contains(it));
        let holds = reader.iter().copied().chain(condition);
        let guard = self.0[term.index()].get_or_insert_with(|| holds.clone().collect());
        guard.retain(|term| holds.clone().contains(term));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::fast::store::Ports;

    /// The example at the top. Further outputs read the two controls, so that they count as such.
    #[test]
    fn a_guard_is_what_all_readings_have_in_common() {
        let [q, load, add, other, sum, choice, next] = [1, 2, 3, 4, 5, 6, 7].map(Term::of_gate);
        let mut gates = vec![Gate::False, Gate::Variable(Origin::Output(0))];
        gates.extend((0..3).map(|input| Gate::Variable(Origin::Input(input))));
        gates.extend([
            Gate::Xor([q, other]),
            Gate::Mux([add, sum, other]),
            Gate::Mux([load, choice, q]),
        ]);
        let (outputs, ports) = (vec![next, load, load, add, add], Ports::default());
        let mut machine = Machine { gates, outputs, coils: 0, inputs: 3, tangles: vec![], ports };
        assert_eq!(all_conditions(&machine)[sum.index()][..], [load, add]);
        machine.outputs.push(choice);
        assert_eq!(all_conditions(&machine)[sum.index()][..], [add]);
        machine.outputs.push(sum);
        assert_eq!(all_conditions(&machine)[sum.index()][..], []);
    }
}
