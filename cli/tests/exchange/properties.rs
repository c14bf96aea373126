//! AIGER's properties, in and out, against exhaustive search, the reference engine and ABC.

use std::process::Output;

use itertools::Itertools;
use rand::RngExt;
use relayc_runtime::EngineKind;
use serde_json::Value;

use crate::circuits;
use crate::graphs::Graph;
use crate::harness::{Folder, repository, seeded};

fn relayc(folder: &Folder, arguments: &[&str]) -> (i32, String) {
    let Output { status, stdout, stderr } = folder.command("relayc", arguments).output().unwrap();
    (status.code().unwrap(), String::from_utf8([stdout, stderr].concat()).unwrap())
}

/// Each verdict, with the length of its run if it has one.
fn verdicts(folder: &Folder, arguments: &[&str]) -> Vec<(String, Option<u64>)> {
    let verdict = |it: Value| {
        (it["verdict"].as_str().unwrap().to_owned(), it["steps"].as_u64().or(it["ticks"].as_u64()))
    };
    objects(folder, arguments).into_iter().map(verdict).collect()
}

fn objects(folder: &Folder, arguments: &[&str]) -> Vec<Value> {
    let arguments = [&["prove", "--format=json", "--max-seconds=600"], arguments].concat();
    let Output { status, stdout, stderr } = folder.command("relayc", &arguments).output().unwrap();
    let objects: Vec<Value> =
        serde_json::Deserializer::from_slice(&stdout).into_iter().flatten().collect();
    let all_hold = objects.iter().all(|it| it["verdict"] == "proved");
    assert_eq!(status.code(), Some(i32::from(!all_hold)), "{}", String::from_utf8_lossy(&stderr));
    objects
}

/// The graph that relayc writes for the folder's `x.relay`.
fn built(folder: &Folder, options: &[&str]) -> Graph {
    folder.run("relayc", &[&["build", "x.relay", "-o", "x.aig"], options].concat());
    Graph::read(
        &std::fs::read(folder.command("relayc", &[]).get_current_dir().unwrap().join("x.aig"))
            .unwrap(),
    )
}

#[test]
fn random_graphs_get_the_verdicts_of_exhaustive_search() {
    let mut found = Vec::new();
    for seed in 0..200 {
        let graph = Graph::random(&mut seeded(seed), true);
        let (text, bad) = (graph.text(seed % 2 == 0), graph.bad_states[0]);
        let [object] = &objects(&Folder::with("x.aig", &text), &["x.aig"])[..] else {
            panic!("{text}")
        };
        let distance = graph.distance(bad);
        let expected = match (distance, graph.has_endless_run()) {
            (Some(_), _) => "false",
            (None, true) => "proved",
            (None, false) => "vacuous",
        };
        assert_eq!(object["verdict"], expected, "{text}");
        found.push(expected);
        let Some(steps) = distance else { continue };
        let lines = object["witness"].as_str().unwrap().lines().collect_vec();
        let ["1", "b0", start, inputs @ .., "."] = &lines[..] else { panic!("{lines:?}") };
        let levels = |line: &str| line.chars().map(|it| it == '1').collect_vec();
        let mut state = levels(start);
        assert!(graph.starts().contains(&state) && inputs.len() == steps, "{text}");
        let run = inputs.iter().map(|it| graph.step(&mut state, &levels(it))).collect_vec();
        assert!(run.iter().all(|it| graph.allows(it)) && run[steps - 1].of(bad), "{text}");
    }
    assert_eq!(found.iter().unique().count(), 3);
}

#[test]
fn each_kind_of_property_is_told_apart() {
    let check = |text: &str, status, words: &[&str]| {
        let found = relayc(&Folder::with("x.AAG", text), &["prove", "x.AAG"]);
        assert!(
            found.0 == status && words.iter().all(|it| found.1.contains(it)),
            "{text}{found:?}"
        );
    };
    // An output is a property only in a file with no other.
    check(
        "aag 2 1 1 1 0\n2\n4 2\n4\no0 late\n",
        1,
        &["false   x.AAG: b0 late", "1\nb0\n0\n1\n1\n.\n"],
    );
    check("aag 2 1 1 1 0 1\n2\n4 2\n4\n0\n", 0, &["1 proved, 0 false"]);
    // A constraint holds in the bad step too, and has a symbol that starts like the comments.
    check(
        "\u{feff}aag 1 1 0 0 0 1 1\r\n2\r\n2\r\n3\r\nc0 off\r\nb0 on\r\nc\r\n",
        0,
        &["proved  x.AAG: b0 on"],
    );
    check("aag 1 1 0 0 0 1 2\n2\n2\n2\n3\n", 1, &["vacuous"]);
    let liveness = "aag 1 1 0 1 0 1 0 2 1\n2\n2\n0\n2\n1\n2\n3\n2\n3\nj1 often\nf0 fair\n";
    check(
        liveness,
        1,
        &["unknown x.AAG: j1 often", "f0 fair", "not checked", "1 proved, 0 false, 3 unknown"],
    );
    check("aag 1 1 0 0 0\n2\n", 1, &["no bad state and no output"]);
    check("aag 1 1 0 0 0 1 1\n2\n2\n4\n", 1, &["literal 4 is used but never defined"]);
    check("aag 1 1 0 0 0 0 0 1\n2\n4000000000\n", 1, &["it ends where a literal of a justice"]);
}

