//! A byte for each truth table, and one pass over them all.

use itertools::Itertools;
use smallvec::SmallVec;

use super::Program;
use super::cuts::best_cuts;
use crate::engine::fast::machine::Machine;
use crate::logic::{Cone, Term, VARIABLES};

/// Sixteen bits then number every byte, and no index needs a check.
const MEMORY: usize = 1 << 16;

struct Table {
    /// A gate, or past the gates an output.
    owner: usize,
    inputs: SmallVec<[u32; 6]>,
    rows: u64,
    /// If it is a bit of this read, its inputs are the address and its rows say which bit.
    read: Option<usize>,
}

impl Table {
    fn kind(&self) -> (Option<usize>, usize) {
        (self.read, self.inputs.len())
    }
}

/// Tables with equally many inputs, or the bits of a read, whose results lie side by side.
struct Batch {
    first: u16,
    width: usize,
    /// The base of a read, and the bits of its address that are inverted.
    read: Option<(usize, usize)>,
    rows: Vec<u64>,
    inputs: Vec<u16>,
}

/// `None` if the machine is too large.
pub fn sweep(machine: &Machine) -> Option<Program> {
    let (gates, outputs) = (machine.gates.len(), machine.outputs.len());
    if machine.variable_count() + outputs + gates / 8 > MEMORY {
        return None;
    }
    let mut tables = cover(machine);
    let memory = machine.variable_count() + tables.len();
    if memory > MEMORY {
        return None;
    }
    let mut levels = vec![0; gates];
    for table in tables.iter().rev().filter(|table| table.owner < gates) {
        levels[table.owner] =
            1 + table.inputs.iter().map(|&it| levels[it as usize]).max().unwrap_or(0);
    }
    tables.sort_by_key(|it| (levels.get(it.owner).copied().unwrap_or(u32::MAX), it.kind()));

    let next = memory - outputs;
    let (mut bytes, mut places) =
        (vec![0; gates], Vec::from_iter((0..machine.variable_count() as u32).map(|it| 8 * it)));
    for (byte, table) in (machine.variable_count()..).zip(&tables) {
        match table.owner.checked_sub(gates) {
            Some(output) => places[output] = 8 * (byte - next) as u32,
            None => bytes[table.owner] = byte as u16,
        }
    }
    let byte = |&gate: &u32| {
        machine.variable(gate as usize).map_or(bytes[gate as usize], |it| (places[it] / 8) as u16)
    };
    let mut first = machine.variable_count();
    let batches = tables.chunk_by(|a, b| a.kind() == b.kind()).map(|tables| {
        first += tables.len();
        let read = tables[0].read.map(|read| &machine.ports.reads[read]);
        Batch {
            read: read.map(|read| (read.base, read.inverted_bits())),
            first: (first - tables.len()) as u16,
            width: tables[0].inputs.len(),
            rows: tables.iter().map(|table| table.rows).collect(),
            inputs: tables.iter().flat_map(|table| table.inputs.iter().rev().map(byte)).collect(),
        }
    });
    let batches = batches.collect_vec();
    let evaluate =
        Box::new(move |memory: &mut [u8], numbers: &[u64]| evaluate(&batches, memory, numbers));
    Some(Program { places, state: outputs, next, memory: MEMORY, evaluate })
}

/// Each table comes before those that it reads.
fn cover(machine: &Machine) -> Vec<Table> {
    let ((cuts, readers), gates) = (best_cuts(machine), machine.gates.len());
    let (mut tables, mut needed) = (Vec::new(), vec![false; gates]);
    for owner in (0..gates + machine.outputs.len()).rev() {
        let (term, own) = match owner.checked_sub(gates).map(|output| machine.outputs[output]) {
            Some(term) => (term, readers[term.index()] == 1),
            None if needed[owner] && machine.variable(owner).is_none() => {
                (Term::of_gate(owner), true)
            }
            None => continue,
        };
        let table = match machine.gates.get(owner).and_then(|gate| machine.stored(gate)) {
            Some((read, bit)) => {
                let inputs = machine.ports.reads[read].address.iter().map(|it| it.index() as u32);
                Table { owner, inputs: inputs.collect(), rows: bit as u64, read: Some(read) }
            }
            None => {
                let mut cone = Cone::new(&machine.gates, &[term]);
                let is_inner = |it: &&u32| own && !cuts[term.index()].contains(it);
                while let Some(&gate) = cone.leaves.iter().find(is_inner) {
                    cone.open(gate);
                }
                let [rows] = cone.tables([term], VARIABLES);
                Table { owner, inputs: cone.leaves.into_iter().collect(), rows, read: None }
            }
        };
        table.inputs.iter().for_each(|&input| needed[input as usize] = true);
        tables.push(table);
    }
    tables
}

#[multiversion::multiversion(targets("x86_64+bmi2"))]
fn evaluate(batches: &[Batch], memory: &mut [u8], numbers: &[u64]) {
    let memory: &mut [u8; MEMORY] = memory.try_into().expect("the program asked for so much");
    for batch in batches {
        if let Some((base, inverted)) = batch.read {
            let address = row(&batch.inputs[..batch.width], memory) as usize;
            let (number, bits) = (numbers[base + (address ^ inverted)], &batch.rows);
            let bytes = memory[batch.first.into()..].iter_mut().zip(bits);
            bytes.for_each(|(byte, bit)| *byte = (number >> bit) as u8 & 1);
            continue;
        }
        match batch.width {
            0 => (batch.first..)
                .zip(&batch.rows)
                .for_each(|(at, rows)| memory[usize::from(at)] = *rows as u8 & 1),
            1 => look_up::<1>(batch, memory),
            2 => look_up::<2>(batch, memory),
            3 => look_up::<3>(batch, memory),
            4 => look_up::<4>(batch, memory),
            5 => look_up::<5>(batch, memory),
            _ => look_up::<6>(batch, memory),
        }
    }
}

#[inline(always)]
fn look_up<const WIDTH: usize>(batch: &Batch, memory: &mut [u8; MEMORY]) {
    let mut at = batch.first;
    for (inputs, rows) in batch.inputs.as_chunks::<WIDTH>().0.iter().zip(&batch.rows) {
        memory[usize::from(at)] = rows.wrapping_shr(row(inputs, memory)) as u8 & 1;
        at = at.wrapping_add(1);
    }
}

#[inline(always)]
fn row(inputs: &[u16], memory: &[u8; MEMORY]) -> u32 {
    inputs.iter().fold(0, |row, &input| 2 * row + u32::from(memory[usize::from(input)]))
}
