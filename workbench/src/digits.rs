//! Seven-segment digits as the page draws them.

use relayc_compiler::board::{self, Bar};
use relayc_runtime::Segment;

use crate::circuit::Circuit;
use crate::geometry::Area;
use crate::protocol::{Digit, Role, Word};

impl Circuit {
    /// Those that reach into `area`.
    pub fn digits_in(&self, area: Area) -> Vec<Digit> {
        let digits = self.drawing.board.digits().enumerate();
        let near =
            digits.filter(|(_, digit)| self.area(digit.outline.bounds).overlap(area).is_some());
        near.map(|(number, digit)| self.drawn_digit(number, digit)).collect()
    }

    /// The seven lamps of a digit.
    pub fn bars(&self, digit: &Digit) -> Vec<Segment> {
        self.live.netlist.segments(&self.drawing.bars[digit.number])
    }

    fn drawn_digit(&self, number: usize, digit: board::Digit) -> Digit {
        let bars = digit.bars().map(|Bar { left, top, width, height }| [left, top, width, height]);
        let captions = digit.captions().map(|(word, text)| {
            let at = self.origin.point(word.position);
            Word { at, width: word.width.into(), text: text.to_owned(), role: Role::Chip }
        });
        Digit { number, area: self.area(digit.outline.bounds), bars, captions: captions.collect() }
    }
}
