//! What each kind of element is, and where its pins are.

use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;
use relayc_compiler::Fault;

use super::chip::Chip;
use super::long;
use super::shapes::{self, GRID};
use super::xml::{Element, Point, Sheet, trimmed};

pub struct Part {
    pub role: Role,
    pub pins: Vec<Pin>,
}

pub enum Role {
    /// With its default, where `None` is `Z`.
    Input(Option<u64>),
    Output,
    /// With one pin, or between two.
    Lamp,
    /// Its 1 bits are the supply, and its 0 bits are ground.
    Constant(u64),
    PullDown,
    PullUp,
    /// The coil's two pins come first, unless it is worked by hand. Each pole has two or three.
    Switch {
        has_coil: bool,
        is_changeover: bool,
        normally_closed: bool,
    },
    /// From the first pin to the second, as a 1 may pass. A 0 may pass the other way.
    Diode {
        passes_high: bool,
        passes_low: bool,
    },
    Gate(Gate),
    /// The bits of the whole that each pin carries.
    Splitter {
        inputs: Vec<Range<usize>>,
        outputs: Vec<Range<usize>>,
    },
    Tunnel,
    /// Its pins are the chip's inputs and then its outputs.
    SubCircuit(Rc<Chip>),
    /// It has no effect on which wires are powered.
    Passive,
}

/// Its pins are the inputs, then the one that enables it if it has one, and last the output.
pub struct Gate {
    pub operator: &'static str,
    pub inverted_inputs: Vec<bool>,
    pub inverts: bool,
    /// For a driver: whether it is enabled by a 0.
    pub enable: Option<bool>,
}

#[derive(Clone, Copy)]
pub struct Pin {
    pub at: Point,
    /// `None` if it takes that of its wire.
    pub width: Option<usize>,
    /// Whether it can drive its wire, or only reads it.
    pub feeds: bool,
}

/// A pin that only reads, at so many steps of the grid from the element before that is turned.
fn reader((x, y): Point, width: usize) -> Pin {
    Pin { at: (GRID * x, GRID * y), width: Some(width), feeds: false }
}

fn feeder(at: Point, width: usize) -> Pin {
    Pin { feeds: true, ..reader(at, width) }
}

/// `inner` is the element's chip, if it is a sub-circuit.
pub fn classify(
    element: &Element,
    sheet: &Sheet,
    inner: Option<Rc<Chip>>,
    is_top: bool,
) -> Result<Part, Fault> {
    let (kind, settings) = (element.kind.as_str(), &element.settings);
    let has_code = settings.text("generic").is_some_and(|code| !trimmed(code).is_empty());
    if has_code
        && sheet.settings.flag("isGeneric")
        && !["GenericInitCode", "Testcase"].contains(&kind)
    {
        return Err(element.refuse(
            "it has generic code",
            "in Digital, use `Create Concrete Circuit` on this circuit, and save that in its place",
        ));
    }
    let (role, mut pins) = match inner {
        Some(chip) => {
            let places = shapes::pins(element, &chip.sheet)?;
            let pins = chip.inputs.iter().chain(&chip.outputs).zip(places);
            let pins = pins.map(|(it, at)| Pin { at, width: Some(it.width), feeds: it.is_shared });
            (Role::SubCircuit(chip.clone()), pins.collect())
        }
        None => built_in(element, is_top)?,
    };
    let quarters = element.rotation()?;
    for pin in &mut pins {
        let mirrored = (pin.at.0, if settings.flag("mirror") { -pin.at.1 } else { pin.at.1 });
        let (x, y) = (0..quarters).fold(mirrored, |(x, y), _| (y, -x));
        pin.at = (element.at.0 + x, element.at.1 + y);
    }
    Ok(Part { role, pins })
}

