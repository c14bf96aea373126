//! IC3, or property-directed reachability: A. Bradley, "SAT-Based Model Checking without
//! Unrolling", as Eén, Mishchenko and Brayton refine it.
//!
//! Frame `k` is a set of states that holds all those within `k` steps of the start, and all that
//! follow from frame `k - 1`. It is kept as the *cubes*, or partial states, that it rules out. A bad
//! cube in the last frame is an *obligation*: either it has a predecessor in the frame before, which
//! is one too, or it has none, and is made as wide as it can be and ruled out. An obligation that
//! meets the start is a trace. Once two frames are equal, that set is closed under steps and holds
//! nothing bad, which is a proof.

mod frames;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Instant;

use relayc_runtime::logic::Term;

use super::system::Cone;
use super::{News, Trace};
use frames::{Cube, Frames};

/// So many states in a row that keep a cube from being widened are ruled out in their turn.
const MOST_DETOURS: usize = 3;
/// Detours are costly, and are taken only near an obligation that has had so many setbacks.
const STUBBORN: u32 = 10;

pub(super) struct Pdr<'a> {
    cone: &'a Cone,
    frames: Frames<'a>,
    /// By frame, and there the latest last.
    queue: BTreeMap<usize, Vec<Rc<Obligation>>>,
    /// How many terms the obligations hold.
    tally: Rc<Cell<usize>>,
    /// An obligation that is met is tried again a frame later. That finds proofs and long traces
    /// sooner, but no longer the shortest first.
    looks_ahead: bool,
}

/// With these inputs, every state of `cube` goes to one of `next`, or is bad if there is none.
struct Obligation {
    cube: Cube,
    inputs: Vec<Term>,
    next: Option<Rc<Obligation>>,
    /// How many predecessors it has had lately.
    setbacks: Cell<u32>,
    tally: Rc<Cell<usize>>,
}

impl<'a> Pdr<'a> {
    pub fn new(cone: &'a Cone, deadline: Instant) -> Self {
        let frames = Frames::new(cone, deadline);
        Self { cone, frames, queue: BTreeMap::new(), tally: Rc::default(), looks_ahead: true }
    }

    pub fn work(&self) -> u64 {
        self.frames.work()
    }

    pub fn bytes(&self) -> u64 {
        const BYTES_A_TERM: u64 = 32;
        (self.frames.size + self.tally.get() + self.frames.last()) as u64 * BYTES_A_TERM
    }

    pub fn safe_steps(&self) -> u64 {
        self.frames.last() as u64
    }

    /// No state of these cubes can be reached, and none follows from a state outside them all.
    pub fn take_for_granted(&mut self, cubes: Vec<Cube>) {
        self.frames.rule_out_for_ever(cubes);
    }

    pub fn advance(&mut self) -> News {
        self.turn().unwrap_or(News::None)
    }

    fn turn(&mut self) -> Option<News> {
        let last = self.frames.last();
        let Some(mut earliest) = self.queue.first_entry().filter(|it| *it.key() <= last) else {
            return if self.frames.has_bad_state()? {
                self.oblige(last, None)
            } else {
                self.add_frame()
            };
        };
        let frame = *earliest.key();
        let Some(obligation) = earliest.get_mut().pop() else {
            earliest.remove();
            return Some(News::None);
        };
        let cube = &obligation.cube;
        let reached = match (frame..=last).rfind(|&it| self.frames.covering(cube, it).is_some()) {
            Some(reached) => reached,
            None => {
                self.frames.focus_on(cube);
                let Some(core) = self.frames.blocked(cube, frame)? else {
                    obligation.setbacks.update(|it| it + 1);
                    self.queue.entry(frame).or_default().push(obligation.clone());
                    return self.oblige(frame - 1, Some(obligation));
                };
                let mut later = obligation.chain().skip(1).take(3);
                let is_stubborn = later.any(|it| it.setbacks.get() >= STUBBORN);
                self.learn(core, frame, is_stubborn)?
            }
        };
        if self.looks_ahead {
            obligation.setbacks.update(|it| it / 2);
            self.queue.entry(reached + 1).or_default().push(obligation);
        }
        Some(News::None)
    }

