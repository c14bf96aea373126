//! Proving which coils are the same at the start of every period, by ternary simulation.
//!
//! Each variable is 0, 1 or X, for "either". It starts from the circuit's real state, runs a
//! period, and turns each value that has not come back into X. Values only ever become X, so this
//! ends.
//!
//! A gate gives 0 or 1 only if it does so whatever its X operands are. So a round that changes
//! nothing is the step of an induction: *any* state that has the remaining values has them again a
//! period later. The base case is checked when the leaps take off.
//!
//! Say that a ring of three relays passes a token on with each beat of a clock, and a counter
//! counts its rounds. Over three beats, the ring comes back to 100 while the counter's bits turn to
//! X, one after another. The ring is then a constant, as if it were three more clocks.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::accesses::Accesses;
use super::plan::{Situation, ticks_until};
use crate::engine::fast::memories::Memories;
use crate::engine::fast::method::Stop;
use crate::engine::fast::symbolic::{Symbolic, X};
use crate::logic::Term;

/// X creeps along a shift register one stage a period, so after so many it is taken as a whole.
const PATIENT_ROUNDS: usize = 48;

/// For each variable, the constant that it is at the start of every period, or X. `None` if the
/// proof takes too long.
pub fn invariant(
    situation: &Situation,
    memories: &Memories,
    symbolic: &mut Symbolic,
    period: u64,
    phase: u64,
) -> Option<Vec<Term>> {
    let (model, mut scout) = (symbolic.model, dyn_clone::clone_box(situation.method));
    scout.run(period + ticks_until(situation.tick, period, phase), Stop::Never);
    let mut added = memories.read_relays(scout.as_mut()).unwrap_or_default();
    // An address cannot be seen while its stage is off, so none is counted on.
    memories.ports().flat_map(|port| &port.address).for_each(|coil| _ = added.remove(coil));
    let outputs = model.outputs.iter().map(|&output| match situation.is_real(output) {
        true => scout.powered(output),
        false => added.get(&output).copied(),
    });
    let known = outputs.chain(situation.set.iter().copied());
    let mut start = known.map(|value| value.map_or(X, Term::from)).collect_vec();
    symbolic.frozen.ones().for_each(|output| start[output] = X);
    symbolic.start(phase, start.clone(), None);
    for round in 1.. {
        let mut moved = FixedBitSet::with_capacity(model.outputs.len());
        for _ in 0..period {
            Accesses::new(memories).tick(symbolic);
            moved.extend(symbolic.changed.iter().copied());
        }
        let mut is_proved = true;
        if round == PATIENT_ROUNDS {
            let unknown = symbolic.variables().iter().positions(|it| !it.is_constant());
            for output in symbolic.outputs_behind(unknown).difference(&moved) {
                (start[output], is_proved) = (X, false);
                symbolic.put(output, X);
            }
        }
        for (output, value) in start[..model.outputs.len()].iter_mut().enumerate() {
            if *value != symbolic.variables()[output] {
                is_proved &= *value == X;
                *value = X;
                symbolic.put(output, X);
            }
        }
        if is_proved {
            return Some(start);
        }
        symbolic.work += start.len() / 8;
        if symbolic.is_exhausted() || situation.is_late() {
            break;
        }
    }
    None
}
