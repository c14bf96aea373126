//! Each analysis on circuits with ground, against exhaustive simulation.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use itertools::{Itertools, iproduct};
use rand::RngExt;
use relayc_compiler::{Compiler, MemoryFiles};
use relayc_runtime::engine::Stop;
use relayc_runtime::lasting::Pace;
use relayc_runtime::rails::HazardKind;
use relayc_runtime::{Engine, EngineKind, Netlist, Segment};
use relayc_verify::loops::Dependencies;
use relayc_verify::prove::{Comparison, Soundness, Verdict, find_hazard, hazard_warnings, prove};
use relayc_verify::testing::{self, Settings, Test};
use relayc_verify::why::{Feed, History, Moment, Rail, Tracer};
use relayc_verify::{Part, back_feed};

use crate::circuits::*;
use crate::equivalence::compared;

fn chips(count: u64) -> impl Iterator<Item = (String, Netlist, Random)> {
    seeded(count).filter_map(|mut random| {
        let source = two_rails(&mut random);
        Some((source.clone(), try_compile(&source)?, random))
    })
}

/// With `a` set, and the coils as the bits of `state`.
fn start(netlist: &Netlist, state: u64, a: u64) -> Box<dyn Engine> {
    let mut engine = EngineKind::Reference.start(netlist.circuit(), &[]);
    (0..)
        .zip(&netlist.circuit().coils)
        .for_each(|(bit, &it)| engine.preset(it, state >> bit & 1 == 1));
    set(&mut *engine, &bus(netlist, "a"), a);
    engine
}

fn states(netlist: &Netlist) -> std::ops::Range<u64> {
    0..1 << netlist.circuit().coils.len()
}

/// The ticks of the shortest run from power-on that ends in a hazard.
fn shortest(netlist: &Netlist) -> Option<usize> {
    let (mut front, mut seen) = (vec![0], HashSet::from([0]));
    for ticks in 1.. {
        for (state, a) in iproduct!(std::mem::take(&mut front), 0..4) {
            let mut engine = start(netlist, state, a);
            if engine.run_until(1, Stop::Never) {
                return Some(ticks);
            }
            let next = read(&mut *engine, &netlist.circuit().coils);
            front.extend(seen.insert(next).then_some(next));
        }
        if front.is_empty() {
            break;
        }
    }
    None
}

/// The error of the one test in `source`, and the ticks that it ran.
pub fn failure(source: &str) -> (&'static str, u64) {
    let files = MemoryFiles::default().with("main.relay", source);
    let mut compiler = Compiler::new(&files);
    let module = compiler.open(Path::new("main.relay")).unwrap();
    let test = Test::all_in(&mut compiler, module, |_| true).pop().expect(source);
    let engine = EngineKind::Fast.start(test.netlist.circuit(), &test.inputs);
    let report = test.run(engine, Settings::default(), &mut Pace::default());
    let testing::Verdict::Failed(fault, _) = report.verdict else { return ("", report.ticks) };
    (fault.name, report.ticks)
}

#[test]
fn prove_and_check_find_just_the_hazards_that_can_be_reached() {
    let mut lengths = Vec::new();
    for (source, netlist, _) in chips(600) {
        let expected = shortest(&netlist);
        match find_hazard(&netlist, deadline()) {
            Soundness::Proved => assert_eq!(expected, None, "{source}"),
            Soundness::Refuted(incident) => {
                assert_eq!(expected, Some(incident.stimulus.0.len()), "{source}");
                let pasted = source.clone() + &incident.stimulus.test(&netlist, "it", None);
                assert_eq!(
                    failure(&pasted),
                    (incident.fault.name, incident.stimulus.0.len() as u64)
                );
            }
            unknown => panic!("{source}{unknown:?}"),
        }
        let warnings = hazard_warnings(&netlist);
        let is_certain = warnings.iter().any(|it| it.message.contains(" can "));
        assert_eq!(is_certain, expected.is_some(), "{source}{warnings:?}");
        lengths.push((expected, warnings.is_empty()));
    }
    let count =
        |is_counted: fn(&&(Option<usize>, bool)) -> bool| lengths.iter().filter(is_counted).count();
    assert!(count(|it| it.0.is_none()) > 100 && count(|it| it.0 > Some(2)) > 0, "{lengths:?}");
    assert!(count(|it| it.0.is_none() && !it.1) < 6, "{lengths:?}");
}

