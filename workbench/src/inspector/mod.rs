//! Any circuit, live in the browser: its front panel, its instances, its memories and its tests.

mod compiling;
mod diagram;
mod front;
mod memories;
mod protocol;
mod requests;
mod running;
mod sources;
mod suite;
mod tree;
mod why;

use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use itertools::Itertools;
use relayc_compiler::{Diagnostic, Sources};
use relayc_verify::hazard;

use crate::Host;
use crate::live::Metronome;
use crate::machine::Setup;
use crate::served::{Event, Outbox, Served, news};
use diagram::Diagram;
use protocol::{Clock, File, Reply, Request, Tab, Update};
use running::{Details, Running};
use sources::Overlay;
use suite::Suite;

/// With time to spare, this gives 30 a second.
const FRAME: Duration = Duration::from_millis(29);
const BETWEEN_LOOKS: Duration = Duration::from_millis(200);
/// While it runs, the details wait so many times what they took: with time to spare, and without.
const RUNNING_TO_DETAILS: [u32; 2] = [3, 25];
/// The most bits of a value in a list or a wave.
const WIDEST_VALUE: usize = 256;

/// A circuit, and the pages that show it. They all show the same.
pub struct Inspector {
    host: &'static dyn Host,
    files: &'static Overlay,
    setup: Setup,
    file: Rc<File>,
    /// Of the last compilation, and how many there have been.
    sources: Sources,
    editions: u32,
    /// The last that compiled.
    running: Option<Running>,
    suite: Suite,
    /// They have been run and not stopped, so each save runs them again.
    wants_tests: bool,
    /// The failed test that the circuit goes through.
    replayed: Option<usize>,
    /// It runs as fast as it can until it pauses.
    is_hurrying: bool,
    message: Option<String>,
    /// What the user has chosen to see, which outlasts a compilation.
    tab: Tab,
    instance: Vec<String>,
    waves: Option<Vec<String>>,
    words: (usize, usize),
    details: Details,
    /// When they are next renewed, if they lag behind.
    details_due: Option<Duration>,
    details_free: Duration,
    next_look: Duration,
    /// The last ticks took all their time.
    is_flat_out: bool,
    /// What it took to update the pages.
    showing: Duration,
    viewers: HashMap<u64, (Viewer, Outbox)>,
}

#[derive(Default)]
struct Viewer {
    answered: u64,
    replies: Vec<Reply>,
    shown: Update,
}

impl Inspector {
    /// Errors are shown on the page, until the files change.
    pub fn new(host: &'static dyn Host, setup: Setup) -> Self {
        let (file, sources, editions, running, suite, replayed) = Default::default();
        let (message, instance, waves, words, details, details_due) = Default::default();
        let (details_free, next_look, showing, viewers) = Default::default();
        let files = Box::leak(Box::new(Overlay::new(host.files())));
        let (wants_tests, is_hurrying, is_flat_out, tab) = (false, false, false, Tab::Inside);
        #[rustfmt::skip]
        let mut inspector = Self {
            host, files, setup, file, sources, editions, running, suite, replayed, is_hurrying, message,
            tab, instance, waves, words, details, details_due, details_free, next_look, is_flat_out,
            showing, viewers, wants_tests,
        };
        inspector.reload();
        inspector
    }

    /// The errors and warnings, as the commands print them.
    pub fn problems(&self) -> impl Iterator<Item = &str> {
        self.file.problems.iter().map(|problem| problem.text.as_str())
    }

    fn speed(&self) -> u32 {
        if self.is_hurrying { 0 } else { self.setup.speed }
    }

    fn is_running(&self) -> bool {
        self.running.as_ref().is_some_and(|it| it.machine.metronome.is_running)
    }

    /// Gives whether it may have changed the details. A key, which may come in every frame, does not.
    fn take(&mut self, event: Event) -> bool {
        match event {
            Event::Joined(id, sender) => {
                drop(self.viewers.insert(id, (Viewer::default(), Outbox::new(sender))))
            }
            Event::Left(id) => drop(self.viewers.remove(&id)),
            Event::Asked(id, text) => {
                let request = serde_json::from_str(&text).map_err(|error| error.to_string());
                let is_key = matches!(request, Ok(Request::Key { .. }));
                let reply = request.and_then(|request| self.handle(request));
                if let Some((viewer, _)) = self.viewers.get_mut(&id) {
                    viewer
                        .replies
                        .extend(reply.unwrap_or_else(|text| Some(Reply::Notice { text })));
                    viewer.answered += 1;
                }
                return !is_key;
            }
        }
        true
    }

    /// Gives whether anything has changed.
    fn advance(&mut self, time: Duration) -> bool {
        let speed = Metronome::speed(self.speed());
        let Some(running) = &mut self.running else { return false };
        let (has_key, machine) = (running.take_key(), &mut running.machine);
        let before = (machine.live.tick(), machine.metronome.is_running);
        machine.metronome.ticks_a_second = speed;
        if let Some(reason) = machine.advance(time) {
            let has_failed = self.replayed.is_some() && self.message.is_none();
            self.message =
                Some(if has_failed { "the test fails in this tick".into() } else { reason });
        }
        self.is_hurrying &= machine.metronome.is_running;
        has_key || before != (machine.live.tick(), machine.metronome.is_running)
    }

