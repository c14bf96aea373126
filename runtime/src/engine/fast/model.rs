//! A circuit's tick as a machine, which is what every method but the flood is built from.
//!
//! The coils are all that a circuit remembers. So the machine whose outputs are the coils, each
//! the [`Logic`] of the coils before and of the sources, is the circuit. It knows only the inputs and
//! probes that it was built for, and a new one is needed when any other segment is set or read.

use std::sync::{Arc, OnceLock};

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::machine::{Machine, Origin};
use super::store::Ports;
use crate::logic::{Gate, Logic, Variable};
use crate::{Circuit, Segment};

const NO_PLACE: u32 = u32::MAX;

pub struct Model {
    pub circuit: Arc<Circuit>,
    pub machine: Machine,
    /// The machine's outputs: the circuit's coils in their order, then the other segments read.
    pub outputs: Vec<Segment>,
    /// The machine's inputs, in rising order: the segments that are set, and the clocks' outputs.
    pub sources: Vec<Segment>,
    output_of: Vec<u32>,
    source_of: Vec<u32>,
}

/// A model that is compiled when it is first needed. Leaps with inferred memories may never need it.
pub struct LazyModel {
    pub circuit: Arc<Circuit>,
    /// As the model has them.
    pub sources: Vec<Segment>,
    inputs: FixedBitSet,
    probes: FixedBitSet,
    model: OnceLock<Arc<Model>>,
}

impl LazyModel {
    pub fn new(circuit: &Arc<Circuit>, inputs: &FixedBitSet, probes: &FixedBitSet) -> Self {
        let (sources, inputs, probes) = (sources(circuit, inputs), inputs.clone(), probes.clone());
        Self { circuit: circuit.clone(), sources, inputs, probes, model: OnceLock::new() }
    }

    pub fn of(model: &Arc<Model>) -> Self {
        let probes = model.outputs.iter().map(|output| output.index()).collect();
        let (circuit, sources) = (model.circuit.clone(), model.sources.clone());
        Self { circuit, sources, inputs: FixedBitSet::new(), probes, model: model.clone().into() }
    }

    pub fn get(&self) -> &Arc<Model> {
        self.model.get_or_init(|| Arc::new(Model::new(&self.circuit, &self.inputs, &self.probes)))
    }

    /// Whether `segment` is none of the outputs.
    pub fn lacks(&self, segment: Segment) -> bool {
        !self.probes[segment.index()] && self.circuit.coils.binary_search(&segment).is_err()
    }
}

fn sources(circuit: &Circuit, inputs: &FixedBitSet) -> Vec<Segment> {
    let clocked = circuit.clocks.iter().map(|clock| clock.output);
    inputs
        .ones()
        .map(|index| Segment(index as u32))
        .chain(clocked)
        .sorted_unstable()
        .dedup()
        .collect()
}

impl Model {
    pub fn new(circuit: &Arc<Circuit>, inputs: &FixedBitSet, probes: &FixedBitSet) -> Self {
        let (segment, sources) = (|index| Segment(index as u32), sources(circuit, inputs));
        let mut output_of = vec![NO_PLACE; circuit.segment_count as usize];
        let mut wanted = Vec::new();
        for segment in circuit.coils.iter().copied().chain(probes.ones().map(segment)) {
            if output_of[segment.index()] == NO_PLACE {
                output_of[segment.index()] = wanted.len() as u32;
                wanted.push(segment);
            }
        }
        let (Logic { gates, outputs }, tangles) = Logic::with_tangles(circuit, &sources, &wanted);
        let source_of = places(&sources);
        let origin = |variable| match variable {
            Variable::Coil(coil) => Origin::Output(output_of[coil.index()]),
            Variable::Source(source) => Origin::Input(source_of[source.index()]),
            Variable::Member => Origin::Member,
        };
        let gates = gates.into_iter().map(|gate| gate.rewire(|operand| operand));
        let gates =
            gates.map(|gate| gate.unwrap_or_else(|it| Gate::Variable(origin(it)))).collect();
        let (coils, inputs, ports) = (circuit.coils.len(), sources.len(), Ports::default());
        let machine = Machine { gates, outputs, coils, inputs, tangles, ports };
        Self { circuit: circuit.clone(), machine, outputs: wanted, sources, output_of, source_of }
    }

    /// Of a `machine` that was made in another way. `circuit` need only have its clocks and coils.
    pub fn of_machine(
        circuit: Circuit,
        machine: Machine,
        outputs: Vec<Segment>,
        sources: Vec<Segment>,
    ) -> Self {
        let (output_of, source_of) = (places(&outputs), places(&sources));
        Self { circuit: Arc::new(circuit), machine, outputs, sources, output_of, source_of }
    }

    /// The place of `segment` among the outputs.
    pub fn output(&self, segment: Segment) -> Option<usize> {
        place(&self.output_of, segment)
    }

    /// The place of the first, if the others follow it.
    pub fn row_of_outputs(&self, segments: &[Segment]) -> Option<usize> {
        let first = self.output(*segments.first()?)?;
        let outputs = self.outputs.get(first..first + segments.len())?.iter().zip(segments);
        (outputs.fold(0, |differs, (a, b)| differs | a.0 ^ b.0) == 0).then_some(first)
    }

    /// The place of `segment` among the sources.
    pub fn source(&self, segment: Segment) -> Option<usize> {
        place(&self.source_of, segment)
    }
}

/// For each segment up to the highest in `list`, its place there.
fn places(list: &[Segment]) -> Vec<u32> {
    let mut places = vec![NO_PLACE; list.iter().max().map_or(0, |it| it.index() + 1)];
    (0..).zip(list).for_each(|(place, segment)| places[segment.index()] = place);
    places
}

fn place(places: &[u32], segment: Segment) -> Option<usize> {
    places.get(segment.index()).filter(|&&it| it != NO_PLACE).map(|&it| it as usize)
}
