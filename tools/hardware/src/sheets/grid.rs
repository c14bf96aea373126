//! One ladder, laid out in rows and cells.
//!
//! Symbols stand in cells. Pins that are joined meet on an upright line between two cells, as far
//! to the left as the symbols before it allow. Rows are filled depth first from the left, each
//! symbol as high as there is room. That draws series, parallel, trees and bridges with no crossing
//! if the branches are taken in the right order, so several orders are tried.

use std::ops::{Range, RangeInclusive};

use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::elements::Element;
use crate::machine::Net;

/// Between the rails. Loads stand in the last.
pub const CELLS: usize = 6;
const MOST_ROWS: usize = 18;
const MOST_CROSSINGS: usize = 2;
const ORDERS: usize = 8;

#[derive(Clone, Default)]
pub struct Grid {
    pub rows: usize,
    pub ways: Vec<Way>,
    /// Of each joint: its line is the left edge of this cell.
    pub columns: Vec<usize>,
}

/// What lies along one row. A changeover has two, one for each throw.
#[derive(Clone, Copy)]
pub struct Way {
    pub thing: Thing,
    /// Which of an element's ends, other than its first, this way has.
    pub throw: usize,
    /// Left and right.
    pub ends: [End; 2],
    pub cell: usize,
    pub row: usize,
    /// For the lower throw of a changeover, the way of the upper one, which has the common.
    pub under: Option<usize>,
    /// A lower throw that meets its joint just under the rung of the upper one, and has that row.
    pub is_level: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Thing {
    Element(usize),
    Label { net: Net, is_fed: bool },
}

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Open,
    Rail,
    Joint(usize),
}

/// Pins that are joined by lines.
#[derive(Clone, Copy, PartialEq)]
pub struct Joint {
    pub id: (usize, usize),
    pub net: Net,
    /// If it has fewer, it needs a label.
    pub pins_of_net: usize,
}

impl Way {
    fn new(thing: Thing, throw: usize, ends: [End; 2]) -> Self {
        Self { thing, throw, ends, cell: 0, row: 0, under: None, is_level: false }
    }
}

impl Grid {
    pub fn table(members: &[usize]) -> Self {
        let way = |(row, &it)| Way { row, ..Way::new(Thing::Element(it), 0, [End::Open; 2]) };
        Self {
            rows: members.len(),
            ways: members.iter().enumerate().map(way).collect(),
            columns: Vec::new(),
        }
    }

    /// `None` if it is too large, leads in a circle, or would be tangled.
    pub fn ladder(
        elements: &[Element],
        members: &[usize],
        joint: impl Fn(usize, usize) -> Joint,
    ) -> Option<Self> {
        let mut grid = Self::unplaced(elements, members, joint);
        grid.choose_cells()?;
        let (mut random, mut best) = (Random::seed_from_u64(0), None::<(usize, Self)>);
        for _ in 0..ORDERS {
            match Filler::fill(grid.clone(), elements).map(|it| (it.crossings(), it)) {
                Some((0, plain)) => return Some(plain.tidied(elements)),
                Some(it) if it.0 < best.as_ref().map_or(MOST_CROSSINGS + 1, |best| best.0) => {
                    best = Some(it)
                }
                _ => {}
            }
            grid.ways.shuffle(&mut random);
        }
        best.map(|it| it.1.tidied(elements))
    }

    fn unplaced(
        elements: &[Element],
        members: &[usize],
        joint: impl Fn(usize, usize) -> Joint,
    ) -> Self {
        // Each joint, with how many pins it meets on their left and on their right.
        let (mut joints, mut ways) = (Vec::<(Joint, [usize; 2])>::new(), Vec::new());
        for &index in members {
            let element = &elements[index];
            let mut ends = (0..element.ends.len()).map(|end| {
                if element.is_on_rail(end) {
                    return End::Rail;
                }
                let joint = joint(index, end);
                let known = joints.iter().position(|it| it.0 == joint).unwrap_or(joints.len());
                joints.extend((known == joints.len()).then_some((joint, [0; 2])));
                joints[known].1[element.side(end)] += 1;
                End::Joint(known)
            });
            let first = ends.next().unwrap_or(End::Open);
            for (throw, other) in (1..).zip(ends.pad_using(1, |_| End::Open)) {
                let ends = if element.is_reversed { [other, first] } else { [first, other] };
                ways.push(Way::new(Thing::Element(index), throw, ends));
            }
        }
        for (index, &(Joint { net, pins_of_net, .. }, [leaving, feeding])) in
            joints.iter().enumerate()
        {
            if leaving == 0 || feeding == 0 || leaving + feeding < pins_of_net {
                let (is_fed, joint) = (feeding > 0, End::Joint(index));
                let ends = if is_fed { [joint, End::Open] } else { [End::Open, joint] };
                ways.push(Way::new(Thing::Label { net, is_fed }, 0, ends));
            }
        }
        Self { rows: 0, ways, columns: vec![0; joints.len()] }
    }

