//! Turns of a loop that run in a batch do just what the plain steps do, which the reference engine takes.

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use relayc_runtime::EngineKind::{Fast, Reference};

use crate::scripts::{DRAWS, NUMBERS, WIRES, expression, outcome, outcome_for, outcome_within};

const TURNS: usize = 40;

/// A batch cannot print, so it is held to a table of what the plain steps printed.
#[test]
fn expressions_have_the_same_values_and_widths() {
    let (mut batched, mut failed) = (0, 0);
    for seed in 0..1200 {
        let random = &mut Random::seed_from_u64(seed);
        let leaves = [NUMBERS, WIRES, DRAWS][..1 + seed as usize % 3].join(" ");
        let (value, input) = (expression(random, &leaves, 3), expression(random, &leaves, 1));
        let [x, v] =
            [["y", "random(70)", "random(20) - 99"], ["z[2]", "random(9)", "random(8)[..7]"]]
                .map(|all| *all.choose(random).unwrap());
        let steps = |last: &str| {
            format!(
                "for i in 0..{TURNS} {{
                    let x = {x}; let v = {v};
                    set a = random(64), k = i & 1, c[1..128] = random(127), b[random(2)] = {input} & 63;
                    settle;
                    let value = {value};
                    {last}
                }}
                print random(8), y, z, w;"
            )
        };
        let shown = *["value + 0", "!value"].choose(random).unwrap();
        let (plain, _) = outcome(&steps(&format!("print {shown};")), Reference);
        let table =
            plain.printed.iter().cloned().pad_using(TURNS, |_| "0".into()).take(TURNS).join(", ");
        let wrong = if seed % 5 == 0 { random.random_range(0..TURNS) } else { TURNS };
        let steps = steps(&format!("expect ({shown}) == [{table}][i] + (i == {wrong});"));
        let ((expected, _), (found, turns)) = (outcome(&steps, Reference), outcome(&steps, Fast));
        assert_eq!(found, expected, "{steps}");
        assert_eq!(expected.failure.is_some(), plain.failure.is_some() || wrong < TURNS, "{steps}");
        batched += usize::from(turns > 0);
        failed += usize::from(expected.failure.is_some());
    }
    assert!(batched > 500 && failed > 200, "{batched} and {failed}");
}

/// `held` soon forgets, and `sum` never does while it is kept. `same` and `also` are one segment.
const MACHINE: &str = "use std::{Adder, Register};
    chip Main(in d[2][4], in clk, in load, in keep, in same, in also, in buzz, out held[8], out sum[8], out on) {
        relay buzzer;
        buzzer = buzz & !buzzer;
        same -- also;
        on = same;
        Register<8>(d, load, clk, q: held);
        wire kept[8];
        kept = sum & keep;
        let add = Adder<8>(a: kept, b: held, cin: 1);
        Register<8>(d: add.sum, load: 1, clk, q: sum);
    }";

fn steps(random: &mut Random, depth: usize) -> String {
    let simple = [
        "set d = r;",
        "set d[i & 1] = r & 15, load = r[7];",
        "set d = [r >> 4, i & 15];",
        "set [load, d[0][1..3]] = r & 7;",
        "set d = sum;",
        "set d[sum[0]] = 3;",
        "set load = 1;",
        "set same = r & 1;",
        "settle;",
        "settle;",
        "pulse clk;",
        "pulse clk;",
        "pulse clk;",
        "expect held != r || sum != 77;",
        "let r = (r + sum) & 255;",
        "table load, d => on { 1, r => same; _, 7 => _; }",
    ];
    let rare = [
        "tick;",
        "tick r & 3;",
        "set also = r[1];",
        "set keep = r[2];",
        "set buzz = i == 50;",
        "set d = r + 9;",
        "let r = random(8);",
        "print r;",
        "preset buzzer = 0;",
    ];
    let all = (0..random.random_range(1..5)).map(|_| {
        let condition =
            *["r[0]", "i % 3 == 0", "!sum[0]", "held > r", "i < 9"].choose(random).unwrap();
        let range = *["0..3", "0..r & 3", "r[0]..2", "0..sum[..2]"].choose(random).unwrap();
        match random.random_range(if depth > 0 { 0 } else { 4 }..24) {
            0 | 1 => format!("if {condition} {{ {} }}", steps(random, depth - 1)),
            2 => format!(
                "if {condition} {{ settle; }} else if r[3] {{ {} }} else {{ pulse clk; }}",
                steps(random, depth - 1)
            ),
            3 => format!("for n in {range} {{ let r = r ^ n; {} }}", steps(random, depth - 1)),
            4 => (*rare.choose(random).unwrap()).to_owned(),
            _ => (*simple.choose(random).unwrap()).to_owned(),
        }
    });
    all.collect_vec().join(" ")
}

#[test]
fn steps_do_the_same_to_a_circuit_with_memory() {
    let (mut batched, mut failed) = (0, 0);
    for seed in 0..500 {
        let random = &mut Random::seed_from_u64(seed);
        let start = *["", "set load = 1;", "set keep = 1, load = 1; settle;", "set also = 1;"]
            .choose(random)
            .unwrap();
        let (turns, body) = (random.random_range(16..120), [(); 2].map(|()| steps(random, 2)));
        let steps = format!(
            "{start} for i in 0..{turns} {{ let r = random(8); {} settle; {} }}
            print random(8), held, sum, on, d; settle; print held, sum, on, d; set same = 0; settle; print on;",
            body[0], body[1]
        );
        let (expected, (found, turns)) =
            (outcome_for(MACHINE, &steps, Reference).0, outcome_for(MACHINE, &steps, Fast));
        assert_eq!(found, expected, "{steps}");
        batched += usize::from(turns > 0);
        failed += usize::from(expected.failure.is_some());
    }
    assert!(batched > 200 && failed > 5, "{batched} and {failed}");
}

#[test]
fn a_loop_that_acts_on_what_it_reads_is_batched() {
    let steps = "for i in 0..300 {
        set d = random(8) | 1, load = 1, keep = 0; pulse clk; pulse clk; set keep = 1;
        for n in 0..8 { if sum[1..3] != 0 { pulse clk; } }
    } print sum;";
    let (found, turns) = outcome_for(MACHINE, steps, Fast);
    assert_eq!((found, turns), (outcome_for(MACHINE, steps, Reference).0, 300));
}

#[test]
fn a_failure_does_not_wait_for_a_long_run_after_it() {
    let steps =
        "for i in 0..99 { tick; expect i != 50; if i == 51 { set buzz = 1; tick 1 << 50; } }";
    assert_eq!(outcome_for(MACHINE, steps, Fast).0, outcome_for(MACHINE, steps, Reference).0);
}

#[test]
fn the_limit_on_steps_holds() {
    let late = "if i == 90 { for j in 0..99 { expect long[i..][0] == 7; } }";
    let steps = format!("let long = [7; 20_000]; for i in 0..99 {{ settle; {late} }}");
    let [plain, fast] =
        [Reference, Fast].map(|it| outcome_within(MACHINE, &steps, it, 1_000_000).0);
    assert!(plain.failure.as_ref().is_some_and(|it| it.contains("steps")), "{plain:?}");
    assert_eq!(fast, plain);
}
