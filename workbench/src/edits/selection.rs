//! Parts that are selected, pasted or taken from the toolbox.
//!
//! The sheet changes only when they land, which they do wherever they destroy nothing. Elsewhere
//! they float, and the sheet stays as it was.

use std::cell::OnceCell;
use std::rc::Rc;

use relayc_compiler::board::{self, Digit, Glyph, Side, Sides};

use super::{Editor, Rules, check_size};
use crate::Outcome;
use crate::geometry::{Area, Point};
use crate::protocol::{self, Figure, Hold, Part, Turn};
use crate::sheet::{Item, Parts, Placed, Sheet};

/// More would slow the page, which has the frame to go by.
const MOST_FIGURES: usize = 5_000;

/// Each turn starts from the parts as they first were, so what one stretches, the next does not inherit.
#[derive(Clone)]
pub(super) struct Piece {
    first: Sheet,
    turn: board::Turn,
    /// After the turn, at the origin.
    parts: Parts,
}

pub(super) struct Selection {
    piece: Piece,
    /// The sheet without it.
    rest: Sheet,
    /// It turns about this cell.
    pub centre: Point,
    frame: Area,
    hold: Hold,
    /// Its parts that have no room.
    blocked: Vec<Area>,
    /// Where its parts are on the sheet.
    home: Vec<Area>,
    shown: OnceCell<Rc<protocol::Selection>>,
}

impl Editor {
    /// Every part that has a cell in `frame` and is not locked.
    pub fn select(&mut self, sheet: &Sheet, rules: Rules, frame: Area) {
        self.let_go();
        let mut rest = sheet.clone();
        let taken = rest.parts.take(frame).into_iter();
        let (locked, free): (Vec<_>, Vec<_>) = taken.partition(|part| rules.locks(part.area()));
        locked.into_iter().for_each(|part| rest.parts.insert(part));
        let parts = Parts::from_iter(free);
        let Some(bounds) = parts.bounds() else { return };
        let home = areas(&parts, Point::default());
        let new = Piece::new(sheet.excerpt(parts));
        let is_same =
            |it: &mut Piece| it.parts == new.parts && it.first.statements == new.first.statements;
        let piece = self.last_piece.take_if(is_same).unwrap_or(new);
        let selection = Selection::new(piece, rest, bounds, Hold::Landed);
        self.selection = Some(Selection { frame: frame.with(bounds), home, ..selection });
    }

    /// Takes up parts from elsewhere, until a move puts them down.
    pub fn hold(&mut self, sheet: &Sheet, rules: Rules, from: &Sheet) -> Outcome {
        let piece = from.excerpt(from.parts.clone());
        let bounds = piece.parts.bounds().ok_or("There is nothing to paste.")?;
        piece
            .parts
            .iter()
            .filter_map(|part| kind(&part.item))
            .try_for_each(|it| rules.allow(it))?;
        let mut rest = sheet.clone();
        rest.statements.merge(&piece.statements)?;
        self.let_go();
        self.selection = Some(Selection::new(Piece::new(piece), rest, bounds, Hold::Held));
        Ok(())
    }

    /// What floats goes back to where it last landed.
    pub fn let_go(&mut self) {
        if let Some(selection) = self.selection.take() {
            self.last_piece = Some(selection.piece);
        }
    }

    /// The selection as a board of its own.
    pub fn excerpt(&self) -> Outcome<Sheet> {
        let Selection { piece, .. } =
            self.selection.as_ref().ok_or("There is nothing in the selection.")?;
        Ok(piece.first.excerpt(piece.parts.clone()))
    }

    pub(super) fn move_selection(
        &mut self,
        sheet: &Sheet,
        rules: Rules,
        by: Point,
    ) -> Outcome<Sheet> {
        let Some(selection) = &mut self.selection else { return Ok(sheet.clone()) };
        (selection.centre, selection.frame) = (selection.centre + by, selection.frame.shifted(by));
        selection.land(rules)
    }

    pub(super) fn turn_selection(
        &mut self,
        sheet: &Sheet,
        rules: Rules,
        turn: Turn,
    ) -> Outcome<Sheet> {
        let Some(selection) = &mut self.selection else { return Ok(sheet.clone()) };
        selection.piece.turn(turn)?;
        selection.frame = selection.area();
        if selection.hold == Hold::Held {
            selection.forget_shown();
            return Ok(sheet.clone());
        }
        selection.land(rules)
    }

    pub(super) fn clear_selection(&mut self, sheet: &Sheet) -> Sheet {
        let selection = self.selection.take().filter(|it| it.hold != Hold::Held);
        selection.map_or_else(|| sheet.clone(), |it| it.rest)
    }
}

impl Piece {
    fn new(first: Sheet) -> Self {
        Self { parts: first.parts.clone(), first, turn: board::Turn::default() }
    }

    fn turn(&mut self, further: Turn) -> Outcome {
        let board::Turn { mirrored, quarters } = self.turn;
        let turn = match further {
            Turn::Rotate => board::Turn { mirrored, quarters: (quarters + 1) % 4 },
            Turn::Mirror => board::Turn { mirrored: !mirrored, quarters: (4 - quarters) % 4 },
        };
        (self.parts, self.turn) = (self.first.turned(turn)?, turn);
        Ok(())
    }
}

