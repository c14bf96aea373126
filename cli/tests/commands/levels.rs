//! Each level has a solution, and is not solved by its start or by a near miss.

use std::fs;
use std::path::Path;

use itertools::Itertools;

use crate::Folder;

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
    let (folder, package) = (Folder::new(""), Path::new(env!("CARGO_MANIFEST_DIR")));
    let pages = fs::read_dir(package.join("levels"))
        .unwrap()
        .map(|it| it.unwrap().path())
        .sorted()
        .collect_vec();
    assert_eq!(pages.len(), 32);
    for (level, page) in (1..).zip(pages) {
        let solution =
            fs::read_to_string(package.join(format!("tests/commands/solutions/{level:02}.board")))
                .unwrap();
        let check = |board: &str| {
            folder.write("try.board", board);
            folder.ask(&format!("play --check {level} try.board"))
        };
        let solved = check(&solution);
        assert_eq!(solved.status, 0, "{}{}", solved.out, solved.said);

        let start = folder.run(&format!("play --start {level}"));
        // In a solution that is drawn below its start, the slip must not hit that.
        let own = solution.find(&start).map_or(0, |at| at + start.len());
        let slip = SLIPS.iter().find_map(|(right, wrong)| {
            let (before, after) = solution[own..].rsplit_once(right)?;
            Some(format!("{}{before}{wrong}{after}", &solution[..own]))
        });
        for board in [start, slip.unwrap()] {
            let failed = check(&board);
            assert!(
                failed.status == 1 && failed.out.contains("not solved"),
                "level {level}:\n{board}"
            );
        }

        let page = fs::read_to_string(page).unwrap();
        let chip = page.split("\" for ").nth(1).and_then(|rest| rest.split(' ').next()).unwrap();
        folder.write(
            &format!("{chip}.board"),
            solution.lines().filter(|line| !line.starts_with("clock ")).join("\n"),
        );
    }
}

#[test]
fn a_board_may_be_moved_but_may_not_cheat() {
    let folder = Folder::new("");
    for (board, verdict) in [
        ("\n\n    *---------@-light", "solved with 0 relays"),
        ("*-light", "starting board is missing"),
        ("*         @-light\n          *", "no further power"),
        ("use std::{Not};\n*---------@-light", "only the chips of earlier levels"),
    ] {
        folder.write("try.board", board);
        assert!(folder.ask("play --check 1 try.board").out.contains(verdict), "{board}");
    }
    folder.refuses("play --check 33 try.board", 2, "from 1 to 32");
}
