//! Filling the index, file by file: first what a file uses and declares, and then its bodies.

use itertools::Itertools;
use relayc_compiler::{Compiler, Definition, ModuleId, has_ending};
use relayc_runtime::{Chip, Name, Place, Role as ChipRole, SignalKind};
use relayc_syntax::ast::{
    self, Declaration, Expr, ExprKind, Ident, Imports, ItemKind, Mark, Origin, StatementKind,
};
use relayc_syntax::vocabulary::{ATTRIBUTES, RELAY_ARGUMENTS};
use relayc_syntax::with_stack;
use rustc_hash::FxHashMap;

use super::index::{Body, Index, Kind, Role, Symbol, SymbolId};
use super::walk::Walk;
use super::words;

pub fn index(compiler: &mut Compiler) -> Index {
    let modules = compiler.modules.ids();
    let (index, files, wholes, boards) = Default::default();
    let mut resolver = Resolver { compiler, index, files, wholes, boards };
    modules.for_each(|module| _ = resolver.module(module));
    for (place, chip) in std::mem::take(&mut resolver.boards) {
        resolver.walk(place, Some(chip)).drawing();
    }
    let mut index = resolver.index;
    index.mentions.sort_by_key(|mention| (mention.place, mention.role));
    index.mentions.dedup_by_key(|mention| (mention.place, mention.symbol, mention.role));
    index.terms.sort_unstable();
    index.bodies.sort_by_key(|body| body.place);
    index
}

struct Resolver<'c, 'f> {
    compiler: &'c mut Compiler<'f>,
    index: Index,
    /// The modules that have been started on, each with the number of its file if it has one.
    files: FxHashMap<ModuleId, Option<u32>>,
    /// The chip of each board or imported circuit.
    wholes: FxHashMap<ModuleId, SymbolId>,
    /// These wait for the end, as the `use` lines of a board are a module apart.
    boards: Vec<(Place, SymbolId)>,
}

impl Resolver<'_, '_> {
    /// Indexes `module` unless that has been done, and gives the number of its file.
    fn module(&mut self, module: ModuleId) -> Option<u32> {
        if let Some(&file) = self.files.get(&module) {
            return file;
        }
        let found = &self.compiler.modules[module];
        let (syntax, whole) = (found.syntax.clone(), found.whole.clone());
        let place =
            whole.as_ref().map(|chip| chip.place).or(syntax.items.first().map(|it| it.place));
        let file = place.filter(|&place| place != Place::NOWHERE).map(|place| place.file);
        self.files.insert(module, file);
        with_stack(|| match whole {
            Some(chip) => self.whole_chip(module, &chip),
            None => self.source(module, &syntax),
        });
        file
    }

    fn source(&mut self, module: ModuleId, syntax: &ast::File) {
        let (mut chips, mut cables) = (Vec::new(), Vec::new());
        for item in &syntax.items {
            match &item.kind {
                ItemKind::Use(line) => self.import(module, line, item.place),
                ItemKind::Const(constant) => {
                    let signature = self.squeezed(item.place);
                    self.global(constant.name, Kind::Constant, item.place, signature);
                }
                ItemKind::Cable(cable) => {
                    let mut fields = cable.fields.iter().map(|it| self.shaped_name(it));
                    let signature =
                        format!("cable {} {{ {} }}", cable.name.name, fields.join(", "));
                    cables
                        .push((self.global(cable.name, Kind::Cable, item.place, signature), cable));
                }
                ItemKind::Chip(chip) => {
                    let signature = self.chip_signature(chip);
                    chips.push((self.global(chip.name, Kind::Chip, item.place, signature), chip));
                }
                ItemKind::Assert(_) | ItemKind::Test(_) | ItemKind::Error => {}
            }
        }
        for (id, cable) in cables {
            for field in &cable.fields {
                let signature = self.shaped_name(field);
                let symbol = Symbol::new(field.name, Kind::Field, field.name.place, signature);
                self.cabled_member(id, symbol, field.cable);
            }
        }
        chips.iter().for_each(|(id, chip)| self.members(*id, chip));
        self.follow_aliases(&chips);
        let attributes = ATTRIBUTES.map(|it| (it.name, it.meaning));
        syntax.attributes.iter().for_each(|it| self.index.term(it.name, &attributes));
        let mut chips = chips.into_iter().map(|(id, _)| id);
        for item in &syntax.items {
            let chip = match &item.kind {
                ItemKind::Chip(_) => chips.next(),
                ItemKind::Test(test) => self.index.global(item.place.file, test.chip.name.name),
                _ => None,
            };
            self.walk(item.place, chip).item(item);
        }
    }

