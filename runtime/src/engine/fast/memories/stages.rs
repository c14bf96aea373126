//! Proving that a word rests unless it was addressed a moment ago, on [one word](LoneWord).
//!
//! - A coil is in the next stage if its formula is false once the coils of this stage are off. The
//!   first stage is on only in the addressed word, so by induction stage `n` is on only in the word
//!   that was addressed `n` ticks ago. The coils that are in no stage are the cells.
//! - Two cells are *twins* if their formulas are equal once a stage is off, as are the two latches
//!   of a register's bit. That they differ is then like a coil of the next stage.
//! - A word rests if, with the active stages off, the formula of each cell is that cell, and that
//!   of each shared segment is its own supply. So it remembers, feeds nothing, and joins nothing.
//! - A stage is *independent* if it changes no cell, and no other stage has a part in anything that
//!   it does. Its port then does all of that alone, and other ports take its coils as off.

use itertools::{Itertools, izip};

use super::lone::{LoneWord, first_of};
use super::words::{Array, End};
use crate::logic::Term;

const MOST_STAGES: usize = 16;
const MOST_CELLS: usize = u64::BITS as usize;

/// Coils that can be on in only one word: the one that a bus names, or named some ticks ago.
#[derive(Default)]
pub struct Stage {
    pub coils: Vec<End>,
    /// Cells that can differ only in that word.
    pub twins: Vec<[End; 2]>,
    /// This stage is on only if that one was in the tick before. The first stages have none: they
    /// are the buses.
    pub earlier: Option<usize>,
    /// While all stages but the idle ones are off, a word keeps its cells and feeds nothing.
    pub is_idle: bool,
    pub is_independent: bool,
}

/// An array's stages, and its other coils: the cells. `None` if it is not proved to be a memory.
pub fn stages(array: &Array) -> Option<(Vec<Stage>, Vec<End>)> {
    let mut word = LoneWord::new(&array.parts);
    let stage = |coils, earlier| Stage { coils, earlier, ..Stage::default() };
    let buses = (0..array.buses.len()).map(|bus| stage(vec![End::Addressed(bus)], None));
    let (mut stages, mut cells) = (buses.collect_vec(), word.coils.clone());
    for index in 0.. {
        let Some(Stage { coils, .. }) = stages.get(index) else { break };
        let mut next = word.next(coils, &[], &cells)?.into_iter();
        let later = cells.extract_if(.., |_| next.next() == Some(Term::FALSE)).collect_vec();
        stages.extend((!later.is_empty()).then(|| stage(later, Some(index))));
        if stages.len() > MOST_STAGES {
            return None;
        }
    }
    if !(1..=MOST_CELLS).contains(&cells.len()) {
        return None;
    }
    let (count, mut earlier) = (stages.len(), (0..stages.len()).rev());
    while !rests(&mut word, &stages, &cells)? {
        stages.truncate(count);
        let earlier = earlier.next()?;
        let twins = twins(&mut word, &stages[earlier], &cells)?;
        stages.push(Stage { twins, ..stage(Vec::new(), Some(earlier)) });
    }
    for index in 0..count {
        // A stage is idle if the word rests even while it is on.
        stages[index].is_idle = true;
        stages[index].is_idle = rests(&mut word, &stages, &cells) == Some(true);
        stages[index].is_independent = is_independent(&mut word, &stages, index) == Some(true);
    }
    Some((stages, cells))
}

fn twins(word: &mut LoneWord, after: &Stage, cells: &[End]) -> Option<Vec<[End; 2]>> {
    let next = word.next(&after.coils, &[], cells)?;
    let twins = next.iter().enumerate().filter_map(|(second, &term)| {
        let first = next[..second].iter().position(|&other| word.are_equal(other, term))?;
        Some([cells[first], cells[second]])
    });
    Some(twins.collect())
}

fn rests(word: &mut LoneWord, stages: &[Stage], cells: &[End]) -> Option<bool> {
    let off = coils(stages.iter().filter(|it| !it.is_idle));
    let (twins, shared) = (&stages.last()?.twins, word.shared.clone());
    let (kept, fed) = (word.next(&off, twins, cells)?, word.next(&off, &[], &shared)?);
    let ends = cells.iter().map(|&cell| first_of(twins, cell)).chain(shared);
    Some(kept.into_iter().chain(fed).zip(ends).all(|(term, end)| word.is_at_rest(term, end)))
}

fn is_independent(word: &mut LoneWord, stages: &[Stage], index: usize) -> Option<bool> {
    let others = coils(stages[..index].iter().chain(&stages[index + 1..]));
    let later = coils(stages.iter().filter(|it| it.earlier == Some(index)));
    let ends = [&word.coils[..], &word.shared].concat();
    let [free, without, alone] =
        [&[], &stages[index].coils[..], &others].map(|off| word.next(off, &[], &ends));
    Some(izip!(ends, free?, without?, alone?).all(|(end, free, without, alone)| {
        let only_feeds = matches!(end, End::Shared(_)) && word.is_at_rest(without, end);
        word.are_equal(free, without)
            || word.are_equal(free, alone) && (only_feeds || later.contains(&end))
    }))
}

fn coils<'a>(stages: impl Iterator<Item = &'a Stage>) -> Vec<End> {
    stages.flat_map(|stage| &stage.coils).copied().collect()
}
