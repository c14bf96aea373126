//! A level's tests, unrolled into cases: what is put in, and what the lamps should then show.
//!
//! The grade, the words of a verdict and the marks on the board all come from these, so they cannot
//! disagree. The tests are ordinary Relay, held to the steps that make cases. A page that uses any
//! other is a mistake in this crate, and panics.

use itertools::Itertools;
use relayc_compiler::path::{Path, Shape};
use relayc_compiler::value::{self, Context, Integer, Outcome, Value};
use relayc_runtime::{Name, Place};
use relayc_syntax::ast::{Block, Expr, ExprKind, File, Ident, ItemKind, Step, StepKind, Text};

/// The ticks of tests below this line are no part of a score. So a level can be given further
/// tests, and the scores that players have saved still compare with new ones.
const UNTIMED: &str = "// These take no part in the score.";

#[derive(Debug, Default)]
pub struct Plan {
    /// What the tests set, or else the level's clocks.
    pub inputs: Vec<Port>,
    /// A clock is among them if nothing else may feed it.
    pub outputs: Vec<Port>,
    /// Each starts from power-on.
    pub trials: Vec<Trial>,
    /// Whether the one trial has a case for each tick, and repeats for ever. Otherwise each case
    /// lasts until the relays are at rest.
    pub is_pattern: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Port {
    pub name: &'static str,
    pub width: u32,
}

#[derive(Debug)]
pub struct Trial {
    pub cases: Vec<Case>,
    pub is_timed: bool,
}

/// Each list is in the order of the plan's ports.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub inputs: Vec<u64>,
    pub wanted: Vec<Option<u64>>,
}

impl Port {
    pub fn bit_name(self, bit: u32) -> String {
        if self.width == 1 { self.name.to_owned() } else { format!("{}[{bit}]", self.name) }
    }
}

impl Case {
    /// The first output that is not as wanted.
    pub fn first_wrong(&self, found: &[u64]) -> Option<usize> {
        self.wanted.iter().zip(found).position(|(wanted, &it)| wanted.is_some_and(|w| w != it))
    }
}

impl Plan {
    /// `tests` is the text of `file`, and `start` the level's board.
    pub(super) fn new(file: &File, tests: &'static str, start: &'static str) -> Self {
        let untimed = tests.find(UNTIMED).unwrap_or(tests.len());
        let mut unroller = Unroller { tests, start, ..Unroller::default() };
        for item in &file.items {
            match &item.kind {
                ItemKind::Const(it) => unroller.bind(it.name, &it.value),
                ItemKind::Test(test) => {
                    unroller.inputs.fill(0);
                    unroller.block(&test.body);
                    let cases = std::mem::take(&mut unroller.cases);
                    let is_timed = item.place.range().start < untimed;
                    unroller.plan.trials.push(Trial { cases, is_timed });
                }
                _ => panic!("a level has only constants and tests"),
            }
        }
        unroller.plan
    }

    pub fn cases(&self) -> impl Iterator<Item = &Case> {
        self.trials.iter().flat_map(|trial| &trial.cases)
    }

    pub fn input(&self, name: &str) -> Option<usize> {
        self.inputs.iter().position(|port| port.name == name)
    }
}

#[derive(Default)]
struct Unroller {
    tests: &'static str,
    start: &'static str,
    plan: Plan,
    /// Of the test that is being read, and its inputs as they stand.
    cases: Vec<Case>,
    inputs: Vec<u64>,
    /// The innermost last.
    variables: Vec<(Name, Value)>,
}

impl Unroller {
    fn block(&mut self, block: &Block<Step>) {
        let outer = self.variables.len();
        block.lines.iter().for_each(|step| self.step(&step.kind));
        self.variables.truncate(outer);
    }

    fn step(&mut self, step: &StepKind) {
        match step {
            StepKind::Set(all) => all.iter().for_each(|it| self.set(&it.target, &it.value)),
            StepKind::Settle => self.settle(),
            StepKind::Pulse(port) => {
                for level in [1, 0] {
                    self.settle();
                    self.put(self.text(port), level);
                }
                self.settle();
            }
            StepKind::Expect(conditions) => {
                for condition in conditions {
                    let ExprKind::Chain(equation) = &condition.kind else { panic!("not `==`") };
                    self.expect(&equation.first, &equation.rest[0].1);
                }
            }
            StepKind::Table(table) => {
                for row in &table.rows.lines {
                    let heading = &table.heading;
                    heading.inputs.iter().zip(&row.inputs).for_each(|it| self.set(it.0, it.1));
                    self.settle();
                    heading.outputs.iter().zip(&row.outputs).for_each(|it| self.expect(it.0, it.1));
                }
            }
            StepKind::Repeat { wires, patterns } => self.repeat(wires, patterns),
            StepKind::Let(it) => self.bind(it.name, &it.value),
            StepKind::For(turns) => {
                for turn in self.number(&turns.low)..self.number(&turns.high) {
                    self.variables.push((turns.variable.name, Value::Integer(turn.into())));
                    self.block(&turns.body);
                    self.variables.pop();
                }
            }
            _ => panic!("a level's test has a step that makes no case: {step:?}"),
        }
    }

