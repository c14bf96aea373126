//! IC3's frames, each kept as the cubes that it rules out, and the questions that are put to them.

use std::time::Instant;

use relayc_runtime::logic::Term;

use crate::safety::system::Cone;
use crate::sat::{ClauseId, Focused};

/// Latches or their opposites, in rising order.
pub(super) type Cube = Vec<Term>;

/// The solver's frame in which only the gates hold, and not even the constraint.
const GATES_ALONE: u32 = u32::MAX;

/// Here and in IC3, `None` means that the time has run out.
pub(super) struct Frames<'a> {
    cone: &'a Cone,
    solver: Focused<'a>,
    /// Each has the cubes that it is the last to rule out. Frame 0 is the start itself.
    lemmas: Vec<Vec<Lemma>>,
    /// Clauses that hold in every frame.
    facts: Vec<Vec<Term>>,
    /// For each gate that is a latch, how often and how lately it was in a cube that was ruled out.
    activity: Vec<f64>,
    bump: f64,
    work: u64,
    /// How many terms the lemmas hold.
    pub size: usize,
}

struct Lemma {
    cube: Cube,
    signature: u64,
    clause: Option<ClauseId>,
    /// A state of its frame that leads into the cube. While that stands, the lemma cannot move on.
    obstacle: Option<Cube>,
}

impl<'a> Frames<'a> {
    pub fn new(cone: &'a Cone, deadline: Instant) -> Self {
        let mut solver = Focused::new(&cone.gates, deadline);
        solver.require(&[cone.constraint], GATES_ALONE - 1);
        for term in cone.latches.iter().filter_map(|it| Some(it.now.inverted_if(!it.start?))) {
            solver.require(&[term], 0);
        }
        let activity = vec![0.0; cone.gates.len()];
        Self {
            cone,
            solver,
            lemmas: vec![Vec::new()],
            facts: Vec::new(),
            activity,
            bump: 1.0,
            work: 0,
            size: 0,
        }
    }

    pub fn last(&self) -> usize {
        self.lemmas.len() - 1
    }

    pub fn work(&self) -> u64 {
        self.work + self.solver.work()
    }

    pub fn has_bad_state(&mut self) -> Option<bool> {
        self.solver.focus_on(vec![self.cone.constraint, self.cone.bad]);
        self.solver.decide(self.last() as u32, &[self.cone.bad], None)
    }

    /// Questions from now on are about this cube, or parts of it.
    pub fn focus_on(&mut self, cube: &[Term]) {
        let terms = cube.iter().flat_map(|&it| [it, self.cone.next(it)]);
        self.solver.focus_on(terms.chain([self.cone.constraint]).collect());
    }

    /// If no step leads into `cube` from the rest of the frame before, a part of it of which that is
    /// true too, and which still misses the start.
    pub fn blocked(&mut self, cube: &[Term], frame: usize) -> Option<Option<Cube>> {
        let mut next = self.by_activity(cube);
        next.iter_mut().for_each(|it| *it = self.cone.next(*it));
        if self.solver.decide(frame as u32 - 1, &next, Some(&opposite(cube)))? {
            return Some(None);
        }
        let mut core = cube.to_vec();
        core.retain(|&it| self.solver.needed(self.cone.next(it)));
        if self.cone.meets_start(&core) {
            let unlike = self.by_activity(cube).into_iter();
            core.extend(unlike.filter(|&it| self.cone.at_start(it) == Some(false)).take(1));
            core.sort_unstable();
        }
        Some(Some(core))
    }

    /// After a yes: the state that was found.
    pub fn state(&self) -> Cube {
        let mut state = Vec::from_iter(self.solver.assignment());
        state.retain(|&it| self.cone.latch(it).is_some());
        state.sort_unstable();
        state
    }

    /// After a yes: as little of the state as leads into `cube`, or else is bad, and the inputs that
    /// are true as it does.
    pub fn lift(&mut self, cube: Option<&[Term]>) -> Option<(Cube, Vec<Term>)> {
        let (mut state, mut inputs): (Cube, Vec<_>) =
            self.solver.assignment().partition(|&it| self.cone.latch(it).is_some());
        let mut missed = match cube {
            Some(cube) => cube.iter().map(|&it| !self.cone.next(it)).collect(),
            None => vec![!self.cone.bad],
        };
        missed.push(!self.cone.constraint);
        state = self.by_activity(&state);
        for _ in 0..2 {
            self.solver.decide(GATES_ALONE, &[&inputs[..], &state].concat(), Some(&missed))?;
            state.retain(|&it| self.solver.needed(it));
            // What came last was surely needed, and may make some of the rest needless.
            state.reverse();
        }
        state.sort_unstable();
        inputs.retain(|input| !input.is_inverted());
        Some((state, inputs))
    }

