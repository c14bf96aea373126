//! The style of items, statements and the steps of tests.

use super::expressions::Wrap;
use super::layout::{self, Piece};
use super::printer::{Gap, Printer};
use crate::ast::*;

/// A wider cell of a table stands out of its column, rather than push all the others aside.
const PADDING: &str = "                        ";

impl Printer<'_> {
    pub fn file(&mut self) {
        let mut after_block = false;
        for item in &self.syntax.items {
            let is_block = matches!(item.kind, ItemKind::Chip(_) | ItemKind::Test(_));
            self.gap_past(";", if is_block || after_block { Gap::BlankLine } else { Gap::Line });
            self.attributes(Gap::FirstLine);
            self.item(&item.kind);
            after_block = is_block;
        }
        self.closing_gap(";", Gap::FirstLine);
        self.gap(Gap::FirstLine);
    }

    fn item(&mut self, item: &ItemKind) {
        self.keyword();
        match item {
            ItemKind::Use(line) => self.imports(line),
            ItemKind::Const(binding) => self.binding(binding),
            ItemKind::Assert(assert) => self.assertion(assert),
            ItemKind::Cable(cable) => {
                self.copy(cable.name.place);
                self.gap(Gap::Space);
                self.word("{");
                return self.items_before("}", Wrap::Fields, &cable.fields, Self::declaration);
            }
            ItemKind::Chip(chip) => {
                self.copy(chip.name.place);
                self.generics(&chip.parameters, |it, parameter| it.copy(parameter.place));
                if self.ahead().starts_with('(') {
                    self.word("(");
                    self.items_before(")", Wrap::OneToALine, &chip.ports, |it, port| {
                        it.attributes(Gap::Space);
                        it.keyword();
                        it.declaration(port);
                    });
                }
                return self.block(&chip.body, Self::statement);
            }
            ItemKind::Test(test) => {
                self.copy(test.title.place);
                self.spaced("for");
                self.chip_name(&test.chip);
                return self.block(&test.body, Self::step);
            }
            ItemKind::Error => {}
        }
        self.word(";");
    }

    fn imports(&mut self, line: &Use) {
        let (Origin::Std(origin) | Origin::File(Text { place: origin, .. })) = line.origin;
        self.copy(origin);
        let alias = |it: &mut Self, alias: &Ident| {
            it.spaced("as");
            it.copy(alias.place);
        };
        let import = |it: &mut Self, import: &Import| {
            it.copy(import.name.place);
            import.alias.iter().for_each(|name| alias(it, name));
        };
        match &line.imports {
            Imports::Whole(name) => alias(self, name),
            Imports::Names(names) => {
                self.word("::");
                if self.ahead().starts_with('{') {
                    self.word("{");
                    self.items_before("}", Wrap::Fill, names, import);
                } else {
                    self.in_a_row(names, import);
                }
            }
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Links(_) | StatementKind::Assign(_) => {}
            StatementKind::Instance(instance) if instance.name.is_none() => {}
            _ => self.keyword(),
        }
        match &statement.kind {
            StatementKind::Declare(wires) => self.in_a_row(wires, Self::declaration),
            StatementKind::Links(links) => self.links(links),
            StatementKind::Assign(assignment) => self.assignment(assignment),
            StatementKind::Clock(clock) => {
                self.copy(clock.name.place);
                self.arguments(&clock.arguments);
            }
            StatementKind::Preset(presets) => self.in_a_row(presets, Self::assignment),
            StatementKind::Alias(binding) | StatementKind::Const(binding) => self.binding(binding),
            StatementKind::Instance(instance) => {
                if let Some(name) = instance.name {
                    self.copy(name.place);
                    self.spaced("=");
                }
                self.chip_name(&instance.chip);
                self.arguments(&instance.connections);
            }
            StatementKind::For(turns) => return self.turns(turns, Self::statement),
            StatementKind::If(choice) => return self.choice(choice, Self::statement),
            StatementKind::Assert(assert) => self.assertion(assert),
            StatementKind::Claim(kind, condition) => {
                if *kind != ClaimKind::Assume {
                    self.keyword();
                }
                self.expr(condition);
            }
            StatementKind::Spec(spec) => {
                self.expr(&spec.equation);
                self.clause("after", &spec.delay);
                spec.premise.iter().for_each(|premise| self.clause("if", premise));
            }
            StatementKind::Error => {}
        }
        self.word(";");
    }

    fn step(&mut self, step: &Step) {
        match &step.kind {
            StepKind::Tick(None) => self.word("tick"),
            StepKind::Settle => self.word("settle"),
            StepKind::Print(all) if all.is_empty() => self.word("print"),
            _ => self.keyword(),
        }
        match &step.kind {
            StepKind::Set(all) | StepKind::Preset(all) => self.in_a_row(all, Self::assignment),
            StepKind::Tick(Some(expr)) | StepKind::Pulse(expr) => self.expr(expr),
            StepKind::Until { condition, within } => {
                self.expr(condition);
                within.iter().for_each(|ticks| self.clause("within", ticks));
            }
            StepKind::Expect(all) | StepKind::Print(all) => self.in_a_row(all, Self::expr),
            StepKind::Repeat { wires, patterns } => {
                self.in_a_row(wires, Self::expr);
                self.spaced("repeat");
                self.in_a_row(patterns, |it, pattern| it.copy(pattern.place));
            }
            StepKind::Period { wires, period } => {
                self.in_a_row(wires, Self::expr);
                self.clause("period", period);
            }
            StepKind::Let(binding) => self.binding(binding),
            StepKind::Table(table) => return self.table(table),
            StepKind::For(turns) => return self.turns(turns, Self::step),
            StepKind::If(choice) => return self.choice(choice, Self::step),
            StepKind::Tick(None) | StepKind::Settle | StepKind::Error => {}
        }
        self.word(";");
    }

    fn links(&mut self, chain: &Links) {
        self.group(|it| {
            it.expr(&chain.first);
            it.indented(|it| {
                for link in &chain.links {
                    it.gap(Gap::BreakOr(" "));
                    match &link.kind {
                        LinkKind::Join => it.word("--"),
                        LinkKind::Diode => it.word("->"),
                        LinkKind::Resistor => it.word("-~-"),
                        LinkKind::Load(load) => {
                            it.word("-(");
                            it.expr(load);
                            it.word(")-");
                        }
                        LinkKind::Contacts(condition) => {
                            it.word("-[");
                            it.expr(condition);
                            it.word("]-");
                        }
                    }
                    if let Some(end) = &link.end {
                        it.gap(Gap::Space);
                        it.expr(end);
                    }
                }
                chain.otherwise.iter().for_each(|wire| it.clause("else", wire));
            });
        });
    }

    /// The cells of each column stand below each other.
    fn table(&mut self, table: &Table) {
        let width = |it: &Self, cell: &Expr| {
            let mut trial = it.trial(cell.place);
            trial.expr(cell);
            layout::width(&trial.pieces)
        };
        let mut columns = Vec::new();
        for row in &table.rows.lines {
            columns.resize(columns.len().max(row.inputs.len() + row.outputs.len()), 0);
            for (column, cell) in columns.iter_mut().zip(row.cells()) {
                let width = width(self, cell);
                *column = if width <= PADDING.len() { width.max(*column) } else { *column };
            }
        }
        self.row(&table.heading, Self::expr);
        self.block(&table.rows, |it, row| {
            let (mut columns, mut owed) = (columns.iter(), 0);
            it.row(row, |it, cell| {
                it.pieces.push(Piece::Text(&PADDING[..owed]));
                it.expr(cell);
                owed = columns.next().map_or(0, |all| all.saturating_sub(width(it, cell)));
                if row.inputs.last().is_some_and(|last| last.place == cell.place) {
                    it.pieces.push(Piece::Text(&PADDING[..std::mem::take(&mut owed)]));
                }
            });
            it.word(";");
        });
    }

    fn row(&mut self, row: &Row, mut cell: impl FnMut(&mut Self, &Expr)) {
        self.in_a_row(&row.inputs, &mut cell);
        if !row.inputs.is_empty() {
            self.gap(Gap::Space);
        }
        self.word("=>");
        if !row.outputs.is_empty() {
            self.gap(Gap::Space);
        }
        self.in_a_row(&row.outputs, &mut cell);
    }

    fn turns<Line>(&mut self, turns: &For<Line>, line: fn(&mut Self, &Line)) {
        self.copy(turns.variable.place);
        self.spaced("in");
        self.range(Some(&turns.low), Some(&turns.high));
        self.block(&turns.body, line);
    }

    fn choice<Line>(&mut self, choice: &If<Line>, line: fn(&mut Self, &Line)) {
        for (index, (condition, block)) in choice.branches.iter().enumerate() {
            if index > 0 {
                self.otherwise();
                self.spaced("if");
            }
            self.expr(condition);
            self.block(block, line);
        }
        if let Some(block) = &choice.otherwise {
            self.otherwise();
            self.block(block, line);
        }
    }

    fn otherwise(&mut self) {
        let gap = self.closing_gap("", Gap::Space);
        self.gap(gap);
        self.word("else");
    }

    fn block<Line>(&mut self, block: &Block<Line>, mut line: impl FnMut(&mut Self, &Line)) {
        self.gap(Gap::Space);
        self.word("{");
        self.depth += 1;
        for (index, next) in block.lines.iter().enumerate() {
            self.gap_past(";", if index == 0 { Gap::FirstLine } else { Gap::Line });
            self.attributes(Gap::FirstLine);
            line(self, next);
        }
        let gap = self
            .closing_gap(";", if block.lines.is_empty() { Gap::Nothing } else { Gap::FirstLine });
        self.depth -= 1;
        self.gap(gap);
        self.word("}");
    }

    /// Those that start here, each with `gap` after it.
    fn attributes(&mut self, gap: Gap) {
        let all = &self.syntax.attributes;
        while let Ok(index) = all.binary_search_by_key(&self.at, |it| it.place.start as usize) {
            ["#", "["].into_iter().for_each(|word| self.word(word));
            self.copy(all[index].name.place);
            if self.ahead().starts_with('(') {
                self.word("(");
                self.in_a_row(&all[index].arguments, Self::expr);
                self.word(")");
            }
            self.word("]");
            self.gap_past(";", gap);
        }
    }

    fn clause(&mut self, word: &'static str, value: &Expr) {
        self.spaced(word);
        self.expr(value);
    }

    fn declaration(&mut self, wire: &Declaration) {
        self.copy(wire.name.place);
        wire.shape.iter().for_each(|length| self.index(|it| it.expr(length)));
        if let Some(cable) = wire.cable {
            self.word_and_space(":");
            self.copy(cable.place);
        }
        if self.ahead().starts_with('(') {
            self.arguments(&wire.arguments);
        }
    }

    fn binding(&mut self, binding: &Binding) {
        self.copy(binding.name.place);
        self.clause("=", &binding.value);
    }

    fn assignment(&mut self, assignment: &Assignment) {
        self.expr(&assignment.target);
        self.clause("=", &assignment.value);
    }

    fn assertion(&mut self, assert: &Assert) {
        self.expr(&assert.condition);
        if let Some(message) = &assert.message {
            self.indented(|it| {
                it.next_item(Wrap::Fill, &message.place, &mut |it, at| it.copy(*at))
            });
        }
    }
}
