//! The options that say how a circuit is run, shared by every command that needs a tick.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use relayc_compiler::{Reported, image, value, warning};
use relayc_runtime::{EngineKind, Place, Segment, Switches, Wire, lasting};

use super::{Script, Simulation, held};
use crate::failure::Outcome;
use crate::options::count;
use crate::{Circuit, console};

#[derive(clap::Args)]
pub struct RunOptions {
    /// Run ticks 0 to N-1 [default: until the circuit settles or repeats]
    #[arg(long, value_name = "N", value_parser = positive)]
    pub ticks: Option<u64>,
    /// Stop after the first tick in which this holds, such as 'halted == 1'
    #[arg(long, value_name = "CONDITION")]
    pub until: Option<String>,
    /// Make the 1 bits of VALUE sources, from tick 0 or from TICK on
    #[arg(long, value_name = "PATH=VALUE[@TICK]", value_parser = equation)]
    pub set: Vec<String>,
    /// Give relays the value that they had before tick 0, which the circuit may change
    #[arg(long, value_name = "PATH=VALUE", value_parser = equation)]
    pub preset: Vec<String>,
    /// Preset an array from a memory image
    #[arg(long, value_name = "PATH=FILE", value_parser = equation)]
    pub load: Vec<String>,
    #[command(flatten)]
    pub engine: EngineOptions,
}

#[derive(Clone, Copy, clap::Args)]
pub struct EngineOptions {
    /// Both give the same result
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    engine: EngineName,
    /// The most ticks to wait for a circuit to settle or repeat [default: by its size]
    #[arg(long, value_name = "N", help_heading = "Limits", value_parser = positive)]
    pub max_wait: Option<u64>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum EngineName {
    #[default]
    Fast,
    Reference,
}

impl EngineOptions {
    pub fn kind(self) -> EngineKind {
        match self.engine {
            EngineName::Fast => EngineKind::Fast,
            EngineName::Reference => EngineKind::Reference,
        }
    }
}

/// From `tick` on, `segment` is a source, or is not.
#[derive(Clone, Copy)]
pub struct Input {
    pub tick: u64,
    pub segment: Segment,
    pub source: bool,
}

impl RunOptions {
    /// Shows the errors of these options, and of any that `circuit` has read before.
    pub fn read<'f>(&self, circuit: Circuit<'f>) -> Outcome<Simulation<'f>> {
        let mut simulation = self.resolve(circuit);
        console::report(&mut simulation.circuit.compiler.session).map(|()| simulation)
    }

    /// An option with an error is left out, and its error is left with the circuit.
    pub fn resolve<'f>(&self, mut circuit: Circuit<'f>) -> Simulation<'f> {
        let (netlist, defaults) = (&*circuit.netlist.clone(), circuit.input_defaults());
        let sets = defaults.iter().chain(&self.set);
        let mut sets: Vec<_> = sets.flat_map(|text| self.read_set(&mut circuit, text)).collect();
        sets.sort_by_key(|set| set.tick);
        warn_of_held_latches(&mut circuit, &sets);
        let mut presets: Vec<_> =
            self.load.iter().flat_map(|it| read_load(&mut circuit, it)).collect();
        presets.extend(self.preset.iter().flat_map(|text| read_preset(&mut circuit, text)));
        let until = self.until.as_deref().and_then(|text| circuit.read_expr("--until", text).ok());
        let (mut switches, mut inputs) = (Switches::default(), Vec::new());
        for Set { tick, levels, .. } in &sets {
            inputs.extend(levels.iter().filter_map(|&(wire, source)| {
                Some(Input { tick: *tick, segment: switches.set(netlist, wire, source)?, source })
            }));
        }
        let script = Script {
            netlist: circuit.netlist.clone(),
            constants: circuit.constants.clone(),
            limits: circuit.compiler.session.limits,
            jittered: None,
            kind: self.engine.kind(),
            inputs,
            presets: netlist.circuit().with_armatures(&presets.concat()),
            last_set: sets.last().map_or(0, |set| set.tick),
            ticks: self.ticks,
            until,
            wait_limit: self.engine.max_wait.unwrap_or(lasting::wait_limit(netlist.circuit())),
        };
        Simulation { circuit, script }
    }

    fn read_set(&self, circuit: &mut Circuit, text: &str) -> Result<Set, Reported> {
        let (place, (target, rest)) = (circuit.argument("--set", text), sides(text));
        let at = text[rest.clone()].rfind('@').map_or(text.len(), |at| rest.start + at);
        let [target, value] = [target, rest.start..at].map(|part| circuit.expr(place(part)));
        let tick = (at < text.len()).then(|| circuit.expr(place(at + 1..text.len()))).transpose();
        let (target, value, tick) = (target?, value?, tick?);
        let (wires, levels) = circuit.probe(|probe| probe.setting(&target, &value))?;
        let tick = tick.map_or(Ok(0), |tick| circuit.probe(|probe| value::count(probe, &tick)))?;
        if let Some(ticks) = self.ticks.filter(|&ticks| tick >= ticks) {
            let late = warning!("late_set", "this `--set` comes after the last tick");
            let end = format!("the run ends with tick {}", ticks - 1);
            circuit.report(late.label(place(at..text.len()), end).help("raise `--ticks`"));
        }
        Ok(Set { tick, place: target.place, levels: wires.bus.iter().zip(levels.bits()).collect() })
    }
}

