//! A circuit that somebody is watching: it runs by the clock on the wall, and can step back.
//! The terminal panel runs its circuit in this way too.

use std::sync::Arc;
use std::time::Duration;

use fixedbitset::FixedBitSet;
use relayc_compiler::Fault;
use relayc_runtime::history::{Change, History};
use relayc_runtime::{Contact, Engine, Levels, Netlist, Segment};
use relayc_verify::hazard;
use relayc_verify::why::Moment;

use crate::WallClock;

/// A step back replays at most about so much running, or so many times what a snapshot takes.
const SNAPSHOT_INTERVAL: Duration = Duration::from_millis(100);
const RUNNING_TO_SAVING: u32 = 40;

pub struct Live {
    pub netlist: Arc<Netlist>,
    pub engine: Box<dyn Engine>,
    /// That of the tick that is shown. Whoever runs the circuit pauses at one.
    pub hazard: Option<Fault>,
    history: History,
    /// The coils with which the last tick started, which say where the contacts are.
    pulled_in: FixedBitSet,
    /// Ticks have run since those were noted.
    is_outdated: bool,
    /// The time spent running since the last snapshot.
    unsaved: Duration,
    /// What that took.
    saving: Duration,
    clock: &'static dyn WallClock,
}

impl Live {
    /// Nothing has been set on `engine`. Run a tick before reading anything.
    pub fn new(
        netlist: Arc<Netlist>,
        mut engine: Box<dyn Engine>,
        clock: &'static dyn WallClock,
    ) -> Self {
        let history = History::new(netlist.circuit(), engine.as_mut());
        Self {
            pulled_in: engine.coils(),
            netlist,
            engine,
            hazard: None,
            history,
            is_outdated: false,
            unsaved: Duration::ZERO,
            saving: Duration::ZERO,
            clock,
        }
    }

    /// The one that is shown.
    pub fn tick(&self) -> u64 {
        self.engine.ticks().saturating_sub(1)
    }

    pub fn set(&mut self, segment: Segment, source: bool) {
        if self.is_set(segment) != source {
            self.change(Change::Set(Levels::of(segment, source)));
        }
    }

    pub fn change(&mut self, change: Change) {
        self.history.change(self.engine.as_mut(), change);
    }

    pub fn is_set(&self, segment: Segment) -> bool {
        self.history.is_set(segment)
    }

    /// Whether the contacts of `coil` were pulled in in the last tick, if that was a [step](Self::step)
    /// or has been [recalled](Self::recall_coils).
    pub fn is_pulled_in(&self, coil: Segment) -> bool {
        let index = self.netlist.circuit().coils.binary_search(&coil);
        index.map_or(coil == Segment::POWER, |index| self.pulled_in[index])
    }

    pub fn step(&mut self) {
        self.pulled_in = self.engine.coils();
        self.run(Engine::step);
        self.is_outdated = false;
    }

    pub fn recall_coils(&mut self) {
        if std::mem::take(&mut self.is_outdated)
            && let Some(coils) = self.engine.earlier_coils()
        {
            self.pulled_in = coils;
        }
    }

    /// Runs the engine in any way that sets nothing.
    pub fn run<T>(&mut self, run: impl FnOnce(&mut (dyn Engine + 'static)) -> T) -> T {
        let started = self.clock.now();
        let result = run(self.engine.as_mut());
        self.unsaved += self.clock.now() - started;
        self.hazard = hazard::of_last_tick(&self.netlist, self.engine.as_mut());
        self.is_outdated = true;
        if self.unsaved > SNAPSHOT_INTERVAL.max(RUNNING_TO_SAVING * self.saving) {
            let started = self.clock.now();
            self.history.snapshot(self.engine.as_mut());
            (self.unsaved, self.saving) = (Duration::ZERO, self.clock.now() - started);
        }
        result
    }

    /// Lets every relay drop out.
    pub fn power_cycle(&mut self) {
        for coil in self.engine.coils().ones() {
            self.change(Change::Preset(self.netlist.circuit().coils[coil], false));
        }
    }

    pub fn can_go_back(&self) -> bool {
        self.engine.ticks() > self.history.earliest()
    }

    /// To `tick`, or as near to it as is remembered.
    pub fn go_back_to(&mut self, tick: u64) {
        (self.pulled_in, self.is_outdated) =
            (self.history.rewind(&mut self.engine, tick + 1), false);
        self.hazard = hazard::of_last_tick(&self.netlist, self.engine.as_mut());
    }

    /// Lets `look` see each of the last so many `ticks` that are remembered, and ends as it began.
    pub fn review(&mut self, ticks: u64, mut look: impl FnMut(&mut Self)) {
        let end = self.engine.ticks();
        let first = (end.saturating_sub(ticks) + 1).max(self.history.earliest());
        let mut changes = Vec::from_iter(self.history.changes().filter(|it| it.0 >= first))
            .into_iter()
            .peekable();
        if first <= end {
            self.go_back_to(first - 1);
        }
        loop {
            look(self);
            while let Some((_, change)) = changes.next_if(|it| it.0 == self.engine.ticks()) {
                self.change(change);
            }
            if self.engine.ticks() == end {
                return;
            }
            self.run(Engine::step);
        }
    }
}

impl Moment for Live {
    fn is_pulled_in(&self, coil: Segment) -> bool {
        Self::is_pulled_in(self, coil)
    }

    fn is_closed(&self, index: u32, contact: Contact) -> bool {
        let ideal = || self.is_pulled_in(contact.coil) != contact.normally_closed;
        self.engine.is_closed(index as usize).unwrap_or_else(ideal)
    }

    fn is_source(&self, segment: Segment) -> bool {
        let mut clocks =
            self.netlist.circuit().clocks.iter().filter(|clock| clock.output == segment);
        self.is_set(segment) || clocks.any(|clock| clock.pattern.is_high(self.tick()))
    }
}

/// Counts out ticks at a chosen speed.
#[derive(Clone, Copy)]
pub struct Metronome {
    pub is_running: bool,
    pub ticks_a_second: f64,
    owed: f64,
    since: Duration,
    clock: &'static dyn WallClock,
}

impl Metronome {
    pub const FULL_SPEED: f64 = 1e15;

    /// That of `--speed`, where 0 is full speed.
    pub fn speed(option: u32) -> f64 {
        if option == 0 { Self::FULL_SPEED } else { option.into() }
    }

    pub fn new(ticks_a_second: f64, clock: &'static dyn WallClock) -> Self {
        Self { is_running: true, ticks_a_second, owed: 0.0, since: clock.now(), clock }
    }

    /// The ticks since the last call. After a stall it does not try to catch up.
    pub fn due(&mut self) -> u64 {
        let before = std::mem::replace(&mut self.since, self.clock.now());
        let seconds = (self.since - before).as_secs_f64();
        let owed = self.owed + seconds.min(0.25) * self.ticks_a_second * f64::from(self.is_running);
        self.owed = owed.fract();
        owed as u64
    }
}
