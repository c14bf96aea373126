//! The chips that can be placed: boards beside this one, and the standard library.

use std::collections::HashSet;
use std::path::Path;

use itertools::Itertools;
use relayc_compiler::board::Drawing;
use relayc_compiler::{Compiler, MemoryFiles, STANDARD_FOLDER, has_ending, standard_names};
use relayc_runtime::{Name, Netlist, Signal, SignalKind};
use relayc_syntax::ast::ItemKind;
use relayc_syntax::is_identifier;

use crate::Outcome;
use crate::board_file::BoardFile;
use crate::levels::Level;
use crate::levels::editions::{self, Editions};
use crate::sheet::{Chip, Item, Sheet, Statements, words};

const MOST_PINS: usize = 512;

pub struct Toolbox {
    /// Each is in `NAME.board`.
    pub boards: Vec<String>,
    /// With their parameters.
    pub standard: Vec<String>,
    /// In a level, the files that are used in place of `NAME.board`.
    pub editions: Editions,
}

impl Toolbox {
    /// Every other board in the same folder whose name could be a chip's, and the library.
    pub fn beside(BoardFile { host, path, .. }: &BoardFile) -> Self {
        let files = host.list(&path.with_file_name(".")).into_iter().flatten();
        let boards =
            files.filter(|file| has_ending(file, "board") && file.file_name() != path.file_name());
        let names = boards.filter_map(|file| Some(file.file_stem()?.to_str()?.to_owned()));
        let files = MemoryFiles::default();
        let mut compiler = Compiler::new(&files);
        let mut standard = Vec::new();
        for file in standard_names().map(|(_, file)| file).dedup() {
            let Ok(module) = compiler.open(&Path::new(STANDARD_FOLDER).join(file)) else {
                continue;
            };
            for item in &compiler.modules[module].syntax.items {
                let ItemKind::Chip(chip) = &item.kind else { continue };
                standard.push(match chip.parameters.iter().map(|it| it.name).join(", ") {
                    none if none.is_empty() => chip.name.name.to_string(),
                    parameters => format!("{}<{parameters}>", chip.name.name),
                });
            }
        }
        let boards =
            names.filter(|name| is_identifier(name) && name != "free").sorted_unstable().collect();
        Self { boards, standard, editions: Editions::new() }
    }

    /// The line that brings a chip in. `name` may have arguments.
    fn use_line(&self, name: &str) -> Option<String> {
        let bare = |name: &str| name.split('<').next().unwrap_or(name).trim().to_owned();
        if self.boards.iter().any(|board| board == name) {
            return Some(editions::with(
                &format!("use \"{name}.board\" as {name};"),
                &self.editions,
            ));
        }
        let chip = self.standard.iter().map(|it| bare(it)).find(|it| *it == bare(name))?;
        Some(format!("use std::{{{chip}}};"))
    }

    /// Adds the `use` lines for those chips of `piece` that neither it nor `known` brings in.
    pub fn provide(&self, piece: &mut Sheet, known: &Statements) {
        for title in piece.parts.titles() {
            let name = words(title).next().unwrap_or(title);
            if !known.imports(name) && !piece.statements.imports(name) {
                self.use_line(title).inspect(|line| piece.statements.add(line));
            }
        }
    }

    /// A chip as it is drawn on the board of `file`: inputs on the left, and outputs on the right.
    pub fn chip(&self, file: &BoardFile, name: &str, level: Option<&Level>) -> Outcome<Sheet> {
        let line = self.use_line(name).ok_or(format!("The toolbox has no `{name}`."))?;
        let mut compiler = relayc_exchange::compiler(file.host.files());
        let uses = relayc_syntax::parse_file(&line, 0, &mut compiler.session.diagnostics);
        let module = compiler.add_module(&file.path, uses);
        let parsed = relayc_syntax::parse_chip_name(name, 0, &mut compiler.session.diagnostics);
        let chip = parsed.and_then(|name| compiler.chip(module, &name)).map_err(|_| {
            let faults = compiler.session.diagnostics.iter().map(|it| &it.message).join("; ");
            format!("`{name}` has an error: {faults}.")
        })?;
        let drawing = compiler.take_drawing(&chip);
        let names = compiler.session.sources.names();
        let results = drawing.map(|it| results(&it, &Netlist::flatten(chip.clone(), names)));
        let mut sides = [Vec::new(), Vec::new()];
        for (port, signal) in chip.ports() {
            let is_output = match level {
                Some(level) => level.is_output(&port),
                None if signal.kind == SignalKind::Inout => {
                    Some(results.as_ref().is_some_and(|it| it.contains(&port)))
                }
                None => Some(signal.kind == SignalKind::Out),
            };
            let Some(is_output) = is_output else { continue };
            let bits = (0..signal.wires.width()).take(MOST_PINS + 1);
            sides[usize::from(is_output)]
                .extend(bits.map(|bit| Item::Label(signal.numbered_bit_name(&port, bit).into())));
        }
        if sides[0].len() + sides[1].len() > MOST_PINS {
            return Err(format!("`{name}` has more than {MOST_PINS} pins."));
        }
        let [west, east] = sides;
        let chip = Chip::boxed(&[Item::Label(name.into())], &[vec![], east, vec![], west]);
        let mut piece = Sheet::from(chip);
        piece.statements.add(&line);
        Ok(piece)
    }
}

/// The labels of a board that look like outputs. Where labels have lamps, one that has a lamp and
/// works no switch is an output, and the reverse an input. Any other goes by its half of the board.
fn results(Drawing { board, chip, .. }: &Drawing, netlist: &Netlist) -> HashSet<Name> {
    let lamps = chip.signals().filter(|(.., it)| it.kind == SignalKind::Lamp);
    let lamps: HashSet<_> = lamps.flat_map(|(.., it)| netlist.segments(&it.wires)).collect();
    let coils: HashSet<_> = netlist.circuit().coils.iter().copied().collect();
    let meets = |port: &Signal, set: &HashSet<_>| {
        netlist.segments(&port.wires).iter().any(|it| set.contains(it))
    };
    let has_lamps = chip.ports().any(|(_, port)| meets(port, &lamps));
    let column = |name| Some(board.position(chip.families.get(&name)?.members[0].place)?.column);
    let span = chip.ports().filter_map(|(name, _)| column(name)).minmax().into_option();
    let middle = span.map(|(low, high)| low.midpoint(high));
    let results = chip.ports().filter(|&(name, port)| match meets(port, &lamps) {
        has_lamp if has_lamps && has_lamp != meets(port, &coils) => has_lamp,
        _ => column(name) > middle,
    });
    results.map(|(name, _)| name).collect()
}
