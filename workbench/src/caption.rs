//! A trace in a sentence or two.

use itertools::Itertools;
use relayc_verify::Part;
use relayc_verify::why::Feed;

/// What the ways of a feed meet on the board. Anything may be met more than once.
#[derive(Default)]
pub struct Caption<'a> {
    /// The parts that do not conduct, each with the chip that it is in.
    pub gaps: Vec<(Part, Option<&'a str>)>,
    /// The labels at which ways start, and whether each is on.
    pub sources: Vec<(&'a str, bool)>,
    pub chips: Vec<&'a str>,
}

impl Caption<'_> {
    pub fn text(&self, feed: &Feed) -> String {
        let has_gap = |chip: &str| self.gaps.iter().any(|it| it.1 == Some(chip));
        let chips = self
            .chips
            .iter()
            .unique()
            .filter(|chip| !has_gap(chip))
            .map(|chip| format!("`{chip}`"))
            .join(", ");
        let through = if chips.is_empty() { chips } else { format!(" Chips on the way: {chips}.") };
        self.verdict(feed) + &through
    }

    fn verdict(&self, feed: &Feed) -> String {
        let ways = match feed.ways().len() + feed.blocked().len() {
            1 => "way".to_owned(),
            count => format!("{count} ways"),
        };
        match feed {
            _ if feed.is_powered() => {
                let source =
                    self.sources.first().map_or("the supply".into(), |it| format!("`{}`", it.0));
                format!("**Lit.** Power comes from {source}.")
            }
            Feed::Placed(_) => "**Dark.** A coil or lamp inside a chip is off.".to_owned(),
            _ if feed.ways().is_empty() && feed.blocked().is_empty() => {
                "**Dark.** No wire leads here from any power.".to_owned()
            }
            _ if feed.all_ways().iter().all(|way| way.hops.is_empty()) => {
                format!("**Dark.** No wire leads here from any power, and {}.", self.causes())
            }
            Feed::Unpowered { has_more: true, .. } => {
                format!("**Dark.** On the nearest {ways}, {}. There are more.", self.causes())
            }
            _ => format!("**Dark.** On its {ways}, {}.", self.causes()),
        }
    }

    fn causes(&self) -> String {
        let kinds = self.gaps.iter().unique().map(|&(part, chip)| {
            let words = match part {
                Part::Contact(_) => ["switch is open", "switches are open"],
                Part::Diode(_) => ["diode blocks", "diodes block"],
                Part::Load(_) => ["resistor is too weak", "resistors are too weak"],
            };
            (chip, words)
        });
        let parts = kinds.sorted_unstable().dedup_with_count().map(|(count, (chip, words))| {
            let inside = chip.map(|chip| format!(" in `{chip}`")).unwrap_or_default();
            format!("{count} {}{inside}", words[usize::from(count > 1)])
        });
        let off = self.sources.iter().filter(|it| !it.1).unique();
        parts.chain(off.map(|(label, _)| format!("`{label}` is off"))).join(", ")
    }
}
