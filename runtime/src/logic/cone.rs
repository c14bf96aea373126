//! Cuts: a few gates seen as one function of the gates below them.
//!
//! A cut of a gate is a set of gates, its leaves, through which every path from a variable to it
//! goes. The gates in between are its cone. Whatever the leaves are, the gate is a function of
//! them alone, so a truth table of the cone can stand for it. Which cut is taken changes only the
//! speed.
//!
//! Opening a leaf replaces it by its operands. Take `z = x ^ y`, with `x = a & b` and `y = a & !b`.
//! The cut `{x, y}` widens to `{y, a, b}`, and narrows again to `{a, b}`, where the table shows that
//! `z = a`. Opening the leaf that adds the fewest finds such places, where paths meet again. That
//! is known as a reconvergence-driven cut.

use std::cmp::Reverse;

use smallvec::{SmallVec, smallvec};

use super::{Gate, MOST_VARIABLES, Term, VARIABLES};

/// A gate's variables, each hashed to one bit. It may count too few, but never too many, and so
/// shows at once that most large cones are too wide for a table.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Support(u32);

impl Support {
    /// Of the gate at `index`, given those of the gates before it.
    pub fn of<V>(gate: &Gate<V>, index: usize, earlier: impl Fn(usize) -> Self) -> Self {
        match gate {
            // Fibonacci hashing, to five bits.
            Gate::Variable(_) => Self(1 << ((index as u32).wrapping_mul(0x9e37_79b9) >> 27)),
            _ => Self(gate.operands().iter().fold(0, |bits, it| bits | earlier(it.index()).0)),
        }
    }

    pub fn may_fit_a_table(self) -> bool {
        self.0.count_ones() as usize <= MOST_VARIABLES
    }
}

/// The most that a cone may have.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub leaves: usize,
    pub gates: usize,
}

impl Limits {
    pub const TABLE: Self = Self { leaves: MOST_VARIABLES, gates: 64 };
}

/// The constant gate is never one of its leaves.
#[derive(Clone)]
pub(crate) struct Cone<'a, V> {
    pub(super) gates: &'a [Gate<V>],
    /// In the order of the table's variables, which the owner may change.
    pub leaves: SmallVec<[u32; 16]>,
    /// In rising order.
    pub inner: SmallVec<[u32; 16]>,
    /// A bit for the low bits of each gate that it has, which shows at once that it lacks most others.
    filter: u128,
}

impl<'a, V: Copy> Cone<'a, V> {
    /// The cone of no gates, whose leaves are the `tips` themselves.
    pub fn new(gates: &'a [Gate<V>], tips: &[Term]) -> Self {
        let mut cone = Self { gates, leaves: SmallVec::new(), inner: SmallVec::new(), filter: 0 };
        cone.add_leaves(tips);
        cone
    }

    /// All that lies under `term`, down to the variables, if that is within the limits.
    pub fn whole(gates: &'a [Gate<V>], term: Term, most: Limits) -> Option<Self> {
        let (mut cone, mut unseen) =
            (Self::new(gates, &[]), SmallVec::<[_; 32]>::from_elem(term, 1));
        while let Some(term) = unseen.pop() {
            match gates[term.index()].operands() {
                [] => cone.add_leaves(&[term]),
                operands if cone.add_inner(term.index() as u32) => {
                    unseen.extend_from_slice(operands)
                }
                _ => {}
            }
            if cone.leaves.len() > most.leaves || cone.inner.len() > most.gates {
                return None;
            }
        }
        Some(cone)
    }

    /// Opens the cheapest leaf that is `allowed`, for as long as the limits permit, and gives the
    /// last cone that fitted a table. With room for more leaves, it may narrow again.
    pub fn grown(mut self, most: Limits, allowed: impl Fn(&Self, usize) -> bool) -> Self {
        let mut fitting = None;
        while self.inner.len() < most.gates
            && let Some((width, Reverse(leaf))) = self.openings(&allowed).min()
            && width <= most.leaves
        {
            fitting = (width > MOST_VARIABLES).then(|| fitting.unwrap_or_else(|| self.clone()));
            self.open(leaf);
        }
        fitting.unwrap_or(self)
    }

    /// Fills the limits with the gates just before its tips. It opens the latest leaf that fits, unless
    /// another adds none.
    pub fn widened(mut self, most: Limits) -> Self {
        while self.inner.len() < most.gates
            && let Some((_, Reverse(leaf))) = (self.openings(|_, _| true))
                .filter(|&(width, _)| width <= most.leaves)
                .min_by_key(|&(width, leaf)| (width > self.leaves.len(), leaf))
        {
            self.open(leaf);
        }
        self
    }

    pub fn open(&mut self, leaf: u32) {
        debug_assert!(
            self.leaves.contains(&leaf) && self.gates[leaf as usize].variable().is_none()
        );
        self.leaves.retain(|other| *other != leaf);
        self.add_inner(leaf);
        self.add_leaves(self.gates[leaf as usize].operands());
    }

