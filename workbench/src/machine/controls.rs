//! What a user does to a machine by hand: its switches, buttons and keys.

use itertools::Itertools;
use relayc_runtime::Segment;
use relayc_simulation::Input;

use super::Machine;

/// The least that a button is held: a tenth of a second, where a relay takes ten milliseconds.
pub const BUTTON_TICKS: u64 = 10;

/// Switches that are on, by name and bit, which outlast a reload.
pub type Switched = Vec<(String, usize)>;

impl Machine<'_> {
    pub fn switched(&self) -> Switched {
        let is_on = |it: &Segment| self.live.is_set(*it) && !self.buttons.contains(it);
        let bits = self.switches.iter().flat_map(|port| {
            port.segments.iter().positions(is_on).map(|bit| (port.name.clone(), bit))
        });
        bits.collect()
    }

    /// Runs tick 0, with those switches on that it still has.
    pub fn power_on(&mut self, switched: &Switched) {
        for (name, bit) in switched {
            let port = self.switches.iter().find(|port| port.name == *name);
            if let Some(&segment) = port.and_then(|port| port.segments.get(*bit)) {
                self.live.set(segment, true);
            }
        }
        self.step();
    }

    /// Holds a button down for so many ticks from now, whatever an earlier press had left.
    pub fn press(&mut self, button: Segment, ticks: u64) {
        let (now, inputs) = (self.live.engine.ticks(), &mut self.stimulus.inputs);
        for release in self.releases.extract_if(.., |it| it.1 == button && it.0 >= now) {
            let is_release = |it: &Input| (it.tick, it.segment) == release && !it.source;
            if let Some(index) = inputs.iter().position(is_release) {
                inputs.remove(index);
            }
        }
        let tick = now.saturating_add(ticks);
        inputs.insert(
            inputs.partition_point(|it| it.tick <= tick),
            Input { tick, segment: button, source: false },
        );
        self.releases.push((tick, button));
        self.live.set(button, true);
    }

    /// Puts a key on the keyboard's port, in the codes of the Hack computer. It is a character, or
    /// a name such as `Left` or `F1`. Any other is no key.
    pub fn hold_key(&mut self, key: &str) {
        #[rustfmt::skip]
        const NAMED: [&str; 25] = [
            "Enter", "Backspace", "Left", "Up", "Right", "Down", "Home", "End", "PageUp", "PageDown",
            "Insert", "Delete", "Esc", "F1", "F2", "F3", "F4", "F5", "F6", "F7", "F8", "F9", "F10",
            "F11", "F12",
        ];
        let code: u32 = match key.chars().exactly_one() {
            Ok(letter) => letter.to_ascii_uppercase().into(),
            Err(_) => (128..).zip(NAMED).find(|it| it.1 == key).map_or(0, |it| it.0),
        };
        for (bit, &segment) in (0..).zip(&self.keyboard) {
            self.live.set(segment, code.unbounded_shr(bit) & 1 == 1);
        }
    }
}
