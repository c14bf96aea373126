//! Whether a short circuit can ever close, or a tick be undecidable.

use std::time::Instant;

use relayc_compiler::Fault;
use relayc_runtime::{EngineKind, Netlist};

use super::Obstacle;
use super::temporal::Monitor;
use crate::hazard;
use crate::safety::{self, Safety, Stimulus, System, Ticking};

#[derive(Clone, Debug)]
pub enum Soundness {
    Proved,
    Refuted(Incident),
    /// There is no hazard in so many ticks.
    Unknown {
        ticks: u64,
        obstacle: Obstacle,
    },
}

/// A run from power-on whose last tick has a hazard.
#[derive(Clone, Debug)]
pub struct Incident {
    pub stimulus: Stimulus,
    /// As the reference engine tells it.
    pub fault: Fault,
    /// Unless the search for a shorter one was given up.
    pub is_shortest: bool,
}

/// From power-on, with the `in` and `inout` ports free in every tick.
pub fn find_hazard(netlist: &Netlist, deadline: Instant) -> Soundness {
    find_hazard_under(netlist, &Monitor::default(), deadline)
}

/// The same, among the runs that keep to the assumptions of `monitor`.
pub fn find_hazard_under(netlist: &Netlist, monitor: &Monitor, deadline: Instant) -> Soundness {
    let Some(rails) = &netlist.circuit().rails else { return Soundness::Proved };
    let mut system = System::default();
    let wanted = [&rails.alarms()[..], &monitor.segments()].concat();
    let ticking = Ticking::new(&mut system, netlist, &wanted).map_err(Obstacle::from);
    let ticking = match ticking.and_then(|it| monitor.attach(&mut system, &it).map(|_| it)) {
        Ok(ticking) => ticking,
        Err(obstacle) => return Soundness::Unknown { ticks: 0, obstacle },
    };
    let bad = system.graph.or(ticking.powered(rails.ground), ticking.powered(rails.unsure));
    let (mut stimulus, is_shortest) = match safety::check(&system, bad, deadline) {
        Safety::Proved => return Soundness::Proved,
        Safety::Unknown { steps } => {
            return Soundness::Unknown { ticks: steps, obstacle: Obstacle::Time };
        }
        Safety::Reached { trace, is_shortest } => (ticking.stimulus(&trace), is_shortest),
    };
    let mut first = None;
    stimulus.replay(
        netlist,
        EngineKind::Reference.start(netlist.circuit(), &[]).as_mut(),
        |engine| {
            if first.is_none() {
                first = hazard::of_last_tick(netlist, engine).map(|fault| (fault, engine.ticks()));
            }
        },
    );
    let (fault, ticks) = first.expect("the reference engine agrees with the formulas");
    stimulus.0.truncate(ticks as usize);
    Soundness::Refuted(Incident { stimulus, fault, is_shortest })
}
