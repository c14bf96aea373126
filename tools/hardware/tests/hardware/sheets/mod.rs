//! The sheets, read back from their own geometry, are the machine.

mod reading;

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use petgraph::unionfind::UnionFind;
use relayc_hardware::draw::{Ladder, Lighting, svg};
use relayc_hardware::machine::{Kind, Machine, Names, Net};
use relayc_hardware::sheets::{Paper, Scope, Sheets};
use relayc_runtime::{EngineKind, Netlist};

use crate::circuits::{compile, seeded};
use crate::machines::random_machine;
use reading::{Figure, Sheet};

const EVERY_PART: &str = include_str!("../../../../../examples/hoist.relay");

/// The card that it is drawn on, its part, and its name.
type Pin = (String, String, String);

fn print(netlist: &Netlist, machine: &Machine, scope: Scope, paper: Paper) -> Vec<Sheet> {
    let sizes = Default::default();
    let sheets = Sheets::new(netlist, machine, &sizes, scope, paper).unwrap();
    sheets.pages().map(|page| reading::read(&svg(&page))).collect()
}

fn packed(source: &str, poles: &str) -> (Netlist, Machine) {
    let netlist = compile(source);
    let machine = Machine::new(&netlist, &poles.parse().unwrap()).unwrap();
    (netlist, machine)
}

fn figures(sheets: &[Sheet]) -> impl Iterator<Item = (String, &Sheet, &Figure)> {
    let numbered = (1..).zip(sheets);
    numbered.flat_map(|(number, sheet)| {
        sheet.figures.iter().map(move |it| (format!("/{number}.{}", it.rung), sheet, it))
    })
}

fn pins_of(machine: &Machine) -> BTreeMap<Pin, Net> {
    let mut pins = BTreeMap::new();
    for part in &machine.parts {
        let socket =
            matches!(part.kind, Kind::Connector(_)).then(|| machine.cards[part.card].parent);
        for (card, pin) in socket.into_iter().chain([part.card]).cartesian_product(part.pins()) {
            let card = Machine::card_designator(card).unwrap_or_default();
            pins.insert((card, part.designator(), pin.name.to_string()), pin.net);
        }
    }
    pins
}

/// Traces each pin, once, to the machine's net, and gives the pins.
fn assert_nets(sheets: &[Sheet], netlist: &Netlist, machine: &Machine) -> BTreeSet<Pin> {
    let (expected, names) = (pins_of(machine), Names::new(netlist, machine));
    let (mut joined, mut wires, mut labels) =
        (UnionFind::<usize>::new_empty(), BTreeMap::new(), BTreeMap::new());
    let mut drawn = BTreeMap::new();
    for (number, sheet) in sheets.iter().enumerate() {
        for Figure { class, name, pins, .. } in &sheet.figures {
            for (pin, wire) in pins {
                let wire = *wires.entry((number, wire)).or_insert_with(|| joined.new_set());
                if class == "label" {
                    joined.union(wire, *labels.entry((&sheet.card, name)).or_insert(wire));
                } else {
                    let pin = (sheet.card.clone(), name.clone(), pin.clone());
                    assert!(drawn.insert(pin.clone(), wire).is_none(), "{pin:?} is drawn twice");
                }
            }
        }
    }
    let unused = figures(sheets).filter(|it| it.2.references == ["unused"]);
    for (_, sheet, socket) in unused {
        let pin = (sheet.card.clone(), socket.name.clone(), socket.pins[0].0.clone());
        assert!(drawn.remove(&pin).is_some() && !expected.contains_key(&pin));
    }
    let (mut nets, mut traced) = (BTreeMap::new(), BTreeMap::new());
    for (pin, &wire) in &drawn {
        let (net, wire) = (expected[pin], joined.find(wire));
        assert_eq!(*nets.entry(wire).or_insert(net), net, "{pin:?} is joined to another net");
        assert_eq!(*traced.entry((&pin.0, net)).or_insert(wire), wire, "{pin:?} is cut off");
    }
    for ((_, label), wire) in labels {
        if let Some(&net) = nets.get(&joined.find(wire)) {
            assert!(
                *label == names.net(net) || label.ends_with(&format!(" #{}", net.0)),
                "{label}"
            );
        }
    }
    // Each net that goes on beyond these sheets says so.
    let leaving =
        expected.iter().filter(|it| !drawn.contains_key(it.0)).map(|(pin, net)| (&pin.0, *net));
    let leaving =
        leaving.filter(|it| traced.contains_key(it) && ![Net::SUPPLY, Net::GROUND].contains(&it.1));
    let mut said = BTreeSet::new();
    for (number, sheet) in sheets.iter().enumerate() {
        let labels = sheet
            .figures
            .iter()
            .filter(|it| it.class == "label" && it.references.contains(&"outside".into()));
        said.extend(
            labels.map(|it| (&sheet.card, nets[&joined.find(wires[&(number, &it.pins[0].1)])])),
        );
    }
    assert_eq!(said, leaving.collect());
    drawn.into_keys().collect()
}

