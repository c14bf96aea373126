//! A solution of each level, and the mistake that a player most likely makes in it.

use include_dir::{Dir, include_dir};
use itertools::Itertools;
use relayc_compiler::MemoryFiles;
use relayc_workbench::levels::{LEVELS, Level};

static SOLUTIONS: Dir = include_dir!("$CARGO_MANIFEST_DIR/tests/solutions");

/// What each is, and the text of the solution that it replaces.
pub const MISTAKES: [(&str, &str, &str); 32] = [
    ("a gap", "--@", "- @"),
    ("one lamp left out", "+----@-lower", "     @-lower"),
    ("straight through", "*      @      @", "*------@------@"),
    ("one clock left out", "b-----+", "b-+"),
    (
        "the wires joined",
        "-----@-first\n\n\n\nb-------",
        "+----@-first\n       |\n       |\n       |\nb------+",
    ),
    ("no bridge", "%", "+"),
    ("a breaker for a closer", "*-------/", "*-------!"),
    ("a closer for a breaker", "!", "/"),
    ("one row left out", "*--!--/--y", "*--!--/--"),
    ("no `Not`", "both   both--:a   y:--y", "y      both--:a   y:--"),
    ("no diode", "nor-->--xnor", "nor-----xnor"),
    ("a closer for a breaker", "!", "/"),
    ("a chain too short", "q         r\n", "q         q\n"),
    ("no hold", "*--/--!----q", "*--/--!----"),
    ("no hold", "*--!------/--q", "*--!------/--"),
    ("a lamp without a relay", "*--/--bottom", "f-----bottom"),
    ("no diode", "      v\n", "      |\n"),
    ("no diodes", "-->--", "-----"),
    ("a wire for a diode", "key[1]-->--seg[1]", "key[1]-----seg[1]"),
    ("a closer for a breaker", "*--!-----/-----k[8]", "*--/-----/-----k[8]"),
    ("a bit on the wrong lamp", "q:--q[2]", "q:--q[1]"),
    ("a bit past the register", "held[0]--:n[0]", "d[0]-----:n[0]"),
    ("`write` not steered", "w0----:write", "write-:write"),
    ("no cell 0", "w[0]--:write", "      :write"),
    ("no step for the tens", "!-----over", "!-----"),
    ("a bit left out", "d[7]---:", "       :"),
    ("a bit left out", "d[7]---:", "       :"),
    ("the wrong gate", ": And :", ": Xor :"),
    ("a carry left out", "*--/---c3   *--/---c3", "*--/---c3   *--/---  "),
    ("a closer for a breaker", "*--!-----!-----next[0]", "*--/-----!-----next[0]"),
    ("no end at 59", "\n   over  t[0]  t[2]", "\n   over  over  t[2]"),
    ("no end at 23", "\n   chime  h[2]  h[4]", "\n   chime  chime h[4]"),
];

pub fn solution(level: &Level) -> &'static str {
    SOLUTIONS.get_file(format!("{:02}.board", level.number)).unwrap().contents_utf8().unwrap()
}

pub fn mistake(level: &Level) -> String {
    let (_, right, wrong) = MISTAKES[level.number - 1];
    assert!(solution(level).contains(right), "level {}", level.number);
    solution(level).replace(right, wrong)
}

/// The file and the text of each level's chip.
pub fn chip_files() -> impl Iterator<Item = (String, String)> {
    LEVELS.iter().map(|level| {
        let mut lines = solution(level).lines().filter(|line| !line.starts_with("clock "));
        (format!("{}.board", level.chip()), lines.join("\n"))
    })
}

pub fn chips() -> MemoryFiles {
    chip_files().fold(MemoryFiles::default(), |files, (path, text)| files.with(path, text))
}
