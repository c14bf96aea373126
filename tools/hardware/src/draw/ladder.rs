//! A chip as a ladder diagram: the supply on the left, coils and lamps on the right.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use itertools::Itertools;
use relayc_compiler::value::Integer;
use relayc_compiler::{Diagnostic, Fault};
use relayc_runtime::{Child, Drive, Netlist, Segment, SignalKind, indexed_name};
use relayc_verify::{Names, Paths};

use super::Lighting;
use super::canvas::{
    BREAKER, BRIGHT, CLOSER, Canvas, MUTED, PLATE, Point, Target, text_width, wire_colour,
};
use super::coil::{MARK, Mark};
use super::rungs::{Form, Part, Run, rungs};

/// Beyond this nobody could read the picture.
const MOST_PARTS: usize = 2_000;

const ROW: f32 = 44.0;
const PORT_ROW: f32 = 24.0;
const LEAD: f32 = 14.0;

pub struct Ladder {
    netlist: Arc<Netlist>,
    names: Paths,
    /// Each with the load at which it ends.
    rungs: Vec<(Run, Option<Load>)>,
    /// Those at which no rung ends.
    other_loads: Vec<Load>,
    /// Those that stand within a rung.
    placed: BTreeMap<Segment, Vec<Load>>,
}

/// A coil or a lamp.
struct Load {
    segment: Segment,
    name: String,
    is_lamp: bool,
    marks: Vec<Mark>,
}

impl Ladder {
    /// Of the top chip, with the chips inside it as boxes.
    pub fn new(netlist: &Arc<Netlist>) -> Result<Self, Fault> {
        let (chip, circuit) = (netlist.top_chip(), netlist.circuit());
        let of_kind = |kind| {
            let signals = chip.signals().filter(move |(.., signal)| signal.kind == kind);
            let wires = signals.flat_map(|(.., signal)| signal.wires.iter());
            let is_quick =
                |&wire: &_| netlist.mover(wire).is_none_or(|it| circuit.mechanism_of(it).is_none());
            wires.filter(is_quick).map(|wire| netlist.segment(wire))
        };
        let loads = Vec::from_iter(of_kind(SignalKind::Lamp).chain(of_kind(SignalKind::Relay)));
        let declared = chip
            .actuators
            .iter()
            .filter(|it| matches!(it.drive, Drive::Timed { .. } | Drive::Latching { .. }));
        let count = chip.contacts.len() + chip.diodes.len() + chip.children.len() + loads.len();
        let count =
            count + chip.loads.len() + declared.map(|it| it.wires.width() as usize).sum::<usize>();
        if count > MOST_PARTS {
            let message =
                format!("`{}` has {count} parts, and a ladder may show {MOST_PARTS}", chip.name);
            return Err(Diagnostic::error("ladder_limit", message)
                .help("draw a smaller chip, with `--top`"));
        }
        let parts = (0..chip.contacts.len()).map(Part::Contact);
        let parts = parts.chain((0..chip.diodes.len()).map(Part::Diode));
        let parts = Vec::from_iter(parts.chain((0..chip.loads.len()).map(Part::Load)));
        let own_placed = circuit.loads()[..chip.loads.len()].iter().filter_map(|it| it.on);
        let ends = parts.iter().flat_map(|part| part.ends(circuit));
        let coils = circuit.contacts[..chip.contacts.len()].iter().map(|it| it.coil);
        let pins = chip.children.iter().flat_map(|child| pins(netlist, child));
        let pins =
            pins.flat_map(|(_, bits)| [bits.first().copied(), bits.last().copied()]).flatten();
        let driven = mechanism_coils(netlist);
        let named =
            ends.chain(coils.clone()).chain(pins).chain(loads.clone()).chain(own_placed.clone());
        let mut names = Names::new(netlist, named.chain(driven.iter().map(|it| it.segment)));
        for armature in coils.filter(|&it| circuit.mechanism_of(it).is_some()) {
            let relay = names.path(armature).and_then(|it| it.strip_suffix(".armature"));
            relay.map(str::to_owned).into_iter().for_each(|it| names.rename(armature, it));
        }
        let is_coil = |segment| circuit.coils.binary_search(&segment).is_ok();
        let drives: BTreeSet<_> = driven.iter().map(|it| it.segment).collect();
        let rungs = rungs(circuit, &parts, |it| {
            names.path(it).is_some()
                || is_coil(it)
                || drives.contains(&it)
                || Some(it) == circuit.ground()
        });

        let moving = circuit.contacts.iter().map(|it| it.coil).filter(|it| drives.contains(it));
        let moving: BTreeSet<_> = moving.collect();
        let is_quick_coil =
            |it: &Segment| is_coil(*it) && (!drives.contains(it) || moving.contains(it));
        let quick: BTreeSet<_> = rungs
            .iter()
            .map(|it| it.to)
            .chain(own_placed)
            .filter(is_quick_coil)
            .chain(loads)
            .collect();
        let lamps: BTreeSet<_> = of_kind(SignalKind::Lamp).collect();
        let quick = quick.into_iter().map(|segment| {
            let (name, is_lamp) = (names.name(segment).into_owned(), lamps.contains(&segment));
            Load { segment, name, is_lamp, marks: Vec::new() }
        });
        let mut loads = BTreeMap::<_, VecDeque<_>>::new();
        driven
            .into_iter()
            .chain(quick)
            .for_each(|it| loads.entry(it.segment).or_default().push_back(it));
        // One that an inner chip places is within that chip's box.
        let placed = circuit.loads().iter().filter_map(|it| it.on);
        let placed = placed.filter_map(|on| Some((on, loads.remove(&on)?.into()))).collect();
        let mut fed = BTreeSet::new();
        let mut first_load = |end| loads.get_mut(&end).filter(|_| fed.insert(end))?.pop_front();
        let rungs =
            rungs.into_iter().map(|rung| (first_load(rung.to), rung)).map(|it| (it.1, it.0));
        let rungs = rungs.collect();
        Ok(Self {
            netlist: netlist.clone(),
            names: names.into_paths(),
            rungs,
            placed,
            other_loads: loads.into_values().flatten().collect(),
        })
    }

