//! Parts by their places. No two overlap.

use std::collections::BTreeMap;
use std::iter::repeat_n;
use std::sync::Arc;

use relayc_compiler::board::{Glyph, Side};
use unicode_width::UnicodeWidthChar;

use super::{Item, Placed};
use crate::geometry::{Area, Point};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Parts {
    /// Each from left to right, and none empty. A tall part is in every row that it covers.
    rows: BTreeMap<i64, Arc<Vec<Placed>>>,
}

impl Parts {
    pub fn row(&self, y: i64) -> &[Placed] {
        self.rows.get(&y).map_or(&[], |row| row)
    }

    /// In reading order.
    pub fn iter(&self) -> impl Iterator<Item = &Placed> {
        self.rows.iter().flat_map(|(&y, row)| row.iter().filter(move |part| part.at.y == y))
    }

    /// Those that have a cell in `area`.
    pub fn touching(&self, area: Area) -> impl Iterator<Item = &Placed> {
        let rows = self.rows.range(area.top..).take_while(move |(y, _)| **y <= area.bottom);
        rows.flat_map(move |(&y, row)| {
            let from_left = row[row.partition_point(|part| part.area().right < area.left)..].iter();
            let found = from_left.take_while(move |part| part.at.x <= area.right);
            found.filter(move |part| part.at.y.max(area.top) == y)
        })
    }

    /// The one that covers a cell.
    pub fn get(&self, at: Point) -> Option<&Placed> {
        self.touching(Area::at(at)).next()
    }

    /// Of the single cell that stands there.
    pub fn glyph(&self, at: Point) -> Option<Glyph> {
        self.get(at)?.item.glyph()
    }

    pub fn bounds(&self) -> Option<Area> {
        let ends = self.rows.values().flat_map(|row| [&row[0], &row[row.len() - 1]]);
        ends.map(Placed::area).reduce(Area::with)
    }

    /// It takes the place of any that it overlaps.
    pub fn insert(&mut self, part: Placed) {
        let area = part.area();
        self.take(area);
        for y in area.top..=area.bottom {
            let row = Arc::make_mut(self.rows.entry(y).or_default());
            row.insert(row.partition_point(|other| other.at.x < area.left), part.clone());
        }
    }

    /// Removes those that have a cell in `area`.
    pub fn take(&mut self, area: Area) -> Vec<Placed> {
        let taken: Vec<_> = self.touching(area).cloned().collect();
        // From the end, so that little of a row has to move up.
        for area in taken.iter().rev().map(Placed::area) {
            for y in area.top..=area.bottom {
                let row = Arc::make_mut(self.rows.entry(y).or_default());
                row.remove(row.partition_point(|other| other.at.x < area.left));
                if row.is_empty() {
                    self.rows.remove(&y);
                }
            }
        }
        taken
    }

    pub fn shifted(&self, by: Point) -> Self {
        self.iter().map(|part| part.clone().shifted(by)).collect()
    }

    pub fn at_origin(&self) -> Self {
        self.shifted(Point::default() - self.bounds().map(Area::corner).unwrap_or_default())
    }

    /// Whether what stands to this side of a cell reaches toward it. Labels are not counted.
    pub fn reaches(&self, at: Point, side: Side) -> bool {
        let next = at.step(side);
        self.get(next).is_some_and(|part| match &part.item {
            Item::Chip(chip) => chip.has_pin(next - part.at, side.opposite()),
            item => item.glyph().is_some_and(|glyph| glyph.reach().has(side.opposite())),
        })
    }

    /// The names in its chips, with their arguments.
    pub fn titles(&self) -> Vec<&str> {
        let chips = self.iter().flat_map(|part| match &part.item {
            Item::Chip(chip) => chip.title().into_iter().chain(chip.body.titles()).collect(),
            _ => Vec::new(),
        });
        chips.collect()
    }

    /// A row as it is written: with the cells and words of chips in place of the chips.
    pub(super) fn written_row(&self, y: i64) -> Vec<Placed> {
        let mut written = Vec::new();
        for part in self.row(y) {
            if let Item::Chip(chip) = &part.item {
                let inner = chip.body.written_row(y - part.at.y);
                written.extend(inner.into_iter().map(|it| it.shifted(part.at)));
            } else {
                written.push(part.clone());
            }
        }
        written
    }

    pub(super) fn character(&self, at: Point) -> Option<char> {
        let part = self.get(at)?;
        if let Item::Chip(chip) = &part.item {
            return chip.body.character(at - part.at);
        }
        let text = part.item.text();
        let mut columns = text.chars().flat_map(|it| repeat_n(it, it.width().unwrap_or(1)));
        columns.nth((at.x - part.at.x) as usize)
    }
}

impl FromIterator<Placed> for Parts {
    fn from_iter<Each: IntoIterator<Item = Placed>>(each: Each) -> Self {
        let mut parts = Self::default();
        each.into_iter().for_each(|part| parts.insert(part));
        parts
    }
}
