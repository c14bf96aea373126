//! Random circuits of several shapes, which can be mixed in one.

use std::sync::Arc;

use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;
use relayc_runtime::{Circuit, Clock, Contact, Diode, Pattern, Segment};

use crate::Random;

const POWER: Segment = Segment::POWER;

pub struct Maker<'r> {
    pub random: &'r mut Random,
    circuit: Circuit,
    /// What later parts may use as coils.
    signals: Vec<Segment>,
}

impl<'r> Maker<'r> {
    pub fn new(random: &'r mut Random) -> Self {
        let circuit = Circuit {
            segment_count: 1,
            contacts: Vec::new(),
            diodes: Vec::new(),
            clocks: Vec::new(),
            presets: Vec::new(),
            coils: Vec::new(),
        };
        Self { random, circuit, signals: Vec::new() }
    }

    pub fn finish(mut self) -> Arc<Circuit> {
        let coils = self.circuit.contacts.iter().map(|contact| contact.coil);
        self.circuit.coils = coils.filter(|&coil| coil != POWER).sorted().dedup().collect();
        self.circuit.presets = self.signals;
        self.circuit.presets.retain(|_| self.random.random_bool(0.4));
        Arc::new(self.circuit)
    }

    pub fn wire(&mut self) -> Segment {
        self.circuit.segment_count += 1;
        Segment(self.circuit.segment_count - 1)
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
}

pub fn any_segment(circuit: &Circuit, random: &mut Random) -> Segment {
    Segment(random.random_range(0..circuit.segment_count))
}

pub fn all_segments(circuit: &Circuit) -> Vec<Segment> {
    (0..circuit.segment_count).map(Segment).collect()
}
