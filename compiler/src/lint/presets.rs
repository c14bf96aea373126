//! Presets that disagree, that nothing remembers, or that power-on wipes out.

use fixedbitset::FixedBitSet;
use relayc_runtime::{Circuit, Netlist, Place, Segment, Wire};
use rustc_hash::FxHashSet;

use super::followers::followers;
use super::power_on;
use crate::{Diagnostics, Fault, Reported, error, warning};

#[derive(Clone, Copy)]
struct PresetBit {
    wire: Wire,
    segment: Segment,
    powered: bool,
    place: Place,
}

pub(crate) fn check(diagnostics: &mut Diagnostics, netlist: &Netlist) -> Result<(), Reported> {
    let circuit = netlist.circuit();
    let bits = preset_bits(netlist);
    if bits.is_empty() {
        return Ok(());
    }
    let mut ones = FixedBitSet::with_capacity(circuit.segment_count as usize);
    ones.extend(circuit.presets.iter().chain([&Segment::POWER]).map(|segment| segment.index()));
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
            let error = error!("presets_disagree", "`{name}` is preset to both 0 and 1")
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
    let remembering = circuit.remembering();
    report(&mut |bit| !remembering(bit.segment), &|bit, name| {
        if circuit.coils.binary_search(&bit.segment).is_ok() {
            return warning!(
                "preset_without_coil",
                "`{name}` is preset, but only drives a latching relay"
            )
            .label(bit.place, "the relay remembers its armature, and not its coils")
            .help("preset the relay by its own name");
        }
        warning!("preset_without_coil", "`{name}` is preset, but has no coil")
            .label(bit.place, "only a coil remembers the tick before")
            .help("preset the relay that holds this wire")
    });
    let presets: Vec<_> = bits.iter().map(|bit| (bit.segment, bit.powered)).collect();
    let followers = followers(circuit, &[]);
    let follows = |bit: &PresetBit| remembering(bit.segment) && followers[bit.segment.index()];
    report(&mut |bit| follows(bit), &|bit, name| following(&name, bit.place));
    let erased = power_on::erased(circuit, &presets);
    report(&mut |bit| erased.contains(&bit.segment), &|bit, name| erasure(&name, bit.place));
    Ok(())
}

/// The warning for presets that are given from outside, at `place`, if one of them does not last.
pub fn lost_preset(
    circuit: &Circuit,
    presets: &[(Segment, bool)],
    name: &str,
    place: Place,
) -> Option<Fault> {
    let (followers, remembering) = (followers(circuit, presets), circuit.remembering());
    if presets.iter().any(|&(segment, _)| followers[segment.index()] && remembering(segment)) {
        return Some(following(name, place));
    }
    (!power_on::erased(circuit, presets).is_empty()).then(|| erasure(name, place))
}

fn following(name: &str, place: Place) -> Fault {
    warning!("preset_of_follower", "`{name}` is preset, but only follows another relay")
        .label(place, "tick 0 gives it the value of that relay")
        .help("preset the relay that holds this wire, such as a register's `held`")
}

fn erasure(name: &str, place: Place) -> Fault {
    warning!("erased_preset", "the power-on glitch erases the preset of `{name}`")
        .label(place, "this would hold once the circuit is running")
        .note("before tick 0, every relay that has no preset is dropped out")
        .help("hold it through normally-closed contacts, or preset the relays that hold it too")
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
