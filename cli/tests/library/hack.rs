//! The Hack computer against the course's own tables, and against a plain model.

use std::collections::BTreeMap;
use std::fs;

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256StarStar;

use crate::{pass, root};

const SCREEN: u16 = 16_384;
const KEYBOARD: u16 = 24_576;

/// Turns one of the course's `.cmp` tables into the body of a test. The steps in `edge` follow each
/// row whose time has a `+`.
fn table(name: &str, columns: &[Column], edge: &str) -> String {
    let path = root().join("../shared/outside/nand2tetris").join(name);
    let text = fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path:?}: {error}"));
    let row = |line: &str| {
        let cells = line.split('|').map(str::trim).filter(|cell| !cell.is_empty());
        let (mut sets, mut checks, mut after) = (Vec::new(), Vec::new(), "");
        for (column, cell) in columns.iter().zip_eq(cells) {
            match column {
                Time if cell.ends_with('+') => after = edge,
                In(wire) => sets.push(format!("{wire} = {}", word(cell))),
                Out(wire) if !cell.starts_with('*') => {
                    checks.push(format!("{wire} == {}", word(cell)))
                }
                Time | Out(_) => {}
            }
        }
        format!("set {};\nsettle;\nexpect {};\n{after}\n", sets.join(", "), checks.join(", "))
    };
    let rows = text.lines().skip(1).map(row).collect_vec();
    assert!(rows.len() >= 30, "{name} is cut short");
    rows.concat()
}

enum Column {
    Time,
    In(&'static str),
    Out(&'static str),
}
use Column::{In, Out, Time};

/// Sixteen binary digits, or a signed decimal number.
fn word(cell: &str) -> u16 {
    i32::from_str_radix(cell, if cell.len() == 16 { 2 } else { 10 }).unwrap() as u16
}

const ONE_STEP: &str = "set step = 1; tick; set step = 0; tick;";

#[test]
#[ignore = "needs ../shared"]
fn the_alu_gives_the_course_table() {
    let inputs = ["x", "y", "zx", "nx", "zy", "ny", "f", "no"].map(In);
    let columns = inputs.into_iter().chain(["result", "zr", "ng"].map(Out)).collect_vec();
    pass("examples/hack/alu.relay", "Alu", [table("ALU.cmp", &columns, "")]);
}

#[test]
#[ignore = "needs ../shared"]
fn the_program_counter_gives_the_course_table() {
    let columns = [Time, In("d"), In("reset"), In("load"), In("inc"), Out("q")];
    pass("examples/hack/cpu.relay", "Counter", [table("PC.cmp", &columns, ONE_STEP)]);
}

/// `Ram` has one `write` where the course has a `load` and a clock, so this joins the two as the
/// computer does.
#[test]
#[ignore = "needs ../shared"]
fn the_ram_gives_the_course_table() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ram.relay");
    let chip = "use std::{Ram};
        chip Ram64(in d[16], in load, in step, in address[6], out q[16]) {
            wire write;
            step -[load]- -> write;
            Ram<64, 16>(address, d, write, q);
        }";
    fs::write(&path, chip).unwrap();
    let columns = [Time, In("d"), In("load"), In("address"), Out("q")];
    pass(path.to_str().unwrap(), "Ram64", [table("RAM64.cmp", &columns, ONE_STEP)]);
}

#[test]
#[ignore = "needs ../shared"]
fn the_cpu_gives_the_course_table() {
    let inputs = [Time, In("in_m"), In("instruction"), In("reset")];
    let outputs = ["out_m", "write_m", "address_m", "pc"].map(Out);
    let columns = inputs.into_iter().chain(outputs).collect_vec();
    pass("examples/hack/cpu.relay", "Cpu", [table("CPU-external.cmp", &columns, ONE_STEP)]);
}

#[derive(Default)]
struct Model {
    ram: BTreeMap<u16, u16>,
    key: u16,
    a: u16,
    d: u16,
    pc: u16,
}

impl Model {
    fn step(&mut self, instruction: u16) {
        let bit = |place: u16| instruction >> place & 1 == 1;
        let address = self.a & 0x7fff;
        self.pc = (self.pc + 1) & 0x7fff;
        if !bit(15) {
            self.a = instruction;
            return;
        }
        let m = if address == KEYBOARD { self.key } else { *self.ram.get(&address).unwrap_or(&0) };
        let invert = |value: u16, place| if bit(place) { !value } else { value };
        let x = invert(if bit(11) { 0 } else { self.d }, 10);
        let y = invert(
            if bit(9) {
                0
            } else if bit(12) {
                m
            } else {
                self.a
            },
            8,
        );
        let result = invert(if bit(7) { x.wrapping_add(y) } else { x & y }, 6);
        if bit(3) && address < KEYBOARD {
            self.ram.insert(address, result);
        }
        self.a = if bit(5) { result } else { self.a };
        self.d = if bit(4) { result } else { self.d };
        if bit((1 - (result as i16).signum()) as u16) {
            self.pc = address;
        }
    }
}

/// The tables wait for each row to settle. This shows that the whole machine keeps up with its clock.
#[test]
fn a_random_program_agrees_with_the_model_after_every_instruction() {
    let mut random = Xoshiro256StarStar::seed_from_u64(1);
    let mut model = Model { key: 131, ..Model::default() };
    let places = [0, 1, 2, SCREEN, KEYBOARD - 1, KEYBOARD, KEYBOARD + 1];
    let mut instruction = || match random.random_range(0..8) {
        0 => places[random.random_range(0..places.len())],
        1 | 2 => random.random::<u16>() & 0x7fff,
        3 if random.random_bool(0.1) => random.random::<u16>() | 0x8000,
        _ => random.random::<u16>() & !7 | 0x8000,
    };
    // The program is made up as it runs, so that wherever it jumps there is more of it.
    let (mut rom, mut steps) = (BTreeMap::new(), String::new());
    for _ in 0..1_000 {
        model.step(*rom.entry(model.pc).or_insert_with(&mut instruction));
        let Model { pc, a, d, .. } = model;
        steps += &format!("tick 7; expect pc == {pc}, a == {a}, d == {d};\n");
    }
    assert!(rom.len() >= 150, "the program loops after {} instructions", rom.len());
    let presets =
        rom.iter().map(|(pc, word)| format!("preset rom.cells[{pc}] = {word};\n")).join("");
    let stored =
        model.ram.iter().map(|(at, word)| format!("expect ram.cells[{at}] == {word};\n")).join("");
    let test = format!("{presets}set key = {};\ntick;\n{steps}tick;\n{stored}", model.key);
    pass("examples/hack/computer.relay", "Main", [test]);
}