#[test]
fn a_folder_is_searched_only_for_sources() {
    let folder =
        Folder::with("x.relay", "chip Main(in a, out y) { y = a; spec always y == past(a, 1); }");
    folder.write("other.aag", "aag 1 1 0 1 0\n2\n2\n");
    assert_eq!(verdicts(&folder, &["."]).len(), 1);
    assert_eq!(verdicts(&folder, &[".", "other.aag"]).len(), 2);
}

#[test]
fn exported_circuits_run_as_the_reference_engine_does() {
    for (seed, mut random) in circuits::seeded(60).enumerate() {
        let rest = "relay t(operate: 3, release: 2), m(set: a[0], reset: w[1]); preset t = 1; t -- w[0]; b[1] = t ^ m;";
        let source = match seed % 3 {
            0 => circuits::two_rails(&mut random),
            1 => circuits::two_way_tangle(&mut random, true)(rest),
            _ => circuits::two_way_tangle(&mut random, false)(""),
        };
        let Some(netlist) = circuits::try_compile(&source) else {
            assert_eq!(seed % 3, 0, "only a plain short circuit is refused: {source}");
            continue;
        };
        let graph = built(&Folder::with("x.relay", &source), &["--properties=none"]);
        let segments = |section| {
            let segment = |name: &str| {
                let (bus, bit) = name.trim_start_matches("driven:").split_once('[').unwrap();
                circuits::bus(&netlist, bus)[bit[..1].parse::<usize>().unwrap()]
            };
            graph.names(section).into_iter().map(segment).collect_vec()
        };
        let (inputs, outputs) = (segments('i'), segments('o'));
        assert!(inputs.len() >= 2 && outputs.len() >= 3, "{source}");
        let mut engine = EngineKind::Reference.start(netlist.circuit(), &[]);
        let mut state = graph.latches.iter().map(|it| it.1.unwrap()).collect();
        for _ in 0..40 {
            let levels = inputs.iter().map(|_| random.random_bool(0.3)).collect_vec();
            inputs.iter().for_each(|&input| engine.set(input, false));
            inputs.iter().zip(&levels).filter(|it| *it.1).for_each(|it| engine.set(*it.0, true));
            engine.step();
            let step = graph.step(&mut state, &levels);
            for (&segment, &literal) in outputs.iter().zip(&graph.outputs) {
                assert_eq!(step.of(literal), engine.powered(segment), "{source}");
            }
        }
    }
}

/// With one property, and often an assumption that some run can keep for ever.
fn random_promise(seed: usize, random: &mut circuits::Random) -> String {
    let (value, ticks) = (random.random_range(0..16), random.random_range(1..4));
    let promise = match seed % 3 {
        0 => format!("spec always w != {value};"),
        1 => format!("spec always !held(w[0] && !w[1], {ticks});"),
        _ => format!("spec always !w[2] || past(a[0], {ticks}) || past(w[3], 1);"),
    };
    let assumption = ["", "assume e != 3;", "assume !held(e != 0, 2);"][random.random_range(0..3)];
    let rest = format!("w[0] = e[0] & e[1]; w[2] = e[1] & w[1]; {promise} {assumption}");
    circuits::tangle(random, seed.is_multiple_of(2))(&rest).replace("Main(", "Main(in e[2], ")
}

#[test]
fn an_exported_property_has_the_verdict_of_its_source() {
    let mut found = Vec::new();
    for (seed, mut random) in circuits::seeded(45).enumerate() {
        let source = random_promise(seed, &mut random);
        let folder = Folder::with("x.relay", &source);
        let (graph, expected) = (built(&folder, &[]), verdicts(&folder, &["x.relay"]));
        folder.run("relayc", &["build", "x.relay", "-o", "x.aag"]);
        assert_eq!(
            graph.distance(graph.bad_states[0]).map(|it| it as u64),
            expected[0].1,
            "{source}"
        );
        assert_eq!(verdicts(&folder, &["x.aig"]), expected, "{source}");
        assert_eq!(verdicts(&folder, &["x.aag"]), expected, "{source}");
        found.push(expected[0].0.clone());
    }
    assert_eq!(found.iter().unique().count(), 2);
}

const SEVERAL: &str = "
    chip Part(in a, out y) { y = a; assume !held(a, 3); spec always y == past(a, 1); }
    chip Main(in a, in b, out y) {
        let part = Part(a, y);
        assume !(a && b);
        for i in 0..2 {
            spec always a // Ein Kommentar: ä
                || !y || past(a, 1);
        }
        spec reachable y && b;
    }";

