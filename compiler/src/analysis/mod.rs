//! Answers about a finished netlist.

pub(crate) mod back_feed;
pub mod jitter;
mod links;
pub mod loops;
mod names;
pub mod prove;
pub(crate) mod sat;
mod unroll;
pub mod why;

pub use links::Part;
use links::parts_by_segment;
pub use names::Names;
