//! Mirroring and rotating, with words upright and the circuit the same.
//!
//! A mirror image or a half turn needs no room: each word covers the image of its cells. After a
//! quarter turn a word lies across its old direction, so it stands at the one cell where it is joined,
//! and columns are moved apart as far as the words need. That is one-dimensional compaction: each
//! need is a least distance between two columns, and each column goes as far left as those allow.
//! What was joined across a widened column gets a longer wire. In return, the rows go that only a
//! label or a chip had needed, or a drawing would grow with every turn.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use relayc_compiler::board::{Glyph, Side, Sides, Turn};

use super::chip::{Pin, is_digit, widest};
use super::{Chip, Item, Parts, Placed, Sheet, board};
use crate::Outcome;
use crate::geometry::{Area, Point};

const QUARTER: Turn = Turn { mirrored: false, quarters: 1 };
const ODD_CHIP: &str = "A chip of this shape can be mirrored, but not rotated.";

impl Sheet {
    /// Its parts after `turn`, at the origin.
    pub fn turned(&self, turn: Turn) -> Outcome<Parts> {
        let Some(area) = self.parts.bounds() else { return Ok(Parts::default()) };
        let flat = flipped(&self.parts, area, Turn { quarters: turn.quarters & 2, ..turn });
        if turn.quarters & 1 == 0 {
            return Ok(flat);
        }
        if let Ok(Placed { item: Item::Chip(chip), .. }) = flat.iter().exactly_one() {
            return reboxed(chip).map(Parts::from);
        }
        let flat = self.excerpt(flat);
        let (text, origin) = flat.text();
        let board = board(&text)?;
        let joins = |at| origin.position(at).map_or(Sides::NONE, |at| board.grid.cell(at).joins);
        let mut layout = Layout { bottom: area.height() - 1, ..Layout::default() };
        flat.parts.iter().try_for_each(|part| layout.add(part, &joins))?;
        layout.finish()
    }
}

/// For a turn with an even number of quarters. `area` comes to lie at the origin.
fn flipped(parts: &Parts, area: Area, turn: Turn) -> Parts {
    let [across, down] = [Side::East, Side::South].map(|side| turn.side(side) != side);
    let corner = |part: Area, area: Area| {
        let x = if across { area.right - part.right } else { part.left - area.left };
        Point::new(x, if down { area.bottom - part.bottom } else { part.top - area.top })
    };
    let flip = |part: &Placed| match &part.item {
        Item::Cell(character) => {
            let character =
                if across { other_of_pair(*character, "╔╗╚╝╠╣") } else { *character };
            turned_cell(if down { other_of_pair(character, "╔╚╗╝╦╩") } else { character }, turn)
        }
        Item::Chip(chip) => {
            let title = chip.title.and_then(|at| chip.body.get(at));
            let title = title.map(|word| corner(word.area(), chip.area));
            Item::Chip(Chip { body: flipped(&chip.body, chip.area, turn), title, ..**chip }.into())
        }
        word => word.clone(),
    };
    let images = parts.iter().map(|part| flip(part).at(corner(part.area(), area)));
    images.sorted_by_key(|part| (part.at.y, part.at.x)).collect()
}

fn other_of_pair(character: char, pairs: &str) -> char {
    let index = pairs.chars().position(|it| it == character);
    index.and_then(|index| pairs.chars().nth(index ^ 1)).unwrap_or(character)
}

fn turned_cell(character: char, turn: Turn) -> Item {
    let glyph = Glyph::of(character);
    if glyph.turned(turn) == glyph { Item::Cell(character) } else { glyph.turned(turn).into() }
}

/// A chip by itself has no wires to stay in line with, so it gets the least box.
fn reboxed(chip: &Chip) -> Outcome<Chip> {
    let (captions, mut pins) = chip.layout(|_| false).ok_or(ODD_CHIP)?;
    pins.sort_by_key(|pin| (pin.wall.x, -pin.wall.y));
    let mut sides: [Vec<Item>; 4] = Default::default();
    pins.into_iter().for_each(|pin| sides[pin.side.clockwise() as usize].push(pin.name));
    Ok(Chip::boxed(&captions, &sides))
}

/// A drawing after a quarter turn clockwise, before its columns are moved apart.
#[derive(Default)]
struct Layout {
    /// The last row before the turn.
    bottom: i64,
    nodes: Vec<Node>,
    /// The rows over which a label or a chip had reached.
    slack: BTreeSet<i64>,
    chips: Vec<(Area, Vec<Item>, Vec<Pin>)>,
}

