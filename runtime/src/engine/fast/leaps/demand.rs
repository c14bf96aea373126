//! Finding the ticks in which a leap needs each crossing, so that unrolling may pass over the others.
//!
//! A crossing is a new variable in every tick, so all the logic behind it would be unrolled in every
//! tick, only to be dropped. This is liveness analysis: from the end of the leap backwards, on what
//! ternary simulation shows of each tick.
//!
//! # Why it is exact
//!
//! Every output is needed at the end, and a watched one always. A gate that is needed is a constant
//! for all states that the plan assumes, or a function of those operands that are marked as needed.
//! So no other value, whatever it is, reaches anything that the plan shows.

use std::rc::Rc;

use fixedbitset::FixedBitSet;

use crate::Segment;
use crate::engine::fast::machine::Machine;
use crate::engine::fast::symbolic::Symbolic;
use crate::logic::{Gate, Term};

/// The most gates to look at in each direction. Going forwards keeps a term for each.
const MOST_GATES: usize = 10_000_000;

/// For each tick, the variables that it needs. `None` if that takes too long.
pub fn demand(
    symbolic: &mut Symbolic,
    start: &[Term],
    watched: &[Segment],
    period: u64,
    phase: u64,
) -> Option<Vec<Rc<FixedBitSet>>> {
    let (model, machine) = (symbolic.model, &symbolic.model.machine);
    let most_passes = MOST_GATES / machine.gates.len();
    // The gates in each stretch of like ticks, and its length.
    let mut stretches = Vec::<(Vec<Term>, u64)>::new();
    symbolic.start(phase, start.to_vec(), None);
    for _ in 0..period {
        let is_alike = symbolic.is_at_rest();
        symbolic.tick();
        match stretches.last_mut() {
            Some((_, ticks)) if is_alike => *ticks += 1,
            _ => stretches.push((symbolic.gates().to_vec(), 1)),
        }
        (stretches.len() <= most_passes).then_some(())?;
    }
    let watched: FixedBitSet = watched.iter().filter_map(|&it| model.output(it)).collect();
    let mut needed = Rc::new(FixedBitSet::from_iter(0..machine.outputs.len()));
    let (mut ticks, mut passes) = (Vec::new(), 0..most_passes);
    for (gates, length) in stretches.into_iter().rev() {
        let mut is_steady = false;
        for _ in 0..length {
            if !is_steady {
                passes.next()?;
                let before = needed_before(machine, &gates, &(&*needed | &watched));
                is_steady = before == *needed;
                needed = before.into();
            }
            ticks.push(needed.clone());
        }
    }
    ticks.reverse();
    Some(ticks)
}

/// The variables that a tick with these ternary `gates` reads for the outputs that are needed `after` it.
fn needed_before(machine: &Machine, gates: &[Term], after: &FixedBitSet) -> FixedBitSet {
    let mut variables = FixedBitSet::with_capacity(machine.variable_count());
    let mut is_needed = vec![false; gates.len()];
    let outputs = after.ones().filter_map(|variable| machine.outputs.get(variable));
    outputs.for_each(|term| is_needed[term.index()] = true);
    for (index, gate) in machine.gates.iter().enumerate().rev() {
        if !is_needed[index] || gates[index].is_constant() {
            continue;
        }
        variables.extend(machine.variable(index));
        let read = match gate {
            Gate::Mux([condition, sides @ ..]) => match condition.among(gates) {
                Term::TRUE => &sides[..1],
                Term::FALSE => &sides[1..],
                _ => gate.operands(),
            },
            _ => gate.operands(),
        };
        read.iter().for_each(|term| is_needed[term.index()] = true);
    }
    variables
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::engine::fast::machine::Origin::{Input, Output};
    use crate::engine::fast::model::Model;
    use crate::engine::fast::symbolic::X;
    use crate::{Circuit, Clock, Pattern};

    /// A latch follows a crossing while the clock's relay is off, which is in ticks 1 to 4 of 8.
    #[test]
    fn a_latch_needs_only_what_it_catches_unless_it_is_watched() {
        let [is_shut, held, clock, crossing, latch] = [1, 2, 3, 4, 5].map(Term::of_gate);
        let mut gates = vec![Gate::False];
        gates.extend([Output(0), Output(1), Input(0), Input(1)].map(Gate::Variable));
        gates.push(Gate::Mux([is_shut, held, crossing]));
        let (outputs, (tangles, ports)) = (vec![clock, latch], Default::default());
        let machine = Machine { gates, outputs, coils: 2, inputs: 2, tangles, ports };
        let pattern = Pattern::from_runs([(false, 4), (true, 4)]).unwrap();
        let clocks = vec![Clock { output: Segment(3), pattern }];
        let [coils, sources] = [[1, 2], [3, 4]].map(|it| it.map(Segment).to_vec());
        let model =
            Model::of_machine(Circuit { clocks, ..Circuit::default() }, machine, coils, sources);
        let ticks = |watched: &[Segment]| {
            let start = [Term::TRUE, X, Term::FALSE, X];
            let needed = demand(&mut Symbolic::new(&model), &start, watched, 8, 0).unwrap();
            needed.iter().positions(|variables| variables[3]).collect_vec()
        };
        assert_eq!(ticks(&[]), [4]);
        assert_eq!(ticks(&[Segment(2)]), [1, 2, 3, 4]);
    }
}
