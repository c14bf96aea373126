//! A test case of Digital as a Relay test.

use itertools::Itertools;

use super::chip::{Chip, Port};
use super::expressions::{Read, Reader};
use super::xml::Element;
use crate::Fault;
use crate::import::names::Names;
use crate::syntax::quoted;

pub fn translate(element: &Element, chip: &Chip, names: &mut Names) -> Result<String, Fault> {
    let lines = element.settings.text("Testdata").unwrap_or_default().lines();
    let mut lines = lines
        .map(|line| line.split('#').next().unwrap_or(line))
        .filter(|line| !line.trim().is_empty());
    let header = lines.next().unwrap_or_default().split_whitespace().collect_vec();
    let mut reader = Reader::new(lines);
    let ports = chip.inputs.iter().chain(&chip.switches).chain(&chip.outputs).chain(&chip.lamps);
    reader.meanings.extend(ports.map(|port| (port.label.as_str(), port.name.clone())));
    let defaults = chip.inputs.iter().filter(|port| port.default != 0);
    let steps = defaults
        .map(|port| format!("set {} = {};", port.name, fitted(&port.default.to_string(), port)));
    let mut writer = Writer {
        chip,
        names,
        header,
        steps: steps.chain(["settle;".to_owned()]).collect(),
        indent: 0,
    };
    writer.block(&mut reader, &[]).map_err(|reason| {
        element.refuse(&reason, "write the test with rows, `let`, `loop` and `repeat`")
    })?;
    let title =
        if element.label().is_empty() { element.title() } else { element.label().to_owned() };
    let steps = writer.steps.iter().map(|step| format!("    {step}\n")).join("");
    Ok(format!("\ntest {} for {} {{\n{steps}}}\n", quoted(&title), chip.name))
}

enum Cell {
    Value(String),
    DontCare,
    Clock,
}

struct Writer<'a> {
    chip: &'a Chip,
    names: &'a mut Names,
    header: Vec<&'a str>,
    steps: Vec<String>,
    indent: usize,
}

impl Writer<'_> {
    /// `outer` are the variables of the blocks around it.
    fn block<'t>(&mut self, reader: &mut Reader<'t>, outer: &[&'t str]) -> Read<()> {
        let mut variables = outer.to_vec();
        while let Some(word) = reader.peek() {
            if !["\n", "end", "let", "declare", "loop", "repeat"].contains(&word) {
                self.row(reader)?;
                continue;
            }
            match reader.next()? {
                "end" if self.indent > 0 => return reader.expect("loop"),
                "end" => return Err("an `end` has no `loop`".to_owned()),
                "declare" => {
                    let name = reader.next()?;
                    let value = reader.expect("=").and_then(|()| reader.expression(";"))?;
                    reader.meanings.insert(name, value);
                }
                "let" => {
                    let name = reader.next()?;
                    if outer.contains(&name) {
                        return Err(format!("a loop changes `{name}`, which is from outside it"));
                    }
                    let value = reader.expect("=").and_then(|()| reader.expression(";"))?;
                    let own = self.variable(reader, name);
                    self.step(format!("let {own} = {value};"));
                    variables.push(name);
                }
                "\n" => {}
                kind => self.repeat(reader, kind == "loop", &variables)?,
            }
        }
        if self.indent == 0 { Ok(()) } else { Err("a `loop` has no `end loop`".to_owned()) }
    }

    fn repeat<'t>(
        &mut self,
        reader: &mut Reader<'t>,
        is_block: bool,
        outer: &[&'t str],
    ) -> Read<()> {
        reader.expect("(")?;
        let name = if is_block {
            reader.next().and_then(|name| reader.expect(",").map(|()| name))?
        } else {
            "n"
        };
        let (count, meanings) = (reader.expression(")")?, reader.meanings.clone());
        let own = self.variable(reader, name);
        self.step(format!("for {own} in 0..{count} {{"));
        self.indent += 1;
        reader
            .nested(|reader| if is_block { self.block(reader, outer) } else { self.row(reader) })?;
        self.indent -= 1;
        self.step("}".to_owned());
        reader.meanings = meanings;
        Ok(())
    }

    fn variable<'t>(&mut self, reader: &mut Reader<'t>, name: &'t str) -> String {
        let own = self.names.fresh(&name.to_lowercase());
        reader.meanings.insert(name, own.clone());
        own
    }

    fn row(&mut self, reader: &mut Reader) -> Read<()> {
        let cells = cells(reader)?;
        if cells.len() != self.header.len() {
            return Err(format!(
                "a row has {} values for {} signals",
                cells.len(),
                self.header.len()
            ));
        }
        let (mut sets, mut clocks, mut checks) = (Vec::new(), Vec::new(), Vec::new());
        let Chip { inputs, switches, outputs, lamps, .. } = self.chip;
        for (&label, cell) in self.header.iter().zip(cells) {
            let [input, output] = [[inputs, switches], [outputs, lamps]]
                .map(|it| it.into_iter().flatten().find(|port| port.label == label));
            match (cell, input, output) {
                (Cell::Clock, Some(port), _) => clocks.push(&port.name),
                (Cell::Clock, ..) => {
                    return Err(format!("`{label}` is not an input, and cannot be clocked"));
                }
                (Cell::DontCare, ..) => {}
                (Cell::Value(value), Some(port), _) => {
                    sets.push(format!("{} = {}", port.name, fitted(&value, port)))
                }
                (Cell::Value(value), _, Some(port)) => {
                    checks.push(format!("{} == {}", port.name, fitted(&value, port)))
                }
                (Cell::Value(value), ..) => {
                    let declared = reader
                        .meanings
                        .get(label)
                        .ok_or_else(|| format!("the circuit has no signal `{label}`"))?;
                    checks.push(format!("{declared} == {value}"));
                }
            }
        }
        let levels =
            [1, 0].map(|level| clocks.iter().map(|clock| format!("{clock} = {level}")).collect());
        for sets in [sets].into_iter().chain(levels).filter(|sets| !sets.is_empty()) {
            self.step(format!("set {};", sets.join(", ")));
            self.step("settle;".to_owned());
        }
        if !checks.is_empty() {
            self.step(format!("expect {};", checks.join(", ")));
        }
        Ok(())
    }

    fn step(&mut self, step: String) {
        self.steps.push("    ".repeat(self.indent) + &step);
    }
}

fn cells(reader: &mut Reader) -> Read<Vec<Cell>> {
    let mut cells = Vec::new();
    while let Some(word) = reader.peek().filter(|&word| word != "\n") {
        if !word.starts_with(char::is_alphabetic) {
            cells.push(Cell::Value(reader.operand()?));
            continue;
        }
        match reader.next()? {
            "x" | "X" => cells.push(Cell::DontCare),
            "c" | "C" => cells.push(Cell::Clock),
            "z" | "Z" => cells.push(Cell::Value("0".to_owned())),
            "bits" => {
                let count = reader.expect("(").and_then(|()| reader.expression(","))?;
                let count = count.parse::<u8>().map_err(|_| "`bits` needs a small plain number")?;
                let value = reader.expression(")")?;
                cells.extend(
                    (0..count).rev().map(|bit| Cell::Value(format!("({value} >> {bit} & 1)"))),
                );
            }
            word => return Err(format!("Relay's tests have no `{word}`")),
        }
    }
    Ok(cells)
}

/// Digital drops the bits that a signal does not have.
fn fitted(value: &str, port: &Port) -> String {
    let mask = u64::MAX >> (64 - port.width.clamp(1, 64));
    value
        .parse::<u64>()
        .map_or_else(|_| format!("({value} & {mask})"), |value| (value & mask).to_string())
}
