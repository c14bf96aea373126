//! Parallel-pattern simulation: a signal has 256 *lanes*, each of which runs a *stretch* of a test's
//! vectors. All lanes tick until all have settled, which changes nothing in one that already has.
//!
//! A lane should start with the coils with which the one before it ends, and those are not known
//! yet. So they are guessed, and all stretches are run again from the ends that were found, until
//! each lane has started where the one before it ended. The first has started from the real coils,
//! so by induction all are then right, in every tick. That takes one pass if the last vector alone
//! decides the coils, and a few if the circuit soon forgets, as registers that are overwritten do.

use std::ops::Range;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::MethodKind;
use super::building::BYTES_A_PART;
use super::machine::{Machine, Origin};
use super::model::Model;
use super::windows::{Program, Signals};
use crate::engine::Unfit;
use crate::logic::{Gate, Term};
use crate::vectors::{Vectors, Words};
use crate::{Circuit, Engine, Segment, memory, ones};

const WORDS: usize = 4;
const LANES: usize = 64 * WORDS;

/// A circuit that remembers for longer is quicker run in turn.
const MOST_PASSES: usize = 48;

/// A bit for each lane.
type Signal = [u64; WORDS];

pub struct Parallel {
    circuit: Arc<Circuit>,
    inputs: Vec<Segment>,
    outputs: Vec<Segment>,
    /// The signal of each of the circuit's coils, and how many those are. Coils with one formula are
    /// equal after any tick, and share one.
    places: Vec<usize>,
    coils: usize,
    /// One tick: from the coils and the inputs, to the coils, the outputs and any alarms.
    program: Program,
    signals: Signals,
    /// The program has no state of its own.
    zeros: Vec<u64>,
}

/// What the vectors from the `first` on do: the ticks that have run at their `end`, and the coils that differ.
pub struct Solution {
    first: usize,
    end: u64,
    turned: Vec<(Segment, bool)>,
}

impl Solution {
    /// The last tick changed no coil, so running it again from its end shows all its wires.
    pub fn hand_to(self, engine: &mut dyn Engine, vectors: &Vectors) {
        self.turned.into_iter().for_each(|(coil, on)| engine.preset(coil, on));
        vectors.switch(self.first - 1, vectors.count() - 1, engine);
        engine.jump(self.end - 1);
        engine.step();
    }
}

/// How the vectors from the `first` on are shared out. The last lane in use may have too few, and
/// then repeats its last.
#[derive(Clone, Copy)]
struct Stretches {
    first: usize,
    end: usize,
    length: usize,
}

impl Parallel {
    pub fn new(
        circuit: &Arc<Circuit>,
        inputs: &[Segment],
        outputs: &[Segment],
    ) -> Result<Self, Unfit> {
        memory::room_for(circuit.parts(), BYTES_A_PART)?;
        assert!(circuit.clocks.is_empty(), "a circuit with a clock never settles");
        let alarms = circuit.rails.iter().flat_map(|rails| rails.alarms());
        let read = Vec::from_iter(outputs.iter().copied().chain(alarms));
        let [set, probes] =
            [inputs, &read].map(|all| all.iter().map(|it| it.index()).collect::<FixedBitSet>());
        let model = Model::new(circuit, &set, &probes);
        if !model.machine.tangles.is_empty() {
            return Err(Unfit::Tangle);
        }
        let mut formulas = IndexSet::<Term, FxBuildHasher>::default();
        let coils = model.machine.outputs[..model.machine.coils].iter();
        let places = Vec::from_iter(coils.map(|&term| formulas.insert_full(term).0));
        let coils = formulas.len();
        let program = Program::new(&one_tick(&model, &places, formulas, inputs, &read).shrunk());
        program.function(WORDS);
        Ok(Self {
            circuit: circuit.clone(),
            inputs: inputs.to_vec(),
            outputs: outputs.to_vec(),
            places,
            coils,
            signals: Signals::new(&[], WORDS * program.size),
            zeros: vec![0; program.results.len() + WORDS],
            program,
        })
    }

    pub(crate) fn build_seconds(circuit: &Circuit) -> f64 {
        MethodKind::Windows.build_seconds(circuit.parts() as f64)
    }

    pub(crate) fn suits(&self, vectors: &Vectors) -> bool {
        self.inputs == vectors.inputs && self.outputs == vectors.outputs
    }

