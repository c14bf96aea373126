//! Working out a group of like parts, each in one lane of some vectors.
//!
//! Each leaf is gathered into vectors of its own, and each gate of the formula is then one
//! operation on all lanes. The lanes past a group's last part hold rubbish, which nothing reads.

use itertools::Itertools;

use super::gather::{Block, Gather, LANES, WORDS, load, store};
use super::groups::{Function, Part};
use crate::logic::{Argument, Formula, Gate, Term, TruthTable};

/// Like parts. All its numbers count blocks of the memory.
pub struct Group {
    pub work: Work,
    pub result: usize,
}

pub enum Work {
    /// It has what to gather for each leaf.
    Vectors { formula: Formula, leaves: Vec<Gather>, blocks: usize },
    /// Outputs that are their one leaf, as in a shift register, are gathered in place.
    Copies { leaf: Gather, blocks: usize },
    /// A few parts are quicker one by one. It has the bits that each reads, from the last of all.
    Singly { table: TruthTable, width: usize, sources: Vec<u32> },
}

impl Work {
    /// The cheaper way, and its cost in operations.
    pub fn new(
        function: &Function,
        parts: &[&Part],
        places: &[u32],
        are_outputs: bool,
    ) -> (Self, usize) {
        let (width, blocks) = (parts[0].leaves.len(), parts.len().div_ceil(LANES));
        let sources = |leaf: usize| {
            parts.iter().map(|part| places[part.leaves[leaf] as usize] as usize).collect_vec()
        };
        let mut leaves = (0..width).map(|leaf| Gather::new(&sources(leaf))).collect_vec();
        let gathering = leaves.iter().map(Gather::cost).sum::<usize>();
        let cost = function.formula.gates.len() * (2 + blocks) / 2 + gathering;
        let singly = 1 + parts.len() * (width + 2) / 3;
        if singly < cost && width > 0 && parts.len() <= u64::BITS as usize {
            let leaves = parts.iter().flat_map(|part| &part.leaves).rev();
            let sources = leaves.map(|&leaf| places[leaf as usize]).collect();
            return (Self::Singly { table: function.table.clone(), width, sources }, singly);
        }
        if are_outputs && width == 1 && function.formula.result == Term::of_gate(1) {
            return (Self::Copies { leaf: leaves.remove(0), blocks }, gathering);
        }
        (Self::Vectors { formula: function.formula.clone(), leaves, blocks }, cost)
    }
}

#[multiversion::multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub fn evaluate(groups: &[Group], (signals, working): (&mut [u8], &mut [u8])) {
    for Group { work, result } in groups {
        match work {
            Work::Vectors { formula, leaves, blocks } => {
                let last = in_vectors(formula, leaves, *blocks, signals, working.as_chunks_mut().0);
                let out = &mut signals.as_chunks_mut().0[*result..][..*blocks];
                // The constant gate is given no vectors, so its inversion alone is its value.
                let is_constant = formula.result.is_constant();
                apply(out, [last], |[bits]| if is_constant { last.1 } else { bits });
            }
            Work::Copies { leaf, blocks } => {
                // The next outputs lie past all that a gather reads.
                let (signals, out) = signals.split_at_mut(result * size_of::<Block>());
                leaf.run(signals, &mut out.as_chunks_mut().0[..*blocks]);
            }
            Work::Singly { table, width, sources } => {
                let bit = |source: u32| signals[source as usize / 8] >> (source % 8) & 1;
                let bits = sources.chunks_exact(*width).fold(0, |bits, sources| {
                    let row = sources.iter().fold(0, |row, &it| 2 * row + usize::from(bit(it)));
                    bits << 1 | table[row / 64] >> (row % 64) & 1
                });
                signals.as_chunks_mut().0[result * WORDS] = bits.to_le_bytes();
            }
        }
    }
}

/// Gives the formula's last gate, and the bits of it to turn over.
#[inline(always)]
fn in_vectors<'a>(
    formula: &Formula,
    leaves: &[Gather],
    blocks: usize,
    signals: &[u8],
    working: &'a mut [Block],
) -> (&'a [Block], u64) {
    for (index, gate) in formula.gates.iter().enumerate() {
        let (earlier, rest) = working.split_at_mut(index * blocks);
        let operand = |term: Term| (&earlier[term.index() * blocks..][..blocks], term.apply(0u64));
        let out = &mut rest[..blocks];
        match *gate {
            Gate::Variable(Argument(leaf)) => leaves[leaf].run(signals, out),
            Gate::And([a, b]) => apply(out, [operand(a), operand(b)], |[a, b]| a & b),
            Gate::Xor([a, b]) => apply(out, [operand(a), operand(b)], |[a, b]| a ^ b),
            Gate::Mux([c, a, b]) => {
                apply(out, [operand(c), operand(a), operand(b)], |[c, a, b]| c & a | !c & b)
            }
            Gate::False => {}
        }
    }
    (&working[formula.result.index() * blocks..][..blocks], formula.result.apply(0u64))
}

/// Each operand comes with the bits to turn over.
#[inline(always)]
fn apply<const N: usize>(
    out: &mut [Block],
    operands: [(&[Block], u64); N],
    gate: impl Fn([u64; N]) -> u64,
) {
    for (index, out) in out.iter_mut().enumerate() {
        let mut loaded = [[0; WORDS]; N];
        for (loaded, (blocks, inverted)) in loaded.iter_mut().zip(operands) {
            *loaded = load(&blocks[index]);
            loaded.iter_mut().for_each(|word| *word ^= inverted);
        }
        store(out, |word| gate(std::array::from_fn(|operand| loaded[operand][word])));
    }
}
