//! Putting a circuit through a level's cases, up to the first that it gets wrong.

use std::sync::Arc;

use itertools::Itertools;
use relayc_runtime::lasting::{self, Pace, Stop, Stopped};
use relayc_runtime::{Circuit, Engine, EngineKind, Segment};

use super::plan::{Case, Plan};

/// No honest solution comes near it. It bounds the work, and is the same on every machine.
pub(super) const WAIT_LIMIT: u64 = 100_000;
/// Most waits end within so many ticks, and are spared the search for a repeat.
const USUAL_WAIT: u64 = 256;

/// A circuit, with the segments of each of a plan's ports.
#[derive(Clone)]
pub struct Candidate {
    pub circuit: Arc<Circuit>,
    pub inputs: Vec<Vec<Segment>>,
    pub outputs: Vec<Vec<Segment>>,
    pub engine: EngineKind,
}

#[derive(Debug, Default)]
pub struct Exam {
    /// Those that count for the score.
    pub ticks: u64,
    pub flaw: Option<Flaw>,
    /// The one that has the flaw, or else the first.
    pub trial: usize,
    /// The ticks that each of its cases took, if it is no pattern. A flaw is in the last of them.
    pub waits: Vec<u64>,
    /// A pattern's case in tick 0.
    pub phase: usize,
}

#[derive(Debug)]
pub enum Flaw {
    /// At rest, the outputs are these. With `is_stuck`, they are right if the case comes first.
    Wrong {
        found: Vec<u64>,
        is_stuck: bool,
    },
    /// The relays never come to rest, and this output, if any, moves with them.
    Restless {
        flashing: Option<usize>,
    },
    /// The outputs in each tick of the circuit's own cycle, which starts at this case of the pattern.
    Offbeat {
        found: Vec<Vec<u64>>,
        case: usize,
    },
    /// It neither rests nor repeats within the limit.
    Endless,
    Hazard,
}

impl From<Stopped> for Flaw {
    fn from(stopped: Stopped) -> Self {
        if stopped == Stopped::Hazard { Self::Hazard } else { Self::Endless }
    }
}

impl Candidate {
    pub fn examine(&self, plan: &Plan) -> Exam {
        let mut exam = Exam::default();
        if plan.is_pattern {
            exam.flaw = self.follow(&plan.trials[0].cases, plan.inputs.is_empty(), &mut exam).err();
            return exam;
        }
        for (index, trial) in plan.trials.iter().enumerate() {
            let mut waits = Vec::new();
            if let Err(flaw) = self.go_through(&trial.cases, &mut waits) {
                return Exam { flaw: Some(flaw), trial: index, waits, ..exam };
            }
            exam.ticks += if trial.is_timed { waits.iter().sum() } else { 0 };
            if index == 0 {
                exam.waits = waits;
            }
        }
        exam
    }

    pub fn power_on(&self) -> Box<dyn Engine> {
        self.engine.start(&self.circuit, &self.inputs.concat())
    }

    /// Sets the inputs, and gives the outputs once the relays are at rest.
    pub fn answer(&self, engine: &mut Box<dyn Engine>, inputs: &[u64]) -> Result<Vec<u64>, Flaw> {
        for (segments, value) in self.inputs.iter().zip(inputs) {
            (0..).zip(segments).for_each(|(bit, &it)| engine.set(it, value >> bit & 1 == 1));
        }
        let pace = &mut Pace::default();
        let is_at_rest = self.circuit.clocks.is_empty()
            && pace.run(engine.as_mut(), USUAL_WAIT, Stop::WhenSettled)?;
        if !is_at_rest {
            let period =
                lasting::run_until_repeat(engine, &self.circuit, WAIT_LIMIT - USUAL_WAIT, pace)?;
            if period > 1 {
                let seen = self.record(engine.as_mut(), period);
                let moves = |&output: &usize| !seen.iter().map(|it| it[output]).all_equal();
                return Err(Flaw::Restless { flashing: (0..self.outputs.len()).find(moves) });
            }
        }
        Ok(self.read(engine.as_mut()))
    }

    fn go_through(&self, cases: &[Case], waits: &mut Vec<u64>) -> Result<(), Flaw> {
        let mut engine = self.power_on();
        for case in cases {
            let before = engine.ticks();
            let found = self.answer(&mut engine, &case.inputs);
            waits.push(engine.ticks() - before);
            let found = found?;
            if case.first_wrong(&found).is_some() {
                let afresh = self.answer(&mut self.power_on(), &case.inputs);
                let is_stuck = afresh.is_ok_and(|it| case.first_wrong(&it).is_none());
                return Err(Flaw::Wrong { found, is_stuck });
            }
        }
        Ok(())
    }

    /// Clocks fix the phase of a pattern. Without any it `is_free`, and the first lamp fixes it.
    fn follow(&self, cases: &[Case], is_free: bool, exam: &mut Exam) -> Result<(), Flaw> {
        let mut engine = self.engine.start(&self.circuit, &[]);
        let period = lasting::run_until_repeat(
            &mut engine,
            &self.circuit,
            WAIT_LIMIT,
            &mut Pace::default(),
        )?;
        exam.ticks = engine.ticks();
        let found = self.record(engine.as_mut(), period);
        let case = |phase: usize| (exam.ticks as usize + phase) % cases.len();
        let misses = |phase| {
            let ticks = side_by_side(cases, case(phase), &found);
            let wrong = ticks.filter_map(|(case, found)| case.first_wrong(found));
            wrong.fold((0, 0), |(first, all), output| (first + u32::from(output == 0), all + 1_u32))
        };
        let phases = 0..if is_free { cases.len() } else { 1 };
        let ((_, misses), phase) = phases.map(|it| (misses(it), it)).min().unwrap_or_default();
        let case = case(phase);
        exam.phase = phase;
        if misses == 0 { Ok(()) } else { Err(Flaw::Offbeat { found, case }) }
    }

    fn read(&self, engine: &mut dyn Engine) -> Vec<u64> {
        self.outputs.iter().map(|segments| engine.word(segments)).collect()
    }

    fn record(&self, engine: &mut dyn Engine, ticks: u64) -> Vec<Vec<u64>> {
        let step = |_| {
            engine.step();
            self.read(engine)
        };
        (0..ticks).map(step).collect()
    }
}

/// A pattern from its case `first` on, beside a circuit's cycle, until both start again together.
pub(super) fn side_by_side<'a>(
    cases: &'a [Case],
    first: usize,
    found: &'a [Vec<u64>],
) -> impl Iterator<Item = (&'a Case, &'a [u64])> + Clone {
    let span =
        (found.len()..).step_by(found.len()).find(|it: &usize| it.is_multiple_of(cases.len()));
    let pairs = cases.iter().cycle().skip(first).zip(found.iter().map(Vec::as_slice).cycle());
    pairs.take(span.unwrap_or(0))
}
