//! The autotuner on simulated times.

use super::*;
use crate::engine::StepperKind;

const PARTS: f64 = 10_000.0;
const OPEN: Outlook = Outlook { promised: 0, most: u64::MAX };

/// Runs for a simulated second, and gives the share of it that each method had.
fn shares(tuner: &mut Autotuner, pace: impl Fn(MethodKind) -> f64) -> Vec<f64> {
    let mut seconds = vec![0.0; MethodKind::ALL.len()];
    while seconds.iter().sum::<f64>() < 1.0 {
        let Slice { kind, ticks, timed } = tuner.next_slice(OPEN);
        let time = ticks as f64 * pace(kind);
        seconds[kind.index()] += time;
        if timed {
            tuner.record(ticks, Duration::from_secs_f64(time), Duration::ZERO);
        }
    }
    seconds
}

#[test]
fn the_quickest_method_gets_most_of_a_run() {
    for quickest in MethodKind::ALL {
        let pace = |kind| if kind == quickest { 1e-6 } else { 5e-6 };
        let shares = shares(&mut Autotuner::new(PARTS, Vec::new()), pace);
        assert!(shares[quickest.index()] > 0.8, "{quickest:?}: {shares:?}");
    }
}

#[test]
fn a_loser_gets_another_chance() {
    let mut tuner = Autotuner::new(PARTS, Vec::new());
    for quickest in [MethodKind::EVENTS, MethodKind::Windows] {
        shares(&mut tuner, |kind| if kind == quickest { 1e-6 } else { 5e-6 });
        shares(&mut tuner, |kind| if kind == quickest { 1e-6 } else { 5e-6 });
        assert_eq!(tuner.incumbent, quickest);
    }
}

#[test]
fn a_cold_method_wins_a_near_tie_only_until_it_is_warm() {
    let sweep = MethodKind::Leaps(StepperKind::Sweep);
    let pace = |kind| if kind == sweep { 1.3e-6 } else { 1e-6 };
    let mut tuner = Autotuner::new(PARTS, Vec::new());
    for is_cold in [true, false] {
        tuner.note_cold(sweep, is_cold);
        (0..4).for_each(|_| _ = shares(&mut tuner, pace));
        assert_eq!(tuner.incumbent == sweep, is_cold);
    }
}

#[test]
fn nothing_is_built_that_the_caller_would_spoil() {
    let tried = |habit: fn(&mut Autotuner)| {
        let (mut tuner, mut tried) = (Autotuner::new(PARTS, Vec::new()), Vec::new());
        while tuner.spent < 1.0 {
            let Slice { kind, ticks, timed } = tuner.next_slice(OPEN);
            let pace = if kind == MethodKind::EVENTS { 1e-6 } else { 5e-6 };
            (0..ticks).for_each(|_| habit(&mut tuner));
            if timed {
                tuner.record(ticks, Duration::from_secs_f64(ticks as f64 * pace), Duration::ZERO);
            }
            tried.push(kind);
        }
        [MethodKind::Windows, MethodKind::Leaps(StepperKind::Events)].map(|it| tried.contains(&it))
    };
    assert_eq!(tried(|_| {}), [true; 2]);
    assert_eq!(tried(Autotuner::note_upset), [false; 2]);
    assert_eq!(tried(|tuner| tuner.note_reads(1_000)), [false; 2]);
}

#[test]
fn a_method_that_wins_a_dear_trial_by_luck_is_soon_replaced() {
    let (mut tuner, mut lucky_slices) = (Autotuner::new(PARTS, Vec::new()), 2);
    let mut with_traces = 0.0;
    while tuner.spent < 20.0 {
        let Slice { kind, ticks, timed } = tuner.next_slice(OPEN);
        let (ticks, pace) = match kind {
            MethodKind::Traces if lucky_slices > 0 => (1 << 20, 0.2e-6),
            MethodKind::Traces => (ticks, 5e-6),
            MethodKind::EVENTS => (ticks, 1e-6),
            _ => (ticks, 9e-6),
        };
        if kind == MethodKind::Traces {
            with_traces += ticks as f64 * pace;
            lucky_slices -= 1;
        }
        if timed {
            tuner.record(ticks, Duration::from_secs_f64(ticks as f64 * pace), Duration::ZERO);
        }
    }
    assert!((0.4..1.0).contains(&with_traces), "{with_traces}");
}

