//! What each kind of answer is told as.

use itertools::Itertools;
use relayc_compiler::{Spec, plural};
use relayc_runtime::Netlist;
use relayc_syntax::ast::ClaimKind;
use relayc_verify::prove::temporal::{Check, Finding, Run};
use relayc_verify::prove::{Incident, Obstacle, Soundness, Verdict};
use serde_json::json;

use super::report::{Judgement, Kind, Report, equations, hazard_lines, hazard_object, hexadecimal};

pub const NO_HAZARD: &str = "no short circuit, and no undecidable tick";

impl Report<'_> {
    pub fn of_spec(&self, netlist: &Netlist, spec: &Spec, verdict: &Verdict) -> Judgement {
        let at = self.sources.location(spec.place).unwrap_or_default();
        let (kind, details, fields) = match verdict {
            Verdict::Proved => return Judgement::proved(),
            Verdict::Refuted(case) => {
                let test = case.test(netlist, spec);
                let details = format!("  at {at}, with {}\n\n{test}\n", equations(&case.readings));
                let (inputs, readings) = (hexadecimal(&case.inputs), hexadecimal(&case.readings));
                (
                    Kind::False,
                    details,
                    json!({"inputs": inputs, "readings": readings, "test": test}),
                )
            }
            Verdict::Vacuous => {
                let details =
                    format!("  at {at}: what follows `if` never holds, so it promises nothing\n");
                (Kind::Vacuous, details, json!({}))
            }
            &Verdict::Unknown(obstacle) => {
                let details = format!("  {}\n", self.options.explain(obstacle));
                (Kind::Unknown, details, json!({"reason": obstacle.to_string()}))
            }
        };
        Judgement { kind, details, fields }
    }

    pub fn of_hazards(&self, netlist: &Netlist, soundness: &Soundness) -> Judgement {
        match soundness {
            Soundness::Proved => Judgement::proved(),
            Soundness::Refuted(Incident { stimulus, fault, is_shortest }) => {
                let test = stimulus.test(netlist, "counterexample", None);
                let lines = hazard_lines("", fault, self.sources);
                let hazard = hazard_object(fault, self.sources);
                Judgement {
                    kind: Kind::False,
                    details: format!("{lines}{}\n{test}\n", doubt(*is_shortest)),
                    fields: json!({"hazard": hazard, "ticks": stimulus.0.len(), "shortest": is_shortest, "test": test}),
                }
            }
            &Soundness::Unknown { ticks, obstacle } => {
                self.unknown("there is none", ticks, obstacle)
            }
        }
    }

    /// How a check is named in its verdict.
    pub fn title(&self, check: &Check) -> String {
        let turn = check.turn.iter().map(|turn| format!(" (turn {turn} of its loop)")).join("");
        let lead = check.inner.iter().map(|chip| format!("in each {chip}, ")).join("");
        lead + &self.statement(check.place) + &turn
    }

    pub fn of_check(&self, check: &Check, finding: &Finding) -> Judgement {
        let at = self.sources.location(check.place).unwrap_or_default();
        let is_reachable = check.kind == ClaimKind::Reachable;
        let Run { stimulus, is_shortest, instance, is_passing, story, chart, test } = match *finding
        {
            Finding::Found(ref run) => run,
            Finding::Never if is_reachable => {
                let details = format!("  at {at}: no run from power-on ever gets there\n");
                return Judgement { kind: Kind::False, details, fields: json!({}) };
            }
            Finding::Never => return Judgement::proved(),
            Finding::Unknown { ticks, obstacle } => {
                return self.unknown(
                    if is_reachable { "it is not reached" } else { "it holds" },
                    ticks,
                    obstacle,
                );
            }
        };
        let ticks = stimulus.0.len();
        let mut fields =
            json!({"ticks": ticks, "shortest": is_shortest, "story": story, "test": test});
        let when =
            format!("{} tick {}", if *is_passing { "on the way to" } else { "in" }, ticks - 1);
        if is_reachable {
            let details = format!("  it is reached {when}\n{}\n{test}\n", doubt(*is_shortest));
            return Judgement { kind: Kind::Proved, details, fields };
        }
        let mut within = String::new();
        if !instance.is_empty() {
            (within, fields["instance"]) = (format!(" in `{instance}`"), instance.as_str().into());
        }
        let chart = if chart.names().is_empty() {
            String::new()
        } else {
            format!("  the last ticks are\n{}", indented(chart.to_string().lines()))
        };
        let story = indented(story.iter().map(String::as_str));
        let details = format!(
            "  at {at}, it fails{within} {when}\n{story}{chart}{}\n{test}\n",
            doubt(*is_shortest)
        );
        Judgement { kind: Kind::False, details, fields }
    }

    /// `known` is what has been shown of the first `ticks`.
    pub fn unknown(&self, known: &str, ticks: u64, obstacle: Obstacle) -> Judgement {
        let (depth, reason) = (plural(ticks, "tick"), self.options.explain(obstacle));
        Judgement {
            kind: Kind::Unknown,
            details: format!("  {known} in the first {depth}; {reason}\n"),
            fields: json!({"reason": obstacle.to_string(), "ticks": ticks}),
        }
    }
}

pub fn indented<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.map(|line| format!("    {line}\n")).join("")
}

pub fn doubt(is_shortest: bool) -> &'static str {
    if is_shortest { "" } else { "  a shorter run may exist\n" }
}
