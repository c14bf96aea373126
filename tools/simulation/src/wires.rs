//! A path that has been looked up.

use std::sync::Arc;

use relayc_compiler::value::Integer;
use relayc_runtime::{Engine, Netlist, Place, Segment, Signal};

/// The wires that a path names.
#[derive(Clone)]
pub struct Wires {
    pub name: String,
    pub signal: Signal,
    /// The lowest bit first.
    pub segments: Vec<Segment>,
    /// Where the user wrote the path.
    pub place: Place,
    pub netlist: Arc<Netlist>,
}

impl Wires {
    pub fn new(netlist: &Arc<Netlist>, name: &str, signal: Signal, place: Place) -> Self {
        let segments = netlist.segments(&signal.wires);
        Self { name: name.to_owned(), signal, segments, place, netlist: netlist.clone() }
    }

    /// How many bits they hold.
    pub fn width(&self) -> usize {
        self.segments.len()
    }

    /// What they held in the last tick.
    pub fn read(&self, engine: &mut dyn Engine) -> Integer {
        Integer::from_words(self.segments.chunks(64).map(|segments| engine.word(segments)))
    }
}
