//! Some wires in the last ticks of a run, as a table.

use std::fmt;

use itertools::Itertools;
use relayc_compiler::path::Wires;
use relayc_runtime::{Engine, Netlist};

use crate::probe;

const LAST_TICKS: u64 = 8;
const MOST_ROWS: usize = 8;
/// Wider wires would not fit in a row.
const WIDEST_SHOWN: u32 = 64;

#[derive(Clone, Debug)]
pub struct Chart {
    rows: Vec<(String, Wires)>,
    /// After so many ticks, the first column is due.
    pub first: u64,
    /// The names, and then each tick.
    columns: Vec<Vec<String>>,
}

impl Chart {
    /// For a run of so many `ticks`.
    pub fn new(wires: impl Iterator<Item = (String, Wires)>, ticks: u64) -> Self {
        let narrow = wires.filter(|(_, wires)| wires.bus.width() <= WIDEST_SHOWN);
        let rows = narrow.unique_by(|(name, _)| name.clone()).take(MOST_ROWS).collect_vec();
        let names = ["tick".to_owned()].into_iter().chain(rows.iter().map(|it| it.0.clone()));
        Self { columns: vec![names.collect()], rows, first: ticks.saturating_sub(LAST_TICKS) + 1 }
    }

    pub fn names(&self) -> &[String] {
        &self.columns[0][1..]
    }

    /// Takes the engine's last tick, if it is one of those shown.
    pub fn record(&mut self, netlist: &Netlist, engine: &mut dyn Engine) {
        if engine.ticks() >= self.first {
            let tick = (engine.ticks() - 1).to_string();
            let values =
                self.rows.iter().map(|(_, wires)| probe::read(netlist, engine, wires).to_string());
            self.columns.push([tick].into_iter().chain(values).collect());
        }
    }
}

/// The names stand left, and the values right.
impl fmt::Display for Chart {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let width = |column: &Vec<String>| {
            column.iter().map(|cell| cell.chars().count()).max().unwrap_or(0)
        };
        let row = |row: usize| {
            let mut cells = self.columns.iter().enumerate().map(|(index, column)| {
                match (index, width(column)) {
                    (0, width) => format!("{:width$}", column[row]),
                    (_, width) => format!("{:>width$}", column[row]),
                }
            });
            cells.join("  ")
        };
        write!(out, "{}", (0..=self.rows.len()).map(row).format("\n"))
    }
}
