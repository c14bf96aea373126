//! Setting, running and reading a circuit, as the steps of a test do.

use std::borrow::Cow;
use std::sync::Arc;

use num_bigint::BigInt;
use relayc_compiler::value::{self, Integer};
use relayc_compiler::{Diagnostic, Fault, error};
use relayc_runtime::lasting::{self, Pace, Search, Stop, Wait};
use relayc_runtime::{Engine, EngineKind};
use relayc_simulation::Wires as Found;
use relayc_verify::{hazard, probe, testing};

use super::Circuit;
use crate::failure::Failure;
use crate::{Error, Result};

/// Most circuits settle within so many ticks, and are spared the search for a repeat.
const USUAL_WAIT: u64 = 256;

/// The wires that a path names, from [`Circuit::wires`]. Setting and getting them looks nothing up.
#[derive(Clone)]
pub struct Wires(Found);

impl Wires {
    /// How many bits they hold.
    pub fn width(&self) -> usize {
        self.0.width()
    }
}

/// What is set or read: a path such as `"cpu.acc[0..4]"`, or [`Wires`] that were looked up before.
pub trait Target {
    #[doc(hidden)]
    fn wires(&self, circuit: &mut Circuit) -> Result<Cow<'_, Found>>;
}

impl<Path: AsRef<str>> Target for Path {
    fn wires(&self, circuit: &mut Circuit) -> Result<Cow<'_, Found>> {
        circuit.wires(self.as_ref()).map(|wires| Cow::Owned(wires.0))
    }
}

impl Target for &Wires {
    fn wires(&self, circuit: &mut Circuit) -> Result<Cow<'_, Found>> {
        if Arc::ptr_eq(&self.0.netlist, &circuit.design.netlist) {
            return Ok(Cow::Borrowed(&self.0));
        }
        let message = format!("`{}` was looked up in another circuit", self.0.name);
        Err(circuit.error(Diagnostic::error("foreign_wires", message)))
    }
}

