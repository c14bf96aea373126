//! The steps that check something.

use itertools::Itertools;
use relayc_compiler::value::{self, Value};
use relayc_compiler::{Diagnostic, Fault, error, plural};
use relayc_runtime::lasting::{self, Stop};
use relayc_runtime::{Place, Segment};
use relayc_syntax::ast::{Expr, ExprKind, Operator, Text};

use super::steps::{Done, Runner};

/// The ticks of a pattern that a failure shows.
const SHOWN: usize = 64;

impl Runner<'_, '_> {
    pub(super) fn expect(&mut self, condition: &Expr) -> Done {
        use Operator::*;
        if self.surely_holds(condition) {
            return Ok(());
        }
        self.scope.readings.clear();
        if let ExprKind::Chain(chain) = &condition.without_parentheses().kind
            && let (
                operator @ (Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual),
                right,
            ) = &chain.rest[0]
        {
            return self.compare(&chain.first, *operator, right);
        }
        if value::truth(&mut self.probe(), condition)? {
            return Ok(());
        }
        Err(self.unmet().label(condition.place, "this is false").into())
    }

    pub(super) fn expect_cell(&mut self, output: &Expr, wanted: &Expr) -> Done {
        self.scope.readings.clear();
        self.compare(wanted, Operator::Equal, output)
    }

    fn compare(&mut self, left: &Expr, operator: Operator, right: &Expr) -> Done {
        let probe = &mut self.probe();
        let (a, b) = (value::evaluate(probe, left)?, value::evaluate(probe, right)?);
        if value::apply(probe, operator, (&a, left.place), (&b, right.place))? == Value::bit(true) {
            return Ok(());
        }
        let is_expected =
            |it: &Expr| operator == Operator::Equal && matches!(it.kind, ExprKind::Integer(_));
        let said = |expr: &Expr, value: &Value| {
            let start = if is_expected(expr) { "expected" } else { "this is" };
            format!("{start} {}", in_both_bases(value))
        };
        let error =
            self.unmet().label(left.place, said(left, &a)).label(right.place, said(right, &b));
        let pairs = a.items().unwrap_or_default().iter().zip(b.items().unwrap_or_default());
        let mut pairs = pairs.enumerate();
        Err(match pairs.find(|(_, (a, b))| a.to_integer(left.place) != b.to_integer(left.place)) {
            Some((row, (a, b))) => error.note(format!("they first differ at [{row}]: {a} and {b}")),
            None => error,
        }
        .into())
    }

    fn unmet(&self) -> Fault {
        let ticks = self.engine.ticks();
        let when =
            ticks.checked_sub(1).map_or("before tick 0".into(), |it| format!("in tick {it}"));
        let error = error!("expectation", "an expectation fails {when}");
        let help = "what is set takes effect in the next tick: run it with `tick;` or `settle;`";
        if self.last_set == Some(ticks) || ticks == 0 { error.help(help) } else { error }
    }

    pub(super) fn expect_period(&mut self, wires: &[Expr], period: &Expr, place: Place) -> Done {
        let wanted = value::count(&mut self.probe(), period)?;
        let (_, found) = self.lasting_period(wires, place)?;
        if found == wanted {
            return Ok(());
        }
        Err(error!("expectation", "the shortest period is {}", plural(found, "tick"))
            .label(period.place, format!("expected {wanted}"))
            .into())
    }

