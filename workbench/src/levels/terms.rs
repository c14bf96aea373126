//! Values in a level's own terms. What a port is follows from what the level's cases do with it.

use itertools::Itertools;

use super::plan::{Plan, Port};

/// The bars of 0 to 9.
const DIGITS: [u64; 10] = [0x3f, 0x06, 0x5b, 0x4f, 0x66, 0x6d, 0x7d, 0x07, 0x7f, 0x6f];

pub fn is_digit(output: Port) -> bool {
    output.width == 7
}

pub fn digit(bars: u64) -> Option<usize> {
    DIGITS.iter().position(|&it| it == bars)
}

/// `a`, `a and b`, `a, b and c`.
pub fn and(items: impl IntoIterator<Item = String>) -> String {
    let mut items = items.into_iter().collect_vec();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

pub fn lit(level: u64) -> &'static str {
    if level == 0 { "dark" } else { "lit" }
}

/// What an output does, such as `is dark` or `shows 3`.
pub fn does(output: Port, value: u64) -> String {
    match (output.width, is_digit(output), digit(value)) {
        (1, ..) => format!("is {}", lit(value)),
        (_, false, _) => format!("is {value}"),
        (_, true, Some(digit)) => format!("shows {digit}"),
        (_, true, None) if value == 0 => "is dark".to_owned(),
        (_, true, None) => "shows no digit".to_owned(),
    }
}

/// The same after `should`.
pub fn should(output: Port, value: u64) -> String {
    match (output.width, is_digit(output), digit(value)) {
        (1, ..) | (_, true, None) => format!("be {}", lit(value)),
        (_, false, _) => format!("be {value}"),
        (_, true, Some(digit)) => format!("show {digit}"),
    }
}

impl Plan {
    /// The input that chooses a cell of a memory.
    pub(super) fn address(&self) -> Option<usize> {
        self.input("write")?;
        self.inputs.iter().position(|port| !["d", "write"].contains(&port.name))
    }

    /// A byte that goes to a display is two decimal digits.
    fn is_decimal(&self, input: usize) -> bool {
        self.inputs[input].width == 8 && is_digit(self.outputs[0])
    }

    pub(super) fn number(&self, input: usize, value: u64) -> String {
        if self.is_decimal(input) { format!("{value:02x}") } else { value.to_string() }
    }

    /// Such as `` `a` on ``, `` `d` at 5 `` or `` `key[3]` on ``.
    pub(super) fn setting(&self, input: usize, value: u64) -> String {
        let port @ Port { name, width } = self.inputs[input];
        let is_keys = || self.cases().all(|case| case.inputs[input].count_ones() <= 1);
        match (width, value) {
            _ if self.is_decimal(input) => {
                format!("`{name}` at the digits {}", self.number(input, value))
            }
            _ if !is_keys() || self.address() == Some(input) => format!("`{name}` at {value}"),
            (1, 0) => format!("`{name}` off"),
            (_, 0) => format!("no `{name}` on"),
            _ => format!("`{}` on", port.bit_name(value.trailing_zeros())),
        }
    }

    pub(super) fn settings(&self, inputs: &[u64]) -> String {
        and(inputs.iter().enumerate().map(|(input, &value)| self.setting(input, value)))
    }

    /// What a display of several digits reads, such as `23:59`.
    pub(super) fn reading(&self, outputs: &[Option<u64>]) -> Option<String> {
        let bars = self.outputs.iter().zip(outputs).filter(|(port, _)| is_digit(**port));
        let digits: Vec<_> = bars.map(|(_, bars)| digit((*bars)?)).collect::<Option<_>>()?;
        (digits.len() > 1).then(|| digits.chunks(2).map(|pair| pair.iter().join("")).join(":"))
    }
}
