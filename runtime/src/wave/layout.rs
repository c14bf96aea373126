//! What a waveform shows: a scope for each instance, and a variable for each wire, bus and row.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::{Bus, Instance, Netlist, Segment, Signal, SignalKind, indexed_name};

/// A variable is written whole when one bit changes, so a wider bus is cut into slices.
const WIDEST: usize = 1_024;
const SLICE: usize = 32;

/// The default is every wire that has a name.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// How many levels of chips below the top.
    pub depth: Option<usize>,
    /// If there are any, only these wires and what lies inside these instances.
    pub paths: Vec<String>,
}

pub(super) struct Layout {
    pub entries: Vec<Entry>,
    /// The segments of each trace, lowest first. Variables on the same segments share one.
    pub traces: IndexSet<Vec<Segment>, FxBuildHasher>,
}

pub(super) enum Entry {
    Open {
        name: String,
        chip: String,
    },
    Close,
    /// A trace's first variable comes before those of every later trace.
    Variable {
        name: String,
        kind: SignalKind,
        trace: usize,
    },
}

impl Selection {
    /// The first of the paths that selects nothing.
    pub fn unknown_path(&self, netlist: &Netlist) -> Option<&str> {
        let is_unknown = |path: &&String| {
            let alone = Self { depth: self.depth, paths: vec![path.to_string()] };
            Layout::of(netlist, &alone).traces.is_empty()
        };
        self.paths.iter().find(is_unknown).map(String::as_str)
    }

    fn takes(&self, path: &str) -> bool {
        self.paths.is_empty() || self.paths.iter().any(|chosen| is_within(path, chosen))
    }

    fn leads_into(&self, path: &str) -> bool {
        self.takes(path) || self.paths.iter().any(|chosen| is_within(chosen, path))
    }
}

fn is_within(inner: &str, outer: &str) -> bool {
    let rest = inner.strip_prefix(outer);
    outer.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

impl Layout {
    pub fn of(netlist: &Netlist, selection: &Selection) -> Self {
        let mut layout = Self { entries: Vec::new(), traces: IndexSet::default() };
        // `None` stands for the end of a scope.
        let mut unvisited = vec![Some((netlist.top(), 0))];
        while let Some(next) = unvisited.pop() {
            let Some((instance, depth)) = next else {
                layout.entries.push(Entry::Close);
                continue;
            };
            if !selection.leads_into(&instance.path()) {
                continue;
            }
            layout.open(netlist, &instance, selection);
            unvisited.push(None);
            if selection.depth.is_none_or(|deepest| depth < deepest) {
                let children = instance.chip.children.iter().rev();
                unvisited.extend(children.map(|child| Some((instance.child(child), depth + 1))));
            }
        }
        layout
    }

    fn open(&mut self, netlist: &Netlist, instance: &Instance, selection: &Selection) {
        let chip = one_word(&instance.chip.name);
        let name = match &instance.parent {
            Some((_, child)) => one_word(&indexed_name(&child.name, &child.indices)),
            None => chip.clone(),
        };
        self.entries.push(Entry::Open { name, chip });
        let prefix = instance.path_to("");
        let signals = instance.chip.signals();
        let fields =
            signals.flat_map(|(name, at, it)| it.fields(&indexed_name(&name, &at.indices)));
        for (name, signal) in fields {
            for (row, wires) in signal.rows(&name) {
                if !selection.leads_into(&format!("{prefix}{row}")) {
                    continue;
                }
                let wires = wires.shifted(instance.offset.wires);
                let armatures = armatures(netlist, &signal, &wires);
                let armatures = armatures.map(|segments| (format!("{row}.armature"), segments));
                for (row, segments) in
                    [(row, netlist.segments(&wires))].into_iter().chain(armatures)
                {
                    if selection.takes(&format!("{prefix}{row}")) {
                        self.add(&one_word(&row), &signal, &segments);
                    }
                }
            }
        }
    }

    fn add(&mut self, name: &str, signal: &Signal, segments: &[Segment]) {
        let width = if segments.len() > WIDEST { SLICE } else { WIDEST };
        for (low, bits) in (0..).step_by(width).zip(segments.chunks(width)) {
            let name = match signal.shape[..] {
                [] => name.to_owned(),
                _ => format!("{name} [{}:{low}]", low + bits.len() - 1),
            };
            let trace = self.traces.insert_full(bits.to_vec()).0;
            self.entries.push(Entry::Variable { name, kind: signal.kind, trace });
        }
    }
}

/// Those of a row of timed relays, whose name shows only the coils.
fn armatures(netlist: &Netlist, signal: &Signal, row: &Bus) -> Option<Vec<Segment>> {
    let armature = |wire| Some(netlist.mechanism_named(wire)?.timed()?.armature);
    (signal.kind == SignalKind::Relay).then(|| row.iter().map(armature).collect())?
}

/// An imported name may hold anything, but in a VCD a space ends it and `$` starts a command.
fn one_word(name: &str) -> String {
    let word = name.replace(", ", ",");
    let word = word.replace(|letter: char| letter.is_whitespace() || letter.is_control(), "_");
    if word.is_empty() || word.starts_with('$') { format!("_{word}") } else { word }
}
