//! What each word of a file is, for an editor to colour.

use itertools::Itertools;
use relayc_runtime::{Place, SignalKind};
use relayc_syntax::lexer::{Kind as Lexeme, Token};
use relayc_syntax::vocabulary::{BUILT_IN, FUNCTIONS, SPEC_FUNCTIONS};

use super::{Analysis, Kind, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Highlight {
    Name(Kind),
    Keyword,
    Function,
    Number,
    Text,
    Comment,
}

impl Highlight {
    /// The nearest of the Language Server Protocol's.
    pub fn token_type(self) -> &'static str {
        match self {
            Self::Name(Kind::Chip | Kind::Cable) => "class",
            Self::Name(Kind::Field | Kind::Instance) => "property",
            Self::Name(Kind::Constant) => "enumMember",
            Self::Name(Kind::Parameter) => "typeParameter",
            Self::Name(Kind::Signal(SignalKind::Clock)) => "event",
            Self::Name(Kind::Signal(kind)) if kind.is_port() => "parameter",
            Self::Name(Kind::Signal(_) | Kind::Variable) => "variable",
            Self::Name(Kind::Test) | Self::Function => "function",
            Self::Keyword => "keyword",
            Self::Number => "number",
            Self::Text => "string",
            Self::Comment => "comment",
        }
    }
}

impl Analysis {
    /// In order. Only a comment can run over several lines.
    pub fn highlights(&self, file: u32) -> Vec<(Place, Highlight)> {
        if self.is_source(file) {
            return self.of_source(file).collect();
        }
        let names = self.index.mentions.iter().filter(|mention| mention.place.file == file);
        let names = names.dedup_by(|one, other| one.place == other.place);
        names.map(|name| (name.place, Highlight::Name(self.index[name.symbol].kind))).collect()
    }

    fn of_source(&self, file: u32) -> impl Iterator<Item = (Place, Highlight)> {
        let text = self.text(file);
        let whole = Place { file, start: 0, end: text.len() as u32 };
        words::tokens(text, whole).filter_map(move |Token { kind, start, end }| {
            let place = Place { file, start, end };
            let (word, mention) = (&text[place.range()], self.index.mention_at(place));
            let highlight = match (kind, mention.filter(|it| it.place.start == start)) {
                (Lexeme::Integer, _) => Highlight::Number,
                (Lexeme::Text, _) => Highlight::Text,
                (Lexeme::LineComment | Lexeme::BlockComment, _) => Highlight::Comment,
                (_, Some(mention)) => Highlight::Name(self.index[mention.symbol].kind),
                _ if kind.is_keyword() || BUILT_IN.contains(&word) => Highlight::Keyword,
                _ if kind.is_name() && self.index.term_at(place).is_some() => Highlight::Keyword,
                _ if FUNCTIONS.contains(&word) || SPEC_FUNCTIONS.contains(&word) => {
                    Highlight::Function
                }
                _ => return None,
            };
            Some((place, highlight))
        })
    }
}
