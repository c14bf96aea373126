//! From text to a syntax tree.

pub mod ast;
mod expr;
