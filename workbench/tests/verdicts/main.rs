//! What the levels say of a board, and whether their tests are strong enough to say it.

mod boards;
#[path = "../common/mod.rs"]
mod common;
mod mutants;
mod scores;
mod sentences;
mod solutions;
