//! A bit for each part, with like parts side by side, so that one vector operation serves hundreds.
//!
//! In a regular circuit, like parts find their inputs at like distances. So a group gathers each
//! of its operands by a few shifts and masks.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::Program;
use super::groups::{self, Formula, Part};
use crate::engine::fast::machine::Machine;
use crate::logic::{Gate, Term};

/// The words of one vector, and its bits.
const WORDS: usize = 8;
const LANES: usize = 64 * WORDS;
type Block = [u8; 8 * WORDS];

/// A larger group is cut up, so that its working stays in the cache.
const MOST_LANES: usize = 16 * LANES;

/// Parts are told apart by what they read, and then by what that reads, at most so many times.
const MOST_ROUNDS: usize = 4;

/// Each formula makes at least one group, and a machine with more has little to gain.
const MOST_FORMULAS: usize = 256;

/// Like parts. All its numbers count blocks of the memory.
struct Group {
    formula: Formula,
    /// What to gather for each leaf.
    leaves: Vec<Vec<Gather>>,
    blocks: usize,
    result: usize,
}

/// Brings the bits from `source` on to those lanes, from the block `first` on, that `masks` select.
struct Gather {
    source: usize,
    /// All lanes take the very same bit.
    is_broadcast: bool,
    first: usize,
    masks: Vec<[u64; WORDS]>,
}

/// `None` if the machine is not regular.
pub fn packed(machine: &Machine) -> Option<Program> {
    let (parts, formulas) = groups::parts(machine, MOST_FORMULAS)?;
    let (mut levels, variables) =
        (vec![0; machine.variable_count() + machine.gates.len()], machine.variable_count());
    for part in parts.iter().rev().filter(|part| part.signal as usize >= variables) {
        levels[part.signal as usize] =
            1 + part.leaves.iter().map(|&it| levels[it as usize]).max().unwrap_or(0);
    }
    levels[..variables].fill(u32::MAX);
    let (mut colours, mut best) = (vec![0; levels.len()], None::<(usize, Program)>);
    for _ in 0..MOST_ROUNDS {
        let mut alike = IndexMap::<_, Vec<&Part>, FxBuildHasher>::default();
        for part in &parts {
            let read: SmallVec<[u32; 12]> =
                part.leaves.iter().map(|&it| colours[it as usize]).collect();
            alike.entry((levels[part.signal as usize], part.formula, read)).or_default().push(part);
        }
        if alike.len() > 16 * MOST_FORMULAS {
            break;
        }
        alike.sort_by_key(|(level, ..), _| *level);
        for (colour, parts) in (1..).zip(alike.values_mut()) {
            parts.sort_unstable_by_key(|part| part.signal);
            parts.iter().for_each(|part| colours[part.signal as usize] = colour);
        }
        let groups = alike.values().flat_map(|parts| parts.chunks(MOST_LANES)).collect_vec();
        let most = best.as_ref().map_or(parts.len() + 64, |&(cost, _)| cost);
        best = lay_out(machine, &groups, &formulas, most).or(best);
    }
    best.map(|(_, program)| program)
}

/// The memory holds a spare block, the outputs, the inputs, inner signals, a spare block and the
/// next outputs, and then room to work. Gives the cost in operations, if that is under `most`.
fn lay_out(
    machine: &Machine,
    groups: &[&[&Part]],
    formulas: &[Formula],
    most: usize,
) -> Option<(usize, Program)> {
    let (outputs, variables) = (machine.outputs.len(), machine.variable_count());
    let is_output = |parts: &&&[&Part]| (parts[0].signal as usize) < outputs;
    let (mut places, mut end) = (vec![0; variables + machine.gates.len()], LANES);
    let mut place = |signals: &mut dyn Iterator<Item = usize>| {
        let mut count = 0usize;
        for signal in signals {
            places[signal] = (end + count) as u32;
            count += 1;
        }
        end += count.next_multiple_of(LANES);
        end / LANES
    };
    let mut state = 1;
    for parts in groups.iter().filter(is_output) {
        state = place(&mut parts.iter().map(|part| part.signal as usize));
    }
    let mut next = place(&mut (outputs..variables));
    for parts in groups.iter().filter(|parts| !is_output(parts)) {
        next = place(&mut parts.iter().map(|part| part.signal as usize));
    }

    let (mut cost, mut working, mut laid_out) = (0, 0, Vec::new());
    for parts in groups {
        let (formula, blocks) =
            (formulas[parts[0].formula as usize].clone(), parts.len().div_ceil(LANES));
        let sources = |leaf: usize| {
            parts.iter().map(|part| places[part.leaves[leaf] as usize] as usize).collect_vec()
        };
        let leaves = (0..parts[0].leaves.len()).map(|leaf| gathers(&sources(leaf))).collect_vec();
        cost += formula.gates.len() * (2 + blocks) / 2;
        cost += leaves.iter().flatten().map(|gather| 1 + gather.masks.len()).sum::<usize>();
        if cost >= most {
            return None;
        }
        working = working.max(formula.gates.len() * blocks);
        let result = places[parts[0].signal as usize] as usize / LANES
            + if is_output(&parts) { next } else { 0 };
        laid_out.push(Group { formula, leaves, blocks, result });
    }
    places.truncate(variables);
    // A gather may read one block past the last that it needs.
    let (signals, bytes) = (next + state + 1, size_of::<Block>());
    let evaluate = Box::new(move |memory: &mut [u8]| {
        evaluate(&laid_out, memory.split_at_mut(signals * bytes))
    });
    Some((
        cost,
        Program {
            places,
            state: state * bytes,
            next: next * bytes,
            memory: (signals + working) * bytes,
            evaluate,
        },
    ))
}

