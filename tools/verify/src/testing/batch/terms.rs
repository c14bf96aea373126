//! Expressions, for all rows at once. What is the same in all of them is left to the one evaluator.
//!
//! Parts are taken in that evaluator's order, so that they draw the same random numbers.

use std::iter::once;
use std::rc::Rc;

use itertools::Itertools;
use relayc_compiler::value::{self, Column, Integer, Value, is_comparison, kept_width};
use relayc_runtime::Place;
use relayc_syntax::ast::{Call, Chain, Expr, ExprKind, Operator};
use relayc_syntax::vocabulary::RANDOM;

use super::tape::{Lazy, known};
use super::walk::Walk;
use crate::testing::resolved::{is_random, is_wire};

const DEEPEST_LIST: usize = 3;
const LARGEST_LIST: usize = 1024;

#[derive(Clone)]
pub(super) enum Term {
    Same(Value),
    Column(Lazy, Width),
    List(Rc<[Term]>),
}

/// As [`Value::width`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Width {
    Same(Option<u32>),
    /// It may differ from row to row. Each has none, or at least this.
    AtLeast(u32),
}

impl Width {
    pub const NONE: Self = Self::Same(None);
    pub const BIT: Self = Self::Same(Some(1));

    /// The bits that can surely be picked.
    pub fn least(self) -> u32 {
        match self {
            Self::Same(width) => width.unwrap_or(u32::MAX),
            Self::AtLeast(width) => width,
        }
    }

    pub fn or(self, other: Self) -> Self {
        if self == other { self } else { Self::AtLeast(self.least().min(other.least())) }
    }

    fn sure(self) -> Option<Option<u32>> {
        if let Self::Same(width) = self { Some(width) } else { None }
    }
}

impl Term {
    pub fn items(&self) -> Option<Rc<[Self]>> {
        match self {
            // An image is laid out in wires by rules of its own.
            Self::Same(value) if value.is_image() => None,
            Self::Same(value) => Some(value.items()?.iter().cloned().map(Self::Same).collect()),
            Self::Column(..) => None,
            Self::List(items) => Some(items.clone()),
        }
    }

    fn is_list(&self) -> bool {
        matches!(self, Self::List(_) | Self::Same(Value::List(_)))
    }

    /// Its numbers, if it is a list that is surely within the one evaluator's limits.
    fn size(&self, depth: usize) -> Option<usize> {
        let size = match self {
            Self::Same(Value::Integer(it)) if it.bit_length() <= Column::WIDEST.into() => 1,
            Self::Same(Value::Bits(_, ..=Column::WIDEST)) | Self::Column(..) => 1,
            _ if depth == DEEPEST_LIST => return None,
            _ => self.items()?.iter().map(|it| it.size(depth + 1)).sum::<Option<_>>()?,
        };
        (size <= LARGEST_LIST).then_some(size.max(1))
    }

    /// Whether it surely is a number of at most so many bits.
    fn fits(&self, width: u32) -> bool {
        match self {
            Self::Same(Value::Integer(it) | Value::Bits(it, _)) => it.fits(width),
            Self::Column(_, Width::Same(Some(own))) => *own <= width,
            _ => false,
        }
    }
}

impl Walk<'_, '_> {
    /// Whether it needs no column and no random number. Its wires may have a shape, but no value.
    pub fn is_same(&mut self, expr: &Expr, are_wires_allowed: bool) -> bool {
        let is_same = expr.every_name(&mut |name| match self.scope.variable(name.name) {
            Some(place) => self.variables[place].is_none(),
            None => are_wires_allowed || !is_wire(&mut self.scope.probe(None), name),
        });
        is_same && !is_random(expr)
    }

    /// As [`value::evaluate`].
    pub fn value(&mut self, expr: &Expr) -> Option<Term> {
        let is_length = matches!(&expr.kind, ExprKind::Call(call) if call.function.name == "len");
        if self.is_same(expr, is_length) {
            return value::evaluate(&mut self.scope.probe(None), expr).ok().map(Term::Same);
        }
        self.count()?;
        match &expr.kind {
            ExprKind::Parenthesized(inner) => self.value(inner),
            ExprKind::Chain(chain) => self.chain(chain),
            ExprKind::Call(call) => self.call(call),
            ExprKind::List(list) => {
                let items = list.items.iter().map(|it| self.value(it)).collect::<Option<_>>()?;
                Some(Term::List(items)).filter(|it| it.size(0).is_some())
            }
            ExprKind::Not(inner) => {
                let (inner, width) = self.number(inner)?;
                let ones = width.map_or((-1).into(), ones);
                self.apply(&inner, Operator::Xor, &Term::Same(ones))
            }
            ExprKind::Negate(inner) => {
                let inner = self.value(inner)?;
                self.apply(&Term::Same(0.into()), Operator::Subtract, &inner)
            }
            ExprKind::Choice(three) => {
                let condition = self.truth(&three[0])?;
                let yes = self.when((&condition, true), |walk| walk.value(&three[1]))?;
                let no = self.when((&condition, false), |walk| walk.value(&three[2]))?;
                match (yes, no) {
                    (Some(yes), Some(no)) => self.pick(&condition, &[no, yes]),
                    (yes, no) => yes.or(no),
                }
            }
            ExprKind::Name(_) | ExprKind::Index(_) | ExprKind::Slice(_) | ExprKind::Field(_) => {
                self.select(expr)
            }
            _ => None,
        }
    }

