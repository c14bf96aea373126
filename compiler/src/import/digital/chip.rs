//! One sheet as the source of a chip.

use std::rc::Rc;

use itertools::Itertools;
use relayc_runtime::Place;
use rustc_hash::FxHashMap;

use super::elements::{Role, classify};
use super::xml::{Element, Settings, Sheet};
use super::{nets, tests};
use crate::import::names::Names;
use crate::{Diagnostic, Diagnostics, Fault};

/// The wire of everything that is grounded. It is only written to look for a short circuit.
pub const GROUND: &str = "ground";

#[derive(Default)]
pub struct Chip {
    pub name: String,
    pub settings: Settings,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    /// Those worked by hand, each of which becomes an input.
    pub switches: Vec<Port>,
    pub lamps: Vec<Port>,
    /// The first element that joins something to ground.
    pub grounded_by: Option<(Place, String)>,
    pub tests: String,
    wires: Vec<String>,
    lines: Vec<Line>,
}

pub struct Port {
    pub label: String,
    pub name: String,
    pub width: usize,
    /// For an input: what it is in a test that does not name it.
    pub default: i64,
}

/// A statement as it reads without [`GROUND`], and with it.
struct Line([String; 2]);

impl Chip {
    /// `inner` has the chip of each element that is a sub-circuit.
    pub fn new(
        name: String,
        sheet: &Sheet,
        inner: &[Option<Rc<Self>>],
        is_top: bool,
        diagnostics: &mut Diagnostics,
    ) -> Result<Self, Fault> {
        let parts = sheet
            .elements
            .iter()
            .zip(inner)
            .map(|(element, inner)| classify(element, inner.as_deref()));
        let parts = parts.collect::<Result<Vec<_>, _>>()?;
        let nets = nets::nets(sheet, &parts)?;
        let chip = Self { name, settings: sheet.settings.clone(), ..Self::default() };
        let mut writer = Writer { chip, names: Names::default(), named: FxHashMap::default() };
        writer.names.fresh(GROUND);
        let elements = sheet.elements.iter().zip(&parts).zip(&nets).zip(inner);
        // A net takes the first name that it is offered.
        let elements = elements.sorted_by_key(|(((_, (role, _)), _), _)| match role {
            Role::Constant(_) => 0,
            Role::Input => 1,
            Role::Output => 2,
            Role::Lamp => 3,
            Role::Tunnel => 4,
            _ => 5,
        });
        for (((element, (role, _)), pins), inner) in elements {
            writer.element(element, role, pins, inner.as_deref())?;
        }
        let Writer { mut chip, mut names, .. } = writer;
        for input in chip.inputs.iter().filter(|input| is_top && input.default != 0) {
            let message = format!("the input `{}` starts at 0, and not at its default", input.name);
            let help =
                format!("its tests set it; in a run, add `--set {}={}`", input.name, input.default);
            diagnostics.report(Diagnostic::warning("input_default", message).help(help));
        }
        for element in sheet.elements.iter().filter(|element| is_top && element.kind == "Testcase")
        {
            chip.tests += &tests::translate(element, &chip, &mut names)?;
        }
        Ok(chip)
    }

    pub fn source(&self, with_ground: bool) -> String {
        let inputs = self.inputs.iter().chain(&self.switches).map(|port| format!("in {port}"));
        let ports = inputs.chain(self.outputs.iter().map(|port| format!("out {port}"))).join(", ");
        let wires = self
            .wires
            .iter()
            .map(String::as_str)
            .chain(with_ground.then_some(GROUND))
            .collect_vec();
        let wires = wires.chunks(12).map(|wires| format!("wire {};", wires.join(", ")));
        let lamps = self.lamps.iter().map(|lamp| format!("lamp {lamp};"));
        let lines = self.lines.iter().map(|line| line.0[usize::from(with_ground)].clone());
        let body = wires.chain(lamps).chain(lines).filter(|line| !line.is_empty());
        format!(
            "chip {}({ports}) {{\n{}}}\n",
            self.name,
            body.map(|line| format!("    {line}\n")).join("")
        )
    }
}

impl std::fmt::Display for Port {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        if self.width == 1 {
            write!(out, "{}", self.name)
        } else {
            write!(out, "{}[{}]", self.name, self.width)
        }
    }
}

struct Writer {
    chip: Chip,
    names: Names,
    named: FxHashMap<usize, String>,
}

