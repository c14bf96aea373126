//! A path that has been looked up.

use std::sync::Arc;

use relayc_compiler::value::Integer;
use relayc_runtime::{Engine, Netlist, Place, Segment, Signal};

/// The wires that a path names, from [`Circuit::wires`](super::Circuit::wires). Setting and getting
/// them looks nothing up.
#[derive(Clone)]
pub struct Wires {
    pub(crate) name: String,
    pub(crate) signal: Signal,
    /// The lowest bit first.
    pub(crate) segments: Vec<Segment>,
    /// Where the user wrote the path.
    pub(crate) place: Place,
    pub(super) netlist: Arc<Netlist>,
}

impl Wires {
    pub(crate) fn new(netlist: &Arc<Netlist>, name: &str, signal: Signal, place: Place) -> Self {
        let segments = netlist.segments(&signal.wires);
        Self { name: name.to_owned(), signal, segments, place, netlist: netlist.clone() }
    }

    /// How many bits they hold.
    pub fn width(&self) -> usize {
        self.segments.len()
    }

    /// What they held in the last tick.
    pub(crate) fn read(&self, engine: &mut dyn Engine) -> Integer {
        Integer::from_words(self.segments.chunks(64).map(|segments| engine.word(segments)))
    }
}
