//! Random gestures on crowded boards.

use std::collections::BTreeMap;

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use relayc_compiler::board::{Glyph, Position, Side};

use super::turns::{BOARDS, circuit};
use super::{Desk, EVERYTHING};
use crate::geometry::{Area, Point};
use crate::protocol::{Edit, Part, Turn};
use crate::sheet::{Item, Sheet};

const ODD_TEXTS: [&str; 4] = [
    "",
    "\u{feff}// a \"title\"  \r\nclock k(\"01\"); // slow\r\n  use std::{And, Or};\r\n\r\n..k--@..\r\n........\r\n\"open",
    "*-#-@\nuse std::{Not};\n@-v\nclock b(low: 1, high: 1);\n\n\nb-@  \n\n",
    "a-@\r\r*-┬-@\r  ┆\r",
];
const NAMES: [&str; 9] = ["a", "k", "use", "clock", "sum[3]", "vv1", "灯", "And", "long_name"];
const PIECES: [&str; 6] = [
    "=======\n:f a b:\n:     :\n:g 8  :\n:     :\n:e d c:\n=======\n",
    "use std::{Not};\n=======\n: Not :\n:a   y:\n=======\n",
    "use \"full_adder.board\" as full_adder;\n==============\n: full_adder :\n:a      carry:\n==============\n",
    "clock t(\"0011\");\nt-@\n",
    "//\u{200b} /\nvv\n",
    "// a comment\n",
];

/// The edits of one gesture, after any selecting.
fn gesture(desk: &mut Desk, random: &mut Random) -> Vec<Edit> {
    let mut point = || Point::new(random.random_range(0..14), random.random_range(-1..8));
    let (at, other) = (point(), point());
    let frame = Area::at(at).with(Area::at(other));
    let path = frame.points().filter(|it| it.y == at.y || it.x == other.x).map(|it| vec![it]);
    let name = NAMES.choose(random).unwrap().to_string();
    let turn = *[Turn::Rotate, Turn::Mirror].choose(random).unwrap();
    let kind = random.random_range(0..16);
    if kind >= 13 && random.random_bool(0.7) {
        desk.select(frame);
    }
    vec![match kind {
        0 => return path.map(|cells| Edit::Draw { cells }).collect(),
        1 | 2 => return path.map(|cells| Edit::Erase { cells }).collect(),
        3 => Edit::Click { at },
        4 => Edit::Place { at, part: *Part::ALL[..6].choose(random).unwrap() },
        5 => {
            return [0, 1]
                .map(|x| Edit::Place { at: Point::new(x, at.y), part: Part::Switch })
                .into();
        }
        6..=8 => Edit::Label { at, text: name },
        9 => Edit::Note { at, text: format!("\"{name}\t") },
        10 => Edit::Clock { at, name, timing: format!("low: {}, high: 2", other.x) },
        11 => Edit::RemoveClock { name },
        12 => {
            desk.hold(PIECES.choose(random).unwrap()).unwrap();
            return vec![Edit::Turn { turn }, Edit::Drop { at: at + other }];
        }
        13 => Edit::Move { by: other - at },
        14 => Edit::Turn { turn },
        _ => Edit::Clear,
    }]
}

/// Each part by its place in the text, and the statements.
fn contents(sheet: &Sheet) -> (Vec<(Option<Position>, Item)>, Vec<&str>) {
    let origin = sheet.text().1;
    let parts = sheet.parts.iter().map(|part| (origin.position(part.at), part.item.clone()));
    (parts.collect(), sheet.statements.lines().sorted_unstable().collect())
}

fn lines(text: &str) -> Vec<String> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\0\n");
    text.split_inclusive(['\r', '\n']).map(str::to_owned).collect()
}

