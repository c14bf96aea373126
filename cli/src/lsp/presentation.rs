//! Hover, completion, the outline, colours and formatting.

use gen_lsp_types::{
    CompletionItemKind, DocumentFormattingParams, DocumentSymbolParams, Position,
    SemanticTokensParams, SymbolKind, TextDocumentPositionParams, TextEdit,
};
use itertools::Itertools;
use relayc_compiler::ide::{Completion, Highlight, Kind, Symbol};
use relayc_compiler::{Diagnostics, format};
use relayc_runtime::{Place, SignalKind};
use serde_json::{Value, json};

use super::Answer;
use super::workspace::{View, Workspace};

#[rustfmt::skip]
pub const TOKEN_TYPES: [&str; 12] = [
    "class", "enumMember", "typeParameter", "parameter", "variable", "property", "event",
    "keyword", "function", "number", "string", "comment",
];

/// The protocol's nearest word for each of ours: in colours, in completion and in the outline.
fn kinds(highlight: Highlight) -> (&'static str, CompletionItemKind, SymbolKind) {
    use {CompletionItemKind as Item, SymbolKind as Entry};
    match highlight {
        Highlight::Name(Kind::Chip) => ("class", Item::Class, Entry::Class),
        Highlight::Name(Kind::Constant) => ("enumMember", Item::Constant, Entry::Constant),
        Highlight::Name(Kind::Parameter) => {
            ("typeParameter", Item::TypeParameter, Entry::TypeParameter)
        }
        Highlight::Name(Kind::Instance) => ("property", Item::Module, Entry::Object),
        Highlight::Name(Kind::Signal(SignalKind::Clock)) => ("event", Item::Event, Entry::Event),
        Highlight::Name(Kind::Signal(kind)) if kind.is_port() => {
            ("parameter", Item::Field, Entry::Field)
        }
        Highlight::Name(Kind::Signal(_) | Kind::Variable) => {
            ("variable", Item::Variable, Entry::Variable)
        }
        Highlight::Name(Kind::Test) | Highlight::Function => {
            ("function", Item::Function, Entry::Function)
        }
        Highlight::Keyword => ("keyword", Item::Keyword, Entry::Key),
        Highlight::Number => ("number", Item::Value, Entry::Number),
        Highlight::Text => ("string", Item::Text, Entry::String),
        Highlight::Comment => ("comment", Item::Text, Entry::String),
    }
}

pub fn hover(
    workspace: &mut Workspace,
    request: TextDocumentPositionParams,
) -> Answer<Option<Value>> {
    let (view, at) = workspace.cursor(&request)?;
    let found = view.analysis.hover(at);
    Ok(found.map(
        |(place, text)| json!({ "range": view.lines().range(place), "contents": markdown(&text) }),
    ))
}

pub fn completions(
    workspace: &mut Workspace,
    request: TextDocumentPositionParams,
) -> Answer<Vec<Value>> {
    let (view, at) = workspace.cursor(&request)?;
    let lines = view.lines();
    let item = |(rank, completion): (usize, Completion)| {
        let import = completion.import.into_iter();
        let import =
            import.map(|it| TextEdit { range: lines.range(it.place), new_text: it.replacement });
        json!({
            "label": completion.name,
            "kind": kinds(completion.kind).1,
            "detail": completion.signature,
            "documentation": markdown(&completion.description),
            "sortText": format!("{rank:06}"),
            "additionalTextEdits": import.collect_vec(),
        })
    };
    Ok(view.analysis.complete(at).into_iter().enumerate().map(item).collect())
}

fn markdown(text: &str) -> Value {
    json!({ "kind": "markdown", "value": text })
}

pub fn outline(workspace: &mut Workspace, request: DocumentSymbolParams) -> Answer<Vec<Value>> {
    let view = workspace.view(&request.text_document.uri)?;
    let (index, lines) = (&view.analysis.index, view.lines());
    let entry = |symbol: &Symbol, children: Vec<Value>| {
        json!({
            // Editors refuse a blank name, which a test may have.
            "name": if symbol.name.trim().is_empty() { "\"\"" } else { symbol.name.as_str() },
            "detail": symbol.signature,
            "kind": kinds(Highlight::Name(symbol.kind)).2,
            "range": lines.range(symbol.extent),
            "selectionRange": lines.range(symbol.place),
            "children": children,
        })
    };
    let members = |item| index.members_of(item).map(|it| entry(&index[it], Vec::new())).collect();
    Ok(index.outline(View::FILE).into_iter().map(|it| entry(&index[it], members(it))).collect())
}

/// Five numbers a token, each token placed relative to the one before and within one line.
pub fn semantic_tokens(workspace: &mut Workspace, request: SemanticTokensParams) -> Answer<Value> {
    let view = workspace.view(&request.text_document.uri)?;
    let (lines, mut data, mut last) = (view.lines(), Vec::new(), Position::default());
    for (place, highlight) in view.analysis.highlights(View::FILE) {
        let kind = TOKEN_TYPES.iter().position(|&it| it == kinds(highlight).0).unwrap_or_default();
        let mut offset = place.start as usize;
        for part in view.text()[place.range()].split(['\r', '\n']) {
            let (start, length) = (lines.position(offset), part.encode_utf16().count() as u32);
            offset += part.len() + 1;
            if length > 0 {
                let from = if start.line == last.line { last.character } else { 0 };
                data.extend([
                    start.line - last.line,
                    start.character - from,
                    length,
                    kind as u32,
                    0,
                ]);
                last = start;
            }
        }
    }
    Ok(json!({ "data": data }))
}

/// Nothing for a board, or for text that does not parse.
pub fn formatting(
    workspace: &mut Workspace,
    request: DocumentFormattingParams,
) -> Answer<Vec<TextEdit>> {
    let view = workspace.view(&request.text_document.uri)?;
    let text = view.text().trim_start_matches('\u{feff}');
    let formatted = view
        .analysis
        .is_source(View::FILE)
        .then(|| format::format(text, View::FILE, &mut Diagnostics::default()));
    let changed = formatted.into_iter().flatten().filter(|formatted| formatted != text);
    let [start, end] = [view.text().len() - text.len(), view.text().len()].map(|it| it as u32);
    let range = view.lines().range(Place { file: View::FILE, start, end });
    Ok(changed.map(|new_text| TextEdit { range, new_text }).collect())
}
