//! The syntax of AIGER 1.9, for a [`System`].

use std::io::{self, Write};

use relayc_runtime::logic::{Gate, Term, prune};
use relayc_verify::safety::System;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Binary,
    Ascii,
}

/// All that a file holds. The system has no constraint.
#[derive(Default)]
pub struct File {
    pub(super) system: System,
    /// Each variable that is no latch.
    pub(super) inputs: Vec<(String, Term)>,
    /// Of the first latches.
    pub(super) latch_names: Vec<Option<String>>,
    pub(super) outputs: Vec<(String, Term)>,
    pub(super) bad_states: Vec<(String, Term)>,
}

impl File {
    pub fn write(self, encoding: Encoding, out: &mut impl Write) -> io::Result<()> {
        let Self { system, mut inputs, latch_names, mut outputs, mut bad_states } = self;
        let System { graph, mut latches, .. } = system;
        let named = inputs.iter_mut().chain(&mut outputs).chain(&mut bad_states);
        let stored = latches.iter_mut().flat_map(|latch| [&mut latch.now, &mut latch.next]);
        let mut roots = Vec::from_iter(named.map(|(_, term)| term).chain(stored));
        let gates = prune(graph.into_gates(), &mut roots);
        let variables = inputs.iter().map(|it| it.1).chain(latches.iter().map(|it| it.now));
        let (copies, ands) = and_gates(&gates, &Vec::from_iter(variables));
        let literal = |term: Term| number(term.among(&copies));

        let is_ascii = encoding == Encoding::Ascii;
        let (i, l, o, a) = (inputs.len(), latches.len(), outputs.len(), ands.len());
        write!(out, "{} {} {i} {l} {o} {a}", if is_ascii { "aag" } else { "aig" }, i + l + a)?;
        match bad_states.len() {
            0 => writeln!(out)?,
            count => writeln!(out, " {count}")?,
        }
        if is_ascii {
            inputs.iter().try_for_each(|it| writeln!(out, "{}", literal(it.1)))?;
        }
        for latch in &latches {
            if is_ascii {
                write!(out, "{} ", literal(latch.now))?;
            }
            let reset = if latch.start.expect("a circuit has its presets") { " 1" } else { "" };
            writeln!(out, "{}{reset}", literal(latch.next))?;
        }
        outputs.iter().chain(&bad_states).try_for_each(|it| writeln!(out, "{}", literal(it.1)))?;
        for [output, first, second] in ands.into_iter().map(|gate| gate.map(number)) {
            if is_ascii {
                writeln!(out, "{output} {first} {second}")?;
            } else {
                write_packed(output - first, out)?;
                write_packed(first - second, out)?;
            }
        }
        let names = |terms: Vec<(String, Term)>| Vec::from_iter(terms.into_iter().map(|it| it.0));
        let latch_name =
            |at| latch_names.get(at).cloned().flatten().unwrap_or_else(|| format!("state:{at}"));
        let latch_names = (0..l).map(latch_name).collect();
        let sections = [
            ('i', names(inputs)),
            ('l', latch_names),
            ('o', names(outputs)),
            ('b', names(bad_states)),
        ];
        write_symbols(sections, out)?;
        writeln!(out, "c\nWritten by relayc. A step is a tick.")
    }
}

/// Numbers `variables` from 1, and AND gates after them. Gives what each of `gates` has become, and
/// each AND gate with its operands, the larger first.
fn and_gates<V>(gates: &[Gate<V>], variables: &[Term]) -> (Vec<Term>, Vec<[Term; 3]>) {
    let (mut copies, mut ands) = (vec![Term::FALSE; gates.len()], Vec::new());
    (1..).zip(variables).for_each(|(place, it)| copies[it.index()] = Term::of_gate(place));
    let mut and = |a: Term, b: Term| {
        let output = Term::of_gate(1 + variables.len() + ands.len());
        ands.push([output, a.max(b), a.min(b)]);
        output
    };
    for (index, gate) in gates.iter().enumerate() {
        let copy = |term: Term| term.among(&copies);
        let mut choice = |[condition, then, otherwise]: [Term; 3]| {
            let (made, broken) = (and(condition, then), and(!condition, otherwise));
            !and(!made, !broken)
        };
        copies[index] = match *gate {
            Gate::False | Gate::Variable(_) => continue,
            Gate::Xor([a, b]) => choice([a, !b, b].map(copy)),
            Gate::Mux(operands) => choice(operands.map(copy)),
            Gate::And([a, b]) => and(copy(a), copy(b)),
        };
    }
    (copies, ands)
}

fn number(term: Term) -> usize {
    2 * term.index() + usize::from(term.is_inverted())
}

/// Seven bits in a byte, the lowest first.
fn write_packed(mut distance: usize, out: &mut impl Write) -> io::Result<()> {
    while distance >= 0x80 {
        out.write_all(&[distance as u8 | 0x80])?;
        distance >>= 7;
    }
    out.write_all(&[distance as u8])
}

/// A line end would end a symbol, and ABC refuses a file in which two are the same.
fn write_symbols(sections: [(char, Vec<String>); 4], out: &mut impl Write) -> io::Result<()> {
    let mut counts = FxHashMap::<String, u32>::default();
    for (section, names) in sections {
        for (position, name) in names.into_iter().enumerate() {
            let name = name.replace(|it: char| it.is_control() || it.is_whitespace(), " ");
            match counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
                1 => writeln!(out, "{section}{position} {name}")?,
                count => writeln!(out, "{section}{position} {name} #{count}")?,
            }
        }
    }
    Ok(())
}
