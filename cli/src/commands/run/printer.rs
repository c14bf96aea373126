//! The watched values, for people and for programs.

use std::io::{self, BufWriter, IsTerminal, Write};

use itertools::Itertools;
use relayc_compiler::value::Integer;
use relayc_runtime::{Engine, Segment, SignalKind};
use relayc_simulation::Wires;
use unicode_width::UnicodeWidthStr;

use crate::console::{self, Stdout};
use crate::display;
use crate::failure::Outcome;
use crate::progress::Progress;
use crate::simulation::Recorder;

/// A spreadsheet would round the value of a wider bus, and nobody reads it in decimal.
const WIDEST_DECIMAL: usize = 48;

/// In characters. A wider matrix of lamps is shrunk.
const WIDEST_PICTURE: usize = 128;

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    /// An object a line
    Json,
    Csv,
}

pub struct Printer<'a> {
    columns: Vec<Column>,
    format: Format,
    is_trace: bool,
    has_printed: bool,
    out: BufWriter<Stdout>,
    /// Present where standard output is a terminal, which gets each line at once.
    progress: Option<&'a Progress>,
}

struct Column {
    wires: Wires,
    /// The name as the format writes it.
    heading: String,
    /// The room that it takes in a table.
    width: usize,
    value: Integer,
}

impl<'a> Printer<'a> {
    pub fn new(
        watches: Vec<Wires>,
        format: Format,
        is_trace: bool,
        progress: &'a Progress,
    ) -> Self {
        let columns = watches.into_iter().map(|wires| {
            let heading = match format {
                Format::Json => serde_json::Value::from(wires.name.as_str()).to_string(),
                // A spreadsheet would take it for a formula.
                Format::Csv if wires.name.starts_with(['=', '+', '-', '@']) => {
                    format!("'{}", wires.name)
                }
                Format::Text | Format::Csv => wires.name.clone(),
            };
            let widest = number(&Integer::ones(wires.width() as u32), wires.width()).len();
            Column { width: widest.max(heading.width()), heading, wires, value: Integer::ZERO }
        });
        let progress = io::stdout().is_terminal().then_some(progress);
        let out = console::stdout();
        Self { columns: columns.collect(), format, is_trace, has_printed: false, out, progress }
    }

    pub fn flush(&mut self) -> Outcome {
        Ok(self.out.flush()?)
    }

    /// Without a trace, this prints the last tick.
    pub fn finish(mut self, engine: &mut dyn Engine) -> Outcome {
        if !self.is_trace && engine.ticks() > 0 {
            self.record(engine)?;
        }
        self.flush()
    }

    fn print(&mut self, tick: u64) -> io::Result<()> {
        let is_first = !std::mem::replace(&mut self.has_printed, true);
        let Self { columns, out, .. } = self;
        match self.format {
            Format::Json => {
                let pairs = columns.iter().format_with(", ", |column, write| {
                    write(&format_args!("{}: \"{:#x}\"", column.heading, column.value))
                });
                writeln!(out, "{{\"tick\": {tick}, \"values\": {{{pairs}}}}}")
            }
            Format::Csv => {
                if is_first {
                    let mut heading = csv::Writer::from_writer(Vec::new());
                    let names = columns.iter().map(|column| &*column.heading);
                    heading.write_record(["tick"].into_iter().chain(names))?;
                    out.write_all(&heading.into_inner().map_err(|error| error.into_error())?)?;
                }
                write!(out, "{tick}")?;
                columns.iter().try_for_each(|it| write!(out, ",{}", it.number()))?;
                writeln!(out)
            }
            Format::Text if self.is_trace => {
                if is_first {
                    write_row(out, "tick", columns, |column| column.heading.clone())?;
                }
                write_row(out, tick, columns, Column::number)
            }
            Format::Text => {
                writeln!(out, "tick {tick}")?;
                let room = columns.iter().map(|column| column.heading.width()).max().unwrap_or(0);
                columns.iter().try_for_each(|column| column.describe(out, room))
            }
        }
    }
}

impl Recorder for Printer<'_> {
    fn start(&self, _: &mut dyn Engine) -> Vec<Segment> {
        self.columns.iter().flat_map(|column| &column.wires.segments).copied().collect()
    }

    fn record(&mut self, engine: &mut dyn Engine) -> Outcome {
        let mut is_news = !self.has_printed;
        for Column { wires, value, .. } in &mut self.columns {
            let now = wires.read(engine);
            is_news |= now != *value;
            *value = now;
        }
        match self.progress {
            _ if !is_news => {}
            Some(progress) => {
                progress.aside(|| self.print(engine.ticks() - 1).and_then(|()| self.out.flush()))?
            }
            None => self.print(engine.ticks() - 1)?,
        }
        Ok(())
    }
}

impl Column {
    fn number(&self) -> String {
        number(&self.value, self.wires.width())
    }

    fn describe(&self, out: &mut impl Write, room: usize) -> io::Result<()> {
        let (bits, value) = (self.wires.width(), &self.value);
        write!(out, "{}  ", display::padded(&self.heading, room))?;
        let (shape, indent) = (&self.wires.signal.shape, format!("\n{}", " ".repeat(room + 2)));
        if self.wires.signal.kind == SignalKind::Lamp
            && let Some(lines) =
                display::picture(shape, WIDEST_PICTURE, |bit| value.bit(bit as u64))
        {
            return writeln!(out, "{}", lines.iter().map(|line| line.trim_end()).format(&indent));
        }
        match shape[..] {
            [_, .., width] if bits > 0 => {
                let words = (0..bits as u64).step_by(width as usize).map(|start| {
                    let word = (start..start + u64::from(width)).map(|bit| value.bit(bit));
                    format!("{:01$x}", Integer::from_bits(word), width.div_ceil(4) as usize)
                });
                let in_line = (64 / (width as usize / 4 + 1)).next_power_of_two().div_ceil(2);
                let lines = words.chunks(in_line);
                let lines = lines.into_iter().map(|mut words| words.join(" "));
                writeln!(out, "{}", lines.format(&indent))
            }
            _ if (5..=64).contains(&bits) => writeln!(out, "{value} ({value:#x})"),
            _ => writeln!(out, "{}", self.number()),
        }
    }
}

fn write_row(
    out: &mut impl Write,
    tick: impl std::fmt::Display,
    columns: &[Column],
    cell: impl Fn(&Column) -> String,
) -> io::Result<()> {
    write!(out, "{tick:>6}")?;
    for column in columns {
        let text = cell(column);
        write!(out, "  {}{text}", " ".repeat(column.width - text.width()))?;
    }
    writeln!(out)
}

fn number(value: &Integer, bits: usize) -> String {
    if bits <= WIDEST_DECIMAL { value.to_string() } else { format!("{value:#x}") }
}
