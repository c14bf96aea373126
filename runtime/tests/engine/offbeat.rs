//! Relays between two clocks that do not move with the edge of either.

use rand::RngExt;
use rand::seq::IndexedRandom;
use relayc_runtime::engine::MethodKind::Domains;

use crate::agreement::{check_among, undisturbed};
use crate::cases;
use crate::circuits::Maker;
use crate::fifos::{Side, leaps_exactly};

const SHAPES: usize = 8;

impl Maker<'_> {
    /// Relays of one shape, which take noise from both sides. Each side has a flip-flop that reads them.
    fn offbeat(&mut self, shape: usize, [a, b]: &[Side; 2]) {
        let [ours, theirs] = [a, b].map(|side| *side.noise.choose(self.random).unwrap());
        let ([q, other], derived) = ([(); 2].map(|()| self.signals(1)[0]), self.wire());
        match shape {
            // A seal-in relay.
            0 => self.function(&[q, ours, theirs], 0b0000_1110, q),
            // Two relays that hold each other off.
            1 => {
                self.series(&[(ours, false), (other, false)], q);
                self.series(&[(theirs, false), (q, false)], other);
            }
            // A flip-flop on the other edge.
            2 => {
                self.series(&[(a.clock, false)], derived);
                self.flip_flop(derived, (theirs, true), q);
            }
            3 => self.latch((a.clock, true), (theirs, true), q),
            // A latch that a pulse loads.
            4 => {
                self.series(&[(a.clock, true)], other);
                self.series(&[(a.clock, true), (other, false)], derived);
                self.latch((derived, true), (theirs, true), q);
            }
            // A ripple counter.
            5 => {
                self.flip_flop(a.clock, (theirs, true), other);
                self.flip_flop(other, (q, false), q);
            }
            // A divided clock.
            6 => {
                self.flip_flop(a.clock, (other, false), other);
                self.flip_flop(other, (theirs, true), q);
            }
            // A counter that both sides clock.
            _ => {
                self.series(&[(ours, true), (theirs, true)], derived);
                self.flip_flop(derived, (q, false), q);
            }
        }
        for side in [a, b] {
            let seen = self.signals(1)[0];
            self.flip_flop(side.clock, (q, true), seen);
        }
    }

    fn any_offbeat(&mut self) {
        let periods = [13, 17, 19, 23].sample_array(self.random).unwrap();
        let mut sides = periods.map(|period| self.side(period));
        for _ in 0..self.random.random_range(1..4) {
            let shape = self.random.random_range(0..SHAPES);
            self.offbeat(shape, &sides);
            sides.reverse();
        }
        if self.random.random_bool(0.3) {
            self.mechanisms(2, 9);
        }
    }
}

#[test]
fn offbeat_relays() {
    let coverage = check_among(&[Domains; 4], 120, |maker| maker.any_offbeat());
    coverage.ran(&[Domains]);
    coverage.took_turns(&[Domains]);
}

#[test]
fn offbeat_relays_that_nothing_disturbs() {
    undisturbed(16, &[Domains], |maker, _| maker.any_offbeat()).ran(&[Domains]);
}

/// The second clock is too slow to have a plan.
#[test]
fn offbeat_relays_keep_no_domain_from_leaping() {
    for (seed, mut random) in cases(SHAPES as u64) {
        let mut maker = Maker::new(&mut random);
        let sides = [23, 2_503].map(|period| maker.side(period));
        maker.offbeat(seed as usize % SHAPES, &sides);
        leaps_exactly(&maker.finish(), seed);
    }
}