#[test]
fn check_is_quiet_on_sound_idioms_and_tells_each_fault() {
    let messages = |body: &str| {
        let source = format!("chip Main(in a, in b, in c, out y, out z) {{ relay j, k; {body} }}");
        Vec::from_iter(hazard_warnings(&compile(&source)).iter().map(|it| it.message.clone()))
    };
    let bridge = "power -[j]- y -[k]- ground;";
    for sound in [
        "y -[a]- power else ground;",
        "y -[a]- power else ground; z -[b]- power else ground; y -(k)- z;",
        "power -[a | k]- -~- y -(k)- ground; y -[b]- ground;",
        &format!("j = a & !b; k = b & !a; {bridge}"),
        &format!("j = (a & !b | j) & !k & !c; k = (b & !a | k) & !j & !c; {bridge}"),
        &format!("relay t(operate: 500); t = a; j = a & t; k = a & !t; {bridge}"),
        &format!("clock p(\"1000\"); clock q(\"0010\"); j = p; k = q; {bridge}"),
    ] {
        assert_eq!(messages(sound), [""; 0], "{sound}");
    }
    let pin = compile("chip Main(in a, inout y) { y -[a]- power else ground; }");
    assert!(hazard_warnings(&pin).is_empty());
    assert_eq!(messages(&format!("j = a; k = b; {bridge}")), ["a short circuit can close"]);
    assert_eq!(messages("power -[a]- y -[b]- ground; power -[a]- z -[c]- ground;").len(), 2);
    assert_eq!(
        messages("power -~- y -~- -[a]- ground;"),
        ["resistors can pull `y` both up and down"]
    );
    assert_eq!(
        messages("power -(j)- y -(k)- ground; y -[a]- ground;"),
        ["two coils or lamps can be in series at `y`"]
    );
    assert_eq!(
        messages("relay t(operate: 500); t = a; power -[t]- ground;"),
        ["a short circuit may close"]
    );
}

#[test]
fn specs_are_exact() {
    let mut counts = [0; 2];
    for (source, _, mut random) in chips(200) {
        let [x, y] = [(); 2].map(|()| random.random_range(0..3));
        let source = source.replace("}\n", &format!("spec w[{x}] <= (w[{y}] ^ k[0]) after 2; }}"));
        let (netlist, specs) = compile_with_specs(&source);
        let holds = iproduct!(states(&netlist), 0..4).all(|(state, a)| {
            let mut engine = start(&netlist, state, a);
            engine.run(3);
            let [w, k] = ["w", "k"].map(|it| read(&mut *engine, &bus(&netlist, it)));
            w >> x & 1 <= (w >> y ^ k) & 1
        });
        assert_eq!(
            matches!(prove(&netlist, &specs[0], deadline()), Verdict::Proved),
            holds,
            "{source}"
        );
        counts[usize::from(holds)] += 1;
    }
    assert!(counts.iter().all(|&it| it > 20), "{counts:?}");
}

/// For each steady input, what `w` comes to from power-on, or whether a short circuit stops the run.
fn table(netlist: &Netlist) -> Vec<Result<u64, bool>> {
    Vec::from_iter((0..4).map(|a| {
        let mut engine = start(netlist, 0, a);
        engine.run_until(40, Stop::Never);
        let hazard = engine.hazard().map(|it| it.kind == HazardKind::Short);
        hazard.map_or(Ok(read(&mut *engine, &bus(netlist, "w"))), Err)
    }))
}

