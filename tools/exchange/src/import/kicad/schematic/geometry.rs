//! Points, and the lines that pass through them.

use itertools::Itertools;
use relayc_compiler::Fault;
use relayc_runtime::Place;

use crate::import::kicad::budget::Budget;
use crate::kicad::sexpr::{Expr, damaged};

/// In KiCad's own unit, of 100 nm.
pub type Point = [i64; 2];

/// The first two numbers of a list.
pub fn point(list: Expr) -> Result<Point, Fault> {
    let units = |position| match (list.number::<f64>(position)? * 1e4).round() {
        units if units.abs() < 5e8 => Ok(units as i64),
        _ => Err(damaged(list.place(), "this lies far off any sheet")),
    };
    Ok([units(0)?, units(1)?])
}

/// Each point that lies on a line, with that line, both by their indices.
///
/// For each direction that lines take, the points are sorted across it and then along it, which
/// puts those of one line side by side.
pub fn hits(
    points: &[Point],
    lines: &[[Point; 2]],
    (budget, place): (&mut Budget, Place),
) -> Result<Vec<[usize; 2]>, Fault> {
    let directions = (0..lines.len()).filter_map(|it| Some((direction(lines[it])?, it)));
    let mut hits = Vec::new();
    for parallel in directions.sorted_unstable().collect_vec().chunk_by(|a, b| a.0 == b.0) {
        budget.spend(points.len() / 4, place)?;
        let [dx, dy] = parallel[0].0;
        let key = |[x, y]: Point| (x * dy - y * dx, x * dx + y * dy);
        let sorted = points.iter().map(|&it| key(it)).zip(0..).sorted_unstable().collect_vec();
        for &(_, line) in parallel {
            let [a, b] = lines[line].map(key);
            let first = sorted.partition_point(|it| it.0 < a.min(b));
            let inside = &sorted[first..sorted.partition_point(|it| it.0 <= a.max(b))];
            budget.spend(inside.len().saturating_sub(2), place)?;
            hits.extend(inside.iter().map(|&(_, point)| [point, line]));
        }
    }
    Ok(hits)
}

/// The same for all parallel lines. A line of no length has none.
fn direction([a, b]: [Point; 2]) -> Option<Point> {
    let step = [0, 1].map(|axis| a.max(b)[axis] - a.min(b)[axis]);
    let [mut divisor, mut rest] = step.map(i64::abs);
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    (divisor != 0).then(|| step.map(|it| it / divisor))
}
