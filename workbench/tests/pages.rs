//! The workbench as a page sees it, on a host that has no disk and whose clock the test moves.

mod common;

use std::time::Duration;

use common::{Memory, Page};
use relayc_workbench::{Served, Session, Workbench};
use serde_json::json;

fn edit(memory: &'static Memory) -> (Workbench, Page) {
    let mut workbench = Workbench::new(Session::edit(memory, "a.board".as_ref()).unwrap());
    let page = Page::open(0, &mut workbench);
    assert_eq!(page.update()["setting"]["title"], "a.board");
    (workbench, page)
}

#[test]
fn a_page_that_reads_nothing_holds_up_no_other_and_then_catches_up() {
    let memory = Memory::with("a.board", "*--@");
    let (mut workbench, quick) = edit(memory);
    let slow = Page::open(1, &mut workbench);
    quick.update();
    for tick in 1..=20 {
        *memory.time.lock().unwrap() += Duration::from_millis(125);
        workbench.frame([]);
        let clock = json!({"tick": tick, "running": true, "speed": 8, "can_back": true});
        let only_news = json!({"answered": 0, "chunks": [], "replies": [], "clock": clock});
        assert_eq!(quick.update(), only_news);
    }
    for tick in [0, 1, 20] {
        assert_eq!(slow.update()["clock"]["tick"], tick);
        workbench.frame([]);
    }
    assert!(slow.1.try_recv().is_err());
}

#[test]
fn a_change_by_someone_else_is_not_overwritten() {
    let memory = Memory::with("a.board", "*--@\n");
    let (mut workbench, page) = edit(memory);
    memory.write("a.board", "theirs");
    memory.write("a-2.board", "taken");
    assert_eq!(page.ask(&mut workbench, json!({"type": "save"}))["replies"][0]["type"], "conflict");
    page.ask(&mut workbench, json!({"type": "save_copy"}));
    let texts = ["a.board", "a-2.board", "a-3.board"].map(|path| memory.text(path));
    assert_eq!(texts, ["theirs", "taken", "*--@\n"]);
}

#[test]
fn a_timed_and_a_latching_relay_keep_their_state_over_an_edit() {
    let board =
        "use \"slow.relay\" as Slow;\n\n==========\n:       y:--@\n:  Slow  :\n==========\n";
    let memory = Memory::with("a.board", board);
    let slow = "chip Main(out y) {
        wire started, up;  relay m(set: up, reset: 0), t(operate: 9);
        started = 1;  up = !started;  t = m;  y = t;
    }";
    memory.write("slow.relay", slow);
    let (mut workbench, page) = edit(memory);
    let mut ask = |request| page.ask(&mut workbench, request);
    assert_eq!(ask(json!({"type": "pick", "at": [12, 2]}))["trace"]["powered"], false);
    let lit = (1..20).find(|&tick| {
        if tick == 5 {
            ask(json!({"type": "edit", "edit": {"action": "note", "at": [0, 8], "text": "x"}, "continues": false}));
        }
        ask(json!({"type": "step"}))["trace"]["powered"] == true
    });
    assert_eq!(lit, Some(10));
}

#[test]
fn it_pauses_at_a_short_circuit_in_a_chip() {
    let board =
        "use \"half.relay\"::{Half};\n\n   ========\n*--:a     :\n   : Half :\n   ========\n";
    let memory = Memory::with("a.board", board);
    memory.write("half.relay", "chip Half(in a) { relay k;  k = a;  power -[k]- ground; }");
    let (mut workbench, page) = edit(memory);
    page.ask(&mut workbench, json!({"type": "speed", "speed": 1000}));
    *memory.time.lock().unwrap() += Duration::from_millis(125);
    workbench.frame([]);
    let update = page.update();
    let message = "there is a short circuit in tick 1: the current flows power -[Half.k]- ground";
    assert!(update["clock"]["tick"] == 1 && update["clock"]["running"] == false, "{update}");
    assert_eq!(update["status"]["problems"][0]["message"], message);
}
