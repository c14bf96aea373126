//! Netlists of relay circuits, and the engines that run them. Nothing here knows source text.
//!
//! ```
//! use relayc_runtime::{ChipBuilder, EngineKind, Netlist, Place, SignalKind, Wire};
//!
//! // A buzzer: the coil is fed through its own normally-closed contact.
//! let mut chip = ChipBuilder::new("Buzzer", Place::NOWHERE, 1_000);
//! let coil = chip.wires(1)?;
//! chip.contact(Wire::POWER, coil.at(0), coil.at(0), true, Place::NOWHERE);
//! chip.signal("k".into(), &[], SignalKind::Relay, &[], coil.clone(), Place::NOWHERE)?;
//! let netlist = Netlist::flatten(chip.finish()?, Vec::new());
//!
//! let mut engine = EngineKind::Fast.start(netlist.circuit(), &[]);
//! engine.run(3);
//! assert!(engine.powered(netlist.segment(coil.at(0))));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod engine;
pub mod history;
pub mod lasting;
pub mod lists;
pub mod logic;
pub mod memory;
pub mod netlist;
pub mod rails;
pub mod stored;
pub mod time;
pub mod vectors;
pub mod wave;

pub use engine::{Engine, EngineKind};
pub use netlist::*;
