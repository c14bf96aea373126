//! Matching the ports of two circuits by name.

use relayc_runtime::logic::{Logic, Term};
use relayc_runtime::{Name, Netlist, Segment, Signal, SignalKind};

use crate::{Diagnostic, Fault, listed, plural};

/// What is set in two circuits, and what is compared.
#[derive(Clone, Debug, Default)]
pub struct Pairing {
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    /// The `inout` ports that only one of them has, as a board's inner labels are.
    pub left_out: Vec<Name>,
}

#[derive(Clone, Debug)]
pub struct Port {
    pub name: Name,
    /// In the first circuit, and in the second.
    pub segments: [Vec<Segment>; 2],
}

impl Pairing {
    /// A port goes the way that either circuit declares. One that is `inout` in both is an output if
    /// the supply can feed it and it is not among `inputs`. Otherwise it is both set and compared.
    /// `titles` name the circuits in errors.
    pub fn new(
        netlists: [&Netlist; 2],
        titles: [&str; 2],
        inputs: &[String],
    ) -> Result<Self, Fault> {
        let mut pairing = Self::default();
        let (mut undirected, mut lamps) = (Vec::new(), Vec::new());
        for (name, _) in terminals(netlists[0]) {
            let [Some(a), Some(b)] = netlists.map(|netlist| terminal(netlist, name)) else {
                continue;
            };
            let port = Port {
                name,
                segments: [netlists[0].segments(&a.wires), netlists[1].segments(&b.wires)],
            };
            let is = |kind| a.kind == kind || b.kind == kind;
            let is_output = is(SignalKind::Out) || is(SignalKind::Lamp);
            if a.wires.width() != b.wires.width() {
                let [a, b] = [a, b].map(|it| plural(it.wires.width(), "bit"));
                return Err(mismatch(format!(
                    "`{name}` has {a} in {} and {b} in {}",
                    titles[0], titles[1]
                )));
            } else if is(SignalKind::In) && is_output {
                return Err(mismatch(format!(
                    "`{name}` is an input of one circuit and an output of the other"
                )));
            } else if is(SignalKind::In) || inputs.iter().any(|input| *input == *name) {
                pairing.inputs.push(port);
            } else if a.kind == SignalKind::Lamp
                && b.kind == SignalKind::Lamp
                && name.starts_with("lamp_")
            {
                lamps.push(port);
            } else if is_output {
                pairing.outputs.push(port);
            } else {
                undirected.push(port);
            }
        }
        if let Some(unknown) =
            inputs.iter().find(|&it| !pairing.inputs.iter().any(|port| *port.name == **it))
        {
            let shared =
                terminals(netlists[0]).filter(|&(name, _)| terminal(netlists[1], name).is_some());
            return Err(Diagnostic::error(
                "unknown_port",
                format!("the circuits share no port `{unknown}`"),
            )
            .help(format!("they share {}", listed(shared.map(|(name, _)| name)))));
        }
        pairing.direct(netlists, undirected)?;
        // A board's lamps are named by where they stand, so two that agree may do so by chance.
        if pairing.outputs.is_empty() {
            pairing.outputs = lamps;
        }
        for side in 0..2 {
            pairing.leave_out(netlists, titles, side)?;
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

    fn direct(&mut self, netlists: [&Netlist; 2], ports: Vec<Port>) -> Result<(), Fault> {
        let fed = |side: usize| {
            let buses: Vec<_> = ports.iter().map(|port| port.segments[side].clone()).collect();
            can_be_fed(netlists[side], &[], &buses)
        };
        let (first, second) = (fed(0)?, fed(1)?);
        for (index, port) in ports.into_iter().enumerate() {
            if !first[index] && !second[index] {
                self.inputs.push(port.clone());
            }
            self.outputs.push(port);
        }
        Ok(())
    }

    /// Refuses a port that only one circuit has, unless it is an inner wire of a board.
    fn leave_out(
        &mut self,
        netlists: [&Netlist; 2],
        titles: [&str; 2],
        side: usize,
    ) -> Result<(), Fault> {
        let (own, other) = (netlists[side], netlists[1 - side]);
        let alone: Vec<_> =
            own.top_chip().ports().filter(|&(name, _)| terminal(other, name).is_none()).collect();
        let buses: Vec<_> = alone.iter().map(|(_, port)| own.segments(&port.wires)).collect();
        let fed = can_be_fed(own, &Self::segments(&self.inputs, side), &buses)?;
        for ((name, port), is_fed) in alone.into_iter().zip(fed) {
            if port.kind != SignalKind::Inout || !is_fed {
                let ports = listed(other.top_chip().ports().map(|(name, _)| name));
                let message = format!(
                    "{} has a port `{name}`, and {} has not",
                    titles[side],
                    titles[1 - side]
                );
                return Err(mismatch(message)
                    .note(format!("the ports of {} are {ports}", titles[1 - side])));
            }
            self.left_out.push(name);
        }
        Ok(())
    }
}

fn terminals(netlist: &Netlist) -> impl Iterator<Item = (Name, &Signal)> {
    let names = netlist.top_chip().families.keys();
    names.filter_map(|&name| Some((name, terminal(netlist, name)?)))
}

/// A port or a lamp.
fn terminal(netlist: &Netlist, name: Name) -> Option<&Signal> {
    netlist.top_chip().signal(name).filter(|it| it.kind.is_port() || it.kind == SignalKind::Lamp)
}

/// For each bus, whether power from the supply, a clock or `inputs` can ever reach any of its bits.
fn can_be_fed(
    netlist: &Netlist,
    inputs: &[Segment],
    buses: &[Vec<Segment>],
) -> Result<Vec<bool>, Fault> {
    if buses.is_empty() {
        return Ok(Vec::new());
    }
    let logic = Logic::new(netlist.circuit(), inputs, &buses.concat());
    let logic = logic.map_err(|cause| Diagnostic::error("too_tangled", cause.to_string()))?;
    let mut bits = logic.outputs.into_iter();
    Ok(buses.iter().map(|bus| bits.by_ref().take(bus.len()).max() > Some(Term::FALSE)).collect())
}

fn mismatch(message: String) -> Fault {
    Diagnostic::error("port_mismatch", message)
        .help("ports are matched by name: rename one, or wrap a circuit in a chip that has the other's ports")
}
