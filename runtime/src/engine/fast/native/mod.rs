//! Making x86-64 machine code, for the sweep and for the window.

mod registers;
mod x86;

pub use registers::{Allocator, Value};
pub use x86::{Binary, Function, Place, REGISTERS, Register, Ternary, Width};
