//! From a path such as `cpu.bit[3].sum[0..4]` to its wires.

use std::borrow::Cow;
use std::ops::Range;

use relayc_runtime::{Bus, Chip, Item, Member, Name, Place, Wire, indexed_name};
use smallvec::SmallVec;

use crate::syntax::ast::{Expr, ExprKind, Ident};
use crate::value::{self, Context, Outcome};
use crate::{Diagnostic, Fault, plural};

/// A name and what follows it, with every index worked out.
#[derive(Clone, Debug)]
pub struct Path {
    pub root: Ident,
    pub steps: Steps,
}

pub type Steps = SmallVec<[Step; 2]>;

#[derive(Clone, Copy, Debug)]
pub enum Step {
    Index(i64, Place),
    Slice { low: i64, high: Option<i64>, place: Place },
    Field(Ident),
}

/// Outermost first, and empty for a single wire.
pub type Shape = SmallVec<[u32; 2]>;

#[derive(Clone, Debug)]
pub struct Wires {
    pub bus: Bus,
    pub shape: Shape,
}

impl Path {
    /// `None` if the expression does not start with a name.
    pub fn of<C: Context + ?Sized>(context: &mut C, expr: &Expr) -> Outcome<Option<Self>> {
        let mut steps = Steps::new();
        let base = split(context, expr, &mut steps)?;
        let ExprKind::Name(name) = base.kind else { return Ok(None) };
        Ok(Some(Self { root: Ident { name, place: base.place }, steps }))
    }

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

/// Works out the indices and fields at the end of `expr`, and gives what stands before them.
pub fn split<'e, C: Context + ?Sized>(
    context: &mut C,
    expr: &'e Expr,
    steps: &mut Steps,
) -> Outcome<&'e Expr> {
    let inner = match &expr.kind {
        ExprKind::Index(pair) => &pair[0],
        ExprKind::Slice(slice) => &slice.base,
        ExprKind::Field(field) => &field.0,
        _ => return Ok(expr),
    };
    let base = split(context, inner, steps)?;
    let mut index = |expr: &Expr| -> Outcome<i64> {
        let index = value::integer(context, expr)?;
        Ok(index.small().unwrap_or(if index.is_negative() { i64::MIN } else { i64::MAX }))
    };
    let place = Place { start: inner.place.end, ..expr.place };
    steps.push(match &expr.kind {
        ExprKind::Index(pair) => Step::Index(index(&pair[1])?, place),
        ExprKind::Slice(slice) => Step::Slice {
            low: slice.low.as_ref().map_or(Ok(0), &mut index)?,
            high: slice.high.as_ref().map(&mut index).transpose()?,
            place,
        },
        ExprKind::Field(field) => Step::Field(field.1),
        _ => unreachable!("anything else is the base"),
    });
    Ok(base)
}

/// The wires that `path` names in `chip`. `turn` holds the values of the loops that both the path
/// and its first name's declaration stand in.
pub fn select(chip: &Chip, path: &Path, turn: &[i64]) -> Result<Wires, Fault> {
    let (mut chip, mut offset, mut name, mut steps) = (chip, 0, path.root, &path.steps[..]);
    if name.name == "power" && !chip.families.contains_key(&name.name) {
        return narrow(&Wire::POWER.into(), &[], steps, "power");
    }
    let mut indices = SmallVec::<[i64; 2]>::from_slice(turn);
    loop {
        let family = chip.families.get(&name.name).ok_or_else(|| unknown_name(chip, name))?;
        let is_instance = family.members[0].signal().is_none();
        // An instance has no bits, so indices after this turn's instance pick another turn's.
        let written = steps.iter().take_while(|step| matches!(step, Step::Index(..))).count();
        if is_instance {
            indices.truncate(family.depth().saturating_sub(written));
        }
        while let (true, [Step::Index(index, _), rest @ ..]) =
            (indices.len() < family.depth(), steps)
        {
            indices.push(*index);
            steps = rest;
        }
        let members = family.starting_with(&indices[..indices.len().min(family.depth())]);
        let place = steps
            .first()
            .map_or(path.place(), |next| Place { end: next.place().start, ..name.place });
        let shown = || indexed_name(&name.name, &indices);
        let (bus, shape) = match members {
            [] => return Err(no_such_turn(name.name, &shown(), &family.members, place)),
            _ if indices.len() < family.depth() => gather(members, &shown(), place)?,
            [Member { item: Item::Signal(signal), .. }, ..] => {
                (Cow::Borrowed(&signal.wires), Cow::Borrowed(&signal.shape[..]))
            }
            [Member { item: Item::Child(child), .. }, ..] => {
                let child = &chip.children[*child as usize];
                let [Step::Field(field), rest @ ..] = steps else {
                    return Err(not_wires(&shown(), &child.chip, place));
                };
                (chip, offset, name, steps) =
                    (&child.chip, offset + child.offset.wires, *field, rest);
                indices.clear();
                continue;
            }
        };
        let mut wires = narrow(&bus, &shape, steps, &name.name)?;
        if offset > 0 {
            wires.bus = wires.bus.shifted(offset);
        }
        return Ok(wires);
    }
}

