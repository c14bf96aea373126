//! Running the machine as built, with relays that are not ideal, and telling whose timing made a
//! run fail.

use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use relayc_compiler::{Fault, listed, plural};
use relayc_hardware::jitter::{self, Blame, Delays, Jitter, Jittered, Rig, Times};
use relayc_hardware::machine::{Kind, Machine, Names, Part, Sizes};
use relayc_runtime::Netlist;

use crate::failure::{Outcome, usage};
use crate::interrupt;
use crate::options::{PackingOptions, count};

const MOST_SHOWN: usize = 12;
const MOST_SEEDS: u64 = 10_000_000;

#[derive(Clone, clap::Args)]
pub struct JitterOptions {
    /// Run the machine as built, each relay with times of its own. `test` and `run` take a range too,
    /// such as 0..100. Or give the eighths of a tick to pull in and to drop out, as in K2=6/7,A3.K1=4/8;
    /// other parts then take 8/8
    #[arg(long, value_name = "SEED", value_parser = choice)]
    jitter: Option<Choice>,
    #[command(flatten)]
    pub relays: RelayOptions,
}

/// What the machine is built of.
#[derive(Clone, clap::Args)]
pub struct RelayOptions {
    /// By how many eighths of a tick a relay may be quicker than the slowest
    #[arg(long, value_name = "EIGHTHS", requires = "jitter", default_value_t = Jitter::USUAL_SPREAD)]
    #[arg(value_parser = clap::value_parser!(u8).range(..=i64::from(Jitter::WIDEST_SPREAD)))]
    pub spread: u8,
    #[command(flatten)]
    packing: PackingOptions,
}

#[derive(Clone)]
enum Choice {
    Seeds(Seeds),
    Times(Times),
}

#[derive(Clone)]
pub enum Seeds {
    One(u64),
    Range(Range<u64>),
}

impl RelayOptions {
    pub fn rig(&self, netlist: &Netlist) -> Result<Arc<Rig>, Fault> {
        Ok(Rig::new(Machine::new(netlist, &self.packing.poles)?))
    }

    /// The options that give these times, as they are typed.
    pub fn words(&self, times: &dyn Display) -> Vec<String> {
        let poles = &self.packing.poles;
        let poles = (*poles != Sizes::default()).then(|| format!("--poles={poles}"));
        [format!("--jitter={times}")].into_iter().chain(poles).collect()
    }
}

impl JitterOptions {
    /// Times that are given count as one seed, whose number means nothing.
    pub fn seeds(&self) -> Option<&Seeds> {
        self.jitter.as_ref().map(|choice| match choice {
            Choice::Seeds(seeds) => seeds,
            Choice::Times(_) => &Seeds::One(0),
        })
    }

    fn times(&self) -> Option<&Times> {
        if let Some(Choice::Times(times)) = &self.jitter { Some(times) } else { None }
    }

    /// For a command that shows one run.
    pub fn one_seed(&self) -> Outcome<Option<u64>> {
        match self.seeds() {
            Some(Seeds::Range(_)) => usage(
                "range_of_seeds",
                "this shows one run, and `--jitter` gives a range of seeds",
                "find a seed that fails with `relayc test --jitter 0..100`, and give that one",
            ),
            Some(&Seeds::One(seed)) => Ok(Some(seed)),
            None => Ok(None),
        }
    }

    pub fn rig(&self, netlist: &Netlist) -> Result<Arc<Rig>, Fault> {
        let rig = self.relays.rig(netlist)?;
        self.times().map_or(Ok(()), |times| times.check(&rig)).map(|()| rig)
    }

    pub fn apply(&self, seed: u64, rig: &Arc<Rig>) -> Jittered {
        let seeded = || Jitter { seed, spread: self.relays.spread }.apply(rig);
        self.times().map_or_else(seeded, |times| times.apply(rig))
    }

    /// Such as `jitter seed 7`.
    pub fn title(&self, seed: u64) -> String {
        self.times().map_or(format!("jitter seed {seed}"), |_| "these times".to_owned())
    }

    /// The options for one seed, as they are typed.
    pub fn words(&self, seed: u64) -> Vec<String> {
        let mut words = self.relays.words(self.times().map_or(&seed, |times| times));
        if self.relays.spread != Jitter::USUAL_SPREAD {
            words.insert(1, format!("--spread={}", self.relays.spread));
        }
        words
    }
}

impl Seeds {
    /// Those under which a run `fails`, in order. They are tried on all cores, until Ctrl-C.
    pub fn failing(&self, fails: impl Fn(u64) -> bool + Sync) -> Vec<u64> {
        let (first, count) = self.span();
        let seeds = (0..count).into_par_iter().map(|index| first + index);
        seeds.filter(|&seed| !interrupt::is_pressed() && fails(seed)).collect()
    }

