//! The sheet as it was last compiled, running.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;
use relayc_compiler::Severity;
use relayc_compiler::board::{Bounds, Drawing, Position, Side, Word};
use relayc_runtime::{EngineKind, Name, Netlist, Segment, Wire};
use relayc_verify::why::Tracer;

use crate::Outcome;
use crate::board_file::BoardFile;
use crate::geometry::{Area, Point};
use crate::live::Live;
use crate::protocol::{Problem, Shape};
use crate::sheet::{Origin, Sheet};

pub struct Circuit {
    pub text: Arc<str>,
    pub origin: Origin,
    pub bounds: Option<Area>,
    pub drawing: Drawing,
    pub live: Live,
    pub problems: Vec<Problem>,
    /// Those of the chunks that have been in view.
    pub shapes: HashMap<Point, Rc<Shape>>,
    pub tracer: OnceCell<Tracer>,
}

/// A coil, by the switch or the chip that it belongs to and its number there.
type CoilKey = (Point, u32);

impl Circuit {
    /// A part with an error is left out. The rest goes on from where it was in `before`.
    pub fn compile(sheet: &Sheet, file: &BoardFile, before: Option<&Self>) -> Outcome<Self> {
        let (text, origin) = sheet.text();
        let (mut compiler, text) =
            (relayc_exchange::compiler(file.host.files()), Arc::<str>::from(text));
        let drawing = compiler.drawing(&file.path, text.clone());
        let faults = || compiler.session.diagnostics.iter();
        let drawing =
            drawing.map_err(|_| faults().last().map_or(String::new(), |it| it.message.clone()))?;
        let problems = faults().map(|fault| Problem {
            at: fault.place().and_then(|place| Some(origin.point(drawing.board.position(place)?))),
            message: fault.message.clone(),
            help: fault.help.clone(),
            error: fault.severity == Severity::Error,
        });
        let problems = problems.sorted_by_key(|problem| !problem.error).collect();

        let netlist = Netlist::flatten(drawing.chip.clone(), compiler.session.sources.names());
        let mut engine = EngineKind::Fast.start(netlist.circuit(), &netlist.inputs());
        if let Some(before) = before {
            let old = coils(&before.drawing, &before.live.netlist, before.origin);
            let held: HashMap<_, _> =
                old.map(|(key, coil)| (key, before.live.is_pulled_in(coil))).collect();
            let new = coils(&drawing, &netlist, origin);
            let kept = new.filter_map(|(key, coil)| Some((*held.get(&key)?, coil)));
            // Where two coils have become one, it is on if either was.
            kept.sorted_by_key(|it| it.0).for_each(|(is_on, coil)| engine.preset(coil, is_on));
            engine.jump(before.live.tick());
        }
        let (live, bounds) = (Live::new(netlist.into(), engine, file.host), sheet.bounds());
        let (shapes, tracer) = Default::default();
        let mut circuit = Self { text, origin, bounds, drawing, live, problems, shapes, tracer };
        if let Some(before) = before {
            for (name, segments) in before.ports() {
                for (old, new) in segments.into_iter().zip(circuit.port(&name)) {
                    if before.live.is_set(old) {
                        circuit.live.set(new, true);
                    }
                }
            }
        }
        circuit.live.step();
        Ok(circuit)
    }

    pub fn ports(&self) -> Vec<(Name, Vec<Segment>)> {
        let ports = self.drawing.chip.ports();
        ports.map(|(name, port)| (name, self.live.netlist.segments(&port.wires))).collect()
    }

    /// Empty if there is none of this name.
    pub fn port(&self, name: &str) -> Vec<Segment> {
        let port = self.drawing.chip.signal(name.into());
        port.map_or(Vec::new(), |port| self.live.netlist.segments(&port.wires))
    }

    pub fn segment(&self, at: Position, side: Side) -> Option<Segment> {
        self.drawing.wire(at, side).map(|wire| self.live.netlist.segment(wire))
    }

    pub fn word_at(&self, at: Point) -> Option<&Word> {
        self.drawing.board.word_at(self.origin.position(at)?)
    }

    pub fn area(&self, Bounds { first, last }: Bounds) -> Area {
        Area::at(self.origin.point(first)).with(Area::at(self.origin.point(last)))
    }
}

fn coils<'a>(
    drawing: &'a Drawing,
    netlist: &'a Netlist,
    origin: Origin,
) -> impl Iterator<Item = (CoilKey, Segment)> {
    let own = drawing.chip.contacts.iter().filter_map(move |(contact, place)| {
        Some(((origin.point(drawing.board.position(*place)?), 0), contact.coil))
    });
    let outlines = drawing.board.outlines.iter().zip(&drawing.children);
    let chips = outlines.filter_map(|(outline, child)| Some((outline, (*child)?)));
    let inner = chips.flat_map(move |(outline, child)| {
        let (corner, child) = (origin.point(outline.bounds.first), &drawing.chip.children[child]);
        let wires = 1..child.chip.size.wires;
        wires.map(move |wire| ((corner, wire), Wire(wire).shifted(child.offset.wires)))
    });
    let segments = own.chain(inner).map(|(key, wire)| (key, netlist.segment(wire)));
    segments.filter(|(_, segment)| netlist.circuit().coils.binary_search(segment).is_ok())
}
