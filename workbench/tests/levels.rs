//! Each level has a solution, and is not solved by its start or by a near miss.

use std::path::Path;

use include_dir::{Dir, include_dir};
use itertools::Itertools;
use relayc_compiler::MemoryFiles;
use relayc_workbench::levels::LEVELS;

static SOLUTIONS: Dir = include_dir!("$CARGO_MANIFEST_DIR/tests/solutions");

/// What a player might get wrong. The first that a solution allows is made, at its last place.
const SLIPS: [(&str, &str); 6] = [
    ("%", "+"),
    ("-!-", "-/-"),
    ("-/-", "-!-"),
    ("-->--", "--<--"),
    (" ^\n", " |\n"),
    ("--", "- "),
];

#[test]
fn a_solution_passes_where_the_start_and_a_slip_fail() {
    assert_eq!(LEVELS.len(), 32);
    let mut chips = MemoryFiles::default();
    for level in LEVELS.iter() {
        let (number, start) = (level.number, level.start);
        let solution = SOLUTIONS.get_file(format!("{number:02}.board")).unwrap();
        let solution = solution.contents_utf8().unwrap();
        let grade = |board: &str| level.grade(&chips, Path::new("try.board"), board);
        assert_eq!(grade(solution).err(), None, "level {number}");

        // In a solution that is drawn below its start, the slip must not hit that.
        let own = solution.find(start).map_or(0, |at| at + start.len());
        let slip = SLIPS.iter().find_map(|(right, wrong)| {
            let (before, after) = solution[own..].rsplit_once(right)?;
            Some(format!("{}{before}{wrong}{after}", &solution[..own]))
        });
        for board in [start, &slip.unwrap()] {
            assert!(grade(board).is_err(), "level {number}:\n{board}");
        }

        let chip = solution.lines().filter(|line| !line.starts_with("clock ")).join("\n");
        chips = chips.with(format!("{}.board", level.chip()), chip);
    }
}
