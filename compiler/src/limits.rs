//! What the compiler refuses, so that no input can exhaust the machine.

/// The limits that a real design could meet, and a user may raise.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Wires, contacts, diodes and instances together.
    pub parts: u32,
    /// Work at compile time that adds nothing to the circuit.
    pub steps: u64,
}

impl Limits {
    /// Expressions and blocks inside each other.
    pub const NESTING: usize = 256;
    /// Chips inside chips, and files that use files.
    pub const CHIP_DEPTH: usize = 1_000;
    /// Constants and aliases that are each needed, ahead of their line, to work out the last.
    pub const DEFINITION_DEPTH: usize = 10_000;
    pub const CONSTANT_BITS: u64 = 1 << 24;
    /// Cells of a board, or pixels of a picture.
    pub const CELLS: u64 = 1 << 28;
}

impl Default for Limits {
    fn default() -> Self {
        Self { parts: 100_000_000, steps: 250_000_000 }
    }
}