    /// `frame` has just given a state that leads to `next`, or is bad.
    fn oblige(&mut self, frame: usize, next: Option<Rc<Obligation>>) -> Option<News> {
        let (cube, inputs) = self.frames.lift(next.as_ref().map(|it| &it.cube[..]))?;
        self.tally.update(|it| it + cube.len() + inputs.len());
        let obligation =
            Obligation { cube, inputs, next, setbacks: Cell::new(0), tally: self.tally.clone() };
        if !self.cone.meets_start(&obligation.cube) {
            self.queue.entry(frame).or_default().push(Rc::new(obligation));
            return Some(News::None);
        }
        self.looks_ahead = false;
        self.queue.clear();
        let steps = obligation.chain();
        let mut trace = Trace(steps.map(|it| it.inputs.iter().copied().collect()).collect());
        let is_chosen = |it: &&Term| !it.is_inverted() && self.cone.at_start(**it).is_none();
        trace.0[0].extend(obligation.cube.iter().filter(is_chosen));
        Some(News::Trace(trace))
    }

    fn add_frame(&mut self) -> Option<News> {
        self.frames.add_frame();
        for frame in 1..self.frames.last() {
            if let Some(clauses) = self.frames.push(frame)? {
                return Some(News::Invariant(clauses));
            }
        }
        Some(News::None)
    }

    /// Widens a cube that is blocked in `frame`, rules it out as far as it can, and gives that frame.
    fn learn(&mut self, mut cube: Cube, mut frame: usize, takes_detours: bool) -> Option<usize> {
        let (mut order, mut kept) = (self.frames.by_activity(&cube), Vec::new());
        // A lemma like one of the frame before brings the two nearer to being equal.
        if let Some(earlier) = self.frames.covering(&cube, frame - 1) {
            order.sort_by_key(|it| earlier.binary_search(it).is_err());
        }
        for dropped in order.into_iter().rev() {
            if cube.binary_search(&dropped).is_ok() {
                match self.without(&cube, dropped, &kept, frame, takes_detours)? {
                    Some(wider) => cube = wider,
                    None => kept.push(dropped),
                }
            }
        }
        self.frames.focus_on(&cube);
        while frame < self.frames.last()
            && let Some(core) = self.frames.blocked(&cube, frame + 1)?
        {
            (cube, frame) = (core, frame + 1);
        }
        self.frames.note_activity(&cube);
        self.frames.rule_out(cube, 1, frame);
        Some(frame)
    }

    /// A part of `cube` that lacks `dropped` and is still blocked. A state that leads into it must
    /// either be ruled out, which is a detour, or be taken in: Hassan, Bradley and Somenzi, "Better
    /// Generalization in IC3". It gives up where that would drop a term that had to be `kept`.
    fn without(
        &mut self,
        cube: &[Term],
        dropped: Term,
        kept: &[Term],
        frame: usize,
        takes_detours: bool,
    ) -> Option<Option<Cube>> {
        let mut wider = Vec::from_iter(cube.iter().copied().filter(|&it| it != dropped));
        let mut detours = 0;
        while !self.cone.meets_start(&wider) {
            self.frames.focus_on(cube);
            if let Some(core) = self.frames.blocked(&wider, frame)? {
                return Some(Some(core));
            }
            let state = self.frames.state();
            if takes_detours && detours < MOST_DETOURS && frame > 1 {
                let (before, _) = self.frames.lift(Some(&wider))?;
                self.frames.focus_on(&before);
                if !self.cone.meets_start(&before)
                    && let Some(core) = self.frames.blocked(&before, frame - 1)?
                {
                    self.learn(core, frame - 1, false)?;
                    detours += 1;
                    continue;
                }
            }
            let is_shared = |term: &Term| state.binary_search(term).is_ok();
            if wider.iter().any(|it| !is_shared(it) && kept.contains(it)) {
                break;
            }
            wider.retain(is_shared);
            detours = 0;
        }
        Some(None)
    }
}

impl Obligation {
    /// Itself, and those that it leads to.
    fn chain(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |it| it.next.as_deref())
    }
}

impl Drop for Obligation {
    fn drop(&mut self) {
        self.tally.update(|it| it - self.cube.len() - self.inputs.len());
        // A long chain would overflow the stack if each link dropped the next.
        let mut next = self.next.take();
        while let Some(mut only) = next.and_then(Rc::into_inner) {
            next = only.next.take();
        }
    }
}
