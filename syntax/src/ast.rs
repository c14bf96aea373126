//! The syntax tree, shared by the compiler, the formatter and the language server.

use relayc_runtime::{Place, Role, SignalKind};

pub use crate::expr::*;

#[derive(Clone, Debug, Default)]
pub struct File {
    pub items: Vec<Item>,
    /// Every comment, doc comments too, in order.
    pub comments: Vec<Place>,
    /// In order. What they say, `allow` aside, is also in the chips and declarations.
    pub attributes: Vec<Attribute>,
}

/// `#[card]`, `#[allow(unused)]`
#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: Ident,
    /// Each is one word or text.
    pub arguments: Vec<Expr>,
    pub place: Place,
    /// The statement, port or chip that follows.
    pub target: Place,
}

/// A line, with any blocks that it opens.
#[derive(Clone, Debug)]
pub struct Node<Kind> {
    pub kind: Kind,
    pub place: Place,
}

pub type Item = Node<ItemKind>;

#[derive(Clone, Debug)]
pub enum ItemKind {
    Use(Use),
    Const(Binding),
    Assert(Assert),
    Cable(Cable),
    Chip(Chip),
    Test(Test),
    /// What did not parse. The error has been reported.
    Error,
}

#[derive(Clone, Debug)]
pub struct Use {
    pub origin: Origin,
    pub imports: Imports,
}

#[derive(Clone, Debug)]
pub enum Origin {
    Std(Place),
    File(Text),
}

#[derive(Clone, Debug)]
pub enum Imports {
    /// `::{Alu, WIDTH as W}` or `::Alu`
    Names(Vec<Import>),
    /// `as Xor`: the file's top chip.
    Whole(Ident),
}

#[derive(Clone, Debug)]
pub struct Import {
    pub name: Ident,
    pub alias: Option<Ident>,
}

/// `NAME = value`, after `const` or `let`.
#[derive(Clone, Debug)]
pub struct Binding {
    pub name: Ident,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub struct Assert {
    pub condition: Expr,
    pub message: Option<Text>,
}

/// `cable Orders { load[8], read }`
#[derive(Clone, Debug)]
pub struct Cable {
    pub name: Ident,
    /// Never empty.
    pub fields: Vec<Declaration>,
}

#[derive(Clone, Debug)]
pub struct Chip {
    pub name: Ident,
    pub role: Role,
    pub parameters: Vec<Ident>,
    pub ports: Vec<Declaration>,
    pub body: Block<Statement>,
}

/// One port, wire, relay, lamp or field. The declarations of one statement share their kind.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub kind: SignalKind,
    pub name: Ident,
    /// Outermost first.
    pub shape: Vec<Expr>,
    /// The name after `:`.
    pub cable: Option<Ident>,
    /// Only a relay has any.
    pub arguments: Box<[Argument]>,
    pub mark: Option<Mark>,
}

/// What an attribute says of an input or a relay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Switch,
    Button,
    MakeBeforeBreak,
}

impl Declaration {
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        self.shape.iter().chain(self.arguments.iter().map(|argument| &argument.value))
    }
}

#[derive(Clone, Debug)]
pub struct Block<Line> {
    pub lines: Vec<Line>,
    /// With its braces.
    pub place: Place,
}

pub type Statement = Node<StatementKind>;

#[derive(Clone, Debug)]
pub enum StatementKind {
    Declare(Vec<Declaration>),
    Links(Links),
    /// `target = condition;`
    Assign(Box<Assignment>),
    Clock(Box<Clock>),
    Preset(Vec<Assignment>),
    /// `let name = wires;`
    Alias(Box<Binding>),
    Instance(Box<Instance>),
    Const(Box<Binding>),
    For(Box<For<Statement>>),
    If(Box<If<Statement>>),
    Assert(Box<Assert>),
    Spec(Box<Spec>),
    Claim(ClaimKind, Box<Expr>),
    /// What did not parse. The error has been reported.
    Error,
}

#[derive(Clone, Debug)]
pub struct Assignment {
    pub target: Expr,
    pub value: Expr,
}

/// `a -[k]- m -> b;`
#[derive(Clone, Debug)]
pub struct Links {
    pub first: Expr,
    /// Never empty, and the last has an end.
    pub links: Box<[Link]>,
    /// The wire after `else`. The last link is then one of contacts.
    pub otherwise: Option<Box<Expr>>,
}

