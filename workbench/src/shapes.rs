//! A chunk as the page draws it: what stands in each cell, and how it is lit.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use itertools::Itertools;
use relayc_compiler::board::{self, Glyph, Position, Side, Sides, WordKind};

use crate::circuit::Circuit;
use crate::geometry::{Area, Point};
use crate::protocol::{Cell, Digit, Kind, Port, Role, Shape, Word, light};

/// The most ports that the side panel shows, and the most bits in one.
const MOST_PORTS: usize = 64;
const MOST_BITS: usize = 64;
const QUOTES_AND_SPACE: [char; 5] = ['"', '“', '”', '„', ' '];

/// What a level wants to see.
#[derive(Default)]
pub struct Wishes {
    pub ports: HashMap<&'static str, u64>,
    /// Whether it should be lit, for each cell of the starting board that belongs to one of those.
    pub cells: HashMap<Position, bool>,
    /// Whether being lit counts as wrong yet.
    pub is_due: bool,
}

/// A note without its quotes or slashes.
pub fn note_text(note: &str) -> &str {
    note.trim_start_matches('/').trim_matches(QUOTES_AND_SPACE)
}

impl Circuit {
    pub fn shape(&mut self, chunk: Point, locked: &HashSet<Point>) -> Rc<Shape> {
        if !self.shapes.contains_key(&chunk) {
            let area = self.bounds.and_then(|bounds| bounds.overlap(Area::of_chunk(chunk)));
            let points = || area.into_iter().flat_map(Area::points);
            let cells = points().filter_map(|at| self.drawn_cell(at, locked.contains(&at)));
            let digits = self.digits_in(Area::of_chunk(chunk));
            let outside = points().filter(|&at| !digits.iter().any(|it| it.area.contains(at)));
            let words = outside.filter_map(|at| self.word_at(at)).dedup().map(|word| {
                let text = self.drawing.board.text(word.place);
                let (role, text) = match word.kind {
                    WordKind::Label => (Role::Label, text),
                    WordKind::Untouched => (Role::Loose, text),
                    WordKind::ChipName | WordKind::Port => (Role::Chip, text),
                    _ => (Role::Note, note_text(text)),
                };
                let (at, width) = (self.origin.point(word.position), word.width.into());
                Word { at, width, text: text.to_owned(), role }
            });
            let shape = Shape { cells: cells.collect(), words: words.collect(), digits };
            self.shapes.insert(chunk, Rc::new(shape));
        }
        self.shapes[&chunk].clone()
    }

    pub fn lights(&mut self, shape: &Shape, wishes: &Wishes) -> Vec<u8> {
        let origin = self.origin;
        let positions = shape.cells.iter().map(|cell| origin.position(Point::new(cell.0, cell.1)));
        let mut lights =
            positions.map(|at| at.map_or(0, |at| self.light(at, wishes))).collect_vec();
        for digit in &shape.digits {
            for (bar, wish) in self.bars(digit).into_iter().zip(self.bar_wishes(digit, wishes)) {
                lights.push(wishes.light(self.live.engine.powered(bar), wish));
            }
        }
        lights
    }

    /// By the bus that a digit shows, or else by what reaches its pins.
    fn bar_wishes(&self, digit: &Digit, wishes: &Wishes) -> [Option<bool>; 7] {
        let board = &self.drawing.board;
        let Some(digit) = board.digits().nth(digit.number) else { return [None; 7] };
        let bus = digit.bus().and_then(|bus| wishes.ports.get(bus));
        std::array::from_fn(|bar| {
            let mut ports = digit.outline.ports.iter();
            let port = ports.find(|(word, _)| board.text(word.place) == board::Digit::PINS[bar]);
            let at_pin = port.and_then(|(_, pins)| pins.iter().find_map(|it| wishes.cells.get(it)));
            at_pin.copied().or(bus.map(|value| value >> bar & 1 == 1))
        })
    }

    pub fn shown_ports(&mut self, wishes: &Wishes) -> Vec<Port> {
        let narrow = self.ports().into_iter().filter(|(_, bits)| bits.len() <= MOST_BITS);
        let ports = narrow.take(MOST_PORTS).map(|(name, bits)| Port {
            name: name.to_string(),
            lit: bits.iter().map(|&bit| self.live.engine.powered(bit)).collect(),
            set: bits.iter().map(|&bit| self.live.is_set(bit)).collect(),
            wanted: (wishes.ports.get(name.as_str()))
                .map(|value| (0..bits.len()).map(|bit| value >> bit & 1 == 1).collect()),
        });
        ports.collect()
    }