/// Gives how many lines had to be the same.
fn check_untouched_lines(start: &str, sheet: &Sheet) -> usize {
    let (first, (text, origin)) = (Sheet::read(start), sheet.text());
    assert_eq!(text.starts_with('\u{feff}'), start.starts_with('\u{feff}'));
    let (old_lines, new_lines, old_origin) = (lines(start), lines(&text), first.text().1);
    let kept = first.statements.lines().filter(|it| sheet.statements.lines().contains(it));
    let places = kept.map(|kept| new_lines.iter().position(|line| line.contains(kept)).unwrap());
    let is_indented = sheet.bounds().is_some_and(|it| it.left < 0);
    let mut count = 0;
    for (row, line) in (0..).zip(&old_lines).filter(|_| !is_indented) {
        let at = old_origin.point(Position { row, column: 0 });
        let is_statement = first.statements.lines().any(|it| line.contains(it));
        if !is_statement && line.trim() != "" && first.parts.row(at.y) == sheet.parts.row(at.y) {
            let new = &new_lines[origin.position(at).unwrap().row as usize];
            assert!(
                new == line || !line.ends_with(['\r', '\n']) && new.starts_with(line),
                "{new:?}"
            );
            count += 1;
        }
    }
    // One that was removed and then added again comes last.
    let are_in_order = sheet.statements.lines().filter(|it| first.statements.lines().contains(it));
    let in_order = first.statements.lines().filter(|it| sheet.statements.lines().contains(it));
    assert!(places.is_sorted() || !are_in_order.eq(in_order), "{text}");
    count
}

#[test]
fn what_is_saved_loads_the_same_and_each_gesture_is_one_undo() {
    let mut seen = BTreeMap::<&str, usize>::new();
    for (seed, start) in (0..60).zip(ODD_TEXTS.iter().chain(&BOARDS).cycle()) {
        let (mut desk, random) = (Desk::new(start), &mut Random::seed_from_u64(seed));
        let mut past = vec![desk.text()];
        assert_eq!(past[0], *start);
        for _ in 0..40 {
            let (edits, mut has_changed) = (gesture(&mut desk, random), false);
            for (index, edit) in edits.into_iter().enumerate() {
                let before = desk.sheet.clone();
                let is_refused = desk.attempt(edit, index > 0).is_err();
                assert!(!is_refused || desk.sheet == before);
                has_changed |= desk.sheet != before;
                *seen.entry("refusals").or_default() += usize::from(is_refused);
            }
            let text = desk.text();
            let loaded = Sheet::read(&text);
            assert!(contents(&loaded) == contents(&desk.sheet), "seed {seed}:\n{text}");
            assert_eq!(loaded.text().0, text);
            *seen.entry("lines").or_default() += check_untouched_lines(start, &desk.sheet);
            *seen.entry("dividers").or_default() += usize::from(text.contains('\u{200b}'));
            *seen.entry("chips").or_default() += desk.sheet.parts.titles().len();
            past.extend(has_changed.then_some(text));
        }
        desk.editor.let_go();
        let last = past.pop().unwrap();
        past.iter().rev().for_each(|text| assert_eq!(desk.travel(false), *text, "seed {seed}"));
        assert!(!desk.editor.can_undo());
        past.iter().for_each(|_| drop(desk.travel(true)));
        assert_eq!(desk.text(), last);

        // Copied to another board and turned, it is still the circuit that was saved.
        desk.select(EVERYTHING);
        let mut other = Desk::new("");
        other.hold(&desk.editor.excerpt().unwrap().text().0).unwrap();
        // A coil at a switch is an error, which a quarter turn may mend by putting wire between.
        let is_switch = |at| matches!(desk.sheet.parts.glyph(at), Some(Glyph::Switch { .. }));
        let mut switches = desk.sheet.parts.iter().map(|part| part.at).filter(|&at| is_switch(at));
        let has_pair = switches.any(|at| Side::ALL.iter().any(|&side| is_switch(at.step(side))));
        let turns = &[Turn::Rotate, Turn::Mirror][usize::from(has_pair)..];
        for _ in 0..3 {
            other.edit(Edit::Turn { turn: *turns.choose(random).unwrap() });
        }
        let pasted = other.edit(Edit::Drop { at: Point::new(50, 50) });
        let unused =
            desk.sheet.statements.clocks().count() - other.sheet.statements.clocks().count();
        assert!(
            unused > 0 || circuit(&pasted).1 == circuit(&last).1,
            "seed {seed}:\n{last}\n{pasted}"
        );
    }
    assert!(seen.values().all(|&count| count > 100), "{seen:?}");
}