#[derive(Clone, Debug)]
pub struct Link {
    pub kind: LinkKind,
    /// Of the `--`, `->`, `-~-`, `-[...]-` or `-(...)-`.
    pub place: Place,
    /// `None` for a private wire.
    pub end: Option<Expr>,
}

#[derive(Clone, Debug)]
pub enum LinkKind {
    Join,
    Diode,
    Resistor,
    Contacts(Expr),
    /// The coils or lamps that are placed here.
    Load(Expr),
}

/// `clock c(low: 12, high: 4);` or `clock c("0110");`
#[derive(Clone, Debug)]
pub struct Clock {
    pub name: Ident,
    pub arguments: Vec<Argument>,
}

/// `name: value`, or a value alone.
#[derive(Clone, Debug)]
pub struct Argument {
    pub name: Option<Ident>,
    pub value: Expr,
}

/// `let add = Adder<8>(a, cin: 0);`
#[derive(Clone, Debug)]
pub struct Instance {
    pub name: Option<Ident>,
    pub chip: ChipName,
    pub connections: Vec<Argument>,
}

/// `Adder<8>`
#[derive(Clone, Debug)]
pub struct ChipName {
    pub name: Ident,
    pub arguments: Vec<Expr>,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub struct For<Line> {
    pub variable: Ident,
    pub low: Expr,
    pub high: Expr,
    pub body: Block<Line>,
}

/// `if a { } else if b { } else { }`
#[derive(Clone, Debug)]
pub struct If<Line> {
    /// Never empty.
    pub branches: Vec<(Expr, Block<Line>)>,
    pub otherwise: Option<Block<Line>>,
}

impl<Line> If<Line> {
    pub fn blocks(&self) -> impl Iterator<Item = &Block<Line>> {
        self.branches.iter().map(|(_, block)| block).chain(&self.otherwise)
    }
}

/// `spec equation after delay if premise;`
#[derive(Clone, Debug)]
pub struct Spec {
    pub equation: Expr,
    pub delay: Expr,
    pub premise: Option<Expr>,
}

/// What a statement says of all the runs from power-on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ClaimKind {
    /// `assume E;`
    Assume,
    /// `spec always E;`
    Always,
    /// `spec reachable E;`
    Reachable,
}

#[derive(Clone, Debug)]
pub struct Test {
    pub title: Text,
    pub chip: ChipName,
    pub body: Block<Step>,
}

pub type Step = Node<StepKind>;

#[derive(Clone, Debug)]
pub enum StepKind {
    Set(Vec<Assignment>),
    Preset(Vec<Assignment>),
    Tick(Option<Expr>),
    Settle,
    Pulse(Expr),
    Until {
        condition: Expr,
        within: Option<Expr>,
    },
    Expect(Vec<Expr>),
    Repeat {
        wires: Vec<Expr>,
        patterns: Vec<Text>,
    },
    Period {
        wires: Vec<Expr>,
        period: Expr,
    },
    Table(Table),
    /// `let` or `const`.
    Let(Binding),
    For(Box<For<Step>>),
    If(Box<If<Step>>),
    Print(Vec<Expr>),
    /// What did not parse. The error has been reported.
    Error,
}

#[derive(Clone, Debug)]
pub struct Table {
    pub heading: Row,
    pub rows: Block<Row>,
}

/// `inputs => outputs`
#[derive(Clone, Debug)]
pub struct Row {
    pub inputs: Vec<Expr>,
    pub outputs: Vec<Expr>,
    pub place: Place,
}

impl Statement {
    /// The wires, aliases and instances that this statement itself names.
    pub fn declared_names(&self) -> impl Iterator<Item = Ident> {
        let (wires, other) = match &self.kind {
            StatementKind::Declare(wires) => (&wires[..], None),
            StatementKind::Clock(clock) => (&[][..], Some(clock.name)),
            StatementKind::Alias(alias) => (&[][..], Some(alias.name)),
            StatementKind::Instance(instance) => (&[][..], instance.name),
            _ => (&[][..], None),
        };
        wires.iter().map(|wire| wire.name).chain(other)
    }

    /// The blocks directly inside this statement.
    pub fn blocks(&self) -> impl Iterator<Item = &Block<Self>> {
        let (body, choice) = match &self.kind {
            StatementKind::For(turns) => (Some(&turns.body), None),
            StatementKind::If(choice) => (None, Some(choice)),
            _ => (None, None),
        };
        body.into_iter().chain(choice.into_iter().flat_map(|choice| choice.blocks()))
    }

