//! `why` on boards.

use crate::Folder;

#[test]
fn a_dark_lamp_shows_its_switches_diodes_and_chips() {
    let folder = Folder::new("");
    folder.write("gate.board", "   k\n   |\nx--/--y\n");
    let board = "use \"gate.board\" as Gate;
   ========
*--:x    y:--+--@--out
a--:k     :  |
   : Gate :  |
   ========  |
*-----<------+
";
    folder.write("a.board", board);
    let expected = "`out` is not powered in tick 0. Nearest to feeding it:
  power -[a]- out
    it goes through the chip `Gate` (a.board:5:6)
    -[a]- is open: `a` was not powered before tick 0 (gate.board:3:4)
  power <- out
    <- is a diode that blocks: it points the other way (a.board:7:7)
";
    assert_eq!(folder.run("why a.board out"), expected);
    let json = folder.run("why a.board out --format json");
    let answer = &serde_json::from_str::<serde_json::Value>(&json).unwrap()["answers"][0];
    assert_eq!(answer["ways"][0]["hops"][0]["chip"], "Gate");
    assert_eq!(answer["blocked"][0]["hops"][0]["part"], "diode");
    assert!(folder.run("why a.board a").ends_with("it:\n    `a` is not set\n"));
}
