//! And-inverter graphs in the AIGER 1.9 format, binary and ASCII.

mod model;
mod order;
mod parse;
mod symbols;

use itertools::Itertools;
use relayc_compiler::value::Outcome;
use relayc_compiler::{Diagnostic, Fault, decode_text, error};
use relayc_runtime::{Place, SignalKind};
use rustc_hash::FxHashMap;

use super::Import;
use super::gates::{Design, Edge, Gate, Net, Node, Port, Storage};
pub use model::{Model, Property, Verdict, Witness};
use parse::{Graph, Literal, Parser};
use symbols::Named;

pub(super) fn read(import: &mut Import, bytes: &[u8]) -> Outcome<Design> {
    let graph = parse(import, bytes)?;
    refuse_assumptions(&graph, import.place)?;
    warn_of_open_starts(import, &graph);

    let mut design = Design::new(&import.stem());
    let mut variables = FxHashMap::from_iter([(0, Net::ZERO)]);
    variables.extend(graph.defined().map(|literal| (literal / 2, design.add(Node::Pin))));
    // Each relay holds what its symbol names, which may be the inverse of the latch.
    for (position, latch) in graph.latches.iter().enumerate() {
        let is_inverted = symbols::is_inverted(&graph, position);
        variables.entry(latch.state / 2).and_modify(|net| *net = net.inverted_if(is_inverted));
    }
    let net = |literal: Literal| variables[&(literal / 2)].inverted_if(literal % 2 == 1);

    for &[output, a, b] in &graph.gates {
        design[net(output)] = Node::Gate(Gate::and(net(a), net(b)));
    }

    let own_clock = own_clock(&graph).map(net);
    let mut states = Vec::new();
    for (position, latch) in graph.latches.iter().enumerate() {
        let is_inverted = symbols::is_inverted(&graph, position);
        let [state, data] = [latch.state, latch.next].map(|it| net(it).inverted_if(is_inverted));
        let clock = own_clock.unwrap_or_else(|| design.implied_clock());
        design[state] = Node::Storage(Box::new(Storage {
            access: None,
            initial: latch.initial.is_some_and(|initial| initial != is_inverted),
            loads: Vec::new(),
            edge: Some(Edge { clock, enable: Net::ONE, data }),
        }));
        states.push(state);
    }
    for Named { name, bits, .. } in symbols::registers(&graph, &states) {
        design.registers.push((name, bits.into_iter().flatten().collect()));
    }

    for (kind, literals, section, unnamed) in [
        (SignalKind::In, &graph.inputs, 'i', "i"),
        (SignalKind::Out, &graph.outputs, 'o', "o"),
        (SignalKind::Out, &graph.bad_states, 'b', "bad"),
    ] {
        let nets = literals.iter().copied().map(net).collect_vec();
        for named in symbols::ports(&graph, section, unnamed, &nets) {
            add_port(&mut design, kind, named);
        }
    }
    Ok(design)
}

fn add_port(design: &mut Design, kind: SignalKind, Named { name, bits, is_bus }: Named) {
    let pins = bits.into_iter().map(|bit| match bit {
        Some(input) if kind == SignalKind::In => input,
        _ => {
            let pin = design.add(Node::Pin);
            bit.into_iter().for_each(|value| design.feed_pin(pin, value));
            pin
        }
    });
    let pins = pins.collect();
    design.ports.push(Port { name, kind, pins, is_bus });
}

/// Yosys keeps a design's clock as an input that nothing reads.
fn own_clock(graph: &Graph) -> Option<Literal> {
    let is_clock = |name: &str| ["clk", "clock"].iter().any(|it| name.eq_ignore_ascii_case(it));
    let clocks = graph.symbols.iter().filter(|((section, _), it)| *section == 'i' && is_clock(it));
    let mut clocks = clocks.unique_by(|(_, name)| *name).map(|(&(_, at), _)| graph.inputs[at]);
    clocks.find(|clock| graph.used().all(|literal| literal / 2 != clock / 2))
}

fn warn_of_open_starts(import: &mut Import, graph: &Graph) {
    let mut open = graph.latches.iter().positions(|latch| latch.initial.is_none());
    let Some(first) = open.next() else { return };
    let name = symbols::latch_symbol(graph, first);
    let message = match open.count() {
        0 => format!("the latch `{name}` has no initial value, and starts at 0"),
        more => format!("the latch `{name}` and {more} more have no initial value, and start at 0"),
    };
    import.warn(Diagnostic::warning("no_initial_value", message).label(import.place, ""));
}

/// The header decides between binary and ASCII, whatever the file's ending. Each gate of the result
/// comes after its operands.
fn parse(import: &mut Import, bytes: &[u8]) -> Outcome<Graph> {
    /// On its way to becoming a relay, a variable takes the memory of about so many parts.
    const PARTS_A_VARIABLE: u64 = 12;
    let text = (!bytes.starts_with(b"aig ")).then(|| decode_text(bytes));
    let fault = |import: &mut Import, line, cause| {
        malformed(text.as_ref().map_or(import.place, |text| import.quote(text, line)), cause)
    };
    let mut parser = Parser::new(text.as_ref().map_or(bytes, |text| text.as_bytes()));
    let header = parser.header().map_err(|cause| fault(import, parser.line, cause))?;
    // Inputs take no room in a binary file, so its length does not limit them.
    import.room_for(u64::from(header.inputs) * PARTS_A_VARIABLE)?;
    let mut graph = parser.graph(&header).map_err(|cause| fault(import, parser.line, cause))?;
    graph.gates = order::sorted_gates(&graph).map_err(|cause| malformed(import.place, cause))?;
    Ok(graph)
}

fn refuse_assumptions(graph: &Graph, place: Place) -> Result<(), Fault> {
    let names = ["invariant constraint `c0`", "justice property `j0`", "fairness constraint `f0`"];
    let counts = [graph.constraints.len(), graph.justice.len(), graph.fairness.len()];
    match counts.into_iter().zip(names).find(|&(count, _)| count > 0) {
        Some((_, property)) => Err(error!("aiger_property", "the {property} cannot become relays")
            .label(place, "")
            .note("it tells a model checker which runs count, and a circuit has all its runs")
            .help("remove it, or make it an output; `relayc prove` takes the file as it is")),
        None => Ok(()),
    }
}

fn malformed(place: Place, cause: String) -> Fault {
    error!("bad_aiger", "this is not valid AIGER: {cause}")
        .label(place, "")
        .help("write the file again with the tool that made it")
}
