//! The words and expressions of Digital's test cases, as Relay text.

use logos::Logos;
use rustc_hash::FxHashMap;

/// Each level may add several of Relay's own.
const DEEPEST: usize = 40;

/// From the loosest to the tightest.
const OPERATORS: [&[&str]; 8] = [
    &["|"],
    &["^"],
    &["&"],
    &["=", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

#[derive(Logos)]
#[logos(skip r"[ \t\r]+")]
enum Token {
    #[regex(r"\w+|<<|>>|<=|>=|!=|[^\w \t\r]")]
    Word,
}

/// The error is the reason.
pub type Read<T> = Result<T, String>;

pub struct Reader<'t> {
    /// The next comes last. A line's end is a word too.
    words: Vec<&'t str>,
    /// What each signal and variable is in Relay.
    pub meanings: FxHashMap<&'t str, String>,
    depth: usize,
}

impl<'t> Reader<'t> {
    pub fn new(lines: impl Iterator<Item = &'t str>) -> Self {
        let words = lines.flat_map(|line| {
            Token::lexer(line).spanned().map(|(_, span)| &line[span]).chain(["\n"])
        });
        let mut words: Vec<_> = words.collect();
        words.reverse();
        Self { words, meanings: FxHashMap::default(), depth: 0 }
    }

    pub fn peek(&self) -> Option<&'t str> {
        self.words.last().copied()
    }

    pub fn next(&mut self) -> Read<&'t str> {
        self.words.pop().ok_or_else(|| "it ends too soon".to_owned())
    }

    pub fn expect(&mut self, wanted: &str) -> Read<()> {
        let word = self.next()?;
        if word == wanted {
            Ok(())
        } else {
            Err(format!("`{}` stands where `{wanted}` belongs", word.escape_debug()))
        }
    }

    /// Reads `inner` one level deeper.
    pub fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        self.depth += 1;
        let read = if self.depth > DEEPEST {
            Err(format!("it nests more than {DEEPEST} deep"))
        } else {
            inner(self)
        };
        self.depth -= 1;
        read
    }

    /// Up to and with `end`. What it gives can stand as an operand.
    pub fn expression(&mut self, end: &str) -> Read<String> {
        let expression = self.chain(0)?;
        self.expect(end).map(|()| expression)
    }

    fn chain(&mut self, level: usize) -> Read<String> {
        let Some(operators) = OPERATORS.get(level) else { return self.nested(Self::operand) };
        let mut chain = self.chain(level + 1)?;
        while let Some(operator) = self.words.pop_if(|word| operators.contains(word)) {
            let operator = if operator == "=" { "==" } else { operator };
            chain = format!("({chain} {operator} {})", self.chain(level + 1)?);
        }
        Ok(chain)
    }

    pub fn operand(&mut self) -> Read<String> {
        Ok(match self.next()? {
            "(" => self.expression(")")?,
            "-" => format!("(-{})", self.nested(Self::operand)?),
            "~" => format!("(-1 - {})", self.nested(Self::operand)?),
            "!" => format!("({} == 0)", self.nested(Self::operand)?),
            "random" => self
                .expect("(")
                .and_then(|()| self.expression(")"))
                .map(|bound| format!("(random(64) % {bound})"))?,
            "ite" => {
                self.expect("(")?;
                format!(
                    "({} != 0 ? {} : {})",
                    self.expression(",")?,
                    self.expression(",")?,
                    self.expression(")")?
                )
            }
            word => match self.meanings.get(word) {
                Some(meaning) => meaning.clone(),
                None => number(word)
                    .ok_or_else(|| format!("`{}` has no meaning here", word.escape_debug()))?
                    .to_string(),
            },
        })
    }
}

fn number(word: &str) -> Option<u64> {
    let word = word.to_ascii_lowercase();
    let prefixed = [("0x", 16), ("0b", 2), ("0", 8)]
        .into_iter()
        .find_map(|(prefix, radix)| Some((word.strip_prefix(prefix)?, radix)));
    let (digits, radix) = prefixed.filter(|_| word != "0").unwrap_or((&word, 10));
    u64::from_str_radix(digits, radix).ok()
}
