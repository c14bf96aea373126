//! `relayc equiv`.

use std::path::PathBuf;

use itertools::Itertools;
use relayc_compiler::value::Integer;
use relayc_compiler::{Fault, Sources, listed, plural};
use relayc_runtime::Name;
use relayc_syntax::ast::ClaimKind;
use relayc_verify::prove::temporal::{Agreement, Divergence, Likeness, Monitor, compare_runs};
use relayc_verify::prove::{self, Comparison, OneWay, Pairing};
use serde_json::{Value, json};

use super::prove::report::{equations, hazard_lines, hazard_object, hexadecimal};
use crate::disk::Disk;
use crate::failure::{Failure, Outcome, usage};
use crate::options::{LimitOptions, ProofOptions};
use crate::{console, memory};

/// Prove that two circuits give the same outputs, or show inputs for which they do not
#[derive(clap::Args)]
pub struct Arguments {
    /// Any circuit
    a: PathBuf,
    /// Another, whose ports have the same names
    b: PathBuf,
    /// The top chip of each source. Give it twice for two different chips
    #[arg(long, value_name = "CHIP")]
    top: Vec<String>,
    /// Only set this port, and do not compare it
    #[arg(long, value_name = "PORT")]
    input: Vec<String>,
    /// Only compare this port: nothing outside ever feeds it
    #[arg(long, value_name = "PORT")]
    output: Vec<String>,
    /// Ask that the outputs agree in every tick, and not just whenever both have settled
    #[arg(long, conflicts_with = "inputs_wait")]
    every_tick: bool,
    /// Let the inputs change only when both circuits have settled
    #[arg(long)]
    inputs_wait: bool,
    #[command(flatten)]
    proof: ProofOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

pub fn run(arguments: Arguments) -> Outcome {
    if arguments.top.len() > 2 {
        let help = "give one for both, or one for each";
        return usage("too_many_tops", "there are two circuits, and more `--top`s", help);
    }
    let disk = Disk::default();
    let mut compiler = arguments.limits.compiler(&disk);
    let files = [arguments.a.clone(), arguments.b.clone()];
    arguments.limits.replace_constants(&mut compiler, &files)?;
    let sides = [(&arguments.a, arguments.top.first()), (&arguments.b, arguments.top.last())];
    let [a, b] = sides.map(|(file, top)| compiler.compile(file, top.map(String::as_str)));
    console::report(&mut compiler.session)?;
    let netlists = [&a?, &b?];
    netlists.into_iter().try_for_each(memory::room_to_analyse)?;
    let titles = match arguments.a == arguments.b {
        true => netlists.map(|netlist| format!("`{}`", netlist.top_chip().name)),
        false => sides.map(|(file, _)| format!("`{}`", file.display())),
    };
    let given = OneWay { inputs: &arguments.input, outputs: &arguments.output };
    let pairing = Pairing::new(netlists, [&titles[0], &titles[1]], given)?;
    if !pairing.left_out.is_empty() {
        console::say(format!("left out, as they have no partner: {}", listed(&pairing.left_out)));
    }
    let [a, b] = netlists.map(|netlist| {
        let claims = compiler.claims(netlist.top_chip()).iter();
        Monitor::own(
            netlist,
            &claims.filter(|it| it.kind == ClaimKind::Assume).cloned().collect_vec(),
        )
    });
    let (options, sources) = (&arguments.proof, &compiler.session.sources);
    let shown = |fault: Fault| (console::show(&fault, sources), Failure::Reported).1;
    let (monitors, deadline) = ([&a.map_err(shown)?, &b.map_err(shown)?], options.deadline());
    let assumes = monitors.iter().any(|it| !it.checks.is_empty());
    let teller = Teller { titles, pairing: &pairing, assumes, options, sources };
    let is_plain = !assumes && !arguments.every_tick;
    let plain = is_plain.then(|| teller.comparison(&prove::compare(netlists, &pairing, deadline)));
    let wanted = match (arguments.every_tick, arguments.inputs_wait) {
        (true, _) => Agreement::EveryTick,
        (_, true) => Agreement::InputsWait,
        _ => Agreement::Settled,
    };
    let (text, mut object) = match plain.flatten() {
        Some(told) => told,
        None => teller.likeness(
            &compare_runs(netlists, monitors, &pairing, wanted, deadline).map_err(shown)?,
        ),
    };
    object["version"] = 1.into();
    options.print(text, &object)?;
    if object["verdict"] == "equivalent" { Ok(()) } else { Err(Failure::Reported) }
}

/// Gives each verdict as text and as JSON.
struct Teller<'a> {
    titles: [String; 2],
    pairing: &'a Pairing,
    assumes: bool,
    options: &'a ProofOptions,
    sources: &'a Sources,
}

