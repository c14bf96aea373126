//! Running relayc and Icarus on the same inputs.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use itertools::Itertools;
use num_bigint::BigUint;
use rand::{RngExt, SeedableRng};
use serde_json::Value;
use tempfile::TempDir;

pub type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// The watched values in each tick.
pub type Rows = Vec<Vec<BigUint>>;

/// From `tick` on, `port` has `value`.
pub struct Change {
    pub tick: usize,
    pub port: String,
    pub value: BigUint,
}

impl Change {
    pub fn new(tick: usize, port: &str, value: impl Into<BigUint>) -> Self {
        Self { tick, port: port.to_owned(), value: value.into() }
    }
}

pub fn seeded(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

pub fn random_bits(random: &mut Random, width: usize) -> BigUint {
    number((0..width).map(|_| random.random()))
}

/// Lowest first.
pub fn number(bits: impl Iterator<Item = bool>) -> BigUint {
    BigUint::from_radix_le(&bits.map(u8::from).collect_vec(), 2).unwrap()
}

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().to_owned()
}

/// A temporary folder, in which programs run.
pub struct Folder(TempDir);

impl Folder {
    pub fn with(name: &str, contents: impl AsRef<[u8]>) -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write(name, contents);
        folder
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let path = if program == "relayc" { env!("CARGO_BIN_EXE_relayc") } else { program };
        let mut command = Command::new(path);
        command.args(arguments).current_dir(self.0.path());
        command
    }

    /// The standard output of a program that must succeed.
    pub fn run(&self, program: &str, arguments: &[&str]) -> String {
        let output = self.command(program, arguments).output();
        let Output { status, stdout, stderr } = output.unwrap_or_else(|_| panic!("no {program}"));
        assert!(status.success(), "{program}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    #[track_caller]
    pub fn assert_refused(&self, file: &str, cause: &str) {
        let Output { status, stderr, .. } =
            self.command("relayc", &["check", file]).output().unwrap();
        let message = String::from_utf8_lossy(&stderr);
        assert!(status.code() == Some(1) && message.contains(cause), "no `{cause}` in: {message}");
    }

    /// The number that follows `words` in what `relayc stats` says.
    pub fn figure<const N: usize>(&self, file: &str, words: [&str; N]) -> [usize; N] {
        let stats = self.run("relayc", &["stats", file]);
        words.map(|words| {
            let (_, rest) = stats.split_once(words).unwrap_or_else(|| panic!("{stats}"));
            rest.split(|it: char| !it.is_ascii_digit()).next().unwrap().parse().unwrap()
        })
    }

    /// `circuit` is the file, with any further options of `relayc run`.
    pub fn relays(
        &self,
        circuit: &[&str],
        changes: &[Change],
        watched: &[&str],
        ticks: usize,
    ) -> Rows {
        let mut options = vec![format!("--ticks={ticks}")];
        options
            .extend(changes.iter().map(|it| format!("--set={}={}@{}", it.port, it.value, it.tick)));
        options.extend(watched.iter().map(|port| format!("--watch={port}")));
        let mut arguments = [&["run", "--trace", "--format=json"], circuit].concat();
        arguments.extend(options.iter().map(String::as_str));
        let mut rows = Rows::new();
        for line in self.run("relayc", &arguments).lines() {
            let line: Value = serde_json::from_str(line).unwrap();
            let before = rows.last().cloned().unwrap_or_default();
            rows.resize(line["tick"].as_u64().unwrap() as usize, before);
            let values = watched.iter().map(|port| line["values"][port].as_str().unwrap());
            rows.push(values.map(|value| hexadecimal(&value[2..])).collect());
        }
        rows.resize(ticks, rows.last().unwrap().clone());
        rows
    }

    /// `wiring` has an instance `dut`, and a register for each changed port. The statements `step`
    /// end each tick.
    pub fn icarus(
        &self,
        file: &str,
        (wiring, step): (&str, &str),
        changes: &[Change],
        watched: &[&str],
        ticks: usize,
    ) -> Rows {
        let mut bench = format!("module bench;\n{wiring}\ninteger now;\n");
        writeln!(bench, "initial for (now = 0; now < {ticks}; now = now + 1) begin").unwrap();
        for Change { tick, port, value } in changes {
            writeln!(bench, "if (now == {tick}) {port} = 'h{value:x};").unwrap();
        }
        let values = watched.iter().map(|port| format!("dut.{port}")).join(", ");
        let format = "%h ".repeat(watched.len());
        writeln!(bench, "#2 $display(\"{format}\", {values}); {step} end\nendmodule").unwrap();
        self.write("bench.v", bench);
        self.run("iverilog", &["-o", "bench", "-s", "bench", "bench.v", file]);
        let lines = self.run("vvp", &["bench"]);
        lines.lines().map(|line| line.split_whitespace().map(hexadecimal).collect()).collect()
    }
}

fn hexadecimal(digits: &str) -> BigUint {
    BigUint::parse_bytes(digits.as_bytes(), 16).unwrap_or_else(|| panic!("`{digits}` is no number"))
}

#[track_caller]
pub fn assert_same(found: &Rows, expected: &Rows, case: &str) {
    assert_eq!(found.len(), expected.len(), "{case}");
    for (row, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert_eq!(found, expected, "row {row} of {case}");
    }
}
