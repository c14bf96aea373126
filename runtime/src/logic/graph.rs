//! A structurally hashed graph of AND, XOR and multiplexer gates, with inverters on its edges.
//!
//! Each gate is put in a normal form, with constants folded, and is then looked up, so equal gates
//! are built once. `c & a | !c & b`, which is what a changeover gives, becomes one multiplexer.
//!
//! Each gate also keeps its values on 64 random inputs. They only suggest which terms may be equal.
//! A term is replaced only where a truth table has proved that, so chance can change the size of a
//! graph but not its function. The samples have a fixed seed, so the size is always the same too.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::cone::surely_equal;
use super::{Gate, Support, Term};

/// A growing list of gates, each after its operands.
#[derive(Clone, Debug)]
pub struct Graph<V> {
    gates: Vec<Gate<V>>,
    notes: Vec<Note>,
    known: FxHashMap<Gate<V>, Term>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Note {
    /// The gate's values on 64 random inputs. Only gates that agree on these are worth comparing.
    samples: u64,
    /// The first gate to have this one as its latest operand. Most gates are
    /// found here, which spares a large circuit the cache misses of the hash table.
    first_reader: u32,
    support: Support,
}

impl<V> Default for Graph<V> {
    fn default() -> Self {
        Self { gates: vec![Gate::False], notes: vec![Note::default()], known: FxHashMap::default() }
    }
}

impl<V: Copy + Eq + Hash> Graph<V> {
    pub fn gates(&self) -> &[Gate<V>] {
        &self.gates
    }

    pub fn into_gates(self) -> Vec<Gate<V>> {
        self.gates
    }

    /// Adds any gate. A variable is a new one each time, so keep its term.
    pub fn add(&mut self, gate: Gate<V>) -> Term {
        match gate {
            Gate::False => Term::FALSE,
            Gate::Variable(_) => self.push(gate, scramble(self.gates.len() as u64)),
            Gate::And([a, b]) => self.and(a, b),
            Gate::Xor([a, b]) => self.xor(a, b),
            Gate::Mux([condition, then, otherwise]) => self.mux(condition, then, otherwise),
        }
    }

    /// Adds `gates` from any kind of graph, with a term for each `variable`. Gives each one's copy.
    pub fn copy<W: Copy>(
        &mut self,
        gates: &[Gate<W>],
        mut variable: impl FnMut(&mut Self, W) -> Term,
    ) -> Vec<Term> {
        let mut copies = Vec::<Term>::with_capacity(gates.len());
        for gate in gates {
            copies.push(match gate.rewire(|operand| operand.among(&copies)) {
                Ok(gate) => self.add(gate),
                Err(name) => variable(self, name),
            });
        }
        copies
    }

    pub fn and(&mut self, a: Term, b: Term) -> Term {
        let (a, b) = (a.min(b), a.max(b));
        if a == Term::FALSE || a == !b {
            Term::FALSE
        } else if a == Term::TRUE || a == b {
            b
        } else if let Some([condition, then, otherwise]) = self.as_changeover(!a, !b) {
            !self.mux(condition, then, otherwise)
        } else {
            self.share(Gate::And([a, b]))
        }
    }

    pub fn or(&mut self, a: Term, b: Term) -> Term {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Term, b: Term) -> Term {
        let invert = a.is_inverted() != b.is_inverted();
        let [a, b] = [a.min(b), a.max(b)].map(|term| Term::of_gate(term.index()));
        let plain = match a {
            _ if a == b => Term::FALSE,
            Term::FALSE => b,
            _ => self.share(Gate::Xor([a, b])),
        };
        plain.inverted_if(invert)
    }

    pub fn mux(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        if condition.is_inverted() {
            return self.mux(!condition, otherwise, then);
        }
        let (then, otherwise) = (self.side(then, condition), self.side(otherwise, !condition));
        match (then, otherwise) {
            _ if condition == Term::FALSE || then == otherwise => otherwise,
            _ if then == !otherwise => self.xor(condition, otherwise),
            (Term::FALSE, _) => self.and(!condition, otherwise),
            (Term::TRUE, _) => self.or(condition, otherwise),
            (_, Term::FALSE) => self.and(condition, then),
            (_, Term::TRUE) => self.or(!condition, then),
            _ if then.is_inverted() => !self.share(Gate::Mux([condition, !then, !otherwise])),
            _ => self.share(Gate::Mux([condition, then, otherwise])),
        }
    }

    /// Whether a look at the gates near `a` and `b` shows that they are always equal.
    pub(crate) fn surely_equal(&self, a: Term, b: Term) -> bool {
        a == b || self.samples(a) == self.samples(b) && surely_equal(&self.gates, a, b)
    }

    /// The values of `term` on some random inputs.
    pub(crate) fn samples(&self, term: Term) -> u64 {
        term.apply(self.notes[term.index()].samples)
    }

    pub(super) fn support(&self, term: Term) -> Support {
        self.notes[term.index()].support
    }

