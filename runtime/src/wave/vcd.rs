//! Value change dumps.

use std::io::{self, Write};

use vcd::{IdCode, TimescaleUnit, VarType};

use super::Sink;
use super::layout::{Entry, Layout};

pub(super) struct Vcd<Out> {
    out: Out,
}

pub(super) fn start<Out: Write>(mut out: Out, layout: &Layout) -> io::Result<Vcd<Out>> {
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
    Ok(Vcd { out })
}

fn code(trace: usize) -> IdCode {
    IdCode::from(trace as u64)
}

/// The changes are written here, as the `vcd` crate formats a vector one bit at a time.
impl<Out: Write + Send> Sink<Out> for Vcd<Out> {
    fn frame(&self, trace: usize, width: usize) -> [String; 2] {
        let (before, space) = if width == 1 { ("", "") } else { ("b", " ") };
        [before.to_owned(), format!("{space}{}\n", code(trace))]
    }

    fn time(&mut self, tick: u64) -> io::Result<()> {
        writeln!(self.out, "#{tick}")
    }

    fn change(&mut self, _: usize, text: &[u8]) -> io::Result<()> {
        self.out.write_all(text)
    }

    fn finish(self: Box<Self>) -> io::Result<Out> {
        Ok(self.out)
    }
}
