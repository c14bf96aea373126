//! The steps of a loop's body, for all rows at once. `None` refuses the batch.
//!
//! Both sides of a choice are walked, each with its own rows live. An inner loop is walked once for
//! each of its turns, so its variable is the same in all rows.

use relayc_compiler::value::{Column, Integer, Value};
use relayc_runtime::vectors::Vectors;
use relayc_runtime::{Name, Place};
use relayc_syntax::ast::{Block, Expr, For, If, Operator, Step, StepKind, Table};
use rustc_hash::FxHashMap;

use super::script::{Layout, Rows, Script};
use super::tape::{Guesses, Lazy, Tape, known};
use super::terms::{Term, Width};
use super::{CELLS, FEWEST_ROWS, LONGEST_WAIT, Turn};
use crate::probe::Scope;

pub(super) struct Walk<'w, 'a> {
    pub scope: &'w mut Scope<'a>,
    pub layout: &'w mut Layout,
    pub script: Script,
    pub tape: Tape,
    pub live: Live,
    /// A zero for each row.
    pub zeros: Vec<u32>,
    /// For each of the scope's variables, what it is unless the scope has its value.
    pub variables: Vec<Option<Term>>,
    pub constants: FxHashMap<Integer, Lazy>,
    columns: u64,
    /// The random words of one turn after another, how many each has, and how many it has drawn.
    random: Vec<u64>,
    draws: usize,
    drawn: usize,
}

#[derive(Clone)]
pub(super) struct Live {
    pub mask: Lazy,
    /// Those that may be live, as far as that is known.
    pub rows: Rows,
}

impl<'w, 'a> Walk<'w, 'a> {
    /// It takes so many `draws` for each row. A trial of one row needs no count, as it draws more itself.
    pub fn new(
        scope: &'w mut Scope<'a>,
        layout: &'w mut Layout,
        rows: usize,
        draws: usize,
        guesses: Option<Guesses>,
    ) -> Self {
        Self {
            random: (0..rows * draws).map(|_| scope.random_word(u64::BITS)).collect(),
            variables: vec![None; scope.variables.len()],
            scope,
            layout,
            script: Script::new(rows),
            tape: Tape::new(rows, guesses),
            live: Live {
                mask: known((0..rows).map(|_| 1).collect()),
                rows: (0..rows as u32).collect(),
            },
            zeros: vec![0; rows],
            constants: FxHashMap::default(),
            columns: 1,
            draws,
            drawn: 0,
        }
    }

    /// The turns from the `first` on. It gives the cells of a row, even if it is refused.
    pub fn over(mut self, turns: &For<Step>, first: i64) -> (u64, Option<(Turn, Script, Tape)>) {
        let (outer, counts) = (self.variables.len(), (first..).take(self.rows()).collect());
        self.declare(turns.variable.name, Term::Column(known(counts), Width::NONE));
        let walked = self.block(&turns.body);
        self.forget_after(outer);
        self.scope.readings.clear();
        let turn = Turn { draws: self.drawn, cells: self.columns + self.script.columns };
        (turn.cells, walked.map(|()| (turn, self.script, self.tape)))
    }

    pub fn rows(&self) -> usize {
        self.zeros.len()
    }

    /// Counts a column against the limit.
    pub fn count(&mut self) -> Option<()> {
        self.columns += 1;
        let rows = (self.rows() as u64).max(16 * FEWEST_ROWS);
        ((self.columns + self.script.columns) * rows <= 2 * CELLS).then_some(())
    }

    /// The next random word of each row. Every row must draw it, or the later rows would be out of step.
    pub fn draw(&mut self, bits: u32) -> Option<Vec<u64>> {
        (self.live.mask.get().is_some() && self.live.rows.len() == self.rows()).then_some(())?;
        if self.rows() == 1 {
            self.random.push(self.scope.random_word(u64::BITS));
            self.draws += 1;
        }
        (self.drawn < self.draws).then_some(())?;
        let (place, mask) = (self.drawn, u64::MAX >> (u64::BITS - bits));
        self.drawn += 1;
        Some(self.random.chunks_exact(self.draws).map(|words| words[place] & mask).collect())
    }

