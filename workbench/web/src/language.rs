//! What the language server knows of a text, for the playground's editor, which counts in UTF-16.

use std::path::Path;

use relayc_compiler::{Fault, Severity};
use relayc_exchange::Synthesizer;
use relayc_ide::{Analysis, Completion};
use relayc_runtime::Place;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
#[serde(tag = "about", rename_all = "snake_case")]
pub enum Question {
    /// Its colours, errors and warnings.
    Text,
    Completions {
        at: u32,
    },
    Name {
        at: u32,
    },
}

struct Text {
    analysis: Analysis,
    /// For each byte, and for the end, how many units of UTF-16 come before it. A line's end is one.
    units: Vec<u32>,
}

pub fn answer(files: &dyn Synthesizer, file: &Path, question: Question) -> Value {
    let analysis = Analysis::check(relayc_exchange::compiler(files), file);
    let mut units = vec![0];
    for letter in analysis.text(0).chars() {
        let before = units[units.len() - 1];
        units.resize(units.len() + letter.len_utf8() - 1, before);
        units.push(before + if letter == '\r' { 0 } else { letter.len_utf16() as u32 });
    }
    let text = Text { analysis, units };
    match question {
        Question::Text => {
            let colours = text.analysis.highlights(0).into_iter();
            let colours = colours.map(|(place, it)| json!([text.range(place), it.token_type()]));
            let faults = text.analysis.diagnostics.iter().map(|it| text.fault(it));
            json!({"colours": Value::from_iter(colours), "faults": Value::from_iter(faults)})
        }
        Question::Completions { at } => text
            .analysis
            .complete(text.place(at))
            .into_iter()
            .map(|it| text.completion(it))
            .collect(),
        Question::Name { at } => {
            let found = text.analysis.hover(text.place(at));
            found.map(|(place, words)| json!({"range": text.range(place), "text": words})).into()
        }
    }
}

impl Text {
    fn range(&self, place: Place) -> [u32; 2] {
        [place.start, place.end].map(|byte| self.units[(byte as usize).min(self.units.len() - 1)])
    }

    fn place(&self, unit: u32) -> Place {
        let byte = self.units.partition_point(|&it| it < unit).min(self.units.len() - 1) as u32;
        Place { file: 0, start: byte, end: byte }
    }

    fn edit(&self, place: Place, replacement: &str) -> Value {
        json!({"range": self.range(place), "text": replacement})
    }

    fn fault(&self, fault: &Fault) -> Value {
        let label = fault.labels.first().map(|it| &it.message).filter(|it| !it.is_empty());
        let lines =
            [&fault.message].into_iter().chain(label).chain(&fault.notes).chain(&fault.help);
        let fix = fault.fix.as_ref().filter(|it| it.place.file == 0);
        json!({
            "range": fault.place().map_or([0, 0], |place| self.range(place)),
            "error": fault.severity == Severity::Error,
            "lines": Vec::from_iter(lines),
            "fix": fix.map(|it| self.edit(it.place, &it.replacement)),
        })
    }

    fn completion(
        &self,
        Completion { name, kind, signature, description, import }: Completion,
    ) -> Value {
        let import = import.map(|it| self.edit(it.place, &it.replacement));
        let kind = kind.token_type();
        json!({"name": name, "kind": kind, "signature": signature, "description": description, "use": import})
    }
}

#[test]
fn places_count_in_utf_16() {
    let source = "/* é😀 */\r\nchip A(in abc, out y) { y = abd; }";
    let files = relayc_compiler::MemoryFiles::default().with("a.relay", source);
    let ask = |question| answer(&files, "a.relay".as_ref(), question);
    let unit = |word| source[..source.find(word).unwrap()].encode_utf16().count() as u32 - 1;
    let (declared, slip) = (unit("abc"), unit("abd"));
    let fault = &ask(Question::Text)["faults"][0];
    assert_eq!(fault["fix"], json!({"range": [slip, slip + 3], "text": "abc"}));
    assert_eq!(ask(Question::Name { at: declared + 1 })["range"], json!([declared, declared + 3]));
    let offered = ask(Question::Completions { at: slip + 2 });
    assert!(offered.as_array().unwrap().iter().any(|it| it["name"] == "abc"));
}
