//! What a page is told of a level: the verdict, the case on the board, and the marks on the lamps.

use std::collections::BTreeMap;

use itertools::Itertools;
use relayc_workbench::levels::{LEVELS, Level};
use relayc_workbench::{Served, Session, Workbench};
use serde_json::{Value, json};

use crate::common::{Memory, Page};
use crate::solutions::{MISTAKES, chip_files, mistake, solution};

/// A page that keeps the latest of all that it is sent.
struct Screen {
    workbench: Workbench,
    page: Page,
    latest: Value,
    chunks: BTreeMap<String, Value>,
}

impl Screen {
    fn of(session: Session) -> Self {
        let mut workbench = Workbench::new(session);
        let page = Page::open(0, &mut workbench);
        let mut screen = Self { workbench, page, latest: json!({}), chunks: BTreeMap::new() };
        screen.receive();
        screen
    }

    fn playing(level: &Level, board: &str) -> Self {
        let memory = Memory::with(&format!("p/level-{:02}.board", level.number), board);
        chip_files().for_each(|(path, text)| memory.write(&format!("p/{path}"), &text));
        let mut screen = Self::of(Session::play(memory, "p".as_ref()).unwrap());
        screen.ask(json!({"type": "open_level", "number": level.number}));
        screen
            .ask(json!({"type": "view", "chunks": {"left": 0, "top": 0, "right": 5, "bottom": 3}}));
        screen
    }

    /// Then waits for the grade.
    fn ask(&mut self, request: Value) -> Value {
        let update = self.page.ask(&mut self.workbench, request);
        self.take(&update);
        self.workbench.frame([]);
        self.receive();
        update
    }

    fn receive(&mut self) {
        if let Ok(update) = self.page.1.try_recv() {
            self.take(&serde_json::from_str(&update).unwrap());
        }
    }

    fn take(&mut self, update: &Value) {
        let merge = |into: &mut Value, from: &Value| {
            from.as_object().unwrap().iter().for_each(|(key, value)| into[key] = value.clone());
        };
        merge(&mut self.latest, update);
        for chunk in update["chunks"].as_array().unwrap() {
            merge(self.chunks.entry(chunk["at"].to_string()).or_default(), chunk);
        }
    }

    fn step(&mut self, ticks: u64) {
        (0..ticks).for_each(|_| _ = self.ask(json!({"type": "step"})));
    }

    /// A sign for each lamp in reading order, and then for the bars of each digit.
    fn marks(&self) -> String {
        let sign = |light: &Value| match light.as_u64().unwrap() >> 4 {
            0 => '.',
            1 => '*',
            2 => 'o',
            3 => '@',
            _ => 'X',
        };
        let (mut lamps, mut digits) = (BTreeMap::new(), BTreeMap::new());
        for chunk in self.chunks.values().filter(|it| it["shape"].is_object()) {
            let mut lights = list(&chunk["lights"]).iter().map(sign);
            for (cell, sign) in list(&chunk["shape"]["cells"]).iter().zip(&mut lights) {
                lamps.extend(
                    (cell[2] == "lamp").then_some(((cell[1].as_i64(), cell[0].as_i64()), sign)),
                );
            }
            for digit in list(&chunk["shape"]["digits"]) {
                digits.insert(digit["number"].as_u64(), String::from_iter(lights.by_ref().take(7)));
            }
        }
        [lamps.into_values().collect()]
            .into_iter()
            .chain(digits.into_values())
            .join(" ")
            .trim()
            .into()
    }

    /// The labels that are sources, with their values.
    fn inputs(&self) -> String {
        let value =
            |bits: &Value| list(bits).iter().rfold(0, |sum, bit| 2 * sum + u64::from(*bit == true));
        let ports =
            list(&self.latest["ports"]).iter().map(|it| (text(&it["name"]), value(&it["set"])));
        ports
            .filter(|it| it.1 != 0)
            .map(|(name, value)| format!("{name}={value}"))
            .sorted()
            .join(" ")
    }

