//! One compiled circuit while it is inspected, and the details that are worked out of it on demand.

use std::cell::OnceCell;
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

use relayc_runtime::Segment;
use relayc_simulation::Wires;
use relayc_verify::why::Tracer;

use super::diagram::Diagram;
use super::protocol::{Front, Lit, Why, Words};
use super::why::Picked;
use super::{WIDEST_VALUE, front, memories};
use crate::Outcome;
use crate::machine::{BUTTON_TICKS, Machine};

const MOST_WAVES: usize = 24;

pub struct Running {
    pub machine: Machine<'static>,
    pub front: Rc<Front>,
    pub memories: Vec<Wires>,
    pub diagram: Option<Diagram>,
    pub picked: Option<Picked>,
    tracer: OnceCell<Tracer>,
    /// The buttons that are down, each with the tick from which it is.
    held: HashMap<Segment, u64>,
    /// Those that wait for the one before to have had a tick, and the tick of that.
    pub keys: VecDeque<String>,
    keyed: Option<u64>,
}

/// What takes long to work out, and so may lag behind a quick run.
#[derive(Default)]
pub struct Details {
    pub lit: Option<Rc<Lit>>,
    pub why: Option<Rc<Why>>,
    pub words: Option<Rc<Words>>,
}

impl Running {
    pub fn new(mut machine: Machine<'static>, edition: u32, replays: Option<String>) -> Self {
        let memories = memories::find(&machine.design.netlist);
        let front = Rc::new(Front { edition, replays, ..front::front(&mut machine, &memories) });
        let (diagram, picked, tracer, held, keys, keyed) = Default::default();
        Self { machine, front, memories, diagram, picked, tracer, held, keys, keyed }
    }

    pub fn press(&mut self, port: usize, bit: usize, is_down: bool) {
        let Self { machine, held, .. } = self;
        let Some(&segment) = machine.switches.get(port).and_then(|it| it.segments.get(bit)) else {
            return;
        };
        let now = machine.live.engine.ticks();
        match (machine.buttons.contains(&segment), is_down) {
            (true, true) => {
                held.insert(segment, now);
                machine.press(segment, u64::MAX);
            }
            (true, false) => {
                let Some(since) = held.remove(&segment) else { return };
                machine.press(segment, BUTTON_TICKS.saturating_sub(now.saturating_sub(since)));
            }
            (false, true) => machine.live.set(segment, !machine.live.is_set(segment)),
            (false, false) => {}
        }
    }

    /// A key that went down and up between two frames is still seen.
    pub fn take_key(&mut self) -> bool {
        let (now, is_running) =
            (self.machine.live.engine.ticks(), self.machine.metronome.is_running);
        let key = self.keys.pop_front_if(|_| self.keyed != Some(now) || !is_running);
        key.inspect(|key| self.machine.hold_key(key)).inspect(|_| self.keyed = Some(now)).is_some()
    }

    pub fn add_wave(&mut self, path: &str) -> Outcome {
        let Machine { design, waves, .. } = &mut self.machine;
        let wires = design.attempt(|design| design.read_wires("--watch", path.trim()));
        let wires = wires.map_err(|mut it| {
            it.diagnostics.take().pop().map_or(String::new(), |it| super::in_one_line(&it))
        })?;
        if wires.width() > WIDEST_VALUE {
            return Err(format!("A wave may have {WIDEST_VALUE} bits. Take a part of `{path}`."));
        }
        waves.retain(|it| it.0.name != wires.name);
        if waves.len() == MOST_WAVES {
            return Err(format!("There is room for {MOST_WAVES} waves. Remove one first."));
        }
        waves.push((wires, VecDeque::new()));
        Ok(())
    }

    pub fn lit(&mut self) -> Option<Lit> {
        Some(self.diagram.as_ref()?.lit(&mut self.machine.live))
    }

    pub fn why(&mut self) -> Option<Why> {
        let Self { machine, picked: Some(picked), tracer, .. } = self else { return None };
        let tracer = tracer.get_or_init(|| {
            let set = machine.stimulus.inputs.iter().map(|input| input.segment);
            Tracer::of(&machine.design.netlist, &Vec::from_iter(set))
        });
        Some(picked.why(machine, tracer))
    }
}
