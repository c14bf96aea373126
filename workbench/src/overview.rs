//! The whole board as a small picture, for a view that holds too many cells to be sent them.

use relayc_compiler::board::{Glyph, Side};

use crate::circuit::Circuit;
use crate::geometry::{Area, Point};
use crate::protocol::Overview;

/// Along the longer side.
const MOST_PIXELS: i64 = 800;

/// From the faintest. A pixel has the brightest shade among its cells.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shade {
    Empty,
    Dark,
    Lit,
    LitLamp,
}

impl Circuit {
    pub fn overview(&mut self) -> Overview {
        let area = self.bounds.unwrap_or(Area::at(Point::default()));
        let span = Point::new(area.right, area.bottom) - area.corner();
        let step = span.x.max(span.y) / MOST_PIXELS + 1;
        let (width, height) = (span.x / step + 1, span.y / step + 1);
        let mut shades = vec![Shade::Empty; (width * height) as usize];
        for (position, cell) in self.drawing.board.grid.cells() {
            let at = self.origin.point(position);
            if !area.contains(at) {
                continue;
            }
            let segment = self.segment(position, cell.joins.iter().next().unwrap_or(Side::North));
            let shade = match segment.is_some_and(|it| self.live.engine.powered(it)) {
                true if cell.glyph == Glyph::Lamp => Shade::LitLamp,
                true => Shade::Lit,
                false => Shade::Dark,
            };
            let Point { x, y } = at - area.corner();
            let pixel = &mut shades[(y / step * width + x / step) as usize];
            *pixel = shade.max(*pixel);
        }
        let pixels = shades.into_iter().map(|shade| char::from(b'0' + shade as u8)).collect();
        Overview { corner: area.corner(), step, width, pixels }
    }
}
