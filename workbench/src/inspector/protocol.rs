//! What the page of a circuit and its inspector say to each other, as JSON. The page's types, in
//! `page/inspector.d.ts`, are generated from these.
//!
//! A value is in hexadecimal digits, and a tick in decimal ones, as either may outgrow a number of
//! the page. An instance is named by the instances that lead to it.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::machine::Face;

messages! {
    Deserialize:

    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum Request {
        Run { running: bool },
        /// 0 is as fast as can be.
        Speed { speed: u32 },
        Step,
        Back,
        Rewind,
        Until { condition: String },
        Set { port: usize, bits: Vec<bool> },
        /// A switch turns over as it goes down, and a button is on until it comes up.
        Press { port: usize, bit: usize, is_down: bool },
        /// The one that is held now, or else nothing.
        Key { key: String },
        Top { chip: String },
        Look { tab: Tab },
        Branch { instance: Vec<String>, from: usize, filter: String },
        Enter { instance: Vec<String> },
        Pick { segment: Option<u32> },
        /// Among the wires of the instance that has been entered.
        PickWire { wire: usize, bit: usize },
        PickLamp { display: usize, bit: usize },
        AddWave { path: String },
        RemoveWave { path: String },
        Source { at: Location },
        Words { memory: usize, first: usize },
        /// One of the images that were offered, or else a file that is brought along.
        Load { memory: usize, file: String, bytes: Option<Vec<u8>> },
        RunTests,
        StopTests,
        /// Without a test, back to the circuit.
        Replay { test: Option<usize> },
    }

    #[derive(Copy)]
    #[serde(rename_all = "snake_case")]
    pub enum Tab {
        Inside,
        Memories,
        Tests,
    }

    #[derive(Serialize)]
    pub struct Location {
        pub file: String,
        /// From 1 on.
        pub line: usize,
    }
}

messages! {
    Serialize:

    /// For the one page that asked.
    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum Reply {
        Notice { text: String },
        Branch { instance: Vec<String>, from: usize, total: usize, children: Vec<Child> },
        /// The lines around one that was asked for.
        Source { at: Location, first: usize, text: String },
        Images { files: Vec<String> },
    }

    /// Each optional part is left out while it stays the same.
    #[derive(Default)]
    #[cfg_attr(test, ts(optional_fields))]
    pub struct Update {
        /// How many of its requests have been dealt with.
        pub answered: u64,
        pub replies: Vec<Reply>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub file: Option<Rc<File>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub front: Option<Option<Rc<Front>>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub clock: Option<Clock>,
        /// What each port of switches is set to, and what each display shows.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub switches: Option<Vec<String>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub displays: Option<Vec<String>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub waves: Option<Vec<Wave>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub instance: Option<Option<Rc<Instance>>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub lit: Option<Option<Rc<Lit>>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub why: Option<Option<Rc<Why>>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub words: Option<Option<Rc<Words>>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub tests: Option<Vec<Rc<Test>>>,
    }

    /// What the last compilation found.
    #[derive(Default)]
    pub struct File {
        pub name: String,
        /// Those that could be the top, and the one that was asked for.
        pub chips: Vec<String>,
        pub top: Option<String>,
        /// All that were read, and what is loaded into the memories, as `--load` takes it.
        pub sources: Vec<String>,
        pub loads: Vec<String>,
        pub problems: Vec<Problem>,
    }

    pub struct Problem {
        /// As the commands print it.
        pub text: String,
        pub error: bool,
        pub at: Option<Location>,
    }

    /// All of a front panel that does not change from tick to tick.
    pub struct Front {
        /// How many circuits were compiled before this one.
        pub edition: u32,
        pub chip: String,
        pub contacts: usize,
        pub switches: Vec<Switches>,
        pub displays: Vec<Display>,
        /// The ports and lamps for which there is no room.
        pub hidden: usize,
        pub has_keyboard: bool,
        pub memories: Vec<Memory>,
        /// The title of the test that it goes through.
        pub replays: Option<String>,
    }

    pub struct Switches {
        pub name: String,
        /// Whether each springs back.
        pub buttons: Vec<bool>,
    }

    pub struct Display {
        pub name: String,
        pub width: usize,
        pub face: Option<Face>,
    }

    pub struct Memory {
        pub name: String,
        pub words: usize,
        pub width: usize,
    }

    pub struct Clock {
        pub tick: String,
        pub running: bool,
        /// The ticks a second that are asked for, where 0 is all, and those that are reached.
        pub speed: u32,
        pub rate: u64,
        pub can_back: bool,
        /// Why it has paused, or what it waits for.
        pub message: Option<String>,
        pub hazard: Option<String>,
    }

    pub struct Wave {
        pub path: String,
        pub width: usize,
        /// Up to the last tick.
        pub values: Vec<String>,
    }

    pub struct Child {
        pub name: String,
        pub chip: String,
        pub children: usize,
    }

    pub struct Instance {
        pub path: Vec<String>,
        pub chip: String,
        pub at: Option<Location>,
        pub wires: Vec<Wire>,
        /// The wires for which the list has no room.
        pub hidden: usize,
        /// The later lie on top.
        pub spots: Vec<Spot>,
        /// Why it has no picture.
        pub refusal: Option<String>,
    }

    pub struct Wire {
        pub name: String,
        pub kind: String,
        pub width: usize,
    }

    /// Where the picture shows a segment, or an instance.
    pub struct Spot {
        pub area: [f32; 4],
        pub segment: Option<u32>,
        pub child: Option<String>,
    }

    /// An instance in one tick.
    pub struct Lit {
        pub svg: Option<String>,
        /// Of its wires. One that is too wide has none.
        pub values: Vec<Option<String>>,
    }

    pub struct Why {
        pub segment: u32,
        /// Of a wire that has a name.
        pub path: Option<String>,
        pub at: Option<Location>,
        pub reasons: Vec<Reason>,
    }

    pub struct Reason {
        pub text: String,
        pub at: Option<Location>,
        pub coil: Option<u32>,
    }

    pub struct Words {
        pub memory: usize,
        pub first: usize,
        pub values: Vec<String>,
    }

    pub struct Test {
        pub title: String,
        pub at: Option<Location>,
        pub state: TestState,
        pub ticks: u64,
        /// What it printed, and why it failed.
        pub text: String,
        pub can_replay: bool,
    }

    #[derive(Copy)]
    #[serde(rename_all = "snake_case")]
    pub enum TestState {
        Idle,
        Waiting,
        Passed,
        Failed,
    }
}

#[test]
fn the_page_has_these_types() {
    crate::messages::check_declarations::<Request, Update>("inspector.d.ts");
}