    /// A term that equals `term` while `fact` is true. It puts the fact in up to `depth` gates down.
    /// Where the fact lies deeper it stays as it is, which is just as right.
    pub(crate) fn cofactor(&mut self, term: Term, fact: Term, depth: usize) -> Term {
        let gate = self.gates[term.index()];
        if term.index() == fact.index() {
            Term::from(term == fact)
        } else if depth == 0 || gate.operands().is_empty() {
            term
        } else {
            let gate = gate.map(|operand| self.cofactor(operand, fact, depth - 1));
            term.apply(self.add(gate))
        }
    }

    /// A cofactor that builds no gates: it only takes a side of a choice by the fact itself.
    fn side(&mut self, term: Term, fact: Term) -> Term {
        match self.gates[term.index()] {
            Gate::Mux([condition, then, otherwise]) if condition.index() == fact.index() => {
                term.apply(if condition == fact { then } else { otherwise })
            }
            _ => self.cofactor(term, fact, 0),
        }
    }

    /// Reads `a | b` as `condition & then | !condition & otherwise`.
    fn as_changeover(&self, a: Term, b: Term) -> Option<[Term; 3]> {
        let factors = |term: Term| match self.gates[term.index()] {
            Gate::And([x, y]) if !term.is_inverted() => Some([(x, y), (y, x)]),
            _ => None,
        };
        let (a, b) = (factors(a)?, factors(b)?);
        a.into_iter().find_map(|(condition, then)| {
            let (_, otherwise) = b.into_iter().find(|&(other, _)| other == !condition)?;
            Some([condition, then, otherwise])
        })
    }

    /// Finds a gate in normal form, or adds it.
    fn share(&mut self, gate: Gate<V>) -> Term {
        let latest = gate.operands().iter().fold(0, |latest, term| term.index().max(latest));
        let first_reader = self.notes[latest].first_reader as usize;
        if first_reader != 0 {
            if self.gates[first_reader] == gate {
                return Term::of_gate(first_reader);
            } else if let Some(&term) = self.known.get(&gate) {
                return term;
            }
        }
        let samples = gate.evaluate(|index| self.notes[index].samples).unwrap_or_default();
        let new = self.push(gate, samples);
        let term = self.simpler_than(new).unwrap_or(new);
        if term != new {
            self.gates.pop();
            self.notes.pop();
        }
        if first_reader == 0 {
            // No gate reads itself, so a simplified one is then sought in the table.
            self.notes[latest].first_reader = if term == new { new.index() } else { latest } as u32;
        }
        if first_reader != 0 || term != new {
            self.known.insert(gate, term);
        }
        term
    }

    /// Contacts conduct both ways, so elimination makes many terms for paths that can never be
    /// closed, or that lead back to where the power came from. This finds most of them.
    fn simpler_than(&self, term: Term) -> Option<Term> {
        let operands = self.gates[term.index()].operands();
        // Nearly constant operands agree with everything, and would be compared in vain.
        if operands.iter().any(|&it| !(3..=61).contains(&self.samples(it).count_ones())) {
            return None;
        }
        let deeper = operands.iter().flat_map(|operand| self.gates[operand.index()].operands());
        [Term::FALSE].iter().chain(deeper).chain(operands).find_map(|&other| {
            // Only the polarity that agrees in the first sample can be equal.
            let other = other.inverted_if((self.samples(other) ^ self.samples(term)) & 1 == 1);
            self.surely_equal(term, other).then_some(other)
        })
    }

    fn push(&mut self, gate: Gate<V>, samples: u64) -> Term {
        let support = Support::of(&gate, self.gates.len(), |index| self.notes[index].support);
        self.gates.push(gate);
        self.notes.push(Note { samples, first_reader: 0, support });
        Term::of_gate(self.gates.len() - 1)
    }
}

/// The finishing steps of SplitMix64.
fn scramble(seed: u64) -> u64 {
    let bits = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn graph() -> (Graph<char>, [Term; 3]) {
        let mut graph = Graph::default();
        let variables = ['a', 'b', 'c'].map(|name| graph.add(Gate::Variable(name)));
        (graph, variables)
    }

    #[test]
    fn a_changeover_is_one_multiplexer() {
        let (mut graph, [a, b, c]) = graph();
        let (made, broken) = (graph.and(c, a), graph.and(!c, b));
        assert_eq!(graph.or(made, broken), graph.mux(!c, b, a));
    }

    #[test]
    fn a_path_back_to_its_own_feed_adds_nothing() {
        let (mut graph, [a, b, _]) = graph();
        let round_trip = graph.and(a, b);
        assert_eq!(graph.or(a, round_trip), a);
    }

    #[test]
    fn a_cofactor_goes_as_deep_as_asked() {
        let (mut graph, [a, b, c]) = graph();
        let inner = graph.xor(a, b);
        let term = graph.and(inner, c);
        assert_eq!(graph.cofactor(term, a, 1), term);
        assert_eq!(graph.cofactor(term, a, 2), graph.and(!b, c));
        assert_eq!(graph.cofactor(!term, !c, 1), Term::TRUE);
    }
}
