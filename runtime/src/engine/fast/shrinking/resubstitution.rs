//! Resubstitution, as in ABC: a gate is written anew as one gate of others that are there anyway, its
//! *divisors*, so that those which only it read can go.
//!
//! An adder of relays passes on both the carry and its opposite, and no gate of one rail need equal
//! a gate of the other. But each is one gate away from the other rail, so this drops a whole rail, a
//! bit at a time.
//!
//! The gate and its divisors are all functions of one cut, so equal truth tables prove them equal.
//! Every divisor comes before the gate, which keeps the order.

use itertools::Itertools;

use crate::engine::fast::machine::Origin;
use crate::logic::{Cone, Gate, Limits, Term, WideTable as Table};

const CONE: Limits = Limits { leaves: Table::VARIABLES, gates: 28 };

/// Divisors outside the cone are sought among so many gates before its tip.
const NEIGHBOURS: usize = 48;

/// For each gate, another way to work it out or the same, and whether that gives its opposite. Their
/// operands are those new gates. `readers` has how often each is read.
pub fn resubstitute(gates: &[Gate<Origin>], mut readers: Vec<u32>) -> Vec<(Gate<Origin>, bool)> {
    let (mut gates, mut inverted) = (gates.to_vec(), vec![false; gates.len()]);
    let mut scratch = vec![None; gates.len()];
    for tip in 0..gates.len() {
        gates[tip] = gates[tip].map(|it| it.inverted_if(inverted[it.index()]));
        let operands = |gate: usize| gates[gate].operands().iter().map(|it| it.index());
        if !operands(tip).any(|it| readers[it] == 1 && operands(it).len() > 0) {
            continue;
        }
        let cone = Cone::new(&gates, &[Term::of_gate(tip)]).widened(CONE);
        // The tip is taken out, and with it all that is then unread.
        let mut freed = Vec::new();
        for gate in cone.inner.iter().rev().map(|&it| it as usize) {
            if gate == tip || readers[gate] == 0 {
                operands(gate).for_each(|it| readers[it] -= 1);
                freed.push(gate);
            }
        }
        let neighbours = (tip.saturating_sub(NEIGHBOURS)..tip).filter(|&it| readers[it] > 0);
        let mut divisors = tables(&gates, &cone, neighbours, &mut scratch);
        let wanted = divisors.pop().filter(|it| it.0 == tip && freed.len() > 1);
        divisors.retain(|it| !freed.contains(&it.0));
        if let Some(found) = wanted.and_then(|(_, wanted)| one_gate(wanted, &divisors)) {
            (gates[tip], inverted[tip]) = found;
            freed.truncate(1);
        }
        freed.iter().flat_map(|&it| gates[it].operands()).for_each(|it| readers[it.index()] += 1);
    }
    gates.into_iter().zip(inverted).collect()
}

/// Those of the gates of the `cone`, and of the `others` that its leaves decide, in rising order.
/// The `scratch` has a place for each gate, and is left empty.
fn tables(
    gates: &[Gate<Origin>],
    cone: &Cone<Origin>,
    others: impl Iterator<Item = usize>,
    scratch: &mut [Option<Table>],
) -> Vec<(usize, Table)> {
    let mut known = cone.leaves.iter().map(|&it| it as usize).collect_vec();
    (0..).zip(&known).for_each(|(place, &leaf)| scratch[leaf] = Some(Table::of_variable(place)));
    for gate in cone.inner.iter().map(|&it| it as usize).merge(others) {
        let is_decided = gates[gate].operands().iter().all(|it| scratch[it.index()].is_some());
        if is_decided && scratch[gate].is_none() {
            scratch[gate] = gates[gate].evaluate(|operand| scratch[operand].unwrap_or_default());
            known.push(gate);
        }
    }
    known.sort_unstable();
    known.into_iter().filter_map(|gate| Some((gate, scratch[gate].take()?))).collect()
}

/// A gate of the `divisors` that has the `wanted` table, or else its opposite.
fn one_gate(wanted: Table, divisors: &[(usize, Table)]) -> Option<(Gate<Origin>, bool)> {
    let plain = divisors.iter().map(|&(gate, table)| (Term::of_gate(gate), table));
    let terms =
        plain.clone().flat_map(|(term, table)| [(term, table), (!term, !table)]).collect_vec();
    let agreeing = |wanted: Table, rows: Table| {
        terms.iter().find(|it| (it.1 ^ wanted) & rows == Table::FALSE).map(|it| it.0)
    };
    let and = |invert: bool| {
        let wanted = if invert { !wanted } else { wanted };
        let mut factors = terms.iter().filter(|it| wanted & !it.1 == Table::FALSE);
        factors.find_map(|&(a, rows)| Some((Gate::And([a, agreeing(wanted, rows)?]), invert)))
    };
    let xor =
        |(a, table): (Term, Table)| Some(Gate::Xor([a, agreeing(wanted ^ table, !Table::FALSE)?]));
    let mux = |(a, rows): (Term, Table)| {
        Some(Gate::Mux([a, agreeing(wanted, rows)?, agreeing(wanted, !rows)?]))
    };
    let other = || plain.clone().find_map(xor).or_else(|| plain.clone().find_map(mux));
    and(false).or_else(|| and(true)).or_else(|| Some((other()?, false)))
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::engine::fast::machine::Machine;
    use crate::logic::{Graph, simulate};

    const BITS: u32 = 16;

    /// As elimination leaves it: one rail is known only where it reaches a bit of the sum.
    fn adder() -> Machine {
        let mut graph = Graph::default();
        let (mut none, mut reaches, mut makes) = (Term::TRUE, Term::FALSE, [Term::FALSE; 2]);
        let outputs = (0..BITS).map(|bit| {
            let [a, b] = [bit, BITS + bit].map(|it| graph.add(Gate::Variable(Origin::Input(it))));
            let odd = graph.xor(a, b);
            let made = makes.into_iter().fold(odd, |all, it| graph.and(all, it));
            (reaches, makes) = (graph.mux(reaches, odd, made), [a, b]);
            let [passed, kills] = [[odd, none], [!a, !b]].map(|it| graph.add(Gate::And(it)));
            let stays_even = graph.and(!odd, none);
            none = graph.or(passed, kills);
            graph.and(!stays_even, !reaches)
        });
        let (outputs, (tangles, ports)) = (outputs.collect(), Default::default());
        let (gates, inputs) = (graph.into_gates(), 2 * BITS as usize);
        Machine { gates, outputs, coils: 0, inputs, tangles, ports }
    }

    #[test]
    fn an_adder_loses_its_second_rail() {
        let adder = adder().shrunk();
        let gates = adder.gates.iter().filter(|gate| !gate.operands().is_empty()).count();
        assert!(gates <= 3 * BITS as usize, "{gates}");
        let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(0);
        for [a, b] in (0..1000).map(|_| random.random::<[u16; 2]>()) {
            let both = u32::from(b) << BITS | u32::from(a);
            let is_on = |origin| matches!(origin, Origin::Input(it) if both >> it & 1 == 1);
            let values = simulate(&adder.gates, is_on);
            let bits = adder.outputs.iter().map(|it| u16::from(it.among(&values)));
            assert_eq!(bits.rfold(0, |sum, bit| sum << 1 | bit), a.wrapping_add(b));
        }
    }
}
