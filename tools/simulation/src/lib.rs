//! A compiled circuit, with what a user says about a run of it: paths, inputs, presets and
//! conditions. The commands, the terminal panel and the browser all read them here.

mod design;
mod held;
mod options;
mod reading;
mod report;
mod stimulus;
mod teller;
mod wires;

pub use design::Design;
pub use options::{Options, sides};
pub use report::{Error, Report, Result};
pub use stimulus::{Input, Stimulus};
pub use teller::{Line, Teller};
pub use wires::Wires;