fn assert_references(sheets: &[Sheet]) {
    let by_name = figures(sheets).into_group_map_by(|it| &it.2.name);
    for (place, sheet, figure) in figures(sheets) {
        let pins = |it: &Figure| it.pins.iter().map(|pin| &pin.0).join("-");
        let is_meant = |(_, on, it): &&(_, &Sheet, &Figure)| match &*figure.class {
            "label" => it.class == "label" && on.card == sheet.card,
            "contact" if figure.name.contains('K') => pins(it) == "A1-A2",
            "contact" => it.class == "contact" && it.pins[0].0 == "11",
            "coil" => it.class == "coil" && pins(it) != pins(figure),
            "pole" => it.class == "contact" && pins(it) == figure.references[0],
            "plug" => it.class == "socket" && pins(it) == pins(figure),
            "socket" => it.class == "plug" && pins(it) == pins(figure),
            _ => false,
        };
        let meant = by_name[&figure.name].iter().filter(is_meant).collect_vec();
        let places: BTreeSet<_> = meant.iter().map(|it| &it.0).collect();
        let given: BTreeSet<_> =
            figure.references.iter().filter(|it| it.starts_with('/')).collect();
        let context =
            format!("{} {} at {place}: {:?}", figure.class, figure.name, figure.references);
        assert!(given.is_subset(&places), "{context}");
        if figure.class != "label" {
            assert!(places.iter().all(|&it| given.contains(it) || *it == place), "{context}");
            let is_outside = figure.references.contains(&"outside".into());
            assert!(!is_outside || places.is_empty(), "{context}");
        } else if !["power", "0V"].contains(&&*figure.name) {
            // Its references lead on to every other label of the net.
            let (mut found, mut open) = (BTreeSet::new(), vec![&place]);
            while let Some(next) = open.pop() {
                let here = meant.iter().filter(|it| it.0 == *next && found.insert(&it.0));
                open.extend(here.flat_map(|it| &it.2.references));
            }
            assert_eq!(found, places, "{context}");
        }
        if figure.class == "contact" && figure.name.contains('K') && !places.is_empty() {
            let mirrored = by_name[&figure.name]
                .iter()
                .filter(|it| it.2.references == [pins(figure), place.clone()]);
            assert_eq!(mirrored.count(), 1, "{context}");
        }
    }
}

fn assert_is_drawn_whole(source: &str, poles: &str, paper: Paper) -> Vec<Sheet> {
    let (netlist, machine) = packed(source, poles);
    let sheets = print(&netlist, &machine, Scope::whole(&machine), paper);
    assert_eq!(assert_nets(&sheets, &netlist, &machine), pins_of(&machine).into_keys().collect());
    assert_references(&sheets);
    let drawn: BTreeSet<_> = figures(&sheets).map(|it| it.2.name.clone()).collect();
    assert!(machine.parts.iter().all(|part| drawn.contains(&part.designator())));
    sheets
}

/// Some have long names, or wide letters.
fn random_sources(count: u64) -> impl Iterator<Item = String> {
    let names = [
        "größe",
        "继电器的名字也可以很长很长",
        "a_wire_with_a_name_that_goes_on_and_on_and_on_and_on_and_on_and_on",
    ];
    let sources = seeded(u64::MAX).map(|mut random| random_machine(&mut random));
    let sources = sources.filter(|it| Machine::new(&compile(it), &Default::default()).is_ok());
    (0..count as usize).zip(sources).map(move |(index, it)| {
        it.replace("größe", names[index / 2 % 3])
            .replace("pilot", &format!("{}2", names[index % 3]))
    })
}

#[test]
fn random_machines_are_traced_back_pin_by_pin() {
    for (index, source) in random_sources(9).enumerate() {
        let paper = [Paper::A4, Paper::Letter][index % 2];
        assert_is_drawn_whole(&source, ["2", "1,4", "40"][index % 3], paper);
    }
}

#[test]
fn every_kind_of_part_is_drawn() {
    let sheets = assert_is_drawn_whole(EVERY_PART, "2", Paper::A4);
    let letters = figures(&sheets).filter(|it| it.2.class != "label");
    let letters = letters.filter_map(|it| it.2.name.chars().rfind(char::is_ascii_uppercase));
    assert_eq!(letters.sorted().dedup().collect::<String>(), "DGHKSUX");
}

#[test]
fn a_rung_to_ground_needs_no_labels() {
    let source = "chip Main(#[button] in SW1, #[button] in SW2) {
        relay K7, K8; lamp D3; wire top, low;
        power -[SW1 | K7]- -~- top -(K7)- ground; top -[SW2]- ground;
        power -(K8)- low -[K7]- ground;
        power -~- -(D3)- -[K8]- ground;
    }";
    let sheets = assert_is_drawn_whole(source, "2", Paper::A4);
    let names = figures(&sheets).map(|it| &it.2.name).sorted().dedup().join(" ");
    assert_eq!(names, "0V D1 D2 D3 G1 K7 K8 R1 R2 SW1 SW2 power");
}

