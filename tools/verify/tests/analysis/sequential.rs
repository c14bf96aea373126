//! Comparing circuits with memory, against a search of every run of both on the reference engine.

use itertools::Itertools;
use rand::RngExt;
use relayc_runtime::{Engine, EngineKind, Netlist};
use relayc_verify::prove::temporal::{Agreement, Likeness, Monitor, compare_runs};
use relayc_verify::prove::{OneWay, Pairing};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::circuits::{bus, compile, deadline, read, seeded, set, tangle};

fn likeness(pair: [&Netlist; 2], wanted: Agreement) -> Likeness {
    let pairing = Pairing::new(pair, ["a", "b"], OneWay::default()).unwrap();
    compare_runs(pair, [&Monitor::default(); 2], &pairing, wanted, deadline()).unwrap()
}

fn agreement(pair: [&Netlist; 2]) -> Option<Agreement> {
    match likeness(pair, Agreement::InputsWait) {
        Likeness::Equivalent(agreement) => Some(agreement),
        Likeness::Different(_) => None,
        Likeness::Unknown { .. } => panic!("there is time enough"),
    }
}

type Engines = [Box<dyn Engine>; 2];

/// The pair a tick later, whether their outputs differ, and whether both have settled.
fn step(pair: [&Netlist; 2], engines: &Engines, inputs: u64) -> (Engines, bool, bool) {
    let (mut next, mut at_rest) = (engines.each_ref().map(|it| it.fork()), true);
    let [a, b] = [0, 1].map(|side| {
        set(next[side].as_mut(), &bus(pair[side], "a"), inputs);
        at_rest &= next[side].run_until_settled(1);
        read(next[side].as_mut(), &bus(pair[side], "y"))
    });
    (next, a != b, at_rest)
}

fn holds(pair: [&Netlist; 2], agreement: Agreement) -> bool {
    let mut open = vec![(pair.map(|it| EngineKind::Reference.start(it.circuit(), &[])), 0..4)];
    let mut seen = FxHashSet::default();
    while let Some((engines, choices)) = open.pop() {
        for inputs in choices {
            let (mut next, differs, at_rest) = step(pair, &engines, inputs);
            let never_rests = || {
                let mut later = step(pair, &next, inputs);
                for _ in 0..64 {
                    later = step(pair, &later.0, inputs);
                }
                (0..64).any(|_| {
                    later = step(pair, &later.0, inputs);
                    later.1 && !later.2
                })
            };
            if differs && (at_rest || agreement == Agreement::EveryTick || never_rests()) {
                return false;
            }
            let choices = if agreement == Agreement::InputsWait && !at_rest {
                inputs..inputs + 1
            } else {
                0..4
            };
            if seen.insert((next.each_mut().map(|it| it.coils()), choices.clone())) {
                open.push((next, choices));
            }
        }
    }
    true
}

/// Each chip is compared with itself less one line, or with an input or its outputs made late. Every
/// coil reaches an output.
#[test]
fn agrees_with_exhaustive_search() {
    let mut counts = FxHashMap::<_, u32>::default();
    for mut random in seeded(200) {
        let source = tangle(&mut random, false)("y[4..6] = a;")
            .replace("out w[4]) {", "out y[6]) {\nwire w[4];\ny[0..4] = w;");
        let source = source
            .replace("a[0]", "x")
            .replace("wire w[4];", "wire w[4], x; a[0] -> x;")
            .replace("y[4..6] = a", "y[4..6] = [x, a[1]]");
        let mut lines = source.lines().collect_vec();
        lines.remove(random.random_range(3..lines.len() - 2));
        let other = match random.random_range(0..3) {
            0 => lines.join("\n"),
            1 => source.replace("a[0] -> x;", "x = a[0];"),
            _ => source.replace("y[0..4] = w;", "wire late[4]; late = w; y[0..4] = late;"),
        };
        let (a, b) = (compile(&source), compile(&other));
        let all = [Agreement::EveryTick, Agreement::Settled, Agreement::InputsWait];
        let expected = all.into_iter().find(|&it| holds([&a, &b], it));
        assert_eq!(agreement([&a, &b]), expected, "{source}\n{other}");
        *counts.entry(expected.map(|it| it as u8)).or_default() += 1;
    }
    assert_eq!(counts.len(), 4, "{counts:?}");
}

#[test]
fn clocks_are_compared() {
    let blinker = |half: u32, body: &str| {
        compile(&format!("chip Main(out y) {{ clock c(low: {half}, high: {half}); {body} }}"))
    };
    let (direct, late) = ("y = c;", "relay k; k = c; y = k;");
    assert_eq!(agreement([&blinker(4, direct), &blinker(4, direct)]), Some(Agreement::EveryTick));
    assert_eq!(agreement([&blinker(4, direct), &blinker(4, late)]), Some(Agreement::Settled));
    assert_eq!(agreement([&blinker(4, direct), &blinker(5, direct)]), None);
    // These never settle, so it would be idle to say that they agree when they have.
    assert_eq!(agreement([&blinker(1, direct), &blinker(1, late)]), None);
}

#[test]
fn a_strobe_too_short_to_settle_is_seen() {
    let strobe = |low: u32, body: &str| {
        compile(&format!("chip Main(out y) {{ clock c(low: {low}, high: 1); {body} }}"))
    };
    let nine = strobe(9, "y = c;");
    assert_eq!(agreement([&nine, &strobe(9, "relay k; k = c; y = k;")]), Some(Agreement::Settled));
    assert_eq!(agreement([&nine, &strobe(5, "y = c;")]), None);
    assert_eq!(agreement([&nine, &compile("chip Main(out y) {}")]), None);
}

#[test]
fn a_slow_circuit_is_waited_for() {
    let lamp = |time: u32| {
        compile(&format!(
            "chip Main(in a, out y) {{ relay k, t(operate: {time}); k = a | k; k -> t; y = t; }}"
        ))
    };
    assert_eq!(agreement([&lamp(2), &lamp(40)]), Some(Agreement::Settled));
}

#[test]
fn a_short_circuit_in_one_is_a_difference() {
    let latch = |rest: &str| compile(&format!("chip Main(in a, out y) {{ y = a | y; {rest} }}"));
    let (sound, shorting) = (latch(""), latch("power -[y & !a]- ground;"));
    assert_eq!(agreement([&shorting, &shorting]), Some(Agreement::EveryTick));
    let Likeness::Different(found) = likeness([&sound, &shorting], Agreement::Settled) else {
        panic!()
    };
    assert_eq!(found.faults.map(|it| it.map(|it| it.name)), [None, Some("short_circuit")]);
}
