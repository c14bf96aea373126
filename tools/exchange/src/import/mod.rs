//! Circuits from other tools.

pub mod aiger;
mod digital;
mod gates;
mod kicad;
mod yosys;

use std::path::Path;
use std::sync::Arc;

use relayc_compiler::{
    Compiler, Fault, Format, Imported, Input, Outcome, Session, error, has_ending,
};
use relayc_runtime::{Place, TooLarge};

use crate::names;
use gates::Design;

pub use kicad::KiCad;
pub use yosys::{Synthesis, Synthesizer};

/// A compiler that reads every format that this crate knows.
pub fn compiler(host: &dyn Synthesizer) -> Compiler<'_> {
    let compiler = Compiler::new(host).with_format(digital::Digital).with_format(Aiger);
    if cfg!(target_family = "wasm") {
        let yosys = "needs Yosys, which does not run in a browser";
        let kicad = "is KiCad's, which is not read in a browser";
        compiler.with_format(LeftOut(KiCad, kicad)).with_format(LeftOut(Yosys(host), yosys))
    } else {
        compiler.with_format(KiCad).with_format(Yosys(host))
    }
}

/// A format that goes with another program, and whose reader would lengthen the site's download.
struct LeftOut<F>(F, &'static str);

impl<F: Format> Format for LeftOut<F> {
    fn endings(&self) -> &'static [&'static str] {
        self.0.endings()
    }

    fn accepts(&self, file: Input) -> bool {
        self.0.accepts(file)
    }

    fn read(&self, _: &mut Session, file: Input) -> Outcome<Imported> {
        let fault = error!("not_in_a_browser", "`{}` {}", file.path.display(), self.1);
        let help = "install relayc, and import what `relayc build FILE -o circuit.rnet` writes";
        Err(fault.help(help).into())
    }
}

struct Aiger;

impl Format for Aiger {
    fn endings(&self) -> &'static [&'static str] {
        &["aag", "aig"]
    }

    fn read(&self, session: &mut Session, file: Input) -> Outcome<Imported> {
        let mut import = Import::new(session, file.path);
        import.refuse_top(file.top)?;
        let design = aiger::read(&mut import, file.bytes)?;
        import.relays(design)
    }
}

struct Yosys<'a>(&'a dyn Synthesizer);

impl Format for Yosys<'_> {
    fn endings(&self) -> &'static [&'static str] {
        &["json", "blif", "sv", "v"]
    }

    fn read(&self, session: &mut Session, file: Input) -> Outcome<Imported> {
        let read =
            if has_ending(file.path, "json") { yosys::read_json } else { yosys::read_source };
        let mut import = Import::new(session, file.path);
        let design = read(&mut import, self.0, file)?;
        import.relays(design)
    }
}

/// One foreign file that is being read.
struct Import<'c, 'f> {
    session: &'c mut Session<'f>,
    path: &'c Path,
    /// The file as a whole. Its text is kept only if a message [quotes](Self::quote) it.
    place: Place,
}

impl<'c, 'f> Import<'c, 'f> {
    fn new(session: &'c mut Session<'f>, path: &'c Path) -> Self {
        let file = session.sources.add(&path.to_string_lossy(), "");
        Self { session, path, place: Place { file, start: 0, end: 0 } }
    }

    fn relays(self, design: Design) -> Outcome<Imported> {
        // A loop of gates may never settle, so it has no timing.
        let settles = design.first_loop().is_none();
        let relays = design.into_relays(self.place, self.session.limits.parts);
        let (chip, timing) = relays.map_err(|cause| self.session.too_large(cause, self.place))?;
        Ok(Imported::Chip(chip, settles.then_some(timing)))
    }

    /// The file's name without its ending.
    fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The place of a line of `text`, which is this file's. Lines count from 1.
    fn quote(&mut self, text: &Arc<str>, line: usize) -> Place {
        let file = self.session.sources.add(&self.path.to_string_lossy(), text.clone());
        let mut lines = text.split_inclusive('\n');
        let start: usize = lines.by_ref().take(line.saturating_sub(1)).map(str::len).sum();
        let end = start + lines.next().unwrap_or("").trim_end().len();
        Place { file, start: start as u32, end: end as u32 }
    }

    fn warn(&mut self, warning: Fault) {
        self.session.diagnostics.report(warning);
    }

    fn room_for(&mut self, parts: u64) -> Outcome<()> {
        let limit = self.session.limits.parts;
        if parts > limit.into() {
            return Err(self.session.too_large(TooLarge { limit }, self.place));
        }
        Ok(())
    }

    /// For a format with one circuit in a file.
    fn refuse_top(&self, top: Option<&str>) -> Result<(), Fault> {
        match top.filter(|top| *top != names::legal_name(&self.stem())) {
            Some(top) => Err(error!("unknown_top", "there is no chip `{top}`")
                .label(self.place, "this file is one circuit")
                .help("leave out `--top`")),
            None => Ok(()),
        }
    }
}
