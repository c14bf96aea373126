//! Where everything is, once the ladders are on sheets.

use std::fmt;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::elements::Symbol;
use crate::machine::Net;

/// Stands for a place that is not on these sheets. No place is longer.
pub const OUTSIDE: &str = "outside";
/// A label names so many other places.
const LISTED: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub sheet: usize,
    pub rung: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "/{}.{}", self.sheet, self.rung)
    }
}

#[derive(Default)]
pub struct References {
    /// By part.
    pub places: FxHashMap<(usize, Symbol), Place>,
    /// By card, the nets that have a pin which is not printed.
    pub leaving: FxHashSet<(usize, Net)>,
    labels: FxHashMap<(usize, Net), Labels>,
}

#[derive(Default)]
struct Labels {
    places: Vec<Place>,
    feed: Option<Place>,
    /// Two may be on one rung.
    count: usize,
}

impl References {
    pub fn add_label(&mut self, card: usize, net: Net, place: Place, is_fed: bool) {
        let labels = self.labels.entry((card, net)).or_default();
        labels.places.push(place);
        labels.count += 1;
        labels.feed = labels.feed.or(is_fed.then_some(place));
    }

    /// Call it when all labels have been added.
    pub fn sort(&mut self) {
        for Labels { places, .. } in self.labels.values_mut() {
            *places = places.iter().copied().sorted_unstable().dedup().collect();
        }
    }

    pub fn leaving_from(&self, card: usize, nets: impl Iterator<Item = Net>) -> FxHashSet<Net> {
        nets.filter(|&net| self.leaving.contains(&(card, net))).collect()
    }

    pub fn to(&self, part: usize, symbol: Symbol) -> String {
        self.places.get(&(part, symbol)).map_or(OUTSIDE.to_owned(), Place::to_string)
    }

    /// Up to four words for the label at `here`. Of many places they give the first feed and the
    /// two neighbours, so that all can be found by going on. A rail is on every sheet.
    pub fn of_net(&self, card: usize, net: Net, here: Place) -> Vec<String> {
        let labels =
            self.labels.get(&(card, net)).filter(|_| net != Net::SUPPLY && net != Net::GROUND);
        let Some(Labels { places, feed, count }) = labels else { return Vec::new() };
        let own = places.partition_point(|&it| it < here);
        let is_cut = places.len() > LISTED + 1;
        let shown = match is_cut {
            true => [places.len() - 1, 1]
                .map(|step| places[(own + step) % places.len()])
                .into_iter()
                .chain(*feed)
                .collect(),
            false => places.clone(),
        };
        let is_on_one_rung = places.len() == 1 && *count > 1;
        let shown =
            shown.into_iter().filter(|&it| it != here || is_on_one_rung).sorted_unstable().dedup();
        let more = if self.leaving.contains(&(card, net)) {
            Some(OUTSIDE)
        } else if *count == 1 {
            Some("(end)")
        } else {
            is_cut.then_some("…")
        };
        shown.map(|it| it.to_string()).chain(more.map(str::to_owned)).collect()
    }
}
