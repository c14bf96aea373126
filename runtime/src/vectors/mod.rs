//! Test vectors: levels for some inputs, each followed by a wait and a reading of some outputs.
//!
//! Where a test's vectors are known ahead, many can be run [side by side](Parallel).

mod player;
mod tuner;

pub use crate::engine::Parallel;
use crate::lasting::{Pace, Stopped};
use crate::{Engine, Levels, Segment, engine::Stop, ones};
pub use player::Player;
pub use tuner::Tuner;

/// A word for each vector, for each 64 inputs or outputs. The first is in the lowest bit.
pub type Words = Vec<Vec<u64>>;

/// Vector 0 stands for the present: it has the levels that are set now, and is only read.
pub struct Vectors<'a> {
    /// All that is set, each segment once.
    pub inputs: &'a [Segment],
    /// At most [`Vectors::MOST_OUTPUTS`].
    pub outputs: &'a [Segment],
    pub levels: &'a Words,
    /// The ticks to run after each, or [`Vectors::SETTLE`].
    pub waits: &'a [u64],
    /// For each, a bit for each word of the outputs that is read. The other words may be anything.
    pub wanted: &'a [u64],
    /// The most ticks that settling may take.
    pub limit: u64,
    /// A hint that vectors so far apart are alike.
    pub period: usize,
}

impl Vectors<'_> {
    pub const SETTLE: u64 = u64::MAX;
    pub const MOST_OUTPUTS: usize = 64 * 64;

    pub fn count(&self) -> usize {
        self.waits.len()
    }

    /// Room for all responses, with that of vector 0.
    pub fn start(&self, engine: &mut dyn Engine) -> Words {
        let mut responses = vec![vec![0; self.count()]; self.outputs.len().div_ceil(64)];
        self.read(0, engine, &mut responses);
        responses
    }

    /// Runs one, after the one before. This defines the result.
    pub fn play(
        &self,
        vector: usize,
        engine: &mut dyn Engine,
        responses: &mut Words,
        pace: &mut Pace,
    ) -> Result<(), Stopped> {
        self.switch(vector - 1, vector, engine);
        match self.waits[vector] {
            Self::SETTLE if pace.run(engine, self.limit, Stop::WhenSettled)? => {}
            Self::SETTLE => return Err(Stopped::Undecided),
            ticks => {
                pace.wake();
                pace.run(engine, ticks, Stop::Never)?;
            }
        }
        self.read(vector, engine, responses);
        Ok(())
    }

    /// Sets the inputs that differ between two vectors.
    pub(crate) fn switch(&self, from: usize, to: usize, engine: &mut dyn Engine) {
        for (levels, inputs) in self.levels.iter().zip(self.inputs.chunks(64)) {
            let level = |bit: usize| Levels::of(inputs[bit], levels[to] >> bit & 1 == 1);
            let turned = ones(levels[from] ^ levels[to]).map(level);
            Levels::joined(turned).for_each(|row| engine.set_all(row));
        }
    }

    fn read(&self, vector: usize, engine: &mut dyn Engine, responses: &mut Words) {
        for word in ones(self.wanted[vector]) {
            let outputs = &self.outputs[64 * word..self.outputs.len().min(64 * word + 64)];
            responses[word][vector] = engine.word(outputs);
        }
    }
}
