//! Which lamps a case wants lit.
//!
//! Lamps that the player has joined are one wire, yet may be wanted to differ. So a wish goes from
//! a label along the starting board's own cells, and never along what the player drew.

use std::collections::{HashMap, HashSet};
use std::iter::zip;

use relayc_compiler::board::{Glyph, Position, WordKind};

use super::Target;
use crate::circuit::Circuit;
use crate::geometry::Point;
use crate::shapes::Wishes;

impl Target {
    pub(crate) fn wishes(&self, circuit: &Circuit, locked: &HashSet<Point>) -> Wishes {
        if self.is_stopped {
            return Wishes::default();
        }
        let (case, is_due) = self.case(circuit.live.tick());
        let wanted =
            zip(&self.plan.outputs, &case.wanted).filter_map(|(port, it)| Some((port, (*it)?)));
        let bits = wanted.clone().flat_map(|(port, value)| {
            (0..port.width).map(move |bit| (port.bit_name(bit), value >> bit & 1 == 1))
        });
        let (bits, board) = (bits.collect::<HashMap<_, _>>(), &circuit.drawing.board);
        let labels = board.words.iter().filter(|word| word.kind == WordKind::Label);
        let labels = labels.filter_map(|word| Some((word, *bits.get(board.text(word.place))?)));
        let mut next: Vec<(Position, bool)> =
            labels.flat_map(|(word, wish)| word.positions().map(move |at| (at, wish))).collect();
        let mut cells = HashMap::new();
        while let Some((at, wish)) = next.pop() {
            let cell = board.grid.cell(at);
            if locked.contains(&circuit.origin.point(at))
                && cells.insert(at, wish).is_none()
                && matches!(cell.glyph, Glyph::Wire(_) | Glyph::Lamp | Glyph::Label(_))
            {
                next.extend(cell.joins.iter().map(|side| (at.step(side), wish)));
            }
        }
        Wishes { ports: wanted.map(|(port, value)| (port.name, value)).collect(), cells, is_due }
    }
}
