//! The words and expressions of Digital's test cases, as Relay text.

use logos::Logos;
use rustc_hash::FxHashMap;

use super::long::{Long, number};

/// Each level may add several of Relay's own.
const DEEPEST: usize = 40;
/// In bytes of Relay. Each operator copies the text before it.
const LONGEST: usize = 1 << 16;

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
    // Unicode's own class of letters would make a hundred kilobytes of code.
    #[regex(r"[[:word:][:^ascii:]]+|<<|>>|<=|>=|!=|[[:ascii:]--[[:word:] \t\r]]")]
    Word,
}

/// The error is the reason.
pub type Read<T> = Result<T, String>;

pub type Meanings<'t> = FxHashMap<&'t str, Long>;

#[derive(Clone)]
pub struct Reader<'t> {
    /// The next comes last. A line's end is a word too.
    words: Vec<&'t str>,
    /// What each signal and variable is in Relay.
    pub meanings: Meanings<'t>,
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

    /// Takes out each `declare`, since it holds from the start wherever it stands. Gives its name,
    /// and a reader of its value.
    pub fn declarations(&mut self) -> Read<Vec<(&'t str, Self)>> {
        let (mut declared, mut others) = (Vec::new(), Vec::new());
        while let Some(word) = self.words.pop() {
            if word != "declare" {
                others.push(word);
                continue;
            }
            let name = self.next()?;
            self.expect("=")?;
            let end = self.words.iter().rposition(|&word| word == ";").unwrap_or(0);
            let words = self.words.split_off(end);
            declared.push((name, Self { words, meanings: Meanings::default(), depth: 0 }));
        }
        self.words = others.into_iter().rev().collect();
        Ok(declared)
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

    /// Up to and with `end`.
    pub fn expression(&mut self, end: &str) -> Read<Long> {
        let expression = self.chain(0)?;
        self.expect(end).map(|()| expression)
    }

    fn chain(&mut self, level: usize) -> Read<Long> {
        let Some(operators) = OPERATORS.get(level) else { return self.nested(Self::operand) };
        let mut chain = self.chain(level + 1)?;
        while let Some(operator) = self.words.pop_if(|word| operators.contains(word)) {
            chain = chain.apply(operator, &self.chain(level + 1)?);
            if chain.text.len() > LONGEST {
                return Err("an expression is too long".to_owned());
            }
        }
        Ok(chain)
    }

    pub fn operand(&mut self) -> Read<Long> {
        Ok(match self.next()? {
            "(" => self.expression(")")?,
            "-" => Long::from(0).apply("-", &self.nested(Self::operand)?),
            "~" => self.nested(Self::operand)?.apply("^", &(-1).into()),
            "!" => self.nested(Self::operand)?.apply("=", &0.into()),
            word => match number(word) {
                Some(number) => number.into(),
                None if self.words.pop_if(|next| *next == "(").is_some() => self.call(word)?,
                None => self.meanings.get(word).cloned().ok_or_else(|| {
                    format!("`{}` is no number, output or variable", word.escape_debug())
                })?,
            },
        })
    }

    fn call(&mut self, function: &str) -> Read<Long> {
        Ok(match function {
            "random" => {
                let bound = self.expression(")")?;
                let bits = bound.constant.filter(|&it| it > 0).map_or(64, |_| bound.bits);
                Long::new(format!("(random(64) % {})", bound.masked(u64::MAX)), bits, true)
            }
            "ite" => {
                let [test, yes, no] =
                    [self.expression(",")?, self.expression(",")?, self.expression(")")?];
                let text = format!("({} != 0 ? {} : {})", test.text, yes.text, no.text);
                let is_volatile = test.is_volatile || yes.is_volatile || no.is_volatile;
                Long::new(text, yes.bits.max(no.bits), is_volatile)
            }
            "signExt" => {
                let bits = self.expression(",")?.constant.filter(|bits| (1..64).contains(bits));
                let spare = Long::from(64 - bits.ok_or("`signExt` needs a constant from 1 to 63")?);
                self.expression(")")?.apply("<<", &spare).apply(">>", &spare)
            }
            _ => return Err(format!("there is no function `{}`", function.escape_debug())),
        })
    }
}
