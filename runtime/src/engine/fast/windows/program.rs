//! A machine as operations on words of ticks, all of one form: a choice, and for an output a delay.
//!
//! Bit `t` of a word is tick `t`. A latch is set in some ticks and holds in others, which is how an
//! adder generates and propagates a carry. So one addition runs a latch through 64 ticks:
//!
//! ```text
//! tick       0 1 2 3 4 5 6 7
//! sets       0 1 0 0 0 0 1 0
//! holds      1 0 1 1 0 1 0 1
//! delayed    0 0 1 1 1 0 0 1     the carries into each bit
//! result     0 1 1 1 0 0 1 1     the carries out
//! ```
//!
//! Where nothing holds, the addition is `sets + sets`: a shift by one tick.

use std::ops::Range;
use std::sync::OnceLock;

use itertools::Itertools;

use super::latches::{as_choice, as_choices};
use super::order::blocks;
use crate::engine::fast::aligned::Aligned;
use crate::engine::fast::machine::{Machine, Origin};
use crate::engine::fast::native::Function;
use crate::logic::{Gate, Term};

/// The interpreter sweeps a loop so many times over the whole window, and then word by word.
const WHOLE_SWEEPS: usize = 8;

/// A bit for each tick of a window.
type Signal<const WORDS: usize> = [u64; WORDS];

pub type Signals = Aligned<u64>;

/// Its signals are a zero, two for machine code, one for each source, each output's result, each of
/// those a tick later, and one for each gate.
pub struct Program {
    pub operations: Vec<Operation>,
    /// Each with whether it is a loop.
    pub blocks: Vec<(Range<usize>, bool)>,
    /// The signals of the outputs' results.
    pub results: Range<usize>,
    pub size: usize,
    /// For windows of one word, and of more. Each is compiled when it is first needed.
    functions: [OnceLock<Option<Function>>; 2],
}

/// The second operand where the first is on, and otherwise the third. All masks are 0 or -1.
pub struct Operation {
    pub operands: [u32; 3],
    pub inverted: [i8; 3],
    pub kind: Kind,
    pub result: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Gate,
    Output,
    /// An output that keeps its result of the tick before, where the first operand is on.
    Latch,
}

impl Program {
    pub const FIRST_SOURCE: usize = 3;

    pub fn new(machine: &Machine) -> Self {
        debug_assert!(machine.is_well_formed() && machine.tangles.is_empty());
        let (gates, outputs) = as_choices(machine);
        // Nodes are the gates, and then the outputs.
        let operands = |node: usize| match node.checked_sub(gates.len()) {
            Some(output) => Some(outputs[output].0),
            None => as_choice(gates[node]),
        };
        let node_read = |term: Term| match gates[term.index()] {
            Gate::Variable(Origin::Output(output)) => Some(gates.len() + output as usize),
            Gate::False | Gate::Variable(_) => None,
            _ => Some(term.index()),
        };
        let reads =
            (0..gates.len() + outputs.len()).map(|node| Some(operands(node)?.map(node_read)));
        let kind = |node: usize| match node.checked_sub(gates.len()) {
            Some(output) if outputs[output].1 => Kind::Latch,
            Some(_) => Kind::Output,
            None => Kind::Gate,
        };
        let (order, blocks) = blocks(&reads.collect_vec(), gates.len(), kind);

        let first_result = Self::FIRST_SOURCE + machine.inputs;
        let results = first_result..first_result + outputs.len();
        let (mut places, mut size) = (vec![0; gates.len()], results.end + outputs.len());
        for &gate in order.iter().filter(|&&node| node < gates.len()) {
            (places[gate], size) = (size as u32, size + 1);
        }
        places.extend(results.clone().map(|signal| signal as u32));
        let signal = |term: Term| match gates[term.index()] {
            Gate::Variable(Origin::Input(source)) => Self::FIRST_SOURCE as u32 + source,
            Gate::Variable(Origin::Output(output)) => results.end as u32 + output,
            _ => places[term.index()],
        };
        let operations = order.iter().filter_map(|&node| {
            let terms = operands(node)?;
            Some(Operation {
                operands: terms.map(signal),
                inverted: terms.map(|term| -i8::from(term.is_inverted())),
                kind: kind(node),
                result: places[node],
            })
        });
        Self {
            operations: operations.collect(),
            blocks,
            results,
            size,
            functions: Default::default(),
        }
    }

    /// `states` has each output before the window, as 0 or 1, and is padded by a signal's words.
    pub fn evaluate<const WORDS: usize>(&self, signals: &mut Signals, states: &[u64]) {
        if let Some(function) = self.function(WORDS) {
            return self.call::<WORDS>(function, signals, states);
        }
        self.interpret::<WORDS>(signals, states);
    }

    pub fn interpret<const WORDS: usize>(&self, signals: &mut [u64], states: &[u64]) {
        let (results, signals) = (&self.results, signals.as_chunks_mut::<WORDS>().0);
        for (block, is_loop) in &self.blocks {
            let operations = &self.operations[block.clone()];
            // A loop that soon forgets its past is right in all words at once.
            if (0..WHOLE_SWEEPS).any(|_| !pass(operations, results, signals, states) || !is_loop) {
                continue;
            }
            for word in 0..WORDS {
                for sweeps in
                    (0..).take_while(|_| sweep(operations, results, word, signals, states))
                {
                    debug_assert!(sweeps <= u64::BITS, "each gets one more tick right");
                }
            }
        }
    }
}

