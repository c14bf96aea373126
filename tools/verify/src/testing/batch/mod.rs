//! Many turns of a test's loop at once.
//!
//! One [`walk`] over the loop's body works on columns, with a row for each turn. It writes a
//! [`script`] of test vectors, and leaves on a [`tape`] whatever needs the circuit's responses.
//!
//! This is only a short cut, and it only ever shows that steps pass. If it meets anything unusual
//! before the circuit has run, the turns are left to the plain steps. If the test fails in any way
//! after that, it is run again from its start without batches, and fails with all its details.

mod paths;
mod script;
mod tape;
mod terms;
mod walk;

use relayc_compiler::value::Context;
use relayc_runtime::lasting::Stopped;
use relayc_runtime::time::Instant;
use relayc_runtime::vectors::{Player, Tuner};
use relayc_runtime::{Netlist, Place};
use relayc_syntax::ast::{For, Step};
use rustc_hash::FxHashMap;

use super::steps::{Done, Runner};
use script::{Layout, Script};
use tape::{Ending, Guesses, Tape};
use walk::Walk;

/// With fewer turns, the plain steps are as quick.
const FEWEST_ROWS: u64 = 16;

/// More rows suit a circuit that is slow to forget, but their columns would not stay in the cache.
const MOST_ROWS: u64 = 8192;

/// A *cell* is one row of one column. A batch aims at so many, and is refused at twice that.
const CELLS: u64 = 1 << 22;

/// The most steps that the one evaluator would count for a cell.
const STEPS_A_CELL: u64 = 256;

/// A longer wait is left to the plain steps. It would gain nothing, and might hold up a failure before it.
const LONGEST_WAIT: u64 = 1 << 10;

/// Each gets at least one more reading of the first turn right, and mostly all of every turn's next.
const MOST_GUESSES: usize = 12;

pub(super) struct Batches {
    /// Or begun.
    pub turns_run: u64,
    /// By the place of a loop's variable.
    loops: FxHashMap<Place, Loop>,
    is_eager: bool,
    layout: Layout,
    player: Player,
}

struct Loop {
    tuner: Tuner,
    /// The most that a turn has been seen to take. One row alone does not take every branch.
    cells: u64,
}

/// What a turn of a loop takes.
#[derive(Clone, Copy)]
struct Turn {
    /// Words of random bits.
    draws: usize,
    cells: u64,
}

/// So many `rows` of a loop from its `first` turn on, of which so many are `left`.
#[derive(Clone, Copy)]
struct Batch<'a> {
    turns: &'a For<Step>,
    first: i64,
    rows: u64,
    left: u64,
    draws: usize,
}

impl Batches {
    pub fn new(netlist: &Netlist, is_eager: bool) -> Self {
        let ((loops, layout), tuner) = (Default::default(), Tuner::new(is_eager));
        Self {
            turns_run: 0,
            loops,
            is_eager,
            layout,
            player: Player::new(netlist.circuit(), tuner),
        }
    }

    fn of(&mut self, turns: &For<Step>) -> &mut Loop {
        let new = || Loop { tuner: Tuner::new(self.is_eager), cells: 1 };
        self.loops.entry(turns.variable.place).or_insert_with(new)
    }
}

impl Runner<'_, '_> {
    /// Runs turns from the `first` on towards the `end`, in whichever way is quicker, and gives the
    /// next. It leaves the last few.
    pub(super) fn hurry(&mut self, turns: &For<Step>, mut first: i64, end: i64) -> Done<i64> {
        while let Some(batches) = &mut self.batches
            && let left @ FEWEST_ROWS.. = end.max(first).abs_diff(first)
        {
            let (tuner, mut done) = (batches.of(turns).tuner.clone(), 0);
            if tuner.is_due() {
                let (started, building) = (Instant::now(), batches.player.building);
                done = self.batch(turns, first, left, &tuner)?;
                let time =
                    started.elapsed().saturating_sub(self.batches().player.building - building);
                self.batches().of(turns).tuner.note_short_cut(done, time);
            }
            if done == 0 {
                let started = Instant::now();
                done = tuner.slice().min(left);
                (first..).take(done as usize).try_for_each(|it| self.turn(turns, it.into()))?;
                self.batches().of(turns).tuner.note_plain(done, started.elapsed());
            }
            first += done as i64;
        }
        Ok(first)
    }

    fn batches(&mut self) -> &mut Batches {
        self.batches.as_mut().expect("only `hurry` starts one")
    }

