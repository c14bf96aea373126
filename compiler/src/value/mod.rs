//! What constants and the expressions of tests are worth.

mod column;
mod evaluate;
pub(crate) mod image;
mod integer;
mod number;
mod operators;
pub(crate) mod path;
mod small;

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use image::Image;
use itertools::Itertools;
use path::{Path, Shape};
use relayc_runtime::{Place, memory};
use relayc_syntax::ast::{Ident, Text};
use rustc_hash::FxBuildHasher;

use crate::{Diagnostic, Fault, Limits, error, out_of_memory};

pub use column::Column;
pub(crate) use evaluate::{check_assertion, single_argument, split};
pub use evaluate::{count, evaluate, integer, truth};
pub use integer::Integer;
pub use operators::apply;
pub use small::{Small, is_comparison, kept_width};

pub use crate::{Failure, Outcome};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Integer(Integer),
    /// An integer that knows its width, as wires and comparisons do: `!` stays within it, and in a
    /// list it takes so many bits.
    Bits(Integer, u32),
    List(Arc<List>),
}

/// What an expression's names mean.
pub trait Context {
    /// `None` if the name is no constant or variable, and so should be a wire.
    fn constant(&mut self, name: Ident) -> Outcome<Option<Value>>;

    /// What these wires hold. See [`path::select`] and [`Value::of_wires`].
    fn read(&mut self, path: &Path) -> Outcome<Value>;

    /// The shape of these wires, for `len`.
    fn shape(&mut self, path: &Path) -> Outcome<Shape>;

    /// A memory image, as a list. The name is relative to the file that it is written in.
    fn load(&mut self, file: &Text) -> Outcome<Value>;

    fn random(&mut self, bits: u32, place: Place) -> Outcome<Integer>;

    /// Accounts for work, a step being about one operation on small integers.
    fn spend(&mut self, steps: u64, place: Place) -> Outcome<()>;
}

impl Value {
    #[inline]
    pub fn bit(bit: bool) -> Self {
        Self::Bits(i64::from(bit).into(), 1)
    }

    /// What wires of this shape hold, where `next` reads so many more of them, from the lowest.
    /// An array is a list of rows.
    pub fn of_wires(shape: &[u32], next: &mut impl FnMut(u32) -> Integer) -> Self {
        match *shape {
            [] => Self::Bits(next(1), 1),
            [width] => Self::Bits(next(width), width),
            [rows, ..] => {
                let rows = (0..rows).map(|_| Self::of_wires(&shape[1..], next));
                Self::List(Arc::new(List::new(rows.collect())))
            }
        }
    }

    pub fn list(items: Vec<Self>, place: Place) -> Result<Self, Fault> {
        let list = List::new(items);
        check_list(list.size, list.depth, place)?;
        Ok(Self::List(Arc::new(list)))
    }

    /// The words of a memory image, which still know their lines.
    pub fn of_image(image: Image, place: Place) -> Result<Self, Fault> {
        room_for_items(image.length().into(), place)?;
        let list = List::new(image.words().into_iter().map(Self::Integer).collect());
        check_size(list.size, place)?;
        Ok(Self::List(Arc::new(List { image: Some(image), ..list })))
    }

    #[inline]
    pub fn items(&self) -> Option<&[Self]> {
        match self {
            Self::List(list) => Some(&list.items),
            _ => None,
        }
    }

    pub fn is_image(&self) -> bool {
        matches!(self, Self::List(list) if list.image.is_some())
    }

    /// A list has one if all its items do. There, 0 and 1 are one bit.
    #[inline]
    pub fn width(&self) -> Option<u32> {
        match self {
            Self::Integer(_) => None,
            Self::Bits(_, width) => Some(*width),
            Self::List(list) => list.width,
        }
    }

    /// A list counts as its items side by side, the first lowest.
    #[inline]
    pub fn to_integer(&self, place: Place) -> Result<Integer, Fault> {
        match self {
            Self::Integer(integer) | Self::Bits(integer, _) => Ok(integer.clone()),
            Self::List(_) => self.side_by_side(place),
        }
    }

    #[cold]
    fn side_by_side(&self, place: Place) -> Result<Integer, Fault> {
        if self.width().is_none() {
            return Err(error!("not_an_integer", "a list is not an integer")
                .label(place, format!("this is the list {self}"))
                .help("pick one item, as in `list[0]`"));
        }
        let mut bits = Vec::new();
        self.push_bits(&mut bits);
        Ok(Integer::from_bits(bits))
    }

    /// The bits that are 1 when wires of this shape hold this value. An integer fills them all; a
    /// list gives a row of an array with each item, and is padded with 0.
    pub fn ones_in(&self, shape: &[u32], place: Place) -> Result<Vec<u32>, Fault> {
        let mut ones = Vec::new();
        self.push_ones(shape, 0, place, &mut ones)?;
        Ok(ones)
    }

