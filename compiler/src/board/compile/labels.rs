//! Labels as ports, buses and clocks.

use indexmap::IndexMap;
use itertools::Itertools;
use relayc_runtime::{Bus, Name, Pattern, Place, Signal, SignalKind, TooLarge, Wire};
use relayc_syntax::ast::Ident;
use relayc_syntax::vocabulary::POWER;

use super::{Assembly, digits};
use crate::board::WordKind;
use crate::board::words::{is_number, name_and_indices};
use crate::elaborate::clock_pattern;
use crate::modules::declared_twice;
use crate::{Diagnostic, Fault, error, listed, syntax, warning};

/// A bus with gaps takes memory for bits that are not drawn, so a slip must not make it huge.
const WIDEST_BUS: u64 = 1 << 20;

pub(super) struct Label {
    pub indices: Vec<u32>,
    pub wire: Wire,
    pub place: Place,
}

/// Declares the ports in reading order, and the clocks. `bars` are those of each digit.
pub(super) fn declare(assembly: &mut Assembly, bars: &[Bus]) -> Result<(), TooLarge> {
    let board = assembly.board;
    let mut by_name = IndexMap::<&str, Vec<Label>>::new();
    for word in board.words.iter().filter(|word| word.kind == WordKind::Label) {
        let (name, indices) = name_and_indices(board.text(word.place));
        let label = Label { indices, wire: assembly.wire(word.position), place: word.place };
        by_name.entry(name).or_default().push(label);
    }
    for (digit, bars) in board.digits().zip(bars) {
        for (name, label) in digits::labels(assembly, digit, bars) {
            by_name.entry(name).or_default().push(label);
        }
    }
    by_name.sort_by_cached_key(|_, labels| labels.iter().map(|label| label.place.start).min());
    let mut single_wires = IndexMap::from([(POWER, Wire::POWER)]);
    for (name, pattern) in clocks(assembly) {
        let wire = assembly.builder.wire()?;
        if single_wires.insert(name.name.as_str(), wire).is_some() {
            let first = assembly.builder.chip().families.get(&name.name);
            assembly
                .report(declared_twice(name, first.map_or(name.place, |it| it.members[0].place)));
            continue;
        }
        if !by_name.contains_key(name.name.as_str()) {
            assembly.report(unused_clock(name));
        }
        assembly.builder.clock(wire, pattern, name.place);
        let signal = Signal {
            kind: SignalKind::Clock,
            shape: [].into_iter().collect(),
            wires: wire.into(),
            cable: None,
        };
        declare_signal(assembly, name.name, signal, name.place);
    }
    for (name, labels) in by_name.into_iter().filter(|(name, _)| !is_number(name)) {
        match single_wires.get(name) {
            Some(&wire) => join_to_single_wire(assembly, name, wire, &labels),
            None => declare_port(assembly, name, &labels)?,
        }
    }
    Ok(())
}

fn clocks(assembly: &mut Assembly) -> Vec<(Ident, Pattern)> {
    let Assembly { scope, board, .. } = assembly;
    let lines = board.statements().filter(|line| board.text(line.place).starts_with("clock"));
    let clocks = lines.filter_map(|line| {
        let clock =
            syntax::parse_clock_at(&board.text, line.place, &mut scope.session.diagnostics).ok()?;
        let pattern = clock_pattern(scope, &clock);
        Some((clock.name, scope.session.reported(pattern).ok()?))
    });
    clocks.collect()
}

fn join_to_single_wire(assembly: &mut Assembly, name: &str, wire: Wire, labels: &[Label]) {
    for label in labels {
        assembly.builder.join(wire, label.wire);
        if !label.indices.is_empty() {
            let what = if wire == Wire::POWER { "the supply" } else { "a clock" };
            assembly.report(
                error!("mixed_label", "`{name}` is {what}, and not a bus")
                    .label(label.place, "this has an index")
                    .help("leave the index out, or give the bus another name"),
            );
        }
    }
}

fn declare_port(assembly: &mut Assembly, name: &str, labels: &[Label]) -> Result<(), TooLarge> {
    let shape = match shape(name, labels) {
        Ok(shape) => shape,
        Err(fault) => {
            assembly.report(fault);
            return Ok(());
        }
    };
    let wires: Bus = assembly.builder.wires(shape.iter().product::<u32>().into())?;
    let bits = labels.iter().map(|label| {
        let bit = bit_at(&label.indices, &shape).expect("the shape holds every label");
        assembly.builder.join(wires.at(bit), label.wire);
        bit
    });
    let bits: Vec<u32> = bits.sorted_unstable().dedup().collect();
    let port = Signal { kind: SignalKind::Inout, shape: shape.into(), wires, cable: None };
    if bits.len() < port.wires.width() as usize {
        let missing = (0..port.wires.width()).filter(|bit| bits.binary_search(bit).is_err());
        let missing = listed(missing.map(|bit| port.bit_name(name, bit)));
        let highest = labels.iter().max_by_key(|label| &label.indices).unwrap_or(&labels[0]);
        assembly.report(
            warning!("missing_index", "the bus `{name}` lacks {missing}")
                .label(highest.place, "it runs from 0 up to this")
                .help("number its labels from 0 without gaps; a missing bit joins nothing"),
        );
    }
    declare_signal(assembly, name.into(), port, labels[0].place);
    Ok(())
}

fn declare_signal(assembly: &mut Assembly, name: Name, signal: Signal, place: Place) {
    let declared = assembly.builder.name(name, &[], signal, place);
    declared.expect("clocks and labels come first, and each name once");
}

/// The smallest array that holds every label of one name.
fn shape(name: &str, labels: &[Label]) -> Result<Vec<u32>, Fault> {
    let mut shape = vec![1; labels[0].indices.len()];
    for label in labels {
        if label.indices.len() != shape.len() {
            let message = format!("the labels `{name}` differ in their number of indices");
            return Err(Diagnostic::error("mixed_label", message)
                .label(label.place, format!("this has {}", label.indices.len()))
                .label(labels[0].place, format!("this has {}", shape.len()))
                .help("a name is one wire or one bus: index them all alike, or rename one"));
        }
        for (length, index) in shape.iter_mut().zip(&label.indices) {
            *length = index.saturating_add(1).max(*length);
        }
        if shape.iter().fold(1, |bits: u64, &it| bits.saturating_mul(it.into())) > WIDEST_BUS {
            return Err(error!("bus_limit", "a bus on a board may have at most {WIDEST_BUS} bits")
                .label(label.place, "this index takes it past the limit")
                .help("number its labels from 0"));
        }
    }
    Ok(shape)
}

/// Which bit of an array has these indices, if any has.
pub(super) fn bit_at(indices: &[u32], shape: &[u32]) -> Option<u32> {
    let mut steps = indices.iter().zip(shape);
    let bit =
        steps.try_fold(0, |bit, (index, length)| (index < length).then(|| bit * length + index));
    bit.filter(|_| indices.len() == shape.len())
}

fn unused_clock(Ident { name, place }: Ident) -> Fault {
    warning!("unused", "the clock `{name}` feeds nothing")
        .label(place, "no label has this name")
        .help(format!("write `{name}` at the end of a wire"))
}