fn built_in(element: &Element, is_top: bool) -> Result<(Role, Vec<Pin>), Fault> {
    let (kind, settings) = (element.kind.as_str(), &element.settings);
    let bits = element.number("Bits", 1, 1..=64)? as usize;
    let value =
        |key, default| element.number(key, default, i64::MIN..=i64::MAX).map(|it| it as u64);
    let source = |role, width| (role, vec![feeder((0, 0), width)]);
    let of_any_width = |role| (role, vec![Pin { width: None, ..reader((0, 0), 1) }]);
    let lamp = |length| (Role::Lamp, vec![reader((0, 0), 1), reader((0, length), 1)]);
    let diode = |passes_high, passes_low| Role::Diode { passes_high, passes_low };
    let refuse = |reason, help| Err(element.refuse(reason, help));
    Ok(match kind {
        "In" if settings.text("InDefault") == Some("Z") => source(Role::Input(None), bits),
        "In" => source(Role::Input(Some(value("InDefault", 0)?)), bits),
        "Clock" => source(Role::Input(Some(0)), 1),
        "Button" | "DipSwitch" => {
            let level = settings.flag(if kind == "Button" { "activeLow" } else { "dipDefault" });
            // It is no pin of a sub-circuit, where nobody can reach it.
            let level = level.into();
            source(if is_top { Role::Input(Some(level)) } else { Role::Constant(level) }, 1)
        }
        // The pin of a sub-circuit is plain wire, which the circuit around it may feed.
        "Out" => (Role::Output, vec![Pin { feeds: !is_top, ..reader((0, 0), bits) }]),
        "Probe" if settings.text("probeMode").is_some_and(|mode| mode != "VALUE") => {
            return refuse("it counts edges", "let it show the value");
        }
        "LED" | "Probe" => of_any_width(Role::Lamp),
        "LightBulb" => lamp(2),
        "PolarityAwareLED" => lamp(4),
        "VDD" => source(Role::Constant(u64::MAX), bits),
        "Ground" => source(Role::Constant(0), bits),
        "Const" => source(Role::Constant(value("Value", 1)?), bits),
        "PullDown" => source(Role::PullDown, bits),
        "PullUp" => source(Role::PullUp, bits),
        "NotConnected" => source(Role::Passive, bits),
        "Relay" | "RelayDT" | "Switch" | "SwitchDT" => switch(element, bits)?,
        "Diode" | "DiodeForward" | "DiodeBackward" if settings.flag("Blown") => {
            (Role::Passive, Vec::new())
        }
        "Diode" => (diode(true, true), vec![feeder((0, -1), 1), feeder((0, 0), 1)]),
        "DiodeForward" => (diode(true, false), vec![reader((0, 0), 1), feeder((0, 1), 1)]),
        "DiodeBackward" => (diode(false, true), vec![feeder((0, -1), 1), reader((0, 0), 1)]),
        "And" | "NAnd" => gate(element, " & ", bits)?,
        "Or" | "NOr" => gate(element, " | ", bits)?,
        "XOr" | "XNOr" | "Not" => gate(element, " ^ ", bits)?,
        "Driver" | "DriverInvSel" => driver(element, bits),
        "Splitter" => splitter(element)?,
        "Tunnel" => of_any_width(Role::Tunnel),
        "Text" | "Rectangle" | "Testcase" | "AsyncSeq" | "Data" | "GenericInitCode"
        | "GenericCode" => (Role::Passive, Vec::new()),
        _ => {
            return refuse(
                "it is no relay, switch, diode, lamp or plain gate",
                "build each of its kind from those, or take it out and put inputs and outputs on its wires",
            );
        }
    })
}

fn switch(element: &Element, bits: usize) -> Result<(Role, Vec<Pin>), Fault> {
    let (has_coil, is_changeover) =
        (element.kind.starts_with("Relay"), element.kind.ends_with("DT"));
    let key = if has_coil { "relayNormallyClosed" } else { "Closed" };
    let normally_closed = element.settings.flag(key) && !is_changeover;
    let mut pins = if has_coil { vec![reader((0, -2), 1), reader((2, -2), 1)] } else { Vec::new() };
    for pole in 0..element.number("poles", 1, 1..=64)? {
        let ends = [(0, 2 * pole), (2, 2 * pole), (2, 2 * pole + 1)].map(|at| feeder(at, bits));
        pins.extend(&ends[..2 + usize::from(is_changeover)]);
    }
    Ok((Role::Switch { has_coil, is_changeover, normally_closed }, pins))
}