impl Writer {
    fn element(
        &mut self,
        element: &Element,
        role: &Role,
        pins: &[Vec<usize>],
        inner: Option<&Chip>,
    ) -> Result<(), Fault> {
        match *role {
            Role::Constant(value) => {
                for (bit, &net) in pins[0].iter().enumerate() {
                    let name = if value >> bit & 1 == 1 { "power" } else { GROUND };
                    if self.named.entry(net).or_insert_with(|| name.to_owned()) != name {
                        return Err(element
                            .refuse("it joins the supply to ground", "mend the short circuit"));
                    }
                }
            }
            Role::Input => {
                let default = element.number(
                    "InDefault",
                    element.settings.flag("dipDefault").into(),
                    i64::MIN..=i64::MAX,
                )?;
                let port = Port { default, ..self.port(element, "input", &pins[0]) };
                self.chip.inputs.push(port);
            }
            Role::Output => {
                let port = self.port(element, "output", &pins[0]);
                self.chip.outputs.push(port);
            }
            Role::Lamp => {
                let lit = match pins {
                    [anode, _] if element.kind != "LightBulb" && self.is_ground(anode[0]) => {
                        Err(Self::not_grounded(element))
                    }
                    [_, _] => self.live_end(element, pins).map(|net| vec![net]),
                    _ => Ok(pins[0].clone()),
                };
                let port = self.port(element, "light", &lit?);
                self.chip.lamps.push(port);
            }
            Role::Tunnel => {
                let name = element.settings.text("NetName").unwrap_or("tunnel");
                pins[0].iter().for_each(|&net| _ = self.wire(net, name));
            }
            Role::Diode => self.link(element, pins[0][0], "->", pins[1][0]),
            Role::Switch { has_coil, is_changeover, normally_closed } => {
                let coil = if has_coil {
                    let net = self.live_end(element, pins)?;
                    let coil = self.wire(
                        net,
                        if element.label().is_empty() { "coil" } else { element.label() },
                    );
                    if coil == GROUND { "0".to_owned() } else { coil }
                } else {
                    let port = Port { width: 1, ..self.port(element, "switch", &[]) };
                    self.chip.switches.push_mut(port).name.clone()
                };
                self.comment(&element.title());
                let [made, broken] = [normally_closed, !normally_closed]
                    .map(|it| format!("-[{}{coil}]-", if it { "!" } else { "" }));
                for pole in pins[2 * usize::from(has_coil)..].chunks(2 + usize::from(is_changeover))
                {
                    for (throw, link) in pole[1..].iter().zip([&made, &broken]) {
                        pole[0]
                            .iter()
                            .zip(throw)
                            .for_each(|(&a, &b)| self.link(element, a, link, b));
                    }
                }
            }
            Role::SubCircuit => {
                self.instance(element, inner.expect("a sub-circuit has a chip"), pins)
            }
            Role::Passive if element.kind == "Text" => {
                self.comment(element.settings.text("Description").unwrap_or_default())
            }
            Role::Passive | Role::Splitter(_) => {}
        }
        Ok(())
    }

    fn port(&mut self, element: &Element, unnamed: &str, nets: &[usize]) -> Port {
        let name =
            self.names.fresh(if element.label().is_empty() { unnamed } else { element.label() });
        for (bit, &net) in nets.iter().enumerate() {
            let own = if nets.len() == 1 { name.clone() } else { format!("{name}[{bit}]") };
            let first = self.named.entry(net).or_insert_with(|| own.clone()).clone();
            if first != own {
                self.statement(element, [&own, "--", &first]);
            }
        }
        Port { label: element.label().to_owned(), name, width: nets.len(), default: 0 }
    }

    fn instance(&mut self, element: &Element, chip: &Chip, pins: &[Vec<usize>]) {
        let name = self.names.fresh(&if element.label().is_empty() {
            chip.name.to_lowercase()
        } else {
            element.label().to_owned()
        });
        if pins.iter().flatten().any(|&net| self.is_ground(net)) {
            self.chip.grounded_by.get_or_insert((element.place, element.title()));
        }
        self.chip.grounded_by = self.chip.grounded_by.take().or(chip.grounded_by.clone());
        let line = ["0", GROUND].map(|ground| {
            let ports = chip.inputs.iter().chain(&chip.outputs).zip(pins).map(|(port, nets)| {
                let wires = nets.iter().map(|&net| {
                    if self.is_ground(net) { ground.to_owned() } else { self.wire(net, "w") }
                });
                let wires = wires.collect_vec().join(", ");
                if nets.len() == 1 {
                    format!("{}: {wires}", port.name)
                } else {
                    format!("{}: [{wires}]", port.name)
                }
            });
            let at_rest = chip.switches.iter().map(|port| format!("{}: 0", port.name));
            format!("let {name} = {}({});", chip.name, ports.chain(at_rest).join(", "))
        });
        self.chip.lines.push(Line(line));
    }

    /// Of the first two pins, the one that is not grounded.
    fn live_end(&self, element: &Element, pins: &[Vec<usize>]) -> Result<usize, Fault> {
        match (pins[0][0], pins[1][0]) {
            (live, other) | (other, live) if self.is_ground(other) => Ok(live),
            _ => Err(Self::not_grounded(element)),
        }
    }

    fn not_grounded(element: &Element) -> Fault {
        let reason = if element.kind.starts_with("Relay") {
            "its coil is not grounded"
        } else {
            "it is not grounded"
        };
        element
            .refuse(reason, "wire one end straight to ground, and feed the other from the supply")
    }

    fn link(&mut self, element: &Element, from: usize, link: &str, to: usize) {
        let [from, to] = [from, to].map(|net| self.wire(net, "w"));
        self.statement(element, [&from, link, &to]);
    }

    /// What leads to ground can only pull a wire low, which here is to leave it unpowered.
    fn statement(&mut self, element: &Element, words: [&str; 3]) {
        let (statement, is_grounded) = (words.join(" ") + ";", words.contains(&GROUND));
        if is_grounded {
            self.chip.grounded_by.get_or_insert((element.place, element.title()));
        }
        let plain = if is_grounded { format!("// {statement}") } else { statement.clone() };
        self.chip.lines.push(Line([plain, statement]));
    }

    fn comment(&mut self, text: &str) {
        let lines = text.split(char::is_control).filter(|line| !line.is_empty());
        self.chip.lines.extend(lines.map(|line| Line([format!("// {line}"), String::new()])));
    }

    fn wire(&mut self, net: usize, wanted: &str) -> String {
        self.named
            .entry(net)
            .or_insert_with(|| self.chip.wires.push_mut(self.names.fresh(wanted)).clone())
            .clone()
    }

    fn is_ground(&self, net: usize) -> bool {
        self.named.get(&net).is_some_and(|name| name == GROUND)
    }
}
