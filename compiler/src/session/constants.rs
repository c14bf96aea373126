//! Constants outside any chip, and the memory images that constants load.

use std::path::PathBuf;

use relayc_runtime::{Name, Pattern, Place};
use rustc_hash::FxHashMap;

use super::{Compiler, Definition, ItemId, ModuleId, with_stack};
use crate::elaborate::{clock_pattern, defined_by_itself};
use crate::image::Image;
use crate::path::{Path, Shape};
use crate::syntax::ast::{Clock, Ident, ItemKind, Text};
use crate::value::{self, Context, Failure, Integer, Outcome, Value};
use crate::{Diagnostic, Diagnostics, Reported};

#[derive(Default)]
pub(super) struct Constants {
    /// `None` while it is being worked out.
    values: FxHashMap<ItemId, Option<Result<Value, Reported>>>,
    images: FxHashMap<PathBuf, Result<Value, Reported>>,
}

impl Compiler<'_> {
    /// `None` if `module` has no constant of this name.
    pub fn constant(&mut self, module: ModuleId, name: Ident) -> Outcome<Option<Value>> {
        match self.definition(module, name.name) {
            Some(&Definition::Constant(id)) => match self.constants.values.get(&id) {
                Some(None) => Err(defined_by_itself(name).into()),
                _ => Ok(Some(self.file_constant(id)?)),
            },
            Some(Definition::Broken) => Err(Failure::Reported),
            _ => Ok(None),
        }
    }

    /// The memory image that `module` names, as a list.
    pub fn load(&mut self, module: ModuleId, file: &Text) -> Outcome<Value> {
        let path = self.beside(module, &file.value);
        if let Some(known) = self.constants.images.get(&path) {
            return Ok(known.clone()?);
        }
        let loaded = Image::read(self, &path, file.place)
            .and_then(|image| Ok(Value::of_image(image, file.place)?));
        let loaded = self.reported(loaded);
        self.constants.images.insert(path, loaded.clone());
        Ok(loaded?)
    }

    /// The pattern of a clock that stands outside any chip, as above a board.
    pub fn clock_pattern(&mut self, module: ModuleId, clock: &Clock) -> Result<Pattern, Reported> {
        let pattern = clock_pattern(&mut FileScope::new(self, module), clock);
        self.reported(pattern)
    }

    pub(super) fn file_constant(&mut self, id: ItemId) -> Result<Value, Reported> {
        if let Some(Some(known)) = self.constants.values.get(&id) {
            return known.clone();
        }
        let syntax = self.syntax(id.module);
        let ItemKind::Const(constant) = &syntax.items[id.index].kind else {
            unreachable!("it was defined by one")
        };
        self.constants.values.insert(id, None);
        let value = self.budget.wait(constant.name.place).map_err(Failure::from).and_then(|()| {
            let value = with_stack(|| {
                value::evaluate(&mut FileScope::new(self, id.module), &constant.value)
            });
            self.budget.stop_waiting();
            value
        });
        let value = self.reported(value);
        self.constants.values.insert(id, Some(value.clone()));
        value
    }
}

/// Where only a file's constants can be named.
pub(crate) struct FileScope<'c, 'f> {
    compiler: &'c mut Compiler<'f>,
    module: ModuleId,
}

impl<'c, 'f> FileScope<'c, 'f> {
    pub fn new(compiler: &'c mut Compiler<'f>, module: ModuleId) -> Self {
        Self { compiler, module }
    }
}

impl Context for FileScope<'_, '_> {
    fn constant(&mut self, name: Ident) -> Outcome<Option<Value>> {
        self.compiler.constant(self.module, name)
    }

    fn read(&mut self, path: &Path) -> Outcome<Value> {
        Err(unknown_name(self.compiler, self.module, path.root, [], "define it with `const`"))
    }

    fn shape(&mut self, path: &Path) -> Outcome<Shape> {
        self.read(path).map(|_| Shape::new())
    }

    fn load(&mut self, file: &Text) -> Outcome<Value> {
        self.compiler.load(self.module, file)
    }

    fn random(&mut self, _: u32, place: Place) -> Outcome<Integer> {
        Err(Diagnostic::error("misplaced_random", "`random` works only in tests")
            .label(place, "a circuit must be the same every time")
            .into())
    }

    fn spend(&mut self, steps: u64, place: Place) -> Outcome<()> {
        self.compiler.spend(steps, place)
    }
}

/// For a name that is neither one of the file's constants nor among `nearer`, those of the chip.
pub(crate) fn unknown_name(
    compiler: &Compiler,
    module: ModuleId,
    Ident { name, place }: Ident,
    nearer: impl IntoIterator<Item = Name>,
    remedy: &str,
) -> Failure {
    if compiler.definition(module, name).is_some() {
        return Diagnostic::error(
            "misplaced_chip",
            format!("`{name}` is a chip, not a wire or a constant"),
        )
        .label(place, "it has no value")
        .help(format!("make an instance with `let part = {name}(...);` and name its ports"))
        .into();
    }
    if compiler.has_unparsed_items(module) {
        return Failure::Reported;
    }
    let is_ground = ["ground", "gnd"].iter().any(|ground| name.eq_ignore_ascii_case(ground));
    let remedy =
        if is_ground { "there is no ground: leave the way back to the supply out" } else { remedy };
    let error = Diagnostic::error("unknown_name", format!("`{name}` is not declared"))
        .label(place, "not found")
        .help(remedy);
    // Searching among many names for each of many errors would take long, and these are not shown.
    if compiler.diagnostics.error_count() >= Diagnostics::KEPT {
        return error.into();
    }
    let is_constant =
        |name: &Name| matches!(compiler.definition(module, *name), Some(Definition::Constant(_)));
    error
        .suggest(place, &name, nearer.into_iter().chain(compiler.names(module).filter(is_constant)))
        .into()
}
