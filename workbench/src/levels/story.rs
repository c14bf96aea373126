//! Names a case, with as much of what came before as explains what is wanted in it.
//!
//! A level with the input `step` counts, and one with `write` stores `d` where its other inputs
//! say. Any other that remembers something is worked by buttons.

use itertools::Itertools;

use super::plan::{Case, Plan};

/// How many presses of buttons are told.
const PRESSES: usize = 3;

impl Plan {
    /// Opens a sentence about the last of `cases`. `is_stuck` says that the board, though perhaps
    /// not the level, remembers those before.
    pub(super) fn story(&self, cases: &[Case], is_stuck: bool) -> String {
        let (case, before) = cases.split_last().expect("a flaw is in some case");
        if let Some(step) = self.input("step") {
            return count(cases, step);
        }
        let now = self.settings(&case.inputs);
        let (past, now) = match (self.input("write"), self.input("d"), before.last()) {
            (Some(write), Some(data), _) => (self.writes(case, before, write, data), now),
            _ if self.remembers() => {
                let held = self.button(case).unwrap_or("nothing".to_owned());
                (self.presses(before), format!("{held} pressed"))
            }
            (.., Some(last)) if is_stuck => {
                return format!("Going from {} to {now}", self.settings(&last.inputs));
            }
            _ => (None, now),
        };
        past.map_or(format!("With {now}"), |past| format!("{past}. Now, with {now}"))
    }

    /// Whether the same inputs are ever to give different outputs.
    fn remembers(&self) -> bool {
        let by_inputs = self.cases().into_group_map_by(|case| &case.inputs);
        by_inputs.values().any(|cases| !cases.iter().all_equal())
    }

    fn button(&self, case: &Case) -> Option<String> {
        Some(format!("`{}`", self.inputs[case.inputs.iter().position(|&it| it != 0)?].name))
    }

    fn presses(&self, before: &[Case]) -> Option<String> {
        let mut names = before.iter().filter_map(|case| self.button(case)).tail(PRESSES);
        let first = names.next()?;
        Some(format!("{first} was pressed{}", names.map(|name| format!(", then {name}")).join("")))
    }

    fn writes(&self, case: &Case, before: &[Case], write: usize, data: usize) -> Option<String> {
        let address = self.address();
        let cell = |case: &Case| address.map(|input| (self.inputs[input].name, case.inputs[input]));
        let to = |case| cell(case).map_or(String::new(), |(name, it)| format!(" to `{name}` {it}"));
        let value = |case: &Case| self.number(data, case.inputs[data]);

        let writes = before.iter().filter(|it| it.inputs[write] == 1).collect_vec();
        let own = writes.iter().rposition(|it| cell(it) == cell(case));
        let since = &writes[own.map_or(0, |own| own + 1)..];
        let others = match since.iter().unique_by(|it| cell(it)).count() {
            0 => None,
            1 => since.last().map(|it| format!("{}{}", value(it), to(it))),
            cells => Some(format!("digits to {cells} other cells")),
        };
        let Some(own) = own else {
            let matters = others.is_some() || case.inputs[write] == 0;
            let others = others.map_or(String::new(), |it| format!(", only {it}"));
            return matters.then(|| format!("Nothing was written{} yet{others}", to(case)));
        };
        // What a cell held before may be what it failed to let go of.
        let mut earlier = writes[..own].iter().rev().filter(|it| cell(it) == cell(case));
        let held = earlier.find(|it| value(it) != value(writes[own]));
        let over = held.map_or(String::new(), |it| format!(" in place of {}", value(it)));
        let own = format!("{} was written{}{over}", value(writes[own]), to(case));
        Some(own + &others.map_or(String::new(), |it| format!(", and then {it}")))
    }
}

fn count(cases: &[Case], step: usize) -> String {
    let levels = cases.iter().map(|case| case.inputs[step]).dedup().collect_vec();
    let rises = levels.iter().filter(|&&level| level == 1).count();
    let times = match rises {
        0 => return "At the start, with `step` off".to_owned(),
        1 => "once".to_owned(),
        2 => "twice".to_owned(),
        _ => format!("{rises} times"),
    };
    let now = if levels.last() == Some(&1) { "still on" } else { "off again" };
    format!("When `step` has come on {times} and is {now}")
}
