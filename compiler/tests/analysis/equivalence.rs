use std::collections::BTreeSet;

use itertools::{Itertools, iproduct};
use relayc_compiler::analysis::prove::{Comparison, Memory, Pairing, compare};
use relayc_runtime::{EngineKind, Netlist};

use crate::circuits::{bus, compile, deadline, read, seeded, set, tangle};

fn compared(a: &Netlist, b: &Netlist) -> Comparison {
    compare([a, b], &Pairing::new([a, b], ["a", "b"], &[]).unwrap(), deadline())
}

/// What `w` settles to for each input, if that never depends on the start.
fn table(netlist: &Netlist) -> Option<Vec<u64>> {
    let (circuit, a, w) = (netlist.circuit(), bus(netlist, "a"), bus(netlist, "w"));
    let rows = (0..4).map(|input| {
        let lasting = iproduct!(0..1 << circuit.coils.len(), [64, 65]).map(|(state, ticks)| {
            let mut engine = EngineKind::Reference.start(circuit, &a);
            circuit
                .coils
                .iter()
                .enumerate()
                .for_each(|(bit, &it)| engine.preset(it, state >> bit & 1 == 1));
            set(&mut *engine, &a, input);
            engine.run(ticks);
            read(&mut *engine, &w)
        });
        lasting.collect::<BTreeSet<_>>().into_iter().exactly_one().ok()
    });
    rows.collect()
}

#[test]
fn agrees_with_exhaustive_simulation() {
    let lookup = |rows: &[u64]| {
        let rows = (0..).zip(rows).map(|(input, row)| format!("w = a == {input} ? {row} : 0;"));
        compile(&format!("chip Main(in a[2], out w[4]) {{ {} }}", rows.format(" ")))
    };
    let mut refused = 0;
    for (case, mut random) in seeded(200).enumerate() {
        let source = tangle(&mut random, false)("");
        let netlist = compile(&source);
        let Some(mut rows) = table(&netlist) else {
            let comparison = compared(&lookup(&[0]), &netlist);
            let Comparison::Refused(1, Memory::Loop { relays, .. }) = comparison else {
                panic!("{source}")
            };
            assert!(!relays.is_empty(), "{source}");
            refused += 1;
            continue;
        };
        assert!(matches!(compared(&netlist, &lookup(&rows)), Comparison::Equivalent), "{source}");
        rows[case % 4] ^= 4;
        let Comparison::Different { inputs, .. } = compared(&netlist, &lookup(&rows)) else {
            panic!("{source}")
        };
        assert_eq!(inputs[0].1.small(), Some(case as i64 % 4));
    }
    assert!((20..180).contains(&refused));
}

/// Too wide to try every input, and hopeless for a SAT solver that does not merge equal gates.
#[test]
fn multipliers_of_different_adders_are_equivalent() {
    let multiplier = |carry: &str| {
        compile(&format!(
            "chip Main(in a[16], in b[16], out p[16]) {{
                wire sums[17][16], carries[16][17], rows[16][16];
                for r in 0..16 {{ for i in 0..16 {{
                    let x = sums[r][i];
                    let y = rows[r][i];
                    let c = carries[r][i];
                    if i >= r {{ y = a[i - r] & b[r]; }}
                    sums[r + 1][i] = x ^ y ^ c;
                    carries[r][i + 1] = {carry};
                }} }}
                p -- sums[16];
            }}"
        ))
    };
    let (first, second) = (multiplier("x & y | x & c | y & c"), multiplier("(x ^ c) ? y : c"));
    assert!(matches!(compared(&first, &second), Comparison::Equivalent));
}

#[test]
fn a_clock_is_refused() {
    let blinker = compile("chip Main(out y) { clock c(\"01\"); y = c; }");
    assert!(matches!(compared(&blinker, &blinker), Comparison::Refused(0, Memory::Clock(_))));
}

#[test]
fn ports_that_do_not_match_are_named() {
    let gate = compile("chip Main(in a, in b, out y) { y = a & b; }");
    let message = |ports: &str| {
        let other = compile(&format!("chip Main({ports}) {{}}"));
        Pairing::new([&gate, &other], ["A", "B"], &[]).unwrap_err().message
    };
    assert_eq!(message("in a, out y"), "A has a port `b`, and B has not");
    assert_eq!(message("in a, in b, inout c, out y"), "B has a port `c`, and A has not");
    assert_eq!(message("in a[2], in b, out y"), "`a` has 1 bit in A and 2 bits in B");
    assert_eq!(
        message("in a, in b, in y"),
        "`y` is an input of one circuit and an output of the other"
    );
}
