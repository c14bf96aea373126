//! The files that have been opened, and the names that each defines or uses.

mod cables;
mod chips;
mod scope;

use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use relayc_runtime::{Cable, Chip, Name, Place};
use relayc_syntax::ast::{self, Ident, ItemKind};
use rustc_hash::FxHashMap;

use crate::value::Value;
use crate::{Failure, Fault, Outcome, Reported, Session, error, listed};

pub use scope::FileScope;

/// The name of each source that is the text of such an option.
pub(crate) const CONST_OPTION: &str = "--const";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModuleId(usize);

/// A chip, cable or constant, by its position in its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ItemId {
    pub module: ModuleId,
    pub index: usize,
}

#[derive(Clone, Debug)]
pub enum Definition {
    Constant(ItemId),
    Cable(ItemId),
    Chip(ItemId),
    /// A board or an imported circuit.
    Finished(Arc<Chip>),
    /// Its `use` failed.
    Broken,
}

impl Definition {
    fn noun(&self) -> &'static str {
        match self {
            Self::Constant(_) => "constant",
            Self::Cable(_) => "cable",
            Self::Chip(_) | Self::Finished(_) | Self::Broken => "chip",
        }
    }
}

#[derive(Default)]
pub struct Modules {
    modules: Vec<Module>,
    /// `None` while it is being worked out.
    constants: FxHashMap<ItemId, Option<Result<Value, Reported>>>,
    cables: FxHashMap<ItemId, Option<Result<Arc<Cable>, Reported>>>,
    images: FxHashMap<PathBuf, Result<Value, Reported>>,
}

#[derive(Default)]
pub struct Module {
    pub path: PathBuf,
    /// Empty for a board or an imported circuit.
    pub syntax: Arc<ast::File>,
    /// All that a board or an imported circuit holds.
    pub whole: Option<Arc<Chip>>,
    /// `NAME=VALUE` for each input of an imported circuit that does not start at 0.
    pub input_defaults: Vec<String>,
    /// Neither it nor what it uses had an error on opening.
    pub(crate) sound: bool,
    names: FxHashMap<Name, (Definition, Place)>,
}

impl Modules {
    pub fn ids(&self) -> impl Iterator<Item = ModuleId> + use<> {
        (0..self.modules.len()).map(ModuleId)
    }

    pub fn item(&self, id: ItemId) -> &ItemKind {
        &self[id.module].syntax.items[id.index].kind
    }

    /// None of its names is defined yet.
    pub(crate) fn add(&mut self, path: &Path, syntax: Arc<ast::File>) -> ModuleId {
        self.modules.push(Module {
            path: path.to_owned(),
            syntax,
            sound: true,
            ..Module::default()
        });
        ModuleId(self.modules.len() - 1)
    }
}

impl std::ops::Index<ModuleId> for Modules {
    type Output = Module;

    fn index(&self, id: ModuleId) -> &Module {
        &self.modules[id.0]
    }
}

impl std::ops::IndexMut<ModuleId> for Modules {
    fn index_mut(&mut self, id: ModuleId) -> &mut Module {
        &mut self.modules[id.0]
    }
}

impl Module {
    /// The chips, cables and constants that it defines or uses, in no order.
    fn names(&self) -> impl Iterator<Item = Name> {
        self.names.keys().copied()
    }

    pub fn definition(&self, name: Name) -> Option<&Definition> {
        self.names.get(&name).map(|(definition, _)| definition)
    }

    pub(crate) fn constants(&self) -> impl Iterator<Item = Name> {
        self.names_of("constant")
    }

    fn names_of(&self, noun: &str) -> impl Iterator<Item = Name> {
        self.names.iter().filter(move |(_, (it, _))| it.noun() == noun).map(|(&name, _)| name)
    }

    /// Whether a name that is missing may be among the items that did not parse.
    pub(crate) fn has_unparsed_items(&self) -> bool {
        !self.sound && self.syntax.items.iter().any(|item| matches!(item.kind, ItemKind::Error))
    }

    /// The path of a file that it names.
    pub(crate) fn beside(&self, file: &str) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(file)
    }

    /// What another file gets when it uses `name`.
    pub(crate) fn exported(&self, name: Ident) -> Outcome<Definition> {
        let found = self.whole.clone().map(Definition::Finished);
        match found.or_else(|| self.definition(name.name).cloned()) {
            Some(definition) => Ok(definition),
            None if self.has_unparsed_items() => Err(Failure::Reported),
            None => Err(error!(
                "unknown_import",
                "`{}` defines no `{}`",
                self.path.display(),
                name.name
            )
            .label(name.place, "not found there")
            .help(format!("it has {}", listed(self.names().sorted_unstable())))
            .suggest(name.place, &name.name, self.names())
            .into()),
        }
    }

    pub(crate) fn define(
        &mut self,
        session: &mut Session,
        name: Ident,
        definition: Outcome<Definition>,
    ) {
        let definition = session.reported(definition);
        self.sound &= definition.is_ok();
        match self.names.entry(name.name) {
            Entry::Vacant(entry) => {
                entry.insert((definition.unwrap_or(Definition::Broken), name.place));
            }
            Entry::Occupied(first) => {
                self.sound = false;
                session.diagnostics.report(declared_twice(name, first.get().1));
            }
        }
    }
}

pub(crate) fn declared_twice(name: Ident, first: Place) -> Fault {
    let error = error!("declared_twice", "`{}` is declared twice", name.name);
    error
        .label(name.place.max(first), "declared again here")
        .label(name.place.min(first), "first declared here")
        .help("rename one of them: a name must lead to one thing")
}

pub(crate) fn defined_by_itself(name: Ident) -> Fault {
    error!("circular_definition", "`{}` is defined by itself", name.name)
        .label(name.place, "it is needed here, to work out what it is")
}
