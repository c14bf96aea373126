//! Superword-level parallelism, after Larsen and Amarasinghe: four like gates become one.
//!
//! A variable has a byte, so a load of 32 bits brings the next three along, each in a *lane* of the
//! register. Where four outputs in a row are the same formula of variables in a row, one *wide* gate
//! stands for each four of their gates, and one store writes them all. So a register, a bus or a word
//! of multiplexers costs a quarter. A signal that all four share, such as `load`, stays one bit.
//!
//! Each lane of a wide gate is the very gate that it stands for, of the same operands. It takes the
//! place of the last of the four, with no branch or join among them. So it runs just when they would
//! have, and after all that they read.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::engine::fast::machine::Origin;
use crate::engine::fast::native::{LANES, Line, Operands};
use crate::logic::{Gate, Term};

/// A word's formula is seldom deeper. That of a carry is, and its bits are not alike.
const DEEPEST: usize = 24;

/// The wide gates are added to the `operands`.
pub fn widen(lines: Vec<Line>, operands: &mut Operands) -> Vec<Line> {
    let mut widener = Widener::new(&lines, operands);
    let outputs = lines.iter().enumerate().filter_map(|(number, line)| match *line {
        Line::Output(output, term) => Some((output, number, term)),
        _ => None,
    });
    let outputs = outputs.sorted_unstable().collect_vec();
    let (mut rest, mut is_replaced) = (&outputs[..], vec![false; lines.len()]);
    while let Some(&four) = rest.first_chunk::<LANES>() {
        let (first, numbers) = (four[0].0, four.map(|it| it.1));
        if four[LANES - 1].0 == first + LANES - 1
            && let Some(last) = widener.last_of(numbers)
            && let Some(term) = widener.wide(four.map(|it| it.2), DEEPEST)
        {
            widener.added.push((last, Line::Output(first, term)));
            numbers.into_iter().for_each(|number| is_replaced[number] = true);
            rest = &rest[LANES..];
        } else {
            rest = &rest[1..];
        }
    }
    let added = widener.added.into_iter().sorted_by_key(|it| it.0);
    let kept = lines.into_iter().enumerate().filter(|it| !is_replaced[it.0]);
    without_unread(
        kept.merge_by(added, |a, b| a.0 <= b.0).map(|it| it.1).collect(),
        operands.0.len(),
    )
}

struct Widener<'a> {
    operands: &'a mut Operands,
    /// The wide constant.
    zero: Term,
    /// For each line, how many branches and joins come before it.
    stretches: Vec<u32>,
    /// For each gate that has a line, that and its number.
    gates: Vec<Option<(Gate<Origin>, usize)>>,
    /// For each gate, the size of its formula and the sum of the bytes in it. Sorted by that, the
    /// operands of like gates stand alike.
    ranks: Vec<[usize; 2]>,
    found: FxHashMap<[usize; LANES], Option<Term>>,
    /// Each with the number of the line that it follows.
    added: Vec<(usize, Line)>,
}

impl<'a> Widener<'a> {
    fn new(lines: &[Line], operands: &'a mut Operands) -> Self {
        let mut ranks = operands.0.iter().map(|it| [1, it.byte.unwrap_or(0)]).collect_vec();
        let (mut gates, mut stretches, mut stretch) = (vec![None; ranks.len()], Vec::new(), 0);
        for (number, line) in lines.iter().enumerate() {
            stretch += u32::from(matches!(line, Line::If(_) | Line::End));
            stretches.push(stretch);
            if let Line::Gate(index, gate) = *line {
                let operands = gate.operands().iter().map(|term| ranks[term.index()]);
                let sum = |a: [usize; 2], b: [usize; 2]| [0, 1].map(|it| a[it].wrapping_add(b[it]));
                (ranks[index], gates[index]) = (operands.fold([1, 0], sum), Some((gate, number)));
            }
        }
        let zero = operands.add(operands.0[Term::FALSE.index()].byte, LANES);
        Self {
            operands,
            zero,
            stretches,
            gates,
            ranks,
            found: Default::default(),
            added: Vec::new(),
        }
    }

    /// Of these lines, if they run together.
    fn last_of(&self, numbers: [usize; LANES]) -> Option<usize> {
        let are_together = numbers.iter().map(|&it| self.stretches[it]).all_equal();
        numbers.into_iter().max().filter(|_| are_together)
    }

