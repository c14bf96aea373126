//! Finding the ways that answer for one segment in one tick.
//!
//! Being grounded is searched for as being fed is, with the diodes turned round. A resistor is a gap
//! while the other rail holds the wire that it leads to: whatever holds a wire further on, with no
//! resistor between, holds that one too.
//!
//! Any label of a board can be set, but to be told so of an output explains nothing. So a label that
//! is not set starts a way only if it looks like an input: it lies on no way from another kind of
//! source, and has no lamp.

use std::cell::LazyCell;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use relayc_runtime::lists::Lists;
use relayc_runtime::{Circuit, Netlist, Segment, SignalKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::search::{Link, Search};
use super::{End, Feed, Hop, Moment, Rail, Way};
use crate::{Part, parts_by_segment};

/// More would bury the answer: a bus line may have thousands.
const MOST_WAYS: usize = 8;
/// So many are looked at, to find those whose contacts could be closed together.
const MOST_CANDIDATES: usize = 64;

/// Finds paths in one circuit. A search costs only as much as the parts that it passes.
#[derive(Debug)]
pub struct Tracer {
    circuit: Arc<Circuit>,
    parts: Lists<Part>,
    /// Inputs and clocks.
    switchable: FixedBitSet,
    /// The `inout` ports, which may be inputs or outputs, and whether each has a lamp.
    labels: FxHashMap<Segment, bool>,
}

/// What a search may pass. Each allows all that those before it do.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Passing {
    /// Closed contacts and diodes.
    Strongly,
    Resistors,
    Gaps,
    /// Diodes the wrong way round.
    Anything,
}

/// The labels at which a way may start though they are not set.
type Starts<'a> = &'a dyn Fn(Segment) -> bool;

impl Tracer {
    /// `inputs` are the segments that a user could set.
    pub fn new(circuit: &Arc<Circuit>, inputs: &[Segment]) -> Self {
        let mut switchable = FixedBitSet::with_capacity(circuit.segment_count as usize);
        let clocks = circuit.clocks.iter().map(|clock| &clock.output);
        switchable.extend(inputs.iter().chain(clocks).map(|segment| segment.index()));
        let (parts, labels) = (parts_by_segment(circuit), FxHashMap::default());
        Self { circuit: circuit.clone(), parts, switchable, labels }
    }

    /// One that knows the ports of `netlist`. `inputs` are further segments that a user could set.
    pub fn of(netlist: &Netlist, inputs: &[Segment]) -> Self {
        let of_kind = |kind| {
            let signals =
                netlist.top_chip().signals().map(|it| it.2).filter(move |it| it.kind == kind);
            signals.flat_map(|it| netlist.segments(&it.wires))
        };
        let lamps: FxHashSet<_> = of_kind(SignalKind::Lamp).collect();
        let mut labels: FxHashMap<_, _> =
            of_kind(SignalKind::Inout).map(|it| (it, lamps.contains(&it))).collect();
        let clocks = netlist.circuit().clocks.iter().map(|clock| clock.output);
        for input in of_kind(SignalKind::In).chain(clocks) {
            labels.remove(&input);
        }
        Self { labels, ..Self::new(netlist.circuit(), &[&netlist.inputs(), inputs].concat()) }
    }

    /// No way starts at these unless they are set, though they may be labels.
    pub fn with_outputs(mut self, outputs: impl IntoIterator<Item = Segment>) -> Self {
        outputs.into_iter().for_each(|output| self.switchable.remove(output.index()));
        self
    }

    pub fn feed(&self, moment: &impl Moment, target: Segment) -> Feed {
        let own = self.reach(moment, Rail::Supply, target);
        let loads = self.circuit.loads().iter().filter(|load| load.on == Some(target));
        let placed = loads.flat_map(|it| [[it.a, it.b], [it.b, it.a]]).map(|[high, low]| {
            let end =
                |segment, rail| End { segment, rail, feed: self.reach(moment, rail, segment) };
            let mut ends = vec![end(high, Rail::Supply), end(low, Rail::Ground)];
            if !ends.iter().all(|end| end.feed.is_powered()) {
                ends.retain(|end| !end.feed.is_powered());
            }
            Feed::Placed(ends)
        });
        placed.min_by_key(Feed::gaps).filter(|_| !own.is_powered()).unwrap_or(own)
    }

    /// Whether `target` is fed, or grounded.
    fn reach(&self, moment: &impl Moment, rail: Rail, target: Segment) -> Feed {
        let whole = |passing| self.whole_way(moment, rail, target, passing);
        if let Some(way) = whole(Passing::Strongly).or_else(|| whole(Passing::Resistors)) {
            return Feed::Powered(way);
        }
        let ([mut nearest, mut blocked], is_cut_short) = self.broken_ways(moment, rail, target);
        let has_more = is_cut_short || nearest.len() + blocked.len() > MOST_WAYS;
        nearest.truncate(MOST_WAYS);
        blocked.truncate(MOST_WAYS - nearest.len());
        let resistors = nearest.iter().flat_map(Way::deciding);
        let held =
            resistors.filter(|hop| matches!(hop.part, Part::Load(_))).map(|hop| match rail {
                Rail::Supply => hop.to,
                Rail::Ground => hop.part.other_end(&self.circuit, hop.to),
            });
        let mut held = held.unique().collect_vec();
        held.extend(held.is_empty().then_some(target));
        let opposed = held
            .into_iter()
            .filter_map(|it| self.whole_way(moment, rail.other(), it, Passing::Strongly));
        let opposed = opposed.filter(|way| Some(way.target()) != self.root(rail.other())).collect();
        Feed::Unpowered { nearest, blocked, has_more, opposed }
    }

