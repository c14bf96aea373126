//! The ways that `why` finds, as cells for the page to animate.

use std::collections::{HashMap, VecDeque};

use itertools::Itertools;
use relayc_compiler::board::{Drawing, Glyph, Position, Side, Word};
use relayc_runtime::Segment;
use relayc_verify::Part;
use relayc_verify::why::Tracer;

use crate::caption::Caption;
use crate::circuit::Circuit;
use crate::geometry::{Area, Point};
use crate::protocol::Trace;

/// Looking further would stall each frame on a huge board.
const MOST_CELLS: usize = 50_000;

/// Where a way passes from one segment to the next.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Stop {
    Cell(Position),
    /// By the index of its outline.
    Chip(usize),
}

impl Circuit {
    /// `is_output` knows the labels that nobody is meant to set.
    pub fn trace(&self, from: Point, is_output: impl Fn(&str) -> bool) -> Option<Trace> {
        let target = self.origin.position(from)?;
        let tracer = self.tracer.get_or_init(|| {
            let (outputs, inputs): (Vec<_>, Vec<_>) =
                self.ports().into_iter().partition(|it| is_output(&it.0));
            let is_input = |bit: &Segment| inputs.iter().any(|it| it.1.contains(bit));
            let outputs = outputs.into_iter().flat_map(|it| it.1).filter(|it| !is_input(it));
            Tracer::of(&self.live.netlist, &[]).with_outputs(outputs)
        });
        let feed = tracer.feed(&self.live, self.segment(target, Side::East)?);
        let (mut runs, mut gaps, mut chips) = (Vec::new(), Vec::new(), Vec::new());
        let mut caption = Caption::default();
        let is_source = |at| self.port_at(self.origin.point(at)).is_none_or(|it| !is_output(&it.0));
        for way in feed.ways().iter().chain(feed.blocked()) {
            let (mut last, mut segment, first) = (None, way.source, runs.len());
            for hop in &way.hops {
                let stop = self.stop(hop.part)?;
                runs.extend(self.leg(last, stop, segment, is_source));
                chips.extend(self.outline_at(stop));
                if !hop.conducts {
                    gaps.push(self.cells_of(stop));
                    let inside = self.outline_at(stop).map(|it| self.chip_name(it));
                    caption.gaps.push((hop.part, inside));
                    let coil = inside.and(hop.part.coil(self.live.netlist.circuit()));
                    if let Some(label) = coil.and_then(|it| self.off_label(stop, it)) {
                        gaps.push(self.word_area(label));
                        caption.sources.push((self.drawing.board.text(label.place), false));
                    }
                }
                (last, segment) = (Some(stop), hop.to);
            }
            runs.extend(self.leg(last, Stop::Cell(target), segment, is_source));
            let label = runs.get(first).and_then(|run| self.drawing.board.word_at(run[0]));
            if let Some(label) = label.filter(|_| way.source != Segment::POWER) {
                gaps.extend((!way.source_is_on).then(|| self.word_area(label)));
                caption.sources.push((self.drawing.board.text(label.place), way.source_is_on));
            }
        }
        // A chip that only joins two pins has no part on the way.
        let ends = runs.iter().flat_map(|run| [run[0], run[run.len() - 1]]);
        chips.extend(ends.filter_map(|at| self.drawing.board.outline_at(at)));
        let chips = chips
            .into_iter()
            .filter(|&it| self.drawing.children[it].is_some())
            .unique()
            .collect_vec();
        caption.chips = chips.iter().map(|&it| self.chip_name(it)).collect();
        let points = |run: Vec<_>| run.into_iter().map(|at| self.origin.point(at)).collect();
        Some(Trace {
            from,
            powered: feed.is_powered(),
            runs: runs.into_iter().unique().map(points).collect(),
            gaps: gaps.into_iter().unique_by(|it| it.corner()).collect(),
            chips: chips.into_iter().map(|it| self.cells_of(Stop::Chip(it))).collect(),
            caption: caption.text(&feed),
        })
    }

    /// The label that is wired to `coil` in the chip at `stop`, unless that is pulled in.
    fn off_label(&self, stop: Stop, coil: Segment) -> Option<&Word> {
        let board = &self.drawing.board;
        let is_label = |at| matches!(board.grid.glyph(at), Glyph::Label(_));
        let run = self
            .way(&self.doors(stop), coil, is_label)
            .filter(|_| !self.live.is_pulled_in(coil))?;
        board.word_at(run[0])
    }

