//! The steps in a test's loop take a short cut, and do just what they would do outside one.

use std::path::Path;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use relayc_compiler::{Compiler, MemoryFiles};
use relayc_runtime::EngineKind;
use relayc_runtime::lasting::Pace;
use relayc_verify::testing::{Settings, Test, Verdict};

const TURNS: usize = 12;
const CHIP: &str = "const K = 5; const TABLE = [3, 1 << 70, 0, 9];
    chip Main(in a[64], in b[4][6], in c[130], in k, out y[64], out z[4][6], out w[130]) {
        y = k ? a : !a; z = b; w = c;
    }";

fn expression(random: &mut Random, depth: usize) -> String {
    let leaves = "0 1 2 3 63 64 126 127 K true i i x x v v y y[..63] w w[..127] w[3..70] z z[1] k \
        random(1) random(6) random(64) random(127) 0x7fff_ffff_ffff_ffff (1<<126) (0-(1<<127))";
    let operators = "+ - * / % & | ^ & | ^ == != < <= > >= && ||";
    let any = |words: &str, random: &mut Random| {
        Vec::from_iter(words.split_whitespace()).choose(random).unwrap().to_string()
    };
    if depth == 0 {
        return any(leaves, random);
    }
    let [a, b, c] = [(); 3].map(|()| {
        let depth = random.random_range(0..depth);
        expression(random, depth)
    });
    // Mostly in range, so that most runs go on to the end.
    let mut index =
        |below: u32| format!("({c} & 255) % {}", below + u32::from(random.random_bool(0.1)));
    let (two, four, many) = (index(2), index(4), index(130));
    match random.random_range(0..16) {
        0 => format!("({a} ? {b} : {c})"),
        1 => format!("!{a}"),
        2 => format!("(-{a})"),
        3 => format!("[{a}, {b}][{two}]"),
        4 => format!("{}[{four}]", any("z TABLE x v K y", random)),
        5 => format!("z[{four}][{two}]"),
        6 => format!("{}[{four}..{}]", any("x v w", random), any("3 4 6 64 130", random)),
        7 => format!("({a} {} ({many}))", any("<< >>", random)),
        8 => format!("any({a})"),
        _ => format!("({a} {} {b})", any(operators, random)),
    }
}

/// Each is printed in a way that shows its width too.
fn body(random: &mut Random) -> String {
    let [a, b, c, d, e] = [(); 5].map(|()| expression(random, 3));
    let row = if random.random_bool(0.05) { "i" } else { "random(2)" };
    format!(
        "let x = i < 6 ? y : random(3 + 20 * i);
        let v = i % 2 == 0 ? z[2] : random(9);
        set a = random(64), k = i & 1, c[1..128] = random(127), b[{row}] = {a} & 63;
        settle;
        let value = {b};
        print value, !value;
        if {c} {{ print 1; }}
        set b[i % 4][i % 6] = {d} & (i < 11 ? 1 : 3);
        expect i < 10 || {e};
        print random(8), z;"
    )
}

/// What was printed, the ticks, and the failure.
fn outcome(steps: &str) -> (Vec<String>, u64, Option<String>) {
    let source = format!("{CHIP} test \"it\" for Main {{ {steps} }}");
    let files = MemoryFiles::default().with("main.relay", source.clone());
    let mut compiler = Compiler::new(&files);
    let module = compiler.open(Path::new("main.relay")).expect(&source);
    let test = Test::all_in(&mut compiler, module, |_| true).pop().expect(&source);
    let engine = EngineKind::Fast.start(test.netlist.circuit(), &test.inputs);
    let report = test.run(engine, Settings::default(), &mut Pace::default());
    let failure = match report.verdict {
        Verdict::Failed(fault, _) => Some(format!("{}: {:?}", fault.message, fault.notes)),
        _ => None,
    };
    (report.printed, report.ticks, failure)
}

#[test]
fn a_loop_does_what_its_turns_would_do_written_out() {
    let (mut passed, mut failed) = (0, 0);
    for seed in 0..600 {
        let body = body(&mut Random::seed_from_u64(seed));
        let turns = (0..TURNS).map(|turn| format!("if true {{ let i = {turn}; {body} }}"));
        let expected = outcome(&String::from_iter(turns));
        assert_eq!(
            outcome(&format!("if true {{ for i in 0..{TURNS} {{ {body} }} }}")),
            expected,
            "{body}"
        );
        *if expected.2.is_none() { &mut passed } else { &mut failed } += 1;
    }
    assert!(passed > 100 && failed > 100, "{passed} and {failed}");
}
