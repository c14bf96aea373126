//! AIGER as the tests know it, apart from the product: read, made at random, simulated and searched.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::io::BufRead;

use itertools::Itertools;
use rand::RngExt;

use crate::harness::Random;

/// Numbered as in a binary file: inputs, then latches, then gates.
#[derive(Default)]
pub struct Graph {
    pub inputs: usize,
    /// The next state and the first, which may be open.
    pub latches: Vec<(usize, Option<bool>)>,
    pub outputs: Vec<usize>,
    pub bad_states: Vec<usize>,
    pub constraints: Vec<usize>,
    gates: Vec<[usize; 2]>,
    symbols: Vec<String>,
}

/// The level of each variable in one step.
pub struct Step(Vec<bool>);

impl Step {
    pub fn of(&self, literal: usize) -> bool {
        self.0[literal / 2] != (literal % 2 == 1)
    }
}

impl Graph {
    /// A binary file with no constraints.
    pub fn read(mut bytes: &[u8]) -> Self {
        let line = |bytes: &mut &[u8]| bytes.lines().next().unwrap().unwrap();
        let numbers = |line: String| line.split(' ').flat_map(str::parse::<usize>).collect_vec();
        let counts = numbers(line(&mut bytes)).into_iter().skip(1).pad_using(5, |_| 0);
        let (inputs, latches, outputs, gates, bad_states) = counts.collect_tuple().unwrap();
        let mut graph = Self { inputs, ..Self::default() };
        let mut rows = |count| (0..count).map(|_| numbers(line(&mut bytes))).collect_vec();
        graph.latches.extend(rows(latches).iter().map(|it| (it[0], Some(it.get(1) == Some(&1)))));
        (graph.outputs, graph.bad_states) = (rows(outputs).concat(), rows(bad_states).concat());
        for gate in 0..gates {
            let mut literal = 2 * (1 + inputs + latches + gate);
            graph.gates.push([(); 2].map(|()| {
                let length = 1 + bytes.iter().position(|&byte| byte < 0x80).unwrap();
                let digits = bytes.split_off(..length).unwrap().iter().rev();
                literal -= digits.fold(0, |delta, byte| delta << 7 | usize::from(byte & 0x7f));
                literal
            }));
        }
        graph.symbols.extend(bytes.lines().map_while(Result::ok).take_while(|line| line != "c"));
        graph
    }

    pub fn names(&self, section: char) -> Vec<&str> {
        let symbols = self.symbols.iter().filter(|it| it.starts_with(section));
        symbols.map(|it| it.split_once(' ').unwrap().1).collect()
    }

    /// It has one bad state, which asks for a value of most latches, and so may lie deep.
    pub fn random(random: &mut Random, has_open_starts: bool) -> Self {
        let (inputs, latches) = (random.random_range(1..3), random.random_range(2..7));
        let mut graph = Self { inputs, latches: vec![(0, None); latches], ..Self::default() };
        let any = |graph: &Self, random: &mut Random| random.random_range(2..graph.next_literal());
        for _ in 0..random.random_range(4..16) {
            graph.gates.push([(); 2].map(|()| any(&graph, random)));
        }
        let mut bad = 1;
        graph.constraints.extend(random.random_bool(0.4).then(|| any(&graph, random)));
        for latch in 0..latches {
            let is_open = has_open_starts && random.random_bool(0.2);
            graph.latches[latch] = (any(&graph, random), (!is_open).then(|| random.random()));
            if random.random_bool(0.7) {
                graph.gates.push([bad, 2 * (1 + inputs + latch) + random.random_range(0..2)]);
                bad = graph.next_literal() - 2;
            }
        }
        graph.bad_states.push(bad);
        graph
    }

    fn next_literal(&self) -> usize {
        2 * (1 + self.inputs + self.latches.len() + self.gates.len())
    }

    /// As ASCII it has its gates backwards. In binary, no literal may be over 127.
    pub fn text(&self, is_ascii: bool) -> String {
        let Self { inputs, latches, bad_states, constraints, gates, .. } = self;
        let (l, a, b, c) = (latches.len(), gates.len(), bad_states.len(), constraints.len());
        let format = if is_ascii { "aag" } else { "aig" };
        let mut text = format!("{format} {} {inputs} {l} 0 {a} {b} {c}\n", inputs + l + a);
        (1..=*inputs).filter(|_| is_ascii).for_each(|it| writeln!(text, "{}", 2 * it).unwrap());
        for (variable, (next, start)) in (1 + inputs..).zip(latches) {
            let own = if is_ascii { format!("{} ", 2 * variable) } else { String::new() };
            writeln!(text, "{own}{next} {}", start.map_or(2 * variable, usize::from)).unwrap();
        }
        bad_states.iter().chain(constraints).for_each(|it| writeln!(text, "{it}").unwrap());
        let gates = (1 + inputs + l..).zip(gates).map(|(it, &[a, b])| (2 * it, a.max(b), a.min(b)));
        if is_ascii {
            text.extend(
                gates.map(|(it, a, b)| format!("{it} {a} {b}\n")).collect_vec().into_iter().rev(),
            );
        } else {
            text.extend(
                gates.flat_map(|(it, a, b)| [it - a, a - b]).map(|it| char::from(it as u8)),
            );
        }
        text
    }

    /// Moves `state` on.
    pub fn step(&self, state: &mut Vec<bool>, inputs: &[bool]) -> Step {
        assert_eq!((state.len(), inputs.len()), (self.latches.len(), self.inputs));
        let mut step = Step([&[false], inputs, state].concat());
        self.gates.iter().for_each(|&[a, b]| step.0.push(step.of(a) && step.of(b)));
        *state = self.latches.iter().map(|&(next, _)| step.of(next)).collect();
        step
    }

    pub fn allows(&self, step: &Step) -> bool {
        self.constraints.iter().all(|&it| step.of(it))
    }

    pub fn starts(&self) -> impl Iterator<Item = Vec<bool>> {
        let levels = |it: &(_, Option<bool>)| it.1.map_or(vec![false, true], |it| vec![it]);
        self.latches.iter().map(levels).multi_cartesian_product()
    }

    /// Whether a run can keep to the constraints for as many steps as there are states, and so for ever.
    pub fn has_endless_run(&self) -> bool {
        let after = |states: BTreeSet<_>, _| self.moves(states).map(|(_, state)| state).collect();
        !(0..1 << self.latches.len()).fold(self.starts().collect(), after).is_empty()
    }

    /// Each allowed step from `states`, and where it leads.
    fn moves(&self, states: BTreeSet<Vec<bool>>) -> impl Iterator<Item = (Step, Vec<bool>)> {
        let inputs = (0..self.inputs).map(|_| [false, true]).multi_cartesian_product();
        let pairs = states.into_iter().cartesian_product(inputs);
        let moves = pairs.map(|(mut state, inputs)| (self.step(&mut state, &inputs), state));
        moves.filter(|(step, _)| self.allows(step))
    }

    /// The fewest steps whose last has `literal`, by trying every input in every state.
    pub fn distance(&self, literal: usize) -> Option<usize> {
        let mut states = BTreeSet::from_iter(self.starts());
        let (mut seen, mut steps) = (states.clone(), 0);
        while !states.is_empty() {
            steps += 1;
            for (step, state) in self.moves(std::mem::take(&mut states)) {
                if step.of(literal) {
                    return Some(steps);
                } else if seen.insert(state.clone()) {
                    states.insert(state);
                }
            }
        }
        None
    }
}
