//! Timed and latching relays, in each analysis.

use std::collections::BTreeSet;
use std::fmt::Write;

use itertools::{Itertools, iproduct};
use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};
use relayc_runtime::lasting::Pace;
use relayc_runtime::{Engine, EngineKind, Netlist, Segment};
use relayc_verify::loops::Dependencies;
use relayc_verify::prove::{Comparison, Obstacle, Verdict, prove};
use relayc_verify::why::{History, Tracer, explain};
use relayc_verify::{Names, back_feed};

use crate::circuits::{Random, bus, compile, compile_with_specs, deadline, read, seeded, set};
use crate::equivalence::compared;
use crate::prove::{fails, verdicts, words};

/// The lines of a chip with `in a[2]` and `out w[3]`. `k` is a quick coil on the wire of `t`.
fn wiring(random: &mut Random) -> Vec<String> {
    let [operate, release, slow] = [(); 3].map(|()| random.random_range(1..5));
    let mut lines = vec![format!(
        "relay t(operate: {operate}, release: {release}), u(release: {slow}), m(set: w[0], reset: w[1]); wire k; k -- t;"
    )];
    for _ in 0..random.random_range(3..8) {
        let coil = ["a[0]", "a[1]", "t", "t", "u", "m", "k"].choose(random).unwrap();
        let from = ["power", "power", "power", "a[0]", "a[1]"].choose(random).unwrap();
        let to = ["t", "u", "w[0]", "w[1]", "w[2]", "w[2]"].choose(random).unwrap();
        lines.push(format!("{from} -> -[{}{coil}]- -> {to};", ["", "!"].choose(random).unwrap()));
    }
    lines
}

fn chip(lines: &[String], rest: &str) -> String {
    format!("chip Main(in a[2], out w[3]) {{\n{}\n{rest}\n}}", lines.join("\n"))
}

/// An engine in each state that the relays can be in.
fn starts(netlist: &Netlist) -> Vec<Box<dyn Engine>> {
    let circuit = netlist.circuit();
    let engines = (0..1 << circuit.coils.len()).filter_map(|state| {
        let level = |it| state >> circuit.coils.binary_search(&it).unwrap() & 1 == 1;
        let is_possible = circuit.timed().all(|it| match level(it.coil) == level(it.armature) {
            true => it.waited(level) == 0,
            false => (1..it.times.to_follow(level(it.coil))).contains(&it.waited(level)),
        });
        let mut engine = is_possible.then(|| EngineKind::Reference.start(circuit, &[]))?;
        circuit.coils.iter().for_each(|&coil| engine.preset(coil, level(coil)));
        Some(engine)
    });
    engines.collect()
}

/// What `[a, w]` can be in the tick `delay`, from every start.
fn outcomes(netlist: &Netlist, delay: u64) -> BTreeSet<u64> {
    let (a, w) = (bus(netlist, "a"), bus(netlist, "w"));
    let starts = starts(netlist);
    iproduct!(&starts, 0..4)
        .map(|(start, input)| {
            let mut engine = start.fork();
            set(&mut *engine, &a, input);
            engine.run(delay + 1);
            input | read(&mut *engine, &w) << 2
        })
        .collect()
}

#[test]
fn proofs_agree_with_exhaustive_simulation() {
    for mut random in seeded(150) {
        let (lines, delay) = (wiring(&mut random), random.random_range(0..9));
        let outcomes = outcomes(&compile(&chip(&lines, "")), delay);
        let seen = *outcomes.iter().choose(&mut random).unwrap();
        let all: u64 = outcomes.iter().map(|outcome| 1 << outcome).sum();
        let mut specs = String::new();
        for allowed in [all, all ^ 1 << seen] {
            writeln!(specs, "spec {allowed} >> [a, w] & 1 after {delay};").unwrap();
        }
        let source = chip(&lines, &specs);
        let [Verdict::Proved, Verdict::Refuted(example)] = &verdicts(&source)[..] else {
            panic!("{source}\n{}", words(&source))
        };
        let (netlist, specs) = compile_with_specs(&source);
        let with_test = source + &example.test(&netlist, &specs[1]);
        assert!(fails(&with_test), "{with_test}");
    }
}

#[test]
fn equivalence_agrees_with_exhaustive_simulation() {
    let mut counts = [0; 3];
    for mut random in seeded(50) {
        let mut lines = wiring(&mut random);
        let first = chip(&lines, "");
        lines.remove(random.random_range(1..lines.len()));
        let netlists = [compile(&first), compile(&chip(&lines, ""))];
        let tables = netlists
            .each_ref()
            .map(|it| Some(&outcomes(it, 40) | &outcomes(it, 41)).filter(|table| table.len() == 4));
        match (tables, compared(&netlists[0], &netlists[1])) {
            ([Some(a), Some(b)], Comparison::Equivalent) if a == b => counts[0] += 1,
            ([Some(a), Some(b)], Comparison::Different { .. }) if a != b => counts[1] += 1,
            (tables, Comparison::HasMemory(side)) if tables[side].is_none() => counts[2] += 1,
            wrong => panic!("{first}\n{lines:?}\n{wrong:?}"),
        }
    }
    assert!(counts.iter().all(|&count| count > 3), "{counts:?}");
}

#[test]
fn a_delay_is_proved_to_the_tick_however_long() {
    for time in [19, 1_000_000_000] {
        let source = format!(
            "chip Main(in a, out y) {{
                relay t(operate: {time});
                t = a;  y = t;
                spec y == a after {time} + 1;
                spec y == a after {time};
                spec a || !y after 2;
                spec a || !y after {time} / 2;
            }}"
        );
        assert_eq!(words(&source), "true false true true");
        let (netlist, specs) = compile_with_specs(&source);
        let Verdict::Refuted(example) = prove(&netlist, &specs[1], deadline()) else { panic!() };
        assert!(time > 19 || fails(&(source + &example.test(&netlist, &specs[1]))));
    }
}

