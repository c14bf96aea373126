//! Random circuits of several shapes, which can be mixed in one.

use std::sync::Arc;

use itertools::Itertools;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use relayc_runtime::{
    Circuit, Clock, Contact, Diode, Load, Mechanism, Pattern, Rails, Segment, Timed, Times,
};

use crate::Random;

const POWER: Segment = Segment::POWER;

/// The table that gives its third input while the first is on, and else the second.
const CHOICE: u64 = 0b1110_0100;

pub struct Maker<'r> {
    pub random: &'r mut Random,
    circuit: Circuit,
    /// What later parts may use as coils.
    signals: Vec<Segment>,
}

impl<'r> Maker<'r> {
    pub fn new(random: &'r mut Random) -> Self {
        let circuit = Circuit { segment_count: 1, ..Circuit::default() };
        Self { random, circuit, signals: Vec::new() }
    }

    pub fn finish(mut self) -> Arc<Circuit> {
        let coils = self.circuit.contacts.iter().map(|contact| contact.coil);
        let driven = self.circuit.mechanisms.iter().flat_map(|it| it.coils().chain(it.state()));
        self.circuit.coils =
            coils.chain(driven).filter(|&coil| coil != POWER).sorted().dedup().collect();
        if let Some(rails) = &mut self.circuit.rails {
            let is_placed = |coil: &Segment| rails.loads.iter().any(|it| it.on == Some(*coil));
            rails.returns =
                self.circuit.coils.iter().copied().filter(|it| !is_placed(it)).collect();
        }
        self.signals.retain(|_| self.random.random_bool(0.4));
        self.circuit.presets.extend(self.signals);
        Arc::new(self.circuit)
    }

    pub fn wire(&mut self) -> Segment {
        self.circuit.add_segment()
    }

    pub fn preset(&mut self, coil: Segment) {
        self.circuit.presets.push(coil);
    }

    pub fn signals(&mut self, count: usize) -> Vec<Segment> {
        let signals: Vec<_> = (0..count).map(|_| self.wire()).collect();
        self.signals.extend(&signals);
        signals
    }

    pub fn any_signal(&mut self) -> Segment {
        *self.signals.choose(self.random).unwrap_or(&POWER)
    }

    pub fn contact(&mut self, a: Segment, b: Segment, coil: Segment, normally_closed: bool) {
        self.circuit.contacts.push(Contact { a, b, coil, normally_closed });
    }

    pub fn diode(&mut self, from: Segment, to: Segment) {
        self.circuit.diodes.push(Diode { from, to });
    }

    pub fn clock(&mut self, output: Segment, runs: impl IntoIterator<Item = (bool, u64)>) {
        self.circuit.clocks.push(Clock { output, pattern: Pattern::from_runs(runs).unwrap() });
    }

    /// Timed and latching relays on the signals so far, whose contacts feed further ones.
    pub fn mechanisms(&mut self, count: usize, longest: u32) {
        let coils = self.signals(2 * count);
        for _ in 0..count {
            let ([set, reset], armature) = ([(); 2].map(|()| self.any_signal()), self.wire());
            let [operate, release] = [(); 2].map(|()| self.random.random_range(1..=longest));
            let mechanism = match self.random.random_bool(0.3) {
                true => Mechanism::Latching { set, reset, armature },
                false => Mechanism::Timed(Timed {
                    coil: set,
                    times: Times { operate, release },
                    armature,
                }),
            };
            mechanism.state().skip(1).for_each(|_| _ = self.wire());
            self.circuit.mechanisms.push(mechanism);
            for _ in 0..2 {
                let (fed, level) = (*coils.choose(self.random).unwrap(), self.random.random());
                self.series(&[(armature, level)], fed);
            }
        }
    }

    /// A timed relay that its own contact turns off, and now and then a signal. Either time may be short.
    pub fn timer(&mut self, longest: u32) {
        let ([coil, late], armature) = ([self.wire(), self.wire()], self.wire());
        let mut times = [longest, *[1, 5, longest].choose(self.random).unwrap()]
            .map(|most| self.random.random_range(most.div_ceil(2)..=most));
        times.shuffle(self.random);
        let times = Times { operate: times[0], release: times[1] };
        let mechanism = Mechanism::Timed(Timed { coil, times, armature });
        mechanism.state().skip(1).for_each(|_| _ = self.wire());
        self.circuit.mechanisms.push(mechanism);
        let rare = Vec::from_iter((0..4).map(|_| (self.any_signal(), true)));
        self.series(&rare, late);
        self.series(&[(armature, false), (late, false)], coil);
    }

