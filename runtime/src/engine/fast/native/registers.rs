//! Giving out registers to the values of straight code, in one pass.
//!
//! The value that is next read the latest gives way (Belady's rule), and goes to a slot in memory
//! unless it has a place there already.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use smallvec::SmallVec;

use super::x86::{Assembler, Place, Register, Width};

#[derive(Clone, Default)]
pub struct Value {
    pub register: Option<Register>,
    pub memory: Option<Place>,
    /// The lines that have yet to read it, the last first.
    pub readings: SmallVec<[u32; 4]>,
}

pub struct Allocator {
    pub code: Assembler,
    pub values: Vec<Value>,
    /// The value that each register holds.
    holders: [Option<usize>; 16],
    slots: Range<usize>,
    /// The lowest have short addresses.
    free_slots: BinaryHeap<Reverse<usize>>,
}

impl Allocator {
    /// The memory is free from the byte `slots` on.
    pub fn new(width: Width, values: Vec<Value>, slots: usize) -> Self {
        let (code, free_slots) = (Assembler::new(width, slots + 128), BinaryHeap::new());
        Self { code, values, holders: [None; 16], slots: slots..slots, free_slots }
    }

    pub fn place(&self, value: usize) -> Place {
        let Value { register, memory, .. } = self.values[value];
        register.map(Place::Register).or(memory).expect("it has been worked out")
    }

    pub fn hold(&mut self, value: usize, register: Register) {
        self.holders[usize::from(register)] = Some(value);
        self.values[value].register = Some(register);
    }

    /// Its register, if this is its last reading.
    pub fn spare(&self, value: usize) -> Option<Register> {
        let value = &self.values[value];
        value.register.filter(|_| value.readings.len() == 1)
    }

    pub fn is_better_overwritten(&self, a: usize, b: usize) -> bool {
        self.spare(a).is_some() || self.spare(b).is_none() && self.values[a].register.is_none()
    }

    /// A register that has the value, and may be overwritten.
    pub fn copy(&mut self, value: usize) -> Register {
        self.spare(value).unwrap_or_else(|| {
            let to = self.vacant();
            self.code.load(to, self.place(value));
            to
        })
    }

    /// For an instruction with three operands: a register for the result, and one that has `a`.
    pub fn result_and_first(&mut self, a: usize, b: usize) -> (Register, Register) {
        match self.values[a].register {
            Some(first) => {
                (self.spare(a).or(self.spare(b)).unwrap_or_else(|| self.vacant()), first)
            }
            None => [self.copy(a); 2].into(),
        }
    }

    /// It is never that of an operand of this line, which is read the soonest.
    pub fn vacant(&mut self) -> Register {
        let registers = self.code.width.registers().iter().copied();
        let holder = |register: Register| self.holders[usize::from(register)];
        let next_reading = |&it: &Register| self.values[holder(it)?].readings.last();
        let register = registers.clone().find(|&it| holder(it).is_none());
        let register = register.or_else(|| registers.max_by_key(next_reading));
        register.inspect(|&register| self.vacate(register)).expect("there are registers")
    }

    pub fn vacate(&mut self, register: Register) {
        if let Some(value) = self.holders[usize::from(register)].take() {
            self.store(value);
            self.values[value].register = None;
        }
    }

    pub fn vacate_all(&mut self) {
        self.code.width.registers().iter().for_each(|&register| self.vacate(register));
    }

    /// Sees to it that a value is in memory, and gives its place.
    pub fn store(&mut self, value: usize) -> Place {
        let value = &mut self.values[value];
        *value.memory.get_or_insert_with(|| {
            let byte = self.free_slots.pop().map_or(self.slots.end, |Reverse(byte)| byte);
            self.slots.end = self.slots.end.max(byte + self.code.width.bytes());
            self.code.store(byte, value.register.expect("it is somewhere"));
            Place::Memory(byte)
        })
    }

    /// Notes a reading, and frees the value's places if that was the last.
    pub fn release(&mut self, value: usize) {
        let value = &mut self.values[value];
        value.readings.pop();
        if value.readings.is_empty() {
            value.register.take().inspect(|&it| self.holders[usize::from(it)] = None);
            if let Some(Place::Memory(byte)) = value.memory
                && self.slots.contains(&byte)
            {
                self.free_slots.push(Reverse(byte));
            }
        }
    }
}
