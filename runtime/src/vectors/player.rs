//! Running vectors in turn or side by side, whichever is quicker.

use std::sync::Arc;
use std::time::Duration;

use super::{Parallel, Tuner, Vectors, Words};
use crate::lasting::{Pace, Stopped};
use crate::time::Instant;
use crate::{Circuit, Engine};

/// Fewer vectors would leave most lanes empty.
const FEWEST: usize = 32;

pub struct Player {
    circuit: Arc<Circuit>,
    parallel: Option<Parallel>,
    /// How often that has been built, unless it cannot be.
    builds: Option<u32>,
    /// The time that this has taken in all.
    pub building: Duration,
    tuner: Tuner,
}

impl Player {
    pub fn new(circuit: &Arc<Circuit>, tuner: Tuner) -> Self {
        Self {
            circuit: circuit.clone(),
            parallel: None,
            builds: Some(0),
            building: Duration::ZERO,
            tuner,
        }
    }

    /// As [`Vectors::play`] for each. About so many vectors `follow` these.
    pub fn play(
        &mut self,
        vectors: &Vectors,
        follow: f64,
        engine: &mut dyn Engine,
        pace: &mut Pace,
    ) -> Result<Words, Stopped> {
        let (mut responses, mut next) = (vectors.start(engine), 1);
        let mut may_try = true;
        while let left @ 1.. = vectors.count() - next {
            let (tuner, ticks) = (self.tuner.clone(), engine.ticks());
            pace.poll(ticks)?;
            if left >= FEWEST
                && tuner.is_due()
                && std::mem::take(&mut may_try)
                && let Some(parallel) = self.parallel(vectors, &tuner, left as f64 + follow)
            {
                let (started, allowed) = (Instant::now(), tuner.allowance(left as u64));
                let carry_on = &mut || started.elapsed() < allowed && pace.poll(ticks).is_ok();
                let solution = parallel.solve(vectors, next, engine, &mut responses, carry_on);
                let done = solution.map_or(0, |it| {
                    it.hand_to(engine, vectors);
                    left
                });
                self.tuner.note_short_cut(done as u64, started.elapsed());
                if done > 0 {
                    break;
                }
            }
            let (started, count) = (Instant::now(), left.min(tuner.slice() as usize));
            (next..next + count)
                .try_for_each(|it| vectors.play(it, engine, &mut responses, pace))?;
            self.tuner.note_plain(count as u64, started.elapsed());
            next += count;
        }
        Ok(responses)
    }

    /// One that suits the `vectors`. It is built if the `tuner` can afford that, with so many items `left`.
    pub fn parallel(
        &mut self,
        vectors: &Vectors,
        tuner: &Tuner,
        left: f64,
    ) -> Option<&mut Parallel> {
        vectors.waits[1..].iter().all(|&wait| wait == Vectors::SETTLE).then_some(())?;
        if !self.parallel.as_ref().is_some_and(|it| it.suits(vectors)) {
            let builds = self.builds? + 1;
            let seconds = f64::from(builds) * Parallel::build_seconds(&self.circuit);
            tuner.affords(seconds, left).then_some(())?;
            let started = Instant::now();
            self.parallel = Parallel::new(&self.circuit, vectors.inputs, vectors.outputs).ok();
            self.building += started.elapsed();
            self.builds = self.parallel.as_ref().map(|_| builds);
        }
        self.parallel.as_mut()
    }
}
