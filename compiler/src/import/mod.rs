//! Circuits from other tools.
