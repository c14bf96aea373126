//! Names with indices, for all rows at once: picking from values, and reading and setting wires.

use itertools::Itertools;
use relayc_compiler::path::{self, Path, Shape, Step};
use relayc_compiler::value::{Column, Value};
use relayc_runtime::{Bus, Place};
use relayc_syntax::ast::{Expr, ExprKind, Ident, Operator};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::script::{Access, Rows};
use super::tape::known;
use super::terms::{Term, Width, ones};
use super::walk::Walk;
use crate::probe::{self, check_settable};
use crate::testing::resolved::is_wire;

/// A slice is a copy, which takes a step for each item.
const LONGEST_SLICE: usize = 64;

/// A step of a path, whose numbers may differ from row to row.
enum Pick {
    Index(Term),
    Slice(Term, Option<Term>),
    Field(Ident),
}

type Key = SmallVec<[i64; 2]>;

/// The wires that a path names, each with the rows in which it does. All have one shape.
pub(super) struct Wires {
    buses: Vec<(Bus, Rows)>,
    shape: Shape,
}

impl Wires {
    pub fn width(&self) -> u32 {
        self.shape.iter().product()
    }

    /// The rows of an array, or the bits of a bus.
    fn parts(&self) -> impl Iterator<Item = Self> {
        let width = self.shape[1..].iter().product::<u32>();
        (0..self.shape[0]).map(move |part| {
            let bits = part * width..(part + 1) * width;
            let buses =
                self.buses.iter().map(|(bus, rows)| (bus.slice(bits.clone()), rows.clone()));
            Self { buses: buses.collect(), shape: self.shape[1..].into() }
        })
    }
}

impl Walk<'_, '_> {
    /// A name or other base, with its indices and fields.
    pub fn select(&mut self, expr: &Expr) -> Option<Term> {
        let mut picks = Vec::new();
        let base = self.split(expr, &mut picks)?;
        let variable = base.name().and_then(|name| self.scope.variable(name.name));
        let mut term = match base.name() {
            Some(root) if is_wire(&mut self.scope.probe(None), root) => {
                let wires = self.wires(root, &picks)?;
                return self.read(&wires, root.place);
            }
            _ => variable.and_then(|it| self.variables[it].clone()).or_else(|| self.value(base))?,
        };
        for (index, pick) in picks.iter().enumerate() {
            term = match &term {
                Term::Same(value) => return self.look_up(value, &picks[index..]),
                Term::Column(_, width) => self.pick_bits(&term, *width, pick)?,
                Term::List(items) => self.pick_items(items, pick)?,
            };
        }
        Some(term)
    }

    /// Wires that can be set.
    pub fn target(&mut self, expr: &Expr) -> Option<Wires> {
        self.live.mask.get()?;
        let wires = if self.is_same(expr, true) {
            let wires = self.scope.probe(None).wires(expr).ok()?;
            Wires {
                buses: vec![(wires.bus.clone(), self.live.rows.clone())],
                shape: wires.shape.clone(),
            }
        } else {
            let mut picks = Vec::new();
            let root = self.split(expr, &mut picks)?.name()?;
            self.wires(root, &picks)?
        };
        let is_settable = |bus| check_settable(self.scope.netlist, bus, expr.place).is_ok();
        wires.buses.iter().all(|(bus, _)| is_settable(bus)).then_some(wires)
    }

    pub fn set(&mut self, wires: &Wires, term: &Term) -> Option<()> {
        self.count()?;
        let term = &match term {
            Term::Same(value) => {
                Term::Same(Value::Integer(probe::levels(value, &wires.shape, Place::NOWHERE).ok()?))
            }
            Term::List(items) if wires.shape.len() > 1 => {
                (items.len() <= wires.shape[0] as usize).then_some(())?;
                let zero = Term::Same(0.into());
                let mut parts = wires.parts().zip(items.iter().chain(std::iter::repeat(&zero)));
                return parts.try_for_each(|(part, item)| self.set(&part, item));
            }
            _ => term.clone(),
        };
        let (column, width) = self.column(term)?;
        self.require_fit(&Term::Column(column.clone(), width), wires.width())?;
        for (bus, rows) in &wires.buses {
            let pieces = self.layout.inputs.pieces_to_set(self.scope.netlist, bus)?;
            self.script.set(&(pieces, rows.clone()), column.get()?);
        }
        Some(())
    }

