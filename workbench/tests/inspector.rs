//! The page of a circuit, held to the reference engine.

mod common;

use std::sync::Arc;
use std::time::Duration;

use common::{Memory, Page};
use include_dir::{Dir, include_dir};
use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use relayc_compiler::{Compiler, MemoryFiles};
use relayc_hardware::draw::{Ladder, Lighting, svg};
use relayc_runtime::EngineKind;
use relayc_workbench::machine::Setup;
use relayc_workbench::{Inspector, Served};
use serde_json::{Value, json};

const NESTED: &str = "use std::{Counter};
chip Inner(in a[2], out y) {
    relay slow(operate: 2, release: 3), k;
    power -[a[0] | k]- -[!a[1]]- k;
    slow = k;
    y = slow ^ a[0];
}
chip Main(in a[2], out y, out q[4]) {
    clock clk(low: 3, high: 3);
    let counter = Counter<4>(clk, enable: 1, reset: 0, q);
    let inner = Inner(a, y);
}";

/// A paused circuit, and all that its page has been told.
struct Shown {
    memory: &'static Memory,
    inspector: Inspector,
    page: Page,
    latest: Value,
}

impl Shown {
    fn new(source: &str) -> Self {
        Self::with(Memory::with("a.relay", source), Setup::default())
    }

    fn with(memory: &'static Memory, setup: Setup) -> Self {
        Self::of(memory, Setup { file: "a.relay".into(), ..setup })
    }

    fn of(memory: &'static Memory, setup: Setup) -> Self {
        let mut inspector = Inspector::new(memory, Setup { speed: 8, ..setup });
        let page = Page::open(0, &mut inspector);
        let mut shown = Self { latest: page.update(), memory, inspector, page };
        shown.ask(json!({"type": "run", "running": false}));
        shown
    }

    fn take(&mut self, update: &Value) -> &Value {
        update.as_object().unwrap().iter().for_each(|(key, it)| self.latest[key] = it.clone());
        &self.latest
    }

    fn ask(&mut self, request: Value) -> &Value {
        let update = self.page.ask(&mut self.inspector, request);
        self.take(&update)
    }

    /// Each is a quarter of a second.
    fn wait(&mut self, frames: u32) -> &Value {
        for _ in 0..frames {
            *self.memory.time.lock().unwrap() += Duration::from_millis(250);
            self.inspector.frame([]);
            if let Ok(update) = self.page.1.try_recv() {
                self.take(&serde_json::from_str(&update).unwrap());
            }
        }
        &self.latest
    }

    fn tick(&self) -> usize {
        self.latest["clock"]["tick"].as_str().unwrap().parse().unwrap()
    }

    fn press(&mut self, bit: usize, is_down: bool) {
        self.ask(json!({"type": "press", "port": 0, "bit": bit, "is_down": is_down}));
    }

    fn step(&mut self) -> &Value {
        &self.ask(json!({"type": "step"}))["displays"]
    }
}

fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

