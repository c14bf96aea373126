//! Samples of a run, from which to guess what a machine usually does.

use super::listing::listing;
use crate::engine::fast::machine::{Machine, Origin};
use crate::engine::fast::method::number;
use crate::engine::fast::native::Line;
use crate::engine::fast::store::Read;
use crate::logic::Term;

pub struct Samples<'a> {
    /// For each sample, the value of each variable.
    pub states: &'a [Box<[bool]>],
    /// Those of the store after the last sample, which have to do for all.
    pub numbers: &'a [u64],
}

impl Samples<'_> {
    /// Into how many parts of 64 they fall, each of which is spread over the whole.
    pub fn parts(&self) -> usize {
        self.states.len() / 64
    }

    /// Those of each gate in one of the parts, with a bit for each sample.
    pub fn values(&self, machine: &Machine, part: usize) -> Vec<u64> {
        let states = self.states[part..].iter().step_by(self.parts());
        let mut values = Vec::<u64>::with_capacity(machine.gates.len());
        for (index, gate) in machine.gates.iter().enumerate() {
            let value = if let Some(variable) = machine.variable(index) {
                number(states.clone().map(|state| state[variable]))
            } else if let Some((read, bit)) = Origin::stored(gate) {
                let Read { base, address } = &machine.ports.reads[read];
                let is_on = |term: &Term, sample: u32| term.among(&values) >> sample & 1 == 1;
                let place = |sample| number(address.iter().map(|it| is_on(it, sample))) as usize;
                number((0..64).map(|sample| self.numbers[base + place(sample)] >> bit & 1 == 1))
            } else {
                gate.evaluate(|operand| values[operand]).unwrap_or_default()
            };
            values.push(value);
        }
        values
    }

    /// By a sweep of the `machine`, in the mean.
    pub fn lines_run(&self, machine: &Machine) -> f64 {
        let values = self.values(machine, 0);
        let (mut outer, mut running, mut count) = (Vec::new(), u64::MAX, 0.0);
        for line in listing(machine) {
            match line {
                Line::If(term) => {
                    outer.push(running);
                    running &= term.among(&values);
                }
                Line::End => running = outer.pop().expect("a block is open"),
                _ => count += f64::from(running.count_ones()),
            }
        }
        count / 64.0
    }
}