    /// Those that could conduct and those that a diode blocks, and whether any were passed over.
    fn broken_ways(
        &self,
        moment: &impl Moment,
        rail: Rail,
        target: Segment,
    ) -> ([Vec<Way>; 2], bool) {
        let ways = |passing, starts: Starts| self.ways(moment, rail, target, passing, starts);
        let (mut nearest, mut is_cut_short) = ways(Passing::Gaps, &|_| false);
        let passed: FxHashSet<_> = nearest.iter().flat_map(|it| &it.hops).map(|it| it.to).collect();
        let is_input = |label| !self.labels[&label] && !passed.contains(&label);
        if !self.labels.is_empty() {
            (nearest, is_cut_short) = ways(Passing::Gaps, &is_input);
        }

        // Most diodes are there to block. One is news if it alone holds the power back, or if there
        // is no other way.
        let is_port =
            self.switchable.contains(target.index()) && !self.labels.contains_key(&target);
        let mut blocked = Vec::new();
        if !is_port && !self.circuit.diodes.is_empty() && nearest.len() < MOST_WAYS {
            let is_stranded = nearest.iter().all(|way| way.hops.is_empty());
            blocked = ways(Passing::Anything, &|label| nearest.is_empty() && is_input(label)).0;
            blocked.retain(|way| way.is_blocked() && (is_stranded || way.gaps() == 1));
        }
        if nearest.is_empty() && blocked.is_empty() && !self.labels.is_empty() {
            (nearest, is_cut_short) = ways(Passing::Gaps, &|_| true);
        }
        ([nearest, blocked], is_cut_short)
    }

    fn root(&self, rail: Rail) -> Option<Segment> {
        if rail == Rail::Supply { Some(Segment::POWER) } else { self.circuit.ground() }
    }

    /// By the fewest parts. `passing` allows no gaps.
    fn whole_way(
        &self,
        moment: &impl Moment,
        rail: Rail,
        target: Segment,
        passing: Passing,
    ) -> Option<Way> {
        let root = self.root(rail)?;
        let links_into =
            |to| self.links_into(moment, rail, to, passing, &|_| false).filter(|it| it.conducts);
        let links = if target == root {
            Vec::new()
        } else {
            Search::new(root, target, links_into).next()?
        };
        Some(way(rail, root, links))
    }

    /// The fewest gaps first, and whether any were passed over.
    fn ways(
        &self,
        moment: &impl Moment,
        rail: Rail,
        target: Segment,
        passing: Passing,
        starts: Starts,
    ) -> (Vec<Way>, bool) {
        let root = self.root(rail).expect("ground is only looked for where there is one");
        let mut search =
            Search::new(root, target, |to| self.links_into(moment, rail, to, passing, starts));
        let found = search.by_ref().take(MOST_CANDIDATES);
        let mut ways = found.map(|links| way(rail, root, links)).collect_vec();
        let is_cut_short = search.is_cut_short || ways.len() == MOST_CANDIDATES;
        if ways.iter().any(|way| self.could_conduct(way)) {
            ways.retain(|way| self.could_conduct(way));
        }
        (ways, is_cut_short)
    }

    fn links_into(
        &self,
        moment: &impl Moment,
        rail: Rail,
        to: Segment,
        passing: Passing,
        starts: Starts,
    ) -> impl Iterator<Item = Link> {
        let conducts = moment.is_source(to);
        let could_be_set =
            self.switchable.contains(to.index()) && (!self.labels.contains_key(&to) || starts(to));
        let is_source = rail == Rail::Supply && (conducts || could_be_set);
        let source = is_source.then_some(Link { from: Segment::POWER, to, part: None, conducts });
        let is_held = LazyCell::new(move || {
            self.whole_way(moment, rail.other(), to, Passing::Strongly).is_some()
        });
        let parts = self.parts[to.index()].iter().filter_map(move |&part| {
            let from = part.other_end(&self.circuit, to);
            let is_forwards = match rail {
                Rail::Supply => part.upstream_of(&self.circuit, to).is_some(),
                Rail::Ground => part.downstream_of(&self.circuit, to).is_some(),
            };
            let conducts = match (part, part.contact(&self.circuit)) {
                _ if Some(from) == self.root(rail.other()) => return None,
                (_, Some(stuck)) if stuck.coil == Segment::POWER => {
                    (!stuck.normally_closed).then_some(true)?
                }
                (Part::Contact(index), Some(contact)) => moment.is_closed(index, contact),
                (Part::Load(_), _) => {
                    (is_forwards && passing >= Passing::Resistors).then(|| !*is_held)?
                }
                _ => (is_forwards || passing == Passing::Anything).then_some(is_forwards)?,
            };
            Some(Link { from, to, part: Some(part), conducts })
        });
        source.into_iter().chain(parts)
    }

    /// Whether it does without both sides of one changeover.
    fn could_conduct(&self, way: &Way) -> bool {
        let mut sides = FxHashMap::default();
        let mut contacts = way.hops.iter().filter_map(|hop| hop.part.contact(&self.circuit));
        contacts.all(|it| *sides.entry(it.coil).or_insert(it.normally_closed) == it.normally_closed)
    }
}

/// `links` start at the rail, which is `root`. The way follows the current.
fn way(rail: Rail, root: Segment, links: Vec<Link>) -> Way {
    let mut way = Way { rail, source: root, source_is_on: true, hops: Vec::new() };
    for Link { from, to, part, conducts } in links {
        match (part, rail) {
            (Some(part), Rail::Supply) => way.hops.push(Hop { part, conducts, to }),
            (Some(part), Rail::Ground) => {
                way.hops.push(Hop { part, conducts, to: from });
                way.source = to;
            }
            (None, _) => (way.source, way.source_is_on) = (to, conducts),
        }
    }
    if rail == Rail::Ground {
        way.hops.reverse();
    }
    way
}
