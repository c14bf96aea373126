//! The model, written as plainly as it is stated.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

use super::Engine;
use crate::{Circuit, Segment};

#[derive(Clone)]
pub struct Reference {
    circuit: Arc<Circuit>,
    /// A contact is an edge each way, a diode is one.
    paths: Arc<DiGraph<(), Passage>>,
    sources: FixedBitSet,
    powered: Vec<bool>,
    previous: Vec<bool>,
    watched: Vec<Segment>,
    ticks: u64,
}

#[derive(Clone, Copy)]
enum Passage {
    Diode,
    Contact { coil: Segment, normally_closed: bool },
}

impl Reference {
    pub fn new(circuit: &Arc<Circuit>) -> Self {
        let count = circuit.segment_count as usize;
        let mut paths = DiGraph::new();
        for _ in 0..count {
            paths.add_node(());
        }
        for contact in &circuit.contacts {
            let (coil, normally_closed) = (contact.coil, contact.normally_closed);
            for (from, to) in [(contact.a, contact.b), (contact.b, contact.a)] {
                paths.add_edge(
                    from.0.into(),
                    to.0.into(),
                    Passage::Contact { coil, normally_closed },
                );
            }
        }
        for diode in &circuit.diodes {
            paths.add_edge(diode.from.0.into(), diode.to.0.into(), Passage::Diode);
        }
        let mut powered = vec![false; count];
        for segment in circuit.presets.iter().chain([&Segment::POWER]) {
            powered[segment.index()] = true;
        }
        Self {
            circuit: circuit.clone(),
            paths: Arc::new(paths),
            sources: FixedBitSet::with_capacity(count),
            previous: powered.clone(),
            powered,
            watched: Vec::new(),
            ticks: 0,
        }
    }

    fn tick(&mut self) {
        std::mem::swap(&mut self.previous, &mut self.powered);
        self.powered.fill(false);
        let high = self.circuit.clocks.iter().filter(|clock| clock.pattern.is_high(self.ticks));
        let mut reached = vec![Segment::POWER.index()];
        reached.extend(self.sources.ones().chain(high.map(|clock| clock.output.index())));
        while let Some(segment) = reached.pop() {
            if std::mem::replace(&mut self.powered[segment], true) {
                continue;
            }
            for edge in self.paths.edges(NodeIndex::new(segment)) {
                let conducts = match *edge.weight() {
                    Passage::Diode => true,
                    Passage::Contact { coil, normally_closed } => {
                        self.previous[coil.index()] != normally_closed
                    }
                };
                if conducts && !self.powered[edge.target().index()] {
                    reached.push(edge.target().index());
                }
            }
        }
        self.ticks += 1;
    }

    fn any_changed(&self, segments: &[Segment]) -> bool {
        segments.iter().any(|it| self.powered[it.index()] != self.previous[it.index()])
    }

    fn run_until(&mut self, ticks: u64, stop: impl Fn(&Self) -> bool) -> bool {
        (0..ticks).any(|_| {
            self.tick();
            stop(self)
        })
    }
}

impl Engine for Reference {
    fn ticks(&self) -> u64 {
        self.ticks
    }

    fn set(&mut self, segment: Segment, source: bool) {
        self.sources.set(segment.index(), source);
    }

    fn preset(&mut self, segment: Segment, powered: bool) {
        self.powered[segment.index()] = powered || segment == Segment::POWER;
    }

    fn powered(&mut self, segment: Segment) -> bool {
        self.powered[segment.index()]
    }

    fn coils(&mut self) -> FixedBitSet {
        let mut coils = FixedBitSet::with_capacity(self.circuit.coils.len());
        for (index, coil) in self.circuit.coils.iter().enumerate() {
            coils.set(index, self.powered[coil.index()]);
        }
        coils
    }

    fn watch(&mut self, segments: &[Segment]) {
        self.watched = segments.to_vec();
    }

    fn run(&mut self, ticks: u64) {
        self.run_until(ticks, |_| false);
    }

    fn run_until_change(&mut self, ticks: u64) -> bool {
        self.run_until(ticks, |engine| engine.any_changed(&engine.watched))
    }

    fn run_until_settled(&mut self, ticks: u64) -> bool {
        self.run_until(ticks, |engine| !engine.any_changed(&engine.circuit.coils))
    }

    fn fork(&self) -> Box<dyn Engine> {
        Box::new(self.clone())
    }
}
