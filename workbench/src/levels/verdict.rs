//! A flaw in words: the case, the lamp, what it did and what it should do.

use std::iter::zip;

use itertools::Itertools;
use relayc_compiler::plural;

use super::exam::{Candidate, Exam, Flaw, WAIT_LIMIT, side_by_side};
use super::plan::{Case, Plan, Port};
use super::terms::{and, digit, does, is_digit, lit, should};

/// The most changes of a lamp that are told.
const LONGEST_RHYTHM: usize = 4;

pub fn worded(plan: &Plan, candidate: &Candidate, exam: &Exam, flaw: &Flaw) -> String {
    let (words, all) = (Words { plan, candidate }, &plan.trials[exam.trial].cases);
    let cases = &all[..exam.waits.len()];
    let when =
        || if plan.is_pattern { "From power-on".to_owned() } else { plan.story(cases, false) };
    match flaw {
        Flaw::Wrong { found, is_stuck } => {
            let case = &cases[cases.len() - 1];
            format!("{}, {}", plan.story(cases, *is_stuck), words.mismatch(case, found))
        }
        Flaw::Restless { flashing: Some(output) } => {
            let (port, wanted) = (plan.outputs[*output], cases[cases.len() - 1].wanted[*output]);
            let wanted = wanted.map_or("come to rest".to_owned(), |it| should(port, it));
            format!("{}, `{}` keeps flashing, but should {wanted}.", when(), port.name)
        }
        Flaw::Restless { flashing: None } => {
            format!("{}, some relays keep moving, but all should come to rest.", when())
        }
        Flaw::Offbeat { found, case } => words.offbeat(all, *case, found),
        Flaw::Endless => {
            format!("{}, the relays neither rest nor repeat in {WAIT_LIMIT} ticks.", when())
        }
        Flaw::Hazard => format!("{}, a chip has a short circuit.", when()),
    }
}

struct Words<'a> {
    plan: &'a Plan,
    candidate: &'a Candidate,
}