/// The model runs `Inner` by itself on the reference engine, from tick 0, for every look.
#[test]
fn an_inner_instance_is_as_it_would_be_alone_whatever_is_done() {
    let files = MemoryFiles::default().with("a.relay", NESTED);
    let alone = Arc::new(Compiler::new(&files).compile("a.relay".as_ref(), Some("Inner")).unwrap());
    let bits = |name: &str| alone.segments(&alone.top_chip().signal(name.into()).unwrap().wires);
    let ladder = Ladder::new(&alone).unwrap();
    for seed in 0..12 {
        let (mut random, mut shown) = (Random::seed_from_u64(seed), Shown::new(NESTED));
        shown.ask(json!({"type": "enter", "instance": ["inner"]}));
        shown.ask(json!({"type": "pick_wire", "wire": 1, "bit": 0}));
        // The inputs of each tick so far, and then those of the next.
        let mut inputs = vec![[false; 2]; 2];
        for _ in 0..80 {
            let (action, bit) = (random.random_range(0..10), random.random_range(0..2));
            match action {
                0..3 => {
                    shown.press(bit, true);
                    inputs.last_mut().unwrap()[bit] ^= true;
                }
                3..6 => drop(shown.step()),
                6 => {
                    shown.ask(json!({"type": "run", "running": true}));
                    shown.wait(random.random_range(1..5));
                    shown.ask(json!({"type": "run", "running": false}));
                }
                7 => drop(shown.ask(json!({"type": "add_wave", "path": "inner.k"}))),
                _ => {
                    shown.ask(json!({"type": "back"}));
                    inputs.truncate(shown.tick() + 1);
                }
            }
            inputs.resize(shown.tick() + 2, *inputs.last().unwrap());
            let mut engine = EngineKind::Reference.start(alone.circuit(), &[]);
            let (mut lighting, mut levels) = (None, Vec::new());
            for input in &inputs[..=shown.tick()] {
                bits("a").into_iter().zip(input).for_each(|(it, &on)| engine.set(it, on));
                lighting = Some(Lighting::step(alone.circuit(), engine.as_mut()));
                levels.push(["y", "k"].map(|name| engine.word(&bits(name)).to_string()));
            }
            let (latest, y) = (&shown.latest, &levels[shown.tick()][0]);
            assert_eq!(
                latest["lit"]["svg"],
                svg(&ladder.picture(&lighting.unwrap())),
                "seed {seed}"
            );
            assert_eq!([&latest["displays"][0], &latest["lit"]["values"][1]], [y; 2]);
            let verdict =
                if y == "1" { "`inner.y` is powered" } else { "`inner.y` is not powered" };
            assert!(latest["why"]["reasons"][0]["text"].as_str().unwrap().starts_with(verdict));
            for (wave, place) in [(0, 0), (2, 1)] {
                let expected = Value::from_iter(levels.iter().map(|it| it[place].clone()));
                assert!(
                    latest["waves"].get(wave).is_none_or(|it| it["values"] == expected),
                    "seed {seed}"
                );
            }
        }
    }
}

#[test]
fn a_click_on_the_ladder_says_why_and_leads_to_the_source() {
    let mut shown = Shown::new(NESTED);
    assert!(
        column(&shown.latest["instance"]["spots"], "child")
            .as_array()
            .unwrap()
            .contains(&json!("inner"))
    );
    let spots =
        shown.ask(json!({"type": "enter", "instance": ["inner", "gone"]}))["instance"]["spots"]
            .clone();
    assert_eq!(shown.latest["instance"]["path"], json!(["inner"]));
    let whys =
        spots.as_array().unwrap().iter().map(|spot| {
            shown.ask(json!({"type": "pick", "segment": spot["segment"]}))["why"].clone()
        });
    let why = whys.into_iter().find(|why| why["path"] == "inner.k").unwrap();
    assert_eq!(why["at"], json!({"file": "a.relay", "line": 3}));
    assert_eq!(why["reasons"][2]["at"]["line"], 4);
    assert_eq!(
        shown.ask(json!({"type": "pick", "segment": why["reasons"][2]["coil"]}))["why"]["path"],
        "inner.a[0]"
    );
    let source = &shown.ask(json!({"type": "source", "at": why["at"]}))["replies"][0];
    assert_eq!((&source["first"], &source["text"]), (&json!(1), &json!(NESTED)));
    assert_eq!(
        shown.ask(json!({"type": "source", "at": {"file": "secret", "line": 1}}))["replies"],
        json!([])
    );
}

#[test]
fn a_used_board_is_drawn_as_a_board() {
    let source = "use \"g.board\" as G; chip Main(in a, out y) { let g = G(k: a, y); }";
    let memory = Memory::with("a.relay", source);
    memory.write("g.board", "   k\n   |\n*--/--y  \"a <note>\"\n");
    let mut shown = Shown::with(memory, Setup::default());
    let picture = shown.ask(json!({"type": "enter", "instance": ["g"]}))["lit"]["svg"].clone();
    assert!(picture.as_str().unwrap().contains(">a &lt;note&gt;<"));
}

