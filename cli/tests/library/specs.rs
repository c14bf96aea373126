//! The library's specs bite: each contact that matters is needed to prove them.

use std::cell::LazyCell;
use std::time::{Duration, Instant};

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256StarStar;
use relayc_compiler::{Compiler, MemoryFiles, STANDARD_FOLDER};
use relayc_runtime::{EngineKind, Netlist};
use relayc_verify::prove::temporal::{Finding, Monitor, decide};
use relayc_verify::prove::{Verdict, outer_chips, prove};
use relayc_verify::testing::Test;

/// The ports at rest after each of many random changes of what is set.
fn behaviour(netlist: &Netlist) -> Vec<bool> {
    let ports = netlist.top_chip().ports().flat_map(|(_, port)| netlist.segments(&port.wires));
    let (ports, inputs) = (ports.collect_vec(), netlist.inputs());
    let mut engine = EngineKind::Reference.start(netlist.circuit(), &inputs);
    let mut random = Xoshiro256StarStar::seed_from_u64(0);
    let rests = (0..600).flat_map(|_| {
        inputs.iter().for_each(|&input| engine.set(input, random.random()));
        assert!(engine.run_until_settled(100));
        ports.iter().map(|&port| engine.powered(port)).collect_vec()
    });
    rests.collect()
}

#[test]
fn removing_a_contact_breaks_a_spec_unless_it_is_redundant() {
    let files = MemoryFiles::default();
    let mut compiler = Compiler::new(&files);
    let deadline = Instant::now() + Duration::from_secs(600);
    let (mut chips, mut caught) = (0, 0);
    for (file, _) in relayc_stdlib::files() {
        let module = compiler.open(&std::path::Path::new(STANDARD_FOLDER).join(file)).unwrap();
        let tests = Test::all_in(&mut compiler, module, |_| true);
        // The first test of a chip is at a small size.
        for test in tests.iter().unique_by(|test| test.top.split('<').next()) {
            let specs = compiler.specs(test.netlist.top_chip());
            if specs.is_empty() {
                continue;
            }
            chips += 1;
            // A clock never comes to rest, so its specs must need every contact.
            let whole = LazyCell::new(|| behaviour(&test.netlist));
            for contact in 0..test.netlist.circuit().contacts.len() {
                let broken = test.netlist.with_open_contact(contact);
                if specs
                    .iter()
                    .any(|it| matches!(prove(&broken, it, deadline), Verdict::Refuted(_)))
                {
                    caught += 1;
                } else {
                    assert!(
                        behaviour(&broken) == *whole,
                        "no spec of {} needs contact {contact}",
                        test.top
                    );
                }
            }
        }
    }
    assert!(chips >= 28 && caught > 1_500, "{chips} chips, {caught} contacts");
}

#[test]
fn removing_a_contact_breaks_an_always_spec_unless_it_is_redundant() {
    let chips = [
        ("registers", "SetResetLatch Latch<2> Register<2> BusRegister<2> ShiftRegister<2>"),
        ("registers", "FlipFlop JkFlipFlop Toggle"),
        ("counters", "ModuloCounter<3> Counter<2> ProgramCounter<2> UpDownCounter<2>"),
        ("timing", "Sequencer<3>"),
    ];
    let files = MemoryFiles::default();
    let mut compiler = Compiler::new(&files);
    for (file, tops) in chips {
        let path = std::path::Path::new(STANDARD_FOLDER).join(format!("{file}.relay"));
        for top in tops.split(' ') {
            let chip = outer_chips(&mut compiler, &path, Some(top)).unwrap().remove(0);
            let netlist = compiler.netlist(chip.clone()).unwrap();
            let monitor = Monitor::own(&netlist, compiler.claims(&chip)).unwrap();
            let whole = behaviour(&netlist);
            for contact in 0..netlist.circuit().contacts.len() {
                let broken = netlist.with_open_contact(contact);
                let findings = decide(&broken, &monitor, Duration::from_secs(600));
                let is_caught = findings.iter().any(|it| matches!(it.1, Finding::Found(_)));
                assert!(
                    is_caught || behaviour(&broken) == whole,
                    "no spec of {top} needs contact {contact}"
                );
            }
        }
    }
}
