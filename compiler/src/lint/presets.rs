//! Presets that disagree, that nothing remembers, or that power-on wipes out.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use relayc_runtime::{Circuit, Engine, EngineKind, Netlist, Place, Segment, Wire};
use rustc_hash::FxHashSet;

use super::Effort;
use crate::{Diagnostic, Diagnostics, Fault, Reported};

/// A glitch dies away within the depth of a circuit's logic. One that is still moving after this
/// many ticks is taken to run by itself, and gets no verdict.
const GLITCH_TICKS: u64 = 48;
/// Above this many contacts, following the glitch would slow down every start.
const QUICK_CONTACTS: usize = 20_000;

#[derive(Clone, Copy)]
struct PresetBit {
    wire: Wire,
    segment: Segment,
    powered: bool,
    place: Place,
}

pub(super) fn check(
    diagnostics: &mut Diagnostics,
    netlist: &Netlist,
    effort: Effort,
) -> Result<(), Reported> {
    let circuit = netlist.circuit();
    let bits = preset_bits(netlist);
    let set_of = |segments: &[Segment]| {
        let mut set = FixedBitSet::with_capacity(circuit.segment_count as usize);
        set.extend(segments.iter().chain([&Segment::POWER]).map(|segment| segment.index()));
        set
    };
    let (ones, coils) = (set_of(&circuit.presets), set_of(&circuit.coils));
    let mut report = |faulty: &mut dyn FnMut(&PresetBit) -> bool,
                      fault: &dyn Fn(&PresetBit, String) -> Fault| {
        let mut told = FxHashSet::default();
        for bit in
            bits.iter().filter(|bit| faulty(bit) && told.insert(bit.place)).take(Diagnostics::KEPT)
        {
            diagnostics
                .report(fault(bit, netlist.wire_path(bit.wire).unwrap_or_else(|| "0".to_owned())));
        }
        told.is_empty()
    };

    let agree =
        report(&mut |bit| !bit.powered && ones.contains(bit.segment.index()), &|bit, name| {
            let error = Diagnostic::error(
                "presets_disagree",
                format!("`{name}` is preset to both 0 and 1"),
            )
            .label(bit.place, "this makes it 0");
            match bits.iter().find(|other| other.powered && other.segment == bit.segment) {
                Some(other) => error
                    .label(other.place, "this makes it 1")
                    .help("remove one, or part the wires that they share"),
                None => error.help("it is joined to `power`, which is always 1"),
            }
        });
    if !agree {
        return Err(Reported);
    }
    report(&mut |bit| !coils.contains(bit.segment.index()), &|bit, name| {
        Diagnostic::warning("preset_without_coil", format!("`{name}` is preset, but has no coil"))
            .label(bit.place, "only a coil remembers the tick before")
            .help("preset the relay that holds this wire")
    });
    let is_affordable = effort == Effort::Thorough || circuit.contacts.len() <= QUICK_CONTACTS;
    if is_affordable
        && !bits.is_empty()
        && let Some([mut cold, mut warm]) = power_on(circuit, &bits)
    {
        let mut is_erased = |bit: &PresetBit| {
            cold.powered(bit.segment) != bit.powered && warm.powered(bit.segment) == bit.powered
        };
        report(&mut is_erased, &|bit, name| {
            Diagnostic::warning(
                "erased_preset",
                format!("the power-on glitch erases the preset of `{name}`"),
            )
            .label(bit.place, "this would hold once the circuit is running")
            .note("before tick 0, every relay that has no preset is dropped out")
            .help("hold it through normally-closed contacts, or preset the relays that hold it too")
        });
    }
    Ok(())
}

fn preset_bits(netlist: &Netlist) -> Vec<PresetBit> {
    let mut bits = Vec::new();
    for instance in netlist.top().descendants() {
        for preset in &instance.chip.presets {
            let start = bits.len();
            bits.extend(preset.wires.iter().map(|wire| instance.wire(wire)).map(|wire| {
                PresetBit {
                    wire,
                    segment: netlist.segment(wire),
                    powered: false,
                    place: preset.place,
                }
            }));
            preset.ones.iter().for_each(|&one| bits[start + one as usize].powered = true);
        }
    }
    bits
}

/// The circuit at rest with its clocks stopped, twice: after a plain start, and after one in
/// which the presets were held until all else had settled. Only the glitch sets these apart.
fn power_on(circuit: &Circuit, bits: &[PresetBit]) -> Option<[Box<dyn Engine>; 2]> {
    let stopped = Arc::new(Circuit { clocks: Vec::new(), ..circuit.clone() });
    let mut cold = EngineKind::Reference.start(&stopped, &[]);
    for clock in circuit.clocks.iter().filter(|clock| clock.pattern.is_high(0)) {
        cold.set(clock.output, true);
    }
    let mut warm = cold.fork();
    let settled = cold.run_until_settled(GLITCH_TICKS);
    if !settled || bits.iter().all(|bit| cold.powered(bit.segment) == bit.powered) {
        return None;
    }
    let mut before = warm.coils();
    let is_warm = (0..GLITCH_TICKS).any(|_| {
        warm.step();
        bits.iter().for_each(|bit| warm.preset(bit.segment, bit.powered));
        std::mem::replace(&mut before, warm.coils()) == before
    });
    (is_warm && warm.run_until_settled(GLITCH_TICKS)).then_some([cold, warm])
}
