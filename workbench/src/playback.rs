//! The level's test on the board of a session: starting it, stopping it, and showing a verdict's case.

use relayc_runtime::EngineKind;

use crate::levels::Target;
use crate::live::Live;
use crate::protocol::Reply;
use crate::session::Session;

impl Session {
    /// Takes on what a new grade has to show. A player who works the labels is left alone.
    pub(crate) fn show(&mut self, target: Option<Target>) {
        let Some(mut target) = target else {
            // The board goes on as it was, but the verdict is no longer about its case.
            return self.target.iter_mut().for_each(|it| it.is_outdated = true);
        };
        target.is_stopped = self.target.as_ref().is_some_and(|it| it.is_stopped);
        let tick = (!target.is_stopped).then(|| target.telling_tick(self.circuit.live.tick()));
        self.target = Some(target);
        tick.into_iter().for_each(|tick| self.play_test_to(tick));
    }

    /// Plays again what leads up to the verdict.
    pub(crate) fn replay_test(&mut self) {
        self.metronome.is_running = true;
        self.play_test_to(self.target.as_ref().map_or(0, Target::lead_up_tick));
    }

    /// Leaves the inputs to the player. Gives a notice if that is news.
    pub(crate) fn stop_test(&mut self) -> Option<Reply> {
        let was_stopped = std::mem::replace(&mut self.target.as_mut()?.is_stopped, true);
        let text = "You have set a label by hand, so the level's test has stopped.".to_owned();
        (!was_stopped).then_some(Reply::Notice { text })
    }

    /// From power-on, as an edit may have left the relays in a state that the test never meets.
    pub(crate) fn play_test_to(&mut self, tick: u64) {
        let Self { target: Some(target), circuit, file, .. } = self else { return };
        target.is_stopped = false;
        let netlist = circuit.live.netlist.clone();
        let engine = EngineKind::Fast.start(netlist.circuit(), &netlist.inputs());
        circuit.live = Live::new(netlist, engine, file.host);
        while circuit.live.engine.ticks() < tick {
            let ticks = target.drive(circuit).min(tick - circuit.live.engine.ticks());
            circuit.live.run(|engine| engine.run(ticks));
        }
        self.step();
    }
}
