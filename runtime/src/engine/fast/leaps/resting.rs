//! The part of a circuit that only moves when an input does, such as a counter on a slow clock.
//!
//! Take some coils that read only one another and inputs. If a tick changes none of them, the next has
//! the same to work from, and changes none either. So until an input changes, a leap may leave them
//! as they are, whatever their values. That first tick is looked for when the leaps take off.

use fixedbitset::FixedBitSet;

use super::plan::Situation;
use crate::engine::fast::method::Stop;
use crate::engine::fast::symbolic::Symbolic;

/// A coil that moves within so many ticks, after as many to come to rest, is taken to oscillate.
const TICKS_OBSERVED: u64 = 64;

#[derive(Default)]
pub struct Resting {
    /// Among the coils of the whole circuit, all that have to be at rest.
    pub coils: FixedBitSet,
    /// Among the outputs of the model, those of them that an open input reaches. The others are
    /// constants anyway.
    pub outputs: FixedBitSet,
}

pub fn resting(situation: &Situation, symbolic: &Symbolic) -> Resting {
    let (model, first_input) = (symbolic.model, symbolic.model.outputs.len());
    let open = (first_input..).zip(&situation.set).filter(|it| it.1.is_none());
    let mut outputs = symbolic.outputs_behind(open.map(|it| it.0));
    let clocks =
        model.circuit.clocks.iter().filter_map(|it| Some(first_input + model.source(it.output)?));
    let ports = (0..first_input).filter(|&it| !situation.is_real(model.outputs[it]));
    let crossings = situation.crossing_sources().map(|source| first_input + source);
    let mut busy = Vec::from_iter(clocks.chain(ports).chain(crossings));
    let calm = |busy: &[usize]| {
        let mut moving = symbolic.outputs_behind(busy.iter().copied());
        moving.extend(busy.iter().copied().filter(|&it| it < first_input));
        FixedBitSet::from_iter(moving.zeroes().filter(|&it| it < model.machine.coils))
    };
    let mut coils = calm(&busy);
    if outputs.is_disjoint(&coils) {
        return Resting::default();
    }
    let mut scout = dyn_clone::clone_box(situation.method);
    let mut levels = |ticks| {
        scout.run(ticks, Stop::Never);
        Vec::from_iter(coils.ones().map(|it| scout.powered(model.outputs[it])))
    };
    let first = levels(TICKS_OBSERVED);
    for _ in 0..TICKS_OBSERVED {
        busy.extend(
            coils
                .ones()
                .zip(levels(1).iter().zip(&first))
                .filter(|it| it.1.0 != it.1.1)
                .map(|it| it.0),
        );
    }
    coils = calm(&busy);
    outputs.intersect_with(&coils);
    let all = &situation.whole.circuit.coils;
    Resting {
        coils: coils.ones().filter_map(|it| all.binary_search(&model.outputs[it]).ok()).collect(),
        outputs,
    }
}
