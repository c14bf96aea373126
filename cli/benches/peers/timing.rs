//! Timing programs in turns, and checking that they agree.

/// Each is timed so many times at its full length, and the best counts.
const ROUNDS: usize = 3;

pub struct Run {
    /// What must be the same for all runners, if there is such a thing.
    pub output: Option<String>,
    /// The ticks or clocks that it took.
    pub steps: u64,
    pub seconds: f64,
}

/// Runs a workload for a given length, in ticks, clocks or rounds of a test.
pub struct Runner {
    run: Box<dyn Fn(u64) -> Run>,
    /// About how long a timed run should be.
    seconds: f64,
}

impl Run {
    fn pace(&self) -> f64 {
        self.seconds * 1e9 / self.steps as f64
    }
}

impl Runner {
    pub fn new(run: impl Fn(u64) -> Run + 'static) -> Self {
        Self { run: Box::new(run), seconds: 1.0 }
    }

    pub fn lasting(self, seconds: f64) -> Self {
        Self { seconds, ..self }
    }

    /// The same, for one whose output is not meant to agree.
    pub fn unchecked(self) -> Self {
        let Self { run, seconds } = self;
        Self::new(move |length| Run { output: None, ..run(length) }).lasting(seconds)
    }

    /// A length that fills the time, or more while warming up is most of it, and the run of that length.
    fn calibrate(&self) -> (u64, Run) {
        let (mut length, mut half_as_long) = (100, f64::INFINITY);
        loop {
            let run = (self.run)(length);
            let is_warm = run.seconds > 1.6 * half_as_long;
            if run.seconds > self.seconds * if is_warm { 0.7 } else { 8.0 } {
                return (length, run);
            }
            let factor = (self.seconds / 2.0 / run.seconds.max(1e-6)).clamp(2.0, 50.0) as u64;
            half_as_long = if factor == 2 { run.seconds } else { f64::INFINITY };
            length *= factor;
        }
    }
}

/// Nanoseconds a step, for each runner.
pub fn paces(runners: Vec<Runner>) -> Vec<f64> {
    let mut firsts: Vec<_> = runners.iter().map(Runner::calibrate).zip(&runners).collect();
    let mut best: Vec<_> = firsts.iter().map(|((_, run), _)| run.pace()).collect();
    for _ in 1..ROUNDS {
        for (best, ((length, _), runner)) in best.iter_mut().zip(&firsts) {
            *best = best.min((runner.run)(*length).pace());
        }
    }
    // Each repeats the run of the next slower one, which is the longest check that costs little.
    firsts.retain(|((_, run), _)| run.output.is_some());
    firsts.sort_by_key(|((length, _), _)| *length);
    for (((length, slower), _), (_, faster)) in firsts.iter().zip(firsts.iter().skip(1)) {
        assert_eq!(
            (faster.run)(*length).output,
            slower.output,
            "the outputs differ after {length}"
        );
    }
    best
}
