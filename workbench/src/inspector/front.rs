//! A machine's front panel, as the page draws it.

use relayc_compiler::value::Integer;
use relayc_simulation::Wires;

use super::protocol::{Display, Front, Memory, Switches, Wave};
use crate::machine::Machine;

/// More could not be shown in a frame.
const MOST_ROWS: usize = 200;
const MOST_SWITCHES: usize = 256;
const MOST_LAMPS: usize = 1 << 20;

pub fn hexadecimal(value: &Integer) -> String {
    format!("{value:x}")
}

/// Leaves `machine` with the switches and lamps for which there is room.
pub fn front(machine: &mut Machine, memories: &[Wires]) -> Front {
    let Machine { design, switches, shown, waves, buttons, keyboard, .. } = machine;
    let (all, mut lamps) = (switches.len() + shown.len(), 0);
    switches.retain(|port| port.width() <= MOST_SWITCHES);
    switches.truncate(MOST_ROWS);
    shown.truncate(MOST_ROWS);
    shown.retain(|it| {
        let fits = lamps + it.width() <= MOST_LAMPS;
        lamps += if fits { it.width() } else { 0 };
        fits
    });
    waves.retain(|it| it.0.width() <= super::WIDEST_VALUE);
    let port = |it: &Wires| Switches {
        name: it.name.clone(),
        buttons: it.segments.iter().map(|segment| buttons.contains(segment)).collect(),
    };
    let display =
        |it: &Wires| Display { name: it.name.clone(), width: it.width(), face: Machine::face(it) };
    let memory = |it: &Wires| {
        let width = super::memories::word_width(it);
        Memory { name: it.name.clone(), words: it.width() / width, width }
    };
    Front {
        edition: 0,
        chip: design.netlist.top_chip().name.clone(),
        contacts: design.netlist.circuit().contacts.len(),
        switches: switches.iter().map(port).collect(),
        displays: shown.iter().map(display).collect(),
        hidden: all - switches.len() - shown.len(),
        has_keyboard: !keyboard.is_empty(),
        memories: memories.iter().map(memory).collect(),
        replays: None,
    }
}

pub fn switches(Machine { switches, live, .. }: &Machine) -> Vec<String> {
    let set = |port: &Wires| Integer::from_bits(port.segments.iter().map(|&it| live.is_set(it)));
    switches.iter().map(|port| hexadecimal(&set(port))).collect()
}

pub fn displays(Machine { shown, live, .. }: &mut Machine) -> Vec<String> {
    shown.iter().map(|wires| hexadecimal(&wires.read(live.engine.as_mut()))).collect()
}

pub fn waves(machine: &Machine) -> Vec<Wave> {
    let waves = machine.waves.iter().map(|(wires, values)| Wave {
        path: wires.name.clone(),
        width: wires.width(),
        values: values.iter().map(hexadecimal).collect(),
    });
    waves.collect()
}
