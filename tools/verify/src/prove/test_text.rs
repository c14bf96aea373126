//! A counterexample as a test that can be pasted.
//!
//! A spec's own text may use parameters and loop variables, which a test cannot see. So the
//! equation is written out anew, with those filled in.

use itertools::Itertools;
use relayc_compiler::value::{Integer, Value};
use relayc_compiler::{Aspect, Reading, Spec, Term};
use relayc_runtime::{Bus, Instance, Name, Netlist, SignalKind, Wire, indexed_name};
use relayc_syntax::ast::Operator;
use relayc_syntax::with_stack;
use rustc_hash::FxHashMap;

use super::Counterexample;
use crate::safety::Stimulus;

impl Counterexample {
    /// A test of the top chip that fails for as long as this breaks `spec`.
    pub fn test(&self, netlist: &Netlist, spec: &Spec) -> String {
        let mut steps = Vec::new();
        if self.tick > 0 {
            steps.push(format!("tick {};", self.tick));
        }
        let (circuit, levels) =
            (netlist.circuit(), FxHashMap::from_iter(self.coils.iter().copied()));
        let coils =
            self.coils.iter().map(|&(coil, _)| circuit.relay_of(coil)).dedup().collect_vec();
        for (path, coil) in netlist.relay_paths(&coils).into_iter().zip(coils) {
            let level = u8::from(levels[&coil]);
            steps.push(match (path, circuit.timed_of(coil)) {
                (Some(path), Some(timed)) => {
                    let waited = timed.waited(|bit| levels[&bit]);
                    format!("preset {path}.armature = {level}, {path}.waited = {waited};")
                }
                (Some(path), None) => format!("preset {path} = {level};"),
                (None, _) => format!("// A coil with no name starts at {level}."),
            });
        }
        if !self.inputs.is_empty() {
            let inputs =
                self.inputs.iter().map(|(name, value)| format!("{name} = {}", literal(value)));
            steps.push(format!("set {};", inputs.format(", ")));
        }
        // A test has no `past`, so it keeps those values in variables as it goes.
        let earlier = spec.equation.readings().into_iter().filter_map(|it| match it.aspect {
            Aspect::Powered { ago: ago @ 1.. } => Some((spec.delay - ago + 1, it)),
            _ => None,
        });
        let earlier = earlier.sorted_by_key(|&(ticks, _)| ticks);
        let (mut run, mut variables) = (0, FxHashMap::default());
        let is_free = |name: &String| !netlist.top_chip().families.contains_key(&Name::from(name));
        let mut names = (1..).map(|number| format!("past_{number}")).filter(is_free);
        for (ticks, reading) in earlier {
            variables.entry(reading_text(netlist, reading)).or_insert_with(|| {
                if ticks > run {
                    steps.push(format!("tick {};", ticks - std::mem::replace(&mut run, ticks)));
                }
                let name = names.next().unwrap_or_default();
                steps.push(format!("let {name} = {};", wires_text(netlist, &reading.bus)));
                name
            });
        }
        steps.push(format!("tick {};", spec.delay.saturating_add(1) - run));
        let read = |reading: &Reading| match reading.aspect {
            Aspect::Powered { ago: 0 } => wires_text(netlist, &reading.bus),
            Aspect::Powered { .. } => variables[&reading_text(netlist, reading)].clone(),
            Aspect::Driven { .. } => {
                let levels = reading.bus.iter().map(|wire| self.driven.contains(&wire));
                constant(&Value::Bits(Integer::from_bits(levels), reading.bus.width()))
            }
        };
        steps.push(format!("expect {};", text(&read, &spec.equation, 0)));
        test_of(netlist, "counterexample", &steps)
    }
}

impl Stimulus {
    /// A test of the top chip that sets these inputs, and then expects what it is given, over the
    /// wires of the present.
    pub fn test(&self, netlist: &Netlist, title: &str, expected: Option<&Term>) -> String {
        let (mut steps, mut before) = (Vec::new(), &[][..]);
        for (ticks, set) in self.0.iter().dedup_with_count() {
            let changes = changed_inputs(netlist, std::mem::replace(&mut before, set), set);
            steps.extend((!changes.is_empty()).then(|| format!("set {};", changes.join(", "))));
            steps.push(if ticks == 1 { "tick;".to_owned() } else { format!("tick {ticks};") });
        }
        let read = |reading: &Reading| wires_text(netlist, &reading.bus);
        steps.extend(expected.map(|it| format!("expect {};", text(&read, it, 0))));
        test_of(netlist, title, &steps)
    }
}

/// Such as `a = 1`, for each port that differs between two rising lists of the wires that are set.
pub(super) fn changed_inputs(netlist: &Netlist, before: &[Wire], now: &[Wire]) -> Vec<String> {
    let value = |set: &[Wire], bus: &Bus| {
        Integer::from_bits(bus.iter().map(|it| set.binary_search(&it).is_ok()))
    };
    let ports = netlist.top_chip().ports().filter(|(_, port)| port.kind != SignalKind::Out);
    let ports = ports.flat_map(|(name, port)| port.fields(&name));
    let changed = ports.filter(|(_, port)| value(before, &port.wires) != value(now, &port.wires));
    changed.map(|(name, port)| format!("{name} = {}", literal(&value(now, &port.wires)))).collect()
}

fn test_of(netlist: &Netlist, title: &str, steps: &[String]) -> String {
    let chip = &netlist.top_chip().name;
    format!("test \"{title}\" for {chip} {{\n    {}\n}}\n", steps.join("\n    "))
}

