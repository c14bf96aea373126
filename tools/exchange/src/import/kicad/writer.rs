//! The circuit as the source of one chip.

use indexmap::IndexMap;
use itertools::Itertools;
use relayc_compiler::{Fault, error};
use relayc_syntax::vocabulary::BUILT_IN;
use relayc_syntax::{is_identifier, quoted};
use rustc_hash::{FxHashMap, FxHashSet};

use super::circuit::{Circuit, GROUND, POWER};
use super::design::{Component, references};
use super::edge::{Bit, Edge};
use super::identify::Part;
use super::loads::can_work;
use super::naming::{by_pad, in_full};
use super::ports::{Members, Port};
use crate::export::relay::clock_arguments;
use crate::kicad::model::{Kind, Link, Role};
use crate::kicad::parts_file::Direction;
use crate::names::Names;

struct Writer<'a> {
    circuit: &'a Circuit<'a>,
    names: Names,
    /// The name of each segment that has one yet.
    named: FxHashMap<usize, String>,
    /// What to call the others, should they be needed.
    proposed: FxHashMap<usize, String>,
    /// For each switch: its port, and which of that port's bits, unless it is all of a single one.
    hands: FxHashMap<usize, (String, Option<usize>)>,
    /// The lamps that the edge declares, by the index of the part.
    lamps: FxHashMap<usize, String>,
    /// The name in this source of each chip that stands for a part, by its own name and its file.
    chips: IndexMap<(&'a str, Option<&'a str>), String>,
    /// For the lamps that are not the top chip's: the chip for plain ones, and for placed ones.
    holders: [Option<String>; 2],
    wires: Vec<String>,
    body: Vec<String>,
}

/// The source, and the name of its chip.
pub fn write(
    circuit: &Circuit,
    ports: &[Port],
    file: &str,
    stem: &str,
) -> Result<(String, String), Fault> {
    let (proposed, hands, lamps, chips, holders, wires, body) = Default::default();
    let designators = circuit.parts.iter().map(|part| &*part.component.reference);
    let names = Names::preferring(designators.chain(ports.iter().map(|it| it.name.as_str())));
    let named = FxHashMap::from_iter([(POWER, "power".to_owned()), (GROUND, "ground".to_owned())]);
    let mut writer =
        Writer { circuit, names, named, proposed, hands, lamps, chips, holders, wires, body };
    BUILT_IN.into_iter().chain(["ground"]).for_each(|name| _ = writer.names.fresh(name));

    let ports = ports.iter().sorted_by_key(|port| port.direction).collect_vec();
    let header = ports.iter().filter_map(|port| writer.port(port)).join(", ");
    let (working, idle): (Vec<_>, Vec<_>) =
        circuit.parts.iter().enumerate().partition(|it| it.1.ends().next().is_some());
    let part_names =
        working.iter().map(|&(index, part)| writer.part_name(index, part)).collect_vec();
    writer.name_segments(working.iter().map(|it| it.1).zip(&part_names), &ports);
    let mut chip_names = Names::default();
    // Of several chips in a file, `Main` is the top.
    let has_inner_lamp = |(index, part): &(usize, &Part)| {
        part.is_exported
            && !writer.lamps.contains_key(index)
            && part.links.iter().any(|it| it.kind == Kind::Lamp)
    };
    let top = chip_names.fresh(if working.iter().any(has_inner_lamp) { "Main" } else { stem });
    for ((index, part), name) in working.into_iter().zip(&part_names) {
        writer.part(index, part, name, &mut chip_names)?;
    }

    let idle =
        idle.into_iter().filter(|it| it.1.role != Some(&Role::Connector)).map(|it| it.1.component);
    let heading = [
        ("Read from", file.to_owned()),
        ("The supply:", circuit.rail_names[0].join(", ")),
        ("Ground:", circuit.rail_names[1].join(", ")),
        ("Plain wire, part of a lamp, or of no effect:", references(idle)),
        ("Not fitted:", references(circuit.left_out.iter().copied())),
    ];
    let heading = heading
        .iter()
        .filter(|it| !it.1.is_empty())
        .map(|(title, text)| comment(&format!("{title} {text}")));
    let uses = writer.chips.iter().map(|((own, file), name)| {
        let (origin, alias) = (file.map_or("std".to_owned(), quoted), format!(" as {name}"));
        format!("use {origin}::{{{own}{}}};\n", if own == name { "" } else { &alias })
    });
    let bodies = [
        "(inout plus) { lamp lit; lit -- plus; }",
        "(inout plus, inout minus) { lamp lit; plus -(lit)- minus; }",
    ];
    let holders = writer.holders.iter().zip(bodies);
    let uses = uses.chain(
        holders.filter_map(|(name, body)| Some(format!("\nchip {}{body}\n", name.as_ref()?))),
    );
    let wires = writer.wires.chunks(6).map(|wires| format!("wire {};", wires.join(", ")));
    let body = wires.chain(writer.body).join("\n");
    Ok((
        format!(
            "{}\n\n{}\nchip {top}({header}) {{\n{body}\n}}\n",
            heading.format("\n"),
            uses.format("")
        ),
        top,
    ))
}

