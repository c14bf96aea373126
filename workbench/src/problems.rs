//! What is wrong with a board, each at its cells. A fault in another file is told at the chip that
//! comes from there.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use itertools::{Either, Itertools};
use relayc_compiler::board::{Bounds, Drawing, Outline, WordKind};
use relayc_compiler::{Diagnostic, Session, Severity, Sources};
use relayc_runtime::Name;
use relayc_syntax::ast::{File, Imports, ItemKind, Use};
use relayc_syntax::{Diagnostics, parse_chip_name, parse_file};

use crate::advice::advice;
use crate::board_file::BoardFile;
use crate::geometry::{Area, Point};
use crate::protocol::{Mark, Problem, Unlisted};
use crate::sheet::Origin;

/// The rest are only marked.
const MOST_LISTED: usize = 50;

pub struct Problems {
    /// Errors first, each with the cells to mark.
    found: Vec<(Problem, Option<Area>)>,
    /// The compiler gave up on further ones.
    is_cut_short: bool,
}

/// A fault as it is told, before it has a place on the board.
struct Told {
    /// Where it stands, if that is in another file.
    location: Option<String>,
    message: String,
    help: Option<String>,
    error: bool,
}

impl Problems {
    /// `session` has just compiled `drawing`.
    pub fn find(drawing: &Drawing, session: &Session, file: &BoardFile, origin: Origin) -> Self {
        let (board, Session { diagnostics, sources, .. }) = (&drawing.board, session);
        // The compiler keeps only the first few, and the board has more of its own.
        let faults = diagnostics.iter().chain(board.faults.iter().map(|it| &**it));
        let faults = faults.unique_by(|it| (it.name, it.place(), &it.message)).collect_vec();
        let is_cut_short = board.faults.is_cut_short()
            || faults.len() < diagnostics.error_count() + diagnostics.warning_count();
        let (drawn, others): (Vec<_>, Vec<_>) = faults.into_iter().partition_map(|fault| {
            cells(drawing, fault).map_or(Either::Right(fault), |at| Either::Left((fault, at)))
        });
        let mut found = Vec::new();

        let errors = drawn.iter().filter(|(fault, _)| fault.severity == Severity::Error);
        let explained: HashSet<_> = errors.map(|(_, at)| at.first).collect();
        let mut causes = HashMap::new();
        for (outline, child) in board.outlines.iter().zip(&drawing.children) {
            if let (Some(name), None) = (outline.name, child)
                && board.digit(outline).is_none()
                && !explained.contains(&outline.bounds.first)
            {
                let name = board.text(name.place);
                let cause = causes.entry(name).or_insert_with(|| cause(drawing, name, file));
                found.push((
                    cause.problem(&format!("the chip `{name}` is left out: ")),
                    Some(outline.bounds),
                ));
            } else if let (Some(name), Some(child)) = (outline.name, child)
                && drawing.chip.children[*child].chip.ports().next().is_some()
                && outline.ports.iter().all(|(_, pins)| pins.is_empty())
                && !explained.contains(&outline.bounds.first)
            {
                let message = format!("no wire reaches the chip `{}`", board.text(name.place));
                let help = Some("drag wire up to its pins, or use Erase".to_owned());
                found.push((
                    Problem { at: None, message, help, error: false },
                    Some(outline.bounds),
                ));
            }
        }
        let tell = |fault| Told::of(fault, sources, board.file(), file);
        found.extend(drawn.into_iter().map(|(fault, at)| (tell(fault).problem(""), Some(at))));

        // Another file's first fault leads there, where the rest can be seen.
        let mut files = HashSet::new();
        for fault in others.into_iter().sorted_by_key(|it| it.severity != Severity::Error) {
            let other = fault.place().map(|it| it.file).filter(|&it| it != board.file());
            if other.is_none_or(|it| files.insert(it))
                && causes.values().all(|it| it.message != fault.message)
            {
                let chip = other.and_then(|it| chip_from(drawing, it));
                found.push((tell(fault).problem(""), chip.map(|it| it.bounds)));
            }
        }

        found.sort_by_key(|(problem, _)| !problem.error);
        let placed = found.into_iter().map(|(problem, bounds)| {
            let area =
                bounds.and_then(|it| Area::around([it.first, it.last].map(|at| origin.point(at))));
            (Problem { at: area.map(middle), ..problem }, area)
        });
        Self { found: placed.collect(), is_cut_short }
    }

