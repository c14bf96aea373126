//! The 8-bit computer against a plain model of its instructions.

use std::collections::BTreeSet;
use std::fs;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256StarStar;

use crate::{pass, root};

const COMPUTER: &str = "examples/computer/computer.relay";
const TICKS_A_STEP: u32 = 6;

/// By opcode, with `R` for the register and `X` for the operand. Two opcodes have no meaning.
#[rustfmt::skip]
const FORMS: [&str; 32] = [
    "halt", "mov R, X", "load R, [X]", "store R, [X]", "in R", "show X", "push X", "pop R",
    "add R, X", "sub R, X", "and R, X", "or R, X", "xor R, X", "not R", "shl R", "shr R",
    "mul R, X", "cmp R, X", "call X", "ret", "bank X", "draw R, X", "", "",
    "jmp X", "jz X", "jc X", "jn X", "nop", "jnz X", "jnc X", "jnn X",
];

#[derive(Default)]
struct Model {
    memory: Vec<u8>,
    registers: [u8; 4],
    pc: u8,
    sp: u8,
    bank: u8,
    zero: bool,
    carry: bool,
    negative: bool,
    switches: u8,
    display: u8,
    dots: [u8; 8],
}

impl Model {
    /// Runs one instruction, and gives its name and the steps that it takes.
    fn step(&mut self) -> (&'static str, u32) {
        let (first, second) = (self.fetch(), self.fetch());
        let name = FORMS[usize::from(first >> 3)].split(' ').next().unwrap();
        let r = usize::from(first & 3);
        let x = if first & 4 == 0 { second } else { self.registers[usize::from(second & 3)] };
        let (value, address) = (self.registers[r], 256 * usize::from(self.bank) + usize::from(x));
        match name {
            "mov" => self.registers[r] = x,
            "load" => self.registers[r] = self.memory[address],
            "store" => self.memory[address] = value,
            "in" => self.registers[r] = self.switches,
            "show" => self.display = x,
            "push" => self.push(x),
            "pop" => self.registers[r] = self.pop(),
            "add" => self.registers[r] = self.flag(value.overflowing_add(x)),
            "sub" => self.registers[r] = self.flag(value.overflowing_sub(x)),
            "and" => self.registers[r] = self.flag((value & x, false)),
            "or" => self.registers[r] = self.flag((value | x, false)),
            "xor" => self.registers[r] = self.flag((value ^ x, false)),
            "not" => self.registers[r] = self.flag((!value, false)),
            "shl" => self.registers[r] = self.flag((value << 1, value >= 128)),
            "shr" => self.registers[r] = self.flag((value >> 1, value % 2 == 1)),
            "mul" => self.registers[r] = self.flag(value.overflowing_mul(x)),
            "cmp" => _ = self.flag(value.overflowing_sub(x)),
            "call" => {
                self.push(self.pc);
                self.pc = x;
            }
            "ret" => self.pc = self.pop(),
            "bank" => self.bank = x % 4,
            "draw" => self.dots[usize::from(x % 8)] = value,
            "jmp" => self.pc = x,
            "jz" if self.zero => self.pc = x,
            "jc" if self.carry => self.pc = x,
            "jn" if self.negative => self.pc = x,
            "jnz" if !self.zero => self.pc = x,
            "jnc" if !self.carry => self.pc = x,
            "jnn" if !self.negative => self.pc = x,
            _ => {}
        }
        let steps = match name {
            "mul" | "call" | "" => 6,
            "add" | "sub" | "and" | "or" | "xor" | "not" | "shl" | "shr" | "cmp" | "push" => 5,
            _ => 4,
        };
        (name, steps)
    }

    fn fetch(&mut self) -> u8 {
        let byte = self.memory[usize::from(self.pc)];
        self.pc = self.pc.wrapping_add(1);
        byte
    }

    fn push(&mut self, byte: u8) {
        self.sp = self.sp.wrapping_sub(1);
        self.memory[usize::from(self.sp)] = byte;
    }

    fn pop(&mut self) -> u8 {
        let byte = self.memory[usize::from(self.sp)];
        self.sp = self.sp.wrapping_add(1);
        byte
    }

    fn flag(&mut self, (result, carry): (u8, bool)) -> u8 {
        (self.zero, self.carry, self.negative) = (result == 0, carry, result >= 128);
        result
    }

    fn expectation(&self) -> String {
        let Self { registers, pc, sp, bank, zero, carry, negative, display, dots, .. } = self;
        format!(
            "expect registers.q == {registers:?}, pc.q == {pc}, sp.q == {sp}, data_bank.q == {bank}, \
             flags.q == [{zero}, {carry}, {negative}], display.q == {display}, dots == {dots:?};\n"
        )
    }
}

/// Every byte is random, so these programs also jump into operands and write over themselves.
#[test]
fn random_programs_agree_with_the_model_after_every_instruction() {
    let mut executed = BTreeSet::new();
    let program = |seed| {
        let mut random = Xoshiro256StarStar::seed_from_u64(seed);
        let memory: Vec<u8> = (0..1024).map(|_| random.random()).collect();
        let switches = random.random();
        // A write reaches its cell two ticks after the beat.
        let mut test =
            format!("preset memory.cells = {memory:?};\nset switches = {switches};\ntick 2;\n");
        let mut model = Model { memory, switches, ..Model::default() };
        for _ in 0..60 {
            let (name, steps) = model.step();
            executed.insert(name);
            test += &format!("tick {}; // {name}\n{}", steps * TICKS_A_STEP, model.expectation());
            test += &format!("expect halted == {};\n", name == "halt");
            if name == "halt" {
                break;
            }
        }
        test + &format!("expect memory.cells == {:?};\n", model.memory)
    };
    pass(COMPUTER, "Main", (0..40).map(program));
    assert_eq!(executed.len(), 31, "some instruction never ran: {executed:?}");
}

#[test]
fn the_rules_assemble_every_instruction() {
    let mut assembly = fs::read_to_string(root().join("examples/computer/rules.asm")).unwrap();
    let mut bytes = Vec::new();
    for (opcode, form) in FORMS.iter().enumerate().filter(|(_, form)| !form.is_empty()) {
        for (operand, mode, x) in [("200", 0, 200), ("-1", 0, 255), ("b", 4, 1)] {
            assembly += &format!("{}\n", form.replace('R', "d").replace('X', operand));
            let r = if form.contains('R') { 3 } else { 0 };
            let (mode, x) = if form.contains('X') { (mode, x) } else { (0, 0) };
            bytes.extend([opcode << 3 | mode | r, x]);
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("all.asm");
    fs::write(&path, assembly).unwrap();
    pass(COMPUTER, "Main", [format!("tick;\nexpect load({path:?}) == {bytes:?};\n")]);
}