/// As a spec would have it.
pub(super) fn reading_text(netlist: &Netlist, Reading { bus, aspect }: &Reading) -> String {
    let wires = wires_text(netlist, bus);
    match aspect {
        Aspect::Powered { ago: 0 } => wires,
        Aspect::Powered { ago } => format!("past({wires}, {ago})"),
        Aspect::Driven { .. } => format!("driven({wires})"),
    }
}

/// An expression for some wires of the top chip.
pub(super) fn wires_text(netlist: &Netlist, bus: &Bus) -> String {
    let Some(first) = bus.iter().next() else { return "[]".to_owned() };
    let (owner, _) = netlist.top().owner_of_wire(first);
    let mut around: Vec<_> = owner.ancestors().collect();
    around.reverse();
    let unnamed = |wire| {
        if netlist.circuit().ground() == Some(netlist.segment(wire)) { "ground" } else { "0" }
    };
    around.into_iter().find_map(|instance| name_in(instance, bus, first)).unwrap_or_else(|| {
        let bits = bus
            .iter()
            .map(|wire| netlist.wire_path(wire).unwrap_or_else(|| unnamed(wire).to_owned()));
        if bus.width() == 1 { bits.collect() } else { format!("[{}]", bits.format(", ")) }
    })
}

/// The name of a signal, or of a row or a slice of one, that is just these wires.
fn name_in(instance: &Instance, bus: &Bus, first: Wire) -> Option<String> {
    let signals = instance.chip.signals().flat_map(|(name, member, signal)| {
        let name = indexed_name(&name, &member.indices);
        let fields = signal.cable.as_ref().map(|_| signal.fields(&name));
        [(name, signal.clone())].into_iter().chain(fields.into_iter().flatten())
    });
    let names = signals.filter_map(|(name, signal)| {
        let wires = signal.wires.shifted(instance.offset.wires);
        let (start, row) = (wires.position(first)?, signal.shape.last().copied().unwrap_or(1));
        let (low, high) = (start % row, start % row + bus.width());
        if high > row || wires.slice(start..start + bus.width()) != *bus {
            return None;
        }
        let bit = signal.numbered_bit_name(&instance.path_to(&name), start);
        let whole =
            &bit[..bit.rfind('[').filter(|_| !signal.shape.is_empty()).unwrap_or(bit.len())];
        Some(match bus.width() {
            width if width == row => whole.to_owned(),
            1 => bit,
            _ => format!("{whole}[{low}..{high}]"),
        })
    });
    names.min_by_key(|name| name.contains('['))
}

/// In parentheses if it binds less tightly than `least`.
fn text(read: &dyn Fn(&Reading) -> String, term: &Term, least: u8) -> String {
    const PREFIX: u8 = 10;
    const POSTFIX: u8 = 11;
    let part = |term, least| with_stack(|| text(read, term, least));
    let (binding, text) = match term {
        Term::Constant(value) => {
            let text = constant(value);
            (if text.starts_with('-') { PREFIX } else { POSTFIX }, text)
        }
        Term::Wires(reading) => (POSTFIX, read(reading)),
        Term::List(items) => {
            (POSTFIX, format!("[{}]", items.iter().map(|it| part(it, 0)).format(", ")))
        }
        Term::Index(pair) => {
            (POSTFIX, format!("{}[{}]", part(&pair[0], POSTFIX), part(&pair[1], 0)))
        }
        Term::Slice(base, low, high) => {
            (POSTFIX, format!("{}[{low}..{}]", part(base, POSTFIX), high.iter().format("")))
        }
        Term::Held { .. } => unreachable!("a test cannot look back"),
        Term::Any(inner) => (POSTFIX, format!("any({})", part(inner, 0))),
        Term::All(inner) => (POSTFIX, format!("all({})", part(inner, 0))),
        Term::Not(inner) => (PREFIX, format!("!{}", part(inner, PREFIX))),
        Term::Negate(inner) => (PREFIX, format!("-{}", part(inner, POSTFIX))),
        Term::Chain(first, rest) => {
            let binding = binding(rest[0].0);
            let rest = rest
                .iter()
                .map(|(it, right)| format!(" {} {}", it.symbol(), part(right, binding + 1)));
            (binding, format!("{}{}", part(first, binding + 1), rest.format("")))
        }
        Term::Choice(three) => {
            let [test, yes, no] = three.each_ref().map(|it| part(it, 1));
            (0, format!("{test} ? {yes} : {no}"))
        }
    };
    if binding < least { format!("({text})") } else { text }
}

fn binding(operator: Operator) -> u8 {
    match operator {
        Operator::Multiply | Operator::Divide | Operator::Remainder => 9,
        Operator::Add | Operator::Subtract => 8,
        Operator::ShiftLeft | Operator::ShiftRight => 7,
        Operator::And => 6,
        Operator::Xor => 5,
        Operator::Or => 4,
        Operator::LogicalAnd => 2,
        Operator::LogicalOr => 1,
        _ => 3,
    }
}

fn constant(value: &Value) -> String {
    match value {
        Value::Integer(integer) => literal(integer),
        Value::Bits(bit, 1) => (!bit.is_zero()).to_string(),
        Value::Bits(integer, width) => format!("({})[0..{width}]", literal(integer)),
        Value::List(_) => {
            format!("[{}]", value.items().into_iter().flatten().map(constant).format(", "))
        }
    }
}

/// In full, however long.
fn literal(integer: &Integer) -> String {
    if integer.bit_length() <= 16 {
        return integer.to_string();
    }
    format!("{:#x}", *integer.big())
}
