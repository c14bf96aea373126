//! Which circuit is shown, and how it is run.

use std::path::PathBuf;
use std::sync::Arc;

use relayc_compiler::{Compiler, Fault, Limits};
use relayc_exchange::Synthesizer;
use relayc_hardware::jitter::Jittered;
use relayc_runtime::Netlist;
use relayc_simulation::Options;

/// Gives the relays of a circuit their times.
pub type Jitter = Arc<dyn Fn(&Netlist) -> Result<Jittered, Fault> + Send + Sync>;

/// Each field is as the option of its name takes it.
#[derive(Clone, Default)]
pub struct Setup {
    pub file: PathBuf,
    pub top: Option<String>,
    pub constants: Vec<String>,
    pub limits: Limits,
    pub cell: u32,
    pub run: Options,
    pub watch: Vec<String>,
    pub keys: Option<String>,
    pub jitter: Option<Jitter>,
    /// Ticks a second, or 0 for as many as can be.
    pub speed: u32,
}

impl Setup {
    pub fn compiler<'f>(&self, files: &'f dyn Synthesizer) -> Compiler<'f> {
        let mut compiler = relayc_exchange::compiler(files);
        compiler.session.limits = self.limits.within_memory();
        compiler.cell_size = self.cell.max(1);
        compiler
    }
}
