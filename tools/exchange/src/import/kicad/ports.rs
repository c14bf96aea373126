//! The ports of a design: its connector pins, its hierarchical labels and its hand switches.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use itertools::Itertools;
use relayc_compiler::Fault;
use rustc_hash::{FxHashMap, FxHashSet};

use super::circuit::{Circuit, GROUND};
use super::design::{Label, LabelKind, natural_order};
use super::edge::{Bit, Edge};
use super::lookup::Lookup;
use super::naming::{self, bit_of, in_full, spoken};
use crate::kicad::model::Role;
use crate::kicad::parts_file::{Direction, PartsFile, PortLine, Word, mistake};

/// A bus with bracketed indices may lack so many bits.
const MOST_GAPS: usize = 64;

pub struct Port<'a> {
    pub name: String,
    /// None until the wiring is looked at.
    pub direction: Option<Direction>,
    pub members: Members<'a>,
}

pub enum Members<'a> {
    /// The segment of each bit.
    Wires { bits: Vec<Option<usize>>, is_bus: bool },
    /// By the indices of the parts.
    Switches(Vec<usize>),
    /// It may be a lamp too.
    Edge(Edge<'a>),
}

/// One bit of a port.
struct Terminal {
    name: String,
    /// For when another has the same name.
    full_name: String,
    segment: usize,
    direction: Option<Direction>,
}

/// The direction that the parts file gives each name. None makes it no port.
struct Said(FxHashMap<String, Option<Direction>>);

impl Said {
    /// Of this name, or of its bus.
    fn of(&self, name: &str) -> Option<Option<Direction>> {
        self.0.get(name).or_else(|| self.0.get(bit_of(name)?.0)).copied()
    }
}

impl Port<'_> {
    pub fn segments(&self) -> impl Iterator<Item = usize> {
        let bits = if let Members::Wires { bits, .. } = &self.members { &bits[..] } else { &[] };
        let edge = if let Members::Edge(edge) = &self.members { Some(edge) } else { None };
        bits.iter().flatten().copied().chain(edge.into_iter().flat_map(Edge::segments))
    }
}

pub fn find<'a>(
    circuit: &Circuit,
    file: &PartsFile,
    lookup: &Lookup,
    edge: Vec<Edge<'a>>,
) -> Result<Vec<Port<'a>>, Fault> {
    let (defined, named): (Vec<_>, Vec<_>) = file.ports.iter().partition(|it| !it.bits.is_empty());
    let others = defined_ports(circuit, &defined, &edge, lookup)?;
    let port = |it: Edge<'a>| Port {
        name: it.line.name.clone(),
        direction: Some(Direction::In),
        members: Members::Edge(it),
    };
    let mut ports = edge.into_iter().map(port).chain(others).collect_vec();
    let said = Said(named.iter().rev().map(|it| (spoken(&it.name.text), it.direction)).collect());
    let mut terminals = terminals(circuit);
    // A drawing with no other way in or out is reached by its labels.
    let is_closed = terminals.is_empty()
        && ports.is_empty()
        && said.0.is_empty()
        && !circuit.parts.iter().any(|it| it.is_exported);
    let asked = labels(circuit).filter(|(label, segment)| {
        is_closed && label.is_at_top() && *segment > GROUND
            || [spoken(&label.text), in_full(label)].iter().any(|it| said.of(it).is_some())
    });
    let asked = asked.map(|(label, segment)| Terminal::of(label, segment)).collect_vec();
    // A net that the parts file names is a port by that name alone.
    let renamed = asked.iter().map(|it| it.segment).chain(ports.iter().flat_map(Port::segments));
    let renamed: FxHashSet<_> = renamed.collect();
    terminals.retain(|it| said.of(&it.name).is_some() || !renamed.contains(&it.segment));
    let terminals =
        terminals.into_iter().chain(asked).unique_by(|it| (it.name.clone(), it.segment));
    let mut terminals = terminals.collect_vec();
    let found = terminals.iter().flat_map(|it| [&it.name, &it.full_name]);
    check_names(&named, found.flat_map(|it| [&**it, bit_of(it).map_or("", |it| it.0)]).collect())?;
    let counts = terminals.iter().counts_by(|it| it.name.clone());
    terminals.retain_mut(|it| {
        let (in_full, direction) = (said.of(&it.full_name), said.of(&it.name));
        if counts[&it.name] > 1 || in_full.is_some() {
            it.name = it.full_name.clone();
        }
        it.direction = in_full.or(direction).unwrap_or(it.direction);
        in_full.or(direction) != Some(None)
    });
    terminals.sort_by(|a, b| natural_order(&a.name, &b.name));
    ports.extend(bundled(terminals, &said));
    Ok(ports)
}

