//! One compilation, from a path to a netlist. It hands each stage just the state that it needs.

mod opening;
mod replacing;

use std::path::Path;
use std::sync::Arc;

use relayc_runtime::stored::Stored;
use relayc_runtime::{Chip, Netlist, Place, memory};
use relayc_syntax::ast::{ChipName, ItemKind, Test};
use rustc_hash::FxHashSet;

use crate::board::Drawing;
use crate::elaborate::Chips;
use crate::lint::{bypassed, ground, presets, unpowered};
use crate::modules::{FileScope, ItemId, Modules};
use crate::stored::BuiltNetlist;
use crate::{
    Claim, Fault, Files, Format, ModuleId, Reported, Session, Spec, TestPlan, Timing,
    out_of_memory, syntax,
};

/// Each file is read once, and each chip is built once for each list of arguments.
pub struct Compiler<'f> {
    pub session: Session<'f>,
    pub modules: Modules,
    /// The side of a cell in a board that is a picture, in pixels. At least 1.
    pub cell_size: u32,
    /// The file of the last top chip, whose constants the command line may name.
    pub top_module: Option<ModuleId>,
    chips: Chips,
    formats: Vec<Box<dyn Format + 'f>>,
    progress: opening::Progress,
    replacements: replacing::Replacements,
    last_drawing: Option<Drawing>,
    timings: Vec<(Arc<Chip>, Timing)>,
}

impl<'f> Compiler<'f> {
    /// One that reads source, boards and built netlists.
    pub fn new(files: &'f dyn Files) -> Self {
        Self {
            session: Session::new(files),
            modules: Modules::default(),
            cell_size: 1,
            top_module: None,
            chips: Chips::default(),
            formats: vec![Box::new(BuiltNetlist)],
            progress: opening::Progress::default(),
            replacements: replacing::Replacements::default(),
            last_drawing: None,
            timings: Vec::new(),
        }
    }

    #[must_use]
    pub fn with_format(mut self, format: impl Format + 'f) -> Self {
        self.formats.push(Box::new(format));
        self
    }

    /// The netlist of any kind of file. `top` is a chip with its arguments, such as `Adder<8>`.
    pub fn compile(&mut self, path: &Path, top: Option<&str>) -> Result<Netlist, Reported> {
        let chip = self.top_chip(path, top)?;
        self.netlist(chip)
    }

    /// The chip given as `top`, else `Main`, else the file's only chip.
    pub fn top_chip(&mut self, path: &Path, top: Option<&str>) -> Result<Arc<Chip>, Reported> {
        let opened = self.open_at(path, top, None);
        let module = *self.top_module.insert(self.session.reported(opened)?);
        let name = match (&self.modules[module].whole, top) {
            (Some(chip), _) => return Ok(chip.clone()),
            (None, Some(text)) => {
                let file = self.session.sources.add("--top", text);
                syntax::parse_chip_name(text, file, &mut self.session.diagnostics)?
            }
            (None, None) => {
                let found = self.modules[module].default_top("choose one with `--top`");
                let name = self.session.reported(found)?;
                ChipName { name, arguments: Vec::new(), place: Place::NOWHERE }
            }
        };
        self.chip(module, &name)
    }

    /// Builds the chip that `name` means in `module`.
    pub fn chip(&mut self, module: ModuleId, name: &ChipName) -> Result<Arc<Chip>, Reported> {
        let (mut scope, chips) = self.stages(module);
        chips.named(&mut scope, name)
    }

    /// Flattens `chip`, and reports what only the whole circuit shows.
    pub fn netlist(&mut self, chip: Arc<Chip>) -> Result<Netlist, Reported> {
        /// Each chip fits by itself, but earlier netlists may still be held.
        const BYTES_A_PART: u64 = 48;
        memory::room_for(chip.size.total(), BYTES_A_PART).map_err(|shortage| {
            self.session.diagnostics.report(out_of_memory(shortage).label(chip.place, "this chip"))
        })?;
        let netlist = Netlist::flatten(chip, self.session.sources.names());
        bypassed::check(&mut self.session.diagnostics, &netlist);
        ground::check(&mut self.session.diagnostics, &netlist)?;
        unpowered::check(&mut self.session.diagnostics, &self.chips, &netlist);
        presets::check(&mut self.session.diagnostics, &netlist).map(|()| netlist)
    }

