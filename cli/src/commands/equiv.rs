//! `relayc equiv`.

use std::path::PathBuf;

use relayc_compiler::{Fault, error, listed};
use relayc_runtime::{Mechanism, Netlist};
use relayc_verify::Names;
use relayc_verify::prove::{self, Comparison, Memory, OneWay, Pairing, Witness};
use serde_json::json;

use super::prove::report::{equations, hazard_lines, hazard_object, hexadecimal};
use crate::disk::Disk;
use crate::failure::{Failure, Outcome, usage};
use crate::options::{LimitOptions, ProofOptions};
use crate::{console, memory};

/// Prove that two circuits settle to the same outputs, or show an input for which they do not
#[derive(clap::Args)]
pub struct Arguments {
    /// Any circuit without memory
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
    let comparison = prove::compare(netlists, &pairing, arguments.proof.deadline());
    let [inputs, outputs] =
        [&pairing.inputs, &pairing.outputs].map(|ports| listed(ports.iter().map(|port| port.name)));
    let agreement = format!("equivalent: {outputs} agree for every value of {inputs}");
    let (text, mut object) = match &comparison {
        Comparison::Equivalent => (format!("{agreement}\n"), json!({"verdict": "equivalent"})),
        Comparison::Stops { inputs, faults, is_alike } => {
            let (sources, case) = (&compiler.session.sources, equations(inputs));
            let lines = titles.iter().zip(faults).map(|(title, fault)| match fault {
                Some(fault) => hazard_lines(&format!("{title} stops, as "), fault, sources),
                None => format!("  {title} runs on\n"),
            });
            let (verdict, heading) = match is_alike {
                true => (
                    "equivalent",
                    format!("{agreement} that stops neither, but both stop for {case}"),
                ),
                false => ("different", format!("different, for {case}")),
            };
            let stops =
                faults.each_ref().map(|it| it.as_ref().map(|it| hazard_object(it, sources)));
            (
                format!("{heading}\n{}", String::from_iter(lines)),
                json!({"verdict": verdict, "inputs": hexadecimal(inputs), "stops": stops}),
            )
        }
        Comparison::Different { inputs, outputs } => {
            let [a, b] = [0, 1].map(|side| {
                Vec::from_iter(outputs.iter().map(|(name, values)| (name, values[side].clone())))
            });
            let gives = |side: usize, values: &[_]| {
                format!("  {} gives {}\n", titles[side], equations(values))
            };
            let text =
                format!("different, for {}\n{}{}", equations(inputs), gives(0, &a), gives(1, &b));
            let (inputs, a, b) = (hexadecimal(inputs), hexadecimal(&a), hexadecimal(&b));
            (text, json!({"verdict": "different", "inputs": inputs, "a": a, "b": b}))
        }
        Comparison::Unknown(obstacle) => (
            format!("unknown: {}\n", arguments.proof.explain(*obstacle)),
            json!({"verdict": "unknown", "reason": obstacle.to_string()}),
        ),
        Comparison::Refused(side, memory) => {
            return Err(refusal(netlists[*side], &titles[*side], memory).into());
        }
    };
    object["version"] = 1.into();
    arguments.proof.print(text, &object)?;
    if object["verdict"] == "equivalent" { Ok(()) } else { Err(Failure::Reported) }
}

fn refusal(netlist: &Netlist, title: &str, memory: &Memory) -> Fault {
    let is_latching = |relays: &[_]| matches!(*relays, [relay] if matches!(netlist.circuit().mechanism_of(relay), Some(Mechanism::Latching { .. })));
    let (cause, segments, witness) = match memory {
        Memory::Clock(clock) => ("it has the clock", std::slice::from_ref(clock), &None),
        Memory::Loop { relays, witness } if is_latching(relays) => {
            ("it has the latching relay", &relays[..], witness)
        }
        Memory::Loop { relays, witness } => {
            ("it has a feedback loop through", &relays[..], witness)
        }
    };
    let names = Names::new(netlist, segments.iter().copied().take(20));
    let relays = listed(segments.iter().map(|&segment| names.name(segment)));
    let mut error = error!("has_memory", "{title} has memory: {cause} {relays}");
    if let Some(Witness { output, inputs, ticks }) = witness {
        let inputs =
            if inputs.is_empty() { String::new() } else { format!(" of {}", equations(inputs)) };
        let note =
            format!("after {ticks} ticks{inputs}, `{output}` still depends on how it started");
        error.notes.push(note);
    }
    error.help("`equiv` compares circuits whose outputs follow from their inputs; choose such a chip with `--top`")
}