    pub fn picture(&self, lighting: &Lighting) -> Canvas {
        let mut painter = Painter { ladder: self, lighting, canvas: Canvas::default() };
        let chip = self.netlist.top_chip();
        painter.canvas.text(Point(0.0, 0.0), "start", &chip.name, BRIGHT);
        let widths = (self.rungs.iter()).map(|(it, load)| {
            self.start(it.from) + self.size(it).0 + self.end(it.to, load.as_ref())
        });
        let loads = self.other_loads.iter().map(|it| self.start(it.segment) + room(&it.name));
        let mut width = widths.chain(loads).fold(text_width(&chip.name), f32::max) + 2.0 * LEAD;
        let mut y = ROW;
        for (rung, load) in &self.rungs {
            y += load.as_ref().map_or(0.0, Load::headroom).max(self.headroom(rung));
            let start = painter.source(rung.from, y);
            painter.run(rung, start, self.size(rung).0);
            painter.end(rung.to, load.as_ref(), start + Point(self.size(rung).0, 0.0), width);
            y += self.size(rung).1;
        }
        for load in &self.other_loads {
            y += load.headroom();
            let start = painter.source(load.segment, y);
            painter.end(load.segment, Some(load), start, width);
            y += ROW;
        }
        if y > ROW {
            for (x, powered) in [(0.0, true), (width, false)] {
                painter.canvas.wire(Point(x, ROW / 2.0), Point(x, y - ROW / 2.0), powered);
            }
        }
        for index in 0..chip.children.len() {
            let size = painter.chip(index, y);
            (width, y) = (width.max(size.0), y + size.1 + PORT_ROW);
        }
        painter.canvas.finish(Point(width, y - ROW / 2.0), lighting.tick)
    }

    fn room(&self, segment: Segment) -> f32 {
        room(&self.names.name(segment))
    }

    /// The room at the right end of a rung.
    fn end(&self, segment: Segment, load: Option<&Load>) -> f32 {
        load.map_or_else(|| self.room(segment), |load| room(&load.name))
    }

    /// Where the first part of a rung from `segment` may stand.
    fn start(&self, segment: Segment) -> f32 {
        if segment == Segment::POWER { LEAD } else { LEAD + self.room(segment) }
    }

