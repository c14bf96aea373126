use include_dir::{Dir, include_dir};
use relayc_workbench::{Host, Session};
use serde_json::json;

use crate::{Memory, User, files};

/// In format 1. Level 10 was solved with an `And` of three relays, which was then cut to two.
static RELEASED: Dir = include_dir!("$CARGO_MANIFEST_DIR/tests/keeping/progress-1");

const AND: &str = include_str!("../solutions/07.board");
const SPARE_SWITCH: &str = "\n  *\n  |\n+-/-+\n";

fn released() -> &'static Memory {
    let memory = Box::leak(Box::<Memory>::default());
    for file in RELEASED.files() {
        memory.write(&format!("p/{}", file.path().display()), file.contents_utf8().unwrap());
    }
    memory
}

fn new_player() -> User {
    User::play(Box::leak(Box::default()))
}

impl User {
    fn open(&mut self, number: usize) {
        self.ask(json!({"type": "open_level", "number": number}));
    }

    /// Changes the open level's board on disk, which is quicker than drawing.
    fn make(&mut self, board: &str) {
        let number = self.sees["setting"]["lesson"]["number"].as_u64().unwrap();
        self.memory.write(&format!("p/level-{number:02}.board"), board);
        self.wait();
    }

    /// Of the board, if it passes.
    fn relays(&self) -> Option<u64> {
        self.sees["verdict"]["score"]["relays"].as_u64()
    }

    /// The relays of each kept solution.
    fn kept(&self) -> Vec<u64> {
        let solutions = self.sees["setting"]["lesson"]["solutions"].as_array().unwrap();
        solutions.iter().map(|it| it["score"]["relays"].as_u64().unwrap()).collect()
    }

    fn levels_with(&self, mark: &str) -> Vec<usize> {
        let levels = (1..).zip(self.sees["setting"]["levels"].as_array().unwrap());
        levels.filter(|(_, it)| it[mark] == true || it[mark].is_object()).map(|it| it.0).collect()
    }
}

#[test]
fn progress_of_format_1_counts_and_gets_back_the_chips_that_it_was_made_with() {
    let memory = released();
    assert_eq!(memory.text("p/format"), "relayc-progress 1\n");
    let mut user = User::play(memory);
    assert_eq!(memory.text("p/format"), "relayc-progress 2\n");
    assert_eq!(user.sees["setting"]["lesson"]["number"], 2);
    assert_eq!(user.levels_with("best"), [1, 7, 8, 10]);
    assert_eq!(user.levels_with("has_draft"), [11]);
    user.open(7);
    assert_eq!(user.kept(), [2, 3]);
    user.open(10);
    assert_eq!((user.relays(), user.kept()), (Some(4), vec![4]));
    assert_eq!(user.sees["setting"]["lesson"]["older_chips"], json!(["And"]));
    user.open(11);
    assert_eq!(user.sees["status"]["relays"], 4);

    let all = || Vec::from_iter(files(memory, "").into_iter().map(|it| (memory.text(&it), it)));
    let migrated = all();
    User::play(memory);
    assert_eq!(all(), migrated);
}

#[test]
fn a_later_format_is_refused_and_left_alone() {
    let memory = Memory::with("p/format", "relayc-progress 3\n");
    assert!(Session::play(memory, "p".as_ref()).err().unwrap().contains("a later version"));
    assert_eq!(files(memory, ""), ["p/format"]);
}

#[test]
fn a_solution_keeps_its_chips_until_the_player_renews_them() {
    let mut user = new_player();
    let slow_and = format!("{AND}{SPARE_SWITCH}");
    let (not, nand) =
        (include_str!("../solutions/08.board"), include_str!("../solutions/10.board"));
    for (number, board) in [(7, slow_and.as_str()), (8, not), (10, nand)] {
        user.open(number);
        user.make(board);
    }
    let solution = user.sees["setting"]["lesson"]["solutions"][0]["fingerprint"].clone();
    user.open(7);
    user.make(AND);
    // Even its own solution may go.
    user.memory.remove(files(user.memory, "07.3-relays")[0].as_ref()).unwrap();

    let mut user = User::play(user.memory);
    user.open(10);
    user.ask(json!({"type": "open_solution", "fingerprint": solution}));
    assert_eq!((user.relays(), user.kept()), (Some(4), vec![4]));
    user.press("renew_chips");
    assert_eq!((user.relays(), user.kept()), (Some(3), vec![3]));
    assert_eq!(user.sees["setting"]["lesson"]["older_chips"], json!([]));
    user.press("undo");
    assert_eq!((user.relays(), user.kept()), (Some(4), vec![3]));
}

#[test]
fn strokes_that_go_on_passing_make_one_solution() {
    let mut user = new_player();
    user.draw((1..10).map(|x| [x, 0]));
    let first = files(user.memory, "relays");
    for x in [2, 4, 6] {
        user.draw([[x, 1]]);
        assert_eq!((user.relays(), &files(user.memory, "relays")), (Some(0), &first));
    }
    let mut user = User::play(user.memory);
    assert_eq!(user.kept(), [0]);

    user.open(7);
    for (spare, kept) in [(2, 4), (1, 3), (0, 2), (1, 2)] {
        user.make(&format!("{AND}{}", SPARE_SWITCH.repeat(spare)));
        assert_eq!((user.relays(), user.kept()), (Some(2 + spare as u64), vec![kept]));
    }
    user.make(&AND.replacen('/', "!", 1));
    user.make(&format!("{AND}{SPARE_SWITCH}"));
    assert_eq!((user.kept(), files(user.memory, "07.").len()), (vec![2, 3], 3));
}

#[test]
fn another_drawing_after_starting_over_is_another_solution() {
    let mut user = new_player();
    user.draw((1..10).map(|x| [x, 0]));
    user.press("undo");
    user.draw((0..=10).map(|x| [x, 1]));
    assert_eq!(user.kept(), [0, 0]);
}

#[test]
fn half_a_stroke_is_saved_but_is_no_solution() {
    let mut user = new_player();
    user.ask(json!({"type": "gesture", "is_under_way": true}));
    user.draw((1..10).map(|x| [x, 0]));
    assert_eq!((user.kept().len(), files(user.memory, "level-01").len()), (0, 1));
    user.ask(json!({"type": "gesture", "is_under_way": false}));
    assert_eq!(user.kept(), [0]);
}

#[test]
fn it_opens_where_it_was_left_and_marks_drafts() {
    let mut user = new_player();
    user.draw((1..10).map(|x| [x, 0]));
    user.open(5);
    user.draw([[30, 9]]);
    user.open(3);
    user.draw([[30, 9]]);
    user.press("undo");
    assert_eq!(user.levels_with("has_draft"), [5]);
    let mut user = User::play(user.memory);
    assert_eq!(user.sees["setting"]["lesson"]["number"], 3);
    assert_eq!(user.levels_with("has_draft"), [5]);
    user.open(33);
    assert_eq!(User::play(user.memory).sees["setting"]["title"], "Free board");
}

#[test]
fn starting_over_can_be_undone_on_the_next_visit() {
    let mut user = new_player();
    user.draw([[2, 2], [3, 2]]);
    let drawn = user.memory.text("p/level-01.board");
    for _ in 0..2 {
        user.ask(json!({"type": "edit", "edit": {"action": "start_over"}, "continues": false}));
    }
    assert_ne!(user.memory.text("p/level-01.board"), drawn);
    let mut user = User::play(user.memory);
    user.press("undo");
    assert_eq!(user.memory.text("p/level-01.board"), drawn);
    assert_eq!(User::play(user.memory).sees["status"]["can_undo"], false);
}