#[test]
fn a_large_branch_comes_a_part_at_a_time() {
    let mut shown =
        Shown::new("chip A(in x) {} chip Main(in x) { for i in 0..3000 { let a = A(x); } }");
    assert!(shown.latest["instance"]["refusal"].as_str().unwrap().contains("3000 parts"));
    for (from, filter, total, count, first) in
        [(0, "", 3000, 200, 0), (2900, "", 3000, 100, 2900), (0, "A[299", 11, 11, 299)]
    {
        let request = json!({"type": "branch", "instance": [], "from": from, "filter": filter});
        let reply = &shown.ask(request)["replies"][0];
        assert_eq!(
            (&reply["total"], reply["children"].as_array().unwrap().len()),
            (&json!(total), count)
        );
        assert_eq!(reply["children"][0]["name"], format!("a[{first}]"));
    }
}

#[test]
fn a_button_is_on_while_it_is_held_and_for_ten_ticks_at_least() {
    for (held, expected) in [(0, 10), (4, 10), (25, 25)] {
        let mut shown = Shown::new("chip Main(#[button] in b) { lamp y; b -> y; }");
        shown.press(0, true);
        let lit = (0..40).filter(|&tick| {
            if tick == held {
                shown.press(0, false);
            }
            shown.step()[0] == "1"
        });
        assert_eq!(lit.count(), expected);
    }
}

#[test]
fn each_key_has_a_tick_and_stays_until_it_comes_up() {
    let memory = Memory::with("a.relay", "chip Main(in key[8], out y[8]) { key -> y; }");
    let mut shown = Shown::with(memory, Setup { keys: Some("key".into()), ..Setup::default() });
    shown.ask(json!({"type": "run", "running": true}));
    for key in ["a", "", "Left"] {
        shown.ask(json!({"type": "key", "key": key}));
    }
    let values = shown.wait(9)["waves"][0]["values"].as_array().unwrap().iter().dedup();
    assert_eq!(json!(values.collect_vec()), json!(["0", "41", "0", "82"]));
}

#[test]
fn run_until_hurries_and_pauses_in_the_first_tick() {
    let mut shown = Shown::new(NESTED);
    let refusal = &shown.ask(json!({"type": "until", "condition": "r == 9"}))["replies"][0]["text"];
    assert!(refusal.as_str().unwrap().contains("`r`"), "{refusal}");
    shown.ask(json!({"type": "until", "condition": "q == 9"}));
    let clock = &shown.wait(2)["clock"];
    assert_eq!((&clock["running"], &clock["message"]), (&json!(false), &json!("`q == 9` holds")));
    assert_eq!(shown.latest["displays"][1], "9");
    assert_eq!(shown.latest["waves"][1]["values"].as_array().unwrap().len(), shown.tick() + 1);
    assert_eq!(shown.ask(json!({"type": "back"}))["displays"][1], "8");
}

#[test]
fn a_save_starts_again_with_the_same_switches_and_an_error_keeps_the_circuit() {
    let mut shown = Shown::new(NESTED);
    shown.press(1, true);
    shown.ask(json!({"type": "add_wave", "path": "inner.k"}));
    shown.ask(json!({"type": "enter", "instance": ["inner"]}));
    shown.step();
    let front = shown.latest["front"].clone();
    shown.memory.write("a.relay", &NESTED.replace("slow = k", "slow = kk"));
    let problem = &shown.wait(1)["file"]["problems"][0];
    assert_eq!((&problem["error"], &problem["at"]["line"]), (&json!(true), &json!(5)));
    assert_eq!((shown.tick(), &shown.latest["front"]), (1, &front));
    shown.memory.write("a.relay", &NESTED.replace("[4]", "[5]").replace("<4>", "<5>"));
    let latest = shown.wait(1);
    assert_eq!(column(&latest["front"]["displays"], "width"), json!([1, 5]));
    assert_eq!(column(&latest["waves"], "path"), json!(["y", "q", "inner.k"]));
    assert_eq!(
        (&latest["switches"], &latest["instance"]["chip"]),
        (&json!(["2"]), &json!("Inner"))
    );
}

