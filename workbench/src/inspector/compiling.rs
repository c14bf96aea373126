//! Compiling the circuit again: after a save, with another image, or to go through a failed test.

use std::rc::Rc;

use itertools::Itertools;
use relayc_compiler::is_source;
use relayc_simulation::Options;

use super::Inspector;
use super::protocol::File;
use super::running::Running;
use super::sources::{is_file, problems};
use super::suite::Suite;
use crate::live::Metronome;
use crate::machine::{Machine, Setup};

impl Inspector {
    pub(super) fn reload(&mut self) {
        (self.suite, self.replayed) = (Suite::read(&self.setup, self.files), None);
        if self.compile() && self.wants_tests {
            self.suite.start();
        }
    }

    /// Starts from tick 0, with the same switches on. After an error, the circuit from before stays,
    /// paused. Gives whether there was none.
    pub(super) fn compile(&mut self) -> bool {
        let (setup, mut metronome) = (self.present_setup(), Metronome::new(0.0, self.host));
        let has_errors = self.file.problems.iter().any(|it| it.error);
        let before = self.running.as_ref().filter(|it| it.front.replays.is_none());
        metronome.is_running = before.is_none_or(|it| {
            it.machine.metronome.is_running || has_errors || self.message.is_some()
        });
        let switched = before.map(|it| it.machine.switched()).unwrap_or_default();
        let compiled = Machine::new(&setup, self.files, metronome, self.host);
        let report = compiled.as_ref().map_or_else(Clone::clone, |it| it.design.warnings());
        let names = report.sources.names().into_iter().map(|name| name.to_string());
        self.file = Rc::new(File {
            name: setup.file.display().to_string(),
            chips: self.suite.chips.clone(),
            top: self.setup.top.clone(),
            sources: names.filter(|name| is_file(name)).unique().collect(),
            loads: self.setup.run.load.clone(),
            problems: problems(&report),
        });
        (self.sources, self.message) = (report.sources, None);
        let Ok(machine) = compiled else {
            self.running.iter_mut().for_each(|it| it.machine.metronome.is_running = false);
            return false;
        };
        self.editions += 1;
        let size = machine.design.netlist.top_chip().size;
        let failure = self
            .replayed
            .and_then(|it| self.suite.failures[it].as_ref())
            .filter(|it| it.size == size);
        let title = failure.and(self.replayed).map(|it| self.suite.shown[it].title.clone());
        let mut running = Running::new(machine, self.editions, title);
        let waves = failure.map_or(self.waves.as_ref(), |it| Some(&it.watches));
        running.machine.waves.retain(|_| failure.is_some() || waves.is_none());
        waves.into_iter().flatten().for_each(|path| _ = running.add_wave(path));
        let machine = &mut running.machine;
        if let Some(failure) = failure {
            (machine.stimulus.inputs, machine.replayed) = (Vec::new(), failure.changes.clone());
            (machine.stimulus.ticks, machine.metronome.is_running) = (Some(failure.ticks), true);
            machine.power_on(&Vec::new());
        } else {
            machine.power_on(&switched);
        }
        self.is_hurrying = machine.stimulus.ticks.is_some() || machine.stimulus.until.is_some();
        (self.running, self.details) = (Some(running), Default::default());
        true
    }

    /// With the top chip that is meant now. A test has none of the options of a run.
    fn present_setup(&self) -> Setup {
        let (setup, chips) = (self.setup.clone(), &self.suite.chips);
        match self.replayed.and_then(|it| self.suite.failures[it].as_ref()) {
            Some(failure) => Setup {
                top: is_source(&setup.file).then(|| failure.top.clone()),
                run: Options { engine: setup.run.engine, ..Options::default() },
                watch: Vec::new(),
                keys: None,
                jitter: None,
                ..setup
            },
            None => {
                let likeliest = chips.iter().find(|it| *it == "Main").or(chips.first());
                Setup { top: setup.top.or(likeliest.cloned()), ..setup }
            }
        }
    }
}
