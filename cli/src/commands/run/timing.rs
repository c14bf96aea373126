//! `--timing`: how fast a run was, and which of the engine's methods it owes that to.

use std::time::Duration;

use indicatif::HumanCount;
use itertools::Itertools;
use relayc_runtime::Engine;
use relayc_runtime::engine::{MethodKind, Usage};

use crate::console;

pub fn report(to_first_tick: Duration, running: Duration, engine: &dyn Engine) {
    let [start, run] = [to_first_tick, running].map(|time| time.as_secs_f64());
    let (ticks, rate) =
        (HumanCount(engine.ticks()), HumanCount((engine.ticks() as f64 / run) as u64));
    console::say(format!(
        "{start:.6} s to the first tick; {ticks} ticks in {run:.6} s; {rate} ticks a second"
    ));
    let all = engine.usage();
    let total = all.iter().map(|(_, usage)| usage.ticks as f64).sum::<f64>().max(1.0);
    let share = |ticks: u64| format!("{:.1}%", 100.0 * ticks as f64 / total);
    for (kind, Usage { ticks, leapt, inferred, unfit }) in all {
        let leaps = (ticks > 0 && matches!(kind, MethodKind::Leaps(_)))
            .then(|| format!("{} leapt, {} with memories inferred", share(leapt), share(inferred)));
        let traces = (ticks > 0 && matches!(kind, MethodKind::Traces | MethodKind::Domains))
            .then(|| format!("{} leapt", share(leapt)));
        let notes = leaps.or(traces).into_iter().chain(unfit.map(|why| why.to_string())).join("; ");
        let ran = if ticks > 0 { share(ticks) } else { "-".into() };
        console::say(format!("  {:13} {ran:>6}  {notes}", name(kind)).trim_end());
    }
}

/// Such as `leaps, sweep`.
fn name(kind: MethodKind) -> String {
    format!("{kind:?}").to_lowercase().replace('(', ", ").replace(')', "")
}
