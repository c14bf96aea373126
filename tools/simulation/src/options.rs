//! The options that say how a circuit is run, from their text to segments and ticks.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use relayc_compiler::{Reported, image, value, warning};
use relayc_runtime::{EngineKind, Place, Segment, Switches, Wire, lasting};

use crate::{Design, Input, Stimulus, held};

/// Each is as the option of its name takes it.
#[derive(Clone, Default)]
pub struct Options {
    pub ticks: Option<u64>,
    pub until: Option<String>,
    pub set: Vec<String>,
    pub preset: Vec<String>,
    pub load: Vec<String>,
    pub engine: EngineKind,
    pub max_wait: Option<u64>,
}

impl Options {
    /// An option with an error is left out, and its error is left with the design.
    pub fn resolve(&self, design: &mut Design) -> Stimulus {
        let (netlist, defaults) = (&*design.netlist.clone(), design.input_defaults());
        let sets = defaults.iter().chain(&self.set);
        let mut sets: Vec<_> = sets.flat_map(|text| self.read_set(design, text)).collect();
        sets.sort_by_key(|set| set.tick);
        warn_of_held_latches(design, &sets);
        let mut presets: Vec<_> = self.load.iter().flat_map(|it| read_load(design, it)).collect();
        presets.extend(self.preset.iter().flat_map(|text| read_preset(design, text)));
        let until = self.until.as_deref().and_then(|text| design.read_expr("--until", text).ok());
        let (mut switches, mut inputs) = (Switches::default(), Vec::new());
        for Set { tick, levels, .. } in &sets {
            inputs.extend(levels.iter().filter_map(|&(wire, source)| {
                Some(Input { tick: *tick, segment: switches.set(netlist, wire, source)?, source })
            }));
        }
        Stimulus {
            netlist: design.netlist.clone(),
            constants: design.constants.clone(),
            limits: design.compiler.session.limits,
            jittered: None,
            kind: self.engine,
            inputs,
            presets: netlist.circuit().with_armatures(&presets.concat()),
            last_set: sets.last().map_or(0, |set| set.tick),
            ticks: self.ticks,
            until,
            wait_limit: self.max_wait.unwrap_or(lasting::wait_limit(netlist.circuit())),
        }
    }

    fn read_set(&self, design: &mut Design, text: &str) -> Result<Set, Reported> {
        let (place, (target, rest)) = (design.argument("--set", text), sides(text));
        let at = text[rest.clone()].rfind('@').map_or(text.len(), |at| rest.start + at);
        let [target, value] = [target, rest.start..at].map(|part| design.expr(place(part)));
        let tick = (at < text.len()).then(|| design.expr(place(at + 1..text.len()))).transpose();
        let (target, value, tick) = (target?, value?, tick?);
        let (wires, levels) = design.probe(|probe| probe.setting(&target, &value))?;
        let tick = tick.map_or(Ok(0), |tick| design.probe(|probe| value::count(probe, &tick)))?;
        if let Some(ticks) = self.ticks.filter(|&ticks| tick >= ticks) {
            let late = warning!("late_set", "this `--set` comes after the last tick");
            let end = format!("the run ends with tick {}", ticks - 1);
            design.report(late.label(place(at..text.len()), end).help("raise `--ticks`"));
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
fn warn_of_held_latches(design: &mut Design, sets: &[Set]) {
    let netlist = design.netlist.clone();
    let is_latch = held::latches(&netlist);
    let last: HashMap<_, _> = sets.iter().flat_map(|set| set.levels.iter().copied()).collect();
    for Set { place, levels, .. } in sets.iter().filter(|set| set.tick == 0) {
        if levels.iter().any(|&(wire, on)| on && last[&wire] && is_latch(netlist.segment(wire))) {
            design.report(
                warning!("held_latch", "`--set` holds these relays on for the whole run")
                    .label(*place, "the circuit cannot clear a 1 that is set here")
                    .help("to give them a value to start with, write `--preset` for `--set`"),
            );
        }
    }
}

fn read_preset(design: &mut Design, text: &str) -> Result<Vec<(Segment, bool)>, Reported> {
    let (place, (target, value)) = (design.argument("--preset", text), sides(text));
    let [target, value] = [target, value].map(|part| design.expr(place(part)));
    let (target, value) = (design.register_behind(target?), value?);
    let (wires, levels) = design.probe(|probe| probe.assignment(&target, &value))?;
    let presets: Vec<_> =
        design.netlist.segments(&wires.bus).into_iter().zip(levels.bits()).collect();
    design.check_coils(&presets, target.place);
    let name = &text[sides(text).0];
    if let Some(warning) =
        relayc_compiler::lost_preset(design.netlist.circuit(), &presets, name, target.place)
    {
        design.report(warning);
    }
    Ok(presets)
}

fn read_load(design: &mut Design, text: &str) -> Result<Vec<(Segment, bool)>, Reported> {
    let (place, (target, file)) = (design.argument("--load", text), sides(text));
    let session = &mut design.compiler.session;
    let image = image::read(session, Path::new(&text[file.clone()]), place(file));
    let (image, target) = (session.reported(image), design.expr(place(target))?);
    let target = design.register_behind(target);
    let wires = design.select(&target)?;
    let ones = image?.ones_in(&wires.signal.shape, target.place).map_err(|it| design.report(it))?;
    let mut presets: Vec<_> = wires.segments.iter().map(|&segment| (segment, false)).collect();
    ones.into_iter().for_each(|bit| presets[bit as usize].1 = true);
    design.check_coils(&presets, target.place);
    Ok(presets)
}

/// Those of the first `=`. Without one, the second is empty.
pub fn sides(equation: &str) -> (Range<usize>, Range<usize>) {
    let at = equation.find('=').unwrap_or(equation.len());
    (0..at, equation.len().min(at + 1)..equation.len())
}
