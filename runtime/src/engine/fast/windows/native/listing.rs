//! A program's operations as instructions on values, each of which is made once.
//!
//! Within a block they go depth first, so most values are read as soon as they are made. A value
//! may be held inverted, which its readers allow for. Only the outputs' results are stored, and what
//! another block or the next sweep of a loop reads.

use std::cmp::Reverse;

use crate::engine::fast::native::{Place, Ternary, Value};
use crate::engine::fast::windows::program::{Kind, Operation, Program};
use crate::logic::Term;

pub enum Line {
    /// Makes a value from two others.
    Value(usize, Ternary, usize, usize),
    /// Writes a value to the memory, from this byte on.
    Store(usize, usize),
    NextBlock,
}

impl Line {
    /// Each of them once.
    pub fn operands(&self) -> impl Iterator<Item = usize> {
        let operands = match *self {
            Self::Value(_, _, a, b) => [Some(a), (a != b).then_some(b)],
            Self::Store(_, value) => [Some(value), None],
            Self::NextBlock => [None; 2],
        };
        operands.into_iter().flatten()
    }
}

/// Its terms name values, of which the first is zero.
pub struct Listing<'a> {
    pub lines: Vec<Line>,
    pub values: Vec<Value>,
    program: &'a Program,
    words: usize,
    /// By signal: the operation whose readers read it, and whether it has to be stored.
    writers: Vec<Option<usize>>,
    is_shared: Vec<bool>,
    /// By signal, with the block in which that holds.
    terms: Vec<Option<(usize, Term)>>,
    block: usize,
}

impl<'a> Listing<'a> {
    pub fn new(program: &'a Program, words: usize) -> Self {
        let (mut writers, mut is_shared) = (vec![None; program.size], vec![false; program.size]);
        for (index, operation) in program.operations.iter().enumerate() {
            writers[program.read_at(operation)] = Some(index);
        }
        for (block, _) in &program.blocks {
            for signal in program.operations[block.clone()].iter().flat_map(|it| it.operands) {
                let signal = signal as usize;
                is_shared[signal] |= writers[signal].is_some_and(|it| !block.contains(&it));
            }
        }
        let (lines, values, terms) = (Vec::new(), Vec::new(), vec![None; program.size]);
        let mut listing =
            Self { lines, values, program, words, writers, is_shared, terms, block: 0 };
        listing.value(Some(Place::Memory(0)));
        for block in 0..program.blocks.len() {
            listing.block = block;
            listing.lines.extend((block > 0).then_some(Line::NextBlock));
            listing.add_block();
        }
        listing
    }

    fn add_block(&mut self) {
        let Program { operations, blocks, .. } = self.program;
        let (block, is_loop) = blocks[self.block].clone();
        let mut stack = Vec::from_iter(block.clone().rev());
        // A loop keeps the order of its outputs, which spares it sweeps. Elsewhere, outputs with
        // like numbers tend to share their gates.
        match is_loop {
            true => stack.retain(|&it| operations[it].kind != Kind::Gate),
            false => stack.sort_unstable_by_key(|&it| Reverse(operations[it].result)),
        }
        let (mut is_done, mut changes) = (vec![false; block.len()], Term::FALSE);
        while let Some(&index) = stack.last() {
            let writers =
                operations[index].operands.iter().flat_map(|&it| self.writers[it as usize]);
            let mut waited_for =
                writers.filter(|it| block.contains(it) && !is_done[it - block.start]);
            if let Some(writer) =
                waited_for.find(|&it| !is_loop || operations[it].kind == Kind::Gate)
            {
                stack.push(writer);
                continue;
            }
            stack.pop();
            if std::mem::replace(&mut is_done[index - block.start], true) {
                continue;
            }
            let (operation, signal) =
                (&operations[index], self.program.read_at(&operations[index]));
            let (term, is_fed_back) =
                (self.add(operation), is_loop && operation.kind != Kind::Gate);
            if is_fed_back {
                let before = self.signal(signal);
                let change = self.xor(term, before);
                changes = !self.and(!changes, !change);
            }
            let is_stored = is_fed_back || self.is_shared[signal];
            let term = if is_stored { Term::of_gate(self.store(signal, term)) } else { term };
            self.terms[signal] = Some((self.block, term));
        }
        if is_loop {
            self.store(Program::CHANGES, changes);
        }
    }

