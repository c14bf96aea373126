//! Opening a file of any kind, and those that it uses.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use relayc_runtime::{Place, memory};
use relayc_syntax::ast::{self, ChipName, Ident, Imports, ItemKind, Origin, Use};
use relayc_syntax::with_stack;
use rustc_hash::FxHashMap;

use super::Compiler;
use crate::board::{self, Draft, Drawing};
use crate::format::TRANSLATED;
use crate::modules::{Definition, ItemId};
use crate::value::check_assertion;
use crate::{
    Diagnostic, Fault, Imported, Input, Limits, ModuleId, Outcome, Reported, decode_text, error,
    has_ending, is_source, listed, out_of_memory, standard, syntax, warnings,
};

#[derive(Default)]
pub(super) struct Progress {
    /// By identity and, for a foreign file, the top that was asked for.
    opened: FxHashMap<(PathBuf, Option<String>), Result<ModuleId, Reported>>,
    /// The files that are being opened, each used by the one before: identity, and path as given.
    opening: Vec<(PathBuf, PathBuf)>,
}

impl Compiler<'_> {
    pub fn open(&mut self, path: &Path) -> Result<ModuleId, Reported> {
        let opened = self.open_at(path, None, None);
        self.session.reported(opened)
    }

    /// Compiles the text of a board whose `use` lines are relative to `path`. A part with an error
    /// is reported and left out, and the rest still runs: only a limit makes this fail.
    pub fn drawing(&mut self, path: &Path, text: Arc<str>) -> Result<Drawing, Reported> {
        let drawing =
            Draft::of_text(&mut self.session, path, text).and_then(|it| self.assemble(path, it));
        self.session.reported(drawing)
    }

    /// Takes in a tree that did not come from a `.relay` file, such as the `use` lines of a board.
    pub fn add_module(&mut self, path: &Path, syntax: ast::File) -> ModuleId {
        let syntax = Arc::new(syntax);
        let module = self.modules.add(path, syntax.clone());
        warnings::take_allows(&mut self.session.diagnostics, &syntax);
        for (index, item) in syntax.items.iter().enumerate() {
            let id = ItemId { module, index };
            match &item.kind {
                ItemKind::Const(constant) => {
                    self.define(module, constant.name, Ok(Definition::Constant(id)))
                }
                ItemKind::Cable(it) => self.define(module, it.name, Ok(Definition::Cable(id))),
                ItemKind::Chip(chip) => self.define(module, chip.name, Ok(Definition::Chip(id))),
                ItemKind::Use(line) => self.import(module, line),
                ItemKind::Assert(_) | ItemKind::Test(_) | ItemKind::Error => {}
            }
        }
        for item in &syntax.items {
            if let ItemKind::Assert(assert) = &item.kind {
                let checked = check_assertion(&mut self.scope(module), assert);
                self.modules[module].sound &= self.session.reported(checked).is_ok();
            }
        }
        module
    }

    /// The module in which to look for `name`.
    pub fn origin(
        &mut self,
        module: ModuleId,
        origin: &Origin,
        name: Option<Ident>,
    ) -> Outcome<ModuleId> {
        let (path, place) = match origin {
            Origin::Std(place) => (standard::file_defining(name, *place)?, *place),
            Origin::File(file) => (self.modules[module].beside(&file.value), file.place),
        };
        let origin = self.open_at(&path, name.map(|it| it.name.as_str()), Some(place))?;
        self.modules[module].sound &= self.modules[origin].sound;
        Ok(origin)
    }

    /// `top` picks the chip of a foreign file, and `place` is where another file names this one.
    pub(super) fn open_at(
        &mut self,
        path: &Path,
        top: Option<&str>,
        place: Option<Place>,
    ) -> Outcome<ModuleId> {
        let pointed = |fault: Fault, message: &str| match place {
            Some(place) => fault.label(place, message),
            None => fault,
        };
        let top = top.filter(|_| !is_source(path));
        let key = (self.session.files.identity(path), top.map(str::to_owned));
        if let Some(&opened) = self.progress.opened.get(&key) {
            return Ok(opened?);
        }
        if let Some(start) =
            self.progress.opening.iter().position(|(identity, _)| *identity == key.0)
        {
            let cycle =
                self.progress.opening[start..].iter().map(|(_, path)| path.as_path()).chain([path]);
            let error = error!("use_cycle", "these files use each other")
                .note(cycle.map(Path::display).join(" → "))
                .help("move what they share into a file that uses neither");
            return Err(pointed(error, "this closes the cycle").into());
        }
        if self.progress.opening.len() >= Limits::CHIP_DEPTH {
            let message = format!("files may use files at most {} deep", Limits::CHIP_DEPTH);
            return Err(pointed(Diagnostic::error("depth_limit", message), "this is deeper").into());
        }
        self.check_ending(path).map_err(|fault| pointed(fault, "used here"))?;
        let bytes = standard::read(path)
            .map_or_else(|| self.session.files.read(path), Ok)
            .map_err(|cause| {
                let error = error!("unreadable_file", "cannot read `{}`: {cause}", path.display());
                let error = pointed(error, "used here");
                if place.is_some() {
                    error.help("the path is relative to this file's folder")
                } else {
                    error
                }
            })?;
        // Tokens and a syntax tree take far more than the lists of a netlist.
        let growth = if is_source(path) || board::is_board(path) { 24 } else { 8 };
        // The parser's stack is taken whole, however short the file.
        let stack = u64::from(self.session.limits.memory.is_some()) << 25;
        memory::room_for(1, stack + bytes.len() as u64 * growth).map_err(|shortage| {
            let error =
                out_of_memory(shortage).note(format!("that is to read `{}`", path.display()));
            pointed(error, "used here")
        })?;
        self.progress.opening.push((key.0.clone(), path.to_owned()));
        let errors = self.session.diagnostics.error_count();
        let opened = with_stack(|| self.read(path, bytes, top));
        let opened = self.session.reported(opened);
        self.progress.opening.pop();
        if let Ok(module) = opened {
            self.modules[module].sound &= self.session.diagnostics.error_count() == errors;
        }
        self.progress.opened.insert(key, opened);
        Ok(opened?)
    }

    /// Fails unless the ending is that of a format that it reads.
    pub fn check_ending(&self, path: &Path) -> Result<(), Fault> {
        let foreign = self.formats.iter().flat_map(|format| format.endings());
        let endings = ["relay"].iter().chain(&board::ENDINGS).chain(foreign).unique();
        if endings.clone().any(|ending| has_ending(path, ending)) {
            return Ok(());
        }
        let endings = listed(endings.map(|ending| format!(".{ending}")));
        Err(error!("unknown_ending", "`{}` does not end as a circuit does", path.display())
            .help(format!("the ending says how to read a file: {endings}")))
    }

    fn read(&mut self, path: &Path, bytes: Vec<u8>, top: Option<&str>) -> Outcome<ModuleId> {
        if is_source(path) {
            let text = decode_text(&bytes);
            drop(bytes);
            return Ok(self.add_source(path, &path.to_string_lossy(), text));
        }
        let (module, chip) = match self.import_file(Input { path, bytes: &bytes, top })? {
            Imported::Chip(chip, timing) => {
                self.timings.extend(timing.map(|timing| (chip.clone(), timing)));
                (self.add_module(path, ast::File::default()), chip)
            }
            Imported::Source { text, top, input_defaults } => {
                let module =
                    self.add_source(path, &format!("{}{TRANSLATED}", path.display()), text.into());
                self.modules[module].input_defaults = input_defaults;
                let name = Ident { name: top.as_str().into(), place: Place::NOWHERE };
                let name = ChipName { name, arguments: Vec::new(), place: name.place };
                (module, self.chip(module, &name)?)
            }
        };
        self.modules[module].whole = Some(chip);
        Ok(module)
    }

    fn add_source(&mut self, path: &Path, name: &str, text: Arc<str>) -> ModuleId {
        let file = self.session.sources.add(name, text.clone());
        let mut syntax = syntax::parse_file(&text, file, &mut self.session.diagnostics);
        self.replacements.apply(&self.session.files.identity(path), &mut syntax);
        self.add_module(path, syntax)
    }

    /// Here a board with any error is refused.
    fn import_file(&mut self, file: Input) -> Outcome<Imported> {
        let fitting = self
            .formats
            .iter()
            .filter(|format| format.endings().iter().any(|it| has_ending(file.path, it)));
        // The last that has this ending says what is wrong with a file that none accepts.
        if let Some(format) = fitting.find_or_last(|format| format.accepts(file)) {
            return format.read(&mut self.session, file);
        }
        let errors = self.session.diagnostics.error_count();
        let draft = Draft::decode(&mut self.session, file.path, file.bytes, self.cell_size)?;
        let drawing = self.assemble(file.path, draft)?;
        let placed = drawing.children.iter().flatten().count() + drawing.bars.len();
        let is_sound =
            self.session.diagnostics.error_count() == errors && placed == drawing.children.len();
        let chip = self.last_drawing.insert(drawing).chip.clone();
        if is_sound { Ok(Imported::Chip(chip, None)) } else { Err(Reported.into()) }
    }

    fn assemble(&mut self, path: &Path, Draft { board, uses }: Draft) -> Outcome<Drawing> {
        let module = self.add_module(path, uses);
        let (scope, chips) = self.stages(module);
        Drawing::assemble(scope, chips, board)
    }

    fn import(&mut self, module: ModuleId, line: &Use) {
        match &line.imports {
            Imports::Names(imports) => {
                for import in imports {
                    let found = self.origin(module, &line.origin, Some(import.name));
                    let found = found.and_then(|origin| self.modules[origin].exported(import.name));
                    self.define(module, import.alias.unwrap_or(import.name), found);
                }
            }
            Imports::Whole(name) => {
                let found = self.origin(module, &line.origin, None);
                let found = found.and_then(|origin| self.modules[origin].top_of_used(*name));
                self.define(module, *name, found);
            }
        }
    }

    fn define(&mut self, module: ModuleId, name: Ident, definition: Outcome<Definition>) {
        self.modules[module].define(&mut self.session, name, definition);
    }
}
