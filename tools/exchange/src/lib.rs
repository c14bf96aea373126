//! Other programs' formats, in and out.

pub mod export;
mod import;
mod kicad;
mod names;

pub use import::{KiCad, Synthesis, Synthesizer, aiger, compiler};
