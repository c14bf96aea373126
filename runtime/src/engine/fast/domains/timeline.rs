//! Writing to a border what a leap has done to its wires. Only those whose flag is on are looked at.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::border::{Border, Span, Wire, spans};
use crate::Segment;
use crate::engine::fast::leaps::Plan;
use crate::engine::fast::machine::Stepper;
use crate::ones;

/// In the order of their ticks.
#[derive(Clone)]
pub struct Timeline(Vec<Row>);

/// Up to 64 batches, whose flags are outputs in a row.
#[derive(Clone)]
struct Row {
    first_flag: usize,
    /// A tick of the leap, and the wires that may change in it. Those are named by the outputs that
    /// they are from then on.
    batches: Vec<(u64, Vec<Span>)>,
}

impl Timeline {
    /// The plan has the walker's `outputs` for the `wires`, or else their segments.
    pub fn new(plan: &Plan, wires: &[Wire], outputs: &[Segment]) -> Option<Self> {
        let mut batches = BTreeMap::<_, Vec<_>>::new();
        for (wire, (&Wire { segment, is_early }, &output)) in wires.iter().zip(outputs).enumerate()
        {
            let is_shown = plan.timelines.contains_key(&output);
            let (segment, lead) =
                if is_shown { (output, 0) } else { (segment, u64::from(is_early)) };
            for &(tick, output) in &plan.timelines.get(&segment)?[1..] {
                let key = (tick - lead, plan.flags[&(segment, tick)]);
                batches.entry(key).or_default().push((wire, output));
            }
        }
        let batches = batches.into_iter().map(|((tick, flag), it)| (flag, (tick, spans(it))));
        let batches = batches.collect_vec();
        let rows = batches.chunk_by(|a, b| a.0 + 1 == b.0).flat_map(|row| row.chunks(64));
        let rows = rows.map(|row| Row {
            first_flag: row[0].0,
            batches: row.iter().map(|(_, batch)| batch.clone()).collect(),
        });
        Some(Self(rows.collect()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// For the last leap of the `stepper`, which began with the tick `start`.
    #[inline]
    pub fn log(&self, stepper: &dyn Stepper, start: u64, border: &mut Border) {
        for Row { first_flag, batches } in &self.0 {
            for batch in ones(stepper.get_word(*first_flag, batches.len())) {
                let (tick, wires) = &batches[batch];
                for span in wires {
                    border.note(start + tick, span, stepper.get_word(span.name, span.count));
                }
            }
        }
    }
}