/// Takes rows, bits and slices from wires that are called `name`.
pub fn narrow(bus: &Bus, shape: &[u32], steps: &[Step], name: &str) -> Result<Wires, Fault> {
    let (mut shape, mut start) = (Shape::from_slice(shape), 0);
    for (depth, step) in steps.iter().enumerate() {
        let owner = std::fmt::from_fn(|out| match depth {
            0 => write!(out, "`{name}`"),
            _ => write!(out, "this part of `{name}`"),
        });
        if let Step::Field(_) = step {
            return Err(step.no_instance(&format!("`{name}`")));
        }
        let Some(&length) = shape.first() else {
            return Err(Diagnostic::error("not_a_bus", format!("{owner} is a single wire"))
                .label(step.place(), "it has no bits to pick from")
                .help("leave out the index, or declare it with a width")
                .fix(step.place(), ""));
        };
        let range =
            step.range(length.into(), owner, if shape.len() > 1 { "row" } else { "bit" })?;
        start += range.start as u32 * shape[1..].iter().product::<u32>();
        match step {
            Step::Index(..) => drop(shape.remove(0)),
            _ => shape[0] = (range.end - range.start) as u32,
        }
    }
    Ok(Wires { bus: bus.slice(start..start + shape.iter().product::<u32>()), shape })
}

/// A name from inside a loop, without its indices, is an array with a row for each turn.
fn gather(
    members: &[Member],
    name: &str,
    place: Place,
) -> Result<(Cow<'static, Bus>, Cow<'static, [u32]>), Fault> {
    let needs_index = |reason: &str| {
        let example = indexed_name(name, &members[0].indices[name.matches('[').count()..]);
        Diagnostic::error(
            "missing_index",
            format!("`{name}` is declared in a loop, and needs an index"),
        )
        .label(place, reason)
        .label(members[0].place, "declared here")
        .help(format!("pick one turn of the loop, as in `{example}`"))
    };
    let row = &members[0].signal().ok_or_else(|| needs_index("these are several chips"))?.shape;
    let mut bus = Bus::default();
    for (position, member) in (0..).zip(members) {
        let in_order = member.indices[name.matches('[').count()..] == [position];
        match member.signal() {
            Some(signal) if in_order && signal.shape == *row => bus.append(&signal.wires),
            _ => return Err(needs_index("its turns are not rows of one width, counted from 0")),
        }
    }
    let shape = [members.len() as u32].into_iter().chain(row.iter().copied());
    Ok((Cow::Owned(bus), shape.collect()))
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
            return Err(Diagnostic::error("reversed_slice", format!("{picked} runs backwards"))
                .label(self.place(), "the lower end comes first")
                .help(format!(
                    "a slice is `low..high` with `high` left out, as in `{high}..{}`",
                    low.saturating_add(1)
                )));
        }
        let error = Diagnostic::error("out_of_range", format!("{picked} is outside {owner}"));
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
        Diagnostic::error("not_an_instance", format!("{owner} is not an instance of a chip"))
            .label(self.place(), "only an instance has names inside it")
            .help("pick a bit with `[0]`, or name an instance with `let name = Chip(...);`")
    }
}

pub(crate) fn unknown_name(chip: &Chip, Ident { name, place }: Ident) -> Fault {
    Diagnostic::error("unknown_name", format!("`{}` has nothing called `{name}`", chip.name))
        .label(place, "not found")
        .help(format!("its names are {}", crate::listed(chip.families.keys())))
        .suggest(place, &name, chip.families.keys())
}

fn no_such_turn(name: Name, wanted: &str, members: &[Member], place: Place) -> Fault {
    let [first, last] = [0, members.len() - 1].map(|at| indexed_name(&name, &members[at].indices));
    Diagnostic::error("out_of_range", format!("there is no `{wanted}`"))
        .label(place, "no turn of the loop declares it")
        .label(members[0].place, "declared here")
        .help(format!("the first is `{first}` and the last is `{last}`"))
}

fn not_wires(name: &str, chip: &Chip, place: Place) -> Fault {
    let port = chip.ports().last().map_or("port", |(port, _)| port.as_str());
    Diagnostic::error("not_a_wire", format!("`{name}` is a chip, not a wire"))
        .label(place, format!("this is an instance of `{}`", chip.name))
        .help(format!("name one of its ports, as in `{name}.{port}`"))
}
