//! The shapes of a picture, and the look that lit ones share: wires that glow on a dark ground.

use derive_more::{Add, Mul};
use relayc_runtime::Segment;
use unicode_width::UnicodeWidthStr;

const GROUND: &str = "#12151c";
pub const PLATE: &str = "#1f2531";
pub const MUTED: &str = "#8791a5";
pub const BRIGHT: &str = "#e8ecf4";
pub const CLOSER: &str = "#58d6a0";
pub const BREAKER: &str = "#f2798f";
const UNPOWERED: &str = "#4b5568";
pub const POWERED: &str = "#ffc24a";

/// On paper, a unit is so many points.
pub const POINTS_A_UNIT: f32 = 0.5;
/// The width of a letter, as a share of the font's size.
pub const ADVANCE: f32 = 0.602;
pub const FONT_SIZE: f32 = 13.0;
const MARGIN: f32 = 24.0;
pub const HALO_RADIUS: f32 = 24.0;
pub const OUTLINE_WIDTH: f32 = 1.5;
pub const WIRE_WIDTH: f32 = 2.5;
/// How opaque a halo is, from its centre outwards.
pub const HALO: [(f32, f32); 3] = [(0.0, 0.9), (0.5, 0.25), (1.0, 0.0)];
/// The strokes of the wires from the lowest: which wires, colour, width and opacity.
pub const WIRE_STROKES: [(bool, Colour, f32, f32); 4] = [
    (true, "#ff9d2e", 13.0, 0.1),
    (true, "#ff9d2e", 7.0, 0.22),
    (false, UNPOWERED, WIRE_WIDTH, 1.0),
    (true, POWERED, WIRE_WIDTH, 1.0),
];

#[derive(Clone, Copy, Default, Add, Mul)]
pub struct Point(pub f32, pub f32);

pub fn wire_colour(powered: bool) -> &'static str {
    if powered { POWERED } else { UNPOWERED }
}

pub fn text_width(text: &str) -> f32 {
    text.width() as f32 * FONT_SIZE * ADVANCE
}

/// How much of a text lies before its anchor.
pub fn share_before(anchor: &str) -> f32 {
    match anchor {
        "end" => 1.0,
        "middle" => 0.5,
        _ => 0.0,
    }
}

/// A colour as `#rrggbb`, or `none`.
pub type Colour = &'static str;

pub fn rgb(colour: Colour) -> Option<[u8; 3]> {
    let [_, rgb @ ..] = u32::from_str_radix(colour.strip_prefix('#')?, 16).ok()?.to_be_bytes();
    Some(rgb)
}

pub enum Shape {
    Rectangle {
        corner: Point,
        size: Point,
        radius: f32,
        fill: Colour,
        stroke: Colour,
    },
    Line([Point; 2], Colour),
    /// As thin as an outline.
    Polyline(Vec<Point>, Colour),
    Circle {
        centre: Point,
        radius: f32,
        fill: Colour,
        stroke: Colour,
    },
    /// The glow round a lit lamp.
    Halo(Point),
    Triangle([Point; 3], Colour),
    /// `at` is on the baseline, and `anchor` is SVG's `text-anchor`.
    Text {
        at: Point,
        anchor: &'static str,
        text: String,
        colour: Colour,
        size: f32,
    },
    /// With its class in SVG.
    Group(&'static str, Vec<Shape>),
}

impl Shape {
    /// Calls `visit` with each shape in it that is no group.
    pub fn each(&self, visit: &mut impl FnMut(&Self)) {
        match self {
            Self::Group(_, shapes) => shapes.iter().for_each(|shape| shape.each(visit)),
            _ => visit(self),
        }
    }
}

/// Shapes to be shown as SVG or as pixels. Plates lie below all wires, and parts above them.
#[derive(Default)]
pub struct Canvas {
    /// With the margin all round.
    pub(super) size: Point,
    /// It is printed at [`POINTS_A_UNIT`].
    pub(super) is_paper: bool,
    pub(super) plates: Vec<Shape>,
    /// Unpowered, and powered.
    pub(super) wires: [Vec<[Point; 2]>; 2],
    pub(super) parts: Vec<Shape>,
    /// Each with two opposite corners. The later lie on top.
    spots: Vec<([Point; 2], Target)>,
}

/// What a click on a picture may mean.
#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Segment(Segment),
    /// By its index among the chip's children.
    Child(usize),
}