#[test]
fn each_property_is_named_and_what_is_to_be_reached_is_kept_apart() {
    let folder = Folder::with("x.relay", SEVERAL);
    let always = "spec always a || !y || past(a, 1);";
    let mut names =
        vec!["in part: assume !held(a, 3);", always, "in part: spec always y == past(a, 1);"];
    let second = format!("{always} #2");
    names.insert(2, &second);
    let graph = built(&folder, &[]);
    assert_eq!((graph.names('b'), graph.names('o')), (names.clone(), vec![]));
    assert!(graph.names('l').contains(&"past:a"));
    names.push("to be reached: spec reachable y && b;");
    assert_eq!(built(&folder, &["--properties=all"]).names('b'), names);
    let found = verdicts(&folder, &["x.aig"]).into_iter().map(|it| format!("{} {:?}", it.0, it.1));
    assert_eq!(
        found.collect_vec(),
        ["false Some(3)", "proved None", "proved None", "proved None", "proved Some(2)"]
    );

    folder.run("relayc", &["check", "x.aig"]);
    assert_eq!(relayc(&folder, &["prove", "x.aig", "--wave", "x.vcd"]).0, 1);
    assert!(folder.read("x.vcd").contains(" past_a ") && folder.read("x-2.vcd").ends_with("#2\n"));
}

#[test]
fn a_short_circuit_is_a_property_and_impossible_assumptions_are_refused() {
    let bridge =
        |rest| format!("chip Main(in a, in b, out y) {{ power -[a]- y -[b]- ground; {rest} }}");
    for (rest, steps) in [("", Some(2)), ("assume !(a && b);", None)] {
        let graph = built(&Folder::with("x.relay", bridge(rest)), &[]);
        assert_eq!(graph.bad_states.iter().map(|&it| graph.distance(it)).collect_vec(), [steps]);
    }
    let folder = Folder::with("x.relay", bridge("assume a && !a;"));
    let (status, text) = relayc(&folder, &["build", "x.relay", "-o", "x.aig"]);
    assert!(status == 1 && text.contains("nothing satisfies the assumptions"), "{text}");
}

#[test]
fn an_exported_circuit_imports_with_a_tick_for_each_clock() {
    let folder = Folder::with("x.relay", "chip Main(in a, out y) { wire w; w = a; y = w; }");
    built(&folder, &[]);
    let test = "set a = 1; settle; pulse clk; expect !y; pulse clk; expect y;";
    folder.write("t.relay", format!("use \"x.aig\" as X; test \"lags\" for X {{ {test} }}"));
    folder.run("relayc", &["test", "t.relay"]);
}

/// ABC's verdict on `x.aig`: the length of the shortest way to a bad state, if there is one.
fn abc(folder: &Folder, preparation: &str) -> Option<u64> {
    let run =
        |command| folder.run("yosys-abc", &["-c", &format!("read x.aig; {preparation}{command}")]);
    let verdict = run("pdr");
    if verdict.contains("Property proved") {
        return None;
    }
    assert!(verdict.contains("was asserted"), "{verdict}");
    let search = run("bmc3");
    let (_, frame) =
        search.split_once("was asserted in frame ").unwrap_or_else(|| panic!("{search}"));
    Some(1 + frame.split('.').next().unwrap().trim().parse::<u64>().unwrap())
}

#[test]
#[ignore = "needs Yosys"]
fn abc_agrees_on_the_benchmark_at_small_sizes() {
    let problems = include_str!("../../../bench/proofs/problems.txt").lines();
    let families = problems.map(|line| line.split([' ', '<']).next_tuple().unwrap()).unique();
    for ((file, chip), size) in families.cartesian_product([3, 4]) {
        let source = repository().join(format!("bench/proofs/{file}.relay"));
        let folder = Folder::with("x.relay", std::fs::read(source).unwrap());
        let tops = match chip {
            "Chain" => vec![format!("Chain<{size}>")],
            "Divider" => (0..2).map(|fault| format!("Divider<{},{fault}>", 3 * size)).collect(),
            _ => (0..2).map(|fault| format!("{chip}<{size},{fault}>")).collect(),
        };
        for (top, verdict) in tops.iter().zip(["proved", "false"]) {
            built(&folder, &["--top", top]);
            let expected = [(verdict.to_owned(), abc(&folder, ""))];
            assert_eq!(verdicts(&folder, &["x.relay", "--top", top]), expected, "{top}");
            assert_eq!(verdicts(&folder, &["x.aig"]), expected, "{top}");
        }
    }
}

#[test]
#[ignore = "needs Yosys"]
fn abc_agrees_on_random_graphs_and_circuits() {
    for (seed, mut random) in circuits::seeded(40).enumerate() {
        // ABC starts an open latch at 0, and needs to be told of constraints.
        let graph = Graph::random(&mut seeded(seed as u64), false);
        let folder = Folder::with("x.aig", graph.text(false));
        let preparation = if graph.constraints.is_empty() { "" } else { "fold; " };
        assert_eq!(
            verdicts(&folder, &["x.aig"])[0].1,
            abc(&folder, preparation),
            "{}",
            graph.text(true)
        );

        let source = random_promise(seed, &mut random);
        folder.write("x.relay", &source);
        built(&folder, &[]);
        assert_eq!(verdicts(&folder, &["x.relay"])[0].1, abc(&folder, ""), "{source}");
    }
}
