//! The words that mean something in every file: keywords, built-in names and functions.

/// The supply.
pub const POWER: &str = "power";
/// The supply's other pole. It is not reserved: any name of the chip or its file hides it.
pub const GROUND: &str = "ground";
/// With what it means.
pub const GROUND_TERM: [(&str, &str); 1] = [(
    GROUND,
    "The supply's other pole. In a test or a spec, it reads 1 in a tick with a short circuit.",
)];
pub const TRUE: &str = "true";
pub const FALSE: &str = "false";
/// It leaves a port open, or accepts any value.
pub const BLANK: &str = "_";
/// To the parser these are names like any other, but no wire or instance may take one.
pub const BUILT_IN: [&str; 4] = [POWER, TRUE, FALSE, BLANK];

pub const RANDOM: &str = "random";

/// Each takes one argument.
pub const FUNCTIONS: [&str; 6] = ["all", "any", "clog2", "len", "load", RANDOM];
/// They speak of a whole run, and have no value in any one tick.
pub const SPEC_FUNCTIONS: [&str; 3] = ["driven", "held", "past"];

/// Whether a function makes contacts of wires. The others are worked out at compile time.
pub fn is_reduction(function: &str) -> bool {
    matches!(function, "any" | "all")
}

/// Each with what it means.
pub const RELAY_ARGUMENTS: [(&str, &str); 5] = [
    ("operate", "For how many ticks the coil must be powered before the armature pulls in."),
    ("release", "For how many ticks the coil must be unpowered before the armature drops out."),
    ("set", "The coil that pulls a latching relay in."),
    ("reset", "The coil that lets a latching relay out."),
    ("poles", "It is exactly one relay, with so many changeovers."),
];

/// After a relay and a dot, in a test or on the command line.
pub const ARMATURE: &str = "armature";
pub const WAITED: &str = "waited";
/// Each with what it means.
pub const RELAY_STATE: [(&str, &str); 2] = [
    (ARMATURE, "Whether the relay's contacts are pulled in for the next tick."),
    (WAITED, "For how many ticks a timed relay's coil has differed from its armature."),
];

/// An attribute, in the words of messages and editors.
#[derive(Clone, Copy)]
pub struct AttributeForm {
    pub name: &'static str,
    pub meaning: &'static str,
    pub stands_before: &'static str,
    pub takes: &'static str,
    pub example: &'static str,
}

pub const ATTRIBUTES: [AttributeForm; 6] = [
    AttributeForm {
        name: "allow",
        meaning: "Silences warnings in what follows.",
        stands_before: "anything",
        takes: "the names of warnings",
        example: "#[allow(unused)]",
    },
    AttributeForm {
        name: "button",
        meaning: "A hand works this input's contacts, and they spring back.",
        stands_before: "an `in` port",
        takes: "no arguments",
        example: "chip Panel(#[button] in start)",
    },
    AttributeForm {
        name: "card",
        meaning: "Each instance is a board with relays of its own, and a connector for its ports.",
        stands_before: "a chip",
        takes: "no arguments",
        example: "#[card] chip Register(...)",
    },
    AttributeForm {
        name: "external",
        meaning: "Each instance is one part of this type, with its ports as pins.",
        stands_before: "a chip",
        takes: "the type of the part, in quotes",
        example: "#[external(\"62256\")] chip Sram(...)",
    },
    AttributeForm {
        name: "make_before_break",
        meaning: "Its changeovers close one way before they open the other.",
        stands_before: "a `relay` statement",
        takes: "no arguments",
        example: "#[make_before_break] relay bridge;",
    },
    AttributeForm {
        name: "switch",
        meaning: "A hand works this input's contacts.",
        stands_before: "an `in` port",
        takes: "no arguments",
        example: "chip Panel(#[switch] in address[8])",
    },
];

/// Where a keyword may stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    File,
    Import,
    Ports,
    Chip,
    Test,
    Attribute,
}

/// In the order in which messages list them.
const KEYWORDS: [(&str, &[Setting]); 11] = [
    ("chip cable test use", &[Setting::File]),
    ("std as", &[Setting::Import]),
    ("const", &[Setting::File, Setting::Chip]),
    ("wire relay lamp clock", &[Setting::Chip]),
    ("preset let", &[Setting::Chip, Setting::Test]),
    ("assert", &[Setting::File, Setting::Chip]),
    ("spec after always reachable assume", &[Setting::Chip]),
    ("set tick settle pulse until within expect repeat period table print", &[Setting::Test]),
    ("for if else", &[Setting::Chip, Setting::Test]),
    ("in out inout", &[Setting::Ports]),
    ("allow", &[Setting::Attribute]),
];

pub(crate) fn keywords() -> impl Iterator<Item = &'static str> {
    KEYWORDS.iter().flat_map(|(words, _)| words.split(' '))
}

impl Setting {
    pub fn keywords(self) -> impl Iterator<Item = &'static str> {
        let rows = KEYWORDS.iter().filter(move |(_, settings)| settings.contains(&self));
        rows.flat_map(|(words, _)| words.split(' '))
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use logos::Logos;

    use crate::lexer::Kind;

    #[test]
    fn the_keywords_are_those_of_the_lexer() {
        let kinds = super::keywords().map(|word| Kind::lexer(word).next().unwrap().unwrap() as u8);
        let all = (0..=Kind::Let as u8).filter(|&kind| kind != Kind::Name as u8);
        assert_eq!(kinds.sorted_unstable().collect_vec(), all.collect_vec());
    }
}
