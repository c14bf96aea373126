//! The claims of a netlist, as gates over its wires and their past.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use relayc_compiler::{Aspect, Claim, Compiler, Fault, Reading, STANDARD_FOLDER, error};
use relayc_runtime::logic::{Gate, Term};
use relayc_runtime::{Bus, Chip, Instance, Netlist, Place, Segment, Wire};
use relayc_syntax::ast::ClaimKind;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::prove::equation::{self, Subject};
use crate::prove::free_wires;
use crate::prove::test_text::wires_text;
use crate::sat::{self, Graph, Name};

#[derive(Default)]
pub struct Monitor {
    /// Assumptions come first, and what must be reachable last.
    pub checks: Vec<Check>,
    /// Each follows its operands, and a tap follows what it looks back on.
    pub(super) gates: Vec<Gate<Tap>>,
    /// The value of each gate before power-on.
    pub(super) before: Vec<bool>,
    /// A run ends with the tick in which one of these is on.
    pub(super) alarms: Vec<Segment>,
}

/// One statement of one chip, in every instance and in each turn of the loops around it. What must
/// be reachable is a check for each turn.
pub struct Check {
    pub kind: ClaimKind,
    pub place: Place,
    /// The chip that has it, unless that is the top one.
    pub inner: Option<String>,
    /// Where a loop has made several checks of the statement, which this is, from 0.
    pub turn: Option<usize>,
    pub cases: Vec<Case>,
}

pub struct Case {
    pub claim: Arc<Claim>,
    /// The path of the instance, which is empty for the top chip.
    pub instance: String,
    /// Where its wires start among the top chip's.
    offset: u32,
    pub(super) holds: Term,
    /// It is due in every step of a tick, and not just once.
    pub(super) is_of_the_present: bool,
    /// How many ticks back it looks.
    pub(super) reach: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Tap {
    Powered(Segment),
    Driven(Wire),
    /// What a term was so many ticks ago, at least one.
    Past(Term, u64),
    /// Whether a term is true, and has been for so many ticks with this one.
    Held(Term, u64),
}

impl Monitor {
    /// The claims of the top chip and of every instance. An instance of one of the library's chips
    /// is left out: those are proved for any inputs, and assume nothing.
    pub fn of(compiler: &Compiler, netlist: &Netlist) -> Result<Self, Fault> {
        Self::with(compiler, netlist, compiler.claims(netlist.top_chip()))
    }

    /// The same, with the top chip's specs for steady inputs as what they say of runs from power-on.
    pub fn with_steady_specs(compiler: &Compiler, netlist: &Netlist) -> Result<Self, Fault> {
        let (chip, inputs) = (netlist.top_chip(), free_wires(netlist));
        let steady = compiler.specs(chip).iter().map(|spec| Arc::new(spec.as_claim(&inputs)));
        Self::with(
            compiler,
            netlist,
            &steady.chain(compiler.claims(chip).iter().cloned()).collect_vec(),
        )
    }

    /// The same, with `own` as the claims of the top chip.
    pub fn with(compiler: &Compiler, netlist: &Netlist, own: &[Arc<Claim>]) -> Result<Self, Fault> {
        let is_watched =
            |chip: &Chip| !compiler.claims(chip).is_empty() && !is_standard(netlist, chip);
        let has_inner = netlist.top_chip().definitions().into_iter().rev().skip(1).any(is_watched);
        let inner = has_inner.then(|| netlist.top().descendants().skip(1)).into_iter().flatten();
        let inner = inner.filter(|it| is_watched(it.chip)).map(|it| (compiler.claims(it.chip), it));
        Self::new(netlist, [(own, netlist.top())].into_iter().chain(inner))
    }

    /// Of the top chip alone.
    pub fn own(netlist: &Netlist, claims: &[Arc<Claim>]) -> Result<Self, Fault> {
        Self::new(netlist, [(claims, netlist.top())].into_iter())
    }

