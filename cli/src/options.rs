//! The options that several commands share. Each takes them in with `#[command(flatten)]`.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::ValueHint;
use relayc_compiler::{Compiler, Limits};
use relayc_exchange::Synthesizer;
use relayc_hardware::machine::Sizes;
use relayc_simulation::Design;
use relayc_verify::prove::Obstacle;

use crate::console;
use crate::failure::{Failure, Outcome};

#[derive(clap::Args)]
pub struct CircuitOptions {
    /// The circuit: Relay source, a board, a built netlist or another tool's file
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: PathBuf,
    /// The top chip, such as 'Adder<8>' [default: Main, or the file's only chip]
    #[arg(long, value_name = "CHIP")]
    pub top: Option<String>,
    #[command(flatten)]
    pub limits: LimitOptions,
}

impl CircuitOptions {
    /// Compiles the circuit, and shows its errors and warnings.
    pub fn open<'f>(&self, files: &'f dyn Synthesizer) -> Outcome<Design<'f>> {
        let (compiler, top) = (self.limits.compiler(files), self.top.as_deref());
        let compiled = Design::compile(compiler, &self.file, top, &self.limits.constants);
        let mut design = compiled.inspect_err(console::tell).or(Err(Failure::Reported))?;
        console::report(&mut design.compiler.session).map(|()| design)
    }
}

#[derive(Clone, clap::Args)]
pub struct LimitOptions {
    /// Give a `const` of the file another value, such as 'PROGRAM=load("a.hex")'
    #[arg(long = "const", value_name = "NAME=VALUE")]
    pub constants: Vec<String>,
    /// The most wires, contacts, diodes and chips that a circuit may have
    #[arg(long, value_name = "N", help_heading = "Limits", value_parser = count::<u32>)]
    #[arg(default_value_t = Limits::default().parts)]
    max_parts: u32,
    /// The most steps that constants and loops may take at compile time, or between two ticks of a test
    #[arg(long, value_name = "N", help_heading = "Limits", value_parser = count::<u64>)]
    #[arg(default_value_t = Limits::default().steps)]
    max_steps: u64,
    /// In a board that is a PNG, each cell is a block of N by N pixels
    #[arg(long, value_name = "N", default_value = "1", help_heading = "Pictures as boards")]
    pub cell: NonZeroU32,
}

impl LimitOptions {
    /// Applies `--const` to the `files` that a command names, and gives those that it changed.
    pub fn replace_constants(
        &self,
        compiler: &mut Compiler,
        files: &[PathBuf],
    ) -> Outcome<Vec<PathBuf>> {
        compiler
            .replace_constants(files, &self.constants)
            .or_else(|_| console::report(&mut compiler.session).and(Err(Failure::Reported)))
    }

    pub fn compiler<'f>(&self, files: &'f dyn Synthesizer) -> Compiler<'f> {
        let mut compiler = relayc_exchange::compiler(files);
        compiler.session.limits = self.limits().within_memory();
        compiler.cell_size = self.cell.get();
        compiler
    }

    pub fn limits(&self) -> Limits {
        Limits { parts: self.max_parts, steps: self.max_steps, memory: None }
    }
}

#[derive(Clone, clap::Args)]
pub struct PackingOptions {
    /// How many changeover poles the relays to buy have: one size, or several, as in 2,4
    #[arg(long, value_name = "N,...", default_value_t)]
    pub poles: Sizes,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum ReportFormat {
    #[default]
    Text,
    Json,
}

#[derive(clap::Args)]
pub struct ProofOptions {
    /// The seconds that each proof may take
    #[arg(long, value_name = "N", default_value_t = 60, help_heading = "Limits", value_parser = count::<u32>)]
    max_seconds: u32,
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: ReportFormat,
}

impl ProofOptions {
    pub fn time(&self) -> Duration {
        Duration::from_secs(self.max_seconds.into())
    }

    pub fn deadline(&self) -> Instant {
        Instant::now() + self.time()
    }

    /// Prints a verdict in the format that was asked for.
    pub fn print(&self, text: String, object: &serde_json::Value) -> Outcome {
        console::print(if self.format == ReportFormat::Json { format!("{object}\n") } else { text })
    }

    pub fn explain(&self, obstacle: Obstacle) -> String {
        match obstacle {
            Obstacle::Time => {
                format!("{obstacle} after {} s; raise `--max-seconds`", self.max_seconds)
            }
            _ => obstacle.to_string(),
        }
    }
}

/// Reads an option's number, which may be grouped as in source: `100_000`.
pub fn count<Number: std::str::FromStr>(text: &str) -> Result<Number, Number::Err> {
    text.replace('_', "").parse()
}
