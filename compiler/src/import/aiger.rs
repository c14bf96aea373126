//! And-inverter graphs in the AIGER 1.9 format, binary and ASCII.

use flussab_aiger::aig::{Aig, SymbolTarget};
use flussab_aiger::{InnerParseError, ParseError, ascii, binary};
use indexmap::IndexMap;
use itertools::Itertools;
use relayc_runtime::{Place, SignalKind};
use rustc_hash::FxHashMap;

use super::Import;
use super::gates::{Design, Edge, Gate, Net, Node, Port, Storage};
use super::names::split_index;
use crate::value::Outcome;
use crate::{Diagnostic, Fault, decode_text};

type Target = fn(usize) -> SymbolTarget;

pub fn read(import: &mut Import, bytes: &[u8]) -> Outcome<Design> {
    let aig = parse(import, bytes)?;
    let place = import.place;
    refuse_properties(&aig, place)?;
    let symbols: FxHashMap<_, _> = aig.symbols.iter().map(|it| (it.target, &*it.name)).collect();
    let symbol = |target: Target, unnamed: &str, index: usize| {
        let symbol = symbols.get(&target(index)).map(|name| name.trim().to_owned());
        symbol.unwrap_or_else(|| format!("{unnamed}[{index}]"))
    };

    let mut design = Design::new(&import.stem());
    let mut variables = FxHashMap::from_iter([(0, Net::ZERO)]);
    let states = aig.latches.iter().map(|latch| latch.state);
    let gates = aig.and_gates.iter().map(|gate| gate.output);
    for literal in aig.inputs.iter().copied().chain(states).chain(gates) {
        if variables.insert(literal / 2, design.add(Node::Pin)).is_some() {
            return Err(malformed(place, format!("literal {literal} is defined twice")).into());
        }
    }
    let net = |literal: u32| match variables.get(&(literal / 2)) {
        Some(net) => Ok(net.inverted_if(literal % 2 == 1)),
        None => Err(malformed(place, format!("literal {literal} is used but never defined"))),
    };
    for gate in &aig.and_gates {
        let [a, b] = gate.inputs;
        design[net(gate.output)?] = Node::Gate(Gate::and(net(a)?, net(b)?));
    }
    // Yosys keeps a design's clock as an input that nothing reads.
    let is_read = |input: u32| {
        let operands = aig.and_gates.iter().flat_map(|gate| gate.inputs);
        let results =
            aig.latches.iter().map(|latch| latch.next_state).chain(aig.outputs.iter().copied());
        operands.chain(results).any(|literal| literal / 2 == input / 2)
    };
    let is_clock = |name: String| ["clk", "clock"].iter().any(|it| name.eq_ignore_ascii_case(it));
    let own_clock = aig
        .inputs
        .iter()
        .enumerate()
        .find(|&(index, _)| is_clock(symbol(SymbolTarget::Input, "i", index)));
    let own_clock = own_clock
        .filter(|&(_, &input)| !is_read(input))
        .map(|(_, &input)| net(input))
        .transpose()?;
    if let Some(looped) = design.first_loop() {
        let gate = aig.and_gates.iter().find(|gate| variables[&(gate.output / 2)] == looped);
        let literal = gate.expect("only gates form loops").output;
        return Err(malformed(place, format!("the AND gate {literal} depends on itself")).into());
    }

    let mut states = Vec::new();
    for (index, latch) in aig.latches.iter().enumerate() {
        let (name, state) = (symbol(SymbolTarget::Latch, "l", index), net(latch.state)?);
        if latch.initialization.is_none() {
            let message = format!("the latch `{name}` has no initial value, and starts at 0");
            import.warn(Diagnostic::warning("no_initial_value", message).label(place, ""));
        }
        let clock = own_clock.unwrap_or_else(|| design.implied_clock());
        let data = net(latch.next_state)?;
        design[state] = Node::Storage(Box::new(Storage {
            initial: latch.initialization.unwrap_or(false),
            loads: Vec::new(),
            edge: Some(Edge { clock, enable: Net::ONE, data }),
        }));
        states.push((name, state));
    }
    for bus in buses(states) {
        let bits = bus.bits.iter().map(|bit| bit.unwrap_or(Net::ZERO));
        design.registers.push((bus.name, bits.collect()));
    }

    let ports: [(_, _, Target, _); 3] = [
        (SignalKind::In, &aig.inputs, SymbolTarget::Input, "i"),
        (SignalKind::Out, &aig.outputs, SymbolTarget::Output, "o"),
        (SignalKind::Out, &aig.bad_state_properties, SymbolTarget::BadStateProperty, "bad"),
    ];
    for (kind, literals, target, unnamed) in ports {
        let mut pins = Vec::new();
        for (index, &literal) in literals.iter().enumerate() {
            let mut pin = net(literal)?;
            if kind == SignalKind::Out {
                let value = std::mem::replace(&mut pin, design.add(Node::Pin));
                design.feed_pin(pin, value);
            }
            pins.push((symbol(target, unnamed, index), pin));
        }
        for Named { name, bits, is_bus } in buses(pins) {
            let pins = bits.iter().map(|pin| pin.unwrap_or_else(|| design.add(Node::Pin)));
            let pins = pins.collect();
            design.ports.push(Port { name, kind, pins, is_bus });
        }
    }
    Ok(design)
}

