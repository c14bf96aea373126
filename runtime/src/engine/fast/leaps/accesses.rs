//! Loading the ports of inferred memories before each tick of a leap, and storing them after it.
//!
//! A leap reads the memories as they were at its start, and writes them at its end. What it has
//! written meanwhile reaches later reads by store-to-load forwarding: after a write of `d` to `a`,
//! a read of `b` is `if a == b { d } else { memory[b] }`. The last write is tested first, and the
//! writes are done in order, so each read sees just what it would tick by tick.
//!
//! Most of this folds away. Reads of one address formula are one read, a port whose cells come out
//! as they went in writes nothing, and a write replaces any earlier one with its address.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::engine::fast::machine::Origin;
use crate::engine::fast::memories::{Memories, Memory, width};
use crate::engine::fast::store::Read;
use crate::engine::fast::symbolic::{Symbolic, X};
use crate::logic::{Gate, Term};

pub struct Accesses<'a> {
    memories: &'a Memories,
    /// Each with its data.
    pub reads: IndexMap<Read, Vec<Term>, FxBuildHasher>,
    pub writes: Vec<(Read, Vec<Term>)>,
}

impl<'a> Accesses<'a> {
    pub fn new(memories: &'a Memories) -> Self {
        Self { memories, reads: IndexMap::default(), writes: Vec::new() }
    }

    /// Runs one tick.
    pub fn tick(&mut self, symbolic: &mut Symbolic) {
        let mut loaded = Vec::new();
        for memory in &self.memories.all {
            encode_lines(symbolic, memory);
            let ports = &memory.ports;
            let addresses = ports.iter().map(|port| symbolic.terms(&port.address)).collect_vec();
            for (index, (port, address)) in ports.iter().zip(&addresses).enumerate() {
                // A flag belongs to a word, so every port that names this word sees it.
                for flag in &port.flags {
                    let is_on = match flag.relay {
                        Some((_, relay)) => symbolic.term(relay),
                        None => memory.exists.of(address, |gate| symbolic.add(gate)),
                    };
                    for (other, (&copy, to)) in flag.copies.iter().zip(&addresses).enumerate() {
                        let is_apart = port.is_independent || ports[other].is_independent;
                        let sees = if index == other || is_apart {
                            Term::from(index == other)
                        } else {
                            equal(symbolic, address, to)
                        };
                        let is_on = symbolic.add(Gate::And([is_on, sees]));
                        symbolic.put_coil(copy, is_on);
                    }
                }
                let place = Read { base: memory.base, address: address.clone() };
                let data = self.read(symbolic, &place, port.cells.len());
                port.cells.iter().zip(&data).for_each(|(&cell, &bit)| symbolic.put_coil(cell, bit));
                loaded.push((place, data, &port.next_cells));
            }
        }
        symbolic.tick();
        for (place, before, next_cells) in loaded {
            let after = symbolic.terms(next_cells);
            if symbolic.graph.is_some() && !after.is_empty() && after != before {
                self.writes.retain(|(other, _)| *other != place);
                self.writes.push((place, after));
            }
        }
    }

    /// In ternary simulation nothing is known of a memory, so no invariant depends on its contents.
    fn read(&mut self, symbolic: &mut Symbolic, place: &Read, width: usize) -> Vec<Term> {
        if symbolic.graph.is_none() {
            return vec![X; width];
        }
        let read = self.reads.len() as u32;
        let bits = (0..width as u8).map(|bit| Origin::Stored { read, bit });
        let stored = || bits.map(|bit| symbolic.add(Gate::Variable(bit))).collect();
        let mut data = self.reads.entry(place.clone()).or_insert_with(stored).clone();
        for (other, written) in self.writes.iter().filter(|(other, _)| other.base == place.base) {
            let is_same = equal(symbolic, &place.address, &other.address);
            for (bit, &written) in data.iter_mut().zip(written) {
                *bit = symbolic.add(Gate::Mux([is_same, written, *bit]));
            }
        }
        data
    }
}

/// Gives the bus of a grid the numbers of the lines that are on, and last whether any is missing.
fn encode_lines(symbolic: &mut Symbolic, memory: &Memory) {
    let (mut bits, mut has_all) = (Vec::new(), Term::TRUE);
    for lines in &memory.lines {
        let terms = symbolic.terms(lines);
        for bit in 0..width(lines) {
            bits.push(any(symbolic, terms.chunks(1 << bit).skip(1).step_by(2).flatten()));
        }
        let has_one = any(symbolic, terms.iter());
        has_all = symbolic.add(Gate::And([has_all, has_one]));
    }
    bits.extend((!bits.is_empty()).then_some(!has_all));
    memory.ports[0].address.iter().zip(bits).for_each(|(&coil, bit)| symbolic.put_coil(coil, bit));
}

fn any<'a>(symbolic: &mut Symbolic, terms: impl Iterator<Item = &'a Term>) -> Term {
    !terms.fold(Term::TRUE, |none, &term| symbolic.add(Gate::And([none, !term])))
}

fn equal(symbolic: &mut Symbolic, a: &[Term], b: &[Term]) -> Term {
    debug_assert_eq!(a.len(), b.len(), "the ports of a memory have addresses of one width");
    a.iter().zip(b).fold(Term::TRUE, |all, (&a, &b)| {
        let differs = symbolic.add(Gate::Xor([a, b]));
        symbolic.add(Gate::And([all, !differs]))
    })
}
