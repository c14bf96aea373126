//! An integer for each of many *rows*, such as the turns of a loop, and operators on all at once.
//!
//! Only the *live* rows count, which are those where another column is not 0. The others may hold
//! anything, and cause no error.

use std::borrow::Cow;
use std::hint::select_unpredictable;

use ethnum::I256;
use relayc_syntax::ast::Operator;

use super::number::Number;
use super::{Integer, is_comparison};

#[derive(Clone, Debug)]
pub struct Column(Form);

/// A narrower one is several times as quick.
#[derive(Clone, Debug)]
enum Form {
    Narrow(Vec<i64>),
    Wide(Vec<i128>),
    Huge(Vec<I256>),
}

macro_rules! each_form {
    ($column:expr, |$numbers:ident| $body:expr) => {
        match &$column.0 {
            Form::Narrow($numbers) => $body,
            Form::Wide($numbers) => $body,
            Form::Huge($numbers) => $body,
        }
    };
}

impl Column {
    /// The most bits that a row is sure to hold.
    pub const WIDEST: u32 = I256::BITS - 1;

    /// Row `i` is the integer at `picks[i]`. `None` if one is too large.
    pub fn of_integers(integers: &[Integer], picks: &[u32]) -> Option<Self> {
        let huge = |integer: &Integer| {
            let mut bytes = integer.big().to_signed_bytes_le();
            (bytes.len() <= size_of::<I256>()).then_some(())?;
            bytes.resize(size_of::<I256>(), if integer.is_negative() { u8::MAX } else { 0 });
            Some(I256::from_le_bytes(bytes.try_into().ok()?))
        };
        fn pick<N: Copy>(all: impl Iterator<Item = Option<N>>, picks: &[u32]) -> Option<Vec<N>> {
            Some(match all.collect::<Option<Vec<N>>>()?[..] {
                [only] => vec![only; picks.len()],
                ref all => picks.iter().map(|&it| all[it as usize]).collect(),
            })
        }
        let form = pick(integers.iter().map(Integer::small), picks).map(Form::Narrow);
        let form = form.or_else(|| pick(integers.iter().map(Integer::wide), picks).map(Form::Wide));
        form.or_else(|| pick(integers.iter().map(huge), picks).map(Form::Huge)).map(Self)
    }

    /// Numbers of `width` bits, from 1 to [`Column::WIDEST`]. `words` has each 64 of them, lowest first.
    pub fn of_words(mut words: Vec<Vec<u64>>, width: u32) -> Self {
        let pair = |row: usize, low: usize| {
            let word = |at: usize| words.get(at).map_or(0, |words| u128::from(words[row]));
            (word(low + 1) << 64 | word(low)).cast_signed()
        };
        let rows = 0..words[0].len();
        Self(match width {
            ..64 => Form::Narrow(words.swap_remove(0).into_iter().map(u64::cast_signed).collect()),
            64..128 => Form::Wide(rows.map(|row| pair(row, 0)).collect()),
            _ => Form::Huge(rows.map(|row| I256::from_words(pair(row, 2), pair(row, 0))).collect()),
        })
    }

    pub fn rows(&self) -> usize {
        each_form!(self, |numbers| numbers.len())
    }

    /// The 64 bits from `bit` on.
    #[inline]
    pub fn word_at(&self, row: usize, bit: u32) -> u64 {
        each_form!(self, |numbers| numbers[row].word_at(bit))
    }

    #[inline]
    pub fn small(&self, row: usize) -> Option<i64> {
        match &self.0 {
            Form::Narrow(numbers) => Some(numbers[row]),
            Form::Wide(numbers) => numbers[row].try_into().ok(),
            Form::Huge(numbers) => numbers[row].try_into().ok(),
        }
    }

    #[inline]
    pub fn is_true(&self, row: usize) -> bool {
        self.small(row) != Some(0)
    }

    /// Whether each live row fits in so many wires. With none, that is whether it is 0.
    pub fn fits(&self, width: u32, live: &Self) -> bool {
        fn fits<N: Number>(numbers: &[N], width: u32, live: &Column) -> bool {
            let is_live = |row: usize| match live.narrow() {
                Some(live) => live[row] != 0,
                None => live.is_true(row),
            };
            let kept = |(row, &it)| select_unpredictable(is_live(row), it, N::ZERO);
            // Mostly all rows do, which is quick to see.
            numbers.iter().fold(N::ZERO, |any, &it| any | it).fits(width)
                || numbers.iter().enumerate().map(kept).fold(N::ZERO, N::bitor).fits(width)
        }
        each_form!(self, |numbers| fits(numbers, width, live))
    }

    /// As [`apply`](super::apply), unless in a live row that is an error or may be too large.
    pub fn apply(&self, operator: Operator, right: &Self, live: &Self) -> Option<Self> {
        use Operator::*;
        let narrow = self.narrow().zip(right.narrow());
        if let Some(numbers) = narrow.and_then(|(a, b)| zip_narrow(operator, a, b, live)) {
            return Some(Self(Form::Narrow(numbers)));
        }
        let is_huge = [self, right].iter().any(|it| matches!(it.0, Form::Huge(_)));
        let wide = || zip(operator, &self.wide()?, &right.wide()?, live).map(Form::Wide);
        let huge = || zip(operator, &self.huge(), &right.huge(), live).map(Form::Huge);
        let result = Self((!is_huge).then(wide).flatten().or_else(huge)?);
        let may_shrink = matches!(operator, And | Remainder | Divide | ShiftRight);
        Some(if may_shrink || is_comparison(operator) { result.narrowed() } else { result })
    }