    /// Visits its own expressions, and not those of the blocks inside it.
    pub fn each_expr(&self, visit: &mut impl FnMut(&Expr)) {
        match &self.kind {
            StatementKind::Declare(wires) => {
                wires.iter().flat_map(Declaration::exprs).for_each(visit)
            }
            StatementKind::Links(chain) => {
                visit(&chain.first);
                for link in &chain.links {
                    if let LinkKind::Contacts(inner) | LinkKind::Load(inner) = &link.kind {
                        visit(inner);
                    }
                    link.end.iter().for_each(&mut *visit);
                }
                chain.otherwise.as_deref().into_iter().for_each(visit);
            }
            StatementKind::Assign(it) => [&it.target, &it.value].into_iter().for_each(visit),
            StatementKind::Preset(presets) => {
                presets.iter().flat_map(|it| [&it.target, &it.value]).for_each(visit)
            }
            StatementKind::Clock(clock) => {
                clock.arguments.iter().map(|it| &it.value).for_each(visit)
            }
            StatementKind::Alias(binding) | StatementKind::Const(binding) => visit(&binding.value),
            StatementKind::Instance(instance) => {
                let wires = instance.connections.iter().map(|connection| &connection.value);
                instance.chip.arguments.iter().chain(wires).for_each(visit);
            }
            StatementKind::For(turns) => [&turns.low, &turns.high].into_iter().for_each(visit),
            StatementKind::If(choice) => {
                choice.branches.iter().map(|(condition, _)| condition).for_each(visit)
            }
            StatementKind::Assert(assert) => visit(&assert.condition),
            StatementKind::Claim(_, condition) => visit(condition),
            StatementKind::Spec(spec) => {
                [&spec.equation, &spec.delay].into_iter().chain(&spec.premise).for_each(visit)
            }
            StatementKind::Error => {}
        }
    }
}

impl Block<Statement> {
    /// Visits its statements, and those of every block inside it.
    pub fn each_statement<'a>(&'a self, visit: &mut impl FnMut(&'a Statement)) {
        for statement in &self.lines {
            visit(statement);
            statement.blocks().for_each(|inner| inner.each_statement(visit));
        }
    }
}

/// What a step does with an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Value,
    /// Wires that it presets or watches.
    Wires,
    /// Wires that it sets from outside.
    Input,
}

impl Step {
    /// Visits its own expressions, and not those of the blocks inside it. Of a table, these are
    /// the heading's.
    pub fn each_expr(&self, visit: &mut impl FnMut(&Expr, Purpose)) {
        use Purpose::*;
        use std::slice::from_ref as one;
        let mut each = |exprs: &[Expr], purpose| exprs.iter().for_each(|expr| visit(expr, purpose));
        match &self.kind {
            StepKind::Set(all) | StepKind::Preset(all) => {
                let purpose = if let StepKind::Set(_) = self.kind { Input } else { Wires };
                for Assignment { target, value } in all {
                    each(one(target), purpose);
                    each(one(value), Value);
                }
            }
            StepKind::Pulse(target) => each(one(target), Input),
            StepKind::Tick(count) => each(count.as_slice(), Value),
            StepKind::Until { condition, within } => {
                each(one(condition), Value);
                each(within.as_slice(), Value);
            }
            StepKind::Expect(values) | StepKind::Print(values) => each(values, Value),
            StepKind::Repeat { wires, .. } => each(wires, Wires),
            StepKind::Period { wires, period } => {
                each(wires, Wires);
                each(one(period), Value);
            }
            StepKind::Table(Table { heading, .. }) => {
                each(&heading.inputs, Input);
                each(&heading.outputs, Value);
            }
            StepKind::Let(binding) => visit(&binding.value, Value),
            StepKind::For(it) => [&it.low, &it.high].into_iter().for_each(|it| visit(it, Value)),
            StepKind::If(choice) => choice.branches.iter().for_each(|(it, _)| visit(it, Value)),
            StepKind::Settle | StepKind::Error => {}
        }
    }
}

impl Block<Step> {
    /// Visits its steps, and those of every block inside it, each with the place of its block.
    pub fn each_step(&self, visit: &mut impl FnMut(&Step, Place)) {
        for step in &self.lines {
            visit(step, self.place);
            match &step.kind {
                StepKind::For(turns) => turns.body.each_step(visit),
                StepKind::If(choice) => choice.blocks().for_each(|inner| inner.each_step(visit)),
                _ => {}
            }
        }
    }
}

impl Row {
    pub fn cells(&self) -> impl Iterator<Item = &Expr> {
        self.inputs.iter().chain(&self.outputs)
    }
}
