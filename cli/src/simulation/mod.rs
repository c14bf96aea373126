//! Running a circuit as the command line says.

mod options;

use std::sync::Arc;

use derive_more::Deref;
use relayc_compiler::{Fault, plural};
use relayc_hardware::jitter::Rig;
use relayc_runtime::lasting::{self, Pace, Search, Stop, Stopped, Wait};
use relayc_runtime::{Engine, Segment};
use relayc_simulation::{Design, Stimulus};
use relayc_verify::probe::{Scope, Watched};
use relayc_verify::{hazard, testing};

use crate::console;
use crate::failure::{Failure, Outcome};
use crate::jitter::JitterOptions;

pub use options::*;

/// A circuit with its script.
#[derive(Deref)]
pub struct Simulation<'f> {
    pub circuit: Design<'f>,
    #[deref]
    pub script: Script,
}

/// A stimulus that is run to its end.
#[derive(Deref)]
pub struct Script(Stimulus);

/// Follows some segments through a run.
pub trait Recorder {
    /// Before tick 0. Gives the segments at whose changes the run has to stop for it.
    fn start(&self, engine: &mut dyn Engine) -> Vec<Segment>;

    /// Called after tick 0 and after each tick in which a segment changed, and maybe after others.
    fn record(&mut self, engine: &mut dyn Engine) -> Outcome;
}

/// Why a run ended.
pub enum Ending {
    /// `--ticks` ran out, or `--until` held.
    AsAsked,
    /// With this period, which is 1 if it settled.
    Repeated(u64),
    Failed(Fault),
    Interrupted,
}

impl Simulation<'_> {
    /// Runs the machine as built from now on, if `options` give a seed.
    pub fn jitter(&mut self, options: &JitterOptions) -> Outcome {
        if let Some(seed) = options.one_seed()? {
            self.script.0.jittered = Some(options.apply(seed, &self.rig(options)?));
        }
        Ok(())
    }

    pub fn rig(&self, options: &JitterOptions) -> Outcome<Arc<Rig>> {
        options.rig(&self.netlist).map_err(|fault| {
            console::show(&fault, &self.circuit.compiler.session.sources);
            Failure::Reported
        })
    }

    /// How many ticks the run has, and the period in which it ends or else 0. It fails if the run does.
    pub fn length(&self, pace: &mut Pace) -> Outcome<(u64, u64)> {
        let can_stop = self.until.is_some() || self.netlist.circuit().rails.is_some();
        if let Some(ticks) = self.ticks.filter(|_| !can_stop) {
            return Ok((ticks, 0));
        }
        let mut engine = self.start();
        let ending = self.run(&mut engine, &mut [], pace)?;
        let period = if let Ending::Repeated(period) = ending { period } else { 0 };
        self.report(ending, engine.ticks()).map(|()| (engine.ticks(), period))
    }

    /// Tells of an ending that the user did not choose, after so many ticks. Fails if the run did.
    pub fn report(&self, ending: Ending, ticks: u64) -> Outcome {
        let last = ticks.saturating_sub(1);
        match ending {
            Ending::AsAsked => {}
            Ending::Repeated(1) => console::say(format!("settled in tick {last}")),
            Ending::Repeated(period) => {
                console::say(format!("repeats every {period} ticks, from tick {}", ticks - period));
            }
            Ending::Failed(fault) => {
                console::show(&fault, &self.circuit.compiler.session.sources);
                return Err(Failure::Reported);
            }
            Ending::Interrupted => {
                console::say(format!("interrupted after {}", plural(ticks, "tick")));
                return Err(Failure::Interrupted);
            }
        }
        Ok(())
    }
}

impl Script {
    /// Runs until `tick` is the next, and sets its inputs.
    pub fn approach(&self, engine: &mut dyn Engine, tick: u64, pace: &mut Pace) -> Outcome {
        loop {
            let next = self.apply_inputs(engine, pace).unwrap_or(tick).min(tick);
            match next.saturating_sub(engine.ticks()) {
                0 => return Ok(()),
                ticks => pace.run(engine, ticks, Stop::Never)?,
            };
        }
    }

