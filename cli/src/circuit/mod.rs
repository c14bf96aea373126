//! A compiled circuit, as other programs open it.

mod driving;

use std::path::Path;
use std::sync::LazyLock;

use relayc_compiler::{Compiler, Fault};
use relayc_runtime::{Engine, Switches};
use relayc_simulation::Design;

use crate::disk::Disk;
use crate::{Report, Result};
pub use driving::{Target, Wires};

/// A circuit that is ready to run. It starts before tick 0.
///
/// `'f` is for the files that [`compile`](Self::compile) borrows. Otherwise it is `'static`.
pub struct Circuit<'f> {
    design: Design<'f>,
    /// Started when it is first needed.
    engine: Option<Box<dyn Engine>>,
    switches: Switches,
    /// The first that `step` or `run` has met, until the program takes it.
    hazard: Option<Fault>,
}

impl<'f> Circuit<'f> {
    /// Opens a file of any format that the commands read. `top` is a chip with its arguments, such
    /// as `Adder<8>`. Without it, the top chip is `Main`, or else the file's only chip.
    pub fn open(path: impl AsRef<Path>, top: Option<&str>) -> Result<Self> {
        Self::open_with(path, top, &[])
    }

    /// The same with other values for some of the file's constants, each given as to `--const`:
    /// `"WIDTH=16"`.
    pub fn open_with(
        path: impl AsRef<Path>,
        top: Option<&str>,
        constants: &[&str],
    ) -> Result<Self> {
        Self::open_on(&Disk::default(), path.as_ref(), top, constants)
    }

    /// Opens `text` as if it were the file `name`, whose ending gives the format, and beside which
    /// any files that it uses are looked for.
    pub fn from_text(name: impl AsRef<Path>, text: &str, top: Option<&str>) -> Result<Self> {
        Self::open_on(&Disk::with_text(name.as_ref(), text), name.as_ref(), top, &[])
    }

    /// Opens a file with a compiler of your own, which may have other limits, formats or files.
    pub fn compile(compiler: Compiler<'f>, path: &Path, top: Option<&str>) -> Result<Self> {
        Design::compile(compiler, path, top, &[""; 0]).map(Self::of)
    }

    /// The circuit outlives `disk`, so what was read goes to a compiler that borrows nothing. Only a
    /// `load` in a path or a condition reads through that one.
    fn open_on(disk: &Disk, path: &Path, top: Option<&str>, given: &[&str]) -> Result<Self> {
        static DISK: LazyLock<Disk> = LazyLock::new(Disk::default);
        let design = Design::compile(disk.compiler(), path, top, given)?;
        Ok(Self::of(design.with_compiler(relayc_exchange::compiler(&*DISK))))
    }

    fn of(design: Design<'f>) -> Self {
        Self { design, engine: None, switches: Switches::default(), hazard: None }
    }

    /// The warnings so far, of compiling and of [`preset`](Self::preset).
    pub fn warnings(&self) -> Report {
        self.design.warnings()
    }
}
