//! The compiler for relay circuits. It does no I/O of its own: files come through [`Files`].

pub mod analysis;
pub mod board;
pub mod diagnostics;
pub mod draw;
pub mod export;
pub mod format;
pub mod ide;
pub mod image;
pub mod import;
mod limits;
pub mod path;
mod sources;
pub mod syntax;
pub mod testing;
pub mod value;

pub use diagnostics::{Diagnostic, Diagnostics, Fault, Reported};
pub use limits::Limits;
pub use sources::{Files, MemoryFiles, Source, Sources, decode_text};

/// `1 bit`, `2 bits`.
pub fn plural(count: impl Into<u64>, noun: &str) -> String {
    let count = count.into();
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
