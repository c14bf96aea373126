//! The tools for wires and single cells, and the eraser.

use relayc_compiler::board::{Glyph, Side, Sides};

use super::Stroke;
use crate::Outcome;
use crate::geometry::{Area, Point};
use crate::protocol::Part;
use crate::sheet::Item;

const JUNCTION: Glyph = Glyph::Wire(Sides::ALL);
pub(super) const OCCUPIED: &str = "Erase what stands there first.";

impl Stroke<'_> {
    pub(super) fn draw(&mut self, at: Point) {
        if self.sheet.parts.get(at).is_none() && !self.rules.locks(Area::at(at)) {
            self.set(at, Some(JUNCTION));
        }
    }

    /// A word or a chip goes whole.
    pub(super) fn erase(&mut self, at: Point) {
        match self.sheet.parts.get(at) {
            Some(part) if self.rules.locks(part.area()) => {}
            Some(part) if part.item.glyph().is_some() => self.set(at, None),
            _ => drop(self.sheet.parts.take(Area::at(at))),
        }
    }

    pub(super) fn click(&mut self, at: Point) -> Outcome {
        let parts = &self.sheet.parts;
        let is_met = |side| {
            parts.reaches(at, side)
                || parts.get(at.step(side)).is_some_and(|it| it.item.name().is_some())
        };
        let glyph = match parts.get(at).map_or(Some(Glyph::Empty), |part| part.item.glyph()) {
            Some(Glyph::Switch { normally_closed }) => {
                Some(Glyph::Switch { normally_closed: !normally_closed })
            }
            Some(JUNCTION) if Side::ALL.into_iter().all(is_met) => {
                return self.place(at, Part::Bridge);
            }
            Some(Glyph::Bridge | Glyph::Empty) => Some(JUNCTION),
            Some(Glyph::Diode(_)) => return self.place(at, Part::Diode),
            Some(Glyph::Wire(_) | Glyph::Power | Glyph::Lamp) => None,
            _ => return Ok(()),
        };
        self.rules.check_unlocked(Area::at(at))?;
        self.set(at, glyph);
        Ok(())
    }

    pub(super) fn place(&mut self, at: Point, part: Part) -> Outcome {
        self.rules.allow(part)?;
        self.rules.check_unlocked(Area::at(at))?;
        let old = self.sheet.parts.get(at).map_or(Some(Glyph::Empty), |part| part.item.glyph());
        let is_beside = |side| self.conducts(at.step(side));
        let is_upright = !is_beside(Side::West) && is_beside(Side::North);
        let glyph = match (part, old.ok_or(OCCUPIED)?) {
            (Part::Switch, glyph) => Glyph::Switch { normally_closed: glyph == Glyph::of('/') },
            (Part::Diode, Glyph::Diode(side)) => Glyph::Diode(side.clockwise()),
            (Part::Diode, _) => Glyph::Diode(if is_upright { Side::South } else { Side::East }),
            (Part::Bridge, _) => Glyph::Bridge,
            (Part::Lamp, _) => Glyph::Lamp,
            (Part::Power, _) => Glyph::Power,
            _ => JUNCTION,
        };
        self.set(at, Some(glyph));
        Ok(())
    }

    /// Sets one cell, to which the wires around it then shape themselves.
    fn set(&mut self, at: Point, glyph: Option<Glyph>) {
        match glyph {
            Some(glyph) => self.sheet.parts.insert(Item::from(glyph).at(at)),
            None => drop(self.sheet.parts.take(Area::at(at))),
        }
        for wire in Side::ALL.map(|side| at.step(side)).into_iter().chain([at]) {
            let Some(Glyph::Wire(drawn)) = self.sheet.parts.glyph(wire) else { continue };
            let around: Sides =
                Side::ALL.into_iter().filter(|&it| self.conducts(wire.step(it))).collect();
            // It reaches for the cell that was set, but for nothing that it passed by before.
            let meets: Sides =
                around.iter().filter(|&it| drawn.has(it) || wire.step(it) == at).collect();
            let shape = match meets {
                Sides::HORIZONTAL | Sides::VERTICAL => meets,
                _ if around == meets => Sides::ALL,
                _ => drawn | meets,
            };
            if shape != drawn {
                self.sheet.parts.insert(Item::from(Glyph::Wire(shape)).at(wire));
            }
        }
    }

    fn conducts(&self, at: Point) -> bool {
        self.sheet.parts.get(at).is_some_and(|part| !matches!(part.item, Item::Note(_)))
    }
}
