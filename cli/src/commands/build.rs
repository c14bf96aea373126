//! `relayc build`.

use std::io::Write;
use std::path::{self, Path, PathBuf};
use std::time::{Duration, Instant};

use clap::ValueHint;
use relayc_compiler::{Compiler, error, translated_from};
use relayc_exchange::export::aiger::{self, Encoding};
use relayc_exchange::export::{kicad, relay, verilog};
use relayc_hardware::machine::{Machine, Sizes};
use relayc_runtime::Netlist;
use relayc_simulation::Design;
use relayc_verify::prove::has_ground;
use relayc_verify::prove::temporal::{Monitor, check_assumptions};

use super::prove::judge::NO_HAZARD;
use crate::disk::{self, Disk};
use crate::failure::{Outcome, usage};
use crate::options::CircuitOptions;
use crate::{console, packing};

/// Write a circuit's netlist to a file
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    circuit: CircuitOptions,
    /// The file to write. Its ending picks the form: .rnet, .json, .relay, .v, .aig, .aag, .net for KiCad, or .board from a PNG
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: PathBuf,
    /// How Verilog shows the contacts [default: logic]
    #[arg(long, value_enum)]
    style: Option<Style>,
    /// For AIGER: which properties become bad states [default: those that must never be reached, if there are any]
    #[arg(long, value_enum)]
    properties: Option<Properties>,
    /// For KiCad: how many changeover poles the relays have, as in 2,4 [default: 2]
    #[arg(long, value_name = "N,...")]
    poles: Option<Sizes>,
    /// For KiCad: only this card, by its designator, such as A3, its path, or `backplane`
    #[arg(long)]
    card: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Style {
    /// Boolean logic, for any simulator or synthesis tool
    Logic,
    /// A `tranif` switch for each contact
    Switch,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Properties {
    /// Each `spec reachable` too
    All,
    /// The plain circuit, with its outputs
    None,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Binary,
    Json,
    Source,
    Verilog,
    Aiger(Encoding),
    KiCad,
    Board,
}

const FORMS: &[(&str, Form)] = &[
    ("rnet", Form::Binary),
    ("json", Form::Json),
    ("relay", Form::Source),
    ("v", Form::Verilog),
    ("aig", Form::Aiger(Encoding::Binary)),
    ("aag", Form::Aiger(Encoding::Ascii)),
    ("net", Form::KiCad),
    ("board", Form::Board),
];

pub fn run(Arguments { circuit, output, style, properties, poles, card }: Arguments) -> Outcome {
    let form = disk::form_of(&output, FORMS)?;
    if style.is_some() && form != Form::Verilog {
        let help = "leave it out, or write a `.v` file";
        return usage("misplaced_style", "`--style` is only for Verilog", help);
    }
    if (poles.is_some() || card.is_some()) && form != Form::KiCad {
        let help = "leave them out, or write a `.net` file";
        return usage("misplaced_option", "`--poles` and `--card` are only for KiCad", help);
    }
    if properties.is_some() && !matches!(form, Form::Aiger(_)) {
        let help = "leave it out, or write an `.aig` file";
        return usage("misplaced_option", "`--properties` is only for AIGER", help);
    }
    let disk = Disk::default();
    let Design { mut compiler, netlist, drawing, .. } = circuit.open(&disk)?;
    if form != Form::Binary {
        crate::memory::room_to_analyse(&netlist)?;
    }
    if form == Form::KiCad {
        let session = &mut compiler.session;
        let machine = Machine::new(&netlist, &poles.unwrap_or_default());
        let machine = packing::reported(session, machine, |it| &it.warnings)?;
        let card = packing::card(&machine.cards, card.as_deref())?;
        let locate = &|file: &str| way_to(file.as_ref(), &output);
        let job = kicad::Job { design: &circuit.file, card, locate };
        let board = kicad::Board::new(session, &netlist, &machine, &job);
        let (board, mut file) =
            (packing::reported(session, board, |_| &[])?, disk.create(&output)?);
        board.write(&mut file)?;
        return Ok(file.finish()?);
    }
    let mut file = disk.create(&output)?;
    match (form, style) {
        (Form::Board, _) => {
            let Some(drawing) = drawing.filter(|_| disk::has_ending(&circuit.file, "png")) else {
                let help = "for a picture of any circuit, use `relayc draw`";
                return usage("not_a_picture", "only a PNG can be turned into a board", help);
            };
            file.write_all(drawing.board.transcript().as_bytes())
        }
        (Form::KiCad, _) => unreachable!("it has been written"),
        (Form::Aiger(encoding), _) => {
            and_inverter_graph(&mut compiler, &netlist, properties)?.write(encoding, &mut file)
        }
        (Form::Binary, _) => compiler.store(&netlist).write_binary(&mut file),
        (Form::Json, _) => compiler.store(&netlist).write_json(&netlist, &mut file),
        (Form::Source, _) => {
            // What was translated into source is kept as that, unless it would lose a file that it uses.
            let source = compiler.session.sources.get(netlist.top_chip().place.file);
            let stays = output.parent() == circuit.file.parent();
            let source = source.filter(|it| translated_from(&it.name).is_some());
            match source.filter(|it| stays || !it.text.contains("\nuse \"")) {
                Some(source) => file.write_all(source.text.as_bytes()),
                None => relay::write(&netlist, &mut file),
            }
        }
        (Form::Verilog, Some(Style::Switch)) => {
            verilog::write(&netlist, verilog::Style::Switch, &mut file)
        }
        (Form::Verilog, _) => verilog::write(&netlist, verilog::Style::Logic, &mut file),
    }?;
    Ok(file.finish()?)
}

fn and_inverter_graph(
    compiler: &mut Compiler,
    netlist: &Netlist,
    properties: Option<Properties>,
) -> Outcome<aiger::File> {
    /// To find that nothing satisfies the assumptions, when other tools would prove anything.
    const TIME: Duration = Duration::from_secs(60);
    let monitor = (properties != Some(Properties::None)).then(|| {
        let monitor = Monitor::with_steady_specs(compiler, netlist)?;
        check_assumptions(netlist, &monitor, Instant::now() + TIME).map(|()| monitor)
    });
    let monitor = monitor.transpose().map_err(|fault| compiler.session.diagnostics.report(fault));
    console::report(&mut compiler.session)?;
    let monitor = monitor?;
    let properties = monitor.as_ref().map(|monitor| aiger::Properties {
        monitor,
        sources: &compiler.session.sources,
        no_hazard: has_ground(compiler, netlist.top_chip()).then_some(NO_HAZARD),
        is_mixed: properties == Some(Properties::All),
    });
    aiger::File::new(netlist, properties).map_err(|obstacle| {
        let error = error!("no_formula", "this circuit cannot be written as AIGER: {obstacle}");
        error.help("write a part of it, with `--top`, or write it as Verilog").into()
    })
}

/// From the folder of `output`, if there is such a file.
fn way_to(file: &Path, output: &Path) -> Option<String> {
    let file = file.canonicalize().ok()?;
    let folder = path::absolute(output).ok()?.parent()?.canonicalize().ok()?;
    let (up, rest) = folder
        .ancestors()
        .enumerate()
        .find_map(|(up, it)| Some((up, file.strip_prefix(it).ok()?)))
        .unwrap_or((0, &file));
    Some("../".repeat(up) + &rest.to_string_lossy().replace('\\', "/"))
}
