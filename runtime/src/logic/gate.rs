//! Gates, and references to them.

use std::ops::{BitAnd, BitXor, Not};

use crate::Segment;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    False,
    /// Whether this coil was powered in the tick before.
    Coil(Segment),
    /// Whether this segment is a source in this tick: it is set, or a clock on it is high.
    Source(Segment),
    And([Term; 2]),
    Xor([Term; 2]),
    /// The second operand if the first is true, and otherwise the third.
    Mux([Term; 3]),
}

impl Gate {
    pub fn operands(&self) -> &[Term] {
        match self {
            Self::False | Self::Coil(_) | Self::Source(_) => &[],
            Self::And(operands) | Self::Xor(operands) => operands,
            Self::Mux(operands) => operands,
        }
    }

    /// The same gate on other operands.
    pub fn map(self, operand: impl FnMut(Term) -> Term) -> Self {
        match self {
            Self::False | Self::Coil(_) | Self::Source(_) => self,
            Self::And(operands) => Self::And(operands.map(operand)),
            Self::Xor(operands) => Self::Xor(operands.map(operand)),
            Self::Mux(operands) => Self::Mux(operands.map(operand)),
        }
    }

    /// Works the gate out, on `bool`s or on words of them, from the values of other gates by
    /// their index. `None` if it has no operands.
    pub fn evaluate<Bits>(self, value_of_gate: impl Fn(usize) -> Bits) -> Option<Bits>
    where
        Bits: Copy + Not<Output = Bits> + BitAnd<Output = Bits> + BitXor<Output = Bits>,
    {
        let value = |term: Term| term.apply(value_of_gate(term.index()));
        match self {
            Self::False | Self::Coil(_) | Self::Source(_) => None,
            Self::And([a, b]) => Some(value(a) & value(b)),
            Self::Xor([a, b]) => Some(value(a) ^ value(b)),
            Self::Mux([condition, then, otherwise]) => {
                let otherwise = value(otherwise);
                Some(otherwise ^ (value(condition) & (value(then) ^ otherwise)))
            }
        }
    }
}

/// The value of a gate, or with `!` its opposite.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(u32);

impl Term {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    /// The gate at this index, as it is.
    pub const fn of_gate(index: usize) -> Self {
        Self((index as u32) << 1)
    }

    /// The index of its gate.
    pub fn index(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_inverted(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn is_constant(self) -> bool {
        self.index() == 0
    }

    pub fn inverted_if(self, invert: bool) -> Self {
        Self(self.0 ^ u32::from(invert))
    }

    /// The value of this term, given that of its gate.
    pub fn apply<Value: Not<Output = Value>>(self, gate: Value) -> Value {
        if self.is_inverted() { !gate } else { gate }
    }
}

impl From<bool> for Term {
    fn from(value: bool) -> Self {
        Self(value.into())
    }
}

impl Not for Term {
    type Output = Self;

    fn not(self) -> Self {
        self.inverted_if(true)
    }
}

/// Whether `roots` depend on each gate, given what a gate `reads`.
pub(crate) fn used<'a>(
    gates: &'a [Gate],
    roots: impl Iterator<Item = Term>,
    reads: impl Fn(&'a Gate) -> &'a [Term],
) -> Vec<bool> {
    let mut used = vec![false; gates.len()];
    used[0] = true;
    roots.for_each(|root| used[root.index()] = true);
    for (index, gate) in gates.iter().enumerate().rev() {
        if used[index] {
            reads(gate).iter().for_each(|operand| used[operand.index()] = true);
        }
    }
    used
}

/// Drops the gates that `roots` do not depend on, and points the roots at the new places.
pub fn prune(mut gates: Vec<Gate>, roots: &mut [&mut Term]) -> Vec<Gate> {
    let used = used(&gates, roots.iter().map(|root| **root), Gate::operands);
    let mut moved = vec![Term::FALSE; gates.len()];
    let mut kept = 0;
    for index in (0..gates.len()).filter(|&index| used[index]) {
        gates[kept] = gates[index].map(|operand| operand.apply(moved[operand.index()]));
        moved[index] = Term::of_gate(kept);
        kept += 1;
    }
    gates.truncate(kept);
    gates.shrink_to_fit();
    roots.iter_mut().for_each(|root| **root = root.apply(moved[root.index()]));
    gates
}
