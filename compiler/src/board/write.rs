//! A board as text again, turned any of the eight ways.

use super::layout::{Anchor, Content, Piece, lay_out};
use super::{Board, Bounds, Cell, Glyph, Position, Side, Sides, Turn, Word, WordKind, scan};

impl Board {
    /// The text of this board after `turn`. The lines above and below the drawing stay there, and
    /// words stay readable: where one has no room, the drawing is stretched.
    pub fn turned(&self, turn: Turn) -> String {
        let drawn = self.grid.cells().filter(|(_, cell)| cell.glyph != Glyph::Note);
        let Some(Bounds { first, last }) = Bounds::of(drawn.map(|(position, _)| position)) else {
            return self.text.to_string();
        };
        let lines: Vec<_> = scan::lines(&self.text).collect();
        let mut heading = lines[..first.row as usize].to_vec();
        let mut pieces = Vec::new();
        for word in self.words.iter().filter(|it| (first.row..=last.row).contains(&it.position.row))
        {
            match self.text(word.place) {
                line if word.kind == WordKind::Statement || line.starts_with('/') => {
                    heading.push(line)
                }
                _ => pieces.extend(self.word_pieces(word, turn)),
            }
        }
        pieces.extend(self.grid.cells().filter_map(|(at, cell)| self.drawn_piece(at, cell, turn)));
        let bounds = Bounds::of(pieces.iter().map(|piece| piece.position)).unwrap_or_default();
        for piece in &mut pieces {
            piece.position = bounds.turned(piece.position, turn);
        }
        let (drawing, footing) = (lay_out(pieces), &lines[last.row as usize + 1..]);
        // A blank line keeps a bare title from touching what is now beside it.
        let gap = |line: Option<&&str>| line.filter(|it| !it.trim().is_empty()).map(|_| "");
        let above = heading.iter().copied().chain(gap(heading.last()));
        let below = gap(footing.first()).into_iter().chain(footing.iter().copied());
        above
            .chain(drawing.iter().map(String::as_str))
            .chain(below)
            .flat_map(|it| [it, "\n"])
            .collect()
    }

    /// The text of a picture's board, with `-` and `|` for its straight wires. Every cell stays in
    /// its row and column, so lamps keep their names.
    pub fn transcript(&self) -> String {
        let character = |&Cell { glyph, joins }: &Cell| match (glyph, joins) {
            (Glyph::Wire(_), Sides::HORIZONTAL | Sides::VERTICAL) => Glyph::Wire(joins).character(),
            _ => glyph.character(),
        };
        let line = |row| self.grid.row(row).iter().map(character).chain(['\n']);
        (0..self.grid.height()).flat_map(line).collect()
    }

    fn drawn_piece(&self, position: Position, cell: Cell, turn: Turn) -> Option<Piece> {
        // Whether there will be outline after these steps on the turned board.
        let is_wall = |steps: &[Side]| {
            let before = steps
                .iter()
                .flat_map(|&step| Side::ALL.into_iter().find(|&it| turn.side(it) == step));
            self.grid.glyph(before.fold(position, Position::step)).is_outline()
        };
        let wire = wire_filler(turn.sides(cell.joins));
        let (character, filler) = match cell.glyph {
            Glyph::Label(_) | Glyph::Note | Glyph::Inside => return None,
            Glyph::Stray => (self.text(self.place(position)).chars().next()?, ' '),
            glyph if glyph.is_outline() => {
                let slants = |side| is_wall(&[side, Side::East]) && !is_wall(&[side]);
                match (is_wall(&[Side::East]), slants(Side::North) || slants(Side::South)) {
                    (true, _) => ('=', '='),
                    (_, true) if wire == ' ' => (':', '='),
                    _ => (if is_wall(&[Side::West]) { '=' } else { ':' }, wire),
                }
            }
            glyph => (glyph.turned(turn).character(), wire),
        };
        Some(Piece { position, content: Content::Character(character), filler })
    }

    /// A word stands where it is joined, and is written again for each further join.
    fn word_pieces(&self, word: &Word, turn: Turn) -> Vec<Piece> {
        let mut text = self.text(word.place).to_owned();
        if word.kind == WordKind::Note && text.chars().filter(|&it| scan::is_quote(it)).count() < 2
        {
            text.push('"');
        }
        let piece = |position, anchor, filler| Piece {
            position,
            content: Content::Word(text.clone(), anchor),
            filler,
        };
        let joins: Vec<_> = match word.kind {
            WordKind::Port => self.pins_beside(word).collect(),
            _ => word.joins(&self.grid).collect(),
        };
        match joins[..] {
            [] => vec![piece(word.position, Anchor::Free, ' ')],
            // A label in the run of a wire.
            [(one, first), (other, second)]
                if word.kind == WordKind::Label
                    && first == second.opposite()
                    && (one == other || first == Side::West) =>
            {
                match turn.side(first) {
                    Side::West => vec![piece(one, Anchor::Left, '-')],
                    Side::East => vec![piece(other, Anchor::Left, '-')],
                    _ => {
                        let rest = word.positions().filter(|at| one < *at && *at <= other);
                        let wire = |position| Piece {
                            position,
                            content: Content::Character('|'),
                            filler: ' ',
                        };
                        rest.map(wire).chain([piece(one, Anchor::Free, ' ')]).collect()
                    }
                }
            }
            _ => {
                let anchor = |side| match turn.side(side) {
                    Side::West if word.kind == WordKind::Port => Anchor::AfterOutline,
                    Side::West => Anchor::Left,
                    Side::East => Anchor::Right,
                    _ => Anchor::Free,
                };
                joins.iter().map(|&(at, side)| piece(at, anchor(side), ' ')).collect()
            }
        }
    }

    /// Each cell of a port's name that has a pin beside it, with the pin's side.
    fn pins_beside(&self, port: &Word) -> impl Iterator<Item = (Position, Side)> {
        let sides = port.positions().flat_map(|at| Side::ALL.map(|side| (at, side)));
        sides.filter(|&(at, side)| self.grid.glyph(at.step(side)) == Glyph::Pin(side))
    }
}

fn wire_filler(joins: Sides) -> char {
    if joins.has(Side::East) { '-' } else { ' ' }
}