    fn new<'a>(
        netlist: &Netlist,
        instances: impl Iterator<Item = (&'a [Arc<Claim>], Instance<'a>)>,
    ) -> Result<Self, Fault> {
        let (mut graph, mut checks) = (Graph::default(), IndexMap::new());
        let mut taps = Taps { netlist, offset: 0, is_top: true, known: FxHashMap::default() };
        for (claims, instance) in instances {
            (taps.offset, taps.is_top) = (instance.offset.wires, instance.parent.is_none());
            for (turn, claim) in claims.iter().enumerate() {
                let Claim { kind, place, ref condition } = **claim;
                let is_reachable = kind == ClaimKind::Reachable;
                if is_reachable && !taps.is_top {
                    continue;
                }
                let holds =
                    equation::holds(&mut graph, condition, &mut taps).map_err(|obstacle| {
                        error!("uncheckable", "this cannot be checked")
                            .label(place, obstacle.to_string())
                    })?;
                let check = checks.entry((
                    std::ptr::from_ref(instance.chip),
                    place,
                    is_reachable.then_some(turn),
                ));
                let inner = || (!taps.is_top).then(|| instance.chip.name.clone());
                check
                    .or_insert_with(|| Check {
                        kind,
                        place,
                        inner: inner(),
                        turn: None,
                        cases: Vec::new(),
                    })
                    .cases
                    .push(Case {
                        claim: claim.clone(),
                        instance: instance.path(),
                        offset: taps.offset,
                        holds,
                        is_of_the_present: condition.is_of_the_present(),
                        reach: condition.reach(),
                    });
            }
        }
        let mut checks = Vec::from_iter(checks.into_values());
        checks.sort_by_key(|check| check.kind);
        let reachable = checks.iter_mut().filter(|check| check.kind == ClaimKind::Reachable);
        for turns in
            reachable.into_group_map_by(|check| check.place).into_values().filter(|it| it.len() > 1)
        {
            turns.into_iter().enumerate().for_each(|(turn, check)| check.turn = Some(turn));
        }
        let meanings = FxHashMap::from_iter(taps.known.into_iter().map(|(tap, term)| (term, tap)));
        let named = |gate: &Gate<Name>| {
            gate.rewire(|it| it).unwrap_or_else(|it| Gate::Variable(meanings[&it.term()]))
        };
        let gates = Vec::from_iter(graph.gates().iter().map(named));
        let alarms = netlist.circuit().rails.iter().flat_map(|rails| rails.alarms()).collect();
        Ok(Self { checks, before: before_power_on(netlist, &gates), gates, alarms })
    }

    /// Those that it reads.
    pub fn segments(&self) -> Vec<Segment> {
        let read = self.gates.iter().filter_map(|gate| match gate.variable()? {
            Tap::Powered(segment) => Some(segment),
            _ => None,
        });
        read.chain(self.alarms.iter().copied()).collect()
    }
}

impl Check {
    /// Whether it limits the inputs, rather than being something to prove.
    pub fn is_assumed(&self) -> bool {
        self.kind == ClaimKind::Assume && self.inner.is_none()
    }
}

impl Case {
    /// The wires that it speaks of, each once and with its path.
    pub fn wires(&self, netlist: &Netlist) -> Vec<(String, Bus)> {
        let mut all = Vec::<Bus>::new();
        for reading in self.claim.condition.readings().into_iter().take(MOST_WIRES * 8) {
            let bus = reading.bus.shifted(self.offset);
            if all.len() < MOST_WIRES && bus.width() > 0 && !all.contains(&bus) {
                all.push(bus);
            }
        }
        all.into_iter().map(|bus| (wires_text(netlist, &bus), bus)).collect()
    }
}

/// More would not be read.
const MOST_WIRES: usize = 16;

/// Whether `chip` is one of the library's.
pub fn is_standard(netlist: &Netlist, chip: &Chip) -> bool {
    netlist.files().get(chip.place.file as usize).is_some_and(|it| it.starts_with(STANDARD_FOLDER))
}

/// Wires have been as preset for ever, but nothing has held yet.
fn before_power_on(netlist: &Netlist, gates: &[Gate<Tap>]) -> Vec<bool> {
    let presets = FxHashSet::from_iter(netlist.circuit().presets.iter().chain([&Segment::POWER]));
    let mut values = Vec::<bool>::with_capacity(gates.len());
    for gate in gates {
        values.push(match gate.variable() {
            Some(Tap::Powered(segment)) => presets.contains(&segment),
            Some(Tap::Past(term, _)) => term.among(&values),
            _ => gate.evaluate(|index| values[index]).unwrap_or(false),
        });
    }
    values
}

/// Reads the wires of one instance.
struct Taps<'a> {
    netlist: &'a Netlist,
    offset: u32,
    is_top: bool,
    known: FxHashMap<Tap, Term>,
}

impl Taps<'_> {
    fn tap(&mut self, graph: &mut Graph, tap: Tap, ago: u64) -> Term {
        let now = *self.known.entry(tap).or_insert_with(|| sat::variable(graph));
        if ago == 0 { now } else { self.tap(graph, Tap::Past(now, ago), 0) }
    }
}

impl Subject for Taps<'_> {
    /// An instance does just what it would alone if the outside fed all of its ports that are
    /// powered. So that is what counts as driven there.
    fn read(&mut self, graph: &mut Graph, Reading { bus, aspect }: &Reading) -> Vec<Term> {
        let bus = bus.shifted(self.offset);
        let bit = |wire| match aspect {
            Aspect::Driven { .. } if self.is_top => {
                self.tap(graph, Tap::Driven(wire), aspect.ago())
            }
            _ => self.tap(graph, Tap::Powered(self.netlist.segment(wire)), aspect.ago()),
        };
        bus.iter().map(bit).collect()
    }

    fn held(&mut self, graph: &mut Graph, condition: Term, ticks: u64, ago: u64) -> Term {
        if ticks == 0 { Term::TRUE } else { self.tap(graph, Tap::Held(condition, ticks), ago) }
    }
}