    /// The tables of `tips`, given those of the leaves.
    pub fn tables<const N: usize>(&self, tips: [Term; N], leaves: &[u64]) -> [u64; N] {
        let mut tables: SmallVec<[u64; 32]> = smallvec![0];
        tables.extend_from_slice(&leaves[..self.leaves.len()]);
        for &gate in &self.inner {
            let table = self.gates[gate as usize].evaluate(|operand| tables[self.place(operand)]);
            tables.push(table.unwrap_or_default());
        }
        tips.map(|tip| tip.apply(tables[self.place(tip.index())]))
    }

    /// Where a gate is in a list of the constant, the leaves and the inner gates.
    pub(super) fn place(&self, gate: usize) -> usize {
        let leaf = self.leaves.iter().position(|&leaf| leaf as usize == gate);
        let inner = || Some(self.leaves.len() + self.inner.binary_search(&(gate as u32)).ok()?);
        leaf.or_else(inner).map_or(0, |place| 1 + place)
    }

    /// How many leaves there would be after opening each. The latest gate sorts first in a tie.
    fn openings(
        &self,
        allowed: impl Fn(&Self, usize) -> bool,
    ) -> impl Iterator<Item = (usize, Reverse<u32>)> {
        self.leaves.iter().filter_map(move |&leaf| {
            let operands = self.gates[leaf as usize].operands();
            let added = operands.iter().filter(|&&operand| self.lacks(operand));
            (!operands.is_empty() && allowed(self, leaf as usize))
                .then(|| (self.leaves.len() - 1 + added.count(), Reverse(leaf)))
        })
    }

    /// Gives whether it is new.
    fn add_inner(&mut self, gate: u32) -> bool {
        self.filter |= 1 << (gate % u128::BITS);
        self.inner.binary_search(&gate).map_err(|place| self.inner.insert(place, gate)).is_err()
    }

    fn add_leaves(&mut self, terms: &[Term]) {
        for &term in terms {
            if self.lacks(term) {
                self.leaves.push(term.index() as u32);
                self.filter |= 1 << (term.index() as u32 % u128::BITS);
            }
        }
    }

    fn lacks(&self, term: Term) -> bool {
        let is_new = self.filter >> (term.index() as u32 % u128::BITS) & 1 == 0;
        !term.is_constant() && (is_new || self.place(term.index()) == 0)
    }
}

/// Compares two terms as functions of a common cut. Equal tables prove them equal. Unequal ones
/// prove nothing, as the leaves may never take the values of the rows that differ.
pub(super) fn surely_equal<V: Copy>(gates: &[Gate<V>], a: Term, b: Term) -> bool {
    are_equal_in(Cone::new(gates, &[a, b]).grown(NEAR, |_, _| true), a, b)
}

/// The same with another cut, which opens the gates on variables first. The usual one may run down a
/// chain of carries instead, and then misses that two of those gates are related.
pub(crate) fn surely_equal_nearby<V: Copy>(gates: &[Gate<V>], a: Term, b: Term) -> bool {
    let is_variable = |term: &Term| gates[term.index()].operands().is_empty();
    let is_low = |gate: usize| matches!(gates[gate].operands(), all @ [_, ..] if all.iter().all(is_variable));
    let allowed =
        |cone: &Cone<V>, leaf| is_low(leaf) || !cone.leaves.iter().any(|&it| is_low(it as usize));
    are_equal_in(Cone::new(gates, &[a, b]).grown(NEAR, allowed), a, b)
}

/// Looking further finds little more, and slows every comparison that fails.
const NEAR: Limits = Limits { gates: 12, ..Limits::TABLE };

fn are_equal_in<V: Copy>(cone: Cone<V>, a: Term, b: Term) -> bool {
    let [a, b] = cone.tables([a, b], &VARIABLES);
    a == b
}

#[cfg(test)]
mod tests {
    use super::*;

    const A: Term = Term::of_gate(1);
    const Z: Term = Term::of_gate(5);

    /// The example at the top.
    fn gates() -> [Gate<char>; 6] {
        let [b, x, y] = [2, 3, 4].map(Term::of_gate);
        let [first, second] = ['a', 'b'].map(Gate::Variable);
        [Gate::False, first, second, Gate::And([A, b]), Gate::And([A, !b]), Gate::Xor([x, y])]
    }

    #[test]
    fn paths_that_meet_again_show_an_equality() {
        assert!(surely_equal(&gates(), Z, A));
        assert!(!surely_equal(&gates(), Z, !A));
    }

    #[test]
    fn a_cone_keeps_to_its_limits() {
        let gates = gates();
        let whole = |leaves, most| Cone::whole(&gates, Z, Limits { leaves, gates: most });
        assert_eq!(whole(2, 3).unwrap().inner[..], [3, 4, 5]);
        assert!(whole(1, 3).is_none() && whole(2, 2).is_none());
        let grown =
            |leaves| Cone::new(&gates, &[Z]).grown(Limits { leaves, gates: 9 }, |_, _| true);
        assert_eq!(grown(2).leaves[..], [3, 4]);
        assert_eq!(grown(3).leaves[..], [1, 2]);
    }
}