/// The IEEE shapes have their pins where the boxes do. Each inverting circle moves its pin out.
fn gate(element: &Element, operator: &'static str, bits: usize) -> Result<(Role, Vec<Pin>), Fault> {
    let (count, body) = match element.kind.as_str() {
        "Not" => (1, 1),
        _ => (element.number("Inputs", 2, 2..=200)?, 3),
    };
    let inverted = element.settings.text("inverterConfig").unwrap_or_default().lines();
    let inverted_inputs = (1..=count)
        .map(|input| inverted.clone().any(|it| it == format!("In_{input}")))
        .collect_vec();
    let inverts = element.kind.contains('N');
    let length = body + i64::from(element.settings.flag("wideShape")) + i64::from(inverts);
    let rows = shapes::rows_around_one_output(count).zip(&inverted_inputs);
    let inputs = rows.map(|(row, &is_inverted)| reader((-i64::from(is_inverted), row), bits));
    let pins = inputs.chain([feeder((length, count / 2), bits)]).collect();
    Ok((Role::Gate(Gate { operator, inverted_inputs, inverts, enable: None }), pins))
}

fn driver(element: &Element, bits: usize) -> (Role, Vec<Pin>) {
    let inverts = element.settings.flag("invertDriverOutput");
    let side = if element.settings.flag("flipSelPos") { 1 } else { -1 };
    let pins =
        [reader((-1, 0), bits), reader((0, side), 1), feeder((1 + i64::from(inverts), 0), bits)];
    let enable = Some(element.kind == "DriverInvSel");
    (Role::Gate(Gate { operator: "", inverted_inputs: vec![false], inverts, enable }), pins.into())
}

fn splitter(element: &Element) -> Result<(Role, Vec<Pin>), Fault> {
    let spreading = element.number("splitterSpreading", 1, 1..=1_000)?;
    let side = |key, default| {
        bit_ranges(element.settings.text(key).unwrap_or(default)).ok_or_else(|| {
            let help = "write it as `4,4`, `1*8` or `0-3,4-7`";
            element.refuse(&format!("its `{key}` cannot be read"), help)
        })
    };
    let (inputs, outputs) = (side("Input Splitting", "4,4")?, side("Output Splitting", "8")?);
    let given = inputs.iter().cloned().flatten().sorted_unstable().collect_vec();
    if !given.iter().copied().eq(0..given.len()) || outputs.iter().any(|it| it.end > given.len()) {
        return Err(element.refuse(
            "its inputs do not give each bit once",
            "let the inputs cover all bits from 0 up to the highest output, with no overlap",
        ));
    }
    let left = (0..).zip(&inputs).map(|(row, bits)| reader((0, row * spreading), bits.len()));
    let right = (0..).zip(&outputs).map(|(row, bits)| feeder((1, row * spreading), bits.len()));
    let pins = left.chain(right).collect();
    Ok((Role::Splitter { inputs, outputs }, pins))
}

/// Each item is a width, a width times a count, or the first and last bit. A width starts above
/// the highest bit so far.
fn bit_ranges(text: &str) -> Option<Vec<Range<usize>>> {
    let number = |text: &str| {
        long::number(trimmed(text)).filter(|it| (0..=64).contains(it)).map(|it| it as usize)
    };
    let (mut ranges, mut next) = (Vec::new(), 0);
    let text = if trimmed(text).is_empty() { "1" } else { text };
    for item in text.split(',').filter(|item| !trimmed(item).is_empty()) {
        let (start, width, count) = match (item.split_once('-'), item.split_once('*')) {
            (Some((a, b)), _) => {
                (number(a)?.min(number(b)?), number(a)?.abs_diff(number(b)?) + 1, 1)
            }
            (_, Some((width, count))) => (next, number(width)?, number(count)?),
            _ => (next, number(item)?, 1),
        };
        ranges.extend((0..count).map(|index| start + index * width..start + (index + 1) * width));
        next = next.max(start + width * count);
    }
    (next <= 64 && !ranges.iter().any(Range::is_empty)).then_some(ranges)
}
