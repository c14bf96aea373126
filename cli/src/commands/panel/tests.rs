//! The panel on a terminal in memory, with a user who follows a script. A frame lasts an eighth of a
//! second by the tests' clock, so at the usual speed it is one tick.

use std::cell::Cell;
use std::path::PathBuf;
use std::time::Duration;
use std::{fs, io, vec};

use clap::Parser;
use itertools::Itertools;
use ratatui::backend::TestBackend;
use ratatui::crossterm::event::KeyCode::{self, Backspace, Down, Enter, Esc, Left, Right, Tab};
use ratatui::crossterm::event::{
    Event, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::{Frame, Terminal};
use relayc_workbench::WallClock;
use relayc_workbench::live::Metronome;

use super::screen::Screen;
use crate::commands::Command;
use crate::failure::Outcome;
use Step::*;

const COPY: &str = "chip Main(in a[4], in b, out y[4], out z) { y = a; z = b; }";
const COUNTER: &str = "use std::{Counter};
chip Main(in hold, out q[8]) {
    clock clk(low: 4, high: 4);
    wire enable;
    enable = !hold;
    let counter = Counter<8>(clk, enable, reset: 0, q);
}";
const MOST_FRAMES: usize = 20_000;

#[derive(Clone, Copy)]
enum Step {
    Key(KeyCode),
    Type(&'static str),
    Click(u16, u16),
    Wheel,
    Save(&'static str),
    /// Waits for the next frame, which must show this.
    See(&'static str),
    /// Waits for a frame that shows this.
    Await(&'static str),
}

struct User {
    terminal: Terminal<TestBackend>,
    file: PathBuf,
    script: vec::IntoIter<Step>,
    typing: std::str::Chars<'static>,
    /// With the frames in which it may appear.
    expected: Option<(&'static str, usize)>,
}

impl Screen for User {
    fn draw(&mut self, view: impl FnOnce(&mut Frame)) -> io::Result<()> {
        let frame = self.terminal.draw(view).unwrap();
        let rows = frame.buffer.content.chunks(usize::from(frame.area.width).max(1));
        let shown = rows.map(|row| row.iter().map(|cell| cell.symbol()).join("")).join("\n");
        if let Some((text, frames)) = self.expected.take().filter(|it| !shown.contains(it.0)) {
            assert!(frames > 1, "`{text}` is not in\n{shown}");
            self.expected = Some((text, frames - 1));
        }
        Ok(())
    }

    fn next_event(&mut self, _: Duration) -> Outcome<Option<Event>> {
        let key = |code: KeyCode| Event::Key(code.into());
        let modifiers = KeyModifiers::NONE;
        let mouse = |kind, column, row| Event::Mouse(MouseEvent { kind, column, row, modifiers });
        while self.expected.is_none() {
            if let Some(letter) = self.typing.next() {
                return Ok(Some(key(KeyCode::Char(letter))));
            }
            match self.script.next() {
                Some(Key(code)) => return Ok(Some(key(code))),
                Some(Click(column, row)) => {
                    return Ok(Some(mouse(MouseEventKind::Down(MouseButton::Left), column, row)));
                }
                Some(Wheel) => return Ok(Some(mouse(MouseEventKind::ScrollDown, 0, 0))),
                Some(Type(text)) => self.typing = text.chars(),
                Some(Save(text)) => fs::write(&self.file, text)?,
                Some(See(text)) => self.expected = Some((text, 1)),
                Some(Await(text)) => self.expected = Some((text, MOST_FRAMES)),
                None => {
                    let quit = KeyEvent::new(KeyCode::Char('c'), KeyModifiers::CONTROL);
                    return Ok(Some(Event::Key(quit)));
                }
            }
        }
        Ok(None)
    }
}

struct Frames;

impl WallClock for Frames {
    fn now(&self) -> Duration {
        thread_local!(static NOW: Cell<Duration> = Cell::default());
        NOW.replace(NOW.get() + Duration::from_millis(125))
    }
}

/// Starts paused. `line` is the file's name and the options. Gives how many steps were not taken.
fn work_on((width, height): (u16, u16), text: &str, line: &str, script: &[Step]) -> usize {
    let (folder, mut words) = (tempfile::tempdir().unwrap(), line.split(' '));
    let file = folder.path().join(words.next().unwrap());
    fs::write(&file, text).unwrap();
    let line = ["relayc", "panel", file.to_str().unwrap()].into_iter().chain(words);
    let Command::Panel(arguments) = Command::parse_from(line) else { unreachable!() };
    let terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
    let (script, typing) = (Vec::from(script).into_iter(), "".chars());
    let mut user = User { terminal, file, script, typing, expected: None };
    let mut metronome = Metronome::new(8.0, &Frames);
    metronome.is_running = false;
    super::show(&arguments.show.setup().unwrap(), metronome, &mut user).unwrap();
    user.script.len()
}

fn work(text: &str, line: &str, script: &[Step]) {
    assert_eq!(work_on((240, 30), text, line, script), 0, "the panel quit early");
}

#[test]
fn keys_and_clicks_flip_switches() {
    #[rustfmt::skip]
    work(COPY, "a.relay", &[
        See("a  ▽ ▽ ▽ ▽  0"),
        Key(Enter), Key(Left), Key(Left), Key(Enter), See("a  ▽ ▲ ▽ ▲  5"), See("y  ○ ○ ○ ○  0"),
        Type("ss"), See("y  ○ ● ○ ●  5 (0x5)"),
        Key(Down), Key(Enter), Type("ss"), See("b  ▲"), See("z  ●"),
        Click(4, 2), See("a  ▲ ▲ ▽ ▲  13"),
        Key(Right), Key(Enter), Click(60, 2), See("a  ▲ ▽ ▽ ▲  9"),
    ]);
}

#[test]
fn steps_go_forwards_and_back() {
    #[rustfmt::skip]
    work(COPY, "a.relay --set b=1@2", &[
        See("tick 0  paused"),
        Type("ssss"), See("tick 4  paused"), See("z  ▁▁▁██ "),
        Type("b"), See("tick 3  paused"), See("z  ●"),
        Type("bb"), See("z  ▁▁ "), See("z  ○"), See("b  ▽"),
        Type("ss"), See("z  ▁▁▁█ "),
        Type("r"), See("tick 0  paused"), Type("b"), See("tick 0  paused"),
    ]);
}

#[test]
fn it_runs_at_the_chosen_speed_until_the_ticks_have_run() {
    #[rustfmt::skip]
    work(COUNTER, "a.relay --ticks 500", &[
        Type(" "), See("tick 1  8 ticks a second"),
        Type("++"), See("tick 5  32 ticks a second"),
        Type("-"), See("tick 7  16 ticks a second"),
        Type(" "), See("tick 7  paused"),
        Type("f "), Await("tick 499  paused  the ticks have run"),
    ]);
}

#[test]
fn it_runs_until_a_condition_holds() {
    #[rustfmt::skip]
    work(COUNTER, "a.relay --until q==2", &[
        Type(" "), Await("paused  `q==2` holds"), See(" 2 (0x2)"),
        Type("fuq == x"), See("run until: q == x█"),
        Key(Enter), See("`x`"), See("run until: q == x█"),
        Key(Backspace), Type("200"), Key(Enter), Await("paused  `q == 200` holds"), See(" 200 (0xc8)"),
        Type("uq"), Key(Esc), See("space run"),
    ]);
}

#[test]
fn lamps_are_drawn_as_digits_and_dots() {
    let text =
        "chip Main(in s[7], in d[2][3]) { lamp digit[7]; lamp dots[2][3]; digit = s; dots = d; }";
    #[rustfmt::skip]
    work(text, "a.relay --set s=0x66 --set d=0b110001", &[
        Type("s"), See("│       |_| "), See("│dots   ● · ·"), See("│       · ● ●"),
    ]);
}

#[test]
fn a_board_is_drawn_lit_and_scrolls() {
    #[rustfmt::skip]
    work("   a\n   |\n*--/--@--y", "a.board", &[
        See(" Board "), See("*──/──○──y"),
        Key(Enter), Type("ss"), See("*──/──●──y"),
        Type("b"), See("*──/──○──y"),
        Wheel, See("╮\n│*──/──○──y"),
    ]);
}

#[test]
fn typed_keys_reach_their_port_and_are_let_go() {
    #[rustfmt::skip]
    work("chip Main(in key[8], out y[8]) { y = key; }", "a.relay --keys key", &[
        See("keys go to the circuit"),
        Type("q"), Key(Tab), Type("ss"), See(" 81 (0x51)"), See("tab keyboard"),
        Key(Tab), Key(Left), Key(Tab), Type("ss"), See(" 130 (0x82)"),
        Await("key  ▽ ▽ ▽ ▽ ▽ ▽ ▽ ▽  0"),
    ]);
}

#[test]
fn a_save_reloads_with_the_same_switches_even_after_errors() {
    #[rustfmt::skip]
    work(COPY, "a.relay", &[
        Key(Left), Key(Enter), Type("sss"), See("tick 3"),
        Save("chip Main(in a[2], out w[2]) { w = a; }"), See("tick 0"), Type("s"), See("w  ● ○  2"),
        Save("chip Main(out y) { y = nope; }"), See("Save the file to try again"), See("y = nope;"),
        Save(COPY), See("a  ▽ ▽ ▲ ▽  2"),
    ]);
}

#[test]
fn mistakes_in_options_are_shown_and_warnings_counted() {
    work(COPY, "a.relay --watch nope --keys none", &[See("--watch"), See("--keys")]);
    work(COPY, "a.relay --ticks 2 --set b=1@9", &[See("1 warning: see `relayc check`")]);
}

#[test]
fn q_quits_the_circuit_and_its_errors() {
    for text in [COPY, "chip"] {
        assert_eq!(work_on((80, 24), text, "a.relay", &[Type("q"), Type("s")]), 1);
    }
}

#[test]
fn no_terminal_is_too_small() {
    let script = [Key(Down), Key(Enter), Click(0, 0), Wheel, See(""), Type("sbu"), See("")];
    let dots = "chip Main(in d[9][9]) { lamp dots[9][9]; dots = d; }";
    for size in [0, 1, 2, 5, 12].into_iter().cartesian_product([0, 1, 3, 9, 14]) {
        for (text, file) in [(dots, "a.relay"), ("a--@--y", "a.board"), ("chip", "a.relay")] {
            assert_eq!(work_on(size, text, file, &script), 0);
        }
    }
}

const TIMER: &str = "chip Main(#[button] in go, #[switch] in on, out y) {
    relay t(operate: 6, release: 3);
    t = go | on;
    y = t;
}";

#[test]
fn a_button_springs_back_and_a_switch_stays() {
    #[rustfmt::skip]
    work(TIMER, "a.relay --watch t --watch y", &[
        See("go  □"), See("on  ▽"), See("t  ○  out"),
        Key(Enter), See("go  ■"), Type("ssss"), See("t  ●  out, after 3 of 6 ticks"),
        Type("ssssss"), See("go  ■"), See("y  ●"), Type("s"), See("go  □"),
        Type("s"), See("t  ○  in, after 1 of 3 ticks"),
        Type("bbbbbbbb"), See("go  ■"), See("t  ●  out, after 3 of 6 ticks"),
        Type("sssssss"), See("go  □"),
        Key(Down), Key(Enter), Type("ssssssssssss"), See("on  ▲"),
    ]);
}

#[test]
fn the_machine_as_built_runs_and_goes_back() {
    #[rustfmt::skip]
    work(TIMER, "a.relay --watch t --watch y --jitter 3 --poles 4", &[
        Key(Enter), Type("ssss"), See("out, after 3 of 6 ticks"), See("y  ○"),
        Type("sssss"), See("y  ●"),
        Type("bbbbb"), See("out, after 3 of 6 ticks"), See("y  ○"),
    ]);
}

#[test]
fn it_pauses_at_a_short_circuit() {
    let blip = "chip Main(out y) {
        relay t(operate: 5_000), late;  t = !y | t;  late = t;  y = late;  power -[t & !late]- ground;
    }";
    #[rustfmt::skip]
    work(blip, "a.relay", &[
        Type("f "), Await("tick 5,000  paused"), See("the current flows power -[t]- -[!late]- ground"),
        Type("s"), See("tick 5,001  paused"),
        Type("b"), See("there is a short circuit in tick 5000"),
    ]);
}
