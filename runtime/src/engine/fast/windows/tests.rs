//! Both forms of a program against plain simulation, since a processor gets only one of them.

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::Window;
use super::program::Program;
use super::program::Signals;
use crate::engine::fast::machine::{Machine, Origin, Stepper};
use crate::engine::fast::method::Stop;
use crate::engine::fast::store::Ports;
use crate::logic::{Gate, Graph, Term, simulate};

const INPUTS: usize = 5;

/// Gates, registers and latches, of which some are in loops. The inputs seldom change, so a latch
/// may hold for a whole word.
fn machine(random: &mut Random) -> Machine {
    let (mut graph, count) = (Graph::default(), random.random_range(1..80));
    let mut variable = |origin| graph.add(Gate::Variable(origin));
    let coils = (0..count).map(|it| variable(Origin::Output(it))).collect_vec();
    let mut terms = (0..INPUTS as u32).map(|it| variable(Origin::Input(it))).collect_vec();
    terms.push(Term::FALSE);
    let any = |terms: &[Term], random: &mut Random| {
        terms.choose(random).unwrap().inverted_if(random.random())
    };
    let mut outputs = Vec::new();
    for &coil in &coils {
        terms.extend(random.random_bool(0.2).then(|| any(&coils, random)));
        for _ in 0..random.random_range(0..5) {
            let [a, b, c] = [(); 3].map(|()| any(&terms, random));
            let gates = [Gate::And([a, b]), Gate::Xor([a, b]), Gate::Mux([a, b, c])];
            terms.push(graph.add(*gates.choose(random).unwrap()));
        }
        let (holds, data) = (any(&terms, random), any(&terms[terms.len() - 4..], random));
        outputs.push(if random.random() { graph.mux(holds, coil, data) } else { data });
        terms.push(coil);
    }
    let (gates, ports) = (graph.into_gates(), Ports::default());
    Machine { gates, outputs, coils: 0, inputs: INPUTS, tangles: vec![], ports }
}

fn step(machine: &Machine, outputs: &[bool], input: impl Fn(usize) -> bool) -> Vec<bool> {
    let values = simulate(&machine.gates, |origin| match origin {
        Origin::Output(output) => outputs[output as usize],
        Origin::Input(index) => input(index as usize),
        _ => unreachable!("there is no store and no tangle"),
    });
    machine.outputs.iter().map(|term| term.among(&values)).collect()
}

fn check<const WORDS: usize>(evaluate: impl Fn(&Program, &mut Signals, &[u64])) {
    for seed in 0..150 {
        let random = &mut Random::seed_from_u64(seed);
        let machine = machine(random);
        let program = Program::new(&machine);
        let states = (0..machine.outputs.len() + WORDS).map(|_| random.random_range(0..2));
        let states = states.collect_vec();
        // All but the zero may be left over from another window.
        let mut signals = Signals::new(&[], WORDS * program.size);
        signals[WORDS..].fill_with(|| random.random());
        for word in &mut signals[WORDS * Program::FIRST_SOURCE..WORDS * program.results.start] {
            *word = *[0, 0, u64::MAX, u64::MAX, *word].choose(random).unwrap();
        }
        evaluate(&program, &mut signals, &states);

        let mut outputs = states.iter().map(|&state| state == 1).collect_vec();
        for tick in 0..64 * WORDS {
            let bit = |signal: usize| signals[signal * WORDS + tick / 64] >> (tick % 64) & 1 == 1;
            outputs = step(&machine, &outputs, |input| bit(Program::FIRST_SOURCE + input));
            assert_eq!(program.results.clone().map(bit).collect_vec(), outputs, "{seed} {tick}");
        }
    }
}

#[test]
fn a_window_knows_two_steps_back() {
    for seed in 0..40 {
        let random = &mut Random::seed_from_u64(seed);
        let machine = machine(random);
        let mut window = Window::new(&machine).unwrap();
        let (count, mut inputs) = (machine.outputs.len(), [false; INPUTS]);
        let mut past = vec![vec![false; count]; 2];
        for _ in 0..20 {
            if random.random() {
                let input = random.random_range(0..INPUTS);
                inputs[input] ^= true;
                window.put(count + input, inputs[input]);
            }
            let steps = *[1, 1, 2, 63, 64, 256].choose(random).unwrap();
            window.run(steps, Stop::Never);
            for _ in 0..steps {
                past.push(step(&machine, &past[past.len() - 1], |input| inputs[input]));
            }
            for back in [1, 2] {
                let earlier = window.earlier(back);
                let earlier = (0..count).map(|output| earlier[output]).collect_vec();
                assert_eq!(earlier, past[past.len() - 1 - back], "{seed}");
            }
        }
    }
}

#[test]
fn the_interpreter_is_exact() {
    check::<1>(|program, signals, states| program.interpret::<1>(signals, states));
    check::<4>(|program, signals, states| program.interpret::<4>(signals, states));
}

#[test]
#[cfg(target_arch = "x86_64")]
fn machine_code_is_exact() {
    check::<1>(|program, signals, states| {
        assert_eq!(program.function(1).is_some(), is_x86_feature_detected!("bmi1"));
        program.evaluate::<1>(signals, states);
    });
    check::<4>(|program, signals, states| {
        assert_eq!(program.function(4).is_some(), is_x86_feature_detected!("avx2"));
        program.evaluate::<4>(signals, states);
    });
}