    /// Runs an engine from its [start](Self::start) to the end. It fails only if a recorder does.
    pub fn run(
        &self,
        engine: &mut Box<dyn Engine>,
        recorders: &mut [&mut dyn Recorder],
        pace: &mut Pace,
    ) -> Outcome<Ending> {
        let ending = match (self.ticks, &self.until) {
            (None, None) if recorders.is_empty() => self.run_until_repeat(engine, pace),
            (None, None) => {
                // The search for a repeat runs past the end, so the record is made in a second run.
                let mut scout = engine.fork();
                let ending = self.run_until_repeat(&mut scout, pace);
                if ending.is_ok() || scout.hazard().is_some() {
                    self.follow(engine.as_mut(), scout.ticks(), recorders, pace).and(ending)
                } else {
                    ending
                }
            }
            (ticks, _) => {
                let end = ticks.unwrap_or(self.last_set.saturating_add(self.wait_limit));
                self.follow(engine.as_mut(), end, recorders, pace).map(|wait| self.judge(wait))
            }
        };
        if let Some(fault) = hazard::of_last_tick(&self.netlist, engine.as_mut()) {
            recorders.iter_mut().try_for_each(|recorder| recorder.record(engine.as_mut()))?;
            return Ok(Ending::Failed(fault));
        }
        match ending {
            Err(Failure::Interrupted) => Ok(Ending::Interrupted),
            Err(Failure::Fault(fault)) if fault.place().is_some() => Ok(Ending::Failed(fault)),
            ending => ending,
        }
    }

    fn run_until_repeat(&self, engine: &mut Box<dyn Engine>, pace: &mut Pace) -> Outcome<Ending> {
        self.approach(engine.as_mut(), self.last_set, pace)?;
        match lasting::run_until_repeat(engine, self.netlist.circuit(), self.wait_limit, pace) {
            Err(Stopped::Undecided) => Ok(Ending::Failed(self.undecided())),
            period => Ok(Ending::Repeated(period?)),
        }
    }

    /// Runs until `end` ticks have run, or `--until` decides.
    fn follow(
        &self,
        engine: &mut dyn Engine,
        end: u64,
        recorders: &mut [&mut dyn Recorder],
        pace: &mut Pace,
    ) -> Outcome<Wait> {
        let is_watched = !recorders.is_empty() || self.until.is_some();
        let segments = recorders.iter().flat_map(|it| it.start(engine)).collect();
        let mut scope = Scope::new(&self.netlist, &self.constants, self.limits, 0);
        let mut watched = Watched::new(engine, segments);
        let mut look = |engine: &mut dyn Engine| {
            recorders.iter_mut().try_for_each(|recorder| recorder.record(engine))?;
            self.until
                .as_ref()
                .map_or(Ok(false), |it| Outcome::Ok(scope.holds(it, engine, &mut watched)?))
        };
        while engine.ticks() < end {
            let (now, next_input) = (engine.ticks(), self.apply_inputs(engine, pace));
            let ticks = next_input.unwrap_or(end).min(end) - now;
            if !is_watched {
                pace.run(engine, ticks, Stop::Never)?;
                continue;
            }
            let can_repeat = self.until.is_some() && next_input.is_none();
            let search = can_repeat.then(|| Search::on_the_side(self.netlist.circuit(), now));
            match lasting::run_until(engine, search, ticks, pace, &mut look)? {
                Wait::OutOfTicks => {}
                decided => return Ok(decided),
            }
        }
        Ok(Wait::OutOfTicks)
    }

    /// Sets what is due in the next tick, and gives the tick of the input after that.
    fn apply_inputs(&self, engine: &mut dyn Engine, pace: &mut Pace) -> Option<u64> {
        let (due, next) = self.inputs_of(engine.ticks());
        for input in due {
            engine.set(input.segment, input.source);
            pace.wake();
        }
        next
    }

    fn judge(&self, wait: Wait) -> Ending {
        let Some(condition) = &self.until else { return Ending::AsAsked };
        Ending::Failed(match (wait, self.ticks) {
            (Wait::Found, _) => return Ending::AsAsked,
            (Wait::Repeats(period), _) => testing::never_holds(condition, period),
            (Wait::OutOfTicks, Some(ticks)) => {
                testing::does_not_hold_within(condition, ticks).help("raise `--ticks`")
            }
            (Wait::OutOfTicks, None) => {
                self.undecided().label(condition.place, "this has not held yet")
            }
        })
    }

    fn undecided(&self) -> Fault {
        testing::undecided(self.wait_limit)
            .help("say how long to run with `--ticks`, or wait longer with `--max-wait`")
    }
}