impl Circuit<'_> {
    /// Looks up a path, or a list of them such as `[carry, sum]`, once for many uses.
    pub fn wires(&mut self, path: &str) -> Result<Wires> {
        let target = self.design.parse("path", path)?;
        self.design.attempt(|design| design.select(&target)).map(Wires)
    }

    /// From the next tick on, the 1 bits of `value` are sources, and its 0 bits are left to the
    /// circuit. It is any Rust integer, a `bool` or a [`BigInt`], and must fit.
    pub fn set(&mut self, target: impl Target, value: impl Into<BigInt>) -> Result {
        let wires = target.wires(self)?;
        let settable =
            probe::check_settable(&self.design.netlist, &wires.signal.wires, wires.place);
        settable.map_err(|fault| self.error(fault))?;
        let (value, mut engine) = (self.fitting(value.into(), &wires)?, self.take_engine());
        let levels = |bit| value.word_at(bit);
        let turned = self.switches.set_bus(&self.design.netlist, &wires.signal.wires, levels);
        turned.iter().for_each(|&sources| engine.set_all(sources));
        self.engine = Some(engine);
        Ok(())
    }

    /// Overwrites what relays held in the last tick. The circuit may change that in the next.
    /// A timed relay is then at rest, as if its coil had been so for ever.
    pub fn preset(&mut self, target: impl Target, value: impl Into<BigInt>) -> Result {
        let wires = target.wires(self)?;
        let value = self.fitting(value.into(), &wires)?;
        let presets = (0..).zip(&wires.segments).map(|(bit, &segment)| (segment, value.bit(bit)));
        let presets = Vec::from_iter(presets);
        self.design.check_coils(&presets, wires.place);
        for (segment, powered) in self.design.netlist.circuit().with_armatures(&presets) {
            self.engine().preset(segment, powered);
        }
        Ok(())
    }

    /// What wires held in the last tick. A value that needs more than 64 bits is an error, and so is a
    /// hazard that has not been [taken](Self::take_hazard).
    pub fn get(&mut self, target: impl Target) -> Result<u64> {
        let value = self.read(target)?;
        value.fits(u64::BITS).then(|| value.word_at(0)).ok_or_else(|| {
            let error = error!("does_not_fit", "the value does not fit in a `u64`");
            self.error(error.help("read it with `get_wide`"))
        })
    }

    /// The same, for any width. Of an array, row 0 is lowest.
    pub fn get_wide(&mut self, target: impl Target) -> Result<BigInt> {
        Ok(self.read(target)?.big().into_owned())
    }

    fn read(&mut self, target: impl Target) -> Result<Integer> {
        self.check_hazard()?;
        Ok(target.wires(self)?.read(self.engine().as_mut()))
    }

    /// How many ticks have run, which is the number of the next.
    pub fn ticks(&self) -> u64 {
        self.engine.as_ref().map_or(0, |engine| engine.ticks())
    }

    /// Runs one tick.
    pub fn step(&mut self) {
        self.advance(1);
    }

    /// Runs so many ticks, far faster than as many steps. It stops in the tick of a
    /// [hazard](Self::take_hazard).
    pub fn run(&mut self, ticks: u64) {
        self.engine().foresee(ticks);
        self.advance(ticks);
    }

    /// The first short circuit or undecidable tick that [`step`](Self::step) or [`run`](Self::run)
    /// has met since the last call. Until it is taken, reading and waiting fail with it.
    pub fn take_hazard(&mut self) -> Option<Error> {
        self.hazard.take().map(|fault| self.error(fault))
    }

    fn advance(&mut self, ticks: u64) {
        if self.engine().run_until(ticks, Stop::Never) && self.hazard.is_none() {
            self.hazard = self.last_hazard();
        }
    }

    fn last_hazard(&mut self) -> Option<Fault> {
        hazard::of_last_tick(&self.design.netlist, self.engine.as_deref_mut()?)
    }

    fn check_hazard(&self) -> Result {
        self.hazard.clone().map_or(Ok(()), |fault| Err(self.error(fault)))
    }

    /// A wait that ran from the tick `start` may have ended at a hazard, whatever else it found.
    fn end_wait(&mut self, start: u64, fault: Option<Fault>) -> Result {
        let hazard = self.last_hazard().filter(|_| self.ticks() > start);
        hazard.or(fault).map_or(Ok(()), |fault| Err(self.error(fault)))
    }

    /// Runs until no relay moves or waits any more. It fails if the circuit keeps moving, meets
    /// a hazard, or has a clock.
    pub fn settle(&mut self) -> Result {
        self.check_hazard()?;
        let (circuit, start) = (self.design.netlist.circuit().clone(), self.ticks());
        let (engine, limit) = (self.engine(), lasting::wait_limit(&circuit));
        let refusal =
            |name, message: &str| Diagnostic::error(name, message).help("use `run_until`");
        let fault = match () {
            _ if !circuit.clocks.is_empty() => {
                Some(refusal("settle_with_clock", "a circuit with a clock never settles"))
            }
            _ if engine.run_until_settled(USUAL_WAIT) => None,
            _ => match lasting::run_until_repeat(engine, &circuit, limit, &mut Pace::default()) {
                Ok(1) => None,
                Ok(period) => Some(refusal(
                    "oscillates",
                    &format!("the circuit repeats every {period} ticks"),
                )),
                Err(_) => Some(testing::undecided(limit)),
            },
        };
        self.end_wait(start, fault)
    }

    /// Runs through the first tick in which `condition`, such as `halted == 1`, holds. It fails after
    /// `within` ticks, at a hazard, or as soon as it is clear that the condition will never hold.
    pub fn run_until(&mut self, condition: &str, within: u64) -> Result {
        self.check_hazard()?;
        let start = self.ticks();
        let (condition, mut engine) =
            (self.design.parse("condition", condition)?, self.take_engine());
        let search = Some(Search::on_the_side(self.design.netlist.circuit(), engine.ticks()));
        let mut observer = self.design.observer(Some(&condition), engine.as_mut(), Vec::new());
        let holds = move |engine: &mut dyn Engine| observer(engine).map_err(Failure::from);
        let wait = lasting::run_until(engine.as_mut(), search, within, &mut Pace::default(), holds);
        self.engine = Some(engine);
        let fault = match wait {
            Ok(Wait::Found) => None,
            Ok(Wait::Repeats(period)) => Some(testing::never_holds(&condition, period)),
            Err(Failure::Fault(fault)) => Some(fault),
            _ => Some(testing::does_not_hold_within(&condition, within)),
        };
        self.end_wait(start, fault)
    }

    fn engine(&mut self) -> &mut Box<dyn Engine> {
        if self.engine.is_none() {
            self.engine = Some(
                EngineKind::Fast
                    .start(self.design.netlist.circuit(), &self.design.netlist.inputs()),
            );
            for (path, value) in
                self.design.input_defaults().iter().filter_map(|it| it.split_once('='))
            {
                let set = value.parse::<BigInt>().map(|value| self.set(path, value));
                debug_assert!(matches!(set, Ok(Ok(()))), "a default fits its input");
            }
        }
        self.engine.as_mut().expect("it has been started")
    }

    /// For work that needs the rest of the circuit too. Put it back.
    fn take_engine(&mut self) -> Box<dyn Engine> {
        self.engine();
        self.engine.take().expect("it has been started")
    }

    fn fitting(&self, value: BigInt, wires: &Found) -> Result<Integer> {
        let value = Integer::from(value);
        let fit = value::check_fit(&value, wires.width() as u32, wires.place);
        fit.map(|()| value).map_err(|fault| self.error(fault))
    }

    fn error(&self, fault: Fault) -> Error {
        Error::of_fault(fault, &self.design.compiler.session.sources)
    }
}
