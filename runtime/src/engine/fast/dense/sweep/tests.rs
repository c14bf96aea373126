//! Both forms of the sweep against plain simulation, since a circuit gets only one of them.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::*;
use crate::engine::fast::dense::Dense;
use crate::engine::fast::machine::{Origin, Stepper};
use crate::engine::fast::method::{Stop, number};
use crate::engine::fast::store::{Ports, Read};
use crate::logic::{Gate, Graph, Term, simulate};

const WIDTH: usize = 14;
const REGISTERS: usize = 4;
const INPUTS: usize = 6;

/// Registers that are loaded from operations on words, and from reads of the store.
pub fn datapath(random: &mut Random) -> Machine {
    let (mut graph, mut ports) = (Graph::default(), Ports { size: 12, ..Ports::default() });
    let mut variable = |origin| graph.add(Gate::Variable(origin));
    let state =
        (0..(WIDTH * REGISTERS) as u32).map(|it| variable(Origin::Output(it))).collect_vec();
    let mut controls = (0..INPUTS as u32).map(|it| variable(Origin::Input(it))).collect_vec();
    let mut words = state.chunks(WIDTH).map(<[Term]>::to_vec).collect_vec();
    let any = |terms: &[Term], random: &mut Random| {
        terms.choose(random).unwrap().inverted_if(random.random())
    };
    let most = *[8, 40].choose(random).unwrap();
    for _ in 0..random.random_range(1..most) {
        let [a, b] = [words.len() - 1, random.random_range(0..words.len())].map(|it| &words[it]);
        let (control, operation) = (any(&controls, random), random.random_range(0..9));
        let read = ports.reads.len() as u32;
        if operation == 0 {
            let address = vec![any(a, random), any(&[Term::TRUE, control], random), any(b, random)];
            ports.reads.push(Read { base: random.random_range(0..5), address });
        }
        // Most words have like bits, which go in lanes.
        let (third, [invert, is_alike]) =
            (words.choose(random).unwrap(), [0.5, 0.9].map(|it| random.random_bool(it)));
        let word = (0..WIDTH).map(|bit| match operation {
            1 if is_alike => Gate::And([a[bit].inverted_if(invert), b[(bit + 1) % WIDTH]]),
            3 if is_alike => Gate::Xor([a[bit], if invert { control } else { b[bit] }]),
            5 if is_alike => Gate::Mux([third[bit], a[bit], b[bit].inverted_if(invert)]),
            6.. if is_alike => Gate::Mux([control, a[bit], b[bit].inverted_if(invert)]),
            0 => Gate::Variable(Origin::Stored { read, bit: 4 * bit as u8 + 11 }),
            1 => Gate::And([any(a, random), any(b, random)]),
            2 => Gate::And([a[bit], control]),
            3 | 4 => Gate::Xor([a[bit], any(b, random)]),
            5 => Gate::Mux([any(a, random), any(a, random), any(b, random)]),
            _ => Gate::Mux([control, a[bit], b[bit].inverted_if(random.random())]),
        });
        let word = word.map(|gate| graph.add(gate)).collect_vec();
        controls.extend(random.random_bool(0.3).then_some(word[0]));
        words.push(word);
    }
    let mut outputs = Vec::new();
    for (register, data) in state.chunks(WIDTH).zip(words.iter().rev()) {
        let load = if random.random_bool(0.2) { Term::TRUE } else { any(&controls, random) };
        outputs.extend(data.iter().zip(register).map(|(&new, &old)| graph.mux(load, new, old)));
    }
    let gates = graph.into_gates();
    let mut machine = Machine { gates, outputs, coils: 0, inputs: INPUTS, tangles: vec![], ports };
    machine.prune();
    machine
}

pub fn step(machine: &Machine, variables: &[bool], numbers: &[u64]) -> Vec<bool> {
    let mut values = vec![false; machine.gates.len()];
    // Each round gets one more read right.
    for _ in 0..=machine.ports.reads.len() {
        values = simulate(&machine.gates, |origin| match origin {
            Origin::Output(output) => variables[output as usize],
            Origin::Input(input) => variables[machine.outputs.len() + input as usize],
            Origin::Stored { read, bit } => {
                let Read { base, address } = &machine.ports.reads[read as usize];
                let address = number(address.iter().map(|term| term.among(&values)));
                numbers[base + address as usize] >> bit & 1 == 1
            }
            Origin::Member => unreachable!("there is no tangle"),
        });
    }
    machine.outputs.iter().map(|term| term.among(&values)).collect()
}

fn check(compile: fn(&Machine) -> Option<Program>) {
    for seed in 0..300 {
        let random = &mut Random::seed_from_u64(seed);
        let machine = datapath(random);
        let mut dense = Dense::new(&machine, compile(&machine).unwrap());
        dense.numbers().fill_with(|| random.random());
        let mut variables = Vec::new();
        for _ in 0..30 {
            while variables.len() < machine.variable_count() {
                let on = random.random();
                dense.put(variables.len(), on);
                variables.push(on);
            }
            dense.run(1, Stop::Never);
            variables = step(&machine, &variables, dense.numbers());
            assert!((0..).zip(&variables).all(|(output, &on)| dense.get(output) == on), "{seed}");
        }
    }
}

#[test]
fn shrinking_keeps_each_output_and_drops_gates() {
    let (mut before, mut after) = (0, 0);
    for seed in 0..300 {
        let random = &mut Random::seed_from_u64(seed);
        let machine = datapath(random);
        let (shrunk, numbers) = (machine.shrunk(), random.random::<[u64; 12]>());
        for _ in 0..20 {
            let variables = (0..machine.variable_count()).map(|_| random.random()).collect_vec();
            assert_eq!(step(&shrunk, &variables, &numbers), step(&machine, &variables, &numbers));
        }
        (before, after) = (before + machine.gates.len(), after + shrunk.gates.len());
    }
    assert!(after < before, "{after} of {before}");
}

#[test]
fn the_interpreter_is_exact() {
    check(interpreted);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn machine_code_is_exact() {
    check(if is_x86_feature_detected!("bmi1") { native::compile } else { sweep });
}
