//! The flat circuit, as the JSON form shows it to other programs.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::{Contact, Diode, Netlist, Segment, SignalKind, indexed_name};

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Flat {
    top: String,
    segments: u32,
    /// By path.
    wires: IndexMap<String, Wires>,
    contacts: Vec<Contact>,
    diodes: Vec<Diode>,
    clocks: Vec<Clock>,
    presets: Vec<Segment>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Wires {
    kind: SignalKind,
    segments: Vec<Segment>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Clock {
    output: Segment,
    runs: Vec<(bool, u64)>,
}

impl Flat {
    pub fn of(netlist: &Netlist) -> Self {
        let mut wires = IndexMap::new();
        for instance in netlist.top().descendants() {
            let prefix = instance.path_to("");
            for (name, member, signal) in instance.chip.signals() {
                let segments = netlist.segments(&signal.wires.shifted(instance.offset.wires));
                let path = prefix.clone() + &indexed_name(&name, &member.indices);
                wires.insert(path, Wires { kind: signal.kind, segments });
            }
        }
        let circuit = netlist.circuit();
        let clocks = circuit.clocks.iter();
        Self {
            top: netlist.top_chip().name.clone(),
            segments: circuit.segment_count,
            wires,
            contacts: circuit.contacts.clone(),
            diodes: circuit.diodes.clone(),
            clocks: clocks
                .map(|clock| Clock { output: clock.output, runs: clock.pattern.runs().collect() })
                .collect(),
            presets: circuit.presets.clone(),
        }
    }
}
