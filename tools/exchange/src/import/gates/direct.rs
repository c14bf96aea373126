//! Storage that its clock strobes directly, which is the fastest.
//!
//! All flip-flops with one clock and enable share the strobe `clock & !clock_before & enable`.
//! If a clock pin rises in tick t, the strobe is in t + 1, and no storage changes before t + 2.
//! Pins that storage reads directly get a buffer, so they too are taken as they were in tick t.

use rustc_hash::FxHashSet;

use super::builder::Builder;
use super::{Design, Edge, Gate, Load, Net, Storage, timing};

/// Whether nothing that triggers storage can glitch, or race with the data that it takes.
pub fn suits(design: &Design) -> bool {
    let is_outside = |net: Net| net.is_constant() || design.is_pin(net);
    // One relay has no hazard, as long as its inputs come in their true order.
    let is_clean = |net| design.inputs(net).all(is_outside);
    let loads_suit = |storage: &Storage| match storage.loads[..] {
        [Load { active, value }] if storage.edge.is_some() && value.is_constant() => {
            is_clean(active)
        }
        ref loads => loads.iter().all(|load| is_outside(load.active) && is_outside(load.value)),
    };
    let edges = || design.storage().filter_map(|(_, storage)| storage.edge);
    let clocks: FxHashSet<_> = edges().map(|edge| edge.clock.upright()).collect();
    let conditions = design.storage().flat_map(|(_, storage)| storage.conditions());
    let sampled = design.sources(conditions.chain(edges().map(|edge| edge.data)));
    design.storage().all(|(_, storage)| loads_suit(storage))
        && clocks.iter().all(|&clock| is_outside(clock))
        && !sampled.iter().any(|source| clocks.contains(source))
}

/// Leaves only pins and gates. Gives each node's value before tick 0.
pub fn replace_storage(design: &mut Design) -> Vec<bool> {
    let depths = timing::depths(design);
    let mut builder = Builder::new(design);
    builder.replace_storage(|builder, storage| {
        let mut loads = Vec::new();
        for Load { active, value } in storage.loads {
            let active = after_start(builder, active, depths[active.node()]);
            loads.push(Load { active, value: sampled(builder, value) });
        }
        loads.extend(storage.edge.map(|edge| strobed(builder, edge)));
        loads
    });
    builder.initial
}

fn strobed(builder: &mut Builder, Edge { clock, enable, data }: Edge) -> Load {
    let before = builder.delayed(clock, 1);
    let strobe = Gate::new([clock, before, enable], |[now, before, on]| now & !before & on);
    Load { active: builder.share(strobe, false), value: sampled(builder, data) }
}

/// All pins are 0 before tick 0, which would be a reset to every `reset_n`. So a load that is
/// active then waits until the pins of tick 0 have come through its `depth` of gates.
fn after_start(builder: &mut Builder, active: Net, depth: u32) -> Net {
    if !builder.starts_high(active) {
        return sampled(builder, active);
    }
    let power_on = builder.power_on();
    let started = builder.delayed(power_on, depth);
    builder.share(Gate::and(active, started), false)
}

fn sampled(builder: &mut Builder, net: Net) -> Net {
    builder.delayed(net, builder.design.is_pin(net).into())
}