impl<'a> Writer<'a> {
    /// Gives what the chip's header has of it.
    fn port(&mut self, port: &Port) -> Option<String> {
        let name = self.names.fresh(&port.name);
        let (mark, width) = match &port.members {
            Members::Edge(edge) => return self.edge(edge, &name),
            Members::Wires { bits, is_bus } => {
                for (index, segment) in
                    bits.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?)))
                {
                    let own = if *is_bus { format!("{name}[{index}]") } else { name.clone() };
                    self.name_or_join(*segment, own);
                }
                ("", is_bus.then_some(bits.len()))
            }
            Members::Switches(switches) => {
                let parts = || switches.iter().map(|&index| &self.circuit.parts[index]);
                let (width, mut next) = (parts().map(Part::width).sum::<usize>(), 0);
                for (&index, part) in switches.iter().zip(parts()) {
                    self.hands.insert(index, (name.clone(), (width > 1).then_some(next)));
                    next += part.width();
                }
                let springs_back = parts().all(|part| part.role == Some(&Role::Button));
                (
                    if springs_back { "#[button] " } else { "#[switch] " },
                    (width > 1).then_some(width),
                )
            }
        };
        let direction = match port.direction {
            Some(Direction::In) => "in",
            Some(Direction::Out) => "out",
            _ => "inout",
        };
        let width = width.map(|it| format!("[{it}]")).unwrap_or_default();
        Some(format!("{mark}{direction} {name}{width}"))
    }

    fn edge(&mut self, edge: &Edge, name: &str) -> Option<String> {
        let kind = edge.line.kind.as_str();
        for (index, &bit) in edge.bits.iter().enumerate() {
            let own = name.to_owned() + &edge.index(index);
            match bit {
                Bit::Open => {}
                Bit::Segment(segment) => self.name_or_join(segment, own),
                Bit::Part(part) if kind == "lamp" => _ = self.lamps.insert(part, own),
                Bit::Part(part) => _ = self.hands.insert(part, (own, None)),
            }
        }
        let sized = name.to_owned() + &edge.line.shape.iter().map(|it| format!("[{it}]")).join("");
        self.body.extend((kind == "lamp").then(|| format!("lamp {sized};")));
        match kind {
            "lamp" => None,
            "switch" | "button" => Some(format!("#[{kind}] in {sized}")),
            _ => Some(format!("{kind} {sized}")),
        }
    }

    fn name_or_join(&mut self, segment: usize, own: String) {
        let first = self.named.entry(segment).or_insert_with(|| own.clone());
        self.body.extend((*first != own).then(|| format!("{own} -- {first};")));
    }

    /// Only what is declared takes one, so that the diode `D0` leaves that name to the net.
    fn part_name(&mut self, index: usize, part: &Part) -> String {
        if part.is_by_hand() && !self.hands.contains_key(&index) {
            let inner = self.names.fresh(&part.component.reference);
            let width = Some(part.width()).filter(|&it| it > 1);
            self.wires.push(inner.clone() + &width.map(|it| format!("[{it}]")).unwrap_or_default());
            self.hands.insert(index, (inner, width.map(|_| 0)));
        }
        let is_declared = part.links.iter().any(|link| link.kind.is_load())
            || matches!(part.role, Some(Role::Chip { .. } | Role::Clock(_)));
        match &part.component.reference {
            _ if self.lamps.contains_key(&index) => self.lamps[&index].clone(),
            _ if !is_declared => String::new(),
            switch if part.is_by_hand() => self.names.fresh(&format!("{switch}_lamp")),
            reference => self.names.fresh(reference),
        }
    }

    /// A segment goes by its port, or else by a label, by the coil or lamp that it feeds, or by a pin.
    fn name_segments<'p>(
        &mut self,
        parts: impl Iterator<Item = (&'p Part<'p>, &'p String)>,
        ports: &[&Port],
    ) {
        let Circuit { design, segments, .. } = self.circuit;
        let port_names =
            ports.iter().flat_map(|port| port.segments().map(|it| (it, port.name.clone())));
        let labels = design.nets.iter().zip(segments).filter(|it| *it.1 > GROUND).flat_map(
            |(net, &segment)| {
                let labels =
                    net.labels.iter().enumerate().filter(|(rank, it)| *rank == 0 || it.is_at_top());
                labels.map(move |(rank, label)| {
                    ((rank, !is_identifier(&label.text)), in_full(label), segment)
                })
            },
        );
        let mut known: FxHashSet<_> = port_names.collect();
        let used: FxHashSet<_> = self.circuit.parts.iter().flat_map(Part::ends).collect();
        for (_, label, segment) in labels.sorted_unstable() {
            match self.named.get(&segment) {
                _ if !known.insert((segment, label.clone())) => {}
                Some(first) if *first != label => {
                    self.body.push(format!("let {} = {first};", self.names.fresh(&label)));
                }
                None if used.contains(&segment) => {
                    self.proposed.insert(segment, label);
                    self.wire(segment);
                }
                _ => {}
            }
        }
        for (part, name) in parts {
            if let [link] = part.links[..]
                && matches!(link.kind, Kind::Coil | Kind::Lamp)
                && is_plain(&link)
                && !(link.kind == Kind::Lamp && part.is_exported)
            {
                self.named.entry(link.ends[0]).or_insert_with(|| name.clone());
            }
            for pin in &part.component.pins {
                self.proposed
                    .entry(segments[pin.net])
                    .or_insert_with(|| by_pad(part.component, pin));
            }
        }
    }

    fn wire(&mut self, segment: usize) -> String {
        let name = self.named.entry(segment).or_insert_with(|| {
            let name = self.names.fresh(self.proposed.get(&segment).map_or("w", String::as_str));
            self.wires.push(name.clone());
            name
        });
        name.clone()
    }

    fn part(
        &mut self,
        index: usize,
        part: &'a Part,
        name: &str,
        chip_names: &mut Names,
    ) -> Result<(), Fault> {
        self.body.push(format!("\n{}", comment(&title(part.component))));
        let mut lamps = part.links.iter().filter(|link| link.kind == Kind::Lamp);
        if part.is_relay() {
            self.relay(index, part, name);
        } else if let Some(first) = lamps.next() {
            if self.lamps.contains_key(&index) {
                self.load(first, name)
            } else if part.is_exported && !part.is_by_hand() && can_work(first) {
                self.inner_lamp(first, name, chip_names)
            } else if !part.is_exported || can_work(first) {
                self.lamp(first, name)
            }
        } else if let Some(Role::Clock(pattern)) = part.role {
            let arguments = clock_arguments(pattern).map_err(|cause| {
                error!("kicad_limit", "{cause}").label(part.component.place, "this is the clock")
            })?;
            self.body.push(format!("clock {name}({arguments});"));
        }
        for link in lamps {
            let name = self.names.fresh(&format!("{name}_lamp"));
            self.lamp(link, &name);
        }
        for link in part.links.iter().filter(|link| !link.kind.is_load()) {
            let [a, b] = link.ends.map(|end| self.wire(end));
            let source = self.hands.get(&index).map_or(name, |it| &it.0);
            self.body.push(match link.kind {
                Kind::Diode => format!("{a} -> {b};"),
                Kind::Feed if link.ends[0] != POWER => format!("{a} -[{source}]- {b};"),
                // Power that comes back along the wire moves no switch.
                Kind::Feed if !part.poles.is_empty() => format!("{source} -> {b};"),
                Kind::Feed => format!("{source} -- {b};"),
                _ => format!("{a} -~- {b};"),
            });
        }
        self.contacts(index, part, name);
        if let Some(Role::Chip { name: chip, file }) = part.role {
            let (own, arguments) = chip.split_at(chip.find('<').unwrap_or(chip.len()));
            let chip = self
                .chips
                .entry((own, file.as_deref()))
                .or_insert_with(|| chip_names.fresh(own))
                .clone();
            let mut ports = part.ports.iter().map(|(port, pins)| {
                let wires = pins
                    .iter()
                    .map(|pin| pin.map_or("0".to_owned(), |it| self.pin(it)))
                    .collect_vec();
                if let [wire] = &wires[..] {
                    format!("{port}: {wire}")
                } else {
                    format!("{port}: [{}]", wires.join(", "))
                }
            });
            let ports = ports.join(", ");
            self.body.push(format!("let {name} = {chip}{arguments}({ports});"));
        }
        Ok(())
    }

    /// Of a chip. It may have a coil there, which cannot be `ground` itself.
    fn pin(&mut self, segment: usize) -> String {
        if segment != GROUND {
            return self.wire(segment);
        }
        let name = self.names.fresh("grounded");
        self.body.push(format!("#[allow(unpowered_coil)] wire {name};\n{name} -> ground;"));
        name
    }

    fn relay(&mut self, index: usize, part: &Part, name: &str) {
        let (mut arguments, mut coils) = (Vec::new(), Vec::new());
        for link in part
            .links
            .iter()
            .filter(|it| it.kind.is_coil())
            .sorted_by_key(|it| it.kind == Kind::Reset)
        {
            let side = if link.kind == Kind::Set { "set" } else { "reset" };
            match link.kind {
                Kind::Coil => coils.push((link, name.to_owned())),
                _ if !can_work(link) => arguments.push(format!("{side}: 0")),
                _ if is_plain(link) => {
                    arguments.push(format!("{side}: {}", self.wire(link.ends[0])))
                }
                _ => {
                    let coil = self.names.fresh(&format!("{name}_{side}"));
                    arguments.push(format!("{side}: {coil}"));
                    self.wires.push(coil.clone());
                    coils.push((link, coil));
                }
            }
        }
        let delays =
            self.circuit.delays.get(&index).into_iter().flatten().zip(["operate", "release"]);
        arguments.extend(
            delays.filter(|it| *it.0 > 0).map(|(ticks, time)| format!("{time}: {}", ticks + 1)),
        );
        let mark = if part.makes_first { "#[make_before_break] " } else { "" };
        arguments.push(format!("poles: {}", part.poles.len().max(1)));
        self.body.push(format!("{mark}relay {name}({});", arguments.join(", ")));
        coils.into_iter().for_each(|(link, name)| self.load(link, &name));
    }

    fn lamp(&mut self, link: &Link<usize>, name: &str) {
        self.body.push(format!("lamp {name};"));
        self.load(link, name);
    }

    /// It is in a chip of its own, so that a run shows only the lamps that the source's did.
    fn inner_lamp(&mut self, link: &Link<usize>, name: &str, chip_names: &mut Names) {
        let (is_placed, [a, b]) = (!is_plain(link), link.ends.map(|end| self.wire(end)));
        let holder = &mut self.holders[usize::from(is_placed)];
        let chip = holder.get_or_insert_with(|| {
            chip_names.fresh(["Lamp", "PlacedLamp"][usize::from(is_placed)])
        });
        self.body.push(match (is_placed, link.is_directed) {
            (false, _) => format!("let {name} = {chip}(plus: {a});"),
            (true, false) => format!("let {name} = {chip}(plus: {a}, minus: {b});"),
            (true, true) => format!("let {name} = {chip}(minus: {b}); {a} -> {name}.plus;"),
        });
    }

    fn load(&mut self, link: &Link<usize>, name: &str) {
        if !can_work(link) {
            return self.body.push("// No current can flow through it.".to_owned());
        }
        let [a, b] = link.ends.map(|end| self.wire(end));
        // At a rail, the current has only one way to go.
        let has_diode = link.is_directed && link.ends[0] != POWER && link.ends[1] != GROUND;
        self.body.extend(match is_plain(link) {
            true => (a != name).then(|| format!("{name} -- {a};")),
            false => Some(format!("{a} {}-({name})- {b};", if has_diode { "-> " } else { "" })),
        });
    }

    fn contacts(&mut self, index: usize, part: &Part, name: &str) {
        let (mover, first) = self.hands.get(&index).cloned().unwrap_or((name.to_owned(), None));
        let width = part.width();
        for (number, pole) in part.poles.iter().enumerate() {
            let is_dip = part.role == Some(&Role::Dip);
            let bits = match first {
                None => mover.clone(),
                Some(first) if is_dip || width == 1 => {
                    format!("{mover}[{}]", first + if is_dip { number } else { 0 })
                }
                Some(first) => format!("{mover}[{first}..{}]", first + width),
            };
            let condition = |position: usize| match (is_dip || width == 1, position) {
                (true, 0) => format!("!{bits}"),
                (true, _) => bits.clone(),
                _ => format!("{bits} == {position}"),
            };
            if let [Some(nc), Some(no)] = pole.throws[..]
                && (is_dip || width == 1)
            {
                let [common, no, nc] = [pole.common, no, nc].map(|end| self.wire(end));
                self.body.push(format!("{common} -[{bits}]- {no} else {nc};"));
                continue;
            }
            for (position, throw) in
                pole.throws.iter().enumerate().filter_map(|(at, it)| Some((at, (*it)?)))
            {
                // A line reads from the supply towards ground.
                let is_backwards = throw == POWER || pole.common == GROUND;
                let ends = if is_backwards { [throw, pole.common] } else { [pole.common, throw] };
                let [a, b] = ends.map(|end| self.wire(end));
                self.body.push(format!("{a} -[{}]- {b};", condition(position)));
            }
        }
    }
}

/// Whether a load is the same as an ordinary coil or lamp on its first end. A coil on `power` would
/// be in before tick 0, which a real one is not.
fn is_plain(link: &Link<usize>) -> bool {
    link.ends[1] == GROUND && can_work(link) && (link.ends[0] != POWER || link.kind == Kind::Lamp)
}

fn title(it: &Component) -> String {
    match &*it.value {
        "" | "~" => it.reference.to_string(),
        value => format!("{}: {value}", it.reference),
    }
}

/// Filled into lines, whatever the text holds.
fn comment(text: &str) -> String {
    let mut lines = vec!["//".to_owned()];
    for word in
        text.split(|it: char| it.is_control() || it.is_whitespace()).filter(|it| !it.is_empty())
    {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < 96 => *line += &format!(" {word}"),
            _ => lines.push(format!("// {word}")),
        }
    }
    lines.join("\n")
}