    /// The list, the marks, and what the list lacks. A warning at a `locked` cell is left out: a
    /// level starts with loose ends.
    pub fn shown(&self, locked: &HashSet<Point>) -> (Vec<Problem>, Vec<Mark>, Option<Unlisted>) {
        let is_locked = |problem: &Problem| problem.at.is_some_and(|at| locked.contains(&at));
        let shown = self.found.iter().filter(|(it, _)| it.error || !is_locked(it));
        let listed = shown.clone().take(MOST_LISTED).map(|it| it.0.clone());
        let marks =
            shown.clone().filter_map(|(it, area)| Some(Mark { area: (*area)?, error: it.error }));
        let count = shown.count().saturating_sub(MOST_LISTED);
        let unlisted = Unlisted { count, is_exact: !self.is_cut_short };
        (listed.collect(), marks.collect(), (count > 0 || self.is_cut_short).then_some(unlisted))
    }
}

impl Told {
    /// `own` is the number of the board's own text among `sources`.
    fn of(fault: &Diagnostic, sources: &Sources, own: u32, file: &BoardFile) -> Self {
        let place = fault.place().filter(|place| place.file != own);
        let location = place.and_then(|place| sources.location(place)).map(|location| {
            let (location, folder) = (Path::new(&location), file.path.with_file_name(""));
            location.strip_prefix(folder).unwrap_or(location).display().to_string()
        });
        let help = if location.is_some() { Some("mend that file".into()) } else { advice(fault) };
        let (message, error) = (fault.message.clone(), fault.severity == Severity::Error);
        Self { location, message, help, error }
    }

    fn problem(&self, opening: &str) -> Problem {
        let within = self.location.as_ref().map(|it| format!("in `{it}`, ")).unwrap_or_default();
        let message = format!("{opening}{within}{}", self.message);
        Problem { at: None, message, help: self.help.clone(), error: self.error }
    }
}

/// The chip, word or cell at which a fault stands. A `use` or `clock` line has none.
fn cells(Drawing { board, .. }: &Drawing, fault: &Diagnostic) -> Option<Bounds> {
    let at = board.position(fault.place()?)?;
    match (board.outline_at(at), board.word_at(at)) {
        (Some(outline), _) => Some(board.outlines[outline].bounds),
        (_, Some(word)) if word.kind == WordKind::Statement => None,
        (_, Some(word)) => Some(Bounds { first: word.position, last: word.last() }),
        _ => Bounds::of([at]),
    }
}

/// Why a chip cannot be built. It is tried again with no `use` line but its own, so that the first
/// error is surely the cause.
fn cause(Drawing { board, .. }: &Drawing, name: &str, file: &BoardFile) -> Told {
    let mut compiler = relayc_exchange::compiler(file.host.files());
    let (own, ignored) = (compiler.session.sources.add("", ""), &mut Diagnostics::default());
    if let Ok(name) = parse_chip_name(name, own, ignored) {
        let mut lines = board.statements().map(|it| parse_file(board.text(it.place), own, ignored));
        if let Some(line) = lines.find(|line| brings_in(line, name.name.name)) {
            let module = compiler.add_module(&file.path, line);
            let _ = compiler.chip(module, &name);
        }
    }
    let Session { diagnostics, sources, .. } = &compiler.session;
    match diagnostics.iter().find(|it| it.severity == Severity::Error) {
        Some(fault) => Told::of(fault, sources, own, file),
        None => {
            let help = Some("mend that in a text editor".to_owned());
            Told { location: None, message: "a `use` line has an error".into(), help, error: true }
        }
    }
}

fn brings_in(line: &File, name: Name) -> bool {
    line.items.iter().any(|item| match &item.kind {
        ItemKind::Use(Use { imports: Imports::Whole(it), .. }) => it.name == name,
        ItemKind::Use(Use { imports: Imports::Names(all), .. }) => {
            all.iter().any(|it| it.alias.unwrap_or(it.name).name == name)
        }
        _ => false,
    })
}

/// The first chip on the board that holds anything from `file`.
fn chip_from(drawing: &Drawing, file: u32) -> Option<&Outline> {
    let holds = |child: usize| {
        drawing.chip.children[child].chip.definitions().iter().any(|it| it.place.file == file)
    };
    let mut chips = drawing.board.outlines.iter().zip(&drawing.children);
    Some(chips.find(|(_, child)| child.is_some_and(holds))?.0)
}

fn middle(area: Area) -> Point {
    Point::new(area.left.midpoint(area.right), area.top.midpoint(area.bottom))
}
