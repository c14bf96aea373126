//! The sweep as x86-64 machine code: a gate is an instruction or two, and a guard is a branch.
//!
//! A value is the lowest bit of a register or of a place in memory, and the other bits are rubbish.
//! It may be held inverted, which its readers allow for, so most inverters cost nothing. A gate that
//! was passed over leaves rubbish too, which reaches no output just as a stale value does not.
//!
//! Registers are given out in one pass, and the value that is next read the latest gives way
//! (Belady's rule). A value that is read past the next branch or join is stored as soon as it is
//! made, and no register is counted on after a join. So all paths agree on where each value is.

mod listing;
mod x86;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::Program;
use crate::engine::fast::machine::{Machine, Origin};
use crate::engine::fast::method::number;
use crate::engine::fast::store::Read;
use crate::logic::{Gate, Term};
use listing::{Line, listing};
use x86::{Assembler, Binary, Place, REGISTERS, Register};

/// `None` if the processor or the system cannot run it.
pub fn compile(machine: &Machine) -> Option<Program> {
    let lines = x86::is_supported().then(|| listing(machine))?;
    // The memory holds the variables, a zero, the next outputs, the numbers read, and the slots.
    let (state, zero) = (machine.outputs.len(), machine.variable_count());
    let next = (zero + size_of::<u32>()).next_multiple_of(64);
    let numbers = (next + state).next_multiple_of(64);
    let slots = numbers + size_of::<u64>() * machine.ports.reads.len();

    let mut values = vec![Value::default(); machine.gates.len()];
    values[0].byte = Some(zero);
    (1..values.len()).for_each(|gate| values[gate].byte = machine.variable(gate));
    for (number, line) in lines.iter().enumerate().rev() {
        if !matches!(line, Line::Gate(gate, _) if values[*gate].readings.is_empty()) {
            line.operands().iter().for_each(|it| values[it.index()].readings.push(number as u32));
        }
    }
    let mut compiler = Compiler {
        code: Assembler::new(slots + 128),
        values,
        holders: [None; 16],
        tested: None,
        next,
        numbers,
        slots: slots..slots,
        free_slots: BinaryHeap::new(),
    };
    let mut end = 0;
    for stretch in lines.split_inclusive(|line| matches!(line, Line::If(_) | Line::End)) {
        end += stretch.len() as u32;
        stretch.iter().for_each(|line| compiler.add(line, end));
    }
    let function = compiler.code.finish()?;
    Some(Program {
        places: (0..zero as u32).map(|variable| 8 * variable).collect(),
        state,
        next,
        memory: function.bytes,
        evaluate: Box::new(move |memory, numbers| function.call(memory, numbers)),
    })
}

#[derive(Clone, Default)]
struct Value {
    register: Option<Register>,
    byte: Option<usize>,
    is_inverted: bool,
    /// The lines that have yet to read it, the last first.
    readings: SmallVec<[u32; 4]>,
}

struct Compiler {
    code: Assembler,
    /// By gate.
    values: Vec<Value>,
    /// The gate that each register holds.
    holders: [Option<usize>; 16],
    /// The gate whose test is still in the flags.
    tested: Option<usize>,
    /// Where the next outputs, the numbers read, and the slots for gates lie.
    next: usize,
    numbers: usize,
    slots: std::ops::Range<usize>,
    /// The lowest have short addresses.
    free_slots: BinaryHeap<Reverse<usize>>,
}

impl Compiler {
    /// Paths part or join just before the line numbered `end`.
    fn add(&mut self, line: &Line, end: u32) {
        match *line {
            Line::Gate(index, _) if self.values[index].readings.is_empty() => return,
            Line::Gate(index, gate) => {
                let (register, is_inverted) = self.gate(gate);
                self.tested.take_if(|_| !matches!(gate, Gate::Mux(_)));
                self.release(line);
                self.holders[usize::from(register)] = Some(index);
                let value = &mut self.values[index];
                (value.register, value.is_inverted) = (Some(register), is_inverted);
                if value.readings[0] >= end {
                    self.store(index);
                }
                return;
            }
            Line::Read(read, ref port) => self.read(read, port),
            Line::Output(output, term) => {
                let register = match self.place(term) {
                    Place::Register(register) if !self.is_inverted(term) => register,
                    _ => self.copy_as(term, false),
                };
                self.code.store_byte(self.next + output, register);
            }
            Line::If(term) => {
                let on = self.test(term);
                self.code.only_if(on);
            }
            Line::End => {
                self.code.end();
                REGISTERS.into_iter().for_each(|register| self.vacate(register));
                self.tested = None;
            }
        }
        self.release(line);
    }

