//! The tools for labels, notes and clocks.

use std::path::Path;

use itertools::Itertools;
use relayc_compiler::board::{Glyph, Side, Sides, WordKind};
use relayc_compiler::{Compiler, MemoryFiles, Severity};
use relayc_syntax::is_identifier;
use relayc_syntax::vocabulary::POWER;

use super::Stroke;
use super::cells::OCCUPIED;
use crate::Outcome;
use crate::geometry::{Area, Point};
use crate::protocol::Part;
use crate::sheet::{self, Item, Placed};

const STRAIGHT: Glyph = Glyph::Wire(Sides::HORIZONTAL);

/// Where a label is joined.
#[derive(Default, PartialEq)]
struct Joins {
    west: bool,
    east: bool,
    /// The cells above and below, which count only if neither end is met.
    along: Vec<Point>,
}

impl Stroke<'_> {
    pub(super) fn note(&mut self, at: Point, text: &str) -> Outcome {
        self.write(at, Item::note(text))
    }

    /// A clock whose only label gets a new name goes with it.
    pub(super) fn label(&mut self, at: Point, name: &str) -> Outcome {
        let old = self.name_at(at).filter(|old| self.labels(old).len() == 1);
        let is_new = is_identifier(name) && name != POWER && self.labels(name).is_empty();
        self.write_label(at, name)?;
        let statements = &mut self.sheet.statements;
        if let Some(old) = old.filter(|_| is_new && statements.timing(name).is_none())
            && let Some(timing) = statements.timing(&old).map(str::to_owned)
        {
            statements.set_clock(&old, name, &timing);
        }
        Ok(())
    }

    /// Places a label that is a clock, or changes the clock whose label is there.
    pub(super) fn clock(&mut self, at: Point, name: &str, timing: &str) -> Outcome {
        self.allow_clocks()?;
        if !is_identifier(name) || name == POWER {
            return Err(format!("`{name}` cannot name a clock. Write one word, such as `clk`."));
        }
        let statements = &self.sheet.statements;
        let old = self.name_at(at).filter(|old| statements.timing(old).is_some());
        if statements.timing(old.as_deref().unwrap_or(name)) != Some(timing) {
            check_timing(timing)?;
        }
        match &old {
            Some(old) if old == name => {}
            Some(_) if statements.timing(name).is_some() => {
                return Err(format!("There is a clock `{name}` already. Choose another name."));
            }
            Some(old) => {
                self.labels(old).into_iter().try_for_each(|at| self.write_label(at, name))?
            }
            None => self.write_label(at, name)?,
        }
        self.sheet.statements.set_clock(old.as_deref().unwrap_or(name), name, timing);
        Ok(())
    }

    /// Its labels stay, as plain ones.
    pub(super) fn remove_clock(&mut self, name: &str) -> Outcome {
        self.allow_clocks()?;
        self.sheet.statements.remove_clocks(|clock| clock == name);
        Ok(())
    }

    fn allow_clocks(&self) -> Outcome {
        let refusal = || "A level has only the clocks that it starts with.".to_owned();
        self.rules.allows_clocks.then_some(()).ok_or_else(refusal)
    }

    fn name_at(&self, at: Point) -> Option<String> {
        self.sheet.parts.get(at)?.item.name().map(str::to_owned)
    }

    fn labels(&self, name: &str) -> Vec<Point> {
        self.sheet.parts.iter().filter(|it| it.item.name() == Some(name)).map(|it| it.at).collect()
    }

    fn write_label(&mut self, at: Point, name: &str) -> Outcome {
        self.rules.allow(Part::Label)?;
        let board = sheet::board(name)?;
        let is_one_word = matches!(board.words[..], [word] if word.kind == WordKind::Untouched && board.text(word.place) == name);
        if !name.is_empty() && name.bytes().all(|letter| letter == b'v') {
            return Err("On a board, `v` is a diode. Choose another name.".to_owned());
        }
        if !is_one_word || !is_identifier(name.split('[').next().unwrap_or(name)) {
            let advice = "Write one name, such as `carry` or `sum[3]`.";
            return Err(format!("`{name}` cannot be a label. {advice}"));
        }
        self.write(at, Item::Label(name.into()))
    }

    /// A word takes the place of a word or a piece of wire. A label is joined just as that was: it
    /// grows away from its wire, or else along it, and the wire follows where it shrinks.
    fn write(&mut self, at: Point, word: Item) -> Outcome {
        let (old, was_label) = match self.sheet.parts.get(at) {
            None => (Area::at(at), false),
            Some(part) => match (&part.item, part.item.glyph()) {
                (Item::Label(_) | Item::Note(_), _) | (_, Some(Glyph::Wire(_))) => {
                    (part.area(), part.item.name().is_some())
                }
                _ => return Err(OCCUPIED.to_owned()),
            },
        };
        self.rules.check_unlocked(old)?;
        // Past this margin, every line of the file would have to move.
        let margin = self.sheet.bounds().map_or(0, |bounds| bounds.left.min(0));
        self.sheet.parts.take(old);
        let (is_label, width) = (word.name().is_some(), word.width());
        let joins = if is_label { self.joins(old, false, false) } else { Joins::default() };

        let gives_way = |part: &Placed| {
            let is_own = if part.at.x < old.left { joins.west } else { joins.east };
            is_own && part.item.glyph() == Some(STRAIGHT)
        };
        let best = if joins.east && !joins.west { old.right + 1 - width } else { old.left };
        let starts =
            (old.left + 1 - width..=old.right).sorted_by_key(|&x| (x < margin, x.abs_diff(best)));
        let areas = starts.map(|x| Area::sized(Point::new(x, old.top), width, 1));
        let mut free = areas.filter(|&area| {
            self.sheet.parts.touching(area).all(gives_way) && !self.rules.locks(area)
        });
        let is_joined_alike = |area: &Area| {
            let (west, east) =
                (joins.west && area.left > old.left, joins.east && area.right < old.right);
            !is_label || self.joins(*area, west, east) == joins
        };
        let may_differ = !was_label || joins == Joins::default();
        let area =
            free.clone().find(is_joined_alike).or_else(|| free.next().filter(|_| may_differ));
        let area = area.ok_or("There is no room for it there.")?;

        let is_wire =
            |at: &Point| at.x < area.left && joins.west || at.x > area.right && joins.east;
        for at in old.points().filter(is_wire) {
            self.sheet.parts.insert(Item::from(STRAIGHT).at(at));
        }
        self.sheet.parts.insert(word.at(area.corner()));
        Ok(())
    }

    /// Of a label in `area`, if wire is also laid up to its `west` or `east` end.
    fn joins(&self, area: Area, west: bool, east: bool) -> Joins {
        let parts = &self.sheet.parts;
        let west = west || parts.reaches(area.corner(), Side::West);
        let east = east || parts.reaches(Point::new(area.right, area.top), Side::East);
        let sides = area.points().cartesian_product([Side::North, Side::South]);
        let met = sides.filter(|&(at, side)| !west && !east && parts.reaches(at, side));
        Joins { west, east, along: met.map(|(at, side)| at.step(side)).collect() }
    }
}

fn check_timing(timing: &str) -> Outcome {
    let advice = "Give the ticks off and on, or a pattern such as `0110`.";
    if timing.contains(|it: char| it.is_control() || it == ';' || it == '/') {
        return Err(format!("That is no timing for a clock. {advice}"));
    }
    let files = MemoryFiles::default();
    let mut compiler = Compiler::new(&files);
    _ = compiler.drawing(Path::new("clock.board"), format!("clock c({timing});\nc--@\n").into());
    let fault = compiler.session.diagnostics.iter().find(|it| it.severity == Severity::Error);
    fault.map_or(Ok(()), |it| {
        Err(format!("That is no timing for a clock: {}. {advice}", it.message))
    })
}
