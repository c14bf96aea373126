//! From a board to a chip.

use std::path::Path;
use std::sync::Arc;

use relayc_runtime::{Chip, ChipBuilder, Name, Place, SignalKind, TooLarge, Wire};

use super::picture::{self, Picture};
use super::wiring::Wiring;
use super::{Board, Glyph, Position, Side, chips, labels};
use crate::syntax::ast;
use crate::{Compiler, Diagnostic, Fault, ModuleId, Reported, decode_text, syntax};

/// A board, and the chip that it compiles to.
#[derive(Clone, Debug)]
pub struct Drawing {
    pub board: Board,
    pub chip: Arc<Chip>,
    /// For each of the board's outlines, its index in [`Chip::children`] unless it has an error.
    pub children: Vec<Option<usize>>,
    wiring: Wiring,
}

/// The front end, which refuses a board with any error.
pub(crate) fn import(
    compiler: &mut Compiler,
    path: &Path,
    bytes: &[u8],
    _top: Option<&str>,
) -> Result<Arc<Chip>, Reported> {
    let errors = compiler.diagnostics.error_count();
    let drawing = Drawing::decode(compiler, path, bytes)?;
    let is_sound =
        compiler.diagnostics.error_count() == errors && !drawing.children.contains(&None);
    let chip = compiler.last_drawing.insert(drawing).chip.clone();
    if is_sound { Ok(chip) } else { Err(Reported) }
}

impl Compiler<'_> {
    /// The drawing of `chip`, if that is the board that was compiled last.
    pub fn take_drawing(&mut self, chip: &Arc<Chip>) -> Option<Drawing> {
        self.last_drawing.take().filter(|drawing| Arc::ptr_eq(&drawing.chip, chip))
    }
}

impl Drawing {
    /// Compiles the text of a board whose `use` lines are relative to `path`. A part with an error
    /// is reported and left out, and the rest still runs: only a limit makes this fail.
    pub fn read(compiler: &mut Compiler, path: &Path, text: Arc<str>) -> Result<Self, Reported> {
        Self::compile(compiler, path, text, &|_, fault| fault)
    }

    /// The wire at one side of a cell. Only in a bridge, switch or diode does the side matter,
    /// and the last two have wires only where they are joined.
    pub fn wire(&self, position: Position, side: Side) -> Option<Wire> {
        self.wiring.wire(&self.board, position, side)
    }

    fn decode(compiler: &mut Compiler, path: &Path, bytes: &[u8]) -> Result<Self, Reported> {
        if !path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("png")) {
            return Self::read(compiler, path, decode_text(bytes));
        }
        let picture = Picture::decode(path, bytes, compiler.cell_size);
        let Picture { text, cell_size } = picture.map_err(|it| compiler.diagnostics.report(it))?;
        let block = std::cell::LazyCell::new(|| picture::block_size(&text));
        Self::compile(compiler, path, text.clone(), &|board, fault| {
            picture::with_pixel(board, fault, cell_size, *block)
        })
    }

    fn compile(
        compiler: &mut Compiler,
        path: &Path,
        text: Arc<str>,
        annotate: &dyn Fn(&Board, Fault) -> Fault,
    ) -> Result<Self, Reported> {
        let file = compiler.sources.add(&path.to_string_lossy(), text.clone());
        let board = Board::read(text, file).map_err(|fault| compiler.diagnostics.report(fault))?;
        for fault in board.faults.iter() {
            compiler.diagnostics.report(annotate(&board, fault.clone()));
        }
        let start = Place { file, start: 0, end: 0 };
        let module = use_lines(compiler, path, &board);
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let builder = ChipBuilder::new(name, start, compiler.limits.parts);
        build(compiler, module, board, builder).or_else(|too_large| {
            let failure = compiler.too_large(too_large, start);
            compiler.reported(Err(failure))
        })
    }
}

fn use_lines(compiler: &mut Compiler, path: &Path, board: &Board) -> ModuleId {
    let mut uses = ast::File::default();
    for line in board.statements().filter(|line| board.text(line.place).starts_with("use")) {
        let (text, range) = (&board.text, line.place.range());
        let parsed = syntax::parse_items_in(text, range, board.file, &mut compiler.diagnostics);
        uses.items.extend(parsed.items);
    }
    compiler.add_module(path, uses)
}

fn build(
    compiler: &mut Compiler,
    module: ModuleId,
    board: Board,
    mut builder: ChipBuilder,
) -> Result<Drawing, TooLarge> {
    let wiring = Wiring::trace(&board, &mut builder)?;
    let mut assembly = Assembly { compiler, module, board: &board, wiring: &wiring, builder };
    labels::declare(&mut assembly)?;
    for (position, cell) in board.grid.cells() {
        assembly.add_part(position, cell.glyph)?;
    }
    let children = chips::place(&mut assembly)?;
    let chip = assembly.builder.finish()?;
    Ok(Drawing { board, chip, children, wiring })
}

/// A board's chip while it is being built.
pub(super) struct Assembly<'a, 'f> {
    pub compiler: &'a mut Compiler<'f>,
    pub module: ModuleId,
    pub board: &'a Board,
    pub builder: ChipBuilder,
    wiring: &'a Wiring,
}

impl Assembly<'_, '_> {
    /// The wire of a cell that has only one.
    pub fn wire(&self, position: Position) -> Wire {
        self.wiring.wire(self.board, position, Side::North).expect("the cell conducts")
    }

    pub fn report(&mut self, fault: Fault) {
        self.compiler.diagnostics.report(fault);
    }

    #[inline]
    fn add_part(&mut self, at: Position, glyph: Glyph) -> Result<(), TooLarge> {
        let (board, wiring) = (self.board, self.wiring);
        let wire = |side| wiring.wire(board, at, side);
        match glyph {
            Glyph::Switch { normally_closed } => {
                if let Some(side) = board.coil(at)
                    && let [Some(a), Some(b), Some(coil)] =
                        [side.clockwise().opposite(), side.clockwise(), side].map(wire)
                {
                    self.builder.contact(a, b, coil, normally_closed, board.place(at));
                }
            }
            Glyph::Diode(side) => {
                if let [Some(from), Some(to)] = [side.opposite(), side].map(wire) {
                    self.builder.diode(from, to, board.place(at));
                }
            }
            Glyph::Lamp => self.name_by_position("lamp", SignalKind::Lamp, at),
            Glyph::Input => self.name_by_position("input", SignalKind::In, at),
            _ => return Ok(()),
        }
        self.builder.room_for(0)
    }

    fn name_by_position(&mut self, stem: &str, kind: SignalKind, at: Position) {
        let name = Name::from(&format!("{stem}_{}_{}", at.row + 1, at.column + 1));
        let (wire, place) = (self.wire(at), self.board.place(at));
        if let Err(taken) = self.builder.signal(name, &[], kind, &[], wire.into(), place) {
            self.report(
                Diagnostic::error(
                    "name_taken",
                    format!("`{name}` is the name of the {stem} there"),
                )
                .label(taken.first, "so nothing else can bear it")
                .label(place, format!("this {stem} is named after its row and column"))
                .help("choose another name"),
            );
        }
    }
}
