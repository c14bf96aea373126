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

use super::aligned::{Aligned, LINE};
use super::machine::{Machine, Stepper};
use super::method::{Stop, bits, number, ones};
use super::store::Store;
use number::{Number, read_bytes, write_bytes};
pub use packed::packed;
pub use sweep::sweep;

/// Reads the variables from a block of memory, and writes the outputs' next values into it.
#[derive(Clone)]
pub struct Program {
    /// The number of each variable's bit. The outputs lie in the first `state` bytes, which are whole lines.
    places: Arc<[u32]>,
    state: usize,
    /// The byte from which the next values lie, laid out alike. It starts a line.
    next: usize,
    memory: usize,
    evaluate: Box<dyn Evaluate>,
}

trait Evaluate: FnMut(&mut [u8], &[u64]) + Send + dyn_clone::DynClone {}
impl<F: FnMut(&mut [u8], &[u64]) + Send + Clone> Evaluate for F {}
dyn_clone::clone_trait_object!(Evaluate);

#[derive(Clone)]
pub struct Dense {
    program: Program,
    outputs: usize,
    /// Whether each variable has the byte with its number.
    is_in_order: bool,
    memory: Aligned<u8>,
    store: Store,
    /// The address and the data of each write port.
    writes: Arc<[[Number; 2]]>,
    /// The state one step ago, which has the place `latest`, and two steps ago.
    past: [Aligned<u8>; 2],
    latest: bool,
    /// Masks of the state.
    coils: Arc<Aligned<u8>>,
    watched: Aligned<u8>,
}

impl Dense {
    pub fn new(machine: &Machine, program: Program) -> Self {
        debug_assert!(machine.is_well_formed() && machine.tangles.is_empty());
        debug_assert!(program.state.is_multiple_of(LINE) && program.next.is_multiple_of(LINE));
        let writes = machine.ports.writes.iter();
        Self {
            writes: writes
                .map(|it| [program.number(&it.address), program.number(&it.data)])
                .collect(),
            outputs: machine.outputs.len(),
            is_in_order: program.places.iter().zip(0..).all(|(&place, byte)| place == 8 * byte),
            memory: Aligned::new(&[], program.memory),
            store: Store::new(&machine.ports),
            past: [(); 2].map(|()| program.mask([])),
            latest: false,
            coils: program.mask(0..machine.coils).into(),
            watched: program.mask([]),
            program,
        }
    }
}

#[multiversion::multiversion(targets("x86_64+avx512bw", "x86_64+avx2"))]
fn run(dense: &mut Dense, steps: u64, stop: Stop) -> Option<u64> {
    let Dense { program, memory, store, writes, past, latest, coils, watched, .. } = dense;
    let (memory, mask) = (&mut **memory, if stop == Stop::AtChange { &*watched } else { coils });
    for step in 1..=steps {
        (program.evaluate)(memory, &store.numbers);
        let (state, next) = memory.split_at_mut(program.next);
        let (state, next) = (&mut state[..program.state], &next[..program.state]);
        // The past is kept only where it may be read.
        let has_changed = if stop != Stop::Never || steps - step < 2 {
            *latest = !*latest;
            advance(&mut past[usize::from(*latest)], state, next, mask)
        } else {
            state.copy_from_slice(next);
            true
        };
        store.write_numbers(|port, _| writes[port].each_ref().map(|number| number.read(memory)));
        if stop != Stop::Never && has_changed == (stop == Stop::AtChange) {
            return Some(step);
        }
    }
    None
}

/// Moves the state to the `past`, and `next` to the state. Gives whether a bit of the `mask` changed.
#[inline(always)]
fn advance(past: &mut [u8], state: &mut [u8], next: &[u8], mask: &[u8]) -> bool {
    let mut changes = [0; LINE];
    let written = past.as_chunks_mut::<LINE>().0.iter_mut().zip(state.as_chunks_mut().0);
    let read = next.as_chunks::<LINE>().0.iter().zip(mask.as_chunks::<LINE>().0);
    for ((past, state), (&next, &mask)) in written.zip(read) {
        let before = std::mem::replace(state, next);
        *past = before;
        changes = std::array::from_fn(|it| changes[it] | (before[it] ^ next[it]) & mask[it]);
    }
    changes != [0; LINE]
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

    fn mask(&self, outputs: impl IntoIterator<Item = usize>) -> Aligned<u8> {
        let mut mask = Aligned::new(&[], self.state);
        let places = outputs.into_iter().map(|output| self.places[output] as usize);
        places.for_each(|place| mask[place / 8] |= 1 << (place % 8));
        mask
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
        // A step copies whole lines, and passes over an output that holds.
        if place / 8 < self.program.state {
            write(self.program.next);
        }
    }

    fn put_word(&mut self, first: usize, mask: u64, levels: u64) {
        if !self.is_in_order {
            return ones(mask).for_each(|bit| self.put(first + bit, levels >> bit & 1 == 1));
        }
        let (state, next) = self.memory.split_at_mut(self.program.next);
        write_bytes([&mut state[first..], &mut next[first..]], mask, levels);
    }

    fn get(&self, output: usize) -> bool {
        self.program.read(&self.memory, output)
    }

    fn get_word(&self, first: usize, count: usize) -> u64 {
        match self.is_in_order {
            true => read_bytes(&self.memory[first..], count),
            false => number((first..first + count).map(|output| self.get(output))),
        }
    }

    fn earlier(&self, steps: usize) -> FixedBitSet {
        let past = &self.past[usize::from(self.latest == (steps == 1))];
        bits(self.outputs, |output| self.program.read(past, output))
    }

    fn store(&self) -> &Store {
        &self.store
    }

    fn numbers(&mut self) -> &mut [u64] {
        &mut self.store.numbers
    }

    fn watch(&mut self, outputs: &[usize]) {
        self.watched = self.program.mask(outputs.iter().copied());
    }

    fn run(&mut self, steps: u64, stop: Stop) -> Option<u64> {
        run(self, steps, stop)
    }
}
