//! Sweep: levelized compiled simulation, with a byte for each truth table (LUT) and one pass over
//! all those that can matter.
//!
//! `cuts` and `tables` cover the gates with tables, `guards` finds when each can matter, and `order`
//! sorts them into nested blocks behind tests of those guards. `native` makes machine code of such
//! blocks where it can. Otherwise they get their bytes here, and are interpreted.
//!
//! Each table comes after those that it reads or is guarded by. One that is passed over is either
//! an inner table that no output depends on in this step, or an output that holds, whose next value
//! is still there from before. It assumes that the machine has no tangles.

mod cuts;
mod guards;
mod native;
mod order;
mod tables;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use itertools::Itertools;

use super::Program;
use crate::engine::fast::aligned::LINE;
use crate::engine::fast::machine::Machine;
use order::Block;
use tables::Table;

/// Sixteen bits then number every byte, and no index needs a check.
const MEMORY: usize = 1 << 16;
/// This byte is never written, and pads a table's inputs.
const ZERO: u16 = u16::MAX;

enum Step {
    Batch(Box<Batch>),
    If { byte: u16, value: u8, then: Box<[Step]> },
}

/// Tables with equally many inputs, or the bits of a read, whose results lie side by side.
struct Batch {
    first: u16,
    width: usize,
    /// The base of a read, and the bits of its address that are inverted.
    read: Option<(usize, usize)>,
    /// Each table, or for a read which bit each result is.
    rows: Vec<u64>,
    /// The bytes that each table reads, its highest variable first.
    inputs: Vec<u16>,
}

/// `None` if the machine is too large.
pub fn sweep(machine: &Machine) -> Option<Program> {
    if machine.variable_count() + machine.outputs.len() + machine.gates.len() / 8 >= MEMORY {
        return None;
    }
    native::compile(machine).or_else(|| interpreted(machine))
}

fn interpreted(machine: &Machine) -> Option<Program> {
    let (gates, outputs) = (machine.gates.len(), machine.outputs.len());
    let tables = tables::tables(machine);
    let inner = machine.variable_count() + tables.len() - outputs;
    let [state, next] = [outputs, inner].map(|bytes| bytes.next_multiple_of(LINE));
    if next + state >= MEMORY {
        return None;
    }
    let blocks = order::blocks(&tables, gates);
    let mut layout = Layout { machine, bytes: vec![0; gates + outputs], next };
    let mut free = [machine.variable_count(), next];
    layout.allot(&blocks, &mut free);
    debug_assert_eq!(free, [inner, next + outputs], "each table is placed once");
    let places = (0..machine.variable_count()).map(|it| 8 * u32::from(layout.variable(it)));
    let steps = Arc::<[Step]>::from(layout.steps(&blocks));
    let evaluate = Box::new(move |memory: &mut [u8], numbers: &[u64]| {
        evaluate(&steps, memory.try_into().expect("the program asked for so much"), numbers)
    });
    Some(Program { places: places.collect(), state, next: Some(next), memory: MEMORY, evaluate })
}

/// The memory holds the variables, the inner tables, and from `next` on those of the outputs.
struct Layout<'a> {
    machine: &'a Machine,
    /// By a table's owner.
    bytes: Vec<u16>,
    next: usize,
}

impl Layout<'_> {
    /// `free` has the next byte for an inner table, and for an output.
    fn allot(&mut self, blocks: &[Block], free: &mut [usize; 2]) {
        for block in blocks {
            match block {
                Block::Guarded(_, inner) => self.allot(inner, free),
                Block::Batch { tables, .. } => tables.iter().for_each(|table| {
                    let free = &mut free[usize::from(table.owner >= self.machine.gates.len())];
                    self.bytes[table.owner] = std::mem::replace(free, *free + 1) as u16;
                }),
            }
        }
    }

    /// The outputs lie in the order of their next values, so that one copy ends a step.
    fn variable(&self, variable: usize) -> u16 {
        let output = self.bytes.get(self.machine.gates.len() + variable);
        output.map_or(variable, |&byte| usize::from(byte) - self.next) as u16
    }

    fn gate(&self, gate: usize) -> u16 {
        self.machine.variable(gate).map_or(self.bytes[gate], |it| self.variable(it))
    }

    fn steps(&self, blocks: &[Block]) -> Box<[Step]> {
        let steps = blocks.iter().map(|block| match block {
            Block::Batch { tables, width } => Step::Batch(self.batch(tables, 1.max(*width)).into()),
            Block::Guarded(term, inner) => Step::If {
                byte: self.gate(term.index()),
                value: u8::from(!term.is_inverted()),
                then: self.steps(inner),
            },
        });
        steps.collect()
    }

    fn batch(&self, tables: &[&Table], width: usize) -> Batch {
        let inputs = tables.iter().flat_map(|table| {
            let bytes = table.inputs.iter().map(|&gate| self.gate(gate as usize));
            bytes.pad_using(width, |_| ZERO).rev()
        });
        let read = tables[0].read.map(|read| &self.machine.ports.reads[read]);
        Batch {
            first: self.bytes[tables[0].owner],
            width,
            read: read.map(|read| (read.base, read.inverted_bits())),
            rows: tables.iter().map(|table| table.rows).collect(),
            inputs: inputs.collect(),
        }
    }
}

#[multiversion::multiversion(targets("x86_64+bmi2"))]
fn evaluate(steps: &[Step], memory: &mut [u8; MEMORY], numbers: &[u64]) {
    for step in steps {
        match step {
            Step::Batch(batch) => batch.run(memory, numbers),
            Step::If { byte, value, then } if memory[usize::from(*byte)] == *value => {
                evaluate(then, memory, numbers);
            }
            Step::If { .. } => {}
        }
    }
}

impl Batch {
    #[inline(always)]
    fn run(&self, memory: &mut [u8; MEMORY], numbers: &[u64]) {
        if let Some((base, inverted)) = self.read {
            let address = row(&self.inputs[..self.width], memory) as usize;
            let number = numbers[base + (address ^ inverted)];
            let bytes = memory[self.first.into()..].iter_mut().zip(&self.rows);
            return bytes.for_each(|(byte, bit)| *byte = (number >> bit) as u8 & 1);
        }
        match self.width {
            1 => self.look_up::<1>(memory),
            2 => self.look_up::<2>(memory),
            3 => self.look_up::<3>(memory),
            4 => self.look_up::<4>(memory),
            5 => self.look_up::<5>(memory),
            _ => self.look_up::<6>(memory),
        }
    }

    #[inline(always)]
    fn look_up<const WIDTH: usize>(&self, memory: &mut [u8; MEMORY]) {
        let mut at = self.first;
        for (inputs, rows) in self.inputs.as_chunks::<WIDTH>().0.iter().zip(&self.rows) {
            memory[usize::from(at)] = rows.wrapping_shr(row(inputs, memory)) as u8 & 1;
            at = at.wrapping_add(1);
        }
    }
}

#[inline(always)]
fn row(inputs: &[u16], memory: &[u8; MEMORY]) -> u32 {
    inputs.iter().fold(0, |row, &input| 2 * row + u32::from(memory[usize::from(input)]))
}
