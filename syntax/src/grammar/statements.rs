//! The lines of a chip.

use chumsky::prelude::*;
use relayc_runtime::SignalKind;

use super::unexpected::{Unexpected, Wanted};
use super::{
    Expressions, Grammar, Line, Rule, assignments, commas, in_parentheses, joined, optional,
    semicolon, token,
};
use crate::ast::{
    Argument, Assignment, ClaimKind, Clock, Declaration, Expr, Instance, Link, LinkKind, Links,
    Spec, StatementKind,
};
use crate::lexer::Kind;
use crate::vocabulary::FUNCTIONS;

impl<'t> Grammar<'t> {
    pub fn statement(self, expressions: &Expressions<'t>) -> Rule<'t, Line<StatementKind>> {
        let value = &expressions.any;
        let spec = token(Kind::Spec)
            .ignore_then(value.clone())
            .then_ignore(token(Kind::After))
            .then(value.clone())
            .then(optional(Kind::If).ignore_then(value.clone()).or_not())
            .map(|((equation, delay), premise)| Box::new(Spec { equation, delay, premise }))
            .map(StatementKind::Spec);
        let extent = choice((
            token(Kind::Always).to(ClaimKind::Always),
            token(Kind::Reachable).to(ClaimKind::Reachable),
        ));
        let claim = token(Kind::Spec)
            .ignore_then(extent)
            .or(token(Kind::Assume).to(ClaimKind::Assume))
            .then(value.clone().map(Box::new))
            .then_ignore(semicolon().rewind())
            .map(|(kind, condition)| StatementKind::Claim(kind, condition));
        // Wiring comes first, so that a wire may bear a keyword's name.
        let plain = choice((
            self.wiring(expressions),
            self.declarations(expressions).map(StatementKind::Declare),
            self.clock(expressions).map(Box::new).map(StatementKind::Clock),
            assignments(Kind::Preset, expressions).map(StatementKind::Preset),
            self.binding(Kind::Const, value).map(Box::new).map(StatementKind::Const),
            self.assertion(value).map(Box::new).map(StatementKind::Assert),
            spec,
            claim,
            self.instance(expressions).map(Box::new).map(StatementKind::Instance),
            self.binding(Kind::Let, value).map(Box::new).map(StatementKind::Alias),
        ));
        self.line(plain.boxed(), value)
    }

    pub fn clock(self, expressions: &Expressions<'t>) -> Rule<'t, Clock> {
        let clock = token(Kind::Clock).ignore_then(self.name()).then(self.arguments(expressions));
        clock.map(|(name, arguments)| Clock { name, arguments }).boxed()
    }

    /// `name[rows][bits]`, or `name[rows]: Cable`
    pub(super) fn shaped_name(self, expressions: &Expressions<'t>) -> Rule<'t, Declaration> {
        let length = expressions
            .any
            .clone()
            .delimited_by(optional(Kind::OpenBracket), token(Kind::CloseBracket));
        let (kind, mark) = (SignalKind::Wire, None);
        self.name()
            .then(length.repeated().collect())
            .then(optional(Kind::Colon).ignore_then(self.name()).or_not())
            .map(move |((name, shape), cable)| Declaration {
                kind,
                name,
                shape,
                cable,
                arguments: [].into(),
                mark,
            })
            .boxed()
    }

    fn declarations(self, expressions: &Expressions<'t>) -> Rule<'t, Vec<Declaration>> {
        let wire = self.shaped_name(expressions);
        let lamp = wire.clone().map(|it| Declaration { kind: SignalKind::Lamp, ..it });
        let arguments = optional(Kind::OpenParenthesis).rewind();
        let arguments = arguments.ignore_then(self.arguments(expressions)).or_not();
        let relay = wire.clone().then(arguments).map(|(it, arguments)| Declaration {
            kind: SignalKind::Relay,
            arguments: arguments.unwrap_or_default().into(),
            ..it
        });
        choice((
            token(Kind::Wire).ignore_then(commas(wire, 1)),
            token(Kind::Relay).ignore_then(commas(relay.boxed(), 1)),
            token(Kind::Lamp).ignore_then(commas(lamp.boxed(), 1)),
        ))
        .boxed()
    }

    /// A chain of links, or `target = condition`.
    fn wiring(self, expressions: &Expressions<'t>) -> Rule<'t, StatementKind> {
        enum Rest {
            Links(Vec<Link>, Option<Expr>),
            Value(Expr),
        }
        let wires = &expressions.wires;
        let contacts = expressions.any.clone().delimited_by(
            joined([Kind::Minus, Kind::OpenBracket], Wanted::LINK),
            joined([Kind::CloseBracket, Kind::Minus], Wanted::END_OF_CONTACTS),
        );
        let load = expressions.any.clone().delimited_by(
            joined([Kind::Minus, Kind::OpenParenthesis], Wanted::LINK),
            joined([Kind::CloseParenthesis, Kind::Minus], Wanted::END_OF_LOAD),
        );
        let kind = choice((
            contacts.map(LinkKind::Contacts),
            joined([Kind::Minus, Kind::Minus], Wanted::LINK).map(|()| LinkKind::Join),
            joined([Kind::Minus, Kind::Greater], Wanted::LINK).map(|()| LinkKind::Diode),
            optional(Kind::Resistor).map(|_| LinkKind::Resistor),
            load.map(LinkKind::Load),
        ));
        let kind = kind.map_with(move |kind, extra| (kind, self.place(extra.slice())));
        let private = optional(Kind::Minus).or(optional(Kind::Resistor)).rewind().map(|_| None);
        let link = kind.then(wires.clone().map(Some).or(private));
        let links =
            link.map(|((kind, place), end)| Link { kind, place, end }).repeated().at_least(1);
        let otherwise = optional(Kind::Else).ignore_then(wires.clone()).or_not();
        let links = links.collect().then(otherwise).map(|(links, last)| Rest::Links(links, last));
        let value = token(Kind::Assign).ignore_then(expressions.any.clone()).map(Rest::Value);
        // Without the look at the end, `assert -1 < N` would stop half read.
        let rest = links.or(value).then_ignore(semicolon().rewind());
        let statement = wires.clone().then(rest).validate(|(first, rest), _, errors| match rest {
            Rest::Value(value) => {
                StatementKind::Assign(Box::new(Assignment { target: first, value }))
            }
            Rest::Links(links, otherwise) => {
                let last_has_contacts =
                    matches!(links.last(), Some(Link { kind: LinkKind::Contacts(_), .. }));
                if let (Some(wire), false) = (&otherwise, last_has_contacts) {
                    errors.emit(Unexpected::lone_else(wire.place));
                }
                let (links, otherwise) = (links.into(), otherwise.map(Box::new));
                StatementKind::Links(Links { first, links, otherwise })
            }
        });
        statement.boxed()
    }

    fn instance(self, expressions: &Expressions<'t>) -> Rule<'t, Instance> {
        let name = self.name().delimited_by(token(Kind::Let), token(Kind::Assign));
        // A chip may be called `load` or `random`.
        let is_function =
            |word: &str| FUNCTIONS.contains(&word) && !matches!(word, "load" | "random");
        name.or_not()
            .then(expressions.chip_name.clone().filter(move |chip| !is_function(&chip.name.name)))
            .then(self.arguments(expressions))
            .then_ignore(semicolon().rewind())
            .map(|((name, chip), connections)| Instance { name, chip, connections })
            .boxed()
    }

    fn arguments(self, expressions: &Expressions<'t>) -> Rule<'t, Vec<Argument>> {
        let name = self.name().then_ignore(optional(Kind::Colon));
        let argument = name.or_not().then(expressions.any.clone());
        in_parentheses(argument.map(|(name, value)| Argument { name, value }).boxed())
    }
}
