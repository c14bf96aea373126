//! What a failure is told with: the variables, the last few ticks, and the way to see it again.

use itertools::Itertools;
use relayc_compiler::Fault;
use relayc_compiler::path::Wires;

use super::Replay;
use super::steps::Runner;
use crate::chart::Chart;

impl Runner<'_, '_> {
    pub(super) fn explain(&mut self, mut fault: Fault) -> (Fault, Option<Replay>) {
        let variables =
            self.scope.variables.iter().map(|(name, value)| format!("{name} = {value}"));
        if variables.len() > 0 {
            fault = fault.note(format!("with {}", variables.format(", ")));
        }
        let readings =
            self.scope.readings.iter().map(|(path, wires)| (path.to_string(), Wires::clone(wires)));
        let (end, claimed) = (self.engine.ticks(), self.claimed.take());
        let is_about_values =
            claimed.is_some() || matches!(fault.name, "expectation" | "never_holds");
        let mut chart = Chart::new(claimed.unwrap_or_else(|| readings.collect()).into_iter(), end);
        let is_remembered = self.history.earliest() == 1;
        if !is_about_values || !is_remembered || chart.names().is_empty() || end == 0 {
            return (fault, self.replay.take().filter(|_| end > 0));
        }
        let mut past = self.origin.fork();
        for ticks in chart.first..=end {
            self.history.replay(past.as_mut(), ticks);
            chart.record(self.scope.netlist, past.as_mut());
        }
        let replay = self.replay.take().map(|it| Replay { watches: chart.names().to_vec(), ..it });
        (fault.note(format!("the last ticks were\n{chart}")), replay)
    }
}
