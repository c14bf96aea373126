//! Answers about a finished netlist: tests, proofs, explanations, back-feed and loops.

pub mod back_feed;
pub mod chart;
pub mod hazard;
mod links;
pub mod loops;
mod names;
pub mod probe;
pub mod prove;
pub mod safety;
pub mod sat;
pub mod testing;
mod unroll;
pub mod why;
mod word;

use relayc_compiler::Fault;
use relayc_runtime::{Netlist, memory};

pub use links::{Part, parts_by_segment};
pub use names::{Names, Paths};

/// What only the whole circuit shows: hazards of ground, and back-feed.
pub fn warnings(netlist: &Netlist) -> Vec<Fault> {
    const BYTES_A_PART: u64 = 48;
    match memory::room_for(netlist.circuit().parts(), BYTES_A_PART) {
        Ok(()) => [prove::hazard_warnings(netlist), back_feed::warnings(netlist)].concat(),
        Err(shortage) => vec![relayc_compiler::out_of_memory(shortage)],
    }
}
