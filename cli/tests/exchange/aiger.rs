//! And-inverter graphs.

use itertools::Itertools;

use crate::graphs::Graph;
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
        ("aig 2 1 0 0 1\n\x05\x01", "the AND gate 4 is cut off or garbled"),
        ("aig 1 1 0 1 0\r\n2\r\n", "line ends were changed"),
        ("aag 1 1 0 0 0\n3\n", "literal 3 is odd or too large"),
        ("aag 1 1 0 0 0\n4\n", "literal 4 is odd or too large"),
        ("aag 1 1 1 0 0\n2\n4 2\n", "need over 1 variables"),
        ("aag 2 1 1 0 0\n2\n\n4 2 2\n", "x.aig:4"),
        ("aag 1 1 0 0 0\n2\ni1 a\n", "there is no `i1`"),
        ("aag 1 1 0 0 0\n2\ni0 a\ni0 b\n", "`i0` is named twice"),
        ("aag 1 1 0 1 0\n2\n2\n3\n", "expected a symbol"),
    ];
    for (text, cause) in cases {
        Folder::with("x.aig", text).assert_refused("x.aig", cause);
    }
}

/// The watched values once the inputs have had their effect.
fn values(folder: &Folder, file: &str, inputs: &[(&str, u8)], watched: &[&str]) -> Vec<u8> {
    let changes = inputs.iter().map(|&(port, value)| Change::new(2, port, value)).collect_vec();
    let last = folder.relays(&[file], &changes, watched, 12).pop().unwrap();
    last.iter().map(|value| value.try_into().unwrap()).collect()
}

#[test]
fn legal_files_mean_what_they_say() {
    let check = |file: &[u8], inputs: &[(&str, u8)], expected: &[(&str, u8)]| {
        let (watched, expected): (Vec<_>, Vec<_>) = expected.iter().copied().unzip();
        let found = values(&Folder::with("x.aig", file), "x.aig", inputs, &watched);
        assert_eq!(found, expected, "{}", file.escape_ascii());
    };
    // Bad states need neither spare variables nor latches.
    check(b"aag 1 0 1 1 0 1\n2 3 2\n2\n3\nb0 oops\n", &[], &[("o", 0), ("oops", 1)]);
    check(b"aig 1 1 0 0 0 2\n2\n3\nb0 on\nb1 off\n", &[("i", 1)], &[("on", 1), ("off", 0)]);
    // An input that a bad state reads is no clock.
    check(b"aag 2 1 1 0 0 1\n2\n4 5\n2\ni0 clock\n", &[("clock", 1)], &[("l", 0), ("bad", 1)]);
    // Latches start at 0, 0, 1 and, left open, at 0.
    check(b"aig 4 0 4 0 0\n2\n4 0\n6 1\n8 8\n", &[], &[("l", 4)]);
    // Unused variables, gates out of order, and no last line end.
    check(b"aag 9 2 0 1 2\n18\n4\n6\n6 8 1\n8 4 18", &[("i", 3)], &[("o", 1)]);
    // A symbol in Latin-1, one with a space, and ABC's data after the `c`.
    let abc = b"aig 1 1 0 1 0\n2\ni0 a\xffb\no0 carry out\ncn\0\0\0\x02x\0\n\xff";
    check(abc, &[("a_b", 1)], &[("carry_out", 1)]);
    // A port's lowest bit is bit 0, and a gap stays one.
    let offsets = b"aig 2 2 0 2 0\n2\n4\ni0 a[4]\ni1 a[5]\no0 y[-1]\no1 y[1]\n";
    check(offsets, &[("a", 3)], &[("y", 5)]);
    // What has no symbol does not join a bus that is called `i`.
    check(b"aig 2 2 0 1 0\n4\ni0 i[0]\n", &[("i_2", 2)], &[("o", 1)]);
    // Several names, and latches that hold the inverse.
    let aliases = b"aig 2 0 2 1 0\n2\n5\n4\nl0 a[0] s[0]\nl1 !a[1] !s[1]\n";
    check(aliases, &[], &[("a", 2), ("s", 2), ("o", 0)]);
    check(aliases, &[("clk", 1)], &[("a", 0), ("s", 0), ("o", 1)]);
}

#[test]
fn a_register_that_lacks_bits_is_offered_only_bit_by_bit() {
    let folder = Folder::with("x.aig", "aig 2 0 2 0 0\n2 1\n4\nl0 r[1]\nl1 r[2]\n");
    assert_eq!(values(&folder, "x.aig", &[], &["r[1]", "r[2]"]), [1, 0]);
    let whole = folder.command("relayc", &["run", "x.aig", "--watch", "r"]).output().unwrap();
    assert!(!whole.status.success(), "{whole:?}");
}

#[test]
#[ignore = "needs Yosys"]
fn registers_keep_all_their_names_through_yosys() {
    let design = "module m(input clk, output reg [1:0] q = 1);
        reg [1:0] s = 2; wire [1:0] also = s;
        always @(posedge clk) begin s <= s + 1; q <= s; end endmodule";
    let folder = Folder::with("x.v", design);
    for options in ["", "-ascii", "-zinit", "-zinit -ascii"] {
        let script =
            format!("synth -top m; dffunmap; aigmap; write_aiger -symbols {options} x.aig");
        folder.run("yosys", &["-q", "-p", &script, "x.v"]);
        let watched = ["s", "also", "q"];
        assert_eq!(values(&folder, "x.aig", &[], &watched), [2, 2, 1], "{options}");
        assert_eq!(values(&folder, "x.aig", &[("clk", 1)], &watched), [3, 3, 2], "{options}");
    }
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
            let inputs = random_bits(&mut random, graph.inputs);
            let bits =
                graph.names('i').into_iter().zip(0..).map(|(name, bit)| (name, inputs.bit(bit)));
            changes.extend(bits.map(|(name, bit)| Change::new(case * (delay + 1), name, bit)));
            let levels = (0..graph.inputs).map(|bit| inputs.bit(bit as u64)).collect_vec();
            let step = graph.step(&mut Vec::new(), &levels);
            expected.push(vec![number(graph.outputs.iter().map(|&output| step.of(output)))]);
        }
        let outputs = format!("[{}]", graph.names('o').join(", "));
        let rows = folder.relays(&["x.aig"], &changes, &[&outputs], CASES * (delay + 1));
        assert_same(&rows.into_iter().skip(delay).step_by(delay + 1).collect(), &expected, name);
    }
}
