//! The Relay language, from source text to what the wires do.

#[path = "../common/mod.rs"]
mod common;

mod behaviour;
mod bench;
mod conditions;
mod diagnostics;
mod format;
mod limits;
mod order;
mod syntax;
