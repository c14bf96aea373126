use std::collections::BTreeSet;

use itertools::{Itertools, iproduct};
use rand::RngExt;
use relayc_compiler::{Compiler, MemoryFiles};
use relayc_runtime::{EngineKind, Netlist};
use relayc_verify::prove::{Comparison, OneWay, Pairing, compare};

use crate::circuits::{EVERY_PORT, bus, compile, deadline, drive, read, seeded, two_way_tangle};

pub fn compared(a: &Netlist, b: &Netlist) -> Comparison {
    compare([a, b], &Pairing::new([a, b], ["a", "b"], OneWay::default()).unwrap(), deadline())
}

fn board(text: &str) -> Netlist {
    let files = MemoryFiles::default().with("x.board", text);
    Compiler::new(&files).compile("x.board".as_ref(), None).unwrap()
}

/// What `[b, w]` settles to for each `[a, b]` that is set, if that never depends on the start.
fn table(netlist: &Netlist) -> Option<Vec<u64>> {
    let (circuit, outputs) = (netlist.circuit(), [bus(netlist, "b"), bus(netlist, "w")].concat());
    let rows = (0..16).map(|input| {
        let lasting = iproduct!(0..1 << circuit.coils.len(), [64, 65]).map(|(state, ticks)| {
            let mut engine = EngineKind::Reference.start(circuit, &[]);
            (0..)
                .zip(&circuit.coils)
                .for_each(|(bit, &it)| engine.preset(it, state >> bit & 1 == 1));
            drive(&mut *engine, netlist, input);
            engine.run(ticks);
            read(&mut *engine, &outputs)
        });
        lasting.collect::<BTreeSet<_>>().into_iter().exactly_one().ok()
    });
    rows.collect()
}

/// Each chip is compared with itself less one line, which often changes nothing.
#[test]
fn agrees_with_exhaustive_simulation() {
    let mut counts = [0; 3];
    for mut random in seeded(400) {
        let source = two_way_tangle(&mut random, false)("");
        let mut lines = source.lines().collect_vec();
        lines.remove(random.random_range(1..lines.len() - 2));
        let netlists = [compile(&source), compile(&lines.join("\n"))];
        let context = format!("{source}\n{}", lines.join("\n"));
        match (netlists.each_ref().map(table), compared(&netlists[0], &netlists[1])) {
            ([Some(a), Some(b)], Comparison::Equivalent) if a == b => counts[0] += 1,
            ([Some(a), Some(b)], Comparison::Different { inputs, .. }) => {
                let row =
                    inputs.iter().rfold(0, |row, it| row << 2 | it.1.small().unwrap() as usize);
                assert_ne!(a[row], b[row], "{context}");
                counts[1] += 1;
            }
            (tables, Comparison::HasMemory(side)) => {
                assert!(tables[side].is_none(), "{context}");
                counts[2] += 1;
            }
            wrong => panic!("{context}\n{wrong:?}"),
        }
    }
    assert!(counts.iter().all(|&count| count > 40), "{counts:?}");
}

#[test]
fn a_port_that_either_chip_declares_two_way_is_set() {
    let reads = compile(&format!("chip Main({EVERY_PORT}) {{ b = a; w = b; }}"));
    for ports in [EVERY_PORT, "in a[2], out b[2], out w[2]"] {
        let ignores = compile(&format!("chip Main({ports}) {{ b = a; w = a; }}"));
        assert!(matches!(compared(&reads, &ignores), Comparison::Different { .. }));
        let (pair, given) = ([&reads, &ignores], OneWay { inputs: &[], outputs: &["b".into()] });
        let pairing = Pairing::new(pair, ["a", "b"], given).unwrap();
        assert!(matches!(compare(pair, &pairing, deadline()), Comparison::Equivalent));
    }
}

#[test]
fn a_label_that_a_board_feeds_and_reads_is_set() {
    let with_coil = |coil| board(&format!("  a\n  |\n*-/-b\n\n  {coil}\n  |\n*-/-y\n"));
    assert!(matches!(compared(&with_coil("b"), &with_coil("a")), Comparison::Different { .. }));
    // Only an input is fed back from `y`, so it is an output.
    let series = board("  a b\n  | |\n*-/-/-y\n");
    assert!(matches!(compared(&series, &board("  b\n  |\na-/-y\n")), Comparison::Equivalent));
}

#[test]
fn lamps_without_labels_are_compared() {
    let [on, off, moved] =
        ["*-/-@", "*-!-@", "*-/--@"].map(|it| board(&format!("  a\n  |\n{it}\n")));
    assert!(matches!(compared(&on, &on), Comparison::Equivalent));
    assert!(matches!(compared(&on, &off), Comparison::Different { .. }));
    let [on_too, off_too] = ["/", "!"].map(|it| board(&format!("  a\n  |\n*-{it}-@\n\n*--y\n")));
    assert!(matches!(compared(&on_too, &off_too), Comparison::Different { .. }));
    let error = Pairing::new([&on, &moved], ["A", "B"], OneWay::default()).unwrap_err();
    assert_eq!(error.message, "A has a lamp `lamp_3_5`, and B has not");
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
fn a_clock_is_memory() {
    let blinker = compile("chip Main(out y) { clock c(\"01\"); y = c; }");
    assert!(matches!(compared(&blinker, &blinker), Comparison::HasMemory(0)));
}

#[test]
fn ports_that_do_not_match_are_named() {
    let gate = compile("chip Main(in a, in b, out y) { y = a & b; }");
    let message = |ports: &str| {
        let other = compile(&format!("chip Main({ports}) {{}}"));
        Pairing::new([&gate, &other], ["A", "B"], OneWay::default()).unwrap_err().message
    };
    assert_eq!(message("in a, out y"), "A has a port `b`, and B has not");
    assert_eq!(message("in a, in b, inout c, out y"), "B has a port `c`, and A has not");
    assert_eq!(message("in a[2], in b, out y"), "`a` has 1 bit in A and 2 bits in B");
    assert_eq!(
        message("in a, in b, in y"),
        "`y` is an input of one circuit and an output of the other"
    );
}
