//! Why a lamp is dark, what is to be mended, and the ticks before an edit.

mod common;

use common::{Memory, Page};
use itertools::Itertools;
use relayc_workbench::{Session, Workbench};
use serde_json::{Value, json};

const GATE: &str = "   k\n   |\nx--/--y\n";

/// A paused board, and all that its page has been told.
struct Shown {
    workbench: Workbench,
    page: Page,
    latest: Value,
}

impl Shown {
    fn new(board: &str, others: &[(&str, &str)]) -> Self {
        let memory = Memory::with("boards/a.board", board);
        others.iter().for_each(|(name, text)| memory.write(&format!("boards/{name}"), text));
        Self::of(Session::edit(memory, "boards/a.board".as_ref()).unwrap())
    }

    fn of(session: Session) -> Self {
        let mut workbench = Workbench::new(session);
        let page = Page::open(0, &mut workbench);
        let mut shown = Self { latest: page.update(), workbench, page };
        shown.ask(json!({"type": "run", "running": false}));
        shown
    }

    fn ask(&mut self, request: Value) -> &Value {
        for (key, value) in self.page.ask(&mut self.workbench, request).as_object().unwrap() {
            self.latest[key] = value.clone();
        }
        &self.latest
    }

    fn why(&mut self, at: [i64; 2]) -> Value {
        self.ask(json!({"type": "pick", "at": at}))["trace"].clone()
    }

    fn is_lit(&self, name: &str) -> bool {
        let mut ports = self.latest["ports"].as_array().unwrap().iter();
        ports.find(|it| it["name"] == name).unwrap()["lit"][0] == true
    }

    fn problems(&self, key: &str) -> Vec<&str> {
        let problems = self.latest["status"]["problems"].as_array().unwrap();
        problems.iter().map(|it| it[key].as_str().unwrap()).collect()
    }
}

fn area(left: i64, top: i64, right: i64, bottom: i64) -> Value {
    json!({"left": left, "top": top, "right": right, "bottom": bottom})
}

fn cell(x: i64, y: i64) -> Value {
    area(x, y, x, y)
}

#[test]
fn a_dark_lamp_and_its_label_show_the_open_switches_of_each_way() {
    let board = "    a b\n    | |\n*-+-/-/-+-@-y\n  |     |\n  +--/--+\n     |\n     c\n";
    let mut shown = Shown::new(board, &[]);
    for at in [[10, 2], [12, 2]] {
        let trace = shown.why(at);
        assert_eq!(trace["gaps"], json!([cell(5, 4), cell(4, 2), cell(6, 2)]));
        assert_eq!(trace["caption"], "**Dark.** On its 2 ways, 3 switches are open.");
    }
    let caption = "**Dark.** No wire leads here from any power, and `c` is off.";
    assert_eq!(shown.why([5, 6])["caption"], caption);
    shown.ask(json!({"type": "click_label", "at": [5, 6]}));
    shown.ask(json!({"type": "step"}));
    shown.ask(json!({"type": "step"}));
    assert!(shown.is_lit("y"));
    assert_eq!(shown.why([10, 2])["caption"], "**Lit.** Power comes from the supply.");
}

#[test]
fn a_way_shows_its_diode_and_its_chip() {
    let board = "   ========
*--:x    y:--+--@--out
a--:k     :  |
   : Gate :  |
   ========  |
*-----<------+
use \"gate.board\" as Gate;
";
    let trace = Shown::new(board, &[("gate.board", GATE)]).why([16, 1]);
    assert_eq!(trace["chips"], json!([area(3, 0, 10, 4)]));
    assert_eq!(trace["gaps"], json!([area(3, 0, 10, 4), cell(0, 2), cell(6, 5)]));
    assert_eq!(trace["runs"][0], json!([[0, 1], [1, 1], [2, 1], [3, 1]]));
    assert_eq!(trace["runs"][1][0], json!([10, 1]));
    let caption = "On its 2 ways, 1 diode blocks, 1 switch is open in `Gate`, `a` is off.";
    assert_eq!(trace["caption"], format!("**Dark.** {caption}"));
}

