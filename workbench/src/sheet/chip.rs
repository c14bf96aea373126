//! A chip on a board: its outline, its name and its pins.

use relayc_compiler::board::{Digit, Glyph, Side};

use super::{Item, Parts, Placed};
use crate::geometry::{Area, Point};

/// The cells across and down inside a digit, at the least.
const DIGIT_ROOM: i64 = 5;

/// A seven-segment digit is one too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chip {
    /// It starts at the origin, from which all its places are counted.
    pub area: Area,
    /// The outline and the words, as they were drawn.
    pub body: Parts,
    /// Where its name stands. The other names are pins.
    pub title: Option<Point>,
}

/// The name of a port, and the cell of the outline at which a wire meets it.
pub(super) struct Pin {
    pub name: Item,
    pub side: Side,
    pub wall: Point,
}

impl Pin {
    /// That of its name.
    pub fn row(&self) -> i64 {
        self.wall.step(self.side.opposite()).y
    }
}

impl Chip {
    /// The least box for these captions, of which the first is its name, and for the pins of each
    /// side, clockwise from the north. No two pins are neighbours, so that their wires do not touch.
    pub fn boxed(captions: &[Item], [north, east, south, west]: &[Vec<Item>; 4]) -> Self {
        // A digit's bars are drawn in its box, and need room.
        let least = if is_digit(&captions[0]) { DIGIT_ROOM } else { 0 };
        let span = |pins: &[Item]| pins.iter().map(|pin| pin.width() + 1).sum::<i64>() + 1;
        let across = [widest(west) + widest(east) + 1, widest(captions) + 2, least];
        let inner = across.into_iter().fold(span(north).max(span(south)), i64::max);
        let first_caption = 1 + i64::from(!north.is_empty());
        let first_pin = first_caption + captions.len() as i64;
        let last_row = first_pin + (2 * west.len().max(east.len())).saturating_sub(1) as i64;
        let rows = last_row - 1 + i64::from(!south.is_empty());
        let area = Area::sized(Point::default(), inner + 2, rows.max(least) + 2);

        let mut pins = Vec::new();
        for (side, names, y) in [(Side::North, north, 0), (Side::South, south, area.bottom)] {
            let mut x = 2 + (inner - span(names)) / 2;
            for name in names {
                pins.push(Pin { name: name.clone(), side, wall: Point::new(x, y) });
                x += name.width() + 1;
            }
        }
        for (side, names, x) in [(Side::West, west, 0), (Side::East, east, area.right)] {
            let pin =
                |(y, name): (i64, &Item)| Pin { name: name.clone(), side, wall: Point::new(x, y) };
            pins.extend((first_pin..).step_by(2).zip(names).map(pin));
        }
        Self::drawn(area, (first_caption..).zip(captions), &pins)
    }

    /// Each caption is centred in its row, and the first is the chip's name.
    pub(super) fn drawn<'a>(
        area: Area,
        captions: impl Iterator<Item = (i64, &'a Item)>,
        pins: &[Pin],
    ) -> Self {
        let wall = |at: Point| match at {
            _ if at.y == 0 || at.y == area.bottom => Some(Item::Cell('=').at(at)),
            _ => (at.x == 0 || at.x == area.right).then(|| Item::Cell(':').at(at)),
        };
        let centred = |(y, word): (i64, &Item)| {
            word.clone().at(Point::new((area.width() - word.width()) / 2, y))
        };
        let captions: Vec<_> = captions.map(centred).collect();
        let title = captions.first().map(|word| word.at);
        let names = pins.iter().map(|Pin { name, side, wall }| match side {
            Side::East => name.clone().at(*wall - Point::new(name.width(), 0)),
            _ => name.clone().at(wall.step(side.opposite())),
        });
        let body = area.points().filter_map(wall).chain(captions).chain(names).collect();
        Self { area, body, title }
    }

    pub fn title(&self) -> Option<&str> {
        self.body.get(self.title?)?.item.name()
    }

    /// Whether a wire from this side would meet a port at a cell of the outline.
    pub(super) fn has_pin(&self, wall: Point, side: Side) -> bool {
        self.body.get(wall.step(side.opposite())).is_some_and(|word| self.is_port(word))
    }

    /// Its captions, with the name first, and its pins. A port has a pin wherever it `is_wired`, or
    /// else where it first touches the outline. `None` unless it is one named rectangle.
    pub(super) fn layout(&self, is_wired: impl Fn(Point) -> bool) -> Option<(Vec<Item>, Vec<Pin>)> {
        let Area { right, bottom, .. } = self.area;
        let is_edge = |at: Point| at.x == 0 || at.y == 0 || at.x == right || at.y == bottom;
        let (mut captions, mut pins) = (vec![self.body.get(self.title?)?.item.clone()], Vec::new());
        for part in self.body.iter().filter(|part| Some(part.at) != self.title) {
            match part.item {
                _ if is_edge(part.at) && part.item.glyph() == Some(Glyph::Outline) => continue,
                Item::Label(_) | Item::Note(_) if !is_edge(part.at) => {}
                _ => return None,
            }
            let sides = [Side::West, Side::East, Side::North, Side::South].into_iter();
            let around =
                sides.flat_map(|side| part.area().points().map(move |at| (side, at.step(side))));
            let walls = around.filter(|it| is_edge(it.1) && self.is_port(part));
            let mut found: Vec<_> = walls.collect();
            if found.iter().any(|it| is_wired(it.1)) {
                found.retain(|it| is_wired(it.1));
            } else {
                found.truncate(1);
            }
            captions.extend(found.is_empty().then(|| part.item.clone()));
            pins.extend(found.into_iter().map(|(side, wall)| Pin {
                name: part.item.clone(),
                side,
                wall,
            }));
        }
        Some((captions, pins))
    }

    fn is_port(&self, part: &Placed) -> bool {
        part.item.name().is_some() && Some(part.at) != self.title
    }
}

impl From<Chip> for Parts {
    fn from(chip: Chip) -> Self {
        Self::from_iter([Item::Chip(chip.into()).at(Point::default())])
    }
}

pub(super) fn is_digit(title: &Item) -> bool {
    title.name().is_some_and(Digit::is_name)
}

pub(super) fn widest<'a>(words: impl IntoIterator<Item = &'a Item>) -> i64 {
    words.into_iter().map(Item::width).max().unwrap_or(0)
}
