//! How the panel looks.

use std::collections::VecDeque;

use indicatif::HumanCount;
use itertools::Itertools;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Paragraph, Wrap};
use relayc_compiler::board::{Drawing, Glyph, Position, Side, box_drawing};
use relayc_compiler::value::Integer;
use relayc_simulation::Wires;
use relayc_verify::hazard;
use relayc_workbench::live::Live;
use relayc_workbench::machine::Machine;
use unicode_width::UnicodeWidthStr;

use super::controls::Controls;
use crate::display;

const LIT: Style = Style::new().fg(Color::LightYellow).bold();
const DARK: Style = Style::new().fg(Color::DarkGray);

/// Of a wider bus only the value is shown.
const MOST_LAMPS: usize = 32;

pub fn draw(frame: &mut Frame, machine: &mut Machine, controls: &mut Controls) {
    let boxed =
        |rows: usize| Constraint::Length(if rows == 0 { 0 } else { rows.min(8) as u16 + 2 });
    let alarm = machine.live.hazard.as_ref().map(hazard::in_one_line);
    // Lines break between words, which can take one more.
    let alarm_rows =
        alarm.as_ref().map(|it| it.width().div_ceil(frame.area().width.max(1).into()) + 1);
    let rows = [
        Constraint::Length(1),
        Constraint::Length(alarm_rows.unwrap_or(0).min(8) as u16),
        boxed(machine.switches.len()),
        Constraint::Fill(1),
        boxed(machine.waves.len()),
        Constraint::Length(1),
    ];
    let [top, warning, switches, lamps, waves, bottom] =
        frame.area().layout(&Layout::vertical(rows));
    frame.render_widget(heading(machine, controls), top);
    let alarm = Paragraph::new(alarm.unwrap_or_default().light_red());
    frame.render_widget(alarm.wrap(Wrap { trim: true }), warning);
    draw_switches(frame, switches, machine, controls);
    let drawing = machine.design.drawing.as_ref();
    let inside = bordered(frame, lamps, if drawing.is_some() { "Board" } else { "Lamps" });
    let lamps = match drawing {
        Some(drawing) => Paragraph::new(board(drawing, &mut machine.live, inside, controls.scroll)),
        None => Paragraph::new(lamp_lines(machine, inside)).scroll(controls.scroll),
    };
    frame.render_widget(lamps, inside);
    let inside = bordered(frame, waves, "Last ticks");
    let room = widest(machine.waves.iter().map(|(wires, _)| wires));
    let ticks = usize::from(inside.width).saturating_sub(room + 2);
    let lines = machine.waves.iter().map(|(port, values)| {
        padded(&port.name, room) + wave(values, port.width(), ticks).light_green()
    });
    frame.render_widget(Paragraph::new(lines.collect_vec()), inside);
    frame.render_widget(footing(machine, controls), bottom);
}

fn heading<'a>(machine: &'a Machine, controls: &'a Controls) -> Line<'a> {
    let state = match (machine.metronome.is_running, machine.metronome.ticks_a_second) {
        (false, _) => "paused".to_owned(),
        (true, ..1024.0) => format!("{} ticks a second", machine.metronome.ticks_a_second),
        (true, _) => format!("{} ticks a second", HumanCount(machine.rate as u64)),
    };
    let status = format!("  tick {}  {state}  ", HumanCount(machine.live.tick()));
    let (title, message) = (controls.title.as_str(), controls.message.as_str());
    Line::from(vec![" ".into(), title.bold(), status.into(), message.light_cyan()])
}

fn footing<'a>(machine: &Machine, controls: &Controls) -> Line<'a> {
    let keys = "space run  s step  b back  r restart  +/-/f speed  u until  enter flip  q quit";
    match &controls.prompt {
        Some(text) => format!(" run until: {text}█").into(),
        None if controls.is_typing_to_port => {
            " keys go to the circuit  tab: back to the panel".light_cyan().into()
        }
        None if machine.keyboard.is_empty() => Line::styled(format!(" {keys}"), DARK),
        None => Line::styled(format!(" {keys}  tab keyboard"), DARK),
    }
}

/// The highest bit is on the left, as in a number.
fn draw_switches(frame: &mut Frame, area: Rect, machine: &Machine, controls: &mut Controls) {
    let inside = bordered(frame, area, "Switches");
    let room = widest(machine.switches.iter());
    let first = (controls.cursor.0 + 1).saturating_sub(inside.height.into());
    let fitting = (usize::from(inside.width).saturating_sub(room + 2) / 2).max(1);
    controls.places.clear();
    for (row, (index, port)) in inside.rows().zip(machine.switches.iter().enumerate().skip(first)) {
        let mut line = Line::from(padded(&port.name, room));
        let pointed = (index == controls.cursor.0).then_some(controls.cursor.1);
        let lowest = pointed.map_or(0, |bit| (bit + 1).saturating_sub(fitting));
        let is_set = |&segment: &_| machine.live.is_set(segment);
        for (bit, segment) in port.segments.iter().enumerate().skip(lowest).take(fitting).rev() {
            let place = Rect { x: row.x.saturating_add(line.width() as u16), width: 2, ..row };
            controls.places.push((place, (index, bit)));
            let (on, off) =
                if machine.buttons.contains(segment) { ("■", "□") } else { ("▲", "▽") };
            let switch = if is_set(segment) { Span::styled(on, LIT) } else { off.into() };
            line.push_span(if pointed == Some(bit) { switch.reversed() } else { switch });
            line.push_span(" ");
        }
        if port.width() > 1 {
            line.push_span(format!(" {}", Integer::from_bits(port.segments.iter().map(is_set))));
        }
        frame.render_widget(line, row);
    }
}