impl Selection {
    fn new(piece: Piece, rest: Sheet, frame: Area, hold: Hold) -> Self {
        Self {
            piece,
            rest,
            centre: frame.centre(),
            frame,
            hold,
            blocked: Vec::new(),
            home: Vec::new(),
            shown: OnceCell::new(),
        }
    }

    pub fn floats(&self) -> bool {
        self.hold != Hold::Landed
    }

    pub fn shown(&self) -> Rc<protocol::Selection> {
        let describe = || {
            let mut figures = Vec::new();
            add_figures(&self.piece.parts, self.area().corner(), &mut figures);
            let Self { frame, centre, hold, .. } = *self;
            let blocked = self.blocked.iter().copied().take(MOST_FIGURES).collect();
            Rc::new(protocol::Selection {
                frame,
                centre,
                hold,
                figures,
                blocked,
                home: self.home.clone(),
            })
        };
        self.shown.get_or_init(describe).clone()
    }

    fn forget_shown(&mut self) {
        (self.shown, self.blocked) = Default::default();
    }

    fn area(&self) -> Area {
        let bounds = self.piece.parts.bounds().expect("a selection has parts");
        bounds.shifted(self.centre - bounds.centre())
    }

    /// Gives the sheet with it in place. If that is refused, it floats.
    fn land(&mut self, rules: Rules) -> Outcome<Sheet> {
        self.forget_shown();
        if self.hold == Hold::Landed {
            self.hold = Hold::Floating;
        }
        let (mut sheet, corner) = (self.rest.clone(), self.area().corner());
        for part in self.piece.parts.iter().map(|part| part.clone().shifted(corner)) {
            let area = part.area();
            let under = self.rest.parts.touching(area).next();
            match under.map_or(Some(part.clone()), |under| joined_wire(under, &part)) {
                Some(part) if !rules.locks(area) => sheet.parts.insert(part),
                _ => self.blocked.push(area),
            }
        }
        if !self.blocked.is_empty() {
            return Err(
                "Other parts are in the way, so it floats. Move it to a free place.".to_owned()
            );
        }
        check_size(&self.rest, &sheet)?;
        check_outlines(&self.piece.parts, &sheet)?;
        (self.hold, self.home) = (Hold::Landed, areas(&self.piece.parts, corner));
        Ok(sheet)
    }
}

/// Wire may lie on wire, if one of the two has all the sides of the other.
fn joined_wire(under: &Placed, over: &Placed) -> Option<Placed> {
    match (under.item.glyph()?, over.item.glyph()?) {
        (Glyph::Wire(a), Glyph::Wire(b)) if a | b == a => Some(under.clone()),
        (Glyph::Wire(a), Glyph::Wire(b)) if a | b == b => Some(over.clone()),
        _ => None,
    }
}

/// Whatever outlines enclose is a chip, also the space within a ring of chips.
fn check_outlines(piece: &Parts, sheet: &Sheet) -> Outcome {
    let is_chip = |part: &&Placed| matches!(part.item, Item::Chip(_));
    if !piece.iter().any(|part| is_chip(&part) || part.item.glyph() == Some(Glyph::Outline)) {
        return Ok(());
    }
    let sizes =
        |it: &Sheet| it.parts.iter().filter(is_chip).map(|it| it.area().size()).collect::<Vec<_>>();
    if sizes(&Sheet::read(&sheet.text().0)) == sizes(sheet) {
        return Ok(());
    }
    Err("There, outlines would close around a space. Leave a gap between them.".to_owned())
}

/// What a level must allow for it.
fn kind(item: &Item) -> Option<Part> {
    match (item, item.glyph()) {
        (Item::Label(_), _) => Some(Part::Label),
        (Item::Chip(chip), _) if chip.title().is_some_and(Digit::is_name) => Some(Part::Lamp),
        (Item::Chip(_), _) => Some(Part::Chip),
        (_, glyph) => Part::of(glyph?),
    }
}

fn areas(parts: &Parts, corner: Point) -> Vec<Area> {
    parts.iter().take(MOST_FIGURES).map(|part| part.area().shifted(corner)).collect()
}

fn add_figures(parts: &Parts, corner: Point, figures: &mut Vec<Figure>) {
    for part in parts.iter().filter(|part| part.item.glyph() != Some(Glyph::Outline)) {
        if figures.len() >= MOST_FIGURES {
            return;
        }
        let area = part.area().shifted(corner);
        let (text, sides) = match part.item.glyph() {
            Some(Glyph::Wire(Sides::ALL)) => {
                let is_met = |side: &Side| parts.get(part.at.step(*side)).is_some();
                (None, Side::ALL.into_iter().filter(is_met).collect())
            }
            Some(Glyph::Wire(sides)) => (None, sides),
            _ => (Some(part.item.text()), Sides::NONE),
        };
        figures.push(Figure { area, text, sides: sides.bits() });
        if let Item::Chip(chip) = &part.item {
            add_figures(&chip.body, area.corner(), figures);
        }
    }
}
