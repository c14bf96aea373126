//! Matching the ports of two circuits by name.

use std::path::Path;

use relayc_compiler::value::Integer;
use relayc_compiler::{Diagnostic, Fault, board, error, listed, plural};
use relayc_runtime::{Name, Netlist, Segment, Signal, SignalKind};
use rustc_hash::FxHashSet;

use super::flow::{can_be_fed, feeds_another};

/// What is set in two circuits, and what is compared. A two-way port is both.
#[derive(Clone, Debug, Default)]
pub struct Pairing {
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    /// The lamps, and the inner labels of a board, that have no partner.
    pub left_out: Vec<Name>,
}

#[derive(Clone, Debug)]
pub struct Port {
    pub name: Name,
    /// In the first circuit, and in the second.
    pub segments: [Vec<Segment>; 2],
}

impl Port {
    /// The value of each of `ports`, whose bits are `levels`.
    pub(super) fn numbers(
        ports: &[Self],
        mut levels: impl Iterator<Item = bool>,
    ) -> Vec<(Name, Integer)> {
        let number =
            |it: &Self| (it.name, Integer::from_bits(levels.by_ref().take(it.segments[0].len())));
        ports.iter().map(number).collect()
    }

    /// Each segment, with the circuit that it is in.
    fn sided(&self) -> impl Iterator<Item = (usize, Segment)> {
        (0..2).flat_map(|side| self.segments[side].iter().map(move |&segment| (side, segment)))
    }
}

/// The ports that the user says go only one way.
#[derive(Clone, Copy, Debug, Default)]
pub struct OneWay<'a> {
    pub inputs: &'a [String],
    pub outputs: &'a [String],
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Input,
    Output,
    TwoWay,
    /// A board's label, or a connector's pin from KiCad, which has no direction of its own.
    Label,
    /// A board's lamp. It is named by where it stands, so two that agree may do so by chance.
    Lamp,
}

impl Pairing {
    /// A port that either circuit declares `inout` is two-way, and a board's label goes the way
    /// of its partner. `titles` name the circuits in errors.
    pub fn new(netlists: [&Netlist; 2], titles: [&str; 2], given: OneWay) -> Result<Self, Fault> {
        let mut ports = pair(netlists, titles, given)?;
        let outputs_found = direct_labels(netlists, &mut ports)?;
        let named = ports.iter().filter(|(role, _)| !matches!(role, Role::Lamp | Role::Input));
        let named: FxHashSet<_> = named.flat_map(|(_, port)| port.sided()).collect();
        // A lamp on a label is compared through that, wherever it stands.
        ports.retain(|(role, port)| {
            *role != Role::Lamp || !outputs_found || !port.sided().any(|it| named.contains(&it))
        });
        let mut pairing = Self::default();
        for (role, port) in ports {
            if matches!(role, Role::Input | Role::TwoWay) {
                pairing.inputs.push(port.clone());
            }
            if role != Role::Input {
                pairing.outputs.push(port);
            }
        }
        for side in 0..2 {
            pairing.leave_out(netlists, titles, side, outputs_found)?;
        }
        if pairing.outputs.is_empty() {
            return Err(mismatch("the circuits have no output in common".to_owned()));
        }
        Ok(pairing)
    }

    /// The segments of `ports` in one of the circuits.
    pub(super) fn segments(ports: &[Port], side: usize) -> Vec<Segment> {
        ports.iter().flat_map(|port| port.segments[side].iter().copied()).collect()
    }

    /// Refuses a port that only one circuit has, unless it is an inner wire of a board. A lamp
    /// that nothing is compared with is refused only where lamps are all the outputs there are.
    fn leave_out(
        &mut self,
        netlists: [&Netlist; 2],
        titles: [&str; 2],
        side: usize,
        outputs_found: bool,
    ) -> Result<(), Fault> {
        let (own, other) = (netlists[side], netlists[1 - side]);
        let paired = || self.inputs.iter().chain(&self.outputs);
        let names: FxHashSet<_> = paired().map(|port| port.name).collect();
        let compared: FxHashSet<_> = Self::segments(&self.outputs, side).into_iter().collect();
        let alone: Vec<_> = terminals(own).filter(|(name, _)| !names.contains(name)).collect();
        let buses: Vec<_> = alone.iter().map(|(_, port)| own.segments(&port.wires)).collect();
        let fed = can_be_fed(own, &Self::segments(&self.inputs, side), &buses)?;
        for (((name, port), bus), is_fed) in alone.into_iter().zip(buses).zip(fed) {
            let is_lamp = port.kind == SignalKind::Lamp;
            if is_lamp && bus.iter().all(|segment| compared.contains(segment)) {
                continue;
            }
            let is_ground = bus.iter().all(|&it| Some(it) == own.circuit().ground());
            let is_inner = role(own, port) == Role::Label && (is_fed || is_ground);
            if !(is_inner || is_lamp && outputs_found) {
                let (own, title) = (titles[side], titles[1 - side]);
                let noun = if is_lamp { "lamp" } else { "port" };
                let ports = listed(terminals(other).map(|(name, _)| name));
                return Err(mismatch(format!("{own} has a {noun} `{name}`, and {title} has not"))
                    .note(format!("the ports of {title} are {ports}")));
            } else if !self.left_out.contains(&name) {
                self.left_out.push(name);
            }
        }
        Ok(())
    }
}

