//! From text to tokens.

use std::ops::Range;

use logos::Logos;
use relayc_runtime::Place;

use crate::{Diagnostics, Fault, error, literals, place_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
}

/// `--`, `->`, `-[` and `]-` are no tokens, as they would break `x[i]-1`. The grammar joins them.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[logos(skip r"[\s\u{feff}]+")]
#[rustfmt::skip]
pub enum Kind {
    // Up to `Name`, the words have their meaning only where no name could stand.
    #[token("after")] After,
    #[token("allow")] Allow,
    #[token("always")] Always,
    #[token("as")] As,
    #[token("assert")] Assert,
    #[token("assume")] Assume,
    #[token("cable")] Cable,
    #[token("chip")] Chip,
    #[token("clock")] Clock,
    #[token("expect")] Expect,
    #[token("in")] In,
    #[token("inout")] Inout,
    #[token("lamp")] Lamp,
    #[token("out")] Out,
    #[token("period")] Period,
    #[token("preset")] Preset,
    #[token("print")] Print,
    #[token("pulse")] Pulse,
    #[token("reachable")] Reachable,
    #[token("relay")] Relay,
    #[token("repeat")] Repeat,
    #[token("set")] Set,
    #[token("settle")] Settle,
    #[token("spec")] Spec,
    #[token("std")] Std,
    #[token("table")] Table,
    #[token("test")] Test,
    #[token("tick")] Tick,
    #[token("until")] Until,
    #[token("use")] Use,
    #[token("wire")] Wire,
    #[token("within")] Within,
    #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*")] Name,
    #[token("const")] Const,
    #[token("else")] Else,
    #[token("for")] For,
    #[token("if")] If,
    #[token("let")] Let,

    #[regex(r"[0-9][0-9A-Za-z_]*")] Integer,
    #[regex(r#""([^"\\\r\n]|\\[^\r\n])*["\\]?"#)] Text,
    #[regex(r"//[^\r\n]*", allow_greedy = true)] LineComment,
    #[token("/*", skip_block_comment)] BlockComment,

    #[token(";")] Semicolon,
    #[token(",")] Comma,
    #[token(":")] Colon,
    #[token("::")] Colons,
    #[token(".")] Dot,
    #[token("..")] Dots,
    #[token("(")] OpenParenthesis,
    #[token(")")] CloseParenthesis,
    #[token("[")] OpenBracket,
    #[token("]")] CloseBracket,
    #[token("{")] OpenBrace,
    #[token("}")] CloseBrace,
    #[token("#")] Hash,
    #[token("=")] Assign,
    #[token("=>")] Gives,
    #[token("?")] Question,
    #[token("-~-")] Resistor,
    #[token("!")] Not,
    // From here to `LogicalOr`, in the order of `Operator`.
    #[token("*")] Star,
    #[token("/")] Slash,
    #[token("%")] Percent,
    #[token("+")] Plus,
    #[token("-")] Minus,
    #[token("<<")] ShiftLeft,
    #[token(">>")] ShiftRight,
    #[token("&")] And,
    #[token("^")] Xor,
    #[token("|")] Or,
    #[token("==")] Equal,
    #[token("!=")] NotEqual,
    #[token("<")] Less,
    #[token("<=")] LessOrEqual,
    #[token(">")] Greater,
    #[token(">=")] GreaterOrEqual,
    #[token("&&")] LogicalAnd,
    #[token("||")] LogicalOr,

    /// What is no token. The error has been reported.
    Invalid,
    /// Always the last, and placed right after the one before.
    End,
}

impl Kind {
    pub fn is_name(self) -> bool {
        self <= Self::Name
    }

    pub fn is_keyword(self) -> bool {
        self <= Self::Let && self != Self::Name
    }
}

impl Token {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Debug, Default)]
pub struct Lexed {
    pub tokens: Vec<Token>,
    pub comments: Vec<Place>,
}

pub fn lex(text: &str, range: Range<usize>, file: u32, diagnostics: &mut Diagnostics) -> Lexed {
    let mut lexed = Lexed::default();
    let mut lexer = Kind::lexer(&text[..range.end]);
    lexer.bump(range.start);
    while let Some(kind) = lexer.next() {
        let (word, place) = (lexer.slice(), place_of(file, lexer.span()));
        let checked = match kind {
            Ok(Kind::BlockComment) if !word[2..].ends_with("*/") => Err(endless_comment(place)),
            Ok(Kind::LineComment | Kind::BlockComment) => {
                lexed.comments.push(place);
                continue;
            }
            Ok(Kind::Integer) => literals::check_integer(word, place).map(|()| Kind::Integer),
            Ok(Kind::Text) => literals::text(word, place).map(|_| Kind::Text),
            Ok(kind) => Ok(kind),
            // A file that is no text at all has one mistake, not one for each byte.
            Err(()) if lexed.tokens.last().is_some_and(|last| last.kind == Kind::Invalid) => {
                continue;
            }
            Err(()) => Err(stray_character(word, place)),
        };
        let kind = checked.unwrap_or_else(|fault| {
            diagnostics.report(fault);
            Kind::Invalid
        });
        lexed.tokens.push(Token { kind, start: place.start, end: place.end });
    }
    let end = lexed.tokens.last().map_or(range.start as u32, |last| last.end);
    lexed.tokens.push(Token { kind: Kind::End, start: end, end });
    lexed
}

fn skip_block_comment(lexer: &mut logos::Lexer<Kind>) {
    let rest = lexer.remainder();
    lexer.bump(rest.find("*/").map_or(rest.len(), |end| end + 2));
}

fn endless_comment(place: Place) -> Fault {
    error!("unclosed_comment", "this comment never ends")
        .label(Place { end: place.start + 2, ..place }, "it starts here")
        .help("close it with `*/`")
}

fn stray_character(word: &str, place: Place) -> Fault {
    let letter = word.chars().next().unwrap_or_default();
    let error = error!("stray_character", "`{}` has no meaning here", letter.escape_debug())
        .label(place, "not part of Relay");
    let (replacement, help) = match letter {
        '~' => ("!", "`!` inverts, and a resistor is `-~-`"),
        '¬' => ("!", "`!` inverts"),
        '“' | '”' | '„' | '\'' | '‘' | '’' => {
            ("\"", "text stands in straight double quotes")
        }
        '–' | '‐' | '‑' | '−' => ("-", "write the plain hyphen `-`"),
        '—' => ("--", "write two plain hyphens, `--`"),
        '→' => ("->", "a diode is `->`"),
        '；' => (";", "write the plain `;`"),
        '\0' | char::REPLACEMENT_CHARACTER => {
            return error!("not_text", "this file is not UTF-8 text")
                .label(place, "these bytes are no letter")
                .help("save it as UTF-8, or as UTF-16 with a byte-order mark");
        }
        _ => return error.help("remove it, or put it in a comment after `//`"),
    };
    error.help(help).fix(place, replacement)
}