    /// A mesh between the supply and ground, with resistors and placed coils.
    pub fn two_rails(&mut self, segments: usize, parts: usize) {
        let [ground, unsure] = [self.wire(), self.wire()];
        let mut ends = Vec::from_iter((0..segments).map(|_| self.wire()));
        self.signals.extend(ends.iter().filter(|_| self.random.random_bool(0.15)));
        ends.extend([POWER, ground].repeat(1 + segments / 5));
        let (coils, mut loads) = (self.signals(1 + parts / 4), Vec::new());
        for part in 0..parts + coils.len() {
            let [a, b] = [(); 2].map(|()| *ends.choose(self.random).unwrap());
            let (coil, normally_closed) = (self.any_signal(), self.random.random());
            match self.random.random_range(0..10) {
                _ if part >= parts => loads.push(Load { a, b, on: Some(coils[part - parts]) }),
                _ if [a, b].iter().all(|it| [POWER, ground].contains(it)) => {}
                0..2 => loads.push(Load { a, b, on: None }),
                2..4 => self.diode(a, b),
                _ => self.contact(a, b, coil, normally_closed),
            }
        }
        self.circuit.rails = Some(Rails { ground, unsure, loads, returns: Vec::new() });
    }

    /// Anything to anything: sneak paths, diode loops, oscillators and clocks that are fed back.
    pub fn mesh(&mut self, segments: usize, parts_each: f64) {
        let mut ends = self.signals(segments);
        ends.extend(vec![POWER; 1 + segments / 6]);
        let diodes = self.random.random_range(0.0..0.4);
        for _ in 0..(segments as f64 * parts_each) as usize {
            let [a, b, coil] = [(); 3].map(|()| *ends.choose(self.random).unwrap());
            let coil = if self.random.random_bool(0.8) { self.any_signal() } else { coil };
            let normally_closed = self.random.random();
            if self.random.random_bool(diodes) {
                self.diode(a, b);
            } else {
                self.contact(a, b, coil, normally_closed);
            }
        }
        for _ in 0..self.random.random_range(0..3) {
            let runs = [(); 3].map(|()| (self.random.random(), self.random.random_range(1..4)));
            let output = *ends.choose(self.random).unwrap();
            self.clock(output, runs);
        }
    }

    /// Feeds `output` while all of `coils` are as given.
    pub fn series(&mut self, coils: &[(Segment, bool)], output: Segment) {
        let mut from = POWER;
        for (index, &(coil, powered)) in coils.iter().enumerate() {
            let to = if index + 1 == coils.len() { output } else { self.wire() };
            self.contact(from, to, coil, !powered);
            from = to;
        }
    }

    /// Feeds `output` in each row of `table` that is set.
    pub fn function(&mut self, inputs: &[Segment], table: u64, output: Segment) {
        for row in (0..1 << inputs.len()).filter(|row| table >> row & 1 == 1) {
            let coils = inputs.iter().enumerate().map(|(bit, &coil)| (coil, row >> bit & 1 == 1));
            self.series(&coils.collect_vec(), output);
        }
    }

    /// Follows `data` while `enable` is at `level`, and holds otherwise.
    pub fn latch(&mut self, (enable, level): (Segment, bool), data: (Segment, bool), q: Segment) {
        self.series(&[(enable, level), data], q);
        self.series(&[(enable, !level), (q, true)], q);
    }

    pub fn flip_flop(&mut self, clock: Segment, data: (Segment, bool), q: Segment) {
        let master = self.signals(1)[0];
        self.latch((clock, false), data, master);
        self.latch((clock, true), (master, true), q);
    }

    pub fn any_clock(&mut self, longest: u64) -> Segment {
        let output = self.signals(1)[0];
        let runs = [false, true].map(|high| (high, self.random.random_range(1..=longest)));
        self.clock(output, runs);
        output
    }

    /// Layers of random gates, from registers back to them.
    pub fn machine(&mut self, registers: usize, gates: usize) {
        let (clock, registers) = (self.any_clock(20), self.signals(registers));
        let outside = self.any_signal();
        self.clocked_logic(clock, &registers, &[outside], gates);
    }