    fn playing_now(&self) -> &Value {
        &self.latest["status"]["playing"]
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// The verdict, and what the board shows with it.
fn report(level: &Level, board: &str) -> String {
    let mut screen = Screen::playing(level, board);
    let (reason, inputs) = (screen.latest["verdict"]["reason"].clone(), screen.inputs());
    let mut marks = vec![screen.marks()];
    for _ in 1..8 {
        screen.step(1);
        marks.push(screen.marks());
    }
    assert!(marks.iter().any(|it| it.contains(['o', 'X'])), "level {}: {marks:?}", level.number);
    if !level.plan().is_pattern {
        screen.step(16);
        assert_eq!((screen.playing_now(), screen.inputs()), (&json!("case"), inputs.clone()));
    }
    let marks = marks.into_iter().dedup().join(" then ");
    format!("{}\n    {}\n", text(&reason), format!("{marks}   {inputs}").trim_end())
}

#[test]
#[expect(clippy::disallowed_methods, reason = "it keeps a file of the repository up to date")]
fn each_start_and_each_typical_mistake_has_its_verdict_and_marks() {
    let mut all = "Under each verdict are the lamps and bars over eight ticks, and the inputs.\n\
                   . dark   * lit   o dark in a ring   @ lit in a ring   X red\n"
        .to_owned();
    for (level, (name, ..)) in LEVELS.iter().zip(MISTAKES) {
        let [start, mistake] = [level.start, &mistake(level)].map(|board| report(level, board));
        all += &format!("\n{} {}\n  start: {start}  {name}: {mistake}", level.number, level.title);
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/verdicts/expected.txt");
    if std::env::var_os("UPDATE").is_some_and(|it| it == "1") {
        std::fs::write(path, &all).unwrap();
    }
    let expected = std::fs::read_to_string(path).unwrap();
    all.lines().zip_eq(expected.lines()).for_each(|(found, expected)| assert_eq!(found, expected));
}

#[test]
fn a_solution_has_no_red_lamp_in_a_whole_round() {
    for level in [3, 6, 13, 14, 16, 18, 30].map(|number| &LEVELS[number - 1]) {
        let mut screen = Screen::playing(level, solution(level));
        assert_eq!(screen.latest["verdict"]["state"], "solved");
        let mut marks = String::new();
        for _ in 0..=16 * level.plan().trials[0].cases.len() + 16 {
            marks += &screen.marks();
            screen.step(1);
        }
        assert!(marks.contains('@') && !marks.contains('X'), "level {}", level.number);
    }
}

#[test]
fn a_label_set_by_hand_stops_the_test_until_it_is_played_again() {
    let level = &LEVELS[13];
    let mut screen = Screen::playing(level, &mistake(level));
    let toggle = json!({"type": "toggle", "port": "on", "bit": 0});
    assert!(text(&screen.ask(toggle)["replies"][0]["text"]).contains("test has stopped"));
    // A new grade leaves the player's inputs alone.
    screen.ask(json!({"type": "undo"}));
    screen.step(40);
    assert_eq!(
        (screen.playing_now(), screen.marks(), screen.inputs()),
        (&json!("stopped"), "*".into(), "on=1".into())
    );

    screen.ask(json!({"type": "replay"}));
    let mut shown = Vec::new();
    while screen.playing_now() == "lead_up" {
        shown.push(screen.inputs());
        screen.step(1);
    }
    assert_eq!(shown.into_iter().dedup().collect_vec(), ["", "on=1", ""]);
    assert_eq!((screen.playing_now(), screen.marks()), (&json!("case"), "o".into()));
    (0..4).for_each(|_| _ = screen.ask(json!({"type": "back"})));
    assert_eq!((screen.marks(), screen.inputs()), ("@".into(), "on=1".into()));
}

#[test]
fn the_chip_list_says_what_each_chip_does() {
    let purposes = |mut screen: Screen| {
        let update = screen.ask(json!({"type": "purposes"}));
        let purposes = list(&update["replies"][0]["purposes"]).iter();
        let purposes: BTreeMap<_, _> = purposes
            .map(|it| (text(&it["chip"]).to_owned(), text(&it["text"]).to_owned()))
            .collect();
        (list(&screen.latest["setting"]["chips"]).len(), purposes)
    };
    let memory = Memory::with("a.board", "");
    memory.write("noted.board", "*--@  \"\"  \"Always <b>lit</b>\"\n\n\"Not this\"\n");
    memory.write("long.board", &format!("// {}\n", "ä".repeat(999)));
    memory.write("bare.board", "*--@\n");
    let (chips, known) = purposes(Screen::of(Session::edit(memory, "a.board".as_ref()).unwrap()));
    assert_eq!((&*known["noted"], &*known["FullAdder"]), ("Always <b>lit</b>", "Adds three bits."));
    assert_eq!(known["Decoder<N>"], "Powers `line[address]` while `enable` is on.");
    assert_eq!(known["long"], "ä".repeat(200) + "…");
    assert_eq!(known.values().filter(|it| !it.is_empty()).count(), chips - 1);

    let mut screen = Screen::playing(&LEVELS[7], solution(&LEVELS[7]));
    screen.ask(json!({"type": "open_level", "number": 9}));
    assert_eq!(purposes(screen).1["Not"], "Powers `y` while `a` is off.");
}
