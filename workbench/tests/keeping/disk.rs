use relayc_workbench::Host;
use serde_json::json;

use crate::{Memory, User};

#[test]
fn a_change_to_the_board_is_loaded_and_can_be_undone() {
    let memory = Memory::with("a.board", "*-@\n");
    let mut user = User::edit(memory);
    memory.write("a.board", "*-----@\n");
    user.wait();
    assert_eq!((user.right_edge(), &user.sees["status"]["saved"]), (6, &json!(true)));
    user.press("undo");
    assert_eq!((user.right_edge(), &user.sees["status"]["saved"]), (2, &json!(false)));
}

#[test]
fn unsaved_work_stays_until_it_is_dropped_and_that_can_be_undone() {
    let memory = Memory::with("a.board", "*-@\n");
    let mut user = User::edit(memory);
    user.draw([[4, 0]]);
    memory.write("a.board", "*-----@\n");
    user.wait();
    assert_eq!(user.warning(), "`a.board` has changed on disk, and here too.");
    assert_eq!(user.right_edge(), 4);
    user.press("reload");
    assert_eq!((user.right_edge(), user.warning()), (6, ""));
    user.press("undo");
    assert_eq!(user.right_edge(), 4);
}

#[test]
fn a_board_that_is_removed_is_still_there_to_save() {
    let memory = Memory::with("a.board", "*-@\n");
    let mut user = User::edit(memory);
    memory.remove("a.board".as_ref()).unwrap();
    user.wait();
    assert_eq!(user.warning(), "`a.board` is gone from its folder.");
    assert!(memory.text(".a.board.draft-1").ends_with("\n*-@\n"));
    user.press("save");
    assert_eq!((memory.text("a.board").as_str(), user.warning()), ("*-@\n", ""));
}

#[test]
fn a_chip_is_followed_as_it_comes_changes_and_goes() {
    let board = "use \"P.board\" as P;\n   =======\n*--:a P y:--@\n   =======\n";
    let memory = Memory::with("a.board", board);
    let mut user = User::edit(memory);
    let mut after = |change: &dyn Fn()| {
        change();
        user.wait();
        let is_listed = user.sees["setting"]["chips"].as_array().unwrap().contains(&json!("P"));
        (is_listed, user.sees["status"]["relays"].as_u64().unwrap())
    };
    assert_eq!(after(&|| ()), (false, 0));
    assert_eq!(after(&|| memory.write("P.board", "   a\n   |\n*--/--y\n")), (true, 1));
    assert_eq!(after(&|| memory.write("P.board", "   a  a\n   |  |\n*--/--/--y\n")), (true, 2));
    assert_eq!(after(&|| memory.remove("P.board".as_ref()).unwrap()), (false, 0));
}
