//! Diagnostics as text for a terminal.

use ariadne::{Config, IndexType, Report, ReportKind};

use super::{Diagnostic, Severity};
use crate::Sources;

impl Diagnostic {
    /// With the source lines that it points at, and with ANSI colours if `colour`.
    pub fn render(&self, sources: &Sources, colour: bool) -> String {
        let known =
            self.labels.iter().filter_map(|label| Some((sources.get(label.place.file)?, label)));
        let labels: Vec<_> = known.collect();
        let kind = match self.severity {
            Severity::Error => ReportKind::Error,
            Severity::Warning => ReportKind::Warning,
        };
        let first = labels.first().map(|(source, label)| (source.name, label.place.range()));
        let mut report = Report::build(kind, first.unwrap_or_default())
            .with_config(Config::new().with_color(colour).with_index_type(IndexType::Byte))
            .with_code(self.name)
            .with_message(&self.message);
        for (source, label) in &labels {
            let span = (source.name, label.place.range());
            report.add_label(ariadne::Label::new(span).with_message(&label.message));
        }
        report.with_notes(&self.notes);
        report.with_helps(&self.help);
        let texts = ariadne::sources(labels.iter().map(|(source, _)| (source.name, &*source.text)));
        let mut text = Vec::new();
        report.finish().write(texts, &mut text).expect("memory takes any text");
        String::from_utf8_lossy(&text).into_owned()
    }
}