    /// As [`value::truth`], as a bit.
    pub fn truth(&mut self, expr: &Expr) -> Option<Term> {
        let zero = Term::Same(0.into());
        if let ExprKind::Not(inner) = &expr.without_parentheses().kind {
            let inner = self.truth(inner)?;
            return self.apply(&inner, Operator::Equal, &zero);
        }
        match self.value(expr)? {
            bit @ Term::Column(_, Width::BIT) => Some(bit),
            term => self.apply(&term, Operator::NotEqual, &zero),
        }
    }

    /// The same as [`Walk::value`], with a list made into a number. Its width must be that of every row.
    fn number(&mut self, expr: &Expr) -> Option<(Term, Option<u32>)> {
        let term = self.value(expr)?;
        let (column, width) = self.column(&term)?;
        Some((Term::Column(column, width), width.sure()?))
    }

    fn chain(&mut self, chain: &Chain) -> Option<Term> {
        let logic = chain.first_operator();
        if !matches!(logic, Operator::LogicalAnd | Operator::LogicalOr) {
            let first = self.value(&chain.first)?;
            return chain.rest.iter().try_fold(first, |left, (operator, right)| {
                let right = self.value(right)?;
                self.apply(&left, *operator, &right)
            });
        }
        let first = self.truth(&chain.first)?;
        chain.rest.iter().try_fold(first, |left, (_, right)| {
            match self.when((&left, logic == Operator::LogicalAnd), |walk| walk.truth(right))? {
                Some(right) => self.apply(&left, logic, &right),
                None => Some(left),
            }
        })
    }

    fn call(&mut self, call: &Call) -> Option<Term> {
        let [argument] = &call.arguments[..] else { return None };
        match call.function.name.as_str() {
            "any" => {
                let number = self.value(argument)?;
                self.apply(&number, Operator::NotEqual, &Term::Same(0.into()))
            }
            "all" => {
                let (number, width) = self.number(argument)?;
                self.apply(&number, Operator::Equal, &Term::Same(ones(width?)))
            }
            name if name == RANDOM => {
                let Term::Same(bits) = self.value(argument)? else { return None };
                let bits = u32::try_from(bits.to_integer(Place::NOWHERE).ok()?.small()?).ok()?;
                (1..=Column::WIDEST).contains(&bits).then_some(())?;
                let words = (0..bits).step_by(64).map(|bit| self.draw((bits - bit).min(u64::BITS)));
                let column = Column::of_words(words.collect::<Option<_>>()?, bits);
                Some(Term::Column(known(column), Width::NONE))
            }
            _ => None,
        }
    }

    /// As [`value::apply`].
    pub fn apply(&mut self, left: &Term, operator: Operator, right: &Term) -> Option<Term> {
        if let (Term::Same(a), Term::Same(b)) = (left, right) {
            let (probe, place) = (&mut self.scope.probe(None), Place::NOWHERE);
            return value::apply(probe, operator, (a, place), (b, place)).ok().map(Term::Same);
        } else if left.is_list()
            && right.is_list()
            && matches!(operator, Operator::Equal | Operator::NotEqual)
        {
            let equal = self.equal_lists(&left.items()?, &right.items()?)?;
            return self.apply(&equal, operator, &Term::Same(1.into()));
        }
        self.count()?;
        let ((a, a_width), (b, b_width)) = (self.column(left)?, self.column(right)?);
        let work = move |columns: &[&Column]| columns[0].apply(operator, columns[1], columns[2]);
        let result = self.tape.work(&[&a, &b, &self.live.mask], work)?;
        let widths = a_width.sure().zip(b_width.sure());
        let width = match (operator, widths.map(|(a, b)| kept_width(operator, a, b))) {
            _ if is_comparison(operator) => Width::BIT,
            (Operator::ShiftRight, _) => a_width,
            (_, Some(None)) => Width::NONE,
            (Operator::And, Some(width)) => Width::Same(width),
            (_, Some(Some(width))) if left.fits(width) && right.fits(width) => {
                Width::Same(Some(width))
            }
            (Operator::And | Operator::Or | Operator::Xor, _) => {
                Width::AtLeast(a_width.least().min(b_width.least()))
            }
            _ => Width::NONE,
        };
        Some(Term::Column(result, width))
    }