    fn choose_cells(&mut self) -> Option<()> {
        let Self { ways, columns, .. } = self;
        let is_same = |a: &Way, b: &Way| a.thing == b.thing && a.throw < b.throw;
        let mut has_moved = true;
        while std::mem::take(&mut has_moved) {
            for symbol in ways.chunk_by_mut(is_same) {
                let cell = joints(symbol, 0).map(|it| columns[it]).max().unwrap_or(0);
                for joint in joints(symbol, 1) {
                    has_moved |= columns[joint] <= cell;
                    columns[joint] = columns[joint].max(cell + 1);
                }
                (cell < CELLS).then(|| symbol.iter_mut().for_each(|way| way.cell = cell))?;
            }
        }
        for symbol in ways.chunk_by_mut(is_same) {
            let cell = match joints(symbol, 1).map(|it| columns[it]).min() {
                None if symbol[0].ends[1] == End::Open && symbol[0].ends[0] == End::Rail => 0,
                None => CELLS - 1,
                Some(column) if symbol[0].ends[0] == End::Open => column - 1,
                Some(_) => symbol[0].cell,
            };
            symbol.iter_mut().for_each(|way| way.cell = cell);
        }
        Some(())
    }

    /// The cells that a way takes, with its wires.
    pub fn span(&self, way: &Way) -> Range<usize> {
        let edge = |side: usize| match way.ends[side] {
            End::Open => way.cell + side,
            End::Rail => CELLS * side,
            End::Joint(joint) => self.columns[joint],
        };
        edge(0)..edge(1)
    }

    /// Where each wire meets a joint's line, from the top: its row, and whether it is level.
    pub fn meetings(&self, joint: usize) -> Vec<(usize, bool)> {
        let ways = self.ways.iter().filter(|way| way.ends.contains(&End::Joint(joint)));
        ways.map(|way| (way.row, way.is_level)).sorted_unstable().collect()
    }

    /// Those that a joint's line reaches.
    fn rows_of(&self, joint: usize) -> RangeInclusive<usize> {
        let met = self.meetings(joint);
        met[0].0..=met[met.len() - 1].0
    }

    /// Takes out needless bends, and the rows that this leaves empty.
    fn tidied(mut self, elements: &[Element]) -> Self {
        for index in 0..self.ways.len() {
            let way = self.ways[index];
            let Some(joint) = joints(&[way], 1).chain(joints(&[way], 0)).next() else { continue };
            let has_mirror =
                matches!(way.thing, Thing::Element(it) if elements[it].mirror.is_some());
            if self.span(&way).len() > 1 || has_mirror && way.under.is_none() {
                continue;
            }
            if let Some(upper) = way.under.map(|it| self.ways[it].row) {
                let on_line = self.columns.iter().positions(|&it| it == self.columns[joint]);
                let mut others = on_line.filter(|&it| it != joint).flat_map(|it| self.meetings(it));
                if !others.any(|it| (upper, true) <= it && it.0 <= way.row) {
                    self.ways[index] = Way { row: upper, is_level: true, ..way };
                    continue;
                }
            }
            if joints(&[way], 0).count() == 0 && !self.ways.iter().any(|it| it.under == Some(index))
            {
                // What starts a rung, or a lower throw, comes down to the first thing that it feeds.
                let Some(&(row, false)) = self.meetings(joint).get(1) else { continue };
                let mut passed = self.ways.iter().filter(|it| way.row < it.row && it.row <= row);
                if self.meetings(joint)[0].0 == way.row
                    && !passed.any(|it| self.span(it).contains(&way.cell))
                {
                    self.ways[index].row = row;
                }
            }
        }
        let used = self.ways.iter().map(|way| way.row).sorted_unstable().dedup().collect_vec();
        self.ways.iter_mut().for_each(|way| way.row = used.partition_point(|&it| it < way.row));
        Self { rows: used.len(), ..self }
    }