/// The methods that a run of so many ticks is given, in which leaps by events are the quickest.
fn tried_in(ticks: u64, outlook: impl Fn(u64) -> Outlook) -> Vec<(MethodKind, f64)> {
    let (mut tuner, mut tried, mut left) = (Autotuner::new(PARTS, Vec::new()), Vec::new(), ticks);
    while left > 0 {
        let Slice { kind, ticks, timed } = tuner.next_slice(outlook(left));
        let pace = if kind == MethodKind::Leaps(StepperKind::Events) { 1e-6 } else { 5e-6 };
        if timed {
            tuner.record(ticks, Duration::from_secs_f64(ticks as f64 * pace), Duration::ZERO);
        }
        tried.push((kind, tuner.spent));
        left = left.saturating_sub(ticks);
    }
    tried
}

#[test]
fn nothing_is_built_too_late_to_pay() {
    let has_traces =
        |tried: Vec<(MethodKind, f64)>| tried.iter().any(|it| it.0 == MethodKind::Traces);
    assert!(has_traces(tried_in(150_000, |_| OPEN)));
    assert!(!has_traces(tried_in(150_000, |most| Outlook { promised: 0, most })));
}

#[test]
fn a_plan_has_time_to_warm_up_before_a_promise_pays_for_another() {
    let tried = tried_in(1_000_000, |_| Outlook { promised: 1 << 30, ..OPEN });
    let start = |kind| tried.iter().find(|it| it.0 == kind).unwrap().1;
    let wait = start(MethodKind::Traces) - start(MethodKind::Leaps(StepperKind::Events));
    let share = wait / MethodKind::Traces.build_seconds(PARTS);
    assert!((0.15..0.25).contains(&share), "{share}");
}

#[test]
fn a_large_plan_puts_its_other_steppers_off() {
    let mut tuner = Autotuner::new(PARTS, Vec::new());
    tuner.note_plan(1_000_000);
    let shares = shares(&mut tuner, |_| 1e-6);
    assert_eq!(shares[MethodKind::Leaps(StepperKind::Sweep).index()], 0.0);
}

#[test]
fn learning_brings_other_trials_nearer() {
    let mut tuner = Autotuner::new(PARTS, Vec::new());
    let (slice, second) = (tuner.next_slice(OPEN), Duration::from_secs(1));
    tuner.record(slice.ticks, second, second);
    tuner.next_slice(OPEN);
    assert!((tuner.spent - 1.0).abs() < 1e-6, "{}", tuner.spent);
}

#[test]
fn it_tells_why_a_method_had_no_trial() {
    let mut tuner = Autotuner::new(PARTS, Vec::new());
    assert_eq!(tuner.why_untried(MethodKind::Windows), Unfit::ShortRun);
    shares(&mut tuner, |kind| if kind == MethodKind::EVENTS { 1e-9 } else { 5e-6 });
    assert_eq!(tuner.why_untried(MethodKind::Windows), Unfit::Outpaced);
}

/// The shares of five seconds, where `slice` gives the seconds of one, and how many went on learning.
fn learning_shares(mut slice: impl FnMut(MethodKind, f64) -> [f64; 2]) -> Vec<f64> {
    let (mut tuner, mut shares) =
        (Autotuner::new(PARTS, Vec::new()), vec![0.0; MethodKind::ALL.len()]);
    while shares.iter().sum::<f64>() < 1.0 {
        let Slice { kind, ticks, timed } = tuner.next_slice(OPEN);
        let [seconds, learning] = slice(kind, ticks as f64);
        shares[kind.index()] += seconds / 5.0;
        if timed {
            tuner.record(
                ticks,
                Duration::from_secs_f64(seconds),
                Duration::from_secs_f64(learning),
            );
        }
    }
    shares
}

#[test]
fn traces_that_keep_on_learning_do_not_depose_good_leaps() {
    let leaps = MethodKind::Leaps(StepperKind::Sweep);
    let shares = learning_shares(|kind, ticks| match kind {
        MethodKind::Traces => [1e-6 * ticks, 0.99e-6 * ticks],
        _ if kind == leaps => [0.1e-6 * ticks, 0.0],
        _ => [5e-6 * ticks, 0.0],
    });
    assert!(shares[leaps.index()] > 0.8, "{shares:?}");
}

#[test]
fn a_method_that_is_slow_only_at_first_soon_gets_another_trial() {
    let (leaps, mut cold_slices) = (MethodKind::Leaps(StepperKind::Sweep), 0..2);
    let shares = learning_shares(|kind, ticks| match kind == leaps {
        true if cold_slices.next().is_some() => [0.05, 0.0],
        true => [0.1e-6 * ticks, 0.0],
        false => [5e-6 * ticks, 0.0],
    });
    assert!(shares[leaps.index()] > 0.8, "{shares:?}");
}
