//! What the keys and the mouse do. This outlasts a reload of the circuit.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use ratatui::crossterm::event::{
    Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEventKind,
};
use ratatui::layout::{Position, Rect};
use relayc_compiler::plural;
use relayc_workbench::live::Metronome;
use relayc_workbench::machine::{BUTTON_TICKS, Machine, Switched};

/// Terminals do not tell when a key is let go, so it counts as held until it stops repeating.
const KEY_HOLD: Duration = Duration::from_millis(250);

/// A switch, as its port and its bit.
pub type Switch = (usize, usize);

#[derive(Default)]
pub struct Controls {
    pub title: String,
    pub cursor: Switch,
    /// Where the view last drew each switch.
    pub places: Vec<(Rect, Switch)>,
    /// The condition that is being typed.
    pub prompt: Option<String>,
    pub is_typing_to_port: bool,
    pub message: String,
    /// The rows and columns by which the lamps or the board are scrolled.
    pub scroll: (u16, u16),
    pub key_release: Option<Instant>,
    /// Before a reload.
    pub switched: Switched,
}

impl Controls {
    const FASTEST_COUNTED: f64 = (1 << 26) as f64;

    /// Runs tick 0 of a circuit that has just been compiled.
    pub fn adopt(&mut self, machine: &mut Machine) {
        self.message = match machine.design.warnings().diagnostics.iter().count() {
            0 => String::new(),
            count => format!("{}: see `relayc check`", plural(count as u64, "warning")),
        };
        self.cursor = (0, 0);
        machine.power_on(&self.switched);
    }

    pub fn advance(&mut self, machine: &mut Machine, time: Duration) {
        if self.key_release.take_if(|release| *release < Instant::now()).is_some() {
            machine.hold_key("");
        }
        if let Some(reason) = machine.advance(time) {
            self.message = reason;
        }
    }

    /// Breaks to quit.
    pub fn handle(&mut self, event: &Event, machine: &mut Machine) -> ControlFlow<()> {
        match *event {
            Event::Key(key) if key.is_release() => {}
            Event::Key(key) if is_interrupt(key) => return ControlFlow::Break(()),
            Event::Key(key) if self.prompt.is_some() => self.type_condition(key.code, machine),
            Event::Key(key) if key.code == KeyCode::Tab => {
                self.is_typing_to_port = !self.is_typing_to_port && !machine.keyboard.is_empty();
            }
            Event::Key(key) if self.is_typing_to_port => {
                machine.hold_key(&match key.code {
                    KeyCode::Char(letter) => letter.into(),
                    KeyCode::F(number) => format!("F{number}"),
                    named => format!("{named:?}"),
                });
                self.key_release = Some(Instant::now() + KEY_HOLD);
            }
            Event::Key(key) if is_quit(key) => return ControlFlow::Break(()),
            Event::Key(key) => self.command(key, machine),
            Event::Mouse(mouse) => match mouse.kind {
                MouseEventKind::Down(MouseButton::Left) => {
                    let at = Position::new(mouse.column, mouse.row);
                    if let Some(&(_, switch)) = self.places.iter().find(|it| it.0.contains(at)) {
                        self.cursor = switch;
                        self.flip(machine);
                    }
                }
                MouseEventKind::ScrollUp => self.scroll_by(-2, 0),
                MouseEventKind::ScrollDown => self.scroll_by(2, 0),
                _ => {}
            },
            _ => {}
        }
        ControlFlow::Continue(())
    }

    fn command(&mut self, key: KeyEvent, machine: &mut Machine) {
        let (speed, (port, bit)) = (&mut machine.metronome.ticks_a_second, self.cursor);
        let scrolls = key.modifiers.contains(KeyModifiers::SHIFT) || machine.switches.is_empty();
        self.message.clear();
        match key.code {
            KeyCode::Up if scrolls => self.scroll_by(-4, 0),
            KeyCode::Down if scrolls => self.scroll_by(4, 0),
            KeyCode::Left if scrolls => self.scroll_by(0, -8),
            KeyCode::Right if scrolls => self.scroll_by(0, 8),
            KeyCode::Up => self.point(machine, port.saturating_sub(1), bit),
            KeyCode::Down => self.point(machine, port + 1, bit),
            KeyCode::Left => self.point(machine, port, bit + 1),
            KeyCode::Right => self.point(machine, port, bit.saturating_sub(1)),
            KeyCode::Enter => self.flip(machine),
            KeyCode::Char(' ') => machine.metronome.is_running ^= true,
            KeyCode::Char('+' | '=') if *speed < Self::FASTEST_COUNTED => *speed *= 2.0,
            KeyCode::Char('+' | '=' | 'f') => *speed = Metronome::FULL_SPEED,
            KeyCode::Char('-') => {
                *speed = (speed.min(machine.rate.max(1024.0)) / 2.0).round().max(1.0)
            }
            KeyCode::Char('u') => self.prompt = Some(String::new()),
            KeyCode::Char(letter @ ('s' | 'b' | 'r')) => {
                machine.metronome.is_running = false;
                match letter {
                    's' => machine.step(),
                    'b' if machine.live.can_go_back() => {
                        machine.go_back_to(machine.live.tick() - 1)
                    }
                    _ => machine.go_back_to(0),
                }
            }
            _ => {}
        }
    }

    fn type_condition(&mut self, key: KeyCode, machine: &mut Machine) {
        let Some(text) = &mut self.prompt else { return };
        match key {
            KeyCode::Char(letter) => text.push(letter),
            KeyCode::Backspace => _ = text.pop(),
            KeyCode::Esc => self.prompt = None,
            KeyCode::Enter => match machine.run_until(text) {
                Ok(()) => (self.prompt, self.message) = Default::default(),
                Err(fault) => self.message = fault.message,
            },
            _ => {}
        }
    }

    fn point(&mut self, machine: &Machine, port: usize, bit: usize) {
        if let Some(switches) = machine.switches.get(port) {
            self.cursor = (port, bit.min(switches.width().saturating_sub(1)));
        }
    }

    fn flip(&self, machine: &mut Machine) {
        let (port, bit) = self.cursor;
        match machine.switches.get(port).and_then(|port| port.segments.get(bit)).copied() {
            Some(button) if machine.buttons.contains(&button) => {
                let Metronome { is_running, ticks_a_second, .. } = machine.metronome;
                let speed = ticks_a_second.min(machine.rate.max(1024.0)) * f64::from(is_running);
                machine.press(button, BUTTON_TICKS.max((speed * KEY_HOLD.as_secs_f64()) as u64));
            }
            Some(switch) => machine.live.set(switch, !machine.live.is_set(switch)),
            None => {}
        }
    }

    fn scroll_by(&mut self, down: i16, right: i16) {
        self.scroll =
            (self.scroll.0.saturating_add_signed(down), self.scroll.1.saturating_add_signed(right));
    }
}

pub fn is_quit(key: KeyEvent) -> bool {
    is_interrupt(key) || key.code == KeyCode::Char('q')
}

fn is_interrupt(key: KeyEvent) -> bool {
    key.code == KeyCode::Char('c') && key.modifiers.contains(KeyModifiers::CONTROL)
}
