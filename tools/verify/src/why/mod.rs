//! Why a wire is powered in a tick, or is not.
//!
//! [`Tracer::feed`] answers for one tick, and [`explain`] follows the coils back through earlier ones.

mod history;
mod relays;
mod search;
mod tracer;
mod ways;

use indexmap::IndexMap;
use relayc_runtime::lasting::Stopped;
use relayc_runtime::{Circuit, Segment};
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::Part;
pub use history::{History, Stepping, Stretch};
pub use relays::{Account, Position};
pub use tracer::Tracer;
pub use ways::{End, Feed, Hop, Moment, Rail, Way};

/// Nobody reads more, and a computer's history has millions.
pub const MOST_ANSWERS: usize = 500;

#[derive(Clone, Debug)]
pub struct Explanation {
    /// First those that were asked for. Each other is for a coil in an answer before it.
    pub answers: Vec<Answer>,
    /// There were more than [`MOST_ANSWERS`] to give.
    pub is_cut_short: bool,
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub segment: Segment,
    /// A tick has [`Stepping::STEPS`].
    pub step: u64,
    pub feed: Feed,
    /// Of the [deciding](Way::deciding) contacts on its ways.
    pub positions: IndexMap<Part, Position, FxBuildHasher>,
    /// If the segment is an armature, which nothing feeds: where it is at the end of the step.
    pub armature: Option<Position>,
    /// The relays on its ways that lead back to themselves, and are first found to do so here.
    pub loops: Vec<(Segment, Loop)>,
    /// The answer that needed this one.
    asked_by: Option<usize>,
    reach: Reach,
}

impl Answer {
    /// For one tick, with nothing of what led up to it.
    pub fn of_tick(circuit: &Circuit, segment: Segment, tick: u64, feed: Feed) -> Self {
        let deciding = feed.all_ways().into_iter().flat_map(Way::deciding);
        let positions = deciding.filter_map(|hop| {
            let contact = hop.part.contact(circuit).filter(|it| it.coil != Segment::POWER)?;
            let is_in = hop.conducts != contact.normally_closed;
            Some((hop.part, Position { is_in, step: tick, is_late: false, mechanism: None }))
        });
        let (positions, reach) = (positions.collect(), Reach { stretch: 0, leaps: false });
        let (armature, loops, asked_by) = Default::default();
        Self { segment, step: tick, feed, positions, armature, loops, asked_by, reach }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loop {
    /// It is as it is because it was so before.
    HoldsItself,
    /// It has moved since, as a buzzer or a counter does.
    MovesItself,
}

/// How far an answer's causes are followed.
#[derive(Clone, Copy, Debug)]
struct Reach {
    /// To the start of this one of the walk's stretches.
    stretch: usize,
    /// And through timed and latching relays, to before it.
    leaps: bool,
}

/// Explains `targets` in `tick`, and their causes through `back` earlier ticks.
///
/// A coil is explained once for as long as it does not move. One that holds itself is explained
/// again for the tick in which it last moved, which is where its cause lies. So is the coil of a
/// timed or latching relay, however long ago that was: the way there counts as one tick.
pub fn explain<E: Stepping>(
    history: &mut History<E>,
    tracer: &Tracer,
    targets: &[Segment],
    tick: u64,
    back: u64,
) -> Result<Explanation, Stopped> {
    let stretches = vec![history.stretch(tick.saturating_sub(back), tick)?];
    let (answers, asked, looped) = Default::default();
    let mut walk = Walk { tracer, history, stretches, answers, asked, looped, is_cut_short: false };
    for &target in targets {
        let target = walk.history.circuit.relay_of(target);
        walk.ask(target, tick * E::STEPS, None, Reach { stretch: 0, leaps: true })?;
    }
    let mut next = 0;
    while let Some(answer) = walk.answers.get(next) {
        let circuit = &walk.history.circuit;
        let contacts = answer
            .positions
            .iter()
            .filter_map(|(part, &it)| Some((part.contact(circuit)?.coil, it)));
        for (mover, position) in
            Vec::from_iter(contacts.chain(answer.armature.map(|it| (answer.segment, it))))
        {
            walk.follow(next, mover, position)?;
        }
        next += 1;
    }
    let Walk { mut answers, is_cut_short, .. } = walk;
    // Of the turns that a glitch takes round a seal-in, one is enough.
    let repeated = |it: &Answer| {
        let asker = &answers[it.asked_by?];
        (asker.segment == it.segment && asker.feed == it.feed).then_some(asker)
    };
    let mut is_told =
        Vec::from_iter(answers.iter().map(|it| repeated(it).and_then(repeated).is_none()))
            .into_iter();
    answers.retain(|_| is_told.next() == Some(true));
    Ok(Explanation { answers, is_cut_short })
}

struct Walk<'w, 'a, 'p, E> {
    tracer: &'w Tracer,
    history: &'w mut History<'a, 'p, E>,
    stretches: Vec<Stretch>,
    answers: Vec<Answer>,
    /// Each coil that has an answer, with the stretch and its last move there.
    asked: FxHashSet<(Segment, usize, Option<u64>)>,
    looped: FxHashSet<Segment>,
    is_cut_short: bool,
}

impl<E: Stepping> Walk<'_, '_, '_, E> {
    /// Goes on from a contact of `mover` in an answer.
    fn follow(&mut self, asker: usize, mover: Segment, position: Position) -> Result<(), Stopped> {
        let Answer { segment, step, reach, .. } = self.answers[asker];
        let stretch = &self.stretches[reach.stretch];
        let is_latching =
            self.history.circuit.mechanism_of(mover).is_some_and(|it| it.timed().is_none());
        let coil = position.mechanism.map_or(mover, |it| it.coil);
        let mut askers = std::iter::successors(Some(&self.answers[asker]), |it| {
            Some(&self.answers[it.asked_by?])
        });
        let Some(later) = askers.find(|it| it.segment == coil) else {
            if !self.looped.contains(&mover) {
                if position.step > stretch.first_tick * E::STEPS && !is_latching {
                    self.ask(coil, position.step - 1, Some(asker), reach)?;
                }
                self.leap(asker, position.mechanism, is_latching)?;
            }
            return Ok(());
        };
        let holds = !is_latching && later.feed.is_powered() == position.is_in;
        let is_new = (!is_latching || position.mechanism.is_some_and(|it| it.moved.is_some()))
            && self.looped.insert(mover);
        if is_new {
            self.answers[asker]
                .loops
                .push((mover, if holds { Loop::HoldsItself } else { Loop::MovesItself }));
        }
        // A glitch that goes round a seal-in is followed to where it got in.
        let is_echo =
            E::STEPS > 1 && segment == coil && stretch.last_move(coil, step + 1) == Some(step + 1);
        match stretch
            .last_move(coil, position.step)
            .filter(|&it| it > stretch.first_tick * E::STEPS)
        {
            _ if position.mechanism.is_some() && is_new => {
                self.leap(asker, position.mechanism, is_latching)
            }
            Some(moved) if holds && (is_new || is_echo) => {
                self.add(coil, moved - 1, Some(asker), reach)
            }
            _ => Ok(()),
        }
    }