    fn read(&mut self, wires: &Wires, place: Place) -> Option<Term> {
        self.count()?;
        if wires.shape.len() > 1 {
            return wires
                .parts()
                .map(|part| self.read(&part, place))
                .collect::<Option<_>>()
                .map(Term::List);
        }
        let width = Some(wires.width()).filter(|it| (1..=Column::WIDEST).contains(it))?;
        let accesses = wires.buses.iter().map(|(bus, rows)| {
            Some((self.layout.outputs.pieces(self.scope.netlist, bus)?, rows.clone()))
        });
        let accesses: Vec<Access> = accesses.collect::<Option<_>>()?;
        let slot = self.script.want(&accesses);
        let column = self
            .tape
            .read(place, move |script, responses| script.read(slot, &accesses, width, responses));
        Some(Term::Column(column, Width::Same(Some(width))))
    }

    /// Works out the indices at the end of `expr`, and gives what stands before them.
    fn split<'e>(&mut self, expr: &'e Expr, picks: &mut Vec<Pick>) -> Option<&'e Expr> {
        let Some(inner) = expr.base() else { return Some(expr) };
        self.count()?;
        let base = self.split(inner, picks)?;
        let pick = match &expr.kind {
            ExprKind::Index(pair) => Pick::Index(self.value(&pair[1])?),
            ExprKind::Slice(slice) => Pick::Slice(
                slice.low.as_ref().map_or(Some(Term::Same(0.into())), |it| self.value(it))?,
                slice.high.as_ref().map_or(Some(None), |it| self.value(it).map(Some))?,
            ),
            ExprKind::Field(field) => Pick::Field(field.1),
            _ => unreachable!("anything else is the base"),
        };
        picks.push(pick);
        Some(base)
    }

    /// The steps that the live rows take, each with the rows that do.
    fn cases(&mut self, picks: &[Pick]) -> Option<Vec<(Vec<Step>, Rows)>> {
        let terms = picks.iter().flat_map(|pick| match pick {
            Pick::Index(index) => [Some(index), None],
            Pick::Slice(low, high) => [Some(low), high.as_ref()],
            Pick::Field(_) => [None; 2],
        });
        let varying = terms.flatten().filter(|it| !matches!(it, Term::Same(_)));
        let columns: Vec<_> = varying.map(|it| Some(self.column(it)?.0)).collect::<Option<_>>()?;
        if columns.is_empty() {
            return Some(vec![(steps(picks, &[])?, self.live.rows.clone())]);
        }
        let columns: Vec<_> = columns.iter().map(|it| it.get()).collect::<Option<_>>()?;
        let mut cases = FxHashMap::<Key, Vec<u32>>::default();
        for &row in self.live.rows.iter() {
            let mut key = Key::new();
            for column in &columns {
                key.push(column.small(row as usize)?);
            }
            cases.entry(key).or_default().push(row);
        }
        let cases = cases.into_iter().sorted_unstable();
        cases.map(|(key, rows)| Some((steps(picks, &key)?, rows.into()))).collect()
    }

    fn wires(&mut self, root: Ident, picks: &[Pick]) -> Option<Wires> {
        let (mut buses, mut shape) = (Vec::new(), None);
        for (steps, rows) in self.cases(picks)? {
            let path = Path { root, steps: steps.into() };
            let found = path::select(self.scope.netlist.top_chip(), &path, &[]).ok()?;
            (*shape.get_or_insert_with(|| found.shape.clone()) == found.shape).then_some(())?;
            buses.push((found.bus, rows));
        }
        Some(Wires { buses, shape: shape? })
    }

    fn look_up(&mut self, table: &Value, picks: &[Pick]) -> Option<Term> {
        let (mut values, mut places) = (Vec::new(), self.zeros.clone());
        for (steps, rows) in self.cases(picks)? {
            rows.iter().for_each(|&row| places[row as usize] = values.len() as u32);
            values.push(steps.iter().try_fold(table.clone(), follow)?);
        }
        self.picked(&values.iter().collect_vec(), &places)
    }

    /// Each row has the value at its place.
    fn picked(&mut self, values: &[&Value], places: &[u32]) -> Option<Term> {
        self.count()?;
        let length = values.iter().map(|it| it.items().map(<[_]>::len)).all_equal_value().ok()?;
        if let Some(length) = length {
            (!values.iter().any(|it| it.is_image())).then_some(())?;
            let items =
                |at| values.iter().flat_map(|it| it.items()).map(|it| &it[at]).collect_vec();
            return (0..length)
                .map(|at| self.picked(&items(at), places))
                .collect::<Option<_>>()
                .map(Term::List);
        }
        let integers: Vec<_> =
            values.iter().map(|it| it.to_integer(Place::NOWHERE)).try_collect().ok()?;
        let width = values.iter().map(|it| Width::Same(it.width())).reduce(Width::or)?;
        Some(Term::Column(known(Column::of_integers(&integers, places)?), width))
    }

    fn pick_items(&mut self, items: &[Term], pick: &Pick) -> Option<Term> {
        if let Pick::Index(index @ (Term::Column(..) | Term::List(_))) = pick {
            self.require_below(index, items.len() as i64)?;
            return items.first().and_then(|_| self.pick(index, items));
        }
        let place = |it: i64| usize::try_from(it).ok();
        match steps(std::slice::from_ref(pick), &[])?[0] {
            Step::Index(index, _) => items.get(place(index)?).cloned(),
            Step::Slice { low, high, .. } => {
                let items = items.get(place(low)?..high.map_or(Some(items.len()), place)?)?;
                (items.len() <= LONGEST_SLICE).then(|| Term::List(items.into()))
            }
            Step::Field(_) => None,
        }
    }

    /// A slice must be as wide in every row.
    fn pick_bits(&mut self, term: &Term, width: Width, pick: &Pick) -> Option<Term> {
        let (low, count) = match (pick, width) {
            (Pick::Index(index), _) => (index, 1),
            (Pick::Slice(low, Some(high)), _) => (low, self.distance(low, high)?),
            (Pick::Slice(low, None), Width::Same(Some(all))) => {
                (low, self.distance(low, &Term::Same(i64::from(all).into()))?)
            }
            _ => return None,
        };
        self.require_below(low, i64::from(width.least()) - i64::from(count) + 1)?;
        let shifted = self.apply(term, Operator::ShiftRight, low)?;
        let bits = self.apply(&shifted, Operator::And, &Term::Same(ones(count)))?;
        Some(Term::Column(self.column(&bits)?.0, Width::Same(Some(count))))
    }

    fn distance(&mut self, low: &Term, high: &Term) -> Option<u32> {
        let distance = self.apply(high, Operator::Subtract, low)?;
        let (least, most) = self.range(&distance)?;
        u32::try_from(least).ok().filter(|&it| least == most && it <= Column::WIDEST)
    }

    /// The turns pass only if it is from 0 up to `end`.
    fn require_below(&mut self, index: &Term, end: i64) -> Option<()> {
        self.require_fit(index, u32::BITS)?;
        let is_past = self.apply(index, Operator::GreaterOrEqual, &Term::Same(end.into()))?;
        self.require_fit(&is_past, 0)
    }
}

fn follow(value: Value, step: &Step) -> Option<Value> {
    let picked = value.step(step).ok()?;
    let is_short = picked
        .items()
        .map_or(picked.width() <= Some(Column::WIDEST), |it| it.len() <= LONGEST_SLICE);
    (is_short || matches!(step, Step::Index(..))).then_some(picked)
}

/// `key` has the numbers that are not the same in all rows.
fn steps(picks: &[Pick], key: &[i64]) -> Option<Vec<Step>> {
    let (mut key, place) = (key.iter().copied(), Place::NOWHERE);
    let mut number = |term: &Term| match term {
        Term::Same(value) => value.to_integer(place).ok()?.small(),
        _ => key.next(),
    };
    let steps = picks.iter().map(|pick| {
        Some(match pick {
            Pick::Index(index) => Step::Index(number(index)?, place),
            Pick::Slice(low, None) => Step::Slice { low: number(low)?, high: None, place },
            Pick::Slice(low, Some(high)) => {
                Step::Slice { low: number(low)?, high: Some(number(high)?), place }
            }
            Pick::Field(field) => Step::Field(*field),
        })
    });
    steps.collect()
}
