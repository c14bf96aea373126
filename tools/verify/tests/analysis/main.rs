//! Each analysis against plain simulation, and on the circuits that teach it.

#[path = "../../../../compiler/tests/common/circuits.rs"]
mod circuits;
#[path = "../../../../compiler/tests/common/mod.rs"]
mod common;

mod back_feed;
mod batches;
mod equivalence;
mod ground;
mod loops;
mod mechanisms;
mod prove;
mod resolved;
mod safety;
mod scripts;
mod sequential;
mod steps;
mod temporal;
mod ways;
mod why;
