//! What Yosys's `write_json` writes. Maps keep their order, which is that of the ports.

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::{self, Deserializer, Visitor};
use serde_json::Value;

#[derive(Deserialize)]
pub struct Netlist {
    pub modules: IndexMap<String, Module>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Module {
    pub attributes: Properties,
    pub ports: IndexMap<String, Port>,
    pub cells: IndexMap<String, Cell>,
    pub netnames: IndexMap<String, NetName>,
}

#[derive(Deserialize)]
pub struct Port {
    pub direction: Direction,
    pub bits: Vec<Bit>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Input,
    Inout,
    Output,
}

#[derive(Deserialize)]
pub struct Cell {
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(default)]
    pub parameters: Properties,
    #[serde(default)]
    pub attributes: Properties,
    #[serde(default)]
    pub connections: IndexMap<String, Vec<Bit>>,
}

#[derive(Deserialize)]
pub struct NetName {
    pub bits: Vec<Bit>,
    #[serde(default)]
    pub attributes: Properties,
}

/// Parameters or attributes.
#[derive(Default, Deserialize)]
pub struct Properties(IndexMap<String, Value>);

impl Properties {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str()
    }

    /// Lowest first, with `x` as 0. A value is binary digits, or a number under `-compat-int`.
    pub fn bits(&self, name: &str) -> Vec<bool> {
        match self.0.get(name) {
            Some(Value::String(digits)) => digits.bytes().rev().map(|it| it == b'1').collect(),
            Some(number) => {
                (0..32).map(|bit| number.as_i64().unwrap_or(0) >> bit & 1 == 1).collect()
            }
            None => Vec::new(),
        }
    }

    pub fn is_set(&self, name: &str) -> bool {
        self.bits(name).contains(&true)
    }
}

impl Module {
    /// Whether only its ports are known, as for the cells of an FPGA.
    pub fn is_box(&self) -> bool {
        self.attributes.is_set("blackbox") || self.attributes.is_set("whitebox")
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bit {
    /// A number that holds within one module.
    Signal(u64),
    Zero,
    One,
    /// `x` or `z`.
    Open,
}

impl<'de> Deserialize<'de> for Bit {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct NumberOrText;
        impl Visitor<'_> for NumberOrText {
            type Value = Bit;

            fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str(r#"the number of a signal, or "0", "1", "x" or "z""#)
            }

            fn visit_u64<E: de::Error>(self, number: u64) -> Result<Bit, E> {
                Ok(Bit::Signal(number))
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Bit, E> {
                match text {
                    "0" => Ok(Bit::Zero),
                    "1" => Ok(Bit::One),
                    "x" | "z" => Ok(Bit::Open),
                    _ => Err(E::invalid_value(de::Unexpected::Str(text), &self)),
                }
            }
        }
        deserializer.deserialize_any(NumberOrText)
    }
}