/// The header decides between binary and ASCII, whatever the file's ending.
fn parse(import: &mut Import, bytes: &[u8]) -> Outcome<Aig<u32>> {
    if bytes.starts_with(b"aig ") {
        check_counts(import, bytes)?;
        let aig = binary::Parser::from_read(bytes, Default::default()).and_then(|it| it.parse());
        return Ok(aig.map_err(|error| syntax_error(&error, |_| import.place))?.into());
    }
    // The format allows no blank line and no stray space, but editors leave them.
    let text = decode_text(bytes);
    let lines = text.lines().map(|line| line.split_whitespace().join(" ")).enumerate();
    let (numbers, lines): (Vec<_>, Vec<_>) = lines.filter(|(_, line)| !line.is_empty()).unzip();
    let clean = lines.join("\n") + "\n";
    check_counts(import, clean.as_bytes())?;
    let parser = ascii::Parser::from_read(clean.as_bytes(), Default::default());
    parser.and_then(|parser| parser.parse()).map_err(|error| {
        let last = numbers.last().unwrap_or(&0);
        syntax_error(&error, |line| import.quote(&text, numbers.get(line - 1).unwrap_or(last) + 1))
            .into()
    })
}

/// The parser takes memory by the header's word, so the header is checked first.
fn check_counts(import: &mut Import, bytes: &[u8]) -> Outcome<()> {
    let header = bytes.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let header = String::from_utf8_lossy(header);
    let mut counts = header.split(' ').skip(2).filter_map(|count| count.parse::<u64>().ok());
    /// On its way to becoming a relay, a variable takes the memory of about so many parts.
    const PARTS_A_VARIABLE: u64 = 12;
    import.room_for(counts.next().unwrap_or(0).saturating_mul(PARTS_A_VARIABLE))?;
    // Inputs take no room in a binary file, and all else takes some.
    match counts.find(|&count| count > bytes.len() as u64) {
        Some(count) => {
            let cause = format!("the header counts {count} items, more than the file can hold");
            Err(malformed(import.place, cause).into())
        }
        None => Ok(()),
    }
}

fn refuse_properties(aig: &Aig<u32>, place: Place) -> Result<(), Fault> {
    let properties = [
        (aig.invariant_constraints.len(), "invariant constraint `c0`"),
        (aig.justice_properties.len(), "justice property `j0`"),
        (aig.fairness_constraints.len(), "fairness constraint `f0`"),
    ];
    match properties.into_iter().find(|&(count, _)| count > 0) {
        Some((_, property)) => {
            Err(Diagnostic::error("aiger_property", format!("the {property} cannot become relays"))
                .label(place, "")
                .note("it tells a model checker which runs count, and a circuit has all its runs")
                .help("remove it, or make it an output"))
        }
        None => Ok(()),
    }
}

struct Named {
    name: String,
    /// `None` for an index that no symbol has.
    bits: Vec<Option<Net>>,
    is_bus: bool,
}

/// Gathers `a[0]`, `a[1]` and so on, in the order in which the names first appear.
fn buses(symbols: Vec<(String, Net)>) -> Vec<Named> {
    /// So many more bits than symbols make a bus too sparse to be one.
    const GAPS: usize = 1024;
    let mut groups = IndexMap::<_, Vec<_>>::new();
    for (symbol, net) in &symbols {
        let (base, index) = split_index(symbol);
        groups.entry((base, index.is_some())).or_default().push((symbol, index, *net));
    }
    let mut named = Vec::new();
    for ((base, is_bus), members) in groups {
        let indices = members.iter().filter_map(|&(_, index, _)| Some(index? as usize));
        let width = indices.clone().max().map_or(0, |highest| highest + 1);
        if is_bus && width <= members.len() + GAPS && indices.clone().all_unique() {
            let mut bits = vec![None; width];
            indices.zip(&members).for_each(|(index, &(.., net))| bits[index] = Some(net));
            named.push(Named { name: base.to_owned(), bits, is_bus });
        } else {
            named.extend(members.into_iter().map(|(symbol, _, net)| Named {
                name: symbol.clone(),
                bits: vec![Some(net)],
                is_bus: false,
            }));
        }
    }
    named
}

fn syntax_error(error: &ParseError, place_of_line: impl FnOnce(usize) -> Place) -> Fault {
    match &**error {
        InnerParseError::SyntaxError(error) => {
            malformed(place_of_line(error.location.line), error.msg.clone())
        }
        InnerParseError::IoError(error) => malformed(place_of_line(1), error.to_string()),
    }
}

fn malformed(place: Place, cause: String) -> Fault {
    Diagnostic::error("bad_aiger", format!("this is not valid AIGER: {cause}"))
        .label(place, "")
        .help("write the file again with the tool that made it")
}
