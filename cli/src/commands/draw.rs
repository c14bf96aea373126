//! `relayc draw`.

use std::ops::Range;
use std::path::PathBuf;

use clap::ValueHint;
use relayc_compiler::error;
use relayc_hardware::draw::{self, Animation, Canvas, Ladder, Lighting};
use relayc_simulation::Design;

use crate::disk::{self, Disk};
use crate::failure::{Outcome, usage};
use crate::jitter::JitterOptions;
use crate::options::{CircuitOptions, count};
use crate::progress::Progress;
use crate::simulation::RunOptions;

/// Over four minutes at the usual speed.
const MOST_FRAMES: u64 = 1_000;

/// Draw a board, or a chip's ladder diagram, lit at a tick
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    circuit: CircuitOptions,
    /// The picture to write: .svg or .png of the last tick, or .gif of several
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: PathBuf,
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten)]
    jitter: JitterOptions,
    /// The first tick of a GIF [default: 0, or the start of one period if the circuit repeats]
    #[arg(long, value_name = "TICK", value_parser = count::<u64>)]
    from: Option<u64>,
    /// How many ticks a GIF shows each second
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..=50))]
    rate: u16,
    /// Enlarge a PNG or GIF by this factor
    #[arg(long, value_name = "FACTOR", default_value_t = 1.5, value_parser = factor)]
    scale: f32,
    /// Draw a board as a ladder diagram too
    #[arg(long)]
    ladder: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Svg,
    Png,
    Gif,
}

pub fn run(arguments: Arguments) -> Outcome {
    let forms = [("svg", Form::Svg), ("png", Form::Png), ("gif", Form::Gif)];
    let form = disk::form_of(&arguments.output, &forms)?;
    if arguments.from.is_some() && form != Form::Gif {
        let help = "choose the tick of a still picture with `--ticks`";
        return usage("misplaced_from", "`--from` is only for a GIF", help);
    }
    let disk = Disk::default();
    let mut simulation = arguments.run.read(arguments.circuit.open(&disk)?)?;
    simulation.jitter(&arguments.jitter)?;
    let Design { netlist, drawing, .. } = &simulation.circuit;
    let picture: Box<dyn Fn(&Lighting) -> Canvas> = match drawing {
        Some(drawing) if !arguments.ladder => Box::new(|lit| draw::board(drawing, netlist, lit)),
        _ => {
            let ladder = Ladder::new(netlist)?;
            Box::new(move |lit| ladder.picture(lit))
        }
    };
    let file = disk.create(&arguments.output)?;

    let progress = Progress::new();
    let mut pace = progress.pace("");
    let (end, period) = simulation.length(&mut pace)?;
    let ticks = match form {
        Form::Gif if period > 1 => frames(arguments.from.unwrap_or(end - period)..end)?,
        Form::Gif => frames(arguments.from.unwrap_or(0)..end)?,
        _ => end - 1..end,
    };
    let mut engine = simulation.start();
    let mut picture_of = |tick| -> Outcome<Canvas> {
        progress.show(|| format!("drawing tick {tick}"));
        simulation.approach(engine.as_mut(), tick, &mut pace)?;
        Ok(picture(&Lighting::step(netlist.circuit(), engine.as_mut())))
    };
    let contents = match form {
        Form::Svg => draw::svg(&picture_of(ticks.start)?).into_bytes(),
        Form::Png => draw::png(&picture_of(ticks.start)?, arguments.scale)?,
        Form::Gif => {
            let mut animation = Animation::new(arguments.scale, 100 / arguments.rate);
            for tick in ticks {
                animation.add(&picture_of(tick)?)?;
            }
            animation.finish()?
        }
    };
    Ok(file.fill(contents)?)
}

fn frames(ticks: Range<u64>) -> Outcome<Range<u64>> {
    let error = match ticks.end.saturating_sub(ticks.start) {
        0 => error!("no_frames", "the run ends with tick {}", ticks.end - 1)
            .help("lower `--from`, or raise `--ticks`"),
        1..=MOST_FRAMES => return Ok(ticks),
        frames => {
            error!("frame_limit", "the GIF would have {frames} frames; the limit is {MOST_FRAMES}")
                .help("choose a range with `--from` and `--ticks`")
        }
    };
    Err(error.into())
}

fn factor(text: &str) -> Result<f32, &'static str> {
    let factor = text.parse().ok().filter(|factor| (0.001..=100.0).contains(factor));
    factor.ok_or("write a number from 0.001 to 100")
}
