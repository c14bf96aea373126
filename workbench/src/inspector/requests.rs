//! Doing what the page of a circuit asks.

use std::path::{Path, PathBuf};

use relayc_runtime::Segment;
use relayc_simulation::sides;

use super::protocol::{Reply, Request, Tab};
use super::why::Picked;
use super::{Inspector, in_one_line, memories, sources, tree};
use crate::Outcome;

impl Inspector {
    pub(super) fn handle(&mut self, request: Request) -> Outcome<Option<Reply>> {
        match request {
            Request::Top { chip } => {
                self.setup.top = Some(chip.trim().to_owned()).filter(|it| !it.is_empty());
                // What the options name is in the chip that they were given for.
                let crate::machine::Setup { run, watch, keys, .. } = &mut self.setup;
                (run.set, run.preset, run.load, run.until, *watch, *keys) = Default::default();
                (self.waves, self.instance, self.replayed) = Default::default();
                self.compile();
            }
            Request::Look { tab } => {
                self.tab = tab;
                let files = || memories::images(self.files, &self.setup.file);
                return Ok((tab == Tab::Memories).then(|| Reply::Images { files: files() }));
            }
            Request::Source { at } => {
                let running =
                    self.running.iter().map(|it| &it.machine.design.compiler.session.sources);
                let mut all = [&self.sources].into_iter().chain(running);
                return Ok(all.find_map(|it| sources::excerpt(it, at.clone())));
            }
            Request::Load { memory, file, bytes } => self.load(memory, &file, bytes)?,
            Request::RunTests | Request::StopTests => {
                self.wants_tests = matches!(request, Request::RunTests);
                if self.wants_tests { self.suite.start() } else { self.suite.stop() }
            }
            Request::Replay { test } => {
                self.replayed =
                    test.filter(|&it| matches!(self.suite.failures.get(it), Some(Some(_))));
                self.compile();
            }
            request => return self.work(request),
        }
        Ok(None)
    }

    /// Those that need a circuit.
    fn work(&mut self, request: Request) -> Outcome<Option<Reply>> {
        let Some(running) = &mut self.running else { return Ok(None) };
        let (netlist, machine) = (running.machine.design.netlist.clone(), &mut running.machine);
        let pick =
            |segment| Picked::new(&netlist, tree::nearest(&netlist, &self.instance), segment);
        if let Request::Run { .. } | Request::Step | Request::Back | Request::Rewind = request {
            machine.metronome.is_running = matches!(request, Request::Run { running: true });
            (machine.stimulus.until, self.message, self.is_hurrying) = Default::default();
        }
        match request {
            Request::Speed { speed } => (self.setup.speed, self.is_hurrying) = (speed, false),
            Request::Step => machine.step(),
            Request::Back => machine.go_back_to(machine.live.tick().saturating_sub(1)),
            Request::Rewind => machine.go_back_to(0),
            Request::Until { condition } => {
                machine.run_until(&condition).map_err(|it| in_one_line(&it))?;
                (self.message, self.is_hurrying) =
                    (Some(format!("running until `{condition}`")), true);
            }
            Request::Set { port, bits } => {
                let segments = machine.switches.get(port).map_or(&[][..], |it| &it.segments);
                segments.iter().zip(bits).for_each(|(&segment, on)| machine.live.set(segment, on));
            }
            Request::Press { port, bit, is_down } => running.press(port, bit, is_down),
            Request::Key { key } => running.keys.push_back(key),
            Request::Branch { instance, from, filter } => {
                return Ok(Some(tree::branch(&netlist, instance, from, &filter)));
            }
            Request::Enter { instance } => (self.instance, running.diagram) = (instance, None),
            Request::Pick { segment } => {
                let segment = segment.filter(|&it| it < netlist.circuit().segment_count);
                running.picked = segment.map(Segment).map(pick);
            }
            Request::PickWire { wire, bit } => {
                let wires = running.diagram.as_ref().and_then(|it| it.wires.get(wire));
                running.picked = wires.and_then(|it| it.segments.get(bit)).copied().map(pick);
            }
            Request::PickLamp { display, bit } => {
                let lamp = machine.shown.get(display).and_then(|it| it.segments.get(bit));
                running.picked = lamp.copied().map(pick);
            }
            Request::AddWave { path } => {
                running.add_wave(&path)?;
                // At full speed, the next frame fills them.
                if !(self.is_flat_out && running.machine.metronome.is_running) {
                    running.machine.refill_waves();
                }
                self.note_waves();
            }
            Request::RemoveWave { path } => {
                machine.waves.retain(|it| it.0.name != path);
                self.note_waves();
            }
            Request::Words { memory, first } => self.words = (memory, first),
            _ => {}
        }
        Ok(None)
    }

    fn note_waves(&mut self) {
        let waves = self.running.iter().flat_map(|it| &it.machine.waves);
        if self.replayed.is_none() {
            self.waves = Some(waves.map(|it| it.0.name.clone()).collect());
        }
    }

    /// A browser does not tell where a file lies, which matters to its `#include`.
    fn place_of_brought(&self, file: &Path, bytes: &[u8]) -> PathBuf {
        let known = memories::images(self.files, &self.setup.file).into_iter().map(PathBuf::from);
        let mut namesakes = known.filter(|it| it.file_name() == file.file_name());
        namesakes
            .find(|it| self.files.host.read(it).is_ok_and(|own| own == bytes))
            .unwrap_or_else(|| self.setup.file.with_file_name(file.file_name().unwrap_or_default()))
    }

    /// Starts again from tick 0, with another image in a memory. If that has an error, the old one stays.
    fn load(&mut self, memory: usize, file: &str, bytes: Option<Vec<u8>>) -> Outcome {
        let running = self.running.as_ref().filter(|_| self.replayed.is_none());
        let memory = running.ok_or("Go back to the circuit first.")?.memories.get(memory);
        let memory = memory.ok_or("That memory is gone.")?.name.clone();
        let path = match &bytes {
            Some(bytes) => self.place_of_brought(Path::new(file), bytes),
            None => PathBuf::from(file),
        };
        self.files.put(&path, bytes);
        let before = self.setup.run.load.clone();
        self.setup.run.load.retain(|it| it[sides(it).0] != memory);
        self.setup
            .run
            .load
            .extend((!file.is_empty()).then(|| format!("{memory}={}", path.display())));
        if !self.compile() {
            self.setup.run.load = before;
        }
        Ok(())
    }
}
