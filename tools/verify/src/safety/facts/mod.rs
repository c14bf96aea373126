//! Finding all the facts about one or two latches that keep each other true, as Flanagan and Leino's
//! Houdini does. Relay circuits are full of them: interlocks, repeaters, chains with one relay up.
//! So too the parities of three latches, which tie one code to another. IC3 is slow to find those in
//! a counter, where "the high bits are off" serves it as well for exponentially many frames.
//! Each kind has a search of its own, since on a counter the guesses about pairs give way slowly.
//!
//! Whatever random runs have not refuted is a guess. Where a step leads from a state that meets all
//! guesses to one that does not, the runs go on from there, and refute more. Guesses only get
//! weaker, and always hold at the start. So once no step breaks any, they hold for ever.

mod pairs;
mod parities;

use std::time::Instant;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256StarStar;
use relayc_runtime::logic::{Term, simulate};

use super::News;
use super::system::Cone;
use crate::sat::Focused;
use pairs::Pairs;
use parities::Parities;

/// The runs stop after so many steps in a row that refute nothing.
const PATIENCE: u32 = 4;

/// Positions that are taken never to come together. They may repeat. A *position* is twice a latch's
/// place, plus one for off.
type Guess = [usize; 3];

/// What runs have shown of one kind of fact. Its guesses hold at every start.
trait Evidence {
    /// Takes in 64 states, as a word for each latch. Gives whether they showed anything new.
    fn see(&mut self, latches: &[u64]) -> bool;
    fn guesses(&mut self) -> Vec<Guess>;
    /// Whether one of its guesses is still unrefuted.
    fn stands(&self, guess: Guess) -> bool;
    /// Whether refutations are so few that each may begin a new round.
    fn is_seldom_refuted(&self) -> bool;
    fn work(&self) -> u64;
}

pub(super) struct Facts<'a> {
    cone: &'a Cone,
    deadline: Instant,
    evidence: Box<dyn Evidence + Send>,
    /// IC3 does so many times its work.
    weight: u64,
    /// For each variable, its value in 64 runs.
    words: Vec<u64>,
    random: Xoshiro256StarStar,
    idle_steps: u32,
    /// It takes the guesses to be true, as they were when this round began.
    solver: Focused<'a>,
    guesses: Vec<Guess>,
    checked: usize,
    is_refuted: bool,
    work: u64,
}

impl<'a> Facts<'a> {
    /// A search for each kind of fact that the cone is small enough for.
    pub fn searches(cone: &'a Cone, deadline: Instant) -> Vec<Self> {
        let starts = Vec::from_iter(cone.latches.iter().map(|it| it.start));
        let mut searches = Vec::new();
        if starts.len() <= pairs::MOST_LATCHES {
            searches.push(Self::new(cone, Box::new(Pairs::new(&starts)), 2, deadline));
        }
        if starts.len() <= parities::MOST_LATCHES {
            searches.push(Self::new(cone, Box::new(Parities::new(starts)), 6, deadline));
        }
        searches
    }

    fn new(
        cone: &'a Cone,
        evidence: Box<dyn Evidence + Send>,
        weight: u64,
        deadline: Instant,
    ) -> Self {
        let (mut random, mut words) =
            (Xoshiro256StarStar::seed_from_u64(0), vec![0; cone.gates.len()]);
        for latch in &cone.latches {
            words[latch.now.index()] =
                latch.start.map_or(random.random(), |it| Term::from(it).apply(0));
        }
        Self {
            cone,
            deadline,
            evidence,
            weight,
            words,
            random,
            idle_steps: 0,
            solver: Focused::new(&[], deadline),
            guesses: Vec::new(),
            checked: 0,
            is_refuted: true,
            work: 0,
        }
    }

    pub fn work(&self) -> u64 {
        self.work + self.evidence.work() + self.solver.work()
    }

    pub fn cost(&self) -> u64 {
        self.work() * self.weight
    }

    pub fn advance(&mut self) -> News {
        if self.idle_steps < PATIENCE {
            self.step();
            self.change_inputs();
        } else if let Some(&guess) = self.guesses.get(self.checked) {
            self.checked += usize::from(self.check(guess).is_some());
        } else if std::mem::take(&mut self.is_refuted) {
            self.begin_round();
        } else {
            return self.conclude().unwrap_or(News::None);
        }
        News::None
    }

    /// Facts that rule out all that is bad are a proof. IC3 would first work off what it has begun.
    fn conclude(&mut self) -> Option<News> {
        let mut cubes = Vec::from_iter(self.guesses.iter().map(|&it| self.cube(it)));
        self.solver.focus_on(vec![self.cone.bad, self.cone.constraint]);
        if self.solver.decide(0, &[self.cone.bad], None)? {
            return Some(News::Facts(cubes));
        }
        cubes.iter_mut().flatten().for_each(|it| *it = !*it);
        Some(News::Invariant(cubes))
    }

    fn cube(&self, guess: Guess) -> Vec<Term> {
        let mut cube = Vec::from_iter(
            guess.iter().map(|it| self.cone.latches[it / 2].now.inverted_if(it % 2 == 1)),
        );
        cube.sort_unstable();
        cube.dedup();
        cube
    }

