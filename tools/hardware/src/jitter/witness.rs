//! A run that a proof has found, made as plain as it can be.

use std::collections::BTreeSet;

use relayc_verify::safety::{Stimulus, System, Trace};

use super::blame::{blame, narrow};
use super::{Delays, Jittered, Stepping, Times};

/// Parts of the circuit times ticks, in all tries at plainer inputs. It takes a second or two.
const MOST_WORK: u64 = 200_000_000;
const WORK_A_TICK: u64 = 200;

/// Real parts within the spread, and inputs, with which something happens.
pub struct Witness {
    pub stimulus: Stimulus,
    /// Of the parts whose times matter. All others are the slowest.
    pub times: Times,
    /// It is what `times` give.
    pub jittered: Jittered,
    /// Whether these inputs fail with ideal relays too, if the last of them are left for a while.
    pub is_no_race: bool,
}

impl Witness {
    /// Changes the run of `trace` only in ways after which it still `gets_there`. Nothing is to blame
    /// for what `is_wanted`.
    pub(super) fn new(
        stepping: &Stepping,
        (system, trace): (&System, &Trace),
        is_wanted: bool,
        gets_there: impl Fn(&Jittered, &Stimulus) -> bool,
    ) -> Self {
        let (found, mut stimulus) =
            (stepping.jittered(system, trace), stepping.stimulus(system, trace));
        let (rig, ticks) = (&found.rig, stimulus.0.len() as u64);
        let tries = MOST_WORK / (ticks * (rig.machine.circuit.parts() + WORK_A_TICK));
        calm(&mut stimulus, tries, |it| gets_there(&found, it));
        let quick = narrow(&found, Some(Delays::SLOWEST), ticks, |it, _| gets_there(it, &stimulus));
        let quick = Vec::from_iter(quick.parts.iter().map(|(part, it)| (part.designator(), *it)));
        let jittered = Times::from_iter(quick.clone()).apply(rig);

        // A slow part matters too, if the gap of its changeover does.
        let mut longer = stimulus.clone();
        longer
            .0
            .extend(std::iter::repeat_n(stimulus.0[ticks as usize - 1].clone(), ticks as usize));
        let blamed =
            (!is_wanted).then(|| blame(&jittered, ticks, |it, _| gets_there(it, &longer)).parts);
        let is_no_race = blamed.as_ref().is_some_and(Vec::is_empty);
        let blamed = blamed.into_iter().flatten().map(|(part, it)| (part.designator(), it));
        Self { stimulus, times: blamed.chain(quick).collect(), jittered, is_no_race }
    }
}

/// Leaves each input off if it can, and else as it was a tick ago wherever it can.
fn calm(stimulus: &mut Stimulus, tries: u64, is_right: impl Fn(&Stimulus) -> bool) {
    let (wires, end) = (BTreeSet::from_iter(stimulus.0.concat()), stimulus.0.len());
    let dropped = wires.iter().map(|&wire| (wire, 0..end));
    let held = wires.iter().flat_map(|&wire| {
        (0..end).flat_map(move |tick| [(wire, tick..end), (wire, tick..tick + 1)])
    });
    let mut tries = 0..tries;
    for (wire, span) in dropped.chain(held) {
        let is_set = |tick: usize| stimulus.0[tick].contains(&wire);
        let before = span.start.checked_sub(1).is_some_and(is_set);
        if span.clone().all(|tick| is_set(tick) == before) {
            continue;
        } else if tries.next().is_none() {
            return;
        }
        let mut tried = stimulus.clone();
        for set in &mut tried.0[span] {
            set.retain(|&it| it != wire);
            set.extend(before.then_some(wire));
            set.sort_unstable();
        }
        if is_right(&tried) {
            *stimulus = tried;
        }
    }
}