    /// The first, and how many there are.
    pub fn span(&self) -> (u64, u64) {
        match self {
            &Self::One(seed) => (seed, 1),
            Self::Range(range) => (range.start, range.end - range.start),
        }
    }

    /// Such as `3 of 100 seeds fail: 7, 18, 64`. Runs of seeds are written as ranges.
    pub fn verdict(&self, failing: &[u64]) -> String {
        const MOST_LISTED: usize = 100;
        let runs = failing.chunk_by(|a, b| a + 1 == *b).flat_map(|run| match run {
            [first, _, _, .., last] => vec![format!("{first}..{}", last + 1)],
            _ => run.iter().map(u64::to_string).collect(),
        });
        let listed = runs.enumerate().take(MOST_LISTED + 1);
        let listed =
            listed.map(|(place, run)| if place < MOST_LISTED { run } else { "…".to_owned() });
        let verb = if failing.len() == 1 { "fails" } else { "fail" };
        format!(
            "{} of {} {verb}: {}",
            failing.len(),
            plural(self.span().1, "seed"),
            listed.format(", ")
        )
    }
}

fn choice(text: &str) -> Result<Choice, String> {
    match text.trim_start().starts_with(|it: char| it.is_ascii_alphabetic()) {
        true => text.parse().map(Choice::Times),
        false => seeds(text).map(Choice::Seeds),
    }
}

fn seeds(text: &str) -> Result<Seeds, String> {
    let number = |text: &str| {
        count::<u64>(text.trim())
            .map_err(|_| "write a seed, such as 7, or a range, such as 0..100".to_owned())
    };
    let Some((first, end)) = text.split_once("..") else { return number(text).map(Seeds::One) };
    let end = match end.strip_prefix('=') {
        Some(last) => number(last)?.saturating_add(1),
        None => number(end)?,
    };
    match number(first)?..end {
        range if range.is_empty() => {
            Err("the range is empty; its upper end is left out".to_owned())
        }
        range if range.end - range.start > MOST_SEEDS => {
            Err(format!("a range has at most {MOST_SEEDS} seeds"))
        }
        range => Ok(Seeds::Range(range)),
    }
}

/// A note for a relay whose coil was bought as several.
fn split_coil(machine: &Machine, blamed: &Part) -> Option<String> {
    let Kind::Relay(relay) = &blamed.kind else { return None };
    let twins = machine.relays().filter(|(part, it)| {
        (part.card, part.wire, it.mover) == (blamed.card, blamed.wire, relay.mover)
    });
    let (twins, poles): (Vec<_>, Vec<_>) =
        twins.map(|(part, it)| (part.designator(), it.poles.len())).unzip();
    let poles: usize = poles.iter().sum();
    (twins.len() > 1).then(|| {
        format!(
            "{} are one coil in the source; only a relay of {poles} poles would move as one",
            listed(twins)
        )
    })
}

/// Adds to `fault` the [title](JitterOptions::title) of its times, and the parts without whose timing `fails` is false. The run failed
/// after `ticks`: see [`jitter::blame`].
pub fn blame(
    fault: &mut Fault,
    (netlist, failed, title): (&Netlist, &Jittered, &str),
    ticks: u64,
    fails: impl FnMut(&Jittered, u64) -> bool,
) {
    let Blame { parts, is_minimal } = jitter::blame(failed, ticks, fails);
    if interrupt::is_pressed() {
        return;
    } else if parts.is_empty() {
        let note = format!("this is no race of {title}: it fails with ideal relays too");
        return fault.notes.push(note);
    }
    let claim = match is_minimal {
        true => "the timing of these relays matters",
        false => "the race is among these relays",
    };
    fault.notes.extend(notes(
        &format!("with {title}, {claim}"),
        netlist,
        &failed.rig.machine,
        &parts,
    ));
}

/// A list of `parts` with their times under a `heading`, and then any that is only part of a coil.
pub fn notes(
    heading: &str,
    netlist: &Netlist,
    machine: &Machine,
    parts: &[(&Part, Delays)],
) -> Vec<String> {
    let (shown, rest) = parts.split_at(parts.len().min(MOST_SHOWN));
    let names = Names::new(netlist, machine);
    let mut lines = vec![format!("{heading}:")];
    lines.extend(
        shown
            .iter()
            .map(|(part, delays)| format!("{} `{}` {delays}", part.designator(), names.part(part))),
    );
    lines.extend((!rest.is_empty()).then(|| format!("and {} more", rest.len())));
    let split = shown.iter().find_map(|(part, _)| split_coil(machine, part));
    [lines.join("\n")].into_iter().chain(split).collect()
}
