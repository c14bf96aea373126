//! And-inverter graphs.

use std::io::BufRead;

use itertools::Itertools;
use num_bigint::BigUint;

use crate::harness::{Change, Folder, Rows, assert_same, number, random_bits, repository, seeded};

/// `q[0]` starts at 1 and turns over while `on`; `q[1]` follows it. The symbols are out of order.
const TOGGLE: &str = "aag 6 1 2 2 3\n2\n4 13 1\n6 4\n6\n4\n8 4 3\n10 5 2\n12 9 11\n\
    i0 on\no0 q[1]\no1 q[0]\nc\nA toggle.\n";

#[test]
fn latches_step_on_an_added_clock() {
    let saved_by_an_editor = format!("\u{feff}{}\r\n", TOGGLE.replace('\n', " \r\n"));
    for text in [TOGGLE, &saved_by_an_editor, &TOGGLE.replace('\n', "\r")] {
        let folder = Folder::with("toggle.AAG", text);
        folder.write(
            "x.relay",
            r#"use "toggle.AAG" as Toggle;
            test "toggles" for Toggle {
                settle; expect q == 1;
                pulse clk; expect q == 3;
                set on = 1;
                pulse clk; expect q == 2;
                pulse clk; expect q == 1;
            }"#,
        );
        folder.run("relayc", &["test", "x.relay"]);
    }
}

#[test]
fn faults_are_named() {
    let cases = [
        ("aag 3 1 0 1 2\n2\n6\n4 6 2\n6 4 2\n", "depends on itself"),
        ("aag 3 1 0 1 1\n2\n6\n6 4 2\n", "literal 4 is used but never defined"),
        ("aag 3 2 0 0 1\n2\n4\n4 2 2\n", "literal 4 is defined twice"),
        ("aag 1 1 0 0 0 0 1\n2\n2\n", "invariant constraint"),
        ("aig 4000000000 4000000000 0 0 0\n", "--max-parts"),
        ("aig 9000000 0 0 0 9000000\n", "more than the file can hold"),
        ("aig 3 2 0 1 1\n6\n", "not valid AIGER"),
        ("", "not valid AIGER"),
    ];
    for (text, cause) in cases {
        Folder::with("x.aig", text).assert_refused("x.aig", cause);
    }
    let bad_symbol = b"aig 1 1 0 0 0\ni0 a\xffb\n";
    Folder::with("x.aig", bad_symbol).assert_refused("x.aig", "valid utf-8");
}

#[test]
#[ignore = "needs ../shared"]
fn the_epfl_circuits_match_their_graphs() {
    const CASES: usize = 8;
    for name in ["adder", "ctrl", "i2c", "multiplier", "sqrt"] {
        let path = repository().join(format!("../shared/outside/epfl/{name}.aig"));
        let bytes = std::fs::read(path).unwrap();
        let (graph, folder) = (Graph::read(&bytes), Folder::with("x.aig", bytes));
        let [delay] = folder.figure("x.aig", ["inputs within "]);
        let (mut changes, mut expected, mut random) = (Vec::new(), Rows::new(), seeded(1));
        for case in 0..CASES {
            let inputs = random_bits(&mut random, graph.input_names.len());
            let bits = graph.input_names.iter().zip(0..).map(|(name, bit)| (name, inputs.bit(bit)));
            changes.extend(bits.map(|(name, bit)| Change::new(case * (delay + 1), name, bit)));
            expected.push(vec![graph.evaluate(&inputs)]);
        }
        let outputs = format!("[{}]", graph.output_names.join(", "));
        let rows = folder.relays(&["x.aig"], &changes, &[&outputs], CASES * (delay + 1));
        assert_same(&rows.into_iter().skip(delay).step_by(delay + 1).collect(), &expected, name);
    }
}

/// Binary AIGER without latches, read without the library that the product uses.
#[derive(Default)]
struct Graph {
    outputs: Vec<usize>,
    gates: Vec<[usize; 2]>,
    input_names: Vec<String>,
    output_names: Vec<String>,
}

impl Graph {
    fn read(mut bytes: &[u8]) -> Self {
        let line = |bytes: &mut &[u8]| bytes.lines().next().unwrap().unwrap();
        let header = line(&mut bytes);
        let counts = header.split(' ').skip(2).map(|count| count.parse::<usize>().unwrap());
        let (inputs, _, outputs, gates) = counts.collect_tuple().unwrap();
        let mut graph = Self::default();
        graph.outputs.extend((0..outputs).map(|_| line(&mut bytes).parse::<usize>().unwrap()));
        for gate in 0..gates {
            let mut literal = 2 * (1 + inputs + gate);
            graph.gates.push([(); 2].map(|()| {
                let length = 1 + bytes.iter().position(|&byte| byte < 0x80).unwrap();
                let digits = bytes.split_off(..length).unwrap().iter().rev();
                literal -= digits.fold(0, |delta, byte| delta << 7 | usize::from(byte & 0x7f));
                literal
            }));
        }
        let mut symbol = |_| line(&mut bytes).split_once(' ').unwrap().1.to_owned();
        graph.input_names.extend((0..inputs).map(&mut symbol));
        graph.output_names.extend((0..outputs).map(symbol));
        graph
    }

    fn evaluate(&self, inputs: &BigUint) -> BigUint {
        let mut values = vec![false];
        values.extend((0..self.input_names.len()).map(|bit| inputs.bit(bit as u64)));
        let value = |values: &[bool], literal: usize| values[literal / 2] != (literal % 2 == 1);
        for &[a, b] in &self.gates {
            values.push(value(&values, a) && value(&values, b));
        }
        number(self.outputs.iter().map(|&literal| value(&values, literal)))
    }
}