/// Those that the parts file puts together with `=`, and then the other switches.
fn defined_ports(
    circuit: &Circuit,
    lines: &[&PortLine],
    edge: &[Edge],
    lookup: &Lookup,
) -> Result<Vec<Port<'static>>, Fault> {
    let reference = |index: usize| &circuit.parts[index].component.reference;
    let mut switches: BTreeSet<_> = circuit.parts.iter().positions(|it| it.is_by_hand()).collect();
    for bit in edge.iter().flat_map(|it| &it.bits) {
        if let Bit::Part(index) = bit {
            switches.remove(index);
        }
    }
    let by_reference =
        switches.iter().copied().into_group_map_by(|&it| reference(it).to_lowercase());
    let switch = |word: &Word| {
        by_reference.get(&word.text.to_lowercase())?.iter().copied().exactly_one().ok()
    };
    let (mut ports, mut seen) = (Vec::new(), FxHashMap::default());
    for &line in lines {
        let twice =
            |what| mistake(line.name.place, &format!("{what} is given twice")).help("remove one");
        match seen.insert(&line.name.text, line.name.is_shared) {
            Some(false) if line.name.is_shared => continue,
            Some(_) => return Err(twice("this port")),
            None => {}
        }
        let members = match line.bits.iter().map(switch).collect::<Option<Vec<_>>>() {
            Some(hands) if line.direction != Some(Direction::In) => {
                let cause = format!("`{}` is a switch", reference(hands[0]));
                return Err(mistake(line.name.place, &cause).help("make it an `in` port"));
            }
            Some(hands) if hands.iter().all(|it| switches.remove(it)) => {
                Some(Members::Switches(hands))
            }
            Some(_) => return Err(twice("a switch of this port")),
            None => wires(circuit, line, lookup)?,
        };
        ports.extend(members.map(|members| Port {
            name: line.name.text.clone(),
            direction: line.direction,
            members,
        }));
    }
    switches.retain(|&it| !circuit.parts[it].is_exported);
    ports.extend(switches.into_iter().map(|index| Port {
        name: reference(index).to_string(),
        direction: Some(Direction::In),
        members: Members::Switches(vec![index]),
    }));
    Ok(ports)
}

/// None if the line is for another design of the folder.
fn wires(
    circuit: &Circuit,
    line: &PortLine,
    lookup: &Lookup,
) -> Result<Option<Members<'static>>, Fault> {
    let bit = |word: &Word| match lookup.nets(word)?[..] {
        [] => Ok(None),
        [net] => Ok(Some(Some(circuit.segments[net]))),
        _ => Err(mistake(word.place, "several nets have this name")
            .help("give its path too, as in `/alu/carry`")),
    };
    let bits: Option<Vec<_>> = line.bits.iter().map(bit).collect::<Result<_, Fault>>()?;
    Ok(bits.map(|bits| Members::Wires { is_bus: bits.len() > 1, bits }))
}

fn labels<'a>(circuit: &'a Circuit) -> impl Iterator<Item = (&'a Label, usize)> {
    let nets = circuit.design.nets.iter().zip(&circuit.segments);
    nets.flat_map(|(net, &segment)| net.labels.iter().map(move |label| (label, segment)))
}