    /// Such machines on clocks of unlike periods, which read one another's registers, and now and
    /// then any signal at all. The last clock may be far slower.
    pub fn domains(&mut self, count: usize) {
        let banks = Vec::from_iter((0..count).map(|_| self.signals(5)));
        let mut periods = [11, 13, 17, 19, 23].sample(self.random, count).copied().collect_vec();
        periods[count - 1] *= [1, 1, 20, 200].choose(self.random).unwrap();
        for (bank, period) in banks.iter().zip(periods) {
            let (clock, high) = (self.signals(1)[0], self.random.random_range(2..period / 2));
            self.clock(clock, [(false, period - high), (true, high)]);
            let crossings = self.random.random_range(0..4);
            let mut outside = banks.concat().sample(self.random, crossings).copied().collect_vec();
            outside.extend(self.random.random_bool(0.2).then(|| self.any_signal()));
            // A shift register keeps it busy.
            let noise = self.signals(5);
            let feedback = self.word(noise[0], [&noise[2..3]; 2], 0b1001_1001)[0];
            for (&data, &q) in noise[1..].iter().chain([&feedback]).zip(&noise) {
                self.flip_flop(clock, (data, true), q);
            }
            outside.extend(noise);
            self.clocked_logic(clock, bank, &outside, 10);
        }
    }

    fn clocked_logic(
        &mut self,
        clock: Segment,
        registers: &[Segment],
        outside: &[Segment],
        gates: usize,
    ) {
        let mut known = [registers, outside].concat();
        for _ in 0..gates {
            let count = self.random.random_range(1..4);
            let inputs = known.sample(self.random, count).copied().collect_vec();
            let (table, output) = (self.random.random(), self.signals(1)[0]);
            self.function(&inputs, table, output);
            known.push(output);
        }
        for &register in registers {
            let data = (*known.choose(self.random).unwrap(), self.random.random());
            self.flip_flop(clock, data, register);
        }
    }

    /// Registers with an enable, each fed by a tree of multiplexers, masks and random gates.
    pub fn datapath(&mut self, width: usize, depth: u64) {
        let clock = self.signals(1)[0];
        self.clock(clock, [(false, depth + 3), (true, 2)]);
        let noise = self.signals(width);
        let feedback = self.word(noise[0], [&noise[1..2]; 2], 0b1001_1001)[0];
        for (&data, &q) in noise[1..].iter().chain([&feedback]).zip(&noise) {
            self.flip_flop(clock, (data, true), q);
        }
        let mut words = vec![self.signals(width), self.signals(width), noise.clone()];
        for register in [words[0].clone(), words[1].clone()] {
            let (data, enable) = (self.tree(&mut words, &noise, depth), self.any_of(&noise));
            for (data, &q) in self.word(enable, [&register, &data], CHOICE).iter().zip(&register) {
                self.flip_flop(clock, (*data, true), q);
            }
        }
    }

    /// Some of its branches join the `words`, to be used again.
    fn tree(
        &mut self,
        words: &mut Vec<Vec<Segment>>,
        noise: &[Segment],
        depth: u64,
    ) -> Vec<Segment> {
        if depth == 0 {
            let mut word = words.choose(self.random).unwrap().clone();
            word.shuffle(self.random);
            return word;
        }
        let depths = [depth - 1, self.random.random_range(0..depth)];
        let [a, b] = depths.map(|depth| self.tree(words, noise, depth));
        let control = if self.random.random_bool(0.8) { self.any_of(noise) } else { b[0] };
        let tables = [CHOICE, CHOICE, CHOICE, 0b1000_1000, self.random.random()];
        let table = *tables.choose(self.random).unwrap();
        let word = self.word(control, [&a, &b], table);
        words.extend(self.random.random_bool(0.1).then(|| word.clone()));
        word
    }

    fn word(&mut self, control: Segment, [a, b]: [&[Segment]; 2], table: u64) -> Vec<Segment> {
        let word = self.signals(a.len());
        for (bit, &output) in word.iter().enumerate() {
            self.function(&[control, a[bit], b[bit]], table, output);
        }
        word
    }

    fn any_of(&mut self, segments: &[Segment]) -> Segment {
        *segments.choose(self.random).unwrap()
    }

