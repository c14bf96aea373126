//! Specs for all time, against a search of every run on the reference engine.

use std::path::Path;
use std::time::Duration;

use rand::RngExt;
use relayc_compiler::{Compiler, MemoryFiles};
use relayc_runtime::{EngineKind, Netlist};
use relayc_verify::prove::temporal::{Finding, Monitor, check_assumptions, decide};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::circuits::{Random, bus, deadline, read, seeded, set, tangle};
use crate::ground::failure;

const REACH: usize = 3;

enum Formula {
    Wire(usize),
    Not(Box<Self>),
    Or(Box<[Self; 2]>),
    Past(Box<Self>, usize),
    Held(Box<Self>, usize),
}

impl Formula {
    fn random(random: &mut Random, depth: u32, reach: usize) -> Self {
        let (kind, ticks) = (random.random_range(0..8), random.random_range(0..=reach));
        let mut inner = |reach| Self::random(random, depth - 1, reach);
        match kind {
            _ if depth == 0 => Self::Wire(random.random_range(0..6)),
            0..2 => Self::Not(Box::new(inner(reach))),
            2..6 => Self::Or(Box::new([inner(reach), Self::Not(Box::new(inner(reach)))])),
            6 => Self::Past(Box::new(inner(reach - ticks)), ticks),
            _ => Self::Held(Box::new(inner(reach - ticks)), ticks + 1),
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Wire(bit @ ..2) => format!("a[{bit}]"),
            Self::Wire(bit) => format!("w[{}]", bit - 2),
            Self::Not(inner) => format!("!{}", inner.text()),
            Self::Or(pair) => format!("({} || {})", pair[0].text(), pair[1].text()),
            Self::Past(inner, ticks) => format!("past({}, {ticks})", inner.text()),
            Self::Held(inner, ticks) => format!("held({}, {ticks})", inner.text()),
        }
    }

    /// `past` has the wires of the last ticks, the latest first.
    fn holds(&self, past: &[u64]) -> bool {
        let from = |ago: usize| &past[ago.min(past.len())..];
        match self {
            Self::Wire(bit) => past.first().is_some_and(|wires| wires >> bit & 1 == 1),
            Self::Not(inner) => !inner.holds(past),
            Self::Or(pair) => pair.iter().any(|it| it.holds(past)),
            Self::Past(inner, ticks) => inner.holds(from(*ticks)),
            Self::Held(inner, ticks) => {
                past.len() >= *ticks && (0..*ticks).all(|it| inner.holds(from(it)))
            }
        }
    }
}

/// After how many ticks each formula can first be false, and whether any run goes on for ever.
fn search<const N: usize>(
    netlist: &Netlist,
    assumed: &Formula,
    formulas: [&Formula; N],
) -> ([Option<usize>; N], bool) {
    let wires = [bus(netlist, "a"), bus(netlist, "w")].concat();
    let mut open = vec![(EngineKind::Reference.start(netlist.circuit(), &[]), Vec::new(), 0)];
    let (mut numbers, mut steps, mut first) = (FxHashMap::default(), Vec::new(), [None; N]);
    while !open.is_empty() {
        for (engine, past, number) in std::mem::take(&mut open) {
            for inputs in 0..4 {
                let mut engine = engine.fork();
                set(engine.as_mut(), &wires[..2], inputs);
                engine.step();
                let mut past = [&[read(engine.as_mut(), &wires)], &past[..]].concat();
                if !assumed.holds(&past) {
                    continue;
                }
                for (first, _) in first.iter_mut().zip(formulas).filter(|it| !it.1.holds(&past)) {
                    first.get_or_insert(engine.ticks() as usize);
                }
                past.truncate(REACH);
                let new = numbers.len() + 1;
                let next = *numbers
                    .entry((engine.coils(), engine.ticks() % 6, past.clone()))
                    .or_insert(new);
                steps.push((number, next));
                open.extend((next == new).then_some((engine, past, next)));
            }
        }
    }
    loop {
        let (alive, before) = (FxHashSet::from_iter(steps.iter().map(|it| it.0)), steps.len());
        steps.retain(|step| alive.contains(&step.1));
        if steps.len() == before {
            return (first, before > 0);
        }
    }
}

fn monitored(source: &str) -> (Netlist, Monitor) {
    let files = MemoryFiles::default().with("main.relay", source);
    let mut compiler = Compiler::new(&files);
    let netlist = compiler.compile(Path::new("main.relay"), None).expect(source);
    let monitor = Monitor::of(&compiler, &netlist).unwrap();
    (netlist, monitor)
}

