//! From a board to a chip.

mod chips;
mod digits;
mod labels;

use std::path::Path;
use std::sync::Arc;

use relayc_runtime::{Bus, Chip, ChipBuilder, Name, Place, SignalKind, TooLarge, Wire};
use relayc_syntax::ast;

use super::picture::{self, Picture};
use super::wiring::Wiring;
use super::{Board, Glyph, Position, Side};
use crate::elaborate::Chips;
use crate::{Fault, FileScope, Outcome, Session, decode_text, error, has_ending, syntax};

/// A board, and the chip that it compiles to.
#[derive(Clone, Debug)]
pub struct Drawing {
    pub board: Board,
    pub chip: Arc<Chip>,
    /// For each of the board's outlines, its index in [`Chip::children`] unless it has an error
    /// or is a digit.
    pub children: Vec<Option<usize>>,
    /// For each of [`Board::digits`], its seven lamps.
    pub bars: Vec<Bus>,
    wiring: Wiring,
}

impl Drawing {
    /// A part with an error is reported and left out: only a limit makes this fail.
    pub(crate) fn assemble(mut scope: FileScope, chips: &mut Chips, board: Board) -> Outcome<Self> {
        let start = Place { file: board.file, start: 0, end: 0 };
        let name = scope.module().path.file_stem().unwrap_or_default().to_string_lossy();
        let mut builder = ChipBuilder::new(name, start, scope.session.limits.parts);
        let build = || {
            let wiring = Wiring::trace(&board, &mut builder)?;
            let scope = scope.enter(scope.id);
            let mut assembly = Assembly { scope, chips, board: &board, wiring: &wiring, builder };
            let bars = digits::wire(&mut assembly)?;
            labels::declare(&mut assembly, &bars)?;
            board.grid.cells().try_for_each(|(at, cell)| assembly.add_part(at, cell.glyph))?;
            digits::name_lamps(&mut assembly, &bars);
            let children = chips::place(&mut assembly)?;
            Ok(Self { chip: assembly.builder.finish()?, board, children, bars, wiring })
        };
        build().map_err(|too_large| scope.session.too_large(too_large, start))
    }

    /// The wire at one side of a cell. Only in a bridge, switch or diode does the side matter,
    /// and the last two have wires only where they are joined.
    pub fn wire(&self, position: Position, side: Side) -> Option<Wire> {
        self.wiring.wire(&self.board, position, side)
    }
}

/// A board whose drawing has been read, and which waits for the files that it uses.
pub(crate) struct Draft {
    pub board: Board,
    pub uses: ast::File,
}

impl Draft {
    pub fn decode(
        session: &mut Session,
        path: &Path,
        bytes: &[u8],
        cell_size: u32,
    ) -> Outcome<Self> {
        if !has_ending(path, "png") {
            return Self::of_text(session, path, decode_text(bytes));
        }
        let Picture { text, cell_size } = Picture::decode(path, bytes, cell_size)?;
        let block = std::cell::LazyCell::new(|| picture::block_size(&text));
        Self::annotated(session, path, text.clone(), &|board, fault| {
            picture::with_pixel(board, fault, cell_size, *block)
        })
    }

    pub fn of_text(session: &mut Session, path: &Path, text: Arc<str>) -> Outcome<Self> {
        Self::annotated(session, path, text, &|_, fault| fault)
    }

    fn annotated(
        Session { sources, diagnostics, .. }: &mut Session,
        path: &Path,
        text: Arc<str>,
        annotate: &dyn Fn(&Board, Fault) -> Fault,
    ) -> Outcome<Self> {
        let file = sources.add(&path.to_string_lossy(), text.clone());
        let (board, mut uses) = (Board::read(text, file)?, ast::File::default());
        for fault in board.faults.iter() {
            diagnostics.report(annotate(&board, fault.clone()));
        }
        for line in board.statements().filter(|line| board.text(line.place).starts_with("use")) {
            let parsed = syntax::parse_file_at(&board.text, line.place, diagnostics);
            uses.items.extend(parsed.items);
        }
        Ok(Self { board, uses })
    }
}

/// A board's chip while it is being built.
struct Assembly<'a, 'f> {
    scope: FileScope<'a, 'f>,
    chips: &'a mut Chips,
    board: &'a Board,
    builder: ChipBuilder,
    wiring: &'a Wiring,
}

impl Assembly<'_, '_> {
    /// The wire of a cell that has only one.
    fn wire(&self, position: Position) -> Wire {
        self.wiring.wire(self.board, position, Side::North).expect("the cell conducts")
    }

    fn report(&mut self, fault: Fault) {
        self.scope.session.diagnostics.report(fault);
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
            Glyph::Lamp => {
                self.name_by_position("lamp", SignalKind::Lamp, at, &[], self.wire(at).into())
            }
            Glyph::Input => {
                self.name_by_position("input", SignalKind::In, at, &[], self.wire(at).into())
            }
            _ => return Ok(()),
        }
        self.builder.room_for(0)
    }

    fn name_by_position(
        &mut self,
        stem: &str,
        kind: SignalKind,
        at: Position,
        shape: &[u32],
        wires: Bus,
    ) {
        let name = Name::from(&format!("{stem}_{}_{}", at.row + 1, at.column + 1));
        let place = self.board.place(at);
        if let Err(taken) = self.builder.signal(name, &[], kind, shape, wires, place) {
            self.report(
                error!("name_taken", "`{name}` is the name of the {stem} there")
                    .label(taken.first, "so nothing else can bear it")
                    .label(place, format!("this {stem} is named after its row and column"))
                    .help("choose another name"),
            );
        }
    }
}
