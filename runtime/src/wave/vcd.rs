//! Value change dumps.

use std::io::{self, Write};

use vcd::{IdCode, TimescaleUnit, VarType};

use super::Sink;
use super::layout::{Entry, Layout};

pub(super) struct Vcd<Out> {
    out: Out,
    /// What follows each trace's digits.
    endings: Vec<String>,
}

pub(super) fn start<Out: Write>(mut out: Out, layout: &Layout) -> io::Result<Vcd<Out>> {
    let code = |trace: usize| IdCode::from(trace as u64);
    let mut header = vcd::Writer::new(&mut out);
    header.version("relayc")?;
    header.timescale(1, TimescaleUnit::MS)?;
    for entry in &layout.entries {
        match entry {
            Entry::Open { name, .. } => header.add_module(name)?,
            Entry::Close => header.upscope()?,
            &Entry::Variable { ref name, trace, .. } => {
                let width = layout.traces[trace].len() as u32;
                header.var_def(VarType::Wire, width, code(trace), name, None)?;
            }
        }
    }
    header.enddefinitions()?;
    let endings = layout.traces.iter().enumerate().map(|(trace, bits)| {
        format!("{}{}\n", if bits.len() == 1 { "" } else { " " }, code(trace))
    });
    Ok(Vcd { out, endings: endings.collect() })
}

/// The changes are written here, as the `vcd` crate formats a vector one bit at a time.
impl<Out: Write> Sink<Out> for Vcd<Out> {
    fn time(&mut self, tick: u64) -> io::Result<()> {
        writeln!(self.out, "#{tick}")
    }

    fn change(&mut self, trace: usize, digits: &[u8]) -> io::Result<()> {
        if digits.len() > 1 {
            self.out.write_all(b"b")?;
        }
        self.out.write_all(digits)?;
        self.out.write_all(self.endings[trace].as_bytes())
    }

    fn finish(self: Box<Self>) -> io::Result<Out> {
        Ok(self.out)
    }
}