    /// A clock of relays and a ring of steps, which the data may cut short. In each step, the data also
    /// chooses what goes over a two-way bus.
    pub fn computer(&mut self, steps: usize, width: usize) {
        let beats = Vec::from_iter((0..self.random.random_range(4..9)).map(|_| self.wire()));
        for (index, &beat) in beats.iter().enumerate() {
            self.series(&[(beats[(index + beats.len() - 1) % beats.len()], index > 0)], beat);
        }
        let (bus, clock, noise) = (self.signals(width), beats[0], self.signals(9));
        let feedback = self.word(noise[0], [&noise[4..5]; 2], 0b1001_1001)[0];
        for (&data, &q) in noise[1..].iter().chain([&feedback]).zip(&noise) {
            self.flip_flop(clock, (data, true), q);
        }
        let ring = Vec::from_iter((0..steps).map(|_| self.wire()));
        let registers = [(); 3].map(|()| self.signals(width));
        let sum = self.word(noise[2], [&registers[0], &registers[1]], 0b1001_0110);
        let [none, goes_on] = [self.wire(), self.any_of(&noise)];
        self.series(&ring.iter().map(|&it| (it, false)).collect_vec(), none);
        for (index, &step) in ring.iter().enumerate() {
            let (before, next) = (index.checked_sub(1).map_or(none, |it| ring[it]), self.wire());
            self.series(
                &[(before, true), (if index == steps - 1 { goes_on } else { POWER }, true)],
                next,
            );
            self.flip_flop(clock, (next, true), step);
            let ([select, load], choice) = ([self.wire(), self.wire()], self.any_of(&registers[2]));
            self.series(&[(step, true)], select);
            self.series(&[(step, true), (choice, index % 2 == 0), (beats[2], true)], load);
            let source = [&sum, &noise, &registers[2]][self.random.random_range(0..3)].clone();
            for (bit, &held) in registers[index % 3].iter().enumerate() {
                self.series(&[(select, true), (source[bit], true)], bus[bit]);
                self.contact(bus[bit], held, load, false);
                if index < 3 {
                    self.series(&[(load, false), (held, true)], held);
                }
            }
        }
    }

    /// A clock of relays, and words that take turns on a two-way bus, each for many beats.
    pub fn words_on_a_bus(&mut self, address_bits: usize, width: usize) {
        let beats = Vec::from_iter((0..self.random.random_range(5..9)).map(|_| self.wire()));
        for (index, &beat) in beats.iter().enumerate() {
            self.series(&[(beats[(index + beats.len() - 1) % beats.len()], index > 0)], beat);
        }
        let (count, noise) =
            (Vec::from_iter((0..3 + address_bits).map(|_| self.wire())), self.signals(9));
        for (&clock, &bit) in [beats[0]].iter().chain(&count).zip(&count) {
            self.flip_flop(clock, (bit, false), bit);
        }
        let feedback = self.word(noise[0], [&noise[4..5]; 2], 0b1001_1001)[0];
        for (&data, &q) in noise[1..].iter().chain([&feedback]).zip(&noise) {
            self.flip_flop(beats[0], (data, true), q);
        }
        let (bus, clears) = (self.signals(width), self.wire());
        self.series(&[(count[0], true), (count[1], true), (beats[3], true)], clears);
        for (&wire, &source) in bus.iter().zip(&noise) {
            self.series(&[(clears, true), (source, true)], wire);
        }
        for word in 0..1 << address_bits {
            let (select, erases) = (self.wire(), self.wire());
            let address = count[3..].iter().enumerate().map(|(at, &it)| (it, word >> at & 1 == 1));
            self.series(&address.collect_vec(), select);
            self.series(&[(select, true), (clears, true)], erases);
            for (cell, &wire) in self.signals(width).into_iter().zip(&bus) {
                self.contact(wire, cell, select, false);
                self.series(&[(erases, false), (cell, true)], cell);
            }
        }
    }

    pub fn ripple_counter(&mut self, bits: usize) {
        let mut clock = self.any_clock(5);
        for bit in self.signals(bits) {
            self.flip_flop(clock, (bit, false), bit);
            clock = bit;
        }
    }

    /// A grid of like cells, which wraps round or has dead edges.
    pub fn automaton(&mut self, width: usize, height: usize) {
        let (clock, cells) = (self.any_clock(5), self.signals(width * height));
        let (rule, wraps, dead) = (self.random.random(), self.random.random(), self.wire());
        for (y, x) in (0..height).cartesian_product(0..width) {
            let inputs = [(0, 0), (1, 0), (width - 1, 0), (0, 1)].map(|(right, down)| {
                let inside = (right != 1 || x + 1 < width) && y + down < height;
                let cell = cells[(y + down) % height * width + (x + right) % width];
                if wraps || inside { cell } else { dead }
            });
            let next = self.signals(1)[0];
            self.function(&inputs, rule, next);
            self.flip_flop(clock, (next, true), cells[y * width + x]);
        }
    }

    /// Power runs through a long row of crossover switches.
    pub fn staircase(&mut self, switches: usize) {
        let mut rails = [POWER, self.wire()];
        for _ in 0..switches {
            let (coil, next) = (self.any_signal(), [self.wire(), self.signals(1)[0]]);
            for (from, to) in (0..2).cartesian_product(0..2) {
                self.contact(rails[from], next[to], coil, from == to);
            }
            rails = next;
        }
    }
}

pub fn any_segment(circuit: &Circuit, random: &mut Random) -> Segment {
    Segment(random.random_range(0..circuit.segment_count))
}

pub fn all_segments(circuit: &Circuit) -> Vec<Segment> {
    (0..circuit.segment_count).map(Segment).collect()
}
