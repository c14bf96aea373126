//! Proving which coils are the same in every period.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::Situation;
use super::accesses::Accesses;
use super::symbolic::{Symbolic, UNKNOWN};
use crate::engine::fast::method::Stop;
use crate::engine::fast::paging::Paging;
use crate::logic::Term;

const PATIENT_ROUNDS: usize = 48;

/// The variables that are the same at the start of every period, by induction: it starts from the
/// real state, and forgets each value that a period fails to bring back.
pub fn steady_values(
    situation: &Situation,
    paging: &Paging,
    symbolic: &mut Symbolic,
    period: u64,
    phase: u64,
) -> Option<Vec<Term>> {
    let (model, mut scout) = (symbolic.model, situation.method.fork());
    scout.run(period + (phase + period - situation.tick % period) % period, Stop::Never);
    let mut added = paging.read_relays(scout.as_mut()).unwrap_or_default();
    // An address cannot be seen while its stage is off, so none is counted on.
    let spares = paging.memories.iter().flat_map(|memory| &memory.spares);
    spares.flat_map(|spare| &spare.address).for_each(|coil| _ = added.remove(coil));
    let outputs = model.outputs.iter().map(|&output| match situation.is_real(output) {
        true => scout.powered(output),
        false => added.get(&output).copied(),
    });
    let known = outputs.chain(situation.set.iter().copied());
    let mut start = known.map(|value| value.map_or(UNKNOWN, Term::from)).collect_vec();
    symbolic.start(phase, start.clone(), None);
    for round in 1.. {
        let mut moved = FixedBitSet::with_capacity(model.outputs.len());
        for _ in 0..period {
            Accesses::new(paging).tick(symbolic);
            moved.extend(symbolic.changed.iter().copied());
        }
        let mut is_proved = true;
        // Doubt creeps along a shift register one stage a period, so in time it is taken as a whole.
        if round == PATIENT_ROUNDS {
            for output in symbolic.outputs_in_doubt().difference(&moved) {
                (start[output], is_proved) = (UNKNOWN, false);
                symbolic.put(output, UNKNOWN);
            }
        }
        for (output, value) in start[..model.outputs.len()].iter_mut().enumerate() {
            if *value != symbolic.variables()[output] {
                is_proved &= *value == UNKNOWN;
                *value = UNKNOWN;
                symbolic.put(output, UNKNOWN);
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
