//! Finding all the facts about one or two latches that keep each other true, as Flanagan and Leino's
//! Houdini does. Relay circuits are full of them: interlocks, repeaters, chains with one relay up.
//!
//! Whatever random runs have not refuted is a guess. Where a step leads from a state that meets all
//! guesses to one that does not, the runs go on from there, and refute more. Guesses only get
//! weaker, and always hold at the start. So once no step breaks any, they hold for ever.

mod pairs;

use std::time::Instant;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256StarStar;
use relayc_runtime::logic::{Term, simulate};

use super::News;
use super::system::Cone;
use crate::sat::Focused;
use pairs::Pairs;

/// The work grows with the square of their number.
const MOST_LATCHES: usize = 4_000;
/// The runs stop after so many steps in a row that refute nothing.
const PATIENCE: u32 = 4;

pub(super) struct Facts<'a> {
    cone: &'a Cone,
    deadline: Instant,
    pairs: Pairs,
    /// For each variable, its value in 64 runs.
    words: Vec<u64>,
    random: Xoshiro256StarStar,
    idle_steps: u32,
    /// It takes the guesses to be true, as they were when this round began.
    solver: Focused<'a>,
    guesses: Vec<[usize; 2]>,
    checked: usize,
    is_refuted: bool,
    work: u64,
}

impl<'a> Facts<'a> {
    pub fn suits(cone: &Cone) -> bool {
        cone.latches.len() <= MOST_LATCHES
    }

    pub fn new(cone: &'a Cone, deadline: Instant) -> Self {
        let (mut random, mut words) =
            (Xoshiro256StarStar::seed_from_u64(0), vec![0; cone.gates.len()]);
        for latch in &cone.latches {
            words[latch.now.index()] =
                latch.start.map_or(random.random(), |it| Term::from(it).apply(0));
        }
        Self {
            cone,
            deadline,
            pairs: Pairs::new(&Vec::from_iter(cone.latches.iter().map(|it| it.start))),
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
        self.work + self.pairs.work + self.solver.work()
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
            return News::Facts(self.guesses.iter().map(|&it| self.cube(it)).collect());
        }
        News::None
    }

    fn cube(&self, pair: [usize; 2]) -> Vec<Term> {
        let mut cube =
            Vec::from(pair.map(|it| self.cone.latches[it / 2].now.inverted_if(it % 2 == 1)));
        cube.sort_unstable();
        cube.dedup();
        cube
    }

    fn begin_round(&mut self) {
        (self.guesses, self.checked) = (self.pairs.unseen(), 0);
        self.work += self.solver.work() + 10 * (self.cone.gates.len() + self.guesses.len()) as u64;
        self.solver = Focused::new(&self.cone.gates, self.deadline);
        self.solver.require(&[self.cone.constraint], 0);
        for &guess in &self.guesses {
            self.solver.require(&Vec::from_iter(self.cube(guess).iter().map(|&it| !it)), 0);
        }
    }

    /// If a step breaks `guess`, the runs go on from there. `None` if the time runs out.
    fn check(&mut self, guess: [usize; 2]) -> Option<()> {
        let broken = Vec::from_iter(self.cube(guess).iter().map(|&it| self.cone.next(it)));
        let near = [&broken[..], &[self.cone.constraint]].concat();
        // A no needs only the guess's own gates, but the runs need a whole state.
        for latches in [&[][..], &self.cone.latches] {
            if !self.pairs.are_apart(guess) {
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
        self.idle_steps = if self.pairs.see(&state) { 0 } else { self.idle_steps + 1 };
        self.work += 50 + values.len() as u64;
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::safety::{Latch, System};
    use crate::sat::variable;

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
        let cone = system.cone(places[0]);
        let mut facts = Facts::new(&cone, Instant::now() + Duration::from_secs(600));
        let cubes = loop {
            if let News::Facts(cubes) = facts.advance() {
                break cubes;
            }
        };
        assert_eq!(cubes.len(), 10 * 9 / 2);
        assert!(
            cubes.iter().all(|it| matches!(it[..], [a, b] if !a.is_inverted() && !b.is_inverted()))
        );
    }
}
