//! Outlines as instances of chips.

use std::sync::Arc;

use relayc_runtime::{Chip, Name, Place, SignalKind, TooLarge, Wire};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Assembly;
use super::labels::bit_at;
use crate::board::words::name_and_indices;
use crate::board::{Outline, Position, QUOTE_PROSE, Word};
use crate::{Fault, error, listed, path, plural, syntax};

/// Adds an instance for each outline, and gives their indices among the chip's children.
pub(super) fn place(assembly: &mut Assembly) -> Result<Vec<Option<usize>>, TooLarge> {
    let outlines = &assembly.board.outlines;
    let chips: Vec<_> = outlines.iter().map(|outline| named_chip(assembly, outline)).collect();
    // For each name: how many outlines bear it, and the last number given to one.
    let mut counts = FxHashMap::<Name, (u32, u32)>::default();
    chips.iter().flatten().for_each(|(name, ..)| counts.entry(*name).or_default().0 += 1);

    let children = outlines.iter().zip(chips).map(|(outline, chip)| {
        let Some((written, place, chip)) = chip else { return Ok(None) };
        let (count, number) = counts.get_mut(&written).expect("it was counted");
        // As in the language, an instance goes by its chip's name, with a number if need be.
        let mut name = (*count == 1).then_some(written);
        let offset = loop {
            let name = name.take().unwrap_or_else(|| {
                *number += 1;
                Name::from(&format!("{written}_{number}"))
            });
            if let Ok(offset) = assembly.builder.instance(name, &[], &chip, place)? {
                break offset;
            }
        };
        connect(assembly, outline, (&chip, place), offset);
        Ok(Some(assembly.builder.chip().children.len() - 1))
    });
    children.collect()
}

fn named_chip(assembly: &mut Assembly, outline: &Outline) -> Option<(Name, Place, Arc<Chip>)> {
    let Assembly { scope, chips, board, .. } = assembly;
    if board.digit(outline).is_some() {
        return None;
    }
    let Some(word) = outline.name else {
        let Position { row, column } = outline.bounds.first;
        let top = (column..).map(|column| Position { row, column });
        let wall = top.into_iter().find(|&at| board.grid.glyph(at).is_outline())?;
        scope.session.diagnostics.report(
            error!("unnamed_chip", "this outline holds no chip's name")
                .label(board.place(wall), "a closed outline of `=` and `:` is a chip")
                .help("write the name inside, and bring it in with a `use` line"),
        );
        return None;
    };
    let name =
        syntax::parse_chip_name_at(&board.text, word.place, &mut scope.session.diagnostics).ok()?;
    Some((name.name.name, word.place, chips.named_alone(scope, &name).ok()?))
}

fn connect(assembly: &mut Assembly, outline: &Outline, (chip, place): (&Chip, Place), offset: u32) {
    let board = assembly.board;
    let (mut connected, mut are_all_known) = (FxHashSet::default(), true);
    for (word, pins) in &outline.ports {
        match port_wire(chip, word, board.text(word.place)) {
            Ok(wire) => {
                for &pin in pins.iter().filter(|&&pin| !board.grid.cell(pin).joins.is_empty()) {
                    assembly.builder.join(wire.shifted(offset), assembly.wire(pin));
                    connected.insert(wire);
                }
            }
            Err(fault) => {
                assembly.report(fault);
                are_all_known = false;
            }
        }
    }
    let inputs = chip.ports().filter(|(_, port)| are_all_known && port.kind == SignalKind::In);
    let open = inputs.flat_map(|(name, port)| {
        let bits = (0..).zip(port.wires.iter()).filter(|(_, wire)| !connected.contains(wire));
        bits.map(move |(bit, _)| port.numbered_bit_name(&name, bit))
    });
    let mut open = open.peekable();
    if open.peek().is_some() {
        assembly.report(
            error!("open_input", "no wire reaches {} of `{}`", listed(open), chip.name)
                .label(place, "every `in` port needs a wire")
                .help("write its name against the outline, and draw a wire up to it from outside"),
        );
    }
}

/// The wire of `chip` that a word inside its outline names.
fn port_wire(chip: &Chip, word: &Word, text: &str) -> Result<Wire, Fault> {
    let (name, indices) = name_and_indices(text);
    let port = path::port(chip, name.into(), word.place).map_err(|error| {
        let place = Place { end: word.place.start + name.len() as u32, ..word.place };
        error.help(QUOTE_PROSE).suggest(place, name, chip.ports().map(|(name, _)| name))
    })?;
    let width = port.wires.width();
    let bit = bit_at(&indices, &port.shape).or((indices.is_empty() && width == 1).then_some(0));
    bit.map(|bit| port.wires.at(bit)).ok_or_else(|| {
        error!("port_bit", "port `{name}` of `{}` has {}", chip.name, plural(width, "bit"))
            .label(word.place, "a wire on a board is one bit, and this does not name one")
            .help(format!(
                "its bits are {}",
                listed((0..width).map(|it| port.numbered_bit_name(name, it)))
            ))
    })
}
