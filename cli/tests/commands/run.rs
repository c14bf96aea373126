//! `run`, `test`, and the commands that explain.

use serde_json::{Value, json};

use crate::{COUNTER, Folder};

#[test]
fn a_trace_has_only_the_ticks_that_change() {
    let folder = Folder::new(COUNTER);
    let lines = "{\"tick\": 0, \"values\": {\"q\": \"0x0\"}}\n{\"tick\": 5, \"values\": {\"q\": \"0x1\"}}\n";
    assert_eq!(folder.run("run main.relay --ticks 40 --trace --set hold=1@6 --format json"), lines);
    assert_eq!(
        folder.run("run main.relay --ticks 14 --trace --format csv"),
        "tick,q\n0,0\n5,1\n13,2\n"
    );
}

#[test]
fn long_runs_agree_on_both_engines() {
    let folder = Folder::new(&COUNTER.replace("[4]", "[24]").replace("<4>", "<24>"));
    for options in
        ["--ticks 300000", "--until 'q == 30000'", "--ticks 300000 --trace --watch 'q[12]'"]
    {
        let [fast, reference] = ["fast", "reference"]
            .map(|engine| folder.run(&format!("run main.relay {options} --engine {engine}")));
        assert_eq!(fast, reference);
    }
}

#[test]
fn a_repeating_circuit_is_named_and_costs_nothing_more() {
    let folder = Folder::new(COUNTER);
    assert!(folder.ask("run main.relay").said.contains("repeats every 128 ticks"));
    folder.refuses("run main.relay --until 'q == 3 && hold'", 1, "never");
    folder.refuses("run main.relay --until 'q == 9' --ticks 20", 1, "within 20 ticks");
    assert!(
        folder
            .run("run main.relay --set hold=1 --ticks 1_000_000_000_000")
            .starts_with("tick 999999999999\n")
    );
}

#[test]
fn mistakes_in_options_are_pointed_at() {
    let folder = Folder::new(COUNTER);
    let said =
        folder.ask("run main.relay --set hodl=1 --set hold=2 --until 'q ==' --watch 'q[4]'").said;
    insta::assert_snapshot!(said);
    folder.refuses("run main.relay --ticks 0", 2, "at least 1");
    folder.refuses("run missing.relay", 1, "cannot read `missing.relay`");
}

#[test]
fn a_preset_is_a_start_and_a_set_holds_on() {
    let folder = Folder::new(
        "use std::{Ram};
        chip Main(in clear, inout seal, out q[4]) {
            relay held[4], follower;
            held = held & !clear;
            held -> q;
            seal = seal;
            follower = clear;
            let ram = Ram<4, 4>(address: 0, d: 0, write: 0);
        }",
    );
    folder.write("five.hex", "5");
    let ask =
        |options: &str| folder.ask(&format!("run main.relay --format csv --watch q {options}"));
    for (options, q, is_warned) in [
        ("--preset held=6", 6, false),
        ("--preset held=6 --set clear=1@2", 0, false),
        ("--preset 'held[..2]=2' --load held=five.hex", 6, false),
        ("--set held=6 --set clear=1@2", 6, true),
        ("--set 'ram.cells[1]=6'", 0, true),
        ("--set held=6 --set held=0@1", 6, false),
        ("--set clear=1 --set seal=1 --set follower=1", 0, false),
    ] {
        let answer = ask(options);
        assert!(answer.out.ends_with(&format!(",{q}\n")), "{options}: {}", answer.out);
        assert_eq!(answer.said.contains("`--preset`"), is_warned, "{options}: {}", answer.said);
    }
    assert!(ask("--preset q=1").said.contains("has no coil"));
    folder.refuses("run main.relay --preset held=16", 1, "4 bits");
}

#[test]
fn a_dump_that_looks_like_text_loads_back() {
    let folder = Folder::new("chip Main() { relay c[4][8]; c = c; }");
    folder.run("run main.relay --preset 'c=[49, 32, 50, 10]' --dump c=a.bin");
    assert_eq!(folder.read("a.bin"), "1 2\n");
    assert!(folder.ask("run main.relay --load c=a.bin --dump c=a.hex").said.contains("is text"));
    assert_eq!(folder.read("a.hex"), "31\n20\n32\n0a\n");
}

#[test]
fn a_failed_test_shows_its_last_ticks_and_how_to_repeat_it() {
    let test = "test \"counts\" for Main { set hold = 1; tick 9; expect q == 1; }";
    let answer = Folder::new(&format!("{COUNTER}\n{test}")).ask("test main.relay");
    assert_eq!(answer.status, 1);
    insta::assert_snapshot!(answer.out + &answer.said);
}

#[test]
fn each_kind_of_step_can_fail() {
    let chips = "chip Bell(in on, out ring) { ring = on & !ring; }";
    for (steps, cause) in [
        ("set on = 1; settle;", "repeats every 2 ticks"),
        ("set on = 1; expect ring repeat \"110\";", "110"),
        ("set on = 1; expect ring period 3;", "period"),
        ("until ring within 50;", "ring"),
        ("table on => ring { 0 => 1; }", "ring"),
    ] {
        Folder::new(&format!("{chips} test \"t\" for Bell {{ {steps} }}"))
            .refuses("test", 1, cause);
    }
}

