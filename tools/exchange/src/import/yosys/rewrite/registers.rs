//! Keeps each register whole, and apart from all others.
//!
//! While the input [`SCAN`] is 1, the bits of a register, or of a memory, shift round in a twisted
//! ring. So no bit is constant or equal to another, and if one is needed, all are. The script ties
//! the input to 0 once it is done with the flip-flops, and the ring then costs nothing.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::super::json::{Bit, Cell, Direction, Module, Port};
use super::{Bits, Editor};
use crate::names::split_word;

pub const SCAN: &str = "relayc$scan";
/// Marks a wire that is not a register, even if optimisation should join it to one.
pub const COMPUTED: &str = "relayc_computed";

/// Gives a latch that never opens to each bit of a register that only has an initial value.
pub fn store_unassigned_bits(editor: &mut Editor) {
    let scan = editor.signals(1);
    let port = Port { direction: Direction::Input, bits: scan.clone() };
    editor.module.ports.insert(SCAN.to_owned(), port);

    let stored = stored(editor.module);
    let mut driven = driven(editor.module);
    let registers = registers(editor.module).into_values();
    for bit in registers.filter(|bits| bits.iter().any(|it| stored.contains(it))).flatten() {
        if matches!(bit, Bit::Signal(_)) && driven.insert(bit) {
            let ports = [("EN", &scan[..]), ("D", &[Bit::Zero]), ("Q", &[bit])];
            editor.add("$dlatch", &[("WIDTH", 1), ("EN_POLARITY", 1)], &ports);
        }
    }
}

pub fn protect(editor: &mut Editor) {
    open_on_reset(editor);
    let stored = stored(editor.module);
    mark_computed_wires(editor.module, &stored);
    define_initial_values(editor);

    // The widest name of a bit is its register's, and the others are parts of that.
    let mut previous = FxHashMap::default();
    let registers = registers(editor.module).into_values();
    for bits in registers.sorted_by_key(|bits| std::cmp::Reverse(bits.len())) {
        let is_free = |bit: &Bit| stored.contains(bit) && !previous.contains_key(bit);
        let ring = bits.into_iter().filter(is_free).unique().collect_vec();
        if let Some(&last) = ring.last() {
            let twist = editor.test("$eq", &[last], &[Bit::Zero]);
            previous.extend(ring.iter().copied().zip([twist].into_iter().chain(ring.clone())));
        }
    }
    let scan = editor.module.ports[SCAN].bits[0];
    for (name, mut cell) in editor.take(|cell| is_storage(cell) && !cell.port("D").is_empty()) {
        let bits = cell.port("Q").iter().zip(cell.port("D"));
        let shifted = bits.map(|(bit, data)| *previous.get(bit).unwrap_or(data)).collect_vec();
        let data = editor.choice(scan, &shifted, cell.port("D"));
        cell.connections.insert("D".to_owned(), data);
        editor.put(name, cell);
    }
}

/// Newer versions of Yosys make a latch's constant bit one that is reset and never opens, which
/// the ring could not pass through.
fn open_on_reset(editor: &mut Editor) {
    let never_opens = |cell: &Cell| {
        cell.kind == "$adlatch"
            && cell.port("EN") == [Bit::of(!cell.parameters.is_set("EN_POLARITY"))]
    };
    for (_, cell) in editor.take(never_opens) {
        let value = cell.parameters.bits("ARST_VALUE").into_iter().map(Bit::of).collect_vec();
        let level = cell.parameters.is_set("ARST_POLARITY").into();
        let ports = [("EN", cell.port("ARST")), ("D", &value), ("Q", cell.port("Q"))];
        editor.add("$dlatch", &[("WIDTH", value.len()), ("EN_POLARITY", level)], &ports);
    }
}

pub fn is_storage(cell: &Cell) -> bool {
    cell.kind.starts_with('$') && !cell.port("Q").is_empty()
}

fn stored(module: &Module) -> FxHashSet<Bit> {
    module.cells.values().filter(|it| is_storage(it)).flat_map(|it| it.port("Q")).copied().collect()
}

/// The bits under each of the user's names, with all words of a memory under one.
fn registers(module: &Module) -> IndexMap<String, Bits> {
    let mut registers = IndexMap::<_, Bits>::new();
    for (name, named) in module.netnames.iter().filter(|(name, _)| !name.contains('$')) {
        registers.entry(split_word(name).0.to_owned()).or_default().extend(&named.bits);
    }
    registers
}

/// A wire that merely repeats registers keeps its name. A memory keeps all its words, or none.
fn mark_computed_wires(module: &mut Module, stored: &FxHashSet<Bit>) {
    let mut copies = FxHashMap::<Bit, Bits>::default();
    for cell in module.cells.values().filter(|cell| cell.kind == "$_BUF_") {
        for (&from, &to) in cell.port("A").iter().zip(cell.port("Y")) {
            copies.entry(from).or_default().push(to);
        }
    }
    let mut waiting = stored.iter().copied().chain([Bit::Zero, Bit::One]).collect_vec();
    let mut plain = FxHashSet::default();
    while let Some(bit) = waiting.pop() {
        plain.insert(bit);
        waiting.extend(copies.remove(&bit).unwrap_or_default());
    }
    let mut computed = registers(module);
    computed.retain(|_, bits| !bits.iter().all(|bit| plain.contains(bit)));
    for (name, named) in &mut module.netnames {
        if computed.contains_key(split_word(name).0) {
            named.attributes.set(COMPUTED, 1);
        }
    }
}

/// Yosys would give storage without one whichever initial value suits it.
fn define_initial_values(editor: &mut Editor) {
    let stored = stored(editor.module);
    let high = initially_high(editor.module);
    editor.module.netnames.values_mut().for_each(|named| named.attributes.remove("init"));
    // A register that is never assigned is the constant that it starts as.
    let driven = driven(editor.module);
    let constants =
        high.iter().filter(|bit| matches!(bit, Bit::Signal(_)) && !driven.contains(bit));
    for &bit in constants.sorted_unstable() {
        editor.assign(&[bit], &[Bit::One]);
    }
    let bits = stored.into_iter().sorted_unstable().collect_vec();
    let initial = bits.iter().map(|bit| high.contains(bit)).collect_vec();
    if !bits.is_empty() {
        let name = editor.fresh_name();
        editor.name(name, bits).attributes.set_bits("init", &initial);
    }
}

pub fn initially_high(module: &Module) -> FxHashSet<Bit> {
    let names = module.netnames.values();
    let initial = names.flat_map(|named| named.bits.iter().zip(named.attributes.bits("init")));
    initial.filter(|&(_, high)| high).map(|(&bit, _)| bit).collect()
}

fn driven(module: &Module) -> FxHashSet<Bit> {
    let outputs = module.cells.values().flat_map(Cell::outputs).flat_map(|(_, bits)| bits);
    let inputs = module.ports.values().filter(|port| port.direction != Direction::Output);
    outputs.chain(inputs.flat_map(|port| &port.bits)).copied().collect()
}
