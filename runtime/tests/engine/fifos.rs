//! Words that are written on one clock, and read on another through contacts alone.

use std::sync::Arc;

use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;
use relayc_runtime::engine::MethodKind::Domains;
use relayc_runtime::engine::start_in_turns;
use relayc_runtime::{Circuit, EngineKind, Segment};

use crate::agreement::{check_among, undisturbed};
use crate::cases;
use crate::circuits::Maker;

const WORDS: usize = 4;
/// Enough for each word to get a flag of its own.
const WIDTH: usize = 8;

/// A clock, and a shift register that keeps it busy.
pub struct Side {
    pub clock: Segment,
    pub noise: Vec<Segment>,
}

#[derive(Clone, Copy)]
enum Cells {
    Registers,
    Latches,
}

impl Maker<'_> {
    /// Two clocks, with words that go one way, or both.
    fn fifos(&mut self, periods: [u64; 2], cells: Cells, goes_both_ways: bool) {
        let [a, b] = periods.map(|period| self.side(period));
        self.fifo(&a, &b, cells);
        if goes_both_ways {
            self.fifo(&b, &a, cells);
        }
    }

    pub fn side(&mut self, period: u64) -> Side {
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
    fn fifo(&mut self, from: &Side, to: &Side, cells: Cells) {
        let ([caught, seen], port) = ([self.wire(), self.wire()], self.signals(WIDTH));
        self.flip_flop(from.clock, (to.noise[0], true), caught);
        self.flip_flop(from.clock, (caught, true), seen);
        for word in 0..WORDS {
            let [load, select, strobe] = [(); 3].map(|()| self.wire());
            let address =
                |side: &Side| [0, 1].map(|it| (side.noise[WIDTH + it], word >> it & 1 == 1));
            self.series(&[&address(from)[..], &[(seen, true)]].concat(), load);
            self.series(&address(to), select);
            self.series(&[(load, true), (from.clock, false)], strobe);
            for (&data, &read) in from.noise.iter().zip(&port) {
                let [q, leaf] = [self.signals(1)[0], self.wire()];
                match cells {
                    Cells::Registers => self.register(from.clock, load, data, q),
                    Cells::Latches => self.latch((strobe, true), (data, true), q),
                }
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

    fn register(&mut self, clock: Segment, load: Segment, data: Segment, q: Segment) {
        let master = self.wire();
        self.series(&[(clock, false), (load, true), (data, true)], master);
        self.series(&[(clock, false), (load, false), (q, true)], master);
        self.series(&[(clock, true), (master, true)], master);
        self.latch((clock, true), (master, true), q);
    }

    /// Now and then one clock is so slow that its domain walks.
    fn any_fifos(&mut self) {
        let mut periods = [13, 17, 19, 23].sample_array(self.random).unwrap();
        periods[self.random.random_range(0..2)] *= [1, 1, 7, 200].choose(self.random).unwrap();
        let goes_both_ways = self.random.random();
        let cells = *[Cells::Registers, Cells::Latches].choose(self.random).unwrap();
        self.fifos(periods, cells, goes_both_ways);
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

/// Ticks count as leapt as soon as one domain has a plan. Here each domain writes words, or is too
/// slow to have one.
#[test]
fn domains_that_write_words_leap() {
    for (seed, mut random) in cases(9) {
        let mut maker = Maker::new(&mut random);
        match seed % 3 {
            0 => maker.fifos([13, 101], Cells::Registers, true),
            1 => maker.fifos([13, 2_503], Cells::Registers, false),
            _ => maker.fifos([13, 2_503], Cells::Latches, false),
        }
        leaps_exactly(&maker.finish(), seed);
    }
}

pub fn leaps_exactly(circuit: &Arc<Circuit>, seed: u64) {
    let mut engines = [
        start_in_turns(circuit, &[], &[(Domains, u64::MAX)]),
        EngineKind::Reference.start(circuit, &[]),
    ];
    engines.iter_mut().for_each(|engine| engine.run(10_000));
    let (_, usage) = engines[0].usage().into_iter().find(|it| it.0 == Domains).unwrap();
    assert!(usage.leapt > 9_000, "seed {seed}: {usage:?}");
    let [fast, reference] = engines.map(|mut engine| engine.coils());
    assert_eq!(fast, reference, "seed {seed}");
}
