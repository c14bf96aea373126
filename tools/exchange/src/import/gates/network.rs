//! The contacts of one gate: its decision diagram, with a changeover for each decision.
//!
//! One contact of each changeover is closed, so a single path leads away from the supply, and it
//! ends at the output exactly when the function is true. Power that runs backwards along another
//! closed contact finds no other way on.

use itertools::Itertools;

use super::gate::{Table, cofactors, depends_on};

/// Its points are numbered: 0 is the supply, 1 the output, and the rest are private wires.
pub struct Network {
    pub points: usize,
    pub contacts: Vec<Branch>,
}

pub struct Branch {
    pub from: usize,
    pub to: usize,
    pub input: usize,
    pub normally_closed: bool,
}

impl Network {
    /// `table` is not constant.
    pub fn new(table: Table, input_count: usize) -> Self {
        let order = best_order(table, input_count);
        // Each point stands for the function that is left to decide from there.
        let mut points = vec![table, Table::MAX];
        let mut contacts = Vec::new();
        for input in order {
            for from in 0..points.len() {
                let decided = contacts.iter().any(|it: &Branch| it.from == from);
                if decided || !depends_on(points[from], input) {
                    continue;
                }
                let ways = cofactors(points[from], input).into_iter().zip([true, false]);
                for (rest, normally_closed) in ways.filter(|&(rest, _)| rest != 0) {
                    let to = points.iter().position(|&point| point == rest).unwrap_or_else(|| {
                        points.push(rest);
                        points.len() - 1
                    });
                    contacts.push(Branch { from, to, input, normally_closed });
                }
            }
        }
        Self { points: points.len(), contacts }
    }
}

/// The order of inputs that needs the fewest contacts. What an input costs depends on which
/// inputs come before it, but not on their order (Friedman and Supowit), so sets are searched.
fn best_order(table: Table, input_count: usize) -> Vec<usize> {
    struct Start {
        order: Vec<usize>,
        contacts: usize,
        /// The functions that remain once these inputs are known.
        rests: Vec<Table>,
    }
    let mut best = vec![Start { order: Vec::new(), contacts: 0, rests: vec![table] }];
    for set in 1..1usize << input_count {
        let members = (0..input_count).filter(|input| set >> input & 1 == 1);
        let costs = members.map(|last| {
            let before = &best[set ^ 1 << last];
            let decisions = before.rests.iter().filter(|&&rest| depends_on(rest, last));
            let ways = decisions.flat_map(|&rest| cofactors(rest, last));
            (before.contacts + ways.filter(|&rest| rest != 0).count(), last)
        });
        let (contacts, last) = costs.min().expect("the set is not empty");
        let before = &best[set ^ 1 << last];
        let rests = before.rests.iter().flat_map(|&rest| cofactors(rest, last));
        let order = [&before.order[..], &[last]].concat();
        best.push(Start { order, contacts, rests: rests.sorted_unstable().dedup().collect() });
    }
    best.pop().expect("there is the empty set").order
}