/// `sources` has the bit that each lane needs.
fn gathers(sources: &[usize]) -> Vec<Gather> {
    let mut lanes_by_way = BTreeMap::<(bool, isize), Vec<usize>>::new();
    let mut lane = 0;
    for run in sources.chunk_by(|a, b| a == b) {
        let is_broadcast = run.len() > 2;
        for lane in lane..lane + run.len() {
            let way = run[0] as isize - if is_broadcast { 0 } else { lane as isize };
            lanes_by_way.entry((is_broadcast, way)).or_default().push(lane);
        }
        lane += run.len();
    }
    let gathers = lanes_by_way.iter().flat_map(|(&(is_broadcast, way), lanes)| {
        lanes.chunk_by(|a, b| b / LANES - a / LANES <= 1).map(move |lanes| {
            let first = lanes[0] / LANES;
            let mut masks = vec![[0; WORDS]; lanes[lanes.len() - 1] / LANES + 1 - first];
            lanes.iter().for_each(|lane| {
                masks[lane / LANES - first][lane / 64 % WORDS] |= 1 << (lane % 64)
            });
            let source = (way + if is_broadcast { 0 } else { (first * LANES) as isize }) as usize;
            Gather { source, is_broadcast, first, masks }
        })
    });
    gathers.collect()
}

#[multiversion::multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn evaluate(groups: &[Group], (signals, working): (&mut [u8], &mut [u8])) {
    let working: &mut [Block] = working.as_chunks_mut().0;
    for Group { formula, leaves, blocks, result } in groups {
        for (index, gate) in formula.gates.iter().enumerate() {
            let (earlier, rest) = working.split_at_mut(index * blocks);
            let operand =
                |term: Term| (&earlier[term.index() * blocks..][..*blocks], term.apply(0u64));
            let out = &mut rest[..*blocks];
            match *gate {
                Gate::Source(leaf) => {
                    out.iter_mut().for_each(|block| *block = [0; _]);
                    leaves[leaf.index()].iter().for_each(|gather| gather.run(signals, out));
                }
                Gate::And([a, b]) => apply(out, [operand(a), operand(b)], |[a, b]| a & b),
                Gate::Xor([a, b]) => apply(out, [operand(a), operand(b)], |[a, b]| a ^ b),
                Gate::Mux([c, a, b]) => {
                    apply(out, [operand(c), operand(a), operand(b)], |[c, a, b]| c & a | !c & b)
                }
                Gate::False | Gate::Coil(_) => {}
            }
        }
        let out = &mut signals.as_chunks_mut().0[*result..][..*blocks];
        let last =
            (&working[formula.result.index() * blocks..][..*blocks], formula.result.apply(0u64));
        apply(out, [last], |[bits]| if formula.result.is_constant() { last.1 } else { bits });
    }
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

impl Gather {
    #[inline(always)]
    fn run(&self, signals: &[u8], out: &mut [Block]) {
        let blocks = out[self.first..].iter_mut().zip(&self.masks);
        if self.is_broadcast {
            let bits = u64::from(signals[self.source / 8] >> (self.source % 8) & 1).wrapping_neg();
            for (out, masks) in blocks {
                let old = load(out);
                store(out, |word| old[word] | bits & masks[word]);
            }
            return;
        }
        let (bytes, shift) = (&signals[self.source / 64 * 8..], self.source % 64);
        let sources = bytes.as_chunks().0.iter().zip(bytes[8..].as_chunks().0);
        for ((out, masks), (low, high)) in blocks.zip(sources) {
            let (old, low, high) = (load(out), load(low), load(high));
            store(out, |word| {
                old[word] | (low[word] >> shift | high[word] << 1 << (63 - shift)) & masks[word]
            });
        }
    }
}

#[inline(always)]
fn load(block: &Block) -> [u64; WORDS] {
    let mut words = [0; WORDS];
    words
        .iter_mut()
        .zip(block.as_chunks().0)
        .for_each(|(word, bytes)| *word = u64::from_le_bytes(*bytes));
    words
}

#[inline(always)]
fn store(block: &mut Block, word: impl Fn(usize) -> u64) {
    // With every load before the first store, the compiler is free to use vectors.
    let mut words = [[0; 8]; WORDS];
    words.iter_mut().enumerate().for_each(|(index, bytes)| *bytes = word(index).to_le_bytes());
    block.copy_from_slice(words.as_flattened());
}
