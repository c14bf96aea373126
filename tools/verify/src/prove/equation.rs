//! A spec's equation as a formula. Each step mirrors [`value::evaluate`](relayc_compiler::value::evaluate).

use relayc_compiler::{Reading, Term};
use relayc_runtime::logic::Term as Bit;
use relayc_syntax::ast::Operator;
use relayc_syntax::with_stack;

use super::symbolic::{Symbolic, Width};
use super::{MOST_GATES, Obstacle};
use crate::sat::Graph;
use crate::word::Word;

/// What an equation is about.
pub trait Subject {
    fn read(&mut self, graph: &mut Graph, reading: &Reading) -> Vec<Bit>;

    /// See [`Term::Held`].
    fn held(&mut self, graph: &mut Graph, condition: Bit, ticks: u64, ago: u64) -> Bit;
}

/// That of a spec with `after`.
impl<Read: Fn(&Reading) -> Vec<Bit>> Subject for &Read {
    fn read(&mut self, _: &mut Graph, reading: &Reading) -> Vec<Bit> {
        self(reading)
    }

    fn held(&mut self, _: &mut Graph, _: Bit, _: u64, _: u64) -> Bit {
        unreachable!("such a spec has it spelt out")
    }
}

/// Whether `equation` is true. It is not where a test would stop with an error, such as a division
/// by zero or an index out of range.
pub fn holds(
    graph: &mut Graph,
    equation: &Term,
    subject: &mut dyn Subject,
) -> Result<Bit, Obstacle> {
    let mut encoder = Encoder { graph, subject, reached: Bit::TRUE, failed: Bit::FALSE };
    let truth = encoder.truth(equation)?;
    Ok(encoder.graph.and(truth, !encoder.failed))
}

struct Encoder<'a> {
    graph: &'a mut Graph,
    subject: &'a mut dyn Subject,
    /// Whether `&&`, `||` and `? :` let the present term be worked out at all.
    reached: Bit,
    failed: Bit,
}

