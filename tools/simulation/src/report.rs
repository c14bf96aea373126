//! Errors and warnings, together with the text that they point into.

use std::fmt;

use itertools::Itertools;
use relayc_compiler::{Diagnostics, Fault, Session, Severity, Sources, plural};

/// A [`Report`] with at least one error.
pub type Error = Report;
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Errors and warnings. Both `{}` and `{:?}` print them with their source lines, as the commands do,
/// so a `main` may simply return one.
#[derive(Clone, thiserror::Error)]
#[error("{}", self.render(false))]
pub struct Report {
    /// Its `iter` gives each [`Diagnostic`](relayc_compiler::Diagnostic): name, message, places and help.
    pub diagnostics: Diagnostics,
    /// Its `location` turns a place into `file:line:column`.
    pub sources: Sources,
}

impl Report {
    #[doc(hidden)]
    pub fn of(session: &Session) -> Self {
        Self { diagnostics: session.diagnostics.clone(), sources: session.sources.clone() }
    }

    #[doc(hidden)]
    pub fn of_fault(fault: Fault, sources: &Sources) -> Self {
        let mut diagnostics = Diagnostics::default();
        diagnostics.report(fault);
        Self { diagnostics, sources: sources.clone() }
    }

    /// The text, with ANSI colours if `colour`. It is empty if there is nothing to say.
    pub fn render(&self, colour: bool) -> String {
        // The errors come last, where the eye falls.
        let sorted = self.diagnostics.iter().sorted_by_key(|it| it.severity == Severity::Error);
        let counts = (sorted.len() > 0).then(|| self.counts());
        let texts = sorted.map(|it| it.render(&self.sources, colour).trim_end().to_owned());
        texts.chain(counts).join("\n\n")
    }

    /// Such as `70 errors and 1 warning (20 not shown)`.
    fn counts(&self) -> String {
        let counts = [self.diagnostics.error_count(), self.diagnostics.warning_count()];
        let kinds = counts.into_iter().zip(["error", "warning"]).filter(|kind| kind.0 > 0);
        let all = kinds.map(|(count, noun)| plural(count as u64, noun)).join(" and ");
        match counts.iter().map(|count| count.saturating_sub(Diagnostics::KEPT)).sum::<usize>() {
            0 => all,
            hidden => format!("{all} ({hidden} not shown)"),
        }
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "\n{self}")
    }
}