    /// The most active first.
    pub fn by_activity(&self, cube: &[Term]) -> Vec<Term> {
        let mut terms = cube.to_vec();
        terms.sort_by_key(|it| !self.activity[it.index()].to_bits());
        terms
    }

    pub fn note_activity(&mut self, cube: &[Term]) {
        cube.iter().for_each(|it| self.activity[it.index()] += self.bump);
        self.bump *= 1.01;
        if self.bump > 1e100 {
            self.activity.iter_mut().for_each(|activity| *activity /= self.bump);
            self.bump = 1.0;
        }
    }

    /// The frames before `first` have it already.
    pub fn rule_out(&mut self, cube: Cube, first: usize, last: usize) {
        let (clause, signature) =
            (self.solver.require(&opposite(&cube), last as u32), signature(&cube));
        let lemma = Lemma { cube, signature, clause, obstacle: None };
        for lemmas in &mut self.lemmas[first..=last] {
            self.work += 1 + lemmas.len() as u64;
            lemmas.retain_mut(|other| {
                let is_covered = lemma.covers(&other.cube, other.signature);
                let gone = other.obstacle.take_if(|it| is_covered || lemma.threatens(it));
                self.size -= gone.map_or(0, |it| it.len());
                if is_covered {
                    self.size -= other.cube.len();
                    other.clause.into_iter().for_each(|clause| self.solver.forget(clause));
                }
                !is_covered
            });
        }
        self.size += lemma.cube.len();
        self.lemmas[last].push(lemma);
    }

    pub fn rule_out_for_ever(&mut self, cubes: Vec<Cube>) {
        for clause in cubes.iter().map(|it| opposite(it)) {
            self.solver.require(&clause, GATES_ALONE - 1);
            self.facts.push(clause);
        }
        let obstacles = self.lemmas.iter_mut().flatten().filter_map(|it| it.obstacle.take());
        self.size -= obstacles.map(|it| it.len()).sum::<usize>();
    }

    /// A cube that holds `cube`, and that `frame` is the last to rule out.
    pub fn covering(&mut self, cube: &[Term], frame: usize) -> Option<&Cube> {
        let signature = signature(cube);
        self.work += 1 + self.lemmas[frame].len() as u64 / 4;
        self.lemmas[frame].iter().find(|it| it.covers(cube, signature)).map(|it| &it.cube)
    }

    pub fn add_frame(&mut self) {
        self.lemmas.push(Vec::new());
    }

    /// Moves each lemma of `frame` to the next, if it can. If all go, their clauses are an invariant.
    pub fn push(&mut self, frame: usize) -> Option<Option<Vec<Vec<Term>>>> {
        let mut waiting = std::mem::take(&mut self.lemmas[frame]);
        waiting.sort_by_key(|it| it.cube.len());
        self.work += 1 + waiting.len() as u64;
        for mut lemma in waiting {
            if lemma.obstacle.is_some() {
                self.lemmas[frame].push(lemma);
                continue;
            }
            if self.covering(&lemma.cube, frame + 1).is_none() {
                self.focus_on(&lemma.cube);
                let Some(core) = self.blocked(&lemma.cube, frame + 1)? else {
                    self.size += lemma.obstacle.insert(self.state()).len();
                    self.lemmas[frame].push(lemma);
                    continue;
                };
                let first = if core.len() < lemma.cube.len() { 1 } else { frame + 1 };
                self.rule_out(core, first, frame + 1);
            }
            self.size -= lemma.cube.len();
            lemma.clause.into_iter().for_each(|clause| self.solver.forget(clause));
        }
        let clauses = self.lemmas[frame..].iter().flatten().map(|it| opposite(&it.cube));
        Some(self.lemmas[frame].is_empty().then(|| clauses.chain(self.facts.clone()).collect()))
    }
}

impl Lemma {
    fn covers(&self, cube: &[Term], signature: u64) -> bool {
        let mut others = cube.iter();
        self.signature & !signature == 0
            && self.cube.iter().all(|it| others.any(|other| other == it))
    }

    /// Whether it speaks of a partial state, which does not keep clear of it.
    fn threatens(&self, state: &[Term]) -> bool {
        let has = |term| state.binary_search(&term).is_ok();
        !self.cube.iter().any(|&it| has(!it)) && self.cube.iter().any(|&it| has(it))
    }
}

/// A bit for each term, by which most subsets are ruled out at once.
fn signature(cube: &[Term]) -> u64 {
    let bit = |term: &Term| 1 << ((2 * term.index() + usize::from(term.is_inverted())) % 61);
    cube.iter().fold(0, |all, term| all | bit(term))
}

fn opposite(terms: &[Term]) -> Vec<Term> {
    terms.iter().map(|&term| !term).collect()
}
