//! Lamp arrays as text: seven-segment digits and dot matrices.

use itertools::{Itertools, iproduct};
use relayc_workbench::machine::Face;
use unicode_width::UnicodeWidthStr;

/// A wider matrix would not fit a terminal at two characters a dot.
const MOST_LARGE_DOTS: usize = 48;

/// `text`, and spaces that fill `room` columns of a terminal.
pub fn padded(text: &str, room: usize) -> String {
    text.to_owned() + &" ".repeat(room - text.width())
}

/// The lines that show a lamp array, or `None` if it is no display. A dot matrix shrinks to fit
/// `width` characters. `lit` takes a bit's number.
pub fn picture(shape: &[u32], width: usize, lit: impl Fn(usize) -> bool) -> Option<Vec<String>> {
    match Face::of(shape)? {
        Face::Digits { rows, columns } => Some(digits(rows, columns, lit)),
        Face::Dots { rows, columns } if columns <= MOST_LARGE_DOTS.min(width / 2) => {
            Some(large_dots(rows, columns, lit))
        }
        Face::Dots { rows, columns } => {
            // One dot stands for a square of lamps, and shows if any is lit, so thin lines stay.
            let side = columns.div_ceil(2).div_ceil(width.max(1));
            let span = |at: usize, end: usize| at * side..end.min((at + 1) * side);
            let any_lit = |y, x| {
                iproduct!(span(y, rows), span(x, columns)).any(|(y, x)| lit(y * columns + x))
            };
            Some(braille_dots(rows.div_ceil(side), columns.div_ceil(side), any_lit))
        }
    }
}

/// Digit 0 of each row is on the right, as in a number.
fn digits(rows: usize, count: usize, lit: impl Fn(usize) -> bool) -> Vec<String> {
    /// A digit's three lines, with the segment at each place.
    const STROKES: [[Option<usize>; 3]; 3] =
        [[None, Some(0), None], [Some(5), Some(6), Some(1)], [Some(4), Some(3), Some(2)]];
    let line = |(row, strokes): (usize, [Option<usize>; 3])| {
        let part_of = |digit: usize| -> String {
            let is_lit = |segment| lit((row * count + digit) * Face::SEGMENTS + segment);
            let marks = strokes.iter().zip("|_|".chars());
            marks
                .map(|(segment, mark)| if segment.is_some_and(is_lit) { mark } else { ' ' })
                .collect()
        };
        (0..count).rev().map(part_of).join(" ")
    };
    (0..rows).cartesian_product(STROKES).map(line).collect()
}

fn large_dots(rows: usize, columns: usize, lit: impl Fn(usize) -> bool) -> Vec<String> {
    let dot = |bit| if lit(bit) { '●' } else { '·' };
    (0..rows).map(|row| (row * columns..(row + 1) * columns).map(dot).join(" ")).collect()
}

/// Each character holds two columns of four rows.
fn braille_dots(rows: usize, columns: usize, lit: impl Fn(usize, usize) -> bool) -> Vec<String> {
    const BLANK: u32 = 0x2800;
    /// The row and column of each bit of a character's code, from the lowest.
    const DOTS: [(usize, usize); 8] =
        [(0, 0), (1, 0), (2, 0), (0, 1), (1, 1), (2, 1), (3, 0), (3, 1)];
    let cell = |top: usize, left: usize| {
        let raised = DOTS.iter().positions(|(down, across)| lit(top + down, left + across));
        char::from_u32(raised.fold(BLANK, |code, bit| code | 1 << bit))
    };
    let line = |top| (0..columns).step_by(2).filter_map(|left| cell(top, left)).collect();
    (0..rows).step_by(4).map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::picture;

    fn drawn(shape: &[u32], bits: u64) -> Option<Vec<String>> {
        picture(shape, 80, |bit| bit < 64 && bits >> bit & 1 == 1)
    }

    #[test]
    fn digit_0_is_on_the_right() {
        let forty_two = 0x66 << 7 | 0x5b;
        assert_eq!(drawn(&[2, 7], forty_two).unwrap(), ["     _ ", "|_|  _|", "  | |_ "]);
        assert_eq!(drawn(&[7], 0x7f).unwrap(), [" _ ", "|_|", "|_|"]);
        assert_eq!(drawn(&[2, 1, 7], 0x06 << 7).unwrap()[3..], ["   ", "  |", "  |"]);
    }

    #[test]
    fn dot_0_is_at_the_top_left() {
        assert_eq!(drawn(&[2, 3], 0b110_001).unwrap(), ["● · ·", "· ● ●"]);
    }

    #[test]
    fn a_wide_matrix_is_drawn_in_braille() {
        let lines = drawn(&[5, 49], 1 << 50 | 1 << 48 | 1).unwrap();
        assert_eq!(lines, [format!("⠑{}⠁", "⠀".repeat(23)), "⠀".repeat(25)]);
    }

    #[test]
    fn a_matrix_shrinks_to_fit() {
        assert_eq!(picture(&[8, 8], 2, |bit| bit == 0 || bit == 63).unwrap(), ["⠁⢀"]);
    }

    #[test]
    fn other_shapes_are_no_display() {
        for shape in [&[][..], &[8], &[2, 2, 2], &[0, 7]] {
            assert_eq!(drawn(shape, 0), None);
        }
    }
}
