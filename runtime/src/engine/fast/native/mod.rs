//! Making x86-64 machine code, for the sweep, the window and traces.

mod gates;
mod registers;
mod x86;

pub use gates::{Layout, Line, assemble};
pub use registers::{Allocator, Value};
pub use x86::{Binary, Function, Place, REGISTERS, Register, Ternary, Width};
