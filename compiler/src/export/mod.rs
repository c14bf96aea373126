//! Netlists as text for other tools.

pub mod verilog;