    /// Gives the register that it is left in, and whether it is inverted there.
    fn gate(&mut self, gate: Gate<Origin>) -> (Register, bool) {
        match gate {
            Gate::And([a, b]) if self.is_inverted(a) != self.is_inverted(b) => {
                let (inverted, plain) = if self.is_inverted(a) { (a, b) } else { (b, a) };
                let (to, from) = match self.place(inverted) {
                    Place::Register(from) => {
                        let spare = self.spare(inverted).or(self.spare(plain));
                        (spare.unwrap_or_else(|| self.vacant()), from)
                    }
                    Place::Memory(_) => [self.copy(inverted); 2].into(),
                };
                self.code.and_not(to, from, self.place(plain));
                (to, false)
            }
            Gate::And([a, b]) | Gate::Xor([a, b]) => {
                let (operation, is_inverted) = match gate {
                    Gate::Xor(_) => (Binary::Xor, self.is_inverted(a) != self.is_inverted(b)),
                    _ if self.is_inverted(a) => (Binary::Or, true),
                    _ => (Binary::And, false),
                };
                let (a, b) = if self.is_better_overwritten(a, b) { (a, b) } else { (b, a) };
                let to = self.copy(a);
                self.code.binary(operation, to, self.place(b));
                (to, is_inverted)
            }
            Gate::Mux([condition, a, b]) => {
                let swaps = self.is_better_overwritten(a, b);
                let (then, otherwise) = if swaps { (b, a) } else { (a, b) };
                let (on, is_inverted) = (self.test(condition) != swaps, self.is_inverted(then));
                let to = self.copy_as(otherwise, is_inverted);
                self.code.binary(Binary::MoveIf(on), to, self.place(then));
                (to, is_inverted)
            }
            Gate::False | Gate::Variable(_) => {
                let (read, bit) = Origin::stored(&gate).expect("no other variable has a line");
                let (to, half) = (self.vacant(), 2 * read + usize::from(bit / 32));
                self.code.binary(Binary::Move, to, Place::Memory(self.numbers + 4 * half));
                self.code.shift_down(to, bit % 32);
                (to, false)
            }
        }
    }

    fn read(&mut self, read: usize, Read { base, address }: &Read) {
        let bytes = Vec::from_iter(address.iter().map(|term| self.store(term.index())));
        let inverted = number(address.iter().map(|&term| self.is_inverted(term)));
        REGISTERS[..2].iter().for_each(|&register| self.vacate(register));
        self.code.read(self.numbers + 8 * read, *base, &bytes, inverted as usize);
        self.tested = None;
    }

    /// Gives what the test finds while `term` is true.
    fn test(&mut self, term: Term) -> bool {
        if self.tested.replace(term.index()) != Some(term.index()) {
            self.code.test(self.place(term));
        }
        !self.is_inverted(term)
    }

    fn place(&self, term: Term) -> Place {
        let Value { register, byte, .. } = self.values[term.index()];
        register.map(Place::Register).or(byte.map(Place::Memory)).expect("it has been worked out")
    }

    fn is_inverted(&self, term: Term) -> bool {
        self.values[term.index()].is_inverted != term.is_inverted()
    }

    /// Its register, if this is its last reading.
    fn spare(&self, term: Term) -> Option<Register> {
        let value = &self.values[term.index()];
        value.register.filter(|_| value.readings.len() == 1)
    }

    fn is_better_overwritten(&self, a: Term, b: Term) -> bool {
        self.spare(a).is_some()
            || self.spare(b).is_none() && self.values[a.index()].register.is_none()
    }

    /// A register that has the gate of `term`, and may be overwritten.
    fn copy(&mut self, term: Term) -> Register {
        self.spare(term).unwrap_or_else(|| {
            let to = self.vacant();
            self.code.binary(Binary::Move, to, self.place(term));
            to
        })
    }

    /// The same with `term` itself, or its opposite. It keeps the flags.
    fn copy_as(&mut self, term: Term, is_inverted: bool) -> Register {
        let to = self.copy(term);
        if self.is_inverted(term) != is_inverted {
            self.code.not(to);
        }
        to
    }

    /// It is never that of an operand of this line, which is read the soonest.
    fn vacant(&mut self) -> Register {
        let next_reading = |register: Register| {
            let holder = self.holders[usize::from(register)];
            holder.and_then(|gate| self.values[gate].readings.last().copied()).unwrap_or(u32::MAX)
        };
        let register = REGISTERS.into_iter().min_by_key(|&it| Reverse(next_reading(it)));
        register.inspect(|&register| self.vacate(register)).expect("there are registers")
    }

    fn vacate(&mut self, register: Register) {
        if let Some(gate) = self.holders[usize::from(register)].take() {
            self.store(gate);
            self.values[gate].register = None;
        }
    }

    /// Sees to it that a gate is in memory, and gives its byte.
    fn store(&mut self, gate: usize) -> usize {
        let value = &mut self.values[gate];
        *value.byte.get_or_insert_with(|| {
            let byte = self.free_slots.pop().map_or(self.slots.end, |Reverse(byte)| byte);
            self.slots.end = self.slots.end.max(byte + size_of::<u32>());
            self.code.store(byte, value.register.expect("it is somewhere"));
            byte
        })
    }

    /// Frees the places of the values that `line` was the last to read.
    fn release(&mut self, line: &Line) {
        for term in line.operands() {
            let value = &mut self.values[term.index()];
            value.readings.pop();
            if value.readings.is_empty() {
                value.register.take().inspect(|&it| self.holders[usize::from(it)] = None);
                self.free_slots
                    .extend(value.byte.filter(|it| self.slots.contains(it)).map(Reverse));
            }
        }
    }
}
