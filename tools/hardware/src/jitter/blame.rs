//! Narrowing a failure down to the relays whose timing matters.

use super::{Delays, Jittered};
use crate::machine::Part;

/// About a second for each billion. A try copies every part, and runs about as far as the failure.
const WORK_IN_ALL_TRIES: u64 = 8_000_000_000;
const WORK_A_PART: u64 = 10;
const WORK_A_TICK: u64 = 2_000;
const TRIES: std::ops::RangeInclusive<u64> = 60..=2_000;

#[derive(Clone, Debug)]
pub struct Blame<'m> {
    /// The failure stays when all parts but these are ideal. If there are none, it is no race.
    pub parts: Vec<(&'m Part, Delays)>,
    /// Each is needed for it. If not, the search was cut short.
    pub is_minimal: bool,
}

/// `failed` did so after `ticks`, and `fails` says whether another run does within a number of them.
pub fn blame(
    failed: &Jittered,
    ticks: u64,
    fails: impl FnMut(&Jittered, u64) -> bool,
) -> Blame<'_> {
    narrow(failed, None, ticks, fails)
}

/// Gives ever smaller groups of parts the `usual` times, for as long as the run still fails, as in
/// Zeller's delta debugging.
pub(super) fn narrow(
    failed: &Jittered,
    usual: Option<Delays>,
    ticks: u64,
    mut fails: impl FnMut(&Jittered, u64) -> bool,
) -> Blame<'_> {
    if fails(&failed.rig.alike(usual), u64::MAX) {
        return Blame { parts: Vec::new(), is_minimal: true };
    }
    // With slower relays a failure comes later, and chatter takes a while to be told from settling.
    let patience = ticks.saturating_mul(3).saturating_add(1_000);
    let work = (WORK_A_PART * failed.rig.machine.circuit.parts())
        .saturating_add(WORK_A_TICK.saturating_mul(ticks));
    let mut tries = (WORK_IN_ALL_TRIES / work).clamp(*TRIES.start(), *TRIES.end());
    let mut suspects =
        Vec::from_iter((0..failed.delays.len()).filter(|&it| failed.delays[it] != usual));
    let (mut group, mut start, mut has_shrunk) = (suspects.len().div_ceil(2), 0, false);
    let is_minimal = loop {
        if start >= suspects.len() {
            if group <= 1 && !has_shrunk {
                break true;
            }
            (group, start, has_shrunk) = (group.min(suspects.len()).div_ceil(2), 0, false);
            continue;
        }
        let Some(left) = tries.checked_sub(1) else { break false };
        tries = left;
        let mut fewer = suspects.clone();
        fewer.drain(start..suspects.len().min(start + group));
        let mut tried = failed.rig.alike(usual);
        fewer.iter().for_each(|&part| tried.delays[part] = failed.delays[part]);
        if fails(&tried, patience) {
            (suspects, has_shrunk) = (fewer, true);
        } else {
            start += group;
        }
    };
    let parts = Vec::from_iter(failed.rig.moving_parts());
    let parts = suspects.into_iter().filter_map(|it| Some((parts[it], failed.delays[it]?)));
    Blame { parts: parts.collect(), is_minimal }
}