#[test]
fn wide_and_tall_rungs_stay_on_the_sheet() {
    let source =
        "chip Main(in a[60], in k, #[switch] in s, #[switch] in idle, out y[3], out z[40]) {
        wire chain[61];
        power -- chain[0]; chain[60] -- y[0];
        for i in 0..60 { chain[i] -[a[i]]- chain[i + 1]; power -[a[i]]- y[1]; }
        for i in 0..40 { a[i] -[k & s]- z[i] else y[2]; }
    }";

    for poles in ["1", "1000000"] {
        assert_is_drawn_whole(source, poles, Paper::Letter);
    }
}

#[test]
fn bridges_and_changeover_trees_need_no_labels() {
    let bridge = "power -[a[0]]- n[0]; power -[a[1]]- n[1]; n[0] -[a[2]]- n[1];
        n[0] -[a[3]]- y[0]; n[1] -[a[4]]- y[0];";
    let tree = "power -[a[0]]- n[0] else n[1]; n[0] -[a[1]]- y[0] else y[1]; n[1] -[a[1]]- y[2] else y[3];";
    let written_backwards = "power -[a[0]]- n[0]; n[0] -[a[1]]- y[0]; y[0] -[a[2]]- n[0];";
    for body in [bridge, tree, written_backwards, "power -[a[0] ^ a[1] ]- y[0];"] {
        let source = format!("chip Main(in a[5], out y[4]) {{ wire n[2]; {body} }}");
        let sheets = assert_is_drawn_whole(&source, "2", Paper::A4);
        let labels = figures(&sheets)
            .filter(|it| it.2.class == "label" && it.2.name.starts_with(['n', 'y', '#']));
        assert_eq!(labels.count(), 0, "{body}");
    }
}

#[test]
fn cards_add_up_to_the_whole_and_an_instance_says_what_leaves_it() {
    for source in random_sources(3) {
        let (netlist, machine) = packed(&source, "2");
        let pins = |scope| {
            let sheets = print(&netlist, &machine, scope, Paper::A4);
            assert_references(&sheets);
            assert_nets(&sheets, &netlist, &machine)
        };
        let names = (0..machine.cards.len()).map(Machine::card_name);
        let cards = names.flat_map(|name| pins(Scope::card(&machine, &name).unwrap()));
        assert!(cards.sorted().eq(pins_of(&machine).into_keys()));

        let drawn = pins(Scope::instance(&netlist, &machine, "right").unwrap());
        for (part, _) in machine.relays() {
            for (pole, common) in part.poles().iter().zip((11..).step_by(10)) {
                let owners = pole.throws().filter_map(|it| it.0.contact);
                let mut owners = owners.map(|it| netlist.top().owner_of_contact(it).0.path());
                let card = Machine::card_designator(part.card).unwrap_or_default();
                let is_drawn = drawn.contains(&(card, part.designator(), common.to_string()));
                assert_eq!(is_drawn, owners.any(|it| it.starts_with("right")));
            }
        }
    }
}

#[test]
fn a_lit_ladder_has_the_coils_of_timed_and_latching_relays() {
    let netlist = compile(
        "chip Main(in up, in down, out y) {
            relay slow(operate: 3), kept(set: slow, reset: down);
            power -[up]- slow;
            power -[slow & kept]- y;
        }",
    );
    let mut engine = EngineKind::Reference.start(netlist.circuit(), &[]);
    let lighting = Lighting::step(netlist.circuit(), engine.as_mut());
    let picture = svg(&Ladder::new(&netlist.clone().into()).unwrap().picture(&lighting));
    let count = |name| picture.matches(&format!(">{name}<")).count();
    // `slow` is over its coil and its contact, and is the wire of the set coil.
    assert_eq!(["kept (set)", "kept (reset)", "kept", "slow"].map(count), [1, 1, 1, 3]);
    assert!(!picture.contains("armature"));
}

#[test]
fn a_lit_ladder_has_each_placed_coil_once_within_its_rung() {
    let netlist = compile(
        "chip Main(in a, in b) {
            relay slow(operate: 3), kept(set: up, reset: b); lamp h; wire top, up;
            power -[a]- -~- top -(slow)- ground; top -[b]- ground;
            power -(up)- -[slow]- ground; power -(h)- -[kept]- ground;
        }",
    );
    let mut engine = EngineKind::Reference.start(netlist.circuit(), &[]);
    let lighting = Lighting::step(netlist.circuit(), engine.as_mut());
    let picture = svg(&Ladder::new(&netlist.clone().into()).unwrap().picture(&lighting));
    let count = |name| picture.matches(&format!(">{name}<")).count();
    assert_eq!(["slow", "kept (set)", "h", "up", "top", "ground"].map(count), [2, 1, 1, 0, 2, 0]);
}
