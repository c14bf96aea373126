//! `relayc panel`: a circuit's switches and lamps, live in the terminal.

mod controls;
mod screen;
#[cfg(test)]
mod tests;
mod view;

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use ratatui::crossterm::event::KeyCode;
use ratatui::widgets::{Block, Paragraph};
use relayc_workbench::live::Metronome;
use relayc_workbench::machine::{Machine, Setup};

use crate::Report;
use crate::disk::Disk;
use crate::failure::{Outcome, usage};
use crate::showing::ShowOptions;
use crate::watched::Watched;
use crate::workbench::System;
use controls::Controls;
use screen::{Screen, Terminal};

const FRAME: Duration = Duration::from_millis(33);

/// At full speed, a frame runs for at least so many times what showing the last one took.
const RUNNING_TO_SHOWING: u32 = 8;

/// Work a circuit's switches and watch its lamps, live in the terminal
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    show: ShowOptions,
}

/// Why a circuit is no longer shown.
enum Parting {
    Quit,
    Saved,
}

pub fn run(arguments: Arguments) -> Outcome {
    let setup = arguments.show.setup()?;
    if !io::stdout().is_terminal() {
        let help = "for output that can be piped, use `relayc run --trace`";
        return usage("no_terminal", "the panel needs a terminal", help);
    }
    show(&setup, Metronome::new(Metronome::speed(setup.speed), &System), &mut Terminal::open()?)
}

/// Compiles the circuit and shows it, again after each save, until the user quits.
fn show(setup: &Setup, mut metronome: Metronome, screen: &mut impl Screen) -> Outcome {
    let mut controls = Controls {
        title: setup.file.display().to_string(),
        is_typing_to_port: setup.keys.is_some(),
        ..Controls::default()
    };
    loop {
        let disk = Disk::default();
        let parting = match Machine::new(setup, &disk, metronome, &System) {
            Ok(mut machine) => {
                let parting = show_circuit(&mut machine, &disk.watched, &mut controls, screen)?;
                (metronome, controls.switched) = (machine.metronome, machine.switched());
                parting
            }
            Err(errors) => show_errors(&errors, &disk.watched, screen)?,
        };
        let Parting::Saved = parting else { return Ok(()) };
    }
}

fn show_circuit(
    machine: &mut Machine,
    files: &Watched,
    controls: &mut Controls,
    screen: &mut impl Screen,
) -> Outcome<Parting> {
    controls.adopt(machine);
    let mut showing = Duration::ZERO;
    loop {
        let (started, budget) = (Instant::now(), FRAME.max(RUNNING_TO_SHOWING * showing));
        controls.advance(machine, budget);
        let ran = Instant::now();
        screen.draw(|frame| view::draw(frame, machine, controls))?;
        showing = ran.elapsed();
        let mut patience = FRAME.saturating_sub(started.elapsed());
        while let Some(event) = screen.next_event(std::mem::take(&mut patience))? {
            if controls.handle(&event, machine).is_break() {
                return Ok(Parting::Quit);
            }
        }
        if files.has_changed() {
            return Ok(Parting::Saved);
        }
    }
}

fn show_errors(errors: &Report, files: &Watched, screen: &mut impl Screen) -> Outcome<Parting> {
    let texts = errors.diagnostics.iter().map(|it| it.render(&errors.sources, false));
    let (text, mut top) = (texts.collect::<Vec<_>>().join("\n"), 0u16);
    while !files.has_changed() {
        let block = Block::bordered().title(" Save the file to try again · ↑↓ scroll · q quit ");
        let errors = Paragraph::new(text.as_str()).block(block).scroll((top, 0));
        screen.draw(|frame| frame.render_widget(errors, frame.area()))?;
        match screen.next_event(3 * FRAME)?.and_then(|event| event.as_key_press_event()) {
            Some(key) if controls::is_quit(key) => return Ok(Parting::Quit),
            Some(key) if key.code == KeyCode::Down => top = top.saturating_add(1),
            Some(key) if key.code == KeyCode::Up => top = top.saturating_sub(1),
            _ => {}
        }
    }
    Ok(Parting::Saved)
}