#[derive(Default)]
struct Node {
    at: Point,
    /// A cell of a chip's outline has none.
    item: Option<Item>,
    /// The room that it takes to the left and to the right of its own cell.
    left: i64,
    right: i64,
    joins_east: bool,
    /// It would join whatever stood at its ends.
    is_word: bool,
    /// It would join whatever stood above or below it.
    is_exposed: bool,
}

impl Node {
    fn word(at: Point, word: &Item) -> Self {
        let (item, right) = (Some(word.clone()), word.width() - 1);
        Self { at, item, right, is_word: true, ..Self::default() }
    }
}

impl Layout {
    fn turn(&self, Point { x, y }: Point) -> Point {
        Point::new(self.bottom - y, x)
    }

    fn add(&mut self, part: &Placed, joins: &impl Fn(Point) -> Sides) -> Outcome {
        let at = self.turn(part.at);
        if matches!(part.item, Item::Label(_) | Item::Chip(_)) {
            self.slack.extend(at.y + 1..at.y + part.item.width());
        }
        match &part.item {
            Item::Cell(character) => self.nodes.push(Node {
                at,
                item: Some(turned_cell(*character, QUARTER)),
                right: part.item.width() - 1,
                joins_east: joins(part.at).has(Side::North),
                ..Node::default()
            }),
            Item::Note(_) => self.nodes.push(Node::word(at, &part.item)),
            Item::Label(_) => self.add_label(part, joins),
            Item::Chip(chip) => return self.add_chip(part, chip, joins),
        }
        Ok(())
    }

    fn add_label(&mut self, part: &Placed, joins: &impl Fn(Point) -> Sides) {
        let cells = part.area().points().map(|at| (self.turn(at), QUARTER.sides(joins(at))));
        let cells = cells.collect_vec();
        let joined = cells.iter().filter(|it| !it.1.is_empty()).collect_vec();
        if joined.iter().all(|it| (it.1 & Sides::HORIZONTAL).is_empty()) {
            let at = joined.first().map_or(cells[0].0, |it| it.0);
            self.nodes.push(Node { is_exposed: true, ..Node::word(at, &part.item) });
            // In the run of a wire, the cells that it leaves become wire.
            let left = cells[1..].iter().filter(|_| joined.len() > 1);
            let item = Some(Glyph::Wire(Sides::VERTICAL).into());
            self.nodes.extend(left.map(|it| Node {
                at: it.0,
                item: item.clone(),
                ..Node::default()
            }));
            return;
        }
        // Equal labels are one wire, so it is written again for each further join.
        for &&(at, sides) in &joined {
            let node = Node { joins_east: sides.has(Side::East), ..Node::word(at, &part.item) };
            let ends_here = !sides.has(Side::West);
            self.nodes.push(if ends_here {
                Node { left: node.right, right: 0, ..node }
            } else {
                node
            });
        }
    }

    fn add_chip(&mut self, part: &Placed, chip: &Chip, joins: &impl Fn(Point) -> Sides) -> Outcome {
        let is_wired = |wall| !joins(part.at + wall).is_empty();
        let (captions, mut pins) = chip.layout(is_wired).ok_or(ODD_CHIP)?;
        let old = part.area();
        let area =
            Area::sized(self.turn(Point::new(old.left, old.bottom)), old.height(), old.width());
        for pin in &mut pins {
            (pin.side, pin.wall) = (pin.side.clockwise(), self.turn(part.at + pin.wall));
        }
        let [west, east] = [Side::West, Side::East]
            .map(|side| widest(pins.iter().filter(|pin| pin.side == side).map(|pin| &pin.name)));
        // Where too few rows are free, a caption stands between two pins.
        let free = (area.top + 1..area.bottom).filter(|&y| pins.iter().all(|pin| pin.row() != y));
        let beside = if free.count() < captions.len() { west.max(east) } else { 0 };
        let inner = (west + east + 1).max(widest(&captions) + 2 * (beside + 1));
        for y in area.top..=area.bottom {
            let is_inner = area.top < y && y < area.bottom;
            let right = if is_inner { inner - east } else { west };
            let joins_east = joins(Point::new(y, old.top)).has(Side::North);
            self.nodes.push(Node { at: Point::new(area.left, y), right, ..Node::default() });
            self.nodes.push(Node {
                at: Point::new(area.right, y),
                left: east,
                joins_east,
                ..Node::default()
            });
        }
        let along = pins.iter().filter(|pin| Sides::VERTICAL.has(pin.side));
        let node =
            |pin: &Pin| Node { item: None, is_exposed: true, ..Node::word(pin.wall, &pin.name) };
        self.nodes.extend(along.map(node));
        self.chips.push((area, captions, pins));
        Ok(())
    }

