//! A condition's network conducts exactly when the condition was true.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::bench::{Bench, compile};

/// A condition's text, and its value for each value of `k[6]`.
struct Condition {
    text: String,
    values: Vec<u64>,
    operands: usize,
}

impl Condition {
    fn leaf(text: String, value: impl Fn(u64) -> u64) -> Self {
        Self { text, values: (0..64).map(value).collect(), operands: 1 }
    }

    fn of(text: String, parts: &[&Self], value: impl Fn(&[u64]) -> u64) -> Self {
        let values =
            (0..64).map(|k| value(&parts.iter().map(|part| part.values[k]).collect::<Vec<_>>()));
        Self {
            text,
            values: values.collect(),
            operands: parts.iter().map(|part| part.operands).sum(),
        }
    }
}

/// Its width is exactly `width`, which is 1 or 3.
fn random(random: &mut Random, width: u32, depth: u32) -> Condition {
    let mask = (1 << width) - 1;
    let form = if depth == 0 { 0 } else { random.random_range(0..9) };
    let (low, integer) = (random.random_range(0..=6 - width), random.random_range(0..=mask));
    let mut part = |width| self::random(random, width, depth - 1);
    match (form, width) {
        (0, _) => Condition::leaf(format!("k[{low}..{}]", low + width), |k| k >> low & mask),
        (1, _) => {
            let a = part(width);
            Condition::of(format!("!{}", a.text), &[&a], |v| !v[0] & mask)
        }
        (2, _) => {
            let [a, b, c] = [part(width), part(1), part(width)];
            Condition::of(format!("({} | {} & {})", a.text, b.text, c.text), &[&a, &b, &c], |v| {
                v[0] | (v[1] * v[2])
            })
        }
        (3, _) => {
            let [a, b, c] = [part(width), part(width), part(width)];
            Condition::of(format!("({} ^ {} ^ {})", a.text, b.text, c.text), &[&a, &b, &c], |v| {
                v[0] ^ v[1] ^ v[2]
            })
        }
        (4, _) => {
            let [a, b, c] = [part(1), part(width), part(width)];
            Condition::of(format!("({} ? {} : {})", a.text, b.text, c.text), &[&a, &b, &c], |v| {
                v[2 - v[0] as usize]
            })
        }
        (5, _) => {
            let [a, b] = [part(1), part(width)];
            // The list keeps the integers to this width, inside a wider condition.
            let text = format!("[{} ? {integer} : {} ^ {integer}]", a.text, b.text);
            Condition::of(text, &[&a, &b], |v| if v[0] == 1 { integer } else { v[1] ^ integer })
        }
        (6, 1) => {
            let [a, b] = [part(3), part(3)];
            Condition::of(format!("({} == {})", a.text, b.text), &[&a, &b], |v| {
                u64::from(v[0] == v[1])
            })
        }
        (7, 1) => {
            let [a, b] = [part(3), part(3)];
            let text = format!("(any({}) != all({}))", a.text, b.text);
            Condition::of(text, &[&a, &b], |v| u64::from((v[0] != 0) != (v[1] == 7)))
        }
        (6, _) => {
            let [a, b] = [part(1), part(1)];
            Condition::of(format!("[{}, 1, {}]", a.text, b.text), &[&a, &b], |v| {
                v[0] | 2 | v[1] << 2
            })
        }
        _ => {
            let [a, b] = [part(width), part(width)];
            Condition::of(format!("({} & !{})", a.text, b.text), &[&a, &b], |v| v[0] & !v[1])
        }
    }
}

#[test]
fn a_random_network_conducts_both_ways_exactly_when_its_condition_holds() {
    for seed in 0..150 {
        let width = [1, 3][seed as usize % 2];
        let Condition { text, values, .. } =
            random(&mut Random::seed_from_u64(seed), width, 1 + seed as u32 % 4);
        let mut bench = Bench::new(&format!(
            "chip Main(in k[6], inout a[{width}], inout b[{width}], inout root[{width}], inout yes[{width}], inout no[{width}]) {{
                a -[{text}]- b;
                root -[{text}]- yes else no;
            }}"
        ));
        let all = (1 << width) - 1;
        for (k, &holds) in (0..).zip(&values) {
            bench.set("k", k).tick(1);
            let fails = all & !holds;
            for (fed, expected) in [
                ("a", [all, holds, 0, 0, 0]),
                ("b", [holds, all, 0, 0, 0]),
                ("root", [0, 0, all, holds, fails]),
                ("yes", [0, 0, holds, all, 0]),
                ("no", [0, 0, fails, 0, all]),
            ] {
                bench.set(fed, all).tick(1).set(fed, 0);
                let found = ["a", "b", "root", "yes", "no"].map(|path| bench.get(path));
                assert_eq!(found, expected, "{text} with k = {k}, fed at {fed}");
            }
        }
    }
}

#[test]
fn nested_exclusive_ors_stay_below_the_square_of_their_operands() {
    let leaf = |bit: u32| Condition::leaf(format!("k[{}]", bit % 6), |_| 0);
    let join = |a: &Condition, operator, b: &Condition| {
        Condition::of(format!("({} {operator} {})", a.text, b.text), &[a, b], |_| 0)
    };
    let leaning =
        (0..60).fold(leaf(0), |inner, bit| join(&leaf(bit), ["^", "&"][bit as usize % 2], &inner));
    let balanced = (0..7).fold(leaf(0), |half, _| join(&half, "^", &half));
    for Condition { text, operands, .. } in [leaning, balanced] {
        let netlist = compile(&format!("chip Main(in k[6], out y) {{ y = {text}; }}"));
        assert!(netlist.circuit().contacts.len() < operands * operands / 2);
    }
}
