//! What each kind of element is, and where its pins are.

use std::ops::Range;

use super::chip::Chip;
use super::xml::{Element, Point};
use crate::Fault;

const GRID: i64 = 20;

pub enum Role {
    Input,
    Output,
    /// With two pins, one of them must be grounded.
    Lamp,
    /// Its 1 bits are the supply, and its 0 bits are ground.
    Constant(i64),
    /// The coil's two pins come first, unless it is worked by hand. Each pole has two or three.
    Switch {
        has_coil: bool,
        is_changeover: bool,
        normally_closed: bool,
    },
    /// From the first pin to the second.
    Diode,
    /// The bits of the whole that each pin carries.
    Splitter(Vec<Range<usize>>),
    Tunnel,
    /// Its pins are the chip's inputs and then its outputs.
    SubCircuit,
    /// It has no effect on which wires are powered.
    Passive,
}

#[derive(Clone, Copy)]
pub struct Pin {
    pub at: Point,
    /// `None` if it takes that of its wire.
    pub width: Option<usize>,
}

pub fn classify(element: &Element, inner: Option<&Chip>) -> Result<(Role, Vec<Pin>), Fault> {
    let settings = &element.settings;
    let bits = Some(element.number("Bits", 1, 1..=64)? as usize);
    let only = |role, width| (role, vec![((0, 0), width)]);
    let pair = |role, first, second| (role, vec![((0, first), Some(1)), ((0, second), Some(1))]);
    let (role, pins) = match (element.kind.as_str(), inner) {
        (_, Some(chip)) => (Role::SubCircuit, chip_pins(element, chip)?),
        ("In" | "Clock" | "Button" | "DipSwitch", _) if !settings.flag("activeLow") => {
            only(Role::Input, bits)
        }
        ("Out", _) => only(Role::Output, bits),
        ("LED" | "Probe", _) => only(Role::Lamp, None),
        ("LightBulb", _) => pair(Role::Lamp, 0, 2),
        ("PolarityAwareLED", _) => pair(Role::Lamp, 0, 4),
        ("VDD", _) => only(Role::Constant(-1), bits),
        ("Ground", _) => only(Role::Constant(0), bits),
        ("Const", _) => {
            only(Role::Constant(element.number("Value", 1, i64::MIN..=i64::MAX)?), bits)
        }
        ("Relay" | "RelayDT" | "Switch" | "SwitchDT", _) => switch(element, bits)?,
        ("Diode" | "DiodeForward", _) if settings.flag("Blown") => (Role::Passive, Vec::new()),
        ("Diode", _) => pair(Role::Diode, -1, 0),
        ("DiodeForward", _) => pair(Role::Diode, 0, 1),
        ("Splitter", _) => splitter(element)?,
        ("Tunnel", _) => only(Role::Tunnel, None),
        ("PullDown" | "NotConnected" | "Text" | "Rectangle" | "Testcase", _) => {
            (Role::Passive, Vec::new())
        }
        ("PullUp" | "DiodeBackward" | "Button", _) => {
            return Err(element.refuse(
                "it relies on a pull-up, and here a wire is either fed from the supply or unpowered",
                "switch the supply in place of ground, and use a pull-down",
            ));
        }
        _ => {
            return Err(element.refuse(
                "it is not a part of a relay circuit",
                "build it from relays, or export the circuit as Verilog and import that",
            ));
        }
    };
    let quarters = element.number("rotation", 0, 0..=3)?;
    let pins = pins.into_iter().map(|((x, y), width)| {
        let mirrored = (x, if settings.flag("mirror") { -y } else { y });
        let (x, y) = (0..quarters).fold(mirrored, |(x, y), _| (y, -x));
        Pin { at: (element.at.0 + GRID * x, element.at.1 + GRID * y), width }
    });
    Ok((role, pins.collect()))
}

/// In steps of the grid, before the element is turned.
type Pins = Vec<(Point, Option<usize>)>;

