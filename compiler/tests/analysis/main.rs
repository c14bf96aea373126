//! Each analysis against plain simulation, and on the circuits that teach it.

#[path = "../common/mod.rs"]
mod common;

mod back_feed;
mod circuits;
mod equivalence;
mod jitter;
mod loops;
mod prove;
mod why;
