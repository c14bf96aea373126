//! What is done to a circuit in a run.

use std::sync::Arc;

use relayc_compiler::{Constants, Limits};
use relayc_hardware::jitter::Jittered;
use relayc_runtime::{Circuit, Engine, EngineKind, Netlist, Segment};
use relayc_syntax::ast::Expr;

/// What [`Options`](crate::Options) ask for, with every name resolved. It runs without the compiler, on any thread.
pub struct Stimulus {
    pub netlist: Arc<Netlist>,
    pub constants: Constants,
    pub limits: Limits,
    pub(crate) kind: EngineKind,
    /// The machine as built, if it is that which runs.
    pub jittered: Option<Jittered>,
    /// In the order of their ticks.
    pub inputs: Vec<Input>,
    /// What these were before tick 0.
    pub(crate) presets: Vec<(Segment, bool)>,
    pub last_set: u64,
    pub ticks: Option<u64>,
    pub until: Option<Expr>,
    pub wait_limit: u64,
}

/// From `tick` on, `segment` is a source, or is not.
#[derive(Clone, Copy)]
pub struct Input {
    pub tick: u64,
    pub segment: Segment,
    pub source: bool,
}

impl Stimulus {
    /// An engine that stands before tick 0.
    pub fn start(&self) -> Box<dyn Engine> {
        self.start_with(self.jittered.as_ref())
    }

    pub fn start_with(&self, jittered: Option<&Jittered>) -> Box<dyn Engine> {
        let inputs = Vec::from_iter(self.inputs.iter().map(|input| input.segment));
        let ideal = || self.kind.start(self.netlist.circuit(), &inputs);
        let mut engine = jittered.map_or_else(ideal, |it| Box::new(it.start()));
        self.presets.iter().for_each(|&(segment, powered)| engine.preset(segment, powered));
        engine.foresee(self.ticks.filter(|_| self.until.is_none()).unwrap_or(0));
        self.ticks.inspect(|&ticks| engine.foresee_end(ticks));
        engine
    }

    /// With ideal relays, on the circuit with more parts after its own.
    pub fn start_on(&self, circuit: &Arc<Circuit>) -> Box<dyn Engine> {
        let inputs = Vec::from_iter(self.inputs.iter().map(|input| input.segment));
        let mut engine = self.kind.start(circuit, &inputs);
        self.presets.iter().for_each(|&(segment, powered)| engine.preset(segment, powered));
        engine
    }

    /// The inputs of `tick`, and the tick of the input after them.
    pub fn inputs_of(&self, tick: u64) -> (&[Input], Option<u64>) {
        let ahead = &self.inputs[self.inputs.partition_point(|input| input.tick < tick)..];
        let (due, later) = ahead.split_at(ahead.partition_point(|input| input.tick == tick));
        (due, later.first().map(|input| input.tick))
    }
}