    /// Gives the responses that [`Vectors::play`] would, for each from the `first` on. All those
    /// settle. It leaves the engine as it is, and may give up, as it does where one would fail.
    pub fn solve(
        &mut self,
        vectors: &Vectors,
        first: usize,
        engine: &mut dyn Engine,
        responses: &mut Words,
        carry_on: &mut dyn FnMut() -> bool,
    ) -> Option<Solution> {
        let (stretches, coils) = (Stretches::new(vectors, first), engine.coils());
        let mut start = FixedBitSet::with_capacity(self.coils);
        start.extend(coils.ones().map(|coil| self.places[coil]));
        // A preset may have parted them.
        self.places.iter().enumerate().all(|(coil, &it)| start[it] == coils[coil]).then_some(())?;
        let (ticks, readings) = self.converge(vectors, stretches, &start, carry_on)?;
        stretches.gather(vectors, &readings, responses);
        let last = stretches.lanes() - 1;
        let ends =
            Vec::from_iter(self.variables().iter().map(|it| it[last / 64] >> (last % 64) & 1 == 1));
        let coils = self.circuit.coils.iter().zip(&self.places);
        let turned =
            coils.filter(|(_, it)| ends[**it] != start[**it]).map(|(&coil, &it)| (coil, ends[it]));
        Some(Solution { first, end: engine.ticks().checked_add(ticks)?, turned: turned.collect() })
    }

    /// Gives the ticks of all vectors, and the outputs after each step of a stretch.
    fn converge(
        &mut self,
        vectors: &Vectors,
        stretches: Stretches,
        coils: &FixedBitSet,
        carry_on: &mut dyn FnMut() -> bool,
    ) -> Option<(u64, Vec<Signal>)> {
        let (levels, used) = (stretches.scatter(vectors), stretches.mask());
        let (count, inputs) = (coils.len(), self.inputs.len());
        let mut starts =
            Vec::from_iter((0..count).map(|it| [u64::from(coils[it]).wrapping_neg(); WORDS]));
        let mut readings = Vec::with_capacity(stretches.length * self.outputs.len());
        let mut wrong = Vec::new();
        for pass in 0..MOST_PASSES {
            self.variables()[..count].copy_from_slice(&starts);
            readings.clear();
            // The first guess comes from the last vector alone.
            let steps = if pass == 0 { stretches.length - 1 } else { 0 }..stretches.length;
            let mut ticks = Some(0);
            for step in steps {
                carry_on().then_some(())?;
                self.variables()[count..].copy_from_slice(&levels[step * inputs..][..inputs]);
                ticks = self.settle(used, vectors.limit).zip(ticks).map(|(now, sum)| now + sum);
                readings.extend_from_slice(self.results(count..count + self.outputs.len()));
            }
            wrong.push(follow_on(&self.variables()[..count], &mut starts, used));
            match wrong[1..] {
                [.., 0] => return Some((ticks? - stretches.repeats() as u64, readings)),
                // It forgets too slowly, if at all.
                [.., before, _, _, now] if now > before - before / 4 => break,
                _ => {}
            }
        }
        None
    }

    /// Gives the ticks of all lanes in use, unless one does not settle or has a hazard.
    fn settle(&mut self, used: Signal, limit: u64) -> Option<u64> {
        let (coils, results) = (self.coils, self.program.results.clone());
        let lanes = |signal: Signal| {
            (0..WORDS).map(|it| u64::from((signal[it] & used[it]).count_ones())).sum()
        };
        let (mut ticks, mut is_safe): (u64, _) = (lanes(used), true);
        for _ in 0..limit {
            self.program.evaluate::<WORDS>(&mut self.signals, &self.zeros);
            let alarms = self.results(coils + self.outputs.len()..results.len());
            is_safe &= alarms.iter().all(|&alarm| lanes(alarm) == 0);
            let (now, next) = self.signals.as_chunks_mut().0.split_at_mut(results.start);
            match lanes(advance(&mut now[Program::FIRST_SOURCE..][..coils], next)) {
                0 => return is_safe.then_some(ticks),
                moving => ticks += moving,
            }
        }
        None
    }

    /// The coils, and then the inputs.
    fn variables(&mut self) -> &mut [Signal] {
        &mut self.signals.as_chunks_mut().0[Program::FIRST_SOURCE..self.program.results.start]
    }

    fn results(&self, range: Range<usize>) -> &[Signal] {
        &self.signals.as_chunks().0[self.program.results.clone()][range]
    }
}

/// A machine with no state, whose first inputs and outputs are the coils.
fn one_tick(
    model: &Model,
    coils: &[usize],
    formulas: IndexSet<Term, FxBuildHasher>,
    inputs: &[Segment],
    read: &[Segment],
) -> Machine {
    let (mut machine, mut places) = (model.machine.clone(), vec![0; inputs.len()]);
    for (place, &input) in (formulas.len() as u32..).zip(inputs) {
        places[model.source(input).expect("it was compiled for that")] = place;
    }
    for gate in &mut machine.gates {
        match gate.variable() {
            Some(Origin::Output(coil)) => {
                *gate = Gate::Variable(Origin::Input(coils[coil as usize] as u32))
            }
            Some(Origin::Input(it)) => *gate = Gate::Variable(Origin::Input(places[it as usize])),
            _ => {}
        }
    }
    let term = |&it| machine.outputs[model.output(it).expect("it was compiled for that")];
    let inputs = formulas.len() + inputs.len();
    let outputs = formulas.into_iter().chain(read.iter().map(term)).collect();
    Machine { outputs, coils: 0, inputs, ..machine }
}

