//! A path to a few wires, which remembers where each value of its indices has led.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use relayc_compiler::path::{Path, Step};
use relayc_compiler::value::Small;
use relayc_runtime::{Bus, Segment};
use relayc_syntax::ast::{Expr, ExprKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::tree::{Tree, is_constant, is_wire};
use crate::probe::{Probe, check_settable};

pub(in crate::testing) struct Found {
    pub bus: Bus,
    pub segments: Box<[Segment]>,
    pub is_settable: bool,
}

pub(super) enum ResolvedPath {
    Fixed(Rc<Found>),
    Indexed(Box<Indexed>),
}

pub(super) struct Indexed {
    path: Path,
    /// Those that change, each with its place among the steps of the path.
    indices: Vec<(usize, Tree)>,
    found: FxHashMap<SmallVec<[i64; 2]>, Rc<Found>>,
}

impl ResolvedPath {
    pub fn new(probe: &mut Probe, expr: &Expr) -> Option<Self> {
        let outward = Vec::from_iter(std::iter::successors(Some(expr), |it| it.base()));
        let (root, steps) = outward.split_last()?;
        root.name().filter(|&name| is_wire(probe, name))?;
        let mut indices = Vec::new();
        for (place, step) in steps.iter().rev().enumerate() {
            match &step.kind {
                _ if step.parts()[1..].iter().all(|it| is_constant(probe, it)) => {}
                ExprKind::Index(pair) => indices.push((place, Tree::value(probe, &pair[1])?)),
                _ => return None,
            }
        }
        let path = Path::of(probe, expr).ok()??;
        if indices.is_empty() {
            return Found::at(probe, &path).map(Self::Fixed);
        }
        Some(Self::Indexed(Indexed { path, indices, found: FxHashMap::default() }.into()))
    }

    #[inline]
    pub fn find(&mut self, probe: &mut Probe, steps: &mut u64) -> Option<&Rc<Found>> {
        match self {
            Self::Fixed(found) => Some(found),
            Self::Indexed(indexed) => indexed.find(probe, steps),
        }
    }
}

impl Indexed {
    fn find(&mut self, probe: &mut Probe, steps: &mut u64) -> Option<&Rc<Found>> {
        let mut key = SmallVec::new();
        for (place, tree) in &mut self.indices {
            let Step::Index(index, _) = &mut self.path.steps[*place] else { return None };
            *index = tree.evaluate(probe, steps)?.number.try_into().ok()?;
            key.push(*index);
        }
        Some(match self.found.entry(key) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Found::at(probe, &self.path)?),
        })
    }
}

impl Found {
    /// `None` unless the wires read as a small value.
    fn at(probe: &mut Probe, path: &Path) -> Option<Rc<Self>> {
        let (wires, netlist) = (probe.scope.select(path).ok()?, probe.scope.netlist);
        let is_small = wires.shape.len() < 2 && (1..=Small::WIDEST).contains(&wires.bus.width());
        is_small.then(|| {
            Rc::new(Self {
                bus: wires.bus.clone(),
                segments: netlist.segments(&wires.bus).into(),
                is_settable: check_settable(netlist, &wires.bus, path.place()).is_ok(),
            })
        })
    }
}
