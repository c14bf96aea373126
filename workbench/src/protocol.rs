//! What the page and the workbench say to each other, as JSON. The page's types, in
//! `page/messages.d.ts`, are generated from these.

use std::rc::Rc;

use relayc_compiler::board::Glyph;
use serde::{Deserialize, Serialize};

use crate::geometry::{Area, Point};

messages! {
    Deserialize:

    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum Request {
        View { chunks: Area },
        Overview,
        Edit { edit: Edit, continues: bool },
        Undo,
        Redo,
        Run { running: bool },
        Speed { speed: u32 },
        Step,
        Back,
        Rewind,
        Replay,
        Toggle { port: String, bit: u32 },
        ClickLabel { at: Point },
        Pick { at: Option<Point> },
        Select { frame: Option<Area> },
        Copy,
        Paste { text: String },
        Purposes,
        TakeChip { name: String },
        SaveChip { name: String },
        Save,
        SaveCopy,
        Reload,
        AnswerDraft { answer: DraftAnswer },
        Gesture { is_under_way: bool },
        RenewChips,
        OpenLevel { number: usize },
        OpenSolution { fingerprint: String },
    }

    #[serde(tag = "action", rename_all = "snake_case")]
    pub enum Edit {
        Draw { cells: Vec<Point> },
        Erase { cells: Vec<Point> },
        Click { at: Point },
        Place { at: Point, part: Part },
        Label { at: Point, text: String },
        Note { at: Point, text: String },
        Clock { at: Point, name: String, timing: String },
        RemoveClock { name: String },
        Clear,
        Move { by: Point },
        Drop { at: Point },
        Turn { turn: Turn },
        StartOver,
    }

    #[derive(Copy)]
    #[serde(rename_all = "snake_case")]
    pub enum Turn {
        Rotate,
        Mirror,
    }

    #[derive(Copy)]
    #[serde(rename_all = "snake_case")]
    pub enum DraftAnswer {
        Restore,
        Discard,
        Later,
    }

    /// What a level may allow.
    #[derive(Copy, Eq, Hash, Serialize)]
    #[serde(rename_all = "snake_case")]
    pub enum Part {
        Wire,
        Bridge,
        Switch,
        Lamp,
        Power,
        Diode,
        Label,
        Chip,
    }
}

