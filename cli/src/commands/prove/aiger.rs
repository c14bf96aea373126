//! The properties of an AIGER file.

use std::path::Path;

use relayc_compiler::{Session, error, plural};
use relayc_exchange::aiger::{Model, Property, Verdict};
use relayc_exchange::export::aiger::WANTED;
use relayc_runtime::Place;
use relayc_verify::prove::Obstacle;
use serde_json::json;

use super::Prover;
use super::judge::doubt;
use super::report::{Judgement, Kind};
use crate::disk::has_ending;
use crate::failure::Outcome;

pub fn is_aiger(path: &Path) -> bool {
    has_ending(path, "aig") || has_ending(path, "aag")
}

/// With the file's name. Any error is left with `session`.
pub fn read(session: &mut Session, path: &Path, top: Option<&str>) -> Option<(String, Model)> {
    let name = path.display().to_string();
    let model = Model::read(session, path, top).and_then(|model| {
        if !model.properties().is_empty() {
            return Ok(model);
        }
        let error = error!("no_specs", "there is nothing to prove in `{name}`");
        Err(error
            .note("it has no bad state and no output")
            .help("write it again with its assertions")
            .into())
    });
    Some((name, session.reported(model).ok()?))
}

impl Prover<'_> {
    pub(super) fn aiger(&mut self, file: &str, mut model: Model) -> Outcome {
        self.report.begin(file);
        let properties = model.properties();
        for (property, verdict) in
            properties.iter().zip(model.check(&properties, self.report.options.time()))
        {
            let mut judgement = self.judge(property, &verdict);
            judgement.fields["property"] = property.label.as_str().into();
            if let Verdict::Reached { witness, .. } = &verdict
                && let Ok((netlist, stimulus)) = model.recording(witness)
            {
                self.wave(&mut judgement, &netlist, &stimulus)?;
            }
            let name = property.name.as_deref().unwrap_or_default().replace(char::is_control, " ");
            let title = format!("{} {name}", property.label);
            self.report.tell(file, title.trim_end(), Place::NOWHERE, judgement)?;
        }
        Ok(())
    }

    fn judge(&self, property: &Property, verdict: &Verdict) -> Judgement {
        let is_wanted = property.name.as_ref().is_some_and(|it| it.starts_with(WANTED));
        let because =
            |kind, reason: &str| (kind, format!("  {reason}\n"), json!({"reason": reason}));
        let (kind, details, fields) = match verdict {
            Verdict::Unreachable | Verdict::Vacuous if is_wanted => {
                because(Kind::False, "no run ever gets there")
            }
            Verdict::Unreachable => return Judgement::proved(),
            Verdict::Vacuous => because(
                Kind::Vacuous,
                "it is never reached, but no run keeps to the constraints for ever",
            ),
            Verdict::NotChecked => because(Kind::Unknown, "justice and fairness are not checked"),
            &Verdict::Unknown { steps } => {
                let (depth, reason) =
                    (plural(steps, "step"), self.report.options.explain(Obstacle::Time));
                let details = format!("  it is not reached in the first {depth}; {reason}\n");
                (
                    Kind::Unknown,
                    details,
                    json!({"reason": Obstacle::Time.to_string(), "steps": steps}),
                )
            }
            Verdict::Reached { witness, is_shortest } => {
                let (steps, text) = (witness.inputs.len(), witness.text(property));
                let details = format!(
                    "  it is reached in step {}\n{}\n{text}\n",
                    steps - 1,
                    doubt(*is_shortest)
                );
                let fields = json!({"steps": steps, "shortest": is_shortest, "witness": text});
                (if is_wanted { Kind::Proved } else { Kind::False }, details, fields)
            }
        };
        Judgement { kind, details, fields }
    }
}
