//! Imports and the Verilog export, against Icarus and against direct evaluation.

#[path = "../../../compiler/tests/common/circuits.rs"]
mod circuits;

mod aiger;
mod export;
mod generated;
mod graphs;
mod harness;
mod meaning;
mod properties;
#[cfg(unix)]
mod reading;
mod yosys;
