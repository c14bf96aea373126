//! Hover, completion, the outline, colours and formatting.

use gen_lsp_types::{
    CompletionItemKind, DocumentFormattingParams, DocumentSymbolParams, Position,
    SemanticTokensParams, SymbolKind, TextEdit,
};
use itertools::Itertools;
use relayc_compiler::Diagnostics;
use relayc_ide::{Completion, Highlight, Kind, Symbol};
use relayc_runtime::{Place, SignalKind};
use relayc_syntax::format;
use serde_json::{Value, json};

use super::Answer;
use super::client::Client;
use super::lines::STAND_INS;
use super::workspace::{Cursor, View, Workspace};

#[rustfmt::skip]
const TOKEN_TYPES: [&str; 12] = [
    "class", "enumMember", "typeParameter", "parameter", "variable", "property", "event",
    "keyword", "function", "number", "string", "comment",
];

/// The legend of colours: those of ours that the editor knows.
pub fn token_types(client: &Client) -> Vec<&'static str> {
    let is_known = |name: &&str| {
        client.lists("/textDocument/semanticTokens/tokenTypes", &json!(name)).unwrap_or(true)
    };
    TOKEN_TYPES.into_iter().filter(is_known).collect()
}

/// The protocol's nearest word for each of ours: in completion and in the outline.
fn kinds(highlight: Highlight) -> (CompletionItemKind, SymbolKind) {
    use {CompletionItemKind as Item, Highlight::Name, Kind::Signal, SymbolKind as Entry};
    match highlight {
        Name(Kind::Chip) => (Item::Class, Entry::Class),
        Name(Kind::Cable) => (Item::Struct, Entry::Struct),
        Name(Kind::Field) => (Item::Field, Entry::Field),
        Name(Kind::Constant) => (Item::Constant, Entry::Constant),
        Name(Kind::Parameter) => (Item::TypeParameter, Entry::TypeParameter),
        Name(Kind::Instance) => (Item::Module, Entry::Object),
        Name(Signal(SignalKind::Clock)) => (Item::Event, Entry::Event),
        Name(Signal(kind)) if kind.is_port() => (Item::Field, Entry::Field),
        Name(Signal(_) | Kind::Variable) => (Item::Variable, Entry::Variable),
        Name(Kind::Test) | Highlight::Function => (Item::Function, Entry::Function),
        Highlight::Keyword => (Item::Keyword, Entry::Key),
        Highlight::Number => (Item::Value, Entry::Number),
        Highlight::Text => (Item::Text, Entry::String),
        Highlight::Comment => (Item::Text, Entry::String),
    }
}

pub fn hover(workspace: &mut Workspace, request: Cursor) -> Answer<Option<Value>> {
    let (view, at) = workspace.cursor(&request)?;
    Ok(view.analysis.hover(at).map(|(place, text)| {
        let contents = workspace.client.markup("/textDocument/hover/contentFormat", &text);
        json!({ "range": view.lines().range(place), "contents": contents })
    }))
}

pub fn completions(workspace: &mut Workspace, request: Cursor) -> Answer<Vec<Value>> {
    let (view, at) = workspace.cursor(&request)?;
    let (lines, client) = (view.lines(), &workspace.client);
    let item = |(rank, completion): (usize, Completion)| {
        let import = completion.import.into_iter();
        let import =
            import.map(|it| TextEdit { range: lines.range(it.place), new_text: it.replacement });
        let (kind, plain) = (json!(kinds(completion.kind).0), json!(CompletionItemKind::Variable));
        let formats = "/textDocument/completion/completionItem/documentationFormat";
        let mut documentation = client.markup(formats, &completion.description);
        if documentation["kind"] == "plaintext" {
            documentation = documentation["value"].take();
        }
        json!({
            "label": completion.name,
            "kind": client.kind("/textDocument/completion/completionItemKind/valueSet", kind, plain),
            "detail": completion.signature,
            "documentation": documentation,
            "sortText": format!("{rank:06}"),
            "additionalTextEdits": import.collect_vec(),
        })
    };
    Ok(view.analysis.complete(at).into_iter().enumerate().map(item).collect())
}

pub fn outline(workspace: &mut Workspace, request: DocumentSymbolParams) -> Answer<Vec<Value>> {
    let view = workspace.view(&request.text_document.uri)?;
    let (index, lines, client) = (&view.analysis.index, view.lines(), &workspace.client);
    let is_tree = client.has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport");
    let entry = |symbol: &Symbol| {
        // Editors refuse a blank name, which a test may have.
        let name = if symbol.name.trim().is_empty() { "\"\"" } else { symbol.name.as_str() };
        let (kind, plain) =
            (json!(kinds(Highlight::Name(symbol.kind)).1), json!(SymbolKind::Variable));
        let kind = client.kind("/textDocument/documentSymbol/symbolKind/valueSet", kind, plain);
        let range = lines.range(symbol.extent);
        if !is_tree {
            let location = json!({ "uri": view.uri, "range": range });
            return json!({ "name": name, "kind": kind, "location": location });
        }
        json!({
            "name": name,
            "detail": symbol.signature,
            "kind": kind,
            "range": range,
            "selectionRange": lines.range(symbol.place),
        })
    };
    let mut entries = Vec::new();
    for item in index.outline(View::FILE) {
        let mut parent = entry(&index[item]);
        let mut members = index.members_of(item).map(|it| entry(&index[it])).collect_vec();
        if is_tree {
            parent["children"] = std::mem::take(&mut members).into();
        }
        members.iter_mut().for_each(|member| member["containerName"] = parent["name"].clone());
        entries.extend([parent].into_iter().chain(members));
    }
    Ok(entries)
}

/// Five numbers a token, each token placed relative to the one before and within one line.
pub fn semantic_tokens(workspace: &mut Workspace, request: SemanticTokensParams) -> Answer<Value> {
    let view = workspace.view(&request.text_document.uri)?;
    let (lines, mut data, mut last) = (view.lines(), Vec::new(), Position::default());
    let legend = token_types(&workspace.client);
    for (place, highlight) in view.analysis.highlights(View::FILE) {
        let Some(kind) = legend.iter().position(|&it| it == highlight.token_type()) else {
            continue;
        };
        let mut offset = place.start as usize;
        for part in view.text()[place.range()].split(['\r', '\n']) {
            let start = lines.position(offset);
            let length = lines.position(offset + part.len()).character - start.character;
            offset += part.len() + 1;
            if length > 0 {
                let down = start.line - last.line;
                let right = start.character - if down == 0 { last.character } else { 0 };
                data.extend([down, right, length, kind as u32, 0]);
                last = start;
            }
        }
    }
    Ok(json!({ "data": data }))
}

/// Nothing for a board, for text that does not parse, or where our copy may differ from the editor's.
pub fn formatting(
    workspace: &mut Workspace,
    request: DocumentFormattingParams,
) -> Answer<Vec<TextEdit>> {
    let view = workspace.view(&request.text_document.uri)?;
    let text = view.text().trim_start_matches('\u{feff}');
    let formatted = (view.analysis.is_source(View::FILE) && !text.contains(STAND_INS))
        .then(|| format::format(text, View::FILE, &mut Diagnostics::default()));
    let changed = formatted.into_iter().flatten().filter(|formatted| formatted != text);
    let [start, end] = [view.text().len() - text.len(), view.text().len()].map(|it| it as u32);
    let range = view.lines().range(Place { file: View::FILE, start, end });
    Ok(changed.map(|new_text| TextEdit { range, new_text }).collect())
}
