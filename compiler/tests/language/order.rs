//! The order of statements never matters.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::bench::Bench;

const WIRES: [&str; 7] = ["x", "y", "w", "r", "view", "part.q", "turn[1]"];

fn random_statements(random: &mut Random) -> Vec<String> {
    let fixed = [
        "wire w[N];",
        "relay r[N];",
        "const N = M + 1;",
        "const M = 3;",
        "let view = [inner[2..], w[..2]];",
        "let inner = part.q;",
        "let part = Part<N>(d: r);",
        "for i in 0..2 { turn = i == 0 ? x : !view; wire turn[N]; }",
        "clock beat(low: 2, high: 1);",
        "beat -> w[0];",
        "preset r = 5;",
    ];
    let mut bit =
        || format!("{}[{}]", WIRES[random.random_range(0..WIRES.len())], random.random_range(0..4));
    let links = (0..24).map(|form| match form % 6 {
        0 => format!("{} = {} ^ {};", bit(), bit(), bit()),
        1 => format!("{} -[{}]- {};", bit(), bit(), bit()),
        2 => format!("{} -[!{}]- -> {};", bit(), bit(), bit()),
        3 => format!("{} -[{} & {}]- {} else {};", bit(), bit(), bit(), bit(), bit()),
        4 if form < 6 => format!("w[3] -- {};", bit()),
        _ => format!("{} -> {};", bit(), bit()),
    });
    fixed.map(String::from).into_iter().chain(links).collect()
}

#[test]
fn shuffling_statements_changes_no_wire_in_any_tick() {
    for seed in 0..40 {
        let mut random = Random::seed_from_u64(seed);
        let mut statements = random_statements(&mut random);
        let mut benches = [(); 2].map(|()| {
            statements.shuffle(&mut random);
            let main = format!("chip Main(in x[4], inout y[4]) {{ {} }}", statements.join("\n"));
            let mut items = [&main, "chip Part<N>(in d[N], out q[N]) { q = d; }"];
            items.shuffle(&mut random);
            Bench::new(&items.join("\n"))
        });
        for tick in 0..24 {
            let input = random.random_range(0..16);
            let [first, second] = benches.each_mut().map(|bench| {
                bench.set("x", input).tick(1);
                WIRES.map(|path| bench.get(path))
            });
            assert_eq!(first, second, "seed {seed}, tick {tick}");
        }
    }
}