    fn crossings(&self) -> usize {
        let across = |(joint, &column): (usize, &usize)| {
            let rows = self.rows_of(joint);
            let passing = self.ways.iter().filter(|way| rows.contains(&way.row));
            passing
                .map(|way| self.span(way))
                .filter(|it| it.start < column && column < it.end)
                .count()
        };
        self.columns.iter().enumerate().map(across).sum()
    }
}

fn joints(ways: &[Way], side: usize) -> impl Iterator<Item = usize> {
    ways.iter().filter_map(
        move |way| if let End::Joint(joint) = way.ends[side] { Some(joint) } else { None },
    )
}

/// Gives the ways their rows.
struct Filler<'a> {
    grid: Grid,
    elements: &'a [Element],
    is_placed: Vec<bool>,
    /// The first row of each joint that has been reached.
    tops: Vec<Option<usize>>,
    /// The lowest way in each cell, and then in the margin, where the mirrors are.
    cells: [Option<usize>; CELLS + 1],
    /// The lowest joint on each line, and its last row.
    lines: [Option<(usize, usize)>; CELLS + 1],
}

impl<'a> Filler<'a> {
    fn fill(grid: Grid, elements: &'a [Element]) -> Option<Grid> {
        let (is_placed, tops) = (vec![false; grid.ways.len()], vec![None; grid.columns.len()]);
        let starts =
            grid.ways.iter().positions(|way| !matches!(way.ends[0], End::Joint(_))).collect_vec();
        let (cells, lines) = Default::default();
        let mut filler = Self { grid, elements, is_placed, tops, cells, lines };
        starts.into_iter().try_for_each(|way| filler.follow(way, 0))?;
        Some(filler.grid)
    }

    /// Places a way, and all that it is the first to lead to.
    fn follow(&mut self, index: usize, highest: usize) -> Option<()> {
        if self.is_placed[index] {
            return Some(());
        }
        let way = self.grid.ways[index];
        let twin =
            self.grid.ways.iter().position(|it| it.thing == way.thing && it.throw != way.throw);
        let is_new = |joint: &usize| self.tops[*joint].is_none();
        let onward = joints(&[way], 1).find(is_new);
        let row = self.place(index, twin.filter(|&it| self.is_placed[it]), highest)?;
        if let Some(joint) = onward {
            let next =
                self.grid.ways.iter().positions(|it| it.ends[0] == End::Joint(joint)).collect_vec();
            next.into_iter().try_for_each(|way| self.follow(way, row))?;
        }
        match (twin, way.thing) {
            (Some(twin), Thing::Element(it)) if !self.elements[it].is_reversed => {
                self.follow(twin, row)
            }
            _ => Some(()),
        }
    }

    fn place(&mut self, index: usize, under: Option<usize>, highest: usize) -> Option<usize> {
        let mut way = Way { under, ..self.grid.ways[index] };
        let mut cells = Vec::new();
        if let Thing::Element(element) = way.thing {
            let element = &self.elements[element];
            if under.is_some() {
                // Its lead comes down within the cell, so nothing may lie between.
                (self.cells[way.cell] == under).then_some(())?;
                way.ends[element.side(0)] = End::Open;
            } else if element.mirror.is_some() {
                cells.push(CELLS);
            }
        }
        cells.extend(self.grid.span(&way));
        let below =
            cells.iter().filter_map(|&cell| Some(self.grid.ways[self.cells[cell]?].row + 1));
        way.row = below.fold(highest, usize::max);
        let met = [0, 1].into_iter().flat_map(|side| joints(&[way], side).next()).collect_vec();
        for &joint in &met {
            let highest = match (self.tops[joint], self.lines[self.grid.columns[joint]]) {
                (Some(top), line) => (line?.0 == joint).then_some(top)?,
                (None, line) => line.map_or(0, |(_, last)| last + 1),
            };
            way.row = way.row.max(highest);
        }
        for joint in met {
            let line = &mut self.lines[self.grid.columns[joint]];
            *line = Some((joint, line.map_or(0, |it| it.1).max(way.row)));
            self.tops[joint].get_or_insert(way.row);
        }
        cells.into_iter().for_each(|cell| self.cells[cell] = Some(index));
        (self.grid.ways[index], self.is_placed[index]) = (way, true);
        self.grid.rows = self.grid.rows.max(way.row + 1);
        (way.row < MOST_ROWS).then_some(way.row)
    }
}