/// The ports and lamps that both circuits have.
fn pair(
    netlists: [&Netlist; 2],
    titles: [&str; 2],
    given: OneWay,
) -> Result<Vec<(Role, Port)>, Fault> {
    let mut ports = Vec::new();
    for (name, a) in terminals(netlists[0]) {
        let Some(b) = terminal(netlists[1], name) else { continue };
        if a.wires.width() != b.wires.width() {
            let ([a, b], [first, second]) =
                ([a, b].map(|it| plural(it.wires.width(), "bit")), titles);
            return Err(mismatch(format!("`{name}` has {a} in {first} and {b} in {second}")));
        }
        let role = match (role(netlists[0], a), role(netlists[1], b)) {
            _ if given.inputs.iter().any(|it| *it == *name) => Role::Input,
            _ if given.outputs.iter().any(|it| *it == *name) => Role::Output,
            (Role::TwoWay, _) | (_, Role::TwoWay) => Role::TwoWay,
            (Role::Label, role) | (role, Role::Label) => role,
            (a, b) if a == b => a,
            (Role::Input, _) | (_, Role::Input) => {
                let message =
                    format!("`{name}` is an input of one circuit and an output of the other");
                return Err(mismatch(message));
            }
            _ => Role::Output,
        };
        let segments = [netlists[0].segments(&a.wires), netlists[1].segments(&b.wires)];
        ports.push((role, Port { name, segments }));
    }
    let shared = || ports.iter().map(|(_, port)| port.name);
    let mut named = given.inputs.iter().chain(given.outputs);
    match named.find(|&it| !shared().any(|name| *name == **it)) {
        Some(unknown) => Err(error!("unknown_port", "the circuits share no port `{unknown}`")
            .help(format!("they share {}", listed(shared())))),
        None => Ok(ports),
    }
}

/// A label of both boards is an output if a board can feed it, and what feeds it from outside
/// reaches no other such label. Otherwise it is two-way. Tells whether any port is now known to be
/// fed by the circuits themselves.
fn direct_labels(netlists: [&Netlist; 2], ports: &mut [(Role, Port)]) -> Result<bool, Fault> {
    let of_roles = |roles: &[Role]| -> Vec<usize> {
        (0..ports.len()).filter(|&it| roles.contains(&ports[it].0)).collect()
    };
    let buses = |chosen: &[usize], side: usize| -> Vec<_> {
        chosen.iter().map(|&it| ports[it].1.segments[side].clone()).collect()
    };
    let (labels, mut fed) = (of_roles(&[Role::Label]), of_roles(&[Role::Output, Role::TwoWay]));
    let [first, second] = [0, 1].map(|side| can_be_fed(netlists[side], &[], &buses(&labels, side)));
    let is_fed = first?.into_iter().zip(second?).map(|(first, second)| first || second);
    let fed_labels: Vec<_> = labels.iter().zip(is_fed).filter(|it| it.1).map(|it| *it.0).collect();
    let mut outputs = Vec::new();
    if !fed_labels.is_empty() {
        fed.splice(0..0, fed_labels.iter().copied());
        let [first, second] = [0, 1].map(|side| feeds_another(netlists[side], &buses(&fed, side)));
        let is_read = first?.into_iter().zip(second?).map(|(first, second)| first || second);
        outputs.extend(fed_labels.iter().zip(is_read).filter(|it| !it.1).map(|it| *it.0));
    }
    labels.into_iter().for_each(|label| ports[label].0 = Role::TwoWay);
    outputs.into_iter().for_each(|label| ports[label].0 = Role::Output);
    Ok(!fed.is_empty())
}

fn role(netlist: &Netlist, terminal: &Signal) -> Role {
    let file = netlist.files().get(netlist.top_chip().place.file as usize);
    let is_drawn = file.is_some_and(|it| board::is_board(Path::new(it.as_str())) || is_kicad(it));
    match terminal.kind {
        SignalKind::In => Role::Input,
        SignalKind::Inout if is_drawn => Role::Label,
        SignalKind::Inout => Role::TwoWay,
        SignalKind::Lamp if is_drawn => Role::Lamp,
        _ => Role::Output,
    }
}

/// `file` is the name of a source. The places of an import lie in its translation.
pub(super) fn is_kicad(file: &str) -> bool {
    let ending = relayc_compiler::translated_from(file)
        .unwrap_or(Path::new(file))
        .extension()
        .unwrap_or_default();
    ["kicad_sch", "kicad_pcb", "net"].iter().any(|it| ending.eq_ignore_ascii_case(it))
}

fn terminals(netlist: &Netlist) -> impl Iterator<Item = (Name, &Signal)> {
    let names = netlist.top_chip().families.keys();
    names.filter_map(|&name| Some((name, terminal(netlist, name)?)))
}

/// A port or a lamp.
fn terminal(netlist: &Netlist, name: Name) -> Option<&Signal> {
    netlist.top_chip().signal(name).filter(|it| it.kind.is_port() || it.kind == SignalKind::Lamp)
}

fn mismatch(message: String) -> Fault {
    Diagnostic::error("port_mismatch", message)
        .help("ports are matched by name: rename one, or wrap a circuit in a chip that has the other's ports")
}