impl Encoder<'_> {
    fn truth(&mut self, term: &Term) -> Result<Bit, Obstacle> {
        match term {
            Term::Not(inner) => Ok(!self.truth(inner)?),
            _ => Ok(self.value(term)?.word()?.any(self.graph)),
        }
    }

    fn value(&mut self, term: &Term) -> Result<Symbolic, Obstacle> {
        with_stack(|| {
            Ok(match term {
                Term::Constant(value) => Symbolic::constant(value),
                Term::Wires(reading) => Symbolic::bits(self.subject.read(self.graph, reading)),
                &Term::Held { ref condition, ticks, ago } => {
                    let condition = holds(self.graph, condition, self.subject)?;
                    Symbolic::bits([self.subject.held(self.graph, condition, ticks, ago)])
                }
                Term::List(items) => Symbolic::List(
                    items.iter().map(|item| self.value(item)).collect::<Result<_, _>>()?,
                ),
                Term::Index(pair) => {
                    let (base, index) = (self.value(&pair[0])?, self.value(&pair[1])?.word()?);
                    self.index(base, &index)?
                }
                Term::Slice(base, low, high) => {
                    let base = self.value(base)?;
                    self.slice(base, *low as usize, high.map(|high| high as usize))?
                }
                Term::Any(inner) => Symbolic::bits([self.value(inner)?.word()?.any(self.graph)]),
                Term::All(inner) => {
                    let value = self.value(inner)?;
                    let width = value.fixed_width()?.ok_or(Obstacle::NoWidth)?;
                    Symbolic::bits([!value.word()?.inverted().low(width).any(self.graph)])
                }
                Term::Not(inner) => {
                    let value = self.value(inner)?;
                    let inverted = value.word()?.inverted();
                    let within = value.fixed_width()?.map(|width| inverted.low(width));
                    Symbolic::Number(within.unwrap_or(inverted), value.width())
                }
                Term::Negate(inner) => {
                    let value = self.value(inner)?;
                    self.apply(Operator::Subtract, &Symbolic::constant(&0.into()), &value)?
                }
                Term::Chain(first, rest) => self.chain(first, rest)?,
                Term::Choice(three) => {
                    let test = self.truth(&three[0])?;
                    let yes = self.only_if(test, |this| this.value(&three[1]))?;
                    let no = self.only_if(!test, |this| this.value(&three[2]))?;
                    Symbolic::choose(self.graph, test, &yes, &no)?
                }
            })
        })
    }

    fn chain(&mut self, first: &Term, rest: &[(Operator, Term)]) -> Result<Symbolic, Obstacle> {
        if let [(operator @ (Operator::LogicalAnd | Operator::LogicalOr), _), ..] = rest {
            let is_or = *operator == Operator::LogicalOr;
            let mut undecided = Bit::TRUE;
            for operand in [first].into_iter().chain(rest.iter().map(|(_, operand)| operand)) {
                let truth = self.only_if(undecided, |this| this.truth(operand))?;
                undecided = self.graph.and(undecided, truth.inverted_if(is_or));
            }
            return Ok(Symbolic::bits([undecided.inverted_if(is_or)]));
        }
        rest.iter().try_fold(self.value(first)?, |left, (operator, operand)| {
            let right = self.value(operand)?;
            self.apply(*operator, &left, &right)
        })
    }

    fn apply(
        &mut self,
        operator: Operator,
        left: &Symbolic,
        right: &Symbolic,
    ) -> Result<Symbolic, Obstacle> {
        if matches!(operator, Operator::Equal | Operator::NotEqual) {
            let equal = left.equals(self.graph, right)?;
            return Ok(Symbolic::bits([equal.inverted_if(operator == Operator::NotEqual)]));
        }
        let (a, b) = (left.word()?, right.word()?);
        self.room_for(gates_for(operator, &a, &b))?;
        let undefined = match operator {
            Operator::Divide | Operator::Remainder => !b.any(self.graph),
            Operator::ShiftLeft | Operator::ShiftRight => b.is_negative(),
            _ => Bit::FALSE,
        };
        self.fail_if(undefined);
        let graph = &mut *self.graph;
        let result = match operator {
            Operator::Add => a.plus(graph, &b),
            Operator::Subtract => a.minus(graph, &b),
            Operator::Multiply => a.times(graph, &b),
            Operator::Divide => a.divided(graph, &b).0,
            Operator::Remainder => a.divided(graph, &b).1,
            Operator::ShiftLeft => a.shifted_left(graph, &b),
            Operator::ShiftRight => a.shifted_right(graph, &b),
            Operator::And => a.bitwise(&b, |a, b| graph.and(a, b)),
            Operator::Xor => a.bitwise(&b, |a, b| graph.xor(a, b)),
            Operator::Or => a.bitwise(&b, |a, b| graph.or(a, b)),
            Operator::Less => return Ok(Symbolic::bits([a.is_less(graph, &b)])),
            Operator::LessOrEqual => return Ok(Symbolic::bits([!b.is_less(graph, &a)])),
            Operator::Greater => return Ok(Symbolic::bits([b.is_less(graph, &a)])),
            Operator::GreaterOrEqual => return Ok(Symbolic::bits([!a.is_less(graph, &b)])),
            Operator::Equal | Operator::NotEqual | Operator::LogicalAnd | Operator::LogicalOr => {
                unreachable!("they take no integers, and were dealt with before")
            }
        };
        let width = match (operator, left.width(), right.width()) {
            (Operator::ShiftRight, width, _) => width,
            (Operator::And | Operator::Xor | Operator::Or, a, b) => match (a, b) {
                (Width::Bits(a), Width::Bits(b)) => Width::Bits(a.max(b)),
                (Width::None, width) | (width, Width::None) => width,
                _ => Width::Varies,
            },
            _ => Width::None,
        };
        let may_spill = matches!(width, Width::Bits(width) if !result.always_fits(width));
        Ok(Symbolic::Number(result, if may_spill { Width::Varies } else { width }))
    }

    fn index(&mut self, base: Symbolic, index: &Word) -> Result<Symbolic, Obstacle> {
        let length = match &base {
            Symbolic::List(items) => Some(items.len()),
            Symbolic::Number(..) => base.fixed_width()?,
        };
        self.fail_if(index.is_negative());
        if let Some(length) = length {
            let is_inside = index.is_less(self.graph, &Word::constant(length as u64));
            self.fail_if(!is_inside);
        }
        let mut items = match base {
            Symbolic::List(items) => items,
            Symbolic::Number(word, _) => {
                self.room_for(gates_for(Operator::ShiftRight, &word, index))?;
                return Ok(Symbolic::bits([word.shifted_right(self.graph, index).bit(0)]));
            }
        };
        let mut bits = (0..).map(|bit| index.bit(bit));
        while let Some(bit) = bits.next().filter(|_| items.len() > 1) {
            let chosen = items.chunks(2).map(|pair| match pair {
                [even, odd] if !bit.is_constant() => Symbolic::choose(self.graph, bit, odd, even),
                [_, odd] if bit == Bit::TRUE => Ok(odd.clone()),
                _ => Ok(pair[0].clone()),
            });
            items = chosen.collect::<Result<_, _>>()?;
        }
        Ok(items.pop().unwrap_or(Symbolic::bits([])))
    }

    fn slice(
        &mut self,
        base: Symbolic,
        low: usize,
        high: Option<usize>,
    ) -> Result<Symbolic, Obstacle> {
        let length = match &base {
            Symbolic::List(items) => Some(items.len()),
            Symbolic::Number(_, Width::Bits(width)) => Some(*width),
            Symbolic::Number(..) => None,
        };
        let high = high.or(length).ok_or(Obstacle::NoWidth)?;
        if low > high || length.is_some_and(|length| high > length) {
            self.fail_if(Bit::TRUE);
            return Ok(base);
        }
        self.room_for(high - low)?;
        Ok(match base {
            Symbolic::List(items) => Symbolic::List(items[low..high].to_vec()),
            Symbolic::Number(word, _) => Symbolic::bits((low..high).map(|bit| word.bit(bit))),
        })
    }

    fn only_if<T>(&mut self, test: Bit, encode: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.reached;
        self.reached = self.graph.and(outer, test);
        let encoded = encode(self);
        self.reached = outer;
        encoded
    }

    fn fail_if(&mut self, wrong: Bit) {
        let fails = self.graph.and(self.reached, wrong);
        self.failed = self.graph.or(self.failed, fails);
    }

    fn room_for(&self, gates: usize) -> Result<(), Obstacle> {
        let has_room = self.graph.gates().len().saturating_add(gates) <= MOST_GATES;
        if !has_room {
            return Err(Obstacle::TooLarge);
        }
        Ok(relayc_runtime::memory::room_for(gates as u64, super::BYTES_A_GATE)?)
    }
}

/// Roughly, to refuse before the memory is taken.
fn gates_for(operator: Operator, a: &Word, b: &Word) -> usize {
    let (a, b) = (a.length(), b.length());
    match operator {
        Operator::Multiply => (a + b).saturating_mul(4 * b),
        Operator::Divide | Operator::Remainder => a.saturating_mul(4 * b),
        Operator::ShiftLeft => 2usize.saturating_pow(b as u32).saturating_add(a.saturating_mul(b)),
        Operator::ShiftRight => a.saturating_mul(b),
        _ => 3 * a.max(b),
    }
}
