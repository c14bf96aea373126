//! What `prove` and `test` say of specs for all time.

use crate::Folder;

const LIGHTS: &str = "chip Main(in ns, out green_ns, out green_ew) {
    relay late;
    late = ns;
    green_ns = ns;
    green_ew = !late;
    spec always !(green_ns && green_ew);
    spec reachable green_ns && !green_ew;
}
";

#[test]
fn a_counterexample_comes_with_a_test_and_a_waveform() {
    let folder = Folder::new(LIGHTS);
    let answer = folder.ask("prove main.relay --format json --wave out.vcd");
    let lines =
        Vec::from_iter(answer.out.lines().map(|it| it.parse::<serde_json::Value>().unwrap()));
    assert_eq!(answer.status, 1);
    assert_eq!([&lines[0]["verdict"], &lines[1]["verdict"]], ["false", "proved"]);
    assert_eq!([&lines[0]["ticks"], &lines[1]["ticks"]], [2, 3]);
    folder.run("run main.relay --set ns=1 --ticks 2 --wave run.vcd");
    assert_eq!(folder.read("out.vcd"), folder.read("run.vcd"));
    assert!(folder.path("out-2.vcd").exists());
    folder.write("main.relay", LIGHTS.to_owned() + lines[0]["test"].as_str().unwrap());
    folder.refuses("test main.relay", 1, "a spec fails in tick 1");
}

#[test]
fn assumptions_limit_every_kind_of_proof() {
    let chip = |assumed: &str| {
        Folder::new(&format!(
            "chip Main(in a, in b, out y) {{
                y = a & b; power -[a & b]- ground;
                assume {assumed}; spec always !y; spec !y after 1;
            }}"
        ))
    };
    assert!(chip("!(a && b)").run("prove main.relay").contains("3 proved"));
    chip("true").refuses("prove main.relay", 1, "0 proved, 3 false");
    chip("a && !a").refuses("prove main.relay", 1, "no inputs satisfy them in tick 0");
    chip("!held(true, 40)").refuses("prove main.relay", 1, "sooner or later");
}

#[test]
fn slips_are_told_with_their_cure() {
    for (line, cure) in [
        ("spec !a;", "spec always"),
        ("spec always a -> y;", "!a || b"),
        ("spec always a => y;", "!a || b"),
        ("spec always a after 1;", "held(premise, N)"),
        ("assume driven(a);", "name the port itself"),
        ("spec always held(a);", "held(CONDITION, TICKS)"),
    ] {
        Folder::new(&format!("chip Main(in a, out y) {{ y = a; {line} }}")).refuses(
            "prove main.relay",
            1,
            cure,
        );
    }
}

#[test]
fn the_new_words_are_still_free_as_names() {
    let source = "chip Main(in always, in reachable, out assume) {
        relay held; held = always & reachable; assume = held;
        spec always - 1 < 1 after 0; spec always held == past(always & reachable, 1);
        spec !held(held, 2) || assume after 1;
    }";
    assert!(Folder::new(source).run("prove main.relay").contains("3 proved"));
}

#[test]
fn under_jitter_a_test_is_watched_between_ticks() {
    let folder = Folder::new(
        "chip Main(in a, out y, out n) { power -[a]- y else n; spec always y || n; }
        test \"it\" for Main { pulse a; }",
    );
    folder.run("test main.relay");
    folder.refuses("test main.relay --jitter 1", 1, "a spec fails on the way to tick");
}

#[test]
fn equiv_says_what_it_has_shown_of_circuits_with_memory() {
    let folder = Folder::new(
        "chip Seal(in on, in off, out y) { y = (on | y) & !off; }
        chip Twin(in on, in off, out y) { y = on & !off | y & !off; }
        chip Late(in on, in off, out y) { relay k; k = (on | k) & !off; y = k; }
        chip Slow(in on, in off, out y) { relay t(operate: 3); on -> t; y = (t | y) & !off; }
        chip Eager(in on, in off, out y) { y = on | y & !off; }
        chip Careful(in on, in off, out y) { y = on | y & !off; assume !(on && off); }",
    );
    for (other, status, words) in [
        ("Twin", 0, "`y` agrees in every tick"),
        ("Late", 0, "`y` agrees whenever both have settled\n"),
        ("Late --every-tick", 1, "different, in tick 1"),
        ("Slow", 1, "`--inputs-wait` asks for just that"),
        ("Slow --inputs-wait", 0, "if the inputs change only then"),
        ("Eager", 1, "tick 0: set on = 1, off = 1"),
        ("Careful", 0, "in every tick, under their assumptions"),
    ] {
        folder.refuses(
            &format!("equiv main.relay main.relay --top Seal --top {other}"),
            status,
            words,
        );
    }
}

#[test]
fn without_specs_the_tests_are_tried_under_every_choice_of_times() {
    let lock = |poles: u32| {
        Folder::new(&format!(
            "chip Main(in k, out leak[{poles}]) {{
                wire m[{poles}]; power -[k]- -> m; m -[!k]- -> leak; leak = leak;
            }}
            test \"never both\" for Main {{ for i in 0..4 {{ pulse k; }} expect leak == 0; }}"
        ))
    };
    assert!(lock(1).run("prove main.relay --jitter").starts_with("proved  Main: test"));
    let folder = lock(4);
    let answer = folder.ask("prove main.relay --jitter --format json");
    let report: serde_json::Value = answer.out.parse().unwrap();
    assert_eq!((answer.status, report["verdict"].as_str()), (1, Some("false")));
    let command = report["command"].as_str().unwrap().strip_prefix("relayc ").unwrap();
    folder.refuses(command, 1, "an expectation fails");
    lock(8).refuses("prove main.relay --jitter --poles 24", 1, "0 false, 1 unknown");
}

#[test]
fn a_spec_for_steady_inputs_keeps_its_verdict_under_jitter_and_as_aiger() {
    let chip =
        |spec: &str| Folder::new(&format!("chip Main(in a, out y) {{ y = a; spec {spec}; }}"));
    chip("y after 1 if a && !a").refuses("prove main.relay --jitter", 1, "1 vacuous");
    for (spec, status) in [("y == a after 1", 0), ("y after 1 if a", 0), ("y != a after 1", 1)] {
        let folder = chip(spec);
        folder.run("build main.relay -o x.aig");
        for line in ["prove main.relay", "prove main.relay --jitter", "prove x.aig"] {
            assert_eq!(folder.ask(line).status, status, "{spec}: {line}");
        }
    }
}

#[test]
fn a_verdict_names_ground_and_leaves_out_comments() {
    let folder =
        Folder::new("chip Main(in a) { power -[a]- ground; spec always // never\n !ground; }");
    folder.refuses("prove main.relay", 1, "Main: spec always !ground;");
    folder.refuses("prove main.relay", 1, "expect !ground;");
}