    fn repeat(&mut self, wires: &[Expr], patterns: &[Text]) {
        let clocks =
            self.start.lines().filter_map(|it| it.strip_prefix("clock ")?.split_once("(\""));
        let clocks = clocks.map(|(name, rest)| (name, rest.trim_end_matches("\");"))).collect_vec();
        let patterns = patterns.iter().map(|it| it.value.as_str()).collect_vec();
        let lengths = clocks.iter().map(|it| it.1).chain(patterns.iter().copied()).map(str::len);
        for tick in 0..lengths.max().unwrap_or(0) {
            let level = |pattern: &str| u64::from(pattern.as_bytes()[tick % pattern.len()] == b'1');
            clocks.iter().for_each(|&(name, pattern)| self.put(name, level(pattern)));
            self.settle();
            for (wire, pattern) in wires.iter().zip(&patterns) {
                let (port, bit) = match &wire.kind {
                    ExprKind::Index(parts) => (&parts[0], self.number(&parts[1])),
                    _ => (wire, 0),
                };
                self.want(self.text(port), level(pattern) << bit);
            }
        }
        self.plan.is_pattern = true;
    }

    fn set(&mut self, port: &Expr, value: &Expr) {
        let value = self.number(value);
        self.put(self.text(port), value);
    }

    fn put(&mut self, port: &'static str, value: u64) {
        let index = admit(&mut self.plan.inputs, port, value);
        self.inputs.resize(self.plan.inputs.len(), 0);
        self.inputs[index] = value;
    }

    fn settle(&mut self) {
        let wanted = vec![None; self.plan.outputs.len()];
        self.cases.push(Case { inputs: self.inputs.clone(), wanted });
    }

    fn expect(&mut self, port: &Expr, value: &Expr) {
        let value = self.number(value);
        self.want(self.text(port), value);
    }

    fn want(&mut self, port: &'static str, bits: u64) {
        let index = admit(&mut self.plan.outputs, port, bits);
        let case = self.cases.last_mut().expect("a test settles before it expects");
        case.wanted.resize(self.plan.outputs.len(), None);
        *case.wanted[index].get_or_insert(0) |= bits;
    }

    fn bind(&mut self, name: Ident, value: &Expr) {
        let value = value::evaluate(self, value).expect("a level's test is sound");
        self.variables.push((name.name, value));
    }

    fn number(&mut self, expr: &Expr) -> u64 {
        value::integer(self, expr).expect("a level's test is sound").word_at(0)
    }

    fn text(&self, expr: &Expr) -> &'static str {
        &self.tests[expr.place.range()]
    }
}

/// The number of a port, which is added if it is new, and widened to hold `value`.
fn admit(ports: &mut Vec<Port>, name: &'static str, value: u64) -> usize {
    let index = ports.iter().position(|port| port.name == name).unwrap_or_else(|| {
        ports.push(Port { name, width: 1 });
        ports.len() - 1
    });
    ports[index].width = ports[index].width.max(u64::BITS - value.leading_zeros());
    index
}

impl Context for Unroller {
    fn constant(&mut self, name: Ident) -> Outcome<Option<Value>> {
        Ok(self.variables.iter().rfind(|it| it.0 == name.name).map(|it| it.1.clone()))
    }

    fn read(&mut self, path: &Path) -> Outcome<Value> {
        panic!("a case cannot depend on the wires `{path}`")
    }

    fn shape(&mut self, path: &Path) -> Outcome<Shape> {
        panic!("a case cannot depend on the wires `{path}`")
    }

    fn load(&mut self, _: &Text) -> Outcome<Value> {
        panic!("a case cannot depend on a file")
    }

    fn random(&mut self, _: u32, _: Place) -> Outcome<Integer> {
        panic!("a case cannot depend on chance")
    }

    fn spend(&mut self, _: u64, _: Place) -> Outcome<()> {
        Ok(())
    }
}
