//! Oblivious, or compiled, simulation: working out a machine afresh in every step, whatever has
//! changed. That wins where much does, as it keeps no lists of events.
//!
//! `sweep` and `packed` each compile a machine to a [`Program`], and this stepper runs either. A
//! program reads the variables, and writes the outputs' next values to another place, from which they
//! are copied when it ends. So all outputs change at once, as the machine says. Machine code sees to
//! that itself, and needs no copy.

mod gather;
mod groups;
mod number;
mod packed;
mod steps;
mod sweep;
mod vectors;

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::aligned::{Aligned, LINE};
use super::machine::{Machine, Stepper};
use super::method::{Stop, bits, number};
use super::store::Store;
use crate::ones;
use number::{Number, read_bytes, write_bytes};
pub use packed::packed;
use steps::{Evaluate, Mask, State};
pub use sweep::sweep;

/// Reads the variables from a block of memory, and writes the outputs' next values into it.
#[derive(Clone)]
pub struct Program {
    /// The number of each variable's bit. The outputs lie in the first `state` bytes, which are whole lines.
    places: Arc<[u32]>,
    state: usize,
    /// The byte from which the next values lie, laid out alike, unless they are written in place.
    next: Option<usize>,
    memory: usize,
    evaluate: Box<dyn Evaluate>,
}

#[derive(Clone)]
pub struct Dense {
    program: Program,
    state: State,
    outputs: usize,
    /// Whether each variable has the byte with its number, and no other.
    is_in_order: bool,
}

impl Dense {
    pub fn new(machine: &Machine, program: Program) -> Self {
        debug_assert!(machine.is_well_formed() && machine.tangles.is_empty());
        debug_assert!(program.state.is_multiple_of(LINE));
        let writes = machine.ports.writes.iter();
        let state = State {
            memory: Aligned::new(&[], program.memory),
            next: program.next,
            store: Store::new(&machine.ports),
            writes: writes
                .map(|it| [program.number(&it.address), program.number(&it.data)])
                .collect(),
            past: [(); 2].map(|()| Aligned::new(&[], program.state)),
            latest: 0,
            coils: program.mask(&Vec::from_iter(0..machine.coils)).into(),
            watched: program.mask(&[]),
        };
        let is_in_order = program.places.iter().zip(0..).all(|(&place, byte)| place == 8 * byte)
            && program.next.is_none();
        Self { program, state, outputs: machine.outputs.len(), is_in_order }
    }

    /// Out of line, as these two would make the usual way save and restore its registers.
    #[inline(never)]
    fn put_singly(&mut self, first: usize, mask: u64, levels: u64) {
        ones(mask).for_each(|bit| self.put(first + bit, levels >> bit & 1 == 1));
    }

    #[inline(never)]
    fn get_singly(&self, first: usize, count: usize) -> u64 {
        number((first..first + count).map(|output| self.get(output)))
    }
}

impl Program {
    fn read(&self, memory: &[u8], variable: usize) -> bool {
        let place = self.places[variable] as usize;
        memory[place / 8] >> (place % 8) & 1 == 1
    }

    /// A program that has a store gives each output a byte.
    fn number(&self, outputs: &[u32]) -> Number {
        let places = outputs.iter().map(|&output| self.places[output as usize] as usize);
        assert!(places.clone().all(|place| place % 8 == 0));
        Number::new(&Vec::from_iter(places.map(|place| place / 8)))
    }

    fn mask(&self, outputs: &[usize]) -> Mask {
        let bit =
            |output: usize| (self.places[output] as usize / 8, 1 << (self.places[output] % 8));
        if let &[output] = outputs {
            return Mask::Bit(bit(output).0, bit(output).1);
        }
        let mut mask = Aligned::new(&[], self.state);
        outputs.iter().map(|&it| bit(it)).for_each(|(byte, bit)| mask[byte] |= bit);
        Mask::Lines(mask)
    }
}

impl Stepper for Dense {
    fn put(&mut self, variable: usize, on: bool) {
        let place = self.program.places[variable] as usize;
        let mut write = |start: usize| {
            let byte = &mut self.state.memory[start + place / 8];
            *byte = *byte & !(1 << (place % 8)) | u8::from(on) << (place % 8);
        };
        write(0);
        // The copy is of whole lines, and a step passes over an output that holds.
        self.program.next.filter(|_| place / 8 < self.program.state).map(write);
    }

    fn put_word(&mut self, first: usize, mask: u64, levels: u64) {
        match self.state.memory.get_mut(first..).and_then(<[u8]>::first_chunk_mut) {
            Some(row) if self.is_in_order => write_bytes(row, mask, levels),
            _ => self.put_singly(first, mask, levels),
        }
    }

    fn get(&self, output: usize) -> bool {
        self.program.read(&self.state.memory, output)
    }

    fn get_word(&self, first: usize, count: usize) -> u64 {
        match self.state.memory.get(first..).and_then(<[u8]>::first_chunk) {
            Some(row) if self.is_in_order => read_bytes(row, count),
            _ => self.get_singly(first, count),
        }
    }

    fn earlier(&self, steps: usize) -> FixedBitSet {
        bits(self.outputs, |output| {
            self.program.read(&self.state.past[self.state.latest ^ (steps - 1)], output)
        })
    }

    fn store(&self) -> &Store {
        &self.state.store
    }

    fn numbers(&mut self) -> &mut [u64] {
        &mut self.state.store.numbers
    }

    fn watch(&mut self, outputs: &[usize]) {
        self.state.watched = self.program.mask(outputs);
    }

    fn run(&mut self, steps: u64, stop: Stop) -> Option<u64> {
        self.program.evaluate.run(&mut self.state, steps, stop, true)
    }

    fn run_on(&mut self, steps: u64, stop: Stop) -> Option<u64> {
        self.program.evaluate.run(&mut self.state, steps, stop, false)
    }

    fn is_cold(&self) -> bool {
        self.program.evaluate.is_cold()
    }
}
