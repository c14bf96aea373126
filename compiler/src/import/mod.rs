//! Circuits from other tools.

mod aiger;
pub(crate) mod digital;
mod gates;
pub(crate) mod names;
mod yosys;

use std::path::Path;
use std::sync::Arc;

use relayc_runtime::{Chip, Place, TooLarge};

use crate::value::Outcome;
use crate::{Compiler, Diagnostic, Fault, Reported};
use gates::Design;
pub use gates::{SafeClock, Timing};
pub use yosys::Synthesis;

type Imported = Result<Arc<Chip>, Reported>;

pub(crate) fn aiger(
    compiler: &mut Compiler,
    path: &Path,
    bytes: &[u8],
    top: Option<&str>,
) -> Imported {
    Import::new(compiler, path).gates(|import| {
        import.refuse_top(top)?;
        aiger::read(import, bytes)
    })
}

pub(crate) fn yosys_json(
    compiler: &mut Compiler,
    path: &Path,
    bytes: &[u8],
    top: Option<&str>,
) -> Imported {
    Import::new(compiler, path).gates(|import| yosys::read_json(import, bytes, top))
}

/// Verilog, SystemVerilog or BLIF.
pub(crate) fn through_yosys(
    compiler: &mut Compiler,
    path: &Path,
    bytes: &[u8],
    top: Option<&str>,
) -> Imported {
    Import::new(compiler, path).gates(|import| yosys::read_source(import, bytes, top))
}

impl Compiler<'_> {
    /// How fast `chip` can be driven, if it was imported from gates.
    pub fn timing(&self, chip: &Arc<Chip>) -> Option<Timing> {
        let found = self.timings.iter().find(|(imported, _)| Arc::ptr_eq(imported, chip));
        found.map(|&(_, timing)| timing)
    }
}

/// One foreign file that is being read.
struct Import<'c, 'f> {
    compiler: &'c mut Compiler<'f>,
    path: &'c Path,
    /// The file as a whole. Its text is kept only if a message [quotes](Self::quote) it.
    place: Place,
}

impl<'c, 'f> Import<'c, 'f> {
    fn new(compiler: &'c mut Compiler<'f>, path: &'c Path) -> Self {
        let file = compiler.sources.add(&path.to_string_lossy(), "");
        Self { compiler, path, place: Place { file, start: 0, end: 0 } }
    }

    fn gates(mut self, read: impl FnOnce(&mut Self) -> Outcome<Design>) -> Imported {
        let built = read(&mut self).and_then(|design| {
            // A loop of gates may never settle, so it has no timing.
            let settles = design.first_loop().is_none();
            let relays = design.into_relays(self.place, self.compiler.limits.parts);
            let relays = relays.map(|(chip, timing)| (chip, settles.then_some(timing)));
            relays.map_err(|too_large| self.compiler.too_large(too_large, self.place))
        });
        let (chip, timing) = self.compiler.reported(built)?;
        self.compiler.timings.extend(timing.map(|timing| (chip.clone(), timing)));
        Ok(chip)
    }

    /// The file's name without its ending.
    fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The place of a line of `text`, which is this file's. Lines count from 1.
    fn quote(&mut self, text: &Arc<str>, line: usize) -> Place {
        let file = self.compiler.sources.add(&self.path.to_string_lossy(), text.clone());
        let mut lines = text.split_inclusive('\n');
        let start: usize = lines.by_ref().take(line.saturating_sub(1)).map(str::len).sum();
        let end = start + lines.next().unwrap_or("").trim_end().len();
        Place { file, start: start as u32, end: end as u32 }
    }

    fn warn(&mut self, warning: Fault) {
        self.compiler.diagnostics.report(warning);
    }

    fn room_for(&mut self, parts: u64) -> Outcome<()> {
        let limit = self.compiler.limits.parts;
        if parts > limit.into() {
            return Err(self.compiler.too_large(TooLarge { limit }, self.place));
        }
        Ok(())
    }

    /// For a format with one circuit in a file.
    fn refuse_top(&self, top: Option<&str>) -> Result<(), Fault> {
        match top.filter(|top| *top != names::legal_name(&self.stem())) {
            Some(top) => Err(Diagnostic::error("unknown_top", format!("there is no chip `{top}`"))
                .label(self.place, "this file is one circuit")
                .help("leave out `--top`")),
            None => Ok(()),
        }
    }
}