    /// Gives how many turns it ran. If none, it is as if nothing had been evaluated.
    fn batch(&mut self, turns: &For<Step>, first: i64, left: u64, tuner: &Tuner) -> Done<u64> {
        let start = self.scope.progress.clone();
        for guesses in [None, Some(Guesses::default())] {
            let trial = Batch { turns, first, rows: 1, left, draws: 0 };
            let turn = self.walk(trial, guesses.clone()).map(|(turn, ..)| turn);
            self.scope.progress = start.clone();
            let Some(Turn { draws, cells }) = turn else { continue };
            let cells = cells.max(self.batches().of(turns).cells);
            let most = (CELLS / cells).min(tuner.most_items()).clamp(1, MOST_ROWS);
            let rows = left.div_ceil(left.div_ceil(most));
            let batch = Batch { rows, draws, ..trial };
            // Freeing a large block makes glibc keep what is freed later. Fresh pages would take a third of the time.
            drop(std::hint::black_box(Vec::<u64>::with_capacity((rows * cells) as usize)));
            let script = match guesses {
                _ if rows < FEWEST_ROWS => None,
                None => self.play(batch)?,
                Some(_) => self.speculate(batch, tuner),
            };
            if let Some(script) = script {
                self.finish(&script);
                return Ok(rows);
            }
            self.scope.progress = start.clone();
        }
        Ok(0)
    }

    fn walk(&mut self, batch: Batch, guesses: Option<Guesses>) -> Option<(Turn, Script, Tape)> {
        let layout = &mut self.batches.as_mut()?.layout;
        let walk = Walk::new(&mut self.scope, layout, batch.rows as usize, batch.draws, guesses);
        let (cells, walked) = walk.over(batch.turns, batch.first);
        // One that was cut short may have had far to go.
        let cells = if cells * batch.rows > 2 * CELLS { 2 * cells } else { cells };
        let seen = &mut self.batches().of(batch.turns).cells;
        *seen = cells.max(*seen);
        walked
    }

    /// A walk whose script is ready to be run.
    fn prepare(&mut self, batch: Batch, guesses: Option<Guesses>) -> Option<(Script, Tape)> {
        let before = self.scope.progress.steps;
        let (turn, mut script, tape) = self.walk(batch, guesses)?;
        script.finish(&mut self.batches.as_mut()?.layout, self.scope.netlist, &self.switches)?;
        // What is the same in all rows was worked out once, and would have been in each turn.
        let steps = self.scope.progress.steps - before + STEPS_A_CELL * turn.cells;
        script.most_steps = steps.saturating_mul(script.longest_pause() + 2);
        self.probe().spend(script.most_steps, batch.turns.variable.place).ok()?;
        (turn.draws == batch.draws && script.has_vectors()).then_some((script, tape))
    }

    /// For turns that set the same whatever they read.
    fn play(&mut self, batch: Batch) -> Done<Option<Script>> {
        let Some((script, tape)) = self.prepare(batch, None) else { return Ok(None) };
        let Batches { turns_run, layout, player, .. } =
            self.batches.as_mut().expect("it prepared this");
        let vectors = script.vectors(layout, self.wait_limit.min(LONGEST_WAIT));
        let follow = (batch.left - batch.rows) as f64 * vectors.count() as f64 / batch.rows as f64;
        *turns_run += batch.rows;
        self.pace.wake();
        let responses = player.play(&vectors, follow, self.engine.as_mut(), self.pace)?;
        match tape.run(&script, &responses) {
            Ending::Passed => Ok(Some(script)),
            // The test is then run again, so any fault will do.
            _ => Err(Stopped::Undecided.into()),
        }
    }

    /// For other turns. It guesses what they read, until the guesses come true.
    fn speculate(&mut self, batch: Batch, tuner: &Tuner) -> Option<Script> {
        let (start, mut guesses) = (self.scope.progress.clone(), Guesses::default());
        let (mut allowed, mut started) = (tuner.allowance(batch.rows), Instant::now());
        for _ in 0..MOST_GUESSES {
            self.scope.progress = start.clone();
            let (script, tape) = self.prepare(batch, Some(guesses))?;
            let Batches { turns_run, layout, player, .. } = self.batches.as_mut()?;
            let vectors = script.vectors(layout, self.wait_limit.min(LONGEST_WAIT));
            allowed = allowed.checked_sub(started.elapsed())?;
            let parallel = player.parallel(&vectors, tuner, batch.left as f64)?;
            let (ticks, engine) = (self.engine.ticks(), self.engine.as_mut());
            let mut responses = vectors.start(engine);
            started = Instant::now();
            let carry_on = &mut || started.elapsed() < allowed && self.pace.poll(ticks).is_ok();
            let solution = parallel.solve(&vectors, 1, engine, &mut responses, carry_on)?;
            match tape.run(&script, &responses) {
                Ending::GuessedWrong(readings) => guesses = readings,
                Ending::Failed => break,
                Ending::Passed => {
                    *turns_run += batch.rows;
                    solution.hand_to(engine, &vectors);
                    return Some(script);
                }
            }
        }
        None
    }

    /// Leaves all as the plain steps would have.
    fn finish(&mut self, script: &Script) {
        let inputs = &self.batches.as_ref().expect("it ran one").layout.inputs;
        for (bit, (&wire, &segment)) in inputs.wires.iter().zip(&inputs.segments).enumerate() {
            let on = script.last_levels[bit / 64] >> (bit % 64) & 1 == 1;
            self.switches.set(self.scope.netlist, wire, on);
            self.engine.set(segment, on);
        }
        self.replay = None;
        self.pace.wake();
        // Too many can only make the test start again.
        self.scope.progress.steps = script.most_steps;
    }
}
