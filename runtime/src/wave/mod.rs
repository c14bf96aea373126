//! Waveforms, written while the circuit runs. One unit of time is one tick, or one step of it.

mod fst;
mod layout;
mod vcd;

use std::io::{self, Seek, Write};

use self::layout::Layout;
pub use self::layout::Selection;
use crate::engine::Changes;
use crate::lists::Lists;
use crate::{Netlist, Segment};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaveFormat {
    Vcd,
    Fst,
}

/// Have the engine [log](crate::Engine::log) its [segments](Self::segments), and
/// [write](Self::write) all the changes.
pub struct Waveform<Out> {
    sink: Box<dyn Sink<Out>>,
    /// Each once, in rising order.
    segments: Vec<Segment>,
    /// Each trace's present value as the sink takes it, and where in the text that starts.
    text: Vec<u8>,
    starts: Vec<usize>,
    /// For each segment, its traces and its digits in them.
    digits: Lists<(u32, usize)>,
    changed: SparseSet,
    steps_a_tick: u64,
}

/// One format's writer, after its header.
trait Sink<Out>: Send {
    /// What stands before and after the digits of a trace.
    fn frame(&self, _trace: usize, _width: usize) -> [String; 2] {
        Default::default()
    }
    fn time(&mut self, tick: u64) -> io::Result<()>;
    /// `text` is ASCII digits, highest first, in their frame.
    fn change(&mut self, trace: usize, text: &[u8]) -> io::Result<()>;
    fn finish(self: Box<Self>) -> io::Result<Out>;
}

impl<Out: Write + Seek + Send + 'static> Waveform<Out> {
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
        let (mut text, mut starts, mut digits) = (Vec::new(), vec![0], Vec::new());
        let mut changed = SparseSet::new(layout.traces.len());
        for (trace, bits) in layout.traces.iter().enumerate() {
            let [before, after] = sink.frame(trace, bits.len());
            text.extend(before.bytes());
            for bit in bits.iter().rev() {
                digits.push((bit.index(), (trace as u32, text.len())));
                text.push(b'0');
            }
            text.extend(after.bytes());
            starts.push(text.len());
            changed.insert(trace);
        }
        let digits = Lists::new(netlist.circuit().segment_count as usize, digits.iter().copied());
        let shown = digits.keys().filter(|&segment| !digits[segment].is_empty());
        let segments = shown.map(|segment| Segment(segment as u32)).collect();
        Ok(Self { sink, segments, text, starts, digits, changed, steps_a_tick: 1 })
    }

    /// For an engine whose ticks have several steps.
    pub fn show_steps(&mut self, steps_a_tick: u64) {
        self.steps_a_tick = steps_a_tick;
    }

    pub fn segments(&self) -> &[Segment] {
        &self.segments
    }

    pub fn write(&mut self, changes: &Changes) -> io::Result<()> {
        let Self { sink, text, starts, digits, changed, .. } = self;
        for (time, turned) in changes.moments() {
            for segment in turned {
                for &(trace, digit) in &digits[segment.index()] {
                    text[digit] ^= b'0' ^ b'1';
                    changed.insert(trace as usize);
                }
            }
            sink.time(time)?;
            changed.drain(|trace| sink.change(trace, &text[starts[trace]..starts[trace + 1]]))?;
        }
        Ok(())
    }

    /// Ends the file after so many ticks, so that the last is as wide as the others.
    pub fn finish(mut self, ticks: u64) -> io::Result<Out> {
        self.sink.time(ticks.saturating_mul(self.steps_a_tick))?;
        self.sink.finish()
    }
}

/// A bit set that lists its words that are not zero, so that a few members cost little.
struct SparseSet {
    words: Vec<u64>,
    used: Vec<usize>,
}

impl SparseSet {
    fn new(size: usize) -> Self {
        Self { words: vec![0; size.div_ceil(64)], used: Vec::new() }
    }

    #[inline]
    fn insert(&mut self, member: usize) {
        let word = &mut self.words[member / 64];
        if *word == 0 {
            self.used.push(member / 64);
        }
        *word |= 1 << (member % 64);
    }

    /// Takes the members out, in rising order.
    fn drain(&mut self, mut each: impl FnMut(usize) -> io::Result<()>) -> io::Result<()> {
        self.used.sort_unstable();
        for index in self.used.drain(..) {
            let mut word = std::mem::take(&mut self.words[index]);
            while word != 0 {
                each(64 * index + word.trailing_zeros() as usize)?;
                word &= word - 1;
            }
        }
        Ok(())
    }
}
