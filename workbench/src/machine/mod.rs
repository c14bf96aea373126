//! The circuit behind a front panel, in the terminal or in the browser, and running it for a frame.

mod controls;
mod face;
mod setup;

use std::collections::{HashSet, VecDeque};
use std::time::Duration;

use relayc_compiler::value::Integer;
use relayc_compiler::{Failure, Fault};
use relayc_exchange::Synthesizer;
use relayc_runtime::history::Change;
use relayc_runtime::{Segment, SignalKind};
use relayc_simulation::{Design, Result, Stimulus, Wires};

use crate::WallClock;
use crate::live::{Live, Metronome};
pub use controls::{BUTTON_TICKS, Switched};
pub use face::Face;
pub use setup::{Jitter, Setup};

/// The ticks that the waveform remembers, and the most wires that it has unasked.
const WAVE_TICKS: usize = 160;
const MOST_WAVES: usize = 8;
/// The ticks between two looks at the clock take about so long.
const SLICE_TIME: Duration = Duration::from_millis(2);
/// A run that nothing is set to end is taken to go on for so long. So a vast circuit gets its quickest
/// method at once, and a small one is not held up by trials.
const SECONDS_A_CONTACT: f64 = 8e-6;

pub struct Machine<'f> {
    pub design: Design<'f>,
    /// Its `ticks` and `until` each pause the machine once.
    pub stimulus: Stimulus,
    /// What a test did, which is done again. Each comes with its tick, in their order.
    pub replayed: Vec<(u64, Change)>,
    pub live: Live,
    pub metronome: Metronome,
    pub switches: Vec<Wires>,
    /// The switches that spring back.
    pub buttons: HashSet<Segment>,
    /// When each button that has been pressed is let go. These are among the stimulus's inputs.
    releases: Vec<(u64, Segment)>,
    pub shown: Vec<Wires>,
    pub keyboard: Vec<Segment>,
    /// Each with its values up to the last tick.
    pub waves: Vec<(Wires, VecDeque<Integer>)>,
    /// The ticks a second that were reached, and the moment and tick from which the next count runs.
    pub rate: f64,
    counted_from: (Duration, u64),
    /// So many ticks are run between two looks at the clock.
    slice: u64,
    clock: &'static dyn WallClock,
}

impl<'f> Machine<'f> {
    /// It stands before tick 0, until it is [powered on](Self::power_on).
    pub fn new(
        setup: &Setup,
        files: &'f dyn Synthesizer,
        metronome: Metronome,
        clock: &'static dyn WallClock,
    ) -> Result<Self> {
        let Setup { file, top, constants, .. } = setup;
        let mut design = Design::compile(setup.compiler(files), file, top.as_deref(), constants)?;
        let shown = design.watches(&setup.watch);
        let keys = setup.keys.as_ref().and_then(|port| design.read_wires("--keys", port).ok());
        let mut stimulus = setup.run.resolve(&mut design);
        let jittered = setup.jitter.as_ref().map(|jitter| jitter(&design.netlist));
        stimulus.jittered = jittered.and_then(|it| it.map_err(|fault| design.report(fault)).ok());
        if design.compiler.session.diagnostics.error_count() > 0 {
            return Err(design.warnings());
        }
        let narrow = shown.iter().filter(|wires| wires.signal.shape.len() < 2).take(MOST_WAVES);
        let (keyboard, mut engine) = (keys.map_or(Vec::new(), |it| it.segments), stimulus.start());
        engine.foresee_changes(&keyboard);
        Ok(Self {
            live: Live::new(design.netlist.clone(), engine, clock),
            switches: design.signals(&[SignalKind::In, SignalKind::Inout]),
            buttons: design.netlist.buttons().collect(),
            releases: Vec::new(),
            replayed: Vec::new(),
            keyboard,
            waves: narrow.map(|wires| (wires.clone(), VecDeque::new())).collect(),
            rate: 0.0,
            counted_from: (clock.now(), 0),
            slice: 16,
            design,
            stimulus,
            shown,
            metronome,
            clock,
        })
    }

    /// What one of those that are `shown` looks like, unless it is a row of lamps.
    pub fn face(Wires { signal, .. }: &Wires) -> Option<Face> {
        Face::of(&signal.shape)
            .filter(|_| signal.kind == SignalKind::Lamp || signal.shape.len() > 1)
    }

    pub fn step(&mut self) {
        step(&self.design, &self.stimulus, &self.replayed, &mut self.live);
        sample(&mut self.waves, &mut self.live);
        self.metronome.is_running &= self.live.hazard.is_none();
    }

    pub fn go_back_to(&mut self, tick: u64) {
        let before = self.live.tick();
        self.live.go_back_to(tick.min(before));
        let gone = (before - self.live.tick()).min(WAVE_TICKS as u64) as usize + 1;
        for (_, values) in &mut self.waves {
            values.truncate(values.len().saturating_sub(gone));
        }
        sample(&mut self.waves, &mut self.live);
    }

    /// Runs the last ticks again, for waves that lack them.
    pub fn refill_waves(&mut self) {
        let Self { waves, live, .. } = self;
        waves.iter_mut().for_each(|(_, values)| values.clear());
        live.review(WAVE_TICKS as u64, |live| sample(waves, live));
    }

