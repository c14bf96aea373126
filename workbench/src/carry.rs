//! Carrying a run over from one drawing of a board to another: across an edit, and back again.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use itertools::Itertools;
use relayc_compiler::board::Drawing;
use relayc_runtime::{EngineKind, Name, Netlist, Segment, Wire};

use crate::WallClock;
use crate::geometry::Point;
use crate::live::Live;
use crate::sheet::Origin;

/// These bound the memory of earlier runs. Beyond them the oldest go, but never the latest.
const MOST_RUNS: usize = 1_000;
const MOST_PARTS: u64 = 1 << 21;

/// A coil, by the switch or the chip that it belongs to and its number there.
type CoilKey = (Point, u32);
/// A port and a bit of it.
type PortKey = (Name, usize);

/// The segments that hold a run's state, by names that outlast an edit.
pub struct Keys {
    coils: Vec<(CoilKey, Segment)>,
    ports: Vec<(PortKey, Segment)>,
}

/// All that one tick starts with.
#[derive(Default)]
pub struct State {
    tick: u64,
    coils: HashMap<CoilKey, bool>,
    set: HashSet<PortKey>,
}

impl Keys {
    pub fn new(drawing: &Drawing, netlist: &Netlist, origin: Origin) -> Self {
        let own = drawing.chip.contacts.iter().filter_map(|(contact, place)| {
            Some(((origin.point(drawing.board.position(*place)?), 0), contact.coil))
        });
        let outlines = drawing.board.outlines.iter().zip(&drawing.children);
        let chips = outlines.filter_map(|(outline, child)| Some((outline, (*child)?)));
        let inner = chips.flat_map(|(outline, child)| {
            let (corner, child) =
                (origin.point(outline.bounds.first), &drawing.chip.children[child]);
            let wires = 1..child.chip.size.wires;
            wires.map(move |wire| ((corner, wire), Wire(wire).shifted(child.offset.wires)))
        });
        let segments = own.chain(inner).map(|(key, wire)| (key, netlist.segment(wire)));
        let coils = segments.filter(|(_, it)| netlist.circuit().coils.binary_search(it).is_ok());
        let ports = drawing.chip.ports().flat_map(|(name, port)| {
            (0..).map(move |bit| (name, bit)).zip(netlist.segments(&port.wires))
        });
        Self { coils: coils.collect(), ports: ports.collect() }
    }

    /// Of the tick that `live` shows.
    pub fn state(&self, live: &Live) -> State {
        let coils = self.coils.iter().map(|&(key, coil)| (key, live.is_pulled_in(coil)));
        let set = self.ports.iter().filter(|it| live.is_set(it.1)).map(|it| it.0);
        State { tick: live.tick(), coils: coils.collect(), set: set.collect() }
    }

    /// A run that shows the tick of `state`. A coil that is new to it is as at power-on.
    pub fn resume(
        &self,
        state: &State,
        netlist: Arc<Netlist>,
        clock: &'static dyn WallClock,
    ) -> Live {
        let mut engine = EngineKind::Fast.start(netlist.circuit(), &netlist.inputs());
        let kept =
            self.coils.iter().filter_map(|(key, coil)| Some((*state.coils.get(key)?, *coil)));
        // Where two coils have become one, it is on if either was.
        kept.sorted_by_key(|it| it.0).for_each(|(is_on, coil)| engine.preset(coil, is_on));
        engine.jump(state.tick);
        let mut live = Live::new(netlist, engine, clock);
        for &(_, port) in self.ports.iter().filter(|it| state.set.contains(&it.0)) {
            live.set(port, true);
        }
        live.step();
        live
    }
}

/// The runs of the board as it was before edits, oldest first. Each stands at the tick with which
/// the next began, and can go back from there.
#[derive(Default)]
pub struct Past(VecDeque<(Keys, Live)>);

impl Past {
    pub fn keep(&mut self, keys: Keys, live: Live) {
        if !live.can_go_back() {
            return;
        }
        let parts = |live: &Live| live.netlist.top_chip().size.total();
        let mut total = self.0.iter().map(|it| parts(&it.1)).sum::<u64>() + parts(&live);
        while (total > MOST_PARTS || self.0.len() >= MOST_RUNS)
            && let Some((_, oldest)) = self.0.pop_front()
        {
            total -= parts(&oldest);
        }
        self.0.push_back((keys, live));
    }

    /// Whether it has the tick before this one.
    pub fn leads_to(&self, tick: u64) -> bool {
        self.0.back().is_some_and(|(_, live)| live.tick() == tick)
    }

    /// Gives the state of the tick before `tick`, and forgets what came after.
    pub fn take_before(&mut self, tick: u64) -> Option<State> {
        let (keys, mut live) = self.leads_to(tick).then(|| self.0.pop_back())??;
        live.go_back_to(tick - 1);
        let state = keys.state(&live);
        self.keep(keys, live);
        Some(state)
    }
}
