//! A file's own properties, in AIGER's semantics: a step is a clock of its latches, and no relay is built.

use std::path::Path;
use std::time::{Duration, Instant};

use itertools::Itertools;
use relayc_compiler::{Outcome, Session, error, out_of_memory};
use relayc_runtime::logic::Term;
use relayc_runtime::{ChipBuilder, Netlist, Place, SignalKind, TooLarge, memory};
use relayc_verify::prove::temporal;
use relayc_verify::safety::{Latch, Safety, Stimulus, System, Trace};
use relayc_verify::sat;
use rustc_hash::FxHashMap;

use super::parse::{Graph, Literal};
use crate::import::Import;
use crate::names::Names;

pub struct Model {
    graph: Graph,
    system: System,
    terms: Values<Term>,
}

pub struct Property {
    /// As a witness names it, such as `b0` or `j2`.
    pub label: String,
    pub name: Option<String>,
    /// `None` for justice and fairness.
    bad: Option<Literal>,
}

pub enum Verdict {
    Unreachable,
    /// It is unreachable, but no run keeps to the constraints for ever.
    Vacuous,
    Reached {
        witness: Witness,
        is_shortest: bool,
    },
    /// It is not reached in so many steps.
    Unknown {
        steps: u64,
    },
    /// It speaks of infinite runs.
    NotChecked,
}

pub struct Witness {
    /// Each latch in the first step.
    pub start: Vec<bool>,
    /// Each input in each step.
    pub inputs: Vec<Vec<bool>>,
}

impl Model {
    pub fn read(session: &mut Session, path: &Path, top: Option<&str>) -> Outcome<Self> {
        /// A gate may take two bytes in the file, and is kept in several forms.
        const GROWTH: u64 = 64;
        let bytes = (session.files.read(path)).map_err(|cause| {
            error!("unreadable_file", "cannot read `{}`: {cause}", path.display())
        })?;
        memory::room_for(bytes.len() as u64, GROWTH).map_err(out_of_memory)?;
        let mut import = Import::new(session, path);
        import.refuse_top(top)?;
        let graph = super::parse(&mut import, &bytes)?;

        let (mut system, mut terms) = (System::default(), Values::new());
        for &literal in graph.inputs.iter().chain(graph.latches.iter().map(|it| &it.state)) {
            terms.set(literal, sat::variable(&mut system.graph));
        }
        terms.evaluate(&graph, |a, b| system.graph.and(a, b));
        system.latches.extend(graph.latches.iter().map(|latch| Latch {
            now: terms.of(latch.state),
            next: terms.of(latch.next),
            start: latch.initial,
        }));
        for &constraint in &graph.constraints {
            system.constraint = system.graph.and(system.constraint, terms.of(constraint));
        }
        Ok(Self { graph, system, terms })
    }

    /// Before version 1.9 the outputs stood for the bad states, and they do in a file with no others.
    pub fn properties(&self) -> Vec<Property> {
        let Graph { outputs, bad_states, justice, fairness, .. } = &self.graph;
        let is_old = bad_states.is_empty() && justice.is_empty();
        let (section, literals) = if is_old { ('o', outputs) } else { ('b', bad_states) };
        let bad = literals.iter().enumerate().map(|(at, &bad)| ('b', section, at, Some(bad)));
        let liveness = [('j', justice.len()), ('f', fairness.len())].into_iter();
        let liveness =
            liveness.flat_map(|(it, count)| (0..count).map(move |at| (it, it, at, None)));
        let property = |(letter, section, at, bad)| Property {
            label: format!("{letter}{at}"),
            name: self.graph.symbol(section, at).map(Into::into),
            bad,
        };
        bad.chain(liveness).map(property).collect()
    }

    /// A verdict on each of `properties`, which may each take so much `time`.
    pub fn check(&mut self, properties: &[Property], time: Duration) -> Vec<Verdict> {
        let goals = properties.iter().map(|it| self.terms.of(it.bad.unwrap_or(0))).collect_vec();
        let safe = properties.iter().positions(|it| it.bad.is_some()).collect();
        let answers = temporal::search(&mut self.system, &goals, safe, Vec::new(), time);
        let is_vacuous = answers.iter().any(|it| it.1 == Safety::Proved)
            && temporal::dead_end(&mut self.system, Instant::now() + time).is_some();
        let mut verdicts = properties.iter().map(|_| Verdict::NotChecked).collect_vec();
        for (index, safety) in answers {
            verdicts[index] = match safety {
                Safety::Proved if is_vacuous => Verdict::Vacuous,
                Safety::Proved => Verdict::Unreachable,
                Safety::Unknown { steps } => Verdict::Unknown { steps },
                Safety::Reached { trace, is_shortest } => {
                    let witness = self.witness(&trace);
                    assert!(
                        self.is_witness(&witness, &properties[index]),
                        "the file agrees with the formulas"
                    );
                    Verdict::Reached { witness, is_shortest }
                }
            };
        }
        verdicts
    }