/// For each check, the ticks of its run and its test.
fn runs(source: &str) -> Vec<Option<(usize, String)>> {
    let (netlist, monitor) = monitored(source);
    let findings = decide(&netlist, &monitor, Duration::from_secs(600)).into_iter();
    Vec::from_iter(findings.map(|(_, finding)| match finding {
        Finding::Never => None,
        Finding::Found(run) => Some((run.stimulus.0.len(), run.test)),
        Finding::Unknown { .. } => panic!("{source}"),
    }))
}

fn lengths(source: &str) -> Vec<Option<usize>> {
    runs(source).into_iter().map(|run| Some(run?.0)).collect()
}

#[test]
fn verdicts_and_shortest_runs_are_those_of_exhaustive_search() {
    let mut seen = FxHashSet::default();
    for mut random in seeded(300) {
        let has_clocks = random.random_bool(0.2);
        let chip = tangle(&mut random, has_clocks);
        let [assumed, first, second, avoided] =
            [3, 3, 4, 3].map(|it| Formula::random(&mut random, it, REACH));
        let source = chip(&format!(
            "assume {}; spec always {}; spec always {}; spec reachable !{};",
            assumed.text(),
            first.text(),
            second.text(),
            avoided.text()
        ));
        let (netlist, monitor) = monitored(&source);
        let (expected, is_endless) = search(&netlist, &assumed, [&first, &second, &avoided]);
        assert_eq!(
            check_assumptions(&netlist, &monitor, deadline()).is_ok(),
            is_endless,
            "{source}"
        );
        assert_eq!(lengths(&source), expected, "{source}");
        let alone = chip(&format!("assume {}; spec always {};", assumed.text(), second.text()));
        if let Some((ticks, test)) = &runs(&alone)[0] {
            assert_eq!(failure(&(alone + test)), ("broken_spec", *ticks as u64), "{source}");
        }
        seen.extend(expected.map(|ticks| (ticks.map(|it| it.min(4)), is_endless)));
    }
    assert!(seen.len() >= 7, "{seen:?}");
}

#[test]
fn a_long_wait_is_counted_to_the_tick() {
    for time in [5, 31, 32, 33] {
        let source = format!(
            "chip Main(in ask, out grant) {{
                relay slow(operate: {time});
                ask -> slow; grant = slow;
                spec always !held(ask && !grant, {time} + 1);
                spec always !held(ask && !grant, {time});
                spec always !grant || past(held(ask, {time}), 1) && past(ask, {time});
            }}"
        );
        assert_eq!(lengths(&source), [None, Some(time), None]);
    }
    let source = "chip Main(in a) { spec always !held(a, 1_000_000_000); }
        test \"it\" for Main { tick 5; set a = 1; tick 2_000_000_000; }";
    assert_eq!(failure(source), ("broken_spec", 1_000_000_005));
}

#[test]
fn an_assumption_is_checked_where_its_chip_is_used() {
    let source = |feed: &str| {
        format!(
            "chip Pair(in a, in b, out y) {{ y = a & b; assume !(a && b); spec always !y; }}
            chip Main(in x, out y[2]) {{
                wire off, late, later;
                off = !x; late = x; later = late;
                let sound = Pair(a: off, b: late, y: y[0]);
                let other = Pair(a: off, b: {feed}, y: y[1]);
            }}"
        )
    };
    assert_eq!(lengths(&source("late")), [None, None]);
    let found = runs(&source("later"));
    let (ticks, test) = found[0].clone().unwrap();
    assert_eq!((ticks, found[1].as_ref().unwrap().0), (3, 4));
    assert_eq!(failure(&(source("later") + &test)), ("broken_assumption", 3));
}

#[test]
fn a_test_is_watched_within_every_kind_of_step() {
    let chip = "chip Main(in a, out y) { relay b, c; b = a; c = b; y = b & !c; spec always !y; }";
    for steps in [
        "set a = 1; tick 9;",
        "set a = 1; settle;",
        "pulse a;",
        "set a = 1; until c && !y;",
        "set a = 1; until false;",
        "table a => c { 1 => 1; 0 => 0; }",
        "set a = 1; expect y period 1;",
    ] {
        let (name, ticks) = failure(&format!("{chip} test \"it\" for Main {{ {steps} }}"));
        assert!(name == "broken_spec" && ticks <= 5, "{steps}: {name} after {ticks}");
    }
}

#[test]
fn a_preset_makes_a_new_start() {
    let chip = "chip Main(out y) { relay k; k = k; k -> y; spec always y == past(y, 2); }";
    let test = "test \"it\" for Main { tick 4; preset k = 1; tick 9; }";
    assert_eq!(failure(&format!("{chip} {test}")), ("", 13));
}

#[test]
fn the_past_starts_with_the_presets() {
    let source = "chip Main(in a, out y) { relay k; preset k = 1; k = k; y = !a;
        spec always past(k, 3) && y == past(!a, 1); spec always driven(a) == past(driven(a), 1); }";
    assert_eq!(lengths(source), [None, Some(1)]);
}
