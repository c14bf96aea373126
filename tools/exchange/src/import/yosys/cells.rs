//! The meaning of Yosys's single-bit cells, after its `simcells.v`, and of `$lut`.

use rustc_hash::FxHashMap;

use super::json::Properties;
use crate::import::gates::{Design, Edge, Gate, Load, Net, Node, Storage};

/// The nets on each port of a cell.
pub struct Ports<'a>(pub FxHashMap<&'a str, Vec<Net>>);

/// What a cell puts on its output.
pub enum Driver {
    Always(Node),
    /// A tri-state buffer. Released, it leaves the net unpowered.
    Sometimes(Net),
}

pub enum Misfit {
    Unknown,
    /// This port is missing, or has the wrong width.
    Port(String),
    /// This output has a driver already.
    Conflict(Net),
}

/// The cell's output, and what drives it.
pub fn translate(
    design: &mut Design,
    kind: &str,
    parameters: &Properties,
    ports: &Ports,
) -> Result<(Net, Driver), Misfit> {
    if kind == "$lut" {
        let inputs = ports.0.get("A").filter(|inputs| inputs.len() <= 16);
        let gate = lookup(
            design,
            inputs.ok_or_else(|| Misfit::Port("A".into()))?,
            &parameters.bits("LUT"),
        );
        return Ok((ports.bit("Y")?, Driver::Always(Node::Gate(gate))));
    }
    let name = kind.strip_prefix("$_").and_then(|name| name.strip_suffix('_'));
    let name = name.ok_or(Misfit::Unknown)?;
    if name == "TBUF" {
        let value = design.add_gate(Gate::and(ports.bit("E")?, ports.bit("A")?));
        return Ok((ports.bit("Y")?, Driver::Sometimes(value)));
    }
    if let Some((family, letters)) = name.split_once('_').or((name == "FF").then_some((name, ""))) {
        let storage = storage(design, family, letters, ports)?;
        return Ok((ports.bit("Q")?, Driver::Always(Node::Storage(Box::new(storage)))));
    }
    let gate = gate(design, name, ports)?;
    Ok((ports.bit("Y")?, Driver::Always(Node::Gate(gate))))
}

fn gate(design: &mut Design, name: &str, ports: &Ports) -> Result<Gate, Misfit> {
    match name {
        "BUF" => ports.gate(|[a]| a),
        "NOT" => ports.gate(|[a]| !a),
        "AND" => ports.gate(|[a, b]| a & b),
        "NAND" => ports.gate(|[a, b]| !(a & b)),
        "OR" => ports.gate(|[a, b]| a | b),
        "NOR" => ports.gate(|[a, b]| !(a | b)),
        "XOR" => ports.gate(|[a, b]| a ^ b),
        "XNOR" => ports.gate(|[a, b]| !(a ^ b)),
        "ANDNOT" => ports.gate(|[a, b]| a & !b),
        "ORNOT" => ports.gate(|[a, b]| a | !b),
        "AOI3" => ports.gate(|[a, b, c]| !(a & b | c)),
        "OAI3" => ports.gate(|[a, b, c]| !((a | b) & c)),
        "AOI4" => ports.gate(|[a, b, c, d]| !(a & b | c & d)),
        "OAI4" => ports.gate(|[a, b, c, d]| !((a | b) & (c | d))),
        "MUX" => Ok(Gate::buffer(multiplexer(design, 1, ports)?)),
        "NMUX" => Ok(Gate::buffer(!multiplexer(design, 1, ports)?)),
        "MUX4" => Ok(Gate::buffer(multiplexer(design, 2, ports)?)),
        "MUX8" => Ok(Gate::buffer(multiplexer(design, 3, ports)?)),
        "MUX16" => Ok(Gate::buffer(multiplexer(design, 4, ports)?)),
        _ => Err(Misfit::Unknown),
    }
}

const DATA_PORTS: [&str; 16] =
    ["A", "B", "C", "D", "E", "F", "G", "H", "I", "J", "K", "L", "M", "N", "O", "P"];

fn multiplexer(design: &mut Design, selects: usize, ports: &Ports) -> Result<Net, Misfit> {
    let mut choices = ports.bits(&DATA_PORTS[..1 << selects])?;
    for select in ports.bits(&["S", "T", "U", "V"][..selects])? {
        let pairs = choices.chunks(2);
        choices =
            pairs.map(|pair| design.add_gate(Gate::choice(select, pair[1], pair[0]))).collect();
    }
    Ok(choices[0])
}

