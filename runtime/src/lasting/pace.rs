//! Long runs in slices, so that they can show progress and be interrupted.

use std::time::Duration;

use crate::engine::{Engine, Stop};
use crate::time::Instant;

/// Cuts runs into slices of a few hundredths of a second. The cuts never change a result.
pub struct Pace<'a> {
    carry_on: Box<dyn FnMut(u64) -> bool + 'a>,
    slice: u64,
    left: u64,
    /// When the slice began, if it is timed.
    since: Option<Instant>,
    is_woken: bool,
}

/// Why there is no answer. None is ever success.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stopped {
    #[error("the circuit neither settled nor repeated in the time allowed")]
    Undecided,
    /// See [`Engine::hazard`].
    #[error("the circuit has a short circuit, or a wire that cannot be decided")]
    Hazard,
    #[error("interrupted")]
    Interrupted,
}

const FIRST_SLICE: u64 = 16;
const SLICE_TIME: Duration = Duration::from_millis(20);

impl<'a> Pace<'a> {
    /// Between slices, `carry_on` is told how many ticks have run, and can interrupt with `false`.
    pub fn new(carry_on: impl FnMut(u64) -> bool + 'a) -> Self {
        let carry_on = Box::new(carry_on);
        Self {
            carry_on,
            slice: FIRST_SLICE,
            left: FIRST_SLICE,
            since: Some(Instant::now()),
            is_woken: false,
        }
    }

    /// Runs at most `ticks`, and says whether `stop` ended the run.
    pub fn run(
        &mut self,
        engine: &mut dyn Engine,
        ticks: u64,
        stop: Stop,
    ) -> Result<bool, Stopped> {
        let mut now = engine.ticks();
        let end = now.saturating_add(ticks);
        while now < end {
            if self.left == 0 {
                self.next_slice(now)?;
            }
            let stopped = engine.run_until(self.left.min(end - now), stop);
            let before = std::mem::replace(&mut now, engine.ticks());
            self.left -= now - before;
            if stopped {
                return engine.hazard().map_or(Ok(true), |_| Err(Stopped::Hazard));
            }
        }
        Ok(false)
    }

    /// A copy of `engine`, so many ticks later.
    pub fn ahead_of(
        &mut self,
        engine: &dyn Engine,
        ticks: u64,
    ) -> Result<Box<dyn Engine>, Stopped> {
        let mut copy = engine.fork();
        self.run(copy.as_mut(), ticks, Stop::Never)?;
        Ok(copy)
    }

    /// Forgets the speed so far. A circuit at rest runs any number of ticks at no cost, so call
    /// this when an input may have woken it.
    pub fn wake(&mut self) {
        (self.slice, self.is_woken) = (FIRST_SLICE, true);
        self.left = self.left.min(FIRST_SLICE);
    }

    /// For work that runs no ticks through here, once so many have run.
    pub fn poll(&mut self, ticks: u64) -> Result<(), Stopped> {
        if (self.carry_on)(ticks) { Ok(()) } else { Err(Stopped::Interrupted) }
    }

    fn next_slice(&mut self, ticks: u64) -> Result<(), Stopped> {
        self.poll(ticks)?;
        // While inputs keep coming, slices stay short, and would cost less than reading the clock.
        let now = (!std::mem::take(&mut self.is_woken)).then(Instant::now);
        if let Some((since, now)) = std::mem::replace(&mut self.since, now).zip(now) {
            let quick = now - since < SLICE_TIME;
            self.slice = if quick { self.slice.saturating_mul(2) } else { self.slice.div_ceil(2) };
        }
        self.left = self.slice;
        Ok(())
    }
}

/// One that never interrupts.
impl Default for Pace<'_> {
    fn default() -> Self {
        Self::new(|_| true)
    }
}
