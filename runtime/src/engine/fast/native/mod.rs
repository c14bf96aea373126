//! Making machine code, for the sweep, the window and traces: x86-64, or in a browser WebAssembly,
//! for all but the window.
#![cfg_attr(target_family = "wasm", allow(dead_code, reason = "there, x86-64 is not supported"))]

#[cfg(not(target_family = "wasm"))]
mod gates;
mod lines;
mod registers;
#[cfg(target_family = "wasm")]
mod wasm;
mod x86;

pub use lines::{LANES, Layout, Line, Operand, Operands};
pub use registers::{Allocator, Value};
#[cfg(target_family = "wasm")]
pub use wasm::{Routine, assemble, can_assemble};
pub use x86::{Binary, Function, Place, Register, Ternary, Width};
#[cfg(not(target_family = "wasm"))]
pub use {
    gates::{assemble, can_assemble},
    x86::Function as Routine,
};
