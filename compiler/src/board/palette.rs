//! The colours of a board that is painted.

use super::{Glyph, Side, Sides};

pub type Colour = [u8; 3];

pub struct Entry {
    pub glyph: Glyph,
    pub meaning: &'static str,
    /// The documented colour, then what paint programs offer under the same name.
    pub shades: &'static [Colour],
}

const fn entry(glyph: Glyph, meaning: &'static str, shades: &'static [Colour]) -> Entry {
    Entry { glyph, meaning, shades }
}

pub const PALETTE: [Entry; 12] = [
    entry(Glyph::Empty, "ground", &[[255, 255, 255]]),
    entry(Glyph::Wire(Sides::ALL), "wire", &[[0, 0, 0]]),
    entry(Glyph::Bridge, "bridge", &[[128, 128, 128]]),
    entry(Glyph::Power, "power", &[[255, 0, 0], [237, 28, 36]]),
    entry(Glyph::Lamp, "lamp", &[[255, 255, 0], [255, 216, 0]]),
    entry(Glyph::Input, "input", &[[255, 128, 0], [255, 127, 39], [255, 165, 0]]),
    entry(
        Glyph::Switch { normally_closed: false },
        "closing switch",
        &[[0, 192, 0], [0, 255, 0], [0, 128, 0], [34, 177, 76], [76, 255, 0]],
    ),
    entry(Glyph::Switch { normally_closed: true }, "opening switch", &[[0, 0, 255], [63, 72, 204]]),
    entry(Glyph::Diode(Side::East), "diode to the right", &[[0, 255, 255], [0, 162, 232]]),
    entry(Glyph::Diode(Side::West), "diode to the left", &[[255, 0, 255]]),
    entry(Glyph::Diode(Side::North), "diode upwards", &[[128, 0, 128], [163, 73, 164]]),
    entry(Glyph::Diode(Side::South), "diode downwards", &[[139, 69, 19], [185, 122, 87]]),
];

/// How far from a shade a colour may lie. Much more, and blends of two colours would pass.
const TOLERANCE: u32 = 44;

/// The palette's greys lie 8 apart at the closest, and programs round differently.
const GREY_TOLERANCE: u8 = 2;

/// The entry nearest to a colour: as an error, if even that is too far.
pub(super) fn of_colour(colour: Colour) -> Result<&'static Entry, &'static Entry> {
    let square = |shade: &Colour| {
        shade.iter().zip(colour).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum::<u32>()
    };
    nearest(|entry| entry.shades.iter().map(square).min().unwrap_or(u32::MAX), TOLERANCE.pow(2))
}

/// The same in a picture that has no colours, by the brightness of each documented one.
pub(super) fn of_grey(level: u8) -> Result<&'static Entry, &'static Entry> {
    nearest(|entry| entry.grey().abs_diff(level).into(), GREY_TOLERANCE.into())
}

fn nearest(distance: impl Fn(&Entry) -> u32, most: u32) -> Result<&'static Entry, &'static Entry> {
    let entry = PALETTE.iter().min_by_key(|entry| distance(entry)).expect("it is not empty");
    if distance(entry) <= most { Ok(entry) } else { Err(entry) }
}

impl Entry {
    pub fn colour(&self) -> Colour {
        self.shades[0]
    }

    /// Its luma by ITU-R BT.601.
    pub fn grey(&self) -> u8 {
        let [red, green, blue] = self.colour().map(u32::from);
        ((299 * red + 587 * green + 114 * blue + 500) / 1000) as u8
    }
}