impl Words<'_> {
    /// Ends a sentence. A lamp is blamed before a clock that something feeds.
    fn mismatch(&self, case: &Case, found: &[u64]) -> String {
        let wrong =
            zip(&case.wanted, found).enumerate().filter_map(|(output, (&wanted, &found))| {
                Some((output, self.plan.outputs[output], found, wanted.filter(|&it| it != found)?))
            });
        let is_clock = |port: Port| self.plan.input(port.name).is_some();
        let (output, port, found, wanted) =
            wrong.min_by_key(|it| is_clock(it.1)).expect("the case is wrong");
        if is_clock(port) {
            return format!("power runs back into `{}`, which should be off.", port.name);
        }
        let mut text =
            format!("`{}` {}, but should {}", port.name, does(port, found), should(port, wanted));
        if port.width > 1 && found != 0 && !(is_digit(port) && digit(found).is_some()) {
            text += &format!(": {}", wrong_lamps(port, found, wanted));
        }
        if let Some(reading) = self.plan.reading(&case.wanted).filter(|_| is_digit(port)) {
            text += &format!(". The whole display should read {reading}");
        }
        let joined = self.joined(case, output, found ^ wanted);
        text + "."
            + &joined.map_or(String::new(), |[a, b]| format!(" A wire joins `{a}` to `{b}`."))
    }

    /// One of the `wrong` bits of an output, and a lamp that is the same wire but should differ.
    fn joined(&self, case: &Case, output: usize, wrong: u64) -> Option<[String; 2]> {
        let bits = |output: usize| {
            let levels =
                case.wanted[output].into_iter().flat_map(|it| (0..).map(move |bit| it >> bit & 1));
            zip(0_u32.., zip(&self.candidate.outputs[output], levels))
        };
        let name = |output: usize, bit| self.plan.outputs[output].bit_name(bit);
        bits(output).filter(|(bit, _)| wrong >> bit & 1 == 1).find_map(|(bit, (segment, level))| {
            (0..self.plan.outputs.len()).rev().find_map(|other| {
                let (its, _) = bits(other).find(|(_, it)| it.0 == segment && it.1 != level)?;
                Some([name(output, bit), name(other, its)])
            })
        })
    }

    fn offbeat(&self, cases: &[Case], first: usize, found: &[Vec<u64>]) -> String {
        let Plan { inputs: clocks, outputs, .. } = self.plan;
        // Where no clock gives the beat, each lamp must first have the right rhythm by itself.
        for (output, port) in outputs.iter().enumerate().filter(|_| clocks.is_empty()) {
            let own = rhythm(found.iter().map(|it| it[output]));
            let wanted = rhythm(cases.iter().filter_map(|it| it.wanted[output]));
            if own != wanted && cases.len() > 1 {
                let (own, wanted) = (told(&own), told(&wanted));
                return format!("`{}` is {own}, but should be {wanted}.", port.name);
            }
            if own.len() > 1 && cases.len() == 1 {
                return format!("`{}` flashes, but should be {}.", port.name, told(&wanted));
            }
        }
        let ticks = side_by_side(cases, first, found);
        let wrong = ticks.clone().filter(|(case, found)| case.first_wrong(found).is_some());
        let earliest = |it: &(&Case, _)| cases.iter().position(|case| case == it.0);
        let (case, seen) = wrong.min_by_key(earliest).expect("some tick is wrong");
        let beat = match zip(clocks, &case.inputs).find(|(_, level)| **level == 1) {
            Some((clock, _)) => format!("`{}` is on", clock.name),
            None if cases.len() == 1 => return self.mismatch(case, seen),
            None => format!("`{}` is {}", outputs[0].name, lit(seen[0])),
        };
        let (alike, mismatch) = (ticks.filter(|it| it.0 == case), self.mismatch(case, seen));
        match (alike.clone().filter(|it| it.1 == seen).count(), alike.count()) {
            (some, all) if some == all => format!("While {beat}, {mismatch}"),
            (some, all) => format!("In {some} of the {all} ticks in which {beat}, {mismatch}"),
        }
    }
}

fn wrong_lamps(port: Port, found: u64, wanted: u64) -> String {
    let advice = [(wanted & !found, "lit"), (found & !wanted, "dark")].into_iter();
    let mut advice = advice.filter(|it| it.0 != 0).map(|(bits, level)| {
        let bits = (0..port.width).filter(|bit| bits >> bit & 1 == 1);
        format!("{} should be {level}", and(bits.map(|bit| format!("`{}`", port.bit_name(bit)))))
    });
    advice.join(", and ")
}

/// How long a lamp stays at each level in its shortest cycle, from a moment at which it comes on.
/// One that never changes has a single entry.
fn rhythm(levels: impl Iterator<Item = u64>) -> Vec<(usize, u64)> {
    let mut levels = levels.collect_vec();
    let rise = levels.iter().circular_tuple_windows().position(|(before, after)| before < after);
    let Some(rise) = rise else { return vec![(1, levels[0])] };
    levels.rotate_left(rise + 1);
    let mut spans = levels.into_iter().dedup_with_count().collect_vec();
    let repeats =
        |&it: &usize| spans.len().is_multiple_of(it) && spans[it..] == spans[..spans.len() - it];
    spans.truncate((1..spans.len()).find(repeats).unwrap_or(spans.len()));
    spans
}

fn told(rhythm: &[(usize, u64)]) -> String {
    let span = |&(ticks, level): &(usize, u64)| {
        format!("{} for {}", lit(level), plural(ticks as u64, "tick"))
    };
    match rhythm {
        [(_, level)] => format!("{} all the time", lit(*level)),
        _ if rhythm.len() > LONGEST_RHYTHM => "flashing unevenly".to_owned(),
        _ => and(rhythm.iter().map(span)) + " in turn",
    }
}
