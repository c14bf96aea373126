//! Words that are written on one clock, and read on another through contacts alone.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;
use relayc_runtime::engine::MethodKind::Domains;
use relayc_runtime::engine::start_in_turns;
use relayc_runtime::{EngineKind, Segment};

use crate::agreement::{check_among, undisturbed};
use crate::cases;
use crate::circuits::Maker;

const WORDS: usize = 4;
/// Enough for each word to get a flag of its own.
const WIDTH: usize = 8;

/// A clock, and a shift register that keeps it busy.
struct Side {
    clock: Segment,
    noise: Vec<Segment>,
}

impl Maker<'_> {
    /// Two clocks, with words that go one way, or both.
    fn fifos(&mut self, periods: [u64; 2], goes_both_ways: bool) {
        let [a, b] = periods.map(|period| self.side(period));
        self.fifo(&a, &b);
        if goes_both_ways {
            self.fifo(&b, &a);
        }
    }

    fn side(&mut self, period: u64) -> Side {
        let (clock, high) = (self.wire(), self.random.random_range(2..period / 2));
        self.clock(clock, [(false, period - high), (true, high)]);
        let (noise, feedback) = (self.signals(WIDTH + 3), self.wire());
        self.function(&[noise[0], noise[2]], 0b1001, feedback);
        for (&data, &q) in noise[1..].iter().chain([&feedback]).zip(&noise) {
            self.flip_flop(clock, (data, true), q);
        }
        Side { clock, noise }
    }

    /// Noise picks the word at each end. A bit of it also crosses through two flip-flops.
    fn fifo(&mut self, from: &Side, to: &Side) {
        let ([caught, seen], port) = ([self.wire(), self.wire()], self.signals(WIDTH));
        self.flip_flop(from.clock, (to.noise[0], true), caught);
        self.flip_flop(from.clock, (caught, true), seen);
        for word in 0..WORDS {
            let [load, select] = [self.wire(), self.wire()];
            let address =
                |side: &Side| [0, 1].map(|it| (side.noise[WIDTH + it], word >> it & 1 == 1));
            self.series(&[&address(from)[..], &[(seen, true)]].concat(), load);
            self.series(&address(to), select);
            for (&data, &read) in from.noise.iter().zip(&port) {
                let ([master, q], leaf) = ([self.wire(), self.signals(1)[0]], self.wire());
                self.series(&[(from.clock, false), (load, true), (data, true)], master);
                self.series(&[(from.clock, false), (load, false), (q, true)], master);
                self.series(&[(from.clock, true), (master, true)], master);
                self.latch((from.clock, true), (master, true), q);
                self.diode(q, leaf);
                let chosen = self.wire();
                self.contact(leaf, chosen, select, false);
                self.diode(chosen, read);
            }
        }
        let sum = self.signals(WIDTH);
        for ((&before, &q), &read) in sum.iter().circular_tuple_windows().zip(&port) {
            let folded = self.wire();
            self.function(&[before, read], 0b0110, folded);
            self.flip_flop(to.clock, (folded, true), q);
        }
    }

    /// Now and then one clock is so slow that its domain walks.
    fn any_fifos(&mut self) {
        let mut periods = [13, 17, 19, 23].sample_array(self.random).unwrap();
        periods[self.random.random_range(0..2)] *= [1, 1, 7, 200].choose(self.random).unwrap();
        let goes_both_ways = self.random.random();
        self.fifos(periods, goes_both_ways);
    }
}

#[test]
fn fifos_between_clocks() {
    let coverage = check_among(&[Domains; 4], 90, |maker| maker.any_fifos());
    coverage.ran(&[Domains]);
    coverage.took_turns(&[Domains]);
}

#[test]
fn fifos_that_nothing_disturbs() {
    undisturbed(8, &[Domains], |maker, _| maker.any_fifos()).ran(&[Domains]);
}

/// Ticks count as leapt as soon as one domain has a plan. Here both write words, so neither has one
/// unless it can hand them over.
#[test]
fn domains_that_write_words_leap() {
    for (seed, mut random) in cases(4) {
        let mut maker = Maker::new(&mut random);
        maker.fifos([13, 101], true);
        let circuit = maker.finish();
        let mut engines = [
            start_in_turns(&circuit, &[], &[(Domains, u64::MAX)]),
            EngineKind::Reference.start(&circuit, &[]),
        ];
        engines.iter_mut().for_each(|engine| engine.run(10_000));
        let (_, usage) = engines[0].usage().into_iter().find(|it| it.0 == Domains).unwrap();
        assert!(usage.leapt > 9_000, "seed {seed}: {usage:?}");
        let [fast, reference] = engines.map(|mut engine| engine.coils());
        assert_eq!(fast, reference, "seed {seed}");
    }
}
