//! Places on a board that has no edges.

use derive_more::{Add, Sub};
use itertools::iproduct;
use relayc_compiler::board::Side;
use serde::{Deserialize, Serialize};

/// The cells along a side of a chunk.
pub const CHUNK: i64 = 64;

/// What arrives has 32 bits, so that no sum or area overflows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Add, Sub, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(type = "[x: number, y: number]"))]
#[serde(from = "(i32, i32)", into = "(i64, i64)")]
pub struct Point {
    pub x: i64,
    pub y: i64,
}

impl Point {
    pub const fn new(x: i64, y: i64) -> Self {
        Self { x, y }
    }

    pub fn step(self, side: Side) -> Self {
        let (down, right) = side.offset();
        self + Self::new(right.into(), down.into())
    }

    pub fn chunk(self) -> Self {
        Self::new(self.x.div_euclid(CHUNK), self.y.div_euclid(CHUNK))
    }
}

impl From<(i32, i32)> for Point {
    fn from((x, y): (i32, i32)) -> Self {
        Self::new(x.into(), y.into())
    }
}

impl From<Point> for (i64, i64) {
    fn from(point: Point) -> Self {
        (point.x, point.y)
    }
}

/// Its edges belong to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Area {
    #[serde(deserialize_with = "small")]
    pub left: i64,
    #[serde(deserialize_with = "small")]
    pub top: i64,
    #[serde(deserialize_with = "small")]
    pub right: i64,
    #[serde(deserialize_with = "small")]
    pub bottom: i64,
}

fn small<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<i64, D::Error> {
    i32::deserialize(deserializer).map(i64::from)
}

impl Area {
    pub fn at(Point { x, y }: Point) -> Self {
        Self { left: x, top: y, right: x, bottom: y }
    }

    pub fn sized(Point { x, y }: Point, width: i64, height: i64) -> Self {
        Self { left: x, top: y, right: x + width - 1, bottom: y + height - 1 }
    }

    pub fn of_chunk(Point { x, y }: Point) -> Self {
        let (left, top) = (x * CHUNK, y * CHUNK);
        Self { left, top, right: left + CHUNK - 1, bottom: top + CHUNK - 1 }
    }

    /// The least that holds all the points.
    pub fn around(points: impl IntoIterator<Item = Point>) -> Option<Self> {
        points.into_iter().map(Self::at).reduce(Self::with)
    }

    pub fn with(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    pub fn overlap(self, other: Self) -> Option<Self> {
        let (left, top) = (self.left.max(other.left), self.top.max(other.top));
        let (right, bottom) = (self.right.min(other.right), self.bottom.min(other.bottom));
        (left <= right && top <= bottom).then_some(Self { left, top, right, bottom })
    }

    pub fn corner(self) -> Point {
        Point::new(self.left, self.top)
    }

    pub fn width(self) -> i64 {
        self.right + 1 - self.left
    }

    pub fn height(self) -> i64 {
        self.bottom + 1 - self.top
    }

    pub fn centre(self) -> Point {
        self.corner() + Point::new(self.width() / 2, self.height() / 2)
    }

    pub fn shifted(self, by: Point) -> Self {
        Self::sized(self.corner() + by, self.width(), self.height())
    }

    pub fn contains(self, point: Point) -> bool {
        self.overlap(Self::at(point)).is_some()
    }

    pub fn size(self) -> u64 {
        let (width, height) = (self.right.abs_diff(self.left), self.bottom.abs_diff(self.top));
        (width + 1).saturating_mul(height + 1)
    }

    /// In reading order.
    pub fn points(self) -> impl Iterator<Item = Point> {
        iproduct!(self.top..=self.bottom, self.left..=self.right).map(|(y, x)| Point::new(x, y))
    }
}