    /// Item by item, unless they are all wires, which may be grouped differently.
    fn equal_lists(&mut self, left: &[Term], right: &[Term]) -> Option<Term> {
        let width = |term: &Term| match term {
            Term::Same(value) if !term.is_list() => Some(value.width()),
            Term::Column(_, width) => width.sure(),
            _ => None,
        };
        let has_integer = left.iter().chain(right).any(|it| width(it) == Some(None));
        let is_grouped_alike =
            left.iter().zip(right).all(|(a, b)| width(a).is_some() && width(a) == width(b));
        (left.len() == right.len() && (has_integer || is_grouped_alike)).then_some(())?;
        // The evaluator stops at the first that differs, so it has no error that this lacks.
        left.iter().zip(right).try_fold(Term::Same(Value::bit(true)), |all, (a, b)| {
            let equal = self.apply(a, Operator::Equal, b)?;
            self.apply(&all, Operator::And, &equal)
        })
    }

    /// Each row takes the item at its `index`. There is one at least.
    pub fn pick(&mut self, index: &Term, items: &[Term]) -> Option<Term> {
        self.count()?;
        if items.iter().any(Term::is_list) {
            let lists: Vec<_> = items.iter().map(Term::items).collect::<Option<_>>()?;
            let length = lists.iter().map(|it| it.len()).all_equal_value().ok()?;
            let picked = (0..length)
                .map(|at| self.pick(index, &lists.iter().map(|it| it[at].clone()).collect_vec()));
            return picked.collect::<Option<_>>().map(Term::List);
        }
        let columns: Vec<_> =
            once(index).chain(items).map(|it| self.column(it)).collect::<Option<_>>()?;
        let work = |columns: &[&Column]| Some(columns[0].pick(&columns[1..]));
        let picked = self.tape.work(&columns.iter().map(|it| &it.0).collect_vec(), work)?;
        Some(Term::Column(picked, columns[1..].iter().map(|it| it.1).reduce(Width::or)?))
    }

    /// As [`Value::to_integer`].
    pub fn column(&mut self, term: &Term) -> Option<(Lazy, Width)> {
        match term {
            Term::Column(column, width) => Some((column.clone(), *width)),
            Term::Same(value) if value.width() > Some(Column::WIDEST) => None,
            Term::Same(value) => {
                let integer = value.to_integer(Place::NOWHERE).ok()?;
                if !self.constants.contains_key(&integer) {
                    self.count()?;
                    let column = Column::of_integers(std::slice::from_ref(&integer), &self.zeros)?;
                    self.constants.insert(integer.clone(), known(column));
                }
                Some((self.constants[&integer].clone(), Width::Same(value.width())))
            }
            Term::List(items) => {
                let (mut sum, mut filled) = (Term::Same(0.into()), 0_u32);
                for item in items.iter() {
                    let (column, width) = self.column(item)?;
                    let (item, width) = (Term::Column(column, width), width.sure()?);
                    if width.is_none() {
                        self.require_fit(&item, 1)?;
                    }
                    let shifted = self.apply(
                        &item,
                        Operator::ShiftLeft,
                        &Term::Same(i64::from(filled).into()),
                    )?;
                    sum = self.apply(&sum, Operator::Or, &shifted)?;
                    filled =
                        Some(filled + width.unwrap_or(1)).filter(|&it| it <= Column::WIDEST)?;
                }
                Some((self.column(&sum)?.0, Width::Same(Some(filled))))
            }
        }
    }

    /// The turns pass only if it fits in so many wires.
    pub fn require_fit(&mut self, term: &Term, width: u32) -> Option<()> {
        if term.fits(width) {
            return Some(());
        }
        let (column, _) = self.column(term)?;
        let work = move |columns: &[&Column]| {
            columns[0].fits(width, columns[1]).then(|| Column::from_iter([]))
        };
        self.tape.work(&[&column, &self.live.mask], work).map(drop)
    }
}

pub(super) fn ones(width: u32) -> Value {
    Value::Bits(Integer::ones(width), width)
}
