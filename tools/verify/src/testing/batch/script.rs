//! What the turns of a batch do to the circuit, gathered step by step and then put in order of time.

use std::rc::Rc;

use relayc_compiler::value::Column;
use relayc_runtime::vectors::{Vectors, Words};
use relayc_runtime::{Bus, Netlist, Segment, Switches, Wire};
use rustc_hash::FxHashMap;

/// Which bit of a vector, and of a response, stands for which wire.
#[derive(Default)]
pub(super) struct Layout {
    pub inputs: Bits,
    pub outputs: Bits,
}

/// In the order in which they were met. Each segment has one, with the first wire by which it was named.
#[derive(Default)]
pub(super) struct Bits {
    pub segments: Vec<Segment>,
    pub wires: Vec<Wire>,
    places: FxHashMap<Segment, u32>,
}

/// Bits in a row, within one word of a value and one word of a vector.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    in_value: u32,
    in_vector: u32,
    width: u32,
}

/// Some of the rows, in rising order.
pub(super) type Rows = Rc<[u32]>;

/// Some wires, and the rows in which a path names those.
pub(super) type Access = (Vec<Piece>, Rows);

impl Bits {
    fn bit(&mut self, netlist: &Netlist, wire: Wire) -> Option<u32> {
        let segment = netlist.segment(wire);
        if !self.places.contains_key(&segment) && self.wires.len() < Vectors::MOST_OUTPUTS {
            self.places.insert(segment, self.wires.len() as u32);
            self.segments.push(segment);
            self.wires.push(wire);
        }
        self.places.get(&segment).copied()
    }

    pub fn pieces(&mut self, netlist: &Netlist, bus: &Bus) -> Option<Vec<Piece>> {
        let mut pieces = Vec::<Piece>::new();
        for (in_value, wire) in (0..).zip(bus.iter()) {
            let in_vector = self.bit(netlist, wire)?;
            let starts_word = in_value % 64 == 0 || in_vector % 64 == 0;
            match pieces.last_mut() {
                Some(last) if !starts_word && last.in_vector + last.width == in_vector => {
                    last.width += 1
                }
                _ => pieces.push(Piece { in_value, in_vector, width: 1 }),
            }
        }
        Some(pieces)
    }

    /// A segment that is set through several wires is a source while any is on, which one bit cannot say.
    pub fn pieces_to_set(&mut self, netlist: &Netlist, bus: &Bus) -> Option<Vec<Piece>> {
        bus.iter().try_for_each(|wire| self.bit_to_set(netlist, wire).map(drop))?;
        self.pieces(netlist, bus)
    }

    fn bit_to_set(&mut self, netlist: &Netlist, wire: Wire) -> Option<usize> {
        let bit = self.bit(netlist, wire)? as usize;
        (self.wires[bit] == wire).then_some(bit)
    }
}

impl Piece {
    fn word(self) -> usize {
        self.in_vector as usize / 64
    }

    fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width)
    }
}

pub(super) struct Script {
    rows: usize,
    /// The last has no waits.
    slots: Vec<Slot>,
    /// How many columns the slots have.
    pub columns: u64,
    /// These are as in [`Vectors`], once it is finished.
    levels: Words,
    waits: Vec<u64>,
    wanted: Vec<u64>,
    /// What is set after the last vector has run.
    pub last_levels: Vec<u64>,
    /// That the plain steps would count between two ticks.
    pub most_steps: u64,
}

/// The steps between one wait and the next. Each list has an item for each row, or none.
#[derive(Default)]
struct Slot {
    /// For each word of a vector: the bits that are set, and their levels.
    sets: Vec<Vec<[u64; 2]>>,
    wanted: Vec<u64>,
    /// A row that does not wait has 0, and no vector.
    waits: Vec<u64>,
    /// The last vector before these steps.
    after: Vec<u32>,
}

impl Script {
    pub fn new(rows: usize) -> Self {
        let (levels, waits, wanted, last_levels) = Default::default();
        Self {
            rows,
            slots: vec![Slot::default()],
            columns: 0,
            most_steps: 0,
            levels,
            waits,
            wanted,
            last_levels,
        }
    }

    /// The waits of a turn.
    fn period(&self) -> usize {
        self.slots.len() - 1
    }

    pub fn set(&mut self, (pieces, rows): &Access, values: &Column) {
        let sets = &mut self.slots.last_mut().expect("there is one").sets;
        for piece in pieces {
            sets.resize(sets.len().max(piece.word() + 1), Vec::new());
            let (sets, shift) = (&mut sets[piece.word()], piece.in_vector % 64);
            self.columns += u64::from(sets.is_empty());
            sets.resize(self.rows, [0; 2]);
            let mask = piece.mask() << shift;
            for &row in rows.iter() {
                let ([set, levels], bits) =
                    (sets[row as usize], values.word_at(row as usize, piece.in_value));
                sets[row as usize] = [set | mask, levels & !mask | bits << shift & mask];
            }
        }
    }

