//! Circuits of hneemann's Digital. A file is translated into Relay source, tests and all.

mod chip;
mod elements;
mod expressions;
mod ground;
mod nets;
mod tests;
mod xml;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use relayc_runtime::Place;
use rustc_hash::FxHashMap;

use super::names::Names;
use crate::session::with_stack;
use crate::{Compiler, Diagnostic, Fault, Limits, Reported, decode_text};
use chip::Chip;

/// The Relay source of a `.dig` file and its sub-circuits, and the name of its top chip.
pub(crate) fn translate(
    compiler: &mut Compiler,
    path: &Path,
    bytes: &[u8],
) -> Result<(String, String), Reported> {
    let mut translator = Translator {
        compiler,
        names: Names::default(),
        chips: Vec::new(),
        known: FxHashMap::default(),
    };
    // With sub-circuits, only this name makes the top chip the default.
    translator.names.fresh("Main");
    let translated = translator.file(path, bytes, 0).and_then(|top| {
        let source = |with_ground| {
            translator
                .chips
                .iter()
                .map(|chip| chip.source(with_ground))
                .collect::<Vec<_>>()
                .join("\n")
        };
        ground::check(&source(true), &top)?;
        Ok((source(false) + &top.tests, top.name.clone()))
    });
    translated.map_err(|fault| compiler.diagnostics.report(fault))
}

struct Translator<'c, 'f> {
    compiler: &'c mut Compiler<'f>,
    names: Names,
    /// Each after those that it uses.
    chips: Vec<Rc<Chip>>,
    /// By the identities of their files. One that is still being read has no chip yet.
    known: FxHashMap<PathBuf, Option<Rc<Chip>>>,
}

impl Translator<'_, '_> {
    fn file(&mut self, path: &Path, bytes: &[u8], depth: usize) -> Result<Rc<Chip>, Fault> {
        let (text, identity) = (decode_text(bytes), self.compiler.files.identity(path));
        let file = self.compiler.sources.add(&path.to_string_lossy(), text.clone());
        self.known.insert(identity.clone(), None);
        let sheet = xml::read(&text, file)?;
        let inner = sheet.elements.iter().map(|element| {
            match element.kind.to_lowercase().ends_with(".dig") {
                true => self
                    .sub_circuit(&path.with_file_name(&element.kind), element.place, depth)
                    .map(Some),
                false => Ok(None),
            }
        });
        let inner = inner.collect::<Result<Vec<_>, _>>()?;
        let name = match depth == 0 && !self.chips.is_empty() {
            true => "Main".to_owned(),
            false => self.names.fresh(&path.file_stem().unwrap_or_default().to_string_lossy()),
        };
        let chip =
            Rc::new(Chip::new(name, &sheet, &inner, depth == 0, &mut self.compiler.diagnostics)?);
        self.known.insert(identity, Some(chip.clone()));
        self.chips.push(chip.clone());
        Ok(chip)
    }

    fn sub_circuit(&mut self, path: &Path, place: Place, depth: usize) -> Result<Rc<Chip>, Fault> {
        match self.known.get(&self.compiler.files.identity(path)) {
            Some(Some(chip)) => Ok(chip.clone()),
            None if depth < Limits::CHIP_DEPTH => {
                let bytes = self.compiler.files.read(path).map_err(|cause| {
                    Diagnostic::error(
                        "unreadable_file",
                        format!("cannot read `{}`: {cause}", path.display()),
                    )
                    .label(place, "this sub-circuit")
                    .help("put its file in the same folder")
                })?;
                with_stack(|| self.file(path, &bytes, depth + 1))
            }
            _ => Err(Diagnostic::error(
                "use_cycle",
                format!("`{}` contains itself, or lies too deep", path.display()),
            )
            .label(place, "used here")
            .help("take this sub-circuit out")),
        }
    }
}
