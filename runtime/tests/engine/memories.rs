//! Random memories, wired in the ways that people wire them, and some that only look like one.

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use relayc_runtime::Segment;

use crate::Random;
use crate::circuits::Maker;

const POWER: Segment = Segment::POWER;

/// What takes a word's power away while it is written.
#[derive(Clone, Copy)]
enum Erasing {
    Never,
    ByContacts,
    ByLaterRelay,
    BySecondSelector,
}

#[derive(Clone, Copy)]
pub enum Style {
    Plain,
    Grid,
    Registers,
    Ports,
}

impl Maker<'_> {
    pub fn memory(&mut self, address_bits: usize, width: usize) {
        self.memory_in(Style::Plain, address_bits, width);
    }

    /// A scrambling register gives addresses and data, and takes in what is read.
    pub fn memory_in(&mut self, style: Style, address_bits: usize, width: usize) {
        let (clock, strobe, noise) = (self.wire(), self.wire(), self.signals(11));
        let [fours, high, pause] = [2..4, 2..5, 0..3].map(|ticks| self.random.random_range(ticks));
        let low = 4 * fours - high;
        if self.random.random_bool(0.8) {
            self.clock(clock, [(false, low), (true, high)]);
            self.clock(strobe, [(false, pause), (true, 1), (false, low + high - pause - 1)]);
        } else {
            self.series(&[(clock, false)], clock);
            self.series(&[(noise[5], true)], strobe);
        }
        let (write, buses, feedback) = (self.signals(1)[0], self.signals(width), self.wire());
        self.series(&[(strobe, true), (noise[3], true)], write);
        self.function(&[noise[10], noise[8], buses[0]], 0x69, feedback);
        for (&data, &q) in [feedback].iter().chain(&noise).zip(&noise) {
            self.flip_flop(clock, (data, true), q);
        }
        for &bus in &buses {
            let data = *noise.choose(self.random).unwrap();
            self.series(&[(write, true), (data, true)], bus);
        }
        let [address, other] = [(); 2].map(|()| {
            let mut bits = noise.sample(self.random, address_bits).copied().collect_vec();
            bits[0] = if self.random.random_bool(0.3) { self.any_signal() } else { bits[0] };
            bits
        });
        match style {
            Style::Plain => self.words([&address, &other], write, &buses),
            Style::Grid => self.grid(&address, write, &buses),
            Style::Registers => self.registers([&address, &other], [clock, write], &buses),
            Style::Ports => self.ports([&address, &other], write, &buses),
        }
    }

    /// A row and a column relay pick each word. In some, a row does something by itself.
    fn grid(&mut self, address: &[Segment], write: Segment, buses: &[Segment]) {
        let (low, high) = address.split_at(self.random.random_range(2..=address.len() - 2));
        let [has_select, is_gated, has_holes, leaks] =
            [0.3, 0.3, 0.3, 0.15].map(|it| self.random.random_bool(it));
        let root = self.wire();
        let gate = if is_gated { self.any_signal() } else { POWER };
        self.series(&[(gate, true)], root);
        let (rows, columns) = (self.selector(root, low), self.selector(POWER, high));
        for (row, column) in rows.into_iter().cartesian_product(columns) {
            if has_holes && self.random.random_bool(0.1) {
                continue;
            }
            let (hold, select) = (self.wire(), self.wire());
            self.series(&[(row, true), (column, true)], select);
            let [row, column] = if has_select { [select; 2] } else { [row, column] };
            for coil in [write, row, column].into_iter().take(3 - usize::from(leaks)) {
                self.series(&[(coil, false)], hold);
            }
            for &bus in buses {
                let (cell, between) = (self.cell(hold), self.wire());
                self.contact(cell, between, row, false);
                self.contact(between, bus, column, false);
            }
        }
    }

    /// Two latches a bit, and a read decoder that may be one of its own.
    fn registers(
        &mut self,
        [address, other]: [&[Segment]; 2],
        [clock, write]: [Segment; 2],
        buses: &[Segment],
    ) {
        let lines = self.selector(POWER, address);
        let reads = if self.random.random() { self.selector(POWER, other) } else { lines.clone() };
        let data = buses.iter().map(|_| self.any_signal()).collect_vec();
        let enable = if self.random.random() { write } else { self.any_signal() };
        for (line, read) in lines.into_iter().zip(reads) {
            let load = self.wire();
            self.series(&[(line, true), (enable, true)], load);
            for (&bus, &data) in buses.iter().zip(&data) {
                let [master, slave, shown] = [(); 3].map(|()| self.wire());
                self.series(&[(clock, false), (load, true), (data, true)], master);
                self.series(&[(clock, false), (load, false), (slave, true)], master);
                self.series(&[(clock, true), (master, true)], master);
                self.series(&[(clock, true), (master, true)], slave);
                self.series(&[(clock, false), (slave, true)], slave);
                self.series(&[(read, true), (slave, true)], shown);
                self.diode(shown, bus);
                let presets = [master, slave].into_iter().filter(|_| self.random.random());
                presets.collect_vec().into_iter().for_each(|cell| self.preset(cell));
            }
        }
    }

    /// Two write ports and two read ports, as an imported memory has. Some share their address.
    fn ports(&mut self, addresses: [&[Segment]; 2], write: Segment, buses: &[Segment]) {
        let roots = [write, self.any_signal(), POWER, self.any_signal()].map(|enable| {
            let root = self.wire();
            self.series(&[(enable, true)], root);
            root
        });
        let [first, second, reads, more_reads] = roots.map(|root| {
            let address = *addresses.choose(self.random).unwrap();
            self.selector(root, address)
        });
        for &bus in buses {
            let (data, other_bus) = ([self.any_signal(), self.any_signal()], self.signals(1)[0]);
            for word in 0..first.len() {
                let cell = self.wire();
                self.series(&[(second[word], true), (data[1], true)], cell);
                self.series(&[(second[word], false), (first[word], true), (data[0], true)], cell);
                self.series(&[(second[word], false), (first[word], false), (cell, true)], cell);
                for (leaf, bus) in [(reads[word], bus), (more_reads[word], other_bus)] {
                    let one = self.wire();
                    self.contact(leaf, one, cell, false);
                    self.diode(one, bus);
                }
                if self.random.random() {
                    self.preset(cell);
                }
            }
        }
    }

    /// A relay that holds itself from `hold`.
    fn cell(&mut self, hold: Segment) -> Segment {
        let (cell, held) = (self.wire(), self.wire());
        self.contact(hold, held, cell, false);
        self.diode(held, cell);
        if self.random.random() {
            self.preset(cell);
        }
        cell
    }

    fn words(&mut self, [address, other]: [&[Segment]; 2], write: Segment, buses: &[Segment]) {
        use Erasing::*;
        let erasing =
            *[Never, ByContacts, ByLaterRelay, BySecondSelector].choose(self.random).unwrap();
        let [has_trees, has_two_ports, has_holes, has_strays] =
            [(); 4].map(|()| self.random.random_bool(0.25));
        let (enabled, second_port) = (self.wire(), self.signals(1)[0]);
        self.series(&[(write, true)], enabled);
        let selects = self.selector(POWER, address);
        let erases = self.selector(enabled, address);
        let reads = has_two_ports.then(|| self.selector(POWER, other));
        let leaves =
            has_trees.then(|| buses.iter().map(|&it| self.selector(it, address)).collect_vec());
        let (stray_seed, odd_word) =
            (self.random.random(), self.random.random_range(0..4 * selects.len()));
        for (word, &select) in selects.iter().enumerate() {
            if has_holes && self.random.random_bool(0.1) {
                continue;
            }
            let (hold, later) = (self.wire(), self.wire());
            match erasing {
                Never => self.diode(POWER, hold),
                ByContacts => {
                    [select, write].into_iter().for_each(|it| self.series(&[(it, false)], hold))
                }
                ByLaterRelay => {
                    self.series(&[(select, true), (write, true)], later);
                    self.series(&[(later, false)], hold);
                }
                BySecondSelector => self.series(&[(erases[word], false)], hold),
            }
            let mut near = vec![POWER, write, buses[0], select, hold];
            for (bit, &bus) in buses.iter().enumerate() {
                let cell = leaves.as_ref().map_or_else(|| self.wire(), |leaves| leaves[bit][word]);
                let held = self.wire();
                self.contact(hold, held, cell, false);
                self.diode(held, cell);
                if !has_trees {
                    self.contact(cell, bus, select, false);
                }
                if self.random.random() {
                    self.preset(cell);
                }
                near.extend([cell, held]);
            }
            if let Some(reads) = &reads {
                self.series(&[(reads[word], true), (near[5], true)], later);
                self.diode(later, second_port);
            }
            if has_strays || word == odd_word {
                let mut alike = Random::seed_from_u64(stray_seed);
                let [a, b, coil] = [(); 3].map(|()| *near.choose(&mut alike).unwrap());
                let coil = if alike.random() { select } else { coil };
                self.contact(a, b, coil, alike.random_bool(0.2));
            }
        }
    }

    /// The leaves of a tree of changeovers, or the ends of a chain for each address.
    fn selector(&mut self, root: Segment, address: &[Segment]) -> Vec<Segment> {
        let has_chains = self.random.random_bool(0.2);
        let trunks = vec![root; if has_chains { 1 << address.len() } else { 1 }];
        address.iter().enumerate().fold(trunks, |level, (depth, &coil)| {
            let count = if has_chains { level.len() } else { 2 * level.len() };
            let branches = (0..count).map(|index| {
                let (from, to) = (level[index % level.len()], self.wire());
                self.contact(from, to, coil, index >> depth & 1 == 0);
                to
            });
            branches.collect()
        })
    }
}
