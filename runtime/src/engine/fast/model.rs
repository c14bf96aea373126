//! A circuit as Boolean logic, which is what every method but the flood is built from.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use crate::logic::{Gate, Logic, Tangle, Term};
use crate::{Circuit, Segment};

const NO_OUTPUT: u32 = u32::MAX;

pub struct Model {
    pub circuit: Arc<Circuit>,
    pub gates: Vec<Gate>,
    /// The circuit's coils in their order, and then the other segments that are read.
    pub outputs: Vec<Term>,
    pub tangles: Vec<Tangle>,
    /// In rising order: the inputs, and the clocks' outputs.
    pub sources: Vec<Segment>,
    output_of: Vec<u32>,
}

impl Model {
    pub fn new(circuit: &Arc<Circuit>, inputs: &FixedBitSet, probes: &FixedBitSet) -> Self {
        let segment = |index| Segment(index as u32);
        let clocked = circuit.clocks.iter().map(|clock| clock.output);
        let sources = inputs.ones().map(segment).chain(clocked).sorted().dedup().collect_vec();
        let mut output_of = vec![NO_OUTPUT; circuit.segment_count as usize];
        let mut wanted = Vec::new();
        for segment in circuit.coils.iter().copied().chain(probes.ones().map(segment)) {
            if output_of[segment.index()] == NO_OUTPUT {
                output_of[segment.index()] = wanted.len() as u32;
                wanted.push(segment);
            }
        }
        let (Logic { gates, outputs }, tangles) = Logic::with_tangles(circuit, &sources, &wanted);
        Self { circuit: circuit.clone(), gates, outputs, tangles, sources, output_of }
    }

    pub fn coil_count(&self) -> usize {
        self.circuit.coils.len()
    }

    /// The place of `segment` among the outputs.
    pub fn output(&self, segment: Segment) -> Option<usize> {
        Some(self.output_of[segment.index()]).filter(|&it| it != NO_OUTPUT).map(|it| it as usize)
    }

    /// The place of `segment` among the sources.
    pub fn source(&self, segment: Segment) -> Option<usize> {
        self.sources.binary_search(&segment).ok()
    }

    /// What a gate reads, counting the outputs and then the sources.
    pub fn variable(&self, gate: usize) -> Option<usize> {
        match self.gates[gate] {
            Gate::Coil(coil) => self.output(coil),
            Gate::Source(segment) => Some(self.outputs.len() + self.source(segment)?),
            _ => None,
        }
    }

    pub fn variable_count(&self) -> usize {
        self.outputs.len() + self.sources.len()
    }

    /// How often each gate is an operand, an output or an input of a tangle.
    pub fn reader_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.gates.len()];
        let operands = self.gates.iter().flat_map(Gate::operands).chain(&self.outputs).copied();
        let tangled = self.tangles.iter().flat_map(Tangle::inputs);
        operands.chain(tangled).for_each(|term| counts[term.index()] += 1);
        counts
    }
}
