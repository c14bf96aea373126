//! Truth tables.
//!
//! Bit `row` of a table is the function's value while each variable `v` is bit `v` of `row`. Six
//! variables fill a word, and any further ones number the words. A function of fewer repeats, so
//! `a & b` is `0x8888…`, and gates work on tables as they do on truth values.

use std::array::from_fn;
use std::ops::{BitAnd, BitXor, Not};

use smallvec::SmallVec;

use super::gate::Bits;

pub(crate) type TruthTable = SmallVec<[u64; 1]>;

/// A table of so many variables fills a word.
pub(crate) const MOST_VARIABLES: usize = 6;

/// The table of each variable.
pub const VARIABLES: [u64; MOST_VARIABLES] = [
    0xaaaa_aaaa_aaaa_aaaa,
    0xcccc_cccc_cccc_cccc,
    0xf0f0_f0f0_f0f0_f0f0,
    0xff00_ff00_ff00_ff00,
    0xffff_0000_ffff_0000,
    0xffff_ffff_0000_0000,
];

/// A table of four words, on which gates work as on one.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct WideTable([u64; 4]);

impl WideTable {
    pub const VARIABLES: usize = MOST_VARIABLES + 2;
    pub const FALSE: Self = Self([0; 4]);

    pub fn of_variable(variable: usize) -> Self {
        Self(from_fn(|word| variable_word(variable, word)))
    }
}

impl Bits for WideTable {}

impl Not for WideTable {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.map(u64::not))
    }
}

impl BitAnd for WideTable {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl BitXor for WideTable {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        Self(from_fn(|word| self.0[word] ^ other.0[word]))
    }
}

/// One word of the table of any variable.
pub(super) fn variable_word(variable: usize, word: usize) -> u64 {
    match variable.checked_sub(MOST_VARIABLES) {
        Some(bit) => ((word >> bit & 1) as u64).wrapping_neg(),
        None => VARIABLES[variable],
    }
}

/// One word of the function while `variable` is true, and of it while the variable is false.
/// Their XOR is the Boolean difference: the rows in which the variable decides the result.
pub fn cofactors(table: &[u64], variable: usize, word: usize) -> [u64; 2] {
    if let Some(bit) = variable.checked_sub(MOST_VARIABLES) {
        return [table[word | 1 << bit], table[word & !(1 << bit)]];
    }
    // Rows that differ only in the variable lie so far apart.
    let distance = 1 << variable;
    let (on, off) = (table[word] & VARIABLES[variable], table[word] & !VARIABLES[variable]);
    [on | on >> distance, off | off << distance]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cofactors_of_a_choice_are_its_two_sides() {
        for (choice, then, otherwise) in [(0, 1, 2), (5, 0, 7), (6, 7, 3), (7, 2, 6)] {
            let table = [0, 1, 2, 3].map(|word| {
                let [c, a, b] = [choice, then, otherwise].map(|it| variable_word(it, word));
                c & a | !c & b
            });
            for word in 0..table.len() {
                let sides = [then, otherwise].map(|it| variable_word(it, word));
                assert_eq!(cofactors(&table, choice, word), sides);
            }
        }
    }
}