#[test]
fn a_memory_is_a_table_and_takes_an_image() {
    let source = "use std::{BankedRam};
    chip Main(in bank, in address[8], in write, inout bus[4]) {
        let ram = BankedRam<2, 200, 4>(bank, address, read: 1, write, bus);
    }";
    let mut shown = Shown::new(source);
    assert_eq!(
        shown.latest["front"]["memories"],
        json!([{"name": "ram.cells", "words": 400, "width": 4}])
    );
    shown.ask(json!({"type": "look", "tab": "memories"}));
    let mut load = |text: &str| {
        shown.ask(json!({"type": "load", "memory": 0, "file": "x.hex", "bytes": text.as_bytes()}));
        let words = shown.ask(json!({"type": "words", "memory": 0, "first": 300}))["words"].clone();
        (words, shown.latest["file"]["problems"].as_array().unwrap().len())
    };
    let (words, problems) = load(&format!("{}c\r\n", "0\r\n".repeat(257)));
    assert_eq!((&words["first"], &words["values"][1], problems), (&json!(256), &json!("c"), 0));
    assert_eq!(words["values"].as_array().unwrap().len(), 144);
    assert_eq!(load("1ff"), (words, 1));
}

#[test]
fn a_failed_test_is_replayed_up_to_its_tick() {
    let tests = "test \"t\" for Main { tick 3; }
    test \"t\" for Inner {
        for n in 0..30 { set a = n % 2; tick 1; }
        set a = 0; tick 3; preset k = 0; tick 6; print 7;
        expect y == 1;
    }";
    let mut shown = Shown::new(&format!("{NESTED}\n{tests}"));
    shown.ask(json!({"type": "run_tests"}));
    let tests = shown.wait(5)["tests"].clone();
    assert_eq!(
        (column(&tests, "state"), column(&tests, "ticks")),
        (json!(["passed", "failed"]), json!([3, 39]))
    );
    assert!(tests[1]["text"].as_str().unwrap().starts_with("7\n[expectation]"), "{tests}");
    shown.ask(json!({"type": "replay", "test": 1}));
    let latest = shown.wait(3).clone();
    assert_eq!(
        (shown.tick(), &latest["front"]["chip"], &latest["displays"]),
        (38, &json!("Inner"), &json!(["0"]))
    );
    assert_eq!(latest["clock"]["message"], "the test fails in this tick");
    (0..20).for_each(|_| _ = shown.ask(json!({"type": "back"})));
    (0..20).for_each(|_| _ = shown.step());
    assert_eq!(shown.latest["waves"], latest["waves"]);
    assert_eq!(shown.ask(json!({"type": "replay", "test": null}))["front"]["chip"], "Main");
}

#[test]
fn requests_out_of_range_do_no_harm() {
    let mut shown = Shown::new(NESTED);
    let far = u32::MAX;
    for request in [
        json!({"type": "press", "port": far, "bit": far, "is_down": true}),
        json!({"type": "set", "port": far, "bits": [true]}),
        json!({"type": "pick", "segment": far}),
        json!({"type": "pick_wire", "wire": far, "bit": 0}),
        json!({"type": "pick_lamp", "display": 0, "bit": far}),
        json!({"type": "branch", "instance": ["x"], "from": far, "filter": "["}),
        json!({"type": "source", "at": {"file": "a.relay", "line": far}}),
        json!({"type": "load", "memory": far, "file": "", "bytes": null}),
        json!({"type": "look", "tab": "memories"}),
        json!({"type": "replay", "test": far}),
        json!({"type": "top", "chip": "Counter<"}),
        json!({"type": "unknown"}),
    ] {
        assert_eq!(shown.ask(request)["switches"], json!(["0"]));
    }
}