    fn import(&mut self, module: ModuleId, line: &ast::Use, extent: Place) {
        let (Origin::Std(place) | Origin::File(ast::Text { place, .. })) = line.origin;
        let imports = match &line.imports {
            Imports::Names(imports) => imports.iter().map(|it| (Some(it.name), it.alias)).collect(),
            Imports::Whole(alias) => vec![(None, Some(*alias))],
        };
        // Even with no name yet, completion wants to know the file.
        let unnamed = imports.is_empty().then_some((None, None));
        for (name, alias) in imports.into_iter().chain(unnamed) {
            let Ok(origin) = self.compiler.origin(module, &line.origin, name) else { continue };
            let Some(file) = self.module(origin) else { continue };
            self.index.uses.push((place, file));
            let whole = self.wholes.get(&origin).copied();
            let wanted = name.map(|it| it.name).or_else(|| self.top_name(module, alias?.name));
            let Some(symbol) = whole.or_else(|| self.index.global(file, wanted?)) else { continue };
            // A board has no name of its own in the text, so the first name given is an alias.
            let named = name.filter(|_| whole.is_none());
            named.inspect(|name| _ = self.index.mention(name.place, symbol, Role::Qualified));
            if let Some(alias) = alias.or(name.filter(|_| whole.is_some())) {
                let alias = self.global(alias, self.index[symbol].kind, extent, String::new());
                self.index[alias].target = Some(symbol);
            } else if let Some(name) = named {
                let globals = self.index.globals.entry(extent.file).or_default();
                globals.entry(name.name).or_insert(symbol);
            }
        }
    }

    /// The true name of the chip that `use "file" as alias` brought in.
    fn top_name(&self, module: ModuleId, alias: Name) -> Option<Name> {
        let &Definition::Chip(id) = self.compiler.modules[module].definition(alias)? else {
            return None;
        };
        let ItemKind::Chip(chip) = self.compiler.modules.item(id) else { return None };
        Some(chip.name.name)
    }

    /// A board or another tool's circuit. Its text has no tree, so its words are matched by name.
    fn whole_chip(&mut self, module: ModuleId, chip: &Chip) {
        let Some(source) = self.compiler.session.sources.get(chip.place.file) else { return };
        let start = Place { start: 0, end: 0, ..chip.place };
        let extent = Place { end: source.text.len() as u32, ..start };
        let is_board = has_ending(source.name.as_str().as_ref(), "board");
        let signature = |name: Name, kind, shape: &[u32]| {
            format!("{} {name}{}", keyword(kind), shape.iter().map(|it| format!("[{it}]")).join(""))
        };
        let mut ports = chip.ports().map(|(name, port)| signature(name, port.kind, &port.shape));
        let name = Ident { name: Name::from(&chip.name), place: start };
        let id =
            self.index.add(Symbol::new(name, Kind::Chip, extent, header(&chip.name, &mut ports)));
        self.wholes.insert(module, id);
        for (name, member, signal) in chip.signals().filter(|(.., it)| it.kind.is_port()) {
            let place = if member.place.file == start.file { member.place } else { start };
            let signature = signature(name, signal.kind, &signal.shape);
            let port =
                Symbol::new(Ident { name, place }, Kind::Signal(signal.kind), place, signature);
            let port = self.index.add(Symbol { owner: Some(id), ..port });
            self.index.members.entry(id).or_default().insert(name, port);
        }
        if is_board {
            self.boards.push((extent, id));
        }
    }

    fn members(&mut self, id: SymbolId, chip: &ast::Chip) {
        chip.ports.iter().for_each(|port| self.wire(id, port, port.name.place));
        chip.body.each_statement(&mut |statement| {
            let extent = statement.place;
            let (name, kind) = match &statement.kind {
                StatementKind::Declare(wires) => {
                    return wires.iter().for_each(|wire| self.wire(id, wire, extent));
                }
                StatementKind::Clock(clock) => (clock.name, SignalKind::Clock),
                StatementKind::Alias(alias) => (alias.name, SignalKind::Alias),
                StatementKind::Instance(instance) => return self.instance(id, instance, extent),
                _ => return,
            };
            self.member(id, Symbol::new(name, Kind::Signal(kind), extent, self.squeezed(extent)));
        });
    }

    /// Gives each alias of a cable that cable, so that its fields are found through it.
    fn follow_aliases(&mut self, chips: &[(SymbolId, &ast::Chip)]) {
        let mut waiting = Vec::new();
        for &(id, chip) in chips {
            chip.body.each_statement(&mut |statement| {
                if let StatementKind::Alias(alias) = &statement.kind {
                    waiting.extend(
                        self.index.member(id, alias.name.name).map(|it| (it, id, &alias.value)),
                    );
                }
            });
        }
        // One may name another that stands further down.
        let mut before = usize::MAX;
        while waiting.len() < std::mem::replace(&mut before, waiting.len()) {
            waiting.retain(|&(alias, chip, value)| {
                let cable = self.named(chip, value).map(|it| self.index.chip_of(it));
                let cable = cable.filter(|&it| self.index[it].kind == Kind::Cable);
                self.index[alias].target = self.index[alias].target.or(cable);
                cable.is_none()
            });
        }
    }