#[test]
fn a_click_sets_one_bit_and_asks_why_of_a_clock() {
    let mut shown = Shown::new("d[0]--@\n\nd[1]--@\n\nc--@\nclock c(\"10\");\n", &[]);
    assert_eq!(
        shown.ask(json!({"type": "click_label", "at": [3, 2]}))["ports"][0]["set"],
        json!([false, true])
    );
    assert_eq!(
        shown.ask(json!({"type": "click_label", "at": [0, 2]}))["ports"][0]["set"],
        json!([false, false])
    );
    let trace = &shown.ask(json!({"type": "click_label", "at": [0, 4]}))["trace"];
    assert_eq!(trace["caption"], "**Lit.** Power comes from `c`.");
}

#[test]
fn a_fault_in_a_used_file_stops_only_its_chip() {
    let board = "   ========      ========
*--:x    y:--lit :x    y:
*--:k     :      :k     :
   : Gate :      : Bad  :
   ========      ========
use \"gate.board\" as Gate;
";
    let many = "/ ".repeat(80);
    let switch = "a switch needs 3 neighbours, and has 0";
    for (line, files, cause) in [
        ("\"b.board\" as Bad", vec![("b.board", "\n /")], format!("in `b.board:2:2`, {switch}")),
        ("\"b.board\" as Bad", vec![("b.board", &many)], format!("in `b.board:1:1`, {switch}")),
        (
            "\"b.board\" as Bad",
            vec![("b.board", "use \"c.board\" as C;"), ("c.board", "/")],
            format!("in `c.board:1:1`, {switch}"),
        ),
        (
            "\"b.relay\"::{Bad}",
            vec![("b.relay", "chip Bad(out y) { y = z; }")],
            "in `b.relay:1:23`, `z` is not declared".into(),
        ),
        ("\"b.board\" as Bad", vec![], "cannot read `boards/b.board`".into()),
    ] {
        let files = [files, vec![("gate.board", GATE)]].concat();
        let shown = Shown::new(&format!("{board}use {line};\n"), &files);
        assert!(shown.is_lit("lit"), "{cause}");
        let messages = shown.problems("message");
        let expected = format!("the chip `Bad` is left out: {cause}");
        assert!(matches!(messages[..], [only] if only.starts_with(&expected)), "{messages:?}");
        assert_eq!(
            shown.latest["status"]["marks"],
            json!([{"area": area(17, 0, 24, 4), "error": true}])
        );
    }
}

#[test]
fn a_warning_in_a_used_board_marks_its_chip() {
    let board = "========\n: Gate :\n========\nuse \"gate.board\" as Gate;\n";
    let shown = Shown::new(board, &[("gate.board", "*--")]);
    assert_eq!(shown.problems("message"), ["in `gate.board:1:3`, a wire's end meets nothing"]);
    assert_eq!(
        shown.latest["status"]["marks"],
        json!([{"area": area(0, 0, 7, 2), "error": false}])
    );
}

#[test]
fn a_chip_without_wires_is_warned_of_and_shows_its_pins() {
    let board = "========\n:x   k :\n: Gate :\n:     y:\n========\nuse \"gate.board\" as Gate;\n";
    let mut shown = Shown::new(board, &[("gate.board", GATE)]);
    assert_eq!(shown.problems("message"), ["no wire reaches the chip `Gate`"]);
    let view = shown.ask(json!({"type": "view", "chunks": cell(0, 0)}));
    let cells = view["chunks"][0]["shape"]["cells"].as_array().unwrap().iter();
    let stubs = cells.filter(|it| it[3] != 0).map(|it| json!([it[0], it[1], it[3]]));
    assert_eq!(json!(stubs.collect_vec()), json!([[5, 0, 1], [0, 1, 8], [7, 3, 2]]));
}