    /// Runs on, and pauses after the first tick in which `condition` holds.
    pub fn run_until(&mut self, condition: &str) -> Result<(), Fault> {
        let parsed = self.design.parse("--until", condition);
        self.stimulus.until = parsed.as_ref().ok().cloned();
        self.metronome.is_running |= parsed.is_ok();
        let fault = parsed.err().and_then(|mut report| report.diagnostics.take().pop());
        fault.map_or(Ok(()), Err)
    }

    /// Runs the ticks that are due, but not for much longer than `time`. Gives the reason, if it
    /// has paused. It pauses at a hazard too, which a view shows by itself.
    pub fn advance(&mut self, time: Duration) -> Option<String> {
        let Stimulus { ticks, until, .. } = &self.stimulus;
        if self.metronome.is_running && ticks.is_none() && until.is_none() {
            let reached = self.slice as f64 / SLICE_TIME.as_secs_f64();
            let seconds = SECONDS_A_CONTACT * self.design.netlist.circuit().contacts.len() as f64;
            self.live.engine.foresee((seconds * reached.min(self.metronome.ticks_a_second)) as u64);
        }
        let reason = self.run(self.clock.now() + time);
        if self.metronome.is_running && (reason.is_some() || self.live.hazard.is_some()) {
            self.metronome.is_running = false;
            // The ticks that led here may have been run in one go.
            if self.waves.iter().any(|it| it.1.len() < WAVE_TICKS) {
                self.refill_waves();
            }
        }
        let ((then, tick), now) = (self.counted_from, self.clock.now());
        if (now - then).as_secs() > 0 {
            self.rate = self.live.tick().saturating_sub(tick) as f64 / (now - then).as_secs_f64();
            self.counted_from = (now, self.live.tick());
        }
        reason
    }

    fn run(&mut self, deadline: Duration) -> Option<String> {
        let Self { design, stimulus, replayed, live, metronome, waves, slice, clock, .. } = self;
        let (start, until) = (live.engine.ticks(), stimulus.until.as_ref());
        let mut holds = design.observer(until, live.engine.as_mut(), Vec::new());
        let mut end = start.saturating_add(metronome.due()).min(stimulus.ticks.unwrap_or(u64::MAX));
        // The last ticks of a frame go one by one, for the waveform or a board.
        let tail =
            if waves.is_empty() { design.drawing.is_some().into() } else { WAVE_TICKS as u64 };
        let mut is_late = false;
        while let now = live.engine.ticks()
            && now < end
        {
            if !is_late && clock.now() > deadline && now > start {
                let rest = if tail > 0 { tail } else { live.engine.ticks_to_quick_reading() };
                (end, is_late) = (end.min(now.saturating_add(rest)), true);
                continue;
            }
            if end - now <= tail || now == start {
                step(design, stimulus, replayed, live);
                sample(waves, live);
            } else {
                let next_input = apply_inputs(stimulus, replayed, live);
                let (ticks, started) =
                    (((end - tail).min(next_input) - now).min(*slice), clock.now());
                live.run(|engine| engine.run_until_change(ticks));
                *slice = match clock.now() - started < SLICE_TIME {
                    true => (2 * ticks).clamp(*slice, 1 << 30),
                    false => ticks.div_ceil(2),
                };
                // The tail fills them again. A look now would make a leap land for nothing.
                waves.iter_mut().for_each(|(_, values)| values.clear());
            }
            if live.hazard.is_some() {
                return None;
            }
            let reason = match (holds(live.engine.as_mut()), until) {
                (Ok(false), _) | (_, None) => continue,
                (Err(Failure::Fault(fault)), _) => fault.message,
                (_, Some(it)) => {
                    format!("`{}` holds", design.compiler.session.sources.text(it.place))
                }
            };
            drop(holds);
            stimulus.until = None;
            return Some(reason);
        }
        drop(holds);
        let is_over = stimulus.ticks.take_if(|end| live.engine.ticks() >= *end).is_some();
        is_over.then(|| "the ticks have run".to_owned())
    }
}

fn step(design: &Design, stimulus: &Stimulus, replayed: &[(u64, Change)], live: &mut Live) {
    apply_inputs(stimulus, replayed, live);
    // Only a board always shows its contacts, and to know them is costly for a large circuit.
    if design.drawing.is_some() { live.step() } else { live.run(|it| it.step()) }
}

/// Makes the changes that are due before the next tick, and gives the tick of those that follow.
fn apply_inputs(stimulus: &Stimulus, replayed: &[(u64, Change)], live: &mut Live) -> u64 {
    let now = live.engine.ticks();
    let (due, next) = stimulus.inputs_of(now);
    due.iter().for_each(|input| live.set(input.segment, input.source));
    let ahead = &replayed[replayed.partition_point(|it| it.0 < now)..];
    let (due, later) = ahead.split_at(ahead.partition_point(|it| it.0 == now));
    due.iter().for_each(|it| live.change(it.1));
    next.into_iter().chain(later.first().map(|it| it.0)).min().unwrap_or(u64::MAX)
}

fn sample(waves: &mut [(Wires, VecDeque<Integer>)], live: &mut Live) {
    for (wires, values) in waves {
        if values.len() == WAVE_TICKS {
            values.pop_front();
        }
        values.push_back(wires.read(live.engine.as_mut()));
    }
}
