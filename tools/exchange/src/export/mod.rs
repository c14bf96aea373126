//! Netlists as text for other tools.

pub mod aiger;
pub mod kicad;
pub mod relay;
pub mod verilog;
