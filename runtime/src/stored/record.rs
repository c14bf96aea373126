//! A chip as it is saved. These types are the file format, and change only with its version.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{Bus, Chip, Place, SignalKind};

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ChipRecord {
    pub name: String,
    pub place: At,
    /// With the supply, and those of the instances.
    pub wires: u32,
    pub signals: Vec<SignalRecord>,
    pub instances: Vec<InstanceRecord>,
    pub joins: Vec<[u32; 2]>,
    /// Both ends and the coil, and whether it is normally closed.
    pub contacts: Vec<([u32; 3], bool, At)>,
    pub diodes: Vec<([u32; 2], At)>,
    pub clocks: Vec<ClockRecord>,
    pub presets: Vec<PresetRecord>,
}

/// A file, and a range of its bytes.
pub(super) type At = Option<[u32; 3]>;
/// Runs of consecutive wires, each as its first wire and its width.
pub(super) type Runs = Vec<[u32; 2]>;

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SignalRecord {
    pub name: String,
    pub indices: Vec<i64>,
    pub kind: SignalKind,
    pub shape: Vec<u32>,
    pub wires: Runs,
    pub place: At,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct InstanceRecord {
    pub name: String,
    pub indices: Vec<i64>,
    pub chip: u32,
    pub first_wire: u32,
    pub place: At,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ClockRecord {
    pub output: u32,
    /// Each level with its number of ticks.
    pub runs: Vec<(bool, u64)>,
    pub place: At,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PresetRecord {
    pub wires: Runs,
    pub ones: Vec<u32>,
    pub place: At,
}

/// The records of `top` and the chips inside it, and the files that their places now count.
pub(super) fn of(top: &Chip) -> (Vec<ChipRecord>, IndexSet<u32>) {
    let chips = top.definitions();
    let numbers = chips.iter().map(|&chip| std::ptr::from_ref(chip)).zip(0..).collect();
    let mut recorder = Recorder { numbers, files: IndexSet::new() };
    (chips.into_iter().map(|chip| recorder.chip(chip)).collect(), recorder.files)
}

struct Recorder {
    numbers: FxHashMap<*const Chip, u32>,
    files: IndexSet<u32>,
}

impl Recorder {
    fn chip(&mut self, chip: &Chip) -> ChipRecord {
        let Self { numbers, files } = self;
        let mut at = |place: Place| {
            let is_known = place.file != Place::NOWHERE.file;
            is_known.then(|| [files.insert_full(place.file).0 as u32, place.start, place.end])
        };
        let runs = |bus: &Bus| bus.runs().map(|(first, width)| [first.0, width]).collect();
        ChipRecord {
            name: chip.name.clone(),
            place: at(chip.place),
            wires: chip.size.wires,
            signals: Vec::from_iter(chip.signals().map(|(name, member, signal)| SignalRecord {
                name: name.to_string(),
                indices: member.indices.to_vec(),
                kind: signal.kind,
                shape: signal.shape.to_vec(),
                wires: runs(&signal.wires),
                place: at(member.place),
            })),
            instances: Vec::from_iter(chip.children.iter().map(|child| InstanceRecord {
                name: child.name.to_string(),
                indices: child.indices.to_vec(),
                chip: numbers[&std::ptr::from_ref(&*child.chip)],
                first_wire: child.offset.wires,
                place: at(child.place),
            })),
            joins: chip.joins.iter().map(|(a, b)| [a.0, b.0]).collect(),
            contacts: Vec::from_iter(chip.contacts.iter().map(|(contact, place)| {
                ([contact.a.0, contact.b.0, contact.coil.0], contact.normally_closed, at(*place))
            })),
            diodes: Vec::from_iter(
                chip.diodes.iter().map(|(diode, place)| ([diode.from.0, diode.to.0], at(*place))),
            ),
            clocks: Vec::from_iter(chip.clocks.iter().map(|(clock, place)| ClockRecord {
                output: clock.output.0,
                runs: clock.pattern.runs().collect(),
                place: at(*place),
            })),
            presets: Vec::from_iter(chip.presets.iter().map(|preset| PresetRecord {
                wires: runs(&preset.wires),
                ones: preset.ones.clone(),
                place: at(preset.place),
            })),
        }
    }
}