    /// Gives what its readers see.
    fn add(&mut self, operation: &Operation) -> Term {
        let [choice, then, otherwise] = [0, 1, 2].map(|it| {
            self.signal(operation.operands[it] as usize).inverted_if(operation.inverted[it] != 0)
        });
        let (sets, result) = (self.choose(choice, then, otherwise), operation.result as usize);
        let Some(output) = self.program.output_of(operation) else { return sets };
        let state = self.value(Some(Place::Number(output)));
        if operation.kind == Kind::Output {
            let now = self.store(result, sets);
            let carries = match self.words {
                1 => state,
                _ => {
                    let tops = self.line(Ternary::TopBits, now, now);
                    self.words_before(tops, state)
                }
            };
            let shifted = self.line(Ternary::Add, now, now);
            return Term::of_gate(self.line(Ternary::Or, shifted, carries));
        }
        let [sets, holds] = [sets, choice].map(|term| self.plain(term));
        let either = self.line(Ternary::Or, sets, holds);
        let (sum, mut carries) = (self.line(Ternary::Add, sets, either), state);
        if self.words > 1 {
            // A word carries out if it does so by itself, or holds throughout and has a carry in.
            let alone = self.latch_result(sets, holds, sum);
            let (tops, ones) = (self.line(Ternary::TopBits, alone, alone), self.plain(Term::TRUE));
            let passes = self.line(Ternary::Equal, holds, ones);
            for _ in 1..self.words {
                let passed = self.line(Ternary::And, passes, carries);
                let out = self.line(Ternary::Or, tops, passed);
                carries = self.words_before(out, state);
            }
        }
        let sum = self.line(Ternary::Add, sum, carries);
        let now = self.latch_result(sets, holds, sum);
        self.store(result, Term::of_gate(now));
        Term::of_gate(self.line(Ternary::Xor, sum, holds))
    }

    /// Where a latch holds, a bit of the sum is the opposite of the carry.
    fn latch_result(&mut self, sets: usize, holds: usize, sum: usize) -> usize {
        let held = self.line(Ternary::AndNot, sum, holds);
        self.line(Ternary::Or, sets, held)
    }

    /// For each word the one before it, and for the first the `state`.
    fn words_before(&mut self, words: usize, state: usize) -> usize {
        let moved = self.line(Ternary::WordsUp, words, words);
        self.line(Ternary::FirstWordFrom, moved, state)
    }

    fn choose(&mut self, choice: Term, then: Term, otherwise: Term) -> Term {
        if then.index() == 0 && otherwise.index() != 0 {
            return self.choose(!choice, otherwise, then);
        }
        let differs = self.xor(then, otherwise);
        let turns = self.and(choice, differs);
        self.xor(otherwise, turns)
    }

    fn and(&mut self, a: Term, b: Term) -> Term {
        let (operation, a, b) = match (a.is_inverted(), b.is_inverted()) {
            _ if a == Term::FALSE || b == Term::TRUE => return a,
            _ if b == Term::FALSE || a == Term::TRUE => return b,
            (true, true) => return !Term::of_gate(self.line(Ternary::Or, a.index(), b.index())),
            (true, false) => (Ternary::AndNot, a, b),
            (false, true) => (Ternary::AndNot, b, a),
            (false, false) => (Ternary::And, a, b),
        };
        Term::of_gate(self.line(operation, a.index(), b.index()))
    }

    fn xor(&mut self, a: Term, b: Term) -> Term {
        let value = match (a.index(), b.index()) {
            (0, other) | (other, 0) => other,
            (a, b) if a == b => 0,
            (a, b) => self.line(Ternary::Xor, a, b),
        };
        Term::of_gate(value).inverted_if(a.is_inverted() != b.is_inverted())
    }

    /// A value that is the term itself.
    fn plain(&mut self, term: Term) -> usize {
        if !term.is_inverted() {
            return term.index();
        }
        let ones = self.signal(Program::ONES).index();
        if term == Term::TRUE { ones } else { self.line(Ternary::Xor, term.index(), ones) }
    }

    fn signal(&mut self, signal: usize) -> Term {
        match self.terms[signal] {
            _ if signal == 0 => Term::FALSE,
            Some((block, term)) if block == self.block => term,
            _ => {
                let term = Term::of_gate(self.value(Some(Place::Memory(self.byte(signal)))));
                self.terms[signal] = Some((self.block, term));
                term
            }
        }
    }

    /// Gives the value that was stored.
    fn store(&mut self, signal: usize, term: Term) -> usize {
        let value = self.plain(term);
        self.lines.push(Line::Store(self.byte(signal), value));
        value
    }

    fn byte(&self, signal: usize) -> usize {
        8 * self.words * signal
    }

    fn line(&mut self, operation: Ternary, a: usize, b: usize) -> usize {
        let value = self.value(None);
        self.lines.push(Line::Value(value, operation, a, b));
        value
    }

    fn value(&mut self, memory: Option<Place>) -> usize {
        self.values.push(Value { memory, ..Value::default() });
        self.values.len() - 1
    }
}
