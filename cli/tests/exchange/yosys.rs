//! Yosys's JSON, and what is read through Yosys.

use serde_json::{Value, json};

use crate::harness::{Change, Folder, Rows, assert_same, random_bits, repository, seeded};

const CYCLES: usize = 150;

/// Each design has the ports `clk`, `a[8]` and `y`. It runs on the fastest clock that `stats`
/// allows, and its inputs change in the tick after each edge that takes them.
fn compare(design: &str, forms: &[(&str, &str)]) {
    let path = repository().join(format!("cli/tests/exchange/designs/{design}.v"));
    let folder = Folder::with("design.v", std::fs::read(path).unwrap());
    let mut random = seeded(7);
    let inputs: Vec<_> = (0..CYCLES).map(|_| random_bits(&mut random, 8)).collect();

    let changes = inputs.iter().enumerate().map(|(cycle, a)| Change::new(cycle, "a", a.clone()));
    let changes: Vec<_> = changes.collect();
    let wiring = format!(
        "reg clk = 0; reg [7:0] a; {design} dut (.clk(clk), .a(a));
         always @(posedge clk) #2 clk = 0;"
    );
    let bench = (wiring.as_str(), "clk = 1; #1;");
    let expected = folder.icarus("design.v", bench, &changes, &["y"], CYCLES);

    for &(file, script) in [("design.v", "")].iter().chain(forms) {
        if !script.is_empty() {
            let script = format!("hierarchy -top {design}; {script} {file}");
            folder.run("yosys", &["-q", "-p", &script, "design.v"]);
        }
        let [low, high] = folder.figure(file, ["low: ", "high: "]);
        let (period, mut changes) = (low + high, Vec::new());
        for (cycle, a) in inputs.iter().enumerate() {
            let edge = (cycle + 1) * period;
            let start = if cycle == 0 { 0 } else { edge - period + 1 };
            changes.push(Change::new(start, "a", a.clone()));
            changes
                .extend([Change::new(edge, "clk", true), Change::new(edge + high, "clk", false)]);
        }
        let rows = folder.relays(&[file], &changes, &["y"], CYCLES * period + 1);
        let found: Rows = rows.into_iter().skip(period).step_by(period).collect();
        assert_same(&found, &expected, &format!("{design} as {file}"));
    }
}

const GATES: (&str, &str) = ("gates.json", "proc; tribuf; synth -nofsm; write_json");
const WORDS: (&str, &str) = ("words.json", "proc; write_json");

#[test]
#[ignore = "needs Yosys and Icarus"]
fn synchronous_designs_match_icarus_in_every_form() {
    let others = [
        ("odd.json", "synth -nofsm -noabc; muxcover; abc -g all; write_json -compat-int"),
        ("tables.json", "synth -nofsm -flatten -lut 8; write_json"),
        ("x.blif", "synth -nofsm -flatten; dffunmap; write_blif"),
        ("x.aig", "synth -nofsm -flatten; dffunmap; aigmap; write_aiger -symbols"),
    ];
    compare("synchronous", &[&[GATES, WORDS], &others[..]].concat());
}

#[test]
#[ignore = "needs Yosys and Icarus"]
fn large_memories_match_icarus() {
    compare("memories", &[WORDS]);
    compare("gated_memories", &[]);
}

#[test]
#[ignore = "needs Yosys"]
fn the_words_of_a_large_memory_keep_their_names() {
    let design = "module top (input clk, w, input [6:0] a, input [7:0] d, output [7:0] y);
        reg [7:0] m [0:99], unread [0:99];
        always @(posedge clk) if (w) begin m[a] <= d; unread[a] <= d; end
        wire [7:0] unused = unread[a];
        assign y = m[a];
        endmodule";
    let folder = Folder::with("design.v", design);
    folder.write("words.hex", "11 22 33");
    let changes = [(0, "a", 2u8), (4, "a", 99), (4, "d", 7), (4, "w", 1), (8, "clk", 1)];
    let changes = changes.map(|(tick, port, value)| Change::new(tick, port, value));
    let circuit = ["design.v", "--load=m=words.hex"];
    let rows = folder.relays(&circuit, &changes, &["y", "m[1]", "m[99]"], 12);
    assert_eq!(rows[3], [0x33u8, 0x22, 0].map(Into::into));
    assert_eq!(rows[11], [7u8, 0x22, 7].map(Into::into));
    let unread =
        folder.command("relayc", &["run", "design.v", "--ticks=1", "--watch=unread[0]"]).output();
    assert!(!unread.unwrap().status.success(), "a memory that nothing reads was kept");
}