/// Those that the design has of itself. A rail is none, and nor is a pin that leads nowhere.
fn terminals(circuit: &Circuit) -> Vec<Terminal> {
    let edge = labels(circuit)
        .filter(|it| it.0.is_at_top() && matches!(it.0.kind, LabelKind::Hierarchical(_)));
    let mut terminals = edge.map(|(label, segment)| Terminal::of(label, segment)).collect_vec();
    let on_edge: FxHashSet<_> = terminals.iter().map(|it| it.segment).collect();
    let used: FxHashSet<_> = circuit.parts.iter().flat_map(|part| part.ends()).collect();
    let connectors = circuit.parts.iter().filter(|part| part.role == Some(&Role::Connector));
    let pins = connectors.flat_map(|it| it.component.pins.iter().map(|pin| (it.component, pin)));
    let pin_counts = pins
        .clone()
        .unique_by(|(it, pin)| (&it.reference, &pin.number))
        .counts_by(|it| circuit.segments[it.1.net]);
    for (connector, pin) in pins.unique_by(|it| it.1.net) {
        let segment = circuit.segments[pin.net];
        terminals.extend(match circuit.design.nets[pin.net].labels.first() {
            _ if on_edge.contains(&segment) => None,
            Some(label) => Some(Terminal { direction: None, ..Terminal::of(label, segment) }),
            None => {
                (used.contains(&segment) || pin_counts.get(&segment) > Some(&1)).then(|| Terminal {
                    name: naming::by_name(connector, pin),
                    full_name: naming::by_number(connector, pin),
                    segment,
                    direction: None,
                })
            }
        });
    }
    terminals.retain(|it| it.segment > GROUND);
    terminals
}

impl Terminal {
    fn of(label: &Label, segment: usize) -> Self {
        let direction = if let LabelKind::Hierarchical(it) = label.kind { it } else { None };
        Self { name: spoken(&label.text), full_name: in_full(label), segment, direction }
    }
}

fn check_names(lines: &[&PortLine], found: FxHashSet<&str>) -> Result<(), Fault> {
    let mut names = lines.iter().map(|line| &line.name).filter(|name| !name.is_shared);
    names.find(|it| !found.contains(&*spoken(&it.text))).map_or(Ok(()), |name| {
        Err(mistake(name.place, "the design has no port or label of this name")
            .help("give the name of a port or of a net, or make one, as in `in start = J1.3`")
            .suggest(name.place, &name.text, found.into_iter().sorted_unstable()))
    })
}

/// `a[0]`, `a[1]` and so on are a bus, and so are `D0`, `D1` and so on if none is missing.
fn bundled(terminals: Vec<Terminal>, said: &Said) -> Vec<Port<'static>> {
    let singles: FxHashSet<_> = terminals.iter().map(|it| it.name.as_str()).collect();
    let mut groups = IndexMap::<_, Vec<_>>::new();
    for it in &terminals {
        let bit = bit_of(&it.name).filter(|bit| !singles.contains(bit.0));
        let bit = bit.filter(|_| it.name.ends_with(']') || !said.0.contains_key(&it.name));
        groups
            .entry(bit.map_or(Err(&it.name), |bit| Ok(bit.0)))
            .or_default()
            .push((bit.map_or(0, |bit| bit.1), it));
    }
    let mut ports = Vec::new();
    for (bus, members) in groups {
        let width = members.iter().map(|it| it.0 + 1).max().unwrap_or(0);
        let is_bracketed = members.iter().all(|it| it.1.name.ends_with(']'));
        let is_whole = if is_bracketed {
            width <= members.len() + MOST_GAPS
        } else {
            width == members.len() && width > 1
        };
        match bus {
            Ok(name) if is_whole && members.iter().map(|it| it.0).all_unique() => {
                let mut bits = vec![None; width];
                members.iter().for_each(|&(index, it)| bits[index] = Some(it.segment));
                let direction = members
                    .iter()
                    .map(|it| it.1.direction)
                    .all_equal_value()
                    .unwrap_or(Some(Direction::Inout));
                ports.push(Port {
                    name: name.to_owned(),
                    direction,
                    members: Members::Wires { bits, is_bus: true },
                });
            }
            _ => ports.extend(members.into_iter().map(|(_, it)| Port {
                name: it.name.clone(),
                direction: it.direction,
                members: Members::Wires { bits: vec![Some(it.segment)], is_bus: false },
            })),
        }
    }
    ports
}