    fn drawn_cell(&self, at: Point, is_locked: bool) -> Option<Cell> {
        let (board, position) = (&self.drawing.board, self.origin.position(at)?);
        let cell = board.grid.cell(position);
        let is_chip = |glyph: Glyph| glyph.is_outline() || glyph == Glyph::Inside;
        let is_outside = |&side: &Side| !is_chip(board.grid.glyph(position.step(side)));
        let kind = match cell.glyph {
            Glyph::Empty if is_locked => Kind::Wall,
            Glyph::Empty | Glyph::Note | Glyph::Stray => return None,
            Glyph::Wire(_) | Glyph::Input => Kind::Wire,
            Glyph::Label(_) => Kind::Label,
            Glyph::Bridge => Kind::Bridge,
            Glyph::Power => Kind::Power,
            Glyph::Lamp => Kind::Lamp,
            Glyph::Diode(_) => Kind::Diode,
            Glyph::Switch { normally_closed: true } => Kind::Breaker,
            Glyph::Switch { normally_closed: false } => Kind::Closer,
            Glyph::Outline | Glyph::Pin(_) | Glyph::Inside => Kind::Chip,
        };
        let facing = match cell.glyph {
            Glyph::Diode(side) => Sides::of(side),
            Glyph::Switch { .. } => board.coil(position).into_iter().collect(),
            _ if kind == Kind::Chip => Side::ALL.into_iter().filter(is_outside).collect(),
            _ => Sides::NONE,
        };
        let joins = match cell.glyph {
            Glyph::Outline => facing.iter().filter(|&it| self.is_open_pin(position, it)).collect(),
            _ => cell.joins,
        };
        Some(Cell(at.x, at.y, kind, joins.bits(), facing.bits(), is_locked))
    }

    /// Whether this side of a chip's `wall` is where to wire a port that has no wire yet: at an end
    /// of its name, or else over or under the first letter.
    fn is_open_pin(&self, wall: Position, side: Side) -> bool {
        let board = &self.drawing.board;
        let port = board.word_at(wall.step(side.opposite())).filter(|it| it.kind == WordKind::Port);
        let (Some(port), Some(outline)) = (port, board.outline_at(wall)) else { return false };
        let is_wired = |(word, pins): &(_, Vec<_>)| word == port && !pins.is_empty();
        let is_at_wall =
            |&(end, side): &(Position, Side)| board.grid.glyph(end.step(side)).is_outline();
        let is_usual = Sides::HORIZONTAL.has(side)
            || wall.column == port.position.column && !port.ends().iter().any(is_at_wall);
        is_usual && !board.outlines[outline].ports.iter().any(is_wired)
    }

    fn light(&mut self, at: Position, wishes: &Wishes) -> u8 {
        let segments = Side::ALL.map(|side| self.segment(at, side));
        let is_powered =
            |&side: &Side| segments[side as usize].is_some_and(|it| self.live.engine.powered(it));
        let powered: Sides = Side::ALL.into_iter().filter(is_powered).collect();
        let (is_on, wish) = match self.drawing.board.grid.glyph(at) {
            Glyph::Switch { normally_closed } => {
                let coil = self.drawing.board.coil(at).and_then(|side| segments[side as usize]);
                (coil.is_some_and(|coil| self.live.is_pulled_in(coil) != normally_closed), None)
            }
            Glyph::Lamp => (!powered.is_empty(), wishes.cells.get(&at).copied()),
            _ => (!powered.is_empty(), None),
        };
        powered.bits() | wishes.light(is_on, wish)
    }
}

impl Wishes {
    /// That of a lamp or a bar.
    fn light(&self, is_on: bool, wish: Option<bool>) -> u8 {
        let mark = match wish {
            Some(true) => light::WANTED,
            Some(false) if is_on && self.is_due => light::WRONG,
            _ => 0,
        };
        mark | if is_on { light::ON } else { 0 }
    }
}
