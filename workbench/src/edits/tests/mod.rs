//! Edits as a user makes them, judged by the text that is saved.

mod random;
mod turns;

use std::collections::HashSet;

use super::{Editor, Rules};
use crate::Outcome;
use crate::geometry::{Area, Point};
use crate::protocol::{Edit, Hold, Part, Turn};
use crate::sheet::Sheet;

const ADDER: &str = include_str!("../../../../examples/boards/adder.board");
const EVERYTHING: Area = Area { left: -9_999, top: -9_999, right: 9_999, bottom: 9_999 };

#[derive(Default)]
struct Desk {
    sheet: Sheet,
    editor: Editor,
    locked: HashSet<Point>,
}

impl Desk {
    fn new(text: &str) -> Self {
        Self { sheet: Sheet::read(text), ..Self::default() }
    }

    fn with<T>(&mut self, act: impl FnOnce(&mut Editor, &mut Sheet, Rules) -> T) -> T {
        let rules = Rules { locked: &self.locked, allowed: &Part::ALL, allows_clocks: true };
        act(&mut self.editor, &mut self.sheet, rules)
    }

    fn attempt(&mut self, edit: Edit, continues: bool) -> Outcome {
        self.with(|editor, sheet, rules| editor.apply(sheet, rules, edit, continues))
    }

    fn edit(&mut self, edit: Edit) -> String {
        self.attempt(edit, false).unwrap();
        self.text()
    }

    fn label(&mut self, x: i64, y: i64, text: &str) -> String {
        self.edit(Edit::Label { at: Point::new(x, y), text: text.into() })
    }

    fn erase(&mut self, x: i64, y: i64) -> String {
        self.edit(Edit::Erase { cells: vec![Point::new(x, y)] })
    }

    fn select(&mut self, frame: Area) {
        self.with(|editor, sheet, rules| editor.select(sheet, rules, frame));
    }

    fn hold(&mut self, text: &str) -> Outcome {
        self.with(|editor, sheet, rules| editor.hold(sheet, rules, &Sheet::read(text)))
    }

    fn travel(&mut self, forwards: bool) -> String {
        self.editor.travel(&mut self.sheet, forwards);
        self.text()
    }

    fn text(&self) -> String {
        self.sheet.text().0
    }
}

fn area(left: i64, top: i64, right: i64, bottom: i64) -> Area {
    Area { left, top, right, bottom }
}

fn by(x: i64, y: i64) -> Edit {
    Edit::Move { by: Point::new(x, y) }
}

#[test]
fn a_frame_takes_whole_parts_and_no_others() {
    let mut desk = Desk::new("\"a long note\"\n*--@  *--@\n");
    desk.select(area(0, 0, 3, 1));
    assert_eq!(desk.edit(Edit::Clear), "\n      *--@\n");
    let mut desk = Desk::new("use std::{And};\n=====\n:And: *-@\n=====\n");
    desk.select(area(0, 0, 1, 0));
    assert_eq!(desk.edit(by(0, 3)), "use std::{And};\n\n      *-@\n\n=====\n:And:\n=====\n");
}

#[test]
fn a_selection_floats_over_other_parts_and_carries_none_off() {
    let mut desk = Desk::new("*-@ a-@\n");
    desk.select(area(0, 0, 2, 0));
    assert!(desk.attempt(by(4, 0), false).is_err());
    let shown = desk.editor.shown_selection().unwrap();
    assert_eq!(
        (shown.hold, shown.blocked.len(), desk.text()),
        (Hold::Floating, 2, "*-@ a-@\n".into())
    );
    assert_eq!(desk.edit(by(0, 2)), "    a-@\n\n    *-@\n");
    assert_eq!(desk.travel(false), "*-@ a-@\n");

    let mut desk = Desk::new("--  +-\n");
    desk.select(area(0, 0, 1, 0));
    assert_eq!(desk.edit(by(4, 0)), "    +-\n");
    assert_eq!(desk.edit(by(0, 1)), "    +-\n    --\n");
}

#[test]
fn nothing_lands_on_a_level_s_cells_or_takes_them_along() {
    let mut desk = Desk::new("*-@ .\n");
    desk.locked = [0, 4].map(|x| Point::new(x, 0)).into();
    desk.select(EVERYTHING);
    assert!(desk.attempt(by(2, 0), false).is_err());
    assert_eq!(desk.edit(by(0, 1)), "*   .\n   -@\n");
}

#[test]
fn a_gesture_that_starts_with_no_change_is_undone_alone() {
    let mut desk = Desk::new("*-@\n");
    desk.select(EVERYTHING);
    let moved = desk.edit(by(2, 0));
    desk.erase(1, 0);
    desk.attempt(Edit::Erase { cells: vec![Point::new(2, 0)] }, true).unwrap();
    assert_eq!(desk.travel(false), moved);
}

#[test]
fn what_text_would_run_together_is_divided() {
    let mut desk = Desk::new("a\n");
    assert_eq!(desk.label(1, 0, "b"), "a\u{200b}b\n");
    assert_eq!(Desk::new("vv\n").label(2, 0, "b"), "vv\u{200b}b\n");
    assert_eq!(Desk::new("     :\n").label(0, 0, "clock"), "\u{200b}clock:\n");
    let second = Edit::Place { at: Point::new(1, 0), part: Part::Switch };
    assert_eq!(Desk::new("/  @\n").edit(second), "\u{200b}// @\n");
    let lamp = Edit::Place { at: Point::new(8, 0), part: Part::Lamp };
    assert_eq!(Desk::new("// why\n").edit(lamp), "\"why\"   @\n");
}