    /// Each row takes the item at the place that this has there, or else the last.
    pub fn pick(&self, items: &[&Self]) -> Self {
        fn pick<N: Copy>(places: &Column, items: &[impl AsRef<[N]>]) -> Vec<N> {
            let items = Vec::from_iter(items.iter().map(AsRef::as_ref));
            if let (Some(places), &[first, last]) = (places.narrow(), &items[..]) {
                let rows = places.iter().zip(first).zip(last);
                return rows.map(|((&it, &a), &b)| select_unpredictable(it == 0, a, b)).collect();
            }
            let place = |row| (places.small(row).unwrap_or(-1) as usize).min(items.len() - 1);
            (0..places.rows()).map(|row| items[place(row)][row]).collect()
        }
        Self(if let Some(items) = items.iter().map(|it| it.narrow()).collect::<Option<Vec<_>>>() {
            Form::Narrow(pick(self, &items))
        } else if let Some(items) = items.iter().map(|it| it.wide()).collect::<Option<Vec<_>>>() {
            Form::Wide(pick(self, &items))
        } else {
            Form::Huge(pick(self, &Vec::from_iter(items.iter().map(|it| it.huge()))))
        })
    }

    fn narrow(&self) -> Option<&[i64]> {
        if let Form::Narrow(numbers) = &self.0 { Some(numbers) } else { None }
    }

    fn wide(&self) -> Option<Cow<'_, [i128]>> {
        match &self.0 {
            Form::Narrow(numbers) => Some(numbers.iter().map(|&it| it.into()).collect()),
            Form::Wide(numbers) => Some(numbers.into()),
            Form::Huge(_) => None,
        }
    }

    fn huge(&self) -> Cow<'_, [I256]> {
        match &self.0 {
            Form::Narrow(numbers) => numbers.iter().map(|&it| it.into()).collect(),
            Form::Wide(numbers) => numbers.iter().map(|&it| it.into()).collect(),
            Form::Huge(numbers) => numbers.into(),
        }
    }

    fn narrowed(self) -> Self {
        fn convert<N: Copy, To: TryFrom<N> + Default>(all: &[N]) -> Option<Vec<To>> {
            let fits = all.iter().all(|&it| To::try_from(it).is_ok());
            fits.then(|| all.iter().map(|&it| To::try_from(it).unwrap_or_default()).collect())
        }
        let form = match &self.0 {
            Form::Narrow(_) => None,
            Form::Wide(all) => convert(all).map(Form::Narrow),
            Form::Huge(all) => {
                convert(all).map(Form::Narrow).or_else(|| convert(all).map(Form::Wide))
            }
        };
        form.map_or(self, Self)
    }
}

impl PartialEq for Column {
    fn eq(&self, other: &Self) -> bool {
        self.narrow()
            .zip(other.narrow())
            .map_or_else(|| self.huge() == other.huge(), |(a, b)| a == b)
    }
}

impl FromIterator<i64> for Column {
    fn from_iter<I: IntoIterator<Item = i64>>(numbers: I) -> Self {
        Self(Form::Narrow(numbers.into_iter().collect()))
    }
}

/// Older vectors can neither compare whole words, nor shift each by a distance of its own.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn zip_narrow(operator: Operator, left: &[i64], right: &[i64], live: &Column) -> Option<Vec<i64>> {
    zip(operator, left, right, live)
}

/// Each operator gets a loop of its own, which does nothing else.
#[inline(always)]
fn zip<N: Number>(operator: Operator, left: &[N], right: &[N], live: &Column) -> Option<Vec<N>> {
    macro_rules! each_of {
        ($($name:ident)*) => {
            match operator {
                $(Operator::$name => zip_with(|a, b| N::apply(a, Operator::$name, b), left, right, live),)*
            }
        };
    }
    each_of!(
        Multiply Divide Remainder Add Subtract ShiftLeft ShiftRight And Xor Or
        Equal NotEqual Less LessOrEqual Greater GreaterOrEqual LogicalAnd LogicalOr
    )
}

#[inline(always)]
fn zip_with<N: Number>(
    apply: impl Fn(N, N) -> Option<N>,
    left: &[N],
    right: &[N],
    live: &Column,
) -> Option<Vec<N>> {
    let mut has_failed = false;
    let results = Vec::from_iter(left.iter().zip(right).map(|(&a, &b)| {
        let result = apply(a, b);
        has_failed |= result.is_none();
        result.unwrap_or(N::ZERO)
    }));
    let is_sound = |(row, (&a, &b))| apply(a, b).is_some() || !live.is_true(row);
    (!has_failed || left.iter().zip(right).enumerate().all(is_sound)).then_some(results)
}
