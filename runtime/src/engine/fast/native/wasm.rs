//! A list of gates as a WebAssembly module, which the browser turns into machine code.
//!
//! Each gate is a local that holds 0 or 1 in each lane, as each byte of the memory does, and a guard is an `if`. A
//! gate may be held inverted, which its readers allow for. One that was passed over is 0, which reaches
//! no output just as a stale value does not.

use wasm_encoder::{
    BlockType, CodeSection, ExportKind, ExportSection, Function, FunctionSection, ImportSection,
    InstructionSink, MemArg, MemoryType, Module, TypeSection, ValType,
};

use super::{LANES, Layout, Line, Operands};
use crate::engine::fast::machine::Origin;
use crate::engine::fast::store::Read;
use crate::logic::{Gate, Term};

/// Browsers refuse a function with more than 50,000.
const MOST_LOCALS: usize = 49_000;
/// The parameters, which are followed by the number of each read, and then by the gates.
const MEMORY: u32 = 0;
const NUMBERS: u32 = 1;
const FIRST_READ: u32 = 2;

type Entry = extern "C" fn(*mut u8, *const u64);

#[expect(unsafe_code, reason = "it makes a sweep and a trace several times as fast")]
#[link(wasm_import_module = "relayc")]
unsafe extern "C" {
    /// Gives the module this program's memory, and puts its export `run` in this program's table.
    safe fn link(module: *const u8, length: usize) -> Option<Entry>;
    safe fn unlink(entry: Entry);
}

pub struct Routine {
    entry: Entry,
    /// How many bytes and numbers the code may touch. They are counted as it is assembled.
    pub bytes: usize,
    numbers: usize,
}

impl Routine {
    pub fn call(&self, _entry: usize, memory: &mut [u8], numbers: &[u64]) {
        assert!(memory.len() >= self.bytes && numbers.len() >= self.numbers);
        (self.entry)(memory.as_mut_ptr(), numbers.as_ptr());
    }
}

impl Drop for Routine {
    fn drop(&mut self) {
        unlink(self.entry);
    }
}

pub fn can_assemble() -> bool {
    true
}

pub fn assemble(lines: &[Line], operands: &Operands, _: Layout) -> Option<Routine> {
    let reads = lines.iter().map(|line| if let Line::Read(read, _) = line { read + 1 } else { 0 });
    let reads = reads.max().unwrap_or(0);
    let gates = lines.iter().filter(|line| matches!(line, Line::Gate(..))).count();
    if reads + gates > MOST_LOCALS {
        return None;
    }
    let mut function = Function::new([(reads as u32, ValType::I64), (gates as u32, ValType::I32)]);
    let mut compiler = Compiler {
        code: function.instructions(),
        values: operands.0.iter().map(|it| Value::Byte(it.byte.unwrap_or(0))).collect(),
        operands,
        free: FIRST_READ + reads as u32,
        bytes: 0,
        numbers: 0,
    };
    lines.iter().for_each(|line| compiler.add(line));
    compiler.code.end();
    let Compiler { bytes, numbers, .. } = compiler;
    let module = module(&function);
    Some(Routine { entry: link(module.as_ptr(), module.len())?, bytes, numbers })
}

#[derive(Clone, Copy)]
enum Value {
    Byte(usize),
    Local { index: u32, is_inverted: bool },
}

struct Compiler<'a> {
    code: InstructionSink<'a>,
    /// Of each gate.
    values: Vec<Value>,
    operands: &'a Operands,
    /// The next local.
    free: u32,
    bytes: usize,
    numbers: usize,
}

impl<'a> Compiler<'a> {
    fn add(&mut self, line: &Line) {
        match *line {
            Line::Gate(gate, formula) => {
                let is_inverted = self.gate(formula);
                self.code.local_set(self.free);
                self.values[gate] = Value::Local { index: self.free, is_inverted };
                self.free += 1;
            }
            Line::Read(read, ref port) => self.read(read, port),
            Line::Output(byte, term) => {
                let (place, is_wide) = (self.place(byte, LANES), self.is_wide(term));
                self.code.local_get(MEMORY);
                let code = self.push(&[term]);
                _ = if is_wide { code.i32_store(place) } else { code.i32_store8(place) };
            }
            Line::Number(byte, number) => {
                let place = self.place(byte, size_of::<u32>());
                self.code.local_get(MEMORY).i32_const(number as i32).i32_store(place);
            }
            Line::If(term) => _ = self.push(&[term]).if_(BlockType::Empty),
            Line::End => _ = self.code.end(),
        }
    }