impl Program {
    pub const ONES: usize = 1;
    /// The ticks in which the last pass over a loop changed an output.
    pub const CHANGES: usize = 2;

    pub fn function(&self, words: usize) -> Option<&Function> {
        let compile = || super::native::compile(self, words);
        self.functions[usize::from(words > 1)].get_or_init(compile).as_ref()
    }

    fn call<const WORDS: usize>(&self, function: &Function, signals: &mut Signals, states: &[u64]) {
        if size_of_val(&**signals) < function.bytes {
            *signals = Signals::new(signals, function.bytes.div_ceil(size_of::<u64>()));
        }
        let (signals, words) = (&mut **signals, |signal| WORDS * signal..WORDS * (signal + 1));
        signals[words(Self::ONES)].fill(u64::MAX);
        for (entry, &(_, is_loop)) in self.blocks.iter().enumerate() {
            for sweeps in 0.. {
                debug_assert!(sweeps <= 64 * WORDS, "each gets one more tick right");
                function.call(entry, signals, states);
                if !is_loop || signals[words(Self::CHANGES)] == [0; WORDS] {
                    break;
                }
            }
        }
    }

    pub fn output_of(&self, operation: &Operation) -> Option<usize> {
        (operation.kind != Kind::Gate).then(|| operation.result as usize - self.results.start)
    }

    /// The signal by which others read it.
    pub fn read_at(&self, operation: &Operation) -> usize {
        self.output_of(operation).map_or(operation.result as usize, |it| self.results.end + it)
    }
}

impl Operation {
    /// Where it is turned on, and where it keeps its result, in one word of the window.
    #[inline(always)]
    fn sets_and_holds(&self, operand: impl Fn(usize) -> u64) -> (u64, u64) {
        let operand = |index: usize| operand(index) ^ self.inverted[index] as u64;
        let (choice, then, otherwise) = (operand(0), operand(1), operand(2));
        (choice & then | !choice & otherwise, if self.kind == Kind::Latch { choice } else { 0 })
    }
}

/// What a latch was before each tick, if it was `state` before the first.
#[inline(always)]
fn carries(sets: u64, holds: u64, state: u64) -> u64 {
    debug_assert_eq!(sets & holds, 0);
    // A bit of a sum is the XOR of the two addends, which here is `holds`, and of the carry.
    sets.wrapping_add(sets | holds).wrapping_add(state) ^ holds
}

/// Works out one word of each result, and gives whether any output changed.
#[inline(always)]
fn sweep<const WORDS: usize>(
    operations: &[Operation],
    results: &Range<usize>,
    word: usize,
    signals: &mut [Signal<WORDS>],
    states: &[u64],
) -> bool {
    let mut changes = 0;
    for operation in operations {
        let place = operation.result as usize;
        let (sets, holds) =
            operation.sets_and_holds(|it| signals[operation.operands[it] as usize][word]);
        if operation.kind == Kind::Gate {
            signals[place][word] = sets;
            continue;
        }
        let [now, .., before] = &mut signals[place..=place + results.len()] else {
            unreachable!("there are two")
        };
        let state = if word == 0 { states[place - results.start] } else { now[word - 1] >> 63 };
        let delayed = carries(sets, holds, state);
        changes |= before[word] ^ delayed;
        (now[word], before[word]) = (sets | holds & delayed, delayed);
    }
    changes != 0
}

/// The same for all words at once.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn pass<const WORDS: usize>(
    operations: &[Operation],
    results: &Range<usize>,
    signals: &mut [Signal<WORDS>],
    states: &[u64],
) -> bool {
    let mut changes = [0; WORDS];
    for operation in operations {
        let (place, [a, b, c]) = (operation.result as usize, operation.operands);
        let operands = [signals[a as usize], signals[b as usize], signals[c as usize]];
        let (mut result, mut holds) = ([0; WORDS], [0; WORDS]);
        for word in 0..WORDS {
            (result[word], holds[word]) = operation.sets_and_holds(|it| operands[it][word]);
        }
        if operation.kind == Kind::Gate {
            signals[place] = result;
            continue;
        }
        let [now, .., before] = &mut signals[place..=place + results.len()] else {
            unreachable!("there are two")
        };
        let mut state = states[place - results.start];
        if operation.kind == Kind::Latch {
            for word in 0..WORDS {
                let delayed = carries(result[word], holds[word], state);
                changes[0] |= std::mem::replace(&mut before[word], delayed) ^ delayed;
                now[word] = result[word] | holds[word] & delayed;
                state = now[word] >> 63;
            }
            continue;
        }
        // Each word is shifted up, and takes in the top bit of the one before, or else the state.
        let mut earlier = [state << 63; WORDS];
        earlier[1..].copy_from_slice(&result[..WORDS - 1]);
        for word in 0..WORDS {
            earlier[word] = result[word] << 1 | earlier[word] >> 63;
            changes[word] |= earlier[word] ^ before[word];
        }
        (*now, *before) = (result, earlier);
    }
    changes != [0; WORDS]
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn an_addition_runs_a_latch() {
        let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(0);
        for _ in 0..200 {
            let holds = random.random::<u64>() | random.random::<u64>();
            let (sets, mut state) = (random.random::<u64>() & !holds, random.random_range(0..2));
            let delayed = carries(sets, holds, state);
            for tick in 0..64 {
                assert_eq!(delayed >> tick & 1, state);
                state = (sets >> tick | holds >> tick & state) & 1;
            }
        }
    }
}
