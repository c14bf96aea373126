//! Visiting every state, breadth first, under every input: for machines with few inputs.
//!
//! States are visited in the order of their distance from the start, so the first that can be bad
//! gives a shortest trace, however long. If none is left to visit, nothing bad can be reached.
//! A *move* is a state with a value for each input. The gates are worked out for 64 moves at a time.

use indexmap::IndexSet;
use relayc_runtime::logic::Term;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::system::Cone;
use super::{News, Trace};

/// With more inputs, or more latches whose start is chosen, it would not get far.
const MOST_CHOICES: usize = 16;
const WORK_A_TURN: u64 = 2_000;

/// A bit for each latch.
pub(super) type State = SmallVec<[u64; 2]>;
pub(super) type States = IndexSet<State, FxBuildHasher>;

pub(super) struct Explorer<'a> {
    cone: &'a Cone,
    inputs: Vec<Term>,
    /// The latches whose start is chosen, by their place.
    chosen: Vec<usize>,
    /// The starts come first, each at the number that its chosen latches spell.
    states: States,
    /// For each state, the move that first led to it. A move is the state's place, and below that a
    /// bit for each input.
    arrivals: Vec<Option<usize>>,
    next_move: usize,
    /// The place of the first state that is further off than that of the next move.
    layer_end: usize,
    words: Vec<u64>,
    pub safe_steps: u64,
    pub work: u64,
}

impl<'a> Explorer<'a> {
    pub fn new(cone: &'a Cone) -> Option<Self> {
        let inputs = Vec::from_iter(cone.inputs());
        let chosen =
            Vec::from_iter((0..cone.latches.len()).filter(|&it| cone.latches[it].start.is_none()));
        (inputs.len() + chosen.len() <= MOST_CHOICES).then(|| Self {
            cone,
            inputs,
            states: States::default(),
            arrivals: Vec::new(),
            next_move: 0,
            layer_end: 1 << chosen.len(),
            words: vec![0; cone.gates.len()],
            safe_steps: 0,
            work: 0,
            chosen,
        })
    }

    pub fn bytes(&self) -> u64 {
        (self.states.len() * (128 + self.cone.latches.len() / 8)) as u64
    }

    pub fn advance(&mut self) -> News {
        let end = self.work + WORK_A_TURN;
        while self.work < end {
            let moves = (self.states.len() << self.inputs.len()) - self.next_move;
            if self.states.len() < 1 << self.chosen.len() {
                self.add_start();
            } else if moves == 0 {
                return News::Closed(std::mem::take(&mut self.states));
            } else if let Some(bad) = self.try_moves(moves.min(64)) {
                return News::Trace(self.trace(bad));
            }
        }
        News::None
    }

    fn add_start(&mut self) {
        let mut state: State = smallvec![0; self.cone.latches.len().div_ceil(64)];
        let mut choices = (0..).map(|bit| self.states.len() >> bit & 1 == 1);
        for (place, latch) in self.cone.latches.iter().enumerate() {
            let is_on = latch.start.or_else(|| choices.next()) == Some(true);
            state[place / 64] |= u64::from(is_on) << (place % 64);
        }
        self.states.insert(state);
        self.arrivals.push(None);
        self.work += 20 + self.cone.latches.len() as u64;
    }

    /// Gives the first move that is bad.
    fn try_moves(&mut self, count: usize) -> Option<usize> {
        let (cone, shift) = (self.cone, self.inputs.len());
        let moves = self.next_move..self.next_move + count;
        let mut load = |variables: &mut dyn Iterator<Item = Term>, row: &dyn Fn(usize) -> u64| {
            let columns = transposed(moves.clone().map(row));
            variables.zip(columns).for_each(|(it, word)| self.words[it.index()] = word);
        };
        load(&mut self.inputs.iter().copied(), &|it| it as u64);
        for (part, latches) in cone.latches.chunks(64).enumerate() {
            load(&mut latches.iter().map(|it| it.now), &|it| self.states[it >> shift][part]);
        }
        for (index, gate) in cone.gates.iter().enumerate() {
            if let Some(word) = gate.evaluate(|operand| self.words[operand]) {
                self.words[index] = word;
            }
        }
        let parts =
            cone.latches.chunks(64).map(|it| it.iter().map(|it| it.next.among(&self.words)));
        let parts = Vec::from_iter(parts.map(transposed));
        self.work += (cone.gates.len() / 2 + (parts.len() + 1) * (100 + 2 * count)) as u64;
        let [is_allowed, is_bad] = [cone.constraint, cone.bad].map(|it| it.among(&self.words));
        let mut state = State::new();
        for (lane, this) in moves.enumerate() {
            if this >> shift == self.layer_end {
                (self.layer_end, self.safe_steps) = (self.states.len(), self.safe_steps + 1);
            }
            if (is_allowed & is_bad) >> lane & 1 == 1 {
                return Some(this);
            }
            state.clear();
            state.extend(parts.iter().map(|part| part[lane]));
            if is_allowed >> lane & 1 == 1 && !self.states.contains(&state) {
                self.states.insert(state.clone());
                self.arrivals.push(Some(this));
                self.work += 20;
            }
        }
        self.next_move += count;
        None
    }

    fn trace(&self, last: usize) -> Trace {
        let shift = self.inputs.len();
        let mut moves =
            Vec::from_iter(std::iter::successors(Some(last), |it| self.arrivals[it >> shift]));
        moves.reverse();
        let ones = |variables: &[Term], bits: usize| -> FxHashSet<_> {
            (0..variables.len())
                .filter(|bit| bits >> bit & 1 == 1)
                .map(|bit| variables[bit])
                .collect()
        };
        let mut trace = Trace(moves.iter().map(|&it| ones(&self.inputs, it)).collect());
        let chosen = Vec::from_iter(self.chosen.iter().map(|&it| self.cone.latches[it].now));
        trace.0[0].extend(ones(&chosen, moves[0] >> shift));
        trace
    }
}

/// The columns of a square of bits. It swaps two quarters, and then those within each quarter.
fn transposed(rows: impl Iterator<Item = u64>) -> [u64; 64] {
    let mut square = [0; 64];
    square.iter_mut().zip(rows).for_each(|(it, row)| *it = row);
    for width in [32, 16, 8, 4, 2, 1] {
        let low_halves = u64::MAX / ((1 << width) + 1);
        for block in square.chunks_exact_mut(2 * width) {
            let (upper, lower) = block.split_at_mut(width);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let difference = (*upper >> width ^ *lower) & low_halves;
                *upper ^= difference << width;
                *lower ^= difference;
            }
        }
    }
    square
}