struct Set {
    tick: u64,
    place: Place,
    levels: Vec<(Wire, bool)>,
}

/// A latch that is set from the start, and never let go, was most likely meant to be preset.
fn warn_of_held_latches(circuit: &mut Circuit, sets: &[Set]) {
    let netlist = circuit.netlist.clone();
    let is_latch = held::latches(&netlist);
    let last: HashMap<_, _> = sets.iter().flat_map(|set| set.levels.iter().copied()).collect();
    for Set { place, levels, .. } in sets.iter().filter(|set| set.tick == 0) {
        if levels.iter().any(|&(wire, on)| on && last[&wire] && is_latch(netlist.segment(wire))) {
            circuit.report(
                warning!("held_latch", "`--set` holds these relays on for the whole run")
                    .label(*place, "the circuit cannot clear a 1 that is set here")
                    .help("to give them a value to start with, write `--preset` for `--set`"),
            );
        }
    }
}

fn read_preset(circuit: &mut Circuit, text: &str) -> Result<Vec<(Segment, bool)>, Reported> {
    let (place, (target, value)) = (circuit.argument("--preset", text), sides(text));
    let [target, value] = [target, value].map(|part| circuit.expr(place(part)));
    let (target, value) = (circuit.register_behind(target?), value?);
    let (wires, levels) = circuit.probe(|probe| probe.assignment(&target, &value))?;
    let presets: Vec<_> =
        circuit.netlist.segments(&wires.bus).into_iter().zip(levels.bits()).collect();
    circuit.check_coils(&presets, target.place);
    let name = &text[sides(text).0];
    if let Some(warning) =
        relayc_compiler::erased_preset(circuit.netlist.circuit(), &presets, name, target.place)
    {
        circuit.report(warning);
    }
    Ok(presets)
}

fn read_load(circuit: &mut Circuit, text: &str) -> Result<Vec<(Segment, bool)>, Reported> {
    let (place, (target, file)) = (circuit.argument("--load", text), sides(text));
    let session = &mut circuit.compiler.session;
    let image = image::read(session, Path::new(&text[file.clone()]), place(file));
    let (image, target) = (session.reported(image), circuit.expr(place(target))?);
    let target = circuit.register_behind(target);
    let wires = circuit.select(&target)?;
    let ones =
        image?.ones_in(&wires.signal.shape, target.place).map_err(|it| circuit.report(it))?;
    let mut presets: Vec<_> = wires.segments.iter().map(|&segment| (segment, false)).collect();
    ones.into_iter().for_each(|bit| presets[bit as usize].1 = true);
    circuit.check_coils(&presets, target.place);
    Ok(presets)
}

/// Checks that an argument has a `=`, at which [`sides`] parts it.
pub fn equation(text: &str) -> Result<String, &'static str> {
    text.contains('=').then(|| text.to_owned()).ok_or("it needs a `=`, with no space around it")
}

pub fn sides(equation: &str) -> (Range<usize>, Range<usize>) {
    let at = equation.find('=').expect("the option's parser has checked this");
    (0..at, at + 1..equation.len())
}

fn positive(text: &str) -> Result<u64, String> {
    match count(text) {
        Ok(0) => Err("it must be at least 1".to_owned()),
        number => number.map_err(|error| format!("{error}; write a whole number, such as 100_000")),
    }
}
