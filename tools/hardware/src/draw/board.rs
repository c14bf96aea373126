//! A board, lit.

use std::collections::HashSet;

use relayc_compiler::board::{Bounds, Cell, Digit, Drawing, Glyph, Position, Side, Word, WordKind};
use relayc_runtime::{Bus, Contact, Netlist, Segment};

use super::Lighting;
use super::canvas::{
    BREAKER, BRIGHT, CLOSER, Canvas, MUTED, PLATE, Point, Target, text_width, wire_colour,
};

const CELL: f32 = 20.0;
const CHIP: &str = "#28314a";

/// The picture of `drawing`, whose chip is the top of `netlist`.
pub fn board(drawing: &Drawing, netlist: &Netlist, lighting: &Lighting) -> Canvas {
    let board = &drawing.board;
    let words = board.words.iter().filter(|word| word.kind != WordKind::Statement);
    let drawn = board.grid.cells().filter(|(_, cell)| cell.glyph != Glyph::Note);
    let starts = drawn.map(|(at, _)| at).chain(words.clone().map(|word| word.position));
    let bounds = Bounds::of(starts).unwrap_or_default();
    let mut painter = Painter { drawing, netlist, lighting, bounds, canvas: Canvas::default() };
    board.grid.cells().for_each(|(at, cell)| painter.cell(at, cell));
    let in_digits: HashSet<_> =
        board.digits().flat_map(Digit::words).map(|it| it.position).collect();
    let mut size = painter.centre(bounds.last) + Point(CELL, CELL) * 0.5;
    for word in words.filter(|word| !in_digits.contains(&word.position)) {
        size.0 = size.0.max(painter.word(word, board.text(word.place)));
    }
    board.digits().zip(&drawing.bars).for_each(|(digit, bars)| painter.digit(digit, bars));
    painter.canvas.finish(size, lighting.tick)
}

struct Painter<'a> {
    drawing: &'a Drawing,
    netlist: &'a Netlist,
    lighting: &'a Lighting<'a>,
    bounds: Bounds,
    canvas: Canvas,
}

