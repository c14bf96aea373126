//! Whether a board solves a level, and how well.

use std::path::Path;

use relayc_compiler::{Compiler, Files, Severity};
use relayc_runtime::EngineKind;

use super::exam::Candidate;
use super::plan::Port;
use super::{Level, Target, verdict};
use crate::{Outcome, Score, Solution};

/// No honest solution comes near it. It bounds the work, and is the same on every machine.
const MOST_PARTS: u32 = 1_000_000;
const UNTESTABLE: &str = "The board cannot be tested.";

impl Level {
    /// `text` is that of the board at `path`, and `chips` has the boards beside it.
    pub fn grade(&self, chips: &dyn Files, path: &Path, text: &str) -> Outcome<Solution> {
        self.judge(chips, path, text).0
    }

    /// The grade and, if the board could be tested at all, what to play on it to show why.
    pub fn judge(
        &self,
        chips: &dyn Files,
        path: &Path,
        text: &str,
    ) -> (Outcome<Solution>, Option<Target>) {
        let (candidate, fingerprint) = match self.candidate(chips, path, text) {
            Ok(compiled) => compiled,
            Err(reason) => return (Err(reason), None),
        };
        let exam = candidate.examine(self.plan());
        let score = Score { relays: candidate.circuit.contacts.len(), ticks: exam.ticks };
        let grade = match &exam.flaw {
            Some(flaw) => Err(verdict::worded(self.plan(), &candidate, &exam, flaw)),
            None => Ok(Solution { score, fingerprint }),
        };
        (grade, Some(Target::new(self.plan(), &exam)))
    }

    /// The circuit of a board that keeps the rules, and the board's fingerprint.
    pub fn candidate(
        &self,
        chips: &dyn Files,
        path: &Path,
        text: &str,
    ) -> Outcome<(Candidate, String)> {
        self.check_rules(text)?;
        let mut compiler = Compiler::new(chips);
        compiler.session.limits.parts = MOST_PARTS;
        // Under its own name, it could be taken for a chip that it uses.
        let drawing = compiler.drawing(&path.with_file_name("your.board"), text.into());
        let compiled = drawing.and_then(|it| Ok((compiler.netlist(it.chip.clone())?, it)));
        let mut faults = compiler.session.diagnostics.iter();
        if let Some(error) = faults.find(|it| it.severity == Severity::Error) {
            return Err(format!("The board has an error: {}.", error.message));
        }
        let (netlist, drawing) = compiled.map_err(|_| UNTESTABLE)?;
        let segments = |port: &Port| {
            let segments = netlist.segments(&drawing.chip.signal(port.name.into())?.wires);
            Some(segments.get(..port.width as usize)?.to_vec())
        };
        let all =
            |ports: &[Port]| ports.iter().map(segments).collect::<Option<_>>().ok_or(UNTESTABLE);
        let (inputs, outputs) = (all(&self.plan().inputs)?, all(&self.plan().outputs)?);
        let (circuit, engine) = (netlist.circuit().clone(), EngineKind::Fast);
        let fingerprint = drawing.board.fingerprint().to_string();
        Ok((Candidate { circuit, inputs, outputs, engine }, fingerprint))
    }
}