#[test]
fn a_long_wait_in_a_loop_is_unknown() {
    let source = "chip Main(in a, out y) {
        relay t(operate: 1_000_000_000);
        t = a | t;  y = t;
        spec !a || y after 1_000_000_001;
    }";
    assert!(matches!(verdicts(source)[..], [Verdict::Unknown(Obstacle::TooLarge)]));
}

#[test]
fn a_relay_that_only_settles_late_is_no_memory() {
    let chip = |body: &str| compile(&format!("chip Main(in a, in b, out y) {{ {body} }}"));
    let plain = chip("y = a;");
    for body in [
        "relay t(operate: 1_000_000_000, release: 7); t = a; y = t;",
        "relay t(operate: 1_000_000_000), m(set: up, reset: down); wire up, down; t = a; up = t; down = !t; y = m;",
        "relay t(operate: 300), m(set: a, reset: down); wire down; down = !a; t = m; y = t;",
    ] {
        assert!(matches!(compared(&plain, &chip(body)), Comparison::Equivalent), "{body}");
    }
    let latch = chip("relay m(set: a, reset: b); y = m;");
    assert!(matches!(compared(&plain, &latch), Comparison::HasMemory(1)));
}

/// Each relay's account is checked against the levels that a plain run has noted.
#[test]
fn accounts_agree_with_the_engine() {
    let mut told = [0; 2];
    for mut random in seeded(100) {
        let source = chip(&wiring(&mut random), "");
        let netlist = compile(&source);
        let (circuit, inputs) = (netlist.circuit(), netlist.inputs());
        let mut engine = EngineKind::Reference.start(circuit, &inputs);
        let (origin, mut sets, mut levels) = (engine.fork(), Vec::new(), Vec::new());
        let last = random.random_range(5..700);
        for tick in 0..=last {
            if random.random_bool(if tick < 20 || tick + 5 > last { 0.4 } else { 0.005 }) {
                let (input, source) = (*inputs.choose(&mut random).unwrap(), random.random());
                sets.push((tick, input, source));
                engine.set(input, source);
            }
            engine.step();
            levels.push(
                (0..circuit.segment_count).map(|it| engine.powered(Segment(it))).collect_vec(),
            );
        }
        let level = |tick: u64, segment: Segment| levels[tick as usize][segment.index()];
        let (mut pace, back) = (Pace::default(), random.random_range(0..5));
        let mut history = History::new(circuit, origin, sets, &mut pace);
        let tracer = Tracer::new(circuit, &inputs);
        for answer in
            explain(&mut history, &tracer, &bus(&netlist, "w"), last, back).unwrap().answers
        {
            assert_eq!(answer.feed.is_powered(), level(answer.step, answer.segment), "{source}");
            for (part, position) in answer.positions.iter().filter(|_| answer.step > 0) {
                let Some(account) = position.mechanism else { continue };
                let armature = part.contact(circuit).unwrap().coil;
                let before = |tick: u64| tick > 0 && level(tick - 1, armature);
                let moved = (0..answer.step).rfind(|&tick| level(tick, armature) != before(tick));
                let waited = circuit
                    .timed_of(armature)
                    .map(|it| it.waited(|bit| level(answer.step - 1, bit)));
                assert_eq!(
                    (account.moved, account.waited),
                    (moved, waited.unwrap_or(0)),
                    "{source}"
                );
                told[usize::from(waited.is_some())] += usize::from(moved.is_some());
            }
        }
    }
    assert!(told.iter().all(|&count| count > 10), "{told:?}");
}

#[test]
fn loops_and_paths_pass_through_them() {
    let analysed = |body: &str| {
        let netlist = compile(&format!("chip Main(in a, out y) {{ wire j, k; {body} }}"));
        let (circuit, names) =
            (netlist.circuit(), Names::new(&netlist, netlist.circuit().coils.clone()));
        let dependencies = Dependencies::new(circuit, &netlist.inputs());
        let text = |relays: &Vec<Segment>| relays.iter().map(|&it| names.name(it)).join(" ");
        let path = dependencies.longest_path(circuit);
        format!(
            "[{}] {}: {}",
            dependencies.loops().iter().map(text).join(", "),
            text(&path.relays),
            path.ticks
        )
    };
    assert_eq!(analysed("relay t(release: 20); t = a; j = t; y = j;"), "[] a t j: 22");
    assert_eq!(analysed("relay t(operate: 5); t = a | t; j = t; y = j;"), "[t] t j: 6");
    assert_eq!(analysed("relay m(set: j, reset: 0); j = a; k = m; y = k;"), "[] m k: 2");
    assert_eq!(analysed("relay m(set: j, reset: 0); j = !k; k = m;"), "[k m] m k: 2");
}

#[test]
fn back_feed_reaches_their_coils() {
    for relay in ["relay t(operate: 5); t -- k;", "relay t(set: k, reset: 0);"] {
        let source = |link: &str| {
            format!(
                "chip Inner(in a, out y, out z) {{ wire k; {relay} a -> k; k {link} y; z = t; }}
            chip Main(in a, in b, out z) {{ wire y; y = b; Inner(a, y, z); }}"
            )
        };
        let warnings = |link| back_feed::warnings(&compile(&source(link))).len();
        assert_eq!([warnings("-[a]-"), warnings("->")], [1, 0], "{relay}");
    }
}