    /// The term that has these in its lanes.
    fn wide(&mut self, terms: [Term; LANES], depth: usize) -> Option<Term> {
        if depth == 0 || !terms.iter().map(|term| term.is_inverted()).all_equal() {
            return None;
        }
        let gates = terms.map(Term::index);
        let found = self.found.get(&gates).copied().unwrap_or_else(|| {
            let wide = self.wide_gate(gates, depth - 1);
            self.found.insert(gates, wide);
            wide
        });
        found.map(|wide| terms[0].apply(wide))
    }

    fn wide_gate(&mut self, indices: [usize; LANES], depth: usize) -> Option<Term> {
        if indices == [Term::FALSE.index(); LANES] {
            return Some(self.zero);
        } else if let bytes @ [Some(first), ..] = indices.map(|it| self.operands.0[it].byte) {
            let is_a_row = bytes.into_iter().eq((first..first + LANES).map(Some));
            return is_a_row.then(|| self.operands.add(Some(first), LANES));
        }
        let lines: [_; LANES] = indices.iter().filter_map(|&it| self.gates[it]).collect_array()?;
        let (last, gates) =
            (self.last_of(lines.map(|it| it.1))?, lines.map(|it| self.sorted(it.0)));
        if gates[0].operands().is_empty() || !gates.iter().map(std::mem::discriminant).all_equal() {
            return None;
        }
        let operand = |place: usize| gates.map(|gate| gate.operands()[place]);
        let shared = |place: usize| operand(place).into_iter().all_equal_value().ok();
        let mut wide = |place: usize| self.wide(operand(place), depth);
        let gate = match (gates[0], shared(0), shared(1)) {
            (Gate::Mux(_), Some(condition), _) => Gate::Mux([condition, wide(1)?, wide(2)?]),
            (Gate::Mux(_), None, _) => {
                let (condition, then, otherwise) = (wide(0)?, wide(1)?, wide(2)?);
                let sides = [[condition, then], [!condition, otherwise]];
                let sides = sides.map(|side| !self.add(last, Gate::And(side)));
                return Some(!self.add(last, Gate::And(sides)));
            }
            (Gate::And(_), None, None) => Gate::And([wide(0)?, wide(1)?]),
            (_, None, None) => Gate::Xor([wide(0)?, wide(1)?]),
            (gate, first, second) => {
                let (condition, data) = (first.or(second)?, wide(first.is_some().into())?);
                let is_and = matches!(gate, Gate::And(_));
                Gate::Mux(if is_and {
                    [condition, data, self.zero]
                } else {
                    [condition, !data, data]
                })
            }
        };
        Some(self.add(last, gate))
    }

    fn sorted(&self, mut gate: Gate<Origin>) -> Gate<Origin> {
        if let Gate::And(operands) | Gate::Xor(operands) = &mut gate {
            operands.sort_by_key(|term| self.ranks[term.index()]);
        }
        gate
    }

    fn add(&mut self, after: usize, gate: Gate<Origin>) -> Term {
        let term = self.operands.add(None, LANES);
        self.added.push((after, Line::Gate(term.index(), gate)));
        term
    }
}

fn without_unread(mut lines: Vec<Line>, gates: usize) -> Vec<Line> {
    let mut is_read = vec![false; gates];
    lines.reverse();
    lines.retain(|line| {
        let is_kept = !matches!(line, Line::Gate(gate, _) if !is_read[*gate]);
        line.operands().iter().for_each(|term| is_read[term.index()] |= is_kept);
        is_kept
    });
    lines.reverse();
    lines
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::super::{listing, operands};
    use super::*;
    use crate::engine::fast::dense::sweep::tests::datapath;

    /// The tests of the sweep show that these are exact, and this that they have wide gates of each kind.
    #[test]
    fn datapaths_get_wide_gates() {
        let mut counts = [0; 4];
        for seed in 0..300 {
            let machine = datapath(&mut rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(seed));
            for line in widen(listing(&machine), &mut operands(&machine)) {
                let is_wide = line.operands().iter().any(|it| it.index() >= machine.gates.len());
                counts[match line {
                    Line::Gate(_, Gate::And(_)) => 0,
                    Line::Gate(_, Gate::Xor(_)) => 1,
                    Line::Gate(..) => 2,
                    _ => 3,
                }] += usize::from(is_wide);
            }
        }
        assert!(counts.iter().all(|&count| count > 50), "{counts:?}");
    }
}
