use std::collections::BTreeSet;
use std::path::Path;
use std::time::Instant;

use itertools::{Itertools, iproduct};
use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};
use relayc_compiler::analysis::prove::{Obstacle, Verdict, promising_chips, prove};
use relayc_compiler::{Compiler, MemoryFiles};
use relayc_runtime::{EngineKind, Netlist};

use crate::circuits::{
    Random, bus, compile, compile_with_specs, deadline, read, seeded, set, tangle,
};

fn verdicts(source: &str) -> Vec<Verdict> {
    let (netlist, specs) = compile_with_specs(source);
    specs.iter().map(|spec| prove(&netlist, spec, deadline())).collect()
}

fn words(source: &str) -> String {
    let words = verdicts(source).into_iter().map(|verdict| match verdict {
        Verdict::Proved => "true",
        Verdict::Refuted(_) => "false",
        Verdict::Unknown(_) => "unknown",
    });
    words.format(" ").to_string()
}

/// Every value of `[a, w]` from `delay` on, from every state and phase and for every input.
fn outcomes(netlist: &Netlist, delay: u64) -> BTreeSet<u64> {
    let (circuit, a) = (netlist.circuit(), bus(netlist, "a"));
    let watched = [bus(netlist, "a"), bus(netlist, "w")].concat();
    let phases = if circuit.clocks.is_empty() { 1 } else { 6 };
    let mut outcomes = BTreeSet::new();
    for (phase, state, input) in iproduct!(0..phases, 0..1 << circuit.coils.len(), 0..4) {
        let mut engine = EngineKind::Reference.start(circuit, &a);
        engine.run(phase);
        circuit
            .coils
            .iter()
            .enumerate()
            .for_each(|(bit, &it)| engine.preset(it, state >> bit & 1 == 1));
        set(&mut *engine, &a, input);
        engine.run(delay);
        for _ in 0..3 {
            engine.step();
            outcomes.insert(read(&mut *engine, &watched));
        }
    }
    outcomes
}

/// The spec that allows just what simulation has seen is true, and one that allows less is not.
#[test]
fn agrees_with_exhaustive_simulation() {
    for mut random in seeded(250) {
        let (has_clocks, delay) = (random.random_bool(0.3), random.random_range(0..5));
        let chip = tangle(&mut random, has_clocks);
        let outcomes = outcomes(&compile(&chip("")), delay);
        let all: u64 = outcomes.iter().map(|outcome| 1 << outcome).sum();
        let missing = *outcomes.iter().choose(&mut random).unwrap();
        let specs = [all, all & !(1 << missing)]
            .map(|it| format!("spec ({it} >> [a, w]) & 1 after {delay};"));
        let source = chip(&specs.concat());
        let [Verdict::Proved, Verdict::Refuted(example)] = &verdicts(&source)[..] else {
            panic!("{source}\n{}", words(&source))
        };

        let netlist = compile(&source);
        let (a, w) = (bus(&netlist, "a"), bus(&netlist, "w"));
        let mut engine = EngineKind::Reference.start(netlist.circuit(), &a);
        engine.run(example.tick);
        example.coils.iter().for_each(|&(coil, powered)| engine.preset(coil, powered));
        set(&mut *engine, &a, example.inputs[0].1.small().unwrap() as u64);
        engine.run(delay + 1);
        assert_eq!(read(&mut *engine, &[a, w].concat()), missing, "{source}\n{example:?}");
    }
}

