//! Truth tables of up to six variables, each in a word.

use smallvec::SmallVec;

use super::{Gate, Term};

/// The table of each variable: bit `row` is set if the variable is true in that row.
pub(crate) const VARIABLES: [u64; 6] = [
    0xaaaa_aaaa_aaaa_aaaa,
    0xcccc_cccc_cccc_cccc,
    0xf0f0_f0f0_f0f0_f0f0,
    0xff00_ff00_ff00_ff00,
    0xffff_0000_ffff_0000,
    0xffff_ffff_0000_0000,
];

/// Looking further finds little more, and slows every comparison that fails.
const MOST_GATES: usize = 12;

type Indices = SmallVec<[usize; 16]>;

/// Compares two terms as functions of a few gates below them. `false` may mean "cannot tell".
pub(super) fn surely_equal(gates: &[Gate], a: Term, b: Term) -> bool {
    let mut leaves: Indices = [a, b].iter().map(|it| it.index()).filter(|&it| it != 0).collect();
    leaves.dedup();
    let mut inner = Indices::new();
    while inner.len() < MOST_GATES {
        let unseen = |gate: usize| {
            let operands = gates[gate].operands().iter().map(|operand| operand.index());
            operands.filter(|operand| !leaves.contains(operand) && !inner.contains(operand))
        };
        // Opening the gate that adds the fewest leaves finds the places where paths meet again.
        let closed = leaves.iter().filter(|&&leaf| !gates[leaf].operands().is_empty());
        let best = closed.map(|&leaf| (unseen(leaf).count(), std::cmp::Reverse(leaf))).min();
        let Some((added, std::cmp::Reverse(gate))) = best else { break };
        if leaves.len() - 1 + added > VARIABLES.len() {
            break;
        }
        let added: Indices = unseen(gate).collect();
        leaves.retain(|leaf| *leaf != gate);
        leaves.extend(added);
        inner.push(gate);
    }
    inner.sort_unstable();
    let mut tables: SmallVec<[(usize, u64); 20]> = leaves.into_iter().zip(VARIABLES).collect();
    let table = |tables: &[(usize, u64)], gate| {
        tables.iter().find(|(known, _)| *known == gate).map_or(0, |&(_, table)| table)
    };
    for gate in inner {
        let value = gates[gate].evaluate(|operand| table(&tables, operand));
        tables.push((gate, value.unwrap_or_default()));
    }
    a.apply(table(&tables, a.index())) == b.apply(table(&tables, b.index()))
}
