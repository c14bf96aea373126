//! The parser's error. It is a few words, because every rule that is tried and left makes one.

use chumsky::DefaultExpected;
use chumsky::error::{Error, LabelError};
use chumsky::span::SimpleSpan;
use chumsky::util::MaybeRef;
use itertools::Itertools;
use relayc_runtime::Place;

use super::Grammar;
use crate::lexer::{Kind, Token};
use crate::vocabulary::{Setting, keywords};
use crate::{Diagnostic, Fault};

#[derive(Clone, Copy, Debug)]
pub struct Unexpected {
    /// `None` past the end of the line.
    pub found: Option<Token>,
    pub wanted: Wanted,
}

/// A set of tokens and larger things.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wanted(u128);

impl Wanted {
    pub const NOTHING: Self = Self(0);
    pub const NAME: Self = Self::token(Kind::Name);
    pub const END_OF_LOAD: Self = Self(1 << 122);
    pub const EXPRESSION: Self = Self(1 << 123);
    pub const LINK: Self = Self(1 << 124);
    pub const END_OF_CONTACTS: Self = Self(1 << 125);
    pub const NO_COMPARISON: Self = Self(1 << 126);
    const NO_ELSE: Self = Self(1 << 127);

    pub const fn token(kind: Kind) -> Self {
        Self(1 << kind as u8)
    }

    fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    fn words(self) -> impl Iterator<Item = &'static str> {
        let words = keywords().chain(MARKS.split(' ')).filter(move |word| {
            let kind = <Kind as logos::Logos>::lexer(word).next();
            matches!(kind, Some(Ok(kind)) if self.has(Self::token(kind)))
        });
        let ends = [(Self::END_OF_CONTACTS, "]-"), (Self::END_OF_LOAD, ")-")];
        words.chain(ends.into_iter().filter(move |&(end, _)| self.has(end)).map(|(_, word)| word))
    }

    fn describe(self) -> String {
        let things = [
            (Self::EXPRESSION, "a wire or a value"),
            (Self::NAME, "a name"),
            (Self::token(Kind::Text), "text in quotes"),
            (Self::LINK, "a link (`--`, `->`, `-[k]-`)"),
            (Self::token(Kind::End), "nothing more"),
        ];
        let is_implied = |thing| thing == Self::NAME && self.has(Self::EXPRESSION);
        let things = things.into_iter().filter(|&(thing, _)| self.has(thing) && !is_implied(thing));
        let words = self.words().map(|word| format!("`{word}`"));
        let mut all: Vec<_> = things.map(|(_, name)| name.to_owned()).chain(words).collect();
        let last = all.pop().unwrap_or_else(|| "something else".to_owned());
        if all.is_empty() { last } else { format!("{} or {last}", all.iter().join(", ")) }
    }
}

/// Each token besides the keywords that a rule may ask for.
const MARKS: &str = "= => :: : .. , < > ( ) [ ] { } ;";

impl Unexpected {
    /// For the wire at `place`, after an `else` that follows no contacts.
    pub fn lone_else(Place { start, end, .. }: Place) -> Self {
        Self { found: Some(Token { kind: Kind::Name, start, end }), wanted: Wanted::NO_ELSE }
    }

    pub fn explain(self, line: &[Token], grammar: Grammar) -> Fault {
        let at = self.position(line);
        let (found, place) = (line[at], grammar.place(&line[at..=at]));
        let error = |message: &str| Diagnostic::error("syntax", message);
        if self.wanted.has(Wanted::NO_COMPARISON) {
            return error("comparisons cannot be chained")
                .label(place, "this compares the result of another comparison")
                .help("put the first in parentheses, or join two with `&&`");
        }
        if self.wanted.has(Wanted::NO_ELSE) {
            return error("`else` needs contacts before it")
                .label(grammar.place(&line[at - 1..=at]), "the last link has no contacts")
                .help("a changeover is `a -[k]- b else c;`");
        }
        if self.length_before_missing_semicolon(line, grammar).is_some() {
            let last = grammar.place(&line[at - 1..at]);
            return error("a `;` is missing")
                .label(last, "after this")
                .help("end the line with `;`")
                .fix(Place { start: last.end, ..last }, ";");
        }
        let shown = match found.kind {
            Kind::End => "the end".to_owned(),
            _ => format!("`{}`", grammar.word(found).chars().take(40).collect::<String>()),
        };
        let message = format!("expected {}, found {shown}", self.wanted.describe());
        let place =
            if found.kind == Kind::End { grammar.place(&line[at.max(1) - 1..=at]) } else { place };
        let label =
            if found.kind == Kind::End { "it ends after this" } else { "not expected here" };
        self.advise(error(&message).label(place, label), line, at, grammar)
    }

    /// If the line is whole up to a break in the text, so many tokens come before the break.
    pub fn length_before_missing_semicolon(
        self,
        line: &[Token],
        grammar: Grammar,
    ) -> Option<usize> {
        let at = self.position(line);
        let (before, found) = (line[..at].last()?, line[at]);
        let is_break = matches!(found.kind, Kind::CloseBrace | Kind::End)
            || grammar.text[before.end as usize..found.start as usize].contains(['\n', '\r']);
        (is_break && self.wanted.has(Wanted::token(Kind::Semicolon))).then_some(at)
    }

