//! Digits as seven lamps each.

use relayc_runtime::{Bus, SignalKind, TooLarge};

use super::Assembly;
use super::labels::Label;
use crate::board::words::{is_number, name_and_indices};
use crate::board::{Digit, QUOTE_PROSE, WordKind, scan};
use crate::error;

/// The bars of each digit, joined to the wires at its pins.
pub(super) fn wire(assembly: &mut Assembly) -> Result<Vec<Bus>, TooLarge> {
    let board = assembly.board;
    let wired = board.digits().map(|digit| {
        let bars = assembly.builder.wires(Digit::PINS.len() as u64)?;
        for (word, pins) in &digit.outline.ports {
            let text = board.text(word.place);
            let Some(bar) = Digit::PINS.iter().position(|&pin| pin == text) else {
                assembly.report(
                    error!("digit_pin", "a digit has no pin `{text}`")
                        .label(word.place, "the `8` makes this outline a digit")
                        .help(format!(
                            "its pins are `a` to `g`, and `8<{text}>` shows a bus; {QUOTE_PROSE}"
                        )),
                );
                continue;
            };
            for &pin in pins {
                assembly.builder.join(bars.at(bar as u32), assembly.wire(pin));
            }
        }
        Ok(bars)
    });
    wired.collect()
}

/// The bars of `8<tens>` are the labels `tens[0]` to `tens[6]`.
pub(super) fn labels<'a>(
    assembly: &mut Assembly,
    digit: Digit<'a>,
    bars: &Bus,
) -> Vec<(&'a str, Label)> {
    let (Some(bus), place) = (digit.bus(), digit.name.place) else { return Vec::new() };
    let word = bus.chars().next().and_then(|first| scan::word_starting(bus, first));
    if word != Some((WordKind::Label, bus.len())) || is_number(bus) {
        assembly.report(
            error!("digit_bus", "this digit names no bus")
                .label(place, "a label's name belongs between `<` and `>`")
                .help("write `8<tens>` to show the labels `tens[0]` to `tens[6]`"),
        );
        return Vec::new();
    }
    let (name, outer) = name_and_indices(bus);
    let label = |(bar, wire)| (name, Label { indices: [&outer[..], &[bar]].concat(), wire, place });
    (0..).zip(bars.iter()).map(label).collect()
}

pub(super) fn name_lamps(assembly: &mut Assembly, bars: &[Bus]) {
    for (digit, bars) in assembly.board.digits().zip(bars) {
        let at = digit.name.position;
        assembly.name_by_position("digit", SignalKind::Lamp, at, &[bars.width()], bars.clone());
    }
}
