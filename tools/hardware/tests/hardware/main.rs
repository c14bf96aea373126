//! Jitter and the lists, each against a plain model.

#[path = "../../../../compiler/tests/common/circuits.rs"]
mod circuits;
#[path = "../../../../compiler/tests/common/compile.rs"]
mod compile;
#[allow(dead_code, reason = "only its sources are used")]
#[path = "../../../../compiler/tests/common/meshes.rs"]
mod meshes;

mod any_times;
mod jitter;
mod machines;
mod read_back;
mod sheets;
mod soldered;
mod soldering;