    /// Drops each slack row that has only outline and upright wire, just as the one above.
    fn close_up(&mut self) {
        let through = Some(Item::from(Glyph::Wire(Sides::VERTICAL)));
        let (mut columns, mut needed) = (BTreeMap::<i64, Vec<i64>>::new(), BTreeSet::new());
        for Node { at, item, is_word, .. } in &self.nodes {
            columns.entry(at.y).or_default().push(at.x);
            needed.extend((*is_word || item.is_some() && *item != through).then_some(at.y));
        }
        for (area, captions, pins) in &self.chips {
            needed.extend(pins.iter().map(Pin::row));
            needed.extend([area.top, area.bottom]);
            let needs_all = captions.len() > 1 || is_digit(&captions[0]);
            needed.extend((area.top..area.bottom).filter(|_| needs_all));
        }
        let is_spare = |&y: &i64| {
            needed.range(y - 1..=y).next().is_none() && columns.get(&y) == columns.get(&(y - 1))
        };
        let spare = self.slack.iter().copied().filter(is_spare).collect_vec();
        let raise = |y: &mut i64| *y -= spare.partition_point(|it| it < y) as i64;
        self.nodes.retain(|node| spare.binary_search(&node.at.y).is_err());
        self.nodes.iter_mut().for_each(|node| raise(&mut node.at.y));
        for (area, _, pins) in &mut self.chips {
            let walls = pins.iter_mut().map(|pin| &mut pin.wall.y);
            walls.chain([&mut area.top, &mut area.bottom]).for_each(raise);
        }
    }

    /// Where each column comes to stand.
    fn columns(&self) -> Vec<i64> {
        // For each column: the columns before it, each with its least distance.
        let mut needs = BTreeMap::<i64, Vec<(i64, i64)>>::new();
        let mut keep_apart = |a: &Node, b: &Node, gap: bool| {
            let distance = a.right + 1 + i64::from(gap) + b.left;
            needs.entry(b.at.x).or_default().push((a.at.x, distance));
        };
        for (a, b) in self.nodes.iter().tuple_windows().filter(|(a, b)| a.at.y == b.at.y) {
            keep_apart(a, b, !a.joins_east && (a.is_word || b.is_word));
        }
        for node in self.nodes.iter().filter(|node| node.is_exposed) {
            for Point { x, y } in [Side::North, Side::South].map(|side| node.at.step(side)) {
                let after = self.nodes.partition_point(|it| (it.at.y, it.at.x) <= (y, x));
                if let Some(next) = self.nodes.get(after).filter(|it| it.at.y == y) {
                    keep_apart(node, next, false);
                }
            }
        }
        let mut columns = vec![0];
        for x in 1..=self.bottom {
            let least = needs
                .remove(&x)
                .into_iter()
                .flatten()
                .map(|(from, by)| columns[from as usize] + by);
            columns.push(least.fold(columns[x as usize - 1] + 1, i64::max));
        }
        columns
    }

    fn finish(mut self) -> Outcome<Parts> {
        self.nodes.sort_by_key(|node| (node.at.y, node.at.x));
        self.close_up();
        let columns = self.columns();
        let moved = |at: Point| Point::new(columns[at.x as usize], at.y);
        let mut parts = Parts::default();
        for node in &self.nodes {
            let at = moved(node.at);
            if let Some(item) = &node.item {
                parts.insert(item.clone().at(at - Point::new(node.left, 0)));
            }
            if node.joins_east {
                let wire = |x| Item::from(Glyph::Wire(Sides::HORIZONTAL)).at(Point::new(x, at.y));
                (at.x + node.right + 1..moved(node.at.step(Side::East)).x)
                    .for_each(|x| parts.insert(wire(x)));
            }
        }
        for (area, captions, mut pins) in self.chips {
            let corner = moved(area.corner());
            let width = columns[area.right as usize] + 1 - corner.x;
            let area = Area::sized(Point::default(), width, area.height());
            pins.iter_mut().for_each(|pin| pin.wall = moved(pin.wall) - corner);
            let in_row = |y: i64| pins.iter().filter(move |pin| pin.row() == y);
            let rows =
                (1..area.bottom).filter(|&y| in_row(y).all(|it| Sides::HORIZONTAL.has(it.side)));
            let rows = rows.sorted_by_key(|&y| (in_row(y).count(), y.abs_diff(area.bottom / 2)));
            if rows.len() < captions.len() {
                return Err(
                    "A chip has no room for its name that way. Rotate it by itself.".to_owned()
                );
            }
            parts.insert(
                Item::Chip(Chip::drawn(area, rows.zip(&captions), &pins).into()).at(corner),
            );
        }
        Ok(parts.at_origin())
    }
}
