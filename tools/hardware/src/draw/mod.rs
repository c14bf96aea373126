//! Pictures of circuits. Each is a [`Canvas`] of shapes, from which SVG, PNG and GIF follow.

mod board;
pub(crate) mod canvas;
pub(crate) mod coil;
pub(crate) mod font;
mod ladder;
mod paint;
mod pdf;
mod raster;
mod rungs;
mod svg;

use fixedbitset::FixedBitSet;
use relayc_runtime::{Circuit, Contact, Engine, Segment};
use rustc_hash::FxHashSet;

pub use board::board;
pub use canvas::{Canvas, Target};
pub use font::check_letters;
pub use ladder::Ladder;
pub use pdf::pdf;
pub use raster::{Animation, png};
pub use svg::svg;

/// A circuit in one tick.
pub struct Lighting<'a> {
    pub tick: u64,
    pub powered: Box<dyn Fn(Segment) -> bool + 'a>,
    /// A contact may be asked about either way round.
    pub closed: Box<dyn Fn(Contact) -> bool + 'a>,
}

impl Lighting<'_> {
    /// Runs one tick.
    pub fn step(circuit: &Circuit, engine: &mut dyn Engine) -> Self {
        let mut pulled_in = FixedBitSet::with_capacity(circuit.segment_count as usize);
        let mut powered = pulled_in.clone();
        pulled_in.insert(Segment::POWER.index());
        pulled_in.extend(
            engine.coils().ones().filter_map(|coil| Some(circuit.coils.get(coil)?.index())),
        );
        let tick = engine.ticks();
        engine.step();
        let segments = (0..circuit.segment_count).map(Segment);
        powered.extend(segments.filter(|&it| engine.powered(it)).map(Segment::index));
        // Under jitter, some contacts do not follow their coils.
        let strays = circuit.contacts.iter().enumerate().filter(|&(index, it)| {
            engine.is_closed(index) == Some(pulled_in[it.coil.index()] == it.normally_closed)
        });
        let strays = strays.flat_map(|(_, &it)| [it, Contact { a: it.b, b: it.a, ..it }]);
        let strays = FxHashSet::from_iter(strays);
        let closed = move |it: Contact| {
            pulled_in[it.coil.index()] ^ it.normally_closed ^ strays.contains(&it)
        };
        Self { tick, powered: Box::new(move |it| powered[it.index()]), closed: Box::new(closed) }
    }

    pub fn is_powered(&self, segment: Segment) -> bool {
        (self.powered)(segment)
    }

    pub fn is_closed(&self, contact: Contact) -> bool {
        (self.closed)(contact)
    }
}
