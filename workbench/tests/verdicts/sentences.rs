//! The verdicts of flaws that are not the typical one of any level.

use relayc_workbench::levels::LEVELS;

use crate::solutions::{chips, solution};

fn verdict(level: usize, board: &str) -> String {
    LEVELS[level - 1].grade(&chips(), "try.board".as_ref(), board).unwrap_err()
}

fn with_added(level: usize, drawing: &str) -> String {
    verdict(level, &format!("{}\n{drawing}\n", LEVELS[level - 1].start))
}

fn with_changed(level: usize, right: &str, wrong: &str) -> String {
    verdict(level, &solution(&LEVELS[level - 1]).replacen(right, wrong, 1))
}

#[test]
fn relays_that_never_rest() {
    let bell = |wire| format!("   {wire}\n   |\n*--!--{wire}");
    let (lamp, hidden) = (with_added(10, &bell("y")), with_added(10, &bell("x")));
    assert_eq!(lamp, "With `a` off and `b` off, `y` keeps flashing, but should be lit.");
    assert_eq!(
        hidden,
        "With `a` off and `b` off, some relays keep moving, but all should come to rest."
    );
}

#[test]
fn a_gate_that_remembers_is_told_what_came_before() {
    let latching = format!("{}\n   y\n   |\n*--/--y\n", solution(&LEVELS[8]));
    let expected =
        "Going from `a` off and `b` on to `a` on and `b` on, `y` is lit, but should be dark.";
    assert_eq!(verdict(9, &latching), expected);
}

#[test]
fn a_memory_is_told_what_was_written_where() {
    assert_eq!(
        with_changed(24, "w[3]--:write", "w[2]--:write"),
        "3 was written to `address` 3, and then digits to 12 other cells. \
         Now, with `d` at 6, `address` at 3 and `write` off, `seg` shows 2, but should show 3."
    );
}

#[test]
fn a_digit_that_comes_late_is_told_for_how_long() {
    let late = with_changed(18, "a-->--seg[4]", "late-->--seg[4]\n\n   a\n   |\n*--/--late\n\n");
    assert_eq!(
        late,
        "In 1 of the 4 ticks in which `a` is on, `seg` shows no digit, but should show 2: `seg[4]` should be lit."
    );
}
