//! An ASCII file may list its gates in any order.

use rustc_hash::{FxHashMap, FxHashSet};

use super::parse::{Graph, Literal};

/// Each after its operands, if every literal has one definition and that is not circular.
pub fn sorted_gates(graph: &Graph) -> Result<Vec<[Literal; 3]>, String> {
    let mut defined = FxHashSet::from_iter([0]);
    if let Some(literal) = graph.defined().find(|it| !defined.insert(it / 2)) {
        return Err(format!("literal {literal} is defined twice"));
    } else if let Some(literal) = graph.used().find(|it| !defined.contains(&(it / 2))) {
        return Err(format!("literal {literal} is used but never defined"));
    }
    // The gates that are not yet placed, and whether each is on the path of the depth-first search.
    let mut open = FxHashMap::from_iter(graph.gates.iter().map(|&it| (it[0] / 2, (it, false))));
    let mut path = Vec::from_iter(graph.gates.iter().rev().map(|gate| gate[0] / 2));
    let mut sorted = Vec::with_capacity(open.len());
    while let Some(variable) = path.pop() {
        let Some((gate, is_on_path)) = open.get_mut(&variable) else { continue };
        *is_on_path = true;
        let gate = *gate;
        match gate[1..].iter().find_map(|operand| open.get(&(operand / 2))) {
            Some(([literal, ..], true)) => {
                return Err(format!("the AND gate {literal} depends on itself"));
            }
            Some(([literal, ..], false)) => path.extend([variable, literal / 2]),
            None => {
                open.remove(&variable);
                sorted.push(gate);
            }
        }
    }
    Ok(sorted)
}
