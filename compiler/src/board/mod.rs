//! Circuits drawn on a grid.