    /// Gives the slot, for [`Script::read`].
    pub fn want(&mut self, accesses: &[Access]) -> usize {
        let wanted = &mut self.slots.last_mut().expect("there is one").wanted;
        wanted.resize(self.rows, 0);
        for (pieces, rows) in accesses {
            let words = pieces.iter().fold(0, |words, piece| words | 1 << piece.word());
            match rows.len() == self.rows {
                true => wanted.iter_mut().for_each(|it| *it |= words),
                false => rows.iter().for_each(|&row| wanted[row as usize] |= words),
            }
        }
        self.period()
    }

    /// The words of a vector and of its response count too.
    pub fn wait(&mut self, waits: Vec<u64>, layout: &Layout) {
        self.columns += 2 + (layout.inputs.wires.len() + layout.outputs.wires.len()) as u64 / 64;
        self.slots.last_mut().expect("there is one").waits = waits;
        self.slots.push(Slot::default());
    }

    /// Makes the vectors, starting from what is set now.
    pub fn finish(
        &mut self,
        layout: &mut Layout,
        netlist: &Netlist,
        switches: &Switches,
    ) -> Option<()> {
        let set: Vec<_> = switches
            .wires()
            .map(|it| layout.inputs.bit_to_set(netlist, it))
            .collect::<Option<_>>()?;
        self.last_levels = vec![0; layout.inputs.wires.len().div_ceil(64)];
        set.into_iter().for_each(|bit| self.last_levels[bit / 64] |= 1 << (bit % 64));
        let most = self.rows * self.period() + 1;
        let (mut waits, mut wanted, mut last) = (vec![0; most], vec![0; most], 0);
        self.slots.iter_mut().for_each(|slot| slot.after = vec![0; slot.wanted.len()]);
        for row in 0..self.rows {
            for slot in &mut self.slots {
                if let Some(words) = slot.wanted.get(row) {
                    (wanted[last], slot.after[row]) = (wanted[last] | words, last as u32);
                }
                if let Some(&wait @ 1..) = slot.waits.get(row) {
                    last += 1;
                    waits[last] = wait;
                }
            }
        }
        [&mut waits, &mut wanted].into_iter().for_each(|list| list.truncate(last + 1));
        (self.waits, self.wanted) = (waits, wanted);
        self.levels = (0..self.last_levels.len()).map(|word| self.levels_of(word)).collect();
        Some(())
    }

    /// The most rows on end that run no tick.
    pub fn longest_pause(&self) -> u64 {
        let waits = |row| self.slots.iter().any(|it| it.waits.get(row).is_some_and(|&it| it > 0));
        let pauses = (0..self.rows).scan(0, |pause, row| {
            *pause = if waits(row) { 0 } else { *pause + 1 };
            Some(*pause)
        });
        pauses.max().unwrap_or(0)
    }

    pub fn has_vectors(&self) -> bool {
        self.waits.len() > 1
    }

    /// Settling may take up to `limit` ticks.
    pub fn vectors<'a>(&'a self, layout: &'a Layout, limit: u64) -> Vectors<'a> {
        let (inputs, outputs) = (&layout.inputs.segments, &layout.outputs.segments);
        let Self { levels, waits, wanted, .. } = self;
        Vectors { inputs, outputs, levels, waits, wanted, limit, period: self.period() }
    }

    fn levels_of(&mut self, word: usize) -> Vec<u64> {
        let slots =
            self.slots.iter().map(|it| (it.sets.get(word).map_or(&[][..], |it| it), &it.waits[..]));
        let (slots, mut now) = (Vec::from_iter(slots), self.last_levels[word]);
        let mut all = Vec::with_capacity(self.waits.len());
        all.push(now);
        for row in 0..self.rows {
            for (sets, waits) in &slots {
                now = sets.get(row).map_or(now, |[set, levels]| now & !set | levels);
                if waits.get(row).is_some_and(|&wait| wait > 0) {
                    all.push(now);
                }
            }
        }
        self.last_levels[word] = now;
        all
    }

    pub fn read(&self, slot: usize, accesses: &[Access], width: u32, responses: &Words) -> Column {
        let mut words = vec![vec![0; self.rows]; width.div_ceil(64) as usize];
        let after = &self.slots[slot].after;
        for (pieces, rows) in accesses {
            for piece in pieces {
                let (words, responses) =
                    (&mut words[piece.in_value as usize / 64], &responses[piece.word()][..]);
                // One rotation is quicker than two shifts.
                let (turn, mask) = (
                    piece.in_vector.wrapping_sub(piece.in_value),
                    piece.mask() << (piece.in_value % 64),
                );
                let read = |vector: u32| responses[vector as usize].rotate_right(turn) & mask;
                match rows.len() == self.rows {
                    true => words.iter_mut().zip(after).for_each(|(word, &it)| *word |= read(it)),
                    false => {
                        rows.iter().for_each(|&it| words[it as usize] |= read(after[it as usize]))
                    }
                }
            }
        }
        Column::of_words(words, width)
    }
}
