//! Pictures of boards.

use std::fs;

use assert_cmd::cargo::cargo_bin_cmd;

const XOR: &str = "\
      a     b
      |     |
  +---/-----!---+
  |             |
*-+             +--@--y
  |             |
  +---!-----/---+
      |     |
      a     b
";

#[test]
fn a_gif_is_one_period_and_notes_stay_text() {
    let folder = tempfile::tempdir().unwrap();
    let draw = |board: &str, output: &str| {
        fs::write(folder.path().join("x.board"), board).unwrap();
        cargo_bin_cmd!("relayc")
            .current_dir(&folder)
            .args(["draw", "x.board", "-o", output])
            .assert()
            .success();
        fs::read(folder.path().join(output)).unwrap()
    };
    let gif = draw(include_str!("../../../examples/boards/flash.board"), "x.gif");
    assert_eq!(gif::Decoder::new(&gif[..]).unwrap().into_iter().count(), 8);

    let marked_up = format!("\"<script>&\"\n      {XOR}");
    let svg = String::from_utf8(draw(&marked_up, "x.svg")).unwrap();
    let document = roxmltree::Document::parse(&svg).unwrap();
    assert!(document.descendants().any(|node| node.text() == Some("<script>&")));
    assert!(image::load_from_memory(&draw(&marked_up, "x.png")).unwrap().width() > 400);
}

#[test]
fn a_digit_is_seven_bars_of_which_the_powered_are_lit() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("x.board"), "======\n:8<n>:\n======\n").unwrap();
    let mut command = cargo_bin_cmd!("relayc");
    command.current_dir(&folder).args(["draw", "x.board", "--set", "n=0x5b", "-o", "x.svg"]);
    command.assert().success();
    let svg = fs::read_to_string(folder.path().join("x.svg")).unwrap();
    let document = roxmltree::Document::parse(&svg).unwrap();
    let rectangles = document.descendants().filter(|node| node.has_tag_name("rect"));
    let lit: Vec<_> = rectangles.map(|it| it.attribute("fill") == Some("#ffc24a")).collect();
    assert_eq!(lit[lit.len() - 7..], [true, true, false, true, true, false, true]);
}
