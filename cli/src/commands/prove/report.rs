//! Telling verdicts, as text or as JSON, and counting them.

use std::fmt::Display;

use itertools::Itertools;
use relayc_compiler::{Fault, Sources};
use relayc_runtime::Place;
use serde_json::{Map, Value, json};

use crate::console;
use crate::failure::{Failure, Outcome};
use crate::options::{ProofOptions, ReportFormat};
use crate::progress::Progress;

#[derive(Clone, Copy)]
pub enum Kind {
    Proved,
    False,
    Unknown,
    Vacuous,
}

pub struct Judgement {
    pub kind: Kind,
    /// The lines that follow the verdict.
    pub details: String,
    /// What JSON has beside the verdict and the spec.
    pub fields: Value,
}

impl Judgement {
    pub fn proved() -> Self {
        Self { kind: Kind::Proved, details: String::new(), fields: json!({}) }
    }
}

pub struct Report<'a> {
    pub options: &'a ProofOptions,
    pub sources: &'a Sources,
    progress: Progress,
    counts: [u64; 4],
}

impl<'a> Report<'a> {
    pub fn new(options: &'a ProofOptions, sources: &'a Sources) -> Self {
        Self { options, sources, progress: Progress::new(), counts: [0; 4] }
    }

    pub fn begin(&self, chip: &str) {
        self.progress.show(|| format!("proving {chip}"));
    }

    /// The statement at `place`, on one line.
    pub fn statement(&self, place: Place) -> String {
        self.sources.one_line(place)
    }

    pub fn tell(
        &mut self,
        chip: &str,
        promise: &str,
        place: Place,
        judgement: Judgement,
    ) -> Outcome {
        let Judgement { kind, details, fields } = judgement;
        self.counts[kind as usize] += 1;
        let word = ["proved", "false", "unknown", "vacuous"][kind as usize];
        let at = self.sources.location(place);
        let mut object = json!({"version": 1, "chip": chip, "spec": promise, "at": at});
        fields.as_object().into_iter().flatten().for_each(|(key, it)| object[key] = it.clone());
        object["verdict"] = word.into();
        let text = format!("{word:7} {chip}: {promise}\n{details}");
        self.progress.aside(|| self.options.print(text, &object))
    }

    /// For a chip of which nothing can be proved, as it has an error.
    pub fn refuse(&mut self, chip: &str, fault: &Fault) -> Outcome {
        self.progress.aside(|| console::show(fault, self.sources));
        let place = fault.place().unwrap_or(Place::NOWHERE);
        let kind =
            if fault.name == "impossible_assumptions" { Kind::Vacuous } else { Kind::Unknown };
        let (details, fields) = (String::new(), json!({"reason": fault.message}));
        self.tell(chip, &self.statement(place), place, Judgement { kind, details, fields })
    }

    pub fn finish(self) -> Outcome {
        drop(self.progress);
        let [proved, refuted, unknown, vacuous] = self.counts;
        if self.options.format == ReportFormat::Text {
            let rest = if vacuous > 0 { format!(", {vacuous} vacuous") } else { String::new() };
            console::print(format!(
                "\n{proved} proved, {refuted} false, {unknown} unknown{rest}\n"
            ))?;
        }
        if refuted + unknown + vacuous == 0 { Ok(()) } else { Err(Failure::Reported) }
    }
}

/// The first line starts with `lead`.
pub fn hazard_lines(lead: &str, fault: &Fault, sources: &Sources) -> String {
    let at = fault.place().and_then(|place| sources.location(place)).map(|it| format!(", at {it}"));
    let notes = fault.notes.iter().map(|note| format!("    {note}\n")).join("");
    format!("  {lead}{}{}\n{notes}", fault.message, at.unwrap_or_default())
}

pub fn hazard_object(fault: &Fault, sources: &Sources) -> Value {
    let at = fault.place().and_then(|place| sources.location(place));
    json!({"name": fault.name, "message": fault.message, "notes": fault.notes, "at": at})
}

pub fn equations(values: &[(impl Display, impl Display)]) -> String {
    values.iter().map(|(name, value)| format!("{name} = {value}")).join(", ")
}

pub fn hexadecimal(values: &[(impl Display, impl std::fmt::LowerHex)]) -> Value {
    let pairs = values.iter().map(|(name, value)| (name.to_string(), format!("{value:#x}").into()));
    pairs.collect::<Map<_, _>>().into()
}