    /// Reports every error and warning in a file, and those that `inspect` finds in its circuits.
    pub fn check(&mut self, path: &Path, inspect: fn(&Netlist) -> Vec<Fault>) {
        let Ok(module) = self.open(path) else { return };
        let chips = self.check_chips(module);
        self.check_circuits(chips, inspect);
    }

    /// Reports what only the whole circuit of each chip shows.
    pub fn check_circuits(&mut self, chips: Vec<Arc<Chip>>, inspect: fn(&Netlist) -> Vec<Fault>) {
        for chip in outermost(chips) {
            for fault in self.netlist(chip).iter().flat_map(inspect) {
                self.session.diagnostics.report(fault);
            }
        }
    }

    /// Reports all that can be found without flattening, which is quick at any size. Gives the
    /// sound chips of the file that need no arguments or that its tests name.
    pub fn check_chips(&mut self, module: ModuleId) -> Vec<Arc<Chip>> {
        let mut chips = Vec::from_iter(self.modules[module].whole.clone());
        let syntax = self.modules[module].syntax.clone();
        for (index, item) in syntax.items.iter().enumerate() {
            let id = ItemId { module, index };
            match &item.kind {
                ItemKind::Const(_) => drop(self.scope(module).value_of(id)),
                ItemKind::Cable(_) => drop(self.scope(module).cable_at(id)),
                ItemKind::Chip(chip) if chip.parameters.is_empty() => {
                    let name =
                        ChipName { name: chip.name, arguments: Vec::new(), place: chip.name.place };
                    chips.extend(self.chip(module, &name));
                }
                ItemKind::Test(test) => {
                    chips.extend(self.plan_test(module, test).map(|it| it.chip))
                }
                _ => {}
            }
        }
        // After building, because a fault that is met there is told with the way that led to it.
        let (mut scope, built) = self.stages(module);
        for index in 0..syntax.items.len() {
            let _ = built.check_text(&mut scope, index);
        }
        chips
    }

    pub fn plan_test(&mut self, module: ModuleId, test: &Test) -> Result<TestPlan, Reported> {
        let chip = self.chip(module, &test.chip)?;
        TestPlan::new(self.scope(module), chip, test)
    }

    /// The specs with `after` that `chip` itself has, over its own wires.
    pub fn specs(&self, chip: &Chip) -> &[Spec] {
        self.chips.about(chip).map_or(&[], |built| &built.specs)
    }

    /// Its other specs, and its assumptions.
    pub fn claims(&self, chip: &Chip) -> &[Arc<Claim>] {
        self.chips.about(chip).map_or(&[], |built| &built.claims)
    }

    /// How fast `chip` can be driven, if it was imported from gates.
    pub fn timing(&self, chip: &Arc<Chip>) -> Option<Timing> {
        let found = self.timings.iter().find(|(imported, _)| Arc::ptr_eq(imported, chip));
        found.map(|&(_, timing)| timing)
    }

    /// The drawing of `chip`, if that is the board that was compiled last.
    pub fn take_drawing(&mut self, chip: &Arc<Chip>) -> Option<Drawing> {
        self.last_drawing.take().filter(|drawing| Arc::ptr_eq(&drawing.chip, chip))
    }

    /// `netlist`, with the sources that its places point into.
    pub fn store(&self, netlist: &Netlist) -> Stored {
        let text = |file| self.session.sources.get(file).map(|source| source.text.clone());
        Stored::of(netlist, |file| text(file).unwrap_or_default())
    }

    pub fn scope(&mut self, module: ModuleId) -> FileScope<'_, 'f> {
        self.stages(module).0
    }

    fn stages(&mut self, id: ModuleId) -> (FileScope<'_, 'f>, &mut Chips) {
        (FileScope { session: &mut self.session, modules: &mut self.modules, id }, &mut self.chips)
    }
}

/// Those of `chips` that are not inside another, each once. The rest are checked along with these.
pub fn outermost(mut chips: Vec<Arc<Chip>>) -> Vec<Arc<Chip>> {
    let mut covered = FxHashSet::default();
    let mut unvisited: Vec<&Arc<Chip>> = chips.iter().collect();
    while let Some(chip) = unvisited.pop() {
        let inner = chip.children.iter().map(|child| &child.chip);
        unvisited.extend(inner.filter(|inner| covered.insert(Arc::as_ptr(inner))));
    }
    chips.retain(|chip| covered.insert(Arc::as_ptr(chip)));
    chips
}
