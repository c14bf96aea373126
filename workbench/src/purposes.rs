//! What each chip of the toolbox does, in a sentence.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use relayc_compiler::board::WordKind;
use relayc_compiler::{Compiler, MemoryFiles, STANDARD_FOLDER, decode_text, standard_names};
use relayc_syntax::ast::ItemKind;

use crate::levels::Level;
use crate::protocol::Purpose;
use crate::session::Session;
use crate::shapes::note_text;
use crate::sheet;

/// A note may be as long as its author likes.
const MOST_CHARACTERS: usize = 200;

impl Session {
    /// Those of boards are read afresh, so they follow the files.
    pub(crate) fn purposes(&self) -> Vec<Purpose> {
        let library = library();
        let purpose = |chip: &str| match Level::of_chip(chip).filter(|_| self.progress.is_some()) {
            Some(level) => Some(level.purpose.clone()),
            None if self.toolbox.boards.iter().any(|it| it == chip) => self.first_note(chip),
            None => library.get(chip.split('<').next()?).cloned(),
        };
        let chips = self.setting().chips.into_iter();
        chips.filter_map(|chip| Some(Purpose { text: purpose(&chip)?, chip })).collect()
    }

    fn first_note(&self, chip: &str) -> Option<String> {
        let path = self.file.path.with_file_name(format!("{chip}.board"));
        let board = sheet::board(&decode_text(&self.file.host.files().read(&path).ok()?)).ok()?;
        let notes = board.words.iter().filter(|word| word.kind == WordKind::Note);
        let note = notes.map(|word| note_text(board.text(word.place))).find(|it| !it.is_empty())?;
        let cut = note.char_indices().nth(MOST_CHARACTERS);
        Some(cut.map_or(note.to_owned(), |(end, _)| format!("{}…", &note[..end])))
    }
}

/// The first sentence of the doc comment of each chip.
fn library() -> BTreeMap<&'static str, String> {
    let files = MemoryFiles::default();
    let mut compiler = Compiler::new(&files);
    let mut purposes = BTreeMap::new();
    for file in standard_names().map(|(_, file)| file).dedup() {
        let Ok(module) = compiler.open(&Path::new(STANDARD_FOLDER).join(file)) else { continue };
        for item in &compiler.modules[module].syntax.items {
            let ItemKind::Chip(chip) = &item.kind else { continue };
            let above = relayc_runtime::Place { start: 0, end: item.place.start, ..item.place };
            let lines = compiler.session.sources.text(above).lines().rev();
            let lines = lines.map_while(|line| line.strip_prefix("///")).collect_vec();
            let docs = lines.iter().rev().map(|line| line.trim()).join(" ");
            let sentence = docs.split_inclusive(". ").next().unwrap_or_default().trim_end();
            purposes.insert(chip.name.name.as_str(), sentence.to_owned());
        }
    }
    purposes
}
