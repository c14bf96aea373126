//! Whether the supply can meet ground. Only then does it matter that ground is left out.

use std::path::Path;
use std::time::{Duration, Instant};

use itertools::Itertools;
use relayc_runtime::logic::{Gate, Graph, Logic, Term};
use relayc_runtime::{Netlist, Segment};
use rustc_hash::FxHashMap;

use super::chip::{Chip, GROUND};
use crate::analysis::sat::{self, Answer, Formula};
use crate::{Compiler, Diagnostic, Fault, MemoryFiles};

const PATIENCE: Duration = Duration::from_secs(10);

/// Looks for inputs, and a state at rest, in which a ground wire of `source` is powered. A short
/// that passes while relays move is left alone, as Digital's own relays would pass through it.
pub fn check(source: &str, top: &Chip) -> Result<(), Fault> {
    let Some((place, title)) = &top.grounded_by else { return Ok(()) };
    let files = MemoryFiles::default().with("grounded.relay", source);
    // Any error is reported when the real source is compiled.
    let Ok(netlist) = Compiler::new(&files).compile(Path::new("grounded.relay"), None) else {
        return Ok(());
    };
    let message = match short(&netlist) {
        Some(None) => return Ok(()),
        Some(Some(inputs)) if inputs.is_empty() => {
            "the supply meets ground while no input is on".to_owned()
        }
        Some(Some(inputs)) => {
            format!("the supply meets ground with these inputs on: {}", inputs.join(", "))
        }
        None => "the circuit is too intricate to rule out that the supply meets ground".to_owned(),
    };
    Err(Diagnostic::error("short_circuit", message)
        .label(*place, format!("the {title} is the first that leads to ground"))
        .help("use a pull-down in place of a contact to ground"))
}

/// The inputs that are on in a short circuit, if there is one. `None` if that stays unknown.
fn short(netlist: &Netlist) -> Option<Option<Vec<String>>> {
    let (circuit, inputs) = (netlist.circuit(), netlist.inputs());
    let grounds = netlist.top().descendants().filter_map(|instance| {
        Some(netlist.segment(instance.wire(instance.chip.signal(GROUND.into())?.wires.at(0))))
    });
    let wanted = circuit.coils.iter().copied().chain(grounds).collect_vec();
    let Logic { gates, outputs } = Logic::new(circuit, &inputs, &wanted).ok()?;
    let (mut graph, mut variables) = (Graph::default(), FxHashMap::<Gate, Term>::default());
    let mut variable =
        |graph: &mut Graph, leaf| *variables.entry(leaf).or_insert_with(|| sat::variable(graph));
    let copy = sat::copy(&mut graph, &gates, &mut variable);
    let (coils, grounds) = outputs.split_at(circuit.coils.len());
    let mut goal = grounds.iter().fold(Term::FALSE, |any, &ground| graph.or(any, copy(ground)));
    for (&coil, &now) in circuit.coils.iter().zip(coils) {
        let before = variable(&mut graph, Gate::Coil(coil));
        let moves = graph.xor(before, copy(now));
        goal = graph.and(goal, !moves);
    }
    let model = match Formula::new(&graph, goal).solve(Instant::now() + PATIENCE) {
        Answer::Never => return Some(None),
        Answer::Unknown => return None,
        Answer::When(model) => model,
    };
    let is_on = |input: &Segment| {
        variables.get(&Gate::Source(*input)).is_some_and(|&it| model.values(&graph)(it))
    };
    let on = inputs.into_iter().filter(is_on).take(20).collect_vec();
    Some(Some(netlist.segment_paths(&on).into_iter().flatten().collect()))
}