    /// Leaves it on the stack, and gives whether it is inverted there.
    fn gate(&mut self, gate: Gate<Origin>) -> bool {
        match gate {
            Gate::And([a, b]) if self.is_inverted(a) && self.is_inverted(b) => {
                self.push(&[!a, !b]).i32_or();
                true
            }
            Gate::And([a, b]) => {
                self.push(&[a, b]).i32_and();
                false
            }
            Gate::Xor([a, b]) => {
                self.push(&[self.as_held(a), self.as_held(b)]).i32_xor();
                self.is_inverted(a) != self.is_inverted(b)
            }
            Gate::Mux([condition, a, b]) => {
                let (a, b) = if self.is_inverted(condition) { (b, a) } else { (a, b) };
                let (is_inverted, condition) = (self.is_inverted(a), self.as_held(condition));
                self.push(&[self.as_held(a), b.inverted_if(is_inverted), condition]).select();
                is_inverted
            }
            Gate::False | Gate::Variable(_) => {
                let (read, bit) = Origin::stored(&gate).expect("no other variable has a line");
                self.code.local_get(FIRST_READ + read as u32).i64_const(bit.into()).i64_shr_u();
                self.code.i32_wrap_i64().i32_const(1).i32_and();
                false
            }
        }
    }

    fn read(&mut self, read: usize, Read { base, address }: &Read) {
        const NUMBER: u32 = size_of::<u64>().ilog2();
        self.code.local_get(NUMBERS);
        for (shift, &term) in (NUMBER as i32..).zip(address) {
            self.push(&[term]).i32_const(shift).i32_shl().i32_add();
        }
        let place = at((*base as u64) << NUMBER);
        self.code.i64_load(place).local_set(FIRST_READ + read as u32);
        self.numbers = self.numbers.max(base + (1 << address.len()));
    }

    fn is_wide(&self, term: Term) -> bool {
        self.operands.lanes(term) == LANES
    }

    fn is_inverted(&self, term: Term) -> bool {
        let value = self.values[term.index()];
        matches!(value, Value::Local { is_inverted: true, .. }) != term.is_inverted()
    }

    /// `term` or its opposite, whichever needs no inverter.
    fn as_held(&self, term: Term) -> Term {
        term.inverted_if(self.is_inverted(term))
    }

    fn push(&mut self, terms: &[Term]) -> &mut InstructionSink<'a> {
        for &term in terms {
            let is_wide = self.is_wide(term);
            match self.values[term.index()] {
                Value::Local { index, .. } => self.code.local_get(index),
                Value::Byte(byte) => {
                    let place = self.place(byte, LANES);
                    let code = self.code.local_get(MEMORY);
                    if is_wide { code.i32_load(place) } else { code.i32_load8_u(place) }
                }
            };
            if self.is_inverted(term) {
                self.code
                    .i32_const(if is_wide { i32::from_le_bytes([1; LANES]) } else { 1 })
                    .i32_xor();
            }
        }
        &mut self.code
    }

    fn place(&mut self, byte: usize, length: usize) -> MemArg {
        self.bytes = self.bytes.max(byte + length);
        at(byte as u64)
    }
}

fn at(offset: u64) -> MemArg {
    MemArg { offset, align: 0, target: Default::default(), ordering: None }
}

fn module(function: &Function) -> Vec<u8> {
    let mut types = TypeSection::new();
    types.ty().function([ValType::I32; 2], []);
    let (maximum, page_size_log2) = (None, None);
    let memory = MemoryType { minimum: 0, maximum, memory64: false, shared: false, page_size_log2 };
    let mut module = Module::new();
    module
        .section(&types)
        .section(ImportSection::new().import("relayc", "memory", memory))
        .section(FunctionSection::new().function(0))
        .section(ExportSection::new().export("run", ExportKind::Func, 0))
        .section(CodeSection::new().function(function));
    module.finish()
}
