//! Cells that would not give Verilog's result if each constant `x` and `z` were simply made 0.

use relayc_compiler::error;
use rustc_hash::FxHashSet;

use super::super::json::{Bit, Cell, Direction, Module};
use super::cones::Cones;
use super::{Editor, Refusal};

pub fn define(editor: &mut Editor) {
    // A part-select past the end.
    for cell in editor.module.cells.values_mut().filter(|cell| cell.kind == "$shiftx") {
        "$shift".clone_into(&mut cell.kind);
    }
    divide_by_zero(editor);
    compare_with_undefined(editor);
    drop_idle_writes(editor);
}

/// An input is never `x`, but whether anything else is cannot be told.
pub fn refuse_tests_for_x(module: &Module) -> Option<Refusal<'_>> {
    let inputs = module.ports.values().filter(|port| port.direction == Direction::Input);
    let (inputs, cones) =
        (inputs.flat_map(|it| &it.bits).collect::<FxHashSet<_>>(), Cones::of(module));
    let is_known = |bit| matches!(bit, Bit::Zero | Bit::One | Bit::Z) || inputs.contains(&bit);
    let mut tests = module.cells.values().filter(|it| matches!(it.kind.as_str(), "$eqx" | "$nex"));
    let test = tests.find(|cell| {
        let pairs = cell.port("A").iter().zip(cell.port("B"));
        let mut pairs = pairs.flat_map(|(&a, &b)| [(a, b), (b, a)]);
        pairs.any(|(a, b)| cones.origin(a) == Bit::X && !is_known(cones.origin(b)))
    })?;
    let fault = error!("test_for_x", "a value is compared with `x`")
        .note("relays cannot tell `x` from 0: both are unpowered")
        .help("keep a bit that tells whether it is valid, or put the test under `ifndef SYNTHESIS");
    Some((fault, &test.attributes))
}

fn divide_by_zero(editor: &mut Editor) {
    let divides =
        |it: &Cell| matches!(it.kind.as_str(), "$div" | "$mod" | "$divfloor" | "$modfloor");
    for (name, mut cell) in editor.take(divides) {
        let raw = editor.signals(cell.port("Y").len());
        let is_defined = editor.any(cell.port("B"));
        let result = editor.choice(is_defined, &raw, &vec![Bit::Zero; raw.len()]);
        editor.assign(cell.port("Y"), &result);
        cell.connections.insert("Y".to_owned(), raw);
        editor.put(name, cell);
    }
}

/// No signal equals `x` or `z`, not even one that is 0.
fn compare_with_undefined(editor: &mut Editor) {
    let never_equal = |cell: &Cell| {
        let mut operands = cell.port("A").iter().chain(cell.port("B"));
        matches!(cell.kind.as_str(), "$eq" | "$eqx" | "$nex")
            && operands.any(|it| it.is_undefined())
    };
    for (_, cell) in editor.take(never_equal) {
        let mut result = vec![Bit::Zero; cell.port("Y").len().max(1)];
        result[0] = Bit::of(cell.kind == "$nex");
        editor.assign(cell.port("Y"), &result);
    }
}

/// Yosys gives a write port `x` for its address and data while it does not write. That `x` is
/// never seen, and would cost gates as a 0.
fn drop_idle_writes(editor: &mut Editor) {
    let bits_named = |wanted: fn(&str) -> bool| -> FxHashSet<Bit> {
        let names = editor.module.netnames.iter().filter(|(name, _)| wanted(name));
        names.flat_map(|(_, named)| &named.bits).copied().collect()
    };
    let mut ports =
        bits_named(|it| it.contains("$memwr$") && (it.contains("_ADDR") || it.contains("_DATA")));
    // A choice that has another name as well is the user's own.
    let own = bits_named(|it| !it.contains("$memwr$") && !it.contains("$procmux$"));
    // Each `if` around the write makes a choice of its own.
    while !ports.is_empty() {
        let outer = std::mem::take(&mut ports);
        let only_choice = |cell: &Cell| {
            let is_port =
                cell.port("Y").first().is_some_and(|it| outer.contains(it) && !own.contains(it));
            let choices =
                cell.port("B").chunks(cell.port("Y").len().max(1)).chain([cell.port("A")]);
            let mut defined = choices.filter(|choice| choice.iter().any(|&bit| bit != Bit::X));
            let is_choice = is_port && matches!(cell.kind.as_str(), "$mux" | "$pmux");
            is_choice
                .then(|| defined.next().filter(|_| defined.next().is_none()))?
                .map(<[Bit]>::to_vec)
        };
        for (_, cell) in editor.take(|cell| only_choice(cell).is_some()) {
            let choice = only_choice(&cell).unwrap_or_default();
            editor.assign(cell.port("Y"), &choice);
            ports.extend(choice);
        }
    }
}