    /// Does `work` in the live rows where `condition` is `wanted`, unless there are surely none.
    pub fn when<T>(
        &mut self,
        (condition, wanted): (&Term, bool),
        work: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<Option<T>> {
        if let Term::Same(value) = condition {
            return if (*value == Value::bit(true)) == wanted {
                work(self).map(Some)
            } else {
                Some(None)
            };
        }
        let live = Term::Column(self.live.mask.clone(), Width::BIT);
        let mut mask = self.apply(&live, Operator::LogicalAnd, condition)?;
        if !wanted {
            mask = self.apply(&live, Operator::Xor, &mask)?;
        }
        let mask = self.column(&mask)?.0;
        let rows = match mask.get() {
            Some(mask) => true_rows(mask),
            None => self.live.rows.clone(),
        };
        if rows.is_empty() {
            return Some(None);
        }
        let outer = std::mem::replace(&mut self.live, Live { mask, rows });
        let result = work(self);
        self.live = outer;
        result.map(Some)
    }

    fn declare(&mut self, name: Name, term: Term) {
        let (value, term) = match term {
            Term::Same(value) => (value, None),
            term => (0.into(), Some(term)),
        };
        self.scope.variables.push((name, value));
        self.variables.push(term);
    }

    fn forget_after(&mut self, count: usize) {
        self.scope.variables.truncate(count);
        self.variables.truncate(count);
    }

    fn block(&mut self, block: &Block<Step>) -> Option<()> {
        let outer = self.variables.len();
        block.lines.iter().try_for_each(|step| self.step(step))?;
        self.forget_after(outer);
        Some(())
    }

    fn step(&mut self, step: &Step) -> Option<()> {
        self.count()?;
        match &step.kind {
            StepKind::Set(all) => all.iter().try_for_each(|it| self.assign(&it.target, &it.value)),
            StepKind::Settle => self.settle(),
            StepKind::Tick(count) => {
                let count =
                    count.as_ref().map_or(Some(Term::Same(1.into())), |it| self.value(it))?;
                let (counts, _) = self.column(&count)?;
                let counts = counts.get()?;
                self.wait(|row| counts.small(row)?.try_into().ok().filter(|&it| it <= LONGEST_WAIT))
            }
            StepKind::Pulse(target) => {
                let wires = self.target(target)?;
                for levels in [Integer::ones(wires.width()), Integer::ZERO] {
                    self.settle()?;
                    self.set(&wires, &Term::Same(Value::Integer(levels)))?;
                }
                self.settle()
            }
            StepKind::Expect(all) => all.iter().try_for_each(|it| {
                let holds = self.truth(it)?;
                self.expect(&holds)
            }),
            StepKind::Table(table) => self.table(table),
            StepKind::Let(binding) => {
                let term = self.value(&binding.value)?;
                self.declare(binding.name.name, term);
                Some(())
            }
            StepKind::For(turns) => self.repeat(turns),
            StepKind::If(choice) => self.branch(choice, 0),
            _ => None,
        }
    }

    fn assign(&mut self, target: &Expr, value: &Expr) -> Option<()> {
        let value = self.value(value)?;
        let wires = self.target(target)?;
        self.set(&wires, &value)
    }

    fn settle(&mut self) -> Option<()> {
        self.scope.netlist.circuit().clocks.is_empty().then_some(())?;
        self.wait(|_| Some(Vectors::SETTLE))
    }

    fn wait(&mut self, ticks: impl Fn(usize) -> Option<u64>) -> Option<()> {
        self.live.mask.get()?;
        let mut waits = vec![0; self.rows()];
        for &row in self.live.rows.iter() {
            waits[row as usize] = ticks(row as usize)?;
        }
        self.script.wait(waits, self.layout);
        Some(())
    }

    fn expect(&mut self, holds: &Term) -> Option<()> {
        let fails = self.apply(holds, Operator::Xor, &Term::Same(Value::bit(true)))?;
        self.require_fit(&fails, 0)
    }

    fn table(&mut self, Table { heading, rows }: &Table) -> Option<()> {
        for row in &rows.lines {
            for (target, value) in
                heading.inputs.iter().zip(&row.inputs).filter(|it| !it.1.is_blank())
            {
                self.assign(target, value)?;
            }
            self.settle()?;
            for (output, wanted) in
                heading.outputs.iter().zip(&row.outputs).filter(|it| !it.1.is_blank())
            {
                let (wanted, found) = (self.value(wanted)?, self.value(output)?);
                let holds = self.apply(&wanted, Operator::Equal, &found)?;
                self.expect(&holds)?;
            }
        }
        Some(())
    }

    /// The branches from the `first` on.
    fn branch(&mut self, choice: &If<Step>, first: usize) -> Option<()> {
        let Some((condition, block)) = choice.branches.get(first) else {
            return choice.otherwise.as_ref().map_or(Some(()), |block| self.block(block));
        };
        // Each branch is a level of recursion.
        (first < relayc_syntax::NESTING).then_some(())?;
        let condition = self.truth(condition)?;
        self.when((&condition, true), |walk| walk.block(block))?;
        self.when((&condition, false), |walk| walk.branch(choice, first + 1)).map(drop)
    }

    fn repeat(&mut self, For { variable, low, high, body }: &For<Step>) -> Option<()> {
        let (low, high) = (self.value(low)?, self.value(high)?);
        let (first, end) = (self.range(&low)?.0, self.range(&high)?.1);
        (end <= first || end.abs_diff(first) <= CELLS / FEWEST_ROWS).then_some(())?;
        for turn in first..end {
            self.count()?;
            let count = Term::Same(turn.into());
            let has_begun = self.apply(&low, Operator::LessOrEqual, &count)?;
            let goes_on = self.apply(&count, Operator::Less, &high)?;
            let is_inside = self.apply(&has_begun, Operator::And, &goes_on)?;
            self.declare(variable.name, count);
            self.when((&is_inside, true), |walk| walk.block(body))?;
            self.forget_after(self.variables.len() - 1);
        }
        Some(())
    }

    /// The least and the most that it is in the live rows.
    pub fn range(&mut self, term: &Term) -> Option<(i64, i64)> {
        if let Term::Same(value) = term {
            return value.to_integer(Place::NOWHERE).ok()?.small().map(|it| (it, it));
        }
        let (column, _) = self.column(term)?;
        self.live.rows.iter().try_fold((i64::MAX, i64::MIN), |(least, most), &row| {
            column.get()?.small(row as usize).map(|it| (least.min(it), most.max(it)))
        })
    }
}

/// It has no branch on a row, which the processor could not foresee.
fn true_rows(mask: &Column) -> Rows {
    let (mut rows, mut count) = (vec![0; mask.rows()], 0);
    for row in 0..mask.rows() {
        rows[count] = row as u32;
        count += usize::from(mask.is_true(row));
    }
    rows[..count].into()
}
