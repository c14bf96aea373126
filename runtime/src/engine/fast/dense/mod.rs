//! Oblivious, or compiled, simulation: working out a machine afresh in every step, whatever has
//! changed. That wins where much does, as it keeps no lists of events.
//!
//! `sweep` and `packed` each compile a machine to a [`Program`], and this stepper runs either. A
//! program reads the variables, and writes the outputs' next values to another place, from which they
//! are copied when it ends. So all outputs change at once, as the machine says.

mod gather;
mod groups;
mod number;
mod packed;
mod sweep;
mod vectors;

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::machine::{Machine, Stepper};
use super::method::{Stop, bits};
use super::store::Store;
use number::Number;
pub use packed::packed;
pub use sweep::sweep;

/// Reads the variables from a block of memory, and writes the outputs' next values into it.
pub struct Program {
    /// The number of each variable's bit. The outputs lie in the first `state` bytes.
    places: Vec<u32>,
    state: usize,
    /// The byte from which the next values lie, laid out alike.
    next: usize,
    memory: usize,
    evaluate: Box<Evaluate>,
}

type Evaluate = dyn Fn(&mut [u8], &[u64]) + Send + Sync;

#[derive(Clone)]
pub struct Dense {
    program: Arc<Program>,
    outputs: usize,
    memory: Vec<u8>,
    store: Store,
    /// The address and the data of each write port.
    writes: Arc<[[Number; 2]]>,
    /// The state one step ago, and two.
    past: [Vec<u8>; 2],
    coils: Arc<[Mask]>,
    watched: Vec<Mask>,
}

/// Some bits of the state, in the word that starts at a byte.
type Mask = (usize, u64);

const WORD: usize = size_of::<u64>();
/// So many words are compared without a branch, as it is hard to foresee which has changed.
const STRETCH: usize = 8;

impl Dense {
    pub fn new(machine: &Machine, program: Program) -> Self {
        debug_assert!(machine.is_well_formed() && machine.tangles.is_empty());
        let writes = machine.ports.writes.iter();
        let padded = program.state.next_multiple_of(WORD);
        Self {
            writes: writes
                .map(|it| [program.number(&it.address), program.number(&it.data)])
                .collect(),
            outputs: machine.outputs.len(),
            memory: vec![0; program.memory.max(padded)],
            store: Store::new(&machine.ports),
            past: [(); 2].map(|()| vec![0; padded]),
            coils: program.masks(0..machine.coils).into(),
            watched: Vec::new(),
            program: Arc::new(program),
        }
    }

    fn has_changed(&self, masks: &[Mask]) -> bool {
        let word = |bytes: &[u8], at: usize| {
            u64::from_le_bytes(bytes[at..at + WORD].try_into().expect("it is a word long"))
        };
        let change = |&(at, mask): &Mask| (word(&self.memory, at) ^ word(&self.past[0], at)) & mask;
        masks.chunks(STRETCH).any(|masks| masks.iter().fold(0, |all, it| all | change(it)) != 0)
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

    fn masks(&self, outputs: impl Iterator<Item = usize>) -> Vec<Mask> {
        let mut masks = vec![0; self.state.div_ceil(WORD)];
        let places = outputs.map(|output| self.places[output] as usize);
        places.for_each(|place| masks[place / 64] |= 1 << (place % 64));
        (0..).step_by(WORD).zip(masks).filter(|&(_, mask)| mask != 0).collect()
    }
}

impl Stepper for Dense {
    fn put(&mut self, variable: usize, on: bool) {
        let place = self.program.places[variable] as usize;
        let mut write = |start: usize| {
            let byte = &mut self.memory[start + place / 8];
            *byte = *byte & !(1 << (place % 8)) | u8::from(on) << (place % 8);
        };
        write(0);
        // An output that holds is passed over, so its next value has to be there already.
        if variable < self.outputs {
            write(self.program.next);
        }
    }

    fn get(&self, output: usize) -> bool {
        self.program.read(&self.memory, output)
    }

    fn earlier(&self, steps: usize) -> FixedBitSet {
        bits(self.outputs, |output| self.program.read(&self.past[steps - 1], output))
    }

    fn store(&self) -> &Store {
        &self.store
    }

    fn numbers(&mut self) -> &mut [u64] {
        &mut self.store.numbers
    }

    fn watch(&mut self, outputs: &[usize]) {
        self.watched = self.program.masks(outputs.iter().copied());
    }

    fn run(&mut self, steps: u64, stop: Stop) -> Option<u64> {
        let Program { state, next, .. } = *self.program;
        (1..=steps).find(|&step| {
            // The past is kept only where it may be read.
            if stop != Stop::Never || steps - step < 2 {
                self.past.swap(0, 1);
                self.past[0][..state].copy_from_slice(&self.memory[..state]);
            }
            (self.program.evaluate)(&mut self.memory, &self.store.numbers);
            self.memory.copy_within(next..next + state, 0);
            self.store.write_numbers(|port, _| {
                let [address, data] = &self.writes[port];
                [address.read(&self.memory), data.read(&self.memory)]
            });
            match stop {
                Stop::Never => false,
                Stop::AtChange => self.has_changed(&self.watched),
                Stop::WhenSettled => !self.has_changed(&self.coils),
            }
        })
    }
}
