//! Seeded property tests: whatever is compiled from a circuit agrees with the reference engine.

mod agreement;
mod circuits;
mod coverage;
mod fifos;
mod lasting;
mod logic;
mod memories;
mod offbeat;
mod rails;
mod usage;
mod vectors;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus as Random;

/// A generator for each of `count` cases, with its seed. `CASES_TIMES=100` tries 100 times as many.
fn cases(count: u64) -> impl Iterator<Item = (u64, Random)> {
    let times = std::env::var("CASES_TIMES").map_or(1, |it| it.parse().expect("a whole number"));
    (0..count * times).map(|seed| (seed, Random::seed_from_u64(seed)))
}