/// One of the things that the page offers now, chosen at random.
fn any_request(latest: &Value, random: &mut Random) -> Value {
    let [port, bit, wire] = [4, 3, 9].map(|most| random.random_range(0..most));
    let (kind, on) = (random.random_range(0..20), random.random_bool(0.5));
    let mut any = |list: &Value| {
        list.as_array().and_then(|it| it.choose(random)).cloned().unwrap_or_default()
    };
    let (instance, file) = (&latest["instance"], &latest["file"]);
    let mut inward = instance["path"].as_array().cloned().unwrap_or_default();
    let name = any(&instance["wires"])["name"].clone();
    let path = inward.iter().chain([&name]).filter_map(Value::as_str).join(".");
    let children = instance["spots"].as_array().into_iter().flatten().map(|it| it["child"].clone());
    let child = any(&children.filter(Value::is_string).collect());
    inward = if child.is_null() { Vec::new() } else { [inward, vec![child]].concat() };
    match kind {
        0..4 => json!({"type": "press", "port": port, "bit": bit, "is_down": on || port < 2}),
        4 | 5 => json!({"type": "enter", "instance": inward}),
        6 | 7 => json!({"type": "pick", "segment": any(&instance["spots"])["segment"]}),
        8 => json!({"type": "pick_wire", "wire": wire, "bit": bit}),
        9 => json!({"type": "pick_lamp", "display": port, "bit": bit}),
        10 => json!({"type": "add_wave", "path": path}),
        11 => json!({"type": "look", "tab": if on { "inside" } else { "memories" }}),
        12 => json!({"type": "top", "chip": any(&file["chips"])}),
        13 => json!({"type": "load", "memory": 0, "file": "x.hex", "bytes": b"1 0 1"}),
        14 => json!({"type": "source", "at": latest["why"]["at"]}),
        15 => json!({"type": if on { "back" } else { "rewind" }}),
        _ => json!({"type": "run", "running": true}),
    }
}

/// `CASES_TIMES` makes it go on for longer.
#[test]
fn whatever_is_done_to_an_example_a_step_back_undoes_a_step() {
    let times: u64 = std::env::var("CASES_TIMES").map_or(1, |it| it.parse().unwrap());
    static EXAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../examples");
    let folders = ["boards", "crossing", "faults", "kicad", "tutorial"];
    let mut compared = 0;
    for folder in folders.map(|it| EXAMPLES.get_dir(it).unwrap()).into_iter().chain([&EXAMPLES]) {
        let files =
            Vec::from_iter(folder.files().filter_map(|file| {
                Some((file.path().file_name()?.to_str()?, file.contents_utf8()?))
            }));
        for (&(file, text), seed) in files.iter().cartesian_product(0..times) {
            let (memory, mut random) = (Memory::with(file, text), Random::seed_from_u64(seed));
            files.iter().for_each(|(name, text)| memory.write(name, text));
            let mut shown = Shown::of(memory, Setup { file: file.into(), ..Setup::default() });
            for _ in 0..5 {
                if random.random_bool(0.2) {
                    let lines = text.lines().filter(|_| random.random_bool(0.97)).join("\n");
                    memory.write(file, &lines);
                }
                for _ in 0..6 {
                    shown.ask(any_request(&shown.latest, &mut random));
                    shown.wait(1);
                }
                shown.ask(json!({"type": "look", "tab": "inside"}));
                shown.step();
                let before = shown.latest.clone();
                shown.step();
                let after = shown.ask(json!({"type": "back"}));
                for part in ["displays", "lit", "why"] {
                    assert_eq!(before[part], after[part], "{part} of {file}, seed {seed}");
                }
                compared += usize::from(after["lit"]["svg"].is_string());
            }
        }
    }
    assert!(compared > 100, "{compared}");
}
