//! A list of gates as machine code: a gate is an instruction or two, and a guard is a branch.
//!
//! A value is the lowest bit of a register or of a place in memory, and the other bits are rubbish.
//! It may be held inverted, which its readers allow for, so most inverters cost nothing. A gate that
//! was passed over leaves rubbish too, which reaches no output just as a stale value does not.
//!
//! A value that is read past the next branch or join is stored as soon as it is made, and no
//! register is counted on after a join. So all paths agree on where each value is.

use super::x86::REGISTERS;
use super::{
    Allocator, Binary, Function, Layout, Line, Operand, Operands, Place, Register, Ternary, Value,
    Width,
};
use crate::engine::fast::machine::Origin;
use crate::engine::fast::method::number;
use crate::engine::fast::store::Read;
use crate::logic::{Gate, Term};

pub fn can_assemble() -> bool {
    Width::Half.is_supported()
}

pub fn assemble(
    lines: &[Line],
    operands: &Operands,
    Layout { numbers, slots }: Layout,
) -> Option<Function> {
    let values = operands.0.iter().map(|&Operand { byte, lanes }| Value {
        memory: byte.map(if lanes == 1 { Place::Byte } else { Place::Memory }),
        ..Value::default()
    });
    let mut values = Vec::from_iter(values);
    for (number, line) in lines.iter().enumerate().rev() {
        if !matches!(line, Line::Gate(gate, _) if values[*gate].readings.is_empty()) {
            line.operands().iter().for_each(|it| values[it.index()].readings.push(number as u32));
        }
    }
    let mut compiler = Compiler {
        inverted: vec![false; values.len()],
        allocator: Allocator::new(Width::Half, values, slots),
        tested: None,
        operands,
        numbers,
    };
    let mut end = 0;
    for stretch in lines.split_inclusive(|line| matches!(line, Line::If(_) | Line::End)) {
        end += stretch.len() as u32;
        stretch.iter().for_each(|line| compiler.add(line, end));
    }
    compiler.allocator.code.finish()
}

struct Compiler<'a> {
    /// Its values are the gates.
    allocator: Allocator,
    /// Whether each gate is held inverted.
    inverted: Vec<bool>,
    /// The gate whose test is still in the flags.
    tested: Option<usize>,
    operands: &'a Operands,
    /// Where the numbers read lie.
    numbers: usize,
}

impl Compiler<'_> {
    /// Paths part or join just before the line numbered `end`.
    fn add(&mut self, line: &Line, end: u32) {
        match *line {
            Line::Gate(index, _) if self.allocator.values[index].readings.is_empty() => return,
            Line::Gate(index, gate) => {
                let (register, is_inverted) = self.gate(gate);
                self.tested.take_if(|_| !matches!(gate, Gate::Mux(_)));
                self.release(line);
                self.allocator.hold(index, register);
                self.inverted[index] = is_inverted;
                if self.allocator.values[index].readings[0] >= end {
                    self.allocator.store(index);
                }
                return;
            }
            Line::Read(read, ref port) => self.read(read, port),
            Line::Output(byte, term) => {
                let register = match self.place(term) {
                    Place::Register(register) if !self.is_inverted(term) => register,
                    _ => self.copy_as(term, false),
                };
                match self.operands.lanes(term) == 1 {
                    true => self.allocator.code.store_byte(byte, register),
                    false => self.allocator.code.store(byte, register),
                }
            }
            Line::Number(byte, number) => self.allocator.code.store_number(byte, number),
            Line::If(term) => {
                let on = self.test(term);
                self.allocator.code.only_if(on);
            }
            Line::End => {
                self.allocator.code.end();
                self.allocator.vacate_all();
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
                self.fetch(plain);
                let (to, from) = self.allocator.result_and_first(inverted.index(), plain.index());
                self.allocator.code.ternary(Ternary::AndNot, to, from, self.place(plain));
                (to, false)
            }
            Gate::And([a, b]) | Gate::Xor([a, b]) => {
                let (operation, is_inverted) = match gate {
                    Gate::Xor(_) => (Binary::Xor, self.is_inverted(a) != self.is_inverted(b)),
                    _ if self.is_inverted(a) => (Binary::Or, true),
                    _ => (Binary::And, false),
                };
                let (a, b) = if self.allocator.is_better_overwritten(a.index(), b.index()) {
                    (a, b)
                } else {
                    (b, a)
                };
                let to = self.allocator.copy(a.index());
                self.allocator.code.binary(operation, to, self.place(b));
                (to, is_inverted)
            }
            Gate::Mux([condition, a, b]) => {
                let swaps = self.allocator.is_better_overwritten(a.index(), b.index());
                let (then, otherwise) = if swaps { (b, a) } else { (a, b) };
                let (on, is_inverted) = (self.test(condition) != swaps, self.is_inverted(then));
                self.fetch(then);
                let to = self.copy_as(otherwise, is_inverted);
                self.allocator.code.binary(Binary::MoveIf(on), to, self.place(then));
                (to, is_inverted)
            }
            Gate::False | Gate::Variable(_) => {
                let (read, bit) = Origin::stored(&gate).expect("no other variable has a line");
                let (to, half) = (self.allocator.vacant(), 2 * read + usize::from(bit / 32));
                self.allocator.code.binary(
                    Binary::Move,
                    to,
                    Place::Memory(self.numbers + 4 * half),
                );
                self.allocator.code.shift_down(to, bit % 32);
                (to, false)
            }
        }
    }

    fn read(&mut self, read: usize, Read { base, address }: &Read) {
        let bits = Vec::from_iter(address.iter().map(|term| self.allocator.store(term.index())));
        let inverted = number(address.iter().map(|&term| self.is_inverted(term)));
        REGISTERS[..2].iter().for_each(|&register| self.allocator.vacate(register));
        self.allocator.code.read(self.numbers + 8 * read, *base, &bits, inverted as usize);
        self.tested = None;
    }

    /// Gives what the test finds while `term` is true.
    fn test(&mut self, term: Term) -> bool {
        if self.tested.replace(term.index()) != Some(term.index()) {
            self.allocator.code.test(self.place(term));
        }
        !self.is_inverted(term)
    }

    /// Brings a single byte into a register, for an instruction that cannot read one. It keeps the flags.
    fn fetch(&mut self, term: Term) {
        if let Place::Byte(_) = self.place(term) {
            let register = self.allocator.copy(term.index());
            self.allocator.hold(term.index(), register);
        }
    }

    fn place(&self, term: Term) -> Place {
        self.allocator.place(term.index())
    }

    fn is_inverted(&self, term: Term) -> bool {
        self.inverted[term.index()] != term.is_inverted()
    }

    /// A register that may be overwritten, with `term` or its opposite. It keeps the flags.
    fn copy_as(&mut self, term: Term, is_inverted: bool) -> Register {
        let to = self.allocator.copy(term.index());
        if self.is_inverted(term) != is_inverted {
            self.allocator.code.not(to);
        }
        to
    }

    fn release(&mut self, line: &Line) {
        line.operands().iter().for_each(|term| self.allocator.release(term.index()));
    }
}