    /// Only those of the tab that is open are worked out.
    fn renew_details(&mut self) {
        let Some(running) = &mut self.running else { return };
        if self.tab == Tab::Inside && running.diagram.is_none() {
            let compiler = self.setup.compiler(self.files);
            running.diagram = Some(Diagram::new(&running.machine.design, &self.instance, compiler));
        }
        let started = self.host.now();
        match self.tab {
            Tab::Inside => {
                (self.details.lit, self.details.why) =
                    (running.lit().map(Rc::new), running.why().map(Rc::new))
            }
            Tab::Memories => {
                let engine = running.machine.live.engine.as_mut();
                self.details.words =
                    memories::words(&running.memories, self.words, engine).map(Rc::new);
            }
            Tab::Tests => {}
        }
        let now = self.host.now();
        self.details_free =
            now + RUNNING_TO_DETAILS[usize::from(self.is_flat_out)] * (now - started);
    }

    fn clock(&self) -> Clock {
        let machine = self.running.as_ref().map(|it| &it.machine);
        Clock {
            tick: machine.map_or(0, |it| it.live.tick()).to_string(),
            running: self.is_running(),
            speed: self.speed(),
            rate: machine.map_or(0, |it| it.rate as u64),
            can_back: machine.is_some_and(|it| it.live.can_go_back()),
            message: self.message.clone(),
            hazard: machine.and_then(|it| it.live.hazard.as_ref()).map(hazard::in_one_line),
        }
    }

    fn update(&mut self, Viewer { answered, replies, shown }: &mut Viewer) -> Update {
        let (clock, running) = (self.clock(), self.running.as_ref());
        let diagram = running.and_then(|it| it.diagram.as_ref());
        let front = news(&mut shown.front, running.map(|it| it.front.clone()));
        // The page builds a new panel or picture, which starts dark.
        if front.is_some() {
            (shown.switches, shown.displays, shown.instance, shown.words) = Default::default();
        }
        let instance = news(&mut shown.instance, diagram.map(|it| it.shown.clone()));
        if instance.is_some() {
            (shown.lit, shown.why) = (None, None);
        }
        let mut machine = self.running.as_mut().map(|it| &mut it.machine);
        Update {
            answered: *answered,
            replies: std::mem::take(replies),
            file: news(&mut shown.file, self.file.clone()),
            clock: news(&mut shown.clock, clock),
            switches: machine
                .as_ref()
                .and_then(|it| news(&mut shown.switches, front::switches(it))),
            waves: machine.as_ref().and_then(|it| news(&mut shown.waves, front::waves(it))),
            displays: machine
                .as_mut()
                .and_then(|it| news(&mut shown.displays, front::displays(it))),
            lit: news(&mut shown.lit, self.details.lit.clone()),
            why: news(&mut shown.why, self.details.why.clone()),
            words: news(&mut shown.words, self.details.words.clone()),
            tests: news(&mut shown.tests, self.suite.shown.clone()),
            front,
            instance,
        }
    }
}

impl Served for Inspector {
    const PAGE: &'static str = "circuit.html";

    fn pause(&self) -> Duration {
        match () {
            _ if self.viewers.is_empty() => Duration::MAX,
            _ if self.is_running() && self.is_flat_out => Duration::ZERO,
            _ => FRAME / 2,
        }
    }

    fn frame(&mut self, events: impl IntoIterator<Item = Event>) {
        let mut is_asked = false;
        events.into_iter().for_each(|event| is_asked |= self.take(event));
        let started = self.host.now();
        if started >= self.next_look {
            self.next_look = started + BETWEEN_LOOKS;
            if !self.host.take_changed().is_empty() {
                self.reload();
                is_asked = true;
            }
        }
        let time = FRAME.saturating_sub(self.showing).max(FRAME / 2);
        let has_run = self.advance(time);
        if has_run || is_asked {
            self.details_due =
                Some(if is_asked || !self.is_running() { started } else { self.details_free });
        }
        let now = self.host.now();
        self.is_flat_out = now - started >= time;
        let has_details = self.details_due.take_if(|due| *due <= now).is_some();
        if has_details {
            self.renew_details();
        }
        let has_result = self.suite.advance(&self.setup, self.files, self.host);
        let (shows_from, mut viewers) = (self.host.now(), std::mem::take(&mut self.viewers));
        for (viewer, outbox) in viewers.values_mut() {
            let has_news = has_run
                || is_asked
                || has_details
                || has_result
                || viewer.answered != viewer.shown.answered;
            viewer.shown.answered = viewer.answered;
            outbox.offer(has_news, || self.update(viewer));
        }
        (self.viewers, self.showing) = (viewers, self.host.now() - shows_from);
    }

    fn close(self) -> Option<String> {
        None
    }
}

fn in_one_line(fault: &Diagnostic) -> String {
    [&fault.message].into_iter().chain(&fault.help).join(": ")
}