#[test]
fn the_output_of_a_level_is_neither_blamed_nor_set() {
    let mut shown = Shown::of(Session::play(Memory::with("x", ""), "progress".as_ref()).unwrap());
    let caption = "**Dark.** No wire leads here from any power.";
    assert_eq!(shown.why([10, 0])["caption"], caption);
    let clicked = shown.ask(json!({"type": "click_label", "at": [13, 0]}));
    assert_eq!(clicked["trace"]["from"], json!([13, 0]));
    assert_eq!(clicked["ports"][0]["set"], json!([false]));
}

#[test]
fn an_input_that_is_wired_straight_to_an_output_is_the_one_that_is_off() {
    let mut shown = Shown::of(Session::play(Memory::with("x", ""), "progress".as_ref()).unwrap());
    shown.ask(json!({"type": "open_level", "number": 14}));
    let edit = json!({"action": "draw", "cells": Vec::from_iter((5..=24).map(|x| [x, 0]))});
    shown.ask(json!({"type": "edit", "edit": edit, "continues": false}));
    let caption = "**Dark.** No wire leads here from any power, and `on` is off.";
    assert_eq!(shown.why([24, 0])["caption"], caption);
}

#[test]
fn a_digit_is_no_chip_with_a_fault() {
    let shown = Shown::new("======\n:8<d>:\n======\n", &[]);
    assert_eq!(shown.latest["status"]["problems"], json!([]));
}

#[test]
fn a_list_that_is_cut_short_says_so_and_the_rest_is_marked() {
    for (lamps, marks, unlisted) in [
        (50, 50, json!(null)),
        (80, 80, json!({"count": 30, "is_exact": true})),
        (1_500, 1_000, json!({"count": 950, "is_exact": false})),
    ] {
        let shown = Shown::new(&"@ ".repeat(lamps), &[]);
        assert_eq!(shown.problems("message").len(), 50);
        assert_eq!(shown.latest["status"]["marks"].as_array().unwrap().len(), marks);
        assert_eq!(shown.latest["status"]["unlisted"], unlisted);
    }
}

#[test]
fn advice_names_no_glyph() {
    let boards = [
        "*--.",
        "*-|",
        "*-- a",
        "*-%",
        "*->",
        " |\n-/-\n |",
        " /",
        "@",
        "*-\\",
        "*-a b",
        "a-b",
        "*-V-@",
        "*-12",
        "12",
        "===\n:",
        "===\n: :\n===",
        "====\n:X+:\n====",
        "||\nab",
        "clock c(\"10\");",
    ];
    for board in boards {
        let shown = Shown::new(board, &[]);
        let helps = shown.problems("help");
        assert!(!helps.is_empty(), "{board}");
        assert!(!helps.iter().any(|it| it.contains('`') || it.contains("quotes")), "{helps:?}");
    }
}

#[test]
fn every_tick_can_be_stepped_back_to_after_edits() {
    let board = "      on\n      |\n*-+---/---+---@--q\n  |       |\n  +---/---+\n      |   |\n      +---+\n";
    let mut shown = Shown::new(board, &[]);
    let seen =
        |shown: &Shown| (shown.latest["clock"]["tick"].clone(), shown.latest["ports"].clone());
    let mut ticks = vec![seen(&shown)];
    for round in 0..2 {
        for tick in 1..12 {
            if [3, 6].contains(&(tick - round)) {
                shown.ask(json!({"type": "click_label", "at": [6, 0]}));
            }
            shown.ask(json!({"type": "step"}));
            ticks.push(seen(&shown));
            for x in (0..2).filter(|_| tick % 3 != 0) {
                let edit = json!({"action": "draw", "cells": [[tick * 2 + x, 9 + round * 2]]});
                shown.ask(json!({"type": "edit", "edit": edit, "continues": false}));
                assert_eq!(Some(&seen(&shown)), ticks.last());
            }
        }
        assert!(shown.is_lit("q") && ticks.iter().map(|it| it.1.to_string()).unique().count() == 4);
        while ticks.len() > 1 {
            assert_eq!(shown.latest["clock"]["can_back"], true);
            ticks.pop();
            shown.ask(json!({"type": "back"}));
            assert_eq!(Some(&seen(&shown)), ticks.last());
        }
        assert_eq!(shown.latest["clock"]["can_back"], false);
    }
}