fn switch(element: &Element, bits: Option<usize>) -> Result<(Role, Pins), Fault> {
    let (has_coil, is_changeover) =
        (element.kind.starts_with("Relay"), element.kind.ends_with("DT"));
    let settings = &element.settings;
    let normally_closed = match has_coil {
        true => settings.flag("relayNormallyClosed") && !is_changeover,
        false => settings.flag("Closed") && !settings.flag("switchActsAsInput"),
    };
    let mut pins = if has_coil { vec![((0, -2), Some(1)), ((2, -2), Some(1))] } else { Vec::new() };
    for pole in 0..element.number("poles", 1, 1..=64)? {
        let ends = [(0, 2 * pole), (2, 2 * pole), (2, 2 * pole + 1)];
        pins.extend(ends.into_iter().take(2 + usize::from(is_changeover)).map(|at| (at, bits)));
    }
    Ok((Role::Switch { has_coil, is_changeover, normally_closed }, pins))
}

fn splitter(element: &Element) -> Result<(Role, Pins), Fault> {
    let spreading = element.number("splitterSpreading", 1, 1..=1_000)?;
    let (mut ranges, mut pins) = (Vec::new(), Vec::new());
    for (x, key, default) in [(0, "Input Splitting", "4,4"), (1, "Output Splitting", "8")] {
        let side = bit_ranges(element.settings.text(key).unwrap_or(default)).ok_or_else(|| {
            element.refuse(
                &format!("its `{key}` cannot be read"),
                "write it as `4,4`, `1*8` or `0-3,4-7`",
            )
        })?;
        pins.extend((0..).zip(&side).map(|(row, bits)| ((x, row * spreading), Some(bits.len()))));
        ranges.extend(side);
    }
    Ok((Role::Splitter(ranges), pins))
}

/// Each item is a width, a width times a count, or the first and last bit.
fn bit_ranges(text: &str) -> Option<Vec<Range<usize>>> {
    let number = |text: &str| text.trim().parse::<usize>().ok().filter(|&number| number <= 64);
    let (mut ranges, mut next) = (Vec::new(), 0);
    for item in text.split(',').filter(|item| !item.trim().is_empty()) {
        let (start, width, count) = match (item.split_once('-'), item.split_once('*')) {
            (Some((a, b)), _) => {
                (number(a)?.min(number(b)?), number(a)?.abs_diff(number(b)?) + 1, 1)
            }
            (_, Some((width, count))) => (next, number(width)?, number(count)?),
            _ => (next, number(item)?, 1),
        };
        ranges.extend((0..count).map(|index| start + index * width..start + (index + 1) * width));
        next += width * count;
    }
    (next <= 64).then_some(ranges)
}

/// A single output stands at the middle, and an even number of inputs leave a gap opposite it.
fn chip_pins(element: &Element, chip: &Chip) -> Result<Pins, Fault> {
    let mut shapes =
        [&element.settings, &chip.settings].into_iter().filter_map(|it| it.text("shapeType"));
    if shapes.find(|&shape| shape != "DEFAULT").is_some_and(|shape| shape != "SIMPLE") {
        return Err(
            element.refuse("its pins cannot be found in that shape", "give it the default shape")
        );
    }
    let width =
        chip.settings.text("Width").and_then(|it| it.parse::<i16>().ok()).map_or(3, i64::from);
    let (inputs, is_centred) = (chip.inputs.len() as i64, chip.outputs.len() == 1);
    let gap = |row| i64::from(is_centred && inputs % 2 == 0 && row >= inputs / 2);
    let left = (0..).zip(&chip.inputs).map(|(row, port)| ((0, row + gap(row)), Some(port.width)));
    let first = if is_centred { inputs / 2 } else { 0 };
    Ok(left
        .chain((first..).zip(&chip.outputs).map(|(row, port)| ((width, row), Some(port.width))))
        .collect())
}
