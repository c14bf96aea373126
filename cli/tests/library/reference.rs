//! Writes the chips' part of `docs/library.md` from their source, and checks that it is current.

use std::path::Path;
use std::{env, fs};

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256StarStar;
use relayc_compiler::{Compiler, MemoryFiles, STANDARD_FOLDER, plural, standard_names};
use relayc_hardware::jitter::{Jitter, Rig};
use relayc_hardware::machine::{Machine, Sizes};
use relayc_runtime::lasting::Pace;
use relayc_runtime::{EngineKind, Netlist, Place, SignalKind};
use relayc_syntax::ast::{Chip, ItemKind};
use relayc_verify::testing::{Settings, Test, Verdict};

use crate::root;

const MARK: &str =
    "<!-- The rest is generated from stdlib/chips: UPDATE=1 cargo test --test library -->\n";
/// From the simplest chips up.
const FILES: [&str; 9] = [
    "gates",
    "routing",
    "arithmetic",
    "alu",
    "registers",
    "counters",
    "timing",
    "memory",
    "displays",
];
const JITTER_SEEDS: u64 = 20;
const JITTER_POLES: [&str; 3] = ["1", "2", "4"];

#[test]
fn the_reference_page_is_current() {
    let files = standard_names().map(|(_, file)| file.trim_end_matches(".relay")).dedup();
    assert_eq!(files.sorted().collect_vec(), FILES.into_iter().sorted().collect_vec());

    let path = root().join("docs/library.md");
    let page = fs::read_to_string(&path).unwrap();
    let (introduction, _) = page.split_once(MARK).expect("the page has lost its mark");
    let current = format!("{introduction}{MARK}{}", FILES.map(section).concat());
    if env::var_os("UPDATE").is_some() {
        fs::write(path, current).unwrap();
    } else {
        assert!(page == current, "docs/library.md is stale: UPDATE=1 cargo test --test library");
    }
}

/// A file's opening comment, whose first line is its title, and then its constants and chips.
fn section(name: &str) -> String {
    let files = MemoryFiles::default();
    let mut compiler = Compiler::new(&files);
    let module = compiler.open(&Path::new(STANDARD_FOLDER).join(format!("{name}.relay"))).unwrap();
    let (syntax, tests) =
        (compiler.modules[module].syntax.clone(), Test::all_in(&mut compiler, module, |_| true));
    let source = &compiler.session.sources.get(syntax.items[0].place.file).unwrap().text;
    let heading =
        source.lines().map_while(|line| line.strip_prefix("//")).map(str::trim).join("\n");

    let (mut constants, mut rows, mut chips) = (String::new(), String::new(), String::new());
    for item in &syntax.items {
        let docs = || doc_comment(&source[..item.place.start as usize]);
        match &item.kind {
            ItemKind::Const(constant) => {
                constants +=
                    &format!("- `{}`: {}\n", constant.name.name, docs().replace('\n', " "));
            }
            ItemKind::Chip(chip) => {
                let (name, ports) = (chip.name.name, signature(&compiler, chip, item.place));
                let own = tests.iter().filter(|test| test.top.split('<').next() == Some(&name));
                rows += &row(&compiler, &name, &own.collect_vec());
                chips += &format!("\n### {name}\n\n`{ports}`\n\n{}\n", docs());
            }
            _ => {}
        }
    }
    let gap = if constants.is_empty() { "" } else { "\n" };
    format!(
        "\n## {heading}\n\n{constants}{gap}\
         | Chip | Delay | Proved | Relays | Contacts | Diodes | Survives jitter |\n\
         |---|--:|---|--:|--:|--:|---|\n{rows}{chips}"
    )
}

/// The `///` lines that `before` ends in.
fn doc_comment(before: &str) -> String {
    let lines = before.lines().rev().map_while(|line| line.strip_prefix("///")).collect_vec();
    assert!(!lines.is_empty(), "there is no doc comment after {:?}", before.lines().last());
    lines.into_iter().rev().map(str::trim).join("\n")
}

fn signature(compiler: &Compiler, chip: &Chip, place: Place) -> String {
    let text = compiler.session.sources.text(Place {
        start: chip.name.place.start,
        end: chip.body.place.start,
        ..place
    });
    text.split_whitespace().join(" ").replace("( ", "(").replace(", )", ")")
}

/// The figures are for the size that the chip's first test has.
fn row(compiler: &Compiler, name: &str, tests: &[&Test]) -> String {
    let Test { top, netlist, .. } = tests.first().unwrap_or_else(|| panic!("{name} has no test"));
    let circuit = netlist.circuit();
    let promised = compiler.specs(netlist.top_chip()).iter().map(|spec| spec.delay).max();
    let delay = promised.or_else(|| measured_delay(netlist));
    let word = |is: bool| if is { "yes" } else { "no" };
    format!(
        "| [`{top}`](#{}) | {} | {} | {} | {} | {} | {} |\n",
        name.to_lowercase(),
        delay.map_or("–".to_owned(), |ticks| plural(ticks, "tick")),
        word(promised.is_some() || !compiler.claims(netlist.top_chip()).is_empty()),
        Machine::new(netlist, &Sizes::default()).unwrap().relays().count(),
        circuit.contacts.len(),
        circuit.diodes.len(),
        word(tests.iter().all(|test| survives_jitter(test))),
    )
}

/// The most ticks that the outputs took to come to rest after one input changed, in a random walk.
/// `None` if they run on by themselves.
fn measured_delay(netlist: &Netlist) -> Option<u64> {
    const LONGEST: u64 = 12;
    let ports =
        netlist.top_chip().ports().map(|(_, port)| (port.kind, netlist.segments(&port.wires)));
    let ports = ports.collect_vec();
    let inputs = ports.iter().filter(|port| port.0 != SignalKind::Out).collect_vec();
    let outputs =
        ports.iter().filter(|port| port.0 != SignalKind::In).flat_map(|port| port.1.clone());
    let mut engine = EngineKind::Fast.start(netlist.circuit(), &netlist.inputs());
    let mut random = Xoshiro256StarStar::seed_from_u64(0);
    // With empty cells, a memory's output would never move.
    netlist.circuit().coils.iter().step_by(3).for_each(|&coil| engine.preset(coil, true));
    engine.watch(&outputs.collect_vec());
    engine.run(LONGEST);
    let mut slowest = 0;
    for _ in 0..500 {
        let (_, wires) = inputs[random.random_range(0..inputs.len())];
        wires.iter().for_each(|&wire| engine.set(wire, random.random()));
        let start = engine.ticks();
        while engine.run_until_change(start + LONGEST - engine.ticks()) {
            slowest = slowest.max(engine.ticks() - 1 - start);
        }
    }
    (slowest < LONGEST / 2).then_some(slowest)
}

fn survives_jitter(test: &Test) -> bool {
    let rig = |poles: &str| Rig::new(Machine::new(&test.netlist, &poles.parse().unwrap()).unwrap());
    (0..JITTER_SEEDS).cartesian_product(JITTER_POLES.map(rig)).all(|(seed, rig)| {
        let jitter = Jitter { seed, spread: Jitter::USUAL_SPREAD };
        let engine = Box::new(jitter.apply(&rig).start());
        matches!(
            test.run(engine, Settings::default(), &mut Pace::default()).verdict,
            Verdict::Passed
        )
    })
}
