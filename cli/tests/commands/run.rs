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
fn equiv_refuses_memory() {
    Folder::new("chip Main(in a, out y) { y = a | y; }").refuses(
        "equiv main.relay main.relay",
        1,
        "feedback loop through `y`",
    );
}