/// Gives the lanes in which a coil changed.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn advance(coils: &mut [Signal], next: &[Signal]) -> Signal {
    let or = |a: Signal, b: Signal| std::array::from_fn(|word| a[word] | b[word]);
    // Two sums take turns, so that neither waits for its last term.
    let mut changes = [[0; WORDS]; 2];
    for (coil, &next) in coils.iter_mut().zip(next) {
        let turned = std::array::from_fn(|word| coil[word] ^ next[word]);
        (*coil, changes) = (next, [changes[1], or(changes[0], turned)]);
        // Else the compiler puts like words of several coils in one vector, which takes shuffles.
        std::hint::black_box(());
    }
    or(changes[0], changes[1])
}

/// Makes each lane but the first start where the one before ends. Gives how many coils that changes.
fn follow_on(ends: &[Signal], starts: &mut [Signal], used: Signal) -> u64 {
    let mut changes = 0;
    for (end, start) in ends.iter().zip(starts) {
        let mut carry = start[0] & 1;
        for word in 0..WORDS {
            let shifted = end[word] << 1 | std::mem::replace(&mut carry, end[word] >> 63);
            let changed = std::mem::replace(&mut start[word], shifted) ^ shifted;
            changes += u64::from((changed & used[word]).count_ones());
        }
    }
    changes
}

impl Stretches {
    /// Lanes that are in step with one another take about as long to settle.
    fn new(vectors: &Vectors, first: usize) -> Self {
        let (end, period) = (vectors.count(), vectors.period.max(1));
        let length = (end - first).div_ceil(LANES);
        Self {
            first,
            end,
            length: if period <= length { length.next_multiple_of(period) } else { length },
        }
    }

    fn lanes(self) -> usize {
        (self.end - self.first).div_ceil(self.length)
    }

    /// Each takes one tick.
    fn repeats(self) -> usize {
        self.lanes() * self.length - (self.end - self.first)
    }

    fn mask(self) -> Signal {
        let lanes = |word: usize| self.lanes().saturating_sub(64 * word) as u32;
        std::array::from_fn(|word| !u64::MAX.unbounded_shl(lanes(word)))
    }

    /// The vectors of one step, in the lanes of one word.
    fn vectors(self, step: usize, word: usize) -> impl Iterator<Item = usize> {
        (64 * word..64 * word + 64).map(move |lane| self.first + lane * self.length + step)
    }

    /// The signals of the inputs, for one step after another.
    fn scatter(self, vectors: &Vectors) -> Vec<Signal> {
        let (inputs, mut block) = (vectors.inputs.len(), [0; 64]);
        let mut all = vec![[0; WORDS]; self.length * inputs];
        for (step, signals) in all.chunks_mut(inputs.max(1)).enumerate() {
            for (levels, signals) in vectors.levels.iter().zip(signals.chunks_mut(64)) {
                for word in 0..self.lanes().div_ceil(64) {
                    let rows = block.iter_mut().zip(self.vectors(step, word));
                    rows.for_each(|(row, vector)| *row = levels[vector.min(self.end - 1)]);
                    transpose(&mut block);
                    signals.iter_mut().zip(&block).for_each(|(signal, &row)| signal[word] = row);
                }
            }
        }
        all
    }

    /// The reverse, for the outputs.
    fn gather(self, vectors: &Vectors, readings: &[Signal], responses: &mut Words) {
        let mut block = [0; 64];
        for (step, signals) in readings.chunks(vectors.outputs.len().max(1)).enumerate() {
            for word in 0..self.lanes().div_ceil(64) {
                let lanes = || self.vectors(step, word).take_while(|&vector| vector < self.end);
                for index in ones(lanes().fold(0, |any, vector| any | vectors.wanted[vector])) {
                    let rows = block.iter_mut().zip(&signals[64 * index..]);
                    rows.for_each(|(row, signal)| *row = signal[word]);
                    transpose(&mut block);
                    let bits = (vectors.outputs.len() - 64 * index) as u32;
                    let (responses, mask) = (&mut responses[index], !u64::MAX.unbounded_shl(bits));
                    lanes().zip(&block).for_each(|(vector, row)| responses[vector] = row & mask);
                }
            }
        }
    }
}

/// Bit `j` of row `i` becomes bit `i` of row `j`, by swapping ever smaller squares across the diagonal.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn transpose(rows: &mut [u64; 64]) {
    #[inline(always)]
    fn swap<const SIDE: usize>(rows: &mut [u64; 64]) {
        let lower_halves = u64::MAX / ((1_u64 << SIDE) + 1);
        for squares in rows.chunks_exact_mut(2 * SIDE) {
            let (upper, lower) = squares.split_at_mut(SIDE);
            for (a, b) in upper.iter_mut().zip(lower) {
                let differs = (*a >> SIDE ^ *b) & lower_halves;
                (*a, *b) = (*a ^ differs << SIDE, *b ^ differs);
            }
        }
    }
    swap::<32>(rows);
    swap::<16>(rows);
    swap::<8>(rows);
    swap::<4>(rows);
    swap::<2>(rows);
    swap::<1>(rows);
}