fn lookup(design: &mut Design, inputs: &[Net], table: &[bool]) -> Gate {
    match inputs.split_last() {
        Some((&select, rest)) if inputs.len() > Gate::WIDEST => {
            let (low, high) = table.split_at(table.len().min(1 << rest.len()));
            let [no, yes] = [low, high].map(|half| {
                let gate = lookup(design, rest, half);
                design.add_gate(gate)
            });
            Gate::choice(select, yes, no)
        }
        _ => {
            let cases = table.iter().take(1 << inputs.len()).rev();
            Gate::from_table(inputs, cases.fold(0, |table, &bit| table << 1 | u64::from(bit)))
        }
    }
}

/// `letters` follow the family in the cell's name: `P` or `N` for the sense of each control, and
/// a digit for the value of a reset.
fn storage(
    design: &mut Design,
    family: &str,
    letters: &str,
    ports: &Ports,
) -> Result<Storage, Misfit> {
    // The port that each letter is about, with `=` for the value.
    let meanings: &[&str] = match (family, letters.len()) {
        ("FF", 0) => &[],
        ("DFF", 1) => &["C"],
        ("DFFE", 2) => &["C", "E"],
        ("DFF" | "SDFF", 3) => &["C", "R", "="],
        ("DFFE" | "SDFFE" | "SDFFCE", 4) => &["C", "R", "=", "E"],
        ("DFFSR", 3) => &["C", "S", "R"],
        ("DFFSRE", 4) => &["C", "S", "R", "E"],
        ("ALDFF", 2) => &["C", "L"],
        ("ALDFFE", 3) => &["C", "L", "E"],
        ("DLATCH", 1) => &["E"],
        ("DLATCH", 3) => &["E", "R", "="],
        ("DLATCHSR", 3) => &["E", "S", "R"],
        ("SR", 2) => &["S", "R"],
        _ => return Err(Misfit::Unknown),
    };
    let mut controls = FxHashMap::default();
    for (&meaning, letter) in meanings.iter().zip(letters.chars()) {
        let net = match (meaning == "=", letter) {
            (true, '0' | '1') => Net::ZERO.inverted_if(letter == '1'),
            (false, 'P' | 'N') => ports.bit(meaning)?.inverted_if(letter == 'N'),
            _ => return Err(Misfit::Unknown),
        };
        controls.insert(meaning, net);
    }
    let load = |port, value| controls.get(port).map(|&active| Load { active, value });
    let reset = load("R", controls.get("=").copied().unwrap_or(Net::ZERO));
    let mut loads: Vec<_> = reset.into_iter().chain(load("S", Net::ONE)).collect();
    if family.starts_with("ALDFF") {
        loads.extend(load("L", ports.bit("AD")?));
    } else if family.starts_with("DLATCH") {
        loads.extend(load("E", ports.bit("D")?));
    }
    if !family.contains("FF") {
        return Ok(Storage { loads, ..Storage::default() });
    }
    let mut edge = Edge {
        clock: controls.get("C").copied().unwrap_or_else(|| design.implied_clock()),
        enable: controls.get("E").copied().unwrap_or(Net::ONE),
        data: ports.bit("D")?,
    };
    if let Some(Load { active, value }) = loads.pop_if(|_| family.starts_with("SDFF")) {
        edge.data = design.add_gate(Gate::choice(active, value, edge.data));
        if family == "SDFFE" {
            edge.enable = !design.add_gate(Gate::and(!edge.enable, !active));
        }
    }
    Ok(Storage { loads, edge: Some(edge), ..Storage::default() })
}

impl Ports<'_> {
    pub fn bit(&self, name: &str) -> Result<Net, Misfit> {
        match self.0.get(name).map(Vec::as_slice) {
            Some(&[net]) => Ok(net),
            _ => Err(Misfit::Port(name.to_owned())),
        }
    }

    fn bits(&self, names: &[&str]) -> Result<Vec<Net>, Misfit> {
        names.iter().map(|name| self.bit(name)).collect()
    }

    /// A gate on the ports `A`, `B` and so on.
    fn gate<const N: usize>(&self, function: fn([u64; N]) -> u64) -> Result<Gate, Misfit> {
        let nets = self.bits(&DATA_PORTS[..N])?;
        Ok(Gate::new(std::array::from_fn(|input| nets[input]), function))
    }
}
