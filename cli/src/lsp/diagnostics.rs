//! Errors, warnings and their fixes.

use gen_lsp_types::{CodeActionParams, Location, Uri};
use itertools::Itertools;
use lsp_server::Notification;
use relayc_compiler::Diagnostic;
use relayc_compiler::diagnostics::Severity;
use relayc_compiler::ide::touches;
use relayc_runtime::Place;
use serde_json::{Value, json};

use super::Answer;
use super::navigation::workspace_edit;
use super::workspace::{View, Workspace};

/// The diagnostics of the next document that the editor is not up to date on.
pub fn next(workspace: &mut Workspace) -> Option<Notification> {
    let (uri, version, view) = workspace.unpublished()?;
    let locate = workspace.locator(&view);
    let diagnostics = view.analysis.diagnostics.iter().map(|it| translated(it, &locate));
    Some(notice(&uri, Some(version), diagnostics.collect()))
}

pub fn notice(uri: &Uri, version: Option<i32>, diagnostics: Vec<Value>) -> Notification {
    let mut parameters = json!({ "uri": uri, "diagnostics": diagnostics });
    if let Some(version) = version {
        parameters["version"] = version.into();
    }
    Notification::new("textDocument/publishDiagnostics".to_owned(), parameters)
}

pub fn fixes(workspace: &mut Workspace, request: CodeActionParams) -> Answer<Vec<Value>> {
    let view = workspace.view(&request.text_document.uri)?;
    let (asked, locate) = (view.lines().place(View::FILE, request.range), workspace.locator(&view));
    let action = |diagnostic: &Diagnostic| {
        let fix = diagnostic.fix.as_ref().filter(|fix| fix.place.file == View::FILE)?;
        diagnostic.labels.iter().find(|label| touches(label.place, asked))?;
        let title = match (view.analysis.sources.text(fix.place).trim(), fix.replacement.trim()) {
            ("", new) => format!("Insert `{new}`"),
            (old, "") => format!("Remove `{old}`"),
            (old, new) => format!("Change `{old}` to `{new}`"),
        };
        Some(json!({
            "title": title,
            "kind": "quickfix",
            "isPreferred": true,
            "diagnostics": [translated(diagnostic, &locate)],
            "edit": workspace_edit([fix], &locate),
        }))
    };
    Ok(view.analysis.diagnostics.iter().filter_map(|diagnostic| action(diagnostic)).collect())
}

fn translated(diagnostic: &Diagnostic, locate: &impl Fn(Place) -> Option<Location>) -> Value {
    let Diagnostic { severity, name, message, labels, notes, help, .. } = diagnostic;
    let related = labels.iter().skip(1).filter_map(|label| {
        Some(json!({ "location": locate(label.place)?, "message": label.message }))
    });
    let label = labels.iter().take(1).map(|label| label.message.clone());
    let help = help.iter().map(|help| format!("help: {help}"));
    let lines = [message.clone()].into_iter().chain(label).chain(notes.clone()).chain(help);
    json!({
        "range": diagnostic.place().and_then(locate).map(|it| it.range).unwrap_or_default(),
        "severity": if *severity == Severity::Error { 1 } else { 2 },
        "code": name,
        "source": "relayc",
        "message": lines.filter(|line| !line.is_empty()).join("\n"),
        "relatedInformation": related.collect_vec(),
    })
}