    /// For a waveform: a chip that is nothing but a port for each input, latch, output and bad state,
    /// and their levels in `witness`.
    pub fn recording(&self, witness: &Witness) -> Result<(Netlist, Stimulus), TooLarge> {
        let (graph, mut chip) = (&self.graph, ChipBuilder::new("aiger", Place::NOWHERE, u32::MAX));
        let latches = graph.latches.iter().map(|latch| latch.state).collect();
        let (mut ports, mut names) = (Vec::new(), Names::default());
        for (section, literals) in
            [('i', &graph.inputs), ('l', &latches), ('o', &graph.outputs), ('b', &graph.bad_states)]
        {
            for (at, &literal) in literals.iter().enumerate() {
                let name =
                    names.fresh(graph.symbol(section, at).unwrap_or(&format!("{section}{at}")));
                let wires = chip.wires(1)?;
                ports.push((literal, wires.at(0)));
                chip.signal(name.as_str().into(), &[], SignalKind::In, &[], wires, Place::NOWHERE)
                    .expect("the names differ");
            }
        }
        let mut steps = Vec::new();
        self.replay(witness, |values| {
            steps.push(ports.iter().filter(|it| values.of(it.0)).map(|it| it.1).collect());
        });
        Ok((Netlist::flatten(chip.finish()?, Vec::new()), Stimulus(steps)))
    }

    fn is_witness(&self, witness: &Witness, property: &Property) -> bool {
        let (mut is_allowed, mut is_bad) = (true, false);
        self.replay(witness, |values| {
            is_allowed &= self.graph.constraints.iter().all(|&it| values.of(it));
            is_bad = property.bad.is_some_and(|it| values.of(it));
        });
        is_allowed && is_bad
    }

    fn witness(&self, Trace(steps): &Trace) -> Witness {
        let is_set = |step: usize, literal| steps[step].contains(&self.terms.of(literal));
        let latches = self.graph.latches.iter();
        let inputs = |step| self.graph.inputs.iter().map(|&input| is_set(step, input)).collect();
        Witness {
            start: latches.map(|it| it.initial.unwrap_or_else(|| is_set(0, it.state))).collect(),
            inputs: (0..steps.len()).map(inputs).collect(),
        }
    }

    /// Simulates the file's own gates, which owe nothing to the prover's, and shows each step.
    fn replay(&self, witness: &Witness, mut look: impl FnMut(&Values<bool>)) {
        let (graph, mut values, mut state) = (&self.graph, Values::new(), witness.start.clone());
        for inputs in &witness.inputs {
            graph.inputs.iter().zip(inputs).for_each(|(&input, &level)| values.set(input, level));
            graph.latches.iter().zip(state).for_each(|(it, level)| values.set(it.state, level));
            values.evaluate(graph, |a, b| a && b);
            look(&values);
            state = graph.latches.iter().map(|latch| values.of(latch.next)).collect();
        }
    }
}

impl Witness {
    /// In AIGER's witness format.
    pub fn text(&self, property: &Property) -> String {
        let digits =
            |bits: &Vec<bool>| String::from_iter(bits.iter().map(|&it| if it { '1' } else { '0' }));
        let vectors = [&self.start].into_iter().chain(&self.inputs).map(digits).join("\n");
        format!("1\n{}\n{vectors}\n.\n", property.label)
    }
}

/// A level or a term for each variable. An ASCII file's numbers may have vast gaps.
struct Values<V>(FxHashMap<Literal, V>);

impl<V: Copy + From<bool> + std::ops::Not<Output = V>> Values<V> {
    fn new() -> Self {
        Self(FxHashMap::from_iter([(0, false.into())]))
    }

    fn set(&mut self, defined: Literal, value: V) {
        self.0.insert(defined / 2, value);
    }

    fn of(&self, literal: Literal) -> V {
        let value = self.0[&(literal / 2)];
        if literal % 2 == 1 { !value } else { value }
    }

    fn evaluate(&mut self, graph: &Graph, mut and: impl FnMut(V, V) -> V) {
        for &[output, a, b] in &graph.gates {
            self.set(output, and(self.of(a), self.of(b)));
        }
    }
}