    fn begin_round(&mut self) {
        (self.guesses, self.checked) = (self.evidence.guesses(), 0);
        self.work += self.solver.work() + 10 * (self.cone.gates.len() + self.guesses.len()) as u64;
        self.solver = Focused::new(&self.cone.gates, self.deadline);
        self.solver.require(&[self.cone.constraint], 0);
        for &guess in &self.guesses {
            self.solver.require(&Vec::from_iter(self.cube(guess).iter().map(|&it| !it)), 0);
        }
    }

    /// If a step breaks `guess`, the runs go on from there. `None` if the time runs out.
    fn check(&mut self, guess: Guess) -> Option<()> {
        let broken = Vec::from_iter(self.cube(guess).iter().map(|&it| self.cone.next(it)));
        let near = [&broken[..], &[self.cone.constraint]].concat();
        // A no needs only the guess's own gates, but the runs need a whole state.
        for latches in [&[][..], &self.cone.latches] {
            if !self.evidence.stands(guess) {
                return Some(());
            }
            self.solver
                .focus_on(latches.iter().map(|it| it.now).chain(near.iter().copied()).collect());
            if !self.solver.decide(0, &broken, None)? {
                return Some(());
            }
        }
        self.change_inputs();
        self.solver.assignment().for_each(|it| self.words[it.index()] = it.apply(u64::MAX));
        (self.is_refuted, self.idle_steps) = (true, 0);
        if self.evidence.is_seldom_refuted() {
            self.guesses.clear();
        }
        Some(())
    }

    /// The runs differ in how long they hold an input, and in how often it is on.
    fn change_inputs(&mut self) {
        for input in self.cone.inputs() {
            let mut rare = |lanes: [u64; 3]| {
                lanes
                    .iter()
                    .fold(u64::MAX, |all, spared| all & (self.random.random::<u64>() | spared))
            };
            let changes =
                rare([0x1111_1111_1111_1111, 0x3333_3333_3333_3333, 0x7777_7777_7777_7777]);
            let level = rare([0, 0x00ff_00ff_00ff_00ff, 0x0fff_0fff_0fff_0fff]) ^ 0xffff;
            let word = &mut self.words[input.index()];
            *word ^= (*word ^ level) & changes;
        }
    }

    /// A run whose inputs break the constraint stays where it is.
    fn step(&mut self) {
        let values = simulate(&self.cone.gates, |name| self.words[name.term().index()]);
        let is_allowed = self.cone.constraint.among(&values);
        let state = Vec::from_iter(self.cone.latches.iter().map(|latch| {
            let word = &mut self.words[latch.now.index()];
            *word ^= (*word ^ latch.next.among(&values)) & is_allowed;
            *word
        }));
        self.idle_steps = if self.evidence.see(&state) { 0 } else { self.idle_steps + 1 };
        self.work += 50 + values.len() as u64;
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::safety::{Latch, System};
    use crate::sat::variable;

    const PAIRS: usize = 0;
    const PARITIES: usize = 1;

    fn facts_of(cone: &Cone, kind: usize) -> Vec<Vec<Term>> {
        let mut facts =
            Facts::searches(cone, Instant::now() + Duration::from_secs(600)).remove(kind);
        loop {
            match facts.advance() {
                News::Facts(cubes) => return cubes,
                news => assert!(matches!(news, News::None)),
            }
        }
    }

    /// Random runs never reach the high bits.
    #[test]
    fn each_bit_of_a_gray_counter_is_the_parity_of_two_binary_ones() {
        let mut system = System::default();
        let graph = &mut system.graph;
        let [count, code] = [20, 19].map(|it| Vec::from_iter((0..it).map(|_| variable(graph))));
        let (mut carry, mut any) = (variable(graph), Term::FALSE);
        for (bit, &now) in count.iter().enumerate() {
            let next = graph.mux(carry, !now, now);
            system.latches.push(Latch { now, next, start: Some(false) });
            if let Some(&gray) = code.get(bit) {
                let flips = graph.and(carry, !now);
                let next = graph.mux(flips, !gray, gray);
                system.latches.push(Latch { now: gray, next, start: Some(bit % 2 == 0) });
                any = !graph.and(!any, !gray);
            }
            carry = graph.and(carry, now);
        }
        let all = graph.and(any, carry);
        let cubes = facts_of(&system.cone(all), PARITIES);
        assert_eq!(cubes.iter().filter(|it| it.len() == 3).count(), 4 * 19);
    }

    /// The ring turns under one choice of inputs in millions, so random runs see only its start.
    #[test]
    fn any_two_places_of_a_ring_exclude_each_other() {
        let mut system = System::default();
        let graph = &mut system.graph;
        let [inputs, places] = [24, 10].map(|it| Vec::from_iter((0..it).map(|_| variable(graph))));
        let turns =
            (0..24).fold(Term::TRUE, |all, it| graph.and(all, inputs[it].inverted_if(it < 12)));
        for (place, &now) in places.iter().enumerate() {
            let next = graph.mux(turns, places[(place + 9) % 10], now);
            system.latches.push(Latch { now, next, start: Some(place == 0) });
        }
        let cubes = facts_of(&system.cone(places[0]), PAIRS);
        assert_eq!(cubes.len(), 10 * 9 / 2);
        assert!(
            cubes.iter().all(|it| matches!(it[..], [a, b] if !a.is_inverted() && !b.is_inverted()))
        );
    }
}
