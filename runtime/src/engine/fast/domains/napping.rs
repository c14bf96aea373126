//! The stepper of a small domain that walks: a sweep that *naps* while nothing moves.
//!
//! Such a domain is busy for a few ticks after a crossing changes, and then rests. Its machine gets
//! flags that say so, and registers for the gates that read only inputs, so that the sweep passes over
//! those until an input is put.
//!
//! # Why it is exact
//!
//! A step reads only coils and inputs. So after one that changes no coil, all are alike until something
//! is put. A register is loaded in the first step after any input is put, and so always equals its gate.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use crate::engine::fast::dense::{Dense, sweep};
use crate::engine::fast::machine::{Machine, Origin, Stepper};
use crate::engine::fast::method::{Stop, bits};
use crate::engine::fast::store::Store;
use crate::logic::{Gate, Graph, Term};

/// More gates and variables than these, in every step and in all, are quicker by events.
const MOST_BUSY_GATES: usize = 700;
const MOST_GATES: usize = 4_000;

/// The outputs that follow the machine's own, ahead of the registers: whether an input has been put,
/// and whether the last step changed a coil, and a watched output. The alarm turns over to stop the sweep.
const STIRRED: usize = 0;
const MOVED: usize = 1;
const NOTICED: usize = 2;
const ALARM: usize = 3;
const FLAGS: usize = 4;

#[derive(Clone)]
pub struct Napping {
    machine: Arc<Machine>,
    watched: Vec<usize>,
    sweep: Dense,
    /// The flags and the registers.
    added: usize,
    is_idle: bool,
    has_napped: bool,
}

impl Napping {
    /// `None` if the machine is too large to gain.
    pub fn new(machine: &Machine) -> Option<Self> {
        let busy = reading_coils(machine).into_iter().filter(|&reads| reads).count();
        let is_small = busy + machine.outputs.len() <= MOST_BUSY_GATES
            && machine.gates.len() + machine.inputs <= MOST_GATES;
        is_small.then(|| Self::watching(machine.shrunk().into(), &[]))
    }

    fn watching(machine: Arc<Machine>, watched: &[usize]) -> Self {
        let (flagged, own) = (with_flags(&machine, watched), machine.outputs.len());
        let mut sweep = Dense::new(&flagged, sweep(&flagged).expect("it is small"));
        sweep.watch(&[own + ALARM]);
        sweep.put(own + STIRRED, true);
        let (watched, added) = (watched.to_vec(), flagged.outputs.len() - own);
        Self { machine, watched, sweep, added, is_idle: false, has_napped: false }
    }

    fn place(&self, variable: usize) -> usize {
        variable + if variable < self.machine.outputs.len() { 0 } else { self.added }
    }
}

impl Stepper for Napping {
    fn put(&mut self, variable: usize, on: bool) {
        self.put_word(variable, 1, on.into());
    }

    fn put_word(&mut self, first: usize, mask: u64, levels: u64) {
        self.sweep.put_word(self.place(first), mask, levels);
        self.sweep.put(self.machine.outputs.len() + STIRRED, true);
        self.is_idle = false;
    }

    fn get(&self, output: usize) -> bool {
        self.sweep.get(output)
    }

    fn get_word(&self, first: usize, count: usize) -> u64 {
        self.sweep.get_word(first, count)
    }

    fn earlier(&self, steps: usize) -> FixedBitSet {
        assert_eq!(steps, 1, "only a leap looks further back");
        let before = self.sweep.earlier(1);
        bits(
            self.machine.outputs.len(),
            |it| if self.has_napped { self.get(it) } else { before[it] },
        )
    }

    fn store(&self) -> &Store {
        self.sweep.store()
    }

    fn numbers(&mut self) -> &mut [u64] {
        self.sweep.numbers()
    }

    fn watch(&mut self, outputs: &[usize]) {
        if outputs != self.watched {
            let old = std::mem::replace(self, Self::watching(self.machine.clone(), outputs));
            (0..old.machine.variable_count()).for_each(|it| self.put(it, old.get(old.place(it))));
        }
    }

    fn run(&mut self, steps: u64, stop: Stop) -> Option<u64> {
        let (flags, mut ran) = (self.machine.outputs.len(), 0);
        while !self.is_idle && ran < steps {
            self.has_napped = false;
            ran += self.sweep.run(steps - ran, Stop::AtChange)?;
            self.is_idle = !self.get(flags + MOVED);
            match stop {
                Stop::AtChange if self.get(flags + NOTICED) => return Some(ran),
                Stop::WhenSettled if self.is_idle => return Some(ran),
                _ => {}
            }
        }
        self.has_napped = ran < steps;
        (self.has_napped && stop == Stop::WhenSettled).then_some(1)
    }

    fn is_idle(&self) -> bool {
        self.is_idle
    }
}

/// For each gate, whether it depends on a coil.
fn reading_coils(machine: &Machine) -> Vec<bool> {
    let mut reads = Vec::<bool>::new();
    for gate in &machine.gates {
        let is_coil = matches!(gate.variable(), Some(Origin::Output(_)));
        reads.push(is_coil || gate.operands().iter().any(|it| reads[it.index()]));
    }
    reads
}

fn with_flags(machine: &Machine, watched: &[usize]) -> Machine {
    let (mut flagged, mut graph, own) = (machine.clone(), Graph::default(), machine.outputs.len());
    let old =
        |graph: &mut Graph<_>, it: usize| graph.add(Gate::Variable(Origin::Output(it as u32)));
    let reads_coils = reading_coils(machine);
    let busy = machine.gates.iter().zip(&reads_coils).filter(|it| *it.1);
    let read = busy.flat_map(|it| it.0.operands()).chain(&machine.outputs).map(|it| it.index());
    let is_work = |&gate: &usize| !reads_coils[gate] && !machine.gates[gate].operands().is_empty();
    let kept: FixedBitSet = read.filter(is_work).collect();
    let (stirred, mut plain, mut registers) =
        (old(&mut graph, own + STIRRED), Vec::new(), Vec::new());
    flagged.move_to(&mut graph, |graph, index, gate, moved| {
        let terms = if reads_coils[index] { moved } else { &plain };
        let term = graph.add(gate.map(|operand| operand.among(terms)));
        plain.push(term);
        if !kept.contains(index) {
            return term;
        }
        let register = old(graph, own + FLAGS + registers.len());
        registers.push(graph.mux(stirred, term, register));
        registers[registers.len() - 1]
    });
    let mut any_changes = |outputs: &mut dyn Iterator<Item = usize>| {
        outputs.fold(Term::FALSE, |any, output| {
            let before = old(&mut graph, output);
            let changes = graph.xor(before, flagged.outputs[output]);
            graph.or(any, changes)
        })
    };
    let mut flags = [Term::FALSE; FLAGS];
    flags[MOVED] = any_changes(&mut (0..machine.coils));
    flags[NOTICED] = any_changes(&mut watched.iter().copied());
    let (stops, alarm) = (graph.or(!flags[MOVED], flags[NOTICED]), old(&mut graph, own + ALARM));
    flags[ALARM] = graph.xor(alarm, stops);
    flagged.outputs.extend(flags.into_iter().chain(registers));
    flagged.adopt(graph);
    flagged
}
