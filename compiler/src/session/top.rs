//! Finding the chip that a name, or a whole file, stands for.

use std::path::Path;
use std::sync::Arc;

use relayc_runtime::{Chip, Name, Place};

use super::{Compiler, Definition, FileScope, ItemId, ModuleId, standard_names, with_stack};
use crate::syntax::ast::{ChipName, Ident, ItemKind};
use crate::value::{self, Failure, Outcome};
use crate::{Diagnostic, Fault, Reported, listed, syntax};

impl Compiler<'_> {
    /// The chip given as `top`, else `Main`, else the file's only chip.
    pub fn top_chip(&mut self, path: &Path, top: Option<&str>) -> Result<Arc<Chip>, Reported> {
        let opened = self.open_at(path, top, None);
        let module = self.reported(opened)?;
        self.top_module = Some(module);
        if let Some(chip) = self.whole_chip(module) {
            return Ok(chip);
        }
        let name = match top {
            Some(text) => {
                let file = self.sources.add("--top", text);
                syntax::parse_chip_name(text, file, &mut self.diagnostics)?
            }
            None => {
                let found = self.default_top(module, "choose one with `--top`");
                let name = self.reported(found)?;
                ChipName { name, arguments: Vec::new(), place: Place::NOWHERE }
            }
        };
        self.chip(module, &name)
    }

    /// Builds the chip that `name` means in `module`.
    pub fn chip(&mut self, module: ModuleId, name: &ChipName) -> Result<Arc<Chip>, Reported> {
        if self.chips.is_idle() {
            self.budget.renew();
        }
        let built = with_stack(|| {
            let definition = self.chip_definition(module, name)?;
            let mut scope = FileScope::new(self, module);
            let arguments =
                name.arguments.iter().map(|argument| value::evaluate(&mut scope, argument));
            let arguments = arguments.collect::<Outcome<_>>()?;
            self.build(definition, arguments, name, String::new)
        });
        let built = self.reported(built)?;
        if built.sound && self.is_sound(module) { Ok(built.chip.clone()) } else { Err(Reported) }
    }

    /// Checks that `name` is a chip, and has as many arguments as that has parameters.
    pub(crate) fn chip_definition(&self, module: ModuleId, name: &ChipName) -> Outcome<Definition> {
        let Ident { name: word, place } = name.name;
        let (definition, declared, parameters) = match self.definition(module, word) {
            Some(definition @ Definition::Finished(_)) => (definition, None, &[][..]),
            Some(definition @ Definition::Chip(id)) => {
                let ItemKind::Chip(chip) = self.item(*id) else {
                    unreachable!("it was defined by one")
                };
                (definition, Some(chip.name.place), &chip.parameters[..])
            }
            Some(Definition::Constant(_)) => {
                let error =
                    Diagnostic::error("not_a_chip", format!("`{word}` is a constant, not a chip"));
                return Err(error.label(place, "a chip belongs here").into());
            }
            None if !self.has_unparsed_items(module) => {
                return Err(self.unknown_chip(module, name.name).into());
            }
            None | Some(Definition::Broken) => return Err(Failure::Reported),
        };
        if parameters.len() == name.arguments.len() {
            return Ok(definition.clone());
        }
        let names: Vec<_> = parameters.iter().map(|parameter| parameter.name.as_str()).collect();
        let wanted = crate::plural(parameters.len() as u64, "argument");
        let mut error =
            Diagnostic::error("argument_count", format!("`{word}` takes {wanted} in `<...>`"));
        error = match (name.place, &names[..]) {
            (Place::NOWHERE, _) => error.help(format!(
                "give the values with `--top '{word}<{}>'`",
                vec!["8"; names.len()].join(", ")
            )),
            (place, []) => {
                error.label(place, "it is not generic").help(format!("write `{word}` alone"))
            }
            (place, _) => error
                .label(place, format!("this gives {}", name.arguments.len()))
                .help(format!("write `{word}<{}>`, with a value for each", names.join(", "))),
        };
        Err(declared
            .into_iter()
            .fold(error, |error, place| error.label(place, "declared here"))
            .into())
    }

    /// What `use "file" as name;` means.
    pub(super) fn top_of_used(&self, origin: ModuleId, name: Ident) -> Outcome<Definition> {
        if let Some(chip) = self.whole_chip(origin) {
            return Ok(Definition::Finished(chip));
        }
        match self.default_top(origin, "name the one that you need: `use \"file\"::{Name};`") {
            Ok(top) => Ok(self.definition(origin, top.name).cloned().unwrap_or(Definition::Broken)),
            Err(Failure::Fault(fault)) => {
                Err(fault.label(name.place, "this needs a top chip").into())
            }
            Err(reported) => Err(reported),
        }
    }

    fn default_top(&self, module: ModuleId, remedy: &str) -> Outcome<Ident> {
        let syntax = self.syntax(module);
        let chips = syntax.items.iter().filter_map(|item| match &item.kind {
            ItemKind::Chip(chip) => Some(chip.name),
            _ => None,
        });
        let (chips, main): (Vec<_>, _) = (chips.collect(), Name::from("Main"));
        let path = self.path(module).display();
        let error = match chips[..] {
            _ if self.definition(module, main).is_some() => {
                return Ok(Ident { name: main, place: Place::NOWHERE });
            }
            _ if self.has_unparsed_items(module) => return Err(Failure::Reported),
            [only] => return Ok(only),
            [] => Diagnostic::error("no_top", format!("`{path}` defines no chip"))
                .help("put the circuit inside `chip Main() { ... }`"),
            _ => Diagnostic::error(
                "no_top",
                format!("`{path}` has several chips, and none is `Main`"),
            )
            .note(format!("its chips are {}", listed(chips.iter().map(|chip| chip.name))))
            .help(remedy),
        };
        Err(error.into())
    }

    fn unknown_chip(&self, module: ModuleId, Ident { name, place }: Ident) -> Fault {
        let error = Diagnostic::error("unknown_chip", format!("there is no chip `{name}`"))
            .label(place, "not found");
        if let Some(file) =
            self.sources.get(place.file).filter(|_| standard_names().any(|(it, _)| name == it))
        {
            let line = format!("use std::{{{name}}};");
            let error =
                error.help(format!("the standard library has one: add `{line}` to the file"));
            let is_source = super::front_ends::is_source(Path::new(file.name.as_str()));
            return if is_source {
                error.fix(Place { start: 0, end: 0, ..place }, line + "\n")
            } else {
                error
            };
        }
        let is_chip =
            |name: &Name| !matches!(self.definition(module, *name), Some(Definition::Constant(_)));
        error.help("define it with `chip`, or bring it in with `use`").suggest(
            place,
            &name,
            self.names(module).filter(is_chip),
        )
    }

    pub(crate) fn item(&self, id: ItemId) -> &ItemKind {
        &self.syntax_of(id.module).items[id.index].kind
    }
}
