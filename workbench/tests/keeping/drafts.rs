use relayc_workbench::Served;
use serde_json::json;

use crate::{Memory, User, files};

/// After a kill with a wire drawn to column 5.
fn killed() -> &'static Memory {
    let memory = Memory::with("a.board", "*-@\n");
    User::edit(memory).draw([[4, 0], [5, 0]]);
    memory
}

fn answer(user: &mut User, answer: &str) {
    user.ask(json!({"type": "answer_draft", "answer": answer}));
}

#[test]
fn the_first_stroke_outlasts_a_kill_and_a_save_ends_its_draft() {
    let memory = killed();
    assert_eq!(memory.text("a.board"), "*-@\n");
    answer(&mut User::edit(memory), "restore");
    let mut user = User::edit(memory);
    let offer = json!({"name": "a.board", "is_outdated": false, "others": 0});
    assert_eq!((&user.sees["keeping"]["offer"], user.right_edge()), (&offer, 2));
    answer(&mut user, "restore");
    assert_eq!((&user.sees["status"]["saved"], user.right_edge()), (&json!(false), 5));
    user.press("undo");
    assert_eq!((user.right_edge(), files(memory, "draft").len()), (2, 0));
    user.press("redo");
    user.press("save");
    assert_eq!(files(memory, ""), ["a.board"]);
    assert_eq!(user.workbench.close(), None);
}

#[test]
fn a_draft_that_is_not_answered_for_is_not_overwritten() {
    let memory = killed();
    let mut user = User::edit(memory);
    answer(&mut user, "later");
    user.draw([[8, 0]]);
    assert!(user.workbench.close().unwrap().contains("`a.board` is not saved"));
    let mut user = User::edit(memory);
    assert_eq!(user.sees["keeping"]["offer"]["others"], 1);
    answer(&mut user, "discard");
    answer(&mut user, "restore");
    assert_eq!((user.right_edge(), files(memory, "draft").len()), (5, 1));
}

#[test]
fn a_draft_that_a_second_editor_throws_away_is_written_again() {
    let memory = Memory::with("a.board", "*-@\n");
    let mut first = User::edit(memory);
    first.draw([[4, 0]]);
    answer(&mut User::edit(memory), "discard");
    assert_eq!(files(memory, "draft").len(), 0);
    first.wait();
    assert_eq!(files(memory, "draft").len(), 1);
}

#[test]
fn a_draft_of_an_older_file_does_not_overwrite_the_newer() {
    let memory = killed();
    memory.write("a.board", "*--@\n");
    let mut user = User::edit(memory);
    assert_eq!(user.sees["keeping"]["offer"]["is_outdated"], true);
    answer(&mut user, "restore");
    user.press("save");
    assert_eq!(user.sees["replies"][0]["type"], "conflict");
    user.press("save_copy");
    assert_eq!(files(memory, ""), ["a-2.board", "a.board"]);
    assert_eq!((memory.text("a.board").as_str(), user.warning()), ("*--@\n", ""));
}

#[test]
fn a_draft_has_a_version_and_one_of_another_is_left_alone() {
    let memory = Memory::with(".a.board.draft-1", "relayc-draft 12 x\n*");
    memory.write(".a.board.draft-2", "relayc-draft 1 cbf29ce484222325\n*---@\n");
    let mut user = User::edit(memory);
    let offer = json!({"name": "a.board", "is_outdated": false, "others": 0});
    assert_eq!(user.sees["keeping"]["offer"], offer);
    answer(&mut user, "restore");
    user.press("save");
    assert_eq!(files(memory, ""), [".a.board.draft-1", "a.board"]);
    assert_eq!(memory.text("a.board"), "*---@\n");
}

#[test]
fn a_full_disk_is_reported_until_it_has_room() {
    let memory = Memory::with("a.board", "*-@\n");
    let mut user = User::edit(memory);
    *memory.is_full.lock().unwrap() = true;
    user.draw([[4, 0]]);
    assert!(user.warning().starts_with("No draft of your work can be kept"));
    *memory.is_full.lock().unwrap() = false;
    user.wait();
    assert_eq!((user.warning(), files(memory, "draft").len()), ("", 1));
}
