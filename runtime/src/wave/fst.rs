//! GTKWave's compressed format.

use std::io::{self, Seek, Write};

use fst_writer::{
    FstBodyWriter, FstFileType, FstHeaderWriter, FstInfo, FstScopeType, FstSignalId, FstSignalType,
    FstVarDirection, FstVarType, FstWriteError,
};

use super::Sink;
use super::layout::{Entry, Layout};
use crate::SignalKind;

/// Changes are held until there are so many bytes of them. Smaller blocks compress worse, and
/// larger ones do not fit the cache while they are sorted by signal.
const BLOCK: usize = 1 << 20;

/// Each block starts with every bit's value, which must be a small part of it.
const BLOCK_BYTES_A_BIT: usize = 32;

pub(super) struct Fst<Out: Write + Seek> {
    body: FstBodyWriter<Out>,
    signals: Vec<FstSignalId>,
    block: usize,
}

pub(super) fn start<Out: Write + Seek>(out: Out, layout: &Layout) -> io::Result<Fst<Out>> {
    let info = FstInfo {
        start_time: 0,
        timescale_exponent: -3,
        version: "relayc".to_owned(),
        date: String::new(),
        file_type: FstFileType::Verilog,
    };
    let mut header = FstHeaderWriter::new(out, &info).map_err(cause)?;
    let mut signals = Vec::new();
    for entry in &layout.entries {
        let written = match entry {
            Entry::Open { name, chip } => header.scope(name, chip, FstScopeType::Module),
            Entry::Close => header.up_scope(),
            &Entry::Variable { ref name, kind, trace } => {
                let bits = FstSignalType::bit_vec(layout.traces[trace].len() as u32);
                let earlier = signals.get(trace).copied();
                let signal = header.var(name, bits, FstVarType::Wire, direction(kind), earlier);
                signal.map(|signal| signals.extend(earlier.is_none().then_some(signal)))
            }
        };
        written.map_err(cause)?;
    }
    let bits: usize = layout.traces.iter().map(Vec::len).sum();
    let block = BLOCK.max(BLOCK_BYTES_A_BIT * bits);
    let mut body = header.finish().map_err(cause)?;
    // It is told only of what has changed.
    body.set_deduplicate(false);
    Ok(Fst { body, signals, block })
}

impl<Out: Write + Seek + Send> Sink<Out> for Fst<Out> {
    fn time(&mut self, tick: u64) -> io::Result<()> {
        // A block may end only just before the time moves on, which it does not for tick 0.
        if tick > 0 && self.body.size() >= self.block {
            self.body.flush().map_err(cause)?;
        }
        self.body.time_change(tick).map_err(cause)
    }

    fn change(&mut self, trace: usize, digits: &[u8]) -> io::Result<()> {
        self.body.signal_change(self.signals[trace], digits).map_err(cause)
    }

    fn finish(self: Box<Self>) -> io::Result<Out> {
        self.body.finish().map_err(cause)
    }
}

fn direction(kind: SignalKind) -> FstVarDirection {
    match kind {
        SignalKind::In => FstVarDirection::Input,
        SignalKind::Out => FstVarDirection::Output,
        SignalKind::Inout => FstVarDirection::InOut,
        _ => FstVarDirection::Implicit,
    }
}

fn cause(error: FstWriteError) -> io::Error {
    match error {
        FstWriteError::Io(error) => error,
        other => io::Error::other(other),
    }
}
