//! The outlines of chips, found by filling.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use unicode_ident::is_xid_continue;

use super::{Board, Bounds, Digit, Glyph, Grid, Position, QUOTE_PROSE, Side, Word, WordKind};
use crate::{Fault, error};

/// A closed outline, and what stands inside it.
#[derive(Clone, Debug)]
pub struct Outline {
    /// With the outline itself.
    pub bounds: Bounds,
    /// The chip's name, if there is any word inside.
    pub name: Option<Word>,
    /// Each port's name, with the cells of the outline through which wires reach it.
    pub ports: Vec<(Word, Vec<Position>)>,
}

/// Marks insides and pins, and sorts out the words inside. Gives whether every outline is closed.
pub(super) fn find(board: &mut Board) -> bool {
    let grid = &board.grid;
    let walls: Vec<_> = grid.cells().filter(|it| it.1.glyph.is_outline()).map(|it| it.0).collect();
    if walls.is_empty() {
        return true;
    }
    let mut seen = FixedBitSet::with_capacity(grid.len());
    let mut insides = Vec::new();
    // Whatever is enclosed has a wall above its first cell.
    for wall in &walls {
        insides.extend(enclosed(grid, wall.step(Side::South), &mut seen));
    }
    let words: Vec<_> = insides.iter().map(|inside| take_words(board, inside)).collect();
    let lines = board.statements().map(|it| board.text(it.place));
    let code = lines.filter(|it| it.starts_with("use")).flat_map(|it| it.split('"').step_by(2));
    let used = code.flat_map(|it| it.split(|it| !is_xid_continue(it)));
    let used: FxHashSet<String> = used.map(str::to_owned).collect();
    for (inside, words) in insides.iter().zip(words) {
        let outline = sort_words(board, inside, words, &used);
        board.outlines.push(outline);
    }
    let inner = board.outlines.iter().flat_map(|it| it.ports.iter().map(|it| it.0).chain(it.name));
    board.words.retain(|word| board.grid.glyph(word.position) != Glyph::Inside);
    board.words.extend(inner);
    board.words.sort_by_key(|word| word.position);
    report_gaps(board, &walls)
}

/// The cells that can be reached from `start` without crossing an outline, in reading order,
/// unless they lead off the board or have been seen.
fn enclosed(grid: &Grid, start: Position, seen: &mut FixedBitSet) -> Option<Vec<Position>> {
    let (mut cells, mut unvisited, mut is_open) = (Vec::new(), vec![start], false);
    while let Some(position) = unvisited.pop() {
        let Some(index) = grid.index(position) else {
            is_open = true;
            continue;
        };
        if !grid.glyph(position).is_outline() && !seen.put(index) {
            cells.extend((!is_open).then_some(position));
            let is_new = |next: &Position| grid.index(*next).is_none_or(|it| !seen.contains(it));
            unvisited.extend(Side::ALL.map(|side| position.step(side)).into_iter().filter(is_new));
        }
    }
    (!is_open && !cells.is_empty()).then(|| cells.into_iter().sorted_unstable().collect())
}

/// Marks the cells inside an outline, but for its notes, and gives the words among them.
fn take_words(board: &mut Board, inside: &[Position]) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    for &position in inside {
        let is_taken = words.last().is_some_and(|word| position <= word.last());
        match board.grid.glyph(position) {
            _ if is_taken => {}
            Glyph::Note => continue,
            Glyph::Empty => {}
            Glyph::Label(_) => {
                words.extend(board.word_at(position).map(|it| with_arguments(board, it)))
            }
            _ => {
                let place = board.place(position);
                board.faults.error(|| {
                    error!("inside_chip", "only names may stand inside a chip")
                        .label(place, "a closed outline of `=` and `:` encloses this")
                        .help(format!("draw wires outside, up to the outline; {QUOTE_PROSE}"))
                });
            }
        }
        board.grid.set(position, Glyph::Inside);
    }
    words
}

/// Lengthens a word that `<` follows, up to the last `>` before the outline.
fn with_arguments(board: &Board, word: &Word) -> Word {
    let grid = &board.grid;
    let after = std::iter::successors(Some(word.last()), |at| Some(at.step(Side::East))).skip(1);
    let mut after = after
        .take_while(|&at| !grid.glyph(at).is_outline() && grid.glyph(at) != Glyph::Note)
        .filter(|&at| grid.glyph(at) != Glyph::Empty);
    let Some(opening) = after.next().filter(|&at| grid.glyph(at) == Glyph::Diode(Side::West))
    else {
        return Word { kind: WordKind::Port, ..*word };
    };
    // Without a `>`, the rest of the row goes to the parser, which says what is missing.
    let is_closing = |at: &Position| grid.glyph(*at) == Glyph::Diode(Side::East);
    let last = after.max_by_key(|at| (is_closing(at), *at)).unwrap_or(opening);
    let (width, place) = (last.column + 1 - word.position.column, word.place.to(board.place(last)));
    Word { kind: WordKind::ChipName, position: word.position, width, place }
}