    /// Goes to the step in which a timed or latching relay's coil did its work.
    fn leap(
        &mut self,
        asker: usize,
        account: Option<Account>,
        is_latching: bool,
    ) -> Result<(), Stopped> {
        let Answer { step, mut reach, .. } = self.answers[asker];
        let Some(Account { coil, cause: Some(cause), .. }) =
            account.filter(|it| reach.leaps && it.coil != Segment::POWER)
        else {
            return Ok(());
        };
        if self.has(coil, cause) || self.is_full() {
            return Ok(());
        }
        let first = self.stretches[reach.stretch].first_tick;
        if cause / E::STEPS < first {
            let left = step / E::STEPS - first;
            let first = (cause / E::STEPS).saturating_sub(left.saturating_sub(1));
            self.stretches.push(self.history.stretch(first, cause.div_ceil(E::STEPS))?);
            reach = Reach { stretch: self.stretches.len() - 1, leaps: left > 0 };
        }
        self.add(coil, cause, Some(asker), reach)?;
        // A timed relay's coil that is fed as it was then needs only the one answer.
        if let [others @ .., new] = &self.answers[..]
            && !is_latching
            && others.iter().any(|it| it.segment == coil && it.feed == new.feed)
        {
            self.answers.pop();
        }
        Ok(())
    }

    fn ask(
        &mut self,
        segment: Segment,
        step: u64,
        asked_by: Option<usize>,
        reach: Reach,
    ) -> Result<(), Stopped> {
        let since = self.stretches[reach.stretch].last_move(segment, step + 1);
        match self.asked.insert((segment, reach.stretch, since)) {
            true => self.add(segment, step, asked_by, reach),
            false => Ok(()),
        }
    }

    fn has(&self, segment: Segment, step: u64) -> bool {
        self.answers.iter().any(|it| (it.segment, it.step) == (segment, step))
    }

    fn is_full(&mut self) -> bool {
        self.is_cut_short |= self.answers.len() == MOST_ANSWERS;
        self.is_cut_short
    }

    fn add(
        &mut self,
        segment: Segment,
        step: u64,
        asked_by: Option<usize>,
        reach: Reach,
    ) -> Result<(), Stopped> {
        if self.has(segment, step) || self.is_full() {
            return Ok(());
        }
        let Self { history, tracer, .. } = self;
        let (circuit, stretch) = (history.circuit.clone(), &self.stretches[reach.stretch]);
        let feed = tracer.feed(&history.at(stretch, step)?, segment);
        let mut positions = IndexMap::default();
        for hop in feed.all_ways().into_iter().flat_map(Way::deciding) {
            if let Some(contact) = hop.part.contact(&circuit).filter(|it| it.coil != Segment::POWER)
            {
                let is_in = hop.conducts != contact.normally_closed;
                positions.insert(hop.part, history.position(stretch, contact.coil, is_in, step)?);
            }
        }
        let armature = circuit.mechanism_of(segment).map(|relay| {
            let is_in = stretch.was_powered(segment, step + 1);
            let mechanism = Some(history.account(stretch, relay, is_in, step + 1)?);
            Ok(Position { is_in, step: step + 1, is_late: false, mechanism })
        });
        let armature = armature.transpose()?;
        self.answers.push(Answer {
            segment,
            step,
            feed,
            positions,
            armature,
            loops: Vec::new(),
            asked_by,
            reach,
        });
        Ok(())
    }
}
