//! `relayc stats`.

mod lists;
mod report;
mod supply;

use itertools::Itertools;
use relayc_hardware::machine::Machine;
use relayc_hardware::stats::{self, Bill, Counts};
use relayc_runtime::Netlist;
use relayc_simulation::Design;
use relayc_verify::Names;
use relayc_verify::loops::Dependencies;

use crate::disk::Disk;
use crate::failure::Outcome;
use crate::options::{CircuitOptions, PackingOptions, ReportFormat};
use crate::simulation::RunOptions;
use crate::{console, packing};
use lists::ListOptions;
use report::{Feedback, Report};
use supply::{Peak, Supply};

/// Count a circuit's parts, and list what to order and how to wire it
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    circuit: CircuitOptions,
    #[command(flatten)]
    packing: PackingOptions,
    #[command(flatten)]
    lists: ListOptions,
    /// List only this card: its designator, such as A3, its path, or `backplane`
    #[arg(long)]
    card: Option<String>,
    /// The milliamperes that one coil draws, from which to work out the supply current
    #[arg(long, value_name = "MA", value_parser = supply::milliamperes)]
    coil_current: Option<f64>,
    /// Name every relay in a feedback loop, and those on the longest path between latches
    #[arg(long)]
    loops: bool,
    /// Run the circuit, and give the most coils powered at once. `--ticks` and `--until` imply it
    #[arg(long)]
    peak: bool,
    #[command(flatten)]
    run: RunOptions,
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: ReportFormat,
}

pub fn run(arguments: Arguments) -> Outcome {
    let disk = Disk::default();
    let mut simulation = arguments.run.read(arguments.circuit.open(&disk)?)?;
    if arguments.loops || arguments.lists.wiring.is_some() {
        crate::memory::room_to_analyse(&simulation.circuit.netlist)?;
    }
    let bill = Bill::of(&simulation.circuit.netlist, &arguments.packing.poles);
    let bill =
        packing::reported(&mut simulation.circuit.compiler.session, bill, |it| &it.warnings)?;
    let Design { compiler, netlist, drawing, .. } = &simulation.circuit;
    let card = packing::card(&bill.cards, arguments.card.as_deref())?;
    let cards = card.map_or(0..bill.cards.len(), |card| card..card + 1);
    let lists = arguments.lists.start(&disk, bill.cards.len())?;

    let is_run = arguments.peak || arguments.run.ticks.is_some() || arguments.run.until.is_some();
    let ticks = is_run.then(|| supply::length(&simulation)).transpose()?;
    let peak_of = |coils| ticks.map(|it| Peak::of(&simulation, it, coils)).transpose();
    let coils = bill.coils(cards.clone());
    let is_json = arguments.format == ReportFormat::Json;
    let wires = (is_run && is_json).then(|| coils.iter().copied().sorted().dedup().collect());
    let supply = Supply::new(coils.len(), peak_of(coils)?, arguments.coil_current);
    let order = bill.order(cards.clone(), &supply.current());

    let chips = stats::by_chip(netlist);
    let report = Report {
        version: 1,
        top: netlist.top_chip().name.clone(),
        total: Counts::total(&chips),
        clocks: order.iter().filter(|line| line.kind == "clock").map(|line| line.quantity).sum(),
        card: card.map(Machine::card_name),
        to_buy: bill.purchase(cards.clone()),
        order,
        cards: cards.clone().map(|card| report::Card::of(&bill, card)).collect(),
        supply,
        timing: compiler.timing(netlist.top_chip()),
        fingerprint: drawing.as_ref().map(|drawing| drawing.board.fingerprint().to_string()),
        peak: wires.map(peak_of).transpose()?.flatten(),
        feedback: arguments.loops.then(|| feedback(netlist)),
        chips,
    };
    lists.write(netlist, &arguments.packing.poles, cards, &report.order)?;
    console::print(match arguments.format {
        ReportFormat::Text => report.to_string(),
        ReportFormat::Json => serde_json::to_string(&report).map_err(std::io::Error::from)? + "\n",
    })
}

fn feedback(netlist: &Netlist) -> Feedback {
    let dependencies = Dependencies::new(netlist.circuit(), &netlist.inputs());
    let (loops, path) = (dependencies.loops(), dependencies.longest_path(netlist.circuit()));
    let names = Names::new(netlist, loops.iter().chain([&path.relays]).flatten().copied());
    let named = |relays: &Vec<_>| relays.iter().map(|&it| names.name(it).into_owned()).collect();
    Feedback {
        loops: loops.iter().map(named).collect(),
        longest_path: named(&path.relays),
        longest_path_ticks: path.ticks,
    }
}