fn lamp_lines(machine: &mut Machine, area: Rect) -> Vec<Line<'static>> {
    let (room, mut lines) = (widest(machine.shown.iter()), Vec::new());
    for watch in &machine.shown {
        let lit = watch.segments.iter().map(|&it| machine.live.engine.powered(it)).collect_vec();
        let (shape, width) =
            (&watch.signal.shape, usize::from(area.width).saturating_sub(room + 2));
        if Machine::face(watch).is_some()
            && let Some(picture) = display::picture(shape, width, |bit| lit[bit])
        {
            let names = [watch.name.as_str()].into_iter().chain(std::iter::repeat(""));
            let rows = names.zip(picture);
            lines.extend(rows.map(|(name, row)| padded(name, room) + Span::styled(row, LIT)));
            continue;
        }
        let mut line = Line::from(padded(&watch.name, room));
        let lamps = lit.iter().rev().filter(|_| lit.len() <= MOST_LAMPS);
        let lamp =
            |&lit: &bool| if lit { Span::styled("● ", LIT) } else { Span::styled("○ ", DARK) };
        line.extend(lamps.map(lamp));
        match (lit.len(), Integer::from_bits(lit)) {
            (..2, _) => line.extend(armature(watch, &mut machine.live).map(Span::from)),
            (..=64, value) => line.push_span(format!(" {value} ({value:#x})")),
            (_, value) => line.push_span(format!("{value:#x}")),
        }
        lines.push(line);
    }
    lines
}

/// Where a timed relay is, which the lamp of its coil does not show.
fn armature(watch: &Wires, live: &mut Live) -> Option<String> {
    let timed = live.netlist.mechanism_named(watch.signal.wires.iter().next()?)?.timed()?;
    let is_in = live.engine.powered(timed.armature);
    let position = if is_in { "in" } else { "out" };
    Some(match timed.waited(|bit| live.engine.powered(bit)) {
        0 => format!(" {position}"),
        waited => format!(" {position}, after {waited} of {} ticks", timed.times.to_follow(!is_in)),
    })
}

/// A wire is a level, and a bus is its value from each change on.
fn wave(values: &VecDeque<Integer>, bits: usize, ticks: usize) -> String {
    let runs = values.iter().skip(values.len().saturating_sub(ticks)).dedup_with_count();
    let runs = runs.map(|(length, value)| match bits {
        1 => if *value == Integer::ZERO { "▁" } else { "█" }.repeat(length),
        _ => format!("┤{value:x}").chars().chain(std::iter::repeat('─')).take(length).collect(),
    });
    runs.collect()
}

fn board(
    drawing: &Drawing,
    live: &mut Live,
    area: Rect,
    (top, left): (u16, u16),
) -> Vec<Line<'static>> {
    let board = &drawing.board;
    let mut span = |at: Position| {
        let cell = board.grid.cell(at);
        let segment = |side| drawing.wire(at, side).map(|wire| live.netlist.segment(wire));
        let (coil, sides) = (board.coil(at).and_then(segment), Side::ALL.map(segment));
        let is_lit = sides.into_iter().flatten().any(|it| live.engine.powered(it));
        let text = match cell.glyph {
            Glyph::Empty => " ".to_owned(),
            Glyph::Wire(_) if !cell.joins.is_empty() => box_drawing(cell.joins).into(),
            Glyph::Lamp => if is_lit { "●" } else { "○" }.to_owned(),
            // The second column of a wide character has the place of the first.
            _ if at.column > 0 && board.place(at) == board.place(at.step(Side::West)) => {
                String::new()
            }
            _ => board.text(board.place(at)).replace(char::is_control, " "),
        };
        match cell.glyph {
            Glyph::Switch { normally_closed }
                if coil.is_some_and(|it| live.is_pulled_in(it) != normally_closed) =>
            {
                text.light_green().reversed()
            }
            Glyph::Switch { .. } => text.light_red(),
            Glyph::Note | Glyph::Inside | Glyph::Outline => text.into(),
            _ => Span::styled(text, if is_lit { LIT } else { DARK }),
        }
    };
    let range = |start: u16, length: u16| u32::from(start)..u32::from(start) + u32::from(length);
    range(top, area.height)
        .map(|row| range(left, area.width).map(|column| span(Position { row, column })).collect())
        .collect()
}

/// Draws a box, and gives its inside.
fn bordered(frame: &mut Frame, area: Rect, title: &str) -> Rect {
    let block = Block::bordered().border_type(BorderType::Rounded).border_style(DARK);
    let block = block.title(format!(" {title} "));
    frame.render_widget(&block, area);
    block.inner(area)
}

fn widest<'a>(named: impl Iterator<Item = &'a Wires>) -> usize {
    named.map(|wires| wires.name.width()).max().unwrap_or(0)
}

fn padded(name: &str, room: usize) -> Span<'static> {
    display::padded(name, room + 2).into()
}