messages! {
    Serialize:

    /// For the one page that asked.
    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum Reply {
        Overview { overview: Overview },
        Notice { text: String },
        Purposes { purposes: Vec<Purpose> },
        Conflict { text: String },
        Copied { text: String },
    }

    /// All that a page is ever sent. Each optional part is left out while it stays the same.
    #[derive(Default)]
    #[cfg_attr(test, ts(optional_fields))]
    pub struct Update {
        /// How many of its requests have been dealt with.
        pub answered: u64,
        pub chunks: Vec<ChunkUpdate>,
        pub replies: Vec<Reply>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub setting: Option<Setting>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub status: Option<Status>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub keeping: Option<Keeping>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub clock: Option<Clock>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub ports: Option<Vec<Port>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub verdict: Option<Verdict>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub trace: Option<Option<Trace>>,
    }

    #[cfg_attr(test, ts(optional_fields))]
    pub struct ChunkUpdate {
        pub at: Point,
        /// It is left out while it stays the same.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub shape: Option<Rc<Shape>>,
        /// One for each cell of the shape, and then for each bar of its digits.
        pub lights: Vec<u8>,
    }

    pub struct Setting {
        pub title: String,
        pub lesson: Option<Lesson>,
        pub levels: Vec<LevelEntry>,
        pub parts: Vec<Part>,
        pub chips: Vec<String>,
        pub saves_itself: bool,
    }

    pub struct Lesson {
        pub number: usize,
        pub paragraphs: Vec<String>,
        pub goal: String,
        pub chip: String,
        pub solutions: Vec<Solution>,
        /// Those on the board of which a better one has been made since.
        pub older_chips: Vec<String>,
    }

    pub struct LevelEntry {
        pub title: String,
        pub best: Option<Score>,
        pub has_draft: bool,
    }

    /// What stands between the board and its file.
    pub struct Keeping {
        pub offer: Option<Offer>,
        pub warning: Option<String>,
    }

    /// Of a draft that an earlier start has left.
    pub struct Offer {
        pub name: String,
        /// The file has changed since.
        pub is_outdated: bool,
        /// How many more drafts there are.
        pub others: usize,
    }

    /// Fewer relays is better, and then fewer ticks.
    #[derive(Copy, Eq, PartialOrd, Ord)]
    pub struct Score {
        /// The switches, with those inside chips.
        pub relays: usize,
        /// That the level's tests took.
        pub ticks: u64,
    }

    #[derive(Eq, PartialOrd, Ord)]
    pub struct Solution {
        pub score: Score,
        pub fingerprint: String,
    }

    pub struct Status {
        pub bounds: Option<Area>,
        /// How many boards were opened before this one, so that a new one is known.
        pub opened: u32,
        pub playing: Option<Playing>,
        pub saved: bool,
        pub can_undo: bool,
        pub can_redo: bool,
        pub selection: Option<Rc<Selection>>,
        /// Each name with its timing.
        pub clocks: Vec<(String, String)>,
        pub relays: usize,
        pub problems: Vec<Problem>,
        /// Of the unlisted problems too.
        pub marks: Vec<Mark>,
        pub unlisted: Option<Unlisted>,
    }

    pub struct Mark {
        pub area: Area,
        pub error: bool,
    }

    /// The problems for which the list has no room.
    pub struct Unlisted {
        pub count: usize,
        /// If not, there are more than that.
        pub is_exact: bool,
    }

    pub struct Problem {
        pub at: Option<Point>,
        pub message: String,
        pub help: Option<String>,
        pub error: bool,
    }

    pub struct Selection {
        pub frame: Area,
        /// The cell by which it hangs from the cursor.
        pub centre: Point,
        pub hold: Hold,
        pub figures: Vec<Figure>,
        /// Its parts that have no room where it is.
        pub blocked: Vec<Area>,
        /// Where they are on the board until it lands again.
        pub home: Vec<Area>,
    }

    /// Whether a selection is on the board, above it for lack of room, or following the cursor.
    #[derive(Copy)]
    #[serde(rename_all = "snake_case")]
    pub enum Hold {
        Landed,
        Floating,
        Held,
    }

    /// A sketch of a selected part: a box with a text, or else wire to some sides.
    pub struct Figure {
        pub area: Area,
        pub text: Option<String>,
        pub sides: u8,
    }

    pub struct Clock {
        pub tick: u64,
        pub running: bool,
        pub speed: u32,
        pub can_back: bool,
    }

    /// What a level's test is doing on the board, unless it simply goes round.
    #[serde(rename_all = "snake_case")]
    pub enum Playing {
        LeadUp,
        /// That of the verdict.
        Case,
        /// By a label that was set by hand.
        Stopped,
    }

    /// What a chip does.
    pub struct Purpose {
        pub chip: String,
        pub text: String,
    }

    pub struct Port {
        pub name: String,
        pub lit: Vec<bool>,
        pub set: Vec<bool>,
        pub wanted: Option<Vec<bool>>,
    }

    #[serde(tag = "state", rename_all = "snake_case")]
    pub enum Verdict {
        None,
        Waiting,
        Failed { reason: String },
        Solved { score: Score, is_new: bool },
    }

    /// The path of power to a cell, or each way by which it could come.
    pub struct Trace {
        pub from: Point,
        pub powered: bool,
        /// From the source on. There are several where equal labels carry the power.
        pub runs: Vec<Vec<Point>>,
        /// Open switches, diodes that block, labels that are off, and chips that hold any such.
        pub gaps: Vec<Area>,
        /// Those that a way goes through.
        pub chips: Vec<Area>,
        pub caption: String,
    }

    /// All of a chunk that does not change from tick to tick.
    #[derive(Default)]
    pub struct Shape {
        pub cells: Vec<Cell>,
        pub words: Vec<Word>,
        pub digits: Vec<Digit>,
    }

    pub struct Digit {
        /// Among those of the board.
        pub number: usize,
        pub area: Area,
        /// The left, top, width and height of each, in cells from the corner of the area.
        pub bars: [[f32; 4]; 7],
        pub captions: Vec<Word>,
    }

    /// A picture of the whole board, with `step` cells along the side of a pixel.
    pub struct Overview {
        pub corner: Point,
        pub step: i64,
        pub width: i64,
        /// Row by row: `0` is empty, `1` dark, `2` lit, and `3` a lit lamp.
        pub pixels: String,
    }

    /// Column, row, kind, the sides that join, those that it faces, and whether it is locked.
    /// A switch faces its coil, a diode the way it conducts, and a cell of a chip the outside.
    pub struct Cell(pub i64, pub i64, pub Kind, pub u8, pub u8, pub bool);

    pub struct Word {
        pub at: Point,
        pub width: i64,
        pub text: String,
        pub role: Role,
    }

    #[serde(rename_all = "snake_case")]
    pub enum Kind {
        Wire,
        Bridge,
        Power,
        Lamp,
        Closer,
        Breaker,
        Diode,
        Label,
        Chip,
        Wall,
    }

    #[serde(rename_all = "snake_case")]
    pub enum Role {
        Label,
        /// A label that touches no wire.
        Loose,
        Note,
        Chip,
    }
}

impl Part {
    pub const ALL: [Self; 8] = {
        use Part::*;
        [Wire, Bridge, Switch, Lamp, Power, Diode, Label, Chip]
    };

    /// Plain wire is none, as every level has it.
    pub fn of(glyph: Glyph) -> Option<Self> {
        match glyph {
            Glyph::Bridge => Some(Self::Bridge),
            Glyph::Switch { .. } => Some(Self::Switch),
            Glyph::Lamp => Some(Self::Lamp),
            Glyph::Power => Some(Self::Power),
            Glyph::Diode(_) => Some(Self::Diode),
            _ => None,
        }
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// The bits of a cell's light, above those of its powered sides.
pub mod light {
    /// Powered or, of a switch, closed.
    pub const ON: u8 = 16;
    pub const WANTED: u8 = 32;
    pub const WRONG: u8 = 64;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::CHUNK;

    #[test]
    fn the_page_has_these_types() {
        crate::messages::check_declarations::<Request, Update>("messages.d.ts");
    }

    #[test]
    fn the_page_has_these_constants() {
        let script = include_str!("../page/public/protocol.js");
        assert!(script.contains(&format!("CHUNK = {CHUNK};")));
        let lights = [light::ON, light::WANTED, light::WRONG];
        assert!(script.contains(&format!("[ON, WANTED, WRONG] = {lights:?};")));
    }
}