    fn size(&self, run: &Run) -> Point {
        match &run.form {
            Form::Part(part) => Point(self.width(*part), ROW),
            Form::Series(steps) => (steps.iter().map(|step| self.size(step)))
                .fold(Point(0.0, 0.0), |all, it| Point(all.0 + it.0, all.1.max(it.1))),
            Form::Parallel(branches) => {
                (branches.iter().map(|branch| self.size(branch)))
                    .fold(Point(0.0, 0.0), |all, it| Point(all.0.max(it.0 + LEAD), all.1 + it.1))
                    + Point(0.0, branches[1..].iter().map(|it| self.headroom(it)).sum())
            }
        }
    }

    fn width(&self, part: Part) -> f32 {
        match part {
            Part::Contact(index) => self.room(self.netlist.circuit().contacts[index].coil),
            Part::Diode(_) => 3.0 * LEAD,
            Part::Load(index) => room(&self.caption(index)) + LEAD,
        }
    }

    /// The coils and lamps that a flat load stands for.
    fn placed(&self, index: usize) -> &[Load] {
        let on = self.netlist.circuit().loads()[index].on;
        on.and_then(|on| self.placed.get(&on)).map_or(&[], Vec::as_slice)
    }

    /// A resistor has none.
    fn caption(&self, index: usize) -> String {
        match (self.placed(index), self.netlist.circuit().loads()[index].on) {
            ([], Some(on)) => self.names.name(on).into_owned(),
            (loads, _) => loads.iter().map(|it| &it.name).unique().join(", "),
        }
    }

    /// What the marks of placed coils take above the first row of a run.
    fn headroom(&self, run: &Run) -> f32 {
        match &run.form {
            Form::Part(Part::Load(index)) => {
                self.placed(*index).first().map_or(0.0, Load::headroom)
            }
            Form::Part(_) => 0.0,
            Form::Series(steps) => steps.iter().map(|it| self.headroom(it)).fold(0.0, f32::max),
            Form::Parallel(branches) => self.headroom(&branches[0]),
        }
    }
}

impl Load {
    fn headroom(&self) -> f32 {
        self.marks.len() as f32 * MARK
    }
}

fn room(name: &str) -> f32 {
    text_width(name).max(LEAD) + 2.0 * LEAD
}

/// Those of the top chip's timed and latching relays.
fn mechanism_coils(netlist: &Netlist) -> Vec<Load> {
    let mut loads = Vec::new();
    for relays in &netlist.top_chip().actuators {
        let (coils, marks) = match &relays.drive {
            &Drive::Timed { times, .. } => (vec![(&relays.wires, "")], Mark::of(times)),
            Drive::Latching { set, reset } => {
                (vec![(set, " (set)"), (reset, " (reset)")], vec![Mark::Latching])
            }
            _ => continue,
        };
        for (bit, name) in (0..).zip(netlist.wire_paths(&Vec::from_iter(relays.wires.iter()))) {
            loads.extend(coils.iter().map(|(wires, which)| Load {
                segment: netlist.segment(wires.at(bit)),
                name: name.clone().unwrap_or_default() + which,
                is_lamp: false,
                marks: marks.clone(),
            }));
        }
    }
    loads
}

fn pins(netlist: &Netlist, child: &Child) -> Vec<(String, Vec<Segment>)> {
    let bits =
        |port: &relayc_runtime::Signal| netlist.segments(&port.wires.shifted(child.offset.wires));
    child.chip.ports().map(|(name, port)| (name.to_string(), bits(port))).collect()
}

struct Painter<'a> {
    ladder: &'a Ladder,
    lighting: &'a Lighting<'a>,
    canvas: Canvas,
}

