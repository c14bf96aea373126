//! A program as x86-64 machine code, with a function for each block that does what `pass` does.
//!
//! A window of one word is worked out in the ordinary registers, and one of four with AVX2.
//! `listing` gives the instructions, and here they get their registers.

mod listing;

use super::program::Program;
use crate::engine::fast::native::{Allocator, Binary, Function, Place, Register, Ternary, Width};
use listing::{Line, Listing};

/// A value in memory is loaded if it is read again within so many lines, which makes shorter code.
const SOON: u32 = 12;

/// `None` if the processor or the system cannot run it.
pub fn compile(program: &Program, words: usize) -> Option<Function> {
    let width = [Width::Word, Width::Vector].into_iter().find(|it| it.bytes() == 8 * words);
    let width = width.filter(|width| width.is_supported())?;
    let Listing { lines, mut values, .. } = Listing::new(program, words);
    for (number, line) in lines.iter().enumerate().rev() {
        if !matches!(line, Line::Value(value, ..) if values[*value].readings.is_empty()) {
            line.operands().for_each(|value| values[value].readings.push(number as u32));
        }
    }
    let mut allocator = Allocator::new(width, values, program.size * width.bytes());
    for (number, line) in lines.iter().enumerate() {
        add(&mut allocator, line, number as u32);
    }
    allocator.code.finish()
}

fn add(allocator: &mut Allocator, line: &Line, number: u32) {
    if matches!(line, Line::Value(value, ..) if allocator.values[*value].readings.is_empty()) {
        return;
    }
    for operand in line.operands() {
        let value = &allocator.values[operand];
        let is_read_soon = value.readings.iter().nth_back(1).is_some_and(|&it| it <= number + SOON);
        if value.register.is_none() && (is_read_soon || matches!(line, Line::Store(..))) {
            let register = allocator.copy(operand);
            allocator.hold(operand, register);
        }
    }
    let made = match *line {
        Line::Value(value, operation, a, b) => Some((value, work_out(allocator, operation, a, b))),
        Line::Store(byte, value) => {
            let value = &mut allocator.values[value];
            allocator.code.store(byte, value.register.expect("it was loaded"));
            value.memory.get_or_insert(Place::Memory(byte));
            None
        }
        Line::NextBlock => {
            allocator.vacate_all();
            return allocator.code.next_entry();
        }
    };
    line.operands().for_each(|value| allocator.release(value));
    made.inspect(|&(value, register)| allocator.hold(value, register));
}

/// Gives the register that has the result.
fn work_out(allocator: &mut Allocator, operation: Ternary, a: usize, b: usize) -> Register {
    let binary = match operation {
        Ternary::And => Some(Binary::And),
        Ternary::Or => Some(Binary::Or),
        Ternary::Xor => Some(Binary::Xor),
        Ternary::Add => Some(Binary::Add),
        _ => None,
    };
    if let Some(binary) = binary.filter(|_| allocator.code.width == Width::Word) {
        let (a, b) = if allocator.is_better_overwritten(a, b) { (a, b) } else { (b, a) };
        let to = allocator.copy(a);
        allocator.code.binary(binary, to, allocator.place(b));
        return to;
    }
    // Only the second operand may be in memory.
    let swaps = binary.is_some() && allocator.values[a].register.is_none();
    let (a, b) = if swaps { (b, a) } else { (a, b) };
    let (to, first) = allocator.result_and_first(a, b);
    allocator.code.ternary(operation, to, first, allocator.place(b));
    to
}