fn has_memory(netlist: &Netlist) -> bool {
    (0..4).any(|a| {
        let lasting = iproduct!(states(netlist), [40, 41]).map(|(state, ticks)| {
            let mut engine = start(netlist, state, a);
            engine.run(ticks);
            let hazard = engine.hazard().map(|it| it.kind == HazardKind::Short);
            hazard.map_or(Ok(read(&mut *engine, &bus(netlist, "w"))), Err)
        });
        !lasting.into_iter().all_equal()
    })
}

#[test]
fn equiv_tells_a_circuit_that_stops_from_one_that_does_not() {
    let mut counts = [0; 5];
    for (source, a, mut random) in chips(500) {
        let mut lines = source.lines().collect_vec();
        lines.remove(random.random_range(2..lines.len() - 1));
        let Some(b) = try_compile(&lines.join("\n")) else { continue };
        let ([first, second], context) = ([&a, &b].map(table), format!("{source}{lines:#?}"));
        let row =
            |inputs: &[(_, relayc_compiler::value::Integer)]| inputs[0].1.small().unwrap() as usize;
        counts[match compared(&a, &b) {
            Comparison::Equivalent if first == second && first.iter().all(Result::is_ok) => 0,
            Comparison::Different { inputs, .. } if first[row(&inputs)] != second[row(&inputs)] => {
                1
            }
            Comparison::Stops { inputs, faults, is_alike } => {
                let rows = [&first, &second].map(|it| it[row(&inputs)].err());
                assert_eq!(faults.map(|it| Some(it?.name == "short_circuit")), rows, "{context}");
                assert_eq!(
                    (first == second, rows[0] == rows[1]),
                    (is_alike, is_alike),
                    "{context}"
                );
                2 + usize::from(is_alike)
            }
            Comparison::HasMemory(side) if has_memory([&a, &b][side]) => 4,
            wrong => panic!("{context}\n{wrong:?}"),
        }] += 1;
    }
    assert!(counts.iter().all(|&it| it > 5), "{counts:?}");
}

#[test]
fn equiv_sees_a_short_that_passes_before_the_outputs_settle() {
    let chip = |body: &str| compile(&format!("chip Main(in a, out y) {{ y = a; {body} }}"));
    for relay in ["relay k;", "relay k(operate: 300);"] {
        let racing = chip(&format!("{relay} relay j; k = a; j = k; power -[k & !j]- ground;"));
        assert!(matches!(compared(&chip(""), &racing), Comparison::Stops { is_alike: false, .. }));
    }
    let slow = chip("relay t(operate: 1_000_000_000); t = a; wire z; z -[t]- power else ground;");
    assert!(matches!(compared(&chip(""), &slow), Comparison::Equivalent));
}

#[test]
fn why_finds_real_ways_to_just_what_is_on() {
    let (mut shunted, mut placed) = (0, 0);
    for (source, netlist, mut random) in chips(500) {
        let (circuit, inputs) = (netlist.circuit(), netlist.inputs());
        let a = random.random_range(0..4);
        let state = random.random_range(states(&netlist));
        let (origin, mut engine) = (start(&netlist, state, 0), start(&netlist, state, a));
        if engine.run_until(1, Stop::Never) {
            continue;
        }
        let sets = Vec::from_iter((0..2).map(|bit| (0, inputs[bit], a >> bit & 1 == 1)));
        let (tracer, mut pace) = (Tracer::new(circuit, &inputs), Pace::default());
        let mut history = History::new(circuit, origin, sets, &mut pace);
        let stretch = history.stretch(0, 0).unwrap();
        let moment = history.at(&stretch, 0).unwrap();
        for segment in (0..circuit.segment_count).map(Segment) {
            let feed = tracer.feed(&moment, segment);
            assert_eq!(feed.is_powered(), engine.powered(segment), "{source}{feed:?}");
            for way in feed.all_ways() {
                let end = way.hops.iter().fold(way.source, |from, hop| {
                    let passed = (!hop.is_blocking_diode()).then_some(hop.to);
                    assert_eq!(hop.part.downstream_of(circuit, from), passed, "{source}");
                    if let (Part::Contact(index), Some(it)) = (hop.part, hop.part.contact(circuit))
                    {
                        assert!(
                            it.coil == Segment::POWER
                                || hop.conducts == moment.is_closed(index, it)
                        );
                    }
                    hop.to
                });
                assert!(way.rail == Rail::Supply || Some(end) == circuit.ground(), "{source}");
            }
            if let Feed::Unpowered { nearest, opposed, .. } = &feed {
                assert!(
                    !nearest.iter().any(|it| it.is_whole())
                        && opposed.iter().all(|it| it.is_whole())
                );
                shunted += usize::from(!nearest.is_empty() && !opposed.is_empty());
            }
            placed += usize::from(feed.is_powered() && feed.ends().len() == 2);
        }
    }
    assert!(shunted > 30 && placed > 30, "{shunted} {placed}");
}

