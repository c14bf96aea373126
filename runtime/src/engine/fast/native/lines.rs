//! A list of gates, as it is handed to the assembler for either kind of machine.

use crate::engine::fast::machine::Origin;
use crate::engine::fast::store::Read;
use crate::logic::{Gate, Term};

/// A *wide* gate has a value in each of so many bytes. So have its operands, but for the condition
/// of a multiplexer.
pub const LANES: usize = 4;

pub enum Line {
    /// Works out the gate with this index.
    Gate(usize, Gate<Origin>),
    /// Fetches the number of a read, for the bits that follow.
    Read(usize, Read),
    /// A wide term is written to this output and the next ones.
    Output(usize, Term),
    /// Writes a constant to the four bytes from this one on.
    Number(usize, u32),
    /// Passes over all up to the matching end, unless the term is true.
    If(Term),
    End,
}

impl Line {
    pub fn operands(&self) -> &[Term] {
        match self {
            Self::Gate(_, gate) => gate.operands(),
            Self::Read(_, read) => &read.address,
            Self::Output(_, term) | Self::If(term) => std::slice::from_ref(term),
            Self::Number(..) | Self::End => &[],
        }
    }
}

/// The bytes from which on the outputs, the numbers read, and the slots for gates lie.
pub struct Layout {
    pub next: usize,
    pub numbers: usize,
    pub slots: usize,
}