    fn stop(&self, part: Part) -> Option<Stop> {
        let (Drawing { board, .. }, netlist) = (&self.drawing, &self.live.netlist);
        let (owner, _) = part.owner(netlist);
        match owner.ancestors().filter_map(|it| it.parent.as_ref()).last() {
            Some((_, chip)) => board.outline_at(board.position(chip.place)?).map(Stop::Chip),
            None => board.position(part.place(netlist)).map(Stop::Cell),
        }
    }

    fn outline_at(&self, stop: Stop) -> Option<usize> {
        match stop {
            Stop::Cell(at) => self.drawing.board.outline_at(at),
            Stop::Chip(outline) => Some(outline),
        }
    }

    fn chip_name(&self, outline: usize) -> &str {
        let board = &self.drawing.board;
        board.outlines[outline].name.map_or("", |word| board.text(word.place))
    }

    fn cells_of(&self, stop: Stop) -> Area {
        match stop {
            Stop::Cell(at) => Area::at(self.origin.point(at)),
            Stop::Chip(outline) => self.area(self.drawing.board.outlines[outline].bounds),
        }
    }

    /// The cells at which a wire may meet `stop`.
    fn doors(&self, stop: Stop) -> Vec<Position> {
        match stop {
            Stop::Cell(at) => vec![at],
            Stop::Chip(outline) => {
                let ports = &self.drawing.board.outlines[outline].ports;
                ports.iter().flat_map(|(_, pins)| pins).copied().collect()
            }
        }
    }

    /// Along one segment, from a stop or else from its source. Where no wire joins the two ends,
    /// each runs to a label, the supply, or the pin of another chip.
    fn leg(
        &self,
        start: Option<Stop>,
        end: Stop,
        segment: Segment,
        is_source: impl Fn(Position) -> bool,
    ) -> Vec<Vec<Position>> {
        if start == Some(end) {
            return Vec::new();
        }
        let doors = [start, Some(end)].map(|stop| stop.map_or(Vec::new(), |it| self.doors(it)));
        if start.is_some()
            && let Some(run) = self.way(&doors[1], segment, |at| doors[0].contains(&at))
        {
            return vec![run];
        }
        let glyph = |at| self.drawing.board.grid.glyph(at);
        let [mut away, towards] = doors.each_ref().map(|doors| {
            let is_terminal =
                |at| matches!(glyph(at), Glyph::Label(_) | Glyph::Power | Glyph::Input);
            let is_pin = |at| matches!(glyph(at), Glyph::Pin(_)) && !doors.contains(&at);
            let is_supply = |at| glyph(at) == Glyph::Power;
            let supplied = (segment == Segment::POWER).then(|| self.way(doors, segment, is_supply));
            let is_start = |at| start.is_none() && is_terminal(at) && is_source(at);
            (supplied.flatten())
                .or_else(|| self.way(doors, segment, is_start))
                .or_else(|| self.way(doors, segment, is_terminal))
                .or_else(|| self.way(doors, segment, is_pin))
        });
        away.iter_mut().for_each(|run| run.reverse());
        away.into_iter().chain(towards).collect()
    }

    /// The shortest way along `segment`, from the nearest cell that `is_goal` to one of `ends`.
    fn way(
        &self,
        ends: &[Position],
        segment: Segment,
        is_goal: impl Fn(Position) -> bool,
    ) -> Option<Vec<Position>> {
        let grid = &self.drawing.board.grid;
        // Each cell comes with the side towards which it was entered, for the sake of bridges.
        let mut reached = VecDeque::from_iter(ends.iter().map(|&end| (end, None)));
        let mut next_of = HashMap::new();
        while let Some(step @ (at, heading)) =
            reached.pop_front().filter(|_| next_of.len() < MOST_CELLS)
        {
            if is_goal(at) {
                let steps = std::iter::successors(Some(step), |step| next_of.get(step).copied());
                return Some(steps.map(|(at, _)| at).collect());
            }
            let cell = grid.cell(at);
            let may_leave = |&side: &Side| match cell.glyph {
                Glyph::Switch { .. } | Glyph::Diode(_) if heading.is_some() => false,
                Glyph::Bridge if heading.is_some_and(|heading| heading != side) => false,
                _ => self.segment(at, side) == Some(segment),
            };
            for side in cell.joins.iter().filter(may_leave) {
                let next = (at.step(side), Some(side));
                next_of.entry(next).or_insert_with(|| {
                    reached.push_back(next);
                    step
                });
            }
        }
        None
    }
}