impl Teller<'_> {
    /// `None` for circuits with memory.
    fn comparison(&self, comparison: &Comparison) -> Option<(String, Value)> {
        let [inputs, outputs] = self.ports();
        let agreement = format!("equivalent: once settled, {outputs} for every value of {inputs}");
        let mut object = json!({"verdict": "different"});
        let text = match comparison {
            Comparison::HasMemory(_) => return None,
            Comparison::Equivalent => format!("{agreement}\n"),
            Comparison::Stops { inputs, faults, is_alike } => {
                object["inputs"] = hexadecimal(inputs);
                let (case, stops) = (equations(inputs), self.stops(faults, &mut object));
                match is_alike {
                    true => {
                        format!("{agreement} that stops neither, but both stop for {case}\n{stops}")
                    }
                    false => format!("different, for {case}\n{stops}"),
                }
            }
            Comparison::Different { inputs, outputs } => {
                object["inputs"] = hexadecimal(inputs);
                format!(
                    "different, for {}\n{}",
                    equations(inputs),
                    self.outputs(outputs, [true; 2], &mut object)
                )
            }
            &Comparison::Unknown(obstacle) => {
                object = json!({"verdict": "unknown", "reason": obstacle.to_string()});
                format!("unknown: {}\n", self.options.explain(obstacle))
            }
        };
        if matches!(comparison, Comparison::Equivalent | Comparison::Stops { is_alike: true, .. }) {
            (object["verdict"], object["agree"]) = ("equivalent".into(), "settled".into());
        }
        Some((text, object))
    }

    fn likeness(&self, likeness: &Likeness) -> (String, Value) {
        const WAITING: &str = "whenever both have settled, if the inputs change only then";
        match *likeness {
            Likeness::Equivalent(agreement) => {
                let (word, when) = match agreement {
                    Agreement::EveryTick => ("every_tick", "in every tick"),
                    Agreement::Settled => ("settled", "whenever both have settled"),
                    Agreement::InputsWait => ("inputs_wait", WAITING),
                };
                let ([_, outputs], limit) =
                    (self.ports(), if self.assumes { ", under their assumptions" } else { "" });
                let text = format!("equivalent: from power-on, {outputs} {when}{limit}\n");
                (text, json!({"verdict": "equivalent", "agree": word}))
            }
            Likeness::Unknown { ticks, obstacle } => {
                let (depth, reason) = (plural(ticks, "tick"), self.options.explain(obstacle));
                let text =
                    format!("unknown: there is no difference in the first {depth}; {reason}\n");
                (
                    text,
                    json!({"verdict": "unknown", "reason": obstacle.to_string(), "ticks": ticks}),
                )
            }
            Likeness::Different(Divergence {
                ref inputs,
                ref outputs,
                ref faults,
                at_rest,
                is_hasty,
            }) => {
                let changes = changes(inputs);
                let sets = changes
                    .iter()
                    .map(|(tick, it)| json!({"tick": tick, "inputs": hexadecimal(it)}));
                let mut object = json!({"verdict": "different", "ticks": inputs.len(), "sets": sets.collect_vec(), "settled": at_rest});
                let lines = changes
                    .iter()
                    .map(|(tick, it)| format!("  tick {tick}: set {}\n", equations(it)));
                let mut text = format!(
                    "different, in tick {}\n{}",
                    inputs.len() - 1,
                    String::from_iter(lines)
                );
                text += &match outputs.is_empty() {
                    true => self.stops(faults, &mut object),
                    false => self.outputs(outputs, at_rest, &mut object),
                };
                if is_hasty {
                    text +=
                        &format!("they do agree {WAITING}: `--inputs-wait` asks for just that\n");
                }
                (text, object)
            }
        }
    }

    /// The inputs, and that the outputs agree.
    fn ports(&self) -> [String; 2] {
        let Pairing { inputs, outputs, .. } = self.pairing;
        let verb = if outputs.len() == 1 { "agrees" } else { "agree" };
        let [inputs, outputs] =
            [inputs, outputs].map(|ports| listed(ports.iter().map(|port| port.name)));
        [inputs, format!("{outputs} {verb}")]
    }

    fn stops(&self, faults: &[Option<Fault>; 2], object: &mut Value) -> String {
        object["stops"] = json!(
            faults.each_ref().map(|it| it.as_ref().map(|it| hazard_object(it, self.sources)))
        );
        let lines = self.titles.iter().zip(faults).map(|(title, fault)| match fault {
            Some(fault) => hazard_lines(&format!("{title} stops, as "), fault, self.sources),
            None => format!("  {title} runs on\n"),
        });
        lines.collect()
    }

    fn outputs(
        &self,
        outputs: &[(Name, [Integer; 2])],
        at_rest: [bool; 2],
        object: &mut Value,
    ) -> String {
        let line = |(side, key): (usize, &str)| {
            let values = Vec::from_iter(outputs.iter().map(|(name, it)| (name, &it[side])));
            object[key] = hexadecimal(&values);
            let state = if at_rest[side] { "" } else { ", and has not settled" };
            format!("  {} gives {}{state}\n", self.titles[side], equations(&values))
        };
        [(0, "a"), (1, "b")].map(line).concat()
    }
}

/// Each tick in which inputs change, with those that do. They start at 0.
fn changes(inputs: &[Vec<(Name, Integer)>]) -> Vec<(usize, Vec<(Name, Integer)>)> {
    let changed = |(tick, now): (usize, &Vec<(Name, Integer)>)| {
        let before =
            |port: usize| tick.checked_sub(1).map_or(&Integer::ZERO, |it| &inputs[it][port].1);
        let changed = now.iter().enumerate().filter(|(port, it)| it.1 != *before(*port));
        Some((tick, changed.map(|it| it.1.clone()).collect_vec())).filter(|it| !it.1.is_empty())
    };
    inputs.iter().enumerate().filter_map(changed).collect()
}