#[test]
fn a_renamed_label_stays_joined() {
    let renamed = |text, x, name| Desk::new(text).label(x, 0, name);
    assert_eq!(renamed("carry--@\n", 0, "c"), "    c--@\n");
    assert_eq!(renamed("    c--@\n", 4, "carry"), "carry--@\n");
    assert_eq!(renamed("c------@\n*\n", 0, "carry"), "carry--@\n*\n");
    assert_eq!(renamed("c-@\n*\n", 0, "carry"), "carry-@\n    *\n");
    assert_eq!(renamed("*-carry-@\n", 3, "c"), "*-c-----@\n");
    assert_eq!(renamed("carry\n    |\n", 0, "c"), "    c\n    |\n");
    assert_eq!(renamed("   a\n   | |\n", 3, "abc"), "  abc\n   | |\n");
}

#[test]
fn statements_follow_their_parts() {
    let mut from = Desk::new(
        "use std::{And, Or};\nclock c(\"01\");\nclock d(\"10\");\n=====\n:And: c-@\n=====\n====\n:Or:\n====\n",
    );
    from.select(area(0, 0, 8, 1));
    let mut desk = Desk::new("");
    desk.hold(&from.editor.excerpt().unwrap().text().0).unwrap();
    let pasted = desk.edit(Edit::Drop { at: Point::new(4, 1) });
    assert_eq!(pasted, "use std::{And};\nclock c(\"01\");\n=====\n:And: c-@\n=====\n");
    assert_eq!(desk.erase(0, 0), "clock c(\"01\");\n\n      c-@\n");
    assert_eq!(desk.label(6, 1, "k"), "clock k(\"01\");\n\n      k-@\n");
    assert_eq!(desk.erase(6, 1), "\n       -@\n");
    assert!(from.erase(0, 0).starts_with("use std::{Or};\nclock c"));
    let other = from.hold("use \"or.board\" as Or;\n====\n:Or:\n====\n");
    assert!(other.unwrap_err().contains("`Or` comes from std"));
}

#[test]
fn a_clock_is_added_changed_and_removed() {
    let clock = |name: &str, timing: &str| Edit::Clock {
        at: Point::new(2, 0),
        name: name.into(),
        timing: timing.into(),
    };
    let mut desk = Desk::new("   -@ c-@\r\n");
    assert_eq!(
        desk.edit(clock("c", "low: 1, high: 2")),
        "clock c(low: 1, high: 2);\r\n  c-@ c-@\r\n"
    );
    assert_eq!(desk.edit(clock("ck", "\"011\"")), "clock ck(\"011\");\r\n ck-@ ck@\r\n");
    for wrong in
        [clock("k", "\"012\""), clock("k", ""), clock("k[0]", "\"01\""), clock("power", "\"01\"")]
    {
        assert!(desk.attempt(wrong, false).is_err());
    }
    assert_eq!(desk.edit(Edit::RemoveClock { name: "ck".into() }), " ck-@ ck@\r\n");
}

#[test]
fn untouched_text_is_saved_as_it_was() {
    assert_eq!(Desk::new(ADDER).text(), ADDER);
    let mut desk = Desk::new("\u{feff}// title \r\n  use std::{And};\n*...@..\r....");
    let cells = (1..4).map(|x| Point::new(x, 1)).collect();
    assert_eq!(
        desk.edit(Edit::Draw { cells }),
        "\u{feff}// title \r\n  use std::{And};\n*---@..\r...."
    );
}

#[test]
fn a_statement_gives_way_to_a_wire_and_cuts_none() {
    let down = |y| Edit::Draw { cells: vec![Point::new(0, y)] };
    assert_eq!(Desk::new("\nuse std::{And};\n@\n").edit(down(0)), "use std::{And};\n+\n@\n");
    let mut desk = Desk::new("*\nuse std::{And};\n@\n");
    assert_eq!(desk.edit(down(1)), "use std::{And};\n*\n|\n@\n");
}

#[test]
fn chips_may_not_close_a_ring() {
    let chip = "===\n:A:\n===\n";
    let mut desk = Desk::new("   ===\n   :A:\n   ===\n===   ===\n:A:   :A:\n===   ===\n");
    desk.hold(chip).unwrap();
    assert!(desk.attempt(Edit::Drop { at: Point::new(4, 7) }, false).is_err());
    assert!(
        desk.edit(Edit::Drop { at: Point::new(4, 8) }).ends_with("\n\n   ===\n   :A:\n   ===\n")
    );
}

#[test]
fn a_chip_turns_to_a_box_with_its_pins_on_other_sides() {
    let start = "\n\n  =======\n  : And :\n  :a   y:\n  :     :\n  :b    :\n  =======\n";
    let mut desk = Desk::new(&format!("use std::{{And}};\n{start}"));
    let mut turned = |turn| {
        desk.select(EVERYTHING);
        desk.edit(Edit::Turn { turn });
        desk.editor.excerpt().unwrap().text().0.replace("use std::{And};\n", "")
    };
    assert_eq!(turned(Turn::Mirror), "=======\n: And :\n:y   a:\n:     :\n:    b:\n=======\n");
    turned(Turn::Mirror);
    assert_eq!(turned(Turn::Rotate), "=======\n: b a :\n: And :\n:  y  :\n=======\n");
}
