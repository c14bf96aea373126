//! A list of gates, as it is handed to the assembler for either kind of machine.

use std::ops::Range;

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
    /// Writes to this byte, and a wide term also to those after it.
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

/// What the lines may read, by the index of each gate.
#[derive(Default)]
pub struct Operands(pub Vec<Operand>);

#[derive(Clone, Copy)]
pub struct Operand {
    /// Where it lies, if no line works it out.
    pub byte: Option<usize>,
    /// One, or [`LANES`].
    pub lanes: usize,
}

impl Operands {
    pub fn add(&mut self, byte: Option<usize>, lanes: usize) -> Term {
        self.0.push(Operand { byte, lanes });
        Term::of_gate(self.0.len() - 1)
    }

    pub fn lanes(&self, term: Term) -> usize {
        self.0[term.index()].lanes
    }

    pub fn bytes(&self, term: Term) -> Option<Range<usize>> {
        let Operand { byte, lanes } = self.0[term.index()];
        byte.map(|first| first..first + lanes)
    }
}

/// The bytes from which on the numbers read and the slots for gates lie.
pub struct Layout {
    pub numbers: usize,
    pub slots: usize,
}
