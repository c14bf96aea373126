//! What was drawn on a level's earlier starting board still counts.

use std::path::Path;

use include_dir::{Dir, include_dir};
use itertools::Itertools;
use relayc_compiler::MemoryFiles;
use relayc_workbench::levels::LEVELS;

static SOLUTIONS: Dir = include_dir!("$CARGO_MANIFEST_DIR/tests/solutions");

#[test]
fn a_solution_scores_the_same_on_either_start() {
    let (mut chips, mut checked) = (MemoryFiles::default(), 0);
    for level in LEVELS.iter() {
        let solution = SOLUTIONS.get_file(format!("{:02}.board", level.number)).unwrap();
        let solution = solution.contents_utf8().unwrap();
        let grade = |board: &str| level.grade(&chips, Path::new("try.board"), board);
        for start in level.starts().skip(1) {
            let old = solution.replace(level.start, start);
            assert_ne!(old, solution);
            assert_eq!(grade(&old).unwrap().score, grade(solution).unwrap().score);
            assert!(grade(&old.replacen("@-@", "--@", 1)).unwrap_err().contains("starting board"));
            let with_digit = format!("{solution}\n========\n:8<odd>:\n========\n");
            assert!(grade(&with_digit).unwrap_err().contains("no further lamp"));
            checked += 1;
        }
        let chip = solution.lines().filter(|line| !line.starts_with("clock ")).join("\n");
        chips = chips.with(format!("{}.board", level.chip()), chip);
    }
    assert_eq!(checked, 10);
}
