//! Relay circuits, from another program: open one, set its inputs, run it, and read its wires.
//!
//! ```
//! let source = "chip Xor(in a, in b, out y) { y = a ^ b; }";
//! let mut circuit = relayc::Circuit::from_text("xor.relay", source, None)?;
//! circuit.set("a", 1)?;
//! circuit.settle()?;
//! assert_eq!(circuit.get("y")?, 1);
//! # Ok::<(), relayc::Error>(())
//! ```
//!
//! Start at [`Circuit`] and [`run_tests`]. They print nothing, and leave signals alone.

// Each module uses only those above it.

mod display;
mod failure;
mod interrupt;
mod memory;
mod output_file;
mod watched;
mod yosys;

mod disk;

mod circuit;
mod suite;

// The command line, which is built on the library.
mod console;
mod options;
mod packing;
mod progress;

mod jitter;
mod simulation;
mod workbench;

mod showing;

mod commands;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use circuit::{Circuit, Target, Wires};
#[doc(hidden)]
pub use commands::main;
pub use num_bigint::BigInt;
pub use relayc_compiler::{Diagnostic, Severity};
pub use relayc_simulation::{Error, Report, Result};
pub use suite::{TestResult, run_tests, run_tests_in_text};

/// No mutex here guards anything that a panic could leave half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/embedding.md")]
struct Manual;
