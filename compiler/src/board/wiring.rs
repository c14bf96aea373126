//! Which wire each cell belongs to.

use petgraph::unionfind::UnionFind;
use relayc_runtime::{ChipBuilder, TooLarge, Wire};

use super::{Board, Cell, Glyph, Position, Side, Sides, WordKind};

/// A cell has one node for each conductor in it: two in a bridge, and one for each joined side
/// of a switch or diode.
#[derive(Clone, Debug)]
pub(super) struct Wiring {
    /// By the index of a cell. Its other nodes follow.
    first_nodes: Vec<u32>,
    wires: Vec<Wire>,
}

/// The node of the supply.
const POWER: u32 = 0;

impl Wiring {
    /// Goes over the rows once, so the shape of a wire has no bearing on the time that it takes.
    pub(super) fn trace(board: &Board, builder: &mut ChipBuilder) -> Result<Self, TooLarge> {
        let grid = &board.grid;
        let mut joined = UnionFind::<u32>::new(1);
        let mut first_nodes: Vec<u32> = Vec::with_capacity(grid.len());
        for row in 0..grid.height() {
            let (cells, above) = (grid.row(row), grid.row(row.wrapping_sub(1)));
            for (column, &cell) in cells.iter().enumerate() {
                let index = first_nodes.len();
                let west = cell
                    .joins
                    .has(Side::West)
                    .then(|| first_nodes[index - 1] + node_within(cells[column - 1], Side::East));
                let north = cell.joins.has(Side::North).then(|| {
                    first_nodes[index - above.len()] + node_within(above[column], Side::South)
                });
                let first = match (cell.glyph, node_count(cell), west.or(north)) {
                    (Glyph::Power, ..) | (_, 0, _) => POWER,
                    (_, 1, Some(neighbour)) => neighbour,
                    (_, count, _) => (0..count).map(|_| joined.new_set()).min().unwrap_or(POWER),
                };
                for (side, neighbour) in [(Side::West, west), (Side::North, north)] {
                    if let Some(neighbour) = neighbour {
                        joined.union(first + node_within(cell, side), neighbour);
                    }
                }
                first_nodes.push(first);
            }
        }
        for label in board.words.iter().filter(|word| word.kind == WordKind::Label) {
            let first = grid.index(label.position).expect("a word stands on stored cells");
            for &node in &first_nodes[first..first + label.width as usize] {
                joined.union(first_nodes[first], node);
            }
        }
        Ok(Self { first_nodes, wires: number(joined, builder)? })
    }

    /// See [`Drawing::wire`](super::Drawing::wire).
    pub(super) fn wire(&self, board: &Board, position: Position, side: Side) -> Option<Wire> {
        let (index, cell) = (board.grid.index(position)?, board.grid.cell(position));
        let has_node =
            if has_node_a_side(cell) { cell.joins.has(side) } else { node_count(cell) > 0 };
        has_node.then(|| self.wires[(self.first_nodes[index] + node_within(cell, side)) as usize])
    }
}

/// Gives each set of nodes a wire, in reading order.
fn number(joined: UnionFind<u32>, builder: &mut ChipBuilder) -> Result<Vec<Wire>, TooLarge> {
    let roots = joined.into_labeling();
    let mut wires = vec![None; roots.len()];
    wires[roots[POWER as usize] as usize] = Some(Wire::POWER);
    let wire_of = |&root: &u32| match wires[root as usize] {
        Some(wire) => Ok(wire),
        None => Ok(*wires[root as usize].insert(builder.wire()?)),
    };
    roots.iter().map(wire_of).collect()
}

fn has_node_a_side(cell: Cell) -> bool {
    matches!(cell.glyph, Glyph::Switch { .. } | Glyph::Diode(_))
}

fn node_count(cell: Cell) -> u32 {
    match cell.glyph {
        Glyph::Bridge => 2,
        _ if has_node_a_side(cell) => cell.joins.count(),
        glyph => u32::from(!glyph.reach().is_empty()),
    }
}

fn node_within(cell: Cell, side: Side) -> u32 {
    match cell.glyph {
        Glyph::Bridge => u32::from(Sides::HORIZONTAL.has(side)),
        _ if has_node_a_side(cell) => cell.joins.rank(side),
        _ => 0,
    }
}
