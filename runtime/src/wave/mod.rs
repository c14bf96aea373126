//! Waveforms, written while the circuit runs. One unit of time is one tick.

mod fst;
mod layout;
mod vcd;

use std::io::{self, Seek, Write};

use fixedbitset::FixedBitSet;

use self::layout::Layout;
pub use self::layout::Selection;
use crate::lists::Lists;
use crate::{Engine, Netlist, Segment};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaveFormat {
    Vcd,
    Fst,
}

/// Have the engine [watch](Engine::watch) its [segments](Self::segments), and take a
/// [sample](Self::sample) of tick 0 and of each tick in which one changes.
pub struct Waveform<Out> {
    sink: Box<dyn Sink<Out>>,
    /// Each once, in rising order.
    segments: Vec<Segment>,
    /// Which of `segments` were powered at the last sample.
    powered: FixedBitSet,
    /// For each trace its bits, highest first, and for each segment its traces.
    bits: Lists<u32>,
    traces: Lists<u32>,
    changed: FixedBitSet,
}

/// One format's writer, after its header.
trait Sink<Out> {
    fn time(&mut self, tick: u64) -> io::Result<()>;
    /// `digits` are ASCII, highest first.
    fn change(&mut self, trace: usize, digits: &[u8]) -> io::Result<()>;
    fn finish(self: Box<Self>) -> io::Result<Out>;
}

impl<Out: Write + Seek + 'static> Waveform<Out> {
    pub fn new(
        out: Out,
        format: WaveFormat,
        netlist: &Netlist,
        selection: &Selection,
    ) -> io::Result<Self> {
        let layout = Layout::of(netlist, selection);
        let sink: Box<dyn Sink<Out>> = match format {
            WaveFormat::Vcd => Box::new(vcd::start(out, &layout)?),
            WaveFormat::Fst => Box::new(fst::start(out, &layout)?),
        };
        let mut segments: Vec<Segment> = layout.traces.iter().flatten().copied().collect();
        segments.sort_unstable();
        segments.dedup();
        let position = |segment| segments.binary_search(segment).expect("all are listed");
        let pairs: Vec<(usize, usize)> = (layout.traces.iter().enumerate())
            .flat_map(|(trace, bits)| bits.iter().rev().map(move |bit| (trace, position(bit))))
            .collect();
        let mut changed = FixedBitSet::with_capacity(layout.traces.len());
        changed.insert_range(..);
        Ok(Self {
            sink,
            powered: FixedBitSet::with_capacity(segments.len()),
            bits: Lists::new(changed.len(), pairs.iter().map(|&(trace, bit)| (trace, bit as u32))),
            traces: Lists::new(
                segments.len(),
                pairs.iter().map(|&(trace, bit)| (bit, trace as u32)),
            ),
            segments,
            changed,
        })
    }

    pub fn segments(&self) -> &[Segment] {
        &self.segments
    }

    /// Writes what differs between the last sample and the engine's last tick, which must have run.
    pub fn sample(&mut self, engine: &mut dyn Engine) -> io::Result<()> {
        for (bit, &segment) in self.segments.iter().enumerate() {
            if engine.powered(segment) != self.powered[bit] {
                self.powered.toggle(bit);
                self.changed.extend(self.traces[bit].iter().map(|&trace| trace as usize));
            }
        }
        if self.changed.is_clear() {
            return Ok(());
        }
        self.sink.time(engine.ticks() - 1)?;
        let mut digits = Vec::new();
        for trace in self.changed.ones() {
            let digit = |&bit: &u32| b'0' + u8::from(self.powered[bit as usize]);
            digits.clear();
            digits.extend(self.bits[trace].iter().map(digit));
            self.sink.change(trace, &digits)?;
        }
        self.changed.clear();
        Ok(())
    }

    /// Ends the file after so many ticks, so that the last is as wide as the others.
    pub fn finish(mut self, ticks: u64) -> io::Result<Out> {
        self.sink.time(ticks)?;
        self.sink.finish()
    }
}