/// A relay whose position can change its own coil is in a loop.
#[test]
fn loops_lead_through_ground() {
    let loops = |netlist: &Netlist| -> BTreeSet<_> {
        Dependencies::new(netlist.circuit(), &netlist.inputs())
            .loops()
            .into_iter()
            .flatten()
            .collect()
    };
    let mut found = 0;
    for (source, netlist, _) in chips(400) {
        for (bit, &coil) in netlist.circuit().coils.iter().enumerate() {
            let matters = iproduct!(states(&netlist), 0..4).any(|(state, a)| {
                let levels = [state, state ^ 1 << bit].map(|state| {
                    let mut engine = start(&netlist, state, a);
                    (!engine.run_until(1, Stop::Never)).then(|| engine.powered(coil))
                });
                levels == [Some(false), Some(true)]
            });
            assert!(!matters || loops(&netlist).contains(&coil), "{source}");
            found += usize::from(matters);
        }
    }
    assert!(found > 20, "{found}");
    let chain = compile(
        "chip Main(in a, out y) { relay j, k; wire top;
            power -(j)- -[a]- ground;  power -~- top -(k)- ground;  top -[j]- ground;
            y -[k]- power else ground;
        }",
    );
    let path = Dependencies::new(chain.circuit(), &chain.inputs()).longest_path(chain.circuit());
    assert_eq!((loops(&chain).len(), path.ticks), (0, 3));
}

#[test]
fn back_feed_passes_resistors_and_reaches_placed_coils_but_not_through_ground() {
    let paths = |body: &str| {
        let source = format!("chip Main(in a, in b, in j, out y) {{ {body} }}");
        let warnings = back_feed::warnings(&compile(&source));
        Vec::from_iter(warnings.iter().map(|it| it.notes[0].split('`').nth(1).unwrap().to_owned()))
    };
    assert_eq!(paths("b -> -~- y -[j]- a;"), ["b -> -~- y -[j]- a"]);
    assert_eq!(paths("b -> -~- y -[j]- a; y -[j]- ground;"), [""; 0]);
    assert_eq!(paths("a -[j]- ground; b -[j]- ground;"), [""; 0]);
    assert_eq!(paths("lamp k; a -(k)- b;"), [""; 0]);
    assert_eq!(paths("relay k; power -[a | k]- y -(k)- ground;"), ["y -(k)- ground"]);
}

#[test]
fn every_step_of_a_test_stops_in_the_tick_of_a_short() {
    for wait in [3, 1_000] {
        for steps in [
            "tick 5_000; expect y == 7;",
            "settle; tick;",
            "set a = 0; pulse a;",
            "until y == 0 && t == 1 && late == 1;",
            "until ground within 5_000;",
            "expect y repeat \"1\";",
            "expect y period 1;",
            "table a => y { 1 => 1; }",
            "for i in 0..5_000 { tick; }",
        ] {
            let source = format!(
                "chip Main(in a, out y) {{
                    relay t(operate: {wait}), late;  t = a;  late = t;  y = a;  power -[t & !late]- ground;
                }}
                test \"stops\" for Main {{ set a = 1; {steps} }}"
            );
            let settling = u64::from(steps.contains("pulse"));
            assert_eq!(failure(&source), ("short_circuit", wait + 2 + settling), "{steps}");
        }
    }
}