#[test]
fn reports_come_as_json_too() {
    let folder = Folder::new("chip Main(in a, in b, out y) { y = a & !b; spec y == a after 1; }");
    folder.write("or.board", "  a\n  |\n*-/-y\n\nb-@");
    let report = |line: &str| {
        serde_json::from_str::<Value>(&folder.ask(&format!("{line} --format json")).out).unwrap()
    };
    let hops = &report("why main.relay y --set a=1")["answers"][0]["ways"][0]["hops"];
    assert_eq!((&hops[1]["coil"], &hops[1]["part"]), (&json!("b"), &json!("normally_closed")));
    assert_eq!(report("prove main.relay")["inputs"], json!({"a": "0x1", "b": "0x1"}));
    assert_eq!(report("equiv main.relay or.board")["inputs"], json!({"a": "0x1", "b": "0x1"}));
    assert_eq!(report("stats main.relay --set a=1 --peak")["peak"], json!({"coils": 1, "tick": 0}));
}

#[test]
fn a_counterexample_fails_when_pasted() {
    let chip = "chip Main(in a[4], out y[4]) { y = a ^ y; spec y == a after 1; }\n";
    let answer: Value =
        serde_json::from_str(&Folder::new(chip).ask("prove main.relay --format json").out).unwrap();
    Folder::new(&format!("{chip}{}", answer["test"].as_str().unwrap()))
        .refuses("test", 1, "1 failed");
}

#[test]
fn a_preset_option_that_power_on_erases_is_warned_of() {
    let folder = Folder::new(
        "chip Main(in a) { relay lost, kept, w; w = !a; lost = lost & w; kept = kept & !a; }",
    );
    for (relay, is_warned) in [("lost", true), ("kept", false)] {
        let said = folder.ask(&format!("run main.relay --preset {relay}=1")).said;
        assert_eq!(said.contains("erased_preset"), is_warned, "{said}");
    }
}

#[test]
fn a_preset_option_on_the_output_of_a_register_is_warned_of() {
    let folder = Folder::new(
        "use std::Register;
        chip Main(in d, in clk, out y) { let r = Register<1>(d, load: 1, clk); y = !r.q; }",
    );
    for (wire, is_warned) in [("q", true), ("held", false)] {
        let said = folder.ask(&format!("run main.relay --preset r.{wire}=1")).said;
        assert_eq!(said.contains("preset_of_follower"), is_warned, "{said}");
    }
}

#[test]
#[ignore = "needs Yosys"]
fn an_output_reg_is_preset_by_its_own_name() {
    let folder = Folder::new("");
    folder.write(
        "t.v",
        "module t(input c, output reg [3:0] q = 0); always @(posedge c) q <= q + 1; endmodule",
    );
    folder.write("7.hex", "7");
    for option in ["--preset q=7", "--load q=7.hex"] {
        let out = folder.run(&format!("run t.v {option} --set c=1@20 --format json"));
        assert!(out.contains(r#""q": "0x8""#), "{out}");
    }
}

#[test]
fn options_know_timed_and_latching_relays() {
    let folder = Folder::new(
        "chip Main(in a, in b, out y) {
            relay slow(operate: 20), sealed(release: 3), memory(set: a, reset: b);
            slow = a; y = slow & memory; sealed = sealed & !b;
        }",
    );
    folder.refuses("run main.relay --set memory=1", 1, "latching");
    folder.refuses("run main.relay --set sealed=1", 0, "held_latch");
    folder.refuses("stats main.relay --loops", 0, "longest path between latches: 21 ticks");
    assert_eq!(
        folder.run("run main.relay --preset slow=1 --preset memory=1 --ticks 1"),
        "tick 0\ny  1\n"
    );
}

#[test]
fn warnings_know_what_real_parts_do() {
    let said = |main| Folder::new(main).ask("check main.relay").said;
    let bypassed = "chip Main(in a, out y) { relay t(operate: 5); wire q; t = a; q -- t; y = q; }";
    assert!(said(bypassed).contains("bypassed_delay"));
    let quiet =
        "#[external(\"reed\")] chip Sensor(out y) {} chip Key(#[button] in a, out y) { y = a; }
        chip Main(out y, out z) { wire near, a; Sensor(y: near); y = near; Key(a, y: z); }";
    assert!(said(quiet).starts_with("no errors or warnings"), "{}", said(quiet));
    let both = Folder::new("chip Main(in s, in r, out y) { relay m(set: s, reset: r); y = m; }");
    assert!(
        both.run("why main.relay y --set s=1 --set r=1 --ticks 4 --back 3")
            .contains("`r` is powered")
    );
    both.refuses("why main.relay A3.K6", 1, "part number");
}