impl Painter<'_> {
    fn cell(&mut self, at: Position, Cell { glyph, joins }: Cell) {
        if matches!(glyph, Glyph::Note | Glyph::Stray) {
            return;
        }
        let (centre, powered) = (self.centre(at), self.is_powered(at, Side::North));
        self.mark(at, glyph);
        let (arms, gap) = match glyph {
            Glyph::Switch { .. } => (joins, 6.5),
            Glyph::Wire(sides) if sides.count() < 4 => (sides, 0.0),
            _ => (joins, 0.0),
        };
        for side in arms.iter() {
            let passes_under = glyph == Glyph::Bridge && matches!(side, Side::North | Side::South);
            let from = centre + towards(side) * if passes_under { 6.0 } else { gap };
            self.canvas.wire(
                from,
                centre + towards(side) * (CELL / 2.0),
                self.is_powered(at, side),
            );
        }
        match glyph {
            Glyph::Wire(_) if !matches!(arms.count(), 1 | 2) => {
                self.canvas.circle(centre, 3.2, wire_colour(powered), "none");
            }
            Glyph::Power => {
                self.canvas.circle(centre, 7.0, wire_colour(true), "none");
                for along in [Side::East, Side::South].map(towards) {
                    self.canvas.stroke(centre + along * 3.2, centre + along * -3.2, PLATE);
                }
            }
            Glyph::Lamp => self.canvas.lamp(centre, powered),
            Glyph::Input => self.canvas.tag(centre, 18.0, if powered { "1" } else { "0" }, powered),
            Glyph::Diode(side) => {
                self.canvas.diode(centre, towards(side), self.is_powered(at, side.opposite()));
            }
            Glyph::Switch { normally_closed } => self.switch(at, normally_closed),
            Glyph::Outline | Glyph::Pin(_) | Glyph::Inside => {
                // Each overlaps its neighbours, so that together they make one rounded body.
                let size = Point(CELL + 6.0, CELL + 6.0);
                self.canvas.plate(centre + size * -0.5, size, 5.0, CHIP);
                if let Glyph::Pin(_) = glyph {
                    self.canvas.circle(centre, 3.2, wire_colour(powered), "none");
                }
            }
            _ => {}
        }
    }

    /// A switch stands for its coil.
    fn mark(&mut self, at: Position, glyph: Glyph) {
        let (board, centre) = (&self.drawing.board, self.centre(at));
        let child = board.outline_at(at).and_then(|outline| self.drawing.children[outline]);
        let side = board.coil(at).filter(|_| matches!(glyph, Glyph::Switch { .. }));
        let segment = side.into_iter().chain(Side::ALL).find_map(|side| self.segment(at, side));
        if let Some(target) = segment.map(Target::Segment).or(child.map(Target::Child)) {
            self.canvas.spot([centre; 2], CELL / 2.0, target);
        }
    }

    fn switch(&mut self, at: Position, normally_closed: bool) {
        let Some(side) = self.drawing.board.coil(at) else { return };
        let (centre, along) = (self.centre(at), towards(side.clockwise()) * 6.5);
        let size = Point(CELL, CELL);
        self.canvas.plate(centre + size * -0.5, size, 5.0, "#283042");
        let end = |side| self.segment(at, side).unwrap_or(Segment::POWER);
        let [a, b] = [side.clockwise(), side.clockwise().opposite()].map(end);
        let contact = self.segment(at, side).map(|coil| Contact { a, b, coil, normally_closed });
        let is_closed = contact.is_some_and(|it| self.lighting.is_closed(it));
        let colour = if normally_closed { BREAKER } else { CLOSER };
        let tip = if is_closed { along } else { along * 0.6 + towards(side) * -7.5 };
        self.canvas.stroke(centre + along * -1.0, centre + tip, colour);
        for end in [along, along * -1.0] {
            self.canvas.circle(centre + end, 2.2, colour, "none");
        }
        let coil = centre + towards(side) * 6.5;
        let colour = wire_colour(self.is_powered(at, side));
        self.canvas.stroke(coil + along * 0.5, coil + along * -0.5, colour);
    }

    fn digit(&mut self, digit: Digit, wires: &Bus) {
        let corner = self.centre(digit.outline.bounds.first) + Point(CELL, CELL) * -0.5;
        for (bar, wire) in digit.bars().into_iter().zip(wires.iter()) {
            let powered = self.lighting.is_powered(self.netlist.segment(wire));
            let size = Point(bar.width, bar.height) * CELL;
            self.canvas.bar(corner + Point(bar.left, bar.top) * CELL, size, powered);
        }
        for (word, text) in digit.captions() {
            // A pin's letter stands on its wire, as a label does.
            let kind = if word.kind == WordKind::Port { WordKind::Label } else { word.kind };
            self.word(&Word { kind, ..word }, text);
        }
    }

    /// Gives how far to the right it reaches.
    fn word(&mut self, word: &Word, text: &str) -> f32 {
        let (start, width) = (self.centre(word.position), word.width as f32 * CELL);
        let middle = start + Point((width - CELL) / 2.0, 0.0);
        match word.kind {
            WordKind::Label => {
                let powered = self.is_powered(word.position, Side::North);
                self.canvas.tag(middle, width - 2.0, text, powered);
            }
            WordKind::ChipName => self.canvas.text(middle, "middle", text, BRIGHT),
            WordKind::Port => self.canvas.text(middle, "middle", text, MUTED),
            WordKind::Note | WordKind::Untouched | WordKind::Statement => {
                let text = text.trim_start_matches('/').trim_matches(['"', '“', '”', '„', ' ']);
                self.canvas.text(start + Point(-CELL / 2.0, 0.0), "start", text, MUTED);
                return start.0 + text_width(text);
            }
        }
        middle.0 + width / 2.0
    }

    fn centre(&self, at: Position) -> Point {
        let Position { row, column } = self.bounds.within(at);
        Point(column as f32 + 0.5, row as f32 + 0.5) * CELL
    }

    fn segment(&self, at: Position, side: Side) -> Option<Segment> {
        self.drawing.wire(at, side).map(|wire| self.netlist.segment(wire))
    }

    fn is_powered(&self, at: Position, side: Side) -> bool {
        self.segment(at, side).is_some_and(|segment| self.lighting.is_powered(segment))
    }
}

fn towards(side: Side) -> Point {
    let (down, right) = side.offset();
    Point(right as f32, down as f32)
}