#[test]
#[ignore = "needs Yosys and Icarus"]
fn asynchronous_resets_match_icarus() {
    compare("resets", &[GATES, WORDS]);
}

#[test]
#[ignore = "needs Yosys and Icarus"]
fn latches_and_derived_clocks_match_icarus() {
    compare("clocks", &[GATES, WORDS]);
}

#[test]
#[ignore = "needs Yosys"]
fn any_file_name_is_only_a_name() {
    let name = "a b; write_json \"c\"/-p $(x).v";
    let folder =
        Folder::with(name, "module m(input a, output y); `include \"body file.vh\"\nendmodule");
    let body = name.replace("-p $(x).v", "body file.vh");
    folder.write(&body, "assign y = ~a;");
    assert_eq!(folder.relays(&[name], &[], &["y"], 2)[1], [1u8.into()]);
    let overwrite =
        folder.command("relayc", &["run", name, "--dump", &format!("y={body}")]).output();
    assert!(!overwrite.unwrap().status.success());
    assert_eq!(folder.read(&body), "assign y = ~a;");
}

#[test]
#[ignore = "needs Yosys"]
fn faults_in_verilog_are_named() {
    let cases = [
        ("module m(input a);\n  wire = ;\nendmodule", "x.v:2"),
        ("// m\rmodule m(input\u{a0}a);\rendmodule", "U+00A0"),
        ("module m(input a); other o(a); endmodule", "other"),
        ("module m(input a); endmodule module n(input a); endmodule", "`m`, `n`"),
        (
            "module m(input a, b, output y); assign y = ~a; assign y = ~b; endmodule",
            "another driver",
        ),
        ("", "no module"),
    ];
    for (text, cause) in cases {
        Folder::with("x.v", text).assert_refused("x.v", cause);
    }
}

#[test]
fn a_missing_yosys_is_named() {
    let folder = Folder::with("x.v", "module m; endmodule");
    let output = folder.command("relayc", &["check", "x.v"]).env("PATH", "").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("`yosys` is needed"));
}

/// A module with inputs 2 and 3, and the output 4.
fn netlist(cells: &Value) -> Folder {
    let ports = r#""z": {"direction": "input", "bits": [3, 2]}, "if": {"direction": "output", "bits": [4]}"#;
    Folder::with(
        "x.json",
        format!(r#"{{"modules": {{"m": {{"ports": {{{ports}}}, "cells": {cells}}}}}}}"#),
    )
}

#[test]
fn json_keeps_the_order_of_ports_and_bits() {
    let cell = json!({"type": "$_ANDNOT_", "connections": {"A": [2], "B": [3], "Y": [4]}});
    let folder = netlist(&json!({"gate": cell}));
    let changes: Vec<_> = (0..4).map(|z| Change::new(z, "z", z)).collect();
    let rows = folder.relays(&["x.json"], &changes, &["if_"], 5);
    assert_eq!(rows[1..].concat(), [false, false, true, false].map(Into::into));
    folder.run("relayc", &["build", "x.json", "-o", "x.v"]);
    assert!(folder.read("x.v").contains("input wire [1:0] z,\n  output wire if_,"));
}

#[test]
fn only_gates_without_a_loop_have_a_timing() {
    for (input, has_timing) in [(3, true), (4, false)] {
        let cell = json!({"type": "$_NAND_", "connections": {"A": [2], "B": [input], "Y": [4]}});
        let stats = netlist(&json!({"gate": cell})).run("relayc", &["stats", "x.json"]);
        assert_eq!(stats.contains("inputs within"), has_timing, "{stats}");
    }
}

#[test]
fn faults_in_json_are_named() {
    let not = |input| json!({"type": "$_NOT_", "connections": {"A": input, "Y": [4]}});
    let cases = [
        (json!({"pll": {"type": "SB_PLL40"}}), "`pll` of type `SB_PLL40`"),
        (json!({"wide": not(json!([2, 3]))}), "its port `A`"),
        (json!({"first": not(json!([2])), "second": not(json!([3]))}), "another driver"),
        (json!({"again": {"type": "m"}}), "contains itself"),
        (json!([]), "not a Yosys netlist"),
    ];
    for (cells, cause) in cases {
        netlist(&cells).assert_refused("x.json", cause);
    }
}
