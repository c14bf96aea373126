//! Segments and paths in the user's own words.

use std::borrow::Cow;

use relayc_runtime::{Netlist, Segment};
use rustc_hash::FxHashMap;

use super::Part;
use super::why::{Hop, Rail, Way};

/// The paths of some segments, which are cheapest to look up all at once.
pub struct Names<'a> {
    netlist: &'a Netlist,
    paths: Paths,
}

/// The same without the netlist.
pub struct Paths(FxHashMap<Segment, String>);

impl Paths {
    /// The path, or else the segment's number, as in `#12`.
    pub fn name(&self, segment: Segment) -> Cow<'_, str> {
        self.0.get(&segment).map_or_else(|| format!("#{}", segment.0).into(), Cow::from)
    }
}

impl<'a> Names<'a> {
    pub fn new(netlist: &'a Netlist, segments: impl IntoIterator<Item = Segment>) -> Self {
        let segments: Vec<_> = segments.into_iter().collect();
        let paths = if segments.is_empty() { Vec::new() } else { netlist.relay_paths(&segments) };
        let named = segments.into_iter().zip(paths).filter_map(|(it, path)| Some((it, path?)));
        let ground = netlist.circuit().ground().filter(|&it| it != Segment::POWER);
        Self {
            netlist,
            paths: Paths(named.chain(ground.map(|it| (it, "ground".to_owned()))).collect()),
        }
    }

    pub fn into_paths(self) -> Paths {
        self.paths
    }

    /// Calls a segment by the name under which it was asked for.
    pub fn rename(&mut self, segment: Segment, path: String) {
        self.paths.0.insert(segment, path);
    }

    /// A private wire has none, and neither has a board's wire without a label.
    pub fn path(&self, segment: Segment) -> Option<&str> {
        self.paths.0.get(&segment).map(String::as_str)
    }

    pub fn name(&self, segment: Segment) -> Cow<'_, str> {
        self.paths.name(segment)
    }

    /// As in the language: `-[k]-`, `-[!k]-`, `->`, `-~-` or `-(k)-`.
    pub fn link(&self, part: Part) -> String {
        let circuit = self.netlist.circuit();
        match (part, part.contact(circuit), part.placed(circuit)) {
            (_, Some(it), _) => {
                let relay = self.declared_relay(part).map_or_else(|| self.name(it.coil), Cow::from);
                format!("-[{}{relay}]-", if it.normally_closed { "!" } else { "" })
            }
            (.., Some(placed)) => format!("-({})-", self.name(placed)),
            (Part::Load(_), ..) => "-~-".to_owned(),
            _ => "->".to_owned(),
        }
    }

    /// Its link, as the way meets it: a diode that blocks is `<-`.
    pub fn hop(&self, hop: &Hop) -> String {
        if hop.is_blocking_diode() { "<-".to_owned() } else { self.link(hop.part) }
    }

    /// The one that a contact is on, whatever else its coil's segment is called.
    fn declared_relay(&self, part: Part) -> Option<String> {
        let Part::Contact(index) = part else { return None };
        let (owner, local) = self.netlist.top().owner_of_contact(index as usize);
        let named = owner.wire(owner.chip.contacts[local].0.coil);
        self.netlist.wire_path(self.netlist.relay_named(named)?)
    }

    /// As a chain of links: `power -[a]- -[!b]- k -> y`. The middle of a long one is left out.
    pub fn chain(&self, way: &Way) -> String {
        const ENDS: usize = 8;
        let is_shown = way.rail == Rail::Supply || self.path(way.source).is_some();
        let mut words = Vec::from_iter(is_shown.then(|| self.name(way.source).into_owned()));
        for (index, hop) in way.hops.iter().enumerate() {
            if index < ENDS || index + ENDS >= way.hops.len() {
                words.push(self.hop(hop));
                words.extend(self.path(hop.to).map(str::to_owned));
            } else if index == ENDS {
                words.push(format!("… {} more …", way.hops.len() - 2 * ENDS));
            }
        }
        words.join(" ")
    }
}