/// Over `A` and `B`, and never an error.
fn expression(random: &mut Random, depth: u32) -> String {
    if depth == 0 {
        return ["A", "B", "A", "B", "B[1]", "[B, A[0]]", "5", "(0 - 3)"]
            .choose(random)
            .unwrap()
            .to_string();
    }
    let shapes = [
        "X + Y",
        "X - Y",
        "X * Y",
        "X / (Y | 1)",
        "X % (Y | 1)",
        "X << (Y & 3)",
        "X >> (Y & 7)",
        "X & Y",
        "X ^ Y",
        "X | Y",
        "X == Y",
        "X != Y",
        "X < Y",
        "X <= Y",
        "X > Y",
        "X >= Y",
        "X && !Y",
        "X || Y",
        "!X",
        "-X",
        "X ? Y : A",
        "any(X)",
        "all((X + 0)[0..2])",
        "(X + 0)[1..4]",
        "[A, B][Y & 1]",
        "(X + 0)[Y & 7]",
    ];
    let [x, y] = [(); 2].map(|()| {
        let depth = random.random_range(0..depth);
        expression(random, depth)
    });
    format!("({})", shapes.choose(random).unwrap().replace('X', &x).replace('Y', &y))
}

/// With the inputs as constants, the same expression is worked out by the evaluator.
#[test]
fn arithmetic_is_that_of_constants() {
    let mut decided = 0;
    for mut random in seeded(200) {
        let expression = expression(&mut random, 4);
        let on_wires = expression.replace('A', "a").replace('B', "b");
        let on_constants = expression.replace('A', "x[0..3]").replace('B', "y[0..2]");
        let source = format!(
            "chip Main(in a[3], in b[2]) {{ for x in 0..8 {{ for y in 0..4 {{
                const VALUE = {on_constants};
                spec a != x || b != y || {on_wires} == VALUE after 0;
            }} }} }}"
        );
        let verdicts = verdicts(&source);
        if !matches!(verdicts[0], Verdict::Unknown(Obstacle::NoWidth)) {
            assert!(
                verdicts.iter().all(|it| matches!(it, Verdict::Proved)),
                "{source}\n{verdicts:?}"
            );
            decided += 1;
        }
    }
    assert!(decided > 180, "only {decided} have widths that the prover can follow");
}

#[test]
fn an_error_breaks_a_spec_unless_it_is_guarded() {
    let source = "chip Main(in a[4], in b[3]) {
        spec a / b <= a after 0;
        spec b == 0 || a / b <= a after 0;
        spec a[b] <= 1 after 0;
        spec b < 4 ? a[b] <= 1 : true after 0;
        spec !1 || a == 16 after 0;
    }";
    assert_eq!(words(source), "false true false true false");
}

#[test]
fn finds_the_one_input_in_billions() {
    let source = "chip Main(in a[40], out y) { y = a != 0x12_3456_789a; spec y after 1; }";
    let [Verdict::Refuted(example)] = &verdicts(source)[..] else { panic!("it is false") };
    assert_eq!(example.inputs[0].1.small(), Some(0x12_3456_789a));
}

#[test]
fn a_long_delay_round_a_loop_costs_little() {
    let source = "chip Main(in load, in d, out q) {
        q = load ? d : q;
        spec !load || q == d after 1_000_000_000_000;
        spec q == d after 1_000;
    }";
    assert_eq!(words(source), "true false");
}

#[test]
fn what_is_not_decided_is_unknown() {
    let (netlist, specs) = compile_with_specs(
        "chip Main(in a[32], in b[32], in c[32]) {
            spec a * (b + c) == a * b + a * c after 0;
            spec 1 << a > 0 after 0;
        }",
    );
    let [hard, vast] = [0, 1].map(|spec| prove(&netlist, &specs[spec], Instant::now()));
    assert!(matches!(hard, Verdict::Unknown(Obstacle::Time)), "{hard:?}");
    assert!(matches!(vast, Verdict::Unknown(Obstacle::TooLarge)), "{vast:?}");
}

#[test]
fn a_wide_adder_is_proved() {
    let files = MemoryFiles::default().with("main.relay", "use std::{Adder};");
    let mut compiler = Compiler::new(&files);
    let chips = promising_chips(&mut compiler, Path::new("main.relay"), Some("Adder<64>")).unwrap();
    let netlist = compiler.netlist(chips[0].clone()).unwrap();
    let verdict = prove(&netlist, &compiler.specs(&chips[0])[0], deadline());
    assert!(matches!(verdict, Verdict::Proved), "{verdict:?}");
}
