//! Work on columns that need what the circuit has yet to do.
//!
//! Mostly only checks need that, and they are put off until it has run. If what a loop sets depends
//! on what it reads, each reading is guessed instead. Turns in which all guesses were right have done
//! just what they should, by induction over their steps.

use std::cell::OnceCell;
use std::rc::Rc;

use relayc_compiler::value::Column;
use relayc_runtime::Place;
use relayc_runtime::vectors::Words;
use rustc_hash::FxHashMap;

use super::script::Script;

/// A column that may not be known yet.
pub(super) type Lazy = Rc<OnceCell<Column>>;

/// What the path at each place read, in each of its readings. Any other is guessed to be 0.
pub(super) type Guesses = FxHashMap<Place, Vec<Lazy>>;

/// `None` where the turns do not pass.
type Work = Box<dyn FnOnce(&Script, &Words) -> Option<Column>>;

pub(super) struct Tape {
    later: Vec<(Lazy, Work)>,
    guesses: Option<Guesses>,
    readings: Guesses,
    zeros: Lazy,
    /// With the guesses, that is. It may be their fault.
    has_failed: bool,
}

pub(super) enum Ending {
    Passed,
    Failed,
    /// With what was really read.
    GuessedWrong(Guesses),
}

pub(super) fn known(column: Column) -> Lazy {
    Rc::new(column.into())
}

impl Tape {
    pub fn new(rows: usize, guesses: Option<Guesses>) -> Self {
        let zeros = known((0..rows).map(|_| 0).collect());
        Self { later: Vec::new(), guesses, readings: Guesses::default(), zeros, has_failed: false }
    }

    /// `read` gets the script and the circuit's responses to it.
    pub fn read(
        &mut self,
        place: Place,
        read: impl FnOnce(&Script, &Words) -> Column + 'static,
    ) -> Lazy {
        let reading = self.put_off(Box::new(|script, responses| Some(read(script, responses))));
        let Some(guesses) = &self.guesses else { return reading };
        let earlier = self.readings.entry(place).or_default();
        earlier.push(reading);
        guesses.get(&place).and_then(|it| it.get(earlier.len() - 1)).unwrap_or(&self.zeros).clone()
    }

    /// It is done at once if the `operands` are known.
    pub fn work(
        &mut self,
        operands: &[&Lazy],
        work: impl FnOnce(&[&Column]) -> Option<Column> + 'static,
    ) -> Option<Lazy> {
        if let Some(columns) = operands.iter().map(|it| it.get()).collect::<Option<Vec<_>>>() {
            let result = work(&columns).map(known);
            self.has_failed |= result.is_none();
            return result.or_else(|| self.guesses.as_ref().map(|_| self.zeros.clone()));
        }
        let operands = Vec::from_iter(operands.iter().map(|&it| it.clone()));
        Some(self.put_off(Box::new(move |_, _| {
            work(&operands.iter().map(|it| it.get()).collect::<Option<Vec<_>>>()?)
        })))
    }

    fn put_off(&mut self, work: Work) -> Lazy {
        let result = Lazy::default();
        self.later.push((result.clone(), work));
        result
    }

    pub fn run(self, script: &Script, responses: &Words) -> Ending {
        let mut later = self.later.into_iter();
        let done = later.try_for_each(|(result, work)| result.set(work(script, responses)?).ok());
        let are_right = self.guesses.is_none_or(|guesses| {
            self.readings.iter().all(|(place, readings)| {
                let guessed =
                    guesses.get(place).into_iter().flatten().chain(std::iter::repeat(&self.zeros));
                readings.iter().zip(guessed).all(|(reading, guess)| reading.get() == guess.get())
            })
        });
        match done {
            _ if !are_right => Ending::GuessedWrong(self.readings),
            Some(()) if !self.has_failed => Ending::Passed,
            _ => Ending::Failed,
        }
    }
}
