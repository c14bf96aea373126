//! Netlists in Yosys's JSON, and the Verilog and BLIF that the user's Yosys turns into them.

mod arrays;
mod cells;
mod flatten;
mod json;
mod processes;
mod rewrite;
mod run;
mod script;

use std::sync::Arc;

use itertools::Itertools;
use relayc_compiler::value::Outcome;
use relayc_compiler::{Diagnostic, Fault, Input, decode_text, error, listed};
use rustc_hash::FxHashSet;

use super::Import;
use super::gates::Design;
use json::Netlist;
use run::Source;

pub use run::{Synthesis, Synthesizer};

pub fn read_json(
    import: &mut Import,
    yosys: &dyn Synthesizer,
    Input { bytes, top, .. }: Input,
) -> Outcome<Design> {
    let text = decode_text(bytes);
    let netlist = parse(import, &text)?;
    let top = choose_top(import, &netlist, top)?;
    match flatten::needing_synthesis(&netlist, top) {
        Some(cell) => synthesized(import, &Source::json(yosys, text, cell), top),
        None => flatten::flatten(import, &netlist, top),
    }
}

pub fn read_source(
    import: &mut Import,
    yosys: &dyn Synthesizer,
    Input { bytes, top, .. }: Input,
) -> Outcome<Design> {
    let source = Source::by_ending(yosys, import.path, decode_text(bytes));
    let find_top = |import: &mut Import| -> Outcome<String> {
        let outline = script::outline(import, &source)?;
        let outline = parse(import, &outline)?;
        Ok(choose_top(import, &outline, top)?.to_owned())
    };
    // The outline takes a run of Yosys. Given the top, it can only tell better what is wrong.
    let name = top.map_or_else(|| find_top(import), |top| Ok(top.to_owned()))?;
    synthesized(import, &source, &name).or_else(|failure| {
        top.map(|_| find_top(import)).transpose()?;
        Err(failure)
    })
}

fn synthesized(import: &mut Import, source: &Source, top: &str) -> Outcome<Design> {
    let netlist = script::synthesize(import, source, top)?;
    let netlist = parse(import, &netlist)?;
    flatten::flatten(import, &netlist, choose_top(import, &netlist, Some(top))?)
}

fn parse(import: &mut Import, text: &Arc<str>) -> Result<Netlist, Fault> {
    serde_json::from_str(text).map_err(|error| {
        error!("bad_yosys_json", "this is not a Yosys netlist: {error}")
            .label(import.quote(text, error.line()), "")
            .help("write it with Yosys's `write_json`")
    })
}

/// The module that was asked for, else the one marked as the top, else the only one that no other
/// uses, else the one named like the file.
fn choose_top<'n>(
    import: &Import,
    netlist: &'n Netlist,
    asked: Option<&str>,
) -> Result<&'n str, Fault> {
    let modules = netlist.modules.iter().filter(|(_, module)| !module.is_box());
    let names = modules.clone().map(|(name, _)| name.as_str());
    let named = |wanted: &str| names.clone().find(|&name| name == wanted);
    if let Some(asked) = asked {
        return named(asked).ok_or_else(|| {
            error!("unknown_top", "there is no module `{asked}`")
                .label(import.place, "")
                .help(format!("the modules are {}", listed(names.clone())))
        });
    }
    let cells = modules.clone().flat_map(|(_, module)| module.cells.values());
    let used: FxHashSet<_> = cells.map(|cell| cell.kind.as_str()).collect();
    let unused = names.clone().filter(|name| !used.contains(name)).collect_vec();
    let marked = modules.clone().filter(|(_, module)| module.attributes.is_set("top"));
    let marked = marked.exactly_one().ok().map(|(name, _)| name.as_str());
    let only = unused.iter().copied().exactly_one().ok().or(names.clone().exactly_one().ok());
    marked.or(only).or_else(|| named(&import.stem())).ok_or_else(|| {
        let error = |message: String| Diagnostic::error("no_top", message).label(import.place, "");
        if names.clone().next().is_none() {
            return error("there is no module with anything in it".to_owned());
        }
        let candidates = if unused.is_empty() { names.clone().collect() } else { unused };
        error(format!("the top module could be any of {}", listed(&candidates)))
            .help("choose one with `--top`, mark it `(* top *)`, or name the file after it")
    })
}
