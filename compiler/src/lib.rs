//! The compiler for relay circuits: from text, a drawing or a built netlist to a flat one. It does
//! no I/O of its own: files come through [`Files`], and other programs' circuits through [`Format`].
//!
//! ```
#![doc = include_str!("../examples/embed.rs")]
//! ```

// Each module uses only those above it.

mod files;
mod limits;
mod timing;
mod warnings;

mod promise;
mod session;
mod standard;
pub mod value;

mod format;
pub mod image;
pub mod path;

mod modules;
pub mod names;
mod stored;

mod constants;
mod elaborate;

pub mod board;
mod lint;
mod test_plan;

mod compiler;

pub use compiler::{Compiler, outermost};
pub use constants::Constants;
pub use files::{Files, MemoryFiles, has_ending, is_source};
pub use format::{Format, Imported, Input, translated_from};
pub use limits::{Limits, out_of_memory};
pub use lint::presets::lost_preset;
pub use modules::{Definition, FileScope, ModuleId};
pub use promise::{Aspect, Claim, Reading, Spec, Term};
pub use relayc_syntax::{
    self as syntax, Diagnostic, Diagnostics, Failure, Fault, Outcome, Reported, Severity, Source,
    Sources, decode_text, diagnostics, error, listed, plural, warning,
};
pub use session::Session;
pub use standard::{STANDARD_FOLDER, standard_names};
pub use test_plan::TestPlan;
pub use timing::{SafeClock, Timing};
pub use warnings::WARNINGS;