    fn push_ones(
        &self,
        shape: &[u32],
        start: u32,
        place: Place,
        ones: &mut Vec<u32>,
    ) -> Result<(), Fault> {
        if let Self::List(list) = self
            && let Some(image) = &list.image
        {
            ones.extend(image.ones_in(shape, place)?.into_iter().map(|bit| start + bit));
            return Ok(());
        }
        let width: u32 = shape.iter().product();
        let by_rows = shape.len() > 1 || (shape.len() == 1 && self.width().is_none());
        let Some(items) = self.items().filter(|_| by_rows) else {
            let integer = self.to_integer(place)?;
            check_fit(&integer, width, place)?;
            let set = (0..integer.bit_length() as u32).filter(|&bit| integer.bit(bit.into()));
            ones.extend(set.map(|bit| start + bit));
            return Ok(());
        };
        let rows = shape[0];
        if items.len() > rows as usize {
            let message = format!("a list of {} items does not fit in {rows} rows", items.len());
            return Err(Diagnostic::error("list_too_long", message)
                .label(place, format!("this has {} items", items.len()))
                .help("shorten the list, or give the array more rows"));
        }
        for (row, item) in (0..).zip(items) {
            item.push_ones(&shape[1..], start + row * (width / rows), place, ones)
                .map_err(|fault| fault.note(format!("it is item {row} of the list")))?;
        }
        Ok(())
    }

    fn push_bits(&self, bits: &mut Vec<bool>) {
        match self {
            Self::Integer(bit) => bits.push(bit.bit(0)),
            Self::Bits(integer, width) => {
                bits.extend((0..*width).map(|bit| integer.bit(bit.into())))
            }
            Self::List(list) => list.items.iter().for_each(|item| item.push_bits(bits)),
        }
    }

    /// How many lists are nested in one another here.
    #[inline]
    fn depth(&self) -> usize {
        if let Self::List(list) = self { list.depth } else { 0 }
    }

    /// In bits, and at least one.
    #[inline]
    fn size(&self) -> u64 {
        match self {
            Self::Integer(integer) => integer.bit_length().max(1),
            Self::Bits(_, width) => u64::from(*width).max(1),
            Self::List(list) => list.size.max(1),
        }
    }
}

impl From<i64> for Value {
    fn from(small: i64) -> Self {
        Self::Integer(small.into())
    }
}

/// A long list is cut short.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const SHOWN: usize = 16;
        match self {
            Self::Integer(integer) | Self::Bits(integer, _) => integer.fmt(out),
            Self::List(list) if list.depth > 2 => write!(out, "[…]"),
            Self::List(list) => {
                let more = if list.items.len() > SHOWN { ", …" } else { "" };
                write!(out, "[{}{more}]", list.items.iter().take(SHOWN).format(", "))
            }
        }
    }
}

/// Lists share their items, so what would take a walk over all of them is worked out once.
#[derive(Debug, PartialEq, Eq)]
pub struct List {
    hash: u64,
    size: u64,
    depth: usize,
    width: Option<u32>,
    items: Vec<Value>,
    image: Option<Image>,
}

impl List {
    fn new(items: Vec<Value>) -> Self {
        let width_of = |item: &Value| match item {
            Value::Integer(integer) => integer.fits(1).then_some(1),
            _ => item.width(),
        };
        Self {
            hash: FxBuildHasher.hash_one(&items),
            size: items.iter().map(Value::size).sum(),
            depth: 1 + items.iter().map(Value::depth).max().unwrap_or(0),
            width: items.iter().try_fold(0u32, |width, item| width.checked_add(width_of(item)?)),
            items,
            image: None,
        }
    }
}

impl Hash for List {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.hash.hash(hasher);
    }
}

/// Checks that so many wires can hold `integer`.
pub fn check_fit(integer: &Integer, width: u32, place: Place) -> Result<(), Fault> {
    if integer.fits(width) {
        return Ok(());
    }
    let error = error!("does_not_fit", "{integer} does not fit in {}", crate::plural(width, "bit"));
    Err(if integer.is_negative() {
        error
            .label(place, "this is negative")
            .help(format!("for two's complement, mask it: `(x) & ((1 << {width}) - 1)`"))
    } else {
        error
            .label(place, format!("this needs {}", crate::plural(integer.bit_length(), "bit")))
            .help(format!("the largest value that fits is {}", Integer::ones(width)))
    })
}

/// A list is made in one piece, and may be copied once.
fn room_for_items(count: u64, place: Place) -> Result<(), Fault> {
    memory::room_for(count, 2 * size_of::<Value>() as u64)
        .map_err(|shortage| out_of_memory(shortage).label(place, "this list"))
}

fn check_list(size: u64, depth: usize, place: Place) -> Result<(), Fault> {
    check_size(size, place)?;
    if depth > Limits::NESTING {
        let message = format!("lists may be nested at most {} deep", Limits::NESTING);
        return Err(Diagnostic::error("nesting_limit", message).label(place, "this is deeper"));
    }
    Ok(())
}

#[inline]
fn check_size(bits: u64, place: Place) -> Result<(), Fault> {
    if bits <= Limits::CONSTANT_BITS { Ok(()) } else { Err(too_large(place)) }
}

#[cold]
fn too_large(place: Place) -> Fault {
    error!("constant_limit", "a constant may have at most {} bits", Limits::CONSTANT_BITS)
        .label(place, "this would have more")
        .help("split it, or check the arithmetic that leads here")
}