impl Painter<'_> {
    fn wire(&mut self, segment: Segment, from: Point, to: Point) {
        self.canvas.wire(from, to, self.lighting.is_powered(segment));
        self.canvas.spot([from, to], 6.0, Target::Segment(segment));
    }

    /// The spot of a name or a part that is so wide.
    fn mark(&mut self, segment: Segment, centre: Point, width: f32) {
        let ends = [-1.0, 1.0].map(|side| centre + Point(side * (width / 2.0 - 10.0), 0.0));
        self.canvas.spot(ends, 10.0, Target::Segment(segment));
    }

    fn tag(&mut self, segment: Segment, centre: Point) {
        let (name, width) = (self.ladder.names.name(segment), self.ladder.room(segment) - LEAD);
        self.canvas.tag(centre, width, &name, self.lighting.is_powered(segment));
        self.mark(segment, centre, width);
    }

    /// Draws the left end of a rung, and gives where it stops.
    fn source(&mut self, segment: Segment, y: f32) -> Point {
        let end = Point(self.ladder.start(segment), y);
        if segment == Segment::POWER {
            self.wire(segment, Point(0.0, y), end);
        } else {
            let centre = Point(LEAD + self.ladder.room(segment) / 2.0, y);
            self.wire(segment, centre, end);
            self.tag(segment, centre);
        }
        end
    }

    /// The right end of a rung: a coil or a lamp, or else the wire's name.
    fn end(&mut self, segment: Segment, load: Option<&Load>, from: Point, width: f32) {
        if Some(segment) == self.ladder.netlist.circuit().ground() {
            return self.canvas.wire(from, Point(width, from.1), false);
        }
        let centre = Point(width - LEAD - self.ladder.end(segment, load) / 2.0, from.1);
        let powered = self.lighting.is_powered(segment);
        self.wire(segment, from, centre);
        let Some(load) = load else { return self.tag(segment, centre) };
        self.canvas.wire(centre, Point(width, from.1), false);
        self.load(centre, Some(load), &load.name, powered);
        self.mark(segment, centre, 28.0);
    }

    /// With no `load`, it is a plain coil.
    fn load(&mut self, centre: Point, load: Option<&Load>, name: &str, powered: bool) {
        if load.is_some_and(|it| it.is_lamp) {
            self.canvas.lamp(centre, powered);
        } else {
            let (corner, colour) = (centre + Point(-12.0, -7.0), wire_colour(powered));
            self.canvas.frame(corner, Point(24.0, 14.0), 2.0, colour);
            self.canvas.stroke(centre + Point(-4.0, 5.0), centre + Point(4.0, -5.0), colour);
            self.canvas.parts.extend(Mark::stack(
                load.map_or(&[], |it| &it.marks),
                corner,
                24.0,
                colour,
            ));
        }
        self.canvas.text(
            centre + Point(0.0, -19.0 - load.map_or(0.0, Load::headroom)),
            "middle",
            name,
            BRIGHT,
        );
    }

    fn run(&mut self, run: &Run, start: Point, width: f32) {
        let right = |distance| start + Point(distance, 0.0);
        let own = self.ladder.size(run).0;
        self.wire(run.to, right(own), right(width));
        match &run.form {
            Form::Part(part) => self.part(run, *part, start, own),
            Form::Series(steps) => {
                let mut x = 0.0;
                for step in steps {
                    let width = self.ladder.size(step).0;
                    self.run(step, right(x), width);
                    x += width;
                }
            }
            Form::Parallel(branches) => {
                let (left, far) = (right(LEAD / 2.0), right(own - LEAD / 2.0));
                self.wire(run.from, start, left);
                self.wire(run.to, far, right(own));
                let mut down = Point(0.0, 0.0);
                for (index, branch) in branches.iter().enumerate() {
                    down.1 += if index > 0 { self.ladder.headroom(branch) } else { 0.0 };
                    self.wire(run.from, left, left + down);
                    self.wire(run.to, far, far + down);
                    self.run(branch, left + down, own - LEAD);
                    down.1 += self.ladder.size(branch).1;
                }
            }
        }
    }

    fn part(&mut self, run: &Run, part: Part, start: Point, width: f32) {
        let circuit = self.ladder.netlist.circuit();
        let at = |x, y| start + Point(width / 2.0 + x, y);
        let body = if let Part::Load(_) = part { 12.0 } else { 5.0 };
        self.wire(run.from, start, at(-body, 0.0));
        self.wire(run.to, at(body, 0.0), at(width / 2.0, 0.0));
        let is_powered = |segment| self.lighting.is_powered(segment);
        let contact = match part {
            Part::Contact(index) => circuit.contacts[index],
            Part::Diode(index) => {
                let along = Point(run.diode_balance(circuit) as f32, 0.0);
                return self.canvas.diode(
                    at(0.0, 0.0),
                    along,
                    is_powered(circuit.diodes[index].from),
                );
            }
            Part::Load(index) => {
                let Some(on) = circuit.loads()[index].on else {
                    let colour = wire_colour(is_powered(run.from) || is_powered(run.to));
                    return self.canvas.frame(at(-12.0, -4.0), Point(24.0, 8.0), 0.0, colour);
                };
                let (ladder, is_on) = (self.ladder, is_powered(on));
                self.mark(on, at(0.0, 0.0), 28.0);
                return self.load(
                    at(0.0, 0.0),
                    ladder.placed(index).first(),
                    &ladder.caption(index),
                    is_on,
                );
            }
        };
        let colour = if contact.normally_closed { BREAKER } else { CLOSER };
        if self.lighting.is_closed(contact) {
            let fill = wire_colour(self.lighting.is_powered(run.from));
            self.canvas.plate(at(-5.0, -7.0), Point(10.0, 14.0), 0.0, fill);
        }
        for x in [-5.0, 5.0] {
            self.canvas.stroke(at(x, -8.0), at(x, 8.0), colour);
        }
        if contact.normally_closed {
            self.canvas.stroke(at(-9.0, 8.0), at(9.0, -8.0), colour);
        }
        self.canvas.text(at(0.0, -19.0), "middle", &self.ladder.names.name(contact.coil), MUTED);
        self.mark(contact.coil, at(0.0, -19.0), width - 2.0 * LEAD);
        self.mark(contact.coil, at(0.0, 0.0), 20.0);
    }

    /// A box with a row for each port, and on its left what that is joined to. Gives its size.
    fn chip(&mut self, index: usize, top: f32) -> Point {
        let child = &self.ladder.netlist.top_chip().children[index];
        let name = |segment: Option<&Segment>| {
            segment.map(|&it| self.ladder.names.name(it)).unwrap_or_default()
        };
        let rows = pins(&self.ladder.netlist, child).into_iter().map(|(port, bits)| {
            let value = Integer::from_bits(bits.iter().map(|&it| self.lighting.is_powered(it)));
            let is_lit = value != Integer::ZERO;
            match bits.len() {
                1 => (name(bits.first()).into_owned(), port, is_lit, Some(bits[0])),
                width => {
                    let wires = format!("{} … {}", name(bits.first()), name(bits.last()));
                    let digits = width.div_ceil(4);
                    let value =
                        if width <= 64 { format!(" = 0x{value:0digits$x}") } else { String::new() };
                    (wires, format!("{port}[{width}]{value}"), is_lit, None)
                }
            }
        });
        let rows: Vec<_> = rows.collect();
        let title = format!("{}: {}", indexed_name(&child.name, &child.indices), child.chip.name);
        let left = rows.iter().map(|row| text_width(&row.0)).fold(0.0, f32::max) + 3.0 * LEAD;
        let inner = rows.iter().map(|row| text_width(&row.1)).fold(text_width(&title), f32::max);
        let size = Point(inner + 2.0 * LEAD, (rows.len() + 1) as f32 * PORT_ROW + LEAD);
        self.canvas.plate(Point(left, top), size, 8.0, PLATE);
        self.canvas.spot([Point(left, top), Point(left, top) + size], 0.0, Target::Child(index));
        let mut at = Point(left, top + (PORT_ROW + LEAD) / 2.0);
        self.canvas.text(at + Point(LEAD, 0.0), "start", &title, BRIGHT);
        for (wires, port, is_lit, single) in rows {
            at.1 += PORT_ROW;
            let width = text_width(&wires) + LEAD;
            let centre = at + Point(-2.0 * LEAD - width / 2.0, 0.0);
            self.canvas.wire(centre, at, is_lit);
            self.canvas.tag(centre, width, &wires, is_lit);
            single.into_iter().for_each(|segment| self.mark(segment, centre, width));
            self.canvas.text(at + Point(LEAD, 0.0), "start", &port, MUTED);
        }
        Point(left + size.0, size.1)
    }
}