    /// The member or field that wires of `chip` are a part of.
    fn named(&self, chip: SymbolId, wires: &Expr) -> Option<SymbolId> {
        match &wires.without_parentheses().kind {
            &ExprKind::Name(name) => self.index.member(chip, name),
            ExprKind::Field(field) => self.index.member(self.named(chip, &field.0)?, field.1.name),
            ExprKind::Choice(three) => three[1..].iter().find_map(|it| self.named(chip, it)),
            _ => self.named(chip, wires.without_parentheses().base()?),
        }
    }

    fn wire(&mut self, chip: SymbolId, wire: &Declaration, extent: Place) {
        let arguments = wire.arguments.iter().filter_map(|argument| argument.name);
        arguments.for_each(|name| self.index.term(name, &RELAY_ARGUMENTS));
        let signature = self.wire_signature(wire);
        let symbol = Symbol::new(wire.name, Kind::Signal(wire.kind), extent, signature);
        self.cabled_member(chip, symbol, wire.cable);
    }

    fn cabled_member(&mut self, owner: SymbolId, symbol: Symbol, cable: Option<Ident>) {
        let target = cable.and_then(|Ident { name, place }| {
            let cable = self.index.global(place.file, name)?;
            Some(self.index.mention(place, cable, Role::Plain))
        });
        let target = target.filter(|&it| self.index[it].kind == Kind::Cable);
        self.member(owner, Symbol { target, ..symbol });
    }

    fn instance(&mut self, owner: SymbolId, instance: &ast::Instance, extent: Place) {
        let chip = self.index.global(extent.file, instance.chip.name.name);
        if let Some(name) = instance.name {
            let signature = format!("let {} = {}", name.name, self.squeezed(instance.chip.place));
            let id = self.member(owner, Symbol::new(name, Kind::Instance, extent, signature));
            self.index[id].target = self.index[id].target.or(chip);
        } else if let Some(chip) = chip {
            // Paths call it by its chip's name.
            let members = self.index.members.entry(owner).or_default();
            members.entry(instance.chip.name.name).or_insert(chip);
        }
    }

    /// Both branches of an `if` may declare one name, and it is then one symbol.
    fn member(&mut self, owner: SymbolId, symbol: Symbol) -> SymbolId {
        let (index, name, place) = (&mut self.index, symbol.name, symbol.place);
        let first = index.member(owner, name).filter(|&it| index[it].kind != Kind::Chip);
        let id = first.unwrap_or_else(|| index.add(Symbol { owner: Some(owner), ..symbol }));
        index.members.entry(owner).or_default().insert(name, id);
        index.mention(place, id, Role::Plain)
    }

    fn global(&mut self, name: Ident, kind: Kind, extent: Place, signature: String) -> SymbolId {
        let id = self.index.declare(Symbol::new(name, kind, extent, signature));
        self.index.globals.entry(extent.file).or_default().entry(name.name).or_insert(id);
        id
    }

    fn walk(&mut self, place: Place, chip: Option<SymbolId>) -> Walk<'_> {
        let (is_test, locals, symbols) = Default::default();
        let body = Body { place, chip, is_test, locals, symbols };
        Walk { index: &mut self.index, sources: &self.compiler.session.sources, body }
    }

    fn squeezed(&self, place: Place) -> String {
        words::squeezed(&self.compiler.session.sources, place)
    }

    fn chip_signature(&self, chip: &ast::Chip) -> String {
        let mut name = chip.name.name.to_string();
        if !chip.parameters.is_empty() {
            name += &format!("<{}>", chip.parameters.iter().map(|it| it.name).join(", "));
        }
        let header = header(&name, &mut chip.ports.iter().map(|port| self.wire_signature(port)));
        match &chip.role {
            ChipRole::Plain => header,
            ChipRole::Card => format!("#[card] {header}"),
            ChipRole::External(part) => format!("#[external({part:?})] {header}"),
        }
    }

    fn wire_signature(&self, wire: &Declaration) -> String {
        let mut arguments = wire.arguments.iter().map(|ast::Argument { name, value }| {
            self.squeezed(name.map_or(value.place, |name| name.place.to(value.place)))
        });
        let mark = wire.mark.map_or("", |mark| match mark {
            Mark::Switch => "#[switch] ",
            Mark::Button => "#[button] ",
            Mark::MakeBeforeBreak => "#[make_before_break] ",
        });
        let plain = format!("{mark}{} {}", keyword(wire.kind), self.shaped_name(wire));
        if wire.arguments.is_empty() { plain } else { format!("{plain}({})", arguments.join(", ")) }
    }

    fn shaped_name(&self, wire: &Declaration) -> String {
        let mut shape = wire.shape.iter().map(|it| format!("[{}]", self.squeezed(it.place)));
        let cable = wire.cable.map_or(String::new(), |cable| format!(": {}", cable.name));
        format!("{}{}{cable}", wire.name.name, shape.join(""))
    }
}

fn header(name: &str, ports: &mut impl Iterator<Item = String>) -> String {
    format!("chip {name}({})", ports.join(", "))
}

fn keyword(kind: SignalKind) -> String {
    format!("{kind:?}").to_lowercase()
}