    /// Adds the help for mistakes that people often make.
    fn advise(self, error: Fault, line: &[Token], at: usize, grammar: Grammar) -> Fault {
        use Kind::*;
        let (place, word) = (grammar.place(&line[at..=at]), grammar.word(line[at]));
        let wants = |kind| self.wanted.has(Wanted::token(kind));
        let (first, before) = (line[0].kind, line[..at].last().map(|token| token.kind));
        let has_word = |word| line.iter().any(|&token| grammar.word(token) == word);
        match (before, line[at].kind) {
            _ if ["and", "or", "xor", "not"].into_iter().any(has_word) && wants(Semicolon) => {
                error.help("conditions are written with `&`, `|`, `^` and `!`")
            }
            _ if first == Cable && at > 1 => {
                error.help("a cable lists its fields, as in `cable Orders { load[8], read }`")
            }
            (Some(Colon), Integer) if wants(Name) => {
                error.help("a width stands in brackets, as in `bus[8]`, and a cable after `:`")
            }
            _ if first == Test && wants(For) => {
                error.help("name the chip: `test \"title\" for Chip { ... }`")
            }
            _ if matches!(first, Spec | Assume)
                && line.windows(2).any(|it| matches!([it[0].kind, it[1].kind], [Minus, Greater] | [_, Gives])) =>
            {
                error.help("for \"if `a`, then `b`\", write `!a || b`")
            }
            (_, After | If) if first == Assume || first == Spec && !wants(After) => {
                error.help("this speaks of every tick: write `!premise || …`, with `held(premise, N)` for one that must last")
            }
            (_, Semicolon | Name) if first == Spec && wants(After) => {
                error.help("write `spec always …;` for every tick from power-on, or `spec … after N;` for steady inputs")
            }
            (Some(Minus), Greater) => error
                .help(
                    "contacts end in `]-`, and a diode after them is a link of its own: `-[k]- ->`",
                )
                .fix(place, " ->"),
            (Some(Dots), Assign) => {
                error.help("a range leaves out its upper end: write `0..n + 1`")
            }
            (_, Assign)
                if wants(CloseParenthesis)
                    && !matches!(first, Chip | Expect | Until | If | Spec | Assume) =>
            {
                error.help("a name and its value are parted by `:`, as in `cin: 0`").fix(place, ":")
            }
            (_, OpenParenthesis) if matches!(first, Wire | Lamp) && wants(Semicolon) => {
                error.help("only a relay takes arguments, as in `relay t(operate: 20);`")
            }
            (_, Assign) if matches!(first, Wire | Relay | Lamp) => {
                error.help("declare it first, and then drive it with `name = condition;`")
            }
            (_, Assign) => error.help("two things are compared with `==`").fix(place, "=="),
            (_, Equal) if wants(Assign) => error.help("a value is given with `=`").fix(place, "="),
            (_, Colon) if wants(Dots) => {
                error.help("a slice is `x[low..high]`, without `high` itself")
            }
            (Some(Colons), Star) => error.help("name each chip: `use std::{Adder, Register};`"),
            (_, Const | Else | For | If | Let) if wants(Name) => {
                error.help(format!("`{word}` is a keyword: choose another name"))
            }
            (_, _) if wants(Inout) => {
                error.help("each port starts with its direction, as in `in a, in b[8], out y`")
            }
            (None, _) if wants(Chip) => error
                .help("wiring stands inside `chip Main() { ... }`, and prose after `//`")
                .suggest(place, word, self.wanted.words()),
            (None, _) if wants(Expect) => error
                .help("a test drives wires with `set a = 1;` and checks them with `expect y == 1;`")
                .suggest(place, word, self.wanted.words()),
            (None, Hash) | (Some(Hash), _) => error.help("a comment starts with `//`"),
            (_, _) if at == 1 && self.wanted.has(Wanted::LINK) && line[1].kind.is_name() => {
                let help = match first {
                    In | Out | Inout => "ports stand in the parentheses after the chip's name",
                    Set | Expect | Pulse | Until | Table => {
                        "this belongs in `test \"title\" for Chip { ... }`"
                    }
                    Cable => "`cable` stands outside any chip, and `wire name: Cable;` inside",
                    Use => "`use` stands outside any chip",
                    _ => "a line of a chip is such as `wire x;`, `a -[k]- b;` or `y = a & b;`",
                };
                let starts_a_line =
                    |word: &&str| first == Name && !matches!(*word, "after" | "else");
                let starts = Setting::Chip.keywords().filter(starts_a_line);
                error.help(help).suggest(grammar.place(&line[..1]), grammar.word(line[0]), starts)
            }
            (_, Minus | OpenBracket) if self.wanted.has(Wanted::LINK) => {
                error.help("a link has no spaces inside: `a -- b`, `a -> b`, `a -[k]- b`")
            }
            (_, ShiftLeft | ShiftRight | And | Or | Xor | Question) if wants(Greater) => {
                error.help("between `<` and `>`, put this in parentheses")
            }
            (_, And | Or | Xor | Not) if first != Chip => {
                error.help("a condition stands in `-[ ]-` or after `=`, as in `y = a & !b;`")
            }
            _ => error.suggest(place, word, self.wanted.words().filter(|word| word.len() > 2)),
        }
    }

    fn position(self, line: &[Token]) -> usize {
        let start = self.found.map_or(u32::MAX, |found| found.start);
        line.partition_point(|token| token.start < start).min(line.len() - 1)
    }
}

impl<'t> Error<'t, &'t [Token]> for Unexpected {
    fn merge(self, other: Self) -> Self {
        Self { found: self.found.or(other.found), wanted: Wanted(self.wanted.0 | other.wanted.0) }
    }
}

impl<'t> LabelError<'t, &'t [Token], DefaultExpected<'t, Token>> for Unexpected {
    fn expected_found<Expected: IntoIterator<Item = DefaultExpected<'t, Token>>>(
        _: Expected,
        found: Option<MaybeRef<'t, Token>>,
        _: SimpleSpan,
    ) -> Self {
        Self { found: found.map(|token| *token), wanted: Wanted::NOTHING }
    }
}
