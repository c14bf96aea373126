//! What depends on when a simulator runs a block.

use itertools::Itertools;
use relayc_compiler::{Diagnostic, error};
use rustc_hash::{FxHashMap, FxHashSet};

use super::super::json::{Bit, Cell, Module};
use super::cones::Cones;
use super::registers::SCAN;
use super::{Bits, Editor, Refusal};
use crate::names::split_word;

/// A cell for the events of one block: its loads by rank, and last its clock. `A` has the signals,
/// and `B` their active levels. `Y` marks the first that is active, just after any has become so.
pub const EDGES: &str = "relayc$edges";

pub fn detect_edges(editor: &mut Editor) {
    let scan = editor.module.ports[SCAN].bits.clone();
    for (_, cell) in editor.take(|cell| cell.kind == EDGES) {
        let events = cell.port("A").iter().zip(cell.port("B"));
        let active: Bits = events.map(|(&a, &b)| editor.test("$eq", &[a], &[b])).collect();
        // A latch that is always open lags by one of the sequencer's steps.
        let before = editor.signals(active.len());
        let parameters = [("WIDTH", active.len()), ("EN_POLARITY", 0)];
        editor.add("$dlatch", &parameters, &[("EN", &scan), ("D", &active), ("Q", &before)]);
        let edges = active.iter().zip(before).map(|(&now, was)| editor.test("$gt", &[now], &[was]));
        let edges = edges.collect_vec();
        let mut runs = editor.any(&edges);
        for (&active, &load) in active.iter().zip(cell.port("Y")) {
            let loads = editor.test("$logic_and", &[runs], &[active]);
            editor.assign(&[load], &[loads]);
            runs = editor.test("$gt", &[runs], &[active]);
        }
    }
}

pub fn refuse_delays(module: &Module) -> Option<Refusal<'_>> {
    let mark = module.netnames.values().find(|it| it.attributes.is_set("relayc_delay"))?;
    let fault = error!("initial_delay", "this `initial` block assigns after a delay")
        .note("relays have initial values, but no time other than their clocks")
        .help("count the edges of a clock, or put the block under `ifndef SYNTHESIS");
    Some((fault, &mark.attributes))
}

/// A clock that is assigned with `=` has its edge before any `<=` takes effect, but the sequencer
/// gives it a step of its own. That shows only where data passes to or from such a clock.
pub fn refuse_early_clocks(module: &Module) -> Option<Refusal<'_>> {
    let clocks = Clocks::of(module);
    let flip_flops = module.cells.values().filter(|cell| !cell.port("CLK").is_empty());
    let domains = flip_flops.into_group_map_by(|cell| clocks.edge(cell));
    let causes: FxHashMap<_, _> = domains.keys().map(|&it| (it, clocks.cause(it))).collect();
    causes.values().find_map(|cause| cause.divider)?;
    let cause_of = |bit| causes.get(&clocks.edge(clocks.flip_flop(bit)?));
    domains.iter().sorted_by_key(|(edge, _)| *edge).find_map(|(edge, readers)| {
        let reader = &causes[edge];
        let data = readers.iter().flat_map(|cell| cell.port("D")).copied().collect_vec();
        let divider = clocks.cones.sources(&data).into_iter().find_map(|bit| {
            let writer = cause_of(bit)?;
            let shares_edge = |other: &Cause| !other.edges.is_disjoint(&writer.edges);
            if reader.lag > writer.lag && shares_edge(reader) && !clocks.early.contains_key(&bit) {
                return reader.divider;
            }
            let mut later = reader.edges.iter().filter_map(|&(clock, _)| cause_of(clock));
            writer.divider.filter(|_| later.any(|it| it.lag < writer.lag && shares_edge(it)))
        })?;
        let message = format!(
            "the clock `{}` is assigned with `=`, and data passes between it and a related clock",
            clocks.early[&divider]
        );
        let fault = Diagnostic::error("blocking_clock", message)
            .note("its edge would come before the `<=` of the edge that makes it, which relays cannot do")
            .help("assign it with `<=`, or use it as an enable on the one clock");
        Some((fault, &clocks.flip_flop(divider)?.attributes))
    })
}

/// Whether any flip-flop or memory has a clock that is assigned with `=`.
pub fn has_early_clock(module: &Module) -> bool {
    let clocks = Clocks::of(module);
    let used = module.cells.values().flat_map(|it| [it.port("CLK"), it.port("WR_CLK")]).flatten();
    used.unique().any(|&clock| clocks.cause((clock, true)).divider.is_some())
}

/// A clock, and whether it rises.
type Edge = (Bit, bool);

struct Clocks<'a> {
    cones: Cones<'a>,
    /// The flip-flops that are assigned with `=`, and their names.
    early: FxHashMap<Bit, &'a str>,
}

/// The `edges` that lead to another through at most `lag` early flip-flops, such as `divider`.
#[derive(Default)]
struct Cause {
    edges: FxHashSet<Edge>,
    lag: usize,
    divider: Option<Bit>,
}

impl<'a> Clocks<'a> {
    fn of(module: &'a Module) -> Self {
        let mut clocks = Self { cones: Cones::of(module), early: FxHashMap::default() };
        for (path, named) in &module.netnames {
            let name = split_word(path).0.rsplit('.').next();
            for &bit in &named.bits {
                let names =
                    clocks.flip_flop(bit).and_then(|it| it.attributes.text("relayc_blocking"));
                if names.is_some_and(|names| names.split(' ').any(|it| Some(it) == name)) {
                    clocks.early.insert(bit, path);
                }
            }
        }
        clocks
    }

    fn flip_flop(&self, bit: Bit) -> Option<&'a Cell> {
        self.cones.driver(bit).map(|(cell, _)| cell).filter(|cell| !cell.port("CLK").is_empty())
    }

    fn edge(&self, cell: &Cell) -> Edge {
        (self.cones.origin(cell.port("CLK")[0]), cell.parameters.is_set("CLK_POLARITY"))
    }

    fn cause(&self, edge: Edge) -> Cause {
        let (mut cause, mut seen) = (Cause::default(), FxHashSet::default());
        let mut waiting = vec![(edge, 0)];
        while let Some(((clock, rises), lag)) = waiting.pop() {
            cause.lag = cause.lag.max(lag);
            for source in self.cones.sources(&[clock]) {
                match self.flip_flop(source).filter(|_| self.early.contains_key(&source)) {
                    Some(divider) if seen.insert(source) => {
                        cause.divider.get_or_insert(source);
                        waiting.push((self.edge(divider), lag + 1));
                    }
                    Some(_) => {}
                    None => {
                        cause.edges.extend([(source, rises), (source, rises == (source == clock))])
                    }
                }
            }
        }
        cause
    }
}
