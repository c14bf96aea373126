//! Packed: bit-parallel simulation in space. Each part has a bit, and like parts lie side by side,
//! so that one vector operation serves hundreds.
//!
//! Parts go in one group if they have the same function and level, and read from the same groups.
//! That last test is colour refinement: each round colours the parts by the colours of what they
//! read, which parts a register's two latches, say, and so makes the gathers regular. The cheapest
//! round is kept.
//!
//! A part's level is above those of the inner parts that it reads, and the outputs come last. So no
//! part reads its own group, and groups that run in the order of their levels find all that they
//! read worked out. It assumes that the machine has no tangles and no store.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::Program;
use super::gather::{Block, LANES};
use super::groups::{self, Function, Part};
use super::vectors::{Group, Work, evaluate};
use crate::engine::fast::machine::Machine;

/// A larger group is cut up, so that its working stays in the cache.
const MOST_LANES: usize = 16 * LANES;

/// Parts are told apart by what they read, and then by what that reads, at most so many times.
const MOST_ROUNDS: usize = 4;

/// Each function makes at least one group, and a machine with more has little to gain.
const MOST_FUNCTIONS: usize = 256;

/// `None` if the machine is not regular.
pub fn packed(machine: &Machine) -> Option<Program> {
    let most = MOST_FUNCTIONS.min(24 + machine.gates.len() / 32);
    let (parts, functions) = groups::parts(machine, most)?;
    let variables = machine.variable_count();
    let mut levels = vec![0; variables + machine.gates.len()];
    for part in parts.iter().rev().filter(|part| part.signal as usize >= variables) {
        levels[part.signal as usize] =
            1 + part.leaves.iter().map(|&it| levels[it as usize]).max().unwrap_or(0);
    }
    levels[..variables].fill(u32::MAX);
    let (mut colours, mut best) = (vec![0; levels.len()], None::<(usize, Program)>);
    for _ in 0..MOST_ROUNDS {
        let mut alike = IndexMap::<_, Vec<&Part>, FxBuildHasher>::default();
        for part in &parts {
            let read: SmallVec<[_; 12]> =
                part.leaves.iter().map(|&it| colours[it as usize]).collect();
            let kind = (levels[part.signal as usize], part.function, read);
            alike.entry(kind).or_default().push(part);
        }
        if alike.len() > 16 * MOST_FUNCTIONS {
            break;
        }
        alike.sort_by_key(|(level, ..), _| *level);
        for (colour, parts) in (1..).zip(alike.values_mut()) {
            parts.sort_unstable_by_key(|part| part.signal);
            parts.iter().for_each(|part| colours[part.signal as usize] = colour);
        }
        let groups = alike.values().flat_map(|parts| parts.chunks(MOST_LANES)).collect_vec();
        let most = best.as_ref().map_or(parts.len() + 64, |&(cost, _)| cost);
        best = lay_out(machine, &groups, &functions, most).or(best);
    }
    best.map(|(_, program)| program)
}

/// The memory holds a spare block, the outputs, the inputs, inner signals, a spare block and the
/// next outputs, and then room to work. Gives the cost in operations, if that is under `most`.
fn lay_out(
    machine: &Machine,
    groups: &[&[&Part]],
    functions: &[Function],
    most: usize,
) -> Option<(usize, Program)> {
    let (outputs, variables) = (machine.outputs.len(), machine.variable_count());
    let is_output = |parts: &&&[&Part]| (parts[0].signal as usize) < outputs;
    let (mut places, mut end) = (vec![0; variables + machine.gates.len()], LANES);
    // Each group starts a block. It gives the block after the last.
    let mut place = |signals: &mut dyn Iterator<Item = usize>| {
        for signal in signals {
            (places[signal], end) = (end as u32, end + 1);
        }
        end = end.next_multiple_of(LANES);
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
        let (work, operations) =
            Work::new(&functions[parts[0].function as usize], parts, &places, is_output(&parts));
        cost += operations;
        if cost >= most {
            return None;
        }
        if let Work::Vectors { formula, blocks, .. } = &work {
            working = working.max(formula.gates.len() * blocks);
        }
        let result = places[parts[0].signal as usize] as usize / LANES
            + if is_output(&parts) { next } else { 0 };
        laid_out.push(Group { work, result });
    }
    places.truncate(variables);
    // A gather may read one block past the last that it needs.
    let (signals, bytes) = (next + state + 1, size_of::<Block>());
    let laid_out = Arc::new(laid_out);
    let evaluate = Box::new(move |memory: &mut [u8], _: &[u64]| {
        evaluate(&laid_out, memory.split_at_mut(signals * bytes))
    });
    let [state, next, memory] = [state, next, signals + working].map(|blocks| blocks * bytes);
    Some((cost, Program { places: places.into(), state, next: Some(next), memory, evaluate }))
}
