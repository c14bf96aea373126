//! The steps in a test's loop take a short cut, and do just what they would do outside one.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use relayc_runtime::EngineKind::Fast;

use crate::scripts::{DRAWS, NUMBERS, WIRES, expression, outcome};

const TURNS: usize = 12;

/// Each is printed in a way that shows its width too.
fn body(random: &mut Random) -> String {
    let [a, b, c, d, e] =
        [(); 5].map(|()| expression(random, &[NUMBERS, WIRES, DRAWS].join(" "), 3));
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

#[test]
fn a_loop_does_what_its_turns_would_do_written_out() {
    let (mut passed, mut failed) = (0, 0);
    for seed in 0..600 {
        let body = body(&mut Random::seed_from_u64(seed));
        let turns = (0..TURNS).map(|turn| format!("if true {{ let i = {turn}; {body} }}"));
        let expected = outcome(&String::from_iter(turns), Fast).0;
        assert_eq!(
            outcome(&format!("if true {{ for i in 0..{TURNS} {{ {body} }} }}"), Fast).0,
            expected,
            "{body}"
        );
        *if expected.failure.is_none() { &mut passed } else { &mut failed } += 1;
    }
    assert!(passed > 100 && failed > 100, "{passed} and {failed}");
}
