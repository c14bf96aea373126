//! What Yosys is asked to make of a design.

use std::sync::Arc;

use relayc_compiler::value::Outcome;
use relayc_compiler::{Fault, error, warning};
use rustc_hash::FxHashMap;

use super::json::Module;
use super::rewrite::{SCAN, rewrite};
use super::run::{Source, messages, run};
use super::{arrays, parse, processes};
use crate::import::Import;
use crate::names::split_index;

/// JSON with only the modules and their instances, from which to choose the top.
pub fn outline(import: &mut Import, source: &Source) -> Result<Arc<str>, Fault> {
    Ok(run(import, source, "delete p:* t:$*; write_json")?.0)
}

/// JSON with one module of small look-up tables, flip-flops, latches and [`arrays`].
pub fn synthesize(import: &mut Import, source: &Source, top: &str) -> Outcome<Arc<str>> {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_.$".contains(letter);
    if !top.chars().all(is_plain) {
        return Err(error!("unsafe_top", "Yosys cannot be told of `{top}`")
            .label(import.place, "")
            .help("name the top module with letters, digits and `_` alone")
            .into());
    }
    let ends_in =
        |ending| import.path.extension().is_some_and(|it| it.eq_ignore_ascii_case(ending));
    let is_blif = ends_in("blif");
    // Only in Verilog does a connection between wires have a direction.
    let buffers = if is_blif || ends_in("json") { "" } else { "insbuf w:* w:$* %d;" };
    // Nothing here may take `x` for a don't-care, or join the drivers of a net.
    let hierarchy = format!(
        "hierarchy -check -top \\{top}; \
         attrmap -remove keep_hierarchy -remove parallel_case -remove always_comb; \
         attrmap -modattr -remove keep_hierarchy"
    );
    let elaboration = format!(
        "proc -noopt -norom; {buffers} opt_expr -keepdc; flatten; opt_reduce; \
         memory_collect; memory_nordff; memory_narrow; write_json"
    );
    let words = run_and_warn(import, source, &format!("{hierarchy}; {elaboration}"));
    let mut netlist = parse(import, &words.map_err(name_switches)?)?;
    let unmended = netlist.modules.get(top).filter(|_| source.is_verilog());
    if let Some(module) = unmended.filter(|module| processes::needs_mending(module)) {
        let script = format!("{hierarchy}; proc_clean; proc_arst; write_rtlil");
        let mended = processes::mend(&run(import, source, &script)?.0, module);
        let (words, _) = run(import, &source.rtlil(mended.into()), &elaboration)?;
        netlist = parse(import, &words)?;
    }
    if let Some(module) = netlist.modules.get_mut(top) {
        if is_blif {
            trim_ports(module, &source.text);
        }
        rewrite(import, module, &source.text)?;
    }
    arrays::declare(&mut netlist);
    let words = serde_json::to_string(&netlist).expect("its keys are text");
    // `check` would take the ring through a latch for a loop of logic.
    // `-nofsm` keeps the codes of the states that a user would watch. ABC's own script would
    // turn adders into long chains, and spend most of its time on the last few gates.
    let synthesis = format!(
        "setundef -zero -params; opt_clean; design -push-copy; cutpoint t:$*latch*; check; design -pop; \
         logger -nowarn found.logic.loop; setundef -zero -undriven; synth -nofsm -noabc; \
         setattr -set keep 1 t:$_*FF* t:$_*LATCH*; \
         delete -input w:{SCAN}; setundef -zero -undriven; opt_expr; opt_clean; \
         abc -lut 4 -script +strash;dch,-f;if;mfs2; opt_clean; write_json"
    );
    Ok(run_and_warn(
        import,
        &Source::json(source.yosys, words.into(), "the design".to_owned()),
        &synthesis,
    )?)
}

fn run_and_warn(import: &mut Import, source: &Source, script: &str) -> Result<Arc<str>, Fault> {
    let (netlist, log) = run(import, source, script)?;
    // Relays have both of these.
    let is_idle =
        |warning: &str| warning.contains("tri-state") || warning.starts_with("Latch inferred");
    for (line, warning) in messages(&log, "Warning: ").filter(|(_, it)| !is_idle(it)) {
        let place = line.map_or(import.place, |line| import.quote(&source.text, line));
        import.warn(warning!("yosys", "Yosys says: {warning}").label(place, ""));
    }
    Ok(netlist)
}

/// Yosys takes the primitives that it lacks for modules that are missing.
fn name_switches(mut fault: Fault) -> Fault {
    const SWITCHES: [&str; 8] =
        ["tran", "tranif0", "tranif1", "nmos", "pmos", "cmos", "pullup", "pulldown"];
    let module = fault.message.split_once("Module `\\").and_then(|(_, rest)| rest.split_once('\''));
    let is_switch = |name: &&str| SWITCHES.contains(&name.strip_prefix('r').unwrap_or(name));
    if let Some(name) = module.map(|(name, _)| name).filter(is_switch) {
        fault.message = format!("`{name}` is a switch primitive, which Yosys cannot synthesize");
        fault.name = "switch_primitive";
        return fault
            .help("write switches as contacts in Relay, or as `assign y = on ? a : 1'bz;`");
    }
    fault
}

/// Yosys makes the pins `a[1]` to `a[8]` of a BLIF file into a port that starts at `a[0]`.
fn trim_ports(module: &mut Module, blif: &str) {
    let mut lowest = FxHashMap::default();
    let code = blif.lines().filter_map(|line| line.split('#').next());
    for (name, index) in code.flat_map(str::split_whitespace).map(split_index) {
        let index = index.unwrap_or(u32::MAX) as usize;
        lowest.entry(name).and_modify(|lowest| *lowest = index.min(*lowest)).or_insert(index);
    }
    for (name, port) in &mut module.ports {
        if let Some(&unnamed) = lowest.get(name.as_str()).filter(|&&it| it < port.bits.len()) {
            port.bits.drain(..unnamed);
            module.netnames.shift_remove(name);
        }
    }
}
