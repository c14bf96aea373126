//! Holding a test to the `always` specs and the assumptions of its chips.
//!
//! The watcher has an engine of its own, which follows the test's. So a step may look ahead, or
//! skip, as it likes.

use relayc_compiler::error;
use relayc_runtime::lasting::Stopped;
use relayc_syntax::ast::ClaimKind;

use super::steps::{Done, Halt, Runner};
use crate::prove::temporal::Breach;

impl Runner<'_, '_> {
    /// Checks the ticks that have run since the last call. After a breach, the test stands in its tick.
    pub(super) fn catch_up(&mut self) -> Done {
        let Some(watcher) = &mut self.watcher else { return Ok(()) };
        let Breach { check, case, tick, is_passing } =
            match watcher.run_to(self.engine.ticks(), self.pace) {
                Ok(Some(breach)) => breach,
                Err(Stopped::Interrupted) => return Err(Halt::Interrupted),
                Ok(None) | Err(_) => return Ok(()),
            };
        std::mem::swap(&mut self.engine, &mut watcher.engine);
        self.watcher = None;
        let wires = case.wires(self.scope.netlist).into_iter();
        self.claimed = Some(wires.map(|(name, bus)| (name, bus.into())).collect());
        self.replay.iter_mut().for_each(|replay| replay.sets.retain(|set| set.tick <= tick));
        let when = if is_passing {
            format!("on the way to tick {tick}")
        } else {
            format!("in tick {tick}")
        };
        let error = match check.kind {
            ClaimKind::Assume if check.is_assumed() => {
                error!("broken_assumption", "the test breaks an assumption {when}")
            }
            ClaimKind::Assume => error!("broken_assumption", "an assumption is broken {when}"),
            _ => error!("broken_spec", "a spec fails {when}"),
        };
        let instance = check.inner.iter().map(|_| format!(" in `{}`", case.instance));
        Err(error
            .label(check.place, format!("this is false{}", String::from_iter(instance)))
            .into())
    }
}
