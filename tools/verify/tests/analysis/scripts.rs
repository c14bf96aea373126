//! Random steps of tests, and what becomes of them.

use std::path::Path;

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use relayc_compiler::{Compiler, Limits, MemoryFiles};
use relayc_runtime::EngineKind;
use relayc_runtime::lasting::Pace;
use relayc_verify::testing::{Settings, Test, Verdict};

const CHIP: &str = "const K = 5; const TABLE = [3, 1 << 70, 0, 9];
    chip Main(in a[64], in b[4][6], in c[130], in k, out y[64], out z[4][6], out w[130]) {
        y = k ? a : !a; z = b; w = c;
    }";

/// These need the variables `i`, `x` and `v`.
pub const NUMBERS: &str =
    "0 1 2 3 63 64 126 127 K true i i x x v v 0x7fff_ffff_ffff_ffff (1<<126) (0-(1<<127))";
pub const WIRES: &str = "y y[..63] w w[..127] w[3..70] z z[1] k";
pub const DRAWS: &str = "random(1) random(6) random(64) random(127)";

pub fn expression(random: &mut Random, leaves: &str, depth: usize) -> String {
    let operators = "+ - * / % & | ^ & | ^ == != < <= > >= && ||";
    let any = |words: &str, random: &mut Random| {
        Vec::from_iter(words.split_whitespace()).choose(random).unwrap().to_string()
    };
    if depth == 0 {
        return any(leaves, random);
    }
    let [a, b, c] = [(); 3].map(|()| {
        let depth = random.random_range(0..depth);
        expression(random, leaves, depth)
    });
    // Mostly in range, so that most runs go on to the end.
    let mut index = |below: u32| {
        format!("({c} + 0 * i & 255) % {}", below + u32::from(random.random_bool(0.1)))
    };
    let (two, four, many) = (index(2), index(4), index(130));
    match random.random_range(0..20) {
        0 => format!("({a} ? {b} : {c})"),
        1 => format!("!{a}"),
        2 => format!("(-{a})"),
        3 => format!("[{a}, {b}][{two}]"),
        4 => format!("{}[{four}]", any("z TABLE x v K y", random)),
        5 => format!("z[{four}][{two}]"),
        6 => format!("{}[{four}..{}]", any("x v w", random), any("3 4 6 64 130", random)),
        7 => format!("({a} {} ({many}))", any("<< >>", random)),
        8 => format!("any({a})"),
        9 => format!("[{a} & 1, v[..3], {b} != 0]"),
        10 => any("all(v[..2]) all(x) len(y) v[2..] x[i..i+3] x[i]", random),
        11 => format!("([v[..2], {a}] == [{b} & 3, {c}])"),
        _ => format!("({a} {} {b})", any(operators, random)),
    }
}

#[derive(Debug, PartialEq)]
pub struct Outcome {
    pub printed: Vec<String>,
    pub ticks: u64,
    pub failure: Option<String>,
}

pub fn outcome(steps: &str, engine: EngineKind) -> (Outcome, u64) {
    outcome_for(CHIP, steps, engine)
}

/// With the turns that ran in batches. `chips` has a `Main`.
pub fn outcome_for(chips: &str, steps: &str, engine: EngineKind) -> (Outcome, u64) {
    outcome_within(chips, steps, engine, Limits::default().steps)
}

pub fn outcome_within(chips: &str, steps: &str, engine: EngineKind, most: u64) -> (Outcome, u64) {
    let source = format!("{chips} test \"it\" for Main {{ {steps} }}");
    let files = MemoryFiles::default().with("main.relay", source.clone());
    let mut compiler = Compiler::new(&files);
    compiler.session.limits.steps = most;
    let module = compiler.open(Path::new("main.relay")).expect(&source);
    let test = Test::all_in(&mut compiler, module, |_| true).pop().expect(&source);
    let engine = engine.start(test.netlist.circuit(), &test.inputs);
    let settings = Settings { is_eager: true, ..Settings::default() };
    let report = test.run(engine, settings, &mut Pace::default());
    let failure = match report.verdict {
        Verdict::Failed(fault, _) => Some(format!("{}: {:?}", fault.message, fault.notes)),
        _ => None,
    };
    (Outcome { printed: report.printed, ticks: report.ticks, failure }, report.batched)
}
