//! Choosing between the plain way through some items and a short cut, by timing both on the work
//! itself, as the engine's autotuner does.

use std::time::Duration;

/// Long enough to time.
const SLICE_SECONDS: f64 = 300e-6;

/// The slower way gets at most one part in so many of the time.
const PATIENCE: f64 = 32.0;

#[derive(Clone, Debug)]
pub struct Tuner {
    /// The short cut is then always tried, and nothing depends on time.
    is_eager: bool,
    /// The seconds that an item took in the last plain slice, and how many the next has.
    pace: f64,
    slice: u64,
    /// The seconds spent on the plain way, and on the short cut while that was quicker.
    spent: f64,
    spent_on_short_cut: f64,
    /// What has to have been spent on the plain way, before the short cut is tried again.
    due: f64,
    losses: i32,
    /// The items so far.
    done: u64,
}

impl Tuner {
    pub fn new(is_eager: bool) -> Self {
        Self {
            is_eager,
            pace: 0.0,
            slice: 1,
            spent: 0.0,
            spent_on_short_cut: 0.0,
            due: SLICE_SECONDS,
            losses: 0,
            done: 0,
        }
    }

    /// Whether it is the short cut's turn.
    pub fn is_due(&self) -> bool {
        self.is_eager || self.spent >= self.due.max(self.spent_on_short_cut / PATIENCE)
    }

    /// Whether to spend so many `seconds` on building it, with so many items `left`. As in ski
    /// rental, the plain way must already have taken that long.
    pub fn affords(&self, seconds: f64, left: f64) -> bool {
        self.is_eager || self.spent >= seconds && self.pace * left >= 2.0 * seconds
    }

    /// How many items to take the plain way next.
    pub fn slice(&self) -> u64 {
        if self.is_eager { 1 } else { self.slice }
    }

    /// The most items for the short cut to take on trust. One of them may fail, which ends the work.
    pub fn most_items(&self) -> u64 {
        if self.is_eager { u64::MAX } else { self.done.saturating_mul(4).max(64 * self.slice) }
    }

    /// What so many items would take the plain way.
    pub fn allowance(&self, items: u64) -> Duration {
        let time = Duration::try_from_secs_f64(self.pace * items as f64);
        time.ok().filter(|_| !self.is_eager).unwrap_or(Duration::MAX)
    }

    pub fn note_plain(&mut self, items: u64, time: Duration) {
        (self.spent, self.pace) =
            (self.spent + time.as_secs_f64(), time.as_secs_f64() / items as f64);
        self.done += items;
        self.slice = ((SLICE_SECONDS / self.pace) as u64).clamp(1, 4 * items);
    }

    /// It may have got through no items.
    pub fn note_short_cut(&mut self, items: u64, time: Duration) {
        self.done += items;
        match time.checked_sub(self.allowance(items)).filter(|_| !self.is_eager) {
            None => {
                (self.spent_on_short_cut, self.losses) =
                    (self.spent_on_short_cut + time.as_secs_f64(), 0)
            }
            // A first loss may be chance.
            Some(lost) => {
                self.due =
                    self.spent + lost.as_secs_f64() * PATIENCE * 8f64.powi(self.losses.min(3) - 1);
                self.losses = self.losses.saturating_add(1);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds for ten million items, of which each takes 1 µs the plain way.
    fn seconds(short_cut_micros: f64) -> f64 {
        let (mut tuner, mut done, mut total) = (Tuner::new(false), 0, Duration::ZERO);
        while done < 10_000_000 {
            let (items, micros) =
                if tuner.is_due() { (2_000, short_cut_micros) } else { (tuner.slice(), 1.0) };
            let time = Duration::from_secs_f64(items as f64 * micros * 1e-6);
            if tuner.is_due() {
                tuner.note_short_cut(items, time)
            } else {
                tuner.note_plain(items, time)
            }
            (done, total) = (done + items, total + time);
        }
        total.as_secs_f64()
    }

    #[test]
    fn the_slower_way_costs_little() {
        for micros in [0.01, 0.5, 2.0, 20.0] {
            assert!(seconds(micros) < 1.05 * 10.0 * f64::min(micros, 1.0), "{micros}");
        }
    }
}
