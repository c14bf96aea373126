//! A circuit as an and-inverter graph in which a step is a tick, with its properties as bad states.
//!
//! ABC takes every output and every constraint for one more bad state. So a file with properties has
//! no outputs, and its assumptions are folded into the properties. Then all tools read it alike.

mod file;

use itertools::Itertools;
use relayc_compiler::Sources;
use relayc_runtime::logic::Term;
use relayc_runtime::{Netlist, SignalKind};
use relayc_syntax::ast::ClaimKind;
use relayc_verify::prove::Obstacle;
use relayc_verify::prove::temporal::{Check, Monitor};
use relayc_verify::safety::{Latch, System, Ticking};
use relayc_verify::sat;

pub use file::{Encoding, File};

/// Starts the symbol of a bad state that is meant to be reached.
pub const WANTED: &str = "to be reached: ";

pub struct Properties<'a> {
    pub monitor: &'a Monitor,
    pub sources: &'a Sources,
    /// The name of the property that there is no hazard, if the circuit could have one.
    pub no_hazard: Option<&'a str>,
    /// Whether what is to be reached stands beside what is not, though it hides the verdict on that
    /// from a tool that stops at the first bad state.
    pub is_mixed: bool,
}

impl File {
    pub fn new(netlist: &Netlist, properties: Option<Properties>) -> Result<Self, Obstacle> {
        let (mut file, coils) = (Self::default(), &netlist.circuit().coils);
        let pins = netlist.top_chip().ports().flat_map(|(name, port)| {
            let pin = move |(bit, wire)| (port.bit_name(&name, bit), port.kind, wire);
            (0..).zip(port.wires.iter()).map(pin)
        });
        let pins = pins.collect_vec();
        let shown = pins.iter().filter(|pin| pin.1 != SignalKind::In);
        let shown =
            shown.map(|(name, _, wire)| (name.clone(), netlist.segment(*wire))).collect_vec();
        let read = properties.iter().flat_map(|it| it.monitor.segments());
        let wanted = shown.iter().map(|it| it.1).chain(read).collect_vec();
        let ticking = Ticking::new(&mut file.system, netlist, &wanted)?;

        for (name, kind, wire) in pins.into_iter().filter(|pin| pin.1 != SignalKind::Out) {
            let prefix = if kind == SignalKind::Inout { "driven:" } else { "" };
            file.inputs.push((format!("{prefix}{name}"), ticking.driven[&wire]));
        }
        // The clocks' latches come before the coils'. No port's name has a colon.
        file.latch_names = vec![None; file.system.latches.len() - coils.len()];
        let paths = netlist.segment_paths(coils).into_iter();
        file.latch_names.extend(paths.map(|path| Some(format!("past:{}", path?))));
        if let Some(properties) = properties.filter(Properties::exist) {
            file.add_properties(netlist, &ticking, &properties)?;
        } else {
            file.outputs.extend(shown.into_iter().map(|(name, it)| (name, ticking.powered(it))));
        }
        Ok(file)
    }

    fn add_properties(
        &mut self,
        netlist: &Netlist,
        ticking: &Ticking,
        properties: &Properties,
    ) -> Result<(), Obstacle> {
        let Self { system, bad_states, .. } = self;
        let goals = properties.monitor.attach(system, ticking)?;
        if let Some(name) = properties.no_hazard {
            let alarms = netlist.circuit().rails.iter().flat_map(|rails| rails.alarms());
            let any = alarms.fold(Term::FALSE, |any, it| system.graph.or(any, ticking.powered(it)));
            bad_states.push((name.to_owned(), any));
        }
        let checks =
            properties.monitor.checks.iter().zip(goals.cases).filter(|it| !it.0.is_assumed());
        let (reachable, mut kept): (Vec<_>, _) =
            checks.partition(|it| it.0.kind == ClaimKind::Reachable);
        if properties.is_mixed || kept.is_empty() && bad_states.is_empty() {
            kept.extend(reachable);
        }
        for (check, goals) in kept {
            let names = check.cases.iter().map(|case| properties.name(check, &case.instance));
            bad_states.extend(names.zip(goals));
        }

        fold_constraint(system, bad_states.iter_mut().map(|it| &mut it.1));
        Ok(())
    }
}

/// Makes each of `bad_states` count only while the constraint has held.
fn fold_constraint<'a>(system: &mut System, bad_states: impl Iterator<Item = &'a mut Term>) {
    let constraint = std::mem::replace(&mut system.constraint, Term::TRUE);
    let was_broken = system.ever_before(!constraint);
    // ABC gives no verdict on a constant, but does on a latch that stays off.
    let never = sat::variable(&mut system.graph);
    system.latches.push(Latch { now: never, next: never, start: Some(false) });
    let is_kept = system.graph.and(constraint, !was_broken);
    for bad in bad_states {
        let folded = if constraint == Term::TRUE { *bad } else { system.graph.and(*bad, is_kept) };
        *bad = if folded == Term::FALSE { never } else { folded };
    }
}

impl Properties<'_> {
    fn exist(&self) -> bool {
        self.no_hazard.is_some() || !self.monitor.checks.iter().all(Check::is_assumed)
    }

    fn name(&self, check: &Check, instance: &str) -> String {
        let text = self.sources.one_line(check.place);
        match check.kind {
            ClaimKind::Reachable => format!("{WANTED}{text}"),
            _ if instance.is_empty() => text,
            _ => format!("in {instance}: {text}"),
        }
    }
}
