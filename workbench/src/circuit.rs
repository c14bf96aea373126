//! The sheet as it was last compiled, running.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use relayc_compiler::board::{Bounds, Drawing, Position, Side, Word, WordKind};
use relayc_runtime::{Name, Netlist, Segment};
use relayc_verify::why::Tracer;

use crate::board_file::BoardFile;
use crate::carry::{Keys, Past};
use crate::geometry::{Area, Point};
use crate::live::Live;
use crate::problems::Problems;
use crate::protocol::Shape;
use crate::sheet::{Origin, Sheet};
use crate::{Outcome, WallClock};

pub struct Circuit {
    pub text: Arc<str>,
    pub origin: Origin,
    pub bounds: Option<Area>,
    pub drawing: Drawing,
    pub live: Live,
    pub problems: Problems,
    /// Those of the chunks that have been in view.
    pub shapes: HashMap<Point, Rc<Shape>>,
    pub tracer: OnceCell<Tracer>,
    keys: Keys,
    past: Past,
}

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
        let problems = Problems::find(&drawing, &compiler.session, file, origin);

        let netlist = Netlist::flatten(drawing.chip.clone(), compiler.session.sources.names());
        let keys = Keys::new(&drawing, &netlist, origin);
        let state = before.map(|it| it.keys.state(&it.live)).unwrap_or_default();
        let (live, bounds) = (keys.resume(&state, netlist.into(), file.host), sheet.bounds());
        let (shapes, tracer, past) = Default::default();
        Ok(Self { text, origin, bounds, drawing, live, problems, shapes, tracer, keys, past })
    }

    /// Takes up an edit, and keeps the ticks before it.
    pub fn recompile(&mut self, sheet: &Sheet, file: &BoardFile) -> Outcome {
        let edited = Self::compile(sheet, file, Some(self))?;
        let Self { keys, live, past, .. } = std::mem::replace(self, edited);
        self.past = past;
        self.past.keep(keys, live);
        Ok(())
    }

    pub fn can_step_back(&self) -> bool {
        self.live.can_go_back() || self.past.leads_to(self.live.tick())
    }

    /// A tick from before an edit is shown with the relays and labels as they were then.
    pub fn step_back(&mut self, clock: &'static dyn WallClock) {
        if self.live.can_go_back() {
            self.live.go_back_to(self.live.tick() - 1);
        } else if let Some(state) = self.past.take_before(self.live.tick()) {
            self.live = self.keys.resume(&state, self.live.netlist.clone(), clock);
        }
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

    /// The port and bit of the label at `at`, unless that is a clock or the supply.
    pub fn port_at(&self, at: Point) -> Option<(String, u32)> {
        let label = self.word_at(at).filter(|word| word.kind == WordKind::Label)?;
        let name = self.drawing.board.text(label.place).split('[').next()?;
        self.drawing.chip.signal(name.into()).filter(|it| it.kind.is_port())?;
        let segment = self.segment(label.position, Side::East)?;
        Some((name.to_owned(), self.port(name).iter().position(|&it| it == segment)? as u32))
    }

    pub fn segment(&self, at: Position, side: Side) -> Option<Segment> {
        self.drawing.wire(at, side).map(|wire| self.live.netlist.segment(wire))
    }

    pub fn word_at(&self, at: Point) -> Option<&Word> {
        self.drawing.board.word_at(self.origin.position(at)?)
    }

    pub fn word_area(&self, word: &Word) -> Area {
        self.area(Bounds { first: word.position, last: word.last() })
    }

    pub fn area(&self, Bounds { first, last }: Bounds) -> Area {
        Area::at(self.origin.point(first)).with(Area::at(self.origin.point(last)))
    }
}