/// Tells the chip's name from those of its ports, and marks the pins. `used` holds the words of
/// the `use` lines, but for their paths.
fn sort_words(
    board: &mut Board,
    inside: &[Position],
    words: Vec<Word>,
    used: &FxHashSet<String>,
) -> Outline {
    let mut ports: Vec<_> =
        words.into_iter().map(|word| (word, pins(&board.grid, &word))).collect();
    let likeliest = ports.iter().position_max_by_key(|(word, pins)| {
        let text = board.text(word.place);
        let has_arguments = word.kind == WordKind::ChipName;
        let is_used = used.contains(text);
        // A port with no wire yet may be called as a chip is, but it stands against the outline.
        let is_clear = |(at, side): (Position, Side)| !board.grid.glyph(at.step(side)).is_outline();
        let along = [Side::North, Side::South].map(|side| (word.position, side));
        let room = [word.ends(), along].map(|cells| is_used && cells.into_iter().all(is_clear));
        let is_capital = text.starts_with(char::is_uppercase);
        (Digit::is_name(text), has_arguments, is_used, pins.is_empty(), room, is_capital)
    });
    let name = likeliest.map(|index| Word { kind: WordKind::ChipName, ..ports.remove(index).0 });
    let ports = ports.into_iter().map(|(word, pins)| {
        pins.iter().for_each(|&(pin, side)| board.grid.set(pin, Glyph::Pin(side)));
        (Word { kind: WordKind::Port, ..word }, pins.into_iter().map(|(pin, _)| pin).collect())
    });
    let ports = ports.collect();
    let Bounds { first, last } = Bounds::of(inside.iter().copied()).expect("it has a cell");
    let first = first.step(Side::North).step(Side::West);
    Outline { bounds: Bounds { first, last: last.step(Side::South).step(Side::East) }, name, ports }
}

/// The cells of the outline that have `word` on one side and a wire on the other. Like a label, a
/// name that is met at an end ignores what is above and below.
fn pins(grid: &Grid, word: &Word) -> Vec<(Position, Side)> {
    let pin = |(at, side): (Position, Side)| {
        let wall = at.step(side);
        let is_met = Glyph::Pin(side).joins(side, grid.glyph(wall.step(side)));
        (grid.glyph(wall) == Glyph::Outline && is_met).then_some((wall, side))
    };
    let at_ends: Vec<_> = word.ends().into_iter().filter_map(pin).collect();
    if !at_ends.is_empty() {
        return at_ends;
    }
    // A second wire along one side is left loose, and so gets a warning.
    let along = |side| word.positions().find_map(|at| pin((at, side)));
    [Side::North, Side::South].into_iter().filter_map(along).collect()
}

/// Reports each run of outline that ends or encloses nothing. Gives whether there is none.
fn report_gaps(board: &mut Board, walls: &[Position]) -> bool {
    let grid = &board.grid;
    let bounds_nothing = |wall: Position| wall.around().all(|at| grid.glyph(at) != Glyph::Inside);
    let is_loose = |wall: &Position| bounds_nothing(*wall) || is_end(grid, *wall);
    let mut loose: FxHashSet<_> = walls.iter().copied().filter(is_loose).collect();
    let are_closed = loose.is_empty();
    let mut faults = std::mem::take(&mut board.faults);
    for &wall in walls {
        let (mut run, mut unvisited) = (Vec::new(), vec![wall]);
        while let Some(at) = unvisited.pop() {
            if loose.remove(&at) {
                run.push(at);
                unvisited.extend(at.around().filter(|next| loose.contains(next)));
            }
        }
        if !run.is_empty() {
            faults.error(|| open_outline(board, &run));
        }
    }
    board.faults = faults;
    are_closed
}

/// Whether all the outline around a cell lies one way from it.
fn is_end(grid: &Grid, wall: Position) -> bool {
    let around = wall.around().map(|at| grid.glyph(at).is_outline());
    let starts = around.clone().zip(around.clone().cycle().skip(1)).filter(|&(a, b)| !a && b);
    starts.count() <= 1 && around.filter(|&is_wall| is_wall).count() <= 2
}

fn open_outline(board: &Board, run: &[Position]) -> Fault {
    const SHOWN: usize = 4;
    let ends: Vec<_> =
        run.iter().filter(|&&at| is_end(&board.grid, at)).sorted_unstable().collect();
    let mut error = error!("open_outline", "this outline of a chip is not closed");
    if ends.is_empty() {
        error = error.label(board.place(run[0]), "this encloses nothing");
    }
    ends.into_iter()
        .take(SHOWN)
        .fold(error, |error, &end| error.label(board.place(end), "a loose end"))
        .note("`=` and `:` draw the outline of a chip, and wires stop outside it")
        .help(format!("close the gap with `=` or `:`; {QUOTE_PROSE}"))
}
