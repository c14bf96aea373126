//! A name with indices and fields, such as `cpu.bit[3].sum[0..4]`. It picks from a value, or from a chip.

use std::ops::Range;

use relayc_runtime::Place;
use relayc_syntax::ast::Ident;
use smallvec::SmallVec;

use crate::{Fault, error, plural};

/// A name and what follows it, with every index worked out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path {
    pub root: Ident,
    pub steps: Steps,
}

pub type Steps = SmallVec<[Step; 2]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Index(i64, Place),
    Slice { low: i64, high: Option<i64>, place: Place },
    Field(Ident),
}

/// Outermost first, and empty for a single wire.
pub type Shape = SmallVec<[u32; 2]>;

impl Path {
    pub fn place(&self) -> Place {
        self.steps.last().map_or(self.root.place, |step| self.root.place.to(step.place()))
    }
}

impl std::fmt::Display for Path {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.root.name)?;
        self.steps.iter().try_for_each(|step| match *step {
            Step::Index(index, _) => write!(out, "[{index}]"),
            Step::Slice { low, high: Some(high), .. } => write!(out, "[{low}..{high}]"),
            Step::Slice { low, high: None, .. } => write!(out, "[{low}..]"),
            Step::Field(field) => write!(out, ".{}", field.name),
        })
    }
}

impl Step {
    pub fn place(&self) -> Place {
        match *self {
            Self::Index(_, place) | Self::Slice { place, .. } => place,
            Self::Field(field) => field.place,
        }
    }

    /// What an index or slice picks from `owner`, which has `length` of `unit`.
    pub(crate) fn range(
        &self,
        length: u64,
        owner: impl std::fmt::Display,
        unit: &str,
    ) -> Result<Range<u64>, Fault> {
        let (low, high) = match *self {
            Self::Index(index, _) => (index, index.saturating_add(1)),
            Self::Slice { low, high, .. } => (low, high.unwrap_or(length as i64)),
            Self::Field(_) => unreachable!("callers refuse a field first"),
        };
        let is_index = matches!(self, Self::Index(..));
        if 0 <= low && low + i64::from(is_index && low < i64::MAX) <= high && high as u64 <= length
        {
            return Ok(low as u64..high as u64);
        }
        let picked =
            if is_index { format!("index {low}") } else { format!("the slice {low}..{high}") };
        if low > high && high >= 0 {
            return Err(error!("reversed_slice", "{picked} runs backwards")
                .label(self.place(), "the lower end comes first")
                .help(format!(
                    "a slice is `low..high` with `high` left out, as in `{high}..{}`",
                    low.saturating_add(1)
                )));
        }
        let error = error!("out_of_range", "{picked} is outside {owner}");
        Err(match length {
            0 => error.label(self.place(), "it is empty"),
            _ if low < 0 || high < 0 => {
                error.label(self.place(), format!("{unit}s are counted from 0"))
            }
            _ => {
                error.label(self.place(), format!("it has {}", plural(length, unit))).help(format!(
                    "the last {unit} is `[{}]`, and all of them are `[0..{length}]`",
                    length - 1
                ))
            }
        })
    }

    pub(crate) fn no_instance(&self, owner: &str) -> Fault {
        error!("not_an_instance", "{owner} is neither an instance of a chip nor a cable")
            .label(self.place(), "only those have names inside them")
            .help("pick a bit with `[0]`, or name an instance with `let name = Chip(...);`")
    }
}