impl Canvas {
    pub fn paper(size: Point, parts: Vec<Shape>) -> Self {
        let mut page = Self { size, is_paper: true, parts, ..Self::default() };
        // It covers the last pixels too, which the page fills only in part.
        page.plate(Point(0.0, 0.0), size + Point(1.0, 1.0), 0.0, "#ffffff");
        page
    }

    /// How far the origin lies from the corner.
    pub(super) fn margin(&self) -> f32 {
        if self.is_paper { 0.0 } else { MARGIN }
    }

    /// Reaches so far around a line, or a box, with these opposite corners.
    pub(super) fn spot(&mut self, [a, b]: [Point; 2], reach: f32, target: Target) {
        let first = Point(a.0.min(b.0) - reach, a.1.min(b.1) - reach);
        self.spots.push(([first, Point(a.0.max(b.0) + reach, a.1.max(b.1) + reach)], target));
    }

    /// Each with its left, top, width and height in the picture. The later lie on top.
    pub fn spots(&self) -> impl Iterator<Item = ([f32; 4], Target)> {
        self.spots.iter().map(|&([Point(left, top), Point(right, bottom)], target)| {
            ([left + self.margin(), top + self.margin(), right - left, bottom - top], target)
        })
    }

    pub fn wire(&mut self, from: Point, to: Point, powered: bool) {
        self.wires[usize::from(powered)].push([from, to]);
    }

    pub fn plate(&mut self, corner: Point, size: Point, radius: f32, fill: Colour) {
        self.plates.push(Shape::Rectangle { corner, size, radius, fill, stroke: "none" });
    }

    pub fn frame(&mut self, corner: Point, size: Point, radius: f32, stroke: Colour) {
        self.parts.push(Shape::Rectangle { corner, size, radius, fill: PLATE, stroke });
    }

    pub fn stroke(&mut self, from: Point, to: Point, colour: Colour) {
        self.parts.push(Shape::Line([from, to], colour));
    }

    pub fn circle(&mut self, centre: Point, radius: f32, fill: Colour, stroke: Colour) {
        self.parts.push(Shape::Circle { centre, radius, fill, stroke });
    }

    pub fn lamp(&mut self, centre: Point, powered: bool) {
        if powered {
            self.parts.push(Shape::Halo(centre));
        }
        self.circle(centre, 7.5, if powered { "#fff6d8" } else { PLATE }, wire_colour(powered));
    }

    /// One of the seven of a digit.
    pub fn bar(&mut self, corner: Point, size: Point, powered: bool) {
        let (radius, fill) = (size.0.min(size.1) / 2.0, if powered { POWERED } else { PLATE });
        self.parts.push(Shape::Rectangle { corner, size, radius, fill, stroke: "none" });
    }

    /// `along` is one unit long, and points the way that it conducts.
    pub fn diode(&mut self, centre: Point, along: Point, powered: bool) {
        let (across, colour) = (Point(along.1, along.0) * 6.0, wire_colour(powered));
        let (tip, base) = (centre + along * 5.0, centre + along * -5.0);
        self.parts.push(Shape::Triangle([tip, base + across, base + across * -1.0], colour));
        self.stroke(tip + across, tip + across * -1.0, colour);
    }

    /// A name on a wire.
    pub fn tag(&mut self, centre: Point, width: f32, name: &str, powered: bool) {
        let corner = centre + Point(-width / 2.0, -9.0);
        self.frame(corner, Point(width, 18.0), 6.0, wire_colour(powered));
        self.text(centre, "middle", name, if powered { POWERED } else { BRIGHT });
    }

    /// `at` is at half the text's height, and `anchor` is SVG's `text-anchor`.
    pub fn text(&mut self, at: Point, anchor: &'static str, text: &str, colour: Colour) {
        let (at, text) = (at + Point(0.0, 4.5), text.to_owned());
        self.parts.push(Shape::Text { at, anchor, text, colour, size: FONT_SIZE });
    }

    /// Shows everything from the origin to `size`, with the tick in the corner.
    pub fn finish(mut self, size: Point, tick: u64) -> Self {
        let size = Point(size.0.max(120.0), size.1 + 16.0);
        self.text(size, "end", &format!("tick {tick}"), MUTED);
        self.size = size + Point(2.0 * MARGIN, 2.0 * MARGIN);
        self.plate(Point(-MARGIN, -MARGIN), self.size, 0.0, GROUND);
        self.plates.rotate_right(1);
        self
    }
}