    pub(super) fn expect_patterns(
        &mut self,
        wires: &[Expr],
        patterns: &[Text],
        place: Place,
    ) -> Done {
        if wires.len() != patterns.len() {
            let [wires, patterns] = [wires.len(), patterns.len()].map(|count| count as u64);
            return Err(error!("pattern_count", "each wire needs a pattern")
                .label(
                    place,
                    format!(
                        "this has {} and {}",
                        plural(wires, "wire"),
                        plural(patterns, "pattern")
                    ),
                )
                .help("write `expect a, b repeat \"1100\", \"0011\";`")
                .into());
        }
        let wanted: Vec<_> = patterns.iter().map(digits).try_collect()?;
        let (columns, period) = self.lasting_period(wires, place)?;
        if let Some((wide, _)) = wires.iter().zip(&columns).find(|(_, bits)| bits.len() > 4) {
            return Err(error!("pattern_width", "a pattern has one hexadecimal digit a tick")
                .label(wide.place, "this has more than 4 bits")
                .help("give each part of the bus a pattern of its own")
                .into());
        }
        // The wires repeat within any span that each pattern divides, if they match at all.
        let span = wanted.iter().fold(1_u64, |span, it| {
            span.saturating_mul(it.len() as u64 / num_integer::gcd(span, it.len() as u64))
        });
        let fits = span == period;
        let found = self.record(&columns, if fits { period } else { period.min(SHOWN as u64) })?;
        let ticks = |columns: &[Vec<u8>], count: u64| -> String {
            let tick = |tick| {
                columns.iter().map(move |it| it[tick as usize % it.len()] as char).chain([' '])
            };
            (0..count).flat_map(tick).collect()
        };
        if fits && ticks(&found, 2 * period).contains(&ticks(&wanted, period)) {
            return Ok(());
        }
        let message = format!("the wires repeat in another way, every {}", plural(period, "tick"));
        let labels = wires.iter().zip(found).map(|(wire, digits)| {
            let shown = String::from_utf8_lossy(&digits[..digits.len().min(SHOWN)]).into_owned();
            (
                wire.place,
                format!("this repeats \"{shown}{}\"", if period > SHOWN as u64 { "…" } else { "" }),
            )
        });
        let error = Diagnostic::error("expectation", message);
        Err(labels.fold(error, |error, (place, label)| error.label(place, label)).into())
    }

    /// Runs into the lasting behaviour. Gives the segments of each of `wires`, and their period.
    fn lasting_period(&mut self, wires: &[Expr], place: Place) -> Done<(Vec<Vec<Segment>>, u64)> {
        let netlist = self.scope.netlist;
        let columns =
            wires.iter().map(|it| self.probe().wires(it).map(|it| netlist.segments(&it.bus)));
        let columns: Vec<_> = columns.try_collect()?;
        let whole = self.run_until_repeat(self.wait_limit, place)?;
        let period = lasting::period_of(&columns.concat(), self.engine.as_ref(), whole, self.pace)?;
        Ok((columns, period))
    }

    /// A digit for each column in each of the next ticks, which the test itself does not run.
    fn record(&mut self, columns: &[Vec<Segment>], ticks: u64) -> Done<Vec<Vec<u8>>> {
        let (mut engine, mut digits) = (self.engine.fork(), vec![Vec::new(); columns.len()]);
        for _ in 0..ticks {
            self.pace.run(engine.as_mut(), 1, Stop::Never)?;
            for (bits, digits) in columns.iter().zip(&mut digits) {
                let value = bits
                    .iter()
                    .rfold(0, |value, &bit| value << 1 | usize::from(engine.powered(bit)));
                digits.push(b"0123456789abcdef"[value]);
            }
        }
        Ok(digits)
    }
}

/// The shortest run of digits that a pattern repeats.
fn digits(pattern: &Text) -> Result<Vec<u8>, Fault> {
    let digits = pattern.value.replace([' ', '_'], "").to_ascii_lowercase();
    if digits.is_empty() || !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return Err(error!("malformed_pattern", "a pattern has a digit for each tick")
            .label(pattern.place, "this is no pattern")
            .help("write such as \"1100\"; a bus of up to 4 bits takes hexadecimal digits"));
    }
    let shortest = digits.repeat(2)[1..].find(&digits).map_or(digits.len(), |shift| shift + 1);
    Ok(digits.as_bytes()[..shortest].to_vec())
}

/// As a failure shows a value, such as `42 (0x2a)`.
fn in_both_bases(value: &Value) -> String {
    match value {
        Value::Integer(number) | Value::Bits(number, _)
            if (5..=256).contains(&number.bit_length()) && !number.is_negative() =>
        {
            format!("{number} ({number:#x})")
        }
        _ => value.to_string(),
    }
}
